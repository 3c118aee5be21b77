"""Work spread over the machines of a Dask scheduler, with its results in order."""

import logging
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from importlib.metadata import version
from typing import Any, TypeVar

from kifu.cli.status import Trouble
from kifu.core.games import plugins

T = TypeVar("T")
R = TypeVar("R")
_TRIES = 5  # each survives three lost workers, which is as many as Dask allows


class Cluster:
    def __init__(self, address: str, note: Callable[[str], None]) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise Trouble('--cluster needs Dask; in a clone of kifu, run: pip install ".[cluster]"') from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self.address, self._note = address, note
        try:
            self._client: Any = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise Trouble(f"there is no Dask scheduler at {address}: {error}") from None

    def __enter__(self) -> "Cluster":
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def in_order(self, work: Callable[[T], R], tasks: Iterable[T]) -> Iterator[R]:
        ahead: deque[tuple[T, Any]] = deque()
        room = self._room()
        for number, task in enumerate(tasks, 1):
            ahead.append((task, self._submit(work, task)))
            room = room if number % 50 else self._room()
            while len(ahead) >= room or (ahead and ahead[0][1].done()):
                yield self._result(work, *ahead.popleft())
        while ahead:
            yield self._result(work, *ahead.popleft())

    def _room(self) -> int:
        if not (threads := self._guarded(lambda: sum(self._client.nthreads().values()))):
            self._note(f"Waiting for a worker to join {self.address}")
        return int(4 * max(threads, 2))

    def _submit(self, work: Callable[[T], R], task: T) -> Any:
        # Dask would take two equal calls for one, and take a named tuple apart.
        return self._guarded(lambda: self._client.submit(_Call(work, task), pure=False))

    def _result(self, work: Callable[[T], R], task: T, future: Any) -> R:
        from distributed import KilledWorker

        for _ in range(_TRIES):
            try:
                result: R = self._guarded(future.result)
                return result
            except KilledWorker:
                future = self._submit(work, task)
        raise Trouble("one game has killed every worker that took it")

    def _guarded(self, call: Callable[[], Any]) -> Any:
        from distributed import KilledWorker

        try:
            return call()
        except (Trouble, KilledWorker, plugins.PluginError):
            raise
        except (OSError, CancelledError):
            raise Trouble(f"the scheduler at {self.address} is lost") from None
        except Exception as error:
            raise Trouble(f"the cluster failed, and may lack kifu on some machine: {error}") from None


class _Call:
    """It brings the plug-ins along, and is unpacked only once they are loaded."""

    def __init__(self, work: Callable[[Any], Any], task: Any) -> None:
        self.packed, self.plugins, self.version = pickle.dumps((work, task)), plugins.sources(), version("kifu")

    def __call__(self) -> Any:
        if (theirs := version("kifu")) != self.version:
            raise Trouble(f"a worker has kifu {theirs}, and would not play as {self.version} does")
        with plugins.blaming():
            plugins.adopt(self.plugins)
            work, task = pickle.loads(self.packed)
            return work(task)
