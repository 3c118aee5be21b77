"""Decides when an input is large enough for the bulk validator. Until then, none of its slow imports are made."""

from collections.abc import Sequence
from typing import Any

from kifu.notation.split.text import BulkValidate
from kifu.notation.validate.header import DefaultRules

# Characters, or about 8,000 games of Territorial or 1,000 races.
# The ordinary path takes a little longer over them than compiling does.
MIN_CHARACTERS = 2_500_000


class BulkThreshold:
    def __init__(self, defaults: DefaultRules, known_size: int) -> None:
        self._defaults = defaults
        self._known_to_come = known_size
        self._since_pause = 0
        self._validate: BulkValidate | None = None

    def watch(self, text: str) -> None:
        """Takes each chunk of the input as it is read, and an empty text whenever the input pauses.

        If the size is unknown, as much again is expected as has come so far. If the input pauses, the ordinary path is
        keeping up with it, and compiling would only cause a delay.
        """
        if self._validate:
            return
        self._since_pause = self._since_pause + len(text) if text else 0
        expected = max(self._known_to_come, self._since_pause)
        self._known_to_come -= len(text)
        if text and expected >= MIN_CHARACTERS:
            from kifu.notation.validate.bulk import BulkValidator, suitable_share

            if expected * suitable_share(text, self._defaults) >= MIN_CHARACTERS:
                self._validate = BulkValidator(self._defaults).validate

    def validate(self, text: str, at: int) -> tuple[Sequence[Any], int]:
        """Like `BulkValidator.validate`, but accepts nothing until the threshold has been reached."""
        return self._validate(text, at) if self._validate else ((), at)
