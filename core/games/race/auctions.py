"""Urigel's auctions (rules 3 to 5)."""

from collections.abc import Sequence

from kifu.core.actions import PASS, Action, Bid, Reserve, Sale
from kifu.core.game import Cause, Illegal
from kifu.core.games.race.course import Auction, Phase, Race, with_item
from kifu.core.games.race.powers import POWERS
from kifu.core.messages import listed, quoted, suggestion


def opened(state: Race, card: str, cards: Sequence[str]) -> Race:
    if card not in cards:
        if card in POWERS:
            raise Illegal("no-such-card", f"{card} is not in play; the cards are {listed(cards)}")
        raise Illegal("no-such-card", f"there is no card {quoted(card)}; {suggestion(card, cards)}")
    seats = len(state.chips)
    owner = next((seat for seat, powers in enumerate(state.powers) if card in powers), None)
    table = ((state.mover + step) % seats for step in range(1, seats + 1))
    auction = Auction(card, owner, tuple(seat for seat in table if seat != owner))
    return state.but(phase=Phase.BID if owner is None else Phase.RESERVE, auction=auction)


def with_reserve(auction: Auction, reserve: int, limit: int) -> Auction:
    if reserve < 1:
        raise Illegal("bid-too-low", "a reserve is at least 1")
    _require_within(reserve, limit)
    return auction._replace(reserve=reserve)


def with_bid(auction: Auction, bid: int, limit: int) -> Auction:
    bidder = f"seat {auction.waiting[0] + 1} bids {bid}"
    if auction.bidder is not None and bid <= auction.bid:
        rival = Cause(f"seat {auction.bidder + 1} bid {auction.bid}", lambda at: _high_bid(at) == auction.bid)
        raise Illegal("bid-too-low", f"{bidder}, but must pass or bid more than {auction.bid}", rival)
    if bid < 1:
        raise Illegal("bid-too-low", f"{bidder}, but a bid is at least 1")
    if auction.owner is not None and bid < auction.reserve:
        named = Cause(f"seat {auction.owner + 1} named it", lambda at: at.phase is Phase.BID)
        raise Illegal("bid-too-low", f"{bidder}, but the reserve for {auction.card} is {auction.reserve}", named)
    _require_within(bid, limit)
    return auction._replace(bid=bid, bidder=auction.waiting[0])


def settled(state: Race, auction: Auction) -> Race:
    """Rule 5."""
    state = state.but(auction=None)
    if auction.bidder is None:
        return state
    powers = [held - {auction.card} for held in state.powers]
    powers[auction.bidder] |= {auction.card}
    chips, spares = with_item(state.chips, auction.bidder, state.chips[auction.bidder] + auction.bid), state.spares
    if auction.owner is not None:
        chips = with_item(chips, auction.owner, max(0, chips[auction.owner] - auction.bid))
        if auction.card == "Memory":
            spares = with_item(spares, auction.owner, 0)
    return state.but(powers=tuple(powers), chips=chips, spares=spares)


def spelt_out(state: Race, auction: Auction, sale: Sale) -> list[Action]:
    seats = len(state.chips)
    if len(auction.waiting) < seats - (auction.owner is not None):
        due = f"the game is waiting for seat {auction.waiting[0] + 1} to bid or pass"
        raise Illegal("unexpected-action", f"{sale} stands for a whole round of bids, and this one has begun; {due}")
    if sale.buyer is not None and sale.buyer not in auction.waiting:
        fault = f"seat {sale.buyer + 1} owns it" if sale.buyer == auction.owner else f"there are {seats} seats"
        bidders = listed(f"seat {seat + 1}" for seat in auction.waiting)
        reason = f"{sale} cannot end the auction of {auction.card}: {fault}, and the bidding is for {bidders}"
        raise Illegal("unexpected-action", reason)
    reserve: list[Action] = [Reserve(1)] if state.phase is Phase.RESERVE else []
    return reserve + [Bid(sale.price) if seat == sale.buyer else PASS for seat in auction.waiting]


def _high_bid(state: Race) -> int:
    return state.auction.bid if state.auction else 0


def _require_within(amount: int, limit: int) -> None:
    if amount > limit:
        raise Illegal("bid-too-high", f"{amount} is more than the highest bid allowed, {limit} (MaxBid)")
