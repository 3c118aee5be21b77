"""The parts of Territorial's rules that are plain functions: the king's squares, territory and setting up a diagram."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from kifu.core.abilities import Layout
from kifu.core.board import Board, Territory
from kifu.core.game import Illegal
from kifu.core.games.chess_set.base import (
    KINDS,
    SIDE_TERMS,
    Position,
    empty_squares_term,
    letter_of,
    placement_message,
    score_term,
    with_score,
)
from kifu.core.games.chess_set.bitboards import Grid
from kifu.core.messages import N_, Message, Plural


class KingRule(NamedTuple):
    """The squares on which a king may stand under one value of the option KingRule."""

    squares: int
    refusal: str  # a sentence with the arguments {piece} and {square}


def king_rules(grid: Grid) -> dict[str, KingRule]:
    """Returns the rule for each value of the option KingRule."""
    off_edge = N_("The {piece} must be on the edge of the board, and {square} is not on the edge.")
    return {
        "edge": KingRule(grid.edge, off_edge),
        "free": KingRule(grid.all, ""),
        "corner": KingRule(grid.corners, N_("The {piece} must be in a corner, and {square} is not a corner.")),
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


class TerritoryBits(NamedTuple):
    """One side's territory as bitboards: its pieces, its empty squares, and those of both that count double."""

    pieces: int
    empty: int
    doubled: int

    @property
    def points(self) -> int:
        return self.pieces.bit_count() + self.empty.bit_count() + self.doubled.bit_count()


@lru_cache(maxsize=4)  # the outcome, the scores and their items are asked for in a row
def territory(
    grid: Grid, state: Position, side: int, *, diagonals: bool, through_empty: bool, doubling: str
) -> TerritoryBits:
    """Returns a side's territory. `doubling` has the letters of the pieces that double their region."""
    pieces = state.pieces[side]
    next_to = grid.king_steps(pieces) if diagonals else grid.orthogonal_steps(pieces)
    empty = next_to & ~state.occupied & (~grid.light if side else grid.light)
    doubling_pieces = 0
    for letter in letter_of(doubling, side):
        index = -1
        while (index := state.cells.find(letter, index + 1)) >= 0:  # a variant may have several queens
            doubling_pieces |= 1 << index
    if through_empty:
        return TerritoryBits(pieces, empty, grid.flood(doubling_pieces, pieces | empty))
    joined = grid.flood(doubling_pieces, pieces)
    return TerritoryBits(pieces, empty, joined | grid.orthogonal_steps(joined) & empty)


def with_territory(
    grid: Grid, board: Board, owned: Sequence[TerritoryBits], scores: Sequence[float], komi: float
) -> Board:
    """Returns the board with both territories and the parts of both scores added."""
    territories, terms = [], []
    for own, score, own_komi in zip(owned, scores, (0, komi), strict=True):
        territories.append(Territory(grid.squares_in(own.pieces | own.empty), grid.squares_in(own.doubled)))
        counts = [
            score_term(own.pieces.bit_count(), PIECE_COUNTS["X"], N_("Pieces")),
            empty_squares_term(own.empty.bit_count()),
            score_term(own.doubled.bit_count(), N_("{count} doubled"), N_("Doubled")),
        ]
        extras = (
            score_term(own_komi, N_("{count} komi"), N_("Komi")),
            score_term(score - own.points - own_komi, N_("{count} bonus"), N_("Bonus")),  # in a variant
        )
        terms.append(counts + [term for term in extras if term.amount])
    return with_score(board, territories, terms)


def position_from(layout: Layout, full_hand: str, king_rule: KingRule, *, to_play: bool) -> Position:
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
        _remaining_hand(cells, full_hand, 0, white.bit_count(), king_rule),
        _remaining_hand(cells, full_hand, 1, black.bit_count(), king_rule),
    )
    lead = white.bit_count() - black.bit_count()
    after_a_pass = lead not in (0, 1)
    side = layout.side if after_a_pass and layout.side is not None else int(lead > 0)
    return Position(cells, (white, black), hands, (white | black).bit_count() // 2 * 2 + side)


def _remaining_hand(cells: str, full_hand: str, side: int, placed: int, king_rule: KingRule) -> str:
    """Returns the pieces that a side has not placed. If the board has an X, only the queen among them is known."""
    hand, player = "", SIDE_TERMS[side]
    for piece in KINDS:
        count, supply = cells.count(letter_of(piece, side)), full_hand.count(piece)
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
    queen = "Q" * hand.count("Q")
    others_left = len(full_hand) - placed - len(queen)
    if others_left < 0:
        text = N_("{player} has {count} pieces besides the king and queen, but the set has only {supply}.")
        supply = len(full_hand) - 1 - full_hand.count("Q")
        raise Illegal("bad-position", Message(text, player=player, count=supply - others_left, supply=supply))
    return queen + "X" * others_left
