"""Every shipped tree under every fault that its cell accepts, at random times.

python benchmarks/faults.py [TREE ...] [--rounds N] [--seed FIRST] [--kind KIND] [--jobs J]

A round gives each fault to each of its victims once, on a seed of its own and on top of the
cell's own faults. A tree may be a file. Each violation is told on standard error.
"""

import argparse
import contextlib
import dataclasses
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, get_args

import yaml
from joblib import Parallel, delayed

import tactree
from tactree.cells.faults import Fault, Shove, Timed
from tactree.controllers.gains import FORCE_RATE
from tactree.core.geometry import norm
from tactree.hal.device import TICK
from tactree.hal.sim.plant import FORCE_WINDOW
from tactree.runs.report.report import write_report
from tactree.runs.run import Observer
from tactree.trees.sources import shipped_trees

FIRST_SEED = 100_000
KINDS = [dataclasses.fields(kind)[len(dataclasses.fields(Timed))].name for kind in get_args(Fault)]
STRENGTHS = {
    "shove": [{"force": ["0.5 N", "8 N"]}, {"force": ["8 N", "50 N"]}],
    "jostle": [{"force": ["1 N", "8 N"], "period": ["0.2 s", "1 s"]}],
    "heavier": [{"by": ["0.05 kg", "1.5 kg"], "over": ["0 s", "0.5 s"]}],
    "oily": [{"friction": [0.02, 0.3]}],
}
"""The spreads of each kind that has a size. A nudge and a blow go wrong in different ways."""
REACTION = 2 * TICK + FORCE_WINDOW + 3 / FORCE_RATE
"""s: a tick to feel a load and one to plan, the judge's window, and three time constants of the
yielding. Those leave 5% of an excess, and the limit is what the yielding aims for."""
SLACK = 1.05
MOST_VICTIMS = 5
"""Of one kind, such as the connectors in a tray."""
COLUMNS = {
    "false": "False successes",
    "hang": "Hangs or crashes",
    "force": "Too long over the limit",
    "record": "Unreadable records",
}


class Case(NamedTuple):
    tree: str
    fault: dict[str, object]
    seconds: float
    """How long the tree takes when it is left alone."""

    def __str__(self) -> str:
        return "{} {}".format(*next(iter(self.fault.items())))


class Trial(NamedTuple):
    case: Case
    result: tactree.Result
    overload: float
    violations: dict[str, str]
    """An account of each, by its key in `COLUMNS`."""


class Gauge(Observer):
    """The longest time for which the true force passed the limit, plus that of a shove in force."""

    longest = 0.0

    def begin(self, run: tactree.Run) -> None:
        robot, weigh, over = run.robot, run.robot.weigh, 0.0
        limit = SLACK * run.cell.rig.limits.force
        shoved = isinstance(run.cell.faults[-1].fault, Shove)

        def follow(force: float) -> None:
            nonlocal over
            shove = norm(robot.world.data.xfrc_applied.sum(axis=0)[:3])
            over = over + TICK if force > limit + shoved * shove else 0.0
            self.longest = max(self.longest, over)
            weigh(force)

        robot.weigh = follow  # Unlike `tick`, this goes on while the arm brakes.


def load(tree: str, fault: dict[str, object] | None, folder: Path) -> tactree.Task:
    """The tree with one more fault, on its own cell or else on one without a goal."""
    names_cell = "cell" in yaml.safe_load(shipped_trees().get(tree, Path(tree)).read_text())
    task = tactree.load(tree, None if names_cell else "material_samples")
    return task if fault is None else tactree.load(tree, with_fault(task.cell.path, fault, folder))


def with_fault(cell: Path, fault: dict[str, object], folder: Path) -> Path:
    own, faulty = yaml.safe_load(cell.read_text()).get("faults", []), folder / "faulty.yaml"
    faulty.write_text(yaml.safe_dump({"extends": str(cell), "faults": [*own, fault]}))
    return faulty


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """Some trees write files where they run."""
    with TemporaryDirectory() as name, contextlib.chdir(name):
        yield Path(name)


