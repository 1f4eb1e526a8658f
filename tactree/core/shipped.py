"""Keeping the name of a shipped tree or cell from hiding a user's file."""

from collections.abc import Collection
from os.path import isfile, samefile
from pathlib import Path

from tactree.core.document import Table, read_yaml
from tactree.core.errors import InputError, Place
from tactree.core.problems import Problems, mistake


def unrivalled(
    shipped: Path, folder: Path, named_at: Place | None, foreign: Collection[str]
) -> Path:
    """The shipped file, unless its bare name could as well mean one in `folder`.

    No file means itself, nor one with any of the `foreign` keys, which mark another kind of file.
    """
    exempt = [shipped, *([Path(named_at.file)] if named_at and isfile(named_at.file) else [])]
    for own in filter(isfile, (folder / f"{shipped.stem}{end}" for end in (".yaml", ".yml"))):
        if not any(samefile(own, it) for it in exempt) and _keys_of(own).isdisjoint(foreign):
            cause = f'"{shipped.stem}" could mean your file {own} or the shipped one'
            cure = f'write "{own.name}" for yours; for the other, rename yours or write "{shipped}"'
            raise mistake(named_at or Place(shipped.stem), f"{cause}; {cure}")
    return shipped


def _keys_of(file: Path) -> set[str]:
    try:
        top = read_yaml(file, Problems())
    except InputError:
        return set()
    return set(top.entries) if isinstance(top, Table) else set()
