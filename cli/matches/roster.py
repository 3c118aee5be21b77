"""Turns specs into players, and keeps the bots' processes running from game to game."""

from collections.abc import Iterable
from typing import Self

from kifu.cli.errors import CommandError
from kifu.cli.matches.bots import Bot, JsonBot, PythonBot, UgiBot
from kifu.cli.matches.built_in import TimedPlayer, make_built_in_player
from kifu.cli.matches.process import BotLog
from kifu.cli.matches.specs import BUILT_IN_KINDS, PlayerSpec, supports_ugi
from kifu.cli.matches.timekeeper import Timekeeper
from kifu.core.engine.players import Player
from kifu.core.engine.searcher import Budget
from kifu.core.game import AnyGame
from kifu.core.games.pie import options_of
from kifu.core.messages import _

_BOT_CLASSES: dict[str, type[Bot]] = {"ugi": UgiBot, "json": JsonBot, "py": PythonBot}


def check_players(specs: Iterable[PlayerSpec], game: AnyGame) -> None:
    """Raises CommandError if one of the players cannot play this game."""
    rule_names = {"game", *(option.name.lower() for option in options_of(type(game)))}
    for spec in specs:
        if spec.kind == "ugi" and not supports_ugi(type(game), game.seats):
            raise CommandError(
                _(
                    "UGI has no dice and only 2 seats, so {player} cannot play {game}. Use json:COMMAND.",
                    player=spec.name,
                    game=game.name,
                )
            )
        for name, _value in spec.options:
            if name.lower() in rule_names:
                raise CommandError(
                    _("{option} is part of the rules, which all players share. Use --game or --set.", option=name)
                )


class Roster:
    """Supplies the players of each game. Leaving its `with` block stops all the bots."""

    def __init__(self, budget: Budget | None, grace: float | None = None, log: BotLog | None = None) -> None:
        self.budget, self.grace, self.log = budget, grace, log
        self._bots: dict[PlayerSpec, Bot] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_class: object, *_details: object) -> None:
        for spec in list(self._bots):
            self.stop_bot(spec, gracefully=error_class is None)

    def player(self, spec: PlayerSpec, game: AnyGame, seed: int, fen: str | None, timekeeper: Timekeeper) -> Player:
        """Returns a player for one game. Raises CommandError if its program cannot start."""
        if spec.kind in BUILT_IN_KINDS:
            player = make_built_in_player(spec, game, self.budget, seed)
            return TimedPlayer(player, game, timekeeper) if spec.clock or timekeeper.takes_notes else player
        if spec in self._bots and self._bots[spec].game is not game:
            self.stop_bot(spec)  # The process would remember the options of the other rules.
        if spec not in self._bots:
            self._bots[spec] = _BOT_CLASSES[spec.kind](spec, self.budget, self.grace, self.log)
        self._bots[spec].start_game(game, seed, fen, timekeeper)
        return self._bots[spec]

    def set_round(self, round_tag: str) -> None:
        """Sets the round that the log shows from now on."""
        if self.log:
            self.log.round = round_tag

    def stop_bot(self, spec: PlayerSpec, *, gracefully: bool = False) -> None:
        """Stops the player's process, if it has one. Its next game starts a new one."""
        if bot := self._bots.pop(spec, None):
            bot.close(gracefully=gracefully)
