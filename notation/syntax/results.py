"""How results and scores are written."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from kifu.core.options import with_decimal_point
from kifu.core.wording import counted, quoted
from kifu.notation.syntax.folding import plain

UNFINISHED = "*"
_SHARES = str.maketrans({"½": "1/2", "=": "1/2", "⅓": "1/3", "¼": "1/4", "⅕": "1/5", "⅙": "1/6", ":": "-"})
_BY_FORFEIT = r"\(?(?:ff?|forfeit|forfait|no-show|不戦勝|不戦敗)\)?"
_FORFEITS = {
    rf"1f?[-:](?:f|0{_BY_FORFEIT})": "+-",
    rf"0?f[-:]1|(?:0?f|0)[-:]1{_BY_FORFEIT}": "-+",
    rf"0?f[-:]0?f|0[-:]0{_BY_FORFEIT}|doubleforfeit|両者不戦敗": "-/-",
}
_NUMBER = r"-?(?:[0-9]{1,9}(?:\.[0-9]{1,9})?|\.5)"


class Claim(NamedTuple):
    """What a written result says. With neither winners nor forfeits it is `*`.

    1/2-0 is a draw in which the second seat forfeits its half point.
    """

    winners: tuple[int, ...] = ()
    forfeits: tuple[int, ...] = ()

    @property
    def decides(self) -> bool:
        return bool(self.winners or self.forfeits)

    @property
    def all_forfeit(self) -> bool:
        return bool(self.forfeits) and not self.winners

    @property
    def unscored(self) -> tuple[int, ...]:
        """The seats that get nothing for a draw."""
        return tuple(seat for seat in self.forfeits if seat in self.winners)

    def spelt(self, seats: int) -> str:
        if self.unscored:
            return "-".join("0" if seat in self.unscored else "1/2" for seat in range(seats))
        return "-".join(["0"] * seats) if self.all_forfeit else spell_result(self.winners, seats)


def spell_result(winners: Sequence[int], seats: int) -> str:
    if not winners:
        return UNFINISHED
    share = "1" if len(winners) == 1 else f"1/{len(winners)}"
    return "-".join([share if seat in winners else "0" for seat in range(seats)])


@lru_cache(maxsize=256)
def read_claim(text: str, seats: int) -> Claim:
    """Raises ValueError."""
    compact = "".join(plain(text).lower().split())
    compact = next((signs for pattern, signs in _FORFEITS.items() if re.fullmatch(pattern, compact)), compact)
    signs = re.fullmatch(r"(?!\+.?\+|-+$)([-+])[-:/]?([-+])", compact)
    if signs and seats == 2:
        return Claim(_seats_with("+", signs.groups()), _seats_with("-", signs.groups()))
    shares = shares_in(text)
    if shares == [UNFINISHED]:
        return Claim()
    if shares == ["0"] * seats:
        return Claim(forfeits=tuple(range(seats)))
    if shares == ["1/2"] and seats == 2:
        return Claim((0, 1))
    if sorted(shares) == ["0", "1/2"] and seats == 2:
        return Claim((0, 1), (shares.index("0"),))
    winners = tuple(seat for seat, share in enumerate(shares) if share != "0")
    if "-".join(shares) != spell_result(winners, seats):
        examples = f"{spell_result([0], seats)}, {spell_result([0, 1], seats)} or *"
        rule = "it gives each seat a share of the win, and the winners' shares are equal and sum to 1"
        raise ValueError(f"{quoted(text)} is not a result for {counted(seats, 'seat')}: {rule}, as in {examples}")
    return Claim(winners)


def shares_in(text: str) -> list[str]:
    """The parts of a written result, with every half as 1/2."""
    parts = "".join(plain(text).translate(_SHARES).split()).split("-")
    return ["1/2" if re.fullmatch("0?[.,]50?", part) else part for part in parts]


def _seats_with(sign: str, signs: Sequence[str]) -> tuple[int, ...]:
    return tuple(seat for seat, own in enumerate(signs) if own == sign)


def spell_scores(scores: Sequence[float]) -> str:
    return "-".join(str(plain_number(score)) for score in scores)


def read_scores(text: str, seats: int) -> tuple[float, ...]:
    """Raises ValueError."""
    numbers = with_decimal_point("".join(plain(text).split()))
    if found := re.fullmatch("[-:]".join([f"({_NUMBER})"] * seats), numbers):
        return tuple([plain_number(float(score)) for score in found.groups()])
    example = "41-38" if seats == 2 else "-".join("312021"[:seats])
    raise ValueError(
        f"{quoted(text)} is not a score for {counted(seats, 'seat')}; write one number each, as in {example}"
    )


def plain_number(value: float) -> float:
    """3.0 is written 3."""
    return int(value) if value == int(value) else value
