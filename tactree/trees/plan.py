"""A checked tree: what a file means, with no state. One plan serves any number of runs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from tactree.core.errors import PROTECTIVE_STOP, Place
from tactree.core.kinds import Kind, Nothing
from tactree.skills.model import UNAVAILABLE, Skill

if TYPE_CHECKING:
    from tactree.cells.cell import Cell
    from tactree.core import document
    from tactree.core.expressions import Context
    from tactree.core.inputs import Input

ELSE = "else"
"""The key of the handler for every other reason."""

# The reasons that the nodes themselves give.
TIMEOUT = "timeout"
NO_BRANCH = "no_branch"
INVERTED = "inverted"
UNEQUAL_LISTS = "unequal_lists"
CLEANUP_TIMEOUT = "cleanup_timeout"

NEVER_INVERTED = {PROTECTIVE_STOP, UNAVAILABLE}
"""Neither is a "no": the door's lost sensor does not say that the door is shut."""

Value: TypeAlias = Callable[["Context"], Any]
"""Computed when its node starts, or each tick for a test. It may raise `Failure`."""
Block: TypeAlias = tuple["Node", ...]
"""A list of nodes, run as a sequence. An empty one succeeds."""
Handlers: TypeAlias = Mapping[str, Block]
"""By failure reason or `ELSE`. They see `$failure`: its `reason`, `message` and `node`."""


@dataclass(frozen=True)
class Constant:
    """A value that is known at load time, so that no run computes it again."""

    value: Any

    def __call__(self, context: Context) -> Any:
        return self.value


@dataclass(frozen=True, kw_only=True)
class Node:
    """What every node has. A node that wraps others yields the result of the last to succeed."""

    name: str
    """The label, or else the word that names the node in the file."""
    place: Place
    store: str | None = None
    """The variable that `as:` names."""
    given: document.Node | None = field(default=None, compare=False, repr=False)
    """What follows the node's word in the file, for drawings."""

    @property
    def blocks(self) -> tuple[Block, ...]:
        """Every list of nodes directly under this one, leaving out tests."""
        return ()

    @property
    def names(self) -> tuple[str, ...]:
        """What a mock or a fault may call it: its label, and its skill's or subtree's name."""
        if isinstance(self, Call):
            return self.name, self.skill.name
        return (self.name, self.routine.name) if isinstance(self, Subtree) else (self.name,)

    @cached_property
    def writes(self) -> frozenset[str]:
        """The variables that it, or a node under it, may write."""
        own = [self.store, *(self.values if isinstance(self, Set) else ())]
        own += [self.index, *self.lists] if isinstance(self, ForEach) else []
        blocks = () if isinstance(self, Subtree) else self.blocks
        inner = (node.writes for block in blocks for node in block)
        return frozenset(filter(None, own)).union(*inner)

    def walk(self) -> Iterator[Node]:
        """This node and all under it, called subtrees included, in file order."""
        yield self
        for block in self.blocks:
            for node in block:
                yield from node.walk()


@dataclass(frozen=True, kw_only=True)
class Call(Node):
    """A skill, with the ports that the file gives. The others keep their defaults."""

    skill: Skill[..., Any]
    devices: tuple[str | None, ...] = ()
    """The cell's names for `skill.devices`, from `Skill.bind`."""
    ports: Mapping[str, Value] = field(default_factory=dict)


Preparation: TypeAlias = tuple[Call, Mapping[str, Any]]
"""A call of a skill that has `prepares`, with those of its ports that are known before the run."""
Test: TypeAlias = Value | Call
"""An expression, or the call of a condition."""


@dataclass(frozen=True, kw_only=True)
class Group(Node):
    """A node that takes a list, directly or under `do`."""

    body: Block

    @property
    def blocks(self) -> tuple[Block, ...]:
        return (self.body,)


class Sequence(Group):
    """In order until one fails."""


class Fallback(Group):
    """In order until one succeeds. It has at least one child."""


class Parallel(Group):
    """Together until all succeed or one fails. It yields no result."""


class Race(Group):
    """Together until the first ends."""


class Invert(Group):
    """Swaps the outcome, and fails with `INVERTED`. It yields no result."""


class Optional(Group):
    """Turns failure into success, and then yields no result."""


@dataclass(frozen=True, kw_only=True)
class Retry(Group):
    attempts: Value
    recover: Handlers = field(default_factory=lambda: {ELSE: ()})
    """A plain list is `{ELSE: list}`. A reason that this does not cover is not retried."""

    @property
    def blocks(self) -> tuple[Block, ...]:
        return (self.body, *self.recover.values())


