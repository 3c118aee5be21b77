"""Specs made into players, and the programs behind them."""

import os
from collections.abc import Iterable

from kifu.cli.arena.players.bots import Bot, JsonBot, UgiBot
from kifu.cli.arena.players.built_in import announce_search, built_in
from kifu.cli.arena.players.specs import BUILT_IN, OUTSIDE, SEARCHING, Spec, speaks_ugi
from kifu.cli.status import Trouble
from kifu.core.game import AnyGame
from kifu.core.league.players import Player
from kifu.core.search.budget import Budget

USUAL_GRACE = 1.0


def prepare_table(specs: Iterable[Spec], game: AnyGame) -> None:
    """Raises Trouble if one of them cannot play this game here."""
    for spec in specs:
        if spec.kind in SEARCHING:
            announce_search(type(game))
        if spec.kind == "ugi" and not speaks_ugi(type(game), game.seats):
            raise Trouble(f"UGI has no dice and two seats, so {spec.name} cannot play {game.name}; use json:COMMAND")
        if spec.kind in OUTSIDE and os.name == "nt":
            raise Trouble("outside players need Linux, macOS or WSL")


class Roster:
    def __init__(self, budget: Budget | None, grace: float = USUAL_GRACE) -> None:
        self.budget, self.grace = budget, grace
        self._bots: dict[Spec, Bot] = {}

    def __enter__(self) -> "Roster":
        return self

    def __exit__(self, error: object, *_: object) -> None:
        for spec in list(self._bots):
            self._bots.pop(spec).close(gently=error is None)

    def player(self, spec: Spec, game: AnyGame, seed: int, fen: str | None = None) -> Player:
        """For one game. Raises Trouble if a program cannot start."""
        if spec.kind in BUILT_IN:
            return built_in(spec, game, self.budget, seed)
        if spec in self._bots and self._bots[spec].game is not game:
            self.dismiss(spec)  # it would remember the options of the other rules
        if spec not in self._bots:
            self._bots[spec] = (UgiBot if spec.kind == "ugi" else JsonBot)(spec, self.budget, self.grace)
        self._bots[spec].begin(game, seed, fen)
        return self._bots[spec]

    def dismiss(self, spec: Spec) -> None:
        if bot := self._bots.pop(spec, None):
            bot.close(gently=False)
