"""The JSON Schema of tree files, from the grammar and the skills' signatures."""

from collections.abc import Iterable, Mapping
from typing import Any

from tactree.cells.schema import cell_name
from tactree.core import kinds
from tactree.core.annotations import kind_of
from tactree.core.schema import (
    NAME,
    NULL,
    TEXT,
    Definitions,
    Schema,
    Values,
    any_of,
    described,
    list_of,
    mapping,
    mapping_of,
)
from tactree.skills.model import Port, Skill
from tactree.skills.signature import RESERVED
from tactree.trees.grammar import FILE_KEYS, FORMS, ROUTINE_KEYS, Form, Part, Slot

_RESERVED = {
    "name": described(TEXT, "The node's label in events and reports."),
    "as": described(NAME, "The variable that takes the node's result."),
}
_DOCS = {
    "description": "A sentence that says what this does.",
    "do": "The steps, in order.",
    "finally": "Steps that run after do, whether it succeeded, failed or was halted.",
    "returns": "The result, computed when do has succeeded.",
    "cell": "Where it runs unless --cell says otherwise: a shipped cell, or a relative path.",
    "time_limit": "How long a run may take unless --time-limit says otherwise, as in 30 min. "
    "With none, a real robot has no limit.",
    "include": "Files, relative to this one, whose subtrees are added.",
    "subtrees": "Named routines, called like skills. Each has its own variables.",
}


def tree_schema(skills: Mapping[str, Skill[..., Any]]) -> Schema:
    """In a file that defines or includes subtrees, any unknown word may be the call of one."""
    definitions = Definitions()
    values = Values(definitions)
    root = {
        "type": "object",
        "if": any_of({"required": ["subtrees"]}, {"required": ["include"]}),
        "then": _Language(definitions, values, skills, has_subtrees=True).file(),
        "else": _Language(definitions, values, skills, has_subtrees=False).file(),
    }
    return definitions.document("tactree tree", root)


