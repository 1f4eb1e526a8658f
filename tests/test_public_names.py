import ast
import re
from importlib import metadata
from pathlib import Path

import pytest

import tactree


def test_type_checkers_see_the_same_names_as_python():
    source = ast.parse(Path(tactree.__file__).read_text())
    declared = {
        alias.name: node.module
        for node in ast.walk(source)
        if isinstance(node, ast.ImportFrom) and node.module.startswith("tactree.")
        for alias in node.names
    }
    assert sorted(declared) == tactree.__all__
    for name, module in declared.items():
        assert getattr(tactree, name) is getattr(__import__(module, fromlist=[name]), name)


def test_an_unknown_name_is_an_import_error():
    with pytest.raises(ImportError):
        from tactree import Lenght  # noqa: F401


def test_the_manuals_python_example_runs():
    page = (Path(__file__).parents[1] / "docs/commands.md").read_text()
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(example, {})


def test_the_version_is_the_installed_one():
    assert tactree.__version__ == metadata.version("tactree")


def test_times_and_speeds_may_be_text_and_only_a_success_is_true(tmp_path):
    (tree := tmp_path / "t.yaml").write_text("do: [wait: {for: 0.2 s}]")
    task = tactree.load(tree, speed="25%")
    stopped = task.run(time_limit="100 ms")
    assert (task.to_json()["speed"], stopped.seconds) == (0.25, pytest.approx(0.1))
    assert task.run() and not stopped
    with pytest.raises(tactree.InputError, match="time-limit: it needs a duration"):
        task.run(time_limit="2 mm")
    evaluation = task.evaluate(1, jobs=1, time_limit="100 ms")
    assert evaluation.rate == 0
    with pytest.raises(TypeError, match="its rate"):
        bool(evaluation)
