"""Chooses the search for a game.

Territorial, the races and most of their variants have compiled searches. A variant whose rules those cannot follow gets
the portable search with the built-in game's network. Any other game gets the portable search alone.
"""

import threading
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from kifu.core.abilities import Dice
from kifu.core.engine.portable.search import PortableSearch, default_nodes, solve
from kifu.core.engine.searcher import Budget, Searcher
from kifu.core.engine.variants import built_in_base, fits_network
from kifu.core.engine.variants import has_compiled_search as has_compiled_search
from kifu.core.game import AnyGame
from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.core.games.race.base import RaceGame
from kifu.core.games.race.igel import Igel
from kifu.core.games.race.urigel import Urigel

_COMPILED_MODULES: dict[type[AnyGame] | None, list[str]] = {
    Territorial: ["territorial.searcher"],
    Igel: ["race.searcher"],
    Urigel: ["race.searcher", "race.auctions"],
}


def load_compiled_search(game: AnyGame, on_progress: Callable[[int, int], None] = lambda ready, parts: None) -> None:
    """Loads a game's compiled search, which takes about a second, or about ten if it must be compiled first.

    While it compiles, `on_progress` is called with the number of finished parts and the number of all parts.
    """
    from kifu.core.engine.compiled.jit import import_kernels

    modules = _COMPILED_MODULES[built_in_base(game)]
    import_kernels([f"kifu.core.engine.compiled.{name}" for name in modules], on_progress)


def new_searcher(game: AnyGame) -> Searcher:
    """Returns a new searcher for the game. The first call for a compiled search loads or compiles it."""
    if not fits_network(game):
        return PortableSearch(game)
    load_compiled_search(game)
    return _territorial_searcher(game) if isinstance(game, Territorial) else _race_searcher(game)


def _territorial_searcher(game: Territorial) -> Searcher:
    from kifu.core.engine.compiled.territorial.searcher import TerritorialSearch
    from kifu.core.engine.compiled.territorial.variant_searcher import TerritorialVariantSearch, portable_with_network

    if not has_compiled_search(game):
        return portable_with_network(game)
    asks_rules = game.has_objections or game.has_own_scores or game.has_own_reach
    return TerritorialVariantSearch(game) if asks_rules else TerritorialSearch(game)


def _race_searcher(game: AnyGame) -> Searcher:
    from kifu.core.engine.compiled.race.searcher import RaceSearch, portable_with_network

    assert isinstance(game, RaceGame)
    return RaceSearch(game) if has_compiled_search(game) else portable_with_network(game)


def searcher_for(game: AnyGame) -> Searcher:
    """Returns the searcher that this thread shares for the game. It can run one search at a time."""
    return _cached_searcher(game, threading.get_ident())


@lru_cache(maxsize=32)
def _cached_searcher(game: AnyGame, thread: int) -> Searcher:
    return new_searcher(game)


def default_budget(game: AnyGame) -> Budget:
    """Returns a budget that takes a fraction of a second. It is counted in nodes, so that results are repeatable."""
    if has_compiled_search(game):
        return Budget(nodes=20_000)
    return Budget(nodes=1_000 if isinstance(game, RaceGame) else default_nodes(game))


@lru_cache(maxsize=64)
def find_solution(game: AnyGame) -> tuple[float, ...] | None:
    """Returns each seat's exact share from the start, if the default budget proves it."""
    return None if has_compiled_search(game) else solve(game, game.start(), default_budget(game))


class StudySize(NamedTuple):
    games: int  # in each row
    budget: Budget


def study_size(game: AnyGame) -> StudySize:
    """Returns the defaults of `balance`, which keep a row within about a minute.

    The budget is a tenth of the usual one, unless the usual one solves the game and so gives perfect play.
    """
    budget = default_budget(game)
    is_fast = has_compiled_search(game) and not isinstance(game, Dice)
    if isinstance(game, Territorial) and (game.has_own_scores or game.has_own_reach):
        is_fast = False
    return StudySize(200 if is_fast else 100, budget if find_solution(game) else budget.scaled(0.1))
