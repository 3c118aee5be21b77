"""What both races share: reading an action, rolling the dice, and the order of a turn.

After the set-up, a turn is a roll and a leg for each die rolled. A leg has two steps, a lane change and an advance.
Igel and Urigel each add how the race ends.
"""

import re
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import combinations_with_replacement, count, islice
from math import prod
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
    normalize_word,
)
from kifu.core.board import Board
from kifu.core.game import Game, Illegal, Json, Turn, game_over
from kifu.core.games.race import refusals
from kifu.core.games.race.course import (
    ADVANCE,
    DIE,
    HEDGEHOGS,
    LANE_CHANGE,
    ROLL,
    Course,
    OmittedStep,
    Phase,
    RaceState,
    Stacks,
    replace_item,
)
from kifu.core.games.race.powers import find_power
from kifu.core.games.race.refusals import refusal
from kifu.core.games.race.steps import StepRules
from kifu.core.messages import N_, ListOf, Message, Plural, Seat, Text

T = TypeVar("T")

_PLAIN_WORDS = {**dict.fromkeys(PASS_SPELLINGS, PASS), "skip": SKIP, "スキップ": SKIP, "unsold": Sale(None)}
_NUMBERED_WORDS = {"keep": Keep, "use": Use, "reserve": Reserve, "bid": Bid}
_SQUARE = "([a-z][0-9]{1,9})"
_OPENING_PHASES = {Phase.SET_UP, Phase.SPARE, ROLL, Phase.PASS}
_LEG_PHASES = {LANE_CHANGE, ADVANCE}
NUMBER_HINT = Message(N_("Write a whole number after it, as in {word}=3."))


@lru_cache(maxsize=4096)
def _parse_action(word: str) -> Action | None:
    text = normalize_word(word)
    if found := re.fullmatch(r"([0-9]{1,9}):", text):
        return Roll(tuple(sorted(map(int, found[1]))))
    if found := re.fullmatch(rf"{_SQUARE}-?{_SQUARE}(?:x([0-9]{{1,9}}))?", text):
        return Step(Square.named(found[1]), Square.named(found[2]), int(found[3]) if found[3] else None)
    if found := re.fullmatch(rf"([@^]?){_SQUARE}", text):  # a bare square is a placement
        return (Lift if found[1] == "^" else PlaceHedgehog)(Square.named(found[2]))
    if found := re.fullmatch(r"(keep|use|reserve|bid)[\s=]+([0-9]{1,30})", text):
        return _NUMBERED_WORDS[found[1]](int(found[2]))
    if found := re.fullmatch(r"sold\s*=\s*([0-9]{1,9}):([0-9]{1,30})", text):
        return Sale(int(found[1]) - 1, int(found[2]))
    if found := re.fullmatch(r"auction[\s=]+(\w.*)", word, re.IGNORECASE):
        # The reader has turned the Japanese long-vowel mark into a dash. An error should quote the name as typed.
        return NameCard(find_power(found[1]) or re.sub("(?<=[ぁ-ヿ])-", "ー", found[1]))
    return _PLAIN_WORDS.get(text)


def choose_uniformly(choices: Sequence[T], throws: Iterator[int]) -> T:
    """Picks one of the choices, all equally likely, with the throws of an ordinary die.

    The throws are the digits of a number in base 6. A number that would favour the first choices is thrown again.
    """
    digits = 1
    while 6**digits < len(choices):
        digits += 1
    limit = 6**digits - 6**digits % len(choices)
    while True:
        number = sum((throw - 1) * 6**place for place, throw in enumerate(islice(throws, digits)))
        if number < limit:
            return choices[number % len(choices)]


class RaceDie:
    """A die with the given sides. Several sides may show the same face."""

    def __init__(self, sides: Sequence[int]) -> None:
        self.sides = sides
        self.faces = tuple(sorted(set(sides)))

    def count_ways(self, dice: tuple[int, ...]) -> int:
        """Returns in how many ways one or two such dice can show these faces, in either order."""
        return len(set(dice)) * prod(map(self.sides.count, dice))

    def roll(self, throws: Iterator[int]) -> int:
        """Rolls this die with the throws of an ordinary one."""
        if len(self.sides) > len(self.faces):
            return choose_uniformly(self.sides, throws)
        return next(throw for throw in throws if throw in self.faces)


