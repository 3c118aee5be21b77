"""The possible moves of a race, written to one row of `work.moves`. Each function returns their number.
Making a move or a roll, in place.
"""

from typing import Any

from kifu.core.engine.compiled.jit import helper
from kifu.core.engine.compiled.race.state import (
    ADVANCE,
    ANARCHO,
    BACKWARDS,
    DIE,
    FIZZY,
    FORWARD_FIRST,
    JOSTLE,
    LANE_CHANGE,
    MEMORY,
    NOBODY,
    OVER,
    PLACE,
    ROLL,
    SANDWICH,
    SCRATCH,
    SET_UP,
    SKIP,
    SPARE,
    TUBE,
    TURBO,
    URHEDGEHOG,
    USE,
)


@helper
def rearmost(work: Any, state: Any) -> int:
    """The column of the last hedgehog."""
    square = 255
    for hedgehog in range(4 * work.seats):
        square = min(square, state.square[hedgehog])
    return max(square, 0) >> 3


@helper
def generate(work: Any, state: Any, row: int) -> int:
    total = 0
    if state.phase == LANE_CHANGE or state.phase == ADVANCE:
        total = steps(work, state, row)
        work.moves[row, total] = SKIP
        return total + int(state.phase == LANE_CHANGE)
    if state.phase != DIE:
        return _placements(work, state, row)
    for at in range(state.unused):
        if not at or state.dice[at] != state.dice[at - 1]:
            work.moves[row, total] = USE | state.dice[at] << 8
            total += 1
    return total


@helper
def steps(work: Any, state: Any, row: int) -> int:
    """The lane changes and lifts, or the advances, as the phase says."""
    mover, powers, total, own_is_free = state.mover, state.powers[state.mover], 0, False
    advancing, last = state.phase == ADVANCE, work.lanes - 1
    rear = work.goal if powers & URHEDGEHOG else rearmost(work, state)
    anyone = advancing or powers & ANARCHO
    for hedgehog in range(0 if anyone else 4 * mover, 4 * work.seats if anyone else 4 * mover + 4):
        square = state.square[hedgehog]
        column, lane = square >> 3, square & 7
        if (advancing and lane != state.die - 1) or state.top[square] != hedgehog or column == work.goal:
            continue
        if work.pit_ahead[square] == 0 and rear < column:
            continue
        own_is_free |= hedgehog >> 2 == mover
        for way in (1, -1):
            if advancing:
                target, possible = square + 8 * way, way > 0 or (column > 0 and powers & BACKWARDS != 0)
            elif 0 <= lane + way <= last:
                target, possible = square + way, True
            else:
                target, possible = square - way * last, powers & TUBE != 0
            bottom, count = hedgehog, 1
            while possible and bottom != NOBODY:
                if count == 1 or bottom >> 2 == mover:
                    work.moves[row, total] = square | target << 8 | count << 16
                    total += 1
                possible = powers & SANDWICH != 0 and hedgehog >> 2 == mover
                bottom, count = state.below[bottom], count + 1
    if not advancing and powers & FIZZY and not own_is_free:
        for hedgehog in range(4 * mover, 4 * mover + 4):
            square = state.square[hedgehog]
            if square >> 3 < work.goal and state.top[square] != hedgehog == lowest_own(state, square):
                work.moves[row, total] = square | square << 8
                total += 1
    return total


@helper
def lowest_own(state: Any, square: int) -> int:
    lowest, hedgehog = NOBODY, state.top[square]
    while hedgehog != NOBODY:
        if hedgehog >> 2 == state.mover:
            lowest = hedgehog
        hedgehog = state.below[hedgehog]
    return lowest


@helper
def _placements(work: Any, state: Any, row: int) -> int:
    heights, least, total, may_choose = work.crowd, 99, 0, True
    for lane in range(work.lanes):
        heights[lane] = 0
        for hedgehog in range(4 * work.seats):
            heights[lane] += state.square[hedgehog] == lane
        least = min(least, heights[lane])
    for lane in range(work.lanes):
        may_choose &= heights[lane] > least or lowest_own(state, lane) != NOBODY
    for lane in range(work.lanes):
        if may_choose or heights[lane] == least:
            work.moves[row, total] = PLACE | lane << 8
            total += 1
    return total


