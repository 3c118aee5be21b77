"""The public Python interface, which the package `kifu` exports. It takes and returns strings and plain values."""

import copy
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from kifu.core.abilities import Dice
from kifu.core.actions import Action
from kifu.core.engine.analysis import DEFAULT_BUDGET, DEFAULT_LINES, analyse_position
from kifu.core.engine.searcher import Budget
from kifu.core.engine.win_probability import Scale
from kifu.core.game import Illegal, winners_of
from kifu.core.games.registry import find_game
from kifu.core.languages import using_language
from kifu.core.messages import N_, ListOf, _, quoted
from kifu.notation.api_record import Move as Move
from kifu.notation.api_record import Record as Record
from kifu.notation.api_record import written_record
from kifu.notation.open.streams import read_path
from kifu.notation.parse.json_lines import tag_error
from kifu.notation.pipeline import RecordFile, SplitText, parse_record, split_text
from kifu.notation.syntax.results import format_result
from kifu.notation.validate.game import ValidatedGame, validate_record
from kifu.notation.validate.header import DefaultRules, game_with_rules, read_settings
from kifu.notation.validate.moves import read_word
from kifu.notation.write.canonical import canonical, record_of
from kifu.notation.write.editor import GameEditor
from kifu.notation.write.formats import FORMATS, RecordJoiner, write_record
from kifu.notation.write.json_values import analysis_as_json, state_as_json


@dataclass(frozen=True, kw_only=True)
class Finding:
    severity: str
    code: str
    line: int
    column: int
    message: str


@dataclass(frozen=True, kw_only=True)
class Verdict:
    valid: bool
    finished: bool
    result: str
    scores: list[float] | None
    findings: list[Finding]


@dataclass(frozen=True, kw_only=True)
class Line:
    """An action, its value, and the actions that are expected from it on."""

    action: str
    margin: float | None
    shares: list[float]
    exact: bool
    line: list[str]


class IllegalAction(ValueError):
    """`code` is the finding's code, and `str()` gives the reason."""

    code: str


def language(code: str) -> AbstractContextManager[None]:
    """Within `with kifu.language("ja"):`, messages and errors are in that language. Elsewhere they are in English."""
    return using_language(code)


def read(path: str | os.PathLike[str], *, encoding: str | None = None) -> Iterator[Record]:
    """Yields a file's records one at a time. A position becomes a record that starts there.

    Raises OSError for a file that cannot be read or is of another type. A bad record raises nothing.
    """
    file = RecordFile(read_path(path), encoding)
    yield from _parse_games(file.record_texts())


def parse(text: str) -> Iterator[Record]:
    """Like `read`, from a string."""
    return _parse_games(split_text(text))


def check(record: Record) -> Verdict:
    """Validates a record. The findings of one that was edited are all on its first line."""
    validated = validate_record(written_record(record))
    return Verdict(
        valid=validated.valid,
        finished=validated.finished,
        result=validated.result,
        scores=None if validated.scores is None else list(validated.scores),
        findings=[Finding(**finding.as_json()) for finding in validated.findings],
    )


def write(records: Iterable[Record], *, to: str = "kifu") -> str:
    """Returns the records in canonical form, as `kifu` text or `jsonl`.

    Raises ValueError for an invalid record, and for one with JSON keys that kifu does not read.
    """
    if to not in FORMATS:
        raise ValueError(_("Records are written as {formats}, not {value!r}.", formats=ListOf(FORMATS, "or"), value=to))
    joiner, texts = RecordJoiner(to), []
    for number, record in enumerate(records, 1):
        validated = validate_record(written_record(record))
        if errors := validated.errors:
            message = N_("Record {number} is invalid at line {line}. {reason}")
            raise ValueError(_(message, number=number, line=errors[0].line, reason=errors[0].message))
        if keys := validated.record.unread_keys:
            message = N_("Record {number} has JSON keys that writing it would lose: {keys}.")
            raise ValueError(_(message, number=number, keys=ListOf([quoted(key) for key in keys])))
        texts.append(joiner.next(write_record(canonical(validated), to)))
    return "".join(texts)


