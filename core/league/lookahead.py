"""How many more rounds a small Swiss can last. The answer does not depend on who wins."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

Pair = tuple[int, int]
Opponents = tuple[int, ...]  # for each player, a bit set of those whom the player may still meet
_MOST_STEPS = 200_000  # a second or two; once they are used up, the search finds nothing more


class Colours(NamedTuple):
    """One player's games so far. White counts up, and Black counts down."""

    difference: int = 0
    run: int = 0  # the latest games in one colour

    def allows(self, colour: int) -> bool:
        return self.run * colour < 2 and self.difference * colour < 2

    def after(self, colour: int) -> "Colours":
        return Colours(self.difference + colour, self.run + colour if self.run * colour > 0 else colour)


class Lookahead:
    """A depth-first search over future rounds. In an odd field, the bye is one more player, who has no colours."""

    def __init__(self, opponents: Opponents, colours: Sequence[Colours]) -> None:
        self._opponents, self._colours = opponents, tuple(colours)
        self._everybody = (1 << len(opponents)) - 1
        self._steps = 0
        self._known: dict[tuple[Opponents, tuple[Colours, ...], int], bool] = {}

    @property
    def is_exhausted(self) -> bool:
        return self._steps > _MOST_STEPS

    def pairings(self) -> Iterator[list[Pair]]:
        """Every way to pair the next round, whatever the colours."""
        return self._pairings(self._opponents, (), self._everybody)

    def rounds_after(self, pairs: Sequence[Pair], most: int, *, with_colours: bool) -> int:
        """How many rounds can follow these pairs without a rematch and, if asked, with colours that are allowed."""
        self._steps += len(pairs)
        opponents, colours = _play(pairs, self._opponents, self._colours if with_colours else ())
        return next((rounds for rounds in range(most) if not self._can_play(opponents, colours, rounds + 1)), most)

    def _can_play(self, opponents: Opponents, colours: tuple[Colours, ...], rounds: int) -> bool:
        if not rounds:
            return True
        if colours and not self._can_play(opponents, (), rounds):
            return False
        key = opponents, colours, rounds
        if key not in self._known:
            self._known[key] = any(
                self._can_play(*_play(pairs, opponents, colours), rounds - 1)
                for pairs in self._pairings(opponents, colours, self._everybody)
            )
        return self._known[key]

    def _pairings(self, opponents: Opponents, colours: Sequence[Colours], waiting: int) -> Iterator[list[Pair]]:
        self._steps += 1
        if not waiting:
            yield []
        elif not self.is_exhausted:
            player = min(_members(waiting), key=lambda each: (opponents[each] & waiting).bit_count())
            for other in _members(opponents[player] & waiting):
                for pair in _seatings(player, other, colours):
                    for rest in self._pairings(opponents, colours, waiting ^ (1 << player) ^ (1 << other)):
                        yield [pair, *rest]


def _members(players: int) -> list[int]:
    return [player for player in range(players.bit_length()) if players >> player & 1]


def _seatings(one: int, other: int, colours: Sequence[Colours]) -> list[Pair]:
    """White and Black in each order that is allowed, the due colours first."""
    if max(one, other) >= len(colours):
        return [(one, other)]
    orders = [(one, other), (other, one)] if colours[one] <= colours[other] else [(other, one), (one, other)]
    return [(white, black) for white, black in orders if colours[white].allows(1) and colours[black].allows(-1)]


def _play(
    pairs: Sequence[Pair], opponents: Opponents, colours: Sequence[Colours]
) -> tuple[Opponents, tuple[Colours, ...]]:
    remaining, after = list(opponents), list(colours)
    for white, black in pairs:
        remaining[white] &= ~(1 << black)
        remaining[black] &= ~(1 << white)
        if max(white, black) < len(colours):
            after[white], after[black] = colours[white].after(1), colours[black].after(-1)
    return tuple(remaining), tuple(after)
