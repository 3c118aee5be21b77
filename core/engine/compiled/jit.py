"""The decorators that compile the engine with numba. This is the only module that changes how numba compiles.

- A `@kernel` has a fixed signature, is compiled on import, and is kept in numba's cache. Python and other kernels can
  call it. It releases the GIL, so another thread can stop a search by setting a flag that the search watches.
- A `@helper` is inlined into the kernels that call it.
- A `@native` function is replaced by hand-written LLVM instructions.

By default numba runs many passes that this code does not need, makes machine code for every function, and does so again
inside every caller. Leaving that out makes the first compilation about three times faster. It takes numba's internals,
so pyproject.toml pins numba to one minor version.

To debug the engine as plain Python, with the same results, set NUMBA_DISABLE_JIT=1.
"""

import contextlib
import copy
import functools
import hashlib
import inspect
import operator
import pickle
import threading
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from importlib import import_module
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import binding
from numba.core import cgutils, compiler, event, lowering, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import PassManager, register_pass
from numba.core.registry import cpu_target
from numba.extending import intrinsic, lower_builtin, type_callable
from numba.np import linalg

F = TypeVar("F", bound=Callable[..., Any])
INT = numba.int64

_JIT_DISABLED = numba.config.DISABLE_JIT
# A second thread must wait for the builds. It would find the modules imported, and call kernels that are not ready.
_IMPORT_LOCK = threading.Lock()
# While `import_kernels` imports, this collects the kernels to build, so that their number is known in advance.
_postponed: ContextVar[list[Callable[[], None]] | None] = ContextVar("postponed", default=None)

# No kernel allocates, so numba need not count references, which would cost as much as the search.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

# This module of numba imports scipy.linalg only to see that it is installed, which would slow every start by 0.2 s.
_ensure_blas, linalg.ensure_blas = linalg.ensure_blas, lambda: None
import_module("numba.np.arraymath")
linalg.ensure_blas = _ensure_blas


class _Lowering(lowering.Lower):  # type: ignore[misc]  # numba has no types
    """Emits few instructions for the commonest operations, where numba would emit dozens for LLVM to remove."""

    def lower_expr(self, result: Any, expression: Any) -> Any:
        if expression.op == "getattr" and isinstance(result, numba.types.NestedArray):
            return self._array_in_record(result, expression.value.name, expression.attr)
        if expression.op in ("getitem", "static_getitem"):
            index = expression.index if expression.op == "getitem" else expression.index_var
            if index and (address := self._item_address(expression.value.name, index.name)):
                item_type = self.typeof(expression.value.name).dtype
                return self.context.cast(self.builder, self.builder.load(address), item_type, result)
        return super().lower_expr(result, expression)

    def lower_binop(self, result: Any, expression: Any, function: Any) -> Any:
        types = self.fndesc.calltypes[expression].args
        operands = list(map(self._cast_var, (expression.lhs, expression.rhs), types))
        return self._apply(function, types, operands, result)

    def lower_call(self, result: Any, expression: Any) -> Any:
        function = _scalar_built_in(self.typeof(expression.func.name))
        if function is None:
            return super().lower_call(result, expression)
        common = self.fndesc.calltypes[expression].return_type
        chosen, *others = (self._cast_var(argument, common) for argument in expression.args)
        for other in others:
            order = operator.lt if function is min else operator.gt
            is_better = self._apply(order, (common, common), [other, chosen], numba.boolean)
            chosen = self.builder.select(is_better, other, chosen)
        return self.context.cast(self.builder, chosen, common, result)

    def _apply(self, function: Any, types: tuple[Any, ...], operands: list[Any], result: Any) -> Any:
        function_type = cpu_target.typing_context.resolve_value_type(function)
        signature = _resolve_call_cached(function_type, *types)
        value = self.context.get_function(function_type, signature)(self.builder, operands)
        return self.context.cast(self.builder, value, signature.return_type, result)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        if not (address := self._item_address(array.name, index.name)):
            return super().lower_setitem(array, index, value, signature)
        return self.builder.store(self._cast_var(value, self.typeof(array.name).dtype), address)

    def _array_in_record(self, array_type: Any, record: str, field: str) -> Any:
        model = self.context.data_model_manager[array_type]
        sizes = {"nitems": array_type.nitems, "itemsize": array_type.strides[-1]}
        members = sizes | {"shape": array_type.shape, "strides": array_type.strides}
        array = model.get_value_type()([members.get(name) for name in model._fields])
        offset, item_type = self.typeof(record).offset(field), self.context.get_data_type(array_type.dtype)
        data = cgutils.get_record_member(self.builder, self.loadvar(record), offset, item_type)
        return self.builder.insert_value(array, data, model.get_field_position("data"))

    def _item_address(self, array: str, index: str) -> Any:
        """Returns the address of a number in a record's array, or None for any other kind of indexing."""
        array_type, index_type, builder = self.typeof(array), self.typeof(index), self.builder
        is_tuple = isinstance(index_type, numba.types.BaseTuple)
        index_types = list(index_type) if is_tuple else [index_type]
        if not (
            isinstance(array_type, numba.types.NestedArray)
            and isinstance(array_type.dtype, numba.types.Number)
            and len(index_types) == array_type.ndim
            and all(isinstance(each, numba.types.Integer) for each in index_types)
        ):
            return None
        indices = cgutils.unpack_tuple(builder, self.loadvar(index)) if is_tuple else [self.loadvar(index)]
        offset = cgutils.intp_t(0)
        for value, value_type, size in zip(indices, index_types, map(cgutils.intp_t, array_type.shape), strict=True):
            place = self.context.cast(builder, value, value_type, INT)
            place = builder.select(cgutils.is_neg_int(builder, place), builder.add(place, size), place)
            offset = builder.add(builder.mul(offset, size), place)
        data_position = self.context.data_model_manager[array_type].get_field_position("data")
        return builder.gep(builder.extract_value(self.loadvar(array), data_position), [offset], inbounds=True)


