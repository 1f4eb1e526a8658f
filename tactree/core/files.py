"""Writing files whole or not at all, and never over a user's own."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from tactree.core.errors import InputError, Place
from tactree.core.problems import mistake

_TRIAL_SIZE = 4096
"""Bytes. A full disk still takes an empty file."""


def claim(path: Path, option: str = "--out") -> None:
    """Raise `InputError` unless this is a new file in a folder that can be written to."""
    if os.path.lexists(path):
        cure = f"give {option} a new file, or delete it"
        raise mistake(Place(str(path)), f"this exists already; {cure}")
    try:
        try_folder(path.parent)
    except OSError as error:
        raise unwritable(path, error, option) from None


def try_folder(folder: Path) -> None:
    """Make it if need be. Raises `OSError` unless a small file can be written there."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder) as file:
        file.write(bytes(_TRIAL_SIZE))


def write_new(path: Path, content: bytes, option: str = "--out") -> None:
    """`claim`, then `write_whole`."""
    claim(path, option)
    write_whole(path, content, option)


def write_whole(path: Path, content: bytes, option: str = "--out") -> None:
    """`replace_content`, for a file that the user named with `option`. Raises `InputError`."""
    try:
        replace_content(path, content)
    except OSError as error:
        raise unwritable(path, error, option) from None


def replace_content(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Whatever interrupts this, `path` holds either what it held before or all of `content`.

    A file keeps its permissions, and a link stays a link. Raises `OSError`.
    """
    pieces = [content] if isinstance(content, bytes) else content
    if path.exists() and not path.is_file():  # Such as /dev/null, which must stay what it is.
        path.write_bytes(b"".join(pieces))
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".tactree-{os.urandom(6).hex()}")
    try:
        with draft.open("xb") as file:
            with suppress(OSError):  # It may be new, or its file system may know no permissions.
                shutil.copymode(target, draft)
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def unwritable(path: Path, error: OSError, option: str = "--out") -> InputError:
    cure = f"make room, or give {option} another place"
    return mistake(Place(str(path)), f"cannot write here ({error.strerror}); {cure}")


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
