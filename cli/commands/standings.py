import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import click

from kifu.cli import terminal
from kifu.cli.arguments.duplicates import DuplicateGames, Sheet, sheet_of
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.arguments.options import at_most_one, csv_option, json_option, reads_records
from kifu.cli.arguments.outputs import AS_TABLE, out_option, output, output_option
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.errors import CommandError
from kifu.cli.matches.seen_games import SeenGames
from kifu.cli.printing import CsvOutput
from kifu.cli.render.text import standings as ranking
from kifu.cli.render.text.style import Styler
from kifu.core.events.results import Result
from kifu.core.events.standings import PlayerStanding, RoundHistory, Standings
from kifu.core.game import Json
from kifu.core.games.registry import Rules
from kifu.core.messages import counted
from kifu.notation.filters import game_fingerprint
from kifu.notation.player_names import PlayerNames, is_by_bots
from kifu.notation.syntax.tags import SEEDS
from kifu.notation.validate.summary import awaits_result, result_of, tag_value
from kifu.notation.write.formats import dump_json


@click.command(
    "standings",
    cls=KifuCommand,
    epilog="""
        kifu standings --crosstable club/
        kifu standings --html table.html club/
        kifu tournament -p greedy -p random | kifu standings --csv
        kifu standings --json games.kifu | jq -r 'select(.rank == 1).player'
    """,
)
@click.option("--crosstable", is_flag=True, help="Add each player's points and games against each other one.")
@click.option(
    "--swiss/--no-swiss", default=None, help="Whether unplayed rounds count as in a Swiss. Default: if it is one."
)
@out_option(**AS_TABLE)
@csv_option("Print CSV, one row a player.")
@output_option("html", "Also write a page to post, with the crosstable.")
@json_option
@reads_records
def command(
    inputs: Inputs, crosstable: bool, swiss: bool | None, as_csv: CsvOutput | None, html: str | None, as_json: bool
) -> None:
    """Rank the players of any records: points, tie-breaks, and ratings with 95% intervals."""
    at_most_one(json=as_json, csv=as_csv, html=html == "-")
    inputs.tallies = inputs.uses_bulk_validator = True
    with output(html, inputs.files) as write_page:
        tally = _Tally(inputs)
        standings = tally.standings
        standings.swiss = tally.rounds if tally.is_swiss(swiss) else None
        standings.is_paired_as_round_robin = tally.is_paired_as_round_robin()
        ranked = standings.ranked()
        if not ranked:
            terminal.report("no results found")
            return
        pooling = ranking.pooling_notes(tally.rules)
        for note in pooling:
            terminal.report(f"note: {note}")
        notes = [
            *ranking.round_robin_notes(standings),
            *ranking.unplayed_notes(tally.rounds, is_swiss=bool(standings.swiss)),
            *ranking.repeat_notes(tally.repeats.count),
            *ranking.seat_notes(standings),
        ]
        if write_page:
            from kifu.cli.render.html.events import standings_page

            events, left_out = list(tally.events), tally.left_out_notes()
            write_page(standings_page(events, standings, ranked, [*pooling, *left_out, *notes]))
    if as_json:
        _show_json(ranked, crosstable=crosstable)
    elif as_csv:
        _show_csv(as_csv, ranked, crosstable=crosstable)
    elif html != "-":
        paint = Styler(sys.stdout)
        terminal.write_out(ranking.as_table(ranked, paint, by_rating=standings.by_rating, notes=notes))
        if crosstable:
            terminal.write_out("\n" + ranking.crosstable(ranked, paint))


def _show_json(ranked: Sequence[PlayerStanding], *, crosstable: bool) -> None:
    for row, one in zip(ranking.as_rows(ranked), ranked, strict=True):
        against: Json = {name: {"games": n, "points": round(one.scored[name], 6)} for name, n in one.met.items()}
        terminal.write_out(dump_json(row | ({"against": against} if crosstable else {})) + "\n")


def _show_csv(csv: CsvOutput, ranked: Sequence[PlayerStanding], *, crosstable: bool) -> None:
    rows, names = ranking.as_rows(ranked), [entrant.name for entrant in ranked] if crosstable else []
    csv.show([*rows[0], *names])
    for row, one in zip(rows, ranked, strict=True):
        points = [round(one.scored[name], 6) if one.met[name] else None for name in names]
        csv.show([*row.values(), *points])


