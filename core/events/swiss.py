"""Pairs the next round of a Swiss. This is not FIDE's Dutch system, although it uses its terms.

For two seats, the round is a minimum-weight matching. The criteria, from the most important, are:

1. No rematch, and no bye for a player who has already won without playing.
2. Nobody has one colour three times running, or a colour difference beyond 2.
3. Opponents have equal points.
4. Colour preferences are granted.
5. The upper half of a score group meets the lower half.

The bye goes to a player with the fewest points who may have it: among those, to one with the fewest unplayed games
(criterion C9), and then to the lowest-ranked. A forfeit without play is neither a meeting nor a colour, so the two may
be paired again. In a large field, most of each score group is paired directly and the rest is matched from a shortlist
of pairs. All pairs are tried only if that gives a rematch or a third colour running.

A small field looks ahead, so that later rounds can be paired too. It does not know the number of rounds, so it may
accept a larger gap in points for a round that is never played. Tables of three or more are found by simulated
annealing, without looking ahead.
"""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import combinations, groupby, islice
from typing import NamedTuple

from kifu.core.events.results import Result
from kifu.core.events.round_robin import Round, anneal_tables, balance_seats, split_into_tables
from kifu.core.events.scoring import PointSystem

Pair = tuple[int, int]
Opponents = tuple[int, ...]  # for each player, a bit set of those whom the player may still meet
_MAX_SEARCH_STEPS = 200_000  # a second or two; once they are used up, the search finds nothing more


class ColourHistory(NamedTuple):
    """One player's games so far. White counts up, and Black counts down."""

    difference: int = 0
    run: int = 0  # the latest games in one colour

    def allows(self, colour: int) -> bool:
        return self.run * colour < 2 and self.difference * colour < 2

    def after(self, colour: int) -> "ColourHistory":
        return ColourHistory(self.difference + colour, self.run + colour if self.run * colour > 0 else colour)


class Lookahead:
    """A depth-first search over future rounds. In an odd field, the bye is one more player, who has no colours."""

    def __init__(self, opponents: Opponents, colours: Sequence[ColourHistory]) -> None:
        self._opponents, self._colour_history = opponents, tuple(colours)
        self._everybody = (1 << len(opponents)) - 1
        self._steps = 0
        self._can_play_cache: dict[tuple[Opponents, tuple[ColourHistory, ...], int], bool] = {}

    @property
    def is_exhausted(self) -> bool:
        return self._steps > _MAX_SEARCH_STEPS

    def pairings(self) -> Iterator[list[Pair]]:
        """Yields every way to pair the next round, whatever the colours."""
        return self._pairings(self._opponents, (), self._everybody)

    def rounds_after(self, pairs: Sequence[Pair], limit: int, *, with_colours: bool) -> int:
        """Counts the rounds that can follow these pairs without a rematch and, if asked, with allowed colours."""
        self._steps += len(pairs)
        opponents, colours = _play(pairs, self._opponents, self._colour_history if with_colours else ())
        return next((rounds for rounds in range(limit) if not self._can_play(opponents, colours, rounds + 1)), limit)

    def _can_play(self, opponents: Opponents, colours: tuple[ColourHistory, ...], rounds: int) -> bool:
        if not rounds:
            return True
        if colours and not self._can_play(opponents, (), rounds):
            return False
        key = opponents, colours, rounds
        if key not in self._can_play_cache:
            self._can_play_cache[key] = any(
                self._can_play(*_play(pairs, opponents, colours), rounds - 1)
                for pairs in self._pairings(opponents, colours, self._everybody)
            )
        return self._can_play_cache[key]

    def _pairings(self, opponents: Opponents, colours: Sequence[ColourHistory], waiting: int) -> Iterator[list[Pair]]:
        self._steps += 1
        if not waiting:
            yield []
        elif not self.is_exhausted:
            player = min(_set_bits(waiting), key=lambda member: (opponents[member] & waiting).bit_count())
            for other in _set_bits(opponents[player] & waiting):
                for pair in _seatings(player, other, colours):
                    for rest in self._pairings(opponents, colours, waiting ^ (1 << player) ^ (1 << other)):
                        yield [pair, *rest]


def _set_bits(players: int) -> list[int]:
    return [player for player in range(players.bit_length()) if players >> player & 1]


def _seatings(one: int, other: int, colours: Sequence[ColourHistory]) -> list[Pair]:
    """Returns the allowed orders of White and Black, beginning with the one that grants the colour preferences."""
    if max(one, other) >= len(colours):
        return [(one, other)]
    orders = [(one, other), (other, one)] if colours[one] <= colours[other] else [(other, one), (one, other)]
    return [(white, black) for white, black in orders if colours[white].allows(1) and colours[black].allows(-1)]


