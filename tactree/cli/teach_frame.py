"""`tactree teach --frame`"""

from __future__ import annotations

import os
import select
from math import degrees, pi
from typing import TYPE_CHECKING

import typer

from tactree.cli import options
from tactree.cli.output import print_json, say

if TYPE_CHECKING:
    from tactree.cells.cell import Cell
    from tactree.core.geometry import Pose
    from tactree.hal.arm import Arm

_MOST_LEVELLED = 15.0
"""Degrees. A hand that is further from upright was not meant to be."""


def save_frame(
    loaded: Cell,
    texts: dict[str, str],
    frame: str,
    *,
    arm: str | None,
    below: str | None,
    tool: bool,
    level: bool,
    yes: bool,
    json: bool,
) -> None:
    """Guide the arm by hand, and save where it is as a frame of the cell."""
    from tactree.cells.saving import CellFile, origin_of
    from tactree.cli.confirmation import confirm_motion, pose_in_words
    from tactree.cli.procedures import attended, save
    from tactree.core.geometry import Pose
    from tactree.runs.hardware import is_hardware
    from tactree.runs.procedure import choose_limb, perform

    if not frame.isidentifier():
        raise typer.BadParameter("use letters, digits and _", param_hint="--frame")
    file, limb = CellFile(loaded, texts), choose_limb(loaded, arm)
    file.frame_changes(frame, Pose())
    tool_T_frame = _tool_T_frame(loaded, frame, below, tool)
    confirm_motion(loaded, f"make {limb.name} soft, for you to guide by hand", yes=yes)
    with attended(loaded, json=json):
        real = is_hardware(loaded)
        pose = perform(loaded, limb, lambda arm: _guide(arm, frame, real), hardware=True)
        pose = _levelled(pose @ tool_T_frame) if level else pose @ tool_T_frame
    if frame in loaded.frames:
        old = origin_of(loaded.frames[frame])
        moved = f"{old.distance_to(pose) * 1e3:.1f} mm and {degrees(old.angle_to(pose)):.1f}°"
        say(f"{frame} moves by {moved}, from {pose_in_words(old)}", error=json)
    save(file, file.frame_changes(frame, pose), json=json)
    if json:
        where = {"position": pose.position.tolist(), "rpy": pose.rpy.tolist()}
        print_json({"status": "success", "file": str(file.path), "frame": frame, **where})


async def _guide(arm: Arm, frame: str, real: bool) -> Pose:
    from tactree.cli.confirmation import forget_keys
    from tactree.hal.device import TICK
    from tactree.skills.guiding import follow_hand, soften

    await soften(arm)
    forget_keys()
    say(f"Guide {arm.name} to {frame}. Enter saves, Ctrl-C gives up", colour="cyan", error=True)
    # A real robot paces the ticks by itself, and must not be kept waiting for one.
    return await follow_hand(arm, lambda: _entered(0.0 if real else TICK))


def _entered(patience: float) -> bool:
    from tactree.cli.confirmation import LONGEST_LINE, STDIN
    from tactree.core.errors import Abort

    if not select.select([STDIN], [], [], patience)[0]:
        return False
    if not (typed := os.read(STDIN, LONGEST_LINE)):
        raise Abort("stopped", "the input ended before Enter was pressed")
    return b"\n" in typed


def _tool_T_frame(cell: Cell, frame: str, below: str | None, tool: bool) -> Pose:
    from tactree.cells.saving import origin_of
    from tactree.core.geometry import Pose
    from tactree.core.quantities import Length, NonNegative

    if below is None:
        if not tool and frame in cell.frames and origin_of(cell.frames[frame]).axis("z")[2] > 0.5:
            cure = "say how far beyond the tool point it lies, as in 35mm, or add --tool"
            raise typer.BadParameter(
                f"{frame} has z up, unlike a tool; {cure}", param_hint="--below"
            )
        return Pose()
    if tool:
        raise typer.BadParameter("give this or --below, not both", param_hint="--tool")
    reach = options.parse_quantity(NonNegative[Length], below.strip(), "--below")
    return Pose((0, 0, reach), rpy=(pi, 0, 0))


def _levelled(pose: Pose) -> Pose:
    from tactree.core.errors import Failure
    from tactree.core.geometry import Pose

    level = Pose(pose.position, rpy=(0 if pose.axis("z")[2] > 0 else pi, 0, pose.yaw))
    if (tilt := degrees(pose.angle_to(level))) > _MOST_LEVELLED:
        raise Failure("not_level", f"the tool is {tilt:.0f}° from upright; leave --level out")
    return level
