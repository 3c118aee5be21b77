"""One game's clocks, and what each of its decisions took.
What tells one engine from another, as the version number does not.
Word of the engine's compilation, for whoever has to wait for it.
The built-in players, ready to play at full speed.
Compiling the engine while a person thinks. A process does it, since a thread inside LLVM could not be ended.
"""

import gc
import hashlib
import logging
import multiprocessing
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Self

import kifu.core
from kifu.cli.matches.specs import PlayerSpec
from kifu.core.actions import Action
from kifu.core.engine.players import Forfeit, LevelPlayer, Player, RandomPlayer, SearchPlayer
from kifu.core.engine.registry import default_budget, has_compiled_search, load_compiled_search, searcher_for
from kifu.core.engine.searcher import Budget, Limits, Searcher, SearchResult
from kifu.core.game import AnyGame
from kifu.core.games.registry import BUILT_IN_GAMES, find_game, make_game
from kifu.notation.write.annotations import Evaluation, decision_comment


class Timekeeper:
    def __init__(self, specs: Sequence[PlayerSpec], grace: float | None = None, *, takes_notes: bool = False) -> None:
        """`specs` are by seat. The grace is for a whole game, or a player could take it anew for every decision."""
        self.clocks = [spec.clock.at_start() if spec.clock else None for spec in specs]
        self._grace_left = [grace or 0.0] * len(specs)
        self.takes_notes = takes_notes
        self.notes: dict[int, str] = {}  # by the action's index in the game

    def time_left(self, seat: int) -> float | None:
        """Until the seat forfeits, if it is on a clock."""
        clock = self.clocks[seat]
        return clock.left + self._grace_left[seat] if clock else None

    def charge(self, seat: int, index: int, seconds: float, evaluation: Evaluation) -> None:
        """Raises Forfeit."""
        if clock := self.clocks[seat]:
            if seconds > clock.left + self._grace_left[seat]:
                raise Forfeit("time forfeit", f"it took {seconds:.3f} s with {clock.left:.3f} s on its clock")
            self._grace_left[seat] -= max(0.0, seconds - clock.left)
            self.clocks[seat] = clock = clock.after(seconds)
        if self.takes_notes:
            self.notes[index] = decision_comment(seconds, clock.left if clock else None, evaluation)


# All that decides a built-in player's actions, within the core.
_PARTS = ("engine/**/*.py", "engine/weights/*.json", "engine/weights/*.npz", "games/**/*.py", "seeds.py")


