"""`kifu validate`: checks records against the rules, in one process or several, and prints the findings."""

import sys
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

import click

from kifu.cli import terminal
from kifu.cli.arguments.inputs import Entry, Inputs, override_notes
from kifu.cli.arguments.options import input_options, jobs_option, json_option
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.errors import INVALID
from kifu.cli.render.text.findings import format_finding
from kifu.cli.render.text.style import Styler
from kifu.core.abilities import Auctions
from kifu.core.game import Json
from kifu.core.messages import N_, _, ngettext
from kifu.notation.pipeline import parse_record
from kifu.notation.split.text import BulkText
from kifu.notation.validate.game import ValidatedGame, validate_record
from kifu.notation.validate.header import DefaultRules

_BATCH_CHARACTERS = 50_000  # of records, sent to a worker process at once


class _Settings(NamedTuple):
    defaults: DefaultRules
    strict: bool
    as_json: bool
    style: Styler


class _Report(NamedTuple):
    """The result for one entry: a record, many records that the bulk validator accepted, or stray text."""

    output: str
    records: int
    valid: bool
    warnings: int
    notes: list[tuple[str, str]]


@click.command(
    "validate",
    cls=KifuCommand,
    help=N_(
        "Check records against the rules, and explain each error.\n\n"
        "The exit status is 0 if every record is valid, 1 if any is invalid or there is none, "
        "and 2 if a file cannot be read."
    ),
    epilog="""
        kifu validate club.kifu
        kifu validate --strict --quiet archive/ && echo clean
        kifu validate --json games.kifu.gz | jq 'select(.valid | not) | .line'
    """,
)
@click.option("--strict", is_flag=True, help=N_("Count a warning as an error."))
@click.option("--quiet", "-q", is_flag=True, help=N_("Print no findings, and answer only with the exit status."))
@jobs_option
@json_option
@input_options
def command(inputs: Inputs, strict: bool, quiet: bool, jobs: int, as_json: bool) -> None:
    settings = _Settings(inputs.defaults, strict, as_json, Styler(sys.stdout))
    inputs.quiet, inputs.uses_bulk_validator = quiet, True
    records = invalid = warnings = 0
    for report in _validate_all(settings, inputs.entries(), jobs):
        records += report.records
        warnings += report.warnings
        if not report.valid:
            invalid += report.records
            inputs.fail(INVALID)
        if quiet:
            continue
        inputs.note_once(report.notes)
        if report.output:
            write = terminal.write_err if as_json and not report.records else terminal.write_out
            # If the reader of the pipe exits, the rest is still checked unless the exit status is already bad.
            with terminal.ignoring_closed_pipe(not inputs.status):
                write(report.output)
    if not records:
        inputs.fail(INVALID, None if quiet or inputs.status > INVALID else _("No records were found."))
    elif not (quiet or as_json):
        terminal.write_out(_format_totals(records, invalid, warnings) + "\n")


def _format_totals(records: int, invalid: int, warnings: int) -> str:
    totals = ngettext(
        "{count:,} record: {valid:,} valid, {invalid:,} invalid",
        "{count:,} records: {valid:,} valid, {invalid:,} invalid",
        records,
        valid=records - invalid,
        invalid=invalid,
    )
    if not warnings:
        return totals
    # Translators: {totals} is a line such as "3 records: 2 valid, 1 invalid".
    return ngettext("{totals}, {count:,} warning", "{totals}, {count:,} warnings", warnings, totals=totals)


def _validate_all(settings: _Settings, entries: Iterable[Entry], jobs: int) -> Iterator[_Report]:
    if jobs == 1:
        return (_validate(settings, entry) for entry in entries)
    from kifu.cli.matches.workers import parallel_map

    return chain.from_iterable(parallel_map(partial(_validate_batch, settings), _batches(settings, entries), jobs))


def _batches(settings: _Settings, entries: Iterable[Entry]) -> Iterator[list[Entry | _Report]]:
    """Groups the entries for the workers. Bulk results are reported here, and join a batch only to keep their order."""
    batch: list[Entry | _Report] = []
    size = 0
    for entry in entries:
        batch.append(_validate(settings, entry) if isinstance(entry.record_text, BulkText) else entry)
        size += len(entry.record_text.source.text)
        if size >= _BATCH_CHARACTERS or entry.record_text.before_pause:
            yield batch
            batch, size = [], 0
    yield batch


def _validate_batch(settings: _Settings, batch: list[Entry | _Report]) -> list[_Report]:
    return [_validate(settings, item) if isinstance(item, Entry) else item for item in batch]


def _validate(settings: _Settings, entry: Entry) -> _Report:
    if isinstance(text := entry.record_text, BulkText):
        from kifu.notation.validate.bulk import unpack_games

        games = enumerate(unpack_games(text, settings.defaults) if settings.as_json else (), entry.number)
        lines = (_json_line(entry.file, number, validated, valid=True) for number, (_text, validated) in games)
        return _Report("".join(lines), len(text.verdicts), valid=True, warnings=0, notes=[])
    record = parse_record(text)
    validated = validate_record(record, settings.defaults)
    findings = validated.findings if record.is_game else record.findings
    warnings = sum(finding.severity == "warning" for finding in findings)
    valid = len(findings) == (0 if settings.strict else warnings)
    if settings.as_json and record.is_game:
        output = _json_line(entry.file, entry.number, validated, valid)
    else:
        players, style = validated.header.players, settings.style
        output = "".join(format_finding(entry.file, record.source, finding, players, style) for finding in findings)
    return _Report(output, record.is_game, valid, warnings, override_notes(entry.file, validated))


def _json_line(file: str, number: int, validated: ValidatedGame, valid: bool) -> str:
    from kifu.notation.write.formats import dump_json  # imported late, to keep start-up short

    game, game_class = validated.game, validated.header.game_class
    row: dict[str, Json] = {
        "file": file,
        "record": number,
        "line": validated.line,
        "game": game_class.name if game_class else None,
        "valid": valid,
        "finished": validated.finished,
        "result": validated.result,
        "scores": validated.scores,
        **({"chips": game.chips(validated.state)} if isinstance(game, Auctions) else {}),
        "tags": validated.header.values,
        "findings": [finding.as_json() for finding in validated.findings],
    }
    return dump_json(row) + "\n"
