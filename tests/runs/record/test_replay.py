import contextlib
import json
import subprocess
import sys
from pathlib import Path

import pytest
from mcap.reader import make_reader

import tactree
from tactree import Arm, Pose, skill, tick
from tactree.cli import main
from tactree.core.errors import Abort, InputError
from tactree.hal.fake.robot import FakeRobot
from tactree.runs.record.reading import read_record
from tactree.runs.record.replay import replay
from tactree.runs.record.writing import Recorder
from tactree.runs.run import Observer, Run

LIFT = """\
inputs: {by: 20 mm}
do:
  - wait: {for: 100 ms}
  - retract: {by: $by}
  - log: lifted
"""
SKILLS = """
from pathlib import Path
from tactree import skill

Path(__file__).with_name("imported").touch()

@skill
async def rest() -> None: ...
"""


@pytest.fixture
def edited(tmp_path):
    def edited(text, name="edited.yaml"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return edited


@pytest.fixture(scope="module")
def assembly(tmp_path_factory):
    folder = tmp_path_factory.mktemp("assembly")
    result = tactree.load("assemble").run(seed=3, observers=[Recorder(folder)])
    return folder, result


def test_a_whole_assembly_replays_without_mujoco(assembly):
    folder, result = assembly
    program = "import sys; sys.modules['mujoco'] = None; from tactree.cli import main; exit(main())"
    command = [sys.executable, "-c", program, "replay", folder, "--json"]
    done = subprocess.run(command, capture_output=True, check=True)
    outcome = json.loads(done.stdout)
    assert (outcome["same"], outcome["ticks"]) == (True, round(result.seconds * 100) + 1)


def test_another_grip_differs_on_the_tick_of_the_grasp(assembly):
    read = read_record(assembly[0])
    difference = replay(read, settings={"grip": "55 N"}).difference
    assert difference.tick == read.grippers["gripper"].target_force.argmax() - 1
    assert (difference.kind, difference.device) == ("target", "gripper")
    sides = difference.recorded.decision, difference.replayed.decision
    assert sides == ("gripper force 50", "gripper force 55")
    assert difference.replayed.node == "pick"


def test_a_limit_differs_where_the_recorded_force_first_passes_it(record, edited):
    tree = "do: [monitor: {watch: [force_below: {limit: %s N}], do: [wait: {for: 1 s}]}]"
    shove = "extends: peg_in_hole\nfaults: [{shove: arm, force: 10 N, at: 0.3 s}]"
    path, _ = record(tree % 30, edited(shove, "cell.yaml"))
    force = (read_record(path).arms["arm"].wrench[:, :3] ** 2).sum(axis=1) ** 0.5
    difference = replay(path, edited(tree % 4)).difference
    assert difference.tick == (force > 4).argmax() > 29
    assert difference.recorded.decision == "no further event in this tick"


def test_no_original_file_is_needed_and_places_stay_as_they_were(record, edited, tmp_path):
    edited("subtrees: {up: {inputs: {by: 1 mm}, do: [retract: {by: $by}]}}", "more.yaml")
    edited("extends: fake\ninputs: {top: 1 m/s}\nlimits: {speed: $top}", "cell.yaml")
    text = "include: more.yaml\ninputs: {by: 5 mm}\ndo: [up: {by: $by}]"
    path, _ = record(text, tmp_path / "cell.yaml", settings={"by": "9 mm", "cell.top": "20 mm/s"})
    for file in tmp_path.glob("*.yaml"):
        file.unlink()
    assert replay(path).same
    place = replay(path, settings={"by": "5 mm"}).difference.replayed.place
    assert place.file == str(tmp_path / "more.yaml")
    assert not replay(path, settings={"cell.top": "10 mm/s"}).same


def test_moving_lines_renaming_the_file_and_dropping_an_input_decide_nothing(record, edited):
    path, _ = record(LIFT, settings={"by": "7 mm"})
    assert replay(path, edited("\n\n" + LIFT.partition("\n")[2].replace("$by", "7 mm"))).same


@pytest.mark.parametrize(
    ("old", "new", "recorded", "replayed"),
    [
        ("100 ms", "50 ms", "no further event in this tick", "wait succeeds"),
        ("100 ms", "200 ms", "wait succeeds", "no further event in this tick"),
        ("log: lifted", "fail: {reason: oops}", "log starts", "fail starts"),
        ("lifted", "up", 'log succeeds and says "lifted"', 'log succeeds and says "up"'),
        ("lifted", "lifted\n  - wait: {for: 1 s}", "tree succeeds", "wait starts"),
    ],
)
def test_an_edit_is_named_with_both_sides(record, edited, old, new, recorded, replayed):
    difference = replay(record(LIFT)[0], edited(LIFT.replace(old, new))).difference
    assert (difference.recorded.decision, difference.replayed.decision) == (recorded, replayed)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("nan", "sensor_not_finite"), ("freeze", "sensor_stale"), ("drop_out", "device_lost")],
)
def test_a_sensor_abort_is_played_back(record, edited, fault, reason):
    cell = edited(f"extends: peg_in_hole\nfaults: [{{{fault}: wrist, at: 0.15 s}}]", "cell.yaml")
    path, result = record(LIFT, cell)
    outcome = replay(path)
    assert (result.reason, outcome.same) == (reason, True)
    assert outcome.ticks == round(result.seconds * 100)


