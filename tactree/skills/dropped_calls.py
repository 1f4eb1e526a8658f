"""Finding, in a skill's source, a call that is a whole statement and so does nothing.

That is an `async def` that nothing awaits, a condition whose answer is dropped, or an exception
that is not raised. The ledger also catches the first when the skill next yields. This comes before
the first step, so that nothing has moved and a loop around it cannot spin for ever.
"""

import ast
import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from types import CodeType
from typing import Any

from tactree.core.errors import Abort
from tactree.skills.model import Skill
from tactree.skills.signature import is_shipped, place_of
from tactree.skills.waiting import forgotten_await


@lru_cache(maxsize=1024)
def dropped_call(function: Callable[..., Any]) -> Callable[[], Abort] | None:
    """Makes the abort for one such call in `function`, or in the helpers and skills it awaits."""
    queue = [function]
    for caller in queue:
        if is_shipped(caller):
            continue
        for call, callee, dropped in _calls(inspect.unwrap(caller)):
            if dropped and (abort := _abort_for(caller, ast.unparse(call.func), callee)):
                return abort
            if inspect.iscoroutinefunction(inspect.unwrap(callee)) and callee not in queue:
                queue.append(callee)
    return None


def _abort_for(
    caller: Callable[..., Any], name: str, callee: Callable[..., Any]
) -> Callable[[], Abort] | None:
    if inspect.iscoroutinefunction(callee):
        return partial(forgotten_await, name)
    if isinstance(callee, Skill) and callee.is_condition:
        said = f'drops the answer of {name}(); write "if not {name}(...): raise Failure(...)"'
    elif isinstance(callee, type) and issubclass(callee, BaseException):
        said = f'does not raise its {name}; write "raise {name}(...)"'
    else:
        return None
    return partial(Abort, "no_effect", f"{caller.__name__} ({place_of(caller)}) {said}")


def _calls(function: Callable[..., Any]) -> Iterator[tuple[ast.Call, Callable[..., Any], bool]]:
    """Each call of something defined outside, and whether the call is a whole statement."""
    try:
        code, outside = function.__code__, inspect.getclosurevars(function)
        calls = _written(code)
    except (AttributeError, OSError, SyntaxError, TypeError, ValueError):
        return  # A `partial`, typed at a prompt, or edited since its import.
    local = (*code.co_varnames, *code.co_cellvars)
    names = {k: v for k, v in {**outside.globals, **outside.nonlocals}.items() if k not in local}
    for call, dropped in calls:
        if callable(callee := _resolve(call.func, names)):
            yield call, callee, dropped


@lru_cache(maxsize=1024)
def _written(code: CodeType) -> list[tuple[ast.Call, bool]]:
    """Many skills await the same helpers, whose source is then read once."""
    source = inspect.getsource(code)
    nodes = list(ast.walk(ast.parse(f"if 1:\n{source}" if source[0].isspace() else source)))
    statements = {node.value for node in nodes if isinstance(node, ast.Expr)}
    return [(node, node in statements) for node in nodes if isinstance(node, ast.Call)]


def _resolve(node: ast.expr, names: Mapping[str, object]) -> object:
    if isinstance(node, ast.Attribute) and inspect.ismodule(owner := _resolve(node.value, names)):
        return vars(owner).get(node.attr)
    return names.get(node.id) if isinstance(node, ast.Name) else None