class RaceGame(Game[RaceState], Dice[RaceState], ImpliedSkips[RaceState], MistakeExplanations[RaceState], Symmetric):
    """The base class of the hedgehog races."""

    seat_counts: ClassVar[range] = range(2, 7)
    long_turns: ClassVar[bool] = True

    def __init__(self, given: Mapping[str, str], seats: int) -> None:
        super().__init__(given, seats)
        self.course = Course(self.settings, pits_given="Pits" in given)
        self.spare_die = self.die = RaceDie(range(1, self.course.lanes + 1))
        self.chance_phases: tuple[Phase, ...] = (Phase.SPARE, Phase.ROLL)
        self.to_finish = int(self.settings["HedgehogsHome"])  # how many hedgehogs a seat must bring to the goal
        if self.course.custom_pits:
            self.options["Pits"] = self.course.custom_pits
        else:
            self.options.pop("Pits", None)
        # These are needed at nearly every action, and few different arguments occur.
        self._step_rules = lru_cache(maxsize=4096)(self._new_step_rules)
        self._cached_turn = lru_cache(maxsize=4096)(self._new_turn)
        self._finished_seats = lru_cache(maxsize=4096)(self._find_finished_seats)

    @abstractmethod
    def after_reaching_goal(self, state: RaceState) -> RaceState | None:
        """Returns the state that follows a step into the goal column, or None if the leg simply goes on."""

    def longest_advance(self, cards: Collection[str]) -> int:
        """Returns how many columns a seat with these cards may advance a hedgehog in one step.

        A variant overrides this. The seat may always choose a shorter step, and a longer one jumps stacks and pits.
        """
        return 1

    def empty_stacks(self) -> Stacks:
        return ((),) * len(self.course.squares)

    def turn(self, state: RaceState) -> Turn:
        # A roll that follows the roll of a spare is the second action of its turn.
        opens = state.phase in _OPENING_PHASES and not state.die
        return self._cached_turn(None if state.winners else state.actor, state.turns, opens, state.phase)

    def legal(self, state: RaceState) -> Sequence[Action]:
        rules = self._step_rules(state.mover, state.powers[state.mover])
        match state.phase:
            case Phase.SET_UP:
                return [PlaceHedgehog(square) for square in self._start_squares(state)]
            case Phase.SPARE:
                return [Keep(face) for face in self.spare_die.faces]
            case Phase.ROLL:
                return [Roll(dice) for dice in combinations_with_replacement(self.die.faces, rules.dice_to_roll)]
            case Phase.DIE:
                return [Use(die) for die in sorted(set(state.dice))]
            case Phase.LANE_CHANGE:
                return [*rules.lane_changes(state.stacks), SKIP]
            case Phase.ADVANCE:
                return list(rules.advances(state.stacks, state.die))
        return []

    def play(self, state: RaceState, action: Action) -> RaceState:
        phase, mover = state.phase, state.turns % self.seats
        rules = self._step_rules(mover, state.powers[mover])
        if phase in _LEG_PHASES:
            if stacks := rules.play(state, phase, action, state.die):
                return self._after_step(state, rules, stacks)
            if phase is LANE_CHANGE and action == SKIP:
                return self._after_step(state, rules, state.stacks)
        elif isinstance(action, Roll) and phase is ROLL:
            self._check_roll(state, action.dice, rules.dice_to_roll)
            return self.after_roll(state, action.dice)
        elif isinstance(action, PlaceHedgehog) and phase is Phase.SET_UP and action.square in self.course.indices:
            return self._place(state, action.square)
        elif isinstance(action, Use) and phase is DIE:
            return self._use_die(state, rules, action.number)
        elif isinstance(action, Keep) and phase is Phase.SPARE:
            return self._keep_spare(state, action.number)
        elif after := self._play_own_action(state, action):
            return after
        raise self._why_refused(state, rules, action)

    def odds(self, state: RaceState) -> Sequence[tuple[Action, float]]:
        ways = {roll: self.die.count_ways(roll.dice) if isinstance(roll, Roll) else 1 for roll in self.legal(state)}
        return [(roll, number / sum(ways.values())) for roll, number in ways.items()]

    def roll(self, state: RaceState, throw: Callable[[int], int]) -> Action:
        throws = map(throw, count())
        if state.phase is Phase.SPARE:
            return Keep(self.spare_die.roll(throws))
        dice = self._step_rules(state.mover, state.powers[state.mover]).dice_to_roll
        return Roll(tuple(sorted(self.die.roll(throws) for _die in range(dice))))

    def implies_skip(self, state: RaceState, following: Action | None) -> bool:
        if state.phase is not LANE_CHANGE:
            return False
        if isinstance(following, Step):
            return not following.sideways
        return not isinstance(following, Lift) and following != SKIP

    def scores(self, state: RaceState) -> tuple[float, ...]:
        return self.course.count_home(state.stacks, self.seats)

    def board(self, state: RaceState) -> Board:
        from kifu.core.games.race.display import race_board  # imported late, because validating draws nothing

        return race_board(self.course, state)

    def view(self, state: RaceState) -> dict[str, Json]:
        squares = self.course.squares
        stacks = zip(squares, state.stacks, strict=True)
        return {
            "lanes": self.course.lanes,
            "columns": self.course.columns,
            "pits": [str(squares[index]) for index in sorted(self.course.pits)],
            "stacks": {str(square): [seat + 1 for seat in stack] for square, stack in stacks if stack},
            "powers": [sorted(powers) for powers in state.powers],
            "spares": [spare or None for spare in state.spares],
            "dice": list(state.dice),
            "legs": state.legs,
            "die": state.die if state.phase in _LEG_PHASES else None,
        }

    def symmetries(self) -> Sequence[Symmetry]:
        return self.course.symmetries(is_ring=all("Tube" in powers for powers in self.start().powers))

    def why_worse(self, state: RaceState, played: Sequence[Action], better: Sequence[Action]) -> Text | None:
        from kifu.core.games.race.explanations import explain_mistake  # few commands need it

        return explain_mistake(self, self.course, state, played, better)

    def parse(self, word: str) -> Action | None:
        return _parse_action(word)

    def resolve(self, state: RaceState, written: Action) -> Sequence[Action]:
        return (written,)

    def examples(self) -> Sequence[str]:
        return "@a3", "3:", "a2-b2"

    def typo_hints(self) -> Sequence[tuple[str, Text]]:
        bare_number = Message(N_('A roll is written "{word}:", and a round number is written "{word}.".'))
        return (r"(use|keep)\b", NUMBER_HINT), (r"[0-9]+$", bare_number)

    def after_roll(self, state: RaceState, dice: tuple[int, ...]) -> RaceState:
        """Begins the leg, or with Turbo or Memory the choice of a die for it."""
        mover = state.turns % self.seats
        rules = self._step_rules(mover, state.powers[mover])
        if not rules.chooses_dice:
            return self._next_step(state, rules, state.stacks, rules.order, dice[0], ())
        spare = state.spares[mover]
        available = tuple(sorted((*dice, spare))) if spare else dice
        spares = replace_item(state.spares, mover, 0) if spare else state.spares
        return state.with_dice(available, len(dice), spares)

    def end_turn(self, state: RaceState) -> RaceState:
        """Returns the state at the start of the next seat's turn."""
        turns = state.turns + 1
        phase = Phase.SET_UP if turns < HEDGEHOGS * self.seats else self.first_phase(state, turns % self.seats)
        return state.in_next_turn(phase)

    def first_phase(self, state: RaceState, mover: int) -> Phase:
        """Returns the phase in which this seat's turn begins, once the set-up is over."""
        return Phase.SPARE if "Memory" in state.powers[mover] and not state.spares[mover] else ROLL

    def finished_seats(self, state: RaceState) -> tuple[int, ...]:
        """Returns the seats that have enough hedgehogs in the goal."""
        return self._finished_seats(state.stacks[self.course.goal :])

    def _play_own_action(self, state: RaceState, action: Action) -> RaceState | None:
        """Plays an action that only one of the races has. Returns None if it is not one, or if it is not due."""
        return None

    def _find_finished_seats(self, goal: Stacks) -> tuple[int, ...]:
        home = sum(goal, ())
        return tuple(seat for seat in range(self.seats) if home.count(seat) >= self.to_finish)

    def _new_turn(self, seat: int | None, turns: int, opens: bool, phase: Phase) -> Turn:
        rounds, mover = divmod(turns, self.seats)
        return Turn(seat, rounds + 1, mover, opens, phase.value, phase in self.chance_phases)

    def _new_step_rules(self, mover: int, powers: frozenset[str]) -> StepRules:
        return StepRules(self.course, mover, powers, self.longest_advance(powers))

    def _start_squares(self, state: RaceState) -> list[Square]:
        """Returns the lowest stacks of the start column, or all if the mover is in each of the lowest (rule 1)."""
        start = state.stacks[: self.course.lanes]
        height = min(map(len, start))
        lanes = [lane for lane, stack in enumerate(start) if len(stack) == height]
        if all(state.mover in start[lane] for lane in lanes):
            lanes = list(range(len(start)))
        return [self.course.squares[lane] for lane in lanes]

    def _place(self, state: RaceState, square: Square) -> RaceState:
        allowed, stack = self._start_squares(state), state.stacks[square.row]
        if square.column:
            template = N_("{square} is not in the start column. A hedgehog starts on a lowest stack: {squares}.")
            raise refusal("not-lowest", template, square=square, squares=ListOf(allowed, "or"))
        if square not in allowed:
            plural = Plural(
                "{square} already has {count} hedgehog. A hedgehog starts on a lowest stack: {squares}.",
                "{square} already has {count} hedgehogs. A hedgehog starts on a lowest stack: {squares}.",
            )
            raise refusal("not-lowest", plural, square=square, count=len(stack), squares=ListOf(allowed, "or"))
        return self.end_turn(state.replace(stacks=replace_item(state.stacks, square.row, (*stack, state.mover))))

    def _keep_spare(self, state: RaceState, die: int) -> RaceState:
        if die not in self.spare_die.faces:
            template = N_("A spare die must show a lane from 1 to {lanes}, so {die} is rolled again.")
            raise refusal("bad-roll", template, lanes=self.course.lanes, die=die)
        spares = replace_item(state.spares, state.mover, die)
        return state.replace(spares=spares, phase=ROLL, die=die, omitted_steps=())

    def _check_roll(self, state: RaceState, dice: tuple[int, ...], expected: int) -> None:
        if len(dice) != expected:
            mover = state.mover
            if expected == 2:
                template = N_("{player} has Turbo and rolls 2 dice, not {number}.")
                cause = refusals.purchase_of("Turbo", mover)
                raise refusal("bad-roll", template, cause, player=Seat(mover), number=len(dice))
            if len(dice) == 2:
                raise refusals.missing_power(state, mover, "Turbo")
            raise refusal("bad-roll", N_("{player} rolls 1 die, not {number}."), player=Seat(mover), number=len(dice))
        for die in dice:
            if die not in self.die.faces:
                template = N_("On this course a die counts only if it shows {faces}, not {die}.")
                raise refusal("bad-roll", template, faces=ListOf(self.die.faces, "or"), die=die)

    def _use_die(self, state: RaceState, rules: StepRules, die: int) -> RaceState:
        if die not in state.dice:
            template, dice = N_("{player} has no {die} to use, only {dice}."), ListOf(sorted(set(state.dice)), "or")
            raise refusal("no-such-die", template, player=Seat(state.mover), die=die, dice=dice)
        unused = list(state.dice)
        unused.remove(die)
        state = state.with_dice(tuple(unused), state.legs - 1, state.spares)
        return self._next_step(state, rules, state.stacks, rules.order, die, ())

    def _after_step(self, state: RaceState, rules: StepRules, stacks: Stacks) -> RaceState:
        omitted, goal = state.omitted_steps if stacks is state.stacks else (), self.course.goal
        if stacks[goal:] != state.stacks[goal:]:
            state = state.replace(stacks=stacks, omitted_steps=omitted)
            if after := self.after_reaching_goal(state):
                return after
        first, second = rules.order
        return self._next_step(state, rules, stacks, (second,) if state.phase is first else (), state.die, omitted)

    def _next_step(
        self,
        state: RaceState,
        rules: StepRules,
        stacks: Stacks,
        phases: Sequence[Phase],
        die: int,
        omitted: tuple[OmittedStep, ...],
    ) -> RaceState:
        """Goes to the first of these phases in which a move is possible on these stacks, or else ends the leg."""
        for phase in phases:
            if rules.has_step(stacks, phase, die):
                return state.in_leg(stacks, phase, die, omitted)
            omitted += (OmittedStep(phase, rules.mover, die),)
        if state.legs:
            return state.in_leg(stacks, DIE, die, omitted)
        if state.dice:  # with Memory, the die that is left over becomes the spare
            state = state.with_dice((), 0, replace_item(state.spares, rules.mover, state.dice[0]))
        return self.end_turn(state.in_leg(stacks, state.phase, die, omitted))

    def _why_refused(self, state: RaceState, rules: StepRules, action: Action) -> Illegal:
        """Returns the most helpful error for an action that does not belong to the current phase or the course."""
        if state.winners and (outcome := self.outcome(state)):
            return game_over(outcome, refusals.GAME_ENDED)
        for square in action.squares:
            if square not in self.course.indices:
                template = N_("There is no square {square}. The course ends at {last}.")
                return refusal("off-board", template, square=square, last=self.course.squares[-1])
        # The action may be meant for a step that was just left out. Trying it there shows which rule forbids it.
        for phase, mover, die in state.omitted_steps:
            try:
                self._step_rules(mover, state.powers[mover]).play(state, phase, action, die)
            except Illegal as error:
                return error
        if isinstance(action, Use) and state.phase in _LEG_PHASES and not rules.chooses_dice:
            template = N_("Only a seat with Turbo or Memory chooses a die, and {player} has neither.")
            return refusal("no-power", template, player=Seat(state.mover))
        if state.phase is ADVANCE and (isinstance(action, refusals.RACING_ACTIONS) or action in (PASS, SKIP)):
            return rules.must_advance(state, action)
        return refusals.unexpected_action(self.course, self.to_finish, state, action)
