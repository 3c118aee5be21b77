"""Measures how one set of rules behaves over many games.

`Shares` says who wins, and `Lineups` separates a seat's advantage from the strength of its players. `Statistics`
adds how the games go, from a `GameSummary` of each. Last come the stopping rule of `balance --until` and the fair
prices of cards. numpy and scipy are imported late, because every command loads this module.
"""

import hashlib
import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from kifu.core.abilities import Auctions, AuctionSummary, HasKomi
from kifu.core.actions import Action, Square
from kifu.core.events.estimates import (
    NORMAL_QUANTILE,
    TAIL_PROBABILITY,
    Estimate,
    Fingerprint,
    Measures,
    SampleSize,
    binomial_interval,
    fingerprint_of,
)
from kifu.core.events.results import Result
from kifu.core.game import AnyGame


class AdjustedShare(NamedTuple):
    share: float  # what the seat would win among players of equal strength
    information: float  # 1 if the players took all seats equally often, and 0 if they never changed seats


class Lineups:
    """Records who sat where, so that a player's strength is not taken for the advantage of a seat."""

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


SHARE_MEASURES = "auction_turns", "dead_auctions", "resold", "first_finisher_loses"  # the others are means per game
_AUCTION_MEASURES = "auction_turns", "dead_auctions", "sales", "resales", "resold", "first_finisher_loses"


class Shares:
    """Estimates who wins, and by how much. It leaves out forfeits, byes and unfinished games."""

    def __init__(self, game: AnyGame) -> None:
        self.game = game
        self.games = self.draws = self.full_draws = self.forfeits = self.unfinished = 0
        self.cut_off = 0  # the unfinished games that reached the move limit
        self.margins: Counter[float] = Counter()  # seat 1's lead, where there are two seats
        self.sample_size = SampleSize()
        self._measures = Measures()
        self._lineups = Lineups(game.seats)

    def add(self, result: Result, margin: float | None, fingerprint: Fingerprint | None = None) -> bool:
        """Adds a game, and returns whether it counts."""
        self.forfeits += result.forfeit is not None or result.all_forfeit
        self.unfinished += not (result.winners or result.all_forfeit)
        self.cut_off += not result.winners and result.termination == "move limit"
        if result.forfeit is not None or result.is_bye or not result.winners:
            return False
        self.games += 1
        self.draws += len(result.winners) > 1
        self.full_draws += len(result.winners) == self.game.seats
        self.sample_size.add(fingerprint, self.games + self.cut_off)
        self._lineups.add(result)
        amounts: dict[Hashable, tuple[float, float]] = {
            seat: (result.share(seat), 1) for seat in range(self.game.seats)
        }
        if margin is not None:
            self.margins[margin] += 1
            amounts["margin"] = margin, 1
        self._measures.add(result, amounts)
        return True

    @property
    def design_effect(self) -> float:
        """Returns how many of these games are worth one independent game. It is 1 unless games repeat."""
        return self.games / self.sample_size.independent if self.games else 1.0

    def by_seat(self) -> list[Estimate]:
        """Returns each seat's share of the wins, or an empty list if no game counts."""
        shares = (self._measures[seat].share(self.sample_size.independent) for seat in range(self.game.seats))
        return [share for share in shares if share]

    def uneven_seats(self, *, allow_for_players: bool = True) -> tuple[list[int], list[int]]:
        """Returns the seats that are significantly above an even share, and those that are significantly below.

        With three seats or more, a Bonferroni correction ensures that a fair game names some seat at most one
        time in twenty. So this is more cautious than `by_seat`. With `allow_for_players`, a seat must also be
        uneven after adjusting for the strengths of the players who sat there.
        """
        seats = self.game.seats
        tail = TAIL_PROBABILITY if seats == 2 else TAIL_PROBABILITY / seats
        ahead, behind = [], []
        for seat, unadjusted in enumerate(self.by_seat()):
            effective_trials = self._measures[seat].effective_trials(self.sample_size.independent)
            intervals = [binomial_interval(unadjusted.mean, effective_trials, tail)]
            if allow_for_players:
                share, information = self._lineups.adjusted_share(seat)
                intervals.append(binomial_interval(share, effective_trials * information, tail))
            if all(interval.low > 1 / seats for interval in intervals):
                ahead.append(seat)
            if all(interval.high < 1 / seats for interval in intervals):
                behind.append(seat)
        return ahead, behind

    def depends_on_cut_off_games(self, seat: int) -> bool:
        """Returns whether the games that reached the move limit could bring this seat across an even share."""
        wins, even = self._measures[seat].total, (self.games + self.cut_off) / self.game.seats
        return wins <= even <= wins + self.cut_off

    def is_confounded(self) -> bool:
        """Returns whether the strengths of the players, and not the seats, may explain these shares."""
        if not self.games or any(self.uneven_seats()):
            return False
        rarely_changed_seats = self._lineups.adjusted_share(0).information < 0.5
        return rarely_changed_seats or any(self.uneven_seats(allow_for_players=False))

    def margin(self) -> Estimate | None:
        return self._measures["margin"].mean(self.sample_size.independent)

    def fair_komi(self) -> Estimate | None:
        """Returns the komi that would have brought these games nearest to even, with the sign test's interval."""
        from scipy.special import bdtrik

        if not (isinstance(self.game, HasKomi) and self.margins):
            return None
        komi, games = self.game.komi, self.margins.total()
        shares = {}
        for candidate in (half / 2 for half in range(-256, 257)):
            wins = sum(count for lead, count in self.margins.items() if lead + komi > candidate)
            shares[candidate] = (wins + self.margins[candidate - komi] / 2) / games

        def nearest(share: float) -> float:
            return min(shares, key=lambda candidate: (abs(shares[candidate] - share), abs(candidate)))

        observations = int(self._measures["margin"].observations(self.sample_size.independent))
        if 0.5**observations > TAIL_PROBABILITY:
            return Estimate(nearest(0.5), -math.inf, math.inf)
        outside = int(bdtrik(TAIL_PROBABILITY, observations, 0.5)) / observations  # the share beyond each end
        leads, skipped = sorted(self.margins.elements()), round(outside * games)
        ends = [leads[skipped] + komi, leads[-1 - skipped] + komi, nearest(0.5)]
        if outside:  # the komi nearest to even may lie half a point from the median
            ends += nearest(outside), nearest(1 - outside)
        return Estimate(nearest(0.5), min(ends), max(ends))


