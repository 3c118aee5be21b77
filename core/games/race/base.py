"""How the actions of the races are written.
Chance in a race, made from the throws of an ordinary die.
The turn of a hedgehog race: set-up, dice and legs. Igel and Urigel add how it ends.
"""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import combinations_with_replacement, count, islice
from typing import ClassVar, TypeVar

from kifu.core.abilities import Dice, ImpliedSkips, MistakeExplanations, Symmetric, Symmetry
from kifu.core.actions import (
    PASS,
    PASS_SPELLINGS,
    SKIP,
    Action,
    Bid,
    Keep,
    Lift,
    NameCard,
    PlaceHedgehog,
    Reserve,
    Roll,
    Sale,
    Square,
    Step,
    Use,
    simplified,
)
from kifu.core.board import Board
from kifu.core.game import Game, Illegal, Json, Turn
from kifu.core.games.race import explanations as reasons
from kifu.core.games.race import refusals
from kifu.core.games.race.course import (
    HEDGEHOGS,
    Course,
    Idle,
    Phase,
    Race,
    Stacks,
    lane_symmetries,
    seats_home,
    with_item,
    with_stack,
)
from kifu.core.games.race.display import race_board
from kifu.core.games.race.powers import find_power
from kifu.core.games.race.steps import Steps

_WORDS = {**dict.fromkeys(PASS_SPELLINGS, PASS), "skip": SKIP, "スキップ": SKIP, "unsold": Sale(None)}
_NUMBERED = {"keep": Keep, "use": Use, "reserve": Reserve, "bid": Bid}
_SQUARE = "([a-z][0-9]{1,9})"


@lru_cache(maxsize=4096)
def parse(word: str) -> Action | None:
    """A bare square is a hedgehog."""
    text = simplified(word)
    if found := re.fullmatch(r"([0-9]{1,9}):", text):
        return Roll(tuple(sorted(map(int, found[1]))))
    if found := re.fullmatch(rf"{_SQUARE}-?{_SQUARE}(?:x([0-9]{{1,9}}))?", text):
        return Step(Square.named(found[1]), Square.named(found[2]), int(found[3]) if found[3] else None)
    if found := re.fullmatch(rf"([@^]?){_SQUARE}", text):
        return (Lift if found[1] == "^" else PlaceHedgehog)(Square.named(found[2]))
    if found := re.fullmatch(r"(keep|use|reserve|bid)[\s=]+([0-9]{1,30})", text):
        return _NUMBERED[found[1]](int(found[2]))
    if found := re.fullmatch(r"sold\s*=\s*([0-9]{1,9}):([0-9]{1,30})", text):
        return Sale(int(found[1]) - 1, int(found[2]))
    if found := re.fullmatch(r"auction[\s=]+(\w.*)", word, re.IGNORECASE):
        # Folding has made a dash of the Japanese mark for a long vowel.
        return NameCard(find_power(found[1]) or re.sub("(?<=[ぁ-ヿ])-", "ー", found[1]))
    return _WORDS.get(text)


T = TypeVar("T")


def drawn(choices: Sequence[T], throws: Iterator[int]) -> T:
    """Each alike. The throws are the digits of a number, which is thrown again if it would favour the first ones."""
    digits = 1
    while 6**digits < len(choices):
        digits += 1
    fair = 6**digits - 6**digits % len(choices)
    while True:
        number = sum((throw - 1) * 6**place for place, throw in enumerate(islice(throws, digits)))
        if number < fair:
            return choices[number % len(choices)]


class RaceDie:
    def __init__(self, sides: Sequence[int]) -> None:
        """Several sides may show the same face."""
        self.sides = sides
        self.faces = tuple(sorted(set(sides)))

    def ways(self, dice: tuple[int, ...]) -> int:
        """In how many ways one die or two come to show this."""
        ways = len(set(dice))
        for face in dice:
            ways *= self.sides.count(face)
        return ways

    def rolled(self, throws: Iterator[int]) -> int:
        if len(self.sides) > len(self.faces):
            return drawn(self.sides, throws)
        while (face := next(throws)) not in self.faces:
            pass
        return face


