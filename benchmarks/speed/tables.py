"""Rows of figures, with their targets, and the Markdown that they make."""

from collections.abc import Sequence
from math import floor, log10

Row = dict[str, str]
"""A text for each column."""

_COLUMNS = ("What", "Input", "tactree", "Wall clock", "CPU", "Beside", "Target", "Met")
"""Those that a table has stand in this order."""


def number(value: float) -> str:
    """To three digits at least."""
    return f"{value:,.{max(2 - floor(log10(abs(value) or 1)), 0)}f}"


def duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{number(seconds * 1e6)} µs"
    return f"{number(seconds * 1e3)} ms" if seconds < 0.1 else f"{seconds:.2f} s"


def row(what: str, given: str, figure: str) -> Row:
    return {"What": what, "Input": given, "tactree": figure}


def verdict(target: str, met: bool) -> Row:
    return {"Target": target, "Met": "yes" if met else "**no**"}


def under(limit: float | None, seconds: float) -> Row:
    if limit is None:
        return {}
    size, unit = duration(limit).split()
    return verdict(f"under {float(size):g} {unit}", seconds < limit)


def timing(what: str, given: str, seconds: float, limit: float | None = None) -> Row:
    return row(what, given, duration(seconds)) | under(limit, seconds)


def beside(peer: str, figure: str, lead: float, least: float | None = None) -> Row:
    """A peer's figure, how many times faster tactree is, and how many times it should be."""
    columns = {"Beside": f"{peer}: {figure}, {number(lead)} times as slow"}
    return columns | (verdict(f"{least:g} times", lead >= least) if least else {})


def race(
    what: str, given: str, ours: float, peer: str, theirs: float, least: float | None = None
) -> Row:
    return timing(what, given, ours) | beside(peer, duration(theirs), theirs / ours, least)


def missing(peer: str, cure: str) -> Row:
    return {"Beside": f"{peer} is missing: {cure}", "Met": "unknown"}


def section(docstring: str, rows: Sequence[Row]) -> str:
    heading, _, method = docstring.strip().partition("\n")
    columns = [name for name in _COLUMNS if any(name in each for each in rows)]
    lines = [f"| {' | '.join(columns)} |", "|---" * len(columns) + "|"]
    lines += [f"| {' | '.join(each.get(name, '') for name in columns)} |" for each in rows]
    return "\n".join([f"### {heading.rstrip('.')}", method, "", *lines, ""])
