"""The evaluation's neural network: one hidden layer, whose bias and output weights depend on the stage of the game."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir

from kifu.core.engine.compiled.jit import INT, native

HIDDEN = 32


def rows(inputs: int, stages: int) -> int:
    """A row of weights for each input, then the bias and the output weights of each stage."""
    return inputs + 2 * stages


def _as_vector_code(_: Any, weights: Any, stage: Any, features: Any) -> Any:
    # LLVM will not keep a loop's sums in registers by itself. Nothing is fused or reordered, so all machines agree.
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, lane = ir.VectorType(ir.FloatType(), HIDDEN), ir.IntType(32)
        table, inputs = (context.make_array(signature.args[at])(context, builder, arguments[at]).data for at in (0, 2))

        def number(value: int) -> Any:
            return ir.Constant(ir.IntType(64), value)

        def row(index: Any) -> Any:
            return builder.load(builder.gep(builder.bitcast(table, vector.as_pointer()), [index]), align=4)

        def lanes(value: Any, order: list[int]) -> Any:
            return builder.shuffle_vector(value, value, ir.Constant(ir.VectorType(lane, len(order)), order))

        zero = ir.Constant(vector, [0.0] * HIDDEN)
        bias = builder.add(number(features.shape[0]), builder.add(arguments[1], arguments[1]))
        sums = [row(bias), zero]
        for index in range(features.shape[0]):
            feature = builder.insert_element(zero, builder.load(builder.gep(inputs, [number(index)])), lane(0))
            sums[index % 2] = builder.fadd(
                sums[index % 2], builder.fmul(lanes(feature, [0] * HIDDEN), row(number(index)))
            )
        hidden = builder.fadd(*sums)
        active = builder.select(builder.fcmp_ordered(">", hidden, zero), hidden, zero)
        terms = builder.fmul(active, row(builder.add(bias, number(1))))
        while (half := terms.type.count // 2) >= 1:
            terms = builder.fadd(lanes(terms, list(range(half))), lanes(terms, list(range(half, 2 * half))))
        return builder.fpext(builder.extract_element(terms, lane(0)), ir.DoubleType())

    return numba.float64(weights, INT, features), emit


@native(_as_vector_code)
def network(weights: Any, stage: int, features: Any) -> float:
    inputs = len(features)
    hidden = weights[inputs + 2 * stage] + features @ weights[:inputs]
    return float(np.maximum(hidden, 0) @ weights[inputs + 2 * stage + 1])
