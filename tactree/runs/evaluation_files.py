"""The files in an evaluation's folder, and reading them."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from tactree.core.errors import Place
from tactree.core.formats import check_format
from tactree.core.problems import mistake

FORMAT = 1
SUMMARY_FILE, TRIALS_FILE, JOURNAL_FILE = "evaluation.json", "trials.jsonl", "journal.jsonl"
COMPARISON_FILE = "comparison.json"
_NEEDED = (
    *("trials", "successes", "false_successes", "judged", "rate", "interval", "failures"),
    *("tree", "cell", "backend", "speed", "inputs", "settings", "mocks", "digests"),
    *("seed", "complete", "run_command"),
)
_T = TypeVar("_T")


def read_evaluation(
    folder: Path, keep: Callable[[dict[str, Any]], _T]
) -> tuple[dict[str, Any], list[_T]]:
    """The summary, and what `keep` makes of each trial. Raises `InputError` if they are unsound."""
    if (folder / JOURNAL_FILE).exists() and not (folder / SUMMARY_FILE).exists():
        cause = "this evaluation is still running, or was killed"
        raise mistake(Place(str(folder)), f"{cause}; finish it with tactree eval --resume")
    with _reading(place := Place(str(folder / SUMMARY_FILE))):
        summary = json.loads(Path(place.file).read_bytes())
        check_format(summary.get("format"), FORMAT, place, "evaluation")
        counted = {name: summary[name] for name in _NEEDED}["trials"]
    trials = []
    with _reading(place := Place(str(folder / TRIALS_FILE))), open(place.file, "rb") as file:
        for number, line in enumerate(file, start=1):
            with _reading(Place(place.file, number)):
                trials += [keep(json.loads(line))] if line.strip() else []
    if len(trials) != counted:
        counts = f"this holds {len(trials)} trials, and {SUMMARY_FILE} counts {counted}"
        raise mistake(place, f"{counts}; evaluate again")
    return summary, trials


@contextmanager
def _reading(place: Place) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise mistake(place, f"cannot read this ({error.strerror}); evaluate again") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise mistake(place, "this is not as tactree eval wrote it; evaluate again") from None
