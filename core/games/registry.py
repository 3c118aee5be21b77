"""Finds games by name, and creates them with their options. Plug-ins are loaded only if no known game matches."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from kifu.core.game import AnyGame
from kifu.core.games.loaded import BUILT_IN_GAMES as BUILT_IN_GAMES
from kifu.core.games.loaded import GAMES_BY_NAME, find_loaded_game
from kifu.core.games.pie import PIE, class_without_pie, options_of, with_pie
from kifu.core.messages import _, quoted, render, sentences, suggest
from kifu.core.options import canonical_values

DEFAULT_GAME = BUILT_IN_GAMES[0]


class UnknownGame(ValueError):
    """No built-in game or plug-in has the name that was asked for."""


def loaded_games() -> list[type[AnyGame]]:
    """Returns the built-in games and the plug-ins that are loaded already."""
    return list(GAMES_BY_NAME.values())


def all_games() -> list[type[AnyGame]]:
    """Loads every plug-in, and returns all games. Raises PluginError."""
    from kifu.core.games.plugins import discover  # imported late, because most runs need no plug-in

    discover()
    return loaded_games()


def find_game(name: str) -> type[AnyGame]:
    """Returns the game with this name or alias. Raises UnknownGame or PluginError."""
    if game_class := find_loaded_game(name):
        return game_class
    names = [game_class.name for game_class in all_games()]
    if game_class := find_loaded_game(name):
        return game_class
    error = _("There is no game {name}, or its plug-in is missing (see --plugin).", name=quoted(name))
    raise UnknownGame(render(sentences(error, suggest(name, names))))


class Rules(NamedTuple):
    """The name, options and number of seats of a game, as a plain value that can be sent to another process."""

    name: str
    options: tuple[tuple[str, str], ...]
    seats: int

    @classmethod
    def of(cls, game: AnyGame) -> "Rules":
        return cls(game.name, tuple(game.options.items()), game.seats)

    def without_komi(self) -> "Rules":
        return self._replace(options=tuple((name, value) for name, value in self.options if name != "Komi"))

    def game(self) -> AnyGame:
        return _cached_game(find_game(self.name), self.options, self.seats)


def make_game(game_class: type[AnyGame], options: Mapping[str, str], seats: int = 2) -> AnyGame:
    """Returns a game with these options, or raises BadOption. Most records share their rules, so it is cached."""
    return _cached_game(game_class, tuple(options.items()), seats)


@lru_cache(maxsize=64)
def _cached_game(game_class: type[AnyGame], options: tuple[tuple[str, str], ...], seats: int) -> AnyGame:
    game_class, given = class_without_pie(game_class), dict(options)
    if PIE.name in given and PIE in options_of(game_class):
        if canonical_values([PIE], given)[PIE.name] == "on":
            return with_pie(game_class)(given, seats)
        del given[PIE.name]
    return game_class(given, seats)
