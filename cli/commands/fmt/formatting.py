"""Formatting a record, and `fmt --check` and `fmt --write` for one file."""

import hashlib
import tempfile
from collections.abc import Iterator
from typing import IO, NamedTuple

from kifu.cli.arguments.inputs import Entry, Inputs
from kifu.cli.files.guarded import GuardedFile
from kifu.cli.files.storage import Storage, digest, require_all_read
from kifu.cli.status import Trouble
from kifu.notation.limits import too_long
from kifu.notation.read.kinds import Kind
from kifu.notation.read.reading import Reading, parse
from kifu.notation.record import Record
from kifu.notation.referee.checked import Checked
from kifu.notation.write.canonical import canonical
from kifu.notation.write.forms import TEXT, Joiner, written


class Formatted(NamedTuple):
    text: str | None  # None if there is no way to keep it
    checked: Checked | None = None  # None for text that belongs to no record
    is_canonical: bool = False


def formatted(inputs: Inputs, entry: Entry, joiner: Joiner) -> Formatted:
    if not entry.record_text.is_game:
        record = parse(entry.record_text)
        inputs.report(entry.file, record.source, record.findings, [])
        return Formatted(joiner.unchanged(record))
    checked = inputs.check(entry)
    if checked.valid:
        text = written(canonical(checked), joiner.form(checked.record))
        if not too_long(text):
            return Formatted(joiner.next(text), checked, is_canonical=True)
        inputs.remark(f"{entry.file}:{checked.line}: this record would grow past 4 MiB, and is left as it is")
    return Formatted(joiner.unchanged(checked.record), checked)


def would_change(inputs: Inputs, path: str, form: str | None) -> bool:
    with _spool() as spool:
        reading = inputs.open(path)
        if not reading or _is_spared(inputs, path, reading):
            return False
        return _Formatting(inputs, path, reading, form, spool).changes


def rewrite(inputs: Inputs, path: str, form: str | None) -> bool:
    """Whether the file changed. Raises Trouble or OSError, and then it has not."""
    with GuardedFile(path) as file, _spool() as spool:
        reading = inputs.open(path)
        if reading and reading.kind is Kind.RESULTS and path in inputs.files:
            raise Trouble(f"{path} is left as it is: it is a spreadsheet; to convert it, format into a new file")
        if not reading or _is_spared(inputs, path, reading):
            return False
        if reading.kind is Kind.POSITIONS:
            raise Trouble(f"{path} is left as it is: it holds positions, and fmt is for records")
        formatting = _Formatting(inputs, path, reading, form, spool)
        if formatting.lost_line is not None:
            lost = f"the text from line {formatting.lost_line} on could not be kept"
            raise Trouble(f"{path} is left as it is: {lost}; mend or move that first")
        if not formatting.changes:
            return False
        if formatting.partly_read:
            require_all_read(path, formatting.partly_read)
        formatting.storage.require_round_trip(path, inputs.encoding)
        if not formatting.reads_back():
            fault = "formatted, some record would not read the same"
            raise Trouble(f"{path} is left as it is: {fault}; mend its errors first, or format into a new file")
        with file.draft() as draft:
            draft.writelines(formatting.storage.stored(formatting.texts()))
        return True


def _is_spared(inputs: Inputs, path: str, reading: Reading) -> bool:
    if reading.kind is Kind.RESULTS:
        inputs.remark(f"{path} is a spreadsheet, which fmt never changes")
    return reading.kind is Kind.RESULTS


class _Formatting:
    """A whole file, formatted into a spool. One that breaks off, or has no valid record, does not change."""

    def __init__(self, inputs: Inputs, path: str, reading: Reading, form: str | None, spool: IO[str]) -> None:
        self._inputs, self._spool = inputs, spool
        self._meaning = hashlib.sha256()
        self.lost_line: int | None = None
        self.partly_read: Record | None = None
        joiner, old_text = Joiner(form), hashlib.sha256()
        reading.watch(lambda text: old_text.update(_bytes(text)))
        has_valid = keeps_bytes = False
        for entry in inputs.entries_in(path, reading):
            text, checked, is_canonical = formatted(inputs, entry, joiner)
            if text is None:
                self.lost_line = self.lost_line or entry.record_text.source.line
            if checked:
                self._meaning.update(_meaning(checked))
            if checked and checked.record.unread_keys and (is_canonical or form == TEXT):
                self.partly_read = self.partly_read or checked.record
            has_valid |= is_canonical
            keeps_bytes |= not is_canonical
            spool.write(text or "")
        self.storage = Storage.of(reading, keeps_bytes=keeps_bytes)
        is_recoded = self.storage.encoding != reading.decoder.encoding
        is_reworded = digest(map(_bytes, self.texts())) != old_text.digest()
        self.changes = has_valid and reading.is_whole and (is_recoded or is_reworded)

    def texts(self) -> Iterator[str]:
        self._spool.seek(0)
        return self.storage.marked(iter(lambda: self._spool.read(1 << 16), ""))

    def reads_back(self) -> bool:
        """An invalid record can run into its new neighbour, and spelling out can pass a limit."""
        stated = self._inputs.encoding and self.storage.encoding
        try:
            record_texts = Reading(self.storage.stored(self.texts()), stated).record_texts()
            records = (
                Checked(parse(record_text), self._inputs.defaults)
                for record_text in record_texts
                if record_text.is_game
            )
            return digest(map(_meaning, records)) == self._meaning.digest()
        except UnicodeError:
            return False


def _meaning(checked: Checked) -> bytes:
    return _bytes(repr((checked.result, checked.scores, checked.played.actions) if checked.valid else None))


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _spool() -> "tempfile.SpooledTemporaryFile[str]":
    return tempfile.SpooledTemporaryFile(1 << 20, "w+", encoding="utf-8", errors="surrogatepass", newline="")
