"""Reading a function's signature and docstring as a skill's devices, ports and result."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from tactree.core.errors import InputError, Place, Problem
from tactree.hal.device import Actuator, Device

RESERVED = ("name", "as")
"""Keys that every node takes, and so no port may."""


@dataclass(frozen=True)
class Need:
    """A device that a skill asks for."""

    name: str
    kind: type[Device]
    claims: bool
    """Whether the skill is the device's only owner while it runs."""
    optional: bool = False
    """Typed `Kind | None`: the skill gets None where the cell has no such device, or lost it."""


@dataclass(frozen=True)
class Port:
    """A value that a tree gives to a skill."""

    name: str
    annotation: Any
    """As written, with its `Annotated` marks."""
    required: bool
    default: Any = None
    doc: str = ""


@dataclass(frozen=True)
class Signature:
    devices: tuple[Need, ...]
    ports: dict[str, Port]
    result: Any


def place_of(function: Callable[..., Any]) -> Place:
    code = inspect.unwrap(function).__code__
    return Place(code.co_filename, code.co_firstlineno)


def is_shipped(function: Callable[..., Any]) -> bool:
    """Whether it is tactree's own, where mypy has found the slips that others are checked for."""
    return (function.__module__ or "").startswith("tactree.")


def refusal(function: Callable[..., Any], *messages: str) -> InputError:
    """The error for a function that cannot be a skill."""
    place = place_of(function)
    return InputError(*(Problem(place, f"{function.__name__}: {text}") for text in messages))


def read_signature(function: Callable[..., Any]) -> Signature:
    """Raises `InputError` with everything that is wrong with the parameters."""
    try:
        hints = get_type_hints(function, include_extras=True)
    except NameError as error:
        raise refusal(function, f"in its annotations, {error}; import it at the top") from None
    result = hints.get("return", NoneType)
    commands = inspect.iscoroutinefunction(function) or result is not bool
    docs = _port_docs(inspect.getdoc(function) or "")
    devices, ports, problems = [], {}, []
    for name, parameter in inspect.signature(function).parameters.items():
        kind, optional = _device_kind(hints.get(name))
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            problems.append(f'a tree cannot fill "{parameter}"; name each device and port')
        elif name not in hints:
            problems.append(
                f'"{name}" has no type; write a device as "arm: Arm", a port as "depth: Length"'
            )
        elif parameter.kind is not parameter.KEYWORD_ONLY:
            if kind is None:
                problems.append(f'"{name}" is not a device; to make it a port, put "*," before it')
            else:
                devices.append(Need(name, kind, commands and issubclass(kind, Actuator), optional))
        elif kind is not None:
            problems.append(f'"{name}" is a device; move it before the "*"')
        elif name in RESERVED:
            problems.append(f'every node has the key "{name}"; call the port something else')
        else:
            required = parameter.default is parameter.empty
            default = None if required else parameter.default
            ports[name] = Port(name, hints[name], required, default, docs.get(name, ""))
    if problems:
        raise refusal(function, *problems)
    return Signature(tuple(devices), ports, result)


def alternatives(annotation: Any) -> tuple[Any, ...]:
    """The members of a union, or else the annotation alone."""
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def _device_kind(annotation: Any) -> tuple[type[Device] | None, bool]:
    members = alternatives(annotation)
    kinds = [member for member in members if member is not NoneType]
    if len(kinds) == 1 and isinstance(kinds[0], type) and issubclass(kinds[0], Device):
        return kinds[0], NoneType in members
    return None, False


def _port_docs(docstring: str) -> dict[str, str]:
    """The entries of a Google-style `Args:` section, each on one line."""
    section = re.search(r"^Args:\n((?:(?: .*)?(?:\n|$))+)", docstring, re.MULTILINE)
    body = inspect.cleandoc("\n" + section[1]) if section else ""
    entries = re.findall(r"^(\w+)(?: \(.*?\))?:(.*(?:\n .*)*)", body, re.MULTILINE)
    return {name: " ".join(text.split()) for name, text in entries}
