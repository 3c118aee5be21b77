"""The memory of the compiled race search, and the conversion of positions and moves to and from it.

A square is 8 * column + lane, and a hedgehog is 4 * seat + its number. A stack is a linked list: `top[square]` is its
highest hedgehog, and `below[hedgehog]` is the next one down.

The compiled functions allocate nothing. They get `states`, an array with one position for each ply, and `work`, one
record with the rules, the network and all buffers. Python writes a position into `work` with a `PositionPacker`, and
`unpack` builds `states[0]` from that.
"""

import struct
from functools import cache, lru_cache, partial
from importlib import resources
from itertools import chain
from typing import Any

import numba
import numpy as np

from kifu.core import actions
from kifu.core.actions import Action, Bid, Lift, NameCard, Numbered, PlaceHedgehog, Reserve, Square, Step, Use
from kifu.core.engine.compiled.jit import helper, kernel
from kifu.core.engine.compiled.race.network import FEATURES, HIDDEN, MAX_ACTIVE, NUMBERS, SECOND
from kifu.core.engine.variants import MAX_EXTRA_CARDS, has_compiled_rules
from kifu.core.games.race.base import RaceGame
from kifu.core.games.race.course import Auction, Phase, RaceState, Stacks
from kifu.core.games.race.powers import POWERS
from kifu.core.games.race.urigel import Urigel

# A seat's powers are a bit set.
POWER_BITS = {power: 1 << index for index, power in enumerate(POWERS)}
FIZZY, TURBO, MEMORY, SANDWICH, TUBE, URHEDGEHOG, ANARCHO, JOSTLE, FORWARD_FIRST, BACKWARDS = POWER_BITS.values()

# The phases of a turn, in an order on which the search relies. A finished seat's pass has no phase, and an auction
# counts as a turn in which nothing happens.
SET_UP, SPARE, ROLL, DIE, LANE_CHANGE, ADVANCE, OVER = range(7)

# A move is origin + 256 * target + 65536 * hedgehogs. Other actions have one of these as their origin.
# A lift has the same origin and target.
SKIP, PLACE, USE = 253, 254, 255
NOBODY = -1

# What an auction waits for. An offer is a card's number, a reserve, or a bid with 0 for a pass.
NAMING, RESERVING, BIDDING = range(3)
ANY_OFFER = -1

SEATS, SQUARES, HEDGEHOGS, MOVES = 6, 96, 24, 128  # the most that any race can have
POWER_COUNT = len(POWERS)
CARDS = POWER_COUNT + MAX_EXTRA_CARDS
MAX_DEPTH = 12  # in turns
PLIES = 5 * MAX_DEPTH + 10  # a turn takes several plies: the roll, and the steps of each leg

STATE_LAYOUT = np.dtype(
    [
        ("top", "i4", SQUARES),
        ("below", "i4", HEDGEHOGS),
        ("square", "i4", HEDGEHOGS),
        *((name, "i4", SEATS) for name in ("powers", "spares", "chips", "chips_returned", "home")),
        ("dice", "i4", 3),  # in ascending order; the first `unused` of them can still be played
        *((name, "i4") for name in ("unused", "legs", "die", "mover", "placed", "phase", "winners")),
    ]
)
LAYOUT = np.dtype(
    [
        # The position as Python writes it. The order must match the formats of PositionPacker.
        ("heights", "u1", SQUARES),  # of the course's stacks, column by column
        ("owners", "u1", HEDGEHOGS),  # of their hedgehogs, bottom first
        ("packed_dice", "u1", 4),
        *((name, "i4", SEATS) for name in ("packed_powers", "packed_spares", "packed_chips")),
        *((name, "i4") for name in ("packed_legs", "packed_die", "turns", "packed_phase", "packed_winners")),
        # The auction as Python writes it. The order must match _AUCTION.
        ("waiting", "u1", 8),
        *((name, "i4") for name in ("waiting_count", "stage", "card", "owner", "lowest_bid", "bidder")),
        # The rules.
        *((name, "i8") for name in ("seats", "lanes", "goal", "to_finish")),
        *((name, "i8") for name in ("auctions", "sixes", "cards", "max_bid", "open_bidding")),
        # What each seat's cards allow. Cards change hands only in auctions, so this holds for a whole search.
        *((name, "i8", SEATS) for name in ("longest_advance", "packed_chips_returned")),
        ("chips_returned_after_sale", "i8", (CARDS, SEATS)),  # if the seat buys that card, or sells it
        # The search.
        *((name, "i8") for name in ("stop", "nodes", "node_limit", "max_value")),
        ("pit_ahead", "i8", SQUARES),  # columns to the lane's next pit: 0 in one, -1 if there is none
        ("moves", "i8", (PLIES, MOVES)),
        ("heights_at_start", "i8", 8),  # of the stacks in the first column
        ("card_values", "i8", SEATS),  # of the card on sale, in chips
        *((name, "f8") for name in ("best_score", "retreat_penalty")),
        ("root_scores", "f8", MOVES),
        ("shares", "f8", (PLIES, SEATS)),  # each seat's win probability at each ply
        # The evaluation. The counts of free hedgehogs have one byte for each lane.
        *((name, "i8", HEDGEHOGS) for name in ("above", "is_free", "sort_keys", "ranks")),
        *((name, "i8", SEATS) for name in ("steps_left", "free_in_lanes", "active_counts")),
        *((name, "i8") for name in ("rear_column", "all_free_in_lanes", "priced_cards")),
        ("prices", "f8", CARDS),  # in rounds, for what the network does not know of the `priced_cards`
        ("times", "f8", SEATS),
        *((name, "f8") for name in ("rounds_per_turn", "sharpness")),
        # The network.
        ("numbers", "f4", (SEATS, NUMBERS)),
        ("active", "i4", (SEATS, MAX_ACTIVE)),
        ("first_weights", "f4", (FEATURES, HIDDEN)),
        ("second_weights", "f4", (HIDDEN, 2 * SECOND)),
        ("output_weights", "f4", SECOND),
        ("hidden", "f4", HIDDEN),
        ("second_sums", "f4", (SEATS, 2 * SECOND)),
        ("outputs", "f4", SEATS),
    ],
    align=True,
)
WORK = numba.from_dtype(LAYOUT)
# Python passes an array of one record to compiled code many times faster than the record itself.
WORK_ARRAY = numba.types.Array(WORK, 1, "C")
STATES = numba.types.Array(numba.from_dtype(STATE_LAYOUT), 1, "C")
SCRATCH = PLIES - 1  # the row of `moves`, `shares` and the states that no ply owns

