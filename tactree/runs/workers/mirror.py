"""The user's files on a node that has none of them: what is sent, and where a worker keeps it."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from tactree.core.errors import Place
from tactree.core.problems import mistake
from tactree.runs.references import MJCF_PATH, PACKAGE, assets_of, files_named_in
from tactree.runs.workers.desk import Desk
from tactree.runs.workers.parcels import Needs, Parcel

MAX_BYTES, MAX_FILES = 256 * 2**20, 10_000


class Copy(NamedTuple):
    content: bytes | None
    """None for a folder that is sent whole."""
    is_mjcf: bool = False


class Stray(NamedTuple):
    """A file that the work has written on the node, or looked for there."""

    path: str
    written: bool


def manifest(needs: Needs) -> dict[Path, bool]:
    """Every file and whole folder to send, and whether it is MJCF. Raises `InputError` if many."""
    paths, scenes = {*needs.paths, *needs.code}, set()
    for code in needs.code:
        paths |= files_named_in(code, absolute=False)  # Those mean the node's own disk.
    for scene in needs.scenes:
        included, assets = assets_of(scene)
        scenes.update(included)
        paths.update(included, assets)
    found, size = dict[Path, bool](), 0
    for named in sorted(paths):
        if not named.resolve().is_relative_to(PACKAGE):
            for path in _whole(named.absolute()):
                size += path.stat().st_size if path not in found else 0
                found[path] = found.get(path, False) or named in scenes
                if size > MAX_BYTES or len(found) > MAX_FILES:
                    limit = f"{MAX_BYTES // 2**20} MB and {MAX_FILES:,} files"
                    cause = f"with this, the task is more than the {limit} that go to a cluster"
                    raise mistake(Place(str(named)), f"{cause}; name only what it needs")
    return found


def copy_of(path: Path, is_mjcf: bool) -> Copy:
    try:
        return Copy(None if path.is_dir() else path.read_bytes(), is_mjcf)
    except OSError as error:
        cause = f"cannot read this for the cluster ({error.strerror})"
        raise mistake(Place(str(path)), f"{cause}; check its permissions") from None


def _whole(path: Path) -> Iterator[Path]:
    inside = (each for each in path.rglob("*") if "__pycache__" not in each.parts)
    return (each for each in chain([path], inside) if each.is_file() or each.is_dir())


def _scratch_folder() -> Path:
    """A worker ends by being killed. So a shell outlives it, sees its pipe close, and tidies up."""
    folder = Path(tempfile.mkdtemp(prefix="tactree-")).resolve()
    line, _held_open = os.pipe()
    tidy_up = ["sh", "-c", 'exec 3<&0; (cat <&3; rm -rf -- "$0") &', str(folder)]
    subprocess.run(tidy_up, stdin=line, start_new_session=True, check=True)
    os.close(line)
    return folder


class Mirror:
    """A worker's copies lie in a temporary folder, as the originals do under the sender's `/`.

    So relative paths need no change. `folder` is the sender's working directory, and `package`
    is where the sender has tactree.
    """

    def __init__(self, folder: Path, package: Path) -> None:
        self._root, self._package = _scratch_folder(), package
        self._desk = Desk(self._locate, {str(self._root): "", str(PACKAGE): str(package)})
        self._strays: set[Stray] = set()
        self._locate(folder).mkdir(parents=True, exist_ok=True)
        os.chdir(self._locate(folder))
        sys.addaudithook(self._notice)

    def answer(
        self, copies: Mapping[Path, Copy], parcel: Parcel, item: object
    ) -> tuple[bytes, set[Stray]]:
        for path, copy in copies.items():
            self._keep(self._locate(path), copy)
        self._strays = set()
        return self._desk.answer(parcel, item), self._strays

    def _locate(self, path: Path) -> Path:
        if path.is_relative_to(self._package):
            return PACKAGE / path.relative_to(self._package)
        return self._root / path.relative_to("/") if path.is_absolute() else path

    def _keep(self, path: Path, copy: Copy) -> None:
        os.makedirs(path if copy.content is None else path.parent, exist_ok=True)
        if (content := copy.content) is not None:
            path.write_bytes(MJCF_PATH.sub(self._rooted, content) if copy.is_mjcf else content)

    def _rooted(self, attribute: re.Match[bytes]) -> bytes:
        key, quote, value = attribute.groups()
        root = os.fsencode(self._root) if value.startswith(b"/") else b""
        return b"".join((key, b"=", quote, root, value, quote))

    def _notice(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("open", "os.scandir") and not isinstance(arguments[0], int):
            path = os.path.abspath(os.fsdecode(arguments[0] or "."))
            if path.startswith(root := str(self._root)) and "__pycache__" not in path:
                written = event == "open" and bool(arguments[2] & (os.O_WRONLY | os.O_RDWR))
                self._strays.add(Stray(path.removeprefix(root), written))