_OPENING = {Phase.SET_UP, Phase.SPARE, Phase.ROLL, Phase.PASS}
_AWAITS = {phase: phase.value for phase in Phase}
_USUAL_ORDER, _FORWARD_FIRST = (Phase.LANE_CHANGE, Phase.ADVANCE), (Phase.ADVANCE, Phase.LANE_CHANGE)


class RaceGame(Game[Race], Dice[Race], ImpliedSkips[Race], MistakeExplanations[Race], Symmetric):
    seat_counts: ClassVar[range] = range(2, 7)
    long_turns: ClassVar[bool] = True

    def __init__(self, given: Mapping[str, str], seats: int) -> None:
        super().__init__(given, seats)
        self.course = Course(self.settings, pits_given="Pits" in given)
        self.lane_die = self.die = RaceDie(range(1, self.course.lanes + 1))
        self.chance_phases: tuple[Phase, ...] = (Phase.SPARE, Phase.ROLL)
        self.to_finish = int(self.settings["HedgehogsHome"])
        # For each phase, what an action leads to; None if the phase does not wait for that kind.
        self._handlers: dict[Phase, Callable[[Race, Action], Race | None]] = {
            Phase.SET_UP: self._place,
            Phase.SPARE: self._keep,
            Phase.ROLL: self._roll,
            Phase.DIE: self._use,
            Phase.LANE_CHANGE: self._change_lane,
            Phase.ADVANCE: self._advance,
        }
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
        phase, (rounds, mover) = state.phase, divmod(state.turns, self.seats)
        seat = None if state.winners else state.actor
        # A roll that follows the roll of a spare is the second action of its turn.
        opens = phase in _OPENING and not state.die
        return Turn(seat, rounds + 1, mover, opens, _AWAITS[phase], phase in self.chance_phases)

    def legal(self, state: Race) -> Sequence[Action]:
        match state.phase:
            case Phase.SET_UP:
                return [PlaceHedgehog(self.course.squares[lane]) for lane in self._start_lanes(state)]
            case Phase.SPARE:
                return [Keep(face) for face in self.lane_die.faces]
            case Phase.ROLL:
                return [Roll(dice) for dice in combinations_with_replacement(self.die.faces, _dice_due(state))]
            case Phase.DIE:
                return [Use(die) for die in sorted(set(state.dice))]
            case Phase.LANE_CHANGE:
                return [*self._steps(state).lane_changes(), SKIP]
            case Phase.ADVANCE:
                return list(self._steps(state).advances(state.die))
        return []

    def play(self, state: Race, action: Action) -> Race:
        if state.winners and (outcome := self.outcome(state)):
            raise refusals.game_over(outcome)
        for square in action.squares:
            if square not in self.course.indices:
                raise Illegal("off-board", f"there is no square {square}: the course ends at {self.course.squares[-1]}")
        handler = self._handlers.get(state.phase)
        after = handler(state, action) if handler else None
        if after is None:
            raise refusals.out_of_place(self.course, self.to_finish, state, self.turn(state), action)
        return after

    def odds(self, state: Race) -> Sequence[tuple[Action, float]]:
        ways = {roll: self.die.ways(roll.dice) if isinstance(roll, Roll) else 1 for roll in self.legal(state)}
        return [(roll, number / sum(ways.values())) for roll, number in ways.items()]

    def roll(self, state: Race, throw: Callable[[int], int]) -> Action:
        throws = map(throw, count())
        if state.phase is Phase.SPARE:
            return Keep(self.lane_die.rolled(throws))
        return Roll(tuple(sorted([self.die.rolled(throws) for _ in range(_dice_due(state))])))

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
        return parse(word)

    def resolve(self, state: Race, written: Action) -> Sequence[Action]:
        return (written,)

    def examples(self) -> Sequence[str]:
        return "@a3", "3:", "a2-b2"

    def typo_hints(self) -> Sequence[tuple[str, str]]:
        return (
            (r"(use|keep)\b", "write a whole number after it, as in {0}=3"),
            (r"[0-9]+$", "a roll is written {0}: and a round number {0}."),
        )

    def rolled(self, state: Race, dice: tuple[int, ...]) -> Race:
        if state.powers[state.mover].isdisjoint(("Turbo", "Memory")):
            return self._begin_leg(state, dice[0])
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

    def _place(self, state: Race, action: Action) -> Race | None:
        if not isinstance(action, PlaceHedgehog):
            return None
        square, lanes = action.square, self._start_lanes(state)
        if square.column or square.row not in lanes:
            raise refusals.not_lowest(state, square, [self.course.squares[lane] for lane in lanes])
        stack = (*state.stacks[square.row], state.mover)
        return self.next_turn(state.but(stacks=with_stack(state.stacks, square.row, stack)))

    def _keep(self, state: Race, action: Action) -> Race | None:
        if not isinstance(action, Keep):
            return None
        if (die := action.number) not in self.lane_die.faces:
            raise Illegal("bad-roll", f"a spare die shows a lane, 1 to {self.course.lanes}; a {die} is rolled again")
        return state.but(spares=with_item(state.spares, state.mover, die), phase=Phase.ROLL, die=die, idle=())

    def _roll(self, state: Race, action: Action) -> Race | None:
        if not isinstance(action, Roll):
            return None
        refusals.require_roll(state, action.dice, _dice_due(state), self.die.faces)
        return self.rolled(state, action.dice)

    def _use(self, state: Race, action: Action) -> Race | None:
        if not isinstance(action, Use):
            return None
        if (die := action.number) not in state.dice:
            raise refusals.no_such_die(state, die)
        at = state.dice.index(die)
        left = state.dice[:at] + state.dice[at + 1 :]
        return self._begin_leg(state.but(dice=left, legs=state.legs - 1), die)

    def _change_lane(self, state: Race, action: Action) -> Race | None:
        if isinstance(action, Step) and action.sideways:
            return self._stepped(state, self._steps(state).change_lane(action))
        if isinstance(action, Lift):
            return self._stepped(state, self._steps(state).lift(action))
        return self._stepped(state, state.stacks) if action == SKIP else None

    def _advance(self, state: Race, action: Action) -> Race | None:
        if not isinstance(action, Step) or action.sideways:
            return None
        return self._stepped(state, self._steps(state).advance(action, state.die))

    def _finished(self, state: Race) -> tuple[int, ...]:
        return seats_home(state.stacks[self.course.goal :], self.seats, self.to_finish)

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
        return state.but(phase=Phase.DIE)

    def _begin_leg(self, state: Race, die: int) -> Race:
        steps = self._steps(state)
        return self._offer(steps, _step_order(steps.powers), die, ())

    def _stepped(self, state: Race, stacks: Stacks) -> Race:
        scored = stacks[self.course.goal :] != state.stacks[self.course.goal :]
        if stacks is not state.stacks:
            state = state.but(stacks=stacks, idle=())
        if scored and (after := self.after_goal(state)):
            return after
        first, second = _step_order(state.powers[state.mover])
        if state.phase is first:
            return self._offer(self._steps(state), (second,), state.die, state.idle)
        return self._next_leg(state)

    def _offer(self, steps: Steps, phases: tuple[Phase, ...], die: int, idle: tuple[Idle, ...]) -> Race:
        """Stops at the first of these steps that has a possible move."""
        for phase in phases:
            if steps.can_change_lane() if phase is Phase.LANE_CHANGE else steps.can_advance(die):
                return steps.state.but(phase=phase, die=die, idle=idle)
            idle += (Idle(phase, steps.mover, die),)
        return self._next_leg(steps.state.but(die=die, idle=idle))


def _dice_due(state: Race) -> int:
    return 2 if "Turbo" in state.powers[state.mover] else 1


def _step_order(powers: frozenset[str]) -> tuple[Phase, Phase]:
    return _FORWARD_FIRST if "ForwardFirst" in powers else _USUAL_ORDER
