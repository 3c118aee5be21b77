"""SIMD code for the evaluation and the move ordering: the loops that LLVM does not keep in vector registers by itself.

Each operation is written twice. The function marked `@native` is the definition in numpy, and the `_code` function
above it emits the same computation as LLVM instructions. Integer arithmetic is exact, and no float operation is fused
or reordered, so all machines get the same results.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils

from kifu.core.engine.compiled.jit import INT, native
from kifu.core.engine.compiled.territorial.memory import ACCUMULATOR_SIZE, HIDDEN_SIZE

_INT16, _INT32, _INT64, _FLOAT = ir.IntType(16), ir.IntType(32), ir.IntType(64), ir.FloatType()
_VECTOR_SIZE = 32  # LLVM handles a vector well only if its length is a power of two
# For each of four directions, the neighbour of each square. 64 stands for a square off the board.
_PADDED_BOARD = np.pad(np.arange(64).reshape(8, 8), 1, constant_values=64)
_NEIGHBOURS = [_PADDED_BOARD[y : y + 8, x : x + 8].ravel().tolist() for y, x in ((0, 1), (2, 1), (1, 0), (1, 2))]


class _Emitter:
    """Emits the instructions of one call. An array is identified by its position among the call's arguments."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.context, self.builder, self.types, self.arguments = context, builder, signature.args, arguments

    def _address(self, array: int, element_type: Any, index: Any) -> Any:
        start = self.context.make_array(self.types[array])(self.context, self.builder, self.arguments[array]).data
        offset = _INT64(index) if isinstance(index, int) else index
        return self.builder.gep(self.builder.bitcast(start, element_type.as_pointer()), [offset])

    def load(self, array: int, element_type: Any, index: Any) -> Any:
        return self.builder.load(self._address(array, element_type, index), align=2)

    def store(self, array: int, value: Any, index: int = 0) -> None:
        self.builder.store(value, self._address(array, value.type, index), align=2)

    def shuffle(self, vector: Any, order: list[int]) -> Any:
        return self.builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INT32, len(order)), order))

    def broadcast(self, value: Any, length: int) -> Any:
        single = self.builder.insert_element(ir.VectorType(value.type, 1)(None), value, _INT32(0))
        return self.shuffle(single, [0] * length)

    def variable(self, value: Any) -> Any:
        return cgutils.alloca_once_value(self.builder, value)

    def loop(self, iterations: Any) -> Any:
        return cgutils.for_range(self.builder, _INT64(iterations) if isinstance(iterations, int) else iterations)