class GameSummary(NamedTuple):
    """How one game went, as far as its moves are known."""

    fingerprint: Fingerprint
    is_complete: bool  # it was played to its end, and not resigned or stopped
    turns: int
    squares: list[Counter[Square]]  # where each seat put something
    auctions: AuctionSummary | None
    lead_changes: int | None  # None in a game without a score


def summarise_game(game: AnyGame, states: Sequence[Any], actions: Sequence[Action]) -> GameSummary | None:
    """Returns the summary of a game, or None if it has no moves."""
    if not actions:
        return None
    fingerprint = fingerprint_of(game, states, actions)
    if not game.outcome(states[-1]):
        return GameSummary(fingerprint, is_complete=False, turns=0, squares=[], auctions=None, lead_changes=None)
    turns, round_number, between_rounds = 0, game.turn(states[0]).round, []
    squares: list[list[Square]] = [[] for _ in range(game.seats)]
    for state, action in zip(states, actions, strict=False):
        turn = game.turn(state)
        turns += turn.opens
        squares[turn.seat or 0] += action.squares[-1:]
        if turn.round != round_number:
            round_number = turn.round
            between_rounds.append(state)
    return GameSummary(
        fingerprint,
        is_complete=True,
        turns=turns,
        squares=list(map(Counter, squares)),
        auctions=game.trade(states, actions) if isinstance(game, Auctions) else None,
        lead_changes=_lead_changes(game, [*between_rounds, states[-1]]),
    )


def _fingerprint_with_players(result: Result, summary: GameSummary) -> Fingerprint:
    """Adds the players to the fingerprint of a game that ended early, since different people may resign after the
    same few moves.
    """
    if summary.is_complete:
        return summary.fingerprint
    described = repr((summary.fingerprint.digest, result.players, result.winners))
    return summary.fingerprint._replace(digest=hashlib.blake2b(described.encode(), digest_size=16).digest())


def _lead_changes(game: AnyGame, states: Sequence[Any]) -> int | None:
    """Counts the changes of lead. The lead belongs to the seat that alone has the best score after a round or at the
    end, and a tie leaves it where it was.
    """
    if game.scores(states[-1]) is None:
        return None
    leaders = []
    for scores in filter(None, map(game.scores, states)):
        best = max(scores)
        if scores.count(best) == 1:
            leaders.append(scores.index(best))
    return sum(earlier != later for earlier, later in pairwise(leaders))


