"""`kifu fmt`: writes records in canonical form, checks whether files are in that form, or rewrites them in place."""

import hashlib
import tempfile
from collections.abc import Iterator
from typing import IO, NamedTuple, NoReturn

import click

from kifu.cli import terminal
from kifu.cli.arguments.inputs import Entry, Inputs, display_path
from kifu.cli.arguments.options import at_most_one, input_options
from kifu.cli.arguments.outputs import AS_RECORDS, out_option
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.errors import ERROR, INVALID, CommandError
from kifu.cli.files.folders import STDIN
from kifu.cli.files.safe_write import GuardedFile, TextStorage, digest, require_lossless_rewrite
from kifu.core.messages import N_, _, describe_os_error, printable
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
    help=N_(
        "Write records in canonical form, with Result and Score filled in.\n\n"
        "An invalid record is reported, and is kept as it was written."
    ),
    epilog="""
        kifu fmt scoresheet.kifu
        kifu fmt --write archive/
        kifu fmt --to jsonl club.kifu | jq -r '.moves[0]'
    """,
)
@click.option(
    "--check", is_flag=True, help=N_("List the files that would change, and exit with status 1 if there are any.")
)
@click.option("--write", is_flag=True, help=N_("Rewrite the files in place."))
@click.option(
    "--to",
    "form",
    type=click.Choice(FORMATS, case_sensitive=False),
    help=N_("Write this format. The default is the format of the input."),
)
@out_option(**{name: options | {"check": False, "write": False} for name, options in AS_RECORDS.items()})
@input_options
def command(inputs: Inputs, check: bool, write: bool, form: str | None) -> None:
    at_most_one(check=check, write=write)
    if write:
        if not inputs.files or STDIN in inputs.files:
            raise click.UsageError(_("--write needs files. It cannot rewrite standard input."))
        for path in inputs.paths():
            try:
                _rewrite(inputs, path, form)
            except CommandError as refusal:
                inputs.fail(ERROR, refusal.message)
            except OSError as error:
                inputs.fail(
                    ERROR, _("{path} cannot be rewritten: {reason}", path=path, reason=describe_os_error(error))
                )
    elif check:
        for path in inputs.paths():
            if _would_change(inputs, path, form):
                inputs.fail(INVALID)
                terminal.write_out(f"{printable(display_path(path))}\n")
    else:
        joiner = RecordJoiner(form)
        for entry in inputs.entries():
            if (text := _format_entry(inputs, entry, joiner).text) is not None:
                terminal.write_data(text)
            else:
                place = f"{entry.file}:{entry.record_text.source.line}: "
                inputs.fail(INVALID, place + _("This text cannot be written, so it is left out."))


class _FormattedEntry(NamedTuple):
    text: str | None  # None if the output format has no way to keep the entry
    validated: ValidatedGame | None = None  # None for text that belongs to no record
    is_canonical: bool = False


def _format_entry(inputs: Inputs, entry: Entry, joiner: RecordJoiner) -> _FormattedEntry:
    if not entry.record_text.is_game:
        record = parse_record(entry.record_text)
        inputs.report_findings(entry.file, record.source, record.findings, [])
        return _FormattedEntry(joiner.unchanged(record))
    validated = inputs.validate(entry)
    if validated.valid:
        text = write_record(canonical(validated), joiner.output_format(validated.record))
        if not is_too_long(text):
            return _FormattedEntry(joiner.next(text), validated, is_canonical=True)
        note = _("This record would grow past 4 MiB, so it is left as it is.")
        inputs.report_note(f"{entry.file}:{validated.line}: {note}")
    return _FormattedEntry(joiner.unchanged(validated.record), validated)


def _would_change(inputs: Inputs, path: str, output_format: str | None) -> bool:
    file = inputs.open(path)
    if not file or _skip_spreadsheet(inputs, path, file):
        return False
    with _spool() as spool:
        return _FormattedFile(inputs, path, file, output_format, spool).is_changed


