"""A function and all that it holds, such as a loaded tree, packed for another process.

Skills and the user's classes go by name, and the worker imports them. Paths go apart from the rest,
which tells what files the function needs, and lets a worker keep those wherever it likes.
"""

import io
import os
import pickle
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, reduce
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, Literal

import cloudpickle

from tactree.core.errors import Place
from tactree.hal.sim.objects import Imported
from tactree.runs.references import code_of, home_of, is_installed
from tactree.skills.model import Skill
from tactree.skills.registry import searching

Locate = Callable[[Path], Path]
"""Where a worker has what the sender has at a path."""


@dataclass(frozen=True)
class Parcel:
    pickled: bytes
    homes: tuple[tuple[str, Path], ...]
    """The user's outermost modules, each with its file or folder."""

    def unpack(self, locate: Locate) -> Any:
        homes = {name: locate(home) for name, home in self.homes if name not in sys.modules}
        if (finder := _Finder(homes)) not in sys.meta_path:
            sys.meta_path.insert(0, finder)
        with ExitStack() as searched:
            for home in homes.values():
                searched.enter_context(searching(home.parent))
            return _Unpickler(self.pickled, locate).load()


@dataclass(frozen=True)
class Needs:
    """The user's files that a parcel names."""

    paths: frozenset[Path]
    scenes: frozenset[Path]
    """Those that are MJCF."""
    code: frozenset[Path]


def pack(function: object) -> tuple[Parcel, Needs]:
    pickler = _Pickler(pickled := io.BytesIO())
    pickler.dump(function)
    code = {name: file for module in pickler.modules for name, file in code_of(module).items()}
    tops = sorted({name.partition(".")[0] for name in code})
    homes = tuple((top, home) for top in tops if (home := home_of(top)))
    needs = Needs(*map(frozenset, (pickler.paths, pickler.scenes, code.values())))
    return Parcel(pickled.getvalue(), homes), needs


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.paths, self.scenes, self.modules = set[Path](), set[Path](), set[str]()
        self._source_of, self._names_file = cache(_source_of), cache(_names_file)

    def persistent_id(self, value: object) -> tuple[str, bytes] | None:
        match value:
            case str() if type(value) is str and "." in value and self._names_file(value):
                self.paths.add(Path(value))
                return "text", os.fsencode(value)
            case Place():  # Its file has been read already.
                return "place", pickle.dumps(value)
            case Path():
                self.paths.add(value)
                return "path", os.fsencode(value)
            case Imported():
                self.scenes.add(value.mjcf)
            case ModuleType():
                self.modules.add(value.__name__)
            case Skill() | FunctionType() | type():
                return self._by_name(value)
        return None

    def _by_name(self, value: Any) -> tuple[str, bytes] | None:
        """A file of skills is run anew whenever a tree is read, so its name is all that lasts."""
        module, name = value.__module__, getattr(value, "__qualname__", "")
        source = self._source_of(module)
        if source == "user":
            self.modules.add(module)
        elif source is None or not isinstance(value, Skill):
            return None
        if type(_member(sys.modules.get(module), name)) is not type(value):
            return None
        return "member", f"{module}:{name}".encode()


class _Unpickler(pickle.Unpickler):
    def __init__(self, pickled: bytes, locate: Locate) -> None:
        super().__init__(io.BytesIO(pickled))
        self._locate = locate

    def persistent_load(self, stand_in: tuple[str, bytes]) -> Any:
        kind, content = stand_in
        if kind == "place":
            return pickle.loads(content)
        text = os.fsdecode(content)
        if kind == "member":
            module, _, name = text.partition(":")
            return _member(import_module(module), name)
        if kind == "path":
            return self._locate(Path(text))
        return str(self._locate(Path(text))) if os.path.isabs(text) else text


def _member(module: ModuleType | None, name: str) -> object:
    return reduce(lambda outer, inner: getattr(outer, inner, None), name.split("."), module)


def _source_of(module: str) -> Literal["installed", "user"] | None:
    """None if a worker could not import it, so that what it holds has to go by value."""
    if file := getattr(sys.modules.get(module), "__file__", None):
        if is_installed(Path(file)) and module != "__main__":
            return "installed"
        if module in code_of(module):
            return "user"
    return None


def _names_file(text: str) -> bool:
    """A tree may hold a file's name as plain text until a skill is given it."""
    return os.path.isfile(text) and not is_installed(Path(text))


@dataclass(frozen=True)
class _Finder:
    homes: Mapping[str, Path]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if (home := self.homes.get(name)) is None:
            return None
        if home.is_dir():
            return PathFinder.find_spec(name, [str(home.parent)])
        loader = _Uncached(name, str(home)) if home.suffix == ".py" else None
        return spec_from_file_location(name, home, loader=loader)


class _Uncached(SourceFileLoader):
    """Python's cache misses an edit that keeps a file's size, within one second."""

    def get_code(self, name: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)
