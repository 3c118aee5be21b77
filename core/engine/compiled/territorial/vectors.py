"""The loops that LLVM will not keep in vector registers by itself.

Integers are exact, and no float is fused or reordered, so all machines agree.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils

from kifu.core.engine.compiled.jit import INT, native
from kifu.core.engine.compiled.territorial.memory import MIDDLE, WIDTH

_SHORT, _LANE, _LONG, _FLOAT = ir.IntType(16), ir.IntType(32), ir.IntType(64), ir.FloatType()
_PART = 32  # of a row; LLVM handles a vector well only if its length is a power of two
_FRAMED = np.pad(np.arange(64).reshape(8, 8), 1, constant_values=64)
_NEIGHBOURS = [_FRAMED[y : y + 8, x : x + 8].ravel().tolist() for y, x in ((0, 1), (2, 1), (1, 0), (1, 2))]


class _Code:
    """Writes the instructions of one call. An array is known by its place among the arguments."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.context, self.builder, self.types, self.arguments = context, builder, signature.args, arguments

    def _address(self, array: int, kind: Any, index: Any) -> Any:
        start = self.context.make_array(self.types[array])(self.context, self.builder, self.arguments[array]).data
        offset = _LONG(index) if isinstance(index, int) else index
        return self.builder.gep(self.builder.bitcast(start, kind.as_pointer()), [offset])

    def load(self, array: int, kind: Any, index: Any) -> Any:
        return self.builder.load(self._address(array, kind, index), align=2)

    def store(self, array: int, value: Any, index: int = 0) -> None:
        self.builder.store(value, self._address(array, value.type, index), align=2)

    def lanes(self, vector: Any, order: list[int]) -> Any:
        return self.builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_LANE, len(order)), order))

    def repeated(self, value: Any, times: int) -> Any:
        single = self.builder.insert_element(ir.VectorType(value.type, 1)(None), value, _LANE(0))
        return self.lanes(single, [0] * times)

    def variable(self, value: Any) -> Any:
        return cgutils.alloca_once_value(self.builder, value)

    def loop(self, turns: Any) -> Any:
        return cgutils.for_range(self.builder, _LONG(turns) if isinstance(turns, int) else turns)


def _tally_code(_: Any, sums: Any, boards: Any, weights: Any, total: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        code, vector = _Code(context, builder, signature, arguments), ir.VectorType(_SHORT, 64)
        result = code.variable(vector(None))
        with code.loop(arguments[3]) as loop:
            bits = builder.bitcast(code.load(1, _LONG, loop.index), ir.VectorType(ir.IntType(1), 64))
            weight = code.repeated(code.load(2, _SHORT, loop.index), 64)
            builder.store(builder.add(builder.load(result), builder.and_(builder.sext(bits, vector), weight)), result)
        code.store(0, builder.load(result))
        return context.get_dummy_value()

    return numba.void(sums, boards, weights, INT), emit


@native(_tally_code)
def tally(sums: Any, boards: Any, weights: Any, total: int) -> None:
    """Gives each square the sum of the weights of those of the first `total` bitboards that hold it."""
    sums[:] = weights[:total] @ (boards[:total, None] >> np.arange(64) & 1)


def _surround_code(_: Any, numbers: Any, states: Any, base: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        code, vector = _Code(context, builder, signature, arguments), ir.VectorType(_SHORT, 64)
        board, number = code.load(1, vector, 0), vector(None)
        factor = code.repeated(builder.trunc(arguments[2], _SHORT), 64)
        for order in _NEIGHBOURS:
            digit = builder.shuffle_vector(board, vector(None), ir.Constant(ir.VectorType(_LANE, 64), order))
            number = builder.add(builder.mul(number, factor), digit)
        code.store(0, number)
        return context.get_dummy_value()

    return numba.void(numbers, states, INT), emit


@native(_surround_code)
def surround(numbers: Any, states: Any, base: int) -> None:
    """Gives each square the states of its four neighbours, as the digits of a number. Off the board they are 0."""
    numbers[:] = base ** np.arange(3, -1, -1) @ np.append(states, 0)[_NEIGHBOURS]


def _first_layer_code(_: Any, hidden: Any, rows: Any, amounts: Any, picked: Any, total: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        code, vector = _Code(context, builder, signature, arguments), ir.VectorType(_SHORT, _PART)
        parts = [code.variable(vector(None)) for _ in range(WIDTH // _PART)]

        def add(row: Any, amount: Any = None) -> None:
            start = builder.mul(row, _LONG(len(parts)))
            for part, sums in enumerate(parts):
                term = code.load(1, vector, builder.add(start, _LONG(part)))
                builder.store(builder.add(builder.load(sums), builder.mul(amount, term) if amount else term), sums)

        with code.loop(amounts.shape[0]) as loop:
            add(loop.index, code.repeated(code.load(2, _SHORT, loop.index), _PART))
        with code.loop(arguments[4]) as loop:
            add(builder.zext(code.load(3, _SHORT, loop.index), _LONG))
        for part, sums in enumerate(map(builder.load, parts)):
            active = builder.select(builder.icmp_signed(">", sums, vector(None)), sums, vector(None))
            code.store(0, builder.sitofp(active, ir.VectorType(_FLOAT, _PART)), part)
        return context.get_dummy_value()

    return numba.void(hidden, rows, amounts, picked, INT), emit


@native(_first_layer_code)
def first_layer(hidden: Any, rows: Any, amounts: Any, picked: Any, total: int) -> None:
    """Adds up the first rows, each times its amount, and the first `total` of those picked. Negative sums become 0."""
    sums = amounts @ rows[: len(amounts)] + rows[picked[:total]].sum(axis=0, dtype=np.int16)
    hidden[:] = np.maximum(sums, 0)


def _last_layers_code(_: Any, hidden: Any, middle: Any, bias: Any, output: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        code, inputs, width = _Code(context, builder, signature, arguments), WIDTH, MIDDLE
        vector = ir.VectorType(_FLOAT, width)
        # Two sums, so that an addition need not wait for the one before.
        halves = code.variable(code.load(2, vector, 0)), code.variable(vector(None))
        with code.loop(inputs // 2) as loop:
            for half, sums in enumerate(halves):
                index = builder.add(loop.index, _LONG(half * inputs // 2))
                term = builder.fmul(code.repeated(code.load(0, _FLOAT, index), width), code.load(1, vector, index))
                builder.store(builder.fadd(builder.load(sums), term), sums)
        result = builder.fadd(*map(builder.load, halves))
        active = builder.select(builder.fcmp_ordered(">", result, vector(None)), result, vector(None))
        terms = builder.fmul(active, code.load(3, vector, inputs // width))
        for part in range(inputs // width):
            terms = builder.fadd(terms, builder.fmul(code.load(0, vector, part), code.load(3, vector, part)))
        while (half := terms.type.count // 2) >= 1:
            terms = builder.fadd(code.lanes(terms, list(range(half))), code.lanes(terms, list(range(half, 2 * half))))
        return builder.fpext(builder.extract_element(terms, _LANE(0)), ir.DoubleType())

    return numba.float64(hidden, middle, bias, output), emit


@native(_last_layers_code)
def last_layers(hidden: Any, middle: Any, bias: Any, output: Any) -> float:
    """The output sees both the first layer and the middle one."""
    return float(np.concatenate([hidden, np.maximum(bias + hidden @ middle, 0)]) @ output)
