"""Any game's position, for a terminal."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from kifu.cli.drawing import chess_set, race
from kifu.cli.drawing.marks import Marks
from kifu.cli.terminal import Paint, safe
from kifu.core.abilities import Itemised
from kifu.core.actions import Action, squares_of
from kifu.core.game import AnyGame, seat_name

_DRAWINGS: dict[str, Callable[[Mapping[str, Any], Marks, Sequence[str], Paint], str]] = {
    "chess-set": chess_set.draw,
    "race": race.draw,
}


def seat_labels(game: AnyGame, players: Sequence[str | None]) -> list[str]:
    names = [*players, *[None] * game.seats]
    return [
        seat_name(game, seat).capitalize() + (f" ({safe(name)})" if name else "")
        for seat, name in enumerate(names[: game.seats])
    ]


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
    marks = Marks(
        focus={str(square) for square in squares_of(focus)} if focus else set(),
        offers={str(square) for action in offers for square in squares_of(action)[-1:]},
        items=game.itemise(state) if territory and isinstance(game, Itemised) else [],
    )
    return _DRAWINGS[game.family](game.view(state), marks, seat_labels(game, players), paint)
