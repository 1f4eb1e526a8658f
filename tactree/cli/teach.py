"""`tactree teach`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tactree.cli import cell_options, options
from tactree.cli.output import Exit

if TYPE_CHECKING:
    from tactree.core.quantities import Array

_WAYS = {
    "--frame": {"below", "tool", "level"},
    "--script": {"record", "view", "script", "takes", "leader", "stiffness", "viscosity"},
    "--keyboard": {"record", "view", "phase", "grip", "keyboard"},
    "--leader": {"record", "view", "phase", "grip", "leader", "stiffness", "viscosity"},
    "hand-guiding": {"record", "view", "phase", "grip"},
}
"""The options that go with each way of teaching, beyond those of all."""


def command(
    context: typer.Context,
    cell: cell_options.Cell,
    frame: Annotated[
        str | None, typer.Option("--frame", help="The frame to save the pose as.", metavar="NAME")
    ] = None,
    below: Annotated[
        str | None,
        typer.Option(
            help="Save the z-up frame of a part or a hole this far beyond the tool point.",
            metavar="LENGTH",
        ),
    ] = None,
    tool: Annotated[
        bool, typer.Option("--tool", help="Save the tool's own pose, even over a z-up frame.")
    ] = False,
    level: Annotated[
        bool, typer.Option("--level", help="Make z exactly vertical, and keep only the yaw.")
    ] = False,
    record: Annotated[
        Path | None, typer.Option(help="Add demonstrations to this folder, as CSV.", metavar="DIR")
    ] = None,
    phase: Annotated[
        list[str] | None,
        typer.Option(
            help="A phase, and the frame of the object that it is about. Give each, in order.",
            metavar="NAME[=FRAME]",
        ),
    ] = None,
    leader: Annotated[
        str | None, typer.Option(help="Teleoperate, with this arm as the leader.", metavar="ARM")
    ] = None,
    keyboard: Annotated[
        bool, typer.Option("--keyboard", help="Move a simulated arm by keys.")
    ] = False,
    script: Annotated[
        Path | None,
        typer.Option(help="Have this Python file move a simulated operator.", metavar="FILE"),
    ] = None,
    takes: Annotated[
        int | None, typer.Option("--takes", "-n", help="How often to run the script.", min=1)
    ] = None,
    grip: Annotated[
        str | None, typer.Option(help="Of the gripper.  [default: 40N]", metavar="FORCE")
    ] = None,
    stiffness: Annotated[
        str | None,
        typer.Option(help="Of the follower.  [default and most: 2000N/m]", metavar="STIFFNESS"),
    ] = None,
    viscosity: Annotated[
        str | None,
        typer.Option(
            help="The leader's viscous friction in N·m·s/rad. By default, it is measured.",
            metavar="B1,...,B7",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(help="Of a simulated cell.", min=0)] = 0,
    view: options.View = False,
    arm: cell_options.Arm = None,
    settings: cell_options.Settings = None,
    yes: options.Yes = False,
    json: options.Json = False,
) -> Exit:
    """Show the arm a pose, to save as a frame of the cell, or a motion, to learn from."""
    from tactree.cells.loading import load_cell
    from tactree.core.quantities import Force, Positive
    from tactree.skills.teleoperation import FollowerStiffness

    _refuse_mixture(context.params)
    texts = cell_options.parse_settings(settings)
    loaded = load_cell(cell, texts)
    if frame is not None:
        from tactree.cli.teach_frame import save_frame

        save_frame(
            loaded, texts, frame, arm=arm, below=below, tool=tool, level=level, yes=yes, json=json
        )
    elif record is not None:
        from tactree.cli.teach_motion import Request, record_person, record_script

        spring = stiffness and options.parse_quantity(FollowerStiffness, stiffness, "--stiffness")
        friction = None if viscosity is None else _parse_viscosity(viscosity)
        request = Request(loaded, record, arm, leader, spring or None, friction, seed, view, json)
        if script is not None:
            record_script(request, script, takes or 1)
        else:
            force = options.parse_quantity(Positive[Force], grip or "40N", "--grip")
            record_person(request, phase or [], keyboard=keyboard, grip=force, yes=yes)
    return Exit.SUCCESS


def _refuse_mixture(values: dict[str, Any]) -> None:
    if values["frame"] is None and values["record"] is None:
        raise typer.BadParameter("give --frame NAME to save a pose, or --record DIR for a motion")
    given = {name for name, value in values.items() if value not in (None, False, (), [])}
    way = next((way for way in _WAYS if way.removeprefix("--") in given), "hand-guiding")
    if stray := sorted(given & set().union(*_WAYS.values()) - _WAYS[way]):
        raise typer.BadParameter(f"this does not go with {way}", param_hint=f"--{stray[0]}")


def _parse_viscosity(text: str) -> Array:
    from tactree.hal.arm import viscosities

    try:
        return viscosities([float(number) for number in text.split(",")])
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--viscosity") from None
