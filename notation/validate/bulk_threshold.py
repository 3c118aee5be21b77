"""When the lane opens. Until then nothing of it is loaded."""

from typing import TYPE_CHECKING

from kifu.notation.validate.header import DefaultRules

if TYPE_CHECKING:
    from kifu.notation.validate.bulk import BulkValidator, BulkVerdict

# Characters: about 8,000 games. The ordinary path takes a little longer over them than the kernel takes to compile.
WORTHWHILE = 2_500_000


class BulkThreshold:
    def __init__(self, defaults: DefaultRules, known_size: int) -> None:
        self._defaults = defaults
        self._known_to_come = known_size
        self._since_pause = 0
        self._lane: BulkValidator | None = None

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
            from kifu.notation.validate.bulk import suitable_share

            if expected * suitable_share(text, self._defaults) >= WORTHWHILE:
                from kifu.notation.validate.bulk import BulkValidator

                self._lane = BulkValidator(self._defaults)

    def clear(self, text: str, at: int) -> "tuple[list[BulkVerdict], int]":
        return self._lane.clear(text, at) if self._lane else ([], at)
