"""An event's own rules for ranking: the points that a result is worth, and the tie-breaks in their order.

The tie-breaks follow FIDE's Play-Off and Tie-Break Regulations (C.07), whose articles the comments cite.
"""

from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from itertools import groupby
from typing import NamedTuple

from kifu.core.events.results import Result


class PointSystem(NamedTuple):
    """The points for a win, a draw and a loss, or for each finishing place from the first.

    Without any values, a game is worth 1 point, which its winners share.
    """

    values: tuple[float, ...] = ()
    by_place: bool = False

    @property
    def win(self) -> float:
        return self.values[0] if self.values else 1

    def draw(self, seats: int) -> float:
        """Returns each player's points if the whole table draws."""
        if not self.values:
            return 1 / seats
        return self._mean_of_places(0, seats) if self.by_place else self.values[1]

    def points(self, result: Result, seat: int) -> float:
        """A full bye counts as a win and a half-point bye as a draw. A player who does not come gets nothing."""
        share = result.share(seat)
        if not self.values:
            return share
        if share == 1:
            return self.win
        if result.is_bye:
            return self.draw(len(self.values)) if share else 0
        if not result.winners or seat in result.no_shows or seat in result.unscored:
            return 0
        if not self.by_place:
            return self.values[1 if share else 2]
        places = result.places()
        return self._mean_of_places(places[seat], places.count(places[seat]))

    def lacks_places(self, result: Result) -> bool:
        """Returns whether the points depend on an order of the losers that the result does not give."""
        if not (self.by_place and (seats := result.unplaced_seats())):
            return False
        first = result.places()[seats[0]]
        return self._mean_of_places(first, 1) != self._mean_of_places(first + len(seats) - 1, 1)

    def _mean_of_places(self, first: int, count: int) -> float:
        return sum(self.values[first : first + count]) / count


class TieBreak(Enum):
    """The values are the names that options and tags use."""

    DIRECT_ENCOUNTER = "direct-encounter"
    BUCHHOLZ = "buchholz"
    BUCHHOLZ_CUT_1 = "buchholz-cut-1"
    BUCHHOLZ_CUT_2 = "buchholz-cut-2"
    BUCHHOLZ_MEDIAN = "buchholz-median"
    SONNEBORN_BERGER = "sonneborn-berger"
    WINS = "wins"
    SCORE_DIFFERENCE = "score-difference"


DEFAULT_TIE_BREAKS = (TieBreak.BUCHHOLZ, TieBreak.SONNEBORN_BERGER, TieBreak.WINS)
# How many of the lowest and of the highest opponents' scores each form of Buchholz leaves out (article 14).
BUCHHOLZ_CUTS = {
    TieBreak.BUCHHOLZ: (0, 0),
    TieBreak.BUCHHOLZ_CUT_1: (1, 0),
    TieBreak.BUCHHOLZ_CUT_2: (2, 0),
    TieBreak.BUCHHOLZ_MEDIAN: (1, 1),
}


class Scoring(NamedTuple):
    """The organiser's choices. None means that there was no choice, so that the default applies."""

    points: PointSystem | None = None
    tie_breaks: tuple[TieBreak, ...] | None = None


class OpponentScore(NamedTuple):
    """What one round adds to a player's Buchholz and Sonneborn-Berger."""

    score: float  # of the opponent, or of the dummy opponent in an unplayed round
    own_points: float = 0
    is_voluntarily_unplayed: bool = False  # a requested bye, a missed round or a loss by forfeit


def cut_buchholz(rounds: Iterable[OpponentScore], lowest: int, highest: int) -> float:
    """Returns Buchholz without some scores. Voluntarily unplayed rounds are the first of the lowest (article 16.5)."""
    kept = sorted(rounds, key=lambda entry: (not entry.is_voluntarily_unplayed, entry.score))[lowest:]
    return sum(sorted((entry.score for entry in kept), reverse=True)[highest:])


def direct_encounter(tied: Sequence[str], points: Mapping[str, Mapping[str, float]], win: float) -> list[list[str]]:
    """Splits tied players by the games among them, and returns the groups from the best (article 6).

    `points` has each player's mean points against each opponent. If some have not met, a player is ranked only if no
    result of the missing games could catch that player. The rule is applied again to those who are still level.
    """
    members = set(tied)
    met = {name: [mean for other, mean in points[name].items() if other in members] for name in tied}
    totals = {name: round(sum(met[name]), 4) for name in tied}
    order = sorted(tied, key=lambda name: -totals[name])
    if all(len(means) == len(tied) - 1 for means in met.values()):
        groups = [list(group) for _total, group in groupby(order, totals.__getitem__)]
    else:
        best_case = {name: totals[name] + win * (len(tied) - 1 - len(met[name])) for name in tied}
        groups = []
        while len(order) > 1 and all(totals[order[0]] > best_case[other] for other in order[1:]):
            groups.append([order.pop(0)])
        groups.append(order)
    return groups if len(groups) == 1 else [part for group in groups for part in direct_encounter(group, points, win)]


def score_difference(scores: Sequence[float], seat: int) -> float:
    """Returns a seat's score minus its opponent's. At a larger table the opponents are averaged."""
    return scores[seat] - (sum(scores) - scores[seat]) / (len(scores) - 1)
