"""Work spread over processes, with its results in order."""

import multiprocessing
import os
import queue
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import TypeVar

from kifu.core.games import plugins

T = TypeVar("T")
R = TypeVar("R")
_MOST_ON_WINDOWS = 61  # a pool there can wait for no more processes


def parallel_map(work: Callable[[T], R], tasks: Iterable[T], jobs: int) -> Generator[R, None, None]:
    """Looks only a few tasks ahead. A thread fetches them, so a result need not wait for a slow source."""
    if jobs == 1:
        yield from map(work, tasks)
        return
    if sys.platform == "win32":
        jobs = min(jobs, _MOST_ON_WINDOWS)
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker)
    ahead: queue.Queue[Future[R] | BaseException | None] = queue.Queue(4 * jobs)

    def submit_all() -> None:
        try:
            for task in tasks:
                ahead.put(pool.submit(_perform, work, task))
            ahead.put(None)
        except BaseException as error:
            ahead.put(error)

    threading.Thread(target=submit_all, daemon=True).start()
    try:
        while (item := ahead.get()) is not None:
            if isinstance(item, BaseException):
                raise item
            yield item.result()
    except BrokenProcessPool:
        raise OSError(0, "it was killed, or ran out of memory", "a worker process") from None
    except BaseException:
        for worker in multiprocessing.active_children():
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _perform(work: Callable[[T], R], task: T) -> R:
    with plugins.blaming():  # the traceback does not reach the parent
        return work(task)


def _start_worker() -> None:
    _follow_parent()
    with suppress(plugins.PluginError):  # it is raised again if a game is needed from there
        plugins.load_named()


def _follow_parent() -> None:
    """Ctrl-C is for the parent to handle, and a worker must not outlive it, however it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def wait_for_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait_for_parent, daemon=True).start()
