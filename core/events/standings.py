"""Computes the standings from a stream of results: points, tie-breaks and ratings.

The order is by points, Buchholz (the sum of the opponents' points), Sonneborn-Berger (that sum weighted by the
results) and wins. At a larger table the opponents are averaged. A forfeit without play scores and counts as a win
or loss, but is not rated.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from math import comb
from statistics import median

from kifu.core.events.results import RatedGame, Rating, Result, Rotations, SeatEffect


class RoundHistory:
    """Holds each player's scoresheet for each round, including those that still await a result."""

    def __init__(self) -> None:
        self.sheets: dict[str, dict[int, Result]] = {}
        self._in_order: list[Result] = []
        self.has_one_sheet_per_round = True  # every sheet has a round, and nobody has two in one

    def add(self, result: Result) -> None:
        self._in_order.append(result)
        for name in filter(None, result.players):
            own_sheets = self.sheets.setdefault(name, {})
            if not result.round or result.round in own_sheets:
                self.has_one_sheet_per_round = False
            own_sheets[result.round] = result

    @property
    def last_played(self) -> int:
        """Returns the last round with a decided game. Byes do not count, because they are known in advance."""
        return max((sheet.round for sheet in self if sheet.is_decided and not sheet.is_bye), default=0)

    @property
    def has_gaps(self) -> bool:
        """Returns whether anybody has an unplayed round."""
        numbers = {sheet.round for sheet in self}
        is_missing = self.has_one_sheet_per_round and any(
            own_sheets.keys() != numbers for own_sheets in self.sheets.values()
        )
        return is_missing or any(sheet.is_bye or sheet.no_shows for sheet in self)

    @property
    def looks_like_swiss(self) -> bool:
        """Returns whether this is no round robin, and the players have sheets for over two thirds of the rounds.
        With fewer, it is more likely a ladder in which people play when they like.
        """
        places = len(self.sheets) * max((sheet.round for sheet in self), default=0)
        return 3 * sum(map(len, self.sheets.values())) > 2 * places and not self.looks_like_round_robin

    @property
    def looks_like_round_robin(self) -> bool:
        """Returns whether every two players are paired, or an odd field takes turns to sit out for no point."""
        games = [sheet for sheet in self if not sheet.is_bye]
        pairs = {frozenset(pair) for game in games for pair in combinations(game.players, 2)}
        if len(pairs) == comb(len(self.sheets), 2) > 0:
            return True
        if any(sheet.is_bye and sheet.winners for sheet in self):
            return False
        seated = Counter(game.round for game in games for _ in game.players)
        one_sits_out = len(self.sheets) % 2 == 1 and set(seated.values()) == {len(self.sheets) - 1}
        return one_sits_out and all(len(own_sheets) >= len(seated) - 1 for own_sheets in self.sheets.values())

    def __iter__(self) -> Iterator[Result]:
        return iter(self._in_order)


def swiss_tie_breaks(rounds: RoundHistory, points: Mapping[str, float]) -> dict[str, tuple[float, float]]:
    """Returns each player's Buchholz and Sonneborn-Berger, with FIDE's rules for unplayed rounds.

    - A player's own bye, or round without a sheet, is a game against a dummy opponent. The dummy has the
      player's own points, but no more than a draw in every round would give.
    - A forfeit without play is the same for both players, but the cap is the scheduled opponent's score.
    - An opponent's rounds after leaving the event count as draws.
    """
    last = rounds.last_played
    # A draw is worth half a point at a table of two, and a third at a table of three.
    draw = 1 / max((sheet.rules.seats for sheet in rounds), default=2)
    adjusted_scores = {
        name: points.get(name, 0) + draw * _rounds_after_leaving(name, own_sheets, last)
        for name, own_sheets in rounds.sheets.items()
    }
    tie_breaks = {}
    for name, own_points in points.items():
        own_sheets = [sheet for sheet in rounds.sheets[name].values() if sheet.round <= last]
        dummy_score = min(own_points, draw * last)
        buchholz, sonneborn_berger = dummy_score * (last - len(own_sheets)), 0.0
        for sheet in own_sheets:
            if sheet.is_bye:
                opponent_score = dummy_score
            elif sheet.is_decided:
                opponent_score = _opponent_score(name, sheet, own_points, adjusted_scores)
            else:
                continue
            buchholz += opponent_score
            sonneborn_berger += opponent_score * sheet.share(sheet.players.index(name))
        tie_breaks[name] = buchholz, sonneborn_berger
    return tie_breaks


def _rounds_after_leaving(name: str, own_sheets: Mapping[int, Result], last: int) -> int:
    """Counts the rounds without a sheet, or with a zero-point bye, that no game of this player follows."""
    stayed_until, announced_absences = 0, []
    for number, sheet in own_sheets.items():
        seat = sheet.players.index(name)
        if number > last:
            continue
        if seat in sheet.no_shows or (sheet.is_bye and 0 < sheet.share(seat) < 1):
            announced_absences.append(number)
        elif not sheet.is_bye or sheet.share(seat):
            stayed_until = max(stayed_until, number)
    return last - stayed_until - sum(number > stayed_until for number in announced_absences)


def _opponent_score(name: str, sheet: Result, own_points: float, adjusted_scores: Mapping[str, float]) -> float:
    """Returns the mean adjusted score of the opponents, or the dummy opponent's score after a forfeit."""
    present = sheet.present
    has_played = name in present and len(present) > 1
    scores = [adjusted_scores[other] for other in (present if has_played else sheet.players) if other and other != name]
    mean = sum(scores) / len(scores)
    return mean if has_played else min(own_points, mean)


