"""YAML as text with places. What a scalar means is left to whoever knows its type.

Nodes are built from the parser's events rather than by `yaml.compose`, which recurses in C and
so cannot be stopped at a depth or size limit.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

import yaml

from tactree.core.errors import InputError, Place, suggest
from tactree.core.problems import Problems, mistake, quoted

MAX_BYTES = 1_000_000
MAX_DEPTH = 100
"""Lists and mappings inside one another."""
MAX_VALUES = 50_000
"""Keys, values, lists and mappings in one file, with each alias counted in full."""
_CHARACTERS_PER_VALUE = 100
"""A long text counts as several values, or aliases of it could fill the memory."""

_SYNTAX_CURES = {
    "mapping values are not allowed": "check the indentation; put nested keys in {braces} or on "
    'lines of their own, and quote text that has ": " in it',
    "expected ',' or '}'": 'close the "{" or add a comma',
    "expected ',' or ']'": 'close the "[" or add a comma',
    "expected ':'": 'write "key: value", with a space after the colon',
    "nesting depth": f"nothing may be nested more than {MAX_DEPTH} deep",
    "end of stream": "close the quotation mark",
    "cannot start any token": "put the text in quotes",
}


@dataclass(frozen=True, slots=True)
class Scalar:
    place: Place
    text: str
    quoted: bool = False

    @property
    def is_null(self) -> bool:
        return not self.quoted and self.text in ("", "~", "null", "Null", "NULL")


@dataclass(frozen=True, slots=True)
class Items:
    """A list."""

    place: Place
    items: list[Node] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Table:
    """A mapping, in the order of the file."""

    place: Place
    entries: dict[str, Node] = field(default_factory=dict)
    key_places: dict[str, Place] = field(default_factory=dict)

    def without(self, *keys: str) -> Table:
        kept = {key: node for key, node in self.entries.items() if key not in keys}
        return Table(self.place, kept, self.key_places)

    def check_keys(
        self, what: str, valid: Collection[str], required: Collection[str] = (), noun: str = "key"
    ) -> None:
        """Refuse unknown and missing keys. A misspelt key is not also reported as missing."""
        problems, cures = Problems(), []
        for key in self.entries:
            if key not in valid:
                cures.append(suggest(key, valid))
                cause = f"{what} has no {noun} {quoted(key)}"
                problems.add(self.key_places[key], f"{cause}; {cures[-1]}")
        for key in required:
            if key not in self.entries and not any(f'"{key}"' in cure for cure in cures):
                problems.add(self.place, f'{what} needs the {noun} "{key}"; add it')
        problems.raise_any()


Node: TypeAlias = Scalar | Items | Table


def is_null(node: Node) -> bool:
    return isinstance(node, Scalar) and node.is_null


def wrong(node: Node, what: str, needs: str) -> InputError:
    """The error for a node that is not what its place calls for."""
    if isinstance(node, Scalar):
        got = quoted(node.text) if node.text else "nothing"
        if re.match(r"\w+:\w", node.text):
            got += " (a colon needs a space after it)"
    else:
        got = f"a list of {len(node.items)}" if isinstance(node, Items) else "a mapping"
        texts = [item.text for item in getattr(node, "items", ()) if isinstance(item, Scalar)]
        if any(a.lstrip("+-").isdigit() and b[:1].isdigit() for a, b in pairwise(texts)):
            got += " (a comma starts a new item; decimals take a point, as in 1.5)"
    return mistake(node.place, f"{what} needs {needs}; got {got}")


def as_table(node: Node, what: str) -> Table:
    """The node as a mapping. A key with nothing after it is an empty one."""
    if isinstance(node, Table):
        return node
    if is_null(node):
        return Table(node.place)
    raise wrong(node, what, 'a mapping of "key: value"')


def as_list(node: Node) -> list[Node]:
    """The items of a list. One item may go without the list around it."""
    if isinstance(node, Items):
        return node.items
    return [] if is_null(node) else [node]


def as_text(node: Node, what: str) -> str:
    if isinstance(node, Scalar) and node.text:
        return node.text
    raise wrong(node, what, 'text (in quotes, if it has ": " in it)')


def read_yaml(path: Path | str, problems: Problems | None = None) -> Node:
    """Read a file, as `parse_yaml` reads text."""
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        message = f"cannot read this file ({error.strerror}); check the path"
        raise mistake(Place(str(path)), message) from None
    return parse_yaml(data, str(path), problems)


def parse_yaml(text: str | bytes, name: str, problems: Problems | None = None) -> Node:
    """Parse one document, or raise `InputError`.

    Mistakes that leave the rest readable, such as a duplicate key, go to `problems` if it is given.
    """
    data = text.encode(errors="replace") if isinstance(text, str) else text
    if len(data) > MAX_BYTES:
        raise mistake(Place(name), f"the file is larger than {MAX_BYTES:,} bytes; split it up")
    found = problems or Problems()
    try:
        root = _Builder(yaml.parse(data, Loader=yaml.CBaseLoader), name, found).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, data, name) from None
    except yaml.reader.ReaderError as error:
        place = Place(name, data.count(b"\n", 0, error.position) + 1)
        raise mistake(place, f"this is not text ({error.reason}); save the file as UTF-8") from None
    if problems is None:
        found.raise_any()
    return root


def _syntax_error(error: yaml.MarkedYAMLError, data: bytes, name: str) -> InputError:
    cause, mark = error.problem or "", error.problem_mark
    if error.context_mark and re.search("flow (seq|map)|quoted|simple key", error.context or ""):
        mark = error.context_mark  # What was left open tells more than where the parser gave up.
    place = _place(name, mark)
    lines = data.splitlines()[: place.line]
    for number, line in list(enumerate(lines, 1))[-2:]:
        if re.search(rb"(^ *|:|-)\xc2\xa0", line):
            return mistake(Place(name, number), "this line has a no-break space; retype its spaces")
    if lines and lines[-1].startswith(b"```"):
        return mistake(place, "this line is Markdown's fence round the YAML; delete it")
    if lines and re.match(rb" *\t", lines[-1]):
        return mistake(place, "this line is indented with a tab; indent with spaces")
    if lines and re.search(rb"\$\{", lines[-1]):
        return mistake(place, 'this line has "${"; write a variable as "$name", with no braces')
    if lines and re.search(rb"\d *\] *[a-zA-Z]", lines[-1]):
        return mistake(place, 'a unit cannot follow a list; write "[400 mm, 0 mm, 200 mm]"')
    cures = (cure for symptom, cure in _SYNTAX_CURES.items() if symptom in cause)
    return mistake(place, f"bad YAML ({cause}); {next(cures, 'check the indentation')}")


def _word_processed(text: str) -> str | None:
    """What is wrong with unquoted text that starts with a look-alike of YAML's own signs."""
    if text[:1].isspace():
        return "this line has a no-break space; retype its spaces"
    if text.startswith(tuple("“”„‘’‚«»")):
        return f'{text[0]} is a typographic quotation mark; retype it and its partner as "'
    if text.startswith(tuple("–—‑")):
        return f'{text[0]} is a typographic dash; retype it as "-"'
    return None


