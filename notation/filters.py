"""What a tag's value is asked to be: one value, any other, one in a range, or one of a pattern.
Whether a record is one that is wanted, or one that was seen before.
"""

import hashlib
import operator
import re
import unicodedata
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any, NamedTuple

from kifu.core.abilities import Symmetric, Symmetry
from kifu.core.game import AnyGame
from kifu.core.games.registry import BUILT_IN_GAMES, Rules, UnknownGame, all_games, find_game, make_game
from kifu.core.messages import quoted
from kifu.core.options import with_decimal_point
from kifu.notation.parse.text import parse_actions
from kifu.notation.player_names import is_by_bots, name_key, spelling
from kifu.notation.record import Record
from kifu.notation.syntax.grammar import is_action
from kifu.notation.syntax.normalization import normalize_text
from kifu.notation.syntax.positions import read_fen
from kifu.notation.syntax.results import read_claim, shares_in
from kifu.notation.syntax.tags import SEATS
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.validate.moves import replay_line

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
        text = comparable(normalize_text(text))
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


# Whether the name that is wanted means the one that is written, which may be a bot's.
NameTest = Callable[[str, str, bool], bool]
_PLAYER_TAG = re.compile("white|black|player[1-9]")


class Criteria(NamedTuple):
    players: Sequence[str]
    tags: Sequence[Condition]
    results: Sequence[str]
    opening: Record | None

    @property
    def names(self) -> list[str]:
        """Everybody who is asked for."""
        in_tags = [value for name, sign, value in self.tags if sign == EQUAL and _PLAYER_TAG.fullmatch(name)]
        return [spelling(name) for name in (*self.players, *in_tags)]

    def match(self, checked: ValidatedGame, means: NameTest) -> bool:
        def is_named(wanted: str, written: str) -> bool:
            return means(spelling(wanted), spelling(written), is_by_bots(checked))

        return (
            all(any(is_named(wanted, name) for name in checked.header.players if name) for wanted in self.players)
            and all(_meets(checked, condition, is_named) for condition in self.tags)
            and (not self.results or checked.result in self.results)
            and (not self.opening or _opens_with(checked, self.opening))
        )

    def beyond_telling(self, checked: ValidatedGame) -> list[str]:
        """Its values that a range can neither take nor refuse, such as 01/02/2026."""
        asked = [(each, _values(checked).get(each.name)) for each in self.tags if each.is_range]
        return [value for each, value in asked if value is not None and each.is_in_range(value) is None]


def read_wanted_result(text: str) -> str:
    seats = max(2, len(list(filter(None, shares_in(text)))))
    return read_claim(text, seats).spelt(seats)


def read_opening(text: str) -> Record | None:
    record = parse_actions(text)
    for finding in record.findings:
        raise ValueError(finding.message)
    for word in (move.word for move in record.main.moves if not is_action(move.word)):
        if not any(make_game(kind, {}, kind.seat_counts[0]).parse(word) for kind in all_games()):
            raise ValueError(f"{quoted(word)} is not an action")
    return record if record.main.moves else None


def game_fingerprint(checked: ValidatedGame) -> bytes | None:
    """Equal for games with the same rules and moves, under the game's symmetries. None if no move is known."""
    game, actions, tags = checked.game, checked.replay.actions, checked.header.tags
    if game is None or not actions:
        return None
    cells = read_fen(tags["FEN"].value).cells if "FEN" in tags else ""
    symmetries, known = _symmetries(game), _images_of_actions(Rules.of(game))
    words = list(map(str, actions))
    for word, action in zip(words, actions, strict=True):
        if word not in known:
            known[word] = [str(symmetry.action(action)) for symmetry in symmetries]
    images = (
        (symmetry.cells(cells) if cells else "") + " ".join([known[word][number] for word in words])
        for number, symmetry in enumerate(symmetries)
    )
    description = game.name, game.seats, sorted(game.options.items()), min(images)
    return hashlib.blake2b(repr(description).encode(), digest_size=16).digest()


@lru_cache(maxsize=16)
def _images_of_actions(_rules: Rules) -> dict[str, list[str]]:
    """A cache for `identity` to fill: how each action is written under each symmetry."""
    return {}


def _symmetries(game: AnyGame) -> Sequence[Symmetry]:
    """A variant's rule may well break those that it inherits."""
    if isinstance(game, Symmetric) and type(game) in BUILT_IN_GAMES:
        return game.symmetries()
    return [Symmetry(lambda action: action)]


def _meets(checked: ValidatedGame, condition: Condition, is_named: Callable[[str, str], bool]) -> bool:
    key, sign, value = condition
    if sign == EQUAL:
        return _has_tag(checked, key, value, is_named)
    if sign == UNEQUAL:
        return not _has_tag(checked, key, value, lambda wanted, written: name_key(wanted) == name_key(written))
    written = _values(checked).get(key)
    if written is None:
        return False
    return condition.fits_pattern(written) if sign == LIKE else bool(condition.is_in_range(written))


def _values(checked: ValidatedGame) -> dict[str, str]:
    """By comparable name. The game, its options and the result are there even if the record leaves them out."""
    header, game = checked.header, checked.game
    tags = {comparable(name): tag.value for name, tag in header.tags.items()}
    tags |= {comparable(tag.name): tag.value for tag in checked.record.tags}
    if header.game_class:
        tags["game"] = tags["variant"] = header.game_class.name
    if game:
        for option in game.schema:
            key = option.name.lower()
            tags[key] = tags.get(key) or game.options.get(option.name, option.default)
        tags[SEATS.lower()] = str(game.seats)
    if game and checked.valid:
        tags["result"] = checked.result
    return tags


def _has_tag(checked: ValidatedGame, key: str, value: str, is_named: Callable[[str, str], bool]) -> bool:
    """The game and its options match by meaning."""
    if key in ("game", "variant") and checked.header.game_class:
        try:
            return find_game(value) is checked.header.game_class
        except UnknownGame:
            return False
    written = _values(checked).get(key)
    if written is None:
        return False
    if key == "round" and Condition(key, EQUAL, value).takes_in_round(written):
        return True
    for option in checked.game.schema if checked.game else ():
        if option.name.lower() == key:
            return option.is_same_value(value, written)
    return is_named(value, written) if _PLAYER_TAG.fullmatch(key) else comparable(written) == comparable(value)


def _opens_with(checked: ValidatedGame, opening: Record) -> bool:
    """The opening is played from the record's own start, which gives shorthand and unwritten skips their meaning."""
    if checked.game is None:
        return False
    wanted, _findings = replay_line(checked.game, opening.main, checked.header.start, opening.source)
    return wanted.complete and checked.replay.actions[: len(wanted.actions)] == wanted.actions
