"""The error in the true contact force of `scrape`, with and without a learned coupling.

python benchmarks/scrape.py [TRIALS]

It records the synthetic demonstration, fits the primitive, and trains three couplings from zero.
"""

import io
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import tactree
from tactree.cli import main as command
from tactree.learning.tasks.scraping import record
from tactree.perception.motion_model import load_motion

FIRST_SEED = 101_000
LEVEL = {"cell.height": "0 mm", "cell.tilt": "0 deg"}
HOPPING = {"cell.stroked": "false"}


def quietly(*arguments):
    with redirect_stdout(io.StringIO()):
        assert command([*map(str, arguments), "--json"]) == 0


def score(title, model, trials, settings=None):
    """The mean of the trials' RMS errors. A trial that stops short has none, and is counted."""
    task = tactree.load("scrape", settings={"model": model, **(settings or {})})
    evaluation = task.evaluate(trials, seed=FIRST_SEED, jobs=1)
    errors = [each.metrics["plate.force_error"] for each in evaluation.results if each.metrics]
    report = evaluation.to_json()
    low, high = report["interval"]
    print(
        f"{title}: {np.mean(errors):.2f} N, worst {max(errors):.2f} N; "
        f"{report['successes']} of {trials} succeed ({low:.1%} to {high:.1%}), "
        f"{trials - len(errors)} stop short; peak {report['peak_force']:.0f} N",
        flush=True,
    )
    return np.mean(errors)


def main(trials=200):
    with TemporaryDirectory() as name:
        folder = Path(name)
        record(folder / "demo")
        plain = folder / "plain.npz"
        quietly("learn", "motion", folder / "demo", "--kind", "dmp", "--out", plain)
        score("uncoupled, on the demonstration's plate", plain, trials // 4, LEVEL)
        uncoupled = score("uncoupled", plain, trials)
        for seed in range(3):
            began, model = time.process_time(), folder / f"{seed}.npz"
            options = "--set", f"model={plain}", "--seed", seed, "--out", model
            quietly("learn", "coupling", "scrape", *options)
            weights = load_motion(model).phases["scrape"].coupling.round(1)
            print(f"seed {seed}: {time.process_time() - began:.0f} s of CPU, weights {weights}")
            print(f"  {uncoupled / score('  coupled', model, trials):.1f} times less")
        score("hopping contact, uncoupled, level", plain, trials // 4, HOPPING | LEVEL)
        score("hopping contact, uncoupled", plain, trials // 4, HOPPING)
        score("hopping contact, coupled", folder / "0.npz", trials // 4, HOPPING)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
