"""What the commands share that move the robot in order to write into its cell."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from tactree.cells.cell import Cell
from tactree.cells.saving import CellFile, Changes
from tactree.cli.output import Exit, print_json, say, stdout_reserved
from tactree.cli.spool import spooled
from tactree.core.editing import spelled
from tactree.core.errors import Abort, Failure, InputError, Setback
from tactree.runs.hardware import is_hardware
from tactree.runs.interrupts import abort_for


@contextmanager
def attended(cell: Cell, *, json: bool, kept: Callable[[], list[Path]] = list) -> Iterator[None]:
    """End the command with the cause and the right status, if the procedure does not succeed.

    `kept` lists the files that it has written nonetheless.
    """
    setback: Setback
    try:
        with stdout_reserved(json), spooled(is_hardware(cell)):
            yield
        return
    except Failure as failure:
        setback, status = failure, Exit.FAILURE
    except Abort as abort:
        setback, status = abort, Exit.ABORTED
    except KeyboardInterrupt as interrupt:
        setback = abort_for(interrupt)
        status = Exit.after_abort(setback.reason)
    files = [str(path) for path in kept()]
    say(
        f"{setback}. {'These are kept:' if files else 'Nothing was saved.'}",
        colour="red",
        error=True,
    )
    for file in files:
        say(f"  {file}", error=True)
    if json:
        outcome = "failure" if status is Exit.FAILURE else "aborted"
        cause = {"status": outcome, "reason": setback.reason, "message": setback.message}
        print_json({**cause, "files": files} if files else cause)
    raise typer.Exit(status)


def save(file: CellFile, changes: Changes, *, json: bool) -> None:
    """The values are shown even if the file refuses them, so that the work is not lost."""
    lines = [f"  {'.'.join(keys)}: {spelled((), value)}" for keys, value in changes.items()]
    try:
        backup = file.back_up()
        file.save(changes)
    except InputError as error:
        for line in (f"Not saved, so write this into {file.path} yourself:", *lines):
            say(line, error=True)
        raise Abort("not_saved", error.problems[0].message) from None  # The robot has moved.
    for line in (f"Saved in {file.path}:", *lines, f"The file as it was is kept as {backup}"):
        say(line, error=json)
