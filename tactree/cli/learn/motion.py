"""`tactree learn motion`"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from tactree.cli import options
from tactree.cli.output import Exit, count, print_json, say

if TYPE_CHECKING:
    from tactree.learning.motion.demonstrations import Demonstration
    from tactree.perception.motion_model import MotionModel

PICTURES = (".png", ".svg", ".pdf")


def command(
    folders: Annotated[
        list[Path],
        typer.Argument(metavar="DIR...", help="Folders of demonstrations, or CSV files."),
    ],
    out: Annotated[
        Path, typer.Option("--out", metavar="MODEL", help="A new file, such as pack.npz.")
    ],
    kind: Annotated[
        Literal["gmr", "dmp"],
        typer.Option(help="Mixture regression, or a movement primitive that touch can correct."),
    ] = "gmr",
    export: Annotated[
        Path | None, typer.Option(metavar="PATH.csv", help="Also write the path, even in time.")
    ] = None,
    pose: Annotated[
        int, typer.Option(min=1, metavar="N", help="The object's pose whose path is exported.")
    ] = 1,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw it, as PNG, SVG or PDF.")
    ] = None,
    components: Annotated[
        int | None,
        typer.Option(
            "--components", "-k", min=1, max=200, metavar="K", help="By default it is chosen."
        ),
    ] = None,
    align: Annotated[
        bool, typer.Option(help="Warp time so that the demonstrations match, or only stretch it.")
    ] = True,
    rate: options.Frequency = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="For the start of K-means.")] = 0,
    json: options.Json = False,
) -> Exit:
    """Learn a motion from demonstrations."""
    if plot and plot.suffix.lower() not in PICTURES:
        raise typer.BadParameter(f"end its name with {' or '.join(PICTURES)}", param_hint="--plot")
    hertz = options.parse_frequency(rate)
    _claim({"--out": out, "--export": export, "--plot": plot})

    from tactree.learning.motion import training
    from tactree.learning.motion.demonstrations import read_demonstrations

    recipe = training.Recipe(components, align, seed, kind)
    for folder in folders:
        for file in sorted(folder.rglob("*.csv.unfinished")):
            cure = "take its ending off to learn from it"
            say(f"{file} was cut short, and is left out; {cure}.", colour="yellow", error=True)
    demonstrations = read_demonstrations(folders, hertz)
    shown = training.align(demonstrations, recipe)
    poses = min((len(groups) for groups in shown.values() if len(groups) > 1), default=1)
    if pose > poses:
        cause = f"the object was shown at {count(poses, 'pose')}"
        raise typer.BadParameter(f"{cause}; give a number up to that", param_hint="--pose")
    model = training.fit(shown, recipe)
    model.save(out)
    notes = _notes(demonstrations, model)
    if export:
        from tactree.learning.motion.export import export as write_path

        write_path(model, export, pose - 1)
        if any(export.resolve().is_relative_to(folder.resolve()) for folder in folders):
            notes.append(f"Move {export} away, or it will be read as a demonstration next time.")
    if plot:
        from tactree.learning.motion.plot import plot as draw

        draw(model, shown, plot)
    if json:
        phases = _phases(model)
        print_json({"status": "success", "model": str(out), "phases": phases, "notes": notes})
        return Exit.SUCCESS
    _report(model)
    for note in notes:
        say(note, colour="yellow")
    if export and poses > 1:
        say(f"The export is the path for pose {pose} of {poses}; see --pose")
    say("Saved " + ", ".join(str(path) for path in (out, export, plot) if path))
    return Exit.SUCCESS


def _claim(outputs: dict[str, Path | None]) -> None:
    from tactree.core.files import claim

    taken: dict[str, str] = {}
    for option, path in outputs.items():
        if path:
            if (other := taken.setdefault(os.path.realpath(path), option)) != option:
                raise typer.BadParameter(f"{other} has this file; give another", param_hint=option)
            claim(path, option)


def _notes(demonstrations: "list[Demonstration]", model: "MotionModel") -> list[str]:
    from tactree.perception.generalising import region_of
    from tactree.perception.motion_model import WRENCH

    notes = [note for each in demonstrations for note in each.notes]
    for name, phase in model.phases.items():
        if (region := region_of(phase)) and region.warning:
            notes.append(f"In {name}, {region.warning}.")
        for fit in model.about["training"]["fits"][name]:
            cure = "leave it out unless that is meant"
            notes += [f"{file} lies far from the others; {cure}." for file in fit["strays"]]
        if phase.coupling is not None and not set(WRENCH[:3]) <= set(phase.paths[0].channels):
            notes.append(f"In {name}, touch can correct nothing without the columns fx, fy and fz.")
    if "synthetic" in model.about["training"]["sources"]:
        notes.append("This was learned from synthetic demonstrations.")
    return list(dict.fromkeys(notes))


def _phases(model: "MotionModel") -> dict[str, Any]:
    return {
        name: {
            "seconds": phase.duration,
            "objects": None if phase.objects is None else phase.objects.tolist(),
            "paths": model.about["training"]["fits"][name],
        }
        for name, phase in model.phases.items()
    }


def _report(model: "MotionModel") -> None:
    from math import degrees

    piece = "basis function" if model.about["method"] == "dmp" else "component"
    for name, phase in _phases(model).items():
        say(f"{name}: {phase['seconds']:.2f} s")
        for index, fit in enumerate(phase["paths"]):
            where = ""
            if phase["objects"]:
                x, y, _, yaw = phase["objects"][index]
                where = f"pose {index + 1} ({x * 1e3:.0f}, {y * 1e3:.0f} mm, {degrees(yaw):.0f}°): "
            shown = count(fit["demonstrations"], "demonstration")
            spread, error = fit["spread"] * 1e3, fit["error"] * 1e3
            learned = f"{count(fit['components'], piece)}, {error:.2f} mm off their mean"
            say(f"  {where}{shown} spread by {spread:.1f} mm; {learned}")