@register_pass(mutates_CFG=True, analysis_only=False)
class _LoweringPass(typed_passes.NativeLowering):  # type: ignore[misc]
    _name, lowering_class = "kifu_lowering", _Lowering


# These passes handle numbers, arrays, loops and calls, but not closures, exceptions or whole-array expressions.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    _LoweringPass,
    typed_passes.NoPythonBackend,
)


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]  # numba has no types
    """A kernel's code, which LLVM optimises only once, after the helpers have been linked in."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        tuning = binding.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_vectorization = tuning.loop_interleaving = False  # the loops are short
        tuning.loop_unrolling = True
        builder = binding.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class _HelperLibrary(_KernelLibrary):
    """A helper's code, which is only simplified and never becomes machine code of its own."""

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


class _Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    """A numba compiler that runs only `_PASSES`."""

    def define_pipelines(self) -> list[Any]:
        state = self.state
        state.typingctx = copy.copy(state.typingctx)
        state.typingctx.resolve_function_type = _resolve_call
        library_class = _HelperLibrary if state.flags.no_compile else _KernelLibrary
        state.library = library_class(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        pipeline = PassManager("kernel")
        for compiler_pass in _PASSES:
            pipeline.add_pass(compiler_pass)
        pipeline.finalize()
        return [pipeline]


def _resolve_call(function: Any, types: Any, keywords: Any) -> Any:
    """Types a call through a cache. numba would search all overloads for every `+`, in every round of inference."""
    return _resolve_call_cached(function, *types, **dict(keywords))


@functools.cache
def _resolve_call_cached(function: Any, /, *types: Any, **keywords: Any) -> Any:
    if built_in := _scalar_built_in(function):
        common = cpu_target.typing_context.unify_types(*map(numba.types.unliteral, types))
        return (INT if built_in is int and not isinstance(common, numba.types.Integer) else common)(*types)
    return cpu_target.typing_context.resolve_function_type(function, types, keywords)


def _scalar_built_in(function: Any) -> Any:
    """Returns `min`, `max` or `int` if this is its type. numba would compile them as functions, for every type."""
    key = getattr(function, "typing_key", None)
    return key if key in (min, max, int) else None


def _compile_helper(function: Any, types: tuple[Any, ...]) -> Any:
    flags = compiler.Flags()
    cpu_target.options.parse_as_flags(flags, _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True})
    flags.no_compile = True
    contexts = cpu_target.typing_context, cpu_target.target_context
    return compiler.compile_extra(*contexts, function, types, None, flags, {}, pipeline_class=_Pipeline)


def helper(function: F) -> F:
    """Makes a function callable from kernels, which inline it. Python still calls the plain function."""
    compiled_for = functools.cache(functools.partial(_compile_helper, _add_digest_to_name(function)))

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        compiled = compiled_for(signature.args)
        context.add_linking_libs([compiled.library])
        return context.call_internal(builder, compiled.fndesc, signature, arguments)

    _register_call(function, lambda *types: compiled_for(types).signature, call)
    return function


def kernel(result: Any, *arguments: Any, for_python: bool = True) -> Callable[[F], F]:
    """Returns a decorator that compiles a function with these numba types, or loads it from the cache.

    Without `for_python`, only compiled code can call it, which saves compiling the conversion of its arguments.
    """

    def decorate(function: F) -> F:
        if _JIT_DISABLED:
            return function
        signature = result(*arguments)
        compiled = numba.njit(nogil=True, no_cpython_wrapper=not for_python, pipeline_class=_Pipeline, **_OPTIONS)(
            _add_digest_to_name(function, f"{signature} {for_python}")
        )
        # This is what `cache=True` does. It fails if no cache folder is writable, and then every run compiles.
        with contextlib.suppress(RuntimeError):
            compiled.enable_caching()
        build = functools.partial(_build, compiled, signature)
        postponed = _postponed.get()
        if postponed is None:
            build()
        else:
            postponed.append(build)
        return cast(F, compiled)

    return decorate


