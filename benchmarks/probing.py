"""Touches for a correlation of 0.99: the simulated arm's, beside random places and the best grid.

python benchmarks/probing.py FOLDER_OF_POINT_CLOUDS [TRIALS]

The baselines get exact touches and our own process: with heights alone, as in the talk, and with
slopes too. They count from the first time that they reach 0.99; the arm, from when it stays there.
"""

import sys
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.interpolate import RegularGridInterpolator

import tactree
from tactree.hal.sim.relief import PLINTH, Relief, read_relief
from tactree.perception.surface.exploring import Explorer
from tactree.perception.surface.process import Kernel, Process, fit

FIRST_SEED = 400_000
"""Earlier ones had a say in the rule for stopping."""

WANTED, ORDERS, ORDER_SEED, MOST = 0.99, 11, 300_000, 300
HEADER = """\
| Shape | Arm | Random, heights | Grid, heights | Random, slopes | Grid, slopes | Stops at | Met \
| Peak force |
|---|---|---|---|---|---|---|---|---|"""


def correlation(process: Process, points: np.ndarray) -> float:
    covariances = process.kernel.between(points, process.touches, rows=1)
    mapped = covariances @ (process.innovations @ process.whitener)
    return np.corrcoef(mapped, points[:, 2])[0, 1] if mapped.std() else 0.0


def ideal_touches(relief: Relief) -> RegularGridInterpolator:
    """The true height and slopes at any x and y."""
    layers = np.dstack((relief.heights, *np.gradient(relief.heights, relief.x, relief.y)))
    return RegularGridInterpolator((relief.x, relief.y), layers)


class Baseline:
    def __init__(self, relief: Relief, *, slopes: bool) -> None:
        self.truth, self.points, self.slopes = ideal_touches(relief), relief.points[::7], slopes
        self.reach = np.array((relief.x[-1], relief.y[-1]))
        self.side = 2 * np.sqrt(self.reach.prod())

    def enough(self, shares: np.ndarray) -> bool:
        places = shares * self.reach
        touches = np.column_stack((places, self.truth(places)))
        touches = touches[touches[:, 2] >= PLINTH]  # The others found nothing.
        if len(touches) < 3:
            return False
        if not self.slopes:
            touches[:, 3:] = np.nan
        kernel = fit(Kernel.usual(self.side), touches, self.side, rounds=8)
        return correlation(Process(kernel, touches), self.points) >= WANTED

    def random(self) -> float:
        """The median over random orders, each tried at counts about 8% apart."""
        counts = np.unique(np.geomspace(4, MOST, 56).round().astype(int))
        orders = np.random.default_rng(ORDER_SEED).uniform(-1, 1, (ORDERS, MOST, 2))
        needs = [next((n for n in counts if self.enough(each[:n])), MOST) for each in orders]
        return np.median(needs)

    def grid(self) -> int:
        """The fewest of any rows and columns, from edge to edge or in the middles of cells."""
        for sides, inset in product(sorted(product(range(2, 16), repeat=2), key=np.prod), (0, 1)):
            axes = [np.linspace(-1, 1, side) * (0.99 - inset / side) for side in sides]
            if self.enough(np.array(list(product(*axes)))):
                return int(np.prod(sides))
        return MOST


def probed(cloud: Path, seed: int) -> tuple:
    """The touches from which on the map is good enough, and the run's result."""
    task, maps = tactree.load("map_surface", settings={"cell.surface": cloud.resolve()}), []
    choose = Explorer.next_place

    def noting(explorer: Explorer) -> np.ndarray:
        maps.append(explorer.surface())
        return choose(explorer)

    with patch.object(Explorer, "next_place", noting):
        result = task.start(seed).finish()
    points = read_relief(cloud).points[::7] + task.cell.objects["surface"].at.position
    for surface in reversed(maps):
        if np.corrcoef(surface.height(points[:, :2]), points[:, 2])[0, 1] < WANTED:
            return surface.touches + 1, result
    return 1, result


def spread(values: list) -> str:
    return f"{np.median(values):.0f} ({min(values):.0f} to {max(values):.0f})"


def main(folder: Path, trials: int) -> None:
    print(HEADER)
    for cloud in sorted(folder.glob("*.csv")):
        needs, results = zip(*(probed(cloud, FIRST_SEED + n) for n in range(trials)), strict=True)
        baselines = [Baseline(read_relief(cloud), slopes=slopes) for slopes in (False, True)]
        cells = [
            cloud.stem,
            spread(needs),
            *(f"{each.random():.0f} | {each.grid()}" for each in baselines),
            spread([result.metrics.get("surface.touches", np.nan) for result in results]),
            f"{sum(result.succeeded for result in results)} of {trials}",
            f"{max(result.peak_force for result in results):.0f} N",
        ]
        print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 5)
