"""Compiling the engine while a person thinks. A process does it, since a thread inside LLVM could not be ended."""

import logging
import subprocess
import sys
from typing import Self

from kifu.cli.arena.players.built_in import is_ready, warm_up
from kifu.core.game import AnyGame
from kifu.core.games.registry import find_game, make_game


class Warming:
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
        warm_up(self.game)


if __name__ == "__main__":
    logging.basicConfig(stream=sys.stdout, format="%(message)s")
    warm_up(make_game(find_game(sys.argv[1]), {}))
