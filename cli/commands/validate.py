import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import click

from kifu.cli import terminal
from kifu.cli.arguments.inputs import Entry, Inputs, override_notes
from kifu.cli.arguments.options import jobs_option, json_option, reads_records
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.errors import INVALID
from kifu.cli.render.text.findings import format_finding
from kifu.cli.render.text.style import Styler
from kifu.core.abilities import Auctions
from kifu.core.game import Json
from kifu.core.messages import counted
from kifu.notation.pipeline import parse_record
from kifu.notation.split.text import BulkText
from kifu.notation.validate.game import ValidatedGame, validate_record
from kifu.notation.validate.header import DefaultRules

_BATCH_CHARACTERS = 50_000


class _Task(NamedTuple):
    defaults: DefaultRules
    strict: bool
    as_json: bool
    paint: Styler


class _Answer(NamedTuple):
    output: str
    games: int
    valid: bool
    warnings: int
    notes: list[tuple[str, str]]


@click.command(
    "validate",
    cls=KifuCommand,
    epilog="""
        kifu validate club.kifu
        kifu validate --strict --quiet archive/ && echo clean
        kifu validate --json games.kifu.gz | jq 'select(.valid | not) | .line'
    """,
)
@click.option("--strict", is_flag=True, help="Count a warning as an error.")
@click.option("--quiet", "-q", is_flag=True, help="Print nothing; the exit status tells.")
@jobs_option
@json_option
@reads_records
def command(inputs: Inputs, strict: bool, quiet: bool, jobs: int, as_json: bool) -> None:
    """Check records against the rules, and say where and why one is wrong."""
    task = _Task(inputs.defaults, strict, as_json, Styler(sys.stdout))
    inputs.quiet, inputs.uses_bulk_validator = quiet, True
    tally: Counter[str] = Counter()
    for answer in _answers(task, inputs.entries(), jobs):
        tally["valid" if answer.valid else "invalid"] += answer.games
        tally["warnings"] += answer.warnings
        if not answer.valid:
            inputs.fail(INVALID)
        if not quiet:
            inputs.note(answer.notes)
            if answer.output:
                # Once the verdict is bad, no more reading can change it.
                with terminal.ignoring_closed_pipe(not inputs.status):
                    write = terminal.write_err if as_json and not answer.games else terminal.write_out
                    write(answer.output)
    records = tally["valid"] + tally["invalid"]
    if not records:
        inputs.fail(INVALID, None if quiet or inputs.status > INVALID else "no records found")
    elif not (quiet or as_json):
        warnings = f", {counted(tally['warnings'], 'warning')}" if tally["warnings"] else ""
        terminal.write_out(
            f"{counted(records, 'record')}: {tally['valid']:,} valid, {tally['invalid']:,} invalid{warnings}\n"
        )


def _answers(task: _Task, entries: Iterable[Entry], jobs: int) -> Iterator[_Answer]:
    if jobs == 1:
        return (_answer(task, entry) for entry in entries)
    from kifu.cli.matches.workers import parallel_map

    return (
        answer for batch in parallel_map(partial(_answer_all, task), _batches(task, entries), jobs) for answer in batch
    )


def _batches(task: _Task, entries: Iterable[Entry]) -> Iterator[list[Entry | _Answer]]:
    """What the bulk validator has accepted is answered here, and goes along only to keep its place."""
    batch: list[Entry | _Answer] = []
    size = 0
    for entry in entries:
        batch.append(_answer(task, entry) if isinstance(entry.record_text, BulkText) else entry)
        size += len(entry.record_text.source.text)
        if size >= _BATCH_CHARACTERS or entry.record_text.before_pause:
            yield batch
            batch, size = [], 0
    yield batch


def _answer_all(task: _Task, batch: list[Entry | _Answer]) -> list[_Answer]:
    return [_answer(task, each) if isinstance(each, Entry) else each for each in batch]


def _answer(task: _Task, entry: Entry) -> _Answer:
    if isinstance(text := entry.record_text, BulkText):
        from kifu.notation.validate.bulk import unpack_games

        games = enumerate(unpack_games(text, task.defaults) if task.as_json else (), entry.number)
        lines = (_json_line(Entry(entry.file, number, own), game, valid=True) for number, (own, game) in games)
        return _Answer("".join(lines), len(text.verdicts), valid=True, warnings=0, notes=[])
    record = parse_record(entry.record_text)
    checked = validate_record(record, task.defaults)
    findings = checked.findings if record.is_game else record.findings
    warnings = sum(finding.severity == "warning" for finding in findings)
    valid = len(findings) == (0 if task.strict else warnings)
    if task.as_json and record.is_game:
        output = _json_line(entry, checked, valid)
    else:
        output = "".join(
            format_finding(entry.file, record.source, each, checked.header.players, task.paint) for each in findings
        )
    return _Answer(output, record.is_game, valid, warnings, override_notes(entry.file, checked))


def _json_line(entry: Entry, checked: ValidatedGame, valid: bool) -> str:
    from kifu.notation.write.formats import dump_json

    return dump_json(_as_json(entry, checked, valid)) + "\n"


def _as_json(entry: Entry, checked: ValidatedGame, valid: bool) -> dict[str, Json]:
    game, kind = checked.game, checked.header.game_class
    return {
        "file": entry.file,
        "record": entry.number,
        "line": checked.line,
        "game": kind.name if kind else None,
        "valid": valid,
        "finished": checked.finished,
        "result": checked.result,
        "scores": checked.scores,
        **({"chips": game.chips(checked.state)} if isinstance(game, Auctions) else {}),
        "tags": checked.header.values,
        "findings": [finding.as_json() for finding in checked.findings],
    }