class Game:
    """A game in progress. It starts from a game's name and options, or goes on from the end of a record's main line.

    Raises ValueError for an unknown game or option, and for an invalid record.
    """

    def __init__(self, name: str | Record = "Territorial", options: Mapping[str, object] | None = None) -> None:
        self._origin: ValidatedGame | None = None  # the record that the game goes on from
        self._actions: tuple[Action, ...] = ()
        self._states: tuple[Any, ...] = ()  # before each action
        if isinstance(name, Record):
            if options:
                raise ValueError(_("A record has its own options. To change one, edit the record's tags."))
            self._origin = _validate_or_raise(name)
            editor = GameEditor(self._origin)
            self._rules, self._state = editor.game, editor.states[-1]
            self._actions, self._states = tuple(editor.actions), tuple(editor.states[:-1])
        else:
            self._rules = game_with_rules(DefaultRules(find_game(name), read_settings(options or {})))
            self._state = self._rules.start()

    @property
    def state(self) -> dict[str, Any]:
        """A copy of the state, as in `kifu replay --json`. Only `play` and `undo` change the game."""
        return state_as_json(self._rules, self._state)

    @property
    def result(self) -> str:
        return format_result(winners_of(self._rules, self._state), self._rules.seats)

    def legal(self) -> list[str]:
        """Returns the legal actions, including rolls and `skip`. The list is empty once the game is over."""
        return [str(action) for action in self._rules.legal(self._state)]

    def play(self, action: str) -> None:
        """Plays one action, in any spelling. If it raises IllegalAction, nothing has changed."""
        try:
            resolved = read_word(self._rules, self._state, action)
            following = self._rules.play(self._state, resolved)
        except Illegal as refusal:
            error = IllegalAction(str(refusal.reason))
            error.code = refusal.code
            raise error from None
        self._actions += (resolved,)
        self._states += (self._state,)
        self._state = following

    def undo(self) -> str:
        """Takes back the last action, and returns it. Raises ValueError if there is none."""
        if not self._actions:
            raise ValueError(_("There is nothing to take back."))
        last = self._actions[-1]
        self._state, self._actions, self._states = self._states[-1], self._actions[:-1], self._states[:-1]
        return str(last)

    def copy(self) -> "Game":
        """Returns an independent game with the same history."""
        return copy.copy(self)

    def odds(self) -> dict[str, float]:
        """Returns the probability of each roll. The dict is empty unless a roll is due."""
        if not (isinstance(self._rules, Dice) and self._rules.turn(self._state).dice):
            return {}
        return {str(roll): odds for roll, odds in self._rules.odds(self._state)}

    def record(self, tags: Mapping[str, str] | None = None) -> Record:
        """Returns the game so far. Raises ValueError for a tag that cannot be written."""
        for name, value in (tags or {}).items():
            if error := tag_error(name, value):
                raise ValueError(error)
        if self._origin is None:
            return Record(record_of(self._rules, self._actions, tags or {}))
        editor = GameEditor(self._origin)
        if tuple(editor.actions) != self._actions:
            shared = list(takewhile(lambda pair: pair[0] == pair[1], zip(editor.actions, self._actions, strict=False)))
            if editor.has_result:  # The game no longer ends as these tags say.
                kept_tags = tuple(tag for tag in editor.record.tags if tag.name not in ("Termination", "Forfeit"))
                editor.record = editor.record._replace(tags=kept_tags)
            editor.take_back_to(len(shared))
            editor.record = editor.record._replace(tags=tuple(tag for tag in editor.record.tags if tag.name != "Score"))
            for action in self._actions[len(shared) :]:
                editor.play(action)
        record = Record(editor.canonical_record()._replace(unread_keys=self._origin.record.unread_keys))
        record.tags.update(tags or {})
        return record


def analyse(
    position: Game | Record,
    *,
    lines: int = DEFAULT_LINES,
    seconds: float | None = None,
    nodes: int | None = None,
    scale: str = "human",
) -> list[Line]:
    """Returns the best actions in a game or at the end of a record, best first.

    The list is empty at a roll and after the end. Raises ValueError for an invalid record or argument.
    """
    for name, amount in {"lines": lines, "seconds": seconds, "nodes": nodes}.items():
        if amount is not None and not 0 < amount < math.inf:
            raise ValueError(_("{name} must be a positive number, not {value!r}.", name=name, value=amount))
    if isinstance(position, Game):
        rules, state = position._rules, position._state
    else:
        validated = _validate_or_raise(position)
        assert validated.game is not None
        rules, state = validated.game, validated.state
    budget = Budget(seconds, nodes) if seconds or nodes else DEFAULT_BUDGET
    *_earlier, last = analyse_position(rules, state, lines, budget, Scale(scale))
    return [Line(**found) for found in analysis_as_json(last)["lines"]]


def _validate_or_raise(record: Record) -> ValidatedGame:
    validated = validate_record(written_record(record))
    if errors := validated.errors:
        message = N_("The record is invalid at line {line}. {reason}")
        raise ValueError(_(message, line=errors[0].line, reason=errors[0].message))
    return validated


def _parse_games(record_texts: Iterable[SplitText]) -> Iterator[Record]:
    return (Record(parse_record(record_text)) for record_text in record_texts if record_text.is_game)
