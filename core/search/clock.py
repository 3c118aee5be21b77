"""A clock with an increment, and how much of it one decision may take."""

from typing import NamedTuple

from kifu.core.game import AnyGame

# Never planned for: a busy machine can leave a process waiting for tenths of a second.
_RESERVE = 0.4
# Of a fixed time for one move, this much is left for stopping the search and for the answer to reach the runner.
_MOVE_OVERHEAD = 0.03
_LEAST = 0.001
_SPENT_OF_INCREMENT = 0.8
# What is left is spread over so many decisions. Where a turn has several, a game has far more of them.
_HORIZON, _HORIZON_WITH_LONG_TURNS = 10, 40


class Clock(NamedTuple):
    """In seconds. The increment comes after each decision."""

    left: float
    increment: float = 0.0

    def at_start(self) -> "Clock":
        """A clock of only an increment, such as 0+1, gives the first decision that increment too."""
        return Clock(self.left or self.increment, self.increment)

    def after(self, seconds: float) -> "Clock":
        return Clock(max(0.0, self.left - seconds) + self.increment, self.increment)

    def allowance(self, game: AnyGame, decisions_to_go: int | None = None) -> float:
        spare = self.left - _RESERVE
        horizon = decisions_to_go or (_HORIZON_WITH_LONG_TURNS if game.long_turns else _HORIZON)
        return max(_LEAST, min(spare / 2, spare / horizon + _SPENT_OF_INCREMENT * self.increment))


def search_time(move_time: float) -> float:
    """How many seconds to search, if the runner must have the answer within `move_time`."""
    return move_time - min(_MOVE_OVERHEAD, move_time / 2)
