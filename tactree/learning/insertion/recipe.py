"""From a cell to a model file: all that `tactree learn insertion` does."""

from contextlib import closing
from dataclasses import asdict, dataclass, replace
from importlib import metadata
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import torch

from tactree.core.chance import Dice
from tactree.core.errors import Place
from tactree.core.files import claim
from tactree.core.formats import digest
from tactree.core.problems import mistake
from tactree.hal.sim.darkroom import canvas
from tactree.hal.sim.objects import Imported
from tactree.hal.sim.rendering import NoOpenGL
from tactree.learning.checkpoints import Checkpoint
from tactree.learning.insertion.crowd import Crowd
from tactree.learning.insertion.curriculum import Course, PolicyTraining
from tactree.learning.insertion.encoder import Encoder, small_encoder
from tactree.learning.insertion.encoder_training import EncoderTraining, Schedule
from tactree.learning.insertion.export import export
from tactree.learning.insertion.eyes import Eyes
from tactree.learning.insertion.policy_export import export_policy
from tactree.learning.insertion.resnet import resnet_encoder
from tactree.learning.insertion.setting import Setting
from tactree.learning.insertion.verdict import encoder_fault, policy_fault
from tactree.learning.stages import Progress, Stages
from tactree.perception.hole_sight import KIND, HoleSight
from tactree.perception.insertion_policy import POLICY
from tactree.perception.models import Model, load_model
from tactree.runs.backends import open_robot
from tactree.runs.workers.local import cores
from tactree.runs.workers.pool import Pool

_BACKBONES = {"small": small_encoder, "resnet50": resnet_encoder}
_PACKAGES = ("tactree", "torch", "mujoco", "numpy", "stable-baselines3")


@dataclass(frozen=True)
class Recipe:
    method: Literal["default", "paper"]
    backbone: Literal["small", "resnet50"]
    schedule: Schedule
    seed: int
    course: Course | None = None
    """Of the policy that follows the encoder, if there is one."""
    encoder: Path | None = None
    """A model whose encoder the policy uses, so that none is trained."""


def checkpoints_of(model: Path) -> tuple[Path, Path]:
    """The encoder's and the policy's."""
    return model.with_suffix(".checkpoint"), model.with_suffix(".policy.checkpoint")


def course_of(course: Course, steps: int) -> Course:
    """The same in about so many steps, half of them in each stage."""
    rounds = ceil(steps / 2 / course.steps)
    return replace(course, rounds=(rounds, rounds), steps=ceil(steps / 2 / rounds))


def learn(
    setting: Setting,
    recipe: Recipe,
    model: Path,
    *,
    command: str,
    jobs: int | None,
    progress: Progress,
    cluster: str | None = None,
) -> tuple[dict[str, Any], str | None]:
    """Train, or go on from the checkpoints, and save the model however it has turned out.

    Returns what the model says of its training and, if it cannot work, why and what to do.
    """
    claim(model)
    given = _given_encoder(recipe.encoder, setting) if recipe.encoder else None
    options = asdict(recipe) | {"encoder": given and digest(given.path.read_bytes())}
    flat = options | asdict(recipe.schedule) | {"the cell": _fingerprint(setting)}
    del flat["schedule"], flat["course"]
    lessons, (first, second) = asdict(recipe.course) if recipe.course else {}, checkpoints_of(model)
    seeing = Stages(Checkpoint(first, flat), model, progress)
    acting = Stages(Checkpoint(second, flat | lessons), model, progress)
    _try_out(setting)
    about: dict[str, Any] = {
        "command": command,
        "cell": setting.cell.name,
        "pictures": "synthetic",
        "versions": {name: metadata.version(name) for name in _PACKAGES},
    }
    encoder, fault = None, None
    with TemporaryDirectory() as folder:
        if given is None:
            encoder, scores = train_encoder(setting, recipe, seeing, jobs, cluster)
            about |= options | scores
            fault = encoder_fault(scores["scores"])
            claim(model)  # Again, since an hour may have passed.
            alone = Path(folder, model.name) if recipe.course and not fault else model
            export(encoder, setting, about, alone)
        if (course := recipe.course) and not fault:
            eyes = Eyes(given or load_model(alone, KIND), setting, encoder)
            torch.set_num_threads(1)  # The policy is too small to share out.
            with closing(Crowd(setting, min(cores(jobs), course.environments))) as crowd:
                ppo = PolicyTraining(crowd, eyes, course, recipe.seed)
                scores = acting.train(POLICY, ppo, sum(course.rounds), POLICY)
            policy = about[POLICY] = {"command": command, **asdict(course), **scores}
            claim(model)
            export_policy(ppo.policy, eyes, policy, model)
            second.unlink()
            if fault := policy_fault(scores["scores"], course):
                return about, fault  # The encoder's checkpoint stays, for the next try.
    first.unlink(missing_ok=True)
    return about, fault


def train_encoder(
    setting: Setting, recipe: Recipe, stages: Stages, jobs: int | None, cluster: str | None = None
) -> tuple[Encoder, dict[str, Any]]:
    torch.set_num_threads(threads := cores(jobs))
    torch.manual_seed(recipe.seed)
    encoder = _BACKBONES[recipe.backbone](setting.size, setting.mirrored)
    torch.backends.cudnn.benchmark = True
    # The small network waits for its pictures anyway, and on the CPU it repeats exactly.
    device = "cuda" if recipe.backbone != "small" and torch.cuda.is_available() else "cpu"
    with Pool(jobs if cluster else threads, cluster) as pool:
        training = EncoderTraining(encoder.to(device), setting, recipe.schedule, recipe.seed, pool)
        scores = stages.train("encoder", training, recipe.schedule.rounds, "curves")
    return encoder, {"device": device, "jobs": threads, **scores}


def _given_encoder(path: Path, setting: Setting) -> Model:
    sight, here = HoleSight(path), Place(str(path))
    if sight.policy:
        raise mistake(here, "this has a policy already; give --encoder a model without one")
    if mismatch := sight.mismatch(list(setting.cameras.values())):
        raise mistake(here, f"{mismatch}; leave out --encoder")
    return load_model(path, KIND)


def _try_out(setting: Setting) -> None:
    """Raises `InputError` for what only the simulator can tell, such as a mistake in MJCF."""
    try:
        canvas()
    except NoOpenGL as error:
        raise mistake(setting.place, str(error)) from None
    open_robot(setting.cell, Dice(0)).close()


def _fingerprint(setting: Setting) -> str:
    """Changes with whatever the cell says of its devices and objects."""
    cell = setting.cell
    files = [thing.mjcf for thing in cell.objects.values() if isinstance(thing, Imported)]
    said = repr((cell.rig, cell.objects, setting.goal)).encode()
    return f"{cell.name} ({digest(said, *map(Path.read_bytes, files))})"
