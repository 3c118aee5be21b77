"""Explains why an action in a race was a mistake, by comparing it with the engine's better choice.

For a move, the explanation names a hedgehog that ends the turn home, trapped or covered in only one of the two lines,
or else a seat that gets further in one. For an action in an auction, it judges the price. "It" is the action played.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from kifu.core.actions import PASS, Action, Bid, Reserve
from kifu.core.game import Game
from kifu.core.games.race.course import Auction, Course, Phase, RaceState
from kifu.core.messages import N_, Message, Plural, Seat, Text, sentences


class _Status(Enum):
    """What can be said of a hedgehog, most important first, with sentences for the played and the better line."""

    HOME = (
        N_("It leaves a hedgehog of {player} home on {square}."),
        N_("It misses {better}, which would leave a hedgehog of {player} home on {square}."),
    )
    TRAPPED = (
        N_("It leaves a hedgehog of {player} trapped in the pit on {square}."),
        N_("It misses {better}, which would leave a hedgehog of {player} trapped in the pit on {square}."),
    )
    COVERED = (
        N_("It leaves a hedgehog of {player} covered on {square}."),
        N_("It misses {better}, which would leave a hedgehog of {player} covered on {square}."),
    )


class _Hedgehog(NamedTuple):
    seat: int
    square: int


_FURTHER_ON = Plural(
    "It leaves {player} {count} step further on than {better} does.",
    "It leaves {player} {count} steps further on than {better} does.",
)
_FURTHER_BACK = Plural(
    "It leaves {player} {count} step further back than {better} does.",
    "It leaves {player} {count} steps further back than {better} does.",
)


def explain_mistake(
    game: Game[RaceState], course: Course, state: RaceState, played: Sequence[Action], better: Sequence[Action]
) -> Text | None:
    """Says how the line `played` falls short of the line `better`, or returns None if this turn does not show it."""
    if state.auction:
        return _explain_price(state.auction, played[0], better[0])
    if state.phase is Phase.CARD:
        return None
    played_words, played_end = _play_to_end_of_turn(game, state, played)
    better_words, better_end = _play_to_end_of_turn(game, state, better)
    better_text, rest = " ".join(better_words), " ".join(played_words[1:])
    continuation = Message(N_("It leads to {actions}."), actions=rest) if rest else None
    for status in _Status:
        leaves, misses = status.value
        in_played, in_better = _find_hedgehogs(course, played_end, status), _find_hedgehogs(course, better_end, status)
        # The mover wants its own hedgehogs home, and those of the other seats trapped or covered.
        for seat, index in _surplus(in_played, in_better):
            if (seat == state.mover) != (status is _Status.HOME):
                return sentences(continuation, Message(leaves, player=Seat(seat), square=course.squares[index]))
        for seat, index in _surplus(in_better, in_played):
            if (seat == state.mover) == (status is _Status.HOME):
                return Message(misses, better=better_text, player=Seat(seat), square=course.squares[index])
    for seat in sorted(range(game.seats), key=lambda seat: seat != state.mover):
        gain = _progress(course, played_end, seat) - _progress(course, better_end, seat)
        if gain and (gain < 0) == (seat == state.mover):
            template = _FURTHER_ON if gain > 0 else _FURTHER_BACK
            return sentences(continuation, Message(template, player=Seat(seat), count=abs(gain), better=better_text))
    return None


def _explain_price(auction: Auction, played: Action, better: Action) -> Message | None:
    card = auction.card
    if isinstance(played, Bid):
        if isinstance(better, Bid) and better.number >= played.number:
            return Message(N_("A bid of {amount} for {card} is too low."), amount=played.number, card=card)
        return Message(N_("A bid of {amount} for {card} is too high."), amount=played.number, card=card)
    if isinstance(played, Reserve) and isinstance(better, Reserve):
        if played.number < better.number:
            return Message(N_("A reserve of {amount} for {card} is too low."), amount=played.number, card=card)
        return Message(N_("A reserve of {amount} is too high to sell {card}."), amount=played.number, card=card)
    if played != PASS:
        return None
    if auction.bidder is not None and len(auction.waiting) == 1:
        template = Plural(
            "It lets {player} have {card} for {count} chip.", "It lets {player} have {card} for {count} chips."
        )
        return Message(template, player=Seat(auction.bidder), card=card, count=auction.bid)
    template = Plural("It passes up {card} at {count} chip.", "It passes up {card} at {count} chips.")
    return Message(template, card=card, count=auction.lowest_bid)


def _play_to_end_of_turn(
    game: Game[RaceState], state: RaceState, line: Sequence[Action]
) -> tuple[list[str], RaceState]:
    """Returns the actions of the line that belong to the current turn, as text, and the state after them."""
    words, end = [], state
    for action in line:
        if end.turns != state.turns:
            break
        words.append(str(action))
        end = game.play(end, action)
    return words, end


def _find_hedgehogs(course: Course, state: RaceState, status: _Status) -> Counter[_Hedgehog]:
    found = Counter[_Hedgehog]()
    for index, stack in enumerate(state.stacks):
        seats: Sequence[int] = ()
        if index >= course.goal:
            seats = stack if status is _Status.HOME else ()
        elif status is _Status.COVERED:
            seats = stack[:-1]
        elif status is _Status.TRAPPED and course.find_straggler(state.stacks, index) is not None:
            seats = [seat for seat in stack if "Urhedgehog" not in state.powers[seat]]
        found.update(_Hedgehog(seat, index) for seat in seats)
    return found


def _surplus(hedgehogs: Counter[_Hedgehog], others: Counter[_Hedgehog]) -> Iterator[_Hedgehog]:
    """Yields the hedgehogs that are not among the others, but only for a seat that has more of them in total."""
    extra = Counter(seat for seat, _square in hedgehogs.elements())
    extra.subtract(seat for seat, _square in others.elements())
    return (hedgehog for hedgehog in hedgehogs - others if extra[hedgehog.seat] > 0)


def _progress(course: Course, state: RaceState, seat: int) -> int:
    """Returns how many columns the seat's hedgehogs have advanced in total."""
    return sum(square.column * stack.count(seat) for square, stack in zip(course.squares, state.stacks, strict=True))
