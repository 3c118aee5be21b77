"""A stream of text to the texts of single records, in bounded memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from kifu.notation.findings import MAX_BYTES, Finding, Source, too_long
from kifu.notation.record import Tag
from kifu.notation.split.boundaries import Aside, Boundaries, Extent, NeedMore, next_tags
from kifu.notation.syntax.normalization import normalize_symbols

# Given a text and the place where a record may start: what it knows of each record that it clears, and where they end.
ExpressLane = Callable[[str, int], tuple[Sequence[Any], int]]


class RecordText:
    """One record's text, with the prose and comments that belong to it. Offsets are within `source`."""

    def __init__(self, source: Source, offset: int, extent: Extent) -> None:
        self.source = source
        self.offset = offset  # of its first character, in the whole text
        self.asides, self.body, self.end = extent
        self.is_json = False
        self.row_tags: list[Tag] | None = None  # what it says, if it is a row of a spreadsheet
        self.clearances: Sequence[Any] = ()  # one a record, if this is a stretch that an express lane has cleared
        self.too_large = False
        self.findings: list[Finding] = []
        self.before_pause = False  # the source is waiting, so a batch should not

    @property
    def is_game(self) -> bool:
        return self.body < self.end or self.too_large

    def absorb(self, tail: "RecordText") -> None:
        source, shift = self.source, len(self.source.text)
        self.source = Source(
            source.text + tail.source.text, source.folded + tail.source.folded, source.line, source.column
        )
        self.asides += [Aside(start + shift, end + shift, prose) for start, end, prose in tail.asides]


def split_records(chunks: Iterable[str], lane: ExpressLane | None = None) -> Iterator[RecordText]:
    """A record is held back until it is known whether the file ends after it, or until the source pauses."""
    held: RecordText | None = None
    for record_text in _Splitter(lane).record_texts(chunks):
        if record_text is None:
            if held:
                held.before_pause = True
                yield held
                held = None
        elif record_text.is_game:
            if held:
                yield held
            held = record_text
        elif held:
            held.absorb(record_text)
        elif record_text.asides:
            held = record_text
    if held:
        yield held


class _Splitter:
    def __init__(self, lane: ExpressLane | None) -> None:
        self.lane = lane
        self.text = self.folded = ""
        self.at = 0
        self.offset, self.line, self.column = 0, 1, 1  # of `at`
        self.skipping = False

    def record_texts(self, chunks: Iterable[str]) -> Iterator[RecordText | None]:
        """None marks a pause."""
        arrived: list[str] = []
        size = 0
        for chunk in chain(chunks, [None]):
            if chunk:
                arrived.append(chunk)
                size += len(chunk)
                # An unfinished record is scanned again only when it has doubled, which keeps the time linear.
                waiting = len(self.text) - self.at
                if size < waiting and size + waiting <= MAX_BYTES:
                    continue
            if arrived or chunk is None:
                new = "".join(arrived)
                self.text, self.folded = self.text[self.at :] + new, self.folded[self.at :] + normalize_symbols(new)
                self.at, arrived, size = 0, [], 0
                yield from self._scan(final=chunk is None)
            if chunk == "":
                yield None

    def _scan(self, *, final: bool) -> Iterator[RecordText]:
        boundaries = Boundaries(self.folded, final=final)
        while self.at < len(self.text):
            if self.skipping:
                resume = next_tags(self.folded, self.at)
                self.skipping = resume is None
                # The last few characters may be the start of a tag, in an endless line.
                self._move_to(max(self.at, len(self.text) - (0 if final else 64)) if resume is None else resume)
                if self.skipping:
                    return
                continue
            if stretch := self._cleared_stretch():
                yield stretch
                continue
            try:
                extent = boundaries.record_from(self.at)
            except NeedMore:
                if len(self.text) - self.at <= MAX_BYTES + 1024:
                    return
                extent = Boundaries(self.folded, final=True).record_from(self.at)
                self.skipping = extent.end == len(self.text)
            yield self._take(extent)

    def _cleared_stretch(self) -> RecordText | None:
        clearances, end = self.lane(self.text, self.at) if self.lane else ((), 0)
        if not clearances:
            return None
        stretch = self._take(Extent([], self.at, end))
        stretch.clearances = clearances
        return stretch

    def _take(self, extent: Extent) -> RecordText:
        start, (asides, body, end) = self.at, extent
        text = self.text[start:end]
        source = Source(text, self.folded[start:end], self.line, self.column)
        asides = [Aside(first - start, last - start, prose) for first, last, prose in asides]
        record_text = RecordText(source, self.offset, Extent(asides, body - start, end - start))
        record_text.too_large = self.skipping or too_long(text.strip())
        self._move_to(end)
        return record_text

    def _move_to(self, end: int) -> None:
        if lines := self.folded.count("\n", self.at, end):
            self.line += lines
            self.column = end - self.folded.rfind("\n", self.at, end)
        else:
            self.column += end - self.at
        self.offset += end - self.at
        self.at = end
