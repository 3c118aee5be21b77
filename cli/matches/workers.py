"""Runs tasks in a pool of worker processes, and returns their results in order."""

import multiprocessing
import os
import queue
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import TypeVar

from kifu.cli.errors import CommandError
from kifu.core.games import plugins
from kifu.core.languages import current_language, set_process_language
from kifu.core.messages import _

T = TypeVar("T")
R = TypeVar("R")
_MAX_WORKERS_ON_WINDOWS = 61  # ProcessPoolExecutor refuses more.
_WAIT_SECONDS = 0.1  # On Windows Ctrl-C does not end a wait, so each wait is short.


def parallel_map(function: Callable[[T], R], tasks: Iterable[T], jobs: int) -> Generator[R, None, None]:
    """Works like `map`, with `jobs` workers.

    Only a few tasks are taken ahead, so memory stays flat. A thread takes them, so that a finished result does not
    wait for a slow source of tasks, such as a pipe.
    """
    if jobs == 1:
        yield from map(function, tasks)
        return
    if sys.platform == "win32":
        jobs = min(jobs, _MAX_WORKERS_ON_WINDOWS)
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker, (current_language().code,))
    pending: queue.Queue[Future[R] | BaseException | None] = queue.Queue(4 * jobs)  # None marks the end.

    def submit_all() -> None:
        try:
            for task in tasks:
                pending.put(pool.submit(_run_task, function, task))
            pending.put(None)
        except BaseException as error:
            pending.put(error)

    threading.Thread(target=submit_all, daemon=True).start()
    try:
        while (item := _next_item(pending)) is not None:
            if isinstance(item, BaseException):
                raise item
            while not wait([item], _WAIT_SECONDS).done:
                pass
            yield item.result()
    except BrokenProcessPool:
        raise CommandError(_("A worker process was killed, or ran out of memory.")) from None
    except BaseException:
        for worker in multiprocessing.active_children():
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _next_item(items: queue.Queue[T]) -> T:
    while True:
        with suppress(queue.Empty):
            return items.get(timeout=_WAIT_SECONDS)


def _run_task(function: Callable[[T], R], task: T) -> R:
    with plugins.reporting_plugin_errors():  # This needs the traceback, which does not reach the main process.
        return function(task)


def _start_worker(language: str) -> None:
    set_process_language(language)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The main process handles Ctrl-C.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(plugins.PluginError):  # It is raised again if a task needs one of the plug-in's games.
        plugins.load_from_environment()


def _exit_with_parent() -> None:
    """Ends this worker when the main process ends, even if that is killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
