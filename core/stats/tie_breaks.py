"""Buchholz and Sonneborn-Berger in a Swiss, where rounds that were not played count as FIDE counts them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import combinations
from math import comb

from kifu.core.stats.results import Result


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
