"""Urigel's `Deal` option: cards and chips that seats start with.
Project Urigel, a fan variant of Igel Ärgern: the powers are cards, bought at auction with time.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property, partial
from itertools import count
from typing import ClassVar, NamedTuple

from kifu.core.abilities import Auctions, AuctionSummary, Purchase, Symmetry
from kifu.core.actions import PASS, Action, Bid, NameCard, Reserve, Sale
from kifu.core.board import Board
from kifu.core.game import Json, Outcome
from kifu.core.games.race import auctions
from kifu.core.games.race.base import RaceDie, RaceGame, drawn
from kifu.core.games.race.course import COLUMNS, HEDGEHOGS_HOME, PITS, Auction, Phase, Race, lane_symmetries
from kifu.core.games.race.display import with_market
from kifu.core.games.race.powers import POWERS, canonical_powers, find_power, items_in, powers_in, require_power
from kifu.core.messages import listed, quoted
from kifu.core.options import BadOption, Option, choice, number


class Dealt(NamedTuple):
    seat: int
    card: str
    chips: int

    def __str__(self) -> str:
        return f"{self.seat + 1}:{self.card}" + (f"+{self.chips}" if self.chips else "")


def deal_in(text: str, extras: Sequence[str]) -> list[Dealt]:
    if text.lower() == "none":
        return []
    deal: list[Dealt] = []
    for item in items_in(text) or [""]:
        parts = re.fullmatch(r"([1-9]):([^+:]+)(?:\+([0-9]{1,4}))?", item)
        if not parts:
            raise ValueError(f"{quoted(item)} is not a deal; write items such as 1:Turbo or 1:Turbo+12, or none")
        card = require_power(parts[2], extras)
        if any(dealt.card == card for dealt in deal):
            raise ValueError(f"there is one {card} card, and it is dealt twice")
        deal.append(Dealt(int(parts[1]) - 1, card, int(parts[3] or 0)))
    return sorted(deal, key=lambda dealt: (dealt.seat, [*POWERS, *extras].index(dealt.card)))


def canonical_deal(text: str, extras: Sequence[str]) -> str:
    return " ".join(map(str, deal_in(text, extras))) or "none"


AUCTION_FACE = 6
_RACING = set(Phase) - {Phase.PASS, Phase.CARD, Phase.RESERVE, Phase.BID}


def _card_options(extras: tuple[str, ...]) -> tuple[Option, Option]:
    return (
        Option("Cards", " ".join(["all", *extras]), partial(canonical_powers, extras=extras)),
        Option("Deal", "none", partial(canonical_deal, extras=extras)),
    )


class Urigel(RaceGame, Auctions[Race]):
    name: ClassVar[str] = "Urigel"
    aliases: ClassVar[tuple[str, ...]] = ("Project Urigel",)
    schema: ClassVar[tuple[Option, ...]] = (
        number("Lanes", 5, 3, 5),
        COLUMNS,
        PITS,
        *_card_options(()),
        number("MaxBid", 999, 1, 9999),
        HEDGEHOGS_HOME,
        number("Sixes", 1, 0, 5),
        choice("Naming", "free", "drawn"),
        choice("Bidding", "once", "open"),
        number("ChipReturn", 1, 1, 9),
    )
    extra_cards: ClassVar[tuple[str, ...]] = ()  # a variant's, besides the ten

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for card in cls.extra_cards:
            if not (card.isascii() and card.isalpha()) or card.lower() in ("all", "none") or find_power(card):
                raise ValueError(f"{quoted(card)} will not do for a card; its name is a new word of letters")
        if "extra_cards" in vars(cls):
            own = {option.name: option for option in _card_options(cls.extra_cards)}
            cls.schema = tuple(own.get(option.name, option) for option in cls.schema)

    def __init__(self, given: Mapping[str, str], seats: int) -> None:
        super().__init__(given, seats)
        self.sixes, self.chip_return = int(self.settings["Sixes"]), int(self.settings["ChipReturn"])
        self.die = RaceDie([*self.lane_die.sides, *[AUCTION_FACE] * self.sixes])
        if self.settings["Naming"] == "drawn":
            self.chance_phases += (Phase.CARD,)
        self.open_bidding = self.settings["Bidding"] == "open"
        self.cards = powers_in(self.settings["Cards"])
        self.deal = deal_in(self.settings["Deal"], self.extra_cards)
        self.max_bid = int(self.settings["MaxBid"])
        if not self.cards:
            raise BadOption("Cards", "at least one card must be in play")
        for dealt in self.deal:
            if dealt.seat >= seats:
                raise BadOption("Deal", f"{dealt} is for a seat that this game lacks: it has {seats}")
            if dealt.card not in self.cards:
                raise BadOption("Deal", f"{dealt.card} is not in play; the cards are {listed(self.cards)}")

    def start(self) -> Race:
        hands = [[dealt for dealt in self.deal if dealt.seat == seat] for seat in range(self.seats)]
        powers = tuple(frozenset(dealt.card for dealt in hand) for hand in hands)
        chips = tuple(sum(dealt.chips for dealt in hand) for hand in hands)
        return Race(self.empty_course(), powers, (0,) * self.seats, chips)

    def legal(self, state: Race) -> Sequence[Action]:
        if state.phase is Phase.PASS:
            return [PASS]
        if state.phase is Phase.CARD:
            return [NameCard(card) for card in self.cards]
        if state.phase is Phase.RESERVE:
            return self._reserves
        if state.auction:
            return (PASS, *self._bids[state.auction.lowest_bid - 1 :])
        return super().legal(state)

    def play(self, state: Race, action: Action) -> Race:
        phase, auction = state.phase, state.auction
        if phase in _RACING:
            return super().play(state, action)
        if phase is Phase.PASS and action == PASS:
            return self.end_turn(state.but(idle=()))
        if phase is Phase.CARD and isinstance(action, NameCard):
            return auctions.opened(state, action.card, self.cards)
        if auction and phase is Phase.RESERVE and isinstance(action, Reserve):
            return state.but(phase=Phase.BID, auction=auctions.with_reserve(auction, action.number, self.max_bid))
        if auction and phase is Phase.BID and isinstance(action, Bid):
            raised = auctions.with_bid(auction, action.number, self.max_bid)
            if self.open_bidding and auction.bidder is not None:
                raised = raised._replace(waiting=(*raised.waiting, auction.bidder))
            return self._next_bidder(state, raised)
        if auction and phase is Phase.BID and action == PASS:
            return self._next_bidder(state, auction)
        return super().play(state, action)

    def roll(self, state: Race, throw: Callable[[int], int]) -> Action:
        if state.phase is Phase.CARD:
            return NameCard(drawn(self.cards, map(throw, count())))
        return super().roll(state, throw)

    def outcome(self, state: Race) -> Outcome | None:
        if not state.winners:
            return None
        return Outcome(state.winners, f"{listed(f'seat {seat + 1}' for seat in state.winners)} finished with no chips")

    def board(self, state: Race) -> Board:
        return with_market(super().board(state), state, self.cards)

    def view(self, state: Race) -> dict[str, Json]:
        auction: Json = None
        if lot := state.auction:
            auction = {
                "card": lot.card,
                "owner": None if lot.owner is None else lot.owner + 1,
                "reserve": None if lot.owner is None or state.phase is Phase.RESERVE else lot.reserve,
                "bid": lot.bid or None,
                "bidder": None if lot.bidder is None else lot.bidder + 1,
                "waiting": [seat + 1 for seat in lot.waiting],
            }
        bank = [card for card in self.cards if not any(card in held for held in state.powers)]
        return super().view(state) | {"chips": list(state.chips), "bank": bank, "auction": auction}

    def resolve(self, state: Race, written: Action) -> Sequence[Action]:
        if isinstance(written, Sale) and state.auction:  # outside an auction, `play` gives the refusal
            return auctions.spelt_out(state, state.auction, written)
        if isinstance(written, NameCard) and written.card not in self.cards:
            return (NameCard(find_power(written.card, self.extra_cards) or written.card),)
        return (written,)

    def chips_returned(self, cards: Collection[str]) -> int:
        """Rule 7, for a finished seat that holds these cards."""
        return self.chip_return

    def modest_offers(self, state: Race) -> Sequence[Action]:
        if not state.auction:
            return ()
        if state.phase is Phase.RESERVE:
            return self._reserves[:3]
        return (PASS, PASS, PASS, *self._bids[state.auction.lowest_bid - 1 :][:3])

    def dealing(self, card: str, chips: int) -> Mapping[str, str]:
        return {"Deal": str(Dealt(0, card, chips))}

    def trade(self, states: Sequence[Race], actions: Sequence[Action]) -> AuctionSummary:
        sales = []
        for state, action, after in zip(states, actions, states[1:], strict=False):
            if (auction := state.auction) and not after.auction:
                price = action.number if isinstance(action, Bid) else auction.bid
                sales += [Purchase(auction.card, price, auction.owner is not None)] if price else []
        auctions_held = sum(isinstance(action, NameCard) for action in actions)
        return AuctionSummary(auctions_held, sales, list(next(filter(None, map(self._finished, states)), ())))

    def chips(self, state: Race) -> tuple[int, ...]:
        return state.chips

    def symmetries(self) -> Sequence[Symmetry]:
        return lane_symmetries(self.course, ring=False)

    def examples(self) -> Sequence[str]:
        return *super().examples(), str(NameCard(self.cards[0])), "bid=3", "pass"

    def typo_hints(self) -> Sequence[tuple[str, str]]:
        return (
            (r"(bid|reserve)\b", "write a whole number after it, as in {0}=3"),
            (r"auction\b", f"write a card after it, as in {NameCard(self.cards[0])}"),
            (r"sold\b", "write the buyer's seat and the price, as in sold=2:5"),
            *super().typo_hints(),
        )

    def rolled(self, state: Race, dice: tuple[int, ...]) -> Race:
        return state.but(phase=Phase.CARD, idle=()) if AUCTION_FACE in dice else super().rolled(state, dice)

    def after_goal(self, state: Race) -> Race | None:
        finished = self._finished(state)
        return _won(state, finished) or (self.end_turn(state) if state.mover in finished else None)

    def end_turn(self, state: Race) -> Race:
        """Rules 7 and 8. A finished seat that sold away its last chip wins before the others return theirs."""
        if finished := self._finished(state):
            if won := _won(state, finished):
                return won
            chips = list(state.chips)
            for seat in finished:
                chips[seat] = max(0, chips[seat] - self.chips_returned(state.powers[seat]))
            state = state.but(chips=tuple(chips))
        return _won(state, finished) or self.next_turn(state)

    def first_phase(self, state: Race, mover: int) -> Phase:
        return Phase.PASS if mover in self._finished(state) else super().first_phase(state, mover)

    def _next_bidder(self, state: Race, auction: Auction) -> Race:
        if len(auction.waiting) > 1:
            return state.but(auction=auction._replace(waiting=auction.waiting[1:]))
        return self.end_turn(auctions.settled(state, auction))

    @cached_property
    def _bids(self) -> tuple[Action, ...]:
        return tuple(map(Bid, range(1, self.max_bid + 1)))

    @cached_property
    def _reserves(self) -> tuple[Action, ...]:
        return tuple(map(Reserve, range(1, self.max_bid + 1)))


def _won(state: Race, finished: Sequence[int]) -> Race | None:
    winners = tuple(seat for seat in finished if not state.chips[seat])
    return state.but(phase=Phase.OVER, winners=winners) if winners else None
