"""Which actions are meant by someone who names just a piece."""

from collections.abc import Sequence

from kifu.core.actions import Action, PlacePiece, Step, simplified
from kifu.core.game import AnyGame
from kifu.core.games.chess_set.base import PIECE_NAMES
from kifu.notation.syntax.folding import plain

_LETTERS = {name: letter for letter, name in PIECE_NAMES.items()}


def actions_of(game: AnyGame, legal: Sequence[Action], name: str) -> list[Action] | None:
    """A piece in hand goes by its kind, and one on the board by its square. None if `name` is neither."""
    name = simplified(name).removesuffix("@")
    placements = [action for action in legal if isinstance(action, PlacePiece)]
    if placements and name:
        # The game knows every spelling of a piece, but only as part of an action.
        sample = game.parse(plain(f"{_LETTERS.get(name, name)}@a1"))
        if isinstance(sample, PlacePiece):
            return [action for action in placements if action.piece == sample.piece]
    return [action for action in legal if isinstance(action, Step) and str(action.origin) == name] or None
