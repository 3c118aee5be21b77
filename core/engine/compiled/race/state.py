"""The kernel's memory. A square is 8 * column + lane, and a hedgehog is 4 * seat + its number.
Between the rules' values and the kernel's.
Builds the kernel's state from what encoding.py has packed.
"""

import struct
from functools import lru_cache
from itertools import chain
from typing import Any

import numba
import numpy as np

from kifu.core import actions
from kifu.core.actions import Action, Bid, Lift, NameCard, Numbered, PlaceHedgehog, Reserve, Square, Step, Use
from kifu.core.engine.compiled.jit import helper, kernel, new_record
from kifu.core.engine.compiled.network import HIDDEN, rows
from kifu.core.engine.win_probability import fitted, price_of
from kifu.core.games.race.base import RaceGame
from kifu.core.games.race.course import Auction, Phase, Race, Stacks
from kifu.core.games.race.powers import POWERS
from kifu.core.games.race.urigel import Urigel

BITS = {power: 1 << index for index, power in enumerate(POWERS)}
FIZZY, TURBO, MEMORY, SANDWICH, TUBE, URHEDGEHOG, ANARCHO, JOSTLE, FORWARD_FIRST, BACKWARDS = BITS.values()

# A finished seat's pass takes no phase, and an auction counts as a turn in which nothing happens.
SET_UP, SPARE, ROLL, DIE, LANE_CHANGE, ADVANCE, OVER = range(7)

# A move is origin + 256 * target + 65536 * hedgehogs. These stand in for the origin of other actions.
SKIP, PLACE, USE = 253, 254, 255
NOBODY = -1

# What an auction waits for. An offer is a card's number, a reserve, or a bid with 0 for a pass.
NAMING, RESERVING, BIDDING = range(3)
ANY_OFFER = -1

SEATS, SQUARES, HEDGEHOGS, MOVES = 6, 96, 24, 80
INPUTS = 40  # of the network
DEEPEST = 12  # turns
PLIES = 5 * DEEPEST + 10

STATE_LAYOUT = np.dtype(
    [
        ("top", "i4", SQUARES),
        ("below", "i4", HEDGEHOGS),
        ("square", "i4", HEDGEHOGS),
        *((name, "i4", SEATS) for name in ("powers", "spares", "chips", "home")),
        ("dice", "i4", 3),
        *((name, "i4") for name in ("unused", "legs", "die", "mover", "placed", "phase", "winners")),
    ]
)
LAYOUT = np.dtype(
    [
        # A position as Python hands it over, in one piece. The order is that of the formats in encoding.py.
        ("heights", "u1", SQUARES),  # of the course's stacks, column by column
        ("owners", "u1", HEDGEHOGS),  # of their hedgehogs, bottom first
        ("given_dice", "u1", 4),
        *((name, "i4", SEATS) for name in ("given_powers", "given_spares", "given_chips")),
        *((name, "i4") for name in ("given_legs", "given_die", "turns", "given_phase", "given_winners")),
        # The auction, likewise.
        ("waiting", "u1", 8),
        *((name, "i4") for name in ("total_waiting", "stage", "card", "owner", "least", "bidder")),
        # The rules.
        *((name, "i8") for name in ("seats", "lanes", "goal", "to_finish")),
        *((name, "i8") for name in ("auctions", "sixes", "chip_return", "cards", "max_bid", "open_bidding")),
        # The search.
        *((name, "i8") for name in ("stop", "nodes", "node_limit")),
        ("limits", "i8", SEATS),  # the most that each would pay
        ("pit_ahead", "i8", SQUARES),  # columns to the lane's next pit: 0 in one, -1 if there is none
        ("moves", "i8", (PLIES, MOVES)),
        ("above", "i8", HEDGEHOGS),
        ("traits", "i8", HEDGEHOGS),
        ("crowd", "i8", 8),
        ("to_go", "i8", SEATS),
        *((name, "f8") for name in ("chip", "sharpness", "best")),
        ("prices", "f8", len(POWERS)),
        *((name, "f8", SEATS) for name in ("odds", "odds_after", "unsold", "sold")),
        ("worth", "f8", MOVES),
        ("shares", "f8", (PLIES, SEATS)),
        ("weights", "f4", (rows(INPUTS, SEATS - 1), HIDDEN)),
        ("features", "f4", INPUTS),
    ],
    align=True,
)
WORK = numba.from_dtype(LAYOUT)
WORKS = numba.types.Array(WORK, 1, "C")  # of one; Python passes that many times faster than the record itself
STATES = numba.types.Array(numba.from_dtype(STATE_LAYOUT), 1, "C")
SCRATCH = PLIES - 1  # the row of `moves`, `shares` and the states that no ply owns

_CARDS = list(BITS)
_AUCTION = struct.Struct("8s6i")
AUCTION_STAGES = {Phase.CARD: NAMING, Phase.RESERVE: RESERVING, Phase.BID: BIDDING}
_PHASES = {
    Phase.SET_UP: SET_UP,
    Phase.SPARE: SPARE,
    Phase.DIE: DIE,
    Phase.LANE_CHANGE: LANE_CHANGE,
    Phase.ADVANCE: ADVANCE,
    Phase.OVER: OVER,
}


def new_work(game: RaceGame) -> Any:
    work, course, tuned = new_record(LAYOUT), game.course, fitted("race")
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
        turn = legs, die, turns, _PHASES.get(phase, ROLL), won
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


@helper
def _stack(work: Any, state: Any, seat: int, square: int) -> None:
    hedgehog = 4 * seat
    while state.square[hedgehog] != NOBODY:
        hedgehog += 1
    state.square[hedgehog], state.below[hedgehog], state.top[square] = square, state.top[square], hedgehog
    state.home[seat] += square >> 3 == work.goal
    state.placed += 1


@kernel(numba.void, WORK, STATES)
def unpack(work: Any, states: Any) -> None:
    state = states[0]
    for square in range(SQUARES):
        state.top[square] = NOBODY
    for hedgehog in range(HEDGEHOGS):
        state.below[hedgehog] = state.square[hedgehog] = NOBODY
    for seat in range(SEATS):
        state.powers[seat], state.spares[seat] = work.given_powers[seat], work.given_spares[seat]
        state.chips[seat], state.home[seat] = work.given_chips[seat], 0
    state.placed = 0
    for column in range(work.goal + 1):
        for lane in range(work.lanes):
            for _ in range(work.heights[column * work.lanes + lane]):
                _stack(work, state, int(work.owners[state.placed]), 8 * column + lane)
    state.unused = 0
    for at in range(3):
        state.dice[at] = work.given_dice[at]
        state.unused += work.given_dice[at] > 0
    state.legs, state.die, state.mover = work.given_legs, work.given_die, work.turns % work.seats
    state.phase, state.winners = work.given_phase, work.given_winners
