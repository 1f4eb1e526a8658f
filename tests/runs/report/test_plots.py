import numpy as np
import pytest

import tactree
from tactree import Arm, Pose, skill, tick
from tactree.runs.record.reading import read_record
from tactree.runs.record.writing import Recorder
from tactree.runs.report import plots
from tactree.runs.report.run_data import gather, run_data


@pytest.mark.parametrize("length", [1000, 1003])
def test_thinning_keeps_every_lone_peak_in_its_place_and_every_gap(length):
    values = np.zeros(length)
    values[[17, 18, 500, -1]] = 40, -30, 7, 9
    values[600:702] = np.nan
    thinned, rows = (plots.thin(each, 10) for each in (values, np.arange(length, dtype=float)))
    peaks = np.flatnonzero(np.nan_to_num(thinned))
    assert thinned[peaks].tolist() == [40, -30, 7, 9]
    assert rows[peaks] == pytest.approx([17, 18, 500, length - 1], abs=9)
    assert np.isnan(thinned).sum() == 20
    assert len(thinned) <= 202


@skill
async def press_sideways(arm: Arm) -> None:
    pose = arm.state.pose
    z_along_x = Pose(pose.position, rpy=(0, np.pi / 2, 0))
    for _ in range(100):
        arm.track(pose, wrench=[0, 0, 3], force_axes="z", frame=z_along_x)
        await tick()


def test_targets_are_turned_into_base_axes_and_thinned_alike(tmp_path, monkeypatch):
    monkeypatch.setattr(plots, "MOST_POINTS", 40)
    (tree := tmp_path / "t.yaml").write_text("do: [press_sideways]")
    tactree.load(tree, "fake", skills=press_sideways).run(observers=[Recorder(tmp_path)])
    data = run_data(*gather([read_record(tmp_path)]))
    lines = {
        (plot["title"], line["name"]): line for plot in data["plots"] for line in plot["lines"]
    }
    assert lines["Force", "x"]["target"][10] == 3
    assert lines["Force", "z"]["target"] is lines["Position x", "x"]["target"] is None
    assert lines["Position z", "z"]["target"][10] == lines["Position z", "z"]["measured"][0]
    assert data["thinned"]
    assert {len(line["measured"]) for line in lines.values()} == {len(data["time"])} < {*range(41)}
