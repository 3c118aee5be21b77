"""What can be said of a Territorial board that came without its game."""

from collections.abc import Iterator
from typing import NamedTuple

from kifu.core.actions import Action
from kifu.core.examining import UNREACHABLE, Doubt, Undecided, Unreachable
from kifu.core.game import Game
from kifu.core.games.chess_set.base import Position
from kifu.core.games.chess_set.territorial.doubts import missing_piece, turned
from kifu.core.games.chess_set.territorial.obstacles import Allowed, obstacle
from kifu.core.games.chess_set.territorial.proof import ProofSearch

# A glance searches only a sparse board: on a fuller one, finding the game would cost many times the score.
_SPARSE = 10
_GLANCE = 300  # nodes


class Examination(NamedTuple):
    game: Game[Position]
    allowed: Allowed
    usual_rules: bool  # a variant may allow what the arguments against a board rule out

    def doubts(self, state: Position, nodes: int | None) -> Iterator[Doubt]:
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
            yield Doubt(UNREACHABLE, str(proof))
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
