"""Runs tasks on the workers of a Dask scheduler, and returns their results in order.

Every worker needs the same version of kifu, the same engine and the bots' programs. Plug-ins travel with each task.
"""

import logging
import pickle
import socket
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import Any, Self, TypeVar

from kifu.cli.errors import CommandError
from kifu.cli.matches.engine_identity import full_version
from kifu.core.games import plugins
from kifu.core.messages import N_, Message, _, sentences

T = TypeVar("T")
R = TypeVar("R")
_MAX_SUBMISSIONS = 5  # Dask gives up on a submission after it has lost three workers.


class Cluster:
    """A connection to a scheduler. Any failure of the cluster is raised as CommandError."""

    def __init__(self, address: str, notify: Callable[[str], None]) -> None:
        self._address, self._notify = address, notify
        self._version_mismatch = ""
        self._client = _connect(address)
        self._compare_versions()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self._client.close()

    def map(self, function: Callable[[T], R], tasks: Iterable[T]) -> Iterator[R]:
        """Yields the function's result for each task. Only a few tasks for each thread are submitted ahead."""
        pending: deque[tuple[_RemoteCall, Any]] = deque()
        for number, task in enumerate(tasks):
            if number % 50 == 0:  # Workers come and go.
                if not (threads := self._count_threads()):
                    self._notify(_("Waiting for a worker to join {address}.", address=self._address))
                max_pending = 4 * max(threads, 2)
            call = _RemoteCall(function, task)
            pending.append((call, self._submit(call)))
            while len(pending) >= max_pending or (pending and pending[0][1].done()):
                yield self._result(*pending.popleft())
        while pending:
            yield self._result(*pending.popleft())

    def _compare_versions(self) -> None:
        """Warns once if Dask's versions differ. That is no error, because close versions often work together."""
        with suppress(Exception):  # If the cluster is broken, the first task will report it.
            if not self._version_mismatch and (mismatch := version_mismatch(self._client.get_versions())):
                self._version_mismatch = mismatch
                self._notify(_("warning: {message}", message=mismatch))

    def _count_threads(self) -> int:
        with self._explaining_errors():
            return int(sum(self._client.nthreads().values()))

    def _submit(self, call: "_RemoteCall") -> Any:
        with self._explaining_errors():
            return self._client.submit(call, pure=False)  # Otherwise Dask would take two equal calls for one.

    def _result(self, call: "_RemoteCall", future: Any) -> Any:
        """Waits for a result, and submits the call again if its workers are lost."""
        from distributed import KilledWorker

        for _attempt in range(_MAX_SUBMISSIONS):
            with suppress(KilledWorker), self._explaining_errors():
                # A task from another version of Dask can kill every worker, and then no answer would ever come.
                while self._version_mismatch and not future.done():
                    with suppress(TimeoutError):
                        return future.result(timeout=1)
                    if not self._count_threads():
                        raise self._error(_("The cluster has no worker left."))
                return future.result()
            future = self._submit(call)
        raise self._error(_("One game has killed every worker that took it."))

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except (CommandError, KilledWorker, plugins.PluginError):
            raise
        except (OSError, CancelledError):
            raise self._error(_("The scheduler at {address} is lost.", address=self._address)) from None
        except Exception as error:
            self._compare_versions()  # A worker may have joined since the last comparison.
            guess = _("One of its machines may lack this version of kifu.")
            failure = _("The cluster failed: {error}.", error=error)
            raise CommandError(sentences(failure, self._version_mismatch or guess)) from None

    def _error(self, message: str) -> CommandError:
        return CommandError(sentences(message, self._version_mismatch))


def version_mismatch(versions: Mapping[str, Any]) -> str:
    """Describes the first difference in the result of `Client.get_versions`. The text is empty if there is none."""

    def describe(machine: Mapping[str, Any]) -> str:
        packages = machine["packages"]
        return f"Dask {packages['distributed']} (Python {'.'.join(packages['python'].split('.')[:2])})"

    ours = describe(versions["client"])
    if (theirs := describe(versions["scheduler"])) != ours:
        return _(
            "The versions differ: the scheduler has {theirs}, and this machine has {ours}.", theirs=theirs, ours=ours
        )
    for theirs in map(describe, versions["workers"].values()):
        if theirs != ours:
            return _(
                "The versions differ: a worker has {theirs}, and this machine has {ours}.", theirs=theirs, ours=ours
            )
    return ""


def _connect(address: str) -> Any:
    try:
        from distributed import Client
        from distributed.versions import VersionMismatchWarning
    except ImportError:
        raise CommandError(_('--cluster needs Dask. In a clone of kifu, run: pip install ".[cluster]"')) from None

    class ClientWithoutFinalizer(Client):
        def __del__(self) -> None:
            """Does nothing, because Dask's finalizer waits 20 s for a connection that failed halfway."""

    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    warnings.simplefilter("ignore", VersionMismatchWarning)
    try:
        return ClientWithoutFinalizer(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, RuntimeError) as error:
        message = _("There is no Dask scheduler at {address}: {error}.", address=address, error=error)
    except Exception as error:
        message = _(
            "The scheduler at {address} does not answer as Dask {version} expects, so the versions probably differ: "
            "{error}.",
            address=address,
            version=version("distributed"),
            error=error,
        )
    raise CommandError(message)


class _RemoteCall:
    """A function and its task, pickled by hand.

    The worker must load the plug-ins before it can unpickle their games, and Dask would take a named tuple apart.
    """

    def __init__(self, function: Callable[[Any], Any], task: Any) -> None:
        self.pickled = pickle.dumps((function, task))
        self.plugin_sources = plugins.loaded_sources()
        self.version = full_version()

    def __call__(self) -> Any:
        if full_version() != self.version:
            message = N_("A worker has kifu {theirs}, which would not play as {ours} does.")
            raise CommandError(Message(message, theirs=full_version(), ours=self.version))
        try:
            with plugins.reporting_plugin_errors():
                plugins.load_sources(self.plugin_sources)
                function, task = pickle.loads(self.pickled)
                return function(task)
        except OSError as error:  # The client could not tell this error from a broken connection.
            message = N_("A game failed on the worker {host}: {error}.")
            raise CommandError(Message(message, host=socket.gethostname(), error=str(error))) from None
