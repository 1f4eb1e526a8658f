"""`tactree replay`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tactree.cli import options
from tactree.cli.output import Exit, count, print_json, say, stdout_reserved

if TYPE_CHECKING:
    from tactree.runs.record.replay import Replay


def command(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder, or its run.mcap.")],
    tree: Annotated[
        str | None,
        typer.Option(
            "--tree", metavar="FILE", help="An edited tree, in place of the recorded one."
        ),
    ] = None,
    settings: options.Settings = None,
    skills: options.Skills = None,
    json: options.Json = False,
) -> Exit:
    """Feed a run's recorded sensors through its tree, and find where a decision differs."""
    from tactree.runs.record.replay import replay

    with stdout_reserved(json):
        outcome = replay(run, tree, settings=options.parse_settings(settings), skills=skills or ())
    if json:
        print_json(outcome.to_json())
    else:
        _explain(outcome)
    return Exit.SUCCESS if outcome.same else Exit.FAILURE


def _explain(outcome: Replay) -> None:
    if (difference := outcome.difference) is None:
        say(f"All ticks agree ({count(outcome.ticks, 'tick')})", colour="green")
        if not outcome.complete:
            say("  The record breaks off there, as that of a run that was killed or still goes on.")
        return
    say(
        f"The first difference is at tick {difference.tick} ({difference.time:.2f} s)", colour="red"
    )
    for title, side in (("recorded", difference.recorded), ("replayed", difference.replayed)):
        by = f"{side.node}: " if difference.kind == "target" and side.node else ""
        say(f"  {title}: {by}{side.decision}" + (f" ({side.place})" if side.place else ""))
    if outcome.error:
        say(f"  The replay was aborted: {outcome.error}")