def test_a_lost_optional_device_is_lost_again(record, edited):
    cell = "extends: peg_in_hole\ndevices: {gripper: {optional: true}}\n"
    cell += "faults: [{drop_out: gripper, at: 0.1 s}]"
    path, result = record("do: [open_gripper: {width: 10 mm}]", edited(cell, "cell.yaml"))
    assert (result.reason, replay(path).same) == ("unavailable", True)


def test_a_protective_stop_and_its_reset_are_played_back(load, tmp_path):
    @skill
    async def clear(arm: Arm) -> None:
        arm.reset_stop()
        while arm.resetting:
            await tick()

    class Reflex(FakeRobot):
        def step(self):
            super().step()
            self.arm.stopped = "cartesian_reflex" if 0.05 < self.time < 0.2 else ""
            self.arm.resets_done = self.arm.resets if self.time >= 0.2 else 0

    text = "do: [try: {do: [retract: {by: 20 mm}], except: {protective_stop: [clear]}}]"
    recorder, task = Recorder(tmp_path), load(text, skills=[clear])
    result = Run(task.tree, robot=Reflex(task.cell.rig), observers=[recorder]).finish()
    assert (result.status, result.seconds) == ("success", 0.2)
    assert replay(tmp_path, skills=[clear]).same


def test_a_robot_that_is_lost_before_its_clock_moves_is_lost_again(load, tmp_path):
    class Unplugged(FakeRobot):
        def step(self):
            if self.time > 0.145:
                raise Abort("link_lost")
            super().step()

    task = load(LIFT)
    Run(task.tree, robot=Unplugged(task.cell.rig), observers=[Recorder(tmp_path)]).finish()
    assert (replay(tmp_path).same, replay(tmp_path).ticks) == (True, 16)


def test_a_run_that_was_stopped_from_outside_agrees_up_to_there(record):
    class Button(Observer):
        def tick(self, run):
            if run.robot.time > 0.145:
                raise Abort("stop_button")

    for path, result in (record(LIFT, time_limit=0.15), record(LIFT, observers=[Button()])):
        assert (result.status, replay(path).same, replay(path).ticks) == ("aborted", True, 15)


def test_a_crash_agrees_and_its_repair_differs(record):
    def version(works):
        @skill
        async def divide(arm: Arm) -> None:
            await tick()
            _ = 1 / works

        return [divide]

    path, _ = record("do: [divide]", skills=version(0))
    assert replay(path, skills=version(0)).same
    assert replay(path, skills=version(1)).difference.replayed.decision == "divide succeeds"


def test_mocks_are_played_back_with_their_results(record):
    @skill(fails=["blind"])
    async def look() -> Pose: ...

    tree = "do: [retry: {attempts: 2, do: [look: {as: seen}]}, log: at $seen.position]"
    mocks = {"look": "fail@30ms,success:$frames.hole"}
    path, result = record(tree, skills=[look], mocks=mocks)
    assert (result.status, replay(path, skills=[look]).same) == ("success", True)


def test_pauses_in_which_time_passed_are_played_back(record):
    class Hesitation(Observer):
        def begin(self, run):
            run.instance.root.run.pause = lambda n: n.name == "retract" and run.robot.time < 0.3

    path, result = record(LIFT, observers=[Hesitation()])
    assert next(event.time for event in result.events if event.node == "retract") == 0.3
    assert replay(path).same


