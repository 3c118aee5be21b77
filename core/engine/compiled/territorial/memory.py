"""The layout of the engine's memory, and the numbering of its features.

Compiled code cannot allocate. So the weights, the rules and all scratch space are fields of one numpy record, which is
passed around as `memory`. evaluation.py and move_ordering.py explain the features.
"""

import numba
import numpy as np

MAX_PLIES = 66  # enough for a game in which a pass comes before every placement
MAX_MOVES = 320  # at most five kinds of piece on each square

ACCUMULATOR_SIZE, HIDDEN_SIZE = 96, 32  # neurons in the network's first and second layer
GAME_STEPS = 33  # a position has 0 to 32 placements left
PHASES, PLACEMENTS_PER_PHASE = 8, 4  # each phase of the game has its own weights for the second layer
COUNTS_PER_SIDE = 34
COUNTS = 2 * COUNTS_PER_SIDE + 2  # features that are numbers (the last two are rule options); all others are 0 or 1
SQUARE_STATES = 10
PATTERNS = 705  # combinations of the states of four neighbours, in any order, with at most two off the board
MAX_REGION_SIZE = 20  # larger regions and cuts count as this size
REGION_KINDS, CUT_KINDS = 20, 4
HANDS = 9 * 27  # 0 to 8 pawns, and 0 to 2 each of knights, bishops and rooks
DEADLINES = 15  # a queen that has a deadline can wait for 0 to 14 more placements

# Each feature is a row of the first layer's weights. The counts come first, and these are the other groups' first rows.
STEP_ROWS = COUNTS  # by placements left
HAND_ROWS = STEP_ROWS + GAME_STEPS  # by player and hand
REGION_ROWS = HAND_ROWS + 2 * HANDS  # by player, kind and size
CUT_ROWS = REGION_ROWS + 2 * REGION_KINDS * MAX_REGION_SIZE  # by player, kind and squares lost
KING_QUEEN_ROWS = CUT_ROWS + 2 * CUT_KINDS * MAX_REGION_SIZE  # by player and square
PIECE_ROWS = KING_QUEEN_ROWS + 2 * 64  # by square state and square
DEADLINE_ROWS = PIECE_ROWS + 6 * 64  # by player and the queen's deadline
DOUBLING_ROWS = DEADLINE_ROWS + 2 * DEADLINES  # by the value of the Doubling option
PATTERN_ROWS = DOUBLING_ROWS + 4  # by an empty square's pattern and access
FEATURES = PATTERN_ROWS + 8 * PATTERNS
MAX_ACTIVE_FEATURES = 96  # apart from the squares: at most two for each piece's region and cuts, and a few more

# Move ordering uses the same numbers for regions, cuts and patterns, and adds these groups.
APPROACH_ROWS = FEATURES  # squares that join a region in two placements, numbered like the regions
KIND_ROWS = APPROACH_ROWS + CUT_ROWS - REGION_ROWS  # by size of the hand and kind of piece
MASK_ROWS = KIND_ROWS + 6 * 17  # the masks of `add_ordering_masks`
ORDERING_FEATURES = MASK_ROWS + 32
ORDERING_STAGES = 5  # sets of weights: one for each quarter of the game, and one for kings and queens
MAX_MASKS = 160

GAINS = 24  # larger gains are not told apart
EVALUATION_CACHE_SIZE = 1 << 15

LAYOUT = np.dtype(
    [
        # The network. The first layer's weights come first, where they start on a cache line.
        ("feature_weights", "i2", (FEATURES, ACCUMULATOR_SIZE)),
        ("hidden_weights", "f4", (PHASES, ACCUMULATOR_SIZE, HIDDEN_SIZE)),
        ("hidden_biases", "f4", (GAME_STEPS, HIDDEN_SIZE)),
        ("output_weights", "f4", (GAME_STEPS, ACCUMULATOR_SIZE + HIDDEN_SIZE)),
        ("accumulator", "f4", ACCUMULATOR_SIZE),
        # By the colour to move: the squares of the position that was evaluated last, their rows, and the sum of those.
        ("square_sums", "i2", (2, ACCUMULATOR_SIZE)),
        *((name, "i2", (2, 64)) for name in ("last_states", "last_codes", "last_access", "square_rows")),
        ("last_king", "i8", 2),  # the mover's king as a bitboard, which sets the symmetry
        *((name, "u2", 64) for name in ("added_rows", "removed_rows")),
        # The features of the position that was last given to `extract_features`.
        ("square_states", "i2", 64),
        ("neighbour_codes", "u2", 64),
        ("access", "i2", 64),
        ("active_features", "u2", MAX_ACTIVE_FEATURES),
        ("counts", "i2", COUNTS),
        ("active_count", "i8"),
        ("state_boards", "i8", 5),
        ("access_boards", "i8", 3),
        *((name, "i8", 2) for name in ("doubled", "queen_region", "uncuttable", "unclaimed")),  # bitboards, by player
        # Constant tables from evaluation.py.
        ("state_weights", "i2", 5),
        ("access_weights", "i2", 3),
        ("pattern_rows", "u2", SQUARE_STATES**4),
        ("symmetries", "u1", (2, 64, 64)),
        # The rule options, named as in the class Territorial.
        *((name, "i8") for name in ("diagonals", "through_empty", "king_squares")),
        *((name, "i8") for name in ("king_doubles", "queen_doubles")),  # all bits set for yes, 0 for no
        ("queen_before", "i8", 2),
        # The search.
        *((name, "i8") for name in ("stop", "nodes", "node_limit", "noise_seed", "is_shallow")),
        ("thread", "i8"),  # from 1 if several threads share the table, and otherwise 0
        ("root_move", "i8"),  # the only move to search at the root, or NO_MOVE for all
        *((name, "i8") for name in ("best_move", "best_value", "search_id")),
        ("reductions", "i8", MAX_MOVES),  # by a move's place in the order, in sixteenths of a ply
        ("evaluation_cache", "i8", EVALUATION_CACHE_SIZE),
        ("killers", "i8", (MAX_PLIES, 2)),
        ("moves", "i8", (MAX_PLIES, MAX_MOVES)),
        # A variant's rules, and its answers about the positions on the path from the root. See callbacks.py.
        *((name, "i8") for name in ("callback", "has_objections", "has_own_scores", "has_own_reach")),
        ("has_closed_squares", "i8"),
        ("closed_squares", "i8", (2, 6)),  # by colour and kind: where the variant seems never to allow a placement
        ("path", "i2", MAX_PLIES),
        ("asked_kinds", "i8", MAX_PLIES),  # a bit for each kind of piece whose legal squares are known
        ("legal_squares", "i8", (MAX_PLIES, 6)),
        # The last three placements. See last_moves.py.
        ("gaining", "i8", (2, GAINS)),  # bitboards of the squares that gain at least this many points
        ("losses", "i8", 64),  # what the opponent loses to a piece on each square
        # Move ordering.
        ("ordering_weights", "i2", (ORDERING_STAGES, ORDERING_FEATURES)),
        ("mask_count", "i8"),
        ("masks", "i8", MAX_MASKS),
        ("mask_rows", "u2", MAX_MASKS),
        ("mask_weights", "i2", MAX_MASKS),
        ("square_scores", "i2", (ORDERING_STAGES, 64)),
    ],
    align=True,
)
MEMORY = numba.from_dtype(LAYOUT)
