"""Option schemas: which values a game takes, and their canonical spellings."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from kifu.core.messages import quoted, suggestion


class BadOption(ValueError):
    def __init__(self, option: str, reason: str) -> None:
        super().__init__(f"{option}: {reason}")
        self.option = option


class Option(NamedTuple):
    name: str
    default: str
    canonical: Callable[[str], str]  # raises ValueError with the reason

    def agree(self, first: str, second: str) -> bool:
        try:
            return self.canonical(first.strip()) == self.canonical(second.strip())
        except ValueError:
            return False


def canonical_values(schema: Sequence[Option], given: Mapping[str, str]) -> dict[str, str]:
    """Every option's canonical value."""
    values = {}
    for option in schema:
        try:
            values[option.name] = (
                option.canonical(given[option.name].strip()) if option.name in given else option.default
            )
        except ValueError as error:
            raise BadOption(option.name, str(error)) from None
    return values


def non_default_values(schema: Sequence[Option], values: Mapping[str, str]) -> dict[str, str]:
    return {option.name: values[option.name] for option in schema if values[option.name] != option.default}


def choice(name: str, *values: str) -> Option:
    """The first value is the default."""

    def canonical(text: str) -> str:
        if text.lower() not in values:
            raise ValueError(f"{quoted(text)} is not one of {', '.join(values)}{near(text)}")
        return text.lower()

    def near(text: str) -> str:
        hint = suggestion(text, values)
        return f"; {hint}" if hint.endswith("?") else ""

    return Option(name, values[0], canonical)


def with_decimal_point(text: str) -> str:
    """1,5 and 1½ are 1.5."""
    return text.replace(",", ".").replace("½", ".5")


def whole_number(text: str, allowed: range) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text) or int(text) not in allowed:
        span = f"a whole number from {allowed[0]} to {allowed[-1]}" if len(allowed) > 1 else str(allowed[0])
        raise ValueError(f"{quoted(text)} is not {span}")
    return int(text)


def number(name: str, default: int, low: int, high: int) -> Option:
    return Option(name, str(default), lambda text: str(whole_number(text, range(low, high + 1))))
