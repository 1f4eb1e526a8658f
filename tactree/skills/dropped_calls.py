"""Finding, in a skill's source, a call of a plain `async def` that nothing awaits.

The ledger catches such a call when the skill next yields. This catches the common kind before the
first step, so that nothing has moved and a loop around it cannot spin for ever.
"""

import ast
import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from types import CodeType
from typing import Any

from tactree.skills.signature import is_shipped


@lru_cache(maxsize=1024)
def dropped_call(function: Callable[..., Any]) -> str | None:
    """The name of one such call in `function`, or in the helpers and skills that it calls."""
    queue = [function]
    for caller in queue:
        if is_shipped(caller):
            continue
        for call, callee, dropped in _calls(inspect.unwrap(caller)):
            if dropped and inspect.iscoroutinefunction(callee):
                return ast.unparse(call.func)
            if inspect.iscoroutinefunction(inspect.unwrap(callee)) and callee not in queue:
                queue.append(callee)
    return None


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
