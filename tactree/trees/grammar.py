"""The nodes of the tree language, as data. The reader follows this table, and so can a schema."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Annotated, NamedTuple

from tactree.core.annotations import kind_of
from tactree.core.kinds import Kind
from tactree.core.quantities import Duration, NonNegative, Positive, Range
from tactree.trees import plan

ROUTINE_KEYS = ("description", "inputs", "do", "finally", "returns")
FILE_KEYS = (*ROUTINE_KEYS, "cell", "time_limit", "include", "subtrees")
CHOICE_KEYS = ("when", "do")


class Slot(Enum):
    """What a key holds, when that is not a plain value."""

    STEPS = "a list of nodes, run in order"
    BRANCHES = "a list of nodes"
    TEST = "an expression or a condition"
    HANDLERS = "a list of nodes, or one for each failure reason"
    CHOICES = 'a list of "when" and "do"'
    LISTS = "a list for each variable"
    ASSIGNMENTS = "a value for each variable"
    COUNTER = "the name of a variable"
    REASON = "a failure reason"
    TEXT = "text, in which $names are filled in"


class Part(NamedTuple):
    """One key of a node."""

    holds: Slot | Kind
    field: str
    """Where the node's class in `plan` keeps it."""
    required: bool = False


@dataclass(frozen=True)
class Form:
    """One kind of node."""

    node: type[plan.Node]
    summary: str
    parts: Mapping[str, Part] = field(default_factory=dict)
    """By key, in the order in which they run."""
    short: str | None = None
    """The key that is meant when the node is given something other than a mapping."""
    one_of: tuple[str, ...] = ()
    """Keys of which exactly one is given."""


_DO = {"do": Part(Slot.STEPS, "body", required=True)}
_BRANCHES = {"do": Part(Slot.BRANCHES, "body", required=True)}

FORMS = {
    "sequence": Form(plan.Sequence, "In order, until one fails.", _DO, "do"),
    "fallback": Form(plan.Fallback, "In order, until one succeeds.", _BRANCHES, "do"),
    "parallel": Form(plan.Parallel, "Together, until all succeed or one fails.", _BRANCHES, "do"),
    "race": Form(plan.Race, "Together, until the first ends.", _BRANCHES, "do"),
    "invert": Form(plan.Invert, "Swaps success and failure.", _DO, "do"),
    "optional": Form(plan.Optional, "Turns failure into success.", _DO, "do"),
    "retry": Form(
        plan.Retry,
        "Tries again after a failure, with recovery in between.",
        {
            "attempts": Part(kind_of(Annotated[int, Range(min=1)]), "attempts", required=True),
            **_DO,
            "recover": Part(Slot.HANDLERS, "recover"),
        },
    ),
    "try": Form(
        plan.Try,
        "Handles failures by their reason, and cleans up.",
        {**_DO, "except": Part(Slot.HANDLERS, "handlers"), "finally": Part(Slot.STEPS, "cleanup")},
    ),
    "repeat": Form(
        plan.Repeat,
        "Runs a number of times, or while a test holds.",
        {
            "times": Part(kind_of(NonNegative[int]), "times"),
            "while": Part(Slot.TEST, "test"),
            **_DO,
        },
        one_of=("times", "while"),
    ),
    "for_each": Form(
        plan.ForEach,
        "Walks one or more lists in step.",
        {
            "in": Part(Slot.LISTS, "lists", required=True),
            "index": Part(Slot.COUNTER, "index"),
            **_DO,
        },
    ),
    "timeout": Form(
        plan.Timeout,
        "Halts its steps and fails when the time is up.",
        {"after": Part(kind_of(Positive[Duration]), "after", required=True), **_DO},
    ),
    "monitor": Form(
        plan.Monitor,
        "Halts its steps and fails as soon as something that it watches fails.",
        {"watch": Part(Slot.BRANCHES, "watch", required=True), **_DO},
    ),
    "priority": Form(
        plan.Priority,
        "Runs the first branch whose test holds, checked every tick.",
        {"do": Part(Slot.CHOICES, "choices", required=True)},
        "do",
    ),
    "if": Form(
        plan.If,
        "Decides once between two lists of steps.",
        {
            "test": Part(Slot.TEST, "test", required=True),
            "then": Part(Slot.STEPS, "then", required=True),
            "else": Part(Slot.STEPS, "otherwise"),
        },
    ),
    "set": Form(
        plan.Set, "Sets variables.", {"set": Part(Slot.ASSIGNMENTS, "values", True)}, "set"
    ),
    "wait": Form(
        plan.Wait,
        "Waits for a time, or until a test holds.",
        {
            "for": Part(kind_of(NonNegative[Duration]), "duration"),
            "until": Part(Slot.TEST, "until"),
        },
        "for",
        one_of=("for", "until"),
    ),
    "log": Form(plan.Log, "Writes a line.", {"message": Part(Slot.TEXT, "text", True)}, "message"),
    "succeed": Form(plan.Succeed, "Succeeds at once."),
    "fail": Form(
        plan.Fail,
        "Fails at once.",
        {"reason": Part(Slot.REASON, "reason"), "message": Part(Slot.TEXT, "message")},
        "reason",
    ),
}


def owners_of(key: str) -> list[str]:
    """All that takes this key, in words."""
    owners = ["the file's top level"] if key in FILE_KEYS else []
    owners += ["a subtree"] if key in ROUTINE_KEYS else []
    owners += ["a branch of priority"] if key in CHOICE_KEYS else []
    nodes = [f'"{word}"' for word, form in FORMS.items() if key in form.parts]
    return owners + (["a node that has steps"] if key in _DO else nodes)
