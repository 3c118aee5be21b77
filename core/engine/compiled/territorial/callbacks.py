"""The questions that the compiled search asks about a variant's rules. variant_searcher.py answers them in Python.

A call into Python costs as much as several evaluations, so the search asks little. It assumes the usual rules, and asks
whether a move is allowed only before it searches below that move or makes it the best one. After a refusal it asks for
all legal squares of that kind of piece, and searches the node again. `memory.path` identifies the position.

In the built-in game `memory.callback` is 0, and nothing is asked.
"""

import ctypes
from typing import Any

from llvmlite import ir

from kifu.core.engine.compiled.jit import INT, helper, native
from kifu.core.engine.compiled.territorial.board import (
    KING,
    NO_MOVE,
    Side,
    hash_mix,
    legal_targets,
    make_move,
    shift_left,
)
from kifu.core.engine.compiled.territorial.evaluation import evaluate, score_margin

# Python is called with a question, a ply and one argument.
CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)
IS_ALLOWED = 0  # Does the variant allow this move, which the usual rules allow?
LEGAL_SQUARES = 1  # On which squares may this kind of piece be placed?
MARGIN = 2  # What is the margin of the side to move after this move, or now for NO_MOVE? It is in hundredths.


def _call_code(_: Any, address: Any, question: Any, ply: Any, argument: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        function = builder.inttoptr(arguments[0], ir.FunctionType(word, [word] * 3).as_pointer())
        return builder.call(function, arguments[1:])

    return INT(INT, INT, INT, INT), emit


@native(_call_code)
def _call(address: int, question: int, ply: int, argument: int) -> int:
    return int(CALLBACK(int(address))(int(question), int(ply), int(argument)))


@helper
def descend(memory: Any, ply: int, move: int) -> None:
    """Records the move that leads to the next ply, and forgets the answers about the position that was there."""
    if memory.callback:
        memory.path[ply], memory.asked_kinds[ply + 1] = move, 0


@helper
def _ask_legal_squares(memory: Any, ply: int, kind: int) -> None:
    if not memory.asked_kinds[ply] >> kind & 1:
        memory.legal_squares[ply, kind] = _call(memory.callback, LEGAL_SQUARES, ply, kind)
        memory.asked_kinds[ply] |= 1 << kind


@helper
def ask_all_legal_squares(memory: Any, ply: int) -> None:
    """Makes `assumed_targets` exact at this ply."""
    for kind in range(KING + 1 if memory.callback else 0):
        _ask_legal_squares(memory, ply, kind)


@helper
def assumed_targets(memory: Any, side: Side, kind: int, empty: int, ply: int) -> int:
    """Returns the variant's legal squares for a kind of piece if they are known, and otherwise the usual ones."""
    if memory.asked_kinds[ply] >> kind & 1:
        return int(memory.legal_squares[ply, kind])
    return legal_targets(memory, side, kind, empty)


@helper
def is_refused(memory: Any, ply: int, move: int) -> bool:
    """Returns whether the variant forbids a move. If it does, the node's moves must be generated again."""
    kind = move >> 6
    if not memory.callback or memory.asked_kinds[ply] >> kind & 1 or not memory.has_objections:
        return False
    if _call(memory.callback, IS_ALLOWED, ply, move):
        return False
    _ask_legal_squares(memory, ply, kind)
    memory.legal_squares[ply, kind] &= ~shift_left(1, move & 63)
    return True


@helper
def score_correction(memory: Any, us: Side, them: Side, ply: int, move: int) -> int:
    """Returns how much the variant's scoring adds to our margin after the move, or now if the move is NO_MOVE."""
    if not memory.has_own_scores:
        return 0
    usual_margin = score_margin(memory, us if move == NO_MOVE else make_move(us, move), them)
    return _call(memory.callback, MARGIN, ply, move) - 100 * usual_margin


@helper
def evaluate_move(memory: Any, us: Side, them: Side, ply: int, move: int) -> int:
    """Returns our static evaluation after a move."""
    return score_correction(memory, us, them, ply, move) - evaluate(memory, them, make_move(us, move))


@helper
def detailed_key(key: int, us: Side, them: Side, ply: int) -> int:
    """Adds to a position's key what only a variant's rules can depend on: the kinds of all pieces, and the round."""
    key = hash_mix(hash_mix(hash_mix(key, us.straight), us.diagonal), us.knights)
    return hash_mix(hash_mix(hash_mix(hash_mix(key, them.straight), them.diagonal), them.knights), ply)