def _place(name: str, mark: Any) -> Place:
    return Place(name, mark.line + 1, mark.column + 1)


class _Builder:
    def __init__(self, events: Iterator[Any], name: str, problems: Problems) -> None:
        self._events, self._name, self._problems = events, name, problems
        self._anchors: dict[str, tuple[Node, int, int]] = {}
        """Each finished anchor's node, with the number of values in it and its height."""
        self._count = self._deepest = 0

    def document(self) -> Node:
        root: Node | None = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                node = self._node(event, 1)
                if root is not None and not is_null(node):
                    raise mistake(node.place, 'a file holds one document; remove the "---" above')
                root = root or node
        return root or Scalar(Place(self._name), "")

    def _node(self, event: Any, depth: int) -> Node:
        place = _place(self._name, event.start_mark)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event.anchor or "", place, depth)
        count, deepest, self._deepest = self._count, self._deepest, 0
        self._grow(place, 1 + len(getattr(event, "value", "")) // _CHARACTERS_PER_VALUE, depth)
        if event.tag:
            raise mistake(place, f"YAML tags are not read; remove {quoted(event.tag)} or quote it")
        node: Node
        if isinstance(event, yaml.ScalarEvent):
            if not event.style and (cause := _word_processed(event.value)):
                raise mistake(place, cause)
            node = Scalar(place, event.value.strip(), bool(event.style))
        else:
            children = []
            while not isinstance(inner := next(self._events), yaml.CollectionEndEvent):
                children.append(self._node(inner, depth + 1))
            is_list = isinstance(event, yaml.SequenceStartEvent)
            node = Items(place, children) if is_list else self._table(place, children)
        if event.anchor:
            self._anchors[event.anchor] = node, self._count - count, self._deepest - depth
        self._deepest = max(self._deepest, deepest)
        return node

    def _alias(self, anchor: str, place: Place, depth: int) -> Node:
        if anchor not in self._anchors:
            raise mistake(place, f"*{anchor} must come after the end of &{anchor}; define it above")
        node, count, height = self._anchors[anchor]
        self._grow(place, count, depth + height)
        return node

    def _grow(self, place: Place, count: int, depth: int) -> None:
        self._count += count
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise mistake(place, f"this is nested more than {MAX_DEPTH} deep; flatten it")
        if self._count > MAX_VALUES:
            cause = f"the file has more than {MAX_VALUES:,} values, with its aliases expanded"
            raise mistake(place, f"{cause}; split it up")

    def _table(self, place: Place, children: list[Node]) -> Table:
        table, merged = Table(place), []
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key, Scalar):
                self._problems.add(key.place, "a key must be a name; remove the extra brackets")
            elif key.text == "<<":
                merged += [as_table(item, "<<") for item in as_list(value)]
            elif not (is_null(value) and self._mend(table, key)):
                self._enter(table, key, value)
        for other in merged:
            for name, value in other.entries.items():
                table.entries.setdefault(name, value)
                table.key_places.setdefault(name, other.key_places[name])
        return table

    def _enter(self, table: Table, key: Scalar, value: Node) -> None:
        if first := table.key_places.get(key.text):
            cause = f"the key {quoted(key.text)} is already given on line {first.line}"
            self._problems.add(key.place, f'{cause}; remove one, or start each step with "- "')
        else:
            table.entries[key.text], table.key_places[key.text] = value, key.place

    def _mend(self, table: Table, key: Scalar) -> bool:
        """Report `{f:5}` and `{f: 1,5}`, where YAML sees a key without a value.

        What was meant goes into the table, so that the slip causes no further messages.
        """
        name, colon, rest = key.text.partition(":")
        if colon and rest:
            self._problems.add(key.place, f'a colon needs a space after it; write "{name}: {rest}"')
            self._enter(table, replace(key, text=name), replace(key, text=rest))
            return True
        last = next(reversed(table.entries), "")
        before = table.entries.get(last)
        if isinstance(before, Scalar) and before.text[-1:].isdigit() and key.text[:1].isdigit():
            typed, meant = f"{before.text},{key.text}", f"{before.text}.{key.text}"
            self._problems.add(before.place, f"{last} has {decimal_comma(typed)}")
            table.entries[last] = replace(before, text=meant)
            return True
        return False


def decimal_comma(text: str) -> str:
    """The cause and the cure of a number such as `1,5 mm`."""
    cure = f"write {quoted(text.replace(',', '.', 1))}"
    if re.search(r"\d,\d{3}\b", text):
        cure += f" or {quoted(text.replace(',', ''))}, whichever you mean"
    return f"a comma in the number {quoted(text)}; {cure}"
