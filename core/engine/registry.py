"""Which search plays which game."""

import threading
from collections.abc import Callable
from functools import lru_cache

from kifu.core.abilities import Dice
from kifu.core.engine.alpha_beta import AlphaBetaSearch
from kifu.core.engine.monte_carlo import MonteCarloSearch, RaceEstimate
from kifu.core.engine.searcher import Budget, Searcher
from kifu.core.game import AnyGame
from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.core.games.race.base import RaceGame
from kifu.core.games.race.igel import Igel
from kifu.core.games.race.urigel import Urigel

_RACE_OPTIONS = {"Lanes", "Columns", "Pits", "HedgehogsHome"}
# A kernel repeats the rules of these very classes, and knows just these options. A subclass may have other rules.
_COMPILED: dict[type[AnyGame], set[str]] = {
    Territorial: {"Adjacency", "Link", "KingRule", "QueenRule", "Komi", "QueenBefore", "Doubling"},
    Igel: {*_RACE_OPTIONS, "Rules"},
    Urigel: {*_RACE_OPTIONS, "Cards", "Deal", "MaxBid", "Sixes", "Naming", "Bidding", "ChipReturn"},
}
_MODULES: dict[type[AnyGame], list[str]] = {
    Territorial: ["territorial.searcher"],
    Igel: ["race.searcher"],
    Urigel: ["race.searcher", "race.auctions"],
}


def has_compiled_search(game: AnyGame) -> bool:
    return type(game) in _COMPILED and game.options.keys() <= _COMPILED[type(game)]


def load_compiled_search(game: AnyGame, tell: Callable[[int, int], None] = lambda ready, parts: None) -> None:
    """Takes a second. If it has to be compiled, `tell` hears how many of its parts are ready, and of how many."""
    from kifu.core.engine.compiled.jit import import_kernels

    import_kernels([f"kifu.core.engine.compiled.{name}" for name in _MODULES[type(game)]], tell)


def new_searcher(game: AnyGame) -> Searcher:
    """The first call for a game with a kernel loads it, which takes a second, or compiles it."""
    if _suits_alpha_beta(game) and not has_compiled_search(game):
        return AlphaBetaSearch(game)
    if not has_compiled_search(game):
        return MonteCarloSearch(game, RaceEstimate(game) if isinstance(game, RaceGame) else None)
    load_compiled_search(game)
    if isinstance(game, Territorial):
        from kifu.core.engine.compiled.territorial.searcher import TerritorialSearch

        return TerritorialSearch(game)
    from kifu.core.engine.compiled.race.searcher import RaceSearch

    assert isinstance(game, RaceGame)
    return RaceSearch(game)


def _suits_alpha_beta(game: AnyGame) -> bool:
    return game.seats == 2 and not isinstance(game, Dice) and game.scores(game.start()) is not None


def searcher_for(game: AnyGame) -> Searcher:
    """Shared by all who play this game on this thread, one search at a time."""
    return _shared(game, threading.get_ident())


@lru_cache(maxsize=32)
def _shared(game: AnyGame, thread: int) -> Searcher:
    return new_searcher(game)


def default_budget(game: AnyGame) -> Budget:
    """A fraction of a second, counted in nodes so that it repeats."""
    if has_compiled_search(game):
        return Budget(nodes=20_000)
    # Random playouts say less for each node than a score or an estimate does.
    return Budget(nodes=1_000 if _suits_alpha_beta(game) or isinstance(game, RaceGame) else 5_000)
