"""The criteria by which `kifu filter` selects records."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from operator import ge, gt, le, lt
from typing import Any, NamedTuple

from kifu.core.games.registry import UnknownGame, all_games, find_game, make_game
from kifu.core.messages import N_, _, quoted
from kifu.core.options import with_decimal_point
from kifu.notation.parse.text import parse_actions
from kifu.notation.player_names import display_name, is_bot_game, name_key
from kifu.notation.record import Record
from kifu.notation.syntax.grammar import is_action
from kifu.notation.syntax.normalization import normalize_text
from kifu.notation.syntax.results import read_claimed_result, split_shares
from kifu.notation.syntax.tags import SEATS
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.validate.moves import replay_line

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {">=": ge, "<=": le, ">": gt, "<": lt}
_PLAYER_TAG = re.compile("white|black|player[1-9]")
_CONDITION = re.compile(r"([^=<>~]+?)\s*(>=|<=|!=|[=<>~])(.*)", re.DOTALL)
_DATE = r"([0-9]{4})(?:[-./年]([0-9]{1,2}|\?\?)月?(?:[-./]?(?<![0-9])([0-9]{1,2}|\?\?)日?(?:[ t].*)?)?|年)?"

# This takes the name that is wanted, a name in a record, and whether that is a bot's. It returns whether they match.
NameTest = Callable[[str, str, bool], bool]


class TagCondition(NamedTuple):
    """A condition such as Date>=2026.04."""

    name: str  # without case or width
    operator: str  # =, !=, ~ or a key of _COMPARISONS
    value: str

    def holds(self, validated: ValidatedGame, is_same_name: Callable[[str, str], bool]) -> bool:
        written = _tag_values(validated).get(self.name)
        if written is None:
            return self.operator == "!="
        if self.operator == "=":
            return self._equals(written, validated, is_same_name)
        if self.operator == "!=":
            return not self._equals(written, validated, lambda wanted, name: name_key(wanted) == name_key(name))
        if self.operator == "~":
            return fnmatchcase(_fold(written), _fold(self.value))
        return bool(self.compare(written))

    def compare(self, written: str) -> bool | None:
        """Returns whether a value is in the range, or None if it is unreadable or too vague to tell.

        A bound is as precise as it is written, so <=2026.04 includes all of April.
        """
        bound, numbers = self._numbers(self.value), self._numbers(written)
        if not bound:
            return _COMPARISONS[self.operator](_fold(written), _fold(self.value))
        if not numbers or (len(numbers) < len(bound) and numbers == bound[: len(numbers)]):
            return None
        return _COMPARISONS[self.operator](numbers[: len(bound)], bound)

    def _equals(self, written: str, validated: ValidatedGame, is_same_name: Callable[[str, str], bool]) -> bool:
        """Games, options, rounds and players are compared by meaning, and other tags as text."""
        if self.name in ("game", "variant") and validated.header.game_class:
            try:
                return find_game(self.value) is validated.header.game_class
            except UnknownGame:
                return False
        if self.name == "round" and (wanted := self._numbers(self.value)):
            return self._numbers(written)[: len(wanted)] == wanted  # Round 1 includes 1.1 and 1.2, but not 11.1.
        for option in validated.game.schema if validated.game else ():
            if option.name.lower() == self.name:
                return option.is_same_value(self.value, written)
        if _PLAYER_TAG.fullmatch(self.name):
            return is_same_name(self.value, written)
        return _fold(written) == _fold(self.value)

    def _numbers(self, text: str) -> list[float]:
        """Returns the known parts of a date, a round or a number, most significant first. Other text has none."""
        text = _fold(normalize_text(text))
        if self.name.endswith("date"):
            date = re.fullmatch(_DATE, text)
            known = " ".join(date.groups("?")).partition("?")[0] if date else ""
            return [float(part) for part in known.split()]
        if self.name in ("round", "board") and re.fullmatch(r"[0-9]+(?:\.[0-9]+)*", text):
            return [float(part) for part in text.split(".")]
        number = with_decimal_point(text.replace("1⁄2", "½"))
        return [float(number)] if re.fullmatch(r"[-+]?(?:[0-9]+|[0-9]*\.[0-9]+)", number) else []


class Criteria(NamedTuple):
    """A record matches if it has all the players and tags, any of the results, and the opening."""

    players: Sequence[str]
    tags: Sequence[TagCondition]
    results: Sequence[str]
    opening: Record | None

    @property
    def names(self) -> list[str]:
        """Returns the names of all players who are asked for, including those in conditions such as White=Aiko."""
        in_tags = [tag.value for tag in self.tags if tag.operator == "=" and _PLAYER_TAG.fullmatch(tag.name)]
        return [display_name(name) for name in (*self.players, *in_tags)]

    def match(self, validated: ValidatedGame, name_test: NameTest) -> bool:
        def is_same_name(wanted: str, name: str) -> bool:
            return name_test(display_name(wanted), display_name(name), is_bot_game(validated))

        players = validated.header.players
        return (
            all(any(is_same_name(wanted, name) for name in players if name) for wanted in self.players)
            and all(condition.holds(validated, is_same_name) for condition in self.tags)
            and (not self.results or validated.result in self.results)
            and (not self.opening or _has_opening(validated, self.opening))
        )

    def find_incomparable_value(self, validated: ValidatedGame) -> str | None:
        """Returns a tag's value that cannot be compared with the bound of a range, such as the date 01/02/2026."""
        for condition in self.tags:
            if condition.operator in _COMPARISONS:
                value = _tag_values(validated).get(condition.name)
                if value is not None and condition.compare(value) is None:
                    return value
        return None


