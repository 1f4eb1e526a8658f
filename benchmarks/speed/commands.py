"""Commands.

Each is one whole process with warm caches, and uses both cores where it would by default.
"""

from collections.abc import Iterator

from benchmarks.speed.bench import Bench
from benchmarks.speed.cases import Case, timed
from benchmarks.speed.inputs import text, tree
from benchmarks.speed.tables import Row

LAB = "extends: peg_in_hole\n"
LAB_WITH_CAMERA = f"""{LAB}inputs: {{cameras: false}}
devices:
  eye: {{type: camera, mount: {{position: [60 mm, 0 mm, -30 mm], rpy: [5 deg, 0 deg, -90 deg]}}}}
"""
SWAYING = """\
cell: two_arms
do:
  - repeat:
      times: 100
      do: [move_by: {offset: [0 mm, 100 mm, 0 mm]}, move_by: {offset: [0 mm, -100 mm, 0 mm]}]
"""
SINKING = """\
async def script(operator):
    with operator.phase("sink"):
        await operator.reach(operator.aim.shifted((0, 0, -0.05)))
"""

CASES = [
    Case("list"),
    Case("schema"),
    Case("new project"),
    Case("check assemble"),
    Case("check small.yaml", "200 nodes", {"small.yaml": tree(200)}, limit=1.0),
    Case("check large.yaml", "2,000 nodes", {"large.yaml": tree(2000)}),
    Case("show assemble"),
    Case("show large.yaml --svg large.svg", "2,000 nodes"),
    Case("run assemble --out short --seed SEED", "one trial"),
    Case("run sway.yaml --out long --seed SEED", "200 moves", {"sway.yaml": text(SWAYING)}),
    Case("replay short", "one trial"),
    Case("replay long", "200 moves"),
    Case("report short", "one trial, with its film"),
    Case("report long --no-film", "200 moves"),
    Case("eval assemble -n 2 --seed SEED"),
    Case("eval assemble -n 50 --out trials --seed SEED"),
    Case("report trials", "50 trials"),
    Case("compare assemble assemble --set-b grip=45N -n 10 --seed SEED"),
    Case("tune assemble -n 100 --check 20 --seed SEED", exits=(0, 1)),
    Case("rehearse insert --seed SEED"),
    Case("doctor --cell peg_in_hole"),
    Case("calibrate payload --cell lab.yaml", "simulated", {"lab.yaml": text(LAB)}),
    Case("calibrate camera --cell eye.yaml", "simulated", {"eye.yaml": text(LAB_WITH_CAMERA)}),
    Case("calibrate target target.svg"),
    Case(
        "teach --cell new.yaml --frame here", "Enter at once", {"new.yaml": text(LAB)}, typed="\n"
    ),
    Case(
        "teach --cell two_arms --record demos --script sink.py -n 3 --seed SEED",
        makes={"sink.py": text(SINKING)},
    ),
]


def rows(bench: Bench) -> Iterator[Row]:
    return timed(bench, CASES)
