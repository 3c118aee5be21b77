"""Between the rules' values and the kernel's."""

import struct
from functools import lru_cache
from itertools import chain
from typing import Any

from kifu.core import actions
from kifu.core.actions import Action, Bid, Lift, NameCard, Numbered, PlaceHedgehog, Reserve, Square, Step, Use
from kifu.core.games.race.course import Stacks
from kifu.core.games.race.machine import RaceGame
from kifu.core.games.race.powers import POWERS
from kifu.core.games.race.state import Auction, Phase, Race
from kifu.core.games.race.urigel.game import Urigel
from kifu.core.search.fitted import fitted, price_of
from kifu.core.search.kernels.jit import new_record
from kifu.core.search.kernels.race import layout
from kifu.core.search.kernels.race.layout import BITS, HEDGEHOGS, NOBODY, PLACE, SEATS, SKIP, SQUARES, USE

_CARDS = list(BITS)
_AUCTION = struct.Struct("8s6i")
AUCTION_STAGES = {Phase.CARD: layout.NAMING, Phase.RESERVE: layout.RESERVING, Phase.BID: layout.BIDDING}
_PHASES = {
    Phase.SET_UP: layout.SET_UP,
    Phase.SPARE: layout.SPARE,
    Phase.DIE: layout.DIE,
    Phase.LANE_CHANGE: layout.LANE_CHANGE,
    Phase.ADVANCE: layout.ADVANCE,
    Phase.OVER: layout.OVER,
}


def new_work(game: RaceGame) -> Any:
    work, course, tuned = new_record(layout.LAYOUT), game.course, fitted("race")
    work.seats, work.lanes, work.goal = game.seats, course.lanes, course.columns - 1
    work.to_finish, work.chip_return = game.to_finish, 1
    work.weights, work.chip = tuned["network"], tuned["chip"][game.seats - 2]
    if isinstance(game, Urigel):
        work.auctions, work.sixes, work.chip_return = True, game.sixes, game.chip_return
        work.cards, work.max_bid, work.open_bidding = _bits(frozenset(game.cards)), game.max_bid, game.open_bidding
        # Chips are time, and are measured where one goes back a turn and one side of the die is a 6.
        chips_a_usual_one = game.chip_return * (course.lanes + game.sixes) / (course.lanes + 1)
        work.chip /= chips_a_usual_one
        work.prices = [price_of(card, game.seats) * chips_a_usual_one for card in POWERS]
    pits = [course.squares[index] for index in course.pits]
    for column, lane in course.squares:
        ahead = [pit.column - column for pit in pits if pit.row == lane and pit.column >= column]
        work.pit_ahead[8 * column + lane] = min(ahead, default=-1)
    return work


class Packer:
    """Writes positions into a working memory, with as few steps of Python as can be: self-play waits for this."""

    def __init__(self, work: Any, seats: int) -> None:
        self._memory = work.base.view("u1").data
        self._packed_stacks: Stacks = ()
        self._stacks = struct.Struct(f"{SQUARES}s{HEDGEHOGS}s")
        by_seat = f"{seats}i{4 * (SEATS - seats)}x"
        self._rest = struct.Struct(f"4s{3 * by_seat}5i")

    def pack(self, state: Race) -> None:
        """A pass is taken for the start of its turn, and an auction for the start of the next."""
        stacks, powers, spares, chips, turns, phase, dice, legs, die, auction, winners, _ = state
        if phase in AUCTION_STAGES:
            turns += 1
            self._pack_auction(AUCTION_STAGES[phase], auction)
        if stacks is not self._packed_stacks:
            self._stacks.pack_into(self._memory, 0, bytes(map(len, stacks)), bytes(chain(*filter(None, stacks))))
            self._packed_stacks = stacks
        won = sum(1 << seat for seat in winners) if winners else 0
        turn = legs, die, turns, _PHASES.get(phase, layout.ROLL), won
        self._rest.pack_into(self._memory, self._stacks.size, bytes(dice), *map(_bits, powers), *spares, *chips, *turn)

    def _pack_auction(self, stage: int, lot: Auction | None) -> None:
        lot = lot or Auction(_CARDS[0], None, ())
        owner = NOBODY if lot.owner is None else lot.owner
        bidder = NOBODY if lot.bidder is None else lot.bidder
        fields = bytes(lot.waiting), len(lot.waiting), stage, _CARDS.index(lot.card), owner, lot.lowest_bid, bidder
        _AUCTION.pack_into(self._memory, self._stacks.size + self._rest.size, *fields)


@lru_cache(maxsize=1 << len(BITS))
def _bits(powers: frozenset[str]) -> int:
    return sum(BITS[power] for power in powers)


def offer_of(action: Action) -> int:
    if isinstance(action, NameCard):
        return _CARDS.index(action.card)
    return action.number if isinstance(action, Numbered) else 0


@lru_cache(maxsize=1024)
def decode_offer(phase: Phase, offer: int) -> Action:
    if phase is Phase.CARD:
        return NameCard(_CARDS[offer])
    if phase is Phase.RESERVE:
        return Reserve(offer)
    return Bid(offer) if offer else actions.PASS


@lru_cache(maxsize=1024)
def decode(move: int) -> Action:
    origin, target, hedgehogs = move & 255, move >> 8 & 255, move >> 16
    if origin == SKIP:
        return actions.SKIP
    if origin == USE:
        return Use(target)
    square = Square(*divmod(target, 8))
    if origin in (PLACE, target):
        return PlaceHedgehog(square) if origin == PLACE else Lift(square)
    return Step(Square(*divmod(origin, 8)), square, hedgehogs if hedgehogs > 1 else None)
