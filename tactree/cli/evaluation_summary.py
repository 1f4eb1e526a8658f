"""An evaluation in words."""

import math
import shlex
from pathlib import Path

from tactree.cells.judge import show_metric
from tactree.cli.output import UNDERSTATED, count, say
from tactree.runs.evaluation import Evaluation

SEEDS_SHOWN = 10


def say_evaluation(evaluation: Evaluation, folder: Path, run_command: str | None) -> None:
    """`run_command` is None on hardware, where no command repeats a trial."""
    _summarise(evaluation, "simulated" if run_command else "on the robot")
    for group in evaluation.failures:
        at = f" at {group.node}" if group.node else ""
        place = f" ({group.place})" if group.place else ""
        say()
        say(f"{group.count:,} × {group.reason}{at}{place}", colour="red")
        if group.message:
            say(f"  {group.message}")
        say(f"  {some_seeds(group.seeds)}")
        say(f"  {trial_command(group.seeds[0], folder, run_command)}")
    say()


def some_seeds(seeds: tuple[int, ...] | list[int]) -> str:
    more = ", ..." if len(seeds) > SEEDS_SHOWN else ""
    return f"seeds {', '.join(map(str, seeds[:SEEDS_SHOWN]))}{more}"


def trial_command(seed: int, folder: Path, run_command: str | None) -> str:
    """The command that shows one trial."""
    if run_command:
        return f"{run_command} --seed {seed}"
    return shlex.join(["tactree", "report", f"{folder}/trial-{seed}"])


def percent(rate: float) -> str:
    """Rounded down, so that no rate reads as a mark that it misses."""
    return f"{math.floor(round(rate * 1e4, 8)) / 1e4:.2%}"


def _summarise(evaluation: Evaluation, where: str) -> None:
    low, high = evaluation.interval
    say(
        f"{evaluation.successes:,} of {count(evaluation.trials, 'trial')} succeeded: "
        f"{percent(evaluation.rate)} (95% interval {low:.2%} to {high:.2%})",
        colour="green" if evaluation.rate == 1 else "yellow",
    )
    metrics = evaluation.metrics.items()
    rows = {
        "false successes": evaluation.false_successes if evaluation.judged else "unknown: no judge",
        "median time": f"{evaluation.median_seconds:.2f} s",
        "peak force": f"{evaluation.peak_force:.1f} N",
        **{f"median {name}": show_metric(name, value) for name, value in metrics},
        "speed": f"{evaluation.sim_seconds:,.1f} s {where}, {evaluation.cpu_seconds:,.2f} s CPU",
        "memory": f"{evaluation.peak_memory / 1e6:.0f} MB in the largest worker",
    }
    width = max(map(len, rows))
    for name, value in rows.items():
        say(f"  {name:{width}}  {value}")
    if evaluation.peak_force_understated:
        say(f"  {UNDERSTATED}", colour="yellow")
    for each in evaluation.faults:
        share = f"{each.fired:,} of {count(evaluation.trials, 'trial')}"
        say(f"  fault: {each.fault} fired in {share} ({each.place})")
