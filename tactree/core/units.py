"""Units: from `mm/s` to a scale and a dimension, and back to words for messages.

The usual units are in a table, because Pint takes 0.3 s to start. Pint is asked for the rest, one
name at a time: given more, it would read `1,5 mm` as 15 mm.
"""

import math
import re
from dataclasses import astuple
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from tactree.core.errors import suggest
from tactree.core.problems import quoted
from tactree.core.quantities import ANGLE, FORCE, LENGTH, TORQUE, Dimension

PLAIN = Dimension()
_TIME, _MASS = Dimension(second=1), Dimension(kilogram=1)

NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_FACTOR = r"(?!(?:and|or|not)\b)([A-Za-zµμ_°%]+)(?:(?:\^|\*\*)(-?[0-9])|([²³]))?"
UNIT = rf"(?:/\s*)?{_FACTOR}(?:(?:\s*[*·⋅/]\s*|[.\s-]){_FACTOR})*"


class Unit(NamedTuple):
    scale: Fraction
    """The unit's size in SI. A fraction, so that `9.5 mm` is the float nearest to 0.0095."""
    dimension: Dimension

    def to_si(self, number: float) -> float:
        return number * self.scale.numerator / self.scale.denominator


_SCALES: dict[Dimension, dict[str, float | str]] = {
    LENGTH: {"m": 1, "cm": "1e-2", "mm": "1e-3", "um": "1e-6", "µm": "1e-6"},
    ANGLE: {"rad": 1, "mrad": "1e-3", "deg": math.pi / 180, "°": math.pi / 180},
    _TIME: {"s": 1, "ms": "1e-3", "min": 60, "h": 3600},
    _MASS: {"kg": 1, "g": "1e-3"},
    FORCE: {"N": 1, "mN": "1e-3", "kN": 1000},
    TORQUE: {"Nm": 1, "Ncm": "1e-2", "Nmm": "1e-3", "mNm": "1e-3"},
    Dimension(metre=1, kilogram=1, second=-1): {"Ns": 1},
    Dimension(metre=2, kilogram=1, second=-1): {"Nms": 1},
    Dimension(second=-1): {"Hz": 1},
    PLAIN: {"%": "1e-2"},
}
COMMON = {
    name: Unit(Fraction(scale), dimension)
    for dimension, scales in _SCALES.items()
    for name, scale in scales.items()
}


def product(left: Dimension, right: Dimension, power: int = 1) -> Dimension:
    """The dimension of `left * right ** power`."""
    pairs = zip(vars(left).values(), vars(right).values(), strict=True)
    return Dimension(*(a + b * power for a, b in pairs))


@cache
def parse_unit(text: str) -> Unit:
    """Read a unit such as `mm/s^2` or `N·m`. Raises `ValueError`."""
    if not re.fullmatch(UNIT, text) or len(text) > 40:
        raise ValueError(f'{quoted(text)} is not a unit; write one such as "mm" or "N/m"')
    scale, dimension = Fraction(1), PLAIN
    for divide, name, digit, raised in re.findall(rf"(/?)\s*{_FACTOR}", text):
        power = int(digit or {"": 1, "²": 2, "³": 3}[raised]) * (-1 if divide else 1)
        unit = COMMON.get(name) or _ask_pint(name)
        scale, dimension = scale * unit.scale**power, product(dimension, unit.dimension, power)
    if not 1e-30 < scale < 1e30:
        raise ValueError(f'{quoted(text)} is out of all scale; write a unit such as "mm" or "N/m"')
    return Unit(scale, dimension)


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


def _ask_pint(name: str) -> Unit:
    import pint

    try:
        base = _registry().Quantity(1.0, _registry().get_name(name)).to_base_units()
        powers = dict(base.unit_items())
    except (pint.PintError, ValueError):
        powers = {}
    dimension = Dimension(*(powers.pop(u, 0) for u in ("meter", "kilogram", "second", "radian")))
    twin = next((unit for unit in COMMON if unit.lower() == name.lower()), None)
    # Whoever writes Mm or Ms means no millions.
    if powers or dimension == PLAIN or (twin and COMMON[twin].dimension == dimension):
        cure = f'did you mean "{twin}"?' if twin else suggest(name, COMMON)
        raise ValueError(f"{quoted(name)} is not a mechanical unit; {cure}")
    return Unit(Fraction(base.magnitude), dimension)


_WORDS = {
    parse_unit(unit).dimension: (words, example, unit)
    for words, example, unit in (
        ("a length", 10, "mm"),
        ("an angle", 5, "deg"),
        ("a duration", 2, "s"),
        ("a mass", 50, "g"),
        ("a speed", 20, "mm/s"),
        ("an angular speed", 30, "deg/s"),
        ("an acceleration", 1, "m/s^2"),
        ("a force", 5, "N"),
        ("a torque", 2, "Nm"),
        ("a stiffness", 1000, "N/m"),
        ("a rotational stiffness", 30, "Nm/rad"),
        ("a damping", 100, "Ns/m"),
        ("a frequency", 5, "Hz"),
    )
}


def usual_unit(dimension: Dimension) -> str:
    """The unit in which people are shown this dimension."""
    return _WORDS[dimension][2] if dimension in _WORDS else si_unit(dimension)


def si_unit(dimension: Dimension) -> str:
    for name, unit in COMMON.items():
        if unit.scale == 1 and unit.dimension == dimension:
            return name
    powers = zip(("m", "kg", "s", "rad"), astuple(dimension), strict=True)
    return "·".join(name if power == 1 else f"{name}^{power}" for name, power in powers if power)


def describe(dimension: Dimension) -> str:
    if dimension in _WORDS:
        return _WORDS[dimension][0]
    return "a plain number" if dimension == PLAIN else f"a quantity in {usual_unit(dimension)}"


def example(dimension: Dimension) -> str:
    count = _WORDS[dimension][1] if dimension in _WORDS else 1
    return f"{count} {usual_unit(dimension)}".strip()


def show(value: float, dimension: Dimension) -> str:
    """An SI value as a file would give it: `show(0.01, LENGTH)` is `10 mm`."""
    unit = usual_unit(dimension)
    if not unit:
        return str(value) if isinstance(value, int) else f"{value:g}"
    return f"{round(value / parse_unit(unit).scale, 9) + 0.0:g} {unit}"
