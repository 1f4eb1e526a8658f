"""One slip prediction, features included, beside scikit-learn's `predict` on the same forest.

python benchmarks/slip_speed.py

The forest is trained here by the shipped model's recipe. scikit-learn gets its features for free.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from tactree.cells.loading import load_cell
from tactree.learning.classifiers import save_classifier
from tactree.learning.slip.collecting import RECIPE, collect, layout_of
from tactree.learning.slip.from_cell import FIRST_SEED
from tactree.perception.slip import SlipPredictor
from tactree.perception.slip_sensor import Sensor

TICKS, ROUNDS = 1000, 5


def microseconds(call, inputs) -> float:
    """Of CPU time for each input, in the median round."""
    means = []
    for _ in range(ROUNDS):
        start = time.process_time()
        for each in inputs:
            call(each)
        means.append((time.process_time() - start) / len(inputs) * 1e6)
    return float(np.median(means))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    cell = load_cell("slippery_object")
    layout, recordings = (
        layout_of(cell),
        collect(cell, arguments.trials, FIRST_SEED, arguments.jobs),
    )
    sensor, classifier = Sensor.of_pad(layout.positions, layout.rate), RECIPE.classifier
    examples = RECIPE.examples(recordings, sensor)
    classifier.fit(examples.rows, examples.labels)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "slip.onnx")
        save_classifier(path, classifier, examples.rows.shape[1], RECIPE.describe(sensor))
        predictor = SlipPredictor(layout, path)

    features = predictor.model.features
    samples = max((each.samples for each in recordings), key=len).astype(np.float64)
    ends = np.arange(features.stride - 1, len(samples), features.stride)[:TICKS]
    ticks = [samples[end + 1 - features.stride : end + 1] for end in ends]
    flat = samples.reshape(len(samples), -1)
    rows = features.at(flat, ends, features.zero(flat))
    gap = np.abs([predictor.update(tick) for tick in ticks] - classifier.risks(rows)).max()

    ours = microseconds(predictor.update, ticks)
    theirs = microseconds(classifier.forest.predict, rows[::10, None])
    print(
        f"{classifier.trees} trees on {rows.shape[1]} features; risks differ by {gap:.0e} at most"
    )
    print(f"scikit-learn        {theirs:8.1f} µs")
    print(f"tactree             {ours:8.1f} µs, {theirs / ours:.0f} times less")
    print(f"the shipped model   {microseconds(SlipPredictor(layout).update, ticks):8.1f} µs")


if __name__ == "__main__":
    main()