def _rewrite(inputs: Inputs, path: str, output_format: str | None) -> None:
    """Rewrites one file. If this raises CommandError or OSError, the file has not changed."""

    def refuse(message: str, **arguments: object) -> NoReturn:
        raise CommandError(_(message, path=path, **arguments))

    with GuardedFile(path) as guarded, _spool() as spool:
        if not (file := inputs.open(path)):
            return
        if file.file_type is FileType.RESULTS and path in inputs.files:
            refuse(N_("{path} is left as it is, because it is a spreadsheet. To convert it, format into a new file."))
        if file.file_type is FileType.POSITIONS:
            refuse(N_("{path} is left as it is, because it holds positions, and fmt is for records."))
        if _skip_spreadsheet(inputs, path, file):
            return
        formatted = _FormattedFile(inputs, path, file, output_format, spool)
        if formatted.lost_line is not None:
            message = N_(
                "{path} is left as it is, because the text from line {line} on could not be kept. "
                "Correct or move that text first."
            )
            refuse(message, line=formatted.lost_line)
        if not formatted.is_changed:
            return
        if formatted.partly_read:
            require_lossless_rewrite(path, formatted.partly_read)
        formatted.storage.require_round_trip(path, inputs.encoding)
        if not formatted.reads_back_the_same():
            message = N_(
                "{path} is left as it is, because some record would not read the same after formatting. "
                "Correct its errors first, or format into a new file."
            )
            refuse(message)
        with guarded.replacement() as new_file:
            new_file.writelines(formatted.storage.to_bytes(formatted.texts()))
    terminal.say(_("{path} was rewritten.", path=path))


def _skip_spreadsheet(inputs: Inputs, path: str, file: RecordFile) -> bool:
    """Returns whether the file is a spreadsheet, with a note if it is."""
    if file.file_type is FileType.RESULTS:
        inputs.report_note(_("{path} is a spreadsheet, which fmt never changes.", path=path))
    return file.file_type is FileType.RESULTS


class _FormattedFile:
    """A whole file, formatted into a spool. A file that is cut short, or has no valid record, counts as unchanged."""

    def __init__(self, inputs: Inputs, path: str, file: RecordFile, output_format: str | None, spool: IO[str]) -> None:
        self._inputs, self._spool = inputs, spool
        self._games_hash = hashlib.sha256()
        self.lost_line: int | None = None  # of the first text that the output format cannot keep
        self.partly_read: Record | None = None  # the first record with JSON keys that would be lost
        joiner, old_hash = RecordJoiner(output_format), hashlib.sha256()
        file.watch(lambda text: old_hash.update(_to_bytes(text)))
        has_valid = keeps_bytes = False
        for entry in inputs.entries_in(path, file):
            text, validated, is_canonical = _format_entry(inputs, entry, joiner)
            if text is None:
                self.lost_line = self.lost_line or entry.record_text.source.line
            if validated:
                self._games_hash.update(_game_fingerprint(validated))
            if validated and validated.record.unread_keys and (is_canonical or output_format == TEXT):
                self.partly_read = self.partly_read or validated.record
            has_valid |= is_canonical
            keeps_bytes |= not is_canonical
            spool.write(text or "")
        self.storage = TextStorage.of(file, keeps_bytes=keeps_bytes)
        has_new_encoding = self.storage.encoding != file.decoder.encoding
        has_new_text = digest(map(_to_bytes, self.texts())) != old_hash.digest()
        self.is_changed = has_valid and file.is_whole and (has_new_encoding or has_new_text)

    def texts(self) -> Iterator[str]:
        self._spool.seek(0)
        return self.storage.with_bom(iter(lambda: self._spool.read(1 << 16), ""))

    def reads_back_the_same(self) -> bool:
        """Returns whether the new file has the same games as the old one.

        It may not: an invalid record can run into the next one, and a record written in full can pass a limit.
        """
        encoding = self._inputs.encoding and self.storage.encoding
        try:
            record_texts = RecordFile(self.storage.to_bytes(self.texts()), encoding).record_texts()
            records = (
                validate_record(parse_record(record_text), self._inputs.defaults)
                for record_text in record_texts
                if record_text.is_game
            )
            return digest(map(_game_fingerprint, records)) == self._games_hash.digest()
        except UnicodeError:
            return False


def _game_fingerprint(validated: ValidatedGame) -> bytes:
    return _to_bytes(repr((validated.result, validated.scores, validated.replay.actions) if validated.valid else None))


def _to_bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _spool() -> "tempfile.SpooledTemporaryFile[str]":
    return tempfile.SpooledTemporaryFile(1 << 20, "w+", encoding="utf-8", errors="surrogatepass", newline="")
