"""The built-in players, ready to play at full speed."""

import gc
import logging
import multiprocessing
from functools import cache

from kifu.cli.arena.players.specs import Spec
from kifu.core.game import AnyGame
from kifu.core.games.registry import BUILT_IN_GAMES
from kifu.core.league.levels import LevelPlayer
from kifu.core.league.players import Player, RandomPlayer, SearchPlayer
from kifu.core.search.budget import Budget
from kifu.core.search.registry import has_kernel, searcher_for, usual_budget

_log = logging.getLogger("kifu")  # which, unless someone sets it up, writes to standard error in any process
_warm: set[type] = set()


@cache
def announce_search(kind: type[AnyGame]) -> None:
    """Once, in the process that the user started."""
    if kind not in BUILT_IN_GAMES:
        _log.warning("%s has no compiled engine, so it gets the generic search, which is far weaker.", kind.name)


def is_ready(game: AnyGame) -> bool:
    return type(game) in _warm or not has_kernel(game)


def warm_up(game: AnyGame) -> None:
    """Loads the game's kernel before any clock runs, and says so if it has to be compiled first."""
    if is_ready(game):
        return
    from kifu.core.search.kernels.jit import on_compiling

    def tell() -> None:
        if multiprocessing.current_process().name in ("MainProcess", "SpawnProcess-1"):  # one worker speaks for all
            _log.warning("Compiling the engine for this machine. This takes up to a minute, once.")

    with on_compiling(tell):
        searcher_for(game)
    _warm.add(type(game))
    gc.freeze()  # a collection that went through numba's objects would overrun a short clock


def budget_of(spec: Spec, game: AnyGame, given: Budget | None) -> Budget:
    return Budget(depth=1) if spec.kind == "greedy" else spec.budget or given or usual_budget(game)


def built_in(spec: Spec, game: AnyGame, budget: Budget | None, seed: int) -> Player:
    if spec.kind == "random":
        return RandomPlayer(game, seed)
    warm_up(game)
    if spec.level:
        return LevelPlayer(game, searcher_for(game), spec.level, seed, bids=spec.bids)
    return SearchPlayer(game, searcher_for(game), budget_of(spec, game, budget), seed, bids=spec.bids)
