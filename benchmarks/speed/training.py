"""Training and scoring.

Whole processes again, on synthetic files. The trainings in simulation are cut far below their
defaults, so their models are of no use, and some say so by exiting with 1. The sections above give
the times of the full ones.
"""

from collections.abc import Iterator

from benchmarks.speed.bench import Bench
from benchmarks.speed.cases import Case, timed
from benchmarks.speed.inputs import demonstrations, grasps, slides, slip_logs
from benchmarks.speed.tables import Row

CASES = [
    Case("learn motion few --out a.npz", "3 of 3 s at 100 Hz", {"few": demonstrations(3, 3, 100)}),
    Case(
        "learn motion many --out b.npz",
        "20 of 10 s at 1 kHz",
        {"many": demonstrations(20, 10, 1000)},
    ),
    Case("learn motion many --kind dmp --out c.npz", "the same"),
    Case(
        "learn slip brief --channels taxel* --out a.onnx",
        "3 logs of 2 s, with 32 channels at 100 Hz",
        {"brief": slip_logs(3, 2)},
    ),
    Case("learn slip logs --channels taxel* --out b.onnx", "3 of 20 s", {"logs": slip_logs(3, 20)}),
    Case("score a.onnx brief", "3 of 2 s"),
    Case("score a.onnx hour", "60 of 60 s", {"hour": slip_logs(60, 60)}),
    Case("learn grasp few.csv --out c.onnx", "100 grasps", {"few.csv": grasps(100)}),
    Case("learn grasp many.csv --out d.onnx", "1,000 grasps", {"many.csv": grasps(1000)}),
    Case("score c.onnx many.csv", "1,000 grasps"),
    Case("learn material three --out d.npz", "3 materials, 4 slides each", {"three": slides(3, 4)}),
    Case("learn material more --out e.npz", "20, with 6 each", {"more": slides(20, 6)}),
    Case("score e.npz more", "the same"),
    Case(
        "learn insertion --cell peg_held --rounds 2 --pairs 64 --out e.onnx --seed SEED",
        exits=(0, 1),
    ),
    Case("learn coupling scrape --rollouts 10 --out f.npz --seed SEED", exits=(0, 1)),
    Case("learn policy pendulum --rounds 2 --out f.onnx --seed SEED"),
    Case("score f.onnx pendulum", "100 episodes"),
]


def rows(bench: Bench) -> Iterator[Row]:
    return timed(bench, CASES)
