"""Move generation and make move for the races. This repeats the rules of core/games/race for the compiled search.

A generator writes encoded moves to one row of `work.moves` and returns their number. The other functions change a state
in place. A leg is the use of one die, and has two steps: a lane change and an advance.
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
def rearmost_column(work: Any, state: Any) -> int:
    """Returns the column of the hedgehog that is furthest back."""
    square = 255
    for hedgehog in range(4 * work.seats):
        square = min(square, state.square[hedgehog])
    return max(square, 0) >> 3


@helper
def generate_moves(work: Any, state: Any, row: int) -> int:
    """Generates the moves of the current phase. Two equal dice give one move."""
    count = 0
    if state.phase == LANE_CHANGE or state.phase == ADVANCE:
        count = generate_steps(work, state, row)
        work.moves[row, count] = SKIP
        return count + int(state.phase == LANE_CHANGE)
    if state.phase != DIE:
        return _generate_placements(work, state, row)
    for index in range(state.unused):
        if not index or state.dice[index] != state.dice[index - 1]:
            work.moves[row, count] = USE | state.dice[index] << 8
            count += 1
    return count


@helper
def generate_steps(work: Any, state: Any, row: int) -> int:
    """Generates the advances in the advance phase, and otherwise the lane changes and lifts."""
    mover, powers, count, own_is_free = state.mover, state.powers[state.mover], 0, False
    advancing, last_lane = state.phase == ADVANCE, work.lanes - 1
    rear_column = work.goal if powers & URHEDGEHOG else rearmost_column(work, state)
    may_move_others = advancing or powers & ANARCHO
    for hedgehog in range(0 if may_move_others else 4 * mover, 4 * work.seats if may_move_others else 4 * mover + 4):
        square = state.square[hedgehog]
        column, lane = square >> 3, square & 7
        if (advancing and lane != state.die - 1) or state.top[square] != hedgehog or column == work.goal:
            continue
        if work.pit_ahead[square] == 0 and rear_column < column:
            continue
        own_is_free |= hedgehog >> 2 == mover
        for direction in (1, -1):
            if advancing:
                target, possible = square + 8 * direction, direction > 0 or (column > 0 and powers & BACKWARDS != 0)
            elif 0 <= lane + direction <= last_lane:
                target, possible = square + direction, True
            else:
                target, possible = square - direction * last_lane, powers & TUBE != 0
            if possible:
                count = _add_steps(work, state, row, count, hedgehog, target)
        if advancing and work.longest_advance[mover] > 1:
            for distance in range(2, min(work.longest_advance[mover], work.goal - column) + 1):
                count = _add_steps(work, state, row, count, hedgehog, square + 8 * distance)
    if not advancing and powers & FIZZY and not own_is_free:
        for hedgehog in range(4 * mover, 4 * mover + 4):
            square = state.square[hedgehog]
            if square >> 3 < work.goal and state.top[square] != hedgehog == lowest_own(state, square):
                work.moves[row, count] = square | square << 8
                count += 1
    return count


@helper
def _add_steps(work: Any, state: Any, row: int, count: int, hedgehog: int, target: int) -> int:
    """Adds the step of a top hedgehog, and of each sandwich that it could carry. Returns the new number of moves."""
    mover, square, bottom, height, possible = state.mover, state.square[hedgehog], hedgehog, 1, True
    while possible and bottom != NOBODY:
        if height == 1 or bottom >> 2 == mover:
            work.moves[row, count] = square | target << 8 | height << 16
            count += 1
        possible = state.powers[mover] & SANDWICH != 0 and hedgehog >> 2 == mover
        bottom, height = state.below[bottom], height + 1
    return count


@helper
def lowest_own(state: Any, square: int) -> int:
    """Returns the mover's lowest hedgehog on a square, or NOBODY."""
    lowest, hedgehog = NOBODY, state.top[square]
    while hedgehog != NOBODY:
        if hedgehog >> 2 == state.mover:
            lowest = hedgehog
        hedgehog = state.below[hedgehog]
    return lowest


@helper
def _generate_placements(work: Any, state: Any, row: int) -> int:
    """Generates the set-up moves: the lowest stacks, or every stack if the mover is already in all the lowest ones."""
    heights, lowest, count, may_choose = work.heights_at_start, 99, 0, True
    for lane in range(work.lanes):
        heights[lane] = 0
        for hedgehog in range(4 * work.seats):
            heights[lane] += state.square[hedgehog] == lane
        lowest = min(lowest, heights[lane])
    for lane in range(work.lanes):
        may_choose &= heights[lane] > lowest or lowest_own(state, lane) != NOBODY
    for lane in range(work.lanes):
        if may_choose or heights[lane] == lowest:
            work.moves[row, count] = PLACE | lane << 8
            count += 1
    return count


