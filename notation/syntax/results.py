"""How results and scores are written.
How people write a bye.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from kifu.core.messages import counted, quoted
from kifu.core.options import with_decimal_point
from kifu.notation.syntax.normalization import normalize_text

UNFINISHED = "*"
_SHARES = str.maketrans({"½": "1/2", "=": "1/2", "⅓": "1/3", "¼": "1/4", "⅕": "1/5", "⅙": "1/6", ":": "-"})
_BY_FORFEIT = r"\(?(?:ff?|forfeit|forfait|no-show|不戦勝|不戦敗)\)?"
_FORFEITS = {
    rf"1f?[-:](?:f|0{_BY_FORFEIT})": "+-",
    rf"0?f[-:]1|(?:0?f|0)[-:]1{_BY_FORFEIT}": "-+",
    rf"0?f[-:]0?f|0[-:]0{_BY_FORFEIT}|doubleforfeit|両者不戦敗": "-/-",
}
_NUMBER = r"-?(?:[0-9]{1,9}(?:\.[0-9]{1,9})?|\.5)"


class ClaimedResult(NamedTuple):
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
        return "-".join(["0"] * seats) if self.all_forfeit else format_result(self.winners, seats)


def format_result(winners: Sequence[int], seats: int) -> str:
    if not winners:
        return UNFINISHED
    share = "1" if len(winners) == 1 else f"1/{len(winners)}"
    return "-".join([share if seat in winners else "0" for seat in range(seats)])


@lru_cache(maxsize=256)
def read_claim(text: str, seats: int) -> ClaimedResult:
    """Raises ValueError."""
    compact = "".join(normalize_text(text).lower().split())
    compact = next((signs for pattern, signs in _FORFEITS.items() if re.fullmatch(pattern, compact)), compact)
    signs = re.fullmatch(r"(?!\+.?\+|-+$)([-+])[-:/]?([-+])", compact)
    if signs and seats == 2:
        return ClaimedResult(_seats_with("+", signs.groups()), _seats_with("-", signs.groups()))
    shares = shares_in(text)
    if shares == [UNFINISHED]:
        return ClaimedResult()
    if shares == ["0"] * seats:
        return ClaimedResult(forfeits=tuple(range(seats)))
    if shares == ["1/2"] and seats == 2:
        return ClaimedResult((0, 1))
    if sorted(shares) == ["0", "1/2"] and seats == 2:
        return ClaimedResult((0, 1), (shares.index("0"),))
    winners = tuple(seat for seat, share in enumerate(shares) if share != "0")
    if "-".join(shares) != format_result(winners, seats):
        examples = f"{format_result([0], seats)}, {format_result([0, 1], seats)} or *"
        rule = "it gives each seat a share of the win, and the winners' shares are equal and sum to 1"
        raise ValueError(f"{quoted(text)} is not a result for {counted(seats, 'seat')}: {rule}, as in {examples}")
    return ClaimedResult(winners)


def shares_in(text: str) -> list[str]:
    """The parts of a written result, with every half as 1/2."""
    parts = "".join(normalize_text(text).translate(_SHARES).split()).split("-")
    return ["1/2" if re.fullmatch("0?[.,]50?", part) else part for part in parts]


def _seats_with(sign: str, signs: Sequence[str]) -> tuple[int, ...]:
    return tuple(seat for seat, own in enumerate(signs) if own == sign)


def format_scores(scores: Sequence[float]) -> str:
    return "-".join(str(plain_number(score)) for score in scores)


def read_scores(text: str, seats: int) -> tuple[float, ...]:
    """Raises ValueError."""
    numbers = with_decimal_point("".join(normalize_text(text).split()))
    if found := re.fullmatch("[-:]".join([f"({_NUMBER})"] * seats), numbers):
        return tuple([plain_number(float(score)) for score in found.groups()])
    example = "41-38" if seats == 2 else "-".join("312021"[:seats])
    raise ValueError(
        f"{quoted(text)} is not a score for {counted(seats, 'seat')}; write one number each, as in {example}"
    )


def plain_number(value: float) -> float:
    """3.0 is written 3."""
    return int(value) if value == int(value) else value


# What kifu itself writes: as Termination, and in a spreadsheet as the opponent.
BYE, HALF_POINT_BYE, ZERO_POINT_BYE, WITHDRAWN = "bye", "half-point bye", "zero-point bye", "withdrawn"
FULL_POINT_BYE = "full-point bye"
NO_OPPONENT = "BYE"
_BYE = r"bye|spielfrei|freilos|exempt(?:e|é|ée)?"
# These mean a bye only where they stand alone. Between two players, 不戦勝 is a win by forfeit.
_OTHER_BYE = r"free|rest|sits? out|sitting out|repos|不戦勝ち?|不戦|お?休み|抜け?番|空き番?|バイ"
_NOBODY = r"none|nobody|no one|no opponent|n/a|not paired|unpaired|personne|aucun|(?:対戦)?(?:相手)?(?:なし|無し)"
_ABSENT = r"absente?|欠席|欠場|不戦敗"
_WORTH = {0.5: r"half|demi|½|1/2|0[.,]5", 0.0: r"zero|\b0\b", 1.0: r"full|\b1\b"}
_POINTS = rf"(?:{'|'.join(_WORTH.values())})(?:[- ]?(?:points?|pt))?"
_A_BYE = rf"\W*?(?:{_POINTS}[- ]?)?(?:{_BYE}|{_OTHER_BYE})(?:[ (]+{_POINTS})?\W*+"
_MENTION = rf"\b(?:{_BYE})\b"
_TERMINATIONS = {1.0: FULL_POINT_BYE, 0.5: HALF_POINT_BYE, 0.0: ZERO_POINT_BYE}


class Bye(NamedTuple):
    seat: int | None  # of the player who has it, if one is named
    points: float | None  # if the Termination or the word in the opponent's place says
    withdraws: bool = False


@lru_cache(maxsize=16)  # each name of a record is asked about more than once
def is_no_opponent(name: str | None) -> bool:
    return is_bye_word(name) or _says(rf"\W*+(?:{_NOBODY}|{_ABSENT})\W*+", name)


def is_bye_word(text: str | None) -> bool:
    return _says(_A_BYE, text)


def may_mean_absence(text: str | None) -> bool:
    """休み is said both of the player who is left over and of one who did not come."""
    return _says(r"\W*お?休み\W*", text)


def is_vacant(name: str | None) -> bool:
    """Whether a player's place is empty, or has only dashes in it."""
    return not normalize_text(name or "").strip("-")


