"""Project Urigel, a fan variant of Igel Ärgern in which the powers are cards that are sold at auction.

A buyer pays with time: it takes chips, gives them back turn by turn once it has finished, and wins when it has none.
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
from kifu.core.games.race.base import NUMBER_HINT, RaceDie, RaceGame, choose_uniformly
from kifu.core.games.race.course import COLUMNS, HEDGEHOGS_HOME, PITS, Auction, Phase, RaceState
from kifu.core.games.race.powers import (
    POWERS,
    canonical_powers,
    find_power,
    parse_powers,
    require_power,
    split_power_list,
)
from kifu.core.messages import N_, ListOf, Message, Seat, Text, _, quoted
from kifu.core.options import BadOption, Option, choice, number

AUCTION_FACE = 6


class DealtCard(NamedTuple):
    """One item of the `Deal` option: a card, and perhaps chips, that a seat starts with."""

    seat: int
    card: str
    chips: int

    def __str__(self) -> str:
        return f"{self.seat + 1}:{self.card}" + (f"+{self.chips}" if self.chips else "")


def _parse_deal(text: str, extra_cards: Sequence[str]) -> list[DealtCard]:
    if text.lower() == "none":
        return []
    deal: list[DealtCard] = []
    for item in split_power_list(text) or [""]:
        parts = re.fullmatch(r"([1-9]):([^+:]+)(?:\+([0-9]{1,4}))?", item)
        if not parts:
            raise ValueError(
                _("{text} is not a deal. Write items such as 1:Turbo or 1:Turbo+12, or none.", text=quoted(item))
            )
        card = require_power(parts[2], extra_cards)
        if any(dealt.card == card for dealt in deal):
            raise ValueError(_("There is only one {card} card, but it is dealt twice.", card=card))
        deal.append(DealtCard(int(parts[1]) - 1, card, int(parts[3] or 0)))
    return sorted(deal, key=lambda dealt: (dealt.seat, [*POWERS, *extra_cards].index(dealt.card)))


def _canonical_deal(text: str, extra_cards: Sequence[str]) -> str:
    return " ".join(map(str, _parse_deal(text, extra_cards))) or "none"


def _card_options(extra_cards: tuple[str, ...]) -> tuple[Option, Option]:
    return (
        Option("Cards", " ".join(["all", *extra_cards]), partial(canonical_powers, extra_powers=extra_cards)),
        Option("Deal", "none", partial(_canonical_deal, extra_cards=extra_cards)),
    )


class Urigel(RaceGame, Auctions[RaceState]):
    """The race with auctions.

    A variant adds cards with `extra_cards`, and gives them an effect with `chips_returned` or `longest_advance`.
    """

    name: ClassVar[str] = "Urigel"
    aliases: ClassVar[tuple[str, ...]] = ("Project Urigel", "ウリゲル", "プロジェクト・ウリゲル")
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
    extra_cards: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        """Checks the names of a variant's extra cards, and makes the options Cards and Deal accept them."""
        super().__init_subclass__()
        for card in cls.extra_cards:
            if not (card.isascii() and card.isalpha()) or card.lower() in ("all", "none") or find_power(card):
                raise ValueError(_("{name} cannot name a card. Use a new word made of letters.", name=quoted(card)))
        if "extra_cards" in vars(cls):
            replacements = {option.name: option for option in _card_options(cls.extra_cards)}
            cls.schema = tuple(replacements.get(option.name, option) for option in cls.schema)

    def __init__(self, given: Mapping[str, str], seats: int) -> None:
        super().__init__(given, seats)
        self.sixes, self.chip_return = int(self.settings["Sixes"]), int(self.settings["ChipReturn"])
        self.die = RaceDie([*self.spare_die.sides, *[AUCTION_FACE] * self.sixes])
        if self.settings["Naming"] == "drawn":
            self.chance_phases += (Phase.CARD,)
        self.open_bidding = self.settings["Bidding"] == "open"
        self.cards = parse_powers(self.settings["Cards"])
        self.deal = _parse_deal(self.settings["Deal"], self.extra_cards)
        self.max_bid = int(self.settings["MaxBid"])
        if not self.cards:
            raise BadOption("Cards", _("At least one card must be in play."))
        for dealt in self.deal:
            if dealt.seat >= seats:
                reason = _("{item} is for a seat that this game lacks. It has {seats} seats.", item=dealt, seats=seats)
                raise BadOption("Deal", reason)
            if dealt.card not in self.cards:
                raise BadOption("Deal", auctions.card_not_in_play(dealt.card, self.cards).render())

    def start(self) -> RaceState:
        hands = [[dealt for dealt in self.deal if dealt.seat == seat] for seat in range(self.seats)]
        powers = tuple(frozenset(dealt.card for dealt in hand) for hand in hands)
        chips = tuple(sum(dealt.chips for dealt in hand) for hand in hands)
        return RaceState(self.empty_stacks(), powers, (0,) * self.seats, chips)

    def legal(self, state: RaceState) -> Sequence[Action]:
        if state.phase is Phase.PASS:
            return [PASS]
        if state.phase is Phase.CARD:
            return [NameCard(card) for card in self.cards]
        if state.phase is Phase.RESERVE:
            return self._all_reserves
        if state.auction:
            return (PASS, *self._all_bids[state.auction.lowest_bid - 1 :])
        return super().legal(state)

    def _play_own_action(self, state: RaceState, action: Action) -> RaceState | None:
        phase, auction = state.phase, state.auction
        if phase is Phase.PASS and action == PASS:
            return self.end_turn(state.replace(omitted_steps=()))
        if phase is Phase.CARD and isinstance(action, NameCard):
            return auctions.open_auction(state, action.card, self.cards)
        if auction and phase is Phase.RESERVE and isinstance(action, Reserve):
            return state.replace(phase=Phase.BID, auction=auctions.set_reserve(auction, action.number, self.max_bid))
        if auction and phase is Phase.BID and isinstance(action, Bid):
            raised = auctions.place_bid(auction, action.number, self.max_bid)
            if self.open_bidding and auction.bidder is not None:  # the seat that was outbid may bid again
                raised = raised._replace(waiting=(*raised.waiting, auction.bidder))
            return self._next_bidder(state, raised)
        if auction and phase is Phase.BID and action == PASS:
            return self._next_bidder(state, auction)
        return None

    def roll(self, state: RaceState, throw: Callable[[int], int]) -> Action:
        if state.phase is Phase.CARD:
            return NameCard(choose_uniformly(self.cards, map(throw, count())))
        return super().roll(state, throw)

    def outcome(self, state: RaceState) -> Outcome | None:
        if not state.winners:
            return None
        players = ListOf([Seat(seat) for seat in state.winners])
        return Outcome(state.winners, Message(N_("{players} finished with no chips."), players=players))

    def board(self, state: RaceState) -> Board:
        from kifu.core.games.race.display import urigel_board  # imported late, because validating draws nothing

        return urigel_board(self.course, state, self._cards_in_bank(state))

    def view(self, state: RaceState) -> dict[str, Json]:
        auction_json: Json = None
        if auction := state.auction:
            auction_json = {
                "card": auction.card,
                "owner": None if auction.owner is None else auction.owner + 1,
                "reserve": None if auction.owner is None or state.phase is Phase.RESERVE else auction.reserve,
                "bid": auction.bid or None,
                "bidder": None if auction.bidder is None else auction.bidder + 1,
                "waiting": [seat + 1 for seat in auction.waiting],
            }
        bank = self._cards_in_bank(state)
        return super().view(state) | {"chips": list(state.chips), "bank": bank, "auction": auction_json}

    def resolve(self, state: RaceState, written: Action) -> Sequence[Action]:
        if isinstance(written, Sale) and state.auction:  # outside an auction, `play` gives the refusal
            return auctions.expand_sale(state, state.auction, written)
        if isinstance(written, NameCard) and written.card not in self.cards:
            return (NameCard(find_power(written.card, self.extra_cards) or written.card),)
        return (written,)

    def chips_returned(self, cards: Collection[str]) -> int:
        """Returns how many chips a finished seat with these cards gives back after each turn (rule 7)."""
        return self.chip_return

    def plausible_offers(self, state: RaceState) -> Sequence[Action]:
        if not state.auction:
            return ()
        if state.phase is Phase.RESERVE:
            return self._all_reserves[:3]
        # The pass is repeated so that a random player passes as often as it bids.
        return (PASS, PASS, PASS, *self._all_bids[state.auction.lowest_bid - 1 :][:3])

    def options_for_deal(self, card: str, chips: int) -> Mapping[str, str]:
        return {"Deal": str(DealtCard(0, card, chips))}

    def trade(self, states: Sequence[RaceState], actions: Sequence[Action]) -> AuctionSummary:
        sales = []
        for state, action, after in zip(states, actions, states[1:], strict=False):
            if (auction := state.auction) and not after.auction:
                price = action.number if isinstance(action, Bid) else auction.bid
                if price:
                    sales.append(Purchase(auction.card, price, auction.owner is not None))
        auctions_held = sum(isinstance(action, NameCard) for action in actions)
        first_to_finish = next(filter(None, map(self.finished_seats, states)), ())
        return AuctionSummary(auctions_held, sales, list(first_to_finish))

    def chips(self, state: RaceState) -> tuple[int, ...]:
        return state.chips

    def symmetries(self) -> Sequence[Symmetry]:
        return self.course.symmetries(is_ring=False)  # only one seat can have Tube

    def examples(self) -> Sequence[str]:
        return *super().examples(), str(NameCard(self.cards[0])), "bid=3", "pass"

    def typo_hints(self) -> Sequence[tuple[str, Text]]:
        return (
            (r"(bid|reserve)\b", NUMBER_HINT),
            (r"auction\b", Message(N_("Write a card after it, as in auction={card}."), card=self.cards[0])),
            (r"sold\b", Message(N_("Write the buyer's seat and the price, as in sold=2:5."))),
            *super().typo_hints(),
        )

    def after_roll(self, state: RaceState, dice: tuple[int, ...]) -> RaceState:
        if AUCTION_FACE in dice:
            return state.replace(phase=Phase.CARD, omitted_steps=())
        return super().after_roll(state, dice)

    def after_reaching_goal(self, state: RaceState) -> RaceState | None:
        finished = self.finished_seats(state)
        return _end_if_won(state, finished) or (self.end_turn(state) if state.mover in finished else None)

    def end_turn(self, state: RaceState) -> RaceState:
        """Makes the finished seats return chips, and ends the game if one has none left (rules 7 and 8)."""
        if finished := self.finished_seats(state):
            # A seat that lost its last chip by selling a card wins before the others return theirs.
            if won := _end_if_won(state, finished):
                return won
            chips = list(state.chips)
            for seat in finished:
                chips[seat] = max(0, chips[seat] - self.chips_returned(state.powers[seat]))
            state = state.replace(chips=tuple(chips))
            if won := _end_if_won(state, finished):
                return won
        return super().end_turn(state)

    def first_phase(self, state: RaceState, mover: int) -> Phase:
        return Phase.PASS if mover in self.finished_seats(state) else super().first_phase(state, mover)

    def _cards_in_bank(self, state: RaceState) -> list[str]:
        held = frozenset().union(*state.powers)
        return [card for card in self.cards if card not in held]

    def _next_bidder(self, state: RaceState, auction: Auction) -> RaceState:
        if len(auction.waiting) > 1:
            return state.replace(auction=auction._replace(waiting=auction.waiting[1:]))
        return self.end_turn(auctions.settle_auction(state, auction))

    @cached_property
    def _all_bids(self) -> tuple[Action, ...]:
        return tuple(map(Bid, range(1, self.max_bid + 1)))

    @cached_property
    def _all_reserves(self) -> tuple[Action, ...]:
        return tuple(map(Reserve, range(1, self.max_bid + 1)))


def _end_if_won(state: RaceState, finished: Sequence[int]) -> RaceState | None:
    """Returns the final state if any of the finished seats has no chips, and otherwise None."""
    winners = tuple(seat for seat in finished if not state.chips[seat])
    return state.replace(phase=Phase.OVER, winners=winners) if winners else None
