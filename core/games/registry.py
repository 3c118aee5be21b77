"""The games, by name. Plug-ins are looked for only when the games at hand do not answer."""

import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from kifu.core.game import AnyGame
from kifu.core.games.chess_set.chego import CheGo
from kifu.core.games.chess_set.chessnim import ChessNim
from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.core.games.race.igel import Igel
from kifu.core.games.race.urigel import Urigel
from kifu.core.messages import quoted, suggestion

BUILT_IN_GAMES: tuple[type[AnyGame], ...] = (Territorial, ChessNim, CheGo, Igel, Urigel)
DEFAULT_GAME = BUILT_IN_GAMES[0]
_games = {kind.name: kind for kind in BUILT_IN_GAMES}


class UnknownGame(ValueError):
    pass


def add(kind: type[AnyGame]) -> None:
    if _games.get(kind.name) is not kind:
        _games[kind.name] = kind
        _named.cache_clear()


def loaded_games() -> list[type[AnyGame]]:
    return list(_games.values())


def all_games() -> list[type[AnyGame]]:
    """Raises PluginError."""
    from kifu.core.games.plugins import discover

    discover()
    return loaded_games()


def rivals_of(kind: type[AnyGame]) -> list[type[AnyGame]]:
    """The games that answer to any of its names."""
    return [other for other in loaded_games() if _keys(other) & _keys(kind)]


def find_game(name: str) -> type[AnyGame]:
    """Raises UnknownGame or PluginError."""
    if kind := _named(name):
        return kind
    names = [each.name for each in all_games()]
    if kind := _named(name):
        return kind
    hint = suggestion(name, names)
    raise UnknownGame(f"there is no game {quoted(name)}, or its plug-in is missing (see --plugin); {hint}")


@lru_cache(maxsize=64)
def _named(name: str) -> type[AnyGame] | None:
    return next((kind for kind in _games.values() if _key(name) in _keys(kind)), None)


def _keys(kind: type[AnyGame]) -> set[str]:
    """A variant does not inherit the other names of its original."""
    return {_key(name) for name in (kind.name, *vars(kind).get("aliases", ()))}


def _key(name: str) -> str:
    letters = "".join(unicodedata.normalize("NFKC", name).casefold().split())
    return "".join(filter(str.isprintable, letters))


class Rules(NamedTuple):
    """A game with its options, as a plain value that can go to another process."""

    name: str
    options: tuple[tuple[str, str], ...]
    seats: int

    @classmethod
    def of(cls, game: AnyGame) -> "Rules":
        return cls(game.name, tuple(game.options.items()), game.seats)

    def game(self) -> AnyGame:
        return _make(find_game(self.name), self.options, self.seats)


def make_game(kind: type[AnyGame], options: Mapping[str, str], seats: int = 2) -> AnyGame:
    """Raises BadOption. Records mostly share their rules, so equal games are one object."""
    return _make(kind, tuple(options.items()), seats)


@lru_cache(maxsize=64)
def _make(kind: type[AnyGame], options: tuple[tuple[str, str], ...], seats: int) -> AnyGame:
    return kind(dict(options), seats)