_CACHE_LINE = 64  # bytes
_TURBO_ROUNDS = 10  # about what Turbo saves on the default course
_MAX_VALUE_ROUNDS = 32  # no card is thought to save more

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


@cache
def load_network() -> dict[str, Any]:
    """Returns the network's weights, by the names of their fields in the working memory."""
    with resources.files("kifu.core.engine").joinpath("weights", "race.npz").open("rb") as file:
        return {name: weights.astype(np.float32) for name, weights in np.load(file).items()}


def new_work(game: RaceGame) -> Any:
    """Returns the working memory for a game, with its rules and the network's weights filled in."""
    # The network is much faster if its weights start at a cache line.
    buffer = np.zeros(LAYOUT.itemsize + _CACHE_LINE, np.uint8)
    start = -(buffer.ctypes.data + WORK.offset("first_weights")) % _CACHE_LINE
    work, course = np.recarray(1, LAYOUT, buffer.data, start)[0], game.course
    work.seats, work.lanes, work.goal = game.seats, course.lanes, course.columns - 1
    work.to_finish, work.longest_advance, work.packed_chips_returned = game.to_finish, 1, 1
    for name, weights in load_network().items():
        work[name] = weights
    if isinstance(game, Urigel):
        work.auctions, work.sixes, work.open_bidding = True, game.sixes, game.open_bidding
        work.cards, work.max_bid = _card_bits(card_names(game), frozenset(game.cards)), game.max_bid
        work.packed_chips_returned = work.chips_returned_after_sale = game.chip_return
        # The network knows a die with one 6. With more, a round gets a seat less far.
        work.rounds_per_turn = (course.lanes + 1) / (course.lanes + game.sixes) / game.seats
        work.max_value = min(game.max_bid, _MAX_VALUE_ROUNDS * game.chip_return / work.rounds_per_turn)
        for number, card in enumerate(card_names(game)):
            work.prices[number] = _price_of_longer_advance(game, card)
            work.priced_cards |= bool(work.prices[number]) << number
    pits = [course.squares[index] for index in course.pits]
    for column, lane in course.squares:
        distances = [pit.column - column for pit in pits if pit.row == lane and pit.column >= column]
        work.pit_ahead[8 * column + lane] = min(distances, default=-1)
    return work


def card_names(game: RaceGame) -> tuple[str, ...]:
    """Returns the cards in the order in which the compiled code numbers them."""
    return (*POWERS, *game.extra_cards) if isinstance(game, Urigel) else tuple(POWERS)


def _price_of_longer_advance(game: Urigel, card: str) -> float:
    """Returns the rounds that a variant's card saves by a longer advance, which the network does not know.

    It is priced by the fraction of the steps that it saves, on the scale of Turbo, which saves half of them.
    """
    steps_saved = 1 - max(1, game.longest_advance(frozenset())) / max(1, game.longest_advance(frozenset({card})))
    return 2 * steps_saved * _TURBO_ROUNDS


