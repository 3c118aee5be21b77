"""numba's compiler, without the work that the kernels have no use for, since a newcomer waits for all of it.

Left to itself, numba optimises each function and makes machine code of it, and does both again inside every caller.
What the kernels need of numba. With NUMBA_DISABLE_JIT=1 they run as plain Python, to the same results.
"""

import contextlib
import copy
import functools
import hashlib
import inspect
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from importlib import import_module
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import binding
from numba.core import cgutils, compiler, event, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target
from numba.extending import intrinsic, lower_builtin, type_callable

from kifu.core.engine.compiled.cache import KernelCache

# No kernel allocates, so numba need not count references, which would cost as much as the search.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
# Enough for numbers, arrays, loops and calls. There are no closures, exceptions or expressions of whole arrays.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)


class _KernelCode(JITCodeLibrary):  # type: ignore[misc]  # numba has no types
    """Optimised once, when its helpers have joined it."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        tuning = binding.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_vectorization = tuning.loop_interleaving = False  # the loops are short
        tuning.loop_unrolling = True
        builder = binding.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class _HelperCode(_KernelCode):
    """Only tidied, for the kernels to copy."""

    def _optimize_final_module(self) -> None:
        builder = binding.create_pass_builder(self._codegen._tm, binding.create_pipeline_tuning_options())
        passes = binding.create_new_module_pass_manager()
        passes.add_always_inliner_pass()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(self._final_module, builder)

    def _finalize_final_module(self) -> None:
        self._finalized = True


class Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        state = self.state
        state.typingctx = copy.copy(state.typingctx)
        state.typingctx.resolve_function_type = _resolve_call
        kind = _HelperCode if state.flags.no_compile else _KernelCode
        state.library = kind(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        pipeline = PassManager("kernel")
        for each in _PASSES:
            pipeline.add_pass(each)
        pipeline.finalize()
        return [pipeline]


def _resolve_call(function: Any, types: Any, named: Any) -> Any:
    """numba would search all its overloads again for every `+`, in every round of inference."""
    return _remembered_call(function, *types, **dict(named))


@functools.cache
def _remembered_call(function: Any, /, *types: Any, **named: Any) -> Any:
    return cpu_target.typing_context.resolve_function_type(function, types, named)


def compile_helper(function: Any, types: tuple[Any, ...]) -> Any:
    flags = compiler.Flags()
    cpu_target.options.parse_as_flags(flags, OPTIONS | {"forceinline": True, "no_cpython_wrapper": True})
    flags.no_compile = True
    contexts = cpu_target.typing_context, cpu_target.target_context
    return compiler.compile_extra(*contexts, function, types, None, flags, {}, pipeline_class=Pipeline)


F = TypeVar("F", bound=Callable[..., Any])
_IS_OFF = numba.config.DISABLE_JIT
INT = numba.int64
_postponed: ContextVar[list[Callable[[], None]] | None] = ContextVar("postponed", default=None)


def helper(function: F) -> F:
    """Compiled into the kernels that call it."""
    compiled_for = functools.cache(functools.partial(compile_helper, _stamped(function)))

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        compiled = compiled_for(signature.args)
        context.add_linking_libs([compiled.library])
        return context.call_internal(builder, compiled.fndesc, signature, arguments)

    _teach(function, lambda *types: compiled_for(types).signature, call)
    return function


def kernel(result: Any, *arguments: Any) -> Callable[[F], F]:
    """Compiled at import and cached on disk. Python and other kernels call the same machine code."""

    def declare(function: F) -> F:
        if _IS_OFF:
            return function
        signature = result(*arguments)
        compiled = numba.njit(nogil=True, pipeline_class=Pipeline, **OPTIONS)(_stamped(function, str(signature)))
        with contextlib.suppress(RuntimeError):  # no folder for the cache can be written
            compiled._cache = KernelCache(function)
        build = functools.partial(_build, compiled, signature)
        postponed = _postponed.get()
        if postponed is None:
            build()
        else:
            postponed.append(build)
        return cast(F, compiled)

    return declare


def _build(compiled: Any, signature: Any) -> None:
    function = compiled.py_func

    def call_itself(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return context.call_internal(builder, context.fndesc, signature, arguments)

    # Unless it is told the signature, numba infers all the function's types anew at each call of itself.
    _teach(function, lambda *_: signature, call_itself)
    function.__globals__[function.__name__] = function
    compiled.compile(signature)
    function.__globals__[function.__name__] = compiled
    compiled.disable_compile()
    _share(compiled)


def _share(compiled: Any) -> None:
    """Has callers link to the kernel, where numba would compile a copy into each.

    They are cached too, so they cannot use numba's name for it, which differs from process to process.
    """
    (code,) = compiled.overloads.values()
    shared = copy.copy(code.fndesc)
    shared.mangled_name = f"{compiled.__module__}.{compiled.__qualname__}"
    binding.add_symbol(shared.mangled_name, code.library.get_pointer_to_function(code.fndesc.mangled_name))
    compiled.targetctx.remove_user_function(code.entry_point)
    compiled.targetctx.insert_user_function(code.entry_point, shared, libs=())


def _teach(function: Any, signature_for: Any, call: Callable[..., Any]) -> None:
    """Tells numba the types of a call of this plain function, and the instructions for it."""
    signature_for.pysig = inspect.signature(function)
    type_callable(function)(lambda _: signature_for)
    lower_builtin(function, numba.types.VarArg(numba.types.Any))(call)


def _stamped(function: F, signature: str = "") -> F:
    """numba's cache misses an edit to a callee in another file, so a function's name has a digest of all it uses."""
    code = function.__code__
    used = [function.__globals__.get(name) for name in code.co_names]
    parts = [getattr(each, "__qualname__", each) for each in used]
    known = [part for part in parts if isinstance(part, str | int | float)]
    digest = hashlib.sha256(repr((code.co_code, code.co_consts, code.co_names, known, signature)).encode()).hexdigest()
    function.__qualname__ += f"_{digest[:8]}"
    return function


def native(typer: Callable[..., Any]) -> Callable[[F], F]:
    """The decorated function says what is meant, and `typer` gives the machine instructions for it."""

    def choose(plain: F) -> F:
        return plain if _IS_OFF else cast(F, intrinsic(typer))

    return choose


def _copy_code(_: Any, target: Any, origin: Any) -> Any:
    def emit(context: Any, builder: Any, __: Any, arguments: Any) -> Any:
        cgutils.raw_memmove(builder, *arguments, context.get_constant(INT, origin.size), 1)
        return context.get_dummy_value()

    return numba.void(target, origin), emit


@native(_copy_code)
def copy_record(target: Any, origin: Any) -> None:
    """An assignment would reach LLVM as hundreds of single bytes."""
    for field in origin.dtype.names:
        target[field] = origin[field]


def new_record(layout: np.dtype[Any]) -> Any:
    """A kernel's whole working memory, which it passes around as one pointer."""
    return np.zeros(1, layout).view(np.recarray)[0]


def import_kernels(modules: Iterable[str], tell: Callable[[int, int], None]) -> None:
    """Before each of their kernels that has to be compiled, `tell` hears how many are ready, and of how many."""
    builds: list[Callable[[], None]] = []
    token = _postponed.set(builds)
    try:
        for module in modules:
            import_module(module)
    finally:
        _postponed.reset(token)
    for ready, build in enumerate(builds):
        with _on_compiling(functools.partial(tell, ready, len(builds))):
            build()


def _on_compiling(tell: Callable[[], None]) -> contextlib.AbstractContextManager[object]:
    """Calls `tell` if the block has anything to compile, before the first thing."""
    once = functools.cache(tell)

    class Notice(event.Listener):  # type: ignore[misc]  # numba has no types
        def on_start(self, _: object) -> None:
            once()

        def on_end(self, _: object) -> None:
            pass

    return cast(contextlib.AbstractContextManager[object], event.install_listener("numba:compile", Notice()))