class _Language:
    def __init__(
        self,
        definitions: Definitions,
        values: Values,
        skills: Mapping[str, Skill[..., Any]],
        *,
        has_subtrees: bool,
    ) -> None:
        self._definitions, self._values, self._skills = definitions, values, skills
        self._has_subtrees = has_subtrees

    def file(self) -> Schema:
        """A file that is only there to be included needs no steps of its own."""
        routine = {
            "description": any_of(TEXT, NULL),
            "inputs": self._definitions.refer("inputs", self._values.inputs),
            "do": self._steps(at_least_one=True),
            "finally": self._steps(),
            "returns": {},
        }
        subtree = any_of(_keys(routine, ROUTINE_KEYS, ["do"]), list_of(self._step()))
        whole = routine | {
            "cell": cell_name(),
            "time_limit": TEXT,
            "include": any_of(list_of(TEXT), TEXT, NULL),
            "subtrees": any_of(mapping_of(subtree), NULL),
        }
        return _keys(whole, FILE_KEYS, [] if self._has_subtrees else ["do"])

    def _steps(self, *, at_least_one: bool = False) -> Schema:
        if at_least_one:
            return {"allOf": [self._step()], "minItems": 1}
        return any_of(self._step(), NULL)

    def _step(self) -> Schema:
        """A node, or a list of them."""
        name = "step-or-subtree" if self._has_subtrees else "step"
        return self._definitions.refer(name, self._any_step)

    def _any_step(self) -> Schema:
        words = {word: described(self._form(form), form.summary) for word, form in FORMS.items()}
        words |= {name: self._call(skill) for name, skill in self._skills.items()}
        bare = [word for word, form in FORMS.items() if _needs_nothing(form)]
        bare += [name for name, skill in self._skills.items() if _needs_no_port(skill)]
        node, names = _one_node(words), [_one_word(words, bare)]
        if self._has_subtrees:
            node["additionalProperties"] = {"type": ["object", "null"]}
            names.append({"type": "string", "not": {"enum": list(words)}})
        return any_of(node, *names, list_of(self._step()))

    def _form(self, form: Form) -> Schema:
        parts = {key: self._part(part) for key, part in form.parts.items()}
        if form.short and form.parts[form.short].holds is Slot.ASSIGNMENTS:
            return parts[form.short]
        required = [key for key, part in form.parts.items() if part.required]
        options = [_ports(parts, required, [form.one_of] if form.one_of else [])]
        if form.short:
            options.append({"allOf": [parts[form.short]], "not": {"type": ["object", "null"]}})
        return any_of(*options, *([NULL] if _needs_nothing(form) else []))

    def _part(self, part: Part) -> Schema:
        if not isinstance(part.holds, Slot):
            return self._values.key(part.holds)
        return described(self._slot(part.holds), f"Takes {part.holds.value}.")

    def _slot(self, slot: Slot) -> Schema:
        match slot:
            case Slot.STEPS | Slot.BRANCHES:
                return self._steps(at_least_one=slot is Slot.BRANCHES)
            case Slot.TEST:
                return self._definitions.refer("test", self._test)
            case Slot.HANDLERS:
                for_any_reason = {"allOf": [self._steps()], "not": {"type": "object"}}
                return any_of(for_any_reason, mapping_of(self._steps()))
            case Slot.CHOICES:
                keys = {"when": self._part(Part(Slot.TEST, "when")), "do": self._steps()}
                choice = mapping(keys, ["do"])
                return any_of(list_of(choice) | {"minItems": 1}, choice)
            case Slot.LISTS | Slot.ASSIGNMENTS:
                return {"type": "object", "minProperties": 1, "propertyNames": NAME}
            case Slot.COUNTER:
                return NAME
            case Slot.REASON:
                return TEXT | {"pattern": r"^\S+$"}
            case Slot.TEXT:
                return TEXT

    def _test(self) -> Schema:
        conditions = {name: skill for name, skill in self._skills.items() if skill.is_condition}
        words = {name: self._call(skill) for name, skill in conditions.items()}
        bare = [name for name, skill in conditions.items() if _needs_no_port(skill)]
        return any_of(self._values.of(kinds.Flag()), _one_node(words), _one_word(words, bare))

    def _call(self, skill: Skill[..., Any]) -> Schema:
        def ports() -> Schema:
            keys = {name: self._port(port) for name, port in skill.ports.items()}
            for need in skill.devices:
                keys[need.name] = described(TEXT, "Which device, in a cell that has several.")
            required = [name for name, port in skill.ports.items() if port.required]
            given = _ports(keys, required, skill.one_of)
            return any_of(given, NULL) if _needs_no_port(skill) else given

        fails = f"\n\nFails with {', '.join(skill.fails)}." if skill.fails else ""
        reference = self._definitions.refer(f"skill-{skill.name}", ports)
        return described(reference, (skill.summary + fails).strip() or skill.name)

    def _port(self, port: Port) -> Schema:
        kind = kind_of(port.annotation)
        default = "" if port.default is None else f" By default, {kind.show(port.default)}."
        return self._values.key(kind, port.doc + default)


def _keys(schemas: Mapping[str, Schema], keys: Iterable[str], required: Iterable[str]) -> Schema:
    return mapping({key: described(schemas[key], _DOCS.get(key, "")) for key in keys}, required)


def _ports(
    keys: Mapping[str, Schema], required: Iterable[str], groups: Iterable[Iterable[str]]
) -> Schema:
    """What follows a node's word. Of each group, exactly one key has a value."""
    choices = [
        {"oneOf": [{"required": [key], "properties": {key: {"not": NULL}}} for key in group]}
        for group in groups
    ]
    return mapping({**keys, **_RESERVED}, required) | ({"allOf": choices} if choices else {})


def _one_node(words: Mapping[str, Schema]) -> Schema:
    """A mapping with one word. The keys that every node takes may stand beside it."""

    def exactly(count: int) -> Schema:
        return {"minProperties": count, "maxProperties": count}

    with_one = any_of(*({"required": [key]} for key in RESERVED))
    return mapping({**words, **_RESERVED}) | {
        "if": {"required": list(RESERVED)},
        "then": exactly(3),
        "else": {"if": with_one, "then": exactly(2), "else": exactly(1)},
    }


def _one_word(words: Mapping[str, Schema], bare: list[str]) -> Schema:
    return {"enum": bare, "enumDescriptions": [words[word]["description"] for word in bare]}


def _needs_nothing(form: Form) -> bool:
    return not (form.one_of or any(part.required for part in form.parts.values()))


def _needs_no_port(skill: Skill[..., Any]) -> bool:
    return not (skill.one_of or any(port.required for port in skill.ports.values()))
