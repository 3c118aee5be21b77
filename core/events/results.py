"""The result of a game as standings and statistics need it, and the values that ratings are made of."""

from collections.abc import Hashable, Iterator
from typing import Generic, NamedTuple, TypeVar

from kifu.core.game import share_of_win
from kifu.core.games.registry import Rules

T = TypeVar("T")


class KnockoutRound(NamedTuple):
    """A round of a knockout."""

    depth: int  # the number of rounds that follow it: 0 for the final, and 1 for the semi-finals
    for_third_place: bool = False
    replay: int = 0  # 1 for the game that follows a draw, and 2 if that was drawn too


class Result(NamedTuple):
    """Who played a game, who won it, and how it ended. Seats are counted from 0."""

    rules: Rules
    players: tuple[str | None, ...]
    winners: tuple[int, ...]  # none if the game was not finished, or if all forfeit
    rotation: Hashable | None = None  # the same for games that share an opening and dice
    termination: str | None = None
    forfeit: int | None = None  # the seat that forfeited
    all_forfeit: bool = False  # a double forfeit: everybody loses
    no_shows: tuple[int, ...] = ()  # the seats that forfeit a game which never began
    round: int = 0  # the round of an event between people, or 0 if it is not known
    withdraws: bool = False  # a bye without a point, whose player is paired no more
    unscored: tuple[int, ...] = ()  # the seats that get nothing for a draw, as after 1/2-0
    scores: tuple[float, ...] = ()  # the final score of each seat, if it is known
    finishing_order: tuple[int, ...] = ()  # the first seats in the order that the organiser entered

    @property
    def is_bye(self) -> bool:
        return self.termination is not None and self.termination.lower() == "bye"

    @property
    def is_decided(self) -> bool:
        return bool(self.winners) or self.all_forfeit

    @property
    def present(self) -> list[str | None]:
        """Returns the players who turned up."""
        return [name for seat, name in enumerate(self.players) if seat not in self.no_shows]

    def share(self, seat: int) -> float:
        """Returns the seat's points: 1 for a win, and an equal part of 1 for a shared win."""
        return 0.0 if seat in self.unscored else share_of_win(seat, self.winners)

    def places(self) -> list[int]:
        """Returns each seat's finishing place, from 0. Seats that are level have the same place.

        The winners come first, and a seat that forfeits comes last. The others go by `finishing_order`, then by score.
        """
        order = self.finishing_order

        def sort_key(seat: int) -> tuple[float, ...]:
            if self.share(seat):
                return (0,)
            position = order.index(seat) if seat in order else len(order)
            return 1, seat == self.forfeit, position, -self.scores[seat] if self.scores and self.winners else 0

        keys = [sort_key(seat) for seat in range(len(self.players))]
        return [sum(other < key for other in keys) for key in keys]

    def unplaced_seats(self) -> list[int]:
        """Returns the losers whose order among themselves is not known, if there are several."""
        placed = (*self.winners, *self.finishing_order, self.forfeit)
        seats = [seat for seat, name in enumerate(self.players) if name and seat not in placed]
        return seats if len(seats) > 1 and self.winners and not self.scores else []


class RatedGame(NamedTuple):
    """A game as the rating model sees it, with the players as numbers."""

    rules: Hashable  # each set of rules has its own seat effects
    players: tuple[int, ...]
    winners: tuple[int, ...]


class Rating(NamedTuple):
    """An Elo rating and its confidence interval, relative to the mean of the players linked to it by games."""

    value: float
    low: float
    high: float
    group: int  # ratings can be compared only within a group


class SeatEffect(NamedTuple):
    """What a seat is worth in Elo: against the other seat, or against the mean of the others."""

    value: float
    low: float
    high: float


class Rotations(Generic[T]):
    """Gathers the games of each rotation: those in which the same players take each seat in turn.

    They share their opening and dice, so they are not independent. Only incomplete rotations take memory.
    """

    def __init__(self) -> None:
        self._incomplete: dict[Hashable, list[T]] = {}

    def add(self, result: Result, item: T) -> list[T]:
        """Returns the items of the whole rotation if this game completes it, and otherwise an empty list."""
        if result.rotation is None:
            return [item]
        items = self._incomplete.setdefault(result.rotation, [])
        items.append(item)
        return self._incomplete.pop(result.rotation) if len(items) == result.rules.seats else []

    def incomplete(self) -> Iterator[list[T]]:
        return iter(self._incomplete.values())
