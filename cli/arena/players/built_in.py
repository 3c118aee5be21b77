"""The built-in players, ready to play at full speed."""

import gc
import multiprocessing

from kifu.cli.arena.players.specs import Spec
from kifu.cli.console import terminal
from kifu.core.game import AnyGame
from kifu.core.league.players import Player, RandomPlayer, SearchPlayer
from kifu.core.search.budget import Budget
from kifu.core.search.registry import has_kernel, searcher_for, usual_budget

_warm: set[type] = set()


def warm_up(game: AnyGame) -> None:
    """Loads the game's kernel before any clock runs, and says so if it has to be compiled first."""
    if type(game) in _warm or not has_kernel(game):
        return
    from numba.core import event

    told = multiprocessing.current_process().name not in ("MainProcess", "SpawnProcess-1")  # one worker speaks for all

    def tell_once(_: object) -> None:
        nonlocal told
        if not told:
            told = True
            terminal.tell("Compiling the engine for this machine. This takes up to a minute, once.\n")

    listener = type("Notice", (event.Listener,), {"on_start": staticmethod(tell_once), "on_end": lambda *_: None})
    with event.install_listener("numba:compile", listener()):
        searcher_for(game)
    _warm.add(type(game))
    gc.freeze()  # a collection that went through numba's objects would overrun a short clock


def budget_of(spec: Spec, game: AnyGame, given: Budget | None) -> Budget:
    return Budget(depth=1) if spec.kind == "greedy" else spec.budget or given or usual_budget(game)


def built_in(spec: Spec, game: AnyGame, budget: Budget | None, seed: int) -> Player:
    if spec.kind == "random":
        return RandomPlayer(game, seed)
    warm_up(game)
    return SearchPlayer(game, searcher_for(game), budget_of(spec, game, budget), seed, bids=spec.bids)
