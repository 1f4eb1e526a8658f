"""The examples in the tutorial, the language reference and the README run as they are printed."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import tactree
from tactree.cli import main

ROOT = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def blocks(page, language=r"\w+"):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.S | re.M)


def printed(command, capfd):
    program, *arguments = shlex.split(command)
    if program == "tactree":
        main(arguments + (["--jobs", "1"] if arguments[0] == "eval" else []))
    else:
        subprocess.run([sys.executable, "-m", program, *arguments], check=True)
    return "".join(capfd.readouterr())


def test_the_tutorial_prints_what_it_says(capfd):
    commands = 0
    for block in blocks("docs/tutorial.md"):
        if name := re.match(r"# (\S+)\n", block):
            Path(name[1]).write_text(block, encoding="utf-8")
            continue
        for command, expected in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.M):
            pattern = ".*".join(map(re.escape, expected.strip().split("...")))
            output = printed(command, capfd).strip()
            assert re.fullmatch(pattern, output, re.S), f"{command} printed:\n{output}"
            commands += 1
    assert commands == "".join(blocks("docs/tutorial.md", "console")).count("\n$ ") + 1


TREES = [
    text
    for page in ("README.md", "docs/trees.md")
    for text in blocks(page, "yaml")
    if re.search("^do:", text, re.M)
]


@pytest.mark.parametrize("text", TREES, ids=range(len(TREES)))
def test_each_printed_tree_succeeds(text):
    Path("tree.yaml").write_text(text, encoding="utf-8")
    result = tactree.load("tree.yaml").run()
    assert result.status == "success", result.message
    assert result.goal_met or "insert" not in text


DIRTY = "try: {do: [wait: 1 s], finally: [fail: dirty]}"
SWITCH = f"priority: [{{when: $go, do: [succeed]}}, {{do: [{DIRTY}]}}]"
REFLEX = "try: {do: [wait: 1 s], finally: [fail: protective_stop]}"
SLOW = "try: {do: [wait: 1 s], finally: [wait: 1 min]}"


@pytest.mark.parametrize(
    ("steps", "reason", "seconds"),
    [
        (f"race: [{DIRTY}, wait: 0.1 s]", "dirty", 0.1),
        (
            f"set: {{go: false}}, parallel: [[wait: 0.1 s, set: {{go: true}}], {SWITCH}]",
            "dirty",
            0.1,
        ),
        (f"timeout: {{after: 0.1 s, do: [{DIRTY}]}}", "timeout", 0.1),
        (f"race: [{SLOW}, wait: 0.1 s]", "cleanup_timeout", 10.1),
        (f"timeout: {{after: 0.1 s, do: [{REFLEX}]}}", "protective_stop", 0.1),
        ("retry: {attempts: 9, do: [wait: 1 s, fail], recover: [fail: worse]}", "worse", 1),
        ("priority: [{when: false, do: [succeed]}]", "no_branch", 0),
        ("invert: [succeed]", "inverted", 0),
        ("set: {a: [1]}, for_each: {in: {x: $a, y: [1, 2]}, do: [fail]}", "unequal_lists", 0),
    ],
)
def test_failures_go_as_the_reference_says(steps, reason, seconds):
    Path("tree.yaml").write_text(f"do: [{steps}]", encoding="utf-8")
    result = tactree.load("tree.yaml").run()
    assert (result.reason, result.seconds) == (reason, pytest.approx(seconds, abs=0.025))


def test_the_printed_inputs_have_their_types():
    (inputs,) = (text for text in blocks("docs/trees.md", "yaml") if text.startswith("inputs:"))
    Path("tree.yaml").write_text(inputs + "do: [succeed]", encoding="utf-8")
    values = tactree.load("tree.yaml", settings={"hole": "$frames.hole"}).run().variables
    assert (values["grip"], values["serial"], values["width"]) == (40, "0042", None)


def test_the_commands_in_the_readme_work():
    bounded = "inputs: {dwell: {default: 0.5 s, min: 0.1 s, max: 1 s}}\ndo: [wait: {for: $dwell}]"
    for name in "task.yaml", "old.yaml", "new.yaml":
        Path(name).write_text(f"cell: peg_in_hole\n{bounded}", encoding="utf-8")
    brief = {
        "run": "--out RUN",
        "report": "--no-film",
        "eval": "-n 2 --jobs 1 --cell fake",
        "compare": "-n 2 --jobs 1",
        "tune": "-n 100 --check 20 --jobs 1 --cell fake",
    }
    section = (ROOT / "README.md").read_text("utf-8").split("## In simulation")[1].split("##")[0]
    commands = re.findall(r"^\| `tactree (\w+) (.*?)`", section, re.M)
    assert brief.keys() < dict(commands).keys()
    for command, rest in commands:
        status = main(shlex.split(f"{command} {rest} {brief.get(command, '')}"))
        assert status == (1 if command == "run" else 0), command  # Waiting inserts no peg.


PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
LINK = re.compile(r"\]\(([\w./-]*)(?:#([\w-]+))?\)")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in LINK.findall(page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            slugs = [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]
            assert anchor in slugs, f"{path}#{anchor}"
