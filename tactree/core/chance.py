"""Quantities that differ from trial to trial, and the dice that draw them."""

import random
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

_Quantity = TypeVar("_Quantity", bound=float)


@dataclass(frozen=True)
class Between(Generic[_Quantity]):
    """A uniform spread. Files say `{between: [low, high]}`, or give one value to fix it."""

    low: _Quantity
    high: _Quantity


class Dice:
    """One trial's randomness.

    A draw depends on the seed and on its own name alone, so adding an object to a cell leaves
    every other draw as it was, and two cells can be compared on paired seeds.
    """

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.drawn: dict[str, float] = {}
        """Every quantity that was really left to chance, by name."""

    def draw(self, name: str, spread: Between[float]) -> float:
        if spread.low == spread.high:
            return spread.low
        self.drawn[name] = self._source(name).uniform(spread.low, spread.high)
        return self.drawn[name]

    def within(self, name: str, bound: float) -> float:
        """An error of up to `bound`, either way."""
        return self.draw(name, Between(-bound, bound))

    def happens(self, name: str, chance: float) -> bool:
        return chance >= 1 or (chance > 0 and self.draw(name, Between(0.0, 1.0)) < chance)

    def stream(self, name: str) -> np.random.Generator:
        """A generator of its own, for noise."""
        return np.random.default_rng(self._source(name).getrandbits(128))

    def _source(self, name: str) -> random.Random:
        return random.Random(f"{self.seed}/{name}")
