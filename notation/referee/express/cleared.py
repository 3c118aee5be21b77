"""Cleared records one by one, for a command that wants more than their number.

Each stands in for what the ordinary path would have made of it, and asks that path for whatever the lane does not know.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from kifu.core.actions import Action
from kifu.core.game import Outcome
from kifu.notation.findings import Source
from kifu.notation.read.boundaries import Extent
from kifu.notation.read.parsing import parse_text
from kifu.notation.read.splitting import RecordText
from kifu.notation.record import Line, Mark, Record, Tag
from kifu.notation.referee.checked import Checked
from kifu.notation.referee.express.lane import Clearance
from kifu.notation.referee.express.shapes import TAG
from kifu.notation.referee.express.words import actions_of
from kifu.notation.referee.header import Defaults, Header
from kifu.notation.referee.walker import Played, Walker


def one_by_one(stretch: RecordText, defaults: Defaults) -> Iterator[tuple[RecordText, Checked]]:
    whole, start = stretch.source, 0
    line, column = whole.line, whole.column
    for clearance in stretch.clearances:
        found = clearance[0]
        end = start + len(found[0])
        source = Source(found[0], whole.folded[start:end], line, column)
        extent = Extent([], found.start("tags") - found.start(), end - start)
        record_text = RecordText(source, stretch.offset + start, extent)
        yield record_text, _Cleared(record_text, clearance, defaults)
        start, line, column = end, source.line_of(end - start), 1


class _Cleared(Checked):
    def __init__(self, record_text: RecordText, clearance: Clearance, defaults: Defaults) -> None:
        found, precedent, self.scores = clearance
        self.record = _Record(record_text, Mark(found["result"], found.start("result") - found.start()))
        # A header asks only whether there are any actions, so the precedent's will do.
        heading = Record(record_text.source, record_text.body)
        heading.tags, heading.main = self.record.tags, precedent.record.main
        self.header = Header(heading, defaults)
        self.game, self.winners, self.forfeits = self.header.game, precedent.winners, precedent.forfeits
        self.played = _Played(self.record, self.header, found["actions"])
        self.reported = False
        self.findings = []

    @property
    def finished(self) -> bool:
        return True

    @cached_property
    def outcome(self) -> Outcome | None:  # type: ignore[override]
        assert self.game is not None
        return self.game.outcome(self.state)


class _Record(Record):
    def __init__(self, record_text: RecordText, closing: Mark) -> None:
        super().__init__(record_text.source, record_text.body)
        del self.main
        self._text = record_text
        self.tags = [Tag(tag[1], tag[2], tag.start(), len(tag[0])) for tag in TAG.finditer(self.source.text)]
        self.closing = closing

    @cached_property
    def main(self) -> Line:  # type: ignore[override]
        return parse_text(self._text).main


class _Played(Played):
    def __init__(self, record: Record, header: Header, actions: str) -> None:
        self._record, self._header, self._actions = record, header, actions

    @cached_property
    def actions(self) -> list[Action]:  # type: ignore[override]
        return actions_of(self._actions)

    @cached_property
    def _walked(self) -> Played:
        record, header = self._record, self._header
        assert header.game is not None
        return Walker(header.game, header.players, record.source).play(record.main, header.start)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._walked, name)
