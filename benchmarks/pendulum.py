"""How often a learned policy swings the pendulum up and keeps it there.

python benchmarks/pendulum.py [TRIALS]

Each stored model is scored on seeds that no training and no other model has met.
"""

import sys
import time
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from tactree.learning.policy.environments import make
from tactree.learning.policy.testing import score
from tactree.learning.policy.training import Recipe, learn

TASKS = {
    "pendulum": {},
    "pendulum_pictures": {"latent": 4, "rollouts": 20, "centres": 400, "kl_bound": 0.1},
}
SEEDS = (0, 1, 2)


def main(trials: int) -> None:
    print("| Environment | Training seed | Roll-outs | CPU time | Up and staying up |")
    print("|---|---|---|---|---|")
    firsts = count(100_000, trials)
    for name, options in TASKS.items():
        for seed, first in zip(SEEDS, firsts, strict=False):
            env, recipe = make(name), Recipe(seed=seed, **options)
            with TemporaryDirectory() as folder:
                model, began = Path(folder, "swing.onnx"), time.process_time()
                learn(env, model, recipe)
                cpu = time.process_time() - began
                scores = score(model, env, range(first, first + trials))
            rate = "{} of {} ({:.1%} to {:.1%})".format(
                scores["successes"], trials, *scores["interval"]
            )
            rollouts = recipe.rounds * recipe.rollouts
            print(f"| `{name}` | {seed} | {rollouts} | {cpu:.0f} s | {rate} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
