"""`tactree new`"""

import os
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from tactree.cli import options
from tactree.cli.output import Exit, print_json, say, stdout_reserved
from tactree.cli.schema import schema_text
from tactree.core.errors import Place
from tactree.core.files import replace_content
from tactree.core.problems import Problems, mistake

STARTER = Path(__file__).parent / "starter"
"""The project's files, each with the suffix `.in`, so that no tool takes them for our own."""


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put the project.")],
    json: options.Json = False,
) -> Exit:
    """Write a starter project: a tree, a cell, a skill and its test. Nothing is overwritten."""
    files = {path.stem: path.read_text(encoding="utf-8") for path in sorted(STARTER.glob("*.in"))}
    schemas = {f"{what}.schema.json": what for what in ("tree", "cell")}
    names = [*files, *schemas]
    _refuse_taken([folder / name for name in names])
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            replace_content(folder / name, text.encode())
        for name, what in schemas.items():
            with stdout_reserved(json):
                text = schema_text(what, [str(folder / "skills.py")])
            replace_content(folder / name, text.encode())
    except OSError as error:
        for name in names:  # Half a project would be in the way of the next try.
            with suppress(OSError):
                (folder / name).unlink()
        cause = f"cannot write here ({error.strerror})"
        raise mistake(Place(str(folder)), f"{cause}; make room, or name another folder") from None
    if json:
        print_json({"folder": str(folder), "files": names})
    else:
        say(f"Wrote {', '.join(names)}. Next:", colour="green")
        say(f"  cd {shlex.quote(str(folder))}")
        say("  tactree run task.yaml --skills skills.py")
        say("  pytest")
    return Exit.SUCCESS


def _refuse_taken(paths: list[Path]) -> None:
    problems = Problems()
    for path in filter(os.path.lexists, paths):
        problems.add(Place(str(path)), "this exists already; move it, or name another folder")
    problems.raise_any()
