"""Specs made into players, and the programs behind them."""

import os
from collections.abc import Iterable

from kifu.cli.errors import CommandError
from kifu.cli.matches.bots import Bot, JsonBot, PythonBot, UgiBot
from kifu.cli.matches.built_in import TimedPlayer, Timekeeper, announce_search, built_in
from kifu.cli.matches.process import Log
from kifu.cli.matches.specs import BUILT_IN, OUTSIDE, SEARCHING, PlayerSpec, speaks_ugi
from kifu.core.engine.players import Player
from kifu.core.engine.searcher import Budget
from kifu.core.game import AnyGame

_BOTS: dict[str, type[Bot]] = {"ugi": UgiBot, "json": JsonBot, "py": PythonBot}


def prepare_table(specs: Iterable[PlayerSpec], game: AnyGame) -> None:
    """Raises CommandError if one of them cannot play this game here."""
    for spec in specs:
        if spec.kind in SEARCHING:
            announce_search(type(game))
        if spec.kind == "ugi" and not speaks_ugi(type(game), game.seats):
            raise CommandError(
                f"UGI has no dice and two seats, so {spec.name} cannot play {game.name}; use json:COMMAND"
            )
        for name, _ in spec.options:
            if name.lower() in ("game", *(option.name.lower() for option in game.schema)):
                raise CommandError(f"{name} is part of the rules, and not for {spec.name} alone; use --game or --set")
        if spec.kind in OUTSIDE and os.name == "nt":
            raise CommandError("outside players need Linux, macOS or WSL")


class Roster:
    def __init__(self, budget: Budget | None, grace: float | None = None, log: Log | None = None) -> None:
        self.budget, self.grace, self.log = budget, grace, log
        self._bots: dict[PlayerSpec, Bot] = {}

    def __enter__(self) -> "Roster":
        return self

    def __exit__(self, error: object, *_: object) -> None:
        for spec in list(self._bots):
            self._bots.pop(spec).close(gently=error is None)

    def player(self, spec: PlayerSpec, game: AnyGame, seed: int, fen: str | None, timekeeper: Timekeeper) -> Player:
        """For one game. Raises CommandError if a program cannot start."""
        if spec.kind in BUILT_IN:
            if spec.clock or timekeeper.takes_notes:
                return TimedPlayer(spec, game, self.budget, seed, timekeeper)
            return built_in(spec, game, self.budget, seed)
        if spec in self._bots and self._bots[spec].game is not game:
            self.dismiss(spec)  # it would remember the options of the other rules
        if spec not in self._bots:
            self._bots[spec] = _BOTS[spec.kind](spec, self.budget, self.grace, self.log)
        self._bots[spec].begin(game, seed, fen, timekeeper)
        return self._bots[spec]

    def announce(self, round_tag: str) -> None:
        if self.log:
            self.log.round = round_tag

    def dismiss(self, spec: PlayerSpec) -> None:
        if bot := self._bots.pop(spec, None):
            bot.close(gently=False)