@dataclass(frozen=True, kw_only=True)
class Try(Group):
    handlers: Handlers = field(default_factory=dict)
    cleanup: Block = ()

    @property
    def blocks(self) -> tuple[Block, ...]:
        return (self.body, *self.handlers.values(), self.cleanup)


@dataclass(frozen=True, kw_only=True)
class Repeat(Group):
    """Ends after `times` rounds, or when `test` (the file's `while`) no longer holds."""

    times: Value | None = None
    test: Test | None = None


@dataclass(frozen=True, kw_only=True)
class ForEach(Group):
    lists: Mapping[str, Value]
    """By the variable that takes each item."""
    index: str | None = None
    """The variable that counts the rounds from zero."""


@dataclass(frozen=True, kw_only=True)
class Timeout(Group):
    after: Value


@dataclass(frozen=True, kw_only=True)
class Monitor(Group):
    watch: Block
    """`watchers` tells which of these are tested in every tick. The rest run once."""

    @property
    def blocks(self) -> tuple[Block, ...]:
        return (self.watch, self.body)


@dataclass(frozen=True)
class Choice:
    """One branch of a `priority`. With no `when` it always holds."""

    when: Test | None
    body: Block
    given: document.Node | None = field(default=None, compare=False, repr=False)
    """`when` as the file has it, for drawings."""


@dataclass(frozen=True, kw_only=True)
class Priority(Node):
    """Fails with `NO_BRANCH` when no `when` holds."""

    choices: tuple[Choice, ...]

    @property
    def blocks(self) -> tuple[Block, ...]:
        return tuple(choice.body for choice in self.choices)


@dataclass(frozen=True, kw_only=True)
class If(Node):
    test: Test
    then: Block
    otherwise: Block = ()

    @property
    def blocks(self) -> tuple[Block, ...]:
        return (self.then, self.otherwise)


@dataclass(frozen=True, kw_only=True)
class Set(Node):
    values: Mapping[str, Value]
    """All are computed before any is stored, so `{a: $b, b: $a}` swaps."""


@dataclass(frozen=True, kw_only=True)
class Wait(Node):
    """Has either `duration` (the file's `for`) or `until`."""

    duration: Value | None = None
    until: Test | None = None


@dataclass(frozen=True, kw_only=True)
class Log(Node):
    text: Value


class Succeed(Node):
    """Does nothing, at once."""


@dataclass(frozen=True, kw_only=True)
class Fail(Node):
    reason: str = "failed"
    message: Value = field(default=Constant(""))


@dataclass(frozen=True, kw_only=True)
class Routine:
    """Steps with variables of their own: a file's top level, or one of its subtrees."""

    name: str
    place: Place
    body: Block
    cleanup: Block = ()
    """The file's `finally`."""
    returns: Value | None = None
    result: Kind = field(default_factory=Nothing)
    """The kind of what it returns."""
    description: str = ""


@dataclass(frozen=True, kw_only=True)
class Subtree(Node):
    """The call of a subtree."""

    routine: Routine
    inputs: Mapping[str, Value] = field(default_factory=dict)
    """Every input, defaults included, computed among the caller's variables."""

    @property
    def blocks(self) -> tuple[Block, ...]:
        return (self.routine.body, self.routine.cleanup)


@dataclass(frozen=True, kw_only=True)
class Tree:
    """A file, checked against a cell."""

    root: Routine
    cell: Cell
    inputs: Mapping[str, Any] = field(default_factory=dict)
    """The value of each input, with `--set` applied."""
    declared: Mapping[str, Input] = field(default_factory=dict)
    """What the file says of each input."""
    subtrees: Mapping[str, Routine] = field(default_factory=dict)
    frames: tuple[str, ...] = ()
    """The names of the cell's frames that it uses."""
    preparations: tuple[Preparation, ...] = ()
    time_limit: float | None = None
    """s that a run may take, if the file says so. Its `none` is infinity."""
    heeds_stop: bool = False
    """Whether it reads `$stop_requested`."""

    @property
    def name(self) -> str:
        return self.root.name

    def walk(self) -> Iterator[Node]:
        """Every node, called subtrees included, in file order."""
        for step in (*self.root.body, *self.root.cleanup):
            yield from step.walk()

    def calls(self) -> Iterator[Call]:
        """Every use of a skill, as a step or as a test."""
        for node in self.walk():
            parts = [node, *vars(node).values()]
            if isinstance(node, Priority):
                parts += [choice.when for choice in node.choices]
            yield from (part for part in parts if isinstance(part, Call))
