"""What a game offers so that a review can say why an action was a fault."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic

from kifu.core.actions import Action
from kifu.core.game import S

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


class Reasons(ABC, Generic[S]):
    @abstractmethod
    def why_worse(self, state: S, played: Sequence[Action], better: Sequence[Action]) -> str | None:
        """How the first action of one line from `state` falls short of the other's, if the positions show it.

        The words follow "It", as in "lets Black take d4". Each line goes on as the engine expects, but may be short.
        """


def in_words(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else str(count)


def spelt(line: Sequence[Action]) -> str:
    return " ".join(map(str, line))
