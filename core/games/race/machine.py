"""The turn of a hedgehog race: set-up, dice and legs. Igel and Urigel add how it ends."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations_with_replacement, count, islice
from typing import ClassVar

from kifu.core.abilities import Dice, ImpliedSkips, Symmetric, Symmetry
from kifu.core.actions import SKIP, Action, Keep, Lift, PlaceHedgehog, Roll, Step, Use
from kifu.core.board import Board
from kifu.core.game import Game, Illegal, Json, Turn
from kifu.core.games.race import reasons, refusals, spelling
from kifu.core.games.race.board import race_board
from kifu.core.games.race.course import Course, Stacks, with_stack
from kifu.core.games.race.state import HEDGEHOGS, Idle, Phase, Race, with_item
from kifu.core.games.race.steps import Steps
from kifu.core.games.race.symmetries import lane_symmetries
from kifu.core.reasons import Reasons


class RaceGame(Game[Race], Dice[Race], ImpliedSkips[Race], Reasons[Race], Symmetric):
    seat_counts: ClassVar[range] = range(2, 7)
    long_turns: ClassVar[bool] = True

    def __init__(self, given: Mapping[str, str], seats: int) -> None:
        super().__init__(given, seats)
        self.course = Course(self.settings, pits_given="Pits" in given)
        self.faces = tuple(range(1, self.course.lanes + 1))
        if self.course.special_pits:
            self.options["Pits"] = self.course.special_pits
        else:
            self.options.pop("Pits", None)

    @abstractmethod
    def after_goal(self, state: Race) -> Race | None:
        """What follows a step that changed the goal column, or None if the leg just goes on."""

    def empty_course(self) -> Stacks:
        return ((),) * len(self.course.squares)

    def turn(self, state: Race) -> Turn:
        phase, mover = state.phase, state.mover
        seat = None if phase is Phase.OVER else mover
        if auction := state.auction:
            seat = auction.owner if phase is Phase.RESERVE else auction.waiting[0]
        # A roll that follows the roll of a spare is the second action of its turn.
        opens = phase in (Phase.SET_UP, Phase.SPARE, Phase.PASS) or (phase is Phase.ROLL and not state.die)
        return Turn(seat, state.turns // self.seats + 1, mover, opens, phase.value, phase in (Phase.SPARE, Phase.ROLL))

    def legal(self, state: Race) -> Sequence[Action]:
        match state.phase:
            case Phase.SET_UP:
                return [PlaceHedgehog(self.course.squares[lane]) for lane in self._start_lanes(state)]
            case Phase.SPARE:
                return [Keep(face) for face in range(1, self.course.lanes + 1)]
            case Phase.ROLL:
                return [Roll(dice) for dice in combinations_with_replacement(self.faces, _dice_due(state))]
            case Phase.DIE:
                return [Use(die) for die in sorted(set(state.dice))]
            case Phase.LANE_CHANGE:
                return [*self._steps(state).lane_changes(), SKIP]
            case Phase.ADVANCE:
                return list(self._steps(state).advances(state.die))
        return []

    def play(self, state: Race, action: Action) -> Race:
        phase = state.phase
        if outcome := self.outcome(state):
            raise refusals.game_over(outcome)
        for square in action.squares:
            if not self.course.has(square):
                raise Illegal("off-board", f"there is no square {square}: the course ends at {self.course.squares[-1]}")
        match action:
            case Step() if phase is Phase.ADVANCE and not action.sideways:
                return self._stepped(state, self._steps(state).advance(action, state.die))
            case Step() if phase is Phase.LANE_CHANGE and action.sideways:
                return self._stepped(state, self._steps(state).change_lane(action))
            case Lift() if phase is Phase.LANE_CHANGE:
                return self._stepped(state, self._steps(state).lift(action))
            case Roll(dice) if phase is Phase.ROLL:
                refusals.require_roll(state, dice, _dice_due(state), self.faces)
                return self.rolled(state, dice)
            case Use(die) if phase is Phase.DIE:
                if die not in state.dice:
                    raise refusals.no_such_die(state, die)
                return self._begin_leg(state, die)
            case Keep(die) if phase is Phase.SPARE:
                if not 1 <= die <= self.course.lanes:
                    raise Illegal(
                        "bad-roll", f"a spare die shows a lane, 1 to {self.course.lanes}; a {die} is rolled again"
                    )
                return state.but(spares=with_item(state.spares, state.mover, die), phase=Phase.ROLL, die=die, idle=())
            case PlaceHedgehog(square) if phase is Phase.SET_UP:
                lanes = self._start_lanes(state)
                if square.column or square.row not in lanes:
                    raise refusals.not_lowest(state, square, [self.course.squares[lane] for lane in lanes])
                stack = (*state.stacks[square.row], state.mover)
                return self.next_turn(state.but(stacks=with_stack(state.stacks, square.row, stack)))
        if phase is Phase.LANE_CHANGE and action == SKIP:
            return self._stepped(state, state.stacks)
        raise refusals.out_of_place(self.course, state, self.turn(state), action)

    def odds(self, state: Race) -> Sequence[tuple[Action, float]]:
        ways = {roll: len(set(roll.dice)) if isinstance(roll, Roll) else 1 for roll in self.legal(state)}
        return [(roll, number / sum(ways.values())) for roll, number in ways.items()]

    def roll(self, state: Race, throw: Callable[[int], int]) -> Action:
        faces = (face for face in map(throw, count()) if face in self.faces)
        if state.phase is Phase.SPARE:
            return Keep(next(face for face in faces if face <= self.course.lanes))
        return Roll(tuple(sorted(islice(faces, _dice_due(state)))))

    def implies_skip(self, state: Race, following: Action | None) -> bool:
        if state.phase is not Phase.LANE_CHANGE:
            return False
        return not (
            following.sideways if isinstance(following, Step) else isinstance(following, Lift) or following == SKIP
        )

    def scores(self, state: Race) -> tuple[float, ...]:
        return tuple(self.course.at_goal(state.stacks, self.seats))

    def board(self, state: Race) -> Board:
        return race_board(self.course, state)

    def view(self, state: Race) -> dict[str, Json]:
        squares = self.course.squares
        return {
            "lanes": self.course.lanes,
            "columns": self.course.columns,
            "pits": [str(squares[index]) for index in sorted(self.course.pits)],
            "stacks": {
                str(squares[at]): [seat + 1 for seat in stack] for at, stack in enumerate(state.stacks) if stack
            },
            "powers": [sorted(powers) for powers in state.powers],
            "spares": [spare or None for spare in state.spares],
            "dice": list(state.dice),
            "legs": state.legs,
            "die": state.die if state.phase in (Phase.LANE_CHANGE, Phase.ADVANCE) else None,
        }

    def symmetries(self) -> Sequence[Symmetry]:
        return lane_symmetries(self.course, ring=all("Tube" in powers for powers in self.start().powers))

    def why_worse(self, state: Race, played: Sequence[Action], better: Sequence[Action]) -> str | None:
        return reasons.why_worse(self, self.course, state, played, better)

    def parse(self, word: str) -> Action | None:
        return spelling.parse(word)

    def resolve(self, state: Race, written: Action) -> Sequence[Action]:
        return (written,)

    def examples(self) -> Sequence[str]:
        return "@a3", "3:", "a2-b2"

    def slips(self) -> Sequence[tuple[str, str]]:
        return (
            (r"(use|keep)\b", "write a whole number after it, as in {0}=3"),
            (r"[0-9]+$", "a roll is written {0}: and a round number {0}."),
        )

    def rolled(self, state: Race, dice: tuple[int, ...]) -> Race:
        spare = state.spares[state.mover]
        pool = tuple(sorted((*dice, spare))) if spare else dice
        spares = with_item(state.spares, state.mover, 0)
        return self._next_leg(state.but(dice=pool, legs=len(dice), spares=spares))

    def end_turn(self, state: Race) -> Race:
        return self.next_turn(state)

    def next_turn(self, state: Race) -> Race:
        turns = state.turns + 1
        phase = Phase.SET_UP if turns < HEDGEHOGS * self.seats else self.first_phase(state, turns % self.seats)
        return Race(state.stacks, state.powers, state.spares, state.chips, turns, phase, idle=state.idle)

    def first_phase(self, state: Race, mover: int) -> Phase:
        return Phase.SPARE if "Memory" in state.powers[mover] and not state.spares[mover] else Phase.ROLL

    def _steps(self, state: Race) -> Steps:
        return Steps(self.course, state, state.mover)

    def _start_lanes(self, state: Race) -> list[int]:
        """Rule 1."""
        start = state.stacks[: self.course.lanes]
        height = min(map(len, start))
        lowest = [lane for lane, stack in enumerate(start) if len(stack) == height]
        return list(range(len(start))) if all(state.mover in start[lane] for lane in lowest) else lowest

    def _next_leg(self, state: Race) -> Race:
        if not state.legs:
            if state.dice:
                state = state.but(spares=with_item(state.spares, state.mover, state.dice[0]))
            return self.end_turn(state)
        if state.powers[state.mover] & {"Turbo", "Memory"}:
            return state.but(phase=Phase.DIE)
        return self._begin_leg(state, state.dice[0])

    def _begin_leg(self, state: Race, die: int) -> Race:
        at = state.dice.index(die)
        state = state.but(dice=state.dice[:at] + state.dice[at + 1 :], legs=state.legs - 1, die=die, idle=())
        return self._offer(state, _step_order(state))

    def _stepped(self, state: Race, stacks: Stacks) -> Race:
        scored = stacks[self.course.goal :] != state.stacks[self.course.goal :]
        if stacks is not state.stacks:
            state = state.but(stacks=stacks, idle=())
        if scored and (after := self.after_goal(state)):
            return after
        first, second = _step_order(state)
        return self._offer(state, (second,) if state.phase is first else ())

    def _offer(self, state: Race, phases: tuple[Phase, ...]) -> Race:
        """Stops at the first of these steps that has a possible move."""
        steps = self._steps(state)
        idle = state.idle
        for phase in phases:
            if any(steps.lane_changes() if phase is Phase.LANE_CHANGE else steps.advances(state.die)):
                return state.but(phase=phase, idle=idle)
            idle += (Idle(phase, state.mover, state.die),)
        return self._next_leg(state.but(idle=idle))


def _dice_due(state: Race) -> int:
    return 2 if "Turbo" in state.powers[state.mover] else 1


def _step_order(state: Race) -> tuple[Phase, Phase]:
    if "ForwardFirst" in state.powers[state.mover]:
        return Phase.ADVANCE, Phase.LANE_CHANGE
    return Phase.LANE_CHANGE, Phase.ADVANCE
