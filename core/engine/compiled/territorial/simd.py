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


def _accumulate_code(_: Any, accumulator: Any, rows: Any, amounts: Any, active: Any, total: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        code, vector = _Emitter(context, builder, signature, arguments), ir.VectorType(_INT16, _VECTOR_SIZE)
        parts = [code.variable(vector(None)) for _ in range(ACCUMULATOR_SIZE // _VECTOR_SIZE)]

        def add(row: Any, amount: Any = None) -> None:
            start = builder.mul(row, _INT64(len(parts)))
            for part, sums in enumerate(parts):
                term = code.load(1, vector, builder.add(start, _INT64(part)))
                builder.store(builder.add(builder.load(sums), builder.mul(amount, term) if amount else term), sums)

        with code.loop(amounts.shape[0]) as loop:
            add(loop.index, code.broadcast(code.load(2, _INT16, loop.index), _VECTOR_SIZE))
        with code.loop(arguments[4]) as loop:
            add(builder.zext(code.load(3, _INT16, loop.index), _INT64))
        for part, sums in enumerate(map(builder.load, parts)):
            active = builder.select(builder.icmp_signed(">", sums, vector(None)), sums, vector(None))
            code.store(0, builder.sitofp(active, ir.VectorType(_FLOAT, _VECTOR_SIZE)), part)
        return context.get_dummy_value()

    return numba.void(accumulator, rows, amounts, active, INT), emit


@native(_accumulate_code)
def accumulate(accumulator: Any, rows: Any, amounts: Any, active: Any, total: int) -> None:
    """Computes the first layer: the leading rows times their amounts, plus `total` active rows, through a ReLU."""
    sums = amounts @ rows[: len(amounts)] + rows[active[:total]].sum(axis=0, dtype=np.int16)
    accumulator[:] = np.maximum(sums, 0)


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
