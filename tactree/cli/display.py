"""A run as it happens: the live tree in a terminal, and a line for each event anywhere else."""

import time
from collections.abc import Collection, Iterator

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from rich.console import Console
from rich.live import Live
from rich.text import Text

from tactree.cli.output import say
from tactree.core.problems import printable
from tactree.hal.operator import Remark
from tactree.runs.run import Observer, Run
from tactree.trees.instance import Event

REDRAW = 0.1
"""s on the wall clock. A simulation makes some thousand ticks in that time."""
_MARKS = {
    Status.RUNNING: ("▶", "bold yellow"),
    Status.SUCCESS: ("✓", "green"),
    Status.FAILURE: ("✗", "red"),
    Status.INVALID: ("·", "dim"),
}
_EVER_TIGHTER = (
    (Status.RUNNING, Status.FAILURE, Status.SUCCESS),
    (Status.RUNNING, Status.FAILURE),
    (Status.RUNNING,),
)
"""Which nodes show their children. The first choice that fits the screen is taken."""


def choose_display() -> "Lines":
    console = Console(highlight=False)
    return LiveTree(console) if console.is_terminal and not console.is_dumb_terminal else Lines()


class Lines(Observer):
    """Prints each event, and the dialogue with the operator."""

    _told = _quoted = 0

    def tick(self, run: Run) -> None:
        events, dialogue = run.instance.events, run.operator.dialogue
        if self._told == events.total and self._quoted == dialogue.total:
            return
        news: list[Event | Remark] = [*events.since(self._told), *dialogue.since(self._quoted)]
        self._told, self._quoted = events.total, dialogue.total
        for item in sorted(news, key=lambda item: round(item.time, 6)):
            if isinstance(item, Remark):
                self.quote(item)
            else:
                self.tell(item)

    def stand_aside(self, run: Run) -> None:
        """Catch up, and draw over nothing that is typed until `come_back`."""
        Lines.tick(self, run)

    def come_back(self) -> None:
        pass

    def quote(self, remark: Remark) -> None:
        say(f"{remark.time:8.2f} s  {remark}")

    def end(self, run: Run) -> None:
        self.tick(run)

    def tell(self, event: Event) -> None:
        detail = event.failure or event.text
        say(
            f"{event.time:8.2f} s  {event.event:7}  {event.node}"
            + (f": {detail}" if detail else "")
        )


class LiveTree(Lines):
    """Redraws the tree in place. What `log` nodes say, and each first failure, stays above it."""

    def __init__(self, console: Console) -> None:
        self._live = Live(console=console, auto_refresh=False, vertical_overflow="crop")
        self._due = 0.0
        self._aside = False

    def begin(self, run: Run) -> None:
        self._live.start()
        self._draw(run)  # The first drawing imports and caches, which no tick has time for.

    def tick(self, run: Run) -> None:
        if self._aside:
            super().tick(run)
        elif time.monotonic() >= self._due:
            self._draw(run)
            self._due = time.monotonic() + REDRAW

    def end(self, run: Run) -> None:
        try:
            self._draw(run)
        finally:
            self._live.stop()

    def stand_aside(self, run: Run) -> None:
        super().stand_aside(run)
        self._live.update(Text(), refresh=True)
        self._live.stop()
        self._aside = True

    def come_back(self) -> None:
        self._live.start()
        self._aside = False

    def quote(self, remark: Remark) -> None:
        self._live.console.print(Text(printable(f"{remark.time:6.2f} s  {remark}")))

    def tell(self, event: Event) -> None:
        began_here = event.failure is not None and event.failure.place == event.place
        if began_here or event.text:
            detail = f"{event.node}: {event.failure}" if began_here else event.text
            self._live.console.print(Text(printable(f"{event.time:6.2f} s  {detail}")))

    def _draw(self, run: Run) -> None:
        super().tick(run)
        room = max(self._live.console.height - 2, 1)
        for opened in _EVER_TIGHTER:
            rows = list(_rows(run.root, opened))
            if len(rows) <= room:
                break
        tip = run.root.tip()
        focus = next((number for number, (node, _) in enumerate(rows) if node is tip), 0)
        first = max(0, min(focus - room // 2, len(rows) - room))
        seconds = run.result.seconds if run.done else run.robot.time
        lines = [_line(*row) for row in rows[first : first + room]]
        lines.append(Text(f"{seconds:.2f} s, peak force {run.robot.peak_force:.1f} N", "dim"))
        self._live.update(Text("\n", no_wrap=True, overflow="ellipsis").join(lines), refresh=True)


def _rows(
    node: Behaviour, opened: Collection[Status], depth: int = 0
) -> Iterator[tuple[Behaviour, int]]:
    yield node, depth
    if node.status in opened:
        for child in node.children:
            yield from _rows(child, opened, depth + 1)


def _line(node: Behaviour, depth: int) -> Text:
    mark, style = _MARKS[node.status]
    line = Text.assemble("  " * depth, (f"{mark} {printable(node.name)}", style))
    if node.feedback_message not in ("", *(child.feedback_message for child in node.children)):
        line.append(f"  {printable(node.feedback_message)}", "dim")
    return line
