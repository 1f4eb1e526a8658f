"""Telling materials apart by touch."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tactree.core.errors import Failure, InputError, Place
from tactree.core.formats import digest
from tactree.core.problems import mistake
from tactree.core.quantities import Length, Positive, Stiffness
from tactree.core.table_writing import write_table
from tactree.hal.arm import Arm
from tactree.perception.material_features import Touch
from tactree.perception.material_model import MaterialModel, load_material
from tactree.perception.material_properties import CHANNELS, MOVEMENTS, estimate
from tactree.skills.model import background, skill
from tactree.skills.stroking import refuse_weak_or_slow, stroke

TRAVEL = 0.02
_FAILS = ["no_contact", "lost_contact", "blocked", "unreachable", "over_limit"]


@dataclass(frozen=True)
class Material:
    name: str
    number: int
    """Its place among the model's classes, from 1."""
    confidence: float
    """The chance that the name is right, given that the material is one of the model's."""
    stiffness: Stiffness
    friction: float
    roughness: Length
    """The RMS height of the tip's path over the surface."""
    grain: Length
    """The length after which that path repeats itself."""


def _load_model(model: Path | None) -> MaterialModel:
    loaded = load_material(model)
    layout = loaded.layout
    if foreign := {*layout.channels, *layout.frames} - {*CHANNELS, *MOVEMENTS}:
        cause = f"this model needs {min(foreign)}, which the arm does not record"
        raise mistake(Place(str(model)), f"{cause}; train it on files from record_material")
    return loaded


@skill(fails=["unknown_material", *_FAILS], checks=[refuse_weak_or_slow], prepares=[_load_model])
async def identify_material(
    arm: Arm, *, model: Path | None = None, travel: Positive[Length] = TRAVEL
) -> Material:
    """Press on what lies ahead of the tool, dwell, slide, lift off, and say what it is.

    Start clear of the surface. The press is 4 N, and the slide 30 mm along the tool's x axis.

    Args:
        model: One from `tactree learn material`. The shipped one knows the cell `materials` only.
        travel: How far ahead the surface may be.
    """
    known = _load_model(model)
    return await background(_identify, known, await stroke(arm, travel))


@skill(fails=["unwritable", *_FAILS], checks=[refuse_weak_or_slow])
async def record_material(arm: Arm, *, into: str, travel: Positive[Length] = TRAVEL) -> str:
    """Touch as `identify_material` does, add the recording to a folder, and return its path.

    Args:
        into: The material's folder, such as `touches/cork`, from the working directory.
        travel: How far ahead the surface may be.
    """
    touch = await stroke(arm, travel)
    try:
        return str(await background(save_touch, touch, Path(into).expanduser()))
    except (OSError, InputError):
        raise Failure("unwritable", f"cannot write to {into}; give another folder") from None


def save_touch(touch: Touch, folder: Path) -> Path:
    """The file is named for its content, so no touch replaces another and a replay adds none."""
    assert touch.rate
    signals = np.concatenate(list(touch.movements.values()))
    names = [name for name, each in touch.movements.items() for _ in each]
    numbers = np.column_stack((np.arange(len(signals)) / touch.rate, signals)).round(9)
    path = folder / f"touch-{digest(numbers.tobytes())}.csv"
    header = ["movement", "time [s]", *(f"{name} [{unit}]" for name, unit in CHANNELS.items())]
    folder.mkdir(parents=True, exist_ok=True)
    rows = ([name, *row] for name, row in zip(names, numbers.tolist(), strict=True))
    write_table(path, header, rows)
    return path


def _identify(model: MaterialModel, touch: Touch) -> Material:
    columns = [list(CHANNELS).index(name) for name in model.layout.channels]
    wanted = Touch({name: each[:, columns] for name, each in touch.movements.items()}, touch.rate)
    (best,), (confidence,), (strangeness,) = model.answer(model.row(wanted)[None])
    assert touch.rate
    felt = estimate(touch.movements, touch.rate)
    if not strangeness <= 1:
        feel = f"{felt.stiffness:.0f} N/m, friction {felt.friction:.2f}"
        feel += f", roughness {felt.roughness * 1e6:.0f} µm"
        cause = f"this ({feel}) is like no material that the model knows"
        raise Failure("unknown_material", f"{cause}; the nearest is {model.classes[best]}")
    return Material(model.classes[best], int(best) + 1, float(confidence), *felt)
