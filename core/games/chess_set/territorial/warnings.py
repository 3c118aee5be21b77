"""The slips that people make when they copy a board, as far as the board shows them.
What can be said of a Territorial board that came without its game.
"""

from collections.abc import Iterator
from typing import NamedTuple

from kifu.core.abilities import UNREACHABLE, Layout, PositionWarning, Undecided, Unreachable
from kifu.core.actions import Action
from kifu.core.game import Game
from kifu.core.games.chess_set.base import Position, piece_name
from kifu.core.games.chess_set.bitboards import DARK, LIGHT, orthogonal_steps
from kifu.core.games.chess_set.territorial.reachability import Allowed, ProofSearch, obstacle
from kifu.core.messages import counted, listed

TURNED_GAIN = 9  # squares; benchmarks/boards.py fits it
_MOST_MISSING = 3


def claimed_squares(state: Position) -> tuple[int, int]:
    """The empty squares that the sides claim, as the board is and with its colours exchanged.

    Diagonal neighbours are left out under any rules, since they share a piece's colour and blur the difference.
    """
    white, black = (orthogonal_steps(pieces) & state.empty for pieces in state.pieces)
    return (white & LIGHT | black & DARK).bit_count(), (white & DARK | black & LIGHT).bit_count()


def turned(state: Position) -> PositionWarning | None:
    """Players place their pieces to claim empty squares, and a quarter turn gives those the wrong colour."""
    as_given, if_turned = claimed_squares(state)
    if if_turned - as_given < TURNED_GAIN:
        return None
    message = (
        "the board is probably turned by a quarter, or typed from rank 1; "
        f"turned back, the sides have {if_turned} empty squares beside their pieces, not {as_given}"
    )
    cells = "".join(state.cells[column::8] for column in range(7, -1, -1))
    return PositionWarning("turned", message, Layout(cells))


def missing_piece(state: Position) -> PositionWarning | None:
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
    return PositionWarning("missing-piece", f"the board is nearly full, but lacks {listed(missing)}")


# A glance searches only a sparse board: on a fuller one, finding the game would cost many times the score.
_SPARSE = 10
_GLANCE = 300  # nodes


class PositionExaminer(NamedTuple):
    game: Game[Position]
    allowed: Allowed
    usual_rules: bool  # a variant may allow what the arguments against a board rule out

    def doubts(self, state: Position, nodes: int | None) -> Iterator[PositionWarning]:
        if doubt := turned(state):
            yield doubt
        if (doubt := missing_piece(state)) and not self.game.outcome(state):
            yield doubt
        if nodes is None:
            nodes = _GLANCE if state.occupied.bit_count() <= _SPARSE else 0
        try:
            if self.usual_rules:
                self.prove(state, nodes)
        except Unreachable as proof:
            yield PositionWarning(UNREACHABLE, str(proof))
        except Undecided:
            pass

    def prove(self, state: Position, nodes: int) -> list[Action]:
        if self.usual_rules and (reason := obstacle(state, self.allowed)):
            raise Unreachable(f"no legal game leads here: {reason}")
        if not nodes:
            raise Undecided("there was no search")
        if (actions := ProofSearch(self.game, state).run(nodes)) is not None:
            return actions
        if not self.usual_rules:
            raise Undecided(f"no game was found, but {self.game.name} may allow placements that were not tried")
        raise Unreachable("no legal game leads here: every order of placing these pieces breaks a rule")
