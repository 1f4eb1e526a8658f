"""Probing and wiping a surface, on the fake robot and in MuJoCo."""

import json

import numpy as np
import pytest
from pytest import approx

import tactree
from tactree import Failure, Pose
from tactree.cells.judge import judge
from tactree.skills.probing import probe_surface, surface_at
from tactree.skills.wiping import follow_surface
from tactree.testing.sim_bench import SimBench

BOX = {"corner": Pose((0.4, -0.04, 0.19)), "opposite": Pose((0.48, 0.04, 0.21))}


def write_cloud(path, slope=0.4, scale=1.0):
    x, y = np.mgrid[0:0.08:9j, 0:0.08:9j].reshape(2, -1)
    rows = np.column_stack((x + 3, y, slope * y - 1)) * scale
    np.savetxt(path, rows, delimiter=",", header="x,y,z", comments="")
    return str(path)


def ramp(tmp_path, slope):
    bench = SimBench(
        "unknown_surface", settings={"surface": write_cloud(tmp_path / "c.csv", slope)}
    )
    box = {"corner": bench.frames["surface_low"], "opposite": bench.frames["surface_high"]}
    return bench, box


def test_a_wall_is_mapped_read_and_wiped_despite_a_phantom_push(robot):
    robot.add_wall(z=0.2)
    pushes = iter(range(30))
    robot.add_force(lambda pose: [0, 0, 3 * (0.204 < pose.z < 0.206 and next(pushes, -1) >= 0)])
    surface = robot.run(probe_surface, **BOX, touches=4)
    assert next(pushes, None) is None and surface.contacts[:, 2] == approx(0.2, abs=1e-4)
    point = robot.run(surface_at, surface=surface, x=0.43, y=0.01)
    assert point.height == approx(0.2, abs=1e-4) and point.normal == approx([0, 0, 1], abs=0.01)
    assert robot.run(follow_surface, surface=surface, force=8).force == approx(8, abs=0.3)
    with pytest.raises(Failure, match="off_surface"):
        robot.run(follow_surface, surface=surface, through=(Pose((0.6, 0, 0)),))


def test_an_empty_box_and_too_few_touches_are_failures(robot):
    with pytest.raises(Failure, match="no_contact"):
        robot.run(probe_surface, **BOX, touches=3)
    robot.add_wall(z=0.2)
    with pytest.raises(Failure, match="inaccurate"):
        robot.run(probe_surface, **BOX, most=2)


@pytest.mark.parametrize(
    ("opposite", "reason"),
    [((0.5, 0.1, 0.19), "bad_area"), ((1.2, 0.1, 0.3), "unreachable"), ((0.6, 0.1, 0.3), "gaps")],
)
def test_a_bad_box_fails_before_anything_moves(robot, opposite, reason):
    with pytest.raises(Failure, match=reason):
        robot.run(probe_surface, corner=BOX["corner"], opposite=Pose(opposite), gap=0.005)
    assert robot.time <= 0.01


def test_a_box_whose_top_is_too_low_is_refused_without_a_blow(tmp_path):
    bench, box = ramp(tmp_path, slope=0.8)
    box["opposite"] = Pose((*box["opposite"].position[:2], 0.035))  # The middle is 52 mm high.
    with pytest.raises(Failure, match=r"bad_area.*rises to 5\d mm"):
        bench.run(probe_surface, **box, tip_radius=0.004)
    assert bench.peak_force < 25


def test_a_steep_side_is_felt_without_dragging_and_is_not_wiped(tmp_path):
    bench, box = ramp(tmp_path, slope=1.7)
    probing, pressed = bench.start(probe_surface, **box, touches=1, tip_radius=0.004), []
    while probing.running:
        bench.step()
        pressed += [bench.arm.state.position] * (bench.arm.state.wrench.magnitude > 2)
    surface = probing.finish()
    assert np.linalg.norm(np.ptp(pressed, axis=0)) < 0.001 and bench.peak_force < 20
    _, y, z, *slopes = surface.contacts[0]
    assert z == approx(0.02 + 1.7 * (y + 0.04), abs=5e-4)
    assert np.arctan(slopes[1]) == approx(np.arctan(1.7), abs=0.15)
    surface = bench.run(probe_surface, **box, touches=4, tip_radius=0.004)
    with pytest.raises(Failure, match="too_steep"):
        bench.run(follow_surface, surface=surface)


