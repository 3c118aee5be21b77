"""The two steps of a leg, the lane change and the advance: which are legal, what they do, and why others are not."""

from collections.abc import Iterator
from itertools import compress

from kifu.core.actions import Action, Lift, Step
from kifu.core.game import Cause, Illegal
from kifu.core.games.race.course import ADVANCE, LANE_CHANGE, Course, Phase, RaceState, Stack, Stacks, replace_item
from kifu.core.games.race.refusals import missing_power, purchase_of, refusal
from kifu.core.messages import N_, ListOf, Message, Plural, Seat, sentences


class StepRules:
    """The rules of movement for one seat with one set of powers.

    A hedgehog is *free* if it is on top of its stack, is not held by a pit, and is not in the goal (rule 2).
    """

    def __init__(self, course: Course, mover: int, powers: frozenset[str], longest_advance: int) -> None:
        self.course = course
        self.mover = mover
        self.powers = powers
        self.longest_advance = longest_advance
        self.order = (ADVANCE, LANE_CHANGE) if "ForwardFirst" in powers else (LANE_CHANGE, ADVANCE)
        self.dice_to_roll = 2 if "Turbo" in powers else 1
        self.chooses_dice = "Turbo" in powers or "Memory" in powers
        self._pits = frozenset() if "Urhedgehog" in powers else course.pits
        self._neighbours = course.ring_neighbours if "Tube" in powers else course.neighbours

    def lane_changes(self, stacks: Stacks) -> Iterator[Action]:
        """Yields the legal lane changes, and the lifts that may take their place."""
        course = self.course
        for index in compress(course.before_goal, stacks):
            if (stacks[index][-1] == self.mover or "Anarcho" in self.powers) and not self._is_held(stacks, index):
                lane = index % course.lanes
                for neighbour in self._neighbours[lane]:
                    yield from self._steps_between(stacks, index, index - lane + neighbour)
        if "Fizzy" in self.powers and self._find_own_free(stacks) is None:
            for index in course.before_goal:
                if self.mover in stacks[index][:-1]:
                    yield Lift(course.squares[index])

    def advances(self, stacks: Stacks, die: int) -> Iterator[Step]:
        lanes = self.course.lanes
        for index in self._free_in_lane(stacks, die):
            for target in range(index + lanes, len(stacks), lanes)[: max(1, self.longest_advance)]:
                yield from self._steps_between(stacks, index, target)
            if "Backwards" in self.powers and index >= lanes:
                yield from self._steps_between(stacks, index, index - lanes)

    def has_step(self, stacks: Stacks, phase: Phase, die: int) -> bool:
        """Returns whether any step is legal in this phase. This is quicker than generating one."""
        if phase is LANE_CHANGE:  # Every lane has a neighbour, so one free hedgehog is enough.
            return self._find_own_free(stacks) is not None or any(self.lane_changes(stacks))
        for index in self.course.lane_indices[die - 1]:  # noqa: SIM110 - `any` takes twice as long
            if stacks[index] and not self._is_held(stacks, index):
                return True
        return False

    def play(self, state: RaceState, phase: Phase, action: Action, die: int) -> Stacks | None:
        """Returns the stacks after a step. Raises Illegal.

        It returns None for an action that is off the course, or of the wrong kind for the phase.
        """
        indices = self.course.indices
        if isinstance(action, Step):
            origin, target = indices.get(action.origin), indices.get(action.target)
            if origin is None or target is None or action.sideways != (phase is LANE_CHANGE):
                return None
            if phase is LANE_CHANGE:
                self._check_lane_change(state, action, origin)
            else:
                self._check_advance(state, action, origin, target, die)
            return self._move(state, action, origin, target)
        if isinstance(action, Lift) and phase is LANE_CHANGE and action.square in indices:
            return self._lift(state, action)
        return None

    def must_advance(self, state: RaceState, action: Action) -> Illegal:
        """Returns the error for an action that is played while the advance is due."""
        reason = Message(
            N_("{player} must now advance a hedgehog in lane {lane}, from {squares}."),
            player=Seat(self.mover),
            lane=state.die,
            squares=ListOf([self.course.squares[index] for index in self._free_in_lane(state.stacks, state.die)], "or"),
        )
        if not isinstance(action, Step | Lift):
            return Illegal("must-advance", reason)
        if "ForwardFirst" in self.powers:
            order = Message(N_("With ForwardFirst the lane change comes afterwards."))
            return Illegal("must-advance", sentences(reason, order), purchase_of("ForwardFirst", self.mover))
        return Illegal("must-advance", sentences(reason, Message(N_("A leg has only one lane change."))))

    def _check_lane_change(self, state: RaceState, step: Step, origin: int) -> None:
        stack = self._require_free(state.stacks, origin)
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
        if step.target.row not in self._neighbours[step.origin.row]:
            if {step.origin.row, step.target.row} == {0, self.course.lanes - 1}:
                raise missing_power(state, self.mover, "Tube", "not-adjacent")
            template = N_("A lane change goes to a neighbouring lane, and lanes {lane} and {other} are not neighbours.")
            raise refusal("not-adjacent", template, lane=step.origin.row + 1, other=step.target.row + 1)

    def _check_advance(self, state: RaceState, step: Step, origin: int, target: int, die: int) -> None:
        if abs(target - origin) != self.course.lanes:
            self._check_long_advance(step)
        if step.origin.row != die - 1:
            template = N_("The die shows {die}, so the advance is in lane {die}, but {square} is in lane {lane}.")
            raise refusal("wrong-lane", template, die=die, square=step.origin, lane=step.origin.row + 1)
        self._require_free(state.stacks, origin)
        if target < origin and "Backwards" not in self.powers:
            raise missing_power(state, self.mover, "Backwards")

    def _check_long_advance(self, step: Step) -> None:
        """Raises Illegal unless a variant lets the mover advance this far."""
        distance, longest = step.target.column - step.origin.column, self.longest_advance
        if step.origin.row != step.target.row or not 1 < distance <= longest:
            template = (
                N_("A step goes one lane sideways or up to {longest} columns forward, not from {origin} to {target}.")
                if longest > 1
                else N_("A step goes one lane sideways or one column forward, and {origin} to {target} is neither.")
            )
            raise refusal("not-adjacent", template, origin=step.origin, target=step.target, longest=longest)

    def _lift(self, state: RaceState, lift: Lift) -> Stacks:
        square, index, player = lift.square, self.course.indices[lift.square], Seat(self.mover)
        stack = state.stacks[index]
        if "Fizzy" not in self.powers:
            raise missing_power(state, self.mover, "Fizzy")
        if not stack:
            raise refusal("empty-square", N_("There is no hedgehog on {square} to lift."), square=square)
        if (free := self._find_own_free(state.stacks)) is not None:
            template = N_("{player} may lift only with no free hedgehog, and the one on {square} is free.")
            raise refusal("cannot-lift", template, player=player, square=self.course.squares[free])
        if index >= self.course.goal:
            raise refusal("cannot-lift", N_("{square} is in the goal column, where nothing is lifted."), square=square)
        if self.mover not in stack[:-1]:
            template = N_("{player} has no covered hedgehog on {square}.")
            raise refusal("cannot-lift", template, player=player, square=square)
        lowest = stack.index(self.mover)
        return replace_item(state.stacks, index, (*stack[:lowest], *stack[lowest + 1 :], self.mover))

    def _move(self, state: RaceState, step: Step, origin: int, target: int) -> Stacks:
        if step.sandwich is not None:
            self._check_sandwich(state, step, step.sandwich, origin)
        stacks, count = list(state.stacks), step.sandwich or 1
        moving, stacks[origin] = stacks[origin][-count:], stacks[origin][:-count]
        if "Jostle" in self.powers:  # each stack pushes the next one on, as far as an empty square, a pit or the goal
            while stacks[target] and target < self.course.goal and target not in self._pits:
                moving, stacks[target] = stacks[target], moving
                target += self.course.lanes
        stacks[target] += moving
        return tuple(stacks)

    def _find_own_free(self, stacks: Stacks) -> int | None:
        """Returns the square of the mover's first free hedgehog, if there is one."""
        for index in compress(self.course.before_goal, stacks):
            if stacks[index][-1] == self.mover and not self._is_held(stacks, index):
                return index
        return None

    def _free_in_lane(self, stacks: Stacks, die: int) -> list[int]:
        lane = self.course.lane_indices[die - 1]
        return [index for index in lane if stacks[index] and not self._is_held(stacks, index)]

    def _is_held(self, stacks: Stacks, index: int) -> bool:
        return index in self._pits and self.course.find_straggler(stacks, index) is not None

    def _steps_between(self, stacks: Stacks, origin: int, target: int) -> Iterator[Step]:
        """Yields the step of the top hedgehog, and of each sandwich that it could carry."""
        start, end, stack = self.course.squares[origin], self.course.squares[target], stacks[origin]
        yield Step(start, end)
        if "Sandwich" in self.powers and stack[-1] == self.mover:
            yield from (Step(start, end, count) for count in range(2, len(stack) + 1) if stack[-count] == self.mover)

    def _require_free(self, stacks: Stacks, index: int) -> Stack:
        """Returns the stack on a square. Raises Illegal unless a free hedgehog is on top of it."""
        if stacks[index] and index < self.course.goal and not self._is_held(stacks, index):
            return stacks[index]
        raise self._why_not_free(stacks, index)

    def _why_not_free(self, stacks: Stacks, index: int) -> Illegal:
        square = self.course.squares[index]
        if not stacks[index]:
            event = Message(N_("The last hedgehog left that square on line {line}."))
            cause = Cause(event, lambda earlier: not earlier.stacks[index])
            return refusal("empty-square", N_("There is no hedgehog on {square}."), cause, square=square)
        if index >= self.course.goal:
            template = N_("The hedgehog on {square} is in the goal column, and cannot move any more.")
            return refusal("at-goal", template, square=square)
        behind = self.course.squares[self.course.find_straggler(stacks, index) or 0]
        template = N_("The pit on {square} holds its hedgehogs while another is further back, as on {behind}.")
        return refusal("in-pit", template, square=square, behind=behind)

    def _check_sandwich(self, state: RaceState, step: Step, size: int, origin: int) -> None:
        stack = state.stacks[origin]
        if "Sandwich" not in self.powers:
            raise missing_power(state, self.mover, "Sandwich")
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
