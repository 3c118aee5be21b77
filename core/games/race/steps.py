"""The two steps of a leg, the lane change and the advance: which are legal, what they do, and why others are not."""

from collections.abc import Callable, Iterator
from itertools import compress

from kifu.core.actions import Action, Lift, Step
from kifu.core.game import Cause, Illegal
from kifu.core.games.race.course import Course, Phase, RaceState, Stacks, replace_item
from kifu.core.games.race.refusals import missing_power, purchase_of, refusal
from kifu.core.messages import N_, ListOf, Message, Plural, Seat, sentences


class StepRules:
    """The rules of movement for one seat, with its powers, in one state.

    A hedgehog is *free* if it is on top of its stack, is not held by a pit, and is not in the goal (rule 2).
    """

    __slots__ = ("course", "longest_advance", "mover", "powers", "stacks", "state")

    def __init__(
        self, course: Course, state: RaceState, mover: int, longest_advance: Callable[[frozenset[str]], int]
    ) -> None:
        self.longest_advance = longest_advance
        self.course = course
        self.state = state
        self.stacks = state.stacks
        self.mover = mover
        self.powers = state.powers[mover]

    def lane_changes(self) -> Iterator[Action]:
        """Yields the legal lane changes, and the lifts that may take their place."""
        course = self.course
        for index in compress(range(course.goal), self.stacks):
            if (self.stacks[index][-1] == self.mover or "Anarcho" in self.powers) and not self._is_held(index):
                lane = index % course.lanes
                for neighbour in self._neighbours(lane):
                    yield from self._steps_between(index, index - lane + neighbour)
        if "Fizzy" in self.powers and self._find_own_free() is None:
            for index in range(course.goal):
                if self.mover in self.stacks[index][:-1]:
                    yield Lift(course.squares[index])

    def advances(self, die: int) -> Iterator[Step]:
        lanes, longest = self.course.lanes, self.longest_advance(self.powers)
        for index in self._free_in_lane(die):
            yield from self._steps_between(index, index + lanes)
            if longest > 1:
                for target in range(index + lanes, len(self.stacks), lanes)[1:longest]:
                    yield from self._steps_between(index, target)
            if "Backwards" in self.powers and index >= lanes:
                yield from self._steps_between(index, index - lanes)

    def can_change_lane(self) -> bool:
        # Every lane has a neighbour, so one free hedgehog is enough. That test is quicker than generating a step.
        return self._find_own_free() is not None or any(self.lane_changes())

    def can_advance(self, die: int) -> bool:
        return next(self._free_in_lane(die), None) is not None

    def play(self, phase: Phase, action: Action, die: int) -> Stacks | None:
        """Returns the stacks after a step, or None if the action is of the wrong kind for the phase. Raises Illegal."""
        if isinstance(action, Step):
            if action.sideways:
                return self._change_lane(action) if phase is Phase.LANE_CHANGE else None
            return self._advance(action, die) if phase is Phase.ADVANCE else None
        return self._lift(action) if isinstance(action, Lift) and phase is Phase.LANE_CHANGE else None

    def must_advance(self, action: Action) -> Illegal:
        """Returns the error for an action that is played while the advance is due."""
        reason = Message(
            N_("{player} must now advance a hedgehog in lane {lane}, from {squares}."),
            player=Seat(self.mover),
            lane=self.state.die,
            squares=ListOf([self.course.squares[index] for index in self._free_in_lane(self.state.die)], "or"),
        )
        if not isinstance(action, Step | Lift):
            return Illegal("must-advance", reason)
        if "ForwardFirst" in self.powers:
            order = Message(N_("With ForwardFirst the lane change comes afterwards."))
            return Illegal("must-advance", sentences(reason, order), purchase_of("ForwardFirst", self.mover))
        return Illegal("must-advance", sentences(reason, Message(N_("A leg has only one lane change."))))

    def _change_lane(self, step: Step) -> Stacks:
        origin = self._require_free(step)
        stack = self.stacks[origin]
        if stack[-1] != self.mover and "Anarcho" not in self.powers:
            template = (
                N_("The top hedgehog on {square} belongs to {owner}. The one of {player} is covered and cannot move.")
                if self.mover in stack
                else N_("The top hedgehog on {square} belongs to {owner}, but the lane change is for {player}.")
            )
            event = Message(N_("That hedgehog has been on top since line {line}."))
            cause = Cause(event, lambda earlier: earlier.stacks[origin] == stack)
            owner, player = Seat(stack[-1]), Seat(self.mover)
            raise refusal("not-yours", template, cause, square=step.origin, owner=owner, player=player)
        if step.target.row not in self._neighbours(step.origin.row):
            if {step.origin.row, step.target.row} == {0, self.course.lanes - 1}:
                raise missing_power(self.state, self.mover, "Tube", "not-adjacent")
            template = N_("A lane change goes to a neighbouring lane, and lanes {lane} and {other} are not neighbours.")
            raise refusal("not-adjacent", template, lane=step.origin.row + 1, other=step.target.row + 1)
        return self._move(step, origin)

    def _advance(self, step: Step, die: int) -> Stacks:
        distance = step.target.column - step.origin.column
        if step.origin.row != step.target.row or abs(distance) != 1:
            self._check_long_advance(step, distance)
        if step.origin.row != die - 1:
            template = N_("The die shows {die}, so the advance is in lane {die}, but {square} is in lane {lane}.")
            raise refusal("wrong-lane", template, die=die, square=step.origin, lane=step.origin.row + 1)
        origin = self._require_free(step)
        if distance < 0 and "Backwards" not in self.powers:
            raise missing_power(self.state, self.mover, "Backwards")
        return self._move(step, origin)

    def _check_long_advance(self, step: Step, distance: int) -> None:
        """Raises Illegal unless a variant lets the mover advance this far."""
        longest = self.longest_advance(self.powers)
        if step.origin.row != step.target.row or not 1 < distance <= longest:
            template = (
                N_("A step goes one lane sideways or up to {longest} columns forward, not from {origin} to {target}.")
                if longest > 1
                else N_("A step goes one lane sideways or one column forward, and {origin} to {target} is neither.")
            )
            raise refusal("not-adjacent", template, origin=step.origin, target=step.target, longest=longest)

    def _lift(self, lift: Lift) -> Stacks:
        square, index, player = lift.square, self.course.indices[lift.square], Seat(self.mover)
        stack = self.stacks[index]
        if "Fizzy" not in self.powers:
            raise missing_power(self.state, self.mover, "Fizzy")
        if not stack:
            raise refusal("empty-square", N_("There is no hedgehog on {square} to lift."), square=square)
        if (free := self._find_own_free()) is not None:
            template = N_("{player} may lift only with no free hedgehog, and the one on {square} is free.")
            raise refusal("cannot-lift", template, player=player, square=self.course.squares[free])
        if index >= self.course.goal:
            raise refusal("cannot-lift", N_("{square} is in the goal column, where nothing is lifted."), square=square)
        if self.mover not in stack[:-1]:
            template = N_("{player} has no covered hedgehog on {square}.")
            raise refusal("cannot-lift", template, player=player, square=square)
        lowest = stack.index(self.mover)
        return replace_item(self.stacks, index, (*stack[:lowest], *stack[lowest + 1 :], self.mover))

    def _move(self, step: Step, origin: int) -> Stacks:
        if step.sandwich is not None:
            self._check_sandwich(step, step.sandwich, origin)
        course, stacks = self.course, list(self.stacks)
        target, count = course.indices[step.target], step.sandwich or 1
        moving, stacks[origin] = stacks[origin][-count:], stacks[origin][:-count]
        if "Jostle" in self.powers:  # each stack pushes the next one on, as far as an empty square, a pit or the goal
            while stacks[target] and target < course.goal and not self._is_pit(target):
                moving, stacks[target] = stacks[target], moving
                target += course.lanes
        stacks[target] += moving
        return tuple(stacks)

    def _find_own_free(self) -> int | None:
        """Returns the square of the mover's first free hedgehog, if there is one."""
        for index in compress(range(self.course.goal), self.stacks):
            if self.stacks[index][-1] == self.mover and not self._is_held(index):
                return index
        return None

    def _free_in_lane(self, die: int) -> Iterator[int]:
        for index in range(die - 1, self.course.goal, self.course.lanes):
            if self.stacks[index] and not self._is_held(index):
                yield index

    def _is_pit(self, index: int) -> bool:
        return index in self.course.pits and "Urhedgehog" not in self.powers

    def _is_held(self, index: int) -> bool:
        if index not in self.course.pits or "Urhedgehog" in self.powers:
            return False
        return self.course.find_straggler(self.stacks, index) is not None

    def _neighbours(self, lane: int) -> list[int]:
        if "Tube" in self.powers:
            return [(lane - 1) % self.course.lanes, (lane + 1) % self.course.lanes]
        return [other for other in (lane - 1, lane + 1) if 0 <= other < self.course.lanes]

    def _steps_between(self, origin: int, target: int) -> Iterator[Step]:
        """Yields the step of the top hedgehog, and of each sandwich that it could carry."""
        start, end, stack = self.course.squares[origin], self.course.squares[target], self.stacks[origin]
        yield Step(start, end)
        if "Sandwich" in self.powers and stack[-1] == self.mover:
            yield from (Step(start, end, count) for count in range(2, len(stack) + 1) if stack[-count] == self.mover)

    def _require_free(self, step: Step) -> int:
        """Returns the index of the step's origin. Raises Illegal unless a free hedgehog stands there."""
        square, origin = step.origin, self.course.indices[step.origin]
        if not self.stacks[origin]:
            event = Message(N_("The last hedgehog left that square on line {line}."))
            cause = Cause(event, lambda earlier: not earlier.stacks[origin])
            raise refusal("empty-square", N_("There is no hedgehog on {square}."), cause, square=square)
        if origin >= self.course.goal:
            template = N_("The hedgehog on {square} is in the goal column, and cannot move any more.")
            raise refusal("at-goal", template, square=square)
        if self._is_held(origin):
            behind = self.course.squares[self.course.find_straggler(self.stacks, origin) or 0]
            template = N_("The pit on {square} holds its hedgehogs while another is further back, as on {behind}.")
            raise refusal("in-pit", template, square=square, behind=behind)
        return origin

    def _check_sandwich(self, step: Step, size: int, origin: int) -> None:
        stack = self.stacks[origin]
        if "Sandwich" not in self.powers:
            raise missing_power(self.state, self.mover, "Sandwich")
        if size < 2:
            raise refusal("bad-sandwich", N_("A sandwich has at least 2 hedgehogs. Write a single one without the x."))
        if size > len(stack):
            plural = Plural("{square} has {count} hedgehog, not {size}.", "{square} has {count} hedgehogs, not {size}.")
            raise refusal("bad-sandwich", plural, square=step.origin, count=len(stack), size=size)
        for owner, template in (
            (stack[-1], N_("A sandwich has hedgehogs of {player} at both ends, but the top one belongs to {owner}.")),
            (
                stack[-size],
                N_("A sandwich has hedgehogs of {player} at both ends, but the bottom one belongs to {owner}."),
            ),
        ):
            if owner != self.mover:
                raise refusal("bad-sandwich", template, player=Seat(self.mover), owner=Seat(owner))
