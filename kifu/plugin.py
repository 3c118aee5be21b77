"""The public names that a plug-in needs to add a game. docs/python.md explains them with examples."""

from collections.abc import Mapping
from typing import Any

from kifu.core.abilities import Dice
from kifu.core.actions import Action, Square, Word
from kifu.core.board import Board, Cell, Panel, Piece
from kifu.core.game import Game, Illegal, Outcome, Turn
from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.core.games.plugins import PluginError, load
from kifu.core.games.race.urigel import Urigel
from kifu.core.options import choice, number

__all__ = [
    "Action",
    "Board",
    "Cell",
    "Dice",
    "Game",
    "Illegal",
    "Outcome",
    "Panel",
    "Piece",
    "PluginError",
    "Square",
    "Territorial",
    "Turn",
    "Urigel",
    "Word",
    "check_game",
    "choice",
    "load",
    "number",
]


def check_game(
    kind: type[Game[Any]], options: Mapping[str, object] | None = None, *, games: int = 10, seed: int = 0
) -> None:
    """Adds a game class and tests it on random games. Raises PluginError at the first mistake that it finds."""
    from kifu.notation import plugin_check  # imported late, because it loads the grammar

    plugin_check.check_game(kind, options, games, seed)
