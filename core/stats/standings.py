"""Points, tie-breaks and ratings from a stream of results. Memory grows with the players, not with the games."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import permutations
from statistics import median

from kifu.core.stats.results import Rated, Rating, Result, Rotations


@dataclass
class Entrant:
    name: str
    number: int
    points: float = 0
    wins: int = 0
    draws: int = 0  # any shared win
    losses: int = 0
    unfinished: int = 0
    byes: int = 0
    forfeits: int = 0
    buchholz: float = 0
    sonneborn_berger: float = 0
    rating: Rating | None = None
    met: Counter[str] = field(default_factory=Counter)
    # Points in games with each other player.
    scored: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    # Games and points again, with each game spread over its opponents, for the tie-breaks.
    opposition: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(lambda: [0.0, 0.0]))

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses + self.unfinished


class Standings:
    def __init__(self) -> None:
        self.entrants: dict[str, Entrant] = {}
        self._rotations: Rotations[Rated] = Rotations()
        self._rated: Counter[tuple[Rated, ...]] = Counter()

    @property
    def by_rating(self) -> bool:
        """Points say little where some played far more than others, as in a gauntlet."""
        games = [entrant.games + entrant.byes for entrant in self.entrants.values()]
        return bool(games) and max(games) >= 1.5 * median(games) and max(games) - median(games) > 1

    def add(self, result: Result) -> None:
        """Every seat needs a name, except in a bye."""
        seats = {seat: self._entrant(name) for seat, name in enumerate(result.players) if name}
        for seat, entrant in seats.items():
            entrant.points += result.share(seat)
            entrant.forfeits += seat == result.forfeit or result.all_forfeit
            if result.is_bye:
                entrant.byes += 1
            elif not (result.winners or result.all_forfeit):
                entrant.unfinished += 1
            elif seat not in result.winners:
                entrant.losses += 1
            elif len(result.winners) > 1:
                entrant.draws += 1
            else:
                entrant.wins += 1
        if result.is_bye or not result.winners:
            return
        for (seat, entrant), (_, other) in permutations(seats.items(), 2):
            entrant.met[other.name] += 1
            entrant.scored[other.name] += result.share(seat)
            entrant.opposition[other.name][0] += 1 / (len(seats) - 1)
            entrant.opposition[other.name][1] += result.share(seat) / (len(seats) - 1)
        rated = Rated(result.rules, tuple(entrant.number for entrant in seats.values()), result.winners)
        if rotation := self._rotations.add(result, rated):
            self._rated[tuple(rotation)] += 1

    def ranked(self) -> list[Entrant]:
        from kifu.core.stats.ratings import rate  # scipy takes half a second to load

        rated = self._rated + Counter(map(tuple, self._rotations.incomplete()))
        ratings = rate(rated, len(self.entrants)) if rated else []
        for entrant in self.entrants.values():
            entrant.rating = ratings[entrant.number] if entrant.met else None
            faced = [(self.entrants[name].points, *amounts) for name, amounts in entrant.opposition.items()]
            entrant.buchholz = sum(points * games for points, games, _ in faced)
            entrant.sonneborn_berger = sum(points * scored for points, _, scored in faced)
        by_rating = self.by_rating

        def merit(entrant: Entrant) -> list[float]:
            rating = (entrant.rating.value if entrant.rating else -1e9) if by_rating else 0
            figures = rating, entrant.points, entrant.buchholz, entrant.sonneborn_berger, entrant.wins
            return [-round(figure, 4) for figure in figures]

        return sorted(self.entrants.values(), key=lambda entrant: (merit(entrant), entrant.name))

    def _entrant(self, name: str) -> Entrant:
        if name not in self.entrants:
            self.entrants[name] = Entrant(name, len(self.entrants))
        return self.entrants[name]
