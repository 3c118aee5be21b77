"""The possible moves of a race, written to one row of `work.moves`. Each function returns their number."""

from typing import Any

from kifu.core.search.kernels.jit import helper
from kifu.core.search.kernels.race.layout import (
    ADVANCE,
    ANARCHO,
    BACKWARDS,
    DIE,
    FIZZY,
    LANE_CHANGE,
    NOBODY,
    PLACE,
    SANDWICH,
    SKIP,
    TUBE,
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
