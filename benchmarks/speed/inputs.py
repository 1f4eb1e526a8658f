"""SYNTHETIC inputs of any size, each from a seed. A file's maker takes its path and the seed."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.synthetic_slides import write_slides

Maker = Callable[[Path, int], object]

GROUP = """\
  - retry:
      attempts: {}
      do:
        - pick: {{at: $frames.peg, force: $grip, as: width}}
        - monitor:
            watch: [force_below: {{limit: {} N}}]
            do:
              - fallback:
                  - force_insert: {{hole: $frames.hole, depth: {} mm}}
                  - move_by: {{offset: [$width / 2, 0 mm, {} mm]}}
        - log: gripped $width
        - open_gripper
      recover: {{missed_grasp: [retract: {{by: {} mm}}]}}
"""
"""Ten nodes as people write them."""
POSE = ["time", "x", "y", "z", "qw", "qx", "qy", "qz"]
TAXELS = [f"taxel{number}" for number in range(1, 33)]


def text(content: str) -> Maker:
    return lambda path, seed: path.write_text(content)


def tree(nodes: int) -> Maker:
    def make(path: Path, seed: int) -> None:
        values = np.random.default_rng(seed).integers(2, 30, (nodes // 10, 5))
        groups = "".join(GROUP.format(*each) for each in values)
        path.write_text(f"inputs: {{grip: 40 N}}\ndo:\n{groups}")

    return make


def table(path: Path, header: list[str], rows: np.ndarray) -> None:
    np.savetxt(path, rows, "%.9g", ",", header=",".join(header), comments="")


def motions(count: int, seconds: int, rate: int, seed: int) -> list[np.ndarray]:
    """Rows of `POSE`. The tool points down and wanders, within a Franka's reach."""
    random, times = np.random.default_rng(seed), np.arange(seconds * rate) / rate
    at, shown = times / times[-1], []
    for _ in range(count):
        stage = at + random.normal(0, 0.03) * np.sin(np.pi * at)
        waves = np.sin(np.outer(stage, [3, 5, 8, 2, 4, 6])) * np.repeat([0.1, 0.3], 3)
        pose = waves + random.normal(0, 0.003, 6) + random.normal(0, 1e-4, waves.shape)
        turns = Rotation.from_rotvec(pose[:, 3:]) * Rotation.from_rotvec([np.pi, 0, 0])
        quaternions = turns.as_quat(scalar_first=True)
        shown.append(np.column_stack([times, pose[:, :3] + (0.45, 0, 0.4), quaternions]))
    return shown


def demonstrations(count: int, seconds: int, rate: int) -> Maker:
    def make(folder: Path, seed: int) -> None:
        folder.mkdir()
        for number, rows in enumerate(motions(count, seconds, rate, seed)):
            table(folder / f"{number}.csv", POSE, rows)

    return make


def slip_logs(count: int, seconds: int) -> Maker:
    """At 100 Hz. Some taxels begin to shake 50 ms before each slip."""

    def make(folder: Path, seed: int) -> None:
        folder.mkdir()
        random, frames = np.random.default_rng(seed), np.arange(seconds * 100)
        for number in range(count):
            phase = (frames + random.integers(100)) % 100
            counts = random.normal(0, 1, (len(frames), len(TAXELS)))
            counts[phase >= 80, :8] *= 5
            counts += random.normal(16_000, 500, len(TAXELS))
            rows = np.column_stack([frames / 100, phase >= 85, counts])
            table(folder / f"{number}.csv", ["time", "slip", *TAXELS], rows)

    return make


def grasps(count: int) -> Maker:
    """Of twenty objects. A grasp that holds presses harder on some taxels."""

    def make(path: Path, seed: int) -> None:
        random = np.random.default_rng(seed)
        objects, slipped = random.integers(20, size=count), random.integers(2, size=count)
        counts = random.normal(3000, 30, (count, len(TAXELS)))
        counts[slipped == 0, :8] += 30
        table(path, ["object", "slipped", *TAXELS], np.column_stack([objects, slipped, counts]))

    return make


def slides(classes: int, each: int) -> Maker:
    return lambda folder, seed: write_slides(folder, classes, each, seed)
