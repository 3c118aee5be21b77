"""Reads and writes results, scores, forfeits and byes.

A result gives each seat its share of the win: 1-0, 1/2-1/2 or 0-0-1. `typed_results` turns other ways of stating a
result, such as the winner's name, into these.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from kifu.core.messages import ngettext, quoted
from kifu.core.options import with_decimal_point
from kifu.notation.syntax.normalization import normalize_text

UNFINISHED = "*"
_FRACTIONS = str.maketrans({"½": "1/2", "=": "1/2", "⅓": "1/3", "¼": "1/4", "⅕": "1/5", "⅙": "1/6", ":": "-"})
_BY_FORFEIT = r"\(?(?:ff?|forfeit|forfait|no-show|不戦勝|不戦敗)\)?"
# Each spelling of a no-show, such as 1-F, with the same result in plus and minus signs.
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
    def is_decided(self) -> bool:
        """Returns False for `*`, and True for every other result."""
        return bool(self.winners or self.forfeits)

    @property
    def all_forfeit(self) -> bool:
        return bool(self.forfeits) and not self.winners

    @property
    def unscored(self) -> tuple[int, ...]:
        """Returns the seats that get no points although the game counts as a draw."""
        return self.forfeits and tuple(seat for seat in self.forfeits if seat in self.winners)

    def format(self, seats: int) -> str:
        if self.unscored:
            return "-".join("0" if seat in self.unscored else "1/2" for seat in range(seats))
        return "-".join(["0"] * seats) if self.all_forfeit else format_result(self.winners, seats)


def format_result(winners: Sequence[int], seats: int) -> str:
    """Returns the result in which these seats share the win, or `*` if there are no winners."""
    if not winners:
        return UNFINISHED
    share = "1" if len(winners) == 1 else f"1/{len(winners)}"
    return "-".join([share if seat in winners else "0" for seat in range(seats)])


@lru_cache(maxsize=256)
def read_claimed_result(text: str, seats: int) -> ClaimedResult:
    """Reads a result such as 1-0, ½-½, +/- or 1-F. Raises ValueError."""
    compact = "".join(normalize_text(text).lower().split())
    compact = next((signs for pattern, signs in _FORFEITS.items() if re.fullmatch(pattern, compact)), compact)
    if seats == 2 and (signs := re.fullmatch(r"(?!\+.?\+|-+$)([-+])[-:/]?([-+])", compact)):
        winners = tuple(seat for seat, sign in enumerate(signs.groups()) if sign == "+")
        return ClaimedResult(winners, forfeits=tuple(seat for seat in (0, 1) if seat not in winners))
    shares = split_shares(text)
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
        message = ngettext(
            "{value} is not a result for {count} seat. Give each seat its share of the win, as in {win}, {draw} or *.",
            "{value} is not a result for {count} seats. Give each seat its share of the win, as in {win}, {draw} or *.",
            seats,
            value=quoted(text),
            win=format_result([0], seats),
            draw=format_result([0, 1], seats),
        )
        raise ValueError(message)
    return ClaimedResult(winners)


def split_shares(text: str) -> list[str]:
    """Splits a written result into the seats' shares, with every half written as 1/2."""
    parts = "".join(normalize_text(text).translate(_FRACTIONS).split()).split("-")
    return ["1/2" if re.fullmatch("0?[.,]50?", part) else part for part in parts]


def format_scores(scores: Sequence[float]) -> str:
    return "-".join(str(int_if_whole(score)) for score in scores)


@lru_cache(maxsize=1 << 12)
def read_scores(text: str, seats: int) -> tuple[float, ...]:
    """Reads one score for each seat, as in 41-38 or 31:36,5. Raises ValueError."""
    numbers = with_decimal_point("".join(normalize_text(text).split()))
    if match := re.fullmatch("[-:]".join([f"({_NUMBER})"] * seats), numbers):
        return tuple([int_if_whole(float(score)) for score in match.groups()])
    message = ngettext(
        "{value} is not a score for {count} seat. Write one number for each seat, as in {example}.",
        "{value} is not a score for {count} seats. Write one number for each seat, as in {example}.",
        seats,
        value=quoted(text),
        example="41-38" if seats == 2 else "-".join("312021"[:seats]),
    )
    raise ValueError(message)


def int_if_whole(value: float) -> float:
    """Returns a whole number as an int, so that 3.0 is written as 3."""
    return int(value) if value == int(value) else value


