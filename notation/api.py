"""The public Python interface, exported by `kifu`. It trades in strings and plain values, and hides the rest."""

import copy
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from kifu.core.abilities import Dice
from kifu.core.actions import Action
from kifu.core.game import Illegal
from kifu.core.games.registry import find_game
from kifu.core.search.appraisal import USUAL_BUDGET, USUAL_LINES, appraise
from kifu.core.search.budget import Budget
from kifu.core.search.scales import Scale
from kifu.core.wording import listed, quoted
from kifu.notation import record as written_record
from kifu.notation.read.json_parsing import tag_fault
from kifu.notation.read.reading import Reading, split_text
from kifu.notation.read.reading import parse as parse_one
from kifu.notation.read.splitting import RecordText
from kifu.notation.read.streams import read_path
from kifu.notation.read_only import read_only
from kifu.notation.referee.checked import Checked
from kifu.notation.referee.header import Defaults
from kifu.notation.referee.history import read_word
from kifu.notation.referee.settings import game_from, read_setting
from kifu.notation.referee.snapshot import snapshot
from kifu.notation.syntax.results import spell_result
from kifu.notation.write.appraisals import plain_appraisal
from kifu.notation.write.canonical import canonical, record_of
from kifu.notation.write.forms import FORMS, Joiner, written


class Record:
    """One game as it is written, legal or not. Records come from `read`, `parse` and `Game.record`."""

    __slots__ = ("_written",)

    def __init__(self, _written: written_record.Record) -> None:
        self._written = _written

    @property
    def tags(self) -> dict[str, str]:
        """Read-only."""
        return read_only({tag.name: tag.value for tag in self._written.tags})

    @property
    def moves(self) -> list[str]:
        """The main line, spelt as in the record. Read-only."""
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


def read(path: str | os.PathLike[str], *, encoding: str | None = None) -> Iterator[Record]:
    """A file's records, one at a time; a position is a record that starts there.

    Raises OSError for a file that cannot be read or is neither, but nothing for a bad record.
    """
    yield from _records(Reading(read_path(path), encoding).record_texts())


def parse(text: str) -> Iterator[Record]:
    """Like `read`, from a string."""
    return _records(split_text(text))


def check(record: Record) -> Verdict:
    checked = Checked(record._written)
    return Verdict(
        valid=checked.valid,
        finished=checked.finished,
        result=checked.result,
        scores=None if checked.scores is None else list(checked.scores),
        findings=[
            Finding(severity=each.severity, code=each.code, line=each.line, column=each.column, message=each.message)
            for each in checked.findings
        ],
    )


def write(records: Iterable[Record], *, to: str = "kifu") -> str:
    """The records in canonical form, as `kifu` text or `jsonl`.

    Raises ValueError for an invalid record, and for one with JSON keys that kifu does not read.
    """
    if to not in FORMS:
        raise ValueError(f"records are written as {' or '.join(FORMS)}, not {to!r}")
    joiner, texts = Joiner(to), []
    for number, record in enumerate(records, 1):
        checked = Checked(record._written)
        for error in checked.errors:
            raise ValueError(f"record {number} is invalid: line {error.line}: {error.message}")
        if keys := record._written.unread_keys:
            raise ValueError(f"record {number} has JSON keys that writing it would lose: {listed(map(quoted, keys))}")
        texts.append(joiner.next(written(canonical(checked), to)))
    return "".join(texts)


class Game:
    """A game in progress. Raises ValueError for an unknown game or option."""

    def __init__(self, name: str = "Territorial", options: Mapping[str, object] | None = None) -> None:
        settings = dict(read_setting(f"{option}={value}") for option, value in (options or {}).items())
        self._rules = game_from(Defaults(find_game(name), settings))
        self._state = self._rules.start()
        self._actions: tuple[Action, ...] = ()
        self._states: tuple[Any, ...] = ()  # before each action

    @property
    def state(self) -> dict[str, Any]:
        """The same object as in `kifu replay --json`. Read-only."""
        return read_only(snapshot(self._rules, self._state))

    @property
    def result(self) -> str:
        outcome = self._rules.outcome(self._state)
        return spell_result(outcome.winners if outcome else (), self._rules.seats)

    def legal(self) -> list[str]:
        """Rolls and `skip` included. Empty once the game is over."""
        return [str(action) for action in self._rules.legal(self._state)]

    def play(self, action: str) -> None:
        """One action, in any spelling. Raises IllegalAction, and then nothing has changed."""
        try:
            known = read_word(self._rules, self._state, action)
            following = self._rules.play(self._state, known)
        except Illegal as refusal:
            error = IllegalAction(refusal.reason)
            error.code = refusal.code
            raise error from None
        self._actions += (known,)
        self._states += (self._state,)
        self._state = following

    def undo(self) -> str:
        """Takes back the last action, and returns it. Raises ValueError if there is none."""
        if not self._actions:
            raise ValueError("there is nothing to take back")
        last = self._actions[-1]
        self._state, self._actions, self._states = self._states[-1], self._actions[:-1], self._states[:-1]
        return str(last)

    def copy(self) -> "Game":
        """A game of its own, with the same past."""
        return copy.copy(self)

    def odds(self) -> dict[str, float]:
        """Where a roll is due, each one with its probability. Empty elsewhere."""
        if not (isinstance(self._rules, Dice) and self._rules.turn(self._state).dice):
            return {}
        return {str(roll): odds for roll, odds in self._rules.odds(self._state)}

    def record(self, tags: Mapping[str, str] | None = None) -> Record:
        """The game so far. Raises ValueError for a tag that cannot be written."""
        for name, value in (tags or {}).items():
            if fault := tag_fault(name, value):
                raise ValueError(fault)
        return Record(record_of(self._rules, self._actions, tags or {}))


def analyse(
    position: Game | Record,
    *,
    lines: int = USUAL_LINES,
    seconds: float | None = None,
    nodes: int | None = None,
    scale: str = "human",
) -> list[Line]:
    """The best actions in a game or at the end of a record, best first. Empty at a roll, and after the end.

    Raises ValueError for an invalid record or a senseless argument.
    """
    for name, amount in {"lines": lines, "seconds": seconds, "nodes": nodes}.items():
        if amount is not None and not 0 < amount < math.inf:
            raise ValueError(f"{name} must be a positive number, not {amount!r}")
    if isinstance(position, Game):
        rules, state = position._rules, position._state
    else:
        checked = Checked(position._written)
        for error in checked.errors:
            raise ValueError(f"the record is invalid: line {error.line}: {error.message}")
        assert checked.game is not None
        rules, state = checked.game, checked.state
    budget = Budget(seconds, nodes) if seconds or nodes else USUAL_BUDGET
    *_, last = appraise(rules, state, lines, budget, Scale(scale))
    return [Line(**found) for found in plain_appraisal(last)["lines"]]


def _records(record_texts: Iterable[RecordText]) -> Iterator[Record]:
    return (Record(parse_one(record_text)) for record_text in record_texts if record_text.is_game)
