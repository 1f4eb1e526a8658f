"""A tick of the same tree in three engines.

The tree is a sequence of groups, each a sequence of nine leaves. All succeed at once but the middle
one, which runs for ever.
"""

from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path

import py_trees
from py_trees.common import Access, Status

import tactree
from benchmarks.speed.bench import cpu_seconds
from benchmarks.speed.tables import Row, missing, race, timing
from tactree.hal.fake.robot import FakeRobot
from tactree.trees.instance import Instance

GROUP = 10
"""Nodes: a sequence and its leaves."""

Tick = Callable[[], object]


def rows(folder: Path) -> Iterator[Row]:
    for nodes in 20, 2000:
        mine = "A tick", f"{nodes:,} nodes", seconds_of(ours(nodes, folder))
        yield race(*mine, "py_trees", seconds_of(in_py_trees(nodes)))
        if find_spec("behaviortreepy"):
            yield race(*mine, "BehaviorTree.CPP", seconds_of(in_behaviortreepy(nodes)))
        else:
            yield timing(*mine) | missing("BehaviorTree.CPP", "`pip install behaviortreepy`")


def seconds_of(tick: Tick) -> float:
    seconds = cpu_seconds(tick, 3)
    assert tick().name == "RUNNING"
    return seconds


def groups(nodes: int) -> Iterator[list[bool]]:
    """For each leaf of each group, whether it is the one that keeps running."""
    count = nodes // GROUP
    for group in range(count):
        yield [(group, leaf) == (count // 2, 4) for leaf in range(GROUP - 1)]


@tactree.skill
async def work(*, level: float, endless: bool) -> None:
    while endless and level > 0:
        await tactree.tick()


def ours(nodes: int, folder: Path) -> Tick:
    rows = ["do:", "  - set: {level: 1}"]
    for group in groups(nodes):
        rows += ["  - sequence:", *(f"    - work: {{level: $level, endless: {e}}}" for e in group)]
    path = folder / "ticked.yaml"
    path.write_text("\n".join(rows))
    return Instance(tactree.load(path, skills=work).tree, FakeRobot()).tick


class Work(py_trees.behaviour.Behaviour):
    def __init__(self, endless: bool) -> None:
        super().__init__("work")
        self.endless = endless
        self.board = self.attach_blackboard_client()
        self.board.register_key("level", Access.READ)

    def update(self) -> Status:
        return Status.RUNNING if self.board.level > 0 and self.endless else Status.SUCCESS


def in_py_trees(nodes: int) -> Tick:
    def sequence(children: list[py_trees.behaviour.Behaviour]) -> py_trees.behaviour.Behaviour:
        return py_trees.composites.Sequence("sequence", memory=True, children=children)

    py_trees.blackboard.Blackboard.set("level", 1)
    root = sequence([sequence(list(map(Work, group))) for group in groups(nodes)])
    tree = py_trees.trees.BehaviourTree(root)

    def tick() -> Status:
        tree.tick()
        return root.status

    return tick


def in_behaviortreepy(nodes: int) -> Tick:
    import behaviortreepy as bt

    factory = bt.BehaviorTreeFactory()
    for name, status in (("Done", bt.NodeStatus.SUCCESS), ("Endless", bt.NodeStatus.RUNNING)):
        step = lambda leaf, status=status: status  # noqa: E731
        factory.register_simple_stateful_action(name, step, step, lambda leaf: None)
    leaves = ("".join("<Endless/>" if e else "<Done/>" for e in group) for group in groups(nodes))
    body = "".join(f"<Sequence>{group}</Sequence>" for group in leaves)
    tree = f'<BehaviorTree ID="T"><Sequence>{body}</Sequence></BehaviorTree>'
    return factory.create_tree_from_text(f'<root BTCPP_format="4">{tree}</root>').tick_exactly_once