def parse_condition(text: str) -> TagCondition:
    """Parses the value of --tag. Raises ValueError."""
    match = _CONDITION.fullmatch(text)
    if not match or not match[1].strip():
        message = N_("{text} is not a tag and its value. Write Name=value, Name>=value or Name~pattern.")
        raise ValueError(_(message, text=quoted(text)))
    name, operator, value = _fold(match[1]), match[2], match[3]
    if operator in _COMPARISONS and not value.strip():
        raise ValueError(_("{text} has no value after {operator}.", text=quoted(text), operator=operator))
    if operator in _COMPARISONS and name.endswith("date") and not re.fullmatch(_DATE, _fold(value)):
        message = N_("{text} is not a date. Write the year first, as in 2026.04 or 2026-04-30.")
        raise ValueError(_(message, text=quoted(value)))
    return TagCondition(name, operator, value)


def parse_result(text: str) -> str:
    """Returns the usual spelling of a result for any number of seats. Raises ValueError."""
    seats = max(2, sum(map(bool, split_shares(text))))
    return read_claimed_result(text, seats).format(seats)


def parse_opening(text: str) -> Record | None:
    """Parses the value of --opening, or returns None if it is empty. Raises ValueError."""
    record = parse_actions(text)
    if record.findings:
        raise ValueError(record.findings[0].message)
    for word in (move.word for move in record.main.moves if not is_action(move.word)):
        if not any(make_game(game_class, {}, game_class.seat_counts[0]).parse(word) for game_class in all_games()):
            raise ValueError(_("{text} is not an action.", text=quoted(word)))
    return record if record.main.moves else None


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


def _tag_values(validated: ValidatedGame) -> dict[str, str]:
    """Returns the tags by folded name, with the game, its options and the result even if the record omits them."""
    header, game = validated.header, validated.game
    tags = {_fold(name): tag.value for name, tag in header.tags.items()}
    tags |= {_fold(tag.name): tag.value for tag in validated.record.tags}
    if header.game_class:
        tags["game"] = tags["variant"] = header.game_class.name
    if game:
        for option in game.schema:
            key = option.name.lower()
            tags[key] = tags.get(key) or game.options.get(option.name, option.default)
        tags[SEATS.lower()] = str(game.seats)
        if validated.valid:
            tags["result"] = validated.result
    return tags


def _has_opening(validated: ValidatedGame, opening: Record) -> bool:
    """The opening is played from the record's own start, which gives shorthand and unwritten skips their meaning."""
    if validated.game is None:
        return False
    wanted, _findings = replay_line(validated.game, opening.main, validated.header.start, opening.source)
    return wanted.complete and validated.replay.actions[: len(wanted.actions)] == wanted.actions
