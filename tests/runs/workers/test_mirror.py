"""What goes to a cluster, and what does not."""

import os
import sys
from pathlib import Path

import pytest

import tactree
from tactree.core.errors import InputError
from tactree.runs.workers import mirror
from tactree.runs.workers.parcels import pack

SKILLS = """
from pathlib import Path
from tactree import skill
from . import filters

@skill
async def look(*, model: Path, size: str = "large") -> None:
    from toolbox.late import something
    open(Path(__file__).parent / "tables" / f"{size}.csv")
    open(Path(__file__).parent / "notes" / "wanted.txt")
    print("archive", "/", "..", Path("."))
"""
NEEDED = [
    "toolbox/__init__.py",
    "toolbox/skills.py",
    "toolbox/filters.py",
    "toolbox/late.py",
    "toolbox/tables/large.csv",
    "toolbox/notes/wanted.txt",
    "models/mine.onnx",
]
IDLE = [".env", "toolbox/unused.py", "toolbox/notes/diary.txt", "models/old.onnx", "archive/a.csv"]


@pytest.fixture
def sent(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for path in map(Path, NEEDED + IDLE):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    Path("toolbox/skills.py").write_text(SKILLS)

    def sent(model):
        Path("t.yaml").write_text(f"{{cell: fake, do: [look: {{model: {model}}}]}}")
        _, needs = pack(tactree.load("t.yaml", skills="toolbox.skills").tree)
        return {os.path.relpath(path) for path in mirror.manifest(needs) if path.is_file()}

    yield sent
    for name in [name for name in sys.modules if name.startswith("toolbox")]:
        del sys.modules[name]


def test_only_what_the_tree_and_its_skills_name_is_sent(sent):
    assert sent("models/mine.onnx") == set(NEEDED)


def test_a_folder_that_is_too_large_is_refused_by_name(sent):
    os.truncate("archive/a.csv", mirror.MAX_BYTES + 1)
    with pytest.raises(InputError, match=r"^archive:.* 256 MB"):
        sent("archive")


def test_a_shipped_task_sends_no_file():
    assert mirror.manifest(pack(tactree.load("pack_box").tree)[1]) == {}
