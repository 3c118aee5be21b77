"""The pie rule, for any game with two seats: after the first turn, the other seat may `swap` and take over that side.

`PieGame` wraps the game, which is called its base. A seat is a person for the whole game, and a side is what the base
game calls a seat. Every result, score and share goes by seat, so nothing outside this module can credit the wrong
person. That is why the seats have no names such as White here: those belong to the sides, which may change hands.
"""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import Enum, auto
from functools import cache
from typing import Any, ClassVar, NamedTuple, TypeVar

from kifu.core import abilities
from kifu.core.actions import Action, Word
from kifu.core.board import Board, Cell, Die, Event, Narrator, Panel
from kifu.core.game import AnyGame, Game, Illegal, Json, Outcome, Turn, seat_argument
from kifu.core.messages import N_, ListOf, Message, Seat, Text, _
from kifu.core.options import BadOption, Option, choice

T = TypeVar("T")

PIE = choice("Pie", "off", "on")
SWAP = Word("swap")
KEEP = Word("keep")  # declines the swap if a roll comes next; otherwise any action declines it


class Phase(Enum):
    OPENING = auto()
    OFFERED = auto()
    KEPT = auto()
    SWAPPED = auto()


class PieState(NamedTuple):
    base: Any
    phase: Phase

    @property
    def swapped(self) -> bool:
        return self.phase is Phase.SWAPPED

    def seat_of(self, side: int) -> int:
        return 1 - side if self.swapped else side

    def by_seat(self, by_side: Sequence[T]) -> tuple[T, ...]:
        return tuple(reversed(by_side) if self.swapped else by_side)

    def reword(self, text: Any) -> Any:
        """Returns a message of the base game, or one of its arguments, with each side replaced by its seat."""
        if isinstance(text, Message):
            return Message(text.template, **{name: self.reword(value) for name, value in text.arguments.items()})
        if isinstance(text, ListOf):
            return text._replace(items=list(map(self.reword, text.items)))
        return Seat(self.seat_of(text.seat)) if isinstance(text, Seat) else text


class PieGame(Game[PieState]):
    """A game under the pie rule. `with_pie` makes a subclass for each base game, with that game's abilities."""

    base_class: ClassVar[type[AnyGame]]

    def __init__(self, given: Mapping[str, str], seats: int) -> None:
        if seats != 2:
            raise BadOption(PIE.name, _("The pie rule needs 2 seats."))
        self.base: Any = self.base_class({name: given[name] for name in given if name != PIE.name}, seats)
        self.seats = seats
        self.settings = {**self.base.settings, PIE.name: "on"}
        self.options = {**self.base.options, PIE.name: "on"}
        self.opener: int = self.base.turn(self.base.start()).mover

    def start(self) -> PieState:
        return PieState(self.base.start(), Phase.OPENING)

    def turn(self, state: PieState) -> Turn:
        turn: Turn = self.base.turn(state.base)
        if self.needs_keep(state):
            return turn._replace(seat=turn.mover, awaits="choice", dice=False)
        if not state.swapped:
            return turn
        # The swap took a turn, so the second side now begins each round.
        seat = None if turn.seat is None else 1 - turn.seat
        return turn._replace(seat=seat, mover=1 - turn.mover, round=turn.round + turn.mover)

    def needs_keep(self, state: PieState) -> bool:
        """Returns whether the swap is on offer before a roll, so that there is no other action to decline it with."""
        return state.phase is Phase.OFFERED and self.base.turn(state.base).dice

    def legal(self, state: PieState) -> Sequence[Action]:
        if self.needs_keep(state):
            return KEEP, SWAP
        legal: Sequence[Action] = self.base.legal(state.base)
        return [*legal, SWAP] if state.phase is Phase.OFFERED else legal

    def play(self, state: PieState, action: Action) -> PieState:
        if state.phase is Phase.OFFERED and action == SWAP:
            return PieState(state.base, Phase.SWAPPED)
        if action == KEEP and self.needs_keep(state):
            return PieState(state.base, Phase.KEPT)
        if action in (SWAP, KEEP) and action not in self.base.legal(state.base):
            reason = Message(N_("{action} is legal only as the answer to the first turn."), action=action)
            raise Illegal("illegal-action", reason)
        with _refusing_by_seat(state):
            after = self.base.play(state.base, action)
        if state.phase is not Phase.OPENING:
            return PieState(after, Phase.SWAPPED if state.swapped else Phase.KEPT)
        turn = self.base.turn(after)
        if turn.seat is None:
            return PieState(after, Phase.KEPT)
        return PieState(after, Phase.OPENING if turn.mover == self.opener else Phase.OFFERED)

    def outcome(self, state: PieState) -> Outcome | None:
        outcome: Outcome | None = self.base.outcome(state.base)
        return outcome and Outcome(tuple(sorted(map(state.seat_of, outcome.winners))), state.reword(outcome.reason))

    def scores(self, state: PieState) -> tuple[float, ...] | None:
        scores = self.base.scores(state.base)
        return None if scores is None else state.by_seat(scores)

    def evaluate(self, state: PieState) -> Sequence[float] | None:
        chances = self.base.evaluate(state.base)
        return None if chances is None else state.by_seat(chances)

    def playout(self, state: PieState, rng: random.Random) -> Sequence[int] | None:
        winners = self.base.playout(state.base, rng)
        return None if winners is None else list(map(state.seat_of, winners))

    def board(self, state: PieState) -> Board:
        """Returns the board with a panel for each seat. Pieces keep their colours if the sides have names."""
        board: Board = self.base.board(state.base)
        panels = state.by_seat(board.panels)
        if self.base.sides:
            names = [seat_argument(self.base, side) for side in range(2)]
            panels = tuple(
                panel._replace(facts=[Message(N_("plays {side}"), side=names[side]), *panel.facts], side=side)
                for panel, side in zip(panels or [Panel()] * 2, state.by_seat((0, 1)), strict=True)
            )
        elif state.swapped:
            cells = {
                square: Cell([piece._replace(seat=1 - piece.seat) for piece in cell.pieces])
                for square, cell in board.cells.items()
            }
            board = board._replace(cells=cells, territories=state.by_seat(board.territories))
        notes = list(map(state.reword, board.notes))
        if state.phase is Phase.OFFERED:
            text = N_("{player} may answer swap, and take over the other side.")
            notes.append(Message(text, player=Seat(1 - self.opener)))
        return board._replace(
            panels=panels,
            notes=notes,
            market=board.market and board.market._replace(sale=state.reword(board.market.sale)),
            narrator=board.narrator and _PieNarrator(board.narrator, 1 - self.opener),
        )

    def view(self, state: PieState) -> Mapping[str, Json]:
        return {**self.base.view(state.base), "swapped": state.swapped}

    def parse(self, word: str) -> Action | None:
        answer = Word(word.lower())
        return answer if answer in (SWAP, KEEP) else self.base.parse(word)

    def resolve(self, state: PieState, written: Action) -> Sequence[Action]:
        if written in (SWAP, KEEP):
            return [written]
        with _refusing_by_seat(state):
            actions: Sequence[Action] = self.base.resolve(state.base, written)
        return [KEEP, *actions] if self.needs_keep(state) else actions

    def examples(self) -> Sequence[str]:
        return [*self.base.examples()]

    def typo_hints(self) -> Sequence[tuple[str, Text]]:
        return [*self.base.typo_hints()]


