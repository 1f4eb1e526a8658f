"""Recording every material of a simulated cell, each into a folder of its own."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tactree.cells.cell import Cell
from tactree.core.files import write_new
from tactree.core.problems import mistake
from tactree.hal.sim.objects import Sample
from tactree.runs.run import Run
from tactree.runs.workers.pool import Pool
from tactree.trees.loading import load_tree
from tactree.trees.sources import shipped_trees

FIRST_SEED = 10**7
"""Far from those on which trees are tried."""


def collect(
    cell: Cell,
    folder: Path,
    touches: int,
    first_seed: int,
    jobs: int | None,
    cluster: str | None = None,
) -> None:
    """`touches` of each material, every one in a trial of its own."""
    samples = {name: each for name, each in cell.objects.items() if isinstance(each, Sample)}
    if cell.backend != "sim" or len(samples) != 1:
        cause = "recording by itself needs a simulated cell with one sample"
        cure = 'start from the cell "materials", or run the tree "record_material"'
        raise mistake(cell.place, f"{cause}; {cure}")
    ((name, sample),) = samples.items()
    count, calls = sample.catalogue.count, []
    materials = [f"material{index + 1:0{len(str(count))}}" for index in range(count)]
    for index, material in enumerate(materials):
        one = replace(cell, objects={**cell.objects, name: replace(sample, material=index + 1)})
        first = first_seed + index * touches
        calls.append((partial(_record, one, material), list(range(first, first + touches))))
    with Pool(jobs, cluster) as pool:
        for index, files in pool.run(calls):
            for file, content in files.items():
                write_new(folder / materials[index] / file, content, "DIR")


def _record(cell: Cell, material: str, seeds: list[int]) -> dict[str, bytes]:
    """The recordings' files by name, since this may run on another machine."""
    with TemporaryDirectory() as folder:
        tree = load_tree(shipped_trees()["record_material"], cell=cell, settings={"into": folder})
        for seed in seeds:
            if (result := Run(tree, seed).finish()).status != "success":
                cause = f"the touch of {material} on seed {seed} failed: {result.message}"
                raise mistake(cell.place, cause)
        return {file.name: file.read_bytes() for file in Path(folder).iterdir()}
