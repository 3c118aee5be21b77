"""The lead that the side to move can expect at the end: its lead now, plus what the network makes of the position."""

from typing import Any

from kifu.core.search.kernels.jit import INT, helper, kernel
from kifu.core.search.kernels.territorial.bits import mixed
from kifu.core.search.kernels.territorial.board import SIDE, Side
from kifu.core.search.kernels.territorial.features import describe
from kifu.core.search.kernels.territorial.layout import A_PHASE, REMEMBERED, WORK
from kifu.core.search.kernels.territorial.squares import pick_squares
from kifu.core.search.kernels.territorial.table import key_of
from kifu.core.search.kernels.territorial.vectors import first_layer, last_layers

_OPENING = 25  # placements left
_VALUE_BITS = 18
_OFFSET = 1 << (_VALUE_BITS - 1)  # keeps a remembered value above 0


@helper
def _noise(work: Any, me: Side, you: Side) -> int:
    """A little, fixed by the seed, is what makes games differ. A shallow search needs more, in the opening."""
    if not work.noise:
        return 0
    is_loud = work.shallow and me.left + you.left >= _OPENING
    return mixed(mixed(work.noise, me.pieces), you.pieces) >> (57 if is_loud else 59)


@kernel(INT, WORK, SIDE, SIDE)
def evaluate(work: Any, me: Side, you: Side) -> int:
    """In hundredths of a point, like all values of the selective search and of the table."""
    work.nodes += 1
    left = me.left + you.left
    key = mixed(key_of(me, you), left)  # a wild hand does not show how much of it is left
    slot = key & (REMEMBERED - 1)
    # The stamp changes with each search, which so forgets the last one without clearing anything.
    stamp = (key >> _VALUE_BITS) ^ int(work.searches)
    entry = int(work.evaluations[slot])
    if entry >> _VALUE_BITS == stamp:
        return entry - (stamp << _VALUE_BITS) - _OFFSET

    value = 100 * describe(work, me, you)
    if left:
        pick_squares(work, me, you)
        first_layer(work.hidden, work.rows, work.counts, work.picked, work.total_picked)
        middle = work.middle[(left - 1) // A_PHASE]
        value += int(100 * last_layers(work.hidden, middle, work.biases[left], work.weights[left]))
        value += _noise(work, me, you)
    work.evaluations[slot] = (stamp << _VALUE_BITS) + _OFFSET + value
    return value
