"""Rehearsing: the real driver runs a tree against a simulator of the robot, on this computer."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from tactree.cells.cell import Cell
from tactree.core import extras
from tactree.core.problems import Problems, mistake
from tactree.hal.camera_spec import CameraSpec
from tactree.hal.signals_spec import SignalsSpec
from tactree.runs.mocks import refuse_real_motion
from tactree.trees.plan import Tree

if TYPE_CHECKING:
    from tactree.runs.task import Task
    from tactree.runs.trials import Reload


def rehearse(task: Task) -> Task:
    """The task on the simulator, whatever back end its cell names. Its runs need no consent."""
    tree = _rehearsed(task.tree)
    refuse_real_motion(tree, task.mocks)
    if lack := extras.lack("rehearse", "a rehearsal", "pylibfranka", "pynetft", "franky_sim"):
        raise mistake(task.cell.place, lack)
    return replace(task, tree=tree, reload=partial(_reload, task.reload))


def on_simulator(cell: Cell) -> Cell:
    """The cell with FR3s for arms. The simulator gives each host its own address as it starts."""
    problems = Problems()
    for name, spec in cell.rig.peripherals.items():
        if not (isinstance(spec, CameraSpec | SignalsSpec) or spec.optional):
            cause = f"{name} is a plug-in's device, which a rehearsal cannot serve"
            problems.add(cell.place, f'{cause}; mark it "optional: true", or remove it')
    for limb in cell.rig.limbs:
        if limb.gripper_model.continuous_force:
            cause = f"{limb.gripper} is a force_gripper, which has no driver to rehearse"
            problems.add(cell.place, f'{cause}; write "type: franka_hand"')
    if parts := cell.followed_parts:
        cause = f"a rehearsal cannot follow the true grip on {parts[0]}"
        cure = 'extend the cell without "secure", "rolled" and "lifted"'
        problems.add(cell.place, f"{cause}; {cure}")
    if joints := cell.followed_joints:
        cause = f"a rehearsal cannot follow the true loads on {joints[0]}"
        problems.add(cell.place, f'{cause}; extend the cell with "joint" in place of "mechanism"')
    if any(goal.pressed for goal in cell.goals):
        cause = "a rehearsal cannot follow the true force on a surface"
        problems.add(cell.place, f'{cause}; extend the cell without "pressed"')
    if not cell.rig.limbs:
        problems.add(cell.place, "there is no Franka to rehearse with; add an arm of type fr3")
    problems.raise_any()
    try:
        rig = cell.rig.with_arms("fr3")
    except ValueError as error:
        raise mistake(cell.place, f"a rehearsal uses an FR3, and {error}; change it") from None
    inputs = {
        name: "fr3" if str(value) == "panda" else value for name, value in cell.inputs.items()
    }
    return replace(cell, backend="rehearsal", rig=rig, inputs=inputs)


def _rehearsed(tree: Tree) -> Tree:
    return replace(tree, cell=on_simulator(tree.cell))


def _reload(read: Reload, further: Mapping[str, str]) -> Tree:
    return _rehearsed(read(further))
