"""Chooses the search for a game.

Territorial, the races and most of their variants have compiled searches. A variant whose rules those cannot follow gets
the portable search with the built-in game's network. Any other game gets the portable search alone.
"""

import threading
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from kifu.core.engine import variants
from kifu.core.engine.pie_search import PieSearch
from kifu.core.engine.portable.evaluation import find_evaluation
from kifu.core.engine.portable.search import PortableSearch, default_nodes, solve
from kifu.core.engine.searcher import Budget, Searcher
from kifu.core.engine.variants import built_in_base, fits_network
from kifu.core.game import AnyGame
from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.core.games.pie import PieGame, without_pie
from kifu.core.games.race.base import RaceGame
from kifu.core.games.race.igel import Igel
from kifu.core.games.race.urigel import Urigel

_COMPILED_MODULES: dict[type[AnyGame] | None, list[str]] = {
    Territorial: ["territorial.searcher"],
    Igel: ["race.searcher"],
    Urigel: ["race.searcher", "race.auctions"],
}


def has_compiled_search(game: AnyGame) -> bool:
    """Returns whether a compiled search plays this game, with or without the pie rule."""
    return variants.has_compiled_search(without_pie(game))


def runs_without_python(game: AnyGame) -> bool:
    """Returns whether the game has a compiled search that never asks Python, and so can run in several threads."""
    base = without_pie(game)
    return has_compiled_search(base) and not (isinstance(base, Territorial) and _asks_rules(base))


def _asks_rules(game: Territorial) -> bool:
    return game.has_objections or game.has_own_scores or game.has_own_reach


def load_compiled_search(game: AnyGame, on_progress: Callable[[int, int], None] = lambda ready, parts: None) -> None:
    """Loads a game's compiled search, which takes about a second, or about ten if it must be compiled first.

    While it compiles, `on_progress` is called with the number of finished parts and the number of all parts.
    """
    from kifu.core.engine.compiled.jit import import_kernels

    modules = _COMPILED_MODULES[built_in_base(without_pie(game))]
    import_kernels([f"kifu.core.engine.compiled.{name}" for name in modules], on_progress)


def new_searcher(game: AnyGame) -> Searcher:
    """Returns a new searcher for the game. The first call for a compiled search loads or compiles it."""
    if isinstance(game, PieGame) and not find_solution(game):
        return PieSearch(game, new_searcher(game.base))
    if not fits_network(game):
        return PortableSearch(game)
    load_compiled_search(game)
    return _territorial_searcher(game) if isinstance(game, Territorial) else _race_searcher(game)


def _territorial_searcher(game: Territorial) -> Searcher:
    from kifu.core.engine.compiled.territorial.searcher import TerritorialSearch
    from kifu.core.engine.compiled.territorial.variant_searcher import TerritorialVariantSearch, portable_with_network

    if not has_compiled_search(game):
        return portable_with_network(game)
    return TerritorialVariantSearch(game) if _asks_rules(game) else TerritorialSearch(game)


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
    game = without_pie(game)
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
    """Returns the defaults of `balance`, which keep a row within a few minutes.

    A tenth of the usual budget is enough for a search with an evaluation. A proof needs all of it, and so do playouts:
    with a tenth, the first player of Hex on 5x5 won only 56% of the games.
    """
    budget, base = default_budget(game), without_pie(game)
    if find_solution(game) or not (fits_network(base) or find_evaluation(base)):
        return StudySize(50, budget)
    is_fast = (
        isinstance(base, Territorial) and has_compiled_search(base) and not (base.has_own_scores or base.has_own_reach)
    )
    return StudySize(200 if is_fast else 100, budget.scaled(0.1))
