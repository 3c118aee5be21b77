"""Buchholz and Sonneborn-Berger in a Swiss, where rounds that were not played count as FIDE counts them.
Points, tie-breaks and ratings from a stream of results. Memory grows with the players, not with the games.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations, permutations
from math import comb
from statistics import median

from kifu.core.events.results import Rated, Rating, Result, Rotations, SeatEffect


class Rounds:
    """Each player's sheet in each round, with those that still await a result."""

    def __init__(self) -> None:
        self.sheets: dict[str, dict[int, Result]] = {}
        self._in_order: list[Result] = []
        self.are_regular = True  # every sheet has a round, and nobody has two in one

    def add(self, result: Result) -> None:
        self._in_order.append(result)
        for name in filter(None, result.players):
            own = self.sheets.setdefault(name, {})
            if not result.round or result.round in own:
                self.are_regular = False
            own[result.round] = result

    @property
    def last_played(self) -> int:
        """A bye is known as soon as its round is paired, or earlier, so it does not tell."""
        return max((sheet.round for sheet in self if sheet.is_decided and not sheet.is_bye), default=0)

    @property
    def has_gaps(self) -> bool:
        """Whether anybody has a round that was not played."""
        numbers = {sheet.round for sheet in self}
        is_missing = self.are_regular and any(own.keys() != numbers for own in self.sheets.values())
        return is_missing or any(sheet.is_bye or sheet.no_shows for sheet in self)

    @property
    def look_like_a_swiss(self) -> bool:
        """As against a round robin, or a ladder in which people play when they like."""
        places = len(self.sheets) * max((sheet.round for sheet in self), default=0)
        return 3 * sum(map(len, self.sheets.values())) > 2 * places and not self.look_like_a_round_robin

    @property
    def look_like_a_round_robin(self) -> bool:
        """Every two are paired, or an odd number take turns to sit out for no point."""
        games = [sheet for sheet in self if not sheet.is_bye]
        pairs = {frozenset(pair) for game in games for pair in combinations(game.players, 2)}
        if len(pairs) == comb(len(self.sheets), 2) > 0:
            return True
        if any(sheet.is_bye and sheet.winners for sheet in self):
            return False
        seated = Counter(game.round for game in games for _ in game.players)
        is_one_out = len(self.sheets) % 2 == 1 and set(seated.values()) == {len(self.sheets) - 1}
        return is_one_out and all(len(own) >= len(seated) - 1 for own in self.sheets.values())

    def __iter__(self) -> Iterator[Result]:
        return iter(self._in_order)


def swiss_tie_breaks(rounds: Rounds, points: Mapping[str, float]) -> dict[str, tuple[float, float]]:
    """Each player's Buchholz and Sonneborn-Berger."""
    last = rounds.last_played
    # A draw is worth half a point at a table of two, and a third at a table of three.
    draw = 1 / max((sheet.rules.seats for sheet in rounds), default=2)
    as_opponent = {
        name: points.get(name, 0) + draw * _rounds_after_leaving(name, own, last) for name, own in rounds.sheets.items()
    }
    figures = {}
    for name, own_points in points.items():
        own = [sheet for sheet in rounds.sheets[name].values() if sheet.round <= last]
        against_dummy = min(own_points, draw * last)
        buchholz, sonneborn_berger = against_dummy * (last - len(own)), 0.0
        for sheet in own:
            if sheet.is_bye:
                faced = against_dummy
            elif sheet.is_decided:
                faced = _opposition(name, sheet, own_points, as_opponent)
            else:
                continue
            buchholz += faced
            sonneborn_berger += faced * sheet.share(sheet.players.index(name))
        figures[name] = buchholz, sonneborn_berger
    return figures


