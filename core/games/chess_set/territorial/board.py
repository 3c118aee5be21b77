"""How Territorial shows its score."""

from collections.abc import Sequence

from kifu.core.board import Board, Term, Territory
from kifu.core.games.chess_set.board import squares_in, with_score
from kifu.core.games.chess_set.territorial import territory


def with_territory(board: Board, owned: Sequence[territory.Territory], scores: Sequence[float], komi: float) -> Board:
    territories, terms = [], []
    for own, score, given in zip(owned, scores, (0, komi), strict=True):
        territories.append(Territory(squares_in(own.pieces | own.empty), squares_in(own.doubled)))
        counts = [
            Term(own.pieces.bit_count(), noun="piece"),
            Term(own.empty.bit_count(), "empty", "square"),
            Term(own.doubled.bit_count(), "doubled"),
        ]
        extras = Term(given, "komi"), Term(score - own.points - given, "bonus")  # a variant may score otherwise
        terms.append(counts + [term for term in extras if term.amount])
    return with_score(board, territories, terms)
