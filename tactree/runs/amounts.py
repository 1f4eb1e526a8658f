"""Times and shares as people write them, for the command line and for Python alike.

A number is left as it is. Text that cannot be read raises `InputError`, which names the option.
"""

import decimal
import math

from tactree.core.errors import Place
from tactree.core.problems import mistake


def read_share(text: str) -> float:
    """A number, from `0.995` or `99.5%`. Anything else gives NaN, which lies in no range."""
    number = text.strip()
    try:
        return float(decimal.Decimal(number.removesuffix("%")) / (100 if "%" in number else 1))
    except decimal.DecimalException:
        return math.nan


def read_speed(given: float | str) -> float:
    if not isinstance(given, str):
        return given
    if not 0.01 <= (speed := read_share(given)) <= 1:
        cure = "write a share of full speed from 1% to 100%, as 0.25 or 25%"
        raise mistake(Place("--speed"), f'{cure}; got "{given}"')
    return speed


def read_quantity(kind: object, text: str, option: str, *, bare: str = "") -> float:
    """In SI, as a port of type `kind` reads it. `bare` is the unit of a number that has none."""
    from tactree.core.document import Scalar  # These are slow to load, and a share needs neither.
    from tactree.core.values import read_value

    with_unit = f"{text} {bare}" if bare and text[-1:].isdigit() else text
    return float(read_value(kind, Scalar(Place(option), with_unit), "it"))


def read_time_limit(given: float | str | None) -> float | None:
    """Seconds, from `30s`, `2 min` or a bare number of them. `none` is infinity."""
    from tactree.core.quantities import Duration, Positive

    if not isinstance(given, str):
        return given
    if given == "none":
        return math.inf
    return read_quantity(Positive[Duration], given, "--time-limit", bare="s")


def read_stop_after(given: float | str | None) -> float | None:
    from tactree.core.quantities import Duration, NonNegative

    if not isinstance(given, str):
        return given
    return read_quantity(NonNegative[Duration], given, "--stop-after", bare="s")
