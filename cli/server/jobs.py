"""Runs searches in the background, a few at a time, so that no request waits for the engine."""

import logging
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context
from typing import Any

from werkzeug.exceptions import HTTPException, NotFound, TooManyRequests

from kifu.cli.errors import CommandError
from kifu.cli.matches.engine_loader import BackgroundCompiler, load_engine
from kifu.core.engine.registry import has_compiled_search
from kifu.core.engine.searcher import Budget, Limits
from kifu.core.game import AnyGame
from kifu.core.games.registry import BUILT_IN_GAMES, make_game
from kifu.core.messages import N_, Message, Text, _, render

SHORT_SEARCHES, LONG_SEARCHES = 2, 1  # how many run at once; a review must not keep an opponent from moving
MAX_UNFINISHED = 12
_MAX_REMEMBERED = 100
UNEXPECTED_ERROR = N_("Something went wrong. The terminal that runs kifu serve has the details.")
_PREPARING = Message(N_("The engine is getting ready. Only the first run takes long."))


class Stopped(Exception):
    """Ends the work of a job that has been stopped."""


class Job:
    """One piece of background work. The work reports its progress here, and asks whether it should stop."""

    def __init__(self) -> None:
        self.id = secrets.token_hex(8)
        self.finished = threading.Event()
        self.result: Any = None
        self.error: Text | None = None
        self.note: Text | None = None
        self.is_stopped = False
        self._progress: float | None = None
        self._stop_signal = Limits(Budget())

    def report(self, done: float, total: float, note: Text | None = None) -> None:
        """Records the progress. Raises Stopped if the job has been stopped."""
        self._progress, self.note = done / total if total else None, note
        if self.is_stopped:
            raise Stopped

    def on_stop(self, callback: Callable[[], None]) -> None:
        """Registers a function, such as `limits.stop`, that interrupts the work."""
        self._stop_signal.on_stop(callback)

    def stop(self) -> None:
        if not self.finished.is_set():
            self.is_stopped = True
            self._stop_signal.stop()

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "finished": self.finished.is_set(),
            "stopped": self.is_stopped,
            "progress": self._progress,
            "note": self.note and render(self.note),
            "result": self.result,
            "error": self.error and render(self.error),
        }


class Jobs:
    """The server's background work. Its threads are reused, because each thread keeps its own searcher."""

    def __init__(self) -> None:
        self._short, self._long = ThreadPoolExecutor(SHORT_SEARCHES), ThreadPoolExecutor(LONG_SEARCHES)
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()
        self._compilers = ExitStack()
        self._engine_ready: dict[type[AnyGame], threading.Event] = {}
        self._is_closed = False

    def start(self, work: Callable[[Job], Any], *, engine: AnyGame | None = None, long: bool = False) -> Job:
        """Queues `work`, whose return value becomes the job's result. Raises TooManyRequests.

        The engine for the game `engine` is loaded first. Work that takes more than a second or two is `long`.
        """
        with self._lock:
            finished = [job.id for job in self._jobs.values() if job.finished.is_set()]
            if self._is_closed or len(self._jobs) - len(finished) >= MAX_UNFINISHED:
                raise TooManyRequests(_("The engine is busy. Try again in a moment."))
            for job_id in finished[:-_MAX_REMEMBERED]:
                del self._jobs[job_id]
            job = Job()
            self._jobs[job.id] = job
            # The copied context gives the work the language of the request.
            (self._long if long else self._short).submit(copy_context().run, self._run, job, work, engine)
        return job

    def find(self, job_id: str) -> Job:
        job = self._jobs.get(job_id)
        if job is None:
            raise NotFound(_("That search has ended. Start it again."))
        return job

    def prepare_engines(self) -> None:
        """Compiles and loads the engines in the background. Call it first, so that no request starts a process."""
        games = [game for game_class in BUILT_IN_GAMES if has_compiled_search(game := make_game(game_class, {}))]
        self._engine_ready = {type(game): threading.Event() for game in games}
        threading.Thread(target=self._compile, args=(games,), daemon=True).start()

    def close(self) -> None:
        """Stops all work, and waits until it has ended."""
        with self._lock:
            self._is_closed = True
            self._compilers.close()
        for job in self._jobs.values():
            job.stop()
        self._short.shutdown()
        self._long.shutdown()

    def _compile(self, games: list[AnyGame]) -> None:
        try:
            for game in games:
                with self._lock:
                    if self._is_closed:
                        return
                    compiler = self._compilers.enter_context(BackgroundCompiler(game))
                    compiler.begin()
                compiler.finish()
                self._engine_ready[type(game)].set()
        except Exception:
            if not self._is_closed:  # closing kills the compiler's process in the middle of its work
                raise
        finally:
            for ready in self._engine_ready.values():
                ready.set()

    def _run(self, job: Job, work: Callable[[Job], Any], engine: AnyGame | None) -> None:
        try:
            if engine:
                ready = self._engine_ready.get(type(engine))
                while ready and not ready.wait(0.1):
                    job.report(0, 0, _PREPARING)
            job.report(0, 0)
            if engine:
                load_engine(engine)
            job.result = work(job)
        except Stopped:
            pass
        except CommandError as error:
            job.error = error.message
        except HTTPException as error:
            job.error = error.description
        except Exception:
            logging.getLogger("kifu").exception(_("A search failed."))
            job.error = Message(UNEXPECTED_ERROR)
        finally:
            job.finished.set()
