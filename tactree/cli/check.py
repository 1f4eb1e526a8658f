"""`tactree check`"""

from tactree.cli import options
from tactree.cli.output import Exit, print_json, say, stdout_reserved


def command(
    tree: options.Tree,
    cell: options.Cell = None,
    settings: options.Settings = None,
    values: options.Values = None,
    skills: options.Skills = None,
    json: options.Json = False,
) -> Exit:
    """Find every mistake in a tree and its cell. Nothing moves."""
    from tactree.core.value_files import laid_over
    from tactree.runs.preparing import open_given_files
    from tactree.skills.registry import load_skills
    from tactree.trees.loading import load_tree

    with stdout_reserved(json), laid_over(values, options.parse_settings(settings)) as texts:
        checked = load_tree(tree, cell=cell, settings=texts, skills=load_skills(skills or ()))
        open_given_files(checked)
    if json:
        names = {"tree": checked.name, "cell": checked.cell.name}
        print_json({"status": "ok", "ok": True, "problems": [], **names})
    else:
        say(f"{tree}: no problems, on the cell {checked.cell.name}", colour="green")
    return Exit.SUCCESS
