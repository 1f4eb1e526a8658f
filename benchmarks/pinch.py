"""How often `pinch` saves its object, against the slip predictor's horizon.

python benchmarks/pinch.py [TRIALS [TRAINING_OBJECTS]]

Each horizon has a model of its own, from the same recordings. Those are of a parallel gripper, so
no model has met the finger, the wall or these objects.
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from assembly import FIRST_SEED
from scipy.stats import binomtest

import tactree
from tactree.learning import provenance
from tactree.learning.slip.collecting import RECIPE, collect, layout_of
from tactree.learning.slip.training import train
from tactree.perception.slip_sensor import Sensor

HORIZONS = (0, 0.02, 0.05, 0.1, 0.2)
SPEEDS = (20, 40, 60, 80)
"""mm/s. The trials are shared evenly between these."""


def row(horizon: float, model: Path, trials: int) -> str:
    each, wins, false = trials // len(SPEEDS), [], 0
    for number, speed in enumerate(SPEEDS):
        task = tactree.load("pinch", settings={"speed": f"{speed} mm/s", "model": str(model)})
        results = task.evaluate(each, seed=FIRST_SEED + number * each, jobs=1).results
        wins.append(sum(result.succeeded for result in results))
        false += sum(result.false_success for result in results)
    total = each * len(SPEEDS)
    low, high = binomtest(sum(wins), total).proportion_ci(method="wilson")
    cells = [f"{horizon * 1e3:g} ms", f"{sum(wins)} of {total}", f"{low:.1%} to {high:.1%}"]
    return "| " + " | ".join([*cells, str(false), *(f"{won / each:.0%}" for won in wins)]) + " |"


def main(trials: int = 200, objects: int = 60) -> None:
    cell = tactree.load_cell("slippery_object")
    layout = layout_of(cell)
    sensor = Sensor.of_pad(layout.positions, layout.rate)
    recordings = collect(cell, objects, provenance.FIRST_SEED, jobs=1)
    speeds = "".join(f"{speed} mm/s | " for speed in SPEEDS)
    print("| Horizon | Stabilised | 95% interval | False successes | " + speeds)
    print("|---" * (4 + len(SPEEDS)) + "|")
    with TemporaryDirectory() as folder:
        for horizon in HORIZONS:
            model = Path(folder, f"{horizon}.onnx")
            train(recordings, sensor, replace(RECIPE, horizon=horizon), model, validated=False)
            print(row(horizon, model, trials), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
