"""The options of a game: which values each one takes, and how those are spelled in tags."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from kifu.core.messages import ListOf, _, did_you_mean, quoted, render, sentences

_MAX_CHOICES = 12


class BadOption(ValueError):
    """An option has a value that it cannot take. The text is the option's name, followed by a sentence."""

    def __init__(self, option: str, reason: str) -> None:
        super().__init__(f"{option}: {reason}")
        self.option = option


class Option(NamedTuple):
    """One option of a game. Most are made with `choice` or `number`."""

    name: str
    default: str
    canonical: Callable[[str], str]  # returns the standard spelling of a value, or raises ValueError with a sentence
    choices: Sequence[str] = ()  # all of its values, if they are few enough for a menu

    def is_same_value(self, first: str, second: str) -> bool:
        """Returns whether two texts are valid spellings of the same value."""
        try:
            return self.canonical(first.strip()) == self.canonical(second.strip())
        except ValueError:
            return False


def canonical_values(schema: Sequence[Option], given: Mapping[str, str]) -> dict[str, str]:
    """Returns the value of every option, whether given or by default. Raises BadOption."""
    values = {}
    for option in schema:
        try:
            values[option.name] = (
                option.canonical(given[option.name].strip()) if option.name in given else option.default
            )
        except ValueError as error:
            raise BadOption(option.name, str(error)) from None
    return values


def choice(name: str, *values: str) -> Option:
    """Returns an option that takes one of several words in lower case. The first is the default."""

    def canonical(text: str) -> str:
        if text.lower() not in values:
            error = _("{value} is not one of {choices}.", value=quoted(text), choices=ListOf(values, "or"))
            raise ValueError(render(sentences(error, did_you_mean(text, values))))
        return text.lower()

    return Option(name, values[0], canonical, values)


def with_decimal_point(text: str) -> str:
    """Returns a number such as 1,5 or 1½ as 1.5."""
    return text.replace(",", ".").replace("½", ".5")


def whole_number(text: str, allowed: range) -> int:
    """Parses a whole number. Raises ValueError unless it is in the allowed range."""
    if re.fullmatch(r"[0-9]{1,9}", text) and int(text) in allowed:
        return int(text)
    value, low, high = quoted(text), allowed[0], allowed[-1]
    if low == high:
        raise ValueError(_("The value must be {number}, not {value}.", number=low, value=value))
    raise ValueError(_("{value} is not a whole number from {low} to {high}.", value=value, low=low, high=high))


def number(name: str, default: int, low: int, high: int) -> Option:
    """Returns an option that takes a whole number from `low` to `high` inclusive."""
    allowed = range(low, high + 1)
    choices = tuple(map(str, allowed)) if high - low < _MAX_CHOICES else ()
    return Option(name, str(default), lambda text: str(whole_number(text, allowed)), choices)
