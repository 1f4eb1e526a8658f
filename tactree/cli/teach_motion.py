"""`tactree teach --record`"""

import inspect
import runpy
import traceback
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import typer

from tactree.cells.cell import Cell
from tactree.cli.confirmation import ask, confirm_motion, forget_keys, has_keyboard
from tactree.cli.keys import Keys, single_keys
from tactree.cli.output import count, print_json, say
from tactree.cli.procedures import attended
from tactree.cli.running import pictures
from tactree.core.errors import Abort, Failure, Place, Setback, suggest
from tactree.core.geometry import Pose
from tactree.core.problems import mistake
from tactree.core.quantities import Array
from tactree.hal.arm import Arm
from tactree.hal.device import TICK
from tactree.hal.gripper import GripperView
from tactree.runs.backends import simulator
from tactree.runs.hardware import is_hardware
from tactree.runs.procedure import choose_limb, choose_pair, perform
from tactree.runs.run import Run
from tactree.runs.teaching import jogging, lesson
from tactree.runs.teaching.recorder import Recorder, Source, check_phase_name
from tactree.runs.teaching.session import Session
from tactree.runs.teaching.sheets import Sheets
from tactree.runs.teaching.viscosity import SWING, measure_friction, viscosity_for
from tactree.skills.grasping import refuse_grip
from tactree.skills.guiding import follow_hand, soften
from tactree.skills.teleoperation import check_in_step, couple
from tactree.skills.waiting import tick

_tell = partial(say, colour="cyan", error=True)


@dataclass(frozen=True)
class Request:
    """What every way of recording is told."""

    cell: Cell
    folder: Path
    arm: str | None
    leader: str | None
    stiffness: float | None
    viscosity: Array | None
    seed: int
    view: bool
    json: bool


def record_person(
    request: Request, phases: list[str], *, keyboard: bool, grip: float, yes: bool
) -> None:
    cell, leader, real = request.cell, request.leader, is_hardware(request.cell)
    source: Source = "keyboard" if keyboard else "teleoperation" if leader else "guiding"
    if keyboard and real:
        cure = "guide it by hand, or give --leader"
        raise typer.BadParameter(f"keys move no real robot; {cure}", param_hint="--keyboard")
    limb, leading = (
        choose_pair(cell, request.arm, leader) if leader else (choose_limb(cell, request.arm), None)
    )
    objects, session = _objects(cell, phases or ["motion"]), Session()
    observers = [session, *pictures(cell, request.folder, view=request.view, video=None)]
    if limb.gripper:
        try:
            refuse_grip(GripperView(limb.gripper, limb.gripper_model), grip)
        except Failure as failure:
            raise typer.BadParameter(failure.message, param_hint="--grip") from None
    frames = [frame for phase in phases if (frame := phase.partition("=")[2])]
    confirm_motion(cell, _motion(limb.name, request), yes=yes, frames=frames)
    sheets = Sheets(request.folder, _made_room)

    async def teach(arm: Arm) -> None:
        recorder, jog = Recorder(arm, source, sheets), jogging.Jog(arm) if keyboard else None
        if leader:
            await _couple(arm, session.arm(leader), request, session)
        elif not keyboard:
            await soften(arm)
        # A real robot paces the ticks by itself, and must not be kept waiting for one.
        keys = Keys(0.0 if session.run.robot.real_time else TICK)
        seen = {phase: _really(frame, cell, session.run) for phase, frame in objects.items()}
        over = lesson.Lesson(arm, recorder, seen, keys, _tell, grip=grip, jog=jog).over
        session.chores.append(recorder.sample)
        forget_keys()
        _tell(jogging.KEYS if keyboard else f"Take hold of {leader or arm.name}")
        _tell(lesson.KEYS)
        if source == "guiding":
            await follow_hand(arm, over)
        else:
            while not over():
                await tick()
        session.chores.clear()

    def kept() -> list[Path]:
        return sheets.finished + sheets.unfinished

    with attended(cell, json=request.json, kept=kept), closing(sheets), single_keys():
        seed = request.seed
        perform(cell, limb, teach, partner=leading, observers=observers, seed=seed, hardware=True)
    _report(request, source, sheets.finished)


