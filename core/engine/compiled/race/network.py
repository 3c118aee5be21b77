"""The neural network of the race evaluation, and the layout of its inputs.

The same network reads each seat. Its first layer has ReLU, a few numeric inputs, and many features that are either on
or off. Half of the second layer's sums count for the seat itself, and the other half for its rivals, which is how a
seat's value comes to depend on theirs. evaluation.py computes the features.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils

from kifu.core.engine.compiled.jit import native

HIDDEN, SECOND = 64, 16  # the units of the two layers
NUMBERS = 4  # the numeric inputs, whose weights are the first rows
MAX_ACTIVE = 48  # the most features that a seat can have on

# The first row of each group of features. A hedgehog has its own rows for each of the four ranks within its seat.
DISTANCE, SQUARE, COVER, THREATS, CONTACT, LANE, PIT_GAP, OWN_DELAY, RIVAL_DELAY, HEDGEHOG_ROWS = accumulate(
    (12, 90, 12, 32, 32, 36, 12, 24, 24), initial=0
)
# The groups that describe a whole seat.
TABLE, WAIT, STEPS, CHIPS_LEFT, LANES, CARD, ROUND, FEATURES = accumulate(
    (10, 6, 16, 8, 4, 10, 8), initial=NUMBERS + 4 * HEDGEHOG_ROWS
)


def _generate_vector_code(_: Any, work: Any) -> Any:
    """Generates `run_network` as LLVM vector instructions, because LLVM does not keep a loop's sums in registers.

    No operations are fused or reordered, so every machine gets the same result.
    """

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        real, int32, int64 = ir.FloatType(), ir.IntType(32), ir.IntType(64)
        hidden_type, sums_type = ir.VectorType(real, HIDDEN), ir.VectorType(real, 2 * SECOND)

        def address(field: str, item_type: Any, index: Any) -> Any:
            return builder.gep(cgutils.get_record_member(builder, *arguments, work.offset(field), item_type), [index])

        def load(field: str, item_type: Any, index: Any) -> Any:
            return builder.load(address(field, item_type, index), align=4)

        def pick(vector: Any, order: Sequence[int]) -> Any:
            return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(int32, len(order)), list(order)))

        def halves(vector: Any) -> tuple[Any, Any]:
            size = vector.type.count
            return pick(vector, range(size // 2)), pick(vector, range(size // 2, size))

        def spread(number: Any, size: int) -> Any:
            vector = builder.insert_element(ir.Constant(ir.VectorType(real, size), None), number, int32(0))
            return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(int32, size), None))

        def relu(vector: Any) -> Any:
            zero = ir.Constant(vector.type, None)
            return builder.select(builder.fcmp_ordered(">", vector, zero), vector, zero)

        def sum_of(count: Any, term: Callable[[Any], Any], vector_type: Any) -> Any:
            total = cgutils.alloca_once_value(builder, ir.Constant(vector_type, None))
            with cgutils.for_range(builder, count) as loop:
                builder.store(builder.fadd(term(loop.index), builder.load(total)), total)
            return builder.load(total)

        def weighted_sum(inputs: Any, count: int, weights: str, row_type: Any) -> Any:
            def term(index: Any) -> Any:
                number = builder.load(builder.gep(builder.bitcast(inputs, real.as_pointer()), [index]))
                return builder.fmul(spread(number, row_type.count), load(weights, row_type, index))

            return sum_of(int64(count), term, row_type)

        def first_layer(seat: Any) -> Any:
            def feature_row(index: Any) -> Any:
                feature = builder.gep(address("active", ir.ArrayType(int32, MAX_ACTIVE), seat), [int32(0), index])
                return load("first_weights", hidden_type, builder.load(feature))

            numbers = address("numbers", ir.ArrayType(real, NUMBERS), seat)
            features = sum_of(load("active_counts", int64, seat), feature_row, hidden_type)
            return relu(builder.fadd(features, weighted_sum(numbers, NUMBERS, "first_weights", hidden_type)))

        seats = load("seats", int64, int32(0))
        with cgutils.for_range(builder, seats) as loop:
            hidden = address("hidden", hidden_type, int32(0))
            builder.store(first_layer(loop.index), hidden, align=4)
            sums = weighted_sum(hidden, HIDDEN, "second_weights", sums_type)
            builder.store(sums, address("second_sums", sums_type, loop.index), align=4)
        _, from_all = halves(sum_of(seats, partial(load, "second_sums", sums_type), sums_type))
        rival_count = spread(builder.sitofp(builder.sub(seats, int64(1)), real), SECOND)
        with cgutils.for_range(builder, seats) as loop:
            own, for_rivals = halves(load("second_sums", sums_type, loop.index))
            units = relu(builder.fadd(own, builder.fdiv(builder.fsub(from_all, for_rivals), rival_count)))
            terms = builder.fmul(units, load("output_weights", units.type, int32(0)))
            while terms.type.count > 1:
                terms = builder.fadd(*halves(terms))
            builder.store(terms, address("outputs", terms.type, loop.index), align=4)
        return context.get_dummy_value()

    return numba.void(work), emit


@native(_generate_vector_code)
def run_network(work: Any) -> None:
    """Computes each seat's output from its numbers and active features.

    This body is the plain equivalent of the vector code that compiled callers get.
    """
    seats, weights = work.seats, work.first_weights
    features = [weights[work.active[seat, : work.active_counts[seat]]].sum(axis=0) for seat in range(seats)]
    hidden = np.maximum(features + work.numbers[:seats] @ weights[:NUMBERS], 0)
    own, for_rivals = np.hsplit(hidden @ work.second_weights, 2)
    units = np.maximum(own + (for_rivals.sum(axis=0) - for_rivals) / (seats - 1), 0)
    work.outputs[:seats] = units @ work.output_weights
