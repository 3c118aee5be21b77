"""Any game's position, for a terminal."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from kifu.cli.console.terminal import Paint
from kifu.cli.views.text import chess_set, race
from kifu.cli.views.text.captions import seat_labels
from kifu.cli.views.text.marks import Marks
from kifu.core.abilities import Itemised
from kifu.core.actions import Action
from kifu.core.game import AnyGame

_DRAWINGS: dict[str, Callable[[Mapping[str, Any], Marks, Sequence[str], Paint], str]] = {
    "chess-set": chess_set.draw,
    "race": race.draw,
}


def draw_board(
    game: AnyGame,
    state: Any,
    players: Sequence[str | None],
    paint: Paint,
    *,
    focus: Action | None = None,
    offers: Sequence[Action] = (),
    territory: bool = False,
) -> str:
    marks = marks_for(game, state, focus, offers, territory=territory)
    return _DRAWINGS[game.family](game.view(state), marks, seat_labels(game, players), paint)


def marks_for(
    game: AnyGame, state: Any, focus: Action | None, offers: Sequence[Action] = (), *, territory: bool
) -> Marks:
    return Marks(
        focus=[str(square) for square in focus.squares] if focus else [],
        offers={str(square) for action in offers for square in action.squares[-1:]},
        items=game.itemise(state) if territory and isinstance(game, Itemised) else [],
    )