def _build(compiled: Any, signature: Any) -> None:
    """Compiles a kernel, or loads it from the cache."""
    function = compiled.py_func

    def call_itself(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return context.call_internal(builder, context.fndesc, signature, arguments)

    # numba would infer all the function's types again at each recursive call. So while the kernel compiles, its name
    # refers to the plain function, for which numba is given the signature.
    _register_call(function, lambda *_: signature, call_itself)
    function.__globals__[function.__name__] = function
    try:
        compiled.compile(signature)
    except (EOFError, pickle.UnpicklingError):  # a cache file is damaged, as after a power cut
        compiled.recompile()  # empties this kernel's cache
        compiled.compile(signature)
    except OSError:
        if not compiled.signatures:  # otherwise only saving has failed, as on a full disk, and the kernel can run
            raise
    function.__globals__[function.__name__] = compiled
    compiled.disable_compile()
    _export_symbol(compiled)
    if compiled.targetoptions["no_cpython_wrapper"]:
        compiled._clear()  # a call from Python now raises TypeError, where it would crash


def _export_symbol(compiled: Any) -> None:
    """Makes other kernels call this kernel's machine code, where numba would compile a copy into each of them.

    The callers are cached too, so the symbol needs a fixed name. numba's own name differs from process to process.
    """
    (code,) = compiled.overloads.values()
    shared = copy.copy(code.fndesc)
    shared.mangled_name = f"{compiled.__module__}.{compiled.__qualname__}"
    binding.add_symbol(shared.mangled_name, code.library.get_pointer_to_function(code.fndesc.mangled_name))
    compiled.targetctx.remove_user_function(code.entry_point)
    compiled.targetctx.insert_user_function(code.entry_point, shared, libs=())


def _register_call(function: Any, signature_for: Any, call: Callable[..., Any]) -> None:
    """Tells numba how to type a call of this plain Python function, and which instructions to emit for it."""
    signature_for.pysig = inspect.signature(function)
    type_callable(function)(lambda _: signature_for)
    lower_builtin(function, numba.types.VarArg(numba.types.Any))(call)


def _add_digest_to_name(function: F, signature: str = "") -> F:
    """Appends a digest of the function's code, constants and callees' names to its name, and returns the function.

    numba's cache only notices edits to a kernel's own file, but it names its files after the function. A callee's name
    has a digest too, so an edit at any depth renames the kernel, and stale machine code is never loaded.
    """
    code = function.__code__
    used = [function.__globals__.get(name) for name in code.co_names]
    described = [getattr(value, "_fields", getattr(value, "__qualname__", value)) for value in used]
    stable = [value for value in described if isinstance(value, str | int | float | tuple)]
    contents = repr((code.co_code, code.co_consts, code.co_names, stable, signature))
    function.__qualname__ += f"_{_digest(contents)}"
    return function


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def native(typer: Callable[..., Any]) -> Callable[[F], F]:
    """Returns a decorator that replaces a function by the numba intrinsic `typer`, which must compute the same."""

    def decorate(plain: F) -> F:
        if _JIT_DISABLED:
            return plain
        compiled = intrinsic(typer)
        # The instructions may come from any code in the typer's file, so an edit there must change the callers' names.
        source = inspect.getsource(import_module(typer.__module__))
        compiled.__qualname__ = f"{plain.__name__}_{_digest(source)}"
        return cast(F, compiled)

    return decorate


def _copy_code(_: Any, target: Any, source: Any) -> Any:
    def emit(context: Any, builder: Any, __: Any, arguments: Any) -> Any:
        cgutils.raw_memmove(builder, *arguments, context.get_constant(INT, source.size), 1)
        return context.get_dummy_value()

    return numba.void(target, source), emit


@native(_copy_code)
def copy_record(target: Any, source: Any) -> None:
    """Copies a numpy record with one memmove. An assignment would reach LLVM as hundreds of single bytes."""
    for field in source.dtype.names:
        target[field] = source[field]


def new_record(layout: np.dtype[Any]) -> Any:
    """Returns a zeroed numpy record, which a kernel can pass around as one pointer."""
    return np.zeros(1, layout).view(np.recarray)[0]


def import_kernels(modules: Iterable[str], on_progress: Callable[[int, int], None]) -> None:
    """Imports the modules and builds their kernels.

    Before each kernel that is not in the cache, `on_progress` is called with the number that are ready and the total.
    """
    builds: list[Callable[[], None]] = []
    with _IMPORT_LOCK:
        token = _postponed.set(builds)
        try:
            for module in modules:
                import_module(module)
        finally:
            _postponed.reset(token)
        for ready, build in enumerate(builds):
            with _on_compiling(functools.partial(on_progress, ready, len(builds))):
                build()


def _on_compiling(callback: Callable[[], None]) -> contextlib.AbstractContextManager[object]:
    """Returns a context manager that calls `callback` once, when numba first compiles something inside it."""
    call_once = functools.cache(callback)

    class Listener(event.Listener):  # type: ignore[misc]  # numba has no types
        def on_start(self, _: object) -> None:
            call_once()

        def on_end(self, _: object) -> None:
            pass

    return cast(contextlib.AbstractContextManager[object], event.install_listener("numba:compile", Listener()))
