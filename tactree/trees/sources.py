"""Finding a tree's file, and gathering the subtrees of all that it includes."""

from dataclasses import dataclass
from os.path import isdir, isfile
from pathlib import Path

from tactree.core.document import (
    MAX_BYTES,
    Node,
    Table,
    as_list,
    as_table,
    as_text,
    read_yaml,
    wrong,
)
from tactree.core.errors import InputError, Place, suggest
from tactree.core.problems import Problems, mistake, quoted
from tactree.core.shipped import unrivalled
from tactree.trees.grammar import FILE_KEYS

LIBRARY = Path(__file__).parent / "library"
_OF_CELLS = ("devices", "extends")
MAX_FILES = 64


@dataclass(frozen=True)
class Definition:
    """A subtree as its file has it."""

    place: Place
    node: Node


def shipped_trees() -> dict[str, Path]:
    return {path.stem: path for path in sorted(LIBRARY.glob("*.yaml"))}


def find_tree(name: str | Path, folder: Path = Path(), place: Place | None = None) -> Path:
    """A shipped tree by its name, or else a file in `folder`."""
    path, shipped = folder / name, shipped_trees()
    if isinstance(name, str) and name in shipped:
        return unrivalled(shipped[name], folder, place, foreign=_OF_CELLS)
    if isfile(path):
        return path
    nearby = [str(Path(name).parent / other.name) for other in _yaml_files(path.parent)]
    cause = f"there is no file or shipped tree {quoted(str(name))}"
    known = [other for other in nearby if other.startswith(str(name))] or [*shipped, *nearby]
    raise mistake(place or Place(str(name)), f"{cause}; {suggest(str(name), known)}")


def _yaml_files(folder: Path) -> list[Path]:
    return list(folder.glob("*.y*ml*")) if isdir(folder) else []


class Sources:
    """A tree's file with everything that it includes. Each file is read once."""

    def __init__(self, path: Path, problems: Problems) -> None:
        self.subtrees: dict[str, Definition] = {}
        self.complete = True
        """False if an include could not be read, so that any subtree may be missing."""
        self._problems = problems
        self._sizes: dict[Path, int] = {}
        self.main = self._read(path, ())

    def _read(self, path: Path, chain: tuple[Path, ...]) -> Table:
        self._sizes[path.resolve()] = path.stat().st_size
        table = read_yaml(path, self._problems)
        if not isinstance(table, Table):
            raise wrong(table, "a tree", 'a mapping, with its steps under "do:"')
        if "do" not in table.entries and (key := next(filter(table.entries.get, _OF_CELLS), None)):
            cause = f'a file with "{key}" is a cell, and a tree is needed here'
            raise mistake(table.key_places[key], f'{cause}; give a cell with --cell, or as "cell:"')
        with self._problems:
            table.check_keys("a tree", FILE_KEYS, required=() if chain else ["do"])
        for entry in as_list(table.entries["include"]) if "include" in table.entries else ():
            try:
                self._include(entry, (*chain, path))
            except InputError as error:
                self._problems.note(error)
                self.complete = False
        if "subtrees" in table.entries:
            with self._problems:
                self.collect(as_table(table.entries["subtrees"], "subtrees"))
        return table

    def _include(self, entry: Node, chain: tuple[Path, ...]) -> None:
        path = find_tree(as_text(entry, "include"), chain[-1].parent, entry.place)
        if any(map(path.samefile, chain)):
            cycle = " -> ".join(link.name for link in (*chain, path))
            cure = "move what they share to a file of its own"
            self._problems.add(entry.place, f"these includes form a cycle ({cycle}); {cure}")
        elif path.resolve() not in self._sizes:
            size = sum(self._sizes.values()) + path.stat().st_size
            if len(self._sizes) >= MAX_FILES or size > MAX_BYTES:
                limit = f"{MAX_FILES} files and {MAX_BYTES:,} bytes"
                raise mistake(entry.place, f"a tree may have at most {limit} in all; include less")
            self._read(path, chain)

    def collect(self, table: Table) -> None:
        for name, node in table.entries.items():
            place = table.key_places[name]
            first = self.subtrees.setdefault(name, Definition(place, node))
            if first.place != place:
                cause = f"the subtree {quoted(name)} is already defined at {first.place}"
                self._problems.add(place, f"{cause}; rename one")
