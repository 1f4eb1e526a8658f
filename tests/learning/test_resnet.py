import copy

import pytest
import torch

from tactree.cells.loading import load_cell
from tactree.learning.insertion import resnet
from tactree.learning.insertion.encoder_training import EncoderTraining, Schedule
from tactree.learning.insertion.export import export
from tactree.learning.insertion.pictures import take_pictures
from tactree.learning.insertion.setting import Setting
from tactree.perception.models import load_model


def test_it_has_the_published_networks_weights():
    with torch.device("meta"):
        backbone = resnet.resnet_encoder((96, 96), mirrored=True).backbone
    # The published network has 25,557,032, with a classifier of 2048 × 1000 and its biases.
    assert sum(each.numel() for each in backbone.parameters()) == 25_557_032 - 2_049_000


def test_it_takes_a_training_step_and_runs_the_same_without_torch(tmp_path, monkeypatch):
    """With few and narrow blocks, but one of each kind."""
    monkeypatch.setattr(resnet, "_STAGES", ((8, 2, 1), (16, 1, 2)))
    torch.manual_seed(0)
    setting = Setting.of(load_cell("peg_held"))
    encoder = resnet.resnet_encoder(setting.size, setting.mirrored)
    before = copy.deepcopy(list(encoder.parameters()))
    schedule = Schedule(rounds=1, pairs=2, rate=1e-4, annealed=False, decay=0)
    list(EncoderTraining(encoder, setting, schedule, seed=0).rounds())
    assert not any(map(torch.equal, before, encoder.parameters()))

    export(encoder, setting, {}, tmp_path / "big.onnx")
    pairs = take_pictures(setting, 1, seed=1).pairs
    feature = load_model(tmp_path / "big.onnx", "insertion").run("feature", pictures=pairs[0])
    expected = encoder.eval()(torch.from_numpy(pairs))[0][0]
    assert feature.tolist() == pytest.approx(expected.tolist(), abs=1e-3)
