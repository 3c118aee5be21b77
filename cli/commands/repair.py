import json

import click

from kifu.cli import terminal
from kifu.cli.arguments.inputs import Entry, Inputs, override_notes
from kifu.cli.arguments.options import ParsedType, json_option, reads_records
from kifu.cli.arguments.outputs import AS_RECORDS_OR_REPORT, out_option
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.errors import INVALID
from kifu.cli.matches.specs import parse_search_time
from kifu.core.game import Json
from kifu.core.messages import listed, printable, quoted
from kifu.notation.pipeline import parse_record
from kifu.notation.record import Record
from kifu.notation.repair.repair import CannotRepair, RepairedRecord, repair_record
from kifu.notation.validate.game import ValidatedGame, validate_record
from kifu.notation.write.formats import JSONL, RecordJoiner, dump_json, format_of, write_record
from kifu.notation.write.formats import as_json as record_as_json


@click.command(
    "repair",
    cls=KifuCommand,
    epilog="""
        kifu repair scoresheet.kifu --out mended.kifu
        kifu repair --json scoresheet.kifu | jq '.edits[] | select(.alternatives != [])'
    """,
)
@click.option(
    "--time", "seconds", type=ParsedType("time", parse_search_time), default="1m", help="For one record. Default: 1m."
)
@json_option
@out_option(**AS_RECORDS_OR_REPORT)
@reads_records
def command(inputs: Inputs, seconds: float, as_json: bool, form: str | None = None) -> None:
    """Mend the slips of a scoresheet with the fewest and likeliest edits.

    Write ??? for an action that cannot be read. If the actions are legal, a wrong result or score is corrected and the
    actions stay. The records go to standard output, with a comment at each edit. One that is valid, or that cannot be
    mended, stays as it was written.
    """
    output = _Output(inputs, form)
    for entry in inputs.entries():
        record, mended = parse_record(entry.record_text), None
        if record.is_game:
            checked = validate_record(record, inputs.defaults)
            mended, failure = _attempt(inputs, entry, checked, seconds)
            if as_json:
                terminal.write_out(dump_json(_as_json(entry, checked, mended, failure)) + "\n")
        else:
            inputs.report(entry.file, record.source, record.findings, [])
        if not as_json:
            output.write(entry, record, mended)


def _attempt(
    inputs: Inputs, entry: Entry, checked: ValidatedGame, seconds: float
) -> tuple[RepairedRecord | None, str | None]:
    """Tells what came of it, and returns the mended record or the reason why there is none."""
    inputs.note(override_notes(entry.file, checked))
    mended, failure, findings = None, None, list(checked.findings)
    if not checked.valid:
        try:
            _extra_keys(checked.record)
            mended = repair_record(checked, inputs.defaults, seconds)
            findings = [each for each in findings if each.severity == "warning" and each.code != "round-number"]
        except CannotRepair as refusal:
            failure = str(refusal)
    inputs.report(entry.file, checked.record.source, findings, checked.header.players)
    if failure:
        inputs.fail(INVALID, f"{entry.file}:{checked.line}: not mended: {failure}")
    if mended:
        terminal.write_err("".join(f"{printable(line)}\n" for line in _account(entry.file, checked.line, mended)))
    return mended, failure


def _account(file: str, first_line: int, mended: RepairedRecord) -> list[str]:
    lines = []
    for made in mended.corrections:
        label = f"one of {len(made.alternatives) + 1:,} that fit" if made.alternatives else "mended"
        lines.append(f"{file}:{made.line}:{made.column}: {label}: {made}")
        lines += [f"    or else {other}" for other in made.named_alternatives()]
    lines += [f"{file}:{first_line}: doubt[{doubt.code}]: {doubt.message}" for doubt in mended.doubts]
    return lines


def _extra_keys(record: Record) -> dict[str, Json]:
    """The keys of a JSON record that kifu does not read. Raises CannotRepair if they cannot be written again."""
    if not (record.unread_keys and record.readable):
        return {}
    refusal = f"mending would lose keys that kifu does not read: {_named(record.unread_keys)}; mend it by hand"
    try:
        whole = json.loads(record.source.text.removeprefix("\ufeff"))
    except ValueError:
        raise CannotRepair(refusal) from None
    known = record_as_json(record)
    extra = {key: value for key, value in whole.items() if key in record.unread_keys and key not in known}
    if len(extra) < len(record.unread_keys):  # some are repeated, or stand inside a note
        raise CannotRepair(refusal)
    return extra


def _named(keys: tuple[str, ...]) -> str:
    return listed(map(quoted, keys[:10]))


def _as_json(
    entry: Entry, checked: ValidatedGame, mended: RepairedRecord | None, failure: str | None
) -> dict[str, Json]:
    return {
        "file": entry.file,
        "record": entry.number,
        "line": checked.line,
        "repaired": mended is not None,
        "edits": [each.as_json() for each in mended.corrections] if mended else [],
        "doubts": [doubt._asdict() for doubt in mended.doubts] if mended else [],
        "failure": failure,
    }


class _Output:
    """Passes on what is not mended sign for sign, if it has the form of the first record."""

    def __init__(self, inputs: Inputs, form: str | None) -> None:
        self._inputs = inputs
        self._joiner = RecordJoiner(form)
        self._open_file: str | None = None  # the one whose last line has not ended

    def write(self, entry: Entry, record: Record, mended: RepairedRecord | None) -> None:
        form, source = self._joiner.output_format(record), record.source
        text: str | None = source.text
        place = f"{entry.file}:{source.line}"
        if mended and form == JSONL:
            text = dump_json(record_as_json(mended.record) | _extra_keys(record)) + "\n"
        elif mended:
            blank_lines = source.normalized.count("\n", 0, len(source.normalized) - len(source.normalized.lstrip()))
            text = "\n" * blank_lines + write_record(mended.record, form)
        elif form != format_of(record) or record.too_large:
            text = self._joiner.unchanged(record)
        if text is None:
            self._inputs.fail(INVALID, f"{place}: this text cannot be written, and is left out")
            return
        if record.unread_keys and form != JSONL:
            lost = f"a text record has no place for these keys: {_named(record.unread_keys)}"
            self._inputs.fail(INVALID, f"{place}: {lost}; repair the JSON file on its own to keep them")
        if self._open_file and (mended or self._open_file != entry.file):
            text = "\n" + text
        self._open_file = None if text.endswith(("\n", "\r")) else entry.file
        terminal.write_data(text)
