"""`kifu repair` corrects the mistakes in scoresheets, and passes all other text through unchanged."""

import json

import click

from kifu.cli import terminal
from kifu.cli.arguments.inputs import Entry, Inputs, override_notes
from kifu.cli.arguments.options import ParsedType, input_options, json_option
from kifu.cli.arguments.outputs import AS_RECORDS_OR_REPORT, out_option
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.errors import INVALID
from kifu.cli.matches.specs import parse_search_time
from kifu.core.game import Json
from kifu.core.messages import N_, ListOf, _, quoted, sentences
from kifu.notation.pipeline import parse_record
from kifu.notation.record import Record
from kifu.notation.repair.repair import CannotRepair, RepairedRecord, repair_record
from kifu.notation.validate.game import ValidatedGame, validate_record
from kifu.notation.write.formats import JSONL, RecordJoiner, dump_json, format_of, write_record
from kifu.notation.write.formats import as_json as record_as_json

_MAX_SHOWN_KEYS = 10


@click.command(
    "repair",
    cls=KifuCommand,
    help=N_(
        "Correct a scoresheet with the fewest and likeliest edits.\n\n"
        "Write ??? for an action that you cannot read. If the actions are legal, only a wrong result or score is "
        "corrected. The records go to standard output, with a comment at each edit. A record that is valid, or that "
        "cannot be repaired, stays as it was written."
    ),
    epilog="""
        kifu repair scoresheet.kifu --out repaired.kifu
        kifu repair --json scoresheet.kifu | jq '.edits[] | select(.alternatives != [])'
    """,
)
@click.option(
    "--time",
    "seconds",
    type=ParsedType("time", parse_search_time),
    default="1m",
    help=N_("Search each record for at most this long, such as 30s or 5m. The default is 1m."),
)
@json_option
@out_option(**AS_RECORDS_OR_REPORT)
@input_options
def command(inputs: Inputs, seconds: float, as_json: bool, form: str | None = None) -> None:
    writer = _RecordWriter(inputs, form)
    for entry in inputs.entries():
        record, repaired = parse_record(entry.record_text), None
        if record.is_game:
            validated = validate_record(record, inputs.defaults)
            repaired, failure = _repair_and_report(inputs, entry, validated, seconds)
            if as_json:
                report: dict[str, Json] = {
                    "file": entry.file,
                    "record": entry.number,
                    "line": validated.line,
                    "repaired": repaired is not None,
                    "edits": [correction.as_json() for correction in repaired.corrections] if repaired else [],
                    "doubts": [doubt._asdict() for doubt in repaired.doubts] if repaired else [],
                    "failure": failure,
                }
                terminal.write_out(dump_json(report) + "\n")
        else:
            inputs.report_findings(entry.file, record.source, record.findings, [])
        if not as_json:
            writer.write(entry, record, repaired)


def _repair_and_report(
    inputs: Inputs, entry: Entry, validated: ValidatedGame, seconds: float
) -> tuple[RepairedRecord | None, str | None]:
    """Returns the repaired record or the reason for the failure. Both are None for a valid record."""
    inputs.note_once(override_notes(entry.file, validated))
    source, players, place = validated.record.source, validated.header.players, f"{entry.file}:{validated.line}"
    if validated.valid:
        inputs.report_findings(entry.file, source, validated.findings, players)
        return None, None
    try:
        _unread_values(validated.record)  # This refuses before the search if writing the record would lose a key.
        repaired = repair_record(validated, inputs.defaults, seconds)
    except CannotRepair as error:
        inputs.report_findings(entry.file, source, validated.findings, players)
        inputs.fail(INVALID, f"{place}: {sentences(_('This record was not repaired.'), str(error))}")
        return None, str(error)
    warnings = [found for found in validated.findings if found.severity == "warning" and found.code != "round-number"]
    inputs.report_findings(entry.file, source, warnings, players)
    for correction in repaired.corrections:
        terminal.say(f"{entry.file}:{correction.line}:{correction.column}: {correction.describe()}")
        for line in correction.describe_alternatives():
            terminal.say(f"    {line}")
    for doubt in repaired.doubts:
        terminal.say(f"{place}: doubt[{doubt.code}]: {doubt.message}")
    return repaired, None


def _unread_values(record: Record) -> dict[str, Json]:
    """Returns the items of a JSON record that kifu does not read. Raises CannotRepair if any cannot be kept."""
    if not (record.unread_keys and record.readable):
        return {}
    try:
        items = json.loads(record.source.text.removeprefix("\ufeff"))
    except ValueError:
        items = {}
    known = record_as_json(record)
    unread = {key: value for key, value in items.items() if key in record.unread_keys and key not in known}
    if len(unread) < len(record.unread_keys):  # Some keys are repeated, or stand inside a note.
        raise CannotRepair(
            _("A repair would lose {keys}, which kifu does not read. Correct the record by hand.", keys=_keys(record))
        )
    return unread


def _keys(record: Record) -> ListOf:
    return ListOf([quoted(key) for key in record.unread_keys[:_MAX_SHOWN_KEYS]])


class _RecordWriter:
    """Writes all records in one format. A record that is in that format and was not repaired is copied exactly."""

    def __init__(self, inputs: Inputs, output_format: str | None) -> None:
        self._inputs = inputs
        self._joiner = RecordJoiner(output_format)
        self._file_with_open_line: str | None = None  # the file of the last text, if that did not end its line

    def write(self, entry: Entry, record: Record, repaired: RepairedRecord | None) -> None:
        output_format, source = self._joiner.output_format(record), record.source
        text: str | None = source.text
        place = f"{entry.file}:{source.line}"
        if repaired and output_format == JSONL:
            text = dump_json(record_as_json(repaired.record) | _unread_values(record)) + "\n"
        elif repaired:
            blank_lines = source.normalized.count("\n", 0, len(source.normalized) - len(source.normalized.lstrip()))
            text = "\n" * blank_lines + write_record(repaired.record, output_format)
        elif output_format != format_of(record) or record.too_large:
            text = self._joiner.unchanged(record)
        if text is None:
            self._inputs.fail(INVALID, f"{place}: " + _("This text cannot be written, so it is left out."))
            return
        if record.unread_keys and output_format != JSONL:
            message = _(
                "A text record has no place for {keys}. To lose nothing, repair the JSON file on its own.",
                keys=_keys(record),
            )
            self._inputs.fail(INVALID, f"{place}: {message}")
        if self._file_with_open_line and (repaired or self._file_with_open_line != entry.file):
            text = "\n" + text
        self._file_with_open_line = None if text.endswith(("\n", "\r")) else entry.file
        terminal.write_data(text)
