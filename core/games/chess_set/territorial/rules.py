"""Where a king may stand, by the value of `KingRule`.
Territorial's rules 2 and 3 for a single placement, which is most of the work of checking a record.
Territorial's score (rules 6 and 7).
How Territorial shows its score.
Which Territorial positions are possible, and the state that one stands for.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from kifu.core.abilities import Layout
from kifu.core.board import Board, Territory
from kifu.core.game import Illegal
from kifu.core.games.chess_set.base import (
    EMPTY,
    FULL_SET,
    KINDS,
    SIDES,
    Position,
    empty_squares_term,
    letter_of,
    piece_name,
    score_term,
    squares_in,
    with_score,
)
from kifu.core.games.chess_set.bitboards import ALL, DARK, EDGE, LIGHT, SQUARES, flood, king_steps, orthogonal_steps
from kifu.core.messages import N_, Plural

_CORNERS = 0x8100000000000081


class KingRule(NamedTuple):
    squares: int
    where: str


KING_RULES = {
    "edge": KingRule(EDGE, "on the edge of the board"),
    "free": KingRule(ALL, "anywhere"),
    "corner": KingRule(_CORNERS, "in a corner"),
}

_STRAIGHT = ((1, 0), (0, 1), (-1, 0), (0, -1))
_DIAGONAL = ((1, 1), (-1, 1), (-1, -1), (1, -1))
_LEAPS = tuple((across, up) for across in (-2, -1, 1, 2) for up in (-2, -1, 1, 2) if abs(across) != abs(up))
# A piece's directions, and how far it goes along them.
_MOVES = {
    "Q": (_STRAIGHT + _DIAGONAL, 7),
    "R": (_STRAIGHT, 7),
    "B": (_DIAGONAL, 7),
    "N": (_LEAPS, 1),
    "K": (_STRAIGHT + _DIAGONAL, 1),
}
# High pieces reach both ways, so a pawn looks for each of them the way that it moves.
_SOUGHT = {piece: {piece: KINDS} for piece in "QRBN"} | {"P": {"R": "RQ", "B": "BQ", "N": "N", "K": "K"}}
_ANCHORS = {
    piece: [[(looker, letter_of(kinds, side)) for looker, kinds in sought.items()] for side in (0, 1)]
    for piece, sought in _SOUGHT.items()
}


def is_anchored(cells: str, piece: str, side: int, index: int) -> bool:
    for looker, anchors in _ANCHORS[piece][side]:
        for ray in _rays(looker, index):
            for other in ray:
                if (letter := cells[other]) != EMPTY:
                    if letter in anchors:
                        return True
                    break
    return False


@cache
def _rays(piece: str, index: int) -> list[list[int]]:
    """The lines to look along from a square. The longest come first, as the likeliest to end on an anchor."""
    (column, row), (directions, length) = SQUARES[index], _MOVES[piece]
    rays = []
    for across, up in directions:
        steps = [(column + across * step, row + up * step) for step in range(1, length + 1)]
        rays.append([y * 8 + x for x, y in steps if 0 <= x < 8 and 0 <= y < 8])
    return sorted(filter(None, rays), key=len, reverse=True)


class TerritoryBits(NamedTuple):
    pieces: int
    empty: int
    doubled: int

    @property
    def points(self) -> int:
        return self.pieces.bit_count() + self.empty.bit_count() + self.doubled.bit_count()


@lru_cache(maxsize=4)  # the outcome, the scores and their items are asked for in a row
def territory(state: Position, side: int, *, diagonals: bool, through_empty: bool, doubling: str) -> TerritoryBits:
    """`doubling` has the letters of the kinds that double."""
    pieces = state.pieces[side]
    next_to = king_steps(pieces) if diagonals else orthogonal_steps(pieces)
    empty = next_to & state.empty & (DARK if side else LIGHT)
    royals = 0
    for letter in letter_of(doubling, side):
        if (index := state.cells.find(letter)) >= 0:
            royals |= 1 << index
    if through_empty:
        return TerritoryBits(pieces, empty, flood(royals, pieces | empty))
    joined = flood(royals, pieces)
    return TerritoryBits(pieces, empty, joined | orthogonal_steps(joined) & empty)


def with_territory(board: Board, owned: Sequence[TerritoryBits], scores: Sequence[float], komi: float) -> Board:
    territories, terms = [], []
    for own, score, given in zip(owned, scores, (0, komi), strict=True):
        territories.append(Territory(squares_in(own.pieces | own.empty), squares_in(own.doubled)))
        counts = [
            score_term(own.pieces.bit_count(), Plural("{count} piece", "{count} pieces"), N_("Pieces")),
            empty_squares_term(own.empty.bit_count()),
            score_term(own.doubled.bit_count(), N_("{count} doubled"), N_("Doubled")),
        ]
        extras = (
            score_term(given, N_("{count} komi"), N_("Komi")),
            score_term(score - own.points - given, N_("{count} bonus"), N_("Bonus")),
        )  # a variant may score otherwise
        terms.append(counts + [term for term in extras if term.amount])
    return with_score(board, territories, terms)


def position_from(layout: Layout, king_rule: KingRule, *, to_play: bool) -> Position:
    """Counts the pieces and looks at the kings. Does not check that some order of placements leads here."""
    cells = layout.cells
    if to_play and "X" in cells.upper():
        raise Illegal("bad-position", "X will do for scoring, but to play on, every piece must be named")
    white = sum(1 << index for index, letter in enumerate(cells) if letter.isupper())
    black = sum(1 << index for index, letter in enumerate(cells) if letter.islower())
    hands = _hand(cells, 0, white.bit_count(), king_rule), _hand(cells, 1, black.bit_count(), king_rule)
    lead = white.bit_count() - black.bit_count()
    after_a_pass = lead not in (0, 1)
    side = layout.side if after_a_pass and layout.side is not None else int(lead > 0)
    return Position(cells, (white, black), hands, (white | black).bit_count() // 2 * 2 + side)


def _hand(cells: str, side: int, placed: int, king_rule: KingRule) -> str:
    hand = ""
    for piece in KINDS:
        count, supply = cells.count(letter_of(piece, side)), FULL_SET.count(piece)
        if count > supply:
            raise Illegal("bad-position", f"there are {count} {piece_name(piece, side)}s, but the set has {supply}")
        hand += piece * (supply - count)
    king = cells.find(letter_of("K", side))
    if placed and king < 0:
        raise Illegal("bad-position", f"{SIDES[side]} has pieces on the board but no king, and the king goes first")
    if placed and not king_rule.squares >> king & 1:
        reason = f"the {piece_name('K', side)} is on {SQUARES[king]}, which is not {king_rule.where}"
        raise Illegal("bad-position", reason)
    if letter_of("X", side) not in cells:
        return hand
    queen = "Q" if "Q" in hand else ""
    others_left = len(FULL_SET) - placed - len(queen)
    if others_left < 0:
        reason = f"{SIDES[side]} has {14 - others_left} pieces besides king and queen, but the set has 14"
        raise Illegal("bad-position", reason)
    return queen + "X" * others_left
