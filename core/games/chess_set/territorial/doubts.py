"""The slips that people make when they copy a board, as far as the board shows them."""

from kifu.core.abilities import Layout
from kifu.core.examining import Doubt
from kifu.core.games.chess_set.base import Position, piece_name
from kifu.core.games.chess_set.bitboards import DARK, LIGHT, orthogonal_steps
from kifu.core.wording import counted, listed

TURNED_GAIN = 9  # squares; benchmarks/boards.py fits it
_MOST_MISSING = 3


def claimed_squares(state: Position) -> tuple[int, int]:
    """The empty squares that the sides claim, as the board is and with its colours exchanged.

    Diagonal neighbours are left out under any rules, since they share a piece's colour and blur the difference.
    """
    white, black = (orthogonal_steps(pieces) & state.empty for pieces in state.pieces)
    return (white & LIGHT | black & DARK).bit_count(), (white & DARK | black & LIGHT).bit_count()


def turned(state: Position) -> Doubt | None:
    """Players place their pieces to claim empty squares, and a quarter turn gives those the wrong colour."""
    as_given, if_turned = claimed_squares(state)
    if if_turned - as_given < TURNED_GAIN:
        return None
    message = (
        "the board is probably turned by a quarter, or typed from rank 1; "
        f"turned back, the sides have {if_turned} empty squares beside their pieces, not {as_given}"
    )
    cells = "".join(state.cells[column::8] for column in range(7, -1, -1))
    return Doubt("turned", message, Layout(cells))


def missing_piece(state: Position) -> Doubt | None:
    """For a game that is not over."""
    if not 0 < sum(map(len, state.hands)) <= _MOST_MISSING:
        return None
    missing = []
    for side, hand in enumerate(state.hands):
        for kind in dict.fromkeys(hand):
            count, name = hand.count(kind), piece_name(kind, side)
            if kind == "Q":
                missing.append(f"the {name}")
            else:
                missing.append(f"a {name}" if count == 1 else counted(count, name))
    return Doubt("missing-piece", f"the board is nearly full, but lacks {listed(missing)}")
