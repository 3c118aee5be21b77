"""The table of the games that this process knows so far: the built-in ones, and the plug-ins that have been loaded.

`plugins` adds games to it. Other code looks games up through `registry`, which loads plug-ins when it needs them.
"""

import unicodedata
from functools import lru_cache

from kifu.core.game import AnyGame
from kifu.core.games.chess_set.chego import CheGo
from kifu.core.games.chess_set.chessnim import ChessNim
from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.core.games.race.igel import Igel
from kifu.core.games.race.urigel import Urigel

BUILT_IN_GAMES: tuple[type[AnyGame], ...] = (Territorial, ChessNim, CheGo, Igel, Urigel)
GAMES_BY_NAME = {game_class.name: game_class for game_class in BUILT_IN_GAMES}
# The reader turns the Japanese mark of a long vowel into a dash, and people leave out the dot between two words.
_JAPANESE_MARKS = str.maketrans("ー", "-", "・")


def add_game(game_class: type[AnyGame]) -> None:
    """Adds a game, in place of any that has exactly the same name."""
    GAMES_BY_NAME[game_class.name] = game_class
    find_loaded_game.cache_clear()


def games_sharing_a_name(game_class: type[AnyGame]) -> list[type[AnyGame]]:
    """Returns the loaded games that have any of this game's name and aliases."""
    return [other for other in GAMES_BY_NAME.values() if _name_keys(other) & _name_keys(game_class)]


@lru_cache(maxsize=64)
def find_loaded_game(name: str) -> type[AnyGame] | None:
    """Returns the loaded game with this name or alias, ignoring case, spaces and character width."""
    return next(
        (game_class for game_class in GAMES_BY_NAME.values() if _name_key(name) in _name_keys(game_class)), None
    )


def _name_keys(game_class: type[AnyGame]) -> set[str]:
    # A variant does not inherit the aliases of the game that it changes.
    return {_name_key(name) for name in (game_class.name, *vars(game_class).get("aliases", ()))}


def _name_key(name: str) -> str:
    letters = "".join(unicodedata.normalize("NFKC", name).casefold().split())
    return "".join(filter(str.isprintable, letters)).translate(_JAPANESE_MARKS)
