"""Urigel's auctions (rules 3 to 5): naming a card, setting a reserve, bidding, and paying."""

from collections.abc import Sequence

from kifu.core.actions import PASS, Action, Bid, Reserve, Sale
from kifu.core.game import Cause, Illegal
from kifu.core.games.race.course import Auction, Phase, RaceState, replace_item
from kifu.core.games.race.powers import POWERS
from kifu.core.games.race.refusals import refusal
from kifu.core.messages import N_, ListOf, Message, Seat, quoted, sentences, suggest


def card_not_in_play(card: str, cards: Sequence[str]) -> Message:
    return Message(N_("{card} is not in play. The cards are {cards}."), card=card, cards=ListOf(cards))


def open_auction(state: RaceState, card: str, cards: Sequence[str]) -> RaceState:
    """Puts a card up for sale. It must be one of `cards`, which are those in play."""
    if card not in cards:
        if card in POWERS:
            raise Illegal("no-such-card", card_not_in_play(card, cards))
        unknown = Message(N_("There is no card {name}."), name=quoted(card))
        raise Illegal("no-such-card", sentences(unknown, suggest(card, cards)))
    seats = len(state.chips)
    owner = next((seat for seat, powers in enumerate(state.powers) if card in powers), None)
    order = ((state.mover + offset) % seats for offset in range(1, seats + 1))
    auction = Auction(card, owner, tuple(seat for seat in order if seat != owner))
    return state.replace(phase=Phase.BID if owner is None else Phase.RESERVE, auction=auction)


def set_reserve(auction: Auction, reserve: int, max_bid: int) -> Auction:
    if reserve < 1:
        raise refusal("bid-too-low", N_("A reserve must be at least 1."))
    _check_limit(reserve, max_bid)
    return auction._replace(reserve=reserve)


def place_bid(auction: Auction, bid: int, max_bid: int) -> Auction:
    """Makes the first waiting seat the highest bidder. The caller removes it from the waiting seats."""
    player = Seat(auction.waiting[0])
    if auction.bidder is not None and bid <= auction.bid:
        event = Message(N_("{player} bid {bid} on line {line}."), player=Seat(auction.bidder), bid=auction.bid)
        cause = Cause(event, lambda earlier: earlier.auction is not None and earlier.auction.bid == auction.bid)
        template = N_("{player} bids {bid}, but must pass or bid more than {highest}.")
        raise refusal("bid-too-low", template, cause, player=player, bid=bid, highest=auction.bid)
    if bid < 1:
        raise refusal("bid-too-low", N_("{player} bids {bid}, but a bid must be at least 1."), player=player, bid=bid)
    if auction.owner is not None and bid < auction.reserve:
        event = Message(N_("{player} set the reserve on line {line}."), player=Seat(auction.owner))
        cause = Cause(event, lambda earlier: earlier.phase is Phase.BID)
        template = N_("{player} bids {bid}, but the reserve for {card} is {price}.")
        raise refusal("bid-too-low", template, cause, player=player, bid=bid, card=auction.card, price=auction.reserve)
    _check_limit(bid, max_bid)
    return auction._replace(bid=bid, bidder=auction.waiting[0])


def _check_limit(amount: int, max_bid: int) -> None:
    if amount > max_bid:
        template = N_("{amount} is more than the highest bid allowed, {limit} (MaxBid).")
        raise refusal("bid-too-high", template, amount=amount, limit=max_bid)


def settle_auction(state: RaceState, auction: Auction) -> RaceState:
    """Ends the auction. The highest bidder gets the card and that many chips, first from the seller (rule 5)."""
    state = state.replace(auction=None)
    if auction.bidder is None:
        return state
    powers = [held - {auction.card} for held in state.powers]
    powers[auction.bidder] |= {auction.card}
    chips, spares = replace_item(state.chips, auction.bidder, state.chips[auction.bidder] + auction.bid), state.spares
    if auction.owner is not None:
        chips = replace_item(chips, auction.owner, max(0, chips[auction.owner] - auction.bid))
        if auction.card == "Memory":
            spares = replace_item(spares, auction.owner, 0)
    return state.replace(powers=tuple(powers), chips=chips, spares=spares)


def expand_sale(state: RaceState, auction: Auction, sale: Sale) -> list[Action]:
    """Returns the reserve, bid and passes for which the shorthand `sold=2:5` or `unsold` stands."""
    seats = len(state.chips)
    if len(auction.waiting) < seats - (auction.owner is not None):
        template = N_("{action} stands for a whole round of bids, and this one has begun. {player} must bid or pass.")
        raise refusal("unexpected-action", template, action=sale, player=Seat(auction.waiting[0]))
    if sale.buyer is not None and sale.buyer not in auction.waiting:
        template = (
            N_("{action} cannot end the auction of {card}, because {buyer} owns it. Only {bidders} may bid.")
            if sale.buyer == auction.owner
            else N_("{action} cannot end the auction of {card}, as there are {seats} seats. Only {bidders} may bid.")
        )
        buyer, bidders = Seat(auction.owner or 0), ListOf([Seat(seat) for seat in auction.waiting])
        raise refusal(
            "unexpected-action", template, action=sale, card=auction.card, buyer=buyer, seats=seats, bidders=bidders
        )
    reserve: list[Action] = [Reserve(1)] if state.phase is Phase.RESERVE else []
    return reserve + [Bid(sale.price) if seat == sale.buyer else PASS for seat in auction.waiting]