@dataclass
class PlayerStanding:
    """One line of the standings."""

    name: str
    number: int  # the player's index in the rating model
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
    met: Counter[str] = field(default_factory=Counter)  # games with each other player
    # Points in games with each other player.
    scored: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    # Games and points again, with each game spread over its opponents, for the tie-breaks.
    opposition: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(lambda: [0.0, 0.0]))

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses + self.unfinished

    def add_opponent(self, name: str, share: float, opponents: int, has_played: bool) -> None:
        """Counts one opponent of a game. A forfeit without play counts in the tie-breaks, but not in the crosstable."""
        games_and_points = self.opposition[name]
        games_and_points[0] += 1 / opponents
        games_and_points[1] += share / opponents
        if has_played:
            self.met[name] += 1
            self.scored[name] += share


class Standings:
    """Sums up the results that are added, and then ranks the players."""

    def __init__(self) -> None:
        self.entrants: dict[str, PlayerStanding] = {}
        self.swiss: RoundHistory | None = None  # None unless the event is a Swiss
        self.is_paired_as_round_robin = False  # the blank sheets show this before all the games are played
        self.seat_effects: dict[Hashable, list[SeatEffect]] = {}  # by rules, once they are ranked
        self._rotations: Rotations[RatedGame | None] = Rotations()  # None for a repeated game
        self._lineups: Counter[tuple[str | None, ...]] = Counter()  # how often these players had these seats
        self._rated: Counter[tuple[RatedGame, ...]] = Counter()

    @property
    def by_rating(self) -> bool:
        """Returns whether to rank by rating, because some played far more games than others, as in a gauntlet."""
        if self.swiss:
            return False
        games = [player.games + player.byes for player in self.entrants.values()]
        return bool(games) and max(games) >= 1.5 * median(games) and max(games) - median(games) > 1

    @property
    def is_round_robin(self) -> bool:
        """Returns whether all pairs met equally often, or the last cycle is under way. Forfeits count as pairings."""
        if self.swiss:
            return False
        pairings = Counter[frozenset[str]]()
        for lineup, games in self._lineups.items():
            for pair in combinations(set(filter(None, lineup)), 2):
                pairings[frozenset(pair)] += games
        counts = pairings.values()
        is_complete = len(counts) == comb(len(self.entrants), 2) > 0 and max(counts) - min(counts) <= 1
        return is_complete or self.is_paired_as_round_robin

    def add(self, result: Result, *, is_repeat: bool = False) -> None:
        """Every seat needs a name, except in a bye. A game that repeats an earlier one scores, but is not rated."""
        seated = [(seat, self._standing_of(name)) for seat, name in enumerate(result.players) if name]
        is_bye, no_shows = result.is_bye, result.no_shows
        self._lineups[result.players] += 1
        for seat, player in seated:
            share = result.share(seat)
            player.points += share
            player.forfeits += seat == result.forfeit or result.all_forfeit
            if is_bye:
                player.byes += not result.withdraws
            elif not result.winners:
                player.losses += result.all_forfeit
                player.unfinished += not result.all_forfeit
            else:
                if seat not in result.winners:
                    player.losses += 1
                elif len(result.winners) > 1:
                    player.draws += 1
                else:
                    player.wins += 1
                for other_seat, other in seated:
                    if other_seat != seat:
                        has_played = seat not in no_shows and other_seat not in no_shows
                        player.add_opponent(other.name, share, len(seated) - 1, has_played)
        if result.winners and not (is_bye or no_shows):
            rated = RatedGame(result.rules, tuple([player.number for _seat, player in seated]), result.winners)
            if rotation := tuple(filter(None, self._rotations.add(result, None if is_repeat else rated))):
                self._rated[rotation] += 1

    def ranked(self) -> list[PlayerStanding]:
        """Computes the ratings, tie-breaks and ranks, and returns the players from first to last."""
        self._rate()
        self._break_ties()
        by_rating, is_round_robin = self.by_rating, self.is_round_robin

        def sort_key(player: PlayerStanding) -> list[float]:
            rating = (player.rating.value if player.rating else -1e9) if by_rating else 0
            buchholz = 0 if is_round_robin else player.buchholz  # FIDE C.07, article 8
            tie_breaks = rating, player.points, buchholz, player.sonneborn_berger, player.wins
            return [-round(figure, 4) for figure in tie_breaks]

        ranked = sorted(self.entrants.values(), key=lambda player: (sort_key(player), player.name))
        rank_by_key: dict[tuple[float, ...], int] = {}
        for line, player in enumerate(ranked, 1):
            player.rank = rank_by_key.setdefault(tuple(sort_key(player)), line)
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
        for player in self.entrants.values():
            player.rating = ratings.players[player.number] if player.number in with_games else None

    def _break_ties(self) -> None:
        points = {name: player.points for name, player in self.entrants.items()}
        if self.swiss:
            for name, tie_breaks in swiss_tie_breaks(self.swiss, points).items():
                self.entrants[name].buchholz, self.entrants[name].sonneborn_berger = tie_breaks
            return
        for player in self.entrants.values():
            opponents = [(points[name], *amounts) for name, amounts in player.opposition.items()]
            player.buchholz = sum(opponent_points * games for opponent_points, games, _ in opponents)
            player.sonneborn_berger = sum(opponent_points * scored for opponent_points, _, scored in opponents)

    def _standing_of(self, name: str) -> PlayerStanding:
        if name not in self.entrants:
            self.entrants[name] = PlayerStanding(name, len(self.entrants))
        return self.entrants[name]
