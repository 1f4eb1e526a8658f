"""Asking a person before a real robot moves. All of it goes to standard error."""

import os
import termios
from collections.abc import Collection, Iterator

import numpy as np

from tactree.cells.cell import Cell
from tactree.cli.output import count, say
from tactree.core.geometry import Pose
from tactree.runs.bindings import require_bindings
from tactree.runs.hardware import is_hardware, require_taught, unconfirmed, unused_hosts

STDIN = 0
LONGEST_LINE = 4096
"""Bytes. A terminal holds no more, and hands over one line at each read."""


def confirm_motion(cell: Cell, what: str, *, yes: bool, frames: Collection[str] = ()) -> None:
    """Say what will move, and raise `InputError` unless someone agrees. Call it before connecting.

    Args:
        cell: If it is not hardware, nothing is asked.
        what: What the robot is to do, such as "run the tree assemble".
        yes: Whether `--yes` has answered already.
        frames: Those that it may head for. Any that was never taught is refused.
    """
    if unused := unused_hosts(cell):
        say(f"SIMULATED: {unused}", colour="yellow", error=True)
    if not is_hardware(cell):
        return
    require_taught(cell, frames)
    require_bindings(cell)
    say(f"A REAL ROBOT WILL MOVE: {what}, on the cell {cell.name}", colour="yellow", error=True)
    rows = [*_rows(cell), *_frame_rows(cell, frames)]
    width = max(len(name) for name, _ in rows)
    for name, text in rows:
        say(f"  {name:{width}}  {text}", error=True)
    if yes:
        return
    if not has_keyboard():
        raise unconfirmed(cell, "there is no terminal to ask in, so add --yes")
    if ask("Is the workspace clear, and the stop button in reach? [y/N]") not in ("y", "yes"):
        raise unconfirmed(cell, "answer y to let it move")


def has_keyboard() -> bool:
    return os.isatty(STDIN)


def forget_keys() -> None:
    """A key pressed before a question is no answer to it."""
    if has_keyboard():
        termios.tcflush(STDIN, termios.TCIFLUSH)


def ask(question: str) -> str | None:
    """Wait for a line, and give it in lower case. None if the input ends first."""
    forget_keys()
    say(question, colour="cyan", error=True)
    line = os.read(STDIN, LONGEST_LINE)
    return line.decode(errors="replace").strip().lower() if line else None


def pose_in_words(pose: Pose) -> str:
    numbers = np.round([*pose.position * 1e3, *np.degrees(pose.rpy)], 2) + 0.0
    return "({:g}, {:g}, {:g}) mm, rpy ({:g}, {:g}, {:g}) deg".format(*numbers)


def _frame_rows(cell: Cell, names: Collection[str]) -> Iterator[tuple[str, str]]:
    for name in sorted(names):
        frame = cell.frames[name]
        if isinstance(frame, Pose):
            yield f"frame {name}", pose_in_words(frame)
        elif frame:
            yield f"frame {name}", f"{count(len(frame), 'pose')}, from {pose_in_words(frame[0])}"


def _rows(cell: Cell) -> Iterator[tuple[str, str]]:
    for name, spec in cell.rig.devices.items():
        host = getattr(spec, "host", None)
        absence = f", absent: {cell.absent[name]}" if name in cell.absent else ""
        yield name, spec.type + (f" at {host}" if host else "") + absence
    for limb in cell.rig.limbs:
        whose, reflex = f"{limb.name} " if len(cell.rig.limbs) > 1 else "", limb.spec.collision
        assumed = "" if limb.spec.tool else ", assumed"
        yield f"{whose}tool", f"{pose_in_words(limb.flange_T_tool)} from the flange{assumed}"
        joints = f"{reflex.joint_share:.0%} of a joint's torque"
        yield f"{whose}reflex", f"at {reflex.force:g} N, {reflex.torque:g} N·m or {joints}"
    if cell.faults:
        yield "faults", f"{count(len(cell.faults), 'fault')} ignored: only a simulation injects any"
    limits = cell.rig.limits
    top = f"{limits.speed * limits.pace:.3g} m/s and {limits.turn_speed * limits.pace:.3g} rad/s"
    yield "speed", f"{limits.pace * 100:g}%, at most {top}"
    yield "force", f"at most {limits.force:g} N and {limits.torque:g} N·m"
    spans = zip("xyz", limits.workspace.min, limits.workspace.max, strict=True)
    yield "workspace", ", ".join(f"{axis} {low:g} to {high:g} m" for axis, low, high in spans)
