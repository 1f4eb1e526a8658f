"""`tactree calibrate camera` and `tactree calibrate target`"""

from math import degrees
from pathlib import Path
from typing import Annotated

import typer

from tactree.cli import cell_options, options
from tactree.cli.output import Exit, print_json, say
from tactree.core import extras
from tactree.core.errors import Place
from tactree.core.problems import mistake

Camera = Annotated[
    str | None,
    typer.Option("--camera", metavar="NAME", help="Which camera, in a cell with several."),
]
Square = Annotated[
    str, typer.Option("--square", metavar="LENGTH", help="The side of the target's squares.")
]


def command(
    cell: cell_options.Cell,
    camera: Camera = None,
    square: Square = "25 mm",
    arm: cell_options.Arm = None,
    settings: cell_options.Settings = None,
    yes: options.Yes = False,
    json: options.Json = False,
) -> Exit:
    """Measure where a camera is mounted, by looking at a printed target from several sides."""
    _require_opencv()
    from tactree.cells.loading import load_cell
    from tactree.cells.saving import CellFile
    from tactree.cli.confirmation import confirm_motion
    from tactree.cli.procedures import attended, save
    from tactree.runs.camera_calibration import CameraCalibration
    from tactree.skills.surveying import SWEEP, TILT

    texts = cell_options.parse_settings(settings)
    loaded = load_cell(cell, texts)
    job, file = CameraCalibration(loaded, camera, arm, _length(square)), CellFile(loaded, texts)
    file.preview(file.mount_changes(job.name, job.believed))
    plan = f"tilt the tool of {job.limb.name} by {degrees(TILT):.0f}° each way"
    confirm_motion(job.cell, f"{plan}, and move it by up to {SWEEP * 1e3:.0f} mm", yes=yes)
    with attended(job.cell, json=json):
        fit = job.measure(hardware=True)
    shift, turn = job.believed.distance_to(fit.mount), job.believed.angle_to(fit.mount)
    quality = f"{fit.views} pictures agree to {fit.error:.2f} pixels"
    say(f"{quality}. The mount was off by {shift * 1e3:.1f} mm, {degrees(turn):.2f}°.", error=json)
    save(file, file.mount_changes(job.name, fit.mount), json=json)
    if json:
        names = {"status": "success", "file": str(file.path), "camera": job.name}
        mount = {"position": fit.mount.position.tolist(), "rpy": fit.mount.rpy.tolist()}
        change = {"shift": shift, "turn": turn}
        print_json({**names, **mount, **change, "pixel_error": fit.error, "views": fit.views})
    return Exit.SUCCESS


def target(
    out: Annotated[Path, typer.Argument(metavar="FILE.svg", help="A new file.")],
    square: Square = "25 mm",
) -> Exit:
    """Write the target for "calibrate camera", to print at its true size."""
    _require_opencv()
    from tactree.core.files import write_new
    from tactree.perception.target import svg

    write_new(out, svg(_length(square)).encode(), "the target")
    say(f"Wrote {out}. Print it at 100%, glue it to something flat, and measure a square.")
    return Exit.SUCCESS


def _length(text: str) -> float:
    from tactree.core.quantities import Length, Range

    return options.parse_quantity(Annotated[Length, Range(min=0.005, max=0.1)], text, "--square")


def _require_opencv() -> None:
    if lack := extras.lack("realsense", "the target", "cv2"):
        raise mistake(Place("tactree calibrate"), lack)
