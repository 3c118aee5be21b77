"""numba's compiler, without the work that the kernels have no use for, since a newcomer waits for all of it.

Left to itself, numba optimises each function and makes machine code of it, and does both again inside every caller.
"""

import copy
import functools
from typing import Any

from llvmlite import binding
from numba.core import compiler, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target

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