def _play(
    pairs: Sequence[Pair], opponents: Opponents, colours: Sequence[ColourHistory]
) -> tuple[Opponents, tuple[ColourHistory, ...]]:
    remaining, after = list(opponents), list(colours)
    for white, black in pairs:
        remaining[white] &= ~(1 << black)
        remaining[black] &= ~(1 << white)
        if max(white, black) < len(colours):
            after[white], after[black] = colours[white].after(1), colours[black].after(-1)
    return tuple(remaining), tuple(after)


# What a pairing costs. Each outweighs any number of those after it.
_REMATCH = 10**31  # or a second bye
_THIRD_COLOUR = 10**26
_COLOUR_SURPLUS = 10**21
_POINTS = 10**12
_UNPLAYED_GAME = 10**10  # of the player with the bye
_COLOUR = 10**7
_STRONG_PREFERENCE, _ABSOLUTE_PREFERENCE = 4, 10**4  # see _colour_preference
_SMALL_FIELD = 24  # up to this size, a round is chosen so that later rounds can be paired too
_ROUNDS_AHEAD = 5  # while more rounds than this remain, a small field has opponents to spare
_MAX_ALTERNATIVES = 5000  # pairings that are compared when the best one leads to a dead end
_BYE = -1  # the opponent of the player with the bye
_LARGE_FIELD = 100  # the matching's time grows with the cube, so beyond this it starts from a shortlist of pairs
_RESERVE = 3  # the pairs of each kind that a score group leaves to the matching, so that it has a choice
_SAMPLE_SIZE = 16  # the number of players of another score group that are tried for the shortlist


