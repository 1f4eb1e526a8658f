"""How early the shipped slip model raises its alarm, and how often without cause.

python benchmarks/slip_alarm.py [TRIALS]

Each trial picks a new part of `slippery_object` and carries it at 3 m/s², under a fixed grip that
is 1.3 to 2 times what the peak of that acceleration needs. Any alarm meanwhile is false. Then the
part is made to slip, with nothing to stop it: its load rises, the grip eases, or it is shoved.
"""

import math
import sys
from dataclasses import dataclass, field

import numpy as np
from assembly import FIRST_SEED

from tactree import Failure, Pose, load_cell
from tactree.hal.device import TICK
from tactree.hal.sim import meddling
from tactree.perception.slip_alarm import SlipAlarm
from tactree.runs.evaluation import wilson_interval
from tactree.skills.motion import move_to
from tactree.skills.slip import pick_gently
from tactree.testing.sim_bench import SimBench

SLID, LEAD = 0.001, 0.02
"""m and s"""
ACCELERATION, GRAVITY = 3.0, 9.81
CAUSES = ("rising load", "easing grip", "rising load", "easing grip", "shove")
"""Trials take turns at these."""
SHOVE_TICKS = 100
"""A shove that has not moved the part by then is borne, and there is no slip to detect."""


@dataclass
class Trial:
    cause: str
    samples: list = field(default_factory=list)
    """For each tick. The numbers below count ticks too."""
    picked: int = 0
    secure: int = 0
    provoked: int = 0
    slid: int | None = None


def run_trial(cell, seed: int) -> Trial | None:
    """None if the part cannot be picked."""
    trial, random = Trial(CAUSES[seed % len(CAUSES)]), np.random.default_rng(seed)
    with SimBench(cell, seed) as robot:
        truth, stops = robot.backend.world.grip("part"), robot.frames

        def now() -> int:
            return len(trial.samples)

        def step() -> None:
            robot.step()
            trial.samples.append(robot.fingertips.state.samples)

        def run(skill, **ports) -> None:
            started = robot.start(skill, **ports)
            while started.running:
                step()
            started.finish()

        try:
            run(pick_gently, at=stops["part"], height=0.0, limit=70.0)
        except Failure:
            return None
        trial.picked = now()
        grip = truth.least * (1 + ACCELERATION / GRAVITY) * random.uniform(1.3, 2.0)
        for force in np.linspace(robot.gripper.grip, grip, 20):
            robot.gripper.squeeze(force)
            step()
        trial.secure, above = now(), Pose((0, 0, 0.15))
        for goal in (above @ robot.arm.state.pose, above @ stops["delivery"], stops["delivery"]):
            run(move_to, pose=goal, speed=0.5, acceleration=ACCELERATION)

        trial.provoked, before = now(), truth.slide
        mass, margin, doubling = truth.mass, grip / truth.least, random.uniform(0.3, 1.0)
        if trial.cause == "shove":
            heading = random.uniform(-math.pi / 2, math.pi / 2)
            way = np.array((math.sin(heading), 0, -math.cos(heading)))
            force = way * mass * GRAVITY * margin * random.uniform(1.0, 1.5)
            robot.backend.meddle(meddling.push, "part", force)
        while trial.slid is None or now() < trial.slid + 10:
            if trial.cause == "shove" and now() > trial.provoked + SHOVE_TICKS:
                break
            if trial.cause == "rising load":
                robot.backend.meddle(meddling.add_mass, "part", mass * TICK / doubling)
            elif trial.cause == "easing grip":
                robot.gripper.squeeze(max(robot.gripper.grip * 0.5 ** (TICK / doubling), 0.1))
            step()
            if trial.slid is None and truth.slide - before >= SLID:
                trial.slid = now()
    return trial


def watch(trial: Trial, layout, start: int) -> np.ndarray:
    """For each tick, whether `detect_slip` would fail, had it begun at `start`."""
    pads = [SlipAlarm(layout) for _ in range(2)]
    later = [
        [pad.update(samples[:, finger]) for finger, pad in enumerate(pads)]
        for samples in trial.samples[start:]
    ]
    return np.concatenate((np.zeros(start, bool), np.any(later, axis=1)))


def report(trials: list[Trial], alarms: list[np.ndarray]) -> None:
    leads, delays, false, minutes = {cause: [] for cause in CAUSES}, [], 0, 0.0
    for trial, alarm in zip(trials, alarms, strict=True):
        secure = alarm[trial.secure : trial.provoked]
        false += np.count_nonzero(np.diff(secure.astype(int), prepend=0) > 0)
        minutes += len(secure) * TICK / 60
        if trial.slid is None:
            continue
        raised = np.flatnonzero(alarm[trial.provoked :])
        delay = (raised[0] + 1) * TICK if len(raised) else math.inf
        # The part passed the mark at some time during that tick, so take the tick's start.
        leads[trial.cause].append((trial.slid - 1 - trial.provoked) * TICK - delay)
        delays += [delay] * (trial.cause == "shove")
    del leads["shove"]
    leads["both"] = [time for times in leads.values() for time in times]
    for cause, times in leads.items():
        early = sum(time >= LEAD - 1e-9 for time in times)
        low, high = wilson_interval(early, len(times))
        share = f"{early} of {len(times)} in time ({low:.1%} to {high:.1%})"
        print(f"  {cause}: {share}, median lead {np.median(times) * 1e3:.0f} ms")
    print(f"  false alarms: {false} in {minutes:.1f} minutes, or {false / minutes:.2f} a minute")
    median, late = np.quantile(delays, (0.5, 0.95), method="higher") * 1e3
    print(f"  {len(delays)} shoves: detected after {median:.0f} ms, or {late:.0f} ms at p95")
    print(f"  shoves missed: {delays.count(math.inf)}")
    print(f"  shoves borne without sliding: {sum(trial.slid is None for trial in trials)}")


def main(count: int = 300) -> None:
    cell = load_cell("slippery_object")
    layout = cell.rig.new_devices()["fingertips"].layout
    seeds = range(FIRST_SEED, FIRST_SEED + count)
    trials = [trial for seed in seeds if (trial := run_trial(cell, seed))]
    print(f"Not picked, and left out: {count - len(trials)}")
    print("Watching from before the first touch")
    report(trials, [watch(trial, layout, 0) for trial in trials])
    print("Watching from after the pick")
    report(trials, [watch(trial, layout, trial.secure) for trial in trials])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
