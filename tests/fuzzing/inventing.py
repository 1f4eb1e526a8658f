"""Values and expressions that are spelled as their type demands, and are often absurd."""

from collections.abc import Sequence
from random import Random

from tactree.core import kinds, units
from tactree.core.annotations import Key, keys_of
from tactree.core.geometry import Pose

_USUAL = ("1", "2", "3", "5", "10", "20", "50", "0.5")
_EXTREME = ("0", "0", "-1", "1e-3", "1e-6", "1e-9", "1e-300", "1000", "1e5", "1e9", "1e12", "1e300")
_SIGNS = ("+", "-", "*", "/", "%", "==", "!=", "<", ">=", "and", "or")


def value(kind: kinds.Kind, rng: Random, names: Sequence[str], depth: int = 0):
    """As `mutations.written` takes it. `names` are the texts to choose from."""

    def inner(kind):
        return value(kind, rng, names, depth + 1)

    match kind:
        case kinds.Either(options):
            return inner(rng.choice(options))
        case kinds.Nothing():
            return "null"
        case kinds.Flag():
            return rng.choice(("true", "false"))
        case kinds.Text(choices):
            return rng.choice(choices or names)
        case kinds.Number(dimension, choices=choices):
            number = rng.choice(choices or (_EXTREME if rng.random() < 0.2 else _USUAL))
            return f"{number} {units.usual_unit(dimension)}".strip()
        case kinds.Vector(item, count):
            return [inner(item) for _ in range(count or rng.randrange(8))]
        case kinds.ListOf(item):
            return [inner(item) for _ in range(rng.randrange(4))]
        case kinds.Row(items):
            return list(map(inner, items))
        case kinds.MapOf(item):
            return {rng.choice(names): inner(item) for _ in range(rng.randrange(3))}
        case kinds.Spread(item):
            return {"between": [inner(item), inner(item)]} if rng.random() < 0.2 else inner(item)
        case kinds.Record(python) if python is Pose:
            near = {"position": ["450 mm", "0 mm", "100 mm"], "rpy": ["180 deg", "0 deg", "0 deg"]}
            part = {"position": inner(kinds.POSITION), "rpy": inner(kinds.ANGLES)}
            return near | dict(rng.sample(list(part.items()), rng.randrange(3)))
        case kinds.Record(python) if keys := keys_of(python):
            return mapping(keys, rng, names, depth + 1)
    return rng.choice(names)


def mapping(keys: dict[str, Key], rng: Random, names: Sequence[str], depth: int = 0) -> dict:
    """All that are required, and fewer of the others the deeper it stands."""
    share = min(0.5, 2 / (len(keys) + 1)) if depth < 8 else 0
    return {
        name: value(key.kind, rng, names, depth)
        for name, key in keys.items()
        if key.required or name == "type" or rng.random() < share
    }


def expression(operands: Sequence[str], rng: Random, depth: int = 2) -> str:
    def inner():
        return expression(operands, rng, depth - 1)

    if depth == 0 or rng.random() < 0.45:
        return rng.choice(operands)
    if rng.random() < 0.25:
        return rng.choice(("-{}", "not {}", "({})", "+{}")).format(inner())
    return f"{inner()} {rng.choice(_SIGNS)} {inner()}"
