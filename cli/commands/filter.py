"""`kifu filter` copies the records that meet the user's criteria to the output."""

import pickle
from collections.abc import Iterator
from functools import partial
from tempfile import SpooledTemporaryFile

import click

from kifu.cli import terminal
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.arguments.notices import print_notice
from kifu.cli.arguments.options import ParsedType, at_most_one, input_options
from kifu.cli.arguments.outputs import AS_RECORDS, out_option
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.events.duplicates import DuplicateFinder, sheet_of
from kifu.cli.matches.seen_games import SeenGames
from kifu.core.messages import N_, ngettext, quoted
from kifu.notation.filters import Criteria, TagCondition, parse_condition, parse_opening, parse_result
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
    help=N_("Print the records that meet every condition, as they were written."),
    epilog="""
        kifu filter --player Aiko --result 1-0 club.kifu
        kifu filter --tag Game=Urigel --unique archive/
        kifu filter --tag 'Date>=2026.04' --tag 'Event~*Cup*' archive/
        kifu filter --opening "K@e1 K@d8" club.kifu | kifu score --csv
        kifu filter --invalid archive/ --out to-repair.kifu
    """,
)
@click.option(
    "--player",
    "players",
    multiple=True,
    metavar="NAME",
    help=N_("Keep this player's games. Repeat the option to require several players in the same game."),
)
@click.option(
    "--tag",
    "tags",
    type=ParsedType("name=value", parse_condition),
    multiple=True,
    help=N_(
        "Keep the records whose tag has this value. Use != for any other value, <, <=, > or >= for a range, and ~ for "
        "a pattern with * and ?. Date<=2026.04 includes all of April. Repeat the option to require several tags."
    ),
)
@click.option(
    "--result",
    "results",
    type=ParsedType("result", parse_result),
    multiple=True,
    help=N_("Keep the games with this result, such as 1-0. Repeat the option to allow several results."),
)
@click.option(
    "--opening", type=ParsedType("actions", parse_opening), help=N_("Keep the games that begin with these actions.")
)
@click.option("--valid", is_flag=True, help=N_("Keep only valid records. This is the default."))
@click.option("--invalid", is_flag=True, help=N_("Keep only invalid records."))
@click.option(
    "--unique",
    is_flag=True,
    help=N_("Drop copies of a result, and games that the same players have played before, even rotated or mirrored."),
)
@out_option(**AS_RECORDS)
@input_options
def command(
    inputs: Inputs,
    players: tuple[str, ...],
    tags: tuple[TagCondition, ...],
    results: tuple[str, ...],
    opening: Record | None,
    valid: bool,
    invalid: bool,
    unique: bool,
    form: str | None = None,
) -> None:
    at_most_one(valid=valid, invalid=invalid)
    inputs.uses_bulk_validator = True
    criteria, joiner = Criteria(players, tags, results, opening), RecordJoiner(form)
    seen, duplicates = SeenGames(), DuplicateFinder(partial(print_notice, inputs))
    for validated in _matching_games(inputs, criteria, valid=not invalid):
        if not (unique and _is_repeat(validated, seen, duplicates)):
            terminal.write_data(_format_record(validated, joiner, needs_rule_tags=any(inputs.defaults)))


def _matching_games(inputs: Inputs, criteria: Criteria, *, valid: bool) -> Iterator[ValidatedGame]:
    """Yields the matching games in order.

    Only the whole input shows whether "mira" and "Mira" are one player. So from the first game that matches only in
    another spelling, the games are held back until the input ends.
    """
    player_names, wanted_names = PlayerNames(), criteria.names
    held_count = incomparable_count = 0
    example: dict[str, str] = {}
    with SpooledTemporaryFile(_BYTES_HELD_IN_MEMORY) as held:
        for entry, validated in inputs.games():
            if wanted_names:
                player_names.add_game(validated)
            if (value := criteria.find_incomparable_value(validated)) is not None:
                incomparable_count += 1
                if not example:
                    example = {"value": quoted(value), "place": f"{entry.file}:{validated.line}"}
            if validated.valid != valid or not criteria.match(validated, _matches_any_spelling):
                continue
            if held_count or (wanted_names and not criteria.match(validated, _matches_exactly)):
                pickle.dump(entry.record_text, held)
                held_count += 1
            else:
                yield validated
        held.seek(0)
        for _index in range(held_count):
            validated = validate_record(parse_record(pickle.load(held)), inputs.defaults)
            if criteria.match(validated, player_names.matches_search):
                yield validated
    if incomparable_count:
        note = ngettext(
            "{count:,} record was left out, because {value} at {place} cannot be compared with the range.",
            "{count:,} records were left out, because values such as {value} at {place} cannot be compared with the "
            "range.",
            incomparable_count,
            **example,
        )
        inputs.report_note(note)
    for name in wanted_names:
        player_names.add_preferred_name(name)
    for note in player_names.notes(only_given=True):
        inputs.report_note(note)


def _matches_any_spelling(wanted: str, name: str, _is_bot: bool) -> bool:
    return name_key(wanted) == name_key(name)


def _matches_exactly(wanted: str, name: str, _is_bot: bool) -> bool:
    return wanted == name


def _is_repeat(validated: ValidatedGame, seen: SeenGames, duplicates: DuplicateFinder) -> bool:
    """Remembers a game, and returns whether it repeats an earlier one."""
    if not validated.valid:  # The moves after an error are unknown, so the texts are compared.
        return seen.add(ascii(validated.record.source.text.strip()).encode())
    sheet = sheet_of("", validated, result_of(validated))
    fingerprint = sheet.fingerprint
    was_played = fingerprint is not None and seen.add(fingerprint + ascii((sheet.players, validated.result)).encode())
    return duplicates.adds_nothing(sheet) or was_played


def _format_record(validated: ValidatedGame, joiner: RecordJoiner, *, needs_rule_tags: bool) -> str:
    """Returns the original text, unless that would run into the next record or mean something else in the output."""
    record = validated.record
    output_format, is_open_ended = joiner.output_format(record), not (record.closing or record.is_json)
    if validated.valid and (needs_rule_tags or is_open_ended or output_format != format_of(record)):
        return joiner.next(write_record(canonical(validated), output_format))
    return joiner.unchanged(record) or ""
