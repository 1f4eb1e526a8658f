import os
import signal
from functools import partial

import pytest

from tactree.runs.workers.pool import Pool, WorkerCrash


def square(diary, seed):
    """Seed 3 kills its first worker, 13 kills every one, and 7 raises."""
    with open(diary, "a") as file:
        print(seed, file=file)
    if seed == 13 or (seed == 3 and diary.read_text().split().count("3") == 1):
        os.kill(os.getpid(), signal.SIGKILL)
    return seed**2 if seed != 7 else {}["seven"]


def test_only_the_call_of_a_killed_worker_is_made_again(tmp_path):
    work = partial(square, tmp_path / "diary")
    with Pool(2) as pool:
        assert list(pool.map(work, range(7))) == [0, 1, 4, 9, 16, 25, 36]
        assert sorted((tmp_path / "diary").read_text().split()) == list("01233456")
        with pytest.raises(KeyError, match="seven"):
            list(pool.map(work, [6, 7, 8]))
        assert list(pool.map(work, [10, 11])) == [100, 121]
        with pytest.raises(WorkerCrash, match=r"3 workers .* on seed 13$"):
            list(pool.map(work, [12, 13]))
