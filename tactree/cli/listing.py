"""`tactree list`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from tactree.cli import options
from tactree.cli.output import Exit, print_json, say, stdout_reserved

if TYPE_CHECKING:
    from tactree.skills.model import Port, Skill


def command(
    what: Annotated[
        Literal["skills", "trees", "cells"] | None,
        typer.Argument(metavar="[skills|trees|cells]", help="Only these, and in more detail."),
    ] = None,
    skills: options.Skills = None,
    json: options.Json = False,
) -> Exit:
    """Show the skills with their ports, and the shipped trees and cells."""
    from tactree.cells.files import shipped_cells
    from tactree.skills.registry import load_skills
    from tactree.trees.sources import shipped_trees

    with stdout_reserved(json):
        found = {
            "skills": [_skill(skill) for _, skill in sorted(load_skills(skills or ()).items())],
            "trees": [_file(path) for path in shipped_trees().values()],
            "cells": [_file(path) for path in shipped_cells().values()],
        }
    chosen = {heading: entries for heading, entries in found.items() if what in (heading, None)}
    if json:
        print_json(chosen)
        return Exit.SUCCESS
    for heading, entries in chosen.items():
        say(heading.capitalize(), colour="cyan")
        for entry in entries:
            _show(entry, detailed=what is not None)
        say()
    if what is None:
        say('For units, defaults and failures: "tactree list skills", or trees, or cells.')
    return Exit.SUCCESS


def _skill(skill: Skill[..., Any]) -> dict[str, Any]:
    return {
        "name": skill.name,
        "kind": "condition" if skill.is_condition else "action",
        "description": skill.summary,
        "details": skill.details,
        "devices": [need.name for need in skill.devices],
        "ports": [_port(port) for port in skill.ports.values()],
        "one_of": skill.one_of,
        "fails": skill.fails,
    }


def _port(port: Port) -> dict[str, Any]:
    from tactree.core.annotations import kind_of

    kind = kind_of(port.annotation)
    default = None if port.default is None else kind.show(port.default)
    return _field(port.name, str(kind), port.required, default, port.doc)


def _file(path: Path) -> dict[str, Any]:
    from tactree.core.document import as_table, as_text, read_yaml
    from tactree.core.inputs import read_inputs
    from tactree.core.terms import Constant

    entries = as_table(read_yaml(path), path.name).entries
    inputs = []
    for name, each in read_inputs(entries.get("inputs")).items():
        default = each.kind.show(each.default.value) if isinstance(each.default, Constant) else None
        inputs.append(_field(name, str(each.kind), not each.default, default, each.description))
    description = as_text(entries["description"], "description")
    return {"name": path.stem, "description": description, "path": str(path), "inputs": inputs}


def _field(name: str, kind: str, required: bool, default: str | None, doc: str) -> dict[str, Any]:
    """A port or an input. The default is written as a file would give it."""
    return {
        "name": name,
        "type": kind,
        "required": required,
        "default": default,
        "description": doc,
    }


def _show(entry: dict[str, Any], *, detailed: bool) -> None:
    fields = entry.get("ports") or entry.get("inputs") or []
    names = ", ".join(field["name"] for field in fields)
    if detailed:
        say()
    say(f"  {entry['name']}" + (f": {{{names}}}" if names and not detailed else ""), colour="green")
    say(f"      {'Condition: ' if entry.get('kind') == 'condition' else ''}{entry['description']}")
    if not detailed:
        return
    if entry.get("details"):
        say(f"      {entry['details']}")
    width = max((len(field["name"]) for field in fields), default=0)
    for field in fields:
        usual = f"default {field['default']}" if field["default"] is not None else "optional"
        about = f"{field['type']}; {'required' if field['required'] else usual}."
        say(f"      {field['name']:{width}}  {about} {field['description']}".rstrip())
    for group in entry.get("one_of", ()):
        say(f"      Give exactly one of {' and '.join(group)}.")
    if entry.get("fails"):
        say(f"      Fails with {', '.join(entry['fails'])}.")