def record_script(request: Request, path: Path, takes: int) -> None:
    from tactree.runs.teaching.scripted import demonstrate

    cell, files = request.cell, list[Path]()
    try:
        script = runpy.run_path(str(path)).get("script")
    except Exception as error:
        raise mistake(Place(str(path)), f"{type(error).__name__}: {error}") from None
    if not inspect.iscoroutinefunction(script):
        raise mistake(Place(str(path)), 'there is no script here; write "async def script(op):"')

    async def traced(operator: object) -> None:
        try:
            await script(operator)
        except Setback:
            raise
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == str(path)] or [1]
            raise Abort("error", f"{path}:{lines[-1]}: {type(error).__name__}: {error}") from None

    Sheets(request.folder).close()
    with attended(cell, json=request.json, kept=lambda: files):
        for seed in range(request.seed, request.seed + takes):
            take = demonstrate(
                cell,
                traced,
                seed=seed,
                arm=request.arm,
                leader=request.leader or "leader",
                stiffness=request.stiffness,
                viscosity=request.viscosity,
                observers=pictures(cell, request.folder, view=request.view, video=None),
            )
            files += take.save(request.folder)
            if take.verdict is not None and not take.verdict.met:
                say(f"Seed {seed} did not meet the cell's goal", colour="yellow", error=True)
    _report(request, "synthetic", files)


def _made_room(cause: str) -> bool:
    question = f"Not saved yet: {cause}. Make room and press Enter, or type no to lose it"
    return has_keyboard() and ask(question) not in (None, "no")


async def _couple(arm: Arm, leader: Arm, request: Request, session: Session) -> None:
    _tell(f"Hands off: {leader.name} moves by itself")
    if (viscosity := request.viscosity) is None:
        viscosity = viscosity_for(await measure_friction(leader, session))
        numbers = ",".join(f"{value:.3f}" for value in viscosity)
        _tell(f"Next time, --viscosity {numbers} saves measuring it")
    await couple(arm, leader, stiffness=request.stiffness, viscosity=viscosity)
    session.chores.append(partial(check_in_step, arm, leader))


def _motion(arm: str, request: Request) -> str:
    if not request.leader:
        return f"make {arm} soft, for you to guide by hand"
    swings = f"home, swing each joint by {SWING:g} rad, then " if request.viscosity is None else ""
    return f"move {request.leader} {swings}to the posture of {arm}, which then follows it"


def _objects(cell: Cell, phases: list[str]) -> dict[str, Pose | None]:
    """Each `NAME` or `NAME=FRAME`, with the frame's pose."""
    frames = {name: pose for name, pose in cell.frames.items() if isinstance(pose, Pose)}
    objects: dict[str, Pose | None] = {}
    for name, equals, frame in (phase.partition("=") for phase in phases):
        try:
            check_phase_name(name)
            if name in objects:
                raise ValueError(f"{name} is given twice; keep one")
            if equals and frame not in frames:
                raise ValueError(f'the cell has no frame "{frame}"; {suggest(frame, frames)}')
        except ValueError as error:
            raise typer.BadParameter(str(error), param_hint="--phase") from None
        objects[name] = frames.get(frame)
    return objects


def _really(frame: Pose | None, cell: Cell, run: Run) -> Pose | None:
    """A simulated object varies about its frame, and a person aims at the object."""
    names = [name for name, each in cell.objects.items() if each.at == frame]
    return simulator(run.robot).world.pose(names[0]) if names and cell.simulated else frame


def _report(request: Request, source: Source, files: list[Path]) -> None:
    say(f"Recorded {count(len(files), 'phase')} ({source}) in {request.folder}", error=request.json)
    if request.json:
        print_json({"status": "success", "source": source, "files": list(map(str, files))})