def test_a_ramp_is_wiped_at_the_set_force_and_the_judge_wants_its_map(tmp_path):
    bench, box = ramp(tmp_path, slope=0.4)
    surface = bench.run(probe_surface, **box, touches=7, tip_radius=0.004)
    wipe = bench.run(follow_surface, surface=surface, force=6)
    assert wipe.force == approx(6, abs=0.3) and wipe.force_error < 1
    assert judge(bench.cell.goal, bench.backend, [surface]).met and not bench.verdict().met
    other = SimBench("unknown_surface")
    assert "correlates" in judge(other.cell.goal, other.backend, [surface]).unmet[0]


def test_a_run_exports_draws_and_replays_its_map(tmp_path):
    from typer.testing import CliRunner

    from tactree.cli import app

    cloud, out = write_cloud(tmp_path / "c.csv"), str(tmp_path / "run")
    settings = ["--set", f"cell.surface={cloud}", "--set", "touches=7"]
    ran = CliRunner().invoke(app, ["run", "map_surface", *settings, "--out", out, "--json"])
    assert json.loads(ran.stdout)["metrics"]["surface.correlation"] > 0.99
    _, y, z = np.loadtxt(f"{out}/map.csv", delimiter=",", skiprows=1).T[:3]
    assert z == approx(0.036 + 0.4 * y, abs=0.003)
    assert CliRunner().invoke(app, ["replay", out]).exit_code == 0
    assert CliRunner().invoke(app, ["report", out, "--no-film"]).exit_code == 0
    assert "a surface from 7 touches" in (tmp_path / "run/report.html").read_text()


def test_a_map_that_falls_short_is_saved_all_the_same(tmp_path):
    settings = {"cell.surface": write_cloud(tmp_path / "c.csv"), "most": "4"}
    result = tactree.load("map_surface", settings=settings).run(out=tmp_path / "run")
    _, y, z = np.loadtxt(tmp_path / "run/unfinished-map.csv", delimiter=",", skiprows=1).T[:3]
    assert result.reason == "inaccurate" and np.median(abs(z - 0.036 - 0.4 * y)) < 0.002


def test_a_cloud_in_the_wrong_unit_is_refused(tmp_path):
    cloud = write_cloud(tmp_path / "c.csv", scale=1000)
    [problem] = tactree.check("map_surface", settings={"cell.surface": cloud})
    assert "give its unit" in str(problem)


def test_a_rigid_surface_is_met_gently_before_the_map_can_say_where_and_after(tmp_path):
    bench, box = ramp(tmp_path, slope=0.1)
    bench.time_limit = 120
    bench.run(probe_surface, **box, touches=11, tip_radius=0.004)
    assert bench.peak_force < 13.5


def test_a_peak_off_centre_that_stands_out_of_the_box_is_not_struck(tmp_path):
    x, y = np.mgrid[-0.1:0.1:41j, -0.1:0.1:41j].reshape(2, -1)
    ridge = 0.06 * np.exp(-np.square((np.maximum(abs(x), abs(y)) - 0.045) / 0.015))
    np.savetxt(tmp_path / "c.csv", np.c_[x, y, ridge], delimiter=",", header="x,y,z", comments="")
    bench = SimBench("unknown_surface", settings={"surface": str(tmp_path / "c.csv")})
    low, high = bench.frames["surface_low"], bench.frames["surface_high"]
    with pytest.raises(Failure, match=r"bad_area.*raise the top"):
        bench.run(probe_surface, corner=low, opposite=Pose((*high.position[:2], 0.05)))
    assert bench.peak_force < 20
