"""What to do in an auction: a card is worth to a seat what it adds to that seat's winning chance, here and now."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kifu.core.actions import PASS, Action, Bid, NameCard, Reserve
from kifu.core.games.race.state import Auction, Phase, Race
from kifu.core.games.race.urigel import auctions
from kifu.core.games.race.urigel.game import Urigel

Shares = tuple[float, ...]


class Standing(NamedTuple):
    """The evaluation of the race, in the parts that a sale changes."""

    odds: Sequence[float]  # each seat's log-odds
    chip: float  # what a chip takes off them
    prices: Mapping[str, float]  # in chips, for a whole race
    race_left: Sequence[float]  # for each seat, as a part of a whole race


class Market:
    """One turn's auction. It expects a seat to bid what keeps the later ones out, if the card is worth that to it."""

    def __init__(self, game: Urigel, state: Race, standing: Standing) -> None:
        self.game, self.state, self.standing = game, state, standing
        self._finished = [seat for seat, left in enumerate(standing.race_left) if not left]
        self._unsold = self._shares(list(standing.odds), state.chips)
        self._limits: dict[str, list[int]] = {}

    def sensible(self, state: Race) -> list[Action]:
        """The few actions worth weighing."""
        auction = state.auction
        if auction is None:
            return [NameCard(card) for card in self.game.cards]
        if state.phase is Phase.RESERVE:
            return [Reserve(price) for price in self._reserves(auction)]
        limits = self._limits_for(auction)
        prices = {auction.lowest_bid, max([auction.lowest_bid, *(limits[seat] for seat in auction.waiting[1:])])}
        return [PASS, *(Bid(price) for price in sorted(prices) if price <= self.game.max_bid)]

    def after(self, state: Race, action: Action) -> Shares:
        """Each seat's winning chance once the auction has run its course."""
        if isinstance(action, NameCard):
            auction = auctions.opened(state, action.card, self.game.cards).auction
            assert auction
            prices = [1] if auction.owner is None else self._reserves(auction)
            ends = [self._run(auction, auction.waiting, price) for price in prices]
            return max(ends, key=lambda shares: shares[auction.owner or 0])
        assert state.auction
        lot = state.auction
        if isinstance(action, Reserve):
            return self._run(lot, lot.waiting, action.number)
        if isinstance(action, Bid):
            return self._run(lot, lot.waiting[1:], action.number + 1, lot.waiting[0])
        return self._run(lot, lot.waiting[1:], lot.lowest_bid, lot.bidder)

    def _run(self, auction: Auction, waiting: Sequence[int], least: int, bidder: int | None = None) -> Shares:
        """`bidder` has bid one less than the `least` that the waiting seats may."""
        by_seat, price = self._limits_for(auction), least - 1
        limits = [by_seat[seat] for seat in waiting]
        if limits and max(limits) >= least:
            keenest = limits.index(max(limits))
            bidder, price = waiting[keenest], max([least, *limits[keenest + 1 :]])
        return self._unsold if bidder is None else self._sold(auction, bidder, price)

    def _reserves(self, auction: Auction) -> list[int]:
        """A price that keeps the card, and the most that anyone would pay."""
        most = max(self._limits_for(auction))
        return sorted({max(most, 1), min(most + 1, self.game.max_bid)}, reverse=True)

    def _limits_for(self, auction: Auction) -> list[int]:
        if auction.card not in self._limits:
            seats = range(self.game.seats)
            self._limits[auction.card] = [0 if seat == auction.owner else self._limit(auction, seat) for seat in seats]
        return self._limits[auction.card]

    def _limit(self, auction: Auction, seat: int) -> int:
        """The most that this seat gains by paying, or 0."""
        worth, owner, chip = self._worth(auction.card, seat), auction.owner, self.standing.chip
        if owner is not None and (rivals := 1 - self._unsold[seat]) > 1e-9:
            # The seller loses the card but sheds chips too, and that counts as far as it is the seat to beat.
            weight = min(1.0, max(1e-9, self._unsold[owner] / rivals))
            gain, loss = (
                math.exp(max(-99, min(99, chip * each))) for each in (worth, -self._worth(auction.card, owner))
            )
            # The buyer's odds stay the same where gain / x = weight * loss * x + 1 - weight, for x = exp(chip * price).
            even = math.log(2 * gain / (1 - weight + math.sqrt((1 - weight) ** 2 + 4 * weight * loss * gain))) / chip
            if even > (held := self.state.chips[owner]):
                even = worth - math.log(weight * loss * math.exp(chip * held) + 1 - weight) / chip
            worth = min(even, held - 1) if owner in self._finished else even  # more would hand it the game
        return max(0, min(self.game.max_bid, math.ceil(worth) - 1))

    def _worth(self, card: str, seat: int) -> float:
        return self.standing.prices[card] * self.standing.race_left[seat]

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
        if self._finished and (fewest := min(chips[seat] for seat in self._finished)) <= 1:
            weights = [float(seat in self._finished and count == fewest) for seat, count in enumerate(chips)]
        else:
            highest = max(odds)
            weights = [math.exp(each - highest) for each in odds]
        total = sum(weights)
        return tuple([weight / total for weight in weights])
