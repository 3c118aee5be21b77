"""The kernel's working memory, and what each row of the network's first layer stands for."""

import numba
import numpy as np

PLIES = 66  # every placement could follow a pass

WIDTH, MIDDLE = 96, 32  # of the network's two hidden layers
LEFT = 33  # a position has 0 to 32 placements left
PHASES, A_PHASE = 8, 4  # the middle layer changes after every four placements
COUNTS_A_SIDE = 34
COUNTS = 2 * COUNTS_A_SIDE + 2  # the inputs that are numbers; all others are there or not
SQUARE_STATES = 10
PATTERNS = 705  # of four neighbours in any order, at most two of them off the board
LARGEST = 20  # regions and cuts of more squares look alike
REGION_KINDS, CUT_KINDS, HANDS = 20, 4, 9 * 27
DEADLINES = 15  # a bound queen may wait for 0 to 14 more placements

LEFT_ROWS = COUNTS
HAND_ROWS = LEFT_ROWS + LEFT
REGION_ROWS = HAND_ROWS + 2 * HANDS
CUT_ROWS = REGION_ROWS + 2 * REGION_KINDS * LARGEST
ROYAL_ROWS = CUT_ROWS + 2 * CUT_KINDS * LARGEST
PIECE_ROWS = ROYAL_ROWS + 2 * 64
DEADLINE_ROWS = PIECE_ROWS + 6 * 64
DOUBLING_ROWS = DEADLINE_ROWS + 2 * DEADLINES
PATTERN_ROWS = DOUBLING_ROWS + 4
ROWS = PATTERN_ROWS + 8 * PATTERNS
MOST_PICKED = 160  # a row for each square, two at most for each piece's region and cuts, and a few more

# The shortlist has a weight for each of those rows, for the squares that it is about, and these as well.
APPROACH_ROWS = ROWS
KIND_ROWS = APPROACH_ROWS + CUT_ROWS - REGION_ROWS
TRAIT_ROWS = KIND_ROWS + 6 * 17
SHORTLIST_ROWS = TRAIT_ROWS + 32
STAGES = 5  # each with weights of its own: four quarters of the game, and the royals
MOST_TRAITS = 160

REMEMBERED = 1 << 15  # evaluations

LAYOUT = np.dtype(
    [
        # The network. Its rows come first, where they are best aligned.
        ("rows", "i2", (ROWS, WIDTH)),
        ("middle", "f4", (PHASES, WIDTH, MIDDLE)),
        ("biases", "f4", (LEFT, MIDDLE)),
        ("weights", "f4", (LEFT, WIDTH + MIDDLE)),  # of the output
        ("hidden", "f4", WIDTH),
        # A position, as the network sees it.
        ("states", "i2", 64),
        ("surroundings", "u2", 64),
        ("access", "i2", 64),
        ("picked", "u2", MOST_PICKED),
        ("counts", "i2", COUNTS),
        ("total_picked", "i8"),
        ("state_boards", "i8", 5),
        ("access_boards", "i8", 3),
        *((name, "i8", 2) for name in ("doubled", "promised", "solid", "fresh")),
        # Tables that never change.
        ("state_weights", "i2", 5),
        ("access_weights", "i2", 3),
        ("pattern_rows", "u2", SQUARE_STATES**4),
        ("views", "u1", (2, 64, 64)),
        # The rules.
        *((name, "i8") for name in ("diagonals", "through_empty", "king_squares")),
        *((name, "i8") for name in ("king_doubles", "queen_doubles")),  # all bits or none
        ("queen_before", "i8", 2),
        # The search.
        *((name, "i8") for name in ("stop", "nodes", "node_limit", "noise", "shallow", "only", "best", "value")),
        ("searches", "i8"),
        ("evaluations", "i8", REMEMBERED),
        ("killers", "i8", (PLIES, 2)),
        ("moves", "i8", (PLIES, 320)),
        # The shortlist.
        ("shortlist_weights", "i2", (STAGES, SHORTLIST_ROWS)),
        ("total_traits", "i8"),
        ("trait_squares", "i8", MOST_TRAITS),
        ("trait_rows", "u2", MOST_TRAITS),
        ("trait_weights", "i2", MOST_TRAITS),
        ("promise", "i2", (STAGES, 64)),
    ],
    align=True,
)
WORK = numba.from_dtype(LAYOUT)