@helper
def make_move(work: Any, state: Any, move: int) -> None:
    """Makes a move, and goes on to the next decision or roll."""
    origin, target = move & 255, move >> 8 & 255
    first_phase = ADVANCE if state.powers[state.mover] & FORWARD_FIRST else LANE_CHANGE
    steps_done = 1 if state.phase == first_phase else 2  # steps of this leg
    if origin == PLACE:
        hedgehog = 4 * state.mover + state.placed // work.seats
        state.square[hedgehog], state.below[hedgehog], state.top[target] = target, state.top[target], hedgehog
        state.placed += 1
        state.legs, state.unused, steps_done = 0, 0, 2
    elif origin == USE:
        _take_die(state, target)
        steps_done = 0
    elif origin == target:
        _lift(state, origin)
    elif origin != SKIP and _move_stack(work, state, origin, target, move >> 16):
        if end_if_won(work, state):
            return
        if state.home[state.mover] >= work.to_finish:
            state.legs, state.unused, steps_done = 0, 0, 2
    _next_phase(work, state, steps_done)


@helper
def keep_spare_die(state: Any, die: int) -> None:
    """Gives the mover its spare die, for the Memory power."""
    state.spares[state.mover], state.phase = die, ROLL


@helper
def apply_roll(work: Any, state: Any, low: int, high: int) -> None:
    """Applies a roll of one or two dice. `low` is 0 for one die. A 6, which is above the last lane, ends the turn."""
    steps_done = 2
    if high <= work.lanes:
        spare, state.spares[state.mover] = state.spares[state.mover], 0
        smallest, largest = min(low, spare), max(high, spare)
        for die in (smallest, low + high + spare - smallest - largest, largest):
            state.dice[state.unused] = die
            state.unused += die > 0
        state.legs = 1 + (low > 0)
        if not state.powers[state.mover] & (TURBO | MEMORY):
            _take_die(state, high)
            steps_done = 0
    _next_phase(work, state, steps_done)


@helper
def _next_phase(work: Any, state: Any, steps_done: int) -> None:
    """Moves on to the next step that has a legal move, or else to the next leg, or else to the next turn."""
    forward_first = state.powers[state.mover] & FORWARD_FIRST != 0
    for step in range(steps_done, 2):
        state.phase = ADVANCE if (step == 0) == forward_first else LANE_CHANGE
        if generate_steps(work, state, SCRATCH):
            return
    if state.legs:
        state.phase = DIE
        return
    if state.unused:
        state.spares[state.mover], state.unused = state.dice[0], 0
    end_turn(work, state)


@helper
def end_turn(work: Any, state: Any) -> None:
    """Makes the finished seats return chips, and moves on to the next seat that has not finished."""
    while True:
        for seat in range(work.seats):
            if state.home[seat] >= work.to_finish:
                state.chips[seat] = max(0, state.chips[seat] - state.chips_returned[seat])
        if end_if_won(work, state):
            return
        state.mover = state.mover + 1 if state.mover + 1 < work.seats else 0
        if state.home[state.mover] < work.to_finish:
            break
    lacks_spare = state.powers[state.mover] & MEMORY and not state.spares[state.mover]
    state.phase = SET_UP if state.placed < 4 * work.seats else SPARE if lacks_spare else ROLL


@helper
def end_if_won(work: Any, state: Any) -> bool:
    """Ends the game if a finished seat has no chips left, and returns whether the game is over."""
    for seat in range(work.seats):
        if state.home[seat] >= work.to_finish and not state.chips[seat]:
            state.winners |= 1 << seat
            state.phase = OVER
    return bool(state.phase == OVER)


@helper
def _take_die(state: Any, die: int) -> None:
    """Starts a leg with this die, and removes it from the unused dice."""
    state.die, state.legs, state.unused = die, state.legs - 1, state.unused - 1
    for index in range(state.unused):
        if state.dice[index] >= die:
            state.dice[index] = state.dice[index + 1]


@helper
def _lift(state: Any, square: int) -> None:
    """Puts the mover's lowest hedgehog on top of its stack, for the Fizzy power."""
    lifted, above = lowest_own(state, square), state.top[square]
    while state.below[above] != lifted:
        above = state.below[above]
    state.below[above] = state.below[lifted]
    state.below[lifted], state.top[square] = state.top[square], lifted


@helper
def _move_stack(work: Any, state: Any, origin: int, target: int, count: int) -> bool:
    """Moves the top `count` hedgehogs, and any that they jostle. Returns whether a hedgehog reached the goal."""
    moving = bottom = state.top[origin]
    for _ in range(count - 1):
        bottom = state.below[bottom]
    state.top[origin], state.below[bottom] = state.below[bottom], NOBODY
    powers = state.powers[state.mover]
    while True:
        occupant, in_goal = state.top[target], target >> 3 == work.goal
        pushes = (
            powers & JOSTLE and occupant != NOBODY and not in_goal and (work.pit_ahead[target] or powers & URHEDGEHOG)
        )
        state.top[target] = moving
        while moving != NOBODY:
            state.square[moving] = target
            state.home[moving >> 2] += in_goal
            bottom, moving = moving, state.below[moving]
        if not pushes:
            state.below[bottom] = occupant
            return bool(in_goal)
        moving, target = occupant, target + 8
