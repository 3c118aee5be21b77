"""How people write a bye."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from kifu.notation.syntax.folding import plain

# What kifu itself writes: as Termination, and in a spreadsheet as the opponent.
BYE, HALF_POINT_BYE, ZERO_POINT_BYE, WITHDRAWN = "bye", "half-point bye", "zero-point bye", "withdrawn"
NO_OPPONENT = "BYE"
_BYE = r"bye|spielfrei|freilos"
_NO_OPPONENT = rf"\W*+(?:{_BYE})\W*+"
_MENTION = rf"\b(?:{_BYE})\b"
_WORTH = {0.5: r"half|½|1/2|0[.,]5", 0.0: r"zero|\b0\b", 1.0: r"full|\b1\b"}


class Bye(NamedTuple):
    seat: int | None  # of the player who has it, if one is named
    points: float | None  # if the Termination says
    withdraws: bool = False


@lru_cache(maxsize=16)  # each name of a record is asked about more than once
def is_no_opponent(name: str | None) -> bool:
    return bool(name and re.fullmatch(_NO_OPPONENT, plain(name).lower()))


def mentions_bye(termination: str | None) -> bool:
    return bool(termination and re.search(_MENTION, plain(termination).lower()))


def is_withdrawal(termination: str | None) -> bool:
    return termination is not None and plain(termination).lower() in (WITHDRAWN, "withdrew", "棄権")


def bye_of(players: Sequence[str | None], termination: str | None) -> Bye | None:
    """For a record without actions. A bye has at most one player."""
    if not (mentions_bye(termination) or is_withdrawal(termination) or any(map(is_no_opponent, players))):
        return None
    present = [seat for seat, name in enumerate(players) if name and name != "-" and not is_no_opponent(name)]
    if len(present) > 1:
        return None
    seat = present[0] if present else None
    if is_withdrawal(termination):
        return Bye(seat, 0.0, withdraws=True) if present else None
    words = plain(termination or "").lower()
    points = next((worth for worth, pattern in _WORTH.items() if re.search(rf"(?:{pattern}).{{0,9}}bye", words)), None)
    return Bye(seat, points)
