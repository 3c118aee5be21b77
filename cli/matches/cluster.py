"""Work spread over the machines of a Dask scheduler, with its results in order."""

import logging
import pickle
import socket
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from typing import Any, TypeVar

from kifu.cli.errors import CommandError
from kifu.cli.matches.built_in import full_version
from kifu.core.games import plugins

T = TypeVar("T")
R = TypeVar("R")
_TRIES = 5  # each survives three lost workers, which is as many as Dask allows


class Cluster:
    def __init__(self, address: str, note: Callable[[str], None]) -> None:
        self.address, self._note, self._mismatch = address, note, ""
        self._client = _connect(address)
        self._compare_versions()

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

    def _compare_versions(self) -> None:
        """Near versions of Dask often work together, so a mismatch stops nothing by itself."""
        with suppress(Exception):  # if the cluster is broken, the work will say so
            mismatch = version_mismatch(self._client.get_versions())
            if mismatch and not self._mismatch:
                self._mismatch = mismatch
                self._note(f"warning: {mismatch}")

    def _threads(self) -> int:
        return int(self._guarded(lambda: sum(self._client.nthreads().values())))

    def _room(self) -> int:
        if not (threads := self._threads()):
            self._note(f"Waiting for a worker to join {self.address}")
        return 4 * max(threads, 2)

    def _submit(self, work: Callable[[T], R], task: T) -> Any:
        # Dask would take two equal calls for one, and take a named tuple apart.
        return self._guarded(lambda: self._client.submit(_Call(work, task), pure=False))

    def _result(self, work: Callable[[T], R], task: T, future: Any) -> R:
        from distributed import KilledWorker

        for _ in range(_TRIES):
            try:
                result: R = self._guarded(partial(self._awaited, future))
                return result
            except KilledWorker:
                future = self._submit(work, task)
        raise self._failure("one game has killed every worker that took it")

    def _awaited(self, future: Any) -> Any:
        """A worker may die of a task from another version of Dask, and nobody would ever answer."""
        while self._mismatch and not future.done():
            with suppress(TimeoutError):
                return future.result(timeout=1)
            if not self._threads():
                raise self._failure("the cluster has no worker left")
        return future.result()

    def _guarded(self, call: Callable[[], Any]) -> Any:
        from distributed import KilledWorker

        try:
            return call()
        except (CommandError, KilledWorker, plugins.PluginError):
            raise
        except (OSError, CancelledError):
            raise self._failure(f"the scheduler at {self.address} is lost") from None
        except Exception as error:
            self._compare_versions()  # a worker may have joined since
            guess = "" if self._mismatch else ", and may lack this version of kifu on some machine"
            raise self._failure(f"the cluster failed{guess}: {error}") from None

    def _failure(self, what: str) -> CommandError:
        return CommandError(f"{what}; {self._mismatch}" if self._mismatch else what)


def version_mismatch(versions: Mapping[str, Any]) -> str:
    """From what `Client.get_versions` gives. Empty if all agree."""

    def described(machine: Mapping[str, Any]) -> str:
        packages = machine["packages"]
        python = ".".join(packages["python"].split(".")[:2])
        return f"Dask {packages['distributed']} on Python {python}"

    ours = described(versions["client"])
    others = [("the scheduler", versions["scheduler"]), *(("a worker", each) for each in versions["workers"].values())]
    for who, machine in others:
        if described(machine) != ours:
            return f"Dask's versions differ: {who} has {described(machine)}, and this machine has {ours}"
    return ""


def _connect(address: str) -> Any:
    try:
        from distributed import Client
        from distributed.versions import VersionMismatchWarning
    except ImportError:
        raise CommandError('--cluster needs Dask; in a clone of kifu, run: pip install ".[cluster]"') from None

    class Connection(Client):
        def __del__(self) -> None:
            """Dask's own waits 20 s for a connection that failed halfway. We close the others ourselves."""

    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    warnings.simplefilter("ignore", VersionMismatchWarning)
    try:
        return Connection(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, RuntimeError) as error:
        raise CommandError(f"there is no Dask scheduler at {address}: {error}") from None
    except Exception as error:
        fault = f"the scheduler at {address} does not answer as this machine's Dask {version('distributed')} expects"
        raise CommandError(f"{fault}, so Dask's versions probably differ: {error}") from None


class _Call:
    """It brings the plug-ins along, and is unpacked only once they are loaded."""

    def __init__(self, work: Callable[[Any], Any], task: Any) -> None:
        self.packed, self.plugins, self.version = pickle.dumps((work, task)), plugins.sources(), full_version()

    def __call__(self) -> Any:
        if (theirs := full_version()) != self.version:
            raise CommandError(f"a worker has kifu {theirs}, and would not play as {self.version} does")
        try:
            with plugins.blaming():
                plugins.adopt(self.plugins)
                work, task = pickle.loads(self.packed)
                return work(task)
        except OSError as error:  # the client could not tell it from a broken connection
            raise CommandError(f"a game failed on the worker {socket.gethostname()}: {error}") from None
