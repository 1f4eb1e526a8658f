"""Making the page for whatever a path holds, and saving it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from tactree.core.errors import Place
from tactree.core.files import replace_content, unwritable
from tactree.core.problems import mistake
from tactree.runs.evaluation_files import COMPARISON_FILE, JOURNAL_FILE, SUMMARY_FILE, TRIALS_FILE
from tactree.runs.record.model import Record
from tactree.runs.record.parts import MEGABYTE, newest_parts
from tactree.runs.record.reading import loss_after, read_onward, read_stretches
from tactree.runs.report.evaluation_data import evaluation_data
from tactree.runs.report.page import SIGNATURE, build_page
from tactree.runs.report.run_data import gather, run_data
from tactree.runs.result import RESULT_FILE

PAGE_NAME = "report.html"
MOST_SHOWN = 520 * MEGABYTE
"""Of a long run's record, from its end. That is two full parts."""


@dataclass(frozen=True)
class Report:
    page: Path
    kind: Literal["run", "evaluation"]
    summary: dict[str, Any]
    """What the page opens with."""


def write_report(source: Path, out: Path | None = None, *, film: bool = True) -> Report:
    """Save the page for a run's or an evaluation's folder, or for a file in one."""
    try:
        folder = source if source.is_dir() else source.parent
        names = SUMMARY_FILE, TRIALS_FILE, JOURNAL_FILE
        evaluated = any(source.name == name or (source / name).exists() for name in names)
        beside = source == folder or source.name == RESULT_FILE
        parts = newest_parts(folder, MOST_SHOWN) if beside else [source]
        found = evaluated or parts[0].exists()
    except OSError as error:
        raise mistake(Place(str(source)), f"cannot read this ({error.strerror})") from None
    if not found and (source / COMPARISON_FILE).exists():
        cure = f"give one of its evaluations, such as {source / 'a'} or {source / 'b'}"
        raise mistake(Place(str(source)), f"a comparison has no page of its own; {cure}")
    if not found:
        cure = 'give the folder that tactree run or tactree eval names after "Saved in"'
        raise mistake(Place(str(source)), f"there is no run or evaluation here; {cure}")
    page = _destination(out or folder)
    if evaluated:
        data = evaluation_data(folder)
        _save(page, build_page("evaluation", f"{data['tree']}: evaluation", data))
        shown = ("trials", "successes", "false_successes", "interval", "failures", "influences")
        return Report(page, "evaluation", {name: data[name] for name in shown})
    record, plots = gather((read_onward if beside else read_stretches)(parts[0]))
    loss = loss_after(record) if beside or not record.continued else None
    if record.path != parts[-1]:  # The next part is there, and does not follow on.
        record = replace(record, continued=False)
    data = run_data(record, plots) | _film(record, folder, wanted=film) | {"loss": loss}
    _save(page, build_page("run", f"{record.tree}: seed {record.seed}", data))
    return Report(page, "run", _run_summary(data))


def _film(record: Record, folder: Path, *, wanted: bool) -> dict[str, Any]:
    if not wanted or record.backend not in ("sim", "rehearsal"):
        return {"film": None, "film_problem": None}

    from tactree.runs.report.filming import NoFilm, film_of  # MuJoCo takes a second to load.

    try:
        return {"film": vars(film_of(folder, _ticks(record))), "film_problem": None}
    except NoFilm as problem:
        return {"film": None, "film_problem": str(problem)}


def _ticks(record: Record) -> slice:
    return slice(record.first_tick, record.ticks if record.continued else None)


def _run_summary(data: dict[str, Any]) -> dict[str, Any]:
    ending = data["result"] or {}
    names = ("status", "reason", "message", "node", "place", "goal_met", "unmet")
    return {
        **{name: ending.get(name) for name in names},
        "complete": data["complete"],
        "loss": data["loss"],
        "stretch": data["stretch"],
        "film": data["film"] is not None,
        "film_problem": data["film_problem"],
    }


def _destination(out: Path) -> Path:
    """Where the page goes. It may replace an earlier page, and nothing else."""
    try:
        page = out / PAGE_NAME if out.is_dir() else out
        if page.is_file() and page.stat().st_size:
            with page.open("rb") as file:
                if SIGNATURE.encode() not in file.read(256):
                    cause = "this file exists and is not a report"
                    raise mistake(Place(str(page)), f"{cause}; give --out another name")
    except OSError as error:
        raise unwritable(out, error) from None
    return page


def _save(page: Path, text: str) -> None:
    try:
        page.parent.mkdir(parents=True, exist_ok=True)
        replace_content(page, text.encode(errors="replace"))
    except OSError as error:
        raise unwritable(page, error) from None
