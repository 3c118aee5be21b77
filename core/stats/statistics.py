"""How one set of rules behaves, over many games."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import pairwise
from statistics import NormalDist
from typing import Any, NamedTuple

from kifu.core.abilities import Auctions, Compensated, Trade
from kifu.core.actions import Action, Square
from kifu.core.game import AnyGame
from kifu.core.stats.estimates import Estimate, Measures, Z
from kifu.core.stats.results import Result

SHARES = "auction_turns", "dead_auctions", "resold", "first_finisher_loses"  # the other measures are counts a game
_OF_AUCTIONS = "auction_turns", "dead_auctions", "sales", "resales", "resold", "first_finisher_loses"


class Shares:
    """Who wins, and by how much. It leaves out forfeits, byes and unfinished games."""

    def __init__(self, game: AnyGame) -> None:
        self.game = game
        self.games = self.draws = self.forfeits = self.unfinished = 0
        self.margins: Counter[float] = Counter()  # seat 1's lead, where there are two seats
        self._measures = Measures()

    def add(self, result: Result, margin: float | None) -> bool:
        """Whether the game counts."""
        self.forfeits += result.forfeit is not None or result.all_forfeit
        self.unfinished += not (result.winners or result.all_forfeit)
        if result.forfeit is not None or result.is_bye or not result.winners:
            return False
        self.games += 1
        self.draws += len(result.winners) > 1
        amounts: dict[Hashable, tuple[float, float]] = {
            seat: (result.share(seat), 1) for seat in range(self.game.seats)
        }
        if margin is not None:
            self.margins[margin] += 1
            amounts["margin"] = margin, 1
        self._measures.add(result, amounts)
        return True

    def by_seat(self) -> list[Estimate]:
        """Empty without a game."""
        return [share for seat in range(self.game.seats) if (share := self._measures[seat].share())]

    def uneven_seats(self) -> tuple[list[int], list[int]]:
        """Those clearly above an even share, and those below. In a fair game, some seat is named one time in twenty."""
        seats = self.game.seats
        tries = 1 if seats == 2 else seats
        z = NormalDist().inv_cdf(1 - 0.025 / tries)
        shares = {seat: share for seat in range(seats) if (share := self._measures[seat].share(z))}
        ahead = [seat for seat, share in shares.items() if share.low > 1 / seats]
        return ahead, [seat for seat, share in shares.items() if share.high < 1 / seats]

    def margin(self) -> Estimate | None:
        return self._measures["margin"].mean()

    def fair_komi(self) -> Estimate | None:
        """The komi that would have brought these games nearest to even, and to either end of even's interval."""
        if not (isinstance(self.game, Compensated) and self.margins):
            return None
        komi, games = self.game.komi, self.margins.total()
        tried = [half / 2 for half in range(-256, 257)]
        shares = {}
        for each in tried:
            wins = sum(count for lead, count in self.margins.items() if lead + komi > each)
            shares[each] = (wins + self.margins[each - komi] / 2) / games
        doubt = Z / 2 / games**0.5
        targets = 0.5, 0.5 + doubt, 0.5 - doubt
        return Estimate(*(min(tried, key=lambda each: (abs(shares[each] - target), abs(each))) for target in targets))


class Outline(NamedTuple):
    """How one game went, from its start to its end."""

    turns: int
    squares: list[Counter[Square]]  # where each seat put something
    trade: Trade | None
    lead_changes: int | None  # None in a game without a score


def outline_of(game: AnyGame, states: Sequence[Any], actions: Sequence[Action]) -> Outline | None:
    """None for a game that was only reported, or that stopped early."""
    if not actions or not game.outcome(states[-1]):
        return None
    turns, round_number, between_rounds = 0, game.turn(states[0]).round, []
    squares: list[list[Square]] = [[] for _ in range(game.seats)]
    for state, action in zip(states, actions, strict=False):
        turn = game.turn(state)
        turns += turn.opens
        squares[turn.seat or 0] += action.squares[-1:]
        if turn.round != round_number:
            round_number = turn.round
            between_rounds.append(state)
    trade = game.trade(states, actions) if isinstance(game, Auctions) else None
    return Outline(turns, list(map(Counter, squares)), trade, _lead_changes(game, [*between_rounds, states[-1]]))


def _lead_changes(game: AnyGame, states: Sequence[Any]) -> int | None:
    """How often the best score, held alone, is another seat's than when it was last held alone."""
    if game.scores(states[-1]) is None:
        return None
    leaders = []
    for scores in filter(None, map(game.scores, states)):
        best = max(scores)
        if scores.count(best) == 1:
            leaders.append(scores.index(best))
    return sum(earlier != later for earlier, later in pairwise(leaders))


class Statistics:
    def __init__(self, game: AnyGame) -> None:
        self.game, self.shares, self.measures = game, Shares(game), Measures()
        self.lengths: Counter[int] = Counter()  # in turns
        self.squares: list[Counter[Square]] = [Counter() for _ in range(game.seats)]

    def add(self, result: Result, margin: float | None, outline: Outline | None) -> bool:
        """Whether the game counts."""
        counts = self.shares.add(result, margin)
        if counts and outline:
            self._measure(result, outline)
        return counts

    def estimates(self) -> dict[str, Estimate | None]:
        """Every measure that this game has."""
        keys = ["length"]
        if self.game.scores(self.game.start()) is not None:
            keys.append("lead_changes")
        if isinstance(self.game, Auctions):
            keys += _OF_AUCTIONS
        return {key: self.measures[key].share() if key in SHARES else self._count(key) for key in keys}

    def _count(self, key: str) -> Estimate | None:
        estimate = self.measures[key].mean()
        return estimate and estimate._replace(low=max(0.0, estimate.low))

    def _measure(self, result: Result, outline: Outline) -> None:
        turns, squares, trade, lead_changes = outline
        self.lengths[turns] += 1
        for total, more in zip(self.squares, squares, strict=True):
            total.update(more)
        amounts: dict[Hashable, tuple[float, float]] = {"length": (turns, 1)}
        if lead_changes is not None:
            amounts["lead_changes"] = lead_changes, 1
        if trade:
            resales = sum(sale.resold for sale in trade.sales)
            amounts |= {"auction_turns": (trade.auctions, turns), "sales": (len(trade.sales), 1)}
            amounts |= {"resales": (resales, 1), "resold": (resales, len(trade.sales))}
            amounts["dead_auctions"] = trade.auctions - len(trade.sales), trade.auctions
            amounts["first_finisher_loses"] = not set(trade.first_finishers) & set(result.winners), 1
            for card in {sale.card for sale in trade.sales}:
                prices = [sale.price for sale in trade.sales if sale.card == card]
                amounts["price", card] = sum(prices), len(prices)
        self.measures.add(result, amounts)
