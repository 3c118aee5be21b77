"""When the lane opens. Until then nothing of it is loaded."""

from typing import TYPE_CHECKING

from kifu.notation.referee.header import Defaults

if TYPE_CHECKING:
    from kifu.notation.referee.express.lane import Clearance, Lane

# Characters: about 8,000 games. The ordinary path takes a little longer over them than the kernel takes to compile.
WORTHWHILE = 2_500_000


class Gate:
    def __init__(self, defaults: Defaults, known_size: int) -> None:
        self._defaults = defaults
        self._known_to_come = known_size
        self._since_pause = 0
        self._lane: Lane | None = None

    def watch(self, text: str) -> None:
        """Gets the input as it is read, with an empty text for a pause.

        Where the size is not known, as much again is expected as has come. A source that pauses is being kept up
        with, and loading the kernel would only delay it.
        """
        if self._lane:
            return
        self._since_pause = self._since_pause + len(text) if text else 0
        expected = max(self._known_to_come, self._since_pause)
        self._known_to_come -= len(text)
        if text and expected >= WORTHWHILE:
            from kifu.notation.referee.express.shapes import suitable_share

            if expected * suitable_share(text, self._defaults) >= WORTHWHILE:
                from kifu.notation.referee.express.lane import Lane

                self._lane = Lane(self._defaults)

    def clear(self, text: str, at: int) -> "tuple[list[Clearance], int]":
        return self._lane.clear(text, at) if self._lane else ([], at)