# kifu writes these as the Termination of a round without a game, and NO_OPPONENT in the opponent's cell.
BYE, HALF_POINT_BYE, ZERO_POINT_BYE, WITHDRAWN = "bye", "half-point bye", "zero-point bye", "withdrawn"
FULL_POINT_BYE = "full-point bye"
NO_OPPONENT = "BYE"
# The patterns below match what people write. These words mean a bye even inside a longer remark.
_BYE_WORDS = r"bye|spielfrei|freilos|exempt(?:e|é|ée)?"
# These mean a bye only where they stand alone. Between two players, 不戦勝 is a win by forfeit.
_LONE_BYE_WORDS = r"free|rest|sits? out|sitting out|repos|不戦勝ち?|不戦|お?休み|抜け?番|空き番?|バイ"
_NOBODY = r"none|nobody|no one|no opponent|n/a|not paired|unpaired|personne|aucun|(?:対戦)?(?:相手)?(?:なし|無し)"
_ABSENT = r"absente?|欠席|欠場|不戦敗"
_WITHDRAWAL = r"withdrawn|withdrew|棄権"
_POINT_WORDS = {0.5: r"half|demi|½|1/2|0[.,]5", 0.0: r"zero|\b0\b", 1.0: r"full|\b1\b"}
_POINTS = rf"(?:{'|'.join(_POINT_WORDS.values())})(?:[- ]?(?:points?|pt))?"
_BYE_WITH_POINTS = rf"\W*?(?:{_POINTS}[- ]?)?(?:{_BYE_WORDS}|{_LONE_BYE_WORDS})(?:[ (]+{_POINTS})?\W*+"
_TERMINATIONS = {1.0: FULL_POINT_BYE, 0.5: HALF_POINT_BYE, 0.0: ZERO_POINT_BYE}


class Bye(NamedTuple):
    """A round in which a player had no opponent."""

    seat: int | None  # None if the record names no player
    points: float | None  # None if neither the Termination nor the word in the opponent's place states them
    withdraws: bool = False


@lru_cache(maxsize=1 << 14)  # The validator asks about each name of an event many times.
def is_no_opponent(name: str | None) -> bool:
    """Returns whether a name is a word such as BYE, "nobody" or "absent"."""
    return is_bye_word(name) or _matches(rf"\W*+(?:{_NOBODY}|{_ABSENT})\W*+", name)


def is_bye_word(text: str | None) -> bool:
    """Returns whether the whole text is a word for a bye, with or without its points."""
    return _matches(_BYE_WITH_POINTS, text)


def may_mean_absence(text: str | None) -> bool:
    """Returns True for 休み, which is said both of the player who is left over and of one who did not come."""
    return _matches(r"\W*お?休み\W*", text)


def is_vacant(name: str | None) -> bool:
    """Returns whether a player's name is empty or consists of dashes."""
    return not normalize_text(name or "").strip("-")


def names_a_player(name: str | None) -> bool:
    return not (is_vacant(name) or is_no_opponent(name))


def mentions_bye(termination: str | None) -> bool:
    return bool(termination and re.search(rf"\b(?:{_BYE_WORDS})\b", normalize_text(termination).lower()))


def termination_for_bye(result: str) -> str | None:
    """Returns the Termination for a word such as "bye" or "absent" that was typed in place of a result."""
    if _matches(_WITHDRAWAL, result):
        return WITHDRAWN
    if _matches(_ABSENT, result):
        return ZERO_POINT_BYE
    if not (is_bye_word(result) or mentions_bye(result)):
        return None
    points = _stated_points(result)
    if points is None:  # A plain "bye" is worth a point, but a remark such as "requested bye" may not be.
        return FULL_POINT_BYE if is_bye_word(result) else result
    return _TERMINATIONS[points]


def find_bye(players: Sequence[str | None], termination: str | None) -> Bye | None:
    """Returns the bye that a record without moves describes, if any. A bye has at most one player."""
    is_stated = mentions_bye(termination) or any(map(is_no_opponent, players))
    withdraws = _matches(_WITHDRAWAL, termination)
    if not (is_stated or withdraws or is_bye_word(termination)):
        return None
    present = [seat for seat, name in enumerate(players) if names_a_player(name)]
    if len(present) > 1 or not (present or is_stated):
        return None
    if withdraws:
        return Bye(present[0], 0.0, withdraws=True) if present else None
    texts = [termination] if mentions_bye(termination) or is_bye_word(termination) else []
    stated = (_stated_points(text) for text in (*texts, *filter(is_bye_word, players)) if text)
    return Bye(present[0] if present else None, next((points for points in stated if points is not None), None))


def _stated_points(text: str) -> float | None:
    words = normalize_text(text).lower()
    suffix = "" if is_bye_word(text) else ".{0,9}bye"  # Elsewhere in a longer remark, a number may be that of a round.
    return next(
        (points for points, pattern in _POINT_WORDS.items() if re.search(f"(?:{pattern}){suffix}", words)), None
    )


def _matches(pattern: str, text: str | None) -> bool:
    return bool(text and len(text) < 100 and re.fullmatch(pattern, normalize_text(text).lower()))
