"""Formatting a record, and `fmt --check` and `fmt --write` for one file."""

import hashlib
import tempfile
from collections.abc import Iterator
from typing import IO, NamedTuple

import click

from kifu.cli import terminal
from kifu.cli.arguments.inputs import Entry, Inputs, shown_name
from kifu.cli.arguments.options import at_most_one, reads_records
from kifu.cli.arguments.outputs import AS_RECORDS, out_option
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.errors import ERROR, INVALID, CommandError
from kifu.cli.files.folders import STDIN
from kifu.cli.files.safe_write import GuardedFile, Storage, digest, require_all_read
from kifu.core.messages import printable
from kifu.notation.findings import is_too_long
from kifu.notation.open.file_types import FileType
from kifu.notation.pipeline import RecordFile, parse_record
from kifu.notation.record import Record
from kifu.notation.validate.game import ValidatedGame, validate_record
from kifu.notation.write.canonical import canonical
from kifu.notation.write.formats import FORMATS, TEXT, RecordJoiner, write_record


@click.command(
    "fmt",
    cls=KifuCommand,
    epilog="""
        kifu fmt scoresheet.kifu
        kifu fmt --write archive/
        kifu fmt --to jsonl club.kifu | jq -r '.moves[0]'
    """,
)
@click.option("--check", is_flag=True, help="Name the files that would change, and exit 1 if there are any.")
@click.option("--write", is_flag=True, help="Rewrite the files in place.")
@click.option(
    "--to", "form", type=click.Choice(FORMATS, case_sensitive=False), help="The form to write; else the input's."
)
@out_option(**{name: options | {"check": False, "write": False} for name, options in AS_RECORDS.items()})
@reads_records
def command(inputs: Inputs, check: bool, write: bool, form: str | None) -> None:
    """Write records in canonical form, with Result and Score filled in.

    An invalid record is reported, and kept as it was written.
    """
    at_most_one(check=check, write=write)
    if write and (not inputs.files or STDIN in inputs.files):
        raise click.UsageError("--write needs files; it cannot rewrite standard input")
    if write:
        for path in inputs.paths():
            _rewrite(inputs, path, form)
        return
    if check:
        for path in inputs.paths():
            if would_change(inputs, path, form):
                inputs.fail(INVALID)
                terminal.write_out(f"{printable(shown_name(path))}\n")
        return
    joiner = RecordJoiner(form)
    for entry in inputs.entries():
        text = formatted(inputs, entry, joiner).text
        if text is None:
            inputs.fail(
                INVALID, f"{entry.file}:{entry.record_text.source.line}: this text cannot be written, and is left out"
            )
        else:
            terminal.write_data(text)


def _rewrite(inputs: Inputs, path: str, form: str | None) -> None:
    try:
        if rewrite(inputs, path, form):
            terminal.write_err(f"rewrote {printable(path)}\n")
    except CommandError as refusal:
        inputs.fail(ERROR, str(refusal))
    except OSError as error:
        inputs.fail(ERROR, f"cannot rewrite {path}: {error.strerror or error}")


class Formatted(NamedTuple):
    text: str | None  # None if there is no way to keep it
    checked: ValidatedGame | None = None  # None for text that belongs to no record
    is_canonical: bool = False


def formatted(inputs: Inputs, entry: Entry, joiner: RecordJoiner) -> Formatted:
    if not entry.record_text.is_game:
        record = parse_record(entry.record_text)
        inputs.report(entry.file, record.source, record.findings, [])
        return Formatted(joiner.unchanged(record))
    checked = inputs.check(entry)
    if checked.valid:
        text = write_record(canonical(checked), joiner.output_format(checked.record))
        if not is_too_long(text):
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
    """Whether the file changed. Raises CommandError or OSError, and then it has not."""
    with GuardedFile(path) as file, _spool() as spool:
        reading = inputs.open(path)
        if reading and reading.file_type is FileType.RESULTS and path in inputs.files:
            raise CommandError(f"{path} is left as it is: it is a spreadsheet; to convert it, format into a new file")
        if not reading or _is_spared(inputs, path, reading):
            return False
        if reading.file_type is FileType.POSITIONS:
            raise CommandError(f"{path} is left as it is: it holds positions, and fmt is for records")
        formatting = _Formatting(inputs, path, reading, form, spool)
        if formatting.lost_line is not None:
            lost = f"the text from line {formatting.lost_line} on could not be kept"
            raise CommandError(f"{path} is left as it is: {lost}; mend or move that first")
        if not formatting.changes:
            return False
        if formatting.partly_read:
            require_all_read(path, formatting.partly_read)
        formatting.storage.require_round_trip(path, inputs.encoding)
        if not formatting.reads_back():
            fault = "formatted, some record would not read the same"
            raise CommandError(f"{path} is left as it is: {fault}; mend its errors first, or format into a new file")
        with file.draft() as draft:
            draft.writelines(formatting.storage.stored(formatting.texts()))
        return True


def _is_spared(inputs: Inputs, path: str, reading: RecordFile) -> bool:
    if reading.file_type is FileType.RESULTS:
        inputs.remark(f"{path} is a spreadsheet, which fmt never changes")
    return reading.file_type is FileType.RESULTS


class _Formatting:
    """A whole file, formatted into a spool. One that breaks off, or has no valid record, does not change."""

    def __init__(self, inputs: Inputs, path: str, reading: RecordFile, form: str | None, spool: IO[str]) -> None:
        self._inputs, self._spool = inputs, spool
        self._meaning = hashlib.sha256()
        self.lost_line: int | None = None
        self.partly_read: Record | None = None
        joiner, old_text = RecordJoiner(form), hashlib.sha256()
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
            record_texts = RecordFile(self.storage.stored(self.texts()), stated).record_texts()
            records = (
                validate_record(parse_record(record_text), self._inputs.defaults)
                for record_text in record_texts
                if record_text.is_game
            )
            return digest(map(_meaning, records)) == self._meaning.digest()
        except UnicodeError:
            return False


def _meaning(checked: ValidatedGame) -> bytes:
    return _bytes(repr((checked.result, checked.scores, checked.replay.actions) if checked.valid else None))


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _spool() -> "tempfile.SpooledTemporaryFile[str]":
    return tempfile.SpooledTemporaryFile(1 << 20, "w+", encoding="utf-8", errors="surrogatepass", newline="")