class _Game(NamedTuple):
    result: Result
    identity: bytes | None  # of its moves
    event: str
    is_blank: bool
    is_by_bots: bool
    is_seeded: bool


class _Tally:
    """All of the input, read."""

    def __init__(self, inputs: Inputs) -> None:
        self.standings, self.rounds, self.repeats = Standings(), RoundHistory(), SeenGames()
        self.rules = Counter[Rules]()  # of the games that count
        self.events: dict[str, None] = {}  # in order
        self._left_out = Counter[str]()
        self._is_seeded = self._has_bots = False
        people, copies = PlayerNames(), DuplicateGames(inputs)
        between_people = []  # these wait until it is known who is who
        for game in copies.once_each(self._read(inputs, people)):
            if not game.is_by_bots:
                between_people.append(game)
            elif game.is_blank:
                self._left_out["no result yet"] += 1
            else:
                self._count(game)
        progress = _Progress(between_people)
        for game in between_people:
            result = people.merged(game.result)
            self.rounds.add(result)
            if game.is_blank:
                self._left_out["no result yet"] += 1
            elif result.is_bye and progress.is_to_come(game.event, result.round):
                self._left_out["a bye in a round that has not been played yet"] += 1
            else:
                self._count(game._replace(result=result))
        self._left_out += Counter(
            {
                "a copy of another record": copies.copies,
                "two different results for one game": copies.disputed,
            }
        )
        for note in people.notes():
            terminal.report(f"note: {note}")
        for note in self.left_out_notes():
            terminal.report(note)

    def left_out_notes(self) -> list[str]:
        return [f"{counted(count, 'record')} left out: {why}" for why, count in self._left_out.items()]

    def is_swiss(self, stated: bool | None) -> bool:
        has_rounds = self.rounds.are_regular and not self._has_bots
        if stated and not has_rounds:
            raise CommandError("--swiss needs games between people, each with a Round, and nobody twice in one round")
        if stated is not None:
            return stated
        return has_rounds and len(self.events) <= 1 and (self._is_seeded or self.rounds.looks_like_swiss)

    def is_paired_as_round_robin(self) -> bool:
        return self.rounds.are_regular and not self._has_bots and self.rounds.looks_like_round_robin

    def _read(self, inputs: Inputs, people: PlayerNames) -> Iterator[tuple[Sheet, _Game]]:
        for entry, checked in inputs.games():
            people.meet(checked)
            if not checked.valid:
                self._left_out["invalid"] += 1
                continue
            result, by_bots = result_of(checked), is_by_bots(checked)
            if not (all(result.players) or result.is_bye):
                self._left_out["a player has no name"] += 1
            elif not (by_bots or result.is_bye) and len(set(result.players)) < len(result.players):
                self._left_out["one name is in two seats"] += 1
            else:
                is_blank = awaits_result(checked) and not checked.replay.actions
                is_seeded = bool(tag_value(checked, SEEDS[0]))
                game = _Game(
                    result, game_fingerprint(checked), tag_value(checked, "Event"), is_blank, by_bots, is_seeded
                )
                yield sheet_of(entry.file, checked, result), game

    def _count(self, game: _Game) -> None:
        result = game.result
        if not result.is_bye:
            self.rules[result.rules] += 1
        if game.event:
            self.events[game.event] = None
        self._has_bots |= game.is_by_bots
        self._is_seeded |= game.is_seeded
        self.standings.add(result, is_repeat=bool(result.winners) and self.repeats.add_game(result, game.identity))


class _Progress:
    """Which rounds have been played, in each event. A sheet that names no event may belong to any."""

    def __init__(self, games: Sequence[_Game]) -> None:
        self._played: defaultdict[str, set[int]] = defaultdict(set)
        self._awaited: defaultdict[str, set[int]] = defaultdict(set)
        for game in games:
            if not game.result.is_bye:
                (self._awaited if game.is_blank else self._played)[game.event].add(game.result.round)

    def is_to_come(self, event: str, number: int) -> bool:
        played, awaited = (
            {each for name, numbers in by_event.items() if name == event or not (name and event) for each in numbers}
            for by_event in (self._played, self._awaited)
        )
        if not number or number in played:
            return False
        # A game without a round may be of this one.
        return number in awaited or (0 not in played and number > max(played, default=0 if awaited else number))