class Swiss:
    """Holds the state of a Swiss before a round. `names` are the players of this round, in the order of seeding."""

    def __init__(self, names: Sequence[str], results: Iterable[Result], system: PointSystem | None = None) -> None:
        system = system or PointSystem()
        # Differences in points are measured in steps, which are half points by default.
        win, draw = system.win, system.draw(2)
        self._step = max(win / 20, min(gap for gap in (draw, win - draw) if gap))
        numbers = {name: number for number, name in enumerate(names)}
        self.points = [0.0] * len(names)
        self.byes: Counter[int] = Counter()  # this includes any other win without a game
        self.met: Counter[frozenset[int]] = Counter()
        self.seats: list[list[int]] = [[] for _name in names]  # each player's seat in each game
        for result in results:
            entered = {seat: numbers[name] for seat, name in enumerate(result.players) if name in numbers}
            has_begun = not result.is_bye and len(result.present) > 1
            seated = {seat: player for seat, player in entered.items() if has_begun and seat not in result.no_shows}
            self.met.update(map(frozenset, combinations(seated.values(), 2)))
            for seat, player in entered.items():
                self.points[player] = round(self.points[player] + system.points(result, seat), 9)
                if seat in seated:
                    self.seats[player].append(seat)
                elif result.share(seat) == 1:
                    self.byes[player] += 1
        self._most_games = max(map(len, self.seats), default=0)
        self._preferences = [_colour_preference(seats) for seats in self.seats]
        self.order = sorted(range(len(names)), key=lambda player: -round(self.points[player], 6))
        self.rank = {player: rank for rank, player in enumerate(self.order)}
        self._score_groups: dict[float, list[int]] = {}
        for player in self.order:
            self._score_groups.setdefault(self.points[player], []).append(player)

    def next_round(self, seats: int, seed: int) -> Round:
        """Returns the tables, with the leaders' first. A table of one player is the bye."""
        tables = self._pair_two_seats(seed) if seats == 2 else self._pair_larger_tables(seats, seed)
        return sorted(tables, key=lambda table: (len(table) == 1, min(map(self.rank.__getitem__, table))))

    def rematches(self, table: Sequence[int]) -> list[Pair]:
        """Returns the pairs at this table who have met before."""
        return [pair for pair in combinations(table, 2) if self.met[frozenset(pair)]]

    def third_colours(self, table: Sequence[int]) -> list[int]:
        """Returns the players to whom this table of two gives one colour for the third time running."""
        return [player for seat, player in enumerate(table) if self.seats[player][-2:] == [seat, seat]]

    def _pair_two_seats(self, seed: int) -> Round:
        pairs = []
        if len(self.order) > _LARGE_FIELD:
            pairs = [pair for group in self._score_groups.values() for pair in self._direct_pairs(group)]
            paired = {player for pair in pairs for player in pair}
            rest = [player for player in self.order if player not in paired]
            pairs += self._matching(rest, self._shortlist(rest, random.Random(seed)))
        if 2 * len(pairs) < len(self.order) or any(self._cost(*pair) >= _THIRD_COLOUR for pair in pairs):
            pairs = self._matching(self.order, combinations(self.order, 2))
        if len(self.order) <= _SMALL_FIELD:
            return self._pair_with_lookahead(pairs)
        return [self._table(*pair) for pair in pairs]

    def _table(self, one: int, other: int) -> list[int]:
        return [other] if one == _BYE else self._allocate_colours(one, other)

    def _pair_with_lookahead(self, cheapest: list[list[int]]) -> Round:
        """Returns the cheapest round among those that longest put off a rematch, and then a forbidden colour."""
        bye = len(self.order)  # its number in the search
        places = [*range(bye), *[_BYE] * (bye % 2)]
        allowed = max(self._meetings(*pair) for pair in cheapest)  # 0, until a rematch cannot be avoided
        opponents = tuple(
            sum(1 << bit for bit, other in enumerate(places) if other != one and self._meetings(one, other) <= allowed)
            for one in places
        )
        search = Lookahead(opponents, [_colour_history(seats) for seats in self.seats])
        limit = min(_ROUNDS_AHEAD, min(remaining.bit_count() for remaining in opponents) - 1)
        alternatives = ([sorted((places[one], places[other])) for one, other in pairs] for pairs in search.pairings())
        best: Round = []
        best_horizon = -1, -1
        for candidate in self._candidates(cheapest, alternatives):
            for tables in self._colourings(candidate):
                pairs = [(table[0], table[1] if len(table) == 2 else bye) for table in tables]
                rounds = search.rounds_after(pairs, limit, with_colours=False)
                if (rounds, rounds) <= best_horizon:
                    break  # other colours cannot put off a rematch
                horizon = rounds, search.rounds_after(pairs, rounds, with_colours=True)
                if horizon > best_horizon:
                    best, best_horizon = tables, horizon
                if best_horizon == (limit, limit) or search.is_exhausted:
                    return best
        return best

    def _candidates(self, cheapest: Round, alternatives: Iterable[Round]) -> Iterator[Round]:
        """Yields pairings, the cheapest first. None has more rematches or forbidden colours than the first, because
        the later round that would gain from them may never be played.
        """
        yield cheapest
        violations = self._total_cost(cheapest) // _COLOUR_SURPLUS
        for pairs in sorted(islice(alternatives, _MAX_ALTERNATIVES), key=self._total_cost):
            if self._total_cost(pairs) // _COLOUR_SURPLUS == violations:
                yield pairs

    def _colourings(self, pairs: list[list[int]]) -> Iterator[Round]:
        """Yields the preferred colours, and then the colours swapped at more and more tables."""
        preferred = [self._table(*pair) for pair in pairs]
        swappable = [table for table in preferred if len(table) == 2 and self._may_swap_colours(*table)]
        for count in range(len(swappable) + 1):
            for reversed_tables in combinations(swappable, count):
                yield [table[::-1] if table in reversed_tables else table for table in preferred]

    def _may_swap_colours(self, white: int, black: int) -> bool:
        return self._preferences[white] < _STRONG_PREFERENCE and self._preferences[black] > -_STRONG_PREFERENCE

    def _meetings(self, one: int, other: int) -> int:
        return self.byes[max(one, other)] if _BYE in (one, other) else self.met[frozenset((one, other))]

    def _total_cost(self, pairs: list[list[int]]) -> int:
        return sum(self._cost(*pair) for pair in pairs)

    def _direct_pairs(self, group: Sequence[int]) -> Iterator[list[int]]:
        """Yields pairs from the two halves of a score group that have not met and want opposite colours.

        The players with the weakest preferences are left over, because they cost least to disappoint.
        """
        half = len(group) // 2
        for colour in (1, -1, 0):
            upper = [player for player in group[:half] if _sign(self._preferences[player]) == colour]
            lower = [player for player in group[half:] if _sign(self._preferences[player]) == -colour]
            count = max(0, min(len(upper), len(lower)) - _RESERVE)
            upper, lower = self._keenest(upper, count), self._keenest(lower, count)
            for player in upper:
                opponent = next((other for other in lower if not self._meetings(player, other)), None)
                if opponent is not None:
                    lower.remove(opponent)
                    yield [player, opponent]

    def _keenest(self, players: Sequence[int], count: int) -> list[int]:
        """Returns the players with the strongest colour preferences, in the order of rank."""
        keenest = sorted(players, key=lambda player: -abs(self._preferences[player]))[:count]
        return sorted(keenest, key=self.rank.__getitem__)

    def _matching(self, players: Sequence[int], candidates: Iterable[tuple[int, int]]) -> list[list[int]]:
        """Returns the cheapest way to pair as many players as possible from the candidate pairs."""
        import networkx

        graph = networkx.Graph()
        graph.add_weighted_edges_from((one, other, self._cost(one, other)) for one, other in candidates)
        if len(players) % 2:
            graph.add_weighted_edges_from((player, _BYE, self._cost(_BYE, player)) for player in players)
        return sorted(sorted(pair) for pair in networkx.min_weight_matching(graph))

    def _shortlist(self, players: Sequence[int], rng: random.Random) -> Iterator[tuple[int, int]]:
        """Yields likely pairs: for each player, a few near the natural opponent and some from nearby score groups."""
        groups = [list(group) for _points, group in groupby(players, self.points.__getitem__)]
        for number, group in enumerate(groups):
            half = len(group) // 2
            for place, player in enumerate(group):
                natural = place + half if place < half else place - half
                yield from self._cheapest_pairs(player, group[max(0, natural - 4) : natural + 5], 3)
                yield from self._cheapest_pairs(player, _sample(group, rng), 2)
            for others in groups[number : number + 3]:
                # Only a few cross from one group to another, but in a small group any of its players may have to.
                for player in _sample(group, rng):
                    yield from self._cheapest_pairs(player, _sample(others, rng), _SAMPLE_SIZE // 2)

    def _cheapest_pairs(self, player: int, others: Iterable[int], count: int) -> list[tuple[int, int]]:
        pairs = [(player, other) for other in others if other != player]
        return sorted(pairs, key=lambda pair: self._cost(*pair))[:count]

    def _cost(self, one: int, other: int) -> int:
        """Returns the weight of a pair in the matching. The bye, if there is one, must be given as `one`."""
        if one == _BYE:
            above_last = round((self.points[other] - self.points[self.order[-1]]) / self._step)
            cost = _REMATCH * self.byes[other] + _POINTS * 4 * above_last**2
            cost += _UNPLAYED_GAME * (self._most_games - len(self.seats[other]))
            return cost + len(self.order) - self.rank[other]
        if self.rank[one] > self.rank[other]:
            one, other = other, one
        cost = _REMATCH * self.met[frozenset((one, other))]
        cost += _POINTS * round((self.points[one] - self.points[other]) / self._step) ** 2
        preferences = self._preferences[one], self._preferences[other]
        if preferences[0] * preferences[1] > 0:
            weaker = min(map(abs, preferences))
            if weaker == _ABSOLUTE_PREFERENCE:
                cost += _THIRD_COLOUR
            else:
                cost += _COLOUR_SURPLUS if weaker >= _STRONG_PREFERENCE else _COLOUR * weaker
        # Within a score group, the upper half meets the lower.
        distance_from_natural = self.rank[other] - self.rank[one] - len(self._score_groups[self.points[one]]) // 2
        return cost + min(distance_from_natural**2, 99)

    def _allocate_colours(self, one: int, other: int) -> list[int]:
        pair = sorted((one, other), key=self.rank.__getitem__)
        if self.rank[pair[0]] % 2:  # where the preferences are equal, the boards take turns
            pair.reverse()
        return sorted(pair, key=lambda player: -self._preferences[player])

    def _pair_larger_tables(self, seats: int, seed: int) -> Round:
        players, spread = range(len(self.order)), max(self.points) - min(self.points) or 1

        def cost(one: int, other: int) -> float:
            gap = (self.points[one] - self.points[other]) / spread
            return seats * self.met[frozenset((one, other))] + gap**2 / 2

        costs = [[cost(one, other) for other in players] for one in players]
        plan = [split_into_tables(self.order, seats)]
        anneal_tables(plan, costs, random.Random(seed))
        balance_seats(plan[0], Counter((player, seat) for player in players for seat in self.seats[player]))
        return plan[0]


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)


def _sample(players: Sequence[int], rng: random.Random) -> list[int]:
    return rng.sample(players, min(len(players), _SAMPLE_SIZE))


def _colour_history(seats: Sequence[int]) -> ColourHistory:
    return reduce(ColourHistory.after, (-1 if seat else 1 for seat in seats), ColourHistory())


def _colour_preference(seats: Sequence[int]) -> int:
    """Returns the strength of a player's preference for White, or for Black if it is negative.

    It is 1 to alternate, 2 for each game of colour difference, and absolute after two games running in one colour.
    """
    difference, run = _colour_history(seats)
    if abs(run) >= 2:
        return -_ABSOLUTE_PREFERENCE if run > 0 else _ABSOLUTE_PREFERENCE
    return -2 * difference or -run
