"""Who sat where, so that a player's strength is not taken for the advantage of a seat."""

from collections import Counter
from typing import NamedTuple

from kifu.core.stats.results import Result


class AdjustedShare(NamedTuple):
    share: float  # what the seat would win among players of equal strength
    information: float  # 1 if the players took all seats equally often, and 0 if they never changed seats


class Lineups:
    def __init__(self, seats: int) -> None:
        self._seats = seats
        self._games: Counter[tuple[str | None, ...]] = Counter()
        self._wins: list[dict[tuple[str | None, ...], float]] = [{} for _ in range(seats)]

    def add(self, result: Result) -> None:
        self._games[result.players] += 1
        for seat in result.winners:
            self._wins[seat][result.players] = self._wins[seat].get(result.players, 0.0) + result.share(seat)

    def adjusted_share(self, seat: int) -> AdjustedShare:
        """Fits the seat's share and every named player's strength by least squares. It needs at least one game."""
        import numpy as np

        games = np.array(list(self._games.values()), float)
        wins = np.array([self._wins[seat].get(players, 0.0) for players in self._games])
        # The Frisch-Waugh theorem: only the part of the seat's column that the players' columns cannot fit counts.
        weights = np.ones(len(games))
        if any(len(set(players)) > 1 for players in self._games):
            from scipy.sparse import coo_array
            from scipy.sparse.linalg import lsqr

            numbers: dict[str, int] = {}
            entries = [
                (1 if place == seat else -1 / (self._seats - 1), row, numbers.setdefault(name, len(numbers)))
                for row, players in enumerate(self._games)
                for place, name in enumerate(players)
                if name is not None
            ]
            values, rows, columns = map(np.array, zip(*entries, strict=True))
            design = coo_array((values * np.sqrt(games)[rows], (rows, columns)), (len(games), len(numbers))).tocsr()
            strengths = lsqr(design, np.sqrt(games), atol=1e-10, btol=1e-10, iter_lim=10 * len(numbers))[0]
            weights -= design @ strengths / np.sqrt(games)
        even, informative_games = 1 / self._seats, float(weights**2 @ games)
        if informative_games < 1e-6:
            return AdjustedShare(even, 0.0)
        share = even + float(weights @ (wins - even * games)) / informative_games
        return AdjustedShare(min(1.0, max(0.0, share)), informative_games / float(games.sum()))
