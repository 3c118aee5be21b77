"""Decides how much of a built-in game's engine a variant can keep. A variant is a subclass of that game.

A compiled search can follow the documented hooks, such as `objection` and `chips_returned`. A variant that overrides
any other rule gets the portable search, which calls its methods. That search still uses the network, unless the
variant has a board, a set of pieces or a goal that the network cannot judge.
"""

import random
import statistics
from functools import lru_cache

from kifu.core.game import AnyGame, score_lead
from kifu.core.games.chess_set.base import FULL_SET, Position
from kifu.core.games.chess_set.bitboards import SQUARES
from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.core.games.race.igel import Igel
from kifu.core.games.race.urigel import Urigel

MAX_EXTRA_CARDS = 21  # with the ten powers, they are the bits of a signed 32-bit integer

_RACE_OPTIONS = {"Lanes", "Columns", "Pits", "HedgehogsHome"}
# The options that each compiled search implements.
_COMPILED_OPTIONS: dict[type[AnyGame], set[str]] = {
    Territorial: {"Adjacency", "Link", "KingRule", "QueenRule", "Komi", "QueenBefore", "Doubling"},
    Igel: {*_RACE_OPTIONS, "Rules"},
    Urigel: {*_RACE_OPTIONS, "Cards", "Deal", "MaxBid", "Sixes", "Naming", "Bidding", "ChipReturn"},
}
# The members that say what happens in a game, besides the hooks that the compiled searches follow.
_RULES = {"turn", "legal", "play", "outcome"}
_TERRITORIAL_RULES = {*_RULES, "place", "pass_turn", "is_over", "legal_squares", "require_piece_and_room"}
_RACE_RULES = {
    *_RULES,
    "odds",
    "roll",
    "after_roll",
    "after_reaching_goal",
    "end_turn",
    "first_phase",
    "finished_seats",
}
_OWN_SEARCH_HOOKS = {"evaluate", "playout"}
_TRIAL_GAMES, _MAX_TRIAL_ACTIONS = 16, 200
_MIN_CORRELATION = 0.5
_MAX_SCALE = 2.5  # the network counts in usual points, so it cannot help if a point is worth much more or less


def built_in_base(game: AnyGame) -> type[AnyGame] | None:
    """Returns the game with a compiled search that this game is, or is a variant of."""
    return next((base for base in _COMPILED_OPTIONS if isinstance(game, base)), None)


def has_compiled_rules(game: AnyGame) -> bool:
    """Returns whether compiled code implements all of this game's rules. That is never assumed of a variant."""
    return type(game) in _COMPILED_OPTIONS and game.options.keys() <= _COMPILED_OPTIONS[type(game)]


@lru_cache(maxsize=64)
def has_compiled_search(game: AnyGame) -> bool:
    """Returns whether a compiled search can play this game by its own rules."""
    base = built_in_base(game)
    if base is None:
        return False
    # A variant's own options can take effect only through the members that it overrides.
    built_in_options = game.options.keys() & {option.name for option in base.schema}
    return built_in_options <= _COMPILED_OPTIONS[base] and not _overrides_rules(game, base) and fits_network(game)


@lru_cache(maxsize=64)
def fits_network(game: AnyGame) -> bool:
    """Returns whether the built-in game's network can judge this game, and the game has no evaluation itself."""
    base = built_in_base(game)
    if base is None or _overridden_members(game, base) & _OWN_SEARCH_HOOKS:
        return False
    if isinstance(game, Territorial):
        may_change_goal = game.has_own_scores or _overrides_rules(game, base)
        return fits_chess_set(game.start()) and (not may_change_goal or _has_similar_goal(game))
    return not isinstance(game, Urigel) or len(game.extra_cards) <= MAX_EXTRA_CARDS


def fits_chess_set(state: Position) -> bool:
    """Returns whether a Territorial position has the chess board, and at most 16 pieces and one queen on each side."""
    return len(state.cells) == len(SQUARES) and all(
        len(hand) + pieces.bit_count() <= len(FULL_SET) and hand.count("Q") + state.cells.count(queen) <= 1
        for hand, pieces, queen in zip(state.hands, state.pieces, "Qq", strict=True)
    )


def _overridden_members(game: AnyGame, base: type[AnyGame]) -> set[str]:
    classes = type(game).__mro__
    return {name for subclass in classes[: classes.index(base)] for name in vars(subclass)}


def _overrides_rules(game: AnyGame, base: type[AnyGame]) -> bool:
    members = _overridden_members(game, base)
    private_methods = {name for name in members if name.startswith("_") and callable(getattr(base, name, None))}
    rules = _TERRITORIAL_RULES if base is Territorial else _RACE_RULES
    return bool(members & rules) or any(not name.startswith("__") for name in private_methods)


def _has_similar_goal(game: Territorial) -> bool:
    """Returns whether, in random games, the higher score wins and the usual margin predicts the variant's.

    Otherwise, as when the smaller territory wins, the network and the move ordering would aim at the wrong goal.
    """
    rng, usual_margins, margins = random.Random(0), [], []
    for _trial in range(_TRIAL_GAMES):
        state = game.start()
        for _action in range(_MAX_TRIAL_ACTIONS):
            if not (legal := game.legal(state)):
                break
            state = game.play(state, rng.choice(legal))
        margin, outcome = score_lead(game, state, 0), game.outcome(state)
        if outcome and margin and outcome.winners != (int(margin < 0),):
            return False
        white, black = Territorial.scores(game, state)
        usual_margins.append(white - black)
        margins.append(margin)
    try:
        correlation = statistics.correlation(usual_margins, margins)
    except statistics.StatisticsError:  # one of the margins never varies
        return False
    scale = statistics.linear_regression(usual_margins, margins).slope
    return correlation >= _MIN_CORRELATION and 1 / _MAX_SCALE <= scale <= _MAX_SCALE
