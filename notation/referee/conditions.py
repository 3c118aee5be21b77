"""What a tag's value is asked to be: one value, any other, one in a range, or one of a pattern."""

import operator
import re
import unicodedata
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from kifu.core.options import with_decimal_point
from kifu.core.wording import quoted
from kifu.notation.syntax.folding import plain

EQUAL, UNEQUAL, LIKE = "=", "!=", "~"
_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
}
_CONDITION = re.compile(r"([^=<>~]+?)\s*(>=|<=|!=|[=<>~])(.*)", re.DOTALL)
_DATE = r"([0-9]{4})(?:[-./年]([0-9]{1,2}|\?\?)月?(?:[-./]?(?<![0-9])([0-9]{1,2}|\?\?)日?(?:[ t].*)?)?|年)?"


def comparable(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


class Condition(NamedTuple):
    name: str  # comparable
    sign: str
    value: str

    @property
    def is_range(self) -> bool:
        return self.sign in _ORDERS

    def fits_pattern(self, written: str) -> bool:
        return fnmatchcase(comparable(written), comparable(self.value))

    def takes_in_round(self, written: str) -> bool:
        """Round 1 takes in 1.1 and 1.2, but not 11.1."""
        wanted = self._parts(self.value)
        return bool(wanted) and self._parts(written)[: len(wanted)] == wanted

    def is_in_range(self, written: str) -> bool | None:
        """None if that cannot be told. A bound is as exact as it is written, so <=2026.04 takes all of April."""
        bound, parts = self._parts(self.value), self._parts(written)
        if not bound:
            return _ORDERS[self.sign](comparable(written), comparable(self.value))
        if not parts or (len(parts) < len(bound) and parts == bound[: len(parts)]):
            return None
        return _ORDERS[self.sign](parts[: len(bound)], bound)

    def _parts(self, text: str) -> list[float]:
        """Of a date, a round or a number, as far as they are known. Empty if it is no such thing."""
        text = comparable(plain(text))
        if self.name.endswith("date"):
            date = re.fullmatch(_DATE, text)
            known = " ".join(date.groups("?")).partition("?")[0] if date else ""
            return [float(part) for part in known.split()]
        if self.name in ("round", "board") and re.fullmatch(r"[0-9]+(?:\.[0-9]+)*", text):
            return [float(part) for part in text.split(".")]
        number = with_decimal_point(text.replace("1⁄2", "½"))
        return [float(number)] if re.fullmatch(r"[-+]?(?:[0-9]+|[0-9]*\.[0-9]+)", number) else []


def read_condition(text: str) -> Condition:
    """Raises ValueError."""
    found = _CONDITION.fullmatch(text)
    if not found or not found[1].strip():
        raise ValueError(f"{quoted(text)} is not a tag and its value; write Name=value, Name>=value or Name~pattern")
    condition = Condition(comparable(found[1]), found[2], found[3])
    if condition.is_range and not condition.value.strip():
        raise ValueError(f"{quoted(text)} has no bound after {condition.sign}")
    if condition.is_range and condition.name.endswith("date") and not re.fullmatch(_DATE, comparable(condition.value)):
        raise ValueError(f"{quoted(condition.value)} is not a date; write the year first, as in 2026.04 or 2026-04-30")
    return condition