def test_code_that_a_record_names_is_run_only_on_request(record, edited, tmp_path):
    path, _ = record("do: [rest]", skills=[code := edited(SKILLS, "mine.py")])
    (tmp_path / "imported").unlink()
    with pytest.raises(InputError, match=r"had skills from .*mine.py.*--skills"):
        replay(path)
    assert not (tmp_path / "imported").exists()
    assert replay(path, skills=[code]).same


def test_settings_that_the_record_lacks_are_no_false_difference(load, tmp_path):
    load(LIFT, settings={"by": "5 mm"}).run(observers=[Recorder(tmp_path)])
    with pytest.raises(InputError, match=r"by was 0\.005 in the run"):
        replay(tmp_path)
    assert replay(tmp_path, settings={"by": "5 mm"}).same


def test_the_command_says_which_and_exits_so(record, edited, capfd):
    path, _ = record(LIFT)
    folder, other = str(path.parent), str(edited(LIFT.replace("100 ms", "50 ms")))
    assert main(["replay", folder]) == 0
    assert "All ticks agree" in capfd.readouterr().out
    assert main(["replay", folder, "--tree", other]) == 1
    assert capfd.readouterr().out.splitlines() == [
        "The first difference is at tick 5 (0.05 s)",
        "  recorded: no further event in this tick",
        f"  replayed: wait succeeds ({other}:3:5)",
    ]
    assert main(["replay", folder, "--set", "by=30mm", "--json"]) == 1
    difference = json.loads(capfd.readouterr().out)["difference"]
    assert (difference["kind"], difference["replayed"]["node"]) == ("target", "retract")
    assert main(["replay", folder, "--set", "bye=30mm"]) == main(["replay", other]) == 2


def test_a_record_that_breaks_off_is_replayed_as_far_as_it_goes(record, capfd):
    path, _ = record("do: [wait: {for: 8 s}]")
    Path(path).write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    assert main(["replay", str(path)]) == 0
    assert "breaks off" in capfd.readouterr().out


@pytest.mark.parametrize("harm", ["flipped", "flipped and killed", "overlong", "cut"])
def test_a_record_that_lost_ticks_does_not_pass_for_the_same(record, capfd, harm):
    path, _ = record("do: [wait: {for: 8 s}]")
    data = bytearray(path.read_bytes())
    if harm == "cut":
        del data[len(data) // 2 :]
        path.with_name("result.json").touch()
    elif harm == "overlong":  # A chunk's length, which no checksum covers.
        with path.open("rb") as file:
            start = make_reader(file).get_summary().chunk_indexes[-2].chunk_start_offset
        data[start + 4] = data[start + 44] = 1
    else:
        data[len(data) // 2] ^= 1
        del data[len(data) - 10 * ("killed" in harm) :]
    path.write_bytes(data)
    words = "result.json shows" if harm == "cut" else "damaged after tick"
    assert (main(["replay", str(path)]), words in capfd.readouterr().err) == (2, True)
    assert (main(["report", str(path.parent)]), words in capfd.readouterr().err) == (0, True)


def test_a_record_without_a_tick_does_not_pass_for_the_same(record):
    path, _ = record("do: [wait: {for: 8 s}]")
    content, cut = path.read_bytes(), path.with_name("cut.mcap")
    for size in range(200, len(content) // 2, len(content) // 40):
        cut.write_bytes(content[:size])
        with contextlib.suppress(tactree.InputError):
            assert tactree.replay(cut).ticks > 0


def test_the_manuals_example_runs():
    page = (Path(__file__).parents[3] / "docs/records.md").read_text()
    exec(page.partition("```python\n")[2].partition("```")[0], {})


def test_each_side_of_another_target_cites_its_own_file(record, edited):
    path, _ = record(LIFT)
    difference = tactree.replay(path, edited("\n" + LIFT.replace("20 mm", "30 mm"))).difference
    places = difference.recorded.place, difference.replayed.place
    assert [(Path(p.file).name, p.line) for p in places] == [("tree.yaml", 4), ("edited.yaml", 5)]


def test_another_returned_value_is_a_difference(record, edited):
    path, _ = record(LIFT + "returns: [$by, 1 mm]")
    assert replay(tactree.read_record(path)).same
    difference = replay(path, edited(LIFT + "returns: [$by, 2 mm]")).difference
    assert (difference.kind, difference.replayed.decision) == ("result", "returns [0.02, 0.002]")