@cache
def engine_identity(core: Path = Path(kifu.core.__file__).parent) -> str:
    """A hash of the code and the weights, the same wherever and however they were checked out."""
    files = {path.relative_to(core).as_posix(): path for part in _PARTS for path in core.glob(part)}
    digest = hashlib.blake2b(digest_size=6)
    for name, path in sorted(files.items()):
        if "/." not in name:  # editors and file servers leave hidden twins
            digest.update(f"{name}\0".encode() + path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


@cache
def full_version() -> str:
    from importlib.metadata import version  # slow to load, and most runs do without

    return f"{version('kifu')}+{engine_identity()}"


Watcher = Callable[[int, int], None]  # takes how many parts are ready, and of how many
watchers: list[Watcher] = []


@contextmanager
def reporting() -> Iterator[Watcher]:
    """Yields what to call before a part is compiled. The first call says in a line why there is a wait."""
    total = 0

    def tell(ready: int, parts: int) -> None:
        nonlocal total
        speaks = multiprocessing.current_process().name in ("MainProcess", "SpawnProcess-1")  # one worker for all
        if speaks and not total:
            logging.getLogger("kifu").warning("Compiling the engine for this machine. Only the first run waits.")
        total = parts
        for watcher in watchers:
            watcher(ready, parts)

    yield tell
    if total:
        tell(total, total)


_log = logging.getLogger("kifu")  # which, unless someone sets it up, writes to standard error in any process
_warm: set[type] = set()


@cache
def announce_search(kind: type[AnyGame]) -> None:
    """Once, in the process that the user started."""
    if kind not in BUILT_IN_GAMES:
        _log.warning("%s has no compiled engine, so it gets the generic search, which is far weaker.", kind.name)


def is_ready(game: AnyGame) -> bool:
    return type(game) in _warm or not has_compiled_search(game)


def load_engine(game: AnyGame) -> None:
    """Loads the game's kernel before any clock runs, and says so if it has to be compiled first."""
    if is_ready(game):
        return
    with reporting() as tell:
        load_compiled_search(game, tell)
    searcher_for(game)
    _warm.add(type(game))
    gc.freeze()  # a collection that went through numba's objects would overrun a short clock
    gc.set_threshold(20_000)  # a game keeps all its states, and going through them again and again cost a tenth


def budget_of(spec: PlayerSpec, game: AnyGame, given: Budget | None) -> Budget:
    return Budget(depth=1) if spec.kind == "greedy" else spec.budget or given or default_budget(game)


def built_in(spec: PlayerSpec, game: AnyGame, budget: Budget | None, seed: int) -> Player:
    if spec.kind == "random":
        return RandomPlayer(game, seed)
    load_engine(game)
    if spec.level:
        return LevelPlayer(game, searcher_for(game), spec.level, seed, bids=spec.bids)
    return SearchPlayer(game, searcher_for(game), budget_of(spec, game, budget), seed, bids=spec.bids)


def choose_and_evaluate(player: Player, state: Any, history: Sequence[Action]) -> tuple[Action, Evaluation]:
    """Only a search has an evaluation."""
    if not isinstance(player, SearchPlayer):
        return player.choose(state, history), Evaluation()
    watched = _WatchedSearcher(player.searcher)
    twin = SearchPlayer(player.game, watched, player.budget, player.seed, bids=player.bids)
    return twin.choose(state, history), watched.evaluation


class _WatchedSearcher:
    def __init__(self, searcher: Searcher) -> None:
        self._searcher, self.evaluation = searcher, Evaluation()

    def deepen(self, state: Any, limits: Limits, seed: int, only: Action | None = None) -> Iterator[SearchResult]:
        for found in self._searcher.deepen(state, limits, seed, only):
            self.evaluation = Evaluation(found.depth, found.margin, found.shares)
            yield found

    def assess(self, state: Any) -> tuple[float, ...]:
        return self._searcher.assess(state)


class TimedPlayer:
    """A built-in player that is on a clock, or whose decisions are noted."""

    def __init__(
        self, spec: PlayerSpec, game: AnyGame, budget: Budget | None, seed: int, timekeeper: Timekeeper
    ) -> None:
        self.game, self.timekeeper = game, timekeeper
        self._player = built_in(spec, game, budget, seed)

    def choose(self, state: Any, history: Sequence[Action]) -> Action:
        seat, started = self.game.turn(state).seat or 0, time.monotonic()
        if clock := self.timekeeper.clocks[seat]:
            assert isinstance(self._player, SearchPlayer)
            self._player.budget = Budget(clock.allowance(self.game))
        action, evaluation = choose_and_evaluate(self._player, state, history)
        self.timekeeper.charge(seat, len(history), time.monotonic() - started, evaluation)
        return action


class BackgroundCompiler:
    """The process fills the cache on disk, from which this one then loads."""

    def __init__(self, game: AnyGame) -> None:
        self.game = game
        self._compiler: subprocess.Popen[str] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._compiler:
            with self._compiler:
                self._compiler.kill()

    def begin(self) -> None:
        if not (self._compiler or is_ready(self.game)):
            command = sys.executable, "-P", "-m", __name__, self.game.name
            self._compiler = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
            )

    def finish(self) -> None:
        """Only someone who has to wait is told why."""
        if self._compiler and self._compiler.stdout and self._compiler.poll() is None:
            for notice in self._compiler.stdout:
                logging.getLogger("kifu").warning(notice.rstrip())
        load_engine(self.game)


if __name__ == "__main__":
    logging.basicConfig(stream=sys.stdout, format="%(message)s")
    load_engine(make_game(find_game(sys.argv[1]), {}))