class Statistics:
    """Collects the measures of one set of rules. All but the shares and the margin use only games played to the end."""

    def __init__(self, game: AnyGame) -> None:
        self.game, self.shares, self.measures = game, Shares(game), Measures()
        self.lengths: Counter[int] = Counter()  # in turns
        self.squares: list[Counter[Square]] = [Counter() for _ in range(game.seats)]

    def add(self, result: Result, margin: float | None, summary: GameSummary | None) -> bool:
        """Adds a game, and returns whether it counts."""
        counts = self.shares.add(result, margin, _fingerprint_with_players(result, summary) if summary else None)
        if counts and summary and summary.is_complete:
            self._measure(result, summary)
        return counts

    def estimates(self) -> dict[str, Estimate | None]:
        """Returns an estimate of every measure that this game has."""
        keys = ["length"]
        if self.game.scores(self.game.start()) is not None:
            keys.append("lead_changes")
        if isinstance(self.game, Auctions):
            keys += _AUCTION_MEASURES
        independent = self.shares.sample_size.independent
        return {
            key: self.measures[key].share(independent) if key in SHARE_MEASURES else self.average(key) for key in keys
        }

    def average(self, key: Hashable) -> Estimate | None:
        """Returns the mean of a measure that cannot be negative."""
        estimate = self.measures[key].mean(self.shares.sample_size.independent)
        return estimate and estimate._replace(low=max(0.0, estimate.low))

    def _measure(self, result: Result, summary: GameSummary) -> None:
        turns, auctions = summary.turns, summary.auctions
        self.lengths[turns] += 1
        for total, squares in zip(self.squares, summary.squares, strict=True):
            total.update(squares)
        amounts: dict[Hashable, tuple[float, float]] = {"length": (turns, 1)}
        if summary.lead_changes is not None:
            amounts["lead_changes"] = summary.lead_changes, 1
        if auctions:
            resales = sum(sale.resold for sale in auctions.sales)
            amounts |= {"auction_turns": (auctions.auctions, turns), "sales": (len(auctions.sales), 1)}
            amounts |= {"resales": (resales, 1), "resold": (resales, len(auctions.sales))}
            amounts["dead_auctions"] = auctions.auctions - len(auctions.sales), auctions.auctions
            amounts["first_finisher_loses"] = not set(auctions.first_finishers) & set(result.winners), 1
            for card in {sale.card for sale in auctions.sales}:
                prices = [sale.price for sale in auctions.sales if sale.card == card]
                amounts["price", card] = sum(prices), len(prices)
        self.measures.add(result, amounts)


_MIN_GAMES_PER_ROW = 100  # fewer games could be alike by chance, and so look precise
MAX_GAMES = 100_000  # enough for half a point between any two rows


def largest_half_width(estimates: Iterable[Estimate]) -> float:
    return max(((estimate.high - estimate.low) / 2 for estimate in estimates), default=0.0)


def is_exhausted(shares: Shares) -> bool:
    """Returns whether the players repeat so many games that more could narrow an interval by about 5% at most."""
    return shares.design_effect > 10


def is_precise(games: int, half_width: float, wanted: float) -> bool:
    """Returns whether a study may stop.

    Only the widths of the intervals count, because stopping for what they say would spoil their coverage. A
    precision of ±1 point takes about 10,000 games per row for a share, and up to twice as many for a difference.
    """
    return games >= _MIN_GAMES_PER_ROW and half_width <= wanted


def fair_prices(undealt: Shares, dealt: Mapping[tuple[str, int], Shares]) -> dict[str, Estimate | None]:
    """Returns each card's fair price: the chips at which being dealt it leaves seat 1's share as it is without a
    deal.

    One logistic regression fits all the rows, with a term for each card and a common slope for chips. The prices
    are None if that slope is not significant.
    """
    import numpy as np
    from scipy.optimize import minimize
    from scipy.special import expit, log_expit

    cards = list(dict.fromkeys(card for card, _ in dealt))
    design = np.array(
        [[1, 0, *[0] * len(cards)], *([1, -chips / 10, *(card == other for other in cards)] for card, chips in dealt)]
    )
    rows = [undealt, *dealt.values()]
    games = np.array([row.sample_size.independent for row in rows], float)
    shares = np.array([row.by_seat()[0].mean if row.games else 0 for row in rows])
    ridge = 1e-3  # keeps a row of all wins finite

    def loss(fit: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = design @ fit
        value = ridge * fit @ fit / 2 - games @ (shares * log_expit(log_odds) + (1 - shares) * log_expit(-log_odds))
        return value, ridge * fit + design.T @ (games * (expit(log_odds) - shares))

    fit = minimize(loss, np.zeros(design.shape[1]), jac=True, method="BFGS").x
    expected = expit(design @ fit)
    covariance = np.linalg.inv(design.T * games * expected * (1 - expected) @ design + ridge * np.eye(len(fit)))
    if fit[1] <= NORMAL_QUANTILE * np.sqrt(covariance[1, 1]):
        return dict.fromkeys(cards)
    prices: dict[str, Estimate | None] = {}
    for index, card in enumerate(cards, 2):
        # Fieller's interval for a ratio: the prices at which the card's gain, less their cost, could be nothing.
        coefficients, pair_covariance = fit[[index, 1]], covariance[np.ix_([index, 1], [index, 1])]
        (c, b), (_, a) = np.outer(coefficients, coefficients) - NORMAL_QUANTILE**2 * pair_covariance
        half_width = np.sqrt(b * b - a * c)
        tens_of_chips = coefficients[0] / coefficients[1], (b - half_width) / a, (b + half_width) / a
        prices[card] = Estimate(*(float(10 * value) for value in tens_of_chips))
    return prices
