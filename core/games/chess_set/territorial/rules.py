"""The parts of Territorial's rules that are plain functions: anchors, territory, and setting up a diagram.

A *high piece* is any piece but a pawn. An *anchor* is a piece of the same side that makes a placement legal: a new high
piece must attack some piece, and a new pawn must be attacked by a high piece.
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
    SIDE_TERMS,
    Position,
    empty_squares_term,
    letter_of,
    placement_message,
    score_term,
    squares_in,
    with_score,
)
from kifu.core.games.chess_set.bitboards import ALL, DARK, EDGE, LIGHT, SQUARES, flood, king_steps, orthogonal_steps
from kifu.core.messages import N_, Message, Plural

_CORNERS = 0x8100000000000081


class KingRule(NamedTuple):
    """The squares on which a king may stand under one value of the option KingRule."""

    squares: int
    refusal: str  # a sentence with the arguments {piece} and {square}


KING_RULES = {
    "edge": KingRule(EDGE, N_("The {piece} must be on the edge of the board, and {square} is not on the edge.")),
    "free": KingRule(ALL, ""),
    "corner": KingRule(_CORNERS, N_("The {piece} must be in a corner, and {square} is not a corner.")),
}
# Terms for a number of pieces of one kind.
PIECE_COUNTS = {
    "K": Plural("{count} king", "{count} kings"),
    "Q": Plural("{count} queen", "{count} queens"),
    "R": Plural("{count} rook", "{count} rooks"),
    "B": Plural("{count} bishop", "{count} bishops"),
    "N": Plural("{count} knight", "{count} knights"),
    "P": Plural("{count} pawn", "{count} pawns"),
    "X": Plural("{count} piece", "{count} pieces"),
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
# For each piece to be placed: the ways to look from its square, and the kinds that anchor it if they are seen that way.
# Attacks are mutual, so a pawn finds the rooks and queens that attack its square by looking along a rook's lines.
_ANCHOR_KINDS = {piece: {piece: KINDS} for piece in "QRBN"} | {"P": {"R": "RQ", "B": "BQ", "N": "N", "K": "K"}}
_ANCHORS = {
    piece: [[(moves_like, letter_of(kinds, side)) for moves_like, kinds in anchor_kinds.items()] for side in (0, 1)]
    for piece, anchor_kinds in _ANCHOR_KINDS.items()
}


def is_anchored(cells: str, piece: str, side: int, index: int) -> bool:
    """Returns whether a placement has an anchor. This is most of the work of validating a record."""
    for moves_like, anchors in _ANCHORS[piece][side]:
        for ray in _rays(moves_like, index):
            for other in ray:
                if (letter := cells[other]) != EMPTY:
                    if letter in anchors:
                        return True
                    break
    return False


@cache
def _rays(piece: str, index: int) -> list[list[int]]:
    """Returns the rays of a piece from a square. The longest come first, as they most often end on an anchor."""
    (column, row), (directions, length) = SQUARES[index], _MOVES[piece]
    rays = []
    for across, up in directions:
        steps = [(column + across * step, row + up * step) for step in range(1, length + 1)]
        rays.append([y * 8 + x for x, y in steps if 0 <= x < 8 and 0 <= y < 8])
    return sorted(filter(None, rays), key=len, reverse=True)


class TerritoryBits(NamedTuple):
    """One side's territory as bitboards: its pieces, its empty squares, and those of both that count double."""

    pieces: int
    empty: int
    doubled: int

    @property
    def points(self) -> int:
        return self.pieces.bit_count() + self.empty.bit_count() + self.doubled.bit_count()


