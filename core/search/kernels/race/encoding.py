"""Between the rules' values and the kernel's."""

from functools import lru_cache
from itertools import compress, count
from typing import Any

from kifu.core import actions
from kifu.core.abilities import Auctions
from kifu.core.actions import Action, Lift, PlaceHedgehog, Square, Step, Use
from kifu.core.games.race.machine import RaceGame
from kifu.core.games.race.powers import POWERS
from kifu.core.games.race.state import Phase, Race
from kifu.core.search.fitted import fitted, price_of
from kifu.core.search.kernels.jit import new_record
from kifu.core.search.kernels.race import layout
from kifu.core.search.kernels.race.layout import HEDGEHOGS, NOBODY, PLACE, SEATS, SKIP, SQUARES, USE

_PHASES = {
    Phase.SET_UP: layout.SET_UP,
    Phase.SPARE: layout.SPARE,
    Phase.DIE: layout.DIE,
    Phase.LANE_CHANGE: layout.LANE_CHANGE,
    Phase.ADVANCE: layout.ADVANCE,
    Phase.OVER: layout.OVER,
}


def new_work(game: RaceGame) -> Any:
    work, course, tuned = new_record(layout.LAYOUT), game.course, fitted("race")
    work.seats, work.lanes, work.goal = game.seats, course.lanes, course.columns - 1
    work.auctions, work.weights, work.chip = isinstance(game, Auctions), tuned["network"], tuned["chip"]
    work.prices = [price_of(card, game.seats) for card in POWERS]
    pits = [course.squares[index] for index in course.pits]
    for column, lane in course.squares:
        ahead = [pit.column - column for pit in pits if pit.row == lane and pit.column >= column]
        work.pit_ahead[8 * column + lane] = min(ahead, default=-1)
    return work


def encode(game: RaceGame, state: Race) -> list[int]:
    """The fields of STATE_LAYOUT, in a row. A pass or an auction is taken for the start of a turn."""
    top, below, squares = [NOBODY] * SQUARES, [NOBODY] * HEDGEHOGS, [NOBODY] * HEDGEHOGS
    next_free, home, course = list(range(0, HEDGEHOGS, 4)), [0] * SEATS, game.course
    for index in compress(count(), state.stacks):
        square = index // course.lanes * 8 + index % course.lanes
        for seat in state.stacks[index]:
            hedgehog = next_free[seat]
            next_free[seat] += 1
            squares[hedgehog], below[hedgehog], top[square] = square, top[square], hedgehog
            home[seat] += index >= course.goal
    absent = [0] * (SEATS - game.seats)
    powers = [sum(map(layout.BITS.__getitem__, held)) for held in state.powers]
    by_seat = [*powers, *absent, *state.spares, *absent, *state.chips, *absent, *home]
    turn = [*(*state.dice, 0, 0, 0)[:3], len(state.dice), state.legs, state.die, state.mover]
    stage = [min(state.turns, 4 * game.seats), _PHASES.get(state.phase, layout.ROLL)]
    return [*top, *below, *squares, *by_seat, *turn, *stage, sum(1 << seat for seat in state.winners)]


@lru_cache(maxsize=1024)
def decode(move: int) -> Action:
    origin, target, hedgehogs = move & 255, move >> 8 & 255, move >> 16
    if origin == SKIP:
        return actions.SKIP
    if origin == USE:
        return Use(target)
    square = Square(*divmod(target, 8))
    if origin in (PLACE, target):
        return PlaceHedgehog(square) if origin == PLACE else Lift(square)
    return Step(Square(*divmod(origin, 8)), square, hedgehogs if hedgehogs > 1 else None)


def is_backward(move: int) -> bool:
    return move & 255 < SQUARES and (move >> 8 & 255) == (move & 255) - 8