def _rounds_after_leaving(name: str, own: Mapping[int, Result], last: int) -> int:
    """Those without an opponent or a point, since the player was last there to play."""
    stayed_until, as_scored = 0, []
    for number, sheet in own.items():
        seat = sheet.players.index(name)
        if number > last:
            continue
        if seat in sheet.no_shows or (sheet.is_bye and 0 < sheet.share(seat) < 1):
            as_scored.append(number)
        elif not sheet.is_bye or sheet.share(seat):
            stayed_until = max(stayed_until, number)
    return last - stayed_until - sum(number > stayed_until for number in as_scored)


def _opposition(name: str, sheet: Result, own_points: float, as_opponent: Mapping[str, float]) -> float:
    present = sheet.present
    has_played = name in present and len(present) > 1
    scores = [as_opponent[other] for other in (present if has_played else sheet.players) if other and other != name]
    mean = sum(scores) / len(scores)
    return mean if has_played else min(own_points, mean)


@dataclass
class PlayerStanding:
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
        self.entrants: dict[str, PlayerStanding] = {}
        self.swiss: Rounds | None = None  # its rounds, if the results are those of a Swiss
        self.is_paired_as_round_robin = False  # known from its sheets, though games are still to come
        self.seat_effects: dict[Hashable, list[SeatEffect]] = {}  # by rules, once they are ranked
        self._rotations: Rotations[Rated | None] = Rotations()  # None for a repeated game
        self._pairings: Counter[frozenset[str | None]] = Counter()
        self._rated: Counter[tuple[Rated, ...]] = Counter()

    @property
    def by_rating(self) -> bool:
        """Points say little where some played far more than others, as in a gauntlet."""
        if self.swiss:
            return False
        games = [entrant.games + entrant.byes for entrant in self.entrants.values()]
        return bool(games) and max(games) >= 1.5 * median(games) and max(games) - median(games) > 1

    @property
    def is_round_robin(self) -> bool:
        """Every two players were paired equally often, or the last cycle is under way. Forfeits count as pairings."""
        if self.swiss:
            return False
        counts = self._pairings.values()
        is_complete = len(counts) == comb(len(self.entrants), 2) > 0 and max(counts) - min(counts) <= 1
        return is_complete or self.is_paired_as_round_robin

    def add(self, result: Result, *, is_repeat: bool = False) -> None:
        """Every seat needs a name, except in a bye. A game that repeats an earlier one scores, but is not rated."""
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
        self._pairings.update(map(frozenset, combinations({entrant.name for entrant in seats.values()}, 2)))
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
        if rotation := tuple(filter(None, self._rotations.add(result, None if is_repeat else rated))):
            self._rated[rotation] += 1

    def ranked(self) -> list[PlayerStanding]:
        self._rate()
        self._break_ties()
        by_rating, is_round_robin = self.by_rating, self.is_round_robin

        def merit(entrant: PlayerStanding) -> list[float]:
            rating = (entrant.rating.value if entrant.rating else -1e9) if by_rating else 0
            buchholz = 0 if is_round_robin else entrant.buchholz  # FIDE C.07, article 8
            figures = rating, entrant.points, buchholz, entrant.sonneborn_berger, entrant.wins
            return [-round(figure, 4) for figure in figures]

        ranked = sorted(self.entrants.values(), key=lambda entrant: (merit(entrant), entrant.name))
        first_with: dict[tuple[float, ...], int] = {}
        for line, entrant in enumerate(ranked, 1):
            entrant.rank = first_with.setdefault(tuple(merit(entrant)), line)
        return ranked

    def _rate(self) -> None:
        incomplete = (tuple(filter(None, rotation)) for rotation in self._rotations.incomplete())
        rated = self._rated + Counter(filter(None, incomplete))
        if not rated:
            return
        from kifu.core.events.elo import Ratings  # scipy takes half a second to load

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

    def _entrant(self, name: str) -> PlayerStanding:
        if name not in self.entrants:
            self.entrants[name] = PlayerStanding(name, len(self.entrants))
        return self.entrants[name]
