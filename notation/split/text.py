"""A stream of text to the texts of single records, in bounded memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from kifu.notation.findings import MAX_BYTES, Finding, Source, is_too_long
from kifu.notation.record import Tag
from kifu.notation.split.boundaries import Aside, Boundaries, Extent, NeedMore, next_tags
from kifu.notation.syntax.normalization import normalize_symbols

# Takes a text and the offset where a record may start. Returns a verdict for each accepted record, and their end.
BulkValidate = Callable[[str, int], tuple[Sequence[Any], int]]


class RecordText(NamedTuple):
    """One record's text, with the prose and comments that belong to it. `body` and `end` are offsets in `source`."""

    source: Source
    offset: int  # of its first character in the whole file
    asides: tuple[Aside, ...]
    body: int
    end: int
    too_large: bool = False
    findings: tuple[Finding, ...] = ()
    before_pause: bool = False  # the input has paused, so a batch should not wait for more records

    @property
    def is_game(self) -> bool:
        return self.body < self.end or self.too_large

    def followed_by(self, tail: "RecordText") -> "RecordText":
        """Returns this text with the prose and comments of `tail` at its end."""
        own, shift = self.source, len(self.source.text)
        source = Source(own.text + tail.source.text, own.normalized + tail.source.normalized, own.line, own.column)
        asides = tuple(Aside(start + shift, end + shift, is_prose) for start, end, is_prose in tail.asides)
        return self._replace(source=source, asides=self.asides + asides)


class BulkText(NamedTuple):
    """Consecutive records that the bulk validator has accepted, with a verdict for each."""

    source: Source
    offset: int
    verdicts: Sequence[Any]
    before_pause: bool = False
    is_game: bool = True


class RowText(NamedTuple):
    """A row of a spreadsheet of results, with its cells as tags."""

    source: Source
    offset: int
    tags: tuple[Tag, ...]
    findings: tuple[Finding, ...]
    before_pause: bool = False
    is_game: bool = True


def split_records(chunks: Iterable[str], bulk_validate: BulkValidate | None = None) -> Iterator[RecordText | BulkText]:
    """A record is held back until it is known whether the file ends after it, or until the source pauses."""
    held: RecordText | BulkText | None = None
    for text in _Splitter(bulk_validate).record_texts(chunks):
        if text is None:
            if held:
                yield held._replace(before_pause=True)
                held = None
        elif isinstance(text, RecordText) and isinstance(held, RecordText) and not text.is_game:
            held = held.followed_by(text)
        elif isinstance(text, BulkText) or text.is_game or text.asides:
            if held:
                yield held
            held = text
    if held:
        yield held


class _Splitter:
    def __init__(self, bulk_validate: BulkValidate | None) -> None:
        self.bulk_validate = bulk_validate
        self.text = self.normalized = ""
        self.at = 0
        self.offset, self.line, self.column = 0, 1, 1  # of `at`
        self.skipping = False

    def record_texts(self, chunks: Iterable[str]) -> Iterator[RecordText | BulkText | None]:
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
                self.text, self.normalized = (
                    self.text[self.at :] + new,
                    self.normalized[self.at :] + normalize_symbols(new),
                )
                self.at, arrived, size = 0, [], 0
                yield from self._scan(final=chunk is None)
            if chunk == "":
                yield None

    def _scan(self, *, final: bool) -> Iterator[RecordText | BulkText]:
        boundaries = Boundaries(self.normalized, final=final)
        while self.at < len(self.text):
            if self.skipping:
                resume = next_tags(self.normalized, self.at)
                self.skipping = resume is None
                # The last few characters may be the start of a tag, in an endless line.
                self._move_to(max(self.at, len(self.text) - (0 if final else 64)) if resume is None else resume)
                if self.skipping:
                    return
                continue
            if bulk_text := self._take_in_bulk():
                yield bulk_text
                continue
            try:
                extent = boundaries.record_from(self.at)
            except NeedMore:
                if len(self.text) - self.at <= MAX_BYTES + 1024:
                    return
                extent = Boundaries(self.normalized, final=True).record_from(self.at)
                self.skipping = extent.end == len(self.text)
            yield self._take(extent)

    def _take_in_bulk(self) -> BulkText | None:
        verdicts, end = self.bulk_validate(self.text, self.at) if self.bulk_validate else ((), 0)
        if not verdicts:
            return None
        taken = self._take(Extent([], self.at, end))
        return BulkText(taken.source, taken.offset, verdicts)

    def _take(self, extent: Extent) -> RecordText:
        start, offset, (asides, body, end) = self.at, self.offset, extent
        text = self.text[start:end]
        source = Source(text, self.normalized[start:end], self.line, self.column)
        shifted = tuple(Aside(first - start, last - start, is_prose) for first, last, is_prose in asides)
        self._move_to(end)
        return RecordText(
            source, offset, shifted, body - start, end - start, self.skipping or is_too_long(text.strip())
        )

    def _move_to(self, end: int) -> None:
        if lines := self.normalized.count("\n", self.at, end):
            self.line += lines
            self.column = end - self.normalized.rfind("\n", self.at, end)
        else:
            self.column += end - self.at
        self.offset += end - self.at
        self.at = end
