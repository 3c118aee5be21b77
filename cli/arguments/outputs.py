"""The files that a command writes: pages and pictures (`--html`, `--svg`), and its main output (`--out`)."""

import codecs
import io
import os
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from functools import wraps
from typing import IO, Any

import click

from kifu.cli import terminal
from kifu.cli.arguments.inputs import NEW_WORKBOOK
from kifu.cli.arguments.options import Handler
from kifu.cli.errors import ERROR, OK, CommandError
from kifu.cli.files.folders import format_promised_by, is_named_for
from kifu.cli.render.text.style import Writer
from kifu.core.messages import N_, InContext, Message, _, quoted
from kifu.notation.open.streams import COMPRESSIONS, compress_chunks, read_path
from kifu.notation.pipeline import RecordFile

_GENERATOR_MARKS = (b'<meta name="generator" content="kifu">', b"<!-- Made by kifu -->")
_HEAD_SIZE = 1024  # bytes; a generator mark stands within them
_CHUNK_SIZE = 1 << 16
_EVENT_OPTIONS = ("swiss", "knockout")  # the options of pair that name the results so far
_SHEET_NAMES = {"standings": InContext("name of a sheet", "Standings")}  # by command
_OTHER_SHEET_NAME = InContext("name of a sheet", "Table")

_OUT_HELP = N_("Write to this new file, in the format of its suffix. No file is ever replaced.")
PAIR_OUT_HELP = N_(
    "Write to this new file, in the format of its suffix. "
    "A workbook that also holds the results so far gets a new sheet. No other file is ever changed."
)

# For `out_option`: the formats of the commands that write records, and of those that write a table.
AS_RECORDS: dict[str, dict[str, object]] = {"kifu": {"form": "kifu"}, "jsonl": {"form": "jsonl"}}
AS_RECORDS_OR_REPORT = AS_RECORDS | {"kifu": {"form": "kifu", "as_json": False}}
AS_TABLE: dict[str, dict[str, object]] = {
    "csv": {"wants_csv": True, "as_json": False},
    "jsonl": {"as_json": True, "wants_csv": False},
    "html": {"html": "-", "wants_csv": False, "as_json": False},
}


def page_option(file_format: str, help_text: str) -> Callable[[Handler], Handler]:
    """Adds --html or --svg."""

    def require_fitting_name(_context: object, _option: object, path: str | None) -> str | None:
        if path:
            _require_suffix(path, file_format)
        return path

    file = click.Path(dir_okay=False, readable=False, allow_dash=True)
    return click.option(f"--{file_format}", type=file, callback=require_fitting_name, help=help_text)


@contextmanager
def open_page_output(path: str | None, other_files: Sequence[str | None]) -> Iterator[Writer | None]:
    """Opens the file of --html or --svg before any work is done. If nothing is written, an old file stays.

    The path must not be one of the command's `other_files`.
    """
    if path is None or path == "-":
        yield (lambda texts: terminal.write_data("".join(texts))) if path else None
        return
    from kifu.cli.files.safe_write import GuardedFile  # most runs write no file

    if os.path.realpath(path) in map(os.path.realpath, filter(None, other_files)):
        raise CommandError(
            _("{path} is named twice, and a picture or page would overwrite it. Choose another name.", path=path)
        )
    with GuardedFile(path) as file, terminal.ignoring_closed_pipe():
        if file.exists and not _may_be_replaced(path):
            raise CommandError(
                _("kifu did not make {path}, and a picture or page would overwrite it. Choose another name.", path=path)
            )
        with file.replacement() as draft:
            yield lambda texts: draft.writelines(text.encode(errors="replace") for text in texts)


def _may_be_replaced(path: str) -> bool:
    """Returns whether the file is empty, or is a page or picture that kifu made."""
    with open(path, "rb") as file:
        head = file.read(_HEAD_SIZE)
    return not head or (head.startswith((b"<!DOCTYPE", b"<svg")) and any(mark in head for mark in _GENERATOR_MARKS))


def out_option(out_help: str = _OUT_HELP, /, **options_by_format: dict[str, object]) -> Callable[[Handler], Handler]:
    """Adds --out, which sends the command's standard output to a new file.

    Each keyword is a format that the command can write, with the values of the options that make it do so. The
    decorator must stand above those of these options. A command that can write CSV can write a workbook too.
    """
    if "csv" in options_by_format:
        options_by_format["xlsx"] = options_by_format["csv"]
    suffixes = [f".{name}" for name in options_by_format]

    def decorate(handler: Handler) -> Handler:
        @click.option(
            "--out",
            type=click.Path(dir_okay=False, readable=False, allow_dash=True),
            metavar=f"FILE[{'|'.join(suffixes)}]",
            help=out_help,
        )
        @wraps(handler)
        def with_out(out: str | None, **options: Any) -> None:
            if out is None or out == "-":
                handler(**options)
                return
            if promised := format_promised_by(out):
                if promised not in options_by_format:
                    raise click.UsageError(
                        _(
                            "This command cannot write {path}. Use one of these suffixes: {suffixes}.",
                            path=out,
                            suffixes=", ".join(suffixes),
                        )
                    )
                _choose_format(out, options, options_by_format[promised])
            with _output_to(out, options):
                handler(**options)

        return with_out

    return decorate


def _choose_format(out: str, options: dict[str, Any], wanted: dict[str, object]) -> None:
    if any(options.get(option) not in (None, False, value) for option, value in wanted.items()):
        raise click.UsageError(_("The name {path} asks for another format than the other options do.", path=out))
    options.update(wanted)


