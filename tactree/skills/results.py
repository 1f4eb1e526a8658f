"""Holding what a skill returns to what its signature promised."""

import sys
from numbers import Integral, Real
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

import numpy as np

from tactree.skills.signature import alternatives

TO_FAIL = 'make it a condition, with a plain "def" and "-> bool", or raise Failure("reason")'
"""The cure for an action that means to fail by returning False."""

_STAND_INS: dict[type, tuple[type, ...]] = {
    bool: (bool, np.bool_),
    int: (Integral,),
    float: (Real,),
}


def fits(value: object, annotation: Any) -> bool:
    """Whether `value` has the annotated type. The items of a collection are not looked at."""
    if len(members := alternatives(annotation)) > 1:
        return any(fits(value, member) for member in members)
    kind, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if kind is Annotated:
        return fits(value, arguments[0])
    if kind is Literal:
        return value in arguments
    if kind in (int, float) and isinstance(value, bool):
        return False
    try:
        return isinstance(value, _STAND_INS.get(kind, kind))
    except TypeError:  # `Any`, a type variable or a protocol: nothing to hold it to.
        return True


def is_answer(annotation: Any) -> bool:
    """Whether the annotation names `bool` or py_trees' `Status`, alone or among other types."""
    if len(members := alternatives(annotation)) > 1:
        return any(map(is_answer, members))
    if get_origin(annotation) is Annotated:
        return is_answer(get_args(annotation)[0])
    if get_origin(annotation) is Literal:
        return any(is_answer(type(value)) for value in get_args(annotation))
    behaviours = sys.modules.get("py_trees.common")  # Loading a tree is spared that import.
    return annotation in _STAND_INS[bool] or bool(behaviours and annotation is behaviours.Status)


def describe(annotation: Any) -> str:
    """An annotation as its author would write it, less the unit."""
    if len(members := alternatives(annotation)) > 1:
        return " | ".join(map(describe, members))
    if get_origin(annotation) is Annotated:
        return describe(get_args(annotation)[0])
    return "None" if annotation is NoneType else getattr(annotation, "__name__", str(annotation))
