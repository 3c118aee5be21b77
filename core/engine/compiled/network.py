"""The neural network of the race evaluation.

It has one hidden layer with ReLU. The input weights are shared, while the hidden bias and the output weights depend on
a `stage`, which in a race stands for the number of seats.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir

from kifu.core.engine.compiled.jit import INT, native

HIDDEN = 32


def weight_rows(inputs: int, stages: int) -> int:
    """Returns the height of the weight matrix: a row for each input, then a bias row and an output row per stage."""
    return inputs + 2 * stages


def _generate_vector_code(_: Any, weights: Any, stage: Any, features: Any) -> Any:
    """Generates `network` as LLVM vector instructions, because LLVM does not keep a loop's sums in registers.

    No operations are fused or reordered, so every machine gets the same result.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, int32 = ir.VectorType(ir.FloatType(), HIDDEN), ir.IntType(32)
        table, inputs = (
            context.make_array(signature.args[position])(context, builder, arguments[position]).data
            for position in (0, 2)
        )

        def int64(value: int) -> Any:
            return ir.Constant(ir.IntType(64), value)

        def load_row(index: Any) -> Any:
            return builder.load(builder.gep(builder.bitcast(table, vector.as_pointer()), [index]), align=4)

        def shuffle(value: Any, order: list[int]) -> Any:
            return builder.shuffle_vector(value, value, ir.Constant(ir.VectorType(int32, len(order)), order))

        zero = ir.Constant(vector, [0.0] * HIDDEN)
        bias = builder.add(int64(features.shape[0]), builder.add(arguments[1], arguments[1]))
        sums = [load_row(bias), zero]
        for index in range(features.shape[0]):
            feature = builder.insert_element(zero, builder.load(builder.gep(inputs, [int64(index)])), int32(0))
            sums[index % 2] = builder.fadd(
                sums[index % 2], builder.fmul(shuffle(feature, [0] * HIDDEN), load_row(int64(index)))
            )
        hidden = builder.fadd(*sums)
        active = builder.select(builder.fcmp_ordered(">", hidden, zero), hidden, zero)
        terms = builder.fmul(active, load_row(builder.add(bias, int64(1))))
        while (half := terms.type.count // 2) >= 1:
            terms = builder.fadd(shuffle(terms, list(range(half))), shuffle(terms, list(range(half, 2 * half))))
        return builder.fpext(builder.extract_element(terms, int32(0)), ir.DoubleType())

    return numba.float64(weights, INT, features), emit


@native(_generate_vector_code)
def network(weights: Any, stage: int, features: Any) -> float:
    """Returns the network's output. This body is the plain equivalent of the vector code that compiled callers get."""
    inputs = len(features)
    hidden = weights[inputs + 2 * stage] + features @ weights[:inputs]
    return float(np.maximum(hidden, 0) @ weights[inputs + 2 * stage + 1])
