"""A static evaluation for variants of the races."""

import math

from kifu.core.engine.portable.graph import Shares
from kifu.core.engine.win_probability import card_price
from kifu.core.games.race import auctions
from kifu.core.games.race.base import RaceGame
from kifu.core.games.race.course import HEDGEHOGS, RaceState
from kifu.core.games.race.urigel import Urigel

# The weights of RaceEvaluation are rules of thumb, and are not fitted.
_COVERED_PENALTY = 0.7  # extra steps for each hedgehog on top of this one
_PIT_PENALTY = 0.6  # extra steps in a pit, for each column that the last hedgehog is behind
_SPARE_WEIGHT = 0.3  # the weight of the hedgehog that need not finish
_TURNS_PER_STEP = 1.5
_SPREAD = 4.0  # times the square root of the turns left, this is the lead that makes the odds e to 1


class RaceEvaluation:
    """A static evaluation for variants of the races, from the turns that each seat needs to finish.

    A race is too long for playouts, and its score stays 0 for most of the game.
    """

    def __init__(self, game: RaceGame) -> None:
        self.game = game
        self._whole_race = 3 * (game.course.columns - 1)  # the steps for which the cards' prices hold

    def __call__(self, state: RaceState) -> Shares:
        """Returns each seat's win probability. The highest bid of a running auction counts as a sale."""
        if state.auction:
            state = auctions.settle_auction(state, state.auction)
        turns_left = [self._turns_left(state, seat, steps) for seat, steps in enumerate(self._steps_left(state))]
        fewest = min(turns_left)
        spread = _SPREAD * math.sqrt(max(fewest, 0) + 1)
        weights = [math.exp(max(-5, (fewest - turns) / spread)) for turns in turns_left]
        return tuple(weight / sum(weights) for weight in weights)

    def _steps_left(self, state: RaceState) -> list[float]:
        course = self.game.course
        filled = [(index, stack) for index, stack in enumerate(state.stacks) if stack]
        rear_column = filled[0][0] // course.lanes if filled else 0
        by_seat: list[list[float]] = [[] for _ in range(self.game.seats)]
        for index, stack in filled:
            column = index // course.lanes
            steps = course.columns - 1 - column + (_PIT_PENALTY * (column - rear_column) if index in course.pits else 0)
            for above, seat in enumerate(reversed(stack)):
                by_seat[seat].append(steps + _COVERED_PENALTY * above if steps else 0)
        return [self._total_steps(sorted(steps)) for steps in by_seat]

    def _total_steps(self, steps: list[float]) -> float:
        """Adds up a seat's sorted distances. Hedgehogs that are not yet placed have the whole course before them."""
        all_steps = steps + [self.game.course.columns - 1.0] * (HEDGEHOGS - len(steps))
        needed, spare = all_steps[: self.game.to_finish], all_steps[self.game.to_finish :]
        return sum(needed) + _SPARE_WEIGHT * min(spare, default=0) if any(needed) else 0

    def _turns_left(self, state: RaceState, seat: int, steps: float) -> float:
        game, turns = self.game, _TURNS_PER_STEP * steps
        if not isinstance(game, Urigel):
            return turns
        cards = state.powers[seat]
        card_value = math.fsum(card_price(card, game.seats) for card in cards) * min(1, steps / self._whole_race)
        return max(turns - card_value, turns / 4) + state.chips[seat] / max(1, game.chips_returned(cards))
