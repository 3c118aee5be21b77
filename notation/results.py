"""How results and scores are written."""

import re
from collections.abc import Sequence
from functools import lru_cache

from kifu.core.words import counted, quoted
from kifu.notation.folding import fold

UNFINISHED = "*"
_FRACTIONS = str.maketrans({"½": "1/2", "⅓": "1/3", "¼": "1/4", "⅕": "1/5", "⅙": "1/6"})
_NUMBER = r"-?[0-9]{1,9}(?:\.[0-9]{1,9})?"


def spell_result(winners: Sequence[int], seats: int) -> str:
    if not winners:
        return UNFINISHED
    share = "1" if len(winners) == 1 else f"1/{len(winners)}"
    return "-".join([share if seat in winners else "0" for seat in range(seats)])


@lru_cache(maxsize=256)
def read_result(text: str, seats: int) -> tuple[int, ...]:
    """The winners; none for `*`. Raises ValueError."""
    plain = "".join(fold(text).translate(_FRACTIONS).split())
    winners = tuple(seat for seat, share in enumerate(plain.split("-")) if share != "0" and plain != UNFINISHED)
    if plain != spell_result(winners, seats):
        examples = f"{spell_result([0], seats)}, {spell_result([0, 1], seats)} or *"
        rule = "it gives each seat a share of the win, and the winners' shares are equal and sum to 1"
        raise ValueError(f"{quoted(text)} is not a result for {counted(seats, 'seat')}: {rule}, as in {examples}")
    return winners


def spell_scores(scores: Sequence[float]) -> str:
    return "-".join(str(plain_number(score)) for score in scores)


def read_scores(text: str, seats: int) -> tuple[float, ...]:
    """Raises ValueError."""
    plain = "".join(fold(text).split()).replace("½", ".5")
    if found := re.fullmatch("-".join([f"({_NUMBER})"] * seats), plain):
        return tuple([plain_number(float(score)) for score in found.groups()])
    example = "41-38" if seats == 2 else "-".join("312021"[:seats])
    raise ValueError(
        f"{quoted(text)} is not a score for {counted(seats, 'seat')}; write one number each, as in {example}"
    )


def plain_number(value: float) -> float:
    """3.0 is written 3."""
    return int(value) if value == int(value) else value
