"""The job in MuJoCo, on a few pockets: mishaps, resuming, and trees that the judge rejects."""

import re
from pathlib import Path

import pytest

from tactree import InputError, load, replay

HERE = Path(__file__).parent
TREE = HERE / "tree.yaml"
MIXED = 10
"""A seed whose first row has a good part, an oversize one and an empty pocket."""
GOOD = "inputs: {filled: 1, oversize: 0}"


@pytest.fixture
def cell(tmp_path):
    """Writes a cell with the first few pockets, and further lines."""

    def write(*lines, pockets=1, frames=""):
        grid = f"{{grid: {{count: [{pockets}, 1]}}}}"
        grids = f"frames: {{pockets: {grid}, sockets: {grid}, drops: {grid}, {frames}}}"
        path = tmp_path / "row.yaml"
        path.write_text("\n".join([f"extends: {HERE / 'cell.yaml'}", grids, *lines]))
        return path

    return write


def counts(result):
    """Only a job that gets to its end counts the empty pockets."""
    return tuple(result.variables.get(name) for name in ("seated", "binned", "empty"))


def edited(tmp_path, old, new):
    """The tree with a mistake, and without its own checks, which might find it."""
    text = re.sub(r".*check_parts.*\n", "", TREE.read_text())
    text = re.sub(r"watch: .*", "watch: [[wait: 1 h, fail]]", text)
    assert old in text
    (tmp_path / "wrong.yaml").write_text(text.replace(old, new))
    return tmp_path / "wrong.yaml"


def test_moving_the_tray_changes_one_frame(cell):
    tray = "tray: {position: [380 mm, -260 mm, 20 mm], rpy: [0 deg, 0 deg, 25 deg]}"
    result = load(TREE, cell(pockets=3, frames=tray)).run(MIXED)
    assert result.succeeded and counts(result) == (1, 1, 1)
    assert result.metrics["search_force"] < 25 < 45 < result.peak_force


def test_a_push_under_45_newtons_seats_nothing(cell, tmp_path):
    weak = edited(tmp_path, "seat_force: 53 N", "seat_force: 43 N")
    weak.write_text(weak.read_text().replace("attempts: 4", "attempts: 1"))
    result = load(weak, cell(GOOD)).run()
    assert (result.reason, counts(result)) == ("jammed", (0, 0, None))
    assert "connectors.0 is 7." in result.unmet[0]


@pytest.mark.parametrize("seed", [0, 4])
def test_a_part_that_wedges_on_rough_walls_is_rocked_home_at_the_first_attempt(cell, seed):
    result = load(TREE, cell(GOOD, "friction: 0.6")).run(seed)
    assert result.succeeded and not result.earlier_failures


@pytest.mark.parametrize("seed", range(2))
def test_a_part_that_slides_in_the_fingers_is_not_counted_as_seated(cell, seed):
    result = load(TREE, cell(GOOD, "objects: {connectors: {grip_friction: 0.25}}")).run(seed)
    assert (result.status, counts(result)) == ("failure", (0, 0, None))
    assert result.earlier_failures[-3].reason == "slipped"


@pytest.mark.parametrize(
    ("old", "new", "inputs", "complaint"),
    [
        ("53 N, depth: 8.5 mm", "30 N, depth: 5 mm", GOOD, "connectors.0 is 7."),
        ("search_force: 8 N", "search_force: 28 N", GOOD, "outside any press fit"),
        ("$width > $widest", "$width < $widest", GOOD, "0.0 mm deep in sockets.0"),
        (
            "$filled.count - $seated",
            "$seated",
            "inputs: {filled: 0}",
            "are absent, but $empty is 0",
        ),
        ("at: $drop,", "at: $pocket,", "inputs: {filled: 1, oversize: 1}", "from its place"),
    ],
)
def test_the_judge_rejects_a_wrong_tree(cell, tmp_path, old, new, inputs, complaint):
    result = load(edited(tmp_path, old, new), cell(inputs)).run()
    assert result.false_success and complaint in " ".join(result.unmet)


@pytest.mark.parametrize(
    "mishap",
    [
        "objects: {lid: {type: box, at: {parent: $frames.tray, position: [0 mm, 0 mm, 40 mm]},"
        " size: [60 mm, 60 mm, 5 mm]}}",
        "faults: [{shove: arm, force: 15 N, when: find_parts, at: 1.9 s}]",
        "faults: [{shove: arm, force: 6 N, when: find_parts, at: 2.6 s}]",
    ],
    ids=["a lid", "a shove on the way down", "a nudge as the fingers feel"],
)
def test_a_collision_is_never_an_empty_pocket(cell, mishap):
    result = load(TREE, cell("inputs: {filled: 0}", mishap)).run()
    assert (result.reason, counts(result)) == ("blocked", (0, 0, None))


@pytest.mark.parametrize(
    ("oversize", "fault", "reason"),
    [
        (0, "missing: connectors.0, when: take", "missed_grasp"),
        (0, "missing: connectors.0, when: check_parts", "missing_part"),
        (1, "missing: connectors.0, when: check_parts", "missing_part"),
        (0, "heavier: connectors.0, by: 300 g, when: take", "too_heavy"),
        (0, "shove: arm, force: 28 N, when: force_insert, at: 0.1 s", "overloaded"),
    ],
    ids=["gone from the tray", "from the board", "from the bin", "a wrong part", "a blow"],
)
def test_a_mishap_is_no_success(cell, oversize, fault, reason):
    row = cell(f"inputs: {{filled: 1, oversize: {oversize}}}", f"faults: [{{{fault}}}]")
    assert load(TREE, row).run().reason == reason


def test_a_dropped_part_is_not_an_empty_pocket_even_after_resuming(cell, tmp_path):
    lost = cell(GOOD, "faults: [{missing: connectors.0, lifted: connectors.0, at: 0.35 s}]")
    assert load(TREE, lost).run(out=tmp_path / "first").reason == "dropped"
    result = load(TREE, lost, resume=tmp_path / "first").run()
    assert (result.status, counts(result)) == ("failure", (0, 0, None))


@pytest.mark.parametrize(
    ("node", "after", "counted"),
    [
        ("pick", 2.5, False),  # It is gripped, and not yet out of the tray.
        ("place", 0.5, False),
        ("force_insert", 3.9, False),  # It is being pressed in.
        ("seat", None, True),  # It is seated and counted, and still gripped.
    ],
)
def test_the_job_resumes_after_an_abort(cell, tmp_path, node, after, counted):
    row, first, second = cell(GOOD, pockets=2), tmp_path / "first", tmp_path / "second"
    with load(TREE, row).start() as run:
        wanted = node, "start" if after else "success"
        while not (seen := [it for it in run.instance.events if (it.node, it.event) == wanted]):
            run.step()
    aborted = load(TREE, row).run(time_limit=seen[0].time + (after or 0.01), out=first)
    assert (aborted.status, aborted.variables["counted"]) == ("aborted", counted)

    result = load(TREE, row, resume=first).run(out=second)
    assert result.succeeded and counts(result) == (2, 0, 0)
    assert sum((it.node, it.event) == ("pick", "start") for it in result.events) == 1
    with pytest.raises(InputError, match="resumed already"):
        load(TREE, row, resume=first)
    if counted:
        assert replay(second).same


def test_a_part_that_is_knocked_into_its_neighbours_can_still_be_simulated(cell):
    shove = "faults: [{shove: connectors.0, force: 45 N, direction: x}]"
    task = load(TREE, cell(GOOD, shove, pockets=3))
    assert {task.run(seed, time_limit=1.5).reason for seed in range(4)} == {"time_limit"}
