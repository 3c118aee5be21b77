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
        *((name, "i8") for name in ("seats", "lanes", "goal", "auctions", "stop", "nodes", "node_limit")),
        ("pit_ahead", "i8", SQUARES),  # columns to the lane's next pit: 0 in one, -1 if there is none
        ("moves", "i8", (PLIES, MOVES)),
        ("above", "i8", HEDGEHOGS),
        ("traits", "i8", HEDGEHOGS),
        ("crowd", "i8", 8),
        ("to_go", "i8", SEATS),
        *((name, "f8") for name in ("chip", "sharpness", "best")),
        ("prices", "f8", len(POWERS)),
        ("odds", "f8", SEATS),
        ("shares", "f8", (PLIES, SEATS)),
        ("results", "f8", (MOVES, SEATS)),
        ("weights", "f4", (rows(INPUTS, SEATS - 1), HIDDEN)),
        ("features", "f4", INPUTS),
    ],
    align=True,
)
WORK = numba.from_dtype(LAYOUT)
STATES = numba.types.Array(numba.from_dtype(STATE_LAYOUT), 1, "C")
SCRATCH = PLIES - 1  # the row of `moves`, `shares` and the states that no ply owns
