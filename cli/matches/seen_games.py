"""Recognises games that were seen before, in a stream of any length."""

import hashlib
import sqlite3
import weakref

from kifu.core.events.results import Result


class SeenGames:
    """A set of game fingerprints. `count` is the number of repeats so far."""

    def __init__(self) -> None:
        self.count = 0
        # Memory stays flat, because SQLite moves a nameless database to a temporary file when it outgrows its cache.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE seen (digest INTEGER PRIMARY KEY)")
        weakref.finalize(self, self._database.close)

    def add(self, fingerprint: bytes) -> bool:
        """Adds a fingerprint, and returns whether it was seen before. An empty one is never a repeat."""
        if not fingerprint:
            return False
        digest = int.from_bytes(hashlib.blake2b(fingerprint, digest_size=8).digest(), signed=True)
        is_repeat = not self._database.execute("INSERT OR IGNORE INTO seen VALUES (?)", (digest,)).rowcount
        self.count += is_repeat
        return is_repeat

    def add_game(self, result: Result, fingerprint: bytes | None) -> bool:
        """Adds a game, and returns whether the same players have played it before, so that it is no new evidence.

        A forfeit is never a repeat. Otherwise a bot that always crashes on its first move would lose only once.
        """
        if not fingerprint or result.forfeit is not None:
            return False
        return self.add(fingerprint + ascii((result.players, result.winners)).encode())
