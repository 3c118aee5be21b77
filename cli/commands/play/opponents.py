"""The bots at the table. The engine sits down only when its turn comes, so a person can begin meanwhile."""

from collections.abc import Sequence
from typing import Any

from kifu.cli.arena.players.roster import Roster
from kifu.cli.arena.players.specs import HUMAN, SEARCHING, Spec
from kifu.cli.arena.players.timekeeper import Timekeeper
from kifu.cli.arena.players.warming import Warming
from kifu.core.actions import Action
from kifu.core.league.players import Player
from kifu.core.seeds import derive


class Opponents:
    def __init__(self, specs: Sequence[Spec], roster: Roster, warming: Warming, seed: int, fen: str | None) -> None:
        """Raises Trouble if a program cannot start."""
        self.roster, self.warming, self.seed, self.fen = roster, warming, seed, fen
        self._timekeeper = Timekeeper(specs)
        self._specs = {seat: spec for seat, spec in enumerate(specs) if spec.kind != HUMAN}
        self._players = {seat: self._player(seat) for seat, spec in self._specs.items() if spec.kind not in SEARCHING}

    def have(self, seat: int) -> bool:
        return seat in self._specs

    def get_ready(self) -> None:
        if len(self._players) < len(self._specs):
            self.warming.begin()

    def choose(self, seat: int, state: Any, history: Sequence[Action]) -> Action:
        if seat not in self._players:
            self.warming.finish()
            self._players[seat] = self._player(seat)
        return self._players[seat].choose(state, history)

    def _player(self, seat: int) -> Player:
        seed = derive(self.seed, seat)
        return self.roster.player(self._specs[seat], self.warming.game, seed, self.fen, self._timekeeper)
