"""The `tactree` command. Each command imports what it needs, so that `--help` answers at once."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import typer

from tactree.cli import (
    calibrate,
    check,
    compare,
    doctor,
    evaluate,
    learn,
    listing,
    new,
    rehearse,
    replay,
    report,
    run,
    schema,
    score,
    show,
    teach,
    tune,
)
from tactree.cli.output import Exit, despite_full_disk, print_json, say
from tactree.core.errors import Abort, InputError, Place, Problem
from tactree.runs.interrupts import abort_for, keeping_polite_stop, unwinding_on_sigterm

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command("run")(run.command)
app.command("rehearse")(rehearse.command)
app.command("eval")(evaluate.command)
app.command("compare")(compare.command)
app.command("tune")(tune.command)
app.command("check")(check.command)
app.command("list")(listing.command)
app.command("report")(report.command)
app.command("replay")(replay.command)
app.command("show")(show.command)
app.command("schema")(schema.command)
app.command("new")(new.command)
app.command("doctor")(doctor.command)
app.command("teach")(teach.command)
app.command("score")(score.command)
app.add_typer(calibrate.app, name="calibrate")
app.add_typer(learn.app, name="learn")


@app.callback(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
def _tactree(
    context: typer.Context,
    version: bool = typer.Option(False, "--version", help="Show the version and exit."),
) -> None:
    """Behaviour-tree skills for robots that work by touch. Try: tactree run assemble"""
    context.with_resource(_aborting_on_signals())  # Further out, Typer would swallow Ctrl-C.
    if version:
        from tactree import __version__

        say(f"tactree {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    if arguments is None:
        arguments = sys.argv[1:]
        atexit.register(gc.freeze)  # Or the process ends by searching every library for garbage.
        gc.set_threshold(700, 10, 100)  # Or it searches them twice while importing, too.
    # As in an evaluation's workers: the number of threads could change the last digit of a sum.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    return despite_full_disk(_carry_out, arguments)


def _carry_out(arguments: Sequence[str]) -> int:
    try:
        with keeping_polite_stop():
            return int(app(arguments, prog_name="tactree", standalone_mode=False) or Exit.SUCCESS)
    except Abort as abort:
        say(f"Aborted: {abort}", colour="red", error=True)
        if "--json" in arguments:
            print_json({"status": "aborted", "reason": abort.reason, "message": abort.message})
        return Exit.after_abort(abort.reason)
    except InputError as error:
        lines = list(map(_line_for, error.problems))
        problems = [{**vars(each.place), "message": each.message} for each in error.problems]
    except typer.TyperException as error:
        lines = [f"tactree: {error.format_message()}", "Add --help to see what a command takes."]
        problems = [{"file": None, "line": None, "column": None, "message": error.format_message()}]
    for line in lines:
        say(line, error=True)
    if "--json" in arguments:
        print_json({"status": "bad_input", "ok": False, "problems": problems})
    return Exit.BAD_INPUT


@contextmanager
def _aborting_on_signals() -> Iterator[None]:
    """Ctrl-C, SIGTERM and SIGHUP unwind a command. One that it lets through becomes an `Abort`."""
    try:
        with unwinding_on_sigterm():
            yield
    except KeyboardInterrupt as interrupt:
        raise abort_for(interrupt) from None


def _line_for(problem: Problem) -> str:
    """A folder, an option or a file that is missing has no first line to point at."""
    place = problem.place
    if place == Place(place.file) and not os.path.isfile(place.file):
        return f"{place.file}: {problem.message}"
    return str(problem)
