"""Points, tie-breaks and ratings from a stream of results. Memory grows with the players, not with the games."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import permutations
from statistics import median

from kifu.core.stats.results import Rated, Rating, Result, Rotations, SeatEffect
from kifu.core.stats.tie_breaks import Rounds, swiss_tie_breaks


@dataclass
class Entrant:
    name: str
    number: int
    rank: int = 0  # set by Standings.ranked; players who are level on every tie-break share it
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
        self.swiss: Rounds | None = None  # its rounds, if the results are those of a Swiss
        self.seat_effects: dict[Hashable, list[SeatEffect]] = {}  # by rules, once they are ranked
        self._rotations: Rotations[Rated] = Rotations()
        self._rated: Counter[tuple[Rated, ...]] = Counter()

    @property
    def by_rating(self) -> bool:
        """Points say little where some played far more than others, as in a gauntlet."""
        if self.swiss:
            return False
        games = [entrant.games + entrant.byes for entrant in self.entrants.values()]
        return bool(games) and max(games) >= 1.5 * median(games) and max(games) - median(games) > 1

    def add(self, result: Result) -> None:
        """Every seat needs a name, except in a bye."""
        seats = {seat: self._entrant(name) for seat, name in enumerate(result.players) if name}
        for seat, entrant in seats.items():
            entrant.points += result.share(seat)
            entrant.forfeits += seat == result.forfeit or result.all_forfeit
            if result.is_bye:
                entrant.byes += not result.withdraws
            elif not result.is_decided:
                entrant.unfinished += 1
            elif seat not in result.winners:
                entrant.losses += 1
            elif len(result.winners) > 1:
                entrant.draws += 1
            else:
                entrant.wins += 1
        if result.is_bye or not result.winners:
            return
        for (seat, entrant), (other_seat, other) in permutations(seats.items(), 2):
            entrant.opposition[other.name][0] += 1 / (len(seats) - 1)
            entrant.opposition[other.name][1] += result.share(seat) / (len(seats) - 1)
            if seat not in result.no_shows and other_seat not in result.no_shows:
                entrant.met[other.name] += 1
                entrant.scored[other.name] += result.share(seat)
        if result.no_shows:
            return
        rated = Rated(result.rules, tuple(entrant.number for entrant in seats.values()), result.winners)
        rotation = self._rotations.add(result, rated)
        if rotation:
            self._rated[tuple(rotation)] += 1

    def ranked(self) -> list[Entrant]:
        self._rate()
        self._break_ties()
        by_rating = self.by_rating

        def merit(entrant: Entrant) -> list[float]:
            rating = (entrant.rating.value if entrant.rating else -1e9) if by_rating else 0
            figures = rating, entrant.points, entrant.buchholz, entrant.sonneborn_berger, entrant.wins
            return [-round(figure, 4) for figure in figures]

        ranked = sorted(self.entrants.values(), key=lambda entrant: (merit(entrant), entrant.name))
        first_with: dict[tuple[float, ...], int] = {}
        for line, entrant in enumerate(ranked, 1):
            entrant.rank = first_with.setdefault(tuple(merit(entrant)), line)
        return ranked

    def _rate(self) -> None:
        rated = self._rated + Counter(map(tuple, self._rotations.incomplete()))
        if not rated:
            return
        from kifu.core.stats.ratings import Ratings  # scipy takes half a second to load

        ratings = Ratings(rated, len(self.entrants))
        self.seat_effects = ratings.seats
        with_games = {player for rotation in rated for game in rotation for player in game.players}
        for entrant in self.entrants.values():
            entrant.rating = ratings.players[entrant.number] if entrant.number in with_games else None

    def _break_ties(self) -> None:
        points = {name: entrant.points for name, entrant in self.entrants.items()}
        if self.swiss:
            for name, figures in swiss_tie_breaks(self.swiss, points).items():
                self.entrants[name].buchholz, self.entrants[name].sonneborn_berger = figures
            return
        for entrant in self.entrants.values():
            faced = [(points[name], *amounts) for name, amounts in entrant.opposition.items()]
            entrant.buchholz = sum(theirs * games for theirs, games, _ in faced)
            entrant.sonneborn_berger = sum(theirs * scored for theirs, _, scored in faced)

    def _entrant(self, name: str) -> Entrant:
        if name not in self.entrants:
            self.entrants[name] = Entrant(name, len(self.entrants))
        return self.entrants[name]