def mentions_bye(termination: str | None) -> bool:
    return bool(termination and re.search(_MENTION, normalize_text(termination).lower()))


def is_withdrawal(termination: str | None) -> bool:
    return _says(f"{WITHDRAWN}|withdrew|棄権", termination)


def termination_for_bye(result: str) -> str | None:
    """The Termination that says the same as a word typed in place of a result."""
    if is_withdrawal(result):
        return WITHDRAWN
    if _says(_ABSENT, result):
        return ZERO_POINT_BYE
    if not (is_bye_word(result) or mentions_bye(result)):
        return None
    points = _points_in(result)
    if points is None:  # "requested bye" does not say what it is worth
        return FULL_POINT_BYE if is_bye_word(result) else result
    return _TERMINATIONS[points]


def bye_of(players: Sequence[str | None], termination: str | None) -> Bye | None:
    """For a record without actions. A bye has at most one player."""
    is_stated = mentions_bye(termination) or any(map(is_no_opponent, players))
    if not (is_stated or is_withdrawal(termination) or is_bye_word(termination)):
        return None
    present = [seat for seat, name in enumerate(players) if not (is_vacant(name) or is_no_opponent(name))]
    if len(present) > 1 or not (present or is_stated):
        return None
    seat = present[0] if present else None
    if is_withdrawal(termination):
        return Bye(seat, 0.0, withdraws=True) if present else None
    stated = [_points_in(text) for text in (termination, *players) if text and is_bye_word(text)]
    if termination and mentions_bye(termination):
        stated.insert(0, _points_in(termination))
    return Bye(seat, next((points for points in stated if points is not None), None))


def _points_in(text: str) -> float | None:
    words = normalize_text(text).lower()
    after = "" if is_bye_word(text) else ".{0,9}bye"  # in a longer remark, a number may be that of a round
    return next((worth for worth, pattern in _WORTH.items() if re.search(f"(?:{pattern}){after}", words)), None)


def _says(pattern: str, text: str | None) -> bool:
    return bool(text and len(text) < 100 and re.fullmatch(pattern, normalize_text(text).lower()))
