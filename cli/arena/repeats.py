"""Counting distinct games, at eight bytes a game."""

from array import array


class Repeats:
    def __init__(self) -> None:
        self._seen = array("Q")

    def add(self, identity: bytes) -> None:
        if identity:
            self._seen.append(int.from_bytes(identity[:8]))

    @property
    def count(self) -> int:
        import numpy as np

        ordered = np.sort(np.frombuffer(self._seen, np.uint64))
        return int(np.count_nonzero(ordered[1:] == ordered[:-1]))
