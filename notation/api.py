"""The public Python interface, which the package `kifu` exports. It takes and returns strings and plain values."""

import copy
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, NoReturn, TypeVar, cast

from kifu.core.abilities import Dice
from kifu.core.actions import Action
from kifu.core.engine.analysis import DEFAULT_BUDGET, DEFAULT_LINES, analyse_position
from kifu.core.engine.searcher import Budget
from kifu.core.engine.win_probability import Scale
from kifu.core.game import Illegal
from kifu.core.games.registry import find_game
from kifu.core.languages import using_language
from kifu.core.messages import ListOf, _, quoted
from kifu.notation import record as written_record
from kifu.notation.open.streams import read_path
from kifu.notation.parse.json_lines import tag_error
from kifu.notation.pipeline import RecordFile, SplitText, parse_record, split_text
from kifu.notation.syntax.results import format_result
from kifu.notation.validate.game import validate_record
from kifu.notation.validate.header import DefaultRules, game_with_rules, read_setting
from kifu.notation.validate.moves import read_word
from kifu.notation.write.canonical import canonical, record_of
from kifu.notation.write.formats import FORMATS, RecordJoiner, write_record
from kifu.notation.write.json_values import analysis_as_json, state_as_json

T = TypeVar("T")


def _refuse(*_args: object, **_kwargs: object) -> NoReturn:
    raise TypeError(
        _(
            "This value is read-only, because editing it would not change the record or the game. "
            "Use copy.deepcopy() to get a copy that you can edit."
        )
    )


class _ReadOnlyDict(dict[Any, Any]):
    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class _ReadOnlyList(list[Any]):
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


def read_only(value: T) -> T:
    """Returns a copy in which no dict or list can be edited. It compares, prints and serialises as usual."""
    if isinstance(value, dict):
        return cast(T, _ReadOnlyDict({key: read_only(item) for key, item in value.items()}))
    if isinstance(value, list):
        return cast(T, _ReadOnlyList(map(read_only, value)))
    return value


class Record:
    """One game as it is written, legal or not. Records come from `read`, `parse` and `Game.record`."""

    __slots__ = ("_written",)

    def __init__(self, _written: written_record.Record) -> None:
        self._written = _written

    @property
    def tags(self) -> dict[str, str]:
        """The tags by name. The dict is read-only."""
        return read_only({tag.name: tag.value for tag in self._written.tags})

    @property
    def moves(self) -> list[str]:
        """The main line, spelt as in the record. The list is read-only."""
        return read_only([move.word for move in self._written.main.moves])

    def __repr__(self) -> str:
        return f"<kifu.Record {self.tags!r}, {len(self.moves)} actions>"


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
    yield from _records(RecordFile(read_path(path), encoding).record_texts())


def parse(text: str) -> Iterator[Record]:
    """Like `read`, from a string."""
    return _records(split_text(text))


def check(record: Record) -> Verdict:
    """Validates a record."""
    validated = validate_record(record._written)
    return Verdict(
        valid=validated.valid,
        finished=validated.finished,
        result=validated.result,
        scores=None if validated.scores is None else list(validated.scores),
        findings=[
            Finding(
                severity=finding.severity,
                code=finding.code,
                line=finding.line,
                column=finding.column,
                message=finding.message,
            )
            for finding in validated.findings
        ],
    )


def write(records: Iterable[Record], *, to: str = "kifu") -> str:
    """Returns the records in canonical form, as `kifu` text or `jsonl`.

    Raises ValueError for an invalid record, and for one with JSON keys that kifu does not read.
    """
    if to not in FORMATS:
        raise ValueError(_("Records are written as {formats}, not {value!r}.", formats=ListOf(FORMATS, "or"), value=to))
    joiner, texts = RecordJoiner(to), []
    for number, record in enumerate(records, 1):
        validated = validate_record(record._written)
        for error in validated.errors:
            raise ValueError(
                _(
                    "Record {number} is invalid at line {line}. {reason}",
                    number=number,
                    line=error.line,
                    reason=error.message,
                )
            )
        if keys := record._written.unread_keys:
            raise ValueError(
                _(
                    "Record {number} has JSON keys that writing it would lose: {keys}.",
                    number=number,
                    keys=ListOf([quoted(key) for key in keys]),
                )
            )
        texts.append(joiner.next(write_record(canonical(validated), to)))
    return "".join(texts)


class Game:
    """A game in progress. Raises ValueError for an unknown game or option."""

    def __init__(self, name: str = "Territorial", options: Mapping[str, object] | None = None) -> None:
        settings = dict(read_setting(f"{option}={value}") for option, value in (options or {}).items())
        self._rules = game_with_rules(DefaultRules(find_game(name), settings))
        self._state = self._rules.start()
        self._actions: tuple[Action, ...] = ()
        self._states: tuple[Any, ...] = ()  # before finding action

    @property
    def state(self) -> dict[str, Any]:
        """The same object as in `kifu replay --json`. Read-only."""
        return read_only(state_as_json(self._rules, self._state))

    @property
    def result(self) -> str:
        outcome = self._rules.outcome(self._state)
        return format_result(outcome.winners if outcome else (), self._rules.seats)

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
        """Returns the probability of finding roll. The dict is empty unless a roll is due."""
        if not (isinstance(self._rules, Dice) and self._rules.turn(self._state).dice):
            return {}
        return {str(roll): odds for roll, odds in self._rules.odds(self._state)}

    def record(self, tags: Mapping[str, str] | None = None) -> Record:
        """Returns the game so far. Raises ValueError for a tag that cannot be written."""
        for name, value in (tags or {}).items():
            if error := tag_error(name, value):
                raise ValueError(error)
        return Record(record_of(self._rules, self._actions, tags or {}))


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
        validated = validate_record(position._written)
        for error in validated.errors:
            raise ValueError(_("The record is invalid at line {line}. {reason}", line=error.line, reason=error.message))
        assert validated.game is not None
        rules, state = validated.game, validated.state
    budget = Budget(seconds, nodes) if seconds or nodes else DEFAULT_BUDGET
    *_earlier, last = analyse_position(rules, state, lines, budget, Scale(scale))
    return [Line(**found) for found in analysis_as_json(last)["lines"]]


def _records(record_texts: Iterable[SplitText]) -> Iterator[Record]:
    return (Record(parse_record(record_text)) for record_text in record_texts if record_text.is_game)