def cases(tree: str, kinds: Iterable[str] = KINDS) -> Iterator[Case]:
    """Whatever the cell's reader accepts, of each kind for each device, finger and loose part."""
    with scratch() as folder:
        run = load(tree, None, folder).start()
        world, seconds = run.robot.world, run.finish().seconds
        names = [*run.cell.rig.devices, *(each for hand in world.hands for each in hand)]
        found = []
        for kind in kinds:
            for strength in STRENGTHS.get(kind, [{}]):
                spreads = {**strength, "at": ["0 s", f"{seconds} s"]}
                drawn = {key: {"between": ends} for key, ends in spreads.items()}
                faults = ({kind: victim, **drawn} for victim in [*names, *world.parts])
                valid = [fault for fault in faults if accepted(run.cell.path, fault, folder)]
                found += [Case(tree, fault, seconds) for fault in valid[:MOST_VICTIMS]]
    yield from found


def accepted(cell: Path, fault: dict[str, object], folder: Path) -> bool:
    try:
        tactree.load_cell(with_fault(cell, fault, folder))
    except tactree.InputError:
        return False
    return True


def attempt(case: Case, seed: int) -> Trial:
    gauge, violations = Gauge(), {}
    with scratch() as folder:
        task, limit = load(case.tree, case.fault, folder), 120 + 5 * case.seconds
        result = task.run(seed, time_limit=limit, observers=[gauge], out=folder / "run")
        try:
            summary = write_report(folder / "run", film=False).summary
            if not summary["complete"] or summary["status"] != result.status:
                violations["record"] = "it does not tell how the run ended"
        except Exception as error:
            violations["record"] = repr(error)
    if result.false_success:
        violations["false"] = "; ".join(result.unmet)
    if result.reason in ("time_limit", "error", "simulation_unstable"):
        violations["hang"] = f"{result.node}: {result.message}"
    if gauge.longest > REACTION:
        violations["force"] = f"{gauge.longest:.2f} s, up to {result.peak_force:.0f} N"
    return Trial(case, result, gauge.longest, violations)


def row(name: str, trials: list[Trial]) -> str:
    fired = [trial for trial in trials if trial.result.faults[-1].time is not None]
    counts = Counter(key for trial in trials for key in trial.violations)
    cells = [
        *(name, len(trials), len(fired), sum(trial.result.succeeded for trial in fired)),
        *(counts[key] for key in COLUMNS),
        f"{max(trial.overload for trial in trials):.2f} s",
        f"{max(trial.result.peak_force for trial in trials):.0f} N",
    ]
    return "| " + " | ".join(map(str, cells)) + " |"


def account(trial: Trial) -> Iterator[str]:
    result, fault = trial.result, trial.result.faults[-1]
    prefix = f"fault{len(result.faults)}."
    sizes = [
        f"{name.removeprefix(prefix)} {value:.3g}"
        for name, value in result.drawn.items()
        if name.startswith(prefix)
    ]
    where = f"{trial.case.tree}, seed {result.seed}, {fault.fault} ({', '.join(sizes)})"
    for key, text in trial.violations.items():
        yield f"{key}: {where}, ended at {result.seconds:.2f} s: {text}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("trees", nargs="*", default=sorted(shipped_trees()))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=FIRST_SEED)
    parser.add_argument("--kind", action="append", choices=KINDS)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    heads = ["Tree", "Trials", "Fault fired", "Coped", *COLUMNS.values(), "Longest over", "Peak"]
    print("| " + " | ".join(heads) + " |\n" + "|---" * len(heads) + "|")
    everything = []
    for name in options.trees:
        tree = name if name in shipped_trees() else str(Path(name).resolve())
        planned = enumerate([*cases(tree, options.kind or KINDS)] * options.rounds, options.seed)
        trials = Parallel(options.jobs)(delayed(attempt)(case, seed) for seed, case in planned)
        if trials:
            print(row(f"`{name}`", trials), flush=True)
        sys.stderr.writelines(f"{line}\n" for trial in trials for line in account(trial))
        everything += trials
    if not everything:
        parser.error("no cell of these trees accepts such a fault")
    print(row("All", everything))
    sys.exit(any(trial.violations for trial in everything))


if __name__ == "__main__":
    main()