@helper
def make(work: Any, state: Any, move: int) -> None:
    origin, target = move & 255, move >> 8 & 255
    first = ADVANCE if state.powers[state.mover] & FORWARD_FIRST else LANE_CHANGE
    done = 1 if state.phase == first else 2  # steps of this leg
    if origin == PLACE:
        hedgehog = 4 * state.mover + state.placed // work.seats
        state.square[hedgehog], state.below[hedgehog], state.top[target] = target, state.top[target], hedgehog
        state.placed += 1
        state.legs, state.unused, done = 0, 0, 2
    elif origin == USE:
        _take_die(state, target)
        done = 0
    elif origin == target:
        _lift(state, origin)
    elif origin != SKIP and _step(work, state, origin, target, move >> 16):
        if _is_won(work, state):
            return
        if state.home[state.mover] >= work.to_finish:
            state.legs, state.unused, done = 0, 0, 2
    go_on(work, state, done)


@helper
def keep(state: Any, die: int) -> None:
    state.spares[state.mover], state.phase = die, ROLL


@helper
def roll(work: Any, state: Any, low: int, high: int) -> None:
    """`low` is 0 for a single die."""
    done = 2
    if high <= work.lanes:
        spare, state.spares[state.mover] = state.spares[state.mover], 0
        least, most = min(low, spare), max(high, spare)
        for die in (least, low + high + spare - least - most, most):
            state.dice[state.unused] = die
            state.unused += die > 0
        state.legs = 1 + (low > 0)
        if not state.powers[state.mover] & (TURBO | MEMORY):
            _take_die(state, high)
            done = 0
    go_on(work, state, done)


@helper
def go_on(work: Any, state: Any, done: int) -> None:
    """Stops at the next step that has a move, or the next leg, or the next turn."""
    forward_first = state.powers[state.mover] & FORWARD_FIRST != 0
    for step in range(done, 2):
        state.phase = ADVANCE if (step == 0) == forward_first else LANE_CHANGE
        if steps(work, state, SCRATCH):
            return
    if state.legs:
        state.phase = DIE
        return
    if state.unused:
        state.spares[state.mover], state.unused = state.dice[0], 0
    while True:
        for seat in range(work.seats):
            if state.home[seat] >= work.to_finish:
                state.chips[seat] = max(0, state.chips[seat] - work.chip_return)
        if _is_won(work, state):
            return
        state.mover = state.mover + 1 if state.mover + 1 < work.seats else 0
        if state.home[state.mover] < work.to_finish:
            break
    lacks_spare = state.powers[state.mover] & MEMORY and not state.spares[state.mover]
    state.phase = SET_UP if state.placed < 4 * work.seats else SPARE if lacks_spare else ROLL


@helper
def _is_won(work: Any, state: Any) -> bool:
    for seat in range(work.seats):
        if state.home[seat] >= work.to_finish and not state.chips[seat]:
            state.winners |= 1 << seat
            state.phase = OVER
    return bool(state.phase == OVER)


@helper
def _take_die(state: Any, die: int) -> None:
    state.die, state.legs, state.unused = die, state.legs - 1, state.unused - 1
    for at in range(state.unused):
        if state.dice[at] >= die:
            state.dice[at] = state.dice[at + 1]


@helper
def _lift(state: Any, square: int) -> None:
    lifted, over = lowest_own(state, square), state.top[square]
    while state.below[over] != lifted:
        over = state.below[over]
    state.below[over] = state.below[lifted]
    state.below[lifted], state.top[square] = state.top[square], lifted


@helper
def _step(work: Any, state: Any, origin: int, target: int, count: int) -> bool:
    """Whether a hedgehog reached the goal."""
    moving = bottom = state.top[origin]
    for _ in range(count - 1):
        bottom = state.below[bottom]
    state.top[origin], state.below[bottom] = state.below[bottom], NOBODY
    powers = state.powers[state.mover]
    while True:
        there, in_goal = state.top[target], target >> 3 == work.goal
        pushes = powers & JOSTLE and there != NOBODY and not in_goal and (work.pit_ahead[target] or powers & URHEDGEHOG)
        state.top[target] = moving
        while moving != NOBODY:
            state.square[moving] = target
            state.home[moving >> 2] += in_goal
            bottom, moving = moving, state.below[moving]
        if not pushes:
            state.below[bottom] = there
            return bool(in_goal)
        moving, target = there, target + 8
