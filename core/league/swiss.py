"""The next round of a Swiss: like meets like, but a rematch or a second bye only if nothing else is possible."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from kifu.core.league.round_robin import Round, mix, share_seats, split
from kifu.core.stats.results import Result

# What a pairing costs. Each outweighs any number of those after it.
_REPEAT, _THIRD_COLOUR, _POINTS, _COLOUR = 10**26, 10**21, 10**12, 10**7
_NOBODY = -1  # the opponent of the player with the bye
_LARGE_FIELD = 100  # the matching's time grows with the cube, so beyond this it starts from a shortlist of pairs
_SAMPLE = 16  # how many of another score group are looked at for that list


class Swiss:
    """`names` are those who play this round, the strongest first if that is known."""

    def __init__(self, names: Sequence[str], results: Iterable[Result]) -> None:
        numbers = {name: number for number, name in enumerate(names)}
        self.points = [0.0] * len(names)
        self.byes: Counter[int] = Counter()  # and other wins without a game
        self.met: Counter[frozenset[int]] = Counter()
        self.seats: list[list[int]] = [[] for _ in names]
        for result in results:
            entered = {seat: numbers[name] for seat, name in enumerate(result.players) if name in numbers}
            has_begun = not result.is_bye and len(result.present) > 1
            seated = {seat: player for seat, player in entered.items() if has_begun and seat not in result.no_shows}
            self.met.update(map(frozenset, combinations(seated.values(), 2)))
            for seat, player in entered.items():
                self.points[player] += result.share(seat)
                if seat in seated:
                    self.seats[player].append(seat)
                elif result.share(seat) == 1:
                    self.byes[player] += 1
        self._wishes = [_wish(seats) for seats in self.seats]
        self.order = sorted(range(len(names)), key=lambda player: -round(self.points[player], 6))
        self.rank = {player: rank for rank, player in enumerate(self.order)}
        self._groups: dict[float, list[int]] = {}
        for player in self.order:
            self._groups.setdefault(self.points[player], []).append(player)

    def next_round(self, seats: int, seed: int) -> Round:
        """The leaders' table comes first. A table of one is the bye."""
        tables = self._pairs(seed) if seats == 2 else self._tables(seats, seed)
        return sorted(tables, key=lambda table: (len(table) == 1, min(map(self.rank.__getitem__, table))))

    def _pairs(self, seed: int) -> Round:
        pairs = []
        if len(self.order) > _LARGE_FIELD:
            pairs = self._matching(self._shortlist(random.Random(seed)))
        if 2 * len(pairs) < len(self.order) or any(self._cost(*pair) >= _REPEAT for pair in pairs):
            pairs = self._matching(combinations(self.order, 2))
        return [[other] if one == _NOBODY else self._coloured(one, other) for one, other in pairs]

    def _matching(self, candidates: Iterable[tuple[int, int]]) -> list[list[int]]:
        import networkx

        graph = networkx.Graph()
        graph.add_weighted_edges_from((one, other, self._cost(one, other)) for one, other in candidates)
        if len(self.order) % 2:
            graph.add_weighted_edges_from((player, _NOBODY, self._cost(_NOBODY, player)) for player in self.order)
        return sorted(sorted(pair) for pair in networkx.min_weight_matching(graph))

    def _shortlist(self, rng: random.Random) -> Iterator[tuple[int, int]]:
        """For each player: the best few around the due opponent, and some from the score groups nearby."""
        groups = list(self._groups.values())
        for number, group in enumerate(groups):
            half = len(group) // 2
            for place, player in enumerate(group):
                due = place + half if place < half else place - half
                yield from self._best(player, group[max(0, due - 4) : due + 5], 3)
                yield from self._best(player, _sample(group, rng), 2)
            for others in groups[number : number + 3]:
                # Only a few cross from one group to another, but in a small group any of its players may have to.
                for player in _sample(group, rng):
                    yield from self._best(player, _sample(others, rng), _SAMPLE // 2)

    def _best(self, player: int, others: Iterable[int], count: int) -> list[tuple[int, int]]:
        return sorted(((player, other) for other in others if other != player), key=lambda pair: self._cost(*pair))[
            :count
        ]

    def _cost(self, one: int, other: int) -> int:
        if one == _NOBODY:
            above_last = round(2 * (self.points[other] - self.points[self.order[-1]]))
            return _REPEAT * self.byes[other] + _POINTS * 4 * above_last**2 + len(self.order) - self.rank[other]
        if self.rank[one] > self.rank[other]:
            one, other = other, one
        cost = _REPEAT * self.met[frozenset((one, other))]
        cost += _POINTS * round(2 * (self.points[one] - self.points[other])) ** 2
        wishes = self._wishes[one], self._wishes[other]
        if wishes[0] * wishes[1] > 0:
            weaker = min(map(abs, wishes))
            cost += _THIRD_COLOUR if weaker >= 3 else _COLOUR * weaker
        # Within a score group, the upper half meets the lower.
        apart = self.rank[other] - self.rank[one] - len(self._groups[self.points[one]]) // 2
        return cost + min(apart**2, 99)

    def _coloured(self, one: int, other: int) -> list[int]:
        pair = sorted((one, other), key=self.rank.__getitem__)
        if self.rank[pair[0]] % 2:  # where the wishes are equal, the boards take turns
            pair.reverse()
        return sorted(pair, key=lambda player: -self._wishes[player])

    def _tables(self, seats: int, seed: int) -> Round:
        players, spread = range(len(self.order)), max(self.points) - min(self.points) or 1
        costs = [
            [
                seats * self.met[frozenset((a, b))] + ((self.points[a] - self.points[b]) / spread) ** 2 / 2
                for b in players
            ]
            for a in players
        ]
        plan = [split(self.order, seats)]
        mix(plan, costs, random.Random(seed))
        share_seats(plan[0], Counter((player, seat) for player in players for seat in self.seats[player]))
        return plan[0]


def _sample(players: Sequence[int], rng: random.Random) -> list[int]:
    return rng.sample(players, min(len(players), _SAMPLE))


def _wish(seats: Sequence[int]) -> int:
    """How much a player is due the first seat: 1 to alternate, 2 to even out, 3 or more without fail."""
    if not seats:
        return 0
    owed = sum(1 if seat else -1 for seat in seats)
    last = 1 if seats[-1] else -1
    if abs(owed) >= 2:
        return 2 * owed
    if seats[-2:] in ([0, 0], [1, 1]):
        return 3 * last
    return 2 * owed or last
