"""Writes the skill reference from the skills themselves: `python docs/generate_skills.py`."""

import json
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).with_name("skills.md")
HEAD = """\
# Skills

<!-- Made by docs/generate_skills.py from the skills' signatures and docstrings. -->

Each fails with one of the reasons that it lists, and a sentence that says why. Frames follow
[one convention](architecture.md#frames). To add a skill, see [Writing skills](writing-skills.md).
Yours can await these, imported from `tactree.skills.motion`, `.contact`, `.grasping`, `.insertion`
and `.vision_insertion`.
"""


def section(skill: dict) -> str:
    about = f"{skill['description']} {skill['details']}".rstrip()
    lines = [f"## `{skill['name']}`", "", about, ""]
    if skill["ports"]:
        lines += ["| Port | Type | Default | Meaning |", "|---|---|---|---|"]
        for port in skill["ports"]:
            default = "required" if port["required"] else port["default"] or ""
            kind = port["type"].removesuffix(" or nothing")
            lines.append(f"| `{port['name']}` | {kind} | {default} | {port['description']} |")
        lines.append("")
    facts = [f"Give exactly one of {quoted(group)}." for group in skill["one_of"]]
    facts += ["A condition."] if skill["kind"] == "condition" else []
    facts += [f"Uses {quoted(skill['devices'])}."] if skill["devices"] else []
    facts += [f"Fails with {quoted(skill['fails'])}."] if skill["fails"] else []
    return "\n".join([*lines, " ".join(facts), ""])


def quoted(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def page() -> str:
    listing = subprocess.check_output([sys.executable, "-m", "tactree", "list", "skills", "--json"])
    return "\n".join([HEAD, *map(section, json.loads(listing)["skills"])])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
