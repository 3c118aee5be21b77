"""What to do in an auction: a card is worth to a seat what it adds to that seat's winning chance, here and now."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kifu.core.actions import PASS, Action, Bid, NameCard, Reserve
from kifu.core.games.race import auctions
from kifu.core.games.race.state import Auction, Phase, Race
from kifu.core.games.race.urigel import Urigel

Shares = tuple[float, ...]


class Standing(NamedTuple):
    """The evaluation of the race, in the parts that a sale changes."""

    odds: Sequence[float]  # each seat's log-odds
    chip: float  # what a chip takes off them
    prices: Mapping[str, float]  # in chips, for a whole race
    race_left: Sequence[float]  # for each seat, as a part of a whole race


class Market:
    """Expects every seat to bid what keeps the later ones out, if the card is worth that much to it."""

    def __init__(self, game: Urigel, state: Race, standing: Standing) -> None:
        self.game, self.state, self.standing = game, state, standing
        self._limits: dict[tuple[str, int], int] = {}
        self._unsold = self._shares(list(standing.odds), state.chips)

    def sensible(self) -> list[Action]:
        """The few actions worth weighing."""
        auction = self.state.auction
        if auction is None:
            return [NameCard(card) for card in self.game.cards]
        if self.state.phase is Phase.RESERVE:
            return [Reserve(price) for price in self._reserves(auction)]
        prices = {auction.lowest_bid, self._blocking_bid(auction)}
        return [PASS, *(Bid(price) for price in sorted(prices) if price <= self.game.max_bid)]

    def after(self, action: Action) -> Shares:
        """Each seat's winning chance once the auction has run its course."""
        auction = self.state.auction
        if isinstance(action, NameCard):
            auction = auctions.opened(self.state, action.card, self.game.cards).auction
            assert auction
            if (owner := auction.owner) is not None:
                ends = [self._run(auction._replace(reserve=price)) for price in self._reserves(auction)]
                return max(ends, key=lambda shares: shares[owner])
            return self._run(auction)
        assert auction
        if isinstance(action, Reserve):
            return self._run(auction._replace(reserve=action.number))
        if isinstance(action, Bid):
            auction = auction._replace(bid=action.number, bidder=auction.waiting[0])
        return self._run(auction._replace(waiting=auction.waiting[1:]))

    def _run(self, auction: Auction) -> Shares:
        while auction.waiting:
            seat, price = auction.waiting[0], self._blocking_bid(auction)
            if price <= self._limit(auction, seat):
                auction = auction._replace(bid=price, bidder=seat)
            auction = auction._replace(waiting=auction.waiting[1:])
        return self._unsold if auction.bidder is None else self._sold(auction, auction.bidder, auction.bid)

    def _blocking_bid(self, auction: Auction) -> int:
        return max([auction.lowest_bid, *(self._limit(auction, seat) for seat in auction.waiting[1:])])

    def _reserves(self, auction: Auction) -> list[int]:
        """The most that anyone would pay, and a price that keeps the card."""
        most = max(self._limit(auction, seat) for seat in auction.waiting)
        return sorted({max(most, 1), min(most + 1, self.game.max_bid)}, reverse=True)

    def _limit(self, auction: Auction, seat: int) -> int:
        """The most that this seat gains by paying, or 0."""
        key = auction.card, seat
        if key not in self._limits:
            both = self._worth(auction.card, seat) + max(0, self._worth(auction.card, auction.owner))
            prices = range(1, min(self.game.max_bid, int(both) + 1) + 1)
            self._limits[key] = bisect_left(
                prices, True, key=lambda price: self._sold(auction, seat, price)[seat] <= self._unsold[seat]
            )
        return self._limits[key]

    def _worth(self, card: str, seat: int | None) -> float:
        return 0 if seat is None else self.standing.prices[card] * self.standing.race_left[seat]

    def _sold(self, auction: Auction, buyer: int, price: int) -> Shares:
        odds, chips, chip = list(self.standing.odds), list(self.state.chips), self.standing.chip
        odds[buyer] += chip * (self._worth(auction.card, buyer) - price)
        chips[buyer] += price
        if (owner := auction.owner) is not None:
            odds[owner] += chip * (min(price, chips[owner]) - self._worth(auction.card, owner))
            chips[owner] -= min(price, chips[owner])
        return self._shares(odds, chips)

    def _shares(self, odds: list[float], chips: Sequence[int]) -> Shares:
        # A finished seat wins at once with no chip, and at the end of this turn with one.
        finished = [seat for seat, left in enumerate(self.standing.race_left) if not left]
        if finished and (fewest := min(chips[seat] for seat in finished)) <= 1:
            weights = [float(seat in finished and count == fewest) for seat, count in enumerate(chips)]
        else:
            highest = max(odds)
            weights = [math.exp(each - highest) for each in odds]
        total = sum(weights)
        return tuple([weight / total for weight in weights])
