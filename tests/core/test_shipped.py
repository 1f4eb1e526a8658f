import re
from pathlib import Path

import pytest

import tactree
from tactree.cells.files import is_shipped, shipped_cells
from tactree.trees.sources import shipped_trees

TREE, CELL = "do: [succeed]\n", "devices: {arm: {type: panda}}\n"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    return name


@pytest.mark.parametrize("own", ["reset.yaml", "reset.yml"])
def test_a_name_that_fits_two_trees_is_refused_and_both_cures_work(own):
    write(own, TREE)
    (problem,) = tactree.check("reset")
    mine, shipped = re.findall(r'write "(.*?)"', problem.message)
    assert tactree.load(mine).origin.tree_files == (own,)
    assert Path(tactree.load(shipped).origin.tree_files[0]) == shipped_trees()["reset"]


def test_a_file_with_a_mistake_is_not_passed_over():
    write("hand.yaml", "devices: {")
    with pytest.raises(tactree.InputError, match="could mean your file hand"):
        tactree.load_cell("hand")


@pytest.mark.parametrize(
    ("text", "rival", "its_text"),
    [
        (f"cell: hand\n{TREE}", "hand.yaml", CELL),
        (f"include: reset\n{TREE}", "reset.yaml", TREE),
        (f"cell: lab.yaml\n{TREE}", "hand.yaml", CELL),
    ],
)
def test_in_a_file_only_a_rival_beside_that_file_counts(text, rival, its_text):
    tree = write("project/tree.yaml", text)
    write("project/lab.yaml", "extends: hand")
    write(rival, its_text)
    assert not tactree.check(tree)
    write(f"project/{rival}", its_text)
    (problem,) = tactree.check(tree)
    assert f'write "{rival}" for yours' in problem.message


def test_a_file_never_means_itself():
    cell = write("peg_in_hole.yaml", "extends: peg_in_hole")
    origin = tactree.load(write("insert.yaml", f"include: insert\n{TREE}"), cell).origin
    assert Path(origin.tree_files[1]) == shipped_trees()["insert"]
    assert Path(origin.cell_files[1]) == shipped_cells()["peg_in_hole"]


def test_a_tree_and_a_cell_may_share_a_name():
    write("reset.yaml", CELL)
    write("hand.yaml", TREE)
    assert is_shipped(tactree.load("reset", "hand").cell.path)


def test_a_shipped_file_is_not_its_own_rival(monkeypatch):
    monkeypatch.chdir(shipped_cells()["peg_held"].parent)
    assert tactree.load_cell("peg_held").goal


def test_the_default_cell_has_no_rival():
    write("fake.yaml", CELL)
    assert is_shipped(tactree.load(write("tree.yaml", TREE)).cell.path)
