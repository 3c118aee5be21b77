"""What a plug-in needs to add a game. These names are public; docs/plugins.md teaches them."""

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
    """Adds the game, and plays it at random. Raises PluginError at the first thing that kifu could not rely on."""
    from kifu.notation import plugin_check as contract  # late, since it loads the grammar

    contract.check_game(kind, options, games, seed)
