"""What sets a run on a real robot apart: it needs the caller's word, and may be slowed down."""

from collections.abc import Iterable
from dataclasses import replace

from tactree.cells.cell import Cell
from tactree.core.errors import InputError
from tactree.core.problems import Problems, mistake


def is_hardware(cell: Cell) -> bool:
    return cell.backend not in ("sim", "fake")


def unconfirmed(cell: Cell, cure: str) -> InputError:
    cause = f"the cell {cell.name} is a real robot, and its motion was not confirmed"
    return mistake(cell.place, f"{cause}; {cure}")


def require_consent(cell: Cell, hardware: bool) -> None:
    if is_hardware(cell) and not (hardware or cell.simulated):
        raise unconfirmed(cell, "pass hardware=True to let it move")


def require_taught(cell: Cell, frames: Iterable[str]) -> None:
    """A shipped cell's frames are places in a simulated room, and no real arm may head for one."""
    if cell.simulated:
        return
    problems, file = Problems(), cell.place.file
    for name in sorted({cell.untaught[used] for used in frames if used in cell.untaught}):
        cause = f"the frame {name} is used, and only a shipped, simulated cell says where it is"
        cure = f'run "tactree teach --cell {file} --frame {name}", or give its position here'
        problems.add(cell.place, f"{cause}; {cure}")
    problems.raise_any()


def unused_hosts(cell: Cell) -> str | None:
    """The cause and the cure, if a cell gives addresses and yet drives nothing real."""
    if is_hardware(cell) or not any(getattr(it, "host", None) for it in cell.rig.devices.values()):
        return None
    cause = f'the cell {cell.name} is simulated, and its "host:" is not used'
    return f'{cause}; add "backend: franka" to drive the real robot'


def slowed(cell: Cell, speed: float) -> Cell:
    """The cell with its arms at this share of full speed, unless its own `pace` is slower."""
    if not 0 < speed <= 1:
        raise ValueError(f"speed must be above 0 and at most 1; got {speed}")
    if speed >= cell.rig.limits.pace:
        return cell
    return replace(cell, rig=replace(cell.rig, limits=replace(cell.rig.limits, pace=speed)))
