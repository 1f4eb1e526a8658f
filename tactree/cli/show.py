"""`tactree show`"""

from pathlib import Path
from typing import Annotated

import typer

from tactree.cli import options
from tactree.cli.output import Exit, print_json, say, stdout_reserved
from tactree.core.files import write_new


def command(
    tree: options.Tree,
    svg: Annotated[
        str | None,
        typer.Option(
            "--svg", metavar="FILE", help="Draw a picture into a new file, or - to print."
        ),
    ] = None,
    cell: options.Cell = None,
    settings: options.Settings = None,
    skills: options.Skills = None,
    json: options.Json = False,
) -> Exit:
    """Draw a tree as text, or as an SVG picture."""
    from tactree.skills.registry import load_skills
    from tactree.trees import drawing
    from tactree.trees.loading import load_tree

    with stdout_reserved(True):
        texts = options.parse_settings(settings)
        checked = load_tree(tree, cell=cell, settings=texts, skills=load_skills(skills or ()))
    if svg not in (None, "-"):
        write_new(Path(str(svg)), f"{drawing.as_svg(checked)}\n".encode(), "--svg")
    if json:
        drawn = {"text": drawing.as_text(checked), "svg": drawing.as_svg(checked)}
        print_json({"tree": checked.name, "cell": checked.cell.name, **drawn})
    elif svg is None:
        typer.echo(drawing.as_text(checked))
    elif svg == "-":
        typer.echo(drawing.as_svg(checked).encode())
    else:
        say(f"Saved {svg}")
    return Exit.SUCCESS