def _output_to(path: str, options: dict[str, Any]) -> AbstractContextManager[None]:
    return _table_to_workbook(path, options) if format_promised_by(path) == "xlsx" else standard_output_to(path)


def csv_out_takes_table(handler: Handler) -> Handler:
    """Makes a command whose --out takes game records write its table there instead, if the name asks for one."""

    @wraps(handler)
    def with_table_file(out: str | None, **options: Any) -> None:
        if not (out and format_promised_by(out) in ("csv", "xlsx")):
            handler(out=out, **options)
            return
        _choose_format(out, options, AS_TABLE["csv"])
        with _output_to(out, options):
            handler(out=None, **options)

    return with_table_file


@contextmanager
def _table_to_workbook(path: str, options: dict[str, Any]) -> Iterator[None]:
    """Makes a sheet of the table that the block prints, in a new workbook or in the one that holds the event so far."""
    # These are imported late, because most runs write no workbook.
    from kifu.cli.events.round_files import add_sheet
    from kifu.cli.files.workbook import changing_spreadsheet
    from kifu.cli.printing import collecting_rows

    _require_suffix(path, "xlsx")
    context, as_input = click.get_current_context(), _event_inputs_naming(path, options)
    if not (as_input and os.path.exists(path)):
        _require_new_file(path)
        context.meta[NEW_WORKBOOK] = as_input
    elif not (options.get("names") or options.get("players_file")) and _awaits_first_round(path):
        options["players_file"] = path
    with changing_spreadsheet(path) as file, collecting_rows() as table:
        status = yield from _run_command()
        if not table or status == ERROR or (status and file.exists):
            message = N_("{path} is left as it is.") if file.exists else N_("{path} was not written.")
            terminal.report(_(message, path=path))
        else:
            name = add_sheet(file, table, str(Message(_SHEET_NAMES.get(context.command.name or "", _OTHER_SHEET_NAME))))
            if as_input:
                terminal.say(_("The sheet {sheet} was added to {path}.", sheet=quoted(name), path=path))
        if status:
            sys.exit(status)


def _run_command() -> Generator[None, None, int]:
    """Takes the place of a context manager's `yield`, and returns the exit status of the command in its block."""
    try:
        yield
    except click.exceptions.Exit as ending:
        return ending.exit_code
    return OK


def _event_inputs_naming(path: str, options: dict[str, Any]) -> list[str]:
    """Returns the values of --swiss and --knockout that name this file."""
    values = [options.get(option) for option in _EVENT_OPTIONS]
    names = [name for value in values for name in (value if isinstance(value, tuple | list) else [value])]
    target = os.path.normcase(os.path.realpath(path))
    return [name for name in names if isinstance(name, str) and os.path.normcase(os.path.realpath(name)) == target]


def _awaits_first_round(path: str) -> bool:
    from kifu.notation.parse.workbook import awaits_first_round

    try:
        return awaits_first_round(RecordFile(read_path(path)).worksheets or ())
    except OSError:
        return False  # the command reports this when it reads the file


def _require_suffix(path: str, suffix: str) -> None:
    if not is_named_for(path, suffix):
        message = _("The name {path} does not suit this format. End it with .{suffix}.", path=path, suffix=suffix)
        raise click.UsageError(message)


def _require_new_file(path: str) -> None:
    if os.path.lexists(path):
        raise CommandError(
            _(
                "{path} exists already, and kifu does not replace it. Choose another name, or delete the file.",
                path=path,
            )
        )
    folder = os.path.dirname(path) or "."
    if not os.path.isdir(folder):
        raise CommandError(
            _("The folder {folder} does not exist, so {path} cannot be written.", path=path, folder=folder)
        )


@contextmanager
def standard_output_to(path: str) -> Iterator[None]:
    """Collects what the block prints, and makes a new file of it unless the command fails or is interrupted."""
    import tempfile  # most runs write no file

    _require_new_file(path)
    with (
        tempfile.TemporaryFile(dir=os.path.dirname(path) or ".") as spool,
        io.TextIOWrapper(spool, encoding="utf-8", errors="replace", newline="\n", write_through=True) as text,
    ):
        with redirect_stdout(text):
            status = yield from _run_command()
        # With status 1, the output still holds every record, the invalid ones as they were written.
        if status != ERROR and (spool.tell() or not status):
            _copy_to_new_file(path, spool)
        else:
            terminal.report(_("{path} was not written.", path=path))
        if status:
            sys.exit(status)


def _copy_to_new_file(path: str, spool: IO[bytes]) -> None:
    def chunks() -> Iterator[bytes]:
        spool.seek(0)
        return iter(lambda: spool.read(_CHUNK_SIZE), b"")

    def content() -> Iterator[bytes]:
        # Excel takes a CSV file for UTF-8 only if it begins with a byte order mark.
        needs_mark = format_promised_by(path) == "csv" and not all(chunk.isascii() for chunk in chunks())
        if needs_mark and not next(chunks()).startswith(codecs.BOM_UTF8):
            yield codecs.BOM_UTF8
        yield from chunks()

    compression = next((compression for compression in COMPRESSIONS if path.lower().endswith(compression.suffix)), None)
    with open(path, "xb") as file:  # "x" refuses a file that has appeared meanwhile
        try:
            file.writelines(compress_chunks(compression, content()) if compression else content())
            file.flush()
        except BaseException:
            file.close()
            os.unlink(path)
            raise
