"""Computes the standings from a stream of results: points, tie-breaks and ratings.

The order is by points and then by the event's tie-breaks. At a larger table the opponents are averaged. A forfeit
without play scores and counts as a win or loss, but is not rated.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, groupby
from math import comb
from statistics import fmean, median

from kifu.core.events.knockout import BracketPlace
from kifu.core.events.results import RatedGame, Rating, Result, Rotations, SeatEffect
from kifu.core.events.scoring import (
    BUCHHOLZ_CUTS,
    DEFAULT_TIE_BREAKS,
    OpponentScore,
    PointSystem,
    Scoring,
    TieBreak,
    cut_buchholz,
    direct_encounter,
    score_difference,
)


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
        """Returns whether every two players are paired, or an odd field takes turns to sit out for no point.

        The remaining games of a player who has withdrawn may have been deleted.
        """
        if self._are_all_paired(self.sheets.keys()):
            return True
        staying = self.sheets.keys() - self._withdrawn()
        if 2 < len(staying) < len(self.sheets) and self._are_all_paired(staying):
            return True
        games = [sheet for sheet in self if not sheet.is_bye]
        if any(sheet.is_bye and sheet.winners for sheet in self):
            return False
        seated = Counter(game.round for game in games for _ in game.players)
        one_sits_out = len(self.sheets) % 2 == 1 and set(seated.values()) == {len(self.sheets) - 1}
        return one_sits_out and all(len(own_sheets) >= len(seated) - 1 for own_sheets in self.sheets.values())

    def early_leavers(self) -> list[str]:
        """Returns those who left a round robin at tables of two before they had played half of their games.

        A player has left who has withdrawn, or who has no game to come and did not turn up for the last one.
        """
        games_of = defaultdict(list)
        for sheet in sorted(self, key=lambda sheet: sheet.round):
            for name in () if sheet.is_bye else sheet.players:
                games_of[name].append(sheet)
        if len(self.sheets) < 3 or any(len(sheet.players) > 2 for sheet in self):
            return []
        scheduled, withdrawn, leavers = max(map(len, games_of.values()), default=0), self._withdrawn(), []
        for name in self.sheets:
            games = games_of[name]
            has_stopped = games and name not in games[-1].present and all(game.is_decided for game in games)
            completed = sum(game.is_decided and name in game.present for game in games)
            if (has_stopped or name in withdrawn) and 2 * completed < max(scheduled, len(self.sheets) - 1):
                leavers.append(name)
        return leavers

    @property
    def is_fully_paired(self) -> bool:
        return self._are_all_paired(self.sheets.keys())

    def _withdrawn(self) -> set[str | None]:
        return {name for sheet in self if sheet.withdraws for name in sheet.players}

    def _are_all_paired(self, names: Collection[str]) -> bool:
        needed = comb(len(names), 2)
        if needed > sum(comb(len(sheet.players), 2) for sheet in self):
            return False
        tables = ([name for name in sheet.players if name in names] for sheet in self if not sheet.is_bye)
        return len({frozenset(pair) for table in tables for pair in combinations(table, 2)}) == needed > 0

    def __iter__(self) -> Iterator[Result]:
        return iter(self._in_order)


def swiss_opponent_scores(
    rounds: RoundHistory, points: Mapping[str, float], system: PointSystem
) -> Iterator[tuple[str, list[OpponentScore]]]:
    """Yields each player's name and opponents' scores, with FIDE's rules for unplayed rounds (C.07, article 16).

    - A player's own bye, or round without a sheet, is a game against a dummy opponent. The dummy has the
      player's own points, but no more than a draw in every round would give.
    - A forfeit without play is the same for both players, but the cap is the scheduled opponent's score.
    - An opponent's rounds after leaving the event count as draws.
    """
    last = rounds.last_played
    draw = system.draw(max((sheet.rules.seats for sheet in rounds), default=2))
    adjusted_scores = {
        name: points.get(name, 0) + draw * _rounds_after_leaving(name, own_sheets, last)
        for name, own_sheets in rounds.sheets.items()
    }
    for name, own_points in points.items():
        own_sheets = [sheet for sheet in rounds.sheets.get(name, {}).values() if sheet.round <= last]
        dummy_score = min(own_points, draw * last)
        scores = [OpponentScore(dummy_score, 0, True)] * (last - len(own_sheets))
        for sheet in own_sheets:
            seat = sheet.players.index(name)
            if sheet.is_bye:
                scores.append(OpponentScore(dummy_score, system.points(sheet, seat), sheet.share(seat) < 1))
            elif sheet.is_decided:
                score = _opponent_score(name, sheet, own_points, adjusted_scores)
                scores.append(OpponentScore(score, system.points(sheet, seat), seat in sheet.no_shows))
        yield name, scores


def _rounds_after_leaving(name: str, own_sheets: Mapping[int, Result], last: int) -> int:
    """Counts the rounds without a sheet, or with a zero-point bye, that no game of this player follows."""
    if (final := own_sheets.get(last)) and not (final.is_bye or final.no_shows):
        return 0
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
    present = sheet.present if sheet.no_shows else sheet.players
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
    full_point_byes: int = 0
    buchholz: float = 0
    sonneborn_berger: float = 0
    score_difference: float = 0
    # The value of each tie-break in use. Direct encounter is a place among the tied, or 0 if it split nobody.
    tie_breaks: dict[TieBreak, float] = field(default_factory=dict)
    rating: Rating | None = None
    knockout: BracketPlace | None = None
    has_left_early: bool = False  # from a round robin, so that the player's games do not count
    met: Counter[str] = field(default_factory=Counter)  # games with each other player
    # Points in games with each other player.
    scored: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses + self.unfinished

    def deciding_tie_break(self, other: "PlayerStanding") -> TieBreak | None:
        """Returns the first tie-break that separates two players with the same points."""
        if round(self.points, 4) != round(other.points, 4):
            return None
        differing = (key for key, value in self.tie_breaks.items() if round(value - other.tie_breaks[key], 4))
        return next(differing, None)

    def add_to_record(self, result: Result, seat: int, times: int) -> None:
        if seat == result.forfeit or result.all_forfeit:
            self.forfeits += times
        if result.is_bye:
            self.byes += 0 if result.withdraws else times
            self.full_point_byes += times if result.share(seat) == 1 else 0
        elif not result.is_decided:
            self.unfinished += times
        elif seat not in result.winners:
            self.losses += times
        elif len(result.winners) > 1:
            self.draws += times
        else:
            self.wins += times


Groups = list[list[PlayerStanding]]  # the players from first to last, with those who are level together


class Standings:
    """Sums up the results that are added, and then ranks the players."""

    def __init__(self, scoring: Scoring | None = None) -> None:
        self.scoring = scoring or Scoring()
        self.point_system = self.scoring.points or PointSystem()
        self.entrants: dict[str, PlayerStanding] = {}
        self.swiss: RoundHistory | None = None  # None unless the event is a Swiss
        self.is_paired_as_round_robin = False  # the blank sheets show this before all the games are played
        self.is_only_knockout = False  # then the bracket alone decides the order
        self.seat_effects: dict[Hashable, list[SeatEffect]] = {}  # by rules, once they are ranked
        self.games_without_scores = 0
        self.is_rated = True  # without this, the games are not kept for the ratings
        self._rotations: Rotations[RatedGame | None] = Rotations()  # None for a repeated game
        self._lineups: Counter[tuple[str | None, ...]] = Counter()  # how often these players had these seats
        # Outside a Swiss, this counts the games of each player by the opponents and the points gained.
        self._games: Counter[tuple[str, tuple[str, ...], float]] = Counter()
        self._rated: Counter[tuple[RatedGame, ...]] = Counter()

    @property
    def by_rating(self) -> bool:
        """Returns whether to rank by rating, because some played far more games than others, as in a gauntlet."""
        if self.swiss or self.is_only_knockout or self.scoring != Scoring():
            return False
        games = [player.games + player.byes for player in self.entrants.values() if not player.has_left_early]
        return bool(games) and max(games) >= 1.5 * median(games) and max(games) - median(games) > 1

    @property
    def tie_breaks(self) -> list[TieBreak]:
        """The tie-breaks in use. No form of Buchholz may decide a round robin (C.07, article 8)."""
        if self.is_only_knockout:
            return []
        chosen = DEFAULT_TIE_BREAKS if self.scoring.tie_breaks is None else self.scoring.tie_breaks
        excluded = BUCHHOLZ_CUTS if self.is_round_robin else ()
        return [tie_break for tie_break in chosen if tie_break not in excluded]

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
        """Scores and rates a result. Every seat needs a name, except in a bye."""
        self.add_to_points(result)
        self.add_to_ratings(result, is_repeat=is_repeat)

    def add_to_points(self, result: Result, times: int = 1) -> None:
        """Scores a result that occurred this many times.

        A game of a player who has left early stays in that player's record, the crosstable and the ratings. It gives
        nobody any points (FIDE's General Regulations for Competitions, article 6.6).
        """
        seated = [(seat, self.standing_of(name)) for seat, name in enumerate(result.players) if name]
        is_game, no_shows = bool(result.winners) and not result.is_bye, result.no_shows
        counts = not any(player.has_left_early for _seat, player in seated)
        if not self.swiss:
            self._lineups[result.players] += times
        if counts and is_game and not (no_shows or result.scores):
            self.games_without_scores += times
        for seat, player in seated:
            points = self.point_system.points(result, seat)
            if counts or player.has_left_early:
                player.add_to_record(result, seat, times)
            if counts:
                player.points += points * times
            if not is_game:
                continue
            for other_seat, other in seated:
                if other_seat != seat and seat not in no_shows and other_seat not in no_shows:
                    player.met[other.name] = player.met.get(other.name, 0) + times
                    player.scored[other.name] += points * times
            if counts and result.scores and not no_shows:
                player.score_difference += score_difference(result.scores, seat) * times
            if counts and not self.swiss:
                opponents = tuple([other.name for other_seat, other in seated if other_seat != seat])
                self._games[player.name, opponents, points] += times

    def add_to_ratings(self, result: Result, *, is_repeat: bool) -> None:
        """Keeps a game for the ratings. One that repeats an earlier game is no new evidence."""
        if self.is_rated and result.winners and not (result.is_bye or result.no_shows):
            players = tuple([self.standing_of(name).number for name in result.players if name])
            rated = RatedGame(result.rules, players, result.winners)
            if rotation := tuple(filter(None, self._rotations.add(result, None if is_repeat else rated))):
                self._rated[rotation] += 1

    def standing_of(self, name: str) -> PlayerStanding:
        """Returns a player's line, which is added if it is new."""
        if name not in self.entrants:
            self.entrants[name] = PlayerStanding(name, len(self.entrants))
        return self.entrants[name]

    def ranked(self, *, with_ratings: bool = True) -> list[PlayerStanding]:
        """Computes the tie-breaks and ranks, and returns the players from first to last.

        Ratings are slow to fit, so they can be left out unless they decide the order.
        """
        by_rating, tie_breaks = self.by_rating, self.tie_breaks
        if with_ratings or by_rating:
            self._rate()
        self._compute_tie_breaks(tie_breaks)
        groups = [sorted(self.entrants.values(), key=lambda player: player.name)]
        groups = _split(groups, lambda player: not player.has_left_early)
        if by_rating:
            groups = _split(groups, lambda player: player.rating.value if player.rating else -1e9)
        if not self.is_only_knockout:
            groups = _split(groups, lambda player: player.points)
        for tie_break in tie_breaks:
            groups = self._apply_tie_break(groups, tie_break)
        ranked: list[PlayerStanding] = []
        for group in _with_bracket_first(groups):
            for player in group:
                player.rank = len(ranked) + 1
            ranked += group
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

    def _compute_tie_breaks(self, tie_breaks: Sequence[TieBreak]) -> None:
        points = {name: player.points for name, player in self.entrants.items()}
        opponent_scores = swiss_opponent_scores(self.swiss, points, self.point_system) if self.swiss else None
        for name, scores in opponent_scores or self._opponent_scores(points).items():
            player = self.entrants[name]
            player.buchholz = sum([entry.score for entry in scores])
            player.sonneborn_berger = sum([entry.score * entry.own_points for entry in scores])
            values = {
                TieBreak.DIRECT_ENCOUNTER: 0,  # until the ties are known
                TieBreak.BUCHHOLZ: player.buchholz,
                TieBreak.SONNEBORN_BERGER: player.sonneborn_berger,
                TieBreak.WINS: player.wins + player.full_point_byes,  # with or without playing (article 7.1)
                TieBreak.SCORE_DIFFERENCE: player.score_difference,
            }
            for tie_break in tie_breaks:
                if tie_break in values:
                    player.tie_breaks[tie_break] = values[tie_break]
                else:
                    player.tie_breaks[tie_break] = cut_buchholz(scores, *BUCHHOLZ_CUTS[tie_break])

    def _opponent_scores(self, points: Mapping[str, float]) -> dict[str, list[OpponentScore]]:
        """Outside a Swiss, a forfeit counts as a game, and a bye adds nothing (C.07, article 15.2)."""
        scores: dict[str, list[OpponentScore]] = {name: [] for name in points}
        for (name, opponents, own_points), games in self._games.items():
            scores[name] += [OpponentScore(fmean([points[other] for other in opponents]), own_points)] * games
        return scores

    def _apply_tie_break(self, groups: Groups, tie_break: TieBreak) -> Groups:
        if tie_break is not TieBreak.DIRECT_ENCOUNTER:
            return _split(groups, lambda player: player.tie_breaks[tie_break])
        encounters, result = self._mean_points_by_opponent(), []
        for group in groups:
            parts = direct_encounter([player.name for player in group], encounters, self.point_system.win)
            place = 1
            for names in parts:
                result.append([self.entrants[name] for name in sorted(names)])
                for player in result[-1] if len(parts) > 1 else ():
                    player.tie_breaks[tie_break] = place
                place += len(names)
        return result

    def _mean_points_by_opponent(self) -> dict[str, dict[str, float]]:
        """A forfeit is an encounter everywhere but in a Swiss (C.07, article 6.1.1)."""
        if self.swiss:
            return {
                name: {other: player.scored[other] / games for other, games in player.met.items()}
                for name, player in self.entrants.items()
            }
        points: dict[str, defaultdict[str, list[float]]] = {name: defaultdict(list) for name in self.entrants}
        for (name, opponents, own_points), games in self._games.items():
            for other in opponents:
                points[name][other] += [own_points] * games
        return {name: {other: fmean(games) for other, games in own.items()} for name, own in points.items()}


def _split(groups: Iterable[list[PlayerStanding]], value: Callable[[PlayerStanding], float]) -> Groups:
    """Splits each group of level players by a value, the highest first."""

    def sort_key(player: PlayerStanding) -> float:
        return -round(value(player), 4)

    return [list(part) for group in groups for _key, part in groupby(sorted(group, key=sort_key), sort_key)]


def _with_bracket_first(groups: Groups) -> Groups:
    """Puts the players of the knockout on top. Those who still have games to come keep their order."""
    by_place: defaultdict[tuple[int, ...], list[PlayerStanding]] = defaultdict(list)
    for number, group in enumerate(groups):
        for player in group:
            if place := player.knockout:
                by_place[place.depth, place.order, 0 if place.is_settled else number].append(player)
    others = [[player for player in group if not player.knockout] for group in groups]
    return [*(by_place[key] for key in sorted(by_place)), *others]
