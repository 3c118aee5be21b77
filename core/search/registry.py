"""Which search plays which game."""

import threading
from functools import lru_cache

from kifu.core.game import AnyGame
from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.core.games.race.machine import RaceGame
from kifu.core.search.budget import Budget
from kifu.core.search.generic import GenericSearch
from kifu.core.search.searcher import Searcher


def new_searcher(game: AnyGame) -> Searcher:
    """The first call for a game with a kernel loads it, which takes a second, or compiles it."""
    if isinstance(game, Territorial):
        from kifu.core.search.kernels.territorial.searcher import TerritorialSearch

        return TerritorialSearch(game)
    if isinstance(game, RaceGame):
        from kifu.core.search.kernels.race.searcher import RaceSearch

        return RaceSearch(game)
    return GenericSearch(game)


def searcher_for(game: AnyGame) -> Searcher:
    """Shared by all who play this game on this thread, one search at a time."""
    return _shared(game, threading.get_ident())


@lru_cache(maxsize=32)
def _shared(game: AnyGame, thread: int) -> Searcher:
    return new_searcher(game)


def has_kernel(game: AnyGame) -> bool:
    return isinstance(game, Territorial | RaceGame)


def usual_budget(game: AnyGame) -> Budget:
    """Some hundredths of a second, counted in nodes so that it repeats."""
    return Budget(nodes=20_000 if has_kernel(game) else 1_000)