@contextmanager
def _refusing_by_seat(state: PieState) -> Iterator[None]:
    try:
        yield
    except Illegal as error:
        cause = error.cause
        wrapped = cause and cause._replace(event=state.reword(cause.event), holds=lambda each: cause.holds(each.base))
        raise Illegal(error.code, state.reword(error.reason), wrapped) from None


def _is_answer(before: PieState, after: PieState) -> bool:
    """Returns whether the step between two states was `swap` or `keep`, of which the base game knows nothing."""
    return before.phase is Phase.OFFERED and before.base is after.base


class _PieNarrator(NamedTuple):
    base: Narrator
    second_seat: int

    def events(self, before: PieState, action: Action, after: PieState) -> Sequence[Event]:
        if _is_answer(before, after):
            text = N_("{player} swaps sides.") if after.swapped else N_("{player} does not swap sides.")
            return [Event(self.second_seat, Message(text, player=Seat(self.second_seat)))]
        return [
            event._replace(
                seat=None if event.seat is None else after.seat_of(event.seat), words=after.reword(event.words)
            )
            for event in self.base.events(before.base, action, after.base)
        ]

    def dice(self, turn: Sequence[tuple[PieState, Action]]) -> Sequence[Die]:
        steps = [(state.base, action) for state, action in turn if action not in (SWAP, KEEP)]
        return self.base.dice(steps) if steps else ()


# Each of these passes one ability of the base game on. There is no fair komi, because a swap would undo it.


class _Dice(PieGame, abilities.Dice[PieState]):
    def odds(self, state: PieState) -> Sequence[tuple[Action, float]]:
        return [*self.base.odds(state.base)]

    def roll(self, state: PieState, throw: Callable[[int], int]) -> Action:
        roll: Action = self.base.roll(state.base, throw)
        return roll


class _ImpliedSkips(PieGame, abilities.ImpliedSkips[PieState]):
    def implies_skip(self, state: PieState, following: Action | None) -> bool:
        if state.phase is Phase.OFFERED:
            return False
        return bool(self.base.implies_skip(state.base, None if following in (SWAP, KEEP) else following))


