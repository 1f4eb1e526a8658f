"""Demonstrations on disk: a CSV file for each phase, written as it goes and never over another."""

import csv
import io
import logging
import os
import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from tempfile import mkdtemp
from typing import TextIO

from tactree.core.errors import Abort, Place
from tactree.core.files import replace_content, try_folder
from tactree.core.problems import mistake, printable

Row = Sequence[str | float]
UNFINISHED = ".unfinished"
"""Ends the name of a phase that is under way or was cut short, so that nothing learns from it."""
_NUMBERED = re.compile(r"demo(\d+)-")


@dataclass(eq=False)
class _Sheet:
    name: str = ""
    rows: list[Row] = field(default_factory=list)
    whole: bool = False
    draft: Path | None = None
    file: TextIO | None = None
    """None once the disk has failed it."""


class Sheets:
    """Writes `demo001-1-pick.csv`, `demo001-2-place.csv`, ... on a thread, so no tick waits.

    What the disk refuses stays in memory until `close`, and the lesson goes on.

    Args:
        again: Is told why no disk takes the rest, and says whether to try once more.
    """

    def __init__(self, folder: Path, again: Callable[[str], bool] = lambda _: False) -> None:
        try:
            try_folder(folder)
        except OSError as error:
            cause = f"cannot write demonstrations here ({error.strerror})"
            raise mistake(Place(str(folder)), f"{cause}; choose another folder") from None
        self.folder, self._again = folder, again
        self.finished: list[Path] = []
        self.unfinished: list[Path] = []
        self._number = 0
        self._unsaved: list[_Sheet] = []
        self._cause = ""
        self._thread = ThreadPoolExecutor(1, "tactree-sheets")

    def start(self, phase: str, index: int, header: Row) -> None:
        """Phase number 1 starts a new demonstration."""
        self._thread.submit(self._try, self._open, phase, index)
        self.add([header])

    def add(self, rows: Iterable[Row]) -> None:
        self._thread.submit(self._try, self._write, list(rows))

    def finish(self) -> None:
        self._thread.submit(self._try, self._finish)

    def close(self) -> None:
        """Wait until all is on a disk. Raises `Abort` if some is in another folder, or is lost."""
        self._thread.shutdown()
        if self._unsaved and (last := self._unsaved[-1]).file and last.draft:
            last.file.close()
            self._unsaved.pop()
            self.unfinished.append(last.draft)
        while not self._rescue(self.folder):
            with suppress(OSError):
                if self._rescue(refuge := Path(mkdtemp(prefix="tactree-demonstrations-"))):
                    cure = f"make room, and move the files from {refuge} there"
                    raise Abort("not_recorded", f"{self._cause}; {cure}")
                refuge.rmdir()
            if not self._again(self._cause):
                self.unfinished += [sheet.draft for sheet in self._unsaved if sheet.draft]
                raise Abort("not_recorded", self._cause)

    def _try(self, work: Callable[..., None], *arguments: object) -> None:
        try:
            work(*arguments)
        except OSError as error:
            sheet = self._unsaved[-1]
            file, sheet.file = sheet.file, None
            with suppress(OSError):
                if file:
                    file.close()
            self._cause = f"cannot write to {self.folder} ({error.strerror})"
            warning = f"{self._cause}; {sheet.name} is kept in memory, so make room before the end"
            logging.getLogger(__name__).warning(printable(warning))

    def _open(self, phase: str, index: int) -> None:
        self._unsaved.append(sheet := _Sheet())
        if index == 1:
            taken = (_NUMBERED.match(path.name) for path in self.folder.glob("demo*"))
            self._number = max([self._number, *(int(match[1]) for match in taken if match)]) + 1
        for number in count(self._number):
            self._number, sheet.name = number, f"demo{number:03}-{index}-{phase}.csv"
            draft = self.folder / (sheet.name + UNFINISHED)
            try:  # Whoever creates the draft owns the name.
                file = draft.open("x", buffering=1, encoding="utf-8", newline="")
            except FileExistsError:
                continue
            if not os.path.lexists(self.folder / sheet.name):
                sheet.draft, sheet.file = draft, file
                return
            file.close()
            draft.unlink()

    def _write(self, rows: list[Row]) -> None:
        sheet = self._unsaved[-1]
        sheet.rows += rows
        if sheet.file:
            csv.writer(sheet.file).writerows(rows)

    def _finish(self) -> None:
        sheet = self._unsaved[-1]
        sheet.whole = True
        if sheet.file and sheet.draft:
            with sheet.file:
                os.fsync(sheet.file.fileno())
            self.finished.append(sheet.draft.rename(self.folder / sheet.name))
            self._unsaved.pop()

    def _rescue(self, folder: Path) -> bool:
        """Write what is still in memory. Returns whether nothing is left."""
        for sheet in list(self._unsaved):
            path = folder / (sheet.name + ("" if sheet.whole else UNFINISHED))
            csv.writer(text := io.StringIO()).writerows(sheet.rows)
            if path != sheet.draft and os.path.lexists(path):
                return False
            try:
                replace_content(path, text.getvalue().encode())
            except OSError:
                return False
            self._unsaved.remove(sheet)
            (self.finished if sheet.whole else self.unfinished).append(path)
            if sheet.draft and sheet.draft != path:
                with suppress(OSError):
                    sheet.draft.unlink()
        self.finished.sort()
        return True