def _sum_mask_weights_code(_: Any, sums: Any, boards: Any, weights: Any, total: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        code, vector = _Emitter(context, builder, signature, arguments), ir.VectorType(_INT16, 64)
        result = code.variable(vector(None))
        with code.loop(arguments[3]) as loop:
            bits = builder.bitcast(code.load(1, _INT64, loop.index), ir.VectorType(ir.IntType(1), 64))
            weight = code.broadcast(code.load(2, _INT16, loop.index), 64)
            builder.store(builder.add(builder.load(result), builder.and_(builder.sext(bits, vector), weight)), result)
        code.store(0, builder.load(result))
        return context.get_dummy_value()

    return numba.void(sums, boards, weights, INT), emit


@native(_sum_mask_weights_code)
def sum_mask_weights(sums: Any, boards: Any, weights: Any, total: int) -> None:
    """Sets each square's sum to the total weight of those of the first `total` bitboards that contain the square."""
    sums[:] = weights[:total] @ (boards[:total, None] >> np.arange(64) & 1)


def _encode_neighbours_code(_: Any, numbers: Any, states: Any, base: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        code, vector = _Emitter(context, builder, signature, arguments), ir.VectorType(_INT16, 64)
        board, number = code.load(1, vector, 0), vector(None)
        factor = code.broadcast(builder.trunc(arguments[2], _INT16), 64)
        for order in _NEIGHBOURS:
            digit = builder.shuffle_vector(board, vector(None), ir.Constant(ir.VectorType(_INT32, 64), order))
            number = builder.add(builder.mul(number, factor), digit)
        code.store(0, number)
        return context.get_dummy_value()

    return numba.void(numbers, states, INT), emit


@native(_encode_neighbours_code)
def encode_neighbours(numbers: Any, states: Any, base: int) -> None:
    """Sets each square's number to the states of its four neighbours, as digits. Off the board a state is 0."""
    numbers[:] = base ** np.arange(3, -1, -1) @ np.append(states, 0)[_NEIGHBOURS]


def _changed_squares_code(_: Any, last: Any, now: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        code, vector = _Emitter(context, builder, signature, arguments), ir.VectorType(_INT16, 64)
        old, new = code.load(0, vector, 0), code.load(1, vector, 0)
        code.store(0, new)
        return builder.bitcast(builder.icmp_signed("!=", old, new), _INT64)

    return INT(last, now), emit


@native(_changed_squares_code)
def changed_squares(last: Any, now: Any) -> int:
    """Copies a number for each square from `now` to `last`, and returns a bitboard of those that have changed."""
    changed = int(np.packbits(last != now, bitorder="little").view("<i8")[0])
    last[:] = now
    return changed


class _RowSum:
    """Emits a sum of rows of the first layer, in registers. It starts from argument 0, and the rows are argument 1."""

    vector = ir.VectorType(_INT16, _VECTOR_SIZE)

    def __init__(self, code: _Emitter) -> None:
        self.code, self.builder = code, code.builder
        self.parts = [
            code.variable(code.load(0, self.vector, part)) for part in range(ACCUMULATOR_SIZE // _VECTOR_SIZE)
        ]

    def add(self, row: Any, amount: Any) -> None:
        builder, factor = self.builder, self.code.broadcast(amount, _VECTOR_SIZE)
        start = builder.mul(row, _INT64(len(self.parts)))
        for part, sums in enumerate(self.parts):
            term = builder.mul(factor, self.code.load(1, self.vector, builder.add(start, _INT64(part))))
            builder.store(builder.add(builder.load(sums), term), sums)

    def add_listed(self, array: int, index: Any, sign: int = 1) -> None:
        self.add(self.builder.zext(self.code.load(array, _INT16, index), _INT64), _INT16(sign))


def _replace_rows_code(_: Any, sums: Any, rows: Any, added: Any, removed: Any, total: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        code = _Emitter(context, builder, signature, arguments)
        row_sum = _RowSum(code)
        with code.loop(arguments[4]) as loop:
            row_sum.add_listed(2, loop.index)
            row_sum.add_listed(3, loop.index, -1)
        for part, sums in enumerate(row_sum.parts):
            code.store(0, builder.load(sums), part)
        return context.get_dummy_value()

    return numba.void(sums, rows, added, removed, INT), emit


@native(_replace_rows_code)
def replace_rows(sums: Any, rows: Any, added: Any, removed: Any, total: int) -> None:
    """Adds `total` rows to the sums, and subtracts as many. The sums wrap around, so they never drift."""
    sums += (rows[added[:total]] - rows[removed[:total]]).sum(axis=0, dtype=np.int16)


def _accumulate_code(_: Any, sums: Any, rows: Any, amounts: Any, active: Any, total: Any, accumulator: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        code, zero = _Emitter(context, builder, signature, arguments), _RowSum.vector(None)
        row_sum = _RowSum(code)
        with code.loop(amounts.shape[0]) as loop:
            row_sum.add(loop.index, code.load(2, _INT16, loop.index))
        with code.loop(arguments[4]) as loop:
            row_sum.add_listed(3, loop.index)
        for part, sums in enumerate(map(builder.load, row_sum.parts)):
            active = builder.select(builder.icmp_signed(">", sums, zero), sums, zero)
            code.store(5, builder.sitofp(active, ir.VectorType(_FLOAT, _VECTOR_SIZE)), part)
        return context.get_dummy_value()

    return numba.void(sums, rows, amounts, active, INT, accumulator), emit


@native(_accumulate_code)
def accumulate(sums: Any, rows: Any, amounts: Any, active: Any, total: int, accumulator: Any) -> None:
    """Computes the first layer: the sums, the leading rows times their amounts and `total` active rows, with a ReLU."""
    others = amounts @ rows[: len(amounts)] + rows[active[:total]].sum(axis=0, dtype=np.int16)
    accumulator[:] = np.maximum(sums + others, 0)


def _propagate_code(_: Any, accumulator: Any, hidden_weights: Any, bias: Any, output_weights: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        code, inputs, width = _Emitter(context, builder, signature, arguments), ACCUMULATOR_SIZE, HIDDEN_SIZE
        vector = ir.VectorType(_FLOAT, width)
        # There are two sums, so that an addition need not wait for the one before.
        halves = code.variable(code.load(2, vector, 0)), code.variable(vector(None))
        with code.loop(inputs // 2) as loop:
            for half, sums in enumerate(halves):
                index = builder.add(loop.index, _INT64(half * inputs // 2))
                term = builder.fmul(code.broadcast(code.load(0, _FLOAT, index), width), code.load(1, vector, index))
                builder.store(builder.fadd(builder.load(sums), term), sums)
        result = builder.fadd(*map(builder.load, halves))
        active = builder.select(builder.fcmp_ordered(">", result, vector(None)), result, vector(None))
        terms = builder.fmul(active, code.load(3, vector, inputs // width))
        for part in range(inputs // width):
            terms = builder.fadd(terms, builder.fmul(code.load(0, vector, part), code.load(3, vector, part)))
        while (half := terms.type.count // 2) >= 1:
            terms = builder.fadd(
                code.shuffle(terms, list(range(half))), code.shuffle(terms, list(range(half, 2 * half)))
            )
        return builder.fpext(builder.extract_element(terms, _INT32(0)), ir.DoubleType())

    return numba.float64(accumulator, hidden_weights, bias, output_weights), emit


@native(_propagate_code)
def propagate(accumulator: Any, hidden_weights: Any, bias: Any, output_weights: Any) -> float:
    """Computes the second layer, and returns the output, which is a weighted sum of both layers."""
    return float(np.concatenate([accumulator, np.maximum(bias + accumulator @ hidden_weights, 0)]) @ output_weights)
