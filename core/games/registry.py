"""The games, by name."""

import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from kifu.core.game import AnyGame
from kifu.core.games.chess_set.chego import CheGo
from kifu.core.games.chess_set.chessnim import ChessNim
from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.core.games.race.igel import Igel
from kifu.core.games.race.urigel.game import Urigel
from kifu.core.wording import quoted, suggestion

GAMES: tuple[type[AnyGame], ...] = (Territorial, ChessNim, CheGo, Igel, Urigel)
DEFAULT_GAME = GAMES[0]
OPTION_NAMES = {option.name.lower(): option.name for kind in GAMES for option in kind.schema}


class UnknownGame(ValueError):
    pass


def _key(name: str) -> str:
    letters = "".join(unicodedata.normalize("NFKC", name).casefold().split())
    return "".join(filter(str.isprintable, letters))


_BY_KEY = {_key(name): kind for kind in GAMES for name in (kind.name, *kind.aliases)}


@lru_cache(maxsize=64)
def find_game(name: str) -> type[AnyGame]:
    if kind := _BY_KEY.get(_key(name)):
        return kind
    raise UnknownGame(f"there is no game {quoted(name)}; {suggestion(name, (kind.name for kind in GAMES))}")


class Rules(NamedTuple):
    """A game with its options, as a plain value that can go to another process."""

    name: str
    options: tuple[tuple[str, str], ...]
    seats: int

    @classmethod
    def of(cls, game: AnyGame) -> "Rules":
        return cls(game.name, tuple(game.options.items()), game.seats)

    def game(self) -> AnyGame:
        return _make(*self)


def make_game(kind: type[AnyGame], options: Mapping[str, str], seats: int = 2) -> AnyGame:
    """Raises BadOption. Records mostly share their rules, so equal games are one object."""
    return _make(kind.name, tuple(options.items()), seats)


@lru_cache(maxsize=64)
def _make(name: str, options: tuple[tuple[str, str], ...], seats: int) -> AnyGame:
    return find_game(name)(dict(options), seats)
