"""The variables of a tree or of one subtree, as far as the file has been read."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field

from tactree.core import kinds
from tactree.core.document import Items, Node, Scalar, Table
from tactree.core.errors import InputError, Place, suggest
from tactree.core.inputs import check_name
from tactree.core.kinds import Kind
from tactree.core.problems import Problems, mistake
from tactree.core.terms import Computed, Constant, Scope, Term, variable
from tactree.core.values import widened
from tactree.trees import plan
from tactree.trees.flow import Flow, Read

_STOP_REQUESTED = Computed(kinds.Flag(), lambda context: context.stop_requested())


@dataclass
class _Variable:
    kind: Kind
    place: Place
    bit: int
    """Zero for an input, which has a value from the start."""
    spent: bool = False
    """Whether it belonged to a loop that has ended, so that another loop may take its name."""


@dataclass
class Usage:
    """What a tree and its subtrees read of the built-in variables."""

    frames: set[str] = field(default_factory=set)
    stop: bool = False


class Variables(Scope):
    """Gives each `$name` its type, and notes each read for the check of reads before writes."""

    def __init__(self, of_cell: Mapping[str, Constant] | None, usage: Usage) -> None:
        """`of_cell` has `$frames` and its like, unless the cell could not be read."""
        super().__init__({**(of_cell or {}), "stop_requested": _STOP_REQUESTED})
        self._frames, self._usage = (of_cell or {}).get("frames"), usage
        self.fixed: Mapping[str, Constant] = {}
        """The inputs whose values are known and that nothing overwrites."""
        self.doubtful = set() if of_cell else {"frames", "postures"}
        """Names that something unreadable may write. Using one is no further mistake."""
        self.writes: Mapping[str, int] = {}
        """In how many places each name is written."""
        self.looping: set[str] = set()
        """The variables of the loops round the node that is being read."""
        self.used: set[str] = set()
        self.assigned: dict[str, Place] = {}
        """The names that `set` writes."""
        self._variables: dict[str, _Variable] = {}
        self._bits = 0
        self._reads: list[Read] = []
        self._strays: list[tuple[str, Place]] = []

    def read(self, name: str, place: Place) -> Term:
        self.used.add(name)
        if known := self.names.get(name) or self.fixed.get(name):
            return known
        if name in self.doubtful:
            raise InputError()
        if name not in self._variables:
            self._strays.append((name, place))
            raise InputError()
        found = self._variables[name]
        if found.bit:
            self._reads.append(Read(found.bit, name, place))
        return variable(name, found.kind, place)

    def mention(self, name: str, fields: list[str]) -> None:
        if name == "frames" and self._frames:
            self._usage.frames.update(fields[:1] or self._frames.value)
        self._usage.stop |= name == "stop_requested"

    def tool_pose(self, place: Place) -> Term:
        return Computed(kinds.POSE, lambda context: context.tool_pose())

    def kind(self, name: str) -> Kind | None:
        found = self._variables.get(name)
        return found.kind if found and not found.spent else None

    def add_input(self, name: str, kind: Kind, place: Place) -> None:
        self._variables[name] = _Variable(kind, place, 0)

    def write(self, name: str, kind: Kind, place: Place, choices: tuple[str, ...] = ()) -> int:
        """Note a write, and give the variable's bit. A variable keeps the type of its first.

        `choices` are the only words that this write can store. They bind if it is the only one.
        """
        found = self._variables.get(check_name(name, place))
        if found is None or (found.spent and not found.kind.accepts(kind)):
            kept = kinds.Text(choices) if choices and self.writes.get(name) == 1 else widened(kind)
            found = self._variables[name] = _Variable(kept, place, 1 << self._bits)
            self._bits += 1
        elif not found.kind.accepts(kind):
            self.doubtful.add(name)
            cause = f"${name} is {found.kind} since line {found.place.line}, and this is {kind}"
            raise mistake(place, f"{cause}; use another name")
        found.spent = False
        return found.bit

    def release(self, name: str) -> None:
        """Let a later write give a loop's variable another type."""
        if name in self._variables:
            self._variables[name].spent = True

    def take_reads(self) -> Flow:
        """The reads since the last call."""
        reads, self._reads = self._reads, []
        return Flow(reads)

    @contextmanager
    def handling(self, reasons: tuple[str, ...]) -> Iterator[None]:
        """Make `$failure` visible. With no `reasons`, it may have any."""
        fields = {"reason": kinds.Text(reasons), "message": kinds.Text(), "node": kinds.Text()}
        outer, kind = self.names, kinds.Namespace(fields, "$failure has no field")
        self.names = {**outer, "failure": Computed(kind, lambda c: c.variables["failure"])}
        yield
        self.names = outer

    @contextmanager
    def ruled_out(self, is_so: bool) -> Iterator[None]:
        """Where the inputs rule a branch out, their values need not suit the nodes in it."""
        fixed = self.fixed
        self.fixed = {} if is_so else fixed
        yield
        self.fixed = fixed

    def report(self, whole: Flow, problems: Problems) -> None:
        """Once everything is read: the names that do not exist, or may not have a value yet."""
        early = [(read.name, read.place) for read in whole.reads]
        # With no other mistake, a doubt has come from a stray itself, as in "set: {n: $n + 1}".
        excused = self.doubtful if problems.found else set()
        for name, place in early + self._strays:
            if name in excused:
                continue
            if name == "failure":
                cause, cure = "$failure is not visible here", 'use it under "except" or "recover"'
            elif found := self._variables.get(name):
                cause = f"${name} may be read before it is set (on line {found.place.line})"
                cure = 'set it on every path to here, or give it a first value with "set"'
            else:
                cause = f"there is no variable ${name}"
                cure = suggest(name, [*self._variables, *self.names])
                if not cure.startswith("did"):
                    cure = 'declare it under "inputs", or write it first with "set" or "as"'
            problems.add(place, f"{cause}; {cure}")


def written_in(node: Node) -> Iterator[str]:
    """Every name that the YAML under `node` could write, whether or not it is well-formed."""
    if isinstance(node, Items):
        for item in node.items:
            yield from written_in(item)
    elif isinstance(node, Table):
        for key, value in node.entries.items():
            if key in ("as", "index") and isinstance(value, Scalar):
                yield value.text.removeprefix("$")
            elif key in ("set", "in") and isinstance(value, Table):
                yield from (name.removeprefix("$") for name in value.entries)
            yield from written_in(value)


def as_value(term: Term) -> plan.Value:
    if isinstance(term, Computed):
        return term.compute
    if isinstance(term.value, list | dict):  # A skill may change these, and runs share nothing.
        return lambda context: deepcopy(term.value)
    return plan.Constant(term.value)
