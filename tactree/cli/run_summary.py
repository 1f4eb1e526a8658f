"""How one run went, in words or JSON and as an exit status."""

from __future__ import annotations

from collections import Counter
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING

from tactree.cli.output import UNDERSTATED, Exit, print_json, say, say_mocked

if TYPE_CHECKING:
    from tactree.core.kinds import Kind
    from tactree.runs.result import Result
    from tactree.runs.task import Task

EARLIER_SHOWN = 5
RETURNED_SHOWN = 300
"""Characters"""


def conclude(
    task: Task, result: Result, saved: Path | None, *, video: Path | None, json: bool
) -> Exit:
    if json:
        print_json(task.report(result, saved))
    else:
        _explain(result)
        if result.returned is not None:
            say(f"  returned: {_spelt(result.returned, task.tree.root.result)}")
        kept = f"Saved in {saved}"
        if video and saved:
            from tactree.runs.film import noted_film

            kept += f", and the film as {video}" if noted_film(saved) else ""
        stand_in = "a simulator of " if task.cell.backend == "rehearsal" else ""
        where = f"on {stand_in}the cell {task.cell.name}"
        say(f"Ran {where}. {kept}" if saved else f"Nothing ran {where}")
    return _exit_status(result)


def _explain(result: Result) -> None:
    for line in (result.traceback or "").splitlines():
        say(line, error=True)
    say()
    bound = "at least " if result.peak_force_understated else ""
    peak = f"peak force {bound}{result.peak_force:.1f} N"
    figures = f"{result.seconds:.2f} s, {peak}, seed {result.seed}"
    if result.succeeded:
        judged = "; the goal is met" if result.goal_met else ""
        say(f"Success{judged} ({figures})", colour="green")
    elif result.false_success:
        say(f"The tree reports success, but the goal is not met ({figures})", colour="red")
    else:
        outcome = "Aborted" if result.status == "aborted" else "Failure"
        say(f"{outcome}: {result.reason} ({figures})", colour="red")
        account = (result.place, result.node, result.message)
        say("  " + ": ".join(str(part) for part in account if part))
        _recall(result)
    if result.peak_force_understated:
        say(f"  {UNDERSTATED}", colour="yellow")
    for sentence in result.unmet:
        say(f"  judge: {sentence}")
    for fault, place, time in result.faults:
        when = " never fired" if time is None else f", at {time:.2f} s"
        say(f"  fault: {fault}{when} ({place})")
    say_mocked(result.mocks)


def _spelt(value: object, kind: Kind) -> str:
    """A single value with its unit, and anything larger as `--json` has it."""
    if not isinstance(value, list | dict):
        return kind.show(value)
    text = dumps(value, ensure_ascii=False)
    return text if len(text) <= RETURNED_SHOWN else f"{text[:RETURNED_SHOWN]}… (all is in --json)"


def _recall(result: Result) -> None:
    """The last failure is often only the echo of one that a fallback or a retry passed over."""
    failures = result.earlier_failures
    times = Counter((one.place, one.node, one.reason) for one in failures)
    messages = {(one.place, one.node, one.reason): one.message for one in failures}
    if len(times) > EARLIER_SHOWN:
        say(f"  earlier: {len(times) - EARLIER_SHOWN:,} more, which the report shows")
    for key, number in list(times.items())[-EARLIER_SHOWN:]:
        account = ": ".join(str(part) for part in (*key, messages[key]) if part)
        say(f"  earlier: {account}" + (f" ({number:,} times)" if number > 1 else ""))


def _exit_status(result: Result) -> Exit:
    if result.status == "aborted":
        return Exit.after_abort(result.reason)
    return Exit.SUCCESS if result.succeeded else Exit.FAILURE
