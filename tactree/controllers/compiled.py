"""How kernels are compiled. Only kernel modules import this one, since it imports Numba.

Numba's plain `njit` and `register_jitable` would give the same numbers. But they make machine code
of every helper, with all that it calls, and load the whole compiler just to read a cached kernel.
That adds half to the wait for the first run, and a third to that for every later one. Doing without
takes Numba's internals, so `pyproject.toml` caps its version.
"""

import inspect
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial, wraps
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

from numba import njit, typeof, types
from numba.core import caching, codegen, compiler
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.extending import lower_builtin, type_callable

from tactree.core import rotations
from tactree.core.collector import collector_paused

Record: TypeAlias = Any
"""One element of a structured array. Compiled code reads its fields as attributes."""

_Function = TypeVar("_Function", bound=Callable[..., Any])

_LAWS = {*Path(__file__).parent.glob("*.py"), Path(rotations.__file__)}
_helpers: list[Callable[..., Any]] = []


def kernel(function: _Function, *, allocates: bool = True) -> _Function:
    """Compile a function that Python calls, and cache it on disk where that is possible."""
    function.__qualname__ += f"_{_edition(function):08x}"
    options = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": allocates}
    compiled = njit(function, pipeline_class=_Compiler, **options)
    with suppress(RuntimeError):  # Neither the package's folder nor the user's can be written.
        compiled._cache = _Cache(function, allocates)
    return cast(_Function, compiled)


def lean_kernel(function: _Function) -> _Function:
    """A kernel that makes no array. It is quicker to load, and to call."""
    return kernel(function, allocates=False)


def bound(kernel: Any, *arguments: object) -> Callable[[], Any]:
    """For a kernel that always gets the same types. Looking at them takes a quarter of a call."""
    if not kernel.overloads:
        kernel.compile(tuple(map(typeof, arguments)))
    (compiled,) = kernel.overloads.values()
    return partial(compiled.entry_point, *arguments)


def helper(function: _Function) -> _Function:
    """Let kernels call a function, with all its arguments and by position.

    It allocates nothing, so it needs no reference counting.
    """
    _helpers.append(function)

    @wraps(function)
    def result_of(*kinds: Any) -> Any:
        return _translated(function, *map(_plain, kinds)).signature.return_type

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        callee = _translated(function, *map(_plain, signature.args))
        context.add_linking_libs([callee.library])
        return context.call_internal(builder, callee.fndesc, callee.signature, values)

    type_callable(function)(lambda _: result_of)
    lower_builtin(function, types.VarArg(types.Any))(call)
    return function


def _edition(function: Callable[..., Any]) -> int:
    """A checksum of the control laws, and of the helpers and numbers that a kernel's file imports.

    Numba's cache notices a change to the kernel's own file only, and would go on running an old
    law after an upgrade. With this in the cache's name, it does not.
    """
    known = list(function.__globals__.values())
    borrowed = {Path(inspect.getfile(it)) for it in known if callable(it) and it in _helpers}
    numbers = [it for it in known if isinstance(it, int | float)]
    sources = sorted(source.read_bytes() for source in _LAWS | borrowed)
    return zlib.crc32(b"".join(sources) + repr(numbers).encode())


def _plain(kind: Any) -> Any:
    """A record's field is laid out like any other array, so one translation serves all shapes."""
    if isinstance(kind, types.NestedArray):
        return types.Array(kind.dtype, kind.ndim, "C")
    return types.unliteral(kind)


@cache
def _translated(function: Callable[..., Any], *kinds: Any) -> Any:
    """A helper in LLVM's intermediate form, for arguments of these types."""
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.error_model, flags.nrt = "numpy", False
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = _Fragment(target.codegen(), function.__name__)
    return compiler.compile_extra(typing, target, function, kinds, None, flags, {}, library)


class _Fragment(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Code that is only linked into kernels, to be optimised and assembled there, once."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Compiler(compiler.Compiler):  # type: ignore[misc]
    @collector_paused()
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        return super().compile_extra(function)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], allocates: bool) -> None:
        super().__init__(function)
        self._allocates = allocates

    def load_overload(self, signature: Any, target: Any) -> Any:
        if self._allocates:
            rtsys.initialize(target)  # Of all that compiling takes, running takes only this.
        return self._load_overload(signature, target)

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):  # A full disk must not stop a run.
            super().save_overload(signature, result)
