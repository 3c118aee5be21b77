"""The two steps of a leg: which are possible, and why another is refused."""

from collections.abc import Iterator
from itertools import compress

from kifu.core.actions import Action, Lift, Step
from kifu.core.game import Cause, Illegal
from kifu.core.games.race.course import Course, Race, Stacks, with_stack
from kifu.core.messages import counted


def no_power(seat: int, power: str, reason: str, state: Race, code: str = "no-power") -> Illegal:
    holders = [other for other, powers in enumerate(state.powers) if power in powers]
    cause = bought(holders[0], power) if holders else None
    return Illegal(code, f"{reason}, and seat {seat + 1} does not have {power}", cause)


def bought(seat: int, power: str) -> Cause:
    return Cause(f"seat {seat + 1} bought {power}", lambda earlier: power in earlier.powers[seat])


class Steps:
    """One mover's view of the course."""

    __slots__ = ("course", "mover", "powers", "stacks", "state")

    def __init__(self, course: Course, state: Race, mover: int) -> None:
        self.course = course
        self.state = state
        self.stacks = state.stacks
        self.mover = mover
        self.powers = state.powers[mover]

    def lane_changes(self) -> Iterator[Action]:
        """Lifts included."""
        lanes, squares, own_is_free = self.course.lanes, self.course.squares, False
        for index in compress(range(self.course.goal), self.stacks):
            stack = self.stacks[index]
            if (stack[-1] == self.mover or "Anarcho" in self.powers) and not self._held(index):
                own_is_free |= stack[-1] == self.mover
                lane = index % lanes
                for other in self._neighbours(lane):
                    yield from self._steps(index, index - lane + other)
        if "Fizzy" in self.powers and not own_is_free:
            yield from (Lift(squares[at]) for at in range(self.course.goal) if self.mover in self.stacks[at][:-1])

    def advances(self, die: int) -> Iterator[Action]:
        lanes = self.course.lanes
        for index in self._free_in_lane(die):
            yield from self._steps(index, index + lanes)
            if "Backwards" in self.powers and index >= lanes:
                yield from self._steps(index, index - lanes)

    def can_change_lane(self) -> bool:
        """Every lane has a neighbour, so a free hedgehog of the mover's settles it, without a list."""
        for index in compress(range(self.course.goal), self.stacks):
            if self.stacks[index][-1] == self.mover and not self._held(index):
                return True
        return any(self.lane_changes())

    def can_advance(self, die: int) -> bool:
        return next(self._free_in_lane(die), None) is not None

    def change_lane(self, step: Step) -> Stacks:
        origin = self._require_free(step)
        owner = self.stacks[origin][-1]
        if owner != self.mover and "Anarcho" not in self.powers:
            covered = ", whose own is covered there" if self.mover in self.stacks[origin] else ""
            reason = f"the top hedgehog on {step.origin} belongs to seat {owner + 1}, but the lane change is for"
            raise Illegal("not-yours", f"{reason} seat {self.mover + 1}{covered}", self._arrival(origin))
        if step.target.row not in self._neighbours(step.origin.row):
            lanes = f"lanes {step.origin.row + 1} and {step.target.row + 1}"
            if {step.origin.row, step.target.row} == {0, self.course.lanes - 1}:
                raise no_power(self.mover, "Tube", f"{lanes} are neighbours only with Tube", self.state, "not-adjacent")
            raise Illegal("not-adjacent", f"a lane change goes to a neighbouring lane, and {lanes} are not neighbours")
        return self._moved(step, origin)

    def advance(self, step: Step, die: int) -> Stacks:
        distance = step.target.column - step.origin.column
        if step.origin.row != step.target.row or abs(distance) != 1:
            reason = (
                f"a step goes one lane sideways or one column forward, and {step.origin} to {step.target} is neither"
            )
            raise Illegal("not-adjacent", reason)
        if step.origin.row != die - 1:
            reason = f"the die shows {die}, so the advance is in lane {die}, and {step.origin} is in lane"
            raise Illegal("wrong-lane", f"{reason} {step.origin.row + 1}")
        origin = self._require_free(step)
        if distance < 0 and "Backwards" not in self.powers:
            raise no_power(self.mover, "Backwards", "going back takes Backwards", self.state)
        return self._moved(step, origin)

    def lift(self, lift: Lift) -> Stacks:
        index, seat = self.course.indices[lift.square], f"seat {self.mover + 1}"
        stack = self.stacks[index]
        if "Fizzy" not in self.powers:
            raise no_power(self.mover, "Fizzy", "a lift takes Fizzy", self.state)
        if not stack:
            raise Illegal("empty-square", f"there is no hedgehog on {lift.square} to lift")
        for at in range(self.course.goal):
            if self.stacks[at][-1:] == (self.mover,) and not self._held(at):
                reason = f"{seat} may lift only with no free hedgehog, and the one on {self.course.squares[at]} is free"
                raise Illegal("cannot-lift", reason)
        if index >= self.course.goal:
            raise Illegal("cannot-lift", f"{lift.square} is in the goal column, where nothing is lifted")
        if self.mover not in stack[:-1]:
            raise Illegal("cannot-lift", f"{seat} has no covered hedgehog on {lift.square}")
        lowest = stack.index(self.mover)
        return with_stack(self.stacks, index, (*stack[:lowest], *stack[lowest + 1 :], self.mover))

    def _free_in_lane(self, die: int) -> Iterator[int]:
        for index in range(die - 1, self.course.goal, self.course.lanes):
            if self.stacks[index] and not self._held(index):
                yield index

    def _held(self, index: int) -> bool:
        if index not in self.course.pits or "Urhedgehog" in self.powers:
            return False
        return self.course.straggler(self.stacks, index) is not None

    def _neighbours(self, lane: int) -> list[int]:
        if "Tube" in self.powers:
            return [(lane - 1) % self.course.lanes, (lane + 1) % self.course.lanes]
        return [other for other in (lane - 1, lane + 1) if 0 <= other < self.course.lanes]

    def _steps(self, origin: int, target: int) -> Iterator[Step]:
        start, end, stack = self.course.squares[origin], self.course.squares[target], self.stacks[origin]
        yield Step(start, end)
        if "Sandwich" in self.powers and stack[-1] == self.mover:
            yield from (Step(start, end, count) for count in range(2, len(stack) + 1) if stack[-count] == self.mover)

    def _require_free(self, step: Step) -> int:
        origin = self.course.indices[step.origin]
        if not self.stacks[origin]:
            left = Cause("the last one left it", lambda earlier: not earlier.stacks[origin])
            raise Illegal("empty-square", f"there is no hedgehog on {step.origin}", left)
        if origin >= self.course.goal:
            raise Illegal("at-goal", f"the hedgehog on {step.origin} is in the goal column, and moves no more")
        if self._held(origin):
            behind = self.course.squares[self.course.straggler(self.stacks, origin) or 0]
            reason = f"the pit on {step.origin} holds its hedgehogs while another is further back, as on {behind}"
            raise Illegal("in-pit", reason)
        return origin

    def _arrival(self, index: int) -> Cause:
        stack = self.stacks[index]
        return Cause("it came to be on top", lambda earlier: earlier.stacks[index] == stack)

    def _moved(self, step: Step, origin: int) -> Stacks:
        if step.sandwich is not None:
            self._require_sandwich(step, step.sandwich, origin)
        return self.course.moved(self.stacks, origin, self.course.indices[step.target], step.sandwich or 1, self.powers)

    def _require_sandwich(self, step: Step, count: int, origin: int) -> None:
        stack = self.stacks[origin]
        if "Sandwich" not in self.powers:
            raise no_power(self.mover, "Sandwich", "moving several hedgehogs takes Sandwich", self.state)
        if count < 2:
            raise Illegal("bad-sandwich", "a sandwich is at least two hedgehogs; write a single one without the x")
        if count > len(stack):
            raise Illegal("bad-sandwich", f"{step.origin} has {counted(len(stack), 'hedgehog')}, not {count}")
        for end, owner in (("top", stack[-1]), ("bottom", stack[-count])):
            if owner != self.mover:
                reason = f"a sandwich has hedgehogs of seat {self.mover + 1} at both ends, but the {end} one belongs to"
                raise Illegal("bad-sandwich", f"{reason} seat {owner + 1}")
