"""The kernel's memory. A square is 8 * column + lane, and a hedgehog is 4 * seat + its number."""

import numba
import numpy as np

from kifu.core.games.race.powers import POWERS
from kifu.core.search.kernels.network import HIDDEN, rows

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
