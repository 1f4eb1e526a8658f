"""Recording a run. The tick only copies bytes into a queue; a thread takes them to the disk."""

import platform
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from tactree.core.errors import Place
from tactree.core.problems import mistake
from tactree.hal.gripper import Gripper
from tactree.hal.operator import Remark
from tactree.runs.record.devices import KINDS, kind_of
from tactree.runs.record.file import Frame, Note
from tactree.runs.record.mocks import pack_mocks
from tactree.runs.record.model import FILE_NAME, Origin
from tactree.runs.record.origin import capture, inputs_of
from tactree.runs.record.outline import Outline
from tactree.runs.record.parts import Rotation
from tactree.runs.record.rotating import RotatingFile
from tactree.runs.result import jsonable
from tactree.runs.run import Observer, Run
from tactree.trees.instance import Event
from tactree.trees.nodes.base import Node

FLUSH_PERIOD = 0.25
"""s on the wall clock. About this much is lost if the process is killed."""
BATCH = 256
"""Entries after which a run in lock-step, where waiting costs nothing, writes them itself."""
MOST_BACKLOG = 30_000
"""Entries, some minutes' worth, after which a robot in real time gives up on a stalled disk."""
_STOPS = ("interrupted", "terminated", "stopped")
_LIBRARIES = ("tactree", "mujoco", "numba", "numpy", "scipy", "mcap")


class Recorder(Observer):
    """Writes one run's record into a folder. Once the run has begun, nothing here stops it.

    Args:
        origin: From `capture`. By default, the tree's files as they are when the run begins.
    """

    def __init__(
        self, folder: Path | str, origin: Origin | None = None, rotation: Rotation | None = None
    ) -> None:
        self.path = Path(folder) / FILE_NAME
        self.problem: str | None = None
        """Why the record breaks off, if it does. Tell the user once the run has ended."""
        self._origin, self._rotation = origin, rotation or Rotation()
        self._queue: deque[Frame | Note] = deque()
        self._writing = threading.Lock()
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._serve, name="tactree-record", daemon=True)
        self._tick = 0
        self._halted_from_outside = False
        self._saved = 0.0

    def begin(self, run: Run) -> None:
        self._robot = robot = run.robot
        kinds = {name: kind_of(device) for name, device in robot.devices.items()}
        self._takers = [(KINDS[kinds[name]].take, one) for name, one in robot.devices.items()]
        self._outline = Outline(run.instance)
        head = self._head(run, kinds)
        try:
            self._file = RotatingFile(self.path.parent, head, self._frame(), self._rotation)
        except OSError as error:
            raise self._refusal(error) from None
        self._shared = shared = run.instance.root.run
        shared.listener = self._noting_events(shared.listener)
        run.operator.listener = self._note_remark
        self._unrelated = sys.exception()
        self._thread.start()

    def tick(self, run: Run) -> None:
        self._tick += 1
        queue = self._queue
        self._queue_frame()
        if len(queue) >= BATCH:
            if not self._robot.real_time:
                self._write()
            elif len(queue) >= MOST_BACKLOG:
                self._give_up("the disk does not keep up")
                queue.clear()

    def end(self, run: Run) -> None:
        self._ended.set()
        self._thread.join()
        self._write()  # Now, since no part may begin with the row of the rest.
        result = replace(run.result, events=()).to_json()
        del result["events"]
        ending = {**result, "ticks": self._shared.ticks, "ended_by": self._ended_by(run)}
        self._queue_frame()
        self._queue.append(Note("/result", self._robot.time, ending))
        self._write(finish=True)
        with suppress(OSError):  # It would only try the write that has failed again.
            self._file.close()

    def _ended_by(self, run: Run) -> str:
        if run.result.status == "aborted" and (run.stopping or run.result.reason in _STOPS):
            return "caller"
        return "robot" if self._halted_from_outside else "tree"

    def _frame(self) -> Frame:
        taken: list[bytes] = []
        for take, device in self._takers:
            taken += take(device)
        return Frame(self._robot.time, taken, sum(map(len, taken)))

    def _queue_frame(self) -> None:
        try:
            self._queue.append(self._frame())
        except Exception as error:  # A state or a target that its table cannot hold.
            self._give_up(repr(error))

    def _noting_events(self, listener: Callable[[Event], None] | None) -> Callable[[Event], None]:
        def note(event: Event) -> None:
            labelled = self._outline.label(event, self._tick)
            self._queue.append(Note("/events", event.time, labelled))
            # By the root's start, every observer that pauses has begun, whatever their order.
            if labelled.id == 0 and event.event == "start" and (pause := self._shared.pause):
                self._shared.pause = self._noting_pauses(pause)
            # A tree that aborts by itself halts its root while the error is still under way.
            if labelled.id == 0 and event.event == "halt":
                self._halted_from_outside = sys.exception() is self._unrelated
            if listener:
                listener(event)

        return note

    def _note_remark(self, remark: Remark) -> None:
        self._queue.append(Note("/operator", remark.time, {"tick": self._tick, **remark._asdict()}))

    def _noting_pauses(self, pause: Callable[[Node], bool]) -> Callable[[Node], bool]:
        def note(node: Node) -> bool:
            if paused := pause(node):
                content = {"tick": self._tick, "node": node.name}
                self._queue.append(Note("/pauses", self._robot.time, content))
            return paused

        return note

    def _serve(self) -> None:
        while not self._ended.wait(FLUSH_PERIOD):
            self._write()

    def _write(self, *, finish: bool = False) -> None:
        with self._writing:
            try:
                entries = [self._queue.popleft() for _ in range(len(self._queue))]
                if entries and self.problem is None:
                    (self._file.finish if finish else self._file.write)(entries)
                    self._saved = entries[-1].time
            except Exception as error:
                self._give_up(getattr(error, "strerror", None) or repr(error))

    def _give_up(self, cause: str) -> None:
        self.problem = self.problem or (
            f"{self.path}: the record breaks off at {self._saved:.2f} s ({cause}); "
            "the run itself went on"
        )

    def _refusal(self, error: OSError) -> Exception:
        taken = isinstance(error, FileExistsError)
        cause = "there is a record here already" if taken else f"cannot write ({error.strerror})"
        return mistake(Place(str(self.path)), f"{cause}; record in another folder")

    def _head(self, run: Run, kinds: dict[str, str]) -> dict[str, Any]:
        mocks = pack_mocks({name: mock.outcomes for name, mock in run.mocks.items()})
        return {
            "tree": run.tree.name,
            "cell": run.cell.name,
            "backend": run.cell.backend,
            "seed": run.dice.seed,
            "started": datetime.now().astimezone().isoformat(timespec="seconds"),
            "versions": _versions(),
            "inputs": inputs_of(run.tree),
            "drawn": jsonable(run.dice.drawn),
            "devices": kinds,
            "in_hand": {
                name: device.part.matrix.tolist()
                for name, device in run.robot.devices.items()
                if isinstance(device, Gripper) and device.part
            },
            "origin": replace(self._origin or capture(run.tree), mocks=mocks),
            "outline": self._outline.nodes,
        }


@cache
def _versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in _LIBRARIES}
    return {**libraries, "python": platform.python_version()}