class _PositionSetup(PieGame, abilities.PositionSetup[PieState]):
    def set_up(self, layout: abilities.Layout, *, to_play: bool) -> PieState:
        """A diagram is past the first turn, unless it shows the usual start."""
        base = self.base.set_up(layout, to_play=to_play)
        return PieState(base, Phase.OPENING if base == self.base.start() else Phase.KEPT)

    def layout(self, state: PieState) -> abilities.Layout:
        layout: abilities.Layout = self.base.layout(state.base)
        return layout


class _ScoreBreakdown(PieGame, abilities.ScoreBreakdown[PieState]):
    def score_breakdown(self, state: PieState) -> Sequence[Mapping[str, Json]]:
        return state.by_seat(self.base.score_breakdown(state.base))


class _Auctions(PieGame, abilities.Auctions[PieState]):
    def __init__(self, given: Mapping[str, str], seats: int) -> None:
        super().__init__(given, seats)
        self.cards = self.base.cards

    def options_for_deal(self, card: str, chips: int) -> Mapping[str, str]:
        return {**self.base.options_for_deal(card, chips)}

    def trade(self, states: Sequence[PieState], actions: Sequence[Action]) -> abilities.AuctionSummary:
        steps = [index for index in range(len(actions)) if not _is_answer(states[index], states[index + 1])]
        summary: abilities.AuctionSummary = self.base.trade(
            [*(states[index].base for index in steps), states[-1].base], [actions[index] for index in steps]
        )
        return summary._replace(first_finishers=list(map(states[-1].seat_of, summary.first_finishers)))

    def plausible_offers(self, state: PieState) -> Sequence[Action]:
        return [*self.base.plausible_offers(state.base)]

    def chips(self, state: PieState) -> tuple[int, ...]:
        return state.by_seat(self.base.chips(state.base))


class _Reachability(PieGame, abilities.Reachability[PieState]):
    def doubts(self, state: PieState, nodes: int | None = None) -> Sequence[abilities.PositionWarning]:
        return [*self.base.doubts(state.base, nodes)]

    def find_proof_game(self, state: PieState, nodes: int) -> Sequence[Action]:
        """The game has a swap if the position had one, so that the same seat wins."""
        actions: list[Action] = []
        current = self.start()
        for action in self.base.find_proof_game(state.base, nodes):
            actions.append(action)
            current = self.play(current, action)
            if current.phase is Phase.OFFERED and state.swapped:
                actions.append(SWAP)
                current = self.play(current, SWAP)
        return actions


class _MistakeExplanations(PieGame, abilities.MistakeExplanations[PieState]):
    def why_worse(self, state: PieState, played: Sequence[Action], better: Sequence[Action]) -> Text | None:
        first, second = Seat(self.opener), Seat(1 - self.opener)
        if state.phase is Phase.OPENING and SWAP in played:
            return Message(N_("It makes the first side so strong that {player} swaps."), player=second)
        if state.phase is Phase.OFFERED and played[0] == SWAP:
            return Message(N_("It gives the better side to {player}."), player=first)
        if state.phase is Phase.OFFERED and better[0] == SWAP:
            return Message(N_("It leaves the better side to {player}."), player=first)
        played, better = ([action for action in line if action not in (SWAP, KEEP)] for line in (played, better))
        reason: Text | None = state.reword(self.base.why_worse(state.base, played, better))
        return reason


_ABILITIES: dict[type, type] = {
    abilities.Dice: _Dice,
    abilities.ImpliedSkips: _ImpliedSkips,
    abilities.PositionSetup: _PositionSetup,
    abilities.ScoreBreakdown: _ScoreBreakdown,
    abilities.Auctions: _Auctions,
    abilities.Reachability: _Reachability,
    abilities.MistakeExplanations: _MistakeExplanations,
}


@cache
def with_pie(game_class: type[AnyGame]) -> type[AnyGame]:
    """Returns the class of this game under the pie rule."""
    parents = [wrapper for ability, wrapper in _ABILITIES.items() if issubclass(game_class, ability)]
    members = {name: getattr(game_class, name) for name in ("name", "seat_counts", "long_turns")}
    members |= {"base_class": game_class, "schema": options_of(game_class)}
    return type(game_class.__name__, (*parents, PieGame), members)


def without_pie(game: AnyGame) -> AnyGame:
    return game.base if isinstance(game, PieGame) else game


def class_without_pie(game_class: type[AnyGame]) -> type[AnyGame]:
    return game_class.base_class if issubclass(game_class, PieGame) else game_class


def options_of(game_class: type[AnyGame]) -> tuple[Option, ...]:
    """Returns a game's own options, and the pie rule if it can have two seats and has no option of that name."""
    has_own = any(option.name.lower() == PIE.name.lower() for option in game_class.schema)
    return game_class.schema if has_own or 2 not in game_class.seat_counts else (*game_class.schema, PIE)
