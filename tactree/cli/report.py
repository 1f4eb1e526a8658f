"""`tactree report`"""

from pathlib import Path
from typing import Annotated

import typer

from tactree.cli import options
from tactree.cli.output import Exit, print_json, say, stdout_reserved


def command(
    run: Annotated[
        Path, typer.Argument(metavar="RUN", help="The folder of a run or of an evaluation.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Where to save the page.  [default: RUN/report.html]"),
    ] = None,
    no_film: Annotated[
        bool, typer.Option("--no-film", help="Leave out the film, which takes seconds to draw.")
    ] = False,
    json: options.Json = False,
) -> Exit:
    """Explain a run or an evaluation on one offline HTML page."""
    from tactree.runs.report.report import write_report

    with stdout_reserved(json):
        report = write_report(run, out, film=not no_film)
    if problem := report.summary.get("film_problem"):
        say(f"The page has no film: {problem}", colour="yellow", error=True)
    if loss := report.summary.get("loss"):
        say(f"The page lacks the end of the run: {loss}", colour="yellow", error=True)
    if (first := report.summary.get("stretch", {}).get("first", 1)) > 1:
        cure = "give an earlier part's file to see that"
        say(f"The page begins at part {first} of the run; {cure}", colour="yellow", error=True)
    if json:
        print_json({"page": str(report.page), "kind": report.kind, **report.summary})
    else:
        say(f"Saved as {report.page}")
    return Exit.SUCCESS
