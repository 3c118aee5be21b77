"""Urigel's auctions and chips in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from kifu.core.actions import PASS, Action, Bid, NameCard, Reserve
from kifu.core.games.race.state import Auction, Phase, Race
from kifu.core.games.race.urigel.auctions import settled
from kifu.core.narration import Die, Event, Narrator
from kifu.core.wording import counted


@dataclass(frozen=True)
class AuctionNarrator:
    race: Narrator

    def events(self, before: Race, action: Action, after: Race) -> list[Event]:
        if before.auction:
            return _bidding(before, before.auction, action, after)
        if after.auction and isinstance(action, NameCard):
            return [Event(before.mover, f"puts {action.card} up for sale, from {seller(after.auction)}")]
        if action == PASS:
            events = [Event(before.mover, "has finished, and passes")]
        else:
            events = list(self.race.events(before, action, after))
        if after.phase is Phase.CARD:
            events[0] = Event(before.mover, f"{events[0].words}, which opens an auction")
        return events + _returns(before, after)

    def dice(self, turn: Sequence[tuple[Race, Action]]) -> Sequence[Die]:
        return self.race.dice(turn)


def seller(auction: Auction) -> str:
    return "the bank" if auction.owner is None else f"seat {auction.owner + 1}"


def _returns(before: Race, after: Race) -> list[Event]:
    """The chips that finished seats give back at the end of a turn."""
    chips = enumerate(zip(before.chips, after.chips, strict=True))
    return [Event(seat, f"returns {counted(had - has, 'chip')}") for seat, (had, has) in chips if has < had]


def _bidding(before: Race, auction: Auction, action: Action, after: Race) -> list[Event]:
    if isinstance(action, Reserve):
        return [Event(auction.owner, f"sets a reserve of {action.number}")]
    seat = auction.waiting[0]
    if isinstance(action, Bid):
        deed = f"bids {action.number}"
        auction = auction._replace(bidder=seat, bid=action.number)
    else:
        deed = "passes"
    if after.auction:
        return [Event(seat, deed)]
    return [Event(seat, deed), _close(auction), *_returns(settled(before, auction), after)]


def _close(auction: Auction) -> Event:
    if auction.bidder is None:
        return Event(None, f"Nobody bids, so {auction.card} stays with {seller(auction)}")
    return Event(auction.bidder, f"buys {auction.card} from {seller(auction)} for {counted(auction.bid, 'chip')}")
