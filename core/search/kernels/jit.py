"""What the kernels need of numba. With NUMBA_DISABLE_JIT=1 they run as plain Python, to the same results."""

import contextlib
import functools
import hashlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import intrinsic

from kifu.core.search.kernels.cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])
# No kernel allocates, so numba need not count references, which would cost as much as the search.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy"}
_IS_OFF = numba.config.DISABLE_JIT
INT = numba.int64


def helper(function: F) -> F:
    """Compiled into the kernels that call it."""
    return cast(
        F, numba.njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)(_stamped(function))
    )


def kernel(result: Any, *arguments: Any) -> Callable[[F], F]:
    """Compiled at import and cached on disk. The cache of a recursive function is safe only with a signature."""

    def compile_now(function: F) -> F:
        if _IS_OFF:
            return function
        compiled = numba.njit(**_OPTIONS)(_stamped(function))
        with contextlib.suppress(RuntimeError):  # no folder for the cache can be written
            compiled._cache = KernelCache(function)
        function.__globals__[function.__name__] = compiled  # it may call itself
        compiled.compile(result(*arguments))
        compiled.disable_compile()
        return cast(F, compiled)

    return compile_now


def _stamped(function: F) -> F:
    """numba's cache misses an edit to a callee in another file, so a function's name has a digest of all it uses."""
    code = function.__code__
    used = [function.__globals__.get(name) for name in code.co_names]
    parts = [getattr(each, "__qualname__", each) for each in used]
    known = [part for part in parts if isinstance(part, str | int | float)]
    digest = hashlib.sha256(repr((code.co_code, code.co_consts, code.co_names, known)).encode()).hexdigest()
    function.__qualname__ += f"_{digest[:8]}"
    return function


def native(typer: Callable[..., Any]) -> Callable[[F], F]:
    """The decorated function says what is meant, and `typer` gives the machine instructions for it."""

    def choose(plain: F) -> F:
        return plain if _IS_OFF else cast(F, intrinsic(typer))

    return choose


def new_record(layout: np.dtype[Any]) -> Any:
    """A kernel's whole working memory, which it passes around as one pointer."""
    return np.zeros(1, layout).view(np.recarray)[0]


def on_compiling(tell: Callable[[], None]) -> contextlib.AbstractContextManager[object]:
    """Calls `tell` if the block has anything to compile, before the first thing."""
    once = functools.cache(tell)

    class Notice(event.Listener):  # type: ignore[misc]  # numba has no types
        def on_start(self, _: object) -> None:
            once()

        def on_end(self, _: object) -> None:
            pass

    return cast(contextlib.AbstractContextManager[object], event.install_listener("numba:compile", Notice()))