class PositionPacker:
    """Writes positions into a working memory. It uses `struct`, because this step limits the speed of self-play."""

    def __init__(self, work: Any, game: RaceGame) -> None:
        self._work, self._cards, seats = work, card_names(game), game.seats
        self._power_bits = lru_cache(maxsize=1024)(partial(_card_bits, self._cards))
        self._variant = None if has_compiled_rules(game) else game
        self._packed_powers: tuple[frozenset[str], ...] = ()
        self._memory = work.base.view("u1").data
        self._packed_stacks: Stacks = ()
        self._stacks = struct.Struct(f"{SQUARES}s{HEDGEHOGS}s")
        by_seat = f"{seats}i{4 * (SEATS - seats)}x"
        self._rest_format = struct.Struct(f"4s{3 * by_seat}5i")

    def pack(self, state: RaceState) -> None:
        """Writes a position. A forced pass and an auction count as the start of their turn."""
        stacks, powers, spares, chips, turns, phase, dice, legs, die, auction, winners, _ = state
        if phase in AUCTION_STAGES:
            self._pack_auction(AUCTION_STAGES[phase], auction)
        if stacks is not self._packed_stacks:
            self._stacks.pack_into(self._memory, 0, bytes(map(len, stacks)), bytes(chain(*filter(None, stacks))))
            self._packed_stacks = stacks
        if self._variant and powers != self._packed_powers:
            self._pack_card_effects(self._variant, powers)
        winner_bits = sum(1 << seat for seat in winners) if winners else 0
        turn = legs, die, turns, _PHASES.get(phase, ROLL), winner_bits
        self._rest_format.pack_into(
            self._memory, self._stacks.size, bytes(dice), *map(self._power_bits, powers), *spares, *chips, *turn
        )

    def _pack_card_effects(self, game: RaceGame, powers: tuple[frozenset[str], ...]) -> None:
        for seat, held in enumerate(powers):
            self._work.longest_advance[seat] = game.longest_advance(held)
            if isinstance(game, Urigel):
                self._work.packed_chips_returned[seat] = game.chips_returned(held)
                after_sale = [game.chips_returned(held ^ {card}) for card in self._cards]
                self._work.chips_returned_after_sale[: len(after_sale), seat] = after_sale
        self._packed_powers = powers

    def _pack_auction(self, stage: int, auction: Auction | None) -> None:
        auction = auction or Auction(self._cards[0], None, ())
        owner = NOBODY if auction.owner is None else auction.owner
        bidder = NOBODY if auction.bidder is None else auction.bidder
        fields = (
            bytes(auction.waiting),
            len(auction.waiting),
            stage,
            self._cards.index(auction.card),
            owner,
            auction.lowest_bid,
            bidder,
        )
        _AUCTION.pack_into(self._memory, self._stacks.size + self._rest_format.size, *fields)


def _card_bits(cards: tuple[str, ...], held: frozenset[str]) -> int:
    return sum(1 << cards.index(card) for card in held)


def encode_offer(cards: tuple[str, ...], action: Action) -> int:
    """Returns the number that stands for an action in an auction."""
    if isinstance(action, NameCard):
        return cards.index(action.card)
    return action.number if isinstance(action, Numbered) else 0


@lru_cache(maxsize=1024)
def decode_offer(cards: tuple[str, ...], phase: Phase, offer: int) -> Action:
    if phase is Phase.CARD:
        return NameCard(cards[offer])
    if phase is Phase.RESERVE:
        return Reserve(offer)
    return Bid(offer) if offer else actions.PASS


@lru_cache(maxsize=1024)
def decode_move(move: int) -> Action:
    """Returns the action that an encoded move stands for."""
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
def _push_hedgehog(work: Any, state: Any, seat: int, square: int) -> None:
    """Puts a seat's next unplaced hedgehog on top of a square."""
    hedgehog = 4 * seat
    while state.square[hedgehog] != NOBODY:
        hedgehog += 1
    state.square[hedgehog], state.below[hedgehog], state.top[square] = square, state.top[square], hedgehog
    state.home[seat] += square >> 3 == work.goal
    state.placed += 1


@kernel(numba.void, WORK, STATES)
def unpack(work: Any, states: Any) -> None:
    """Builds `states[0]` from the position that Python has packed into `work`."""
    state = states[0]
    for square in range(SQUARES):
        state.top[square] = NOBODY
    for hedgehog in range(HEDGEHOGS):
        state.below[hedgehog] = state.square[hedgehog] = NOBODY
    for seat in range(SEATS):
        state.powers[seat], state.spares[seat] = work.packed_powers[seat], work.packed_spares[seat]
        state.chips[seat], state.home[seat] = work.packed_chips[seat], 0
        state.chips_returned[seat] = work.packed_chips_returned[seat]
    state.placed = work.nodes = 0
    for column in range(work.goal + 1):
        for lane in range(work.lanes):
            for _ in range(work.heights[column * work.lanes + lane]):
                _push_hedgehog(work, state, int(work.owners[state.placed]), 8 * column + lane)
    state.unused = work.retreat_penalty = 0
    for index in range(3):
        state.dice[index] = work.packed_dice[index]
        state.unused += work.packed_dice[index] > 0
    state.legs, state.die, state.mover = work.packed_legs, work.packed_die, work.turns % work.seats
    state.phase, state.winners = work.packed_phase, work.packed_winners
