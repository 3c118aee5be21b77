import pickle
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile

import click

from kifu.cli import terminal
from kifu.cli.arguments.duplicates import DuplicateGames, sheet_of
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.arguments.options import ParsedType, at_most_one, reads_records
from kifu.cli.arguments.outputs import AS_RECORDS, out_option
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.matches.seen_games import SeenGames
from kifu.core.messages import counted, quoted
from kifu.notation.filters import (
    Condition,
    Criteria,
    game_fingerprint,
    read_condition,
    read_opening,
    read_wanted_result,
)
from kifu.notation.pipeline import parse_record
from kifu.notation.player_names import PlayerNames, name_key
from kifu.notation.record import Record
from kifu.notation.validate.game import ValidatedGame, validate_record
from kifu.notation.validate.summary import result_of
from kifu.notation.write.canonical import canonical
from kifu.notation.write.formats import RecordJoiner, format_of, write_record

_BYTES_HELD_IN_MEMORY = 8 << 20


@click.command(
    "filter",
    cls=KifuCommand,
    epilog="""
        kifu filter --player Aiko --result 1-0 club.kifu
        kifu filter --tag Game=Urigel --unique archive/
        kifu filter --tag 'Date>=2026.04' --tag 'Event~*Cup*' archive/
        kifu filter --opening "K@e1 K@d8" club.kifu | kifu score --csv
        kifu filter --invalid archive/ --out to-mend.kifu
    """,
)
@click.option("--player", "players", multiple=True, metavar="NAME", help="This player takes part. May repeat: all do.")
@click.option(
    "--tag",
    "tags",
    type=ParsedType("name=value", read_condition),
    multiple=True,
    help="It has this tag. Also != for any other, < <= > >= for a range, and ~ for a pattern with * and ?. May repeat.",
)
@click.option(
    "--result", "results", type=ParsedType("result", read_wanted_result), multiple=True, help="May repeat: any."
)
@click.option("--opening", type=ParsedType("actions", read_opening), help="The game begins with these actions.")
@click.option("--valid", is_flag=True, help="Only valid records. This is the default.")
@click.option("--invalid", is_flag=True, help="Only invalid records.")
@click.option("--unique", is_flag=True, help="Drop a copied result, or a game that its players played before.")
@out_option(**AS_RECORDS)
@reads_records
def command(
    inputs: Inputs,
    players: tuple[str, ...],
    tags: tuple[Condition, ...],
    results: tuple[str, ...],
    opening: Record | None,
    valid: bool,
    invalid: bool,
    unique: bool,
    form: str | None = None,
) -> None:
    """Pass on the records that meet every condition, as they were written."""
    at_most_one(valid=valid, invalid=invalid)
    inputs.uses_bulk_validator = True
    criteria, joiner = Criteria(players, tags, results, opening), RecordJoiner(form)
    repeats, copies = SeenGames(), DuplicateGames(inputs)
    for checked in _matching(inputs, criteria, valid=not invalid):
        if unique and _is_repeat(checked, repeats, copies):
            continue
        terminal.write_data(_text(checked, joiner, needs_rules=any(inputs.defaults)))


def _is_repeat(checked: ValidatedGame, repeats: SeenGames, copies: DuplicateGames) -> bool:
    if not checked.valid:  # what follows its error is not known, so only its text can tell
        return repeats.add(ascii(checked.record.source.text.strip()).encode())
    sheet, moves = sheet_of("", checked, result_of(checked)), game_fingerprint(checked)
    if moves:
        return repeats.add(moves + ascii((sheet.players, checked.result)).encode()) | copies.adds_nothing(sheet)
    return copies.adds_nothing(sheet)


def _matching(inputs: Inputs, criteria: Criteria, *, valid: bool) -> Iterator[ValidatedGame]:
    """In order, and at once until a name is spelt otherwise than was asked: only the whole input tells who that is."""
    people, names, held = PlayerNames(), criteria.names, 0
    in_doubt, example = 0, ""
    with SpooledTemporaryFile(_BYTES_HELD_IN_MEMORY) as waiting:
        for entry, checked in inputs.games():
            if names:
                people.meet(checked)
            for value in criteria.beyond_telling(checked)[:1]:
                in_doubt += 1
                example = example or f"{quoted(value)} at {entry.file}:{checked.line}"
            if checked.valid != valid or not criteria.match(checked, _in_any_spelling):
                continue
            if held or (names and not criteria.match(checked, _to_the_letter)):
                pickle.dump(entry.record_text, waiting)
                held += 1
            else:
                yield checked
        waiting.seek(0)
        for _ in range(held):
            checked = validate_record(parse_record(pickle.load(waiting)), inputs.defaults)
            if criteria.match(checked, people.means):
                yield checked
    if in_doubt:
        inputs.remark(f"{counted(in_doubt, 'record')} left out, with a value that a range cannot place: {example}")
    for name in names:
        people.introduce(name)
    for note in people.notes(only_given=True):
        terminal.report(f"note: {note}")


def _in_any_spelling(wanted: str, written: str, _is_bot: bool) -> bool:
    return name_key(wanted) == name_key(written)


def _to_the_letter(wanted: str, written: str, _is_bot: bool) -> bool:
    return wanted == written


def _text(checked: ValidatedGame, joiner: RecordJoiner, *, needs_rules: bool) -> str:
    """Rewritten only where the original would run into the next record, or would mean something else there."""
    record = checked.record
    open_ended = not (record.closing or record.is_json)
    if checked.valid and (needs_rules or open_ended or joiner.output_format(record) != format_of(record)):
        return joiner.next(write_record(canonical(checked), joiner.output_format(record)))
    return joiner.unchanged(record) or ""
