"""Recognising a game that was seen before, in a stream of any length."""

import hashlib
import sqlite3
import weakref

from kifu.core.events.results import Result


class SeenGames:
    """Memory stays flat: SQLite moves a database without a name to a temporary file when it outgrows its cache."""

    def __init__(self) -> None:
        self.count = 0
        self._seen = sqlite3.connect("", check_same_thread=False)
        self._seen.execute("CREATE TABLE seen (digest INTEGER PRIMARY KEY)")
        weakref.finalize(self, self._seen.close)

    def add(self, identity: bytes) -> bool:
        """Whether it was seen before. An empty identity never was."""
        if not identity:
            return False
        digest = int.from_bytes(hashlib.blake2b(identity, digest_size=8).digest(), signed=True)
        is_repeat = not self._seen.execute("INSERT OR IGNORE INTO seen VALUES (?)", (digest,)).rowcount
        self.count += is_repeat
        return is_repeat

    def add_game(self, result: Result, identity: bytes | None) -> bool:
        """Whether these players have played this very game before, so that it tells nothing new about them.

        Every forfeit is news: a bot that keeps crashing on its first move must not look better for it.
        """
        if not identity or result.forfeit is not None:
            return False
        return self.add(identity + ascii((result.players, result.winners)).encode())
