"""How long the board takes to answer a tap: early and late in a long race, and while the engine thinks or compiles.

    python -m benchmarks.server [PART...]

Each time is a whole request to `kifu serve` over loopback, with the save but without the browser's drawing.
"""

import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from http.client import HTTPConnection
from statistics import median, quantiles
from typing import Any
from urllib.parse import urlsplit

from benchmarks.measure import KIFU, check_target, prepare, run_parts

TARGET = 100  # milliseconds


class Client:
    def __init__(self, link: str) -> None:
        self.link, address = link, urlsplit(link)
        self._connection = HTTPConnection(address.netloc)
        secret = address.query.removeprefix("token=")
        self._headers = {"Authorization": f"token {secret}", "Content-Type": "application/json"}

    def ask(self, path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        self._connection.request("POST" if data else "GET", path, data, self._headers)
        response = self._connection.getresponse()
        answer = json.load(response)
        if response.status != 200:
            raise SystemExit(f"{path}: {answer}")
        return answer

    def new_game(self, game: str, seats: int = 2) -> str:
        return (
            "/api/games/" + self.ask("/api/games", {"game": game, "players": [{}] * seats, "manual_dice": True})["name"]
        )

    def run_hint(self, path: str) -> None:
        job = self.ask(f"{path}/hint", {})
        while not job["finished"]:
            time.sleep(0.1)
            job = self.ask(f"/api/jobs/{job['id']}")

    def time_taps(self, game: str, seats: int, goes_on: Callable[[int], bool] = lambda taps: True) -> list[float]:
        """Plays a random game between people, and returns the milliseconds of each tap."""
        path, rng, times = self.new_game(game, seats), random.Random(1), list[float]()
        state = self.ask(path)
        while not state["over"] and goes_on(len(times)):
            attempt = {"text": rng.choice(state["position"]["actions"])["text"]}
            started = time.perf_counter()
            state = self.ask(f"{path}/play", {"revision": state["revision"], "attempt": attempt})
            times.append(1000 * (time.perf_counter() - started))
        return times


@contextmanager
def serving(environment: Mapping[str, str] | None = None) -> Iterator[Client]:
    with tempfile.TemporaryDirectory() as folder:
        command = KIFU, "serve", folder, "--port", "0", "--no-browser"
        variables = {**os.environ, **(environment or {})}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=variables) as process:
            assert process.stdout
            try:
                yield Client(process.stdout.readline().strip())
            finally:
                process.send_signal(signal.SIGINT)


def report(what: str, times: list[float]) -> bool:
    print(f"       {what}: {len(times)} taps, median {median(times):.0f} ms, slowest {max(times):.0f} ms")
    return check_target(f"{what}, 95th percentile in ms", quantiles(times, n=20)[-1], at_most=TARGET)


def wait_for_engines(client: Client) -> None:
    for game in ("Territorial", "Urigel"):
        client.run_hint(client.new_game(game))


def idle() -> Iterator[bool]:
    with serving() as client:
        wait_for_engines(client)
        yield report("Territorial", client.time_taps("Territorial", 2))
        times = client.time_taps("Urigel", 6)
        yield report(f"the last 100 of {len(times)} taps in Urigel for 6", times[-100:])


def thinking() -> Iterator[bool]:
    """Keeps both of the server's threads for short searches busy. CheGo's search is pure Python."""

    def keep_searching(client: Client, game: str, done: threading.Event) -> None:
        path = client.new_game(game)
        while not done.is_set():
            client.run_hint(path)

    with serving() as client:
        wait_for_engines(client)
        for game in ("Territorial", "CheGo"):
            done = threading.Event()
            threads = [
                threading.Thread(target=keep_searching, args=(Client(client.link), game, done)) for _ in range(2)
            ]
            for thread in threads:
                thread.start()
            times = client.time_taps("Urigel", 4, lambda taps: taps < 150)
            done.set()
            for thread in threads:
                thread.join()
            yield report(f"Urigel during two searches of {game}", times)


def compiling() -> Iterator[bool]:
    """Taps from the server's start, with an empty cache, until the first engine is ready."""
    with tempfile.TemporaryDirectory() as cache, serving({"XDG_CACHE_HOME": cache, "NUMBA_CACHE_DIR": cache}) as client:
        other = Client(client.link)
        waiting = threading.Thread(target=other.run_hint, args=(other.new_game("Territorial"),))
        waiting.start()

        def pause(_taps: int) -> bool:
            waiting.join(0.1)
            return waiting.is_alive()

        yield report("Urigel while the engine compiles", client.time_taps("Urigel", 6, pause))
        waiting.join()


if __name__ == "__main__":
    prepare()
    print(f"load average {os.getloadavg()[0]:.1f}; other work on the machine adds to every time")
    sys.exit(not run_parts(idle, thinking, compiling))