@lru_cache(maxsize=4)  # the outcome, the scores and their items are asked for in a row
def territory(state: Position, side: int, *, diagonals: bool, through_empty: bool, doubling: str) -> TerritoryBits:
    """Returns a side's territory. `doubling` has the letters of the pieces that double their region."""
    pieces = state.pieces[side]
    next_to = king_steps(pieces) if diagonals else orthogonal_steps(pieces)
    empty = next_to & state.empty & (DARK if side else LIGHT)
    doubling_pieces = 0
    for letter in letter_of(doubling, side):
        if (index := state.cells.find(letter)) >= 0:
            doubling_pieces |= 1 << index
    if through_empty:
        return TerritoryBits(pieces, empty, flood(doubling_pieces, pieces | empty))
    joined = flood(doubling_pieces, pieces)
    return TerritoryBits(pieces, empty, joined | orthogonal_steps(joined) & empty)


def with_territory(board: Board, owned: Sequence[TerritoryBits], scores: Sequence[float], komi: float) -> Board:
    """Returns the board with both territories and the parts of both scores added."""
    territories, terms = [], []
    for own, score, own_komi in zip(owned, scores, (0, komi), strict=True):
        territories.append(Territory(squares_in(own.pieces | own.empty), squares_in(own.doubled)))
        counts = [
            score_term(own.pieces.bit_count(), PIECE_COUNTS["X"], N_("Pieces")),
            empty_squares_term(own.empty.bit_count()),
            score_term(own.doubled.bit_count(), N_("{count} doubled"), N_("Doubled")),
        ]
        extras = (
            score_term(own_komi, N_("{count} komi"), N_("Komi")),
            score_term(score - own.points - own_komi, N_("{count} bonus"), N_("Bonus")),
        )  # a variant may score otherwise
        terms.append(counts + [term for term in extras if term.amount])
    return with_score(board, territories, terms)


def position_from(layout: Layout, king_rule: KingRule, *, to_play: bool) -> Position:
    """Returns the position of a diagram. Raises Illegal if a king is misplaced or there are too many pieces.

    It does not check that some order of placements leads to the position.
    """
    cells = layout.cells
    if to_play and "X" in cells.upper():
        text = N_("X is enough for scoring, but every piece must be named before the game can continue.")
        raise Illegal("bad-position", Message(text))
    white = sum(1 << index for index, letter in enumerate(cells) if letter.isupper())
    black = sum(1 << index for index, letter in enumerate(cells) if letter.islower())
    hands = (
        _remaining_hand(cells, 0, white.bit_count(), king_rule),
        _remaining_hand(cells, 1, black.bit_count(), king_rule),
    )
    lead = white.bit_count() - black.bit_count()
    after_a_pass = lead not in (0, 1)
    side = layout.side if after_a_pass and layout.side is not None else int(lead > 0)
    return Position(cells, (white, black), hands, (white | black).bit_count() // 2 * 2 + side)


def _remaining_hand(cells: str, side: int, placed: int, king_rule: KingRule) -> str:
    """Returns the pieces that a side has not placed. If the board has an X, only the queen among them is known."""
    hand, player = "", SIDE_TERMS[side]
    for piece in KINDS:
        count, supply = cells.count(letter_of(piece, side)), FULL_SET.count(piece)
        if count > supply:
            text = N_("{player} has {pieces} on the board, but the set has only {supply}.")
            pieces = Message(PIECE_COUNTS[piece], count=count)
            raise Illegal("bad-position", Message(text, player=player, pieces=pieces, supply=supply))
        hand += piece * (supply - count)
    king = cells.find(letter_of("K", side))
    if placed and king < 0:
        text = N_("{player} has pieces on the board but no king. The king must be placed first.")
        raise Illegal("bad-position", Message(text, player=player))
    if placed and not king_rule.squares >> king & 1:
        raise Illegal("bad-position", placement_message(king_rule.refusal, "K", side, king))
    if letter_of("X", side) not in cells:
        return hand
    queen = "Q" if "Q" in hand else ""
    others_left = len(FULL_SET) - placed - len(queen)
    if others_left < 0:
        text = N_("{player} has {count} pieces besides the king and queen, but the set has only 14.")
        raise Illegal("bad-position", Message(text, player=player, count=14 - others_left))
    return queen + "X" * others_left
