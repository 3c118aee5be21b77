"""A game that was played to its end under the rules just now, and so need not be played again to be judged."""

from typing import Any

from kifu.core.actions import Action
from kifu.core.game import AnyGame
from kifu.notation.record import Record
from kifu.notation.referee.checked import Checked


class Witnessed(Checked):
    def __init__(self, tags_only: Record, states: list[Any], actions: list[Action]) -> None:
        self._states, self._actions = states, actions
        super().__init__(tags_only)

    def _judge(self, game: AnyGame) -> None:
        self.header.bye = None  # whatever the players are called, there were moves
        played = self.played
        played.states, played.actions, played.moves = self._states, self._actions, [None] * len(self._actions)
        self.outcome, self.scores = game.outcome(self.state), game.scores(self.state)
        assert self.outcome, "a game that stopped early has claims to be judged"
        self.winners = self.outcome.winners
