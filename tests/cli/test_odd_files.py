"""Trees, cells and values as word processors leave them, and with numbers that no robot means."""

import pytest

import tactree

ARM = "devices: {arm: {type: panda}}\n"


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text, encoding="utf-8"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return name

    return write


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("inputs: {word: “red”}\ndo: succeed", "1:16", "typographic quotation mark"),
        ("inputs: {w: red}\ndo: {wait: {until: $w == “red”}}", "2:26", "typographic quotation"),
        ("inputs: {by: –5 mm}\ndo: succeed", "1:14", "typographic dash"),
        ("do: a\nsubtrees:\n  a: [succeed]\n\u00a0\u00a0finally: fail", "4:1", "no-break space"),
        ("```yaml\ndo: succeed\n```", "1:1", "Markdown"),
        ("do: {retract: {by: 5 Mm}}", "1:20", 'did you mean "mm"'),
        ("do: {retract: {by: 1e300 mm}}", "1:20", "no further from zero"),
        ("do: {timeout: {after: 1e-300 s, do: succeed}}", "1:23", "at least 1e-09 s"),
        ("do: {wait: 1 s*Ym^9/m^9}", "1:12", "out of all scale"),
        ("do: {follow_surface: {surface: {touches: 1}}}", "1:32", "from a variable"),
        ("do: {wait: {until: $frames.peg.rotation.0 > 1}}", "1:43", "cannot join a list"),
        ("do: {set: {x: {between: [$frames.peg, $frames.hole]}}}", "1:26", "numbers or quantities"),
        ("inputs: {x: {type: 'Between[Pose]'}}\ndo: succeed", "1:20", "has no order"),
    ],
)
def test_what_would_be_misread_or_crash_is_named(write, text, place, words):
    problems = map(str, tactree.check(write("task.yaml", text)))
    assert any(it.startswith(f"task.yaml:{place}:") and words in it for it in problems)


def test_an_empty_file_of_values_is_not_taken_for_the_defaults(write):
    (problem,) = tactree.check(write("task.yaml", "do: succeed"), values=write("best.yaml", ""))
    assert problem.place.file == "best.yaml"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows_run_in_a_folder_with_any_name(write, encoding):
    folder, text = "Büro [1] 50% #é", "cell: cell.yaml\r\ninputs: {t: 1 s}\r\ndo: {wait: $t}\r\n"
    write(f"{folder}/tür 1.xml", '<mujoco><worldbody><body name="ö"/></worldbody></mujoco>')
    write(f"{folder}/cell.yaml", ARM + "objects: {tür: {mjcf: tür 1.xml}}", encoding)
    values = write(f"{folder}/wérte.yaml", "t:\t20\u00a0ms\r\n", encoding)
    task = tactree.load(write(f"{folder}/bäum chen.yaml", text, encoding), values=values)
    assert task.cell.name == "cell.yaml"
    assert text in task.origin.sources.values()
    assert task.run(out=f"{folder}/läufe 1").seconds == pytest.approx(0.02)


def test_a_mistake_in_an_mjcf_file_is_placed_there(write):
    write("bin.xml", '<mujoco>\n<worldbody>\n<geom size="0,1"/>\n</worldbody>\n</mujoco>')
    cell = write("lab.yaml", ARM + "objects: {bin: {mjcf: bin.xml}}")
    with pytest.raises(tactree.InputError, match=r"^bin\.xml:3:1: .*size"):
        tactree.load(write("task.yaml", "do: succeed"), cell).run()


def test_a_motion_of_days_is_not_planned(write):
    move = "do: {guarded_move: {direction: -z, travel: 100 mm, speed: 0.001 mm/s}}"
    assert "over an hour" in tactree.load(write("task.yaml", move)).run().message


def test_physics_that_diverges_ends_the_run_and_not_the_process(write):
    pose = "{position: [450 mm, 0 mm, 100 mm], rpy: [180 deg, 0 deg, 0 deg]}"
    lid = f"{{type: surface, at: {pose}, vary: {{z: 5 mm, pitch: 3 deg, yaw: 5 deg}}}}"
    cell = write("lab.yaml", f"extends: peg_in_hole\nobjects: {{new: {lid}}}")
    result = tactree.load(write("task.yaml", "do: {wait: 1 s}"), cell).run()
    assert result.reason == "simulation_unstable"
