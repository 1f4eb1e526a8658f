"""F-score against horizon for each feature and classifier, on simulated objects never trained on.

python benchmarks/slip_horizons.py

A longer horizon makes more frames count as slip, which raises the baseline too.
"""

import argparse
from dataclasses import replace
from itertools import product

from tactree.cells.loading import load_cell
from tactree.learning.classifiers import Forest, LinearSvm
from tactree.learning.provenance import FIRST_SEED
from tactree.learning.scoring import Scores
from tactree.learning.slip.collecting import RECIPE, collect, layout_of
from tactree.learning.slip.examples import CLASSES, count_onsets
from tactree.perception.slip_sensor import Sensor

HORIZONS = (0, 0.02, 0.05, 0.1, 0.2)
FEATURES = ("single", "delta", "window")
# A smaller forest than the shipped one, since fifteen are trained.
CLASSIFIERS = {"Forest": Forest(trees=25, draws=15_000), "Linear SVM": LinearSvm()}
TEST_SEED = 100_000


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", type=int, default=60, help="objects")
    parser.add_argument("--test", type=int, default=200, help="objects")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    cell = load_cell("slippery_object")
    layout = layout_of(cell)
    sensor = Sensor.of_pad(layout.positions, layout.rate)
    known = collect(cell, arguments.train, FIRST_SEED, arguments.jobs)
    unseen = collect(cell, arguments.test, TEST_SEED, arguments.jobs)
    scores = {}
    for features, horizon in product(FEATURES, HORIZONS):
        recipe = replace(RECIPE, features=features, horizon=horizon)
        lesson, test = recipe.examples(known, sensor), recipe.examples(unseen, sensor)
        for name, classifier in CLASSIFIERS.items():
            classifier.fit(lesson.rows, lesson.labels)
            alarms = classifier.risks(test.rows) >= 0.5
            scores[name, features, horizon] = Scores.of(test.labels, alarms, CLASSES)

    print(f"Slip begins {count_onsets(unseen):,} times on the test's pads.\n")
    print_row("F1", *(f"{horizon * 1e3:g} ms" for horizon in HORIZONS))
    print("|---" * (len(HORIZONS) + 1) + "|")
    for name, features in product(CLASSIFIERS, FEATURES):
        row = [scores[name, features, horizon] for horizon in HORIZONS]
        print_row(f"{name}, {features}", *(f"{each.f1:.2f}" for each in row))
    print_row("Always slip", *(f"{each.baseline()['f1']:.2f}" for each in row))


if __name__ == "__main__":
    main()
