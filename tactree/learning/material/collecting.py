"""Recording every material of a simulated cell, each into a folder of its own."""

from dataclasses import replace
from pathlib import Path

import joblib

from tactree.cells.cell import Cell
from tactree.core.problems import mistake
from tactree.hal.sim.objects import Sample
from tactree.runs.task import load

FIRST_SEED = 10**7
"""Far from those on which trees are tried."""


def collect(cell: Cell, folder: Path, touches: int, first_seed: int, jobs: int) -> None:
    """`touches` of each material, every one in a trial of its own."""
    samples = {name: each for name, each in cell.objects.items() if isinstance(each, Sample)}
    if cell.backend != "sim" or len(samples) != 1:
        cause = "recording by itself needs a simulated cell with one sample"
        cure = 'start from the cell "materials", or run the tree "record_material"'
        raise mistake(cell.place, f"{cause}; {cure}")
    ((name, sample),) = samples.items()
    count, work = sample.catalogue.count, []
    for index in range(count):
        one = replace(cell, objects={**cell.objects, name: replace(sample, material=index + 1)})
        first, into = first_seed + index * touches, f"material{index + 1:0{len(str(count))}}"
        work.append(joblib.delayed(_record)(one, folder / into, range(first, first + touches)))
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        joblib.Parallel(jobs)(work)


def _record(cell: Cell, folder: Path, seeds: range) -> None:
    task = load("record_material", cell, settings={"into": folder})
    for seed in seeds:
        if (result := task.run(seed)).status != "success":
            cause = f"the touch of {folder.name} on seed {seed} failed: {result.message}"
            raise mistake(cell.place, cause)
