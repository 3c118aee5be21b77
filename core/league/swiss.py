"""The next round of a Swiss: like meets like, but a rematch or a second bye only if nothing else is possible."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations

from kifu.core.league.round_robin import Round, mix, share_seats, split
from kifu.core.stats.results import Result

# What a pairing costs. Each outweighs any number of those after it.
_REPEAT, _THIRD_COLOUR, _POINTS, _COLOUR = 10**16, 10**13, 10**7, 10**4


class Swiss:
    """`names` are those who play this round, the strongest first if that is known."""

    def __init__(self, names: Sequence[str], results: Iterable[Result]) -> None:
        numbers = {name: number for number, name in enumerate(names)}
        self.points = [0.0] * len(names)
        self.byes: Counter[int] = Counter()
        self.met: Counter[frozenset[int]] = Counter()
        self.seats: list[list[int]] = [[] for _ in names]
        for result in results:
            present = {seat: numbers[name] for seat, name in enumerate(result.players) if name in numbers}
            self.met.update(map(frozenset, combinations(present.values(), 2)))
            for seat, player in present.items():
                self.points[player] += result.share(seat)
                self.byes[player] += result.is_bye
                self.seats[player] += [] if result.is_bye else [seat]
        self.order = sorted(range(len(names)), key=lambda player: -round(self.points[player], 6))
        self.rank = {player: rank for rank, player in enumerate(self.order)}

    def next_round(self, seats: int, seed: int) -> Round:
        """The leaders' table comes first. A table of one is the bye."""
        tables = self._pairs() if seats == 2 else self._tables(seats, seed)
        return sorted(tables, key=lambda table: (len(table) == 1, min(map(self.rank.__getitem__, table))))

    def _pairs(self) -> Round:
        import networkx

        graph, nobody = networkx.Graph(), -1
        groups = Counter(self.points)
        for one, other in combinations(self.order, 2):
            # Within a score group, the upper half meets the lower.
            apart = abs(self.rank[other] - self.rank[one] - groups[self.points[one]] // 2)
            graph.add_edge(one, other, weight=self._cost(one, other) + min(apart**2, 99))
        if len(self.order) % 2:
            for player in self.order:
                above_last = round(2 * (self.points[player] - min(self.points)))
                cost = _REPEAT * self.byes[player] + _POINTS * 4 * above_last**2 + len(self.order) - self.rank[player]
                graph.add_edge(player, nobody, weight=cost)
        pairs = sorted(sorted(pair) for pair in networkx.min_weight_matching(graph))
        return [[other] if one == nobody else self._coloured(one, other) for one, other in pairs]

    def _cost(self, one: int, other: int) -> int:
        cost = _REPEAT * self.met[frozenset((one, other))]
        cost += _POINTS * round(2 * (self.points[one] - self.points[other])) ** 2
        wishes = self._wish(one), self._wish(other)
        if wishes[0] * wishes[1] > 0:
            weaker = min(map(abs, wishes))
            cost += _THIRD_COLOUR if weaker >= 3 else _COLOUR * weaker
        return cost

    def _wish(self, player: int) -> int:
        """How much the player is due the first seat: 1 to alternate, 2 to even out, 3 or more without fail."""
        seats = self.seats[player]
        owed = sum(1 if seat else -1 for seat in seats)
        last = 0 if not seats else 1 if seats[-1] else -1
        if abs(owed) >= 2:
            return 2 * owed
        return 3 * last if seats[-2:] in ([0, 0], [1, 1]) else 2 * owed or last

    def _coloured(self, one: int, other: int) -> list[int]:
        pair = sorted((one, other), key=self.rank.__getitem__)
        if self.rank[pair[0]] % 2:  # where the wishes are equal, the boards take turns
            pair.reverse()
        return sorted(pair, key=lambda player: -self._wish(player))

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
