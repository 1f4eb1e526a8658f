"""Finding skills by name: the shipped ones, installed plug-ins, and a user's own files."""

import hashlib
import importlib
import importlib.util
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

from tactree.core.collector import collector_paused
from tactree.core.errors import InputError, Place, Problem
from tactree.skills.model import Skill

FAMILIES = (
    "motion",
    "contact",
    "clicking",
    "giving_way",
    "turning",
    "side_load",
    "grasping",
    "inspecting",
    "slip",
    "slip_watch",
    "disturbance",
    "regrasping",
    "blind_grasping",
    "fingers",
    "insertion",
    "vision_insertion",
    "teleoperation",
    "locating",
    "knock_watch",
    "playback",
    "policies",
    "rolling",
    "levelling",
    "grip_margin",
    "hold_checks",
    "materials",
    "probing",
    "wiping",
    "signals",
    "asking",
    "guiding",
)
"""The modules of `tactree.skills` that hold the shipped skills."""
ENTRY_POINTS = "tactree.skills"

Source: TypeAlias = str | Path | ModuleType | Skill[..., Any]
"""A Python file, a module or its name, or one skill."""


class Registry(Mapping[str, Skill[..., Any]]):
    """Skills by name. Two skills may not share one."""

    def __init__(self, skills: Iterable[Skill[..., Any]] = ()) -> None:
        self._skills: dict[str, Skill[..., Any]] = {}
        for skill in skills:
            first = self._skills.setdefault(skill.name, skill)
            if first is not skill and not _same_definition(first, skill):
                message = f'there is a skill "{skill.name}" already, at {first.place}; rename this'
                raise InputError(Problem(skill.place, message))

    def __getitem__(self, name: str) -> Skill[..., Any]:
        return self._skills[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._skills)

    def __len__(self) -> int:
        return len(self._skills)


@collector_paused()
def load_skills(sources: Iterable[Source] = ()) -> Registry:
    """The shipped skills, those of installed plug-ins, and those in `sources`.

    Raises `InputError` if a source is missing, cannot be imported or holds no skill.
    """
    skills = []
    for family in FAMILIES:
        skills += _skills_in(importlib.import_module(f"tactree.skills.{family}"))
    for entry in entry_points(group=ENTRY_POINTS):
        skills += _imported(entry.value, entry.load)
    for source in sources:
        if isinstance(source, str | Path):
            skills += _imported(str(source), partial(_import, source))
        else:
            skills += _skills_in(source)
    return Registry(skills)


def _skills_in(holder: object) -> list[Skill[..., Any]]:
    members = vars(holder).values() if isinstance(holder, ModuleType) else [holder]
    return [member for member in members if isinstance(member, Skill)]


def _same_definition(first: Skill[..., Any], second: Skill[..., Any]) -> bool:
    """Whether one file was imported twice, by its path and by another file's `import`."""
    return first.place == second.place and first.__module__ != second.__module__


def _imported(name: str, load: Callable[[], object]) -> list[Skill[..., Any]]:
    try:
        skills = _skills_in(load())
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(_problem(name, error)) from error
    if not skills:
        raise InputError(Problem(Place(name), "there is no skill here; put @skill on a function"))
    return skills


def _import(source: str | Path) -> ModuleType:
    path = Path(source)
    if isinstance(source, str) and path.suffix != ".py" and len(path.parts) == 1:
        with searching(Path.cwd()):
            return importlib.import_module(source)
    path = path.resolve()
    # A name of its own, so that a user's `skills.py` or `random.py` shadows no other module.
    name = f"_tactree_skills_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or not path.is_file():
        raise InputError(Problem(Place(str(source)), "there is no such .py file; check the path"))
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    code = compile(path.read_bytes(), path, "exec", dont_inherit=True)
    with searching(path.parent):
        exec(code, vars(module))
    return module


@contextmanager
def searching(folder: Path) -> Iterator[None]:
    """Let what is imported in here lie in `folder`, behind everything that is installed."""
    sys.path.append(str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))


def _problem(name: str, error: BaseException) -> Problem:
    if isinstance(error, SyntaxError):
        place = Place(error.filename or name, error.lineno or 1, error.offset or 1)
        return Problem(place, f"this is not valid Python: {error.msg}")
    frames = traceback.extract_tb(error.__traceback__)
    statements = [frame for frame in frames if frame.name == "<module>"]
    if not statements:
        return Problem(Place(name), f"{error}; give a .py file, or a module that Python can import")
    place = Place(statements[-1].filename, statements[-1].lineno or 1)
    return Problem(place, f"importing the skills raised {type(error).__name__}: {error}")
