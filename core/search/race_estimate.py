"""Who is ahead in a variant of a race. A race is too long for playouts, and its score stays 0 for most of it."""

import math

from kifu.core.games.race.machine import RaceGame
from kifu.core.games.race.state import HEDGEHOGS, Race
from kifu.core.games.race.urigel import auctions
from kifu.core.games.race.urigel.game import Urigel
from kifu.core.search.fitted import price_of
from kifu.core.search.playouts import Shares

# Rules of thumb, not fitted. All but the last two are in steps.
_COVERED = 0.7  # for each hedgehog on top
_WAITING = 0.6  # in a pit, for each column that the last hedgehog is behind
_SPARE = 0.3  # the weight of the hedgehog that need not finish
_TURNS_A_STEP = 1.5
_SPREAD = 4.0  # times the root of the turns that are left, the lead that makes the odds e to 1


class RaceEstimate:
    def __init__(self, game: RaceGame) -> None:
        self.game = game
        self._whole_race = 3 * (game.course.columns - 1)  # as prices are measured

    def __call__(self, state: Race) -> Shares:
        """A standing bid is taken for a sale."""
        if state.auction:
            state = auctions.settled(state, state.auction)
        left = [self._turns_left(state, seat, steps) for seat, steps in enumerate(self._steps_left(state))]
        least = min(left)
        spread = _SPREAD * math.sqrt(max(least, 0) + 1)
        weights = [math.exp(max(-5, (least - turns) / spread)) for turns in left]
        return tuple(weight / sum(weights) for weight in weights)

    def _steps_left(self, state: Race) -> list[float]:
        course = self.game.course
        filled = [(at, stack) for at, stack in enumerate(state.stacks) if stack]
        last = filled[0][0] // course.lanes if filled else 0
        by_seat: list[list[float]] = [[] for _ in range(self.game.seats)]
        for at, stack in filled:
            column = at // course.lanes
            steps = course.columns - 1 - column + (_WAITING * (column - last) if at in course.pits else 0)
            for above, seat in enumerate(reversed(stack)):
                by_seat[seat].append(steps + _COVERED * above if steps else 0)
        return [self._total(sorted(steps)) for steps in by_seat]

    def _total(self, steps: list[float]) -> float:
        everyone = steps + [self.game.course.columns - 1.0] * (HEDGEHOGS - len(steps))
        needed, spare = everyone[: self.game.to_finish], everyone[self.game.to_finish :]
        return sum(needed) + _SPARE * min(spare, default=0) if any(needed) else 0

    def _turns_left(self, state: Race, seat: int, steps: float) -> float:
        game, turns = self.game, _TURNS_A_STEP * steps
        if not isinstance(game, Urigel):
            return turns
        cards = state.powers[seat]
        worth = math.fsum(price_of(card, game.seats) for card in cards) * min(1, steps / self._whole_race)
        return max(turns - worth, turns / 4) + state.chips[seat] / max(1, game.chips_returned(cards))
