"""What the review and the puzzles share: lines of play that static/lines.js steps through, and recent results."""

import threading
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, Generic, TypeVar

from flask import abort

from kifu.cli.server.positions import Json, Players, position_json
from kifu.core.actions import Action, Square
from kifu.core.game import AnyGame
from kifu.core.messages import _, printable

T = TypeVar("T")

_MAX_RECENT = 50


def line_json(
    game: AnyGame, state: Any, line: Sequence[Action], players: Players, other: Sequence[Action] = ()
) -> list[Json]:
    """Describes the position after each action of a line.

    `won` and `lost` are the squares on which the first mover is better or worse off than after as many of `other`.
    """
    seat = game.turn(state).seat or 0
    states, other_states = (list(accumulate(actions, game.play, initial=state))[1:] for actions in (line, other))
    frames = []
    for index, (action, after) in enumerate(zip(line, states, strict=True)):
        values = _square_values(game, after, seat)
        values.subtract(_square_values(game, other_states[index] if index < len(other) else after, seat))
        frames.append(
            {
                "action": printable(str(action)),
                "square": str(action.squares[-1]) if action.squares else None,
                "position": position_json(game, after, players, last=action, legal=()),
                "won": sorted(str(square) for square, value in values.items() if value > 0),
                "lost": sorted(str(square) for square, value in values.items() if value < 0),
            }
        )
    return frames


def _square_values(game: AnyGame, state: Any, seat: int) -> Counter[Square]:
    """Returns the points that each square is worth to a seat. An opponent's square counts against it."""
    values = Counter[Square]()
    for owner, territory in enumerate(game.board(state).territories):
        for square in (*territory.squares, *(territory.doubled or ())):
            values[square] += 1 if owner == seat else -1
    return values


class Recent(Generic[T]):
    """The values that were used last, by a key that the browser sends back. Any thread may use it."""

    def __init__(self) -> None:
        self._values: dict[str, T] = {}
        self._lock = threading.Lock()

    def add(self, key: str, value: T) -> None:
        """Keeps a value, unless the key has one already."""
        with self._lock:
            self._values[key] = self._values.pop(key, value)
            for oldest in list(self._values)[:-_MAX_RECENT]:
                del self._values[oldest]

    def find(self, key: str) -> T:
        """Returns a value. Raises NotFound if it has been forgotten, as after a restart of the server."""
        value = self._values.get(key)
        if value is None:
            abort(404, _("kifu no longer remembers this. Open it again from the first screen."))
        self.add(key, value)
        return value
