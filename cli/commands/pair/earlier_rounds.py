"""What a Swiss has come to so far, read from its scoresheets."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import click

from kifu.cli.arguments.copies import Copies, Sheet, sheet_of
from kifu.cli.arguments.inputs import Entry, Inputs
from kifu.cli.console import terminal
from kifu.cli.status import INVALID
from kifu.core.stats.results import Result
from kifu.notation.read.entry_list import read_rounds
from kifu.notation.read.reading import parse
from kifu.notation.read.spreadsheet import whole_number_in
from kifu.notation.referee.checked import Checked
from kifu.notation.referee.header import Defaults
from kifu.notation.referee.people import People, is_by_bots
from kifu.notation.referee.summary import awaits_result, result_of, round_of, tag
from kifu.notation.syntax.tags import ABSENCES, SEATS, SEEDS


class _Sheet(NamedTuple):
    result: Result
    is_by_bots: bool
    seeds: Sequence[int | None]  # by seat, as are the absences
    absences: Sequence[frozenset[int]]


class EarlierRounds:
    def __init__(self) -> None:
        self.event = ""
        self._sheets: list[_Sheet] = []

    def read(self, inputs: Inputs, people: People) -> None:
        """Ends the command unless every file can be read and every result is in."""
        inputs.tallies = True
        for sheet, missing in Copies(inputs).once_each(self._read(inputs, people)):
            if missing:
                inputs.fail(INVALID, missing)
            else:
                self._sheets.append(sheet)
        if inputs.status:
            terminal.complain("the next round is not paired until every result is in and can be read")
            raise click.exceptions.Exit(inputs.status)
        self._sheets.sort(key=lambda sheet: sheet.result.round)

    def _read(self, inputs: Inputs, people: People) -> Iterator[tuple[Sheet, tuple[_Sheet, str]]]:
        """Each valid sheet, with what to say if no other sheet gives its result."""
        for entry, checked in _sheets(inputs):
            people.meet(checked)
            if not checked.valid:
                continue
            result, missing = result_of(checked)._replace(round=round_of(checked)), ""
            if awaits_result(checked):
                names = " v ".join(name or "?" for name in result.players)
                missing = f"{entry.file}:{checked.line}: {names} has no result yet"
            seeds = [whole_number_in(tag(checked, name)) for name in SEEDS[: len(result.players)]]
            absences = [_absences(inputs, entry, checked, name) for name in ABSENCES[: len(result.players)]]
            self.event = tag(checked, "Event") or self.event
            yield sheet_of(entry.file, checked, result), (_Sheet(result, is_by_bots(checked), seeds, absences), missing)

    def past(self, people: People) -> "Past":
        return Past(
            [each if each.is_by_bots else each._replace(result=people.merged(each.result)) for each in self._sheets]
        )

    def next_rules(self, given: Defaults) -> Defaults:
        """The last round's rules, changed only where the command line says so."""
        results = [sheet.result for sheet in self._sheets]
        # A bye that was typed by hand seldom states any.
        games = [result for result in results if not result.is_bye] or results
        rounds = [(game.round, game.rules) for game in games]
        if given.game:
            rounds = [(number, rules) for number, rules in rounds if rules.name == given.game.name]
        if not rounds:
            return given
        latest = Counter(rules for number, rules in rounds if number == rounds[-1][0])
        usual = max(latest, key=lambda rules: (rules.seats, latest[rules]))
        # Where the players do not divide, every table of a round may be short of seats.
        seats = max(rules.seats for _, rules in rounds if rules.name == usual.name)
        return Defaults(type(usual.game()), {**dict(usual.options), SEATS: str(seats), **given.options})


class Past:
    """What the sheets, in the order of their rounds, say of the players. A bye may be written ahead of its round."""

    def __init__(self, sheets: Sequence[_Sheet]) -> None:
        last = _last_round([sheet.result for sheet in sheets])
        self.next_round = last + 1
        self.results = [sheet.result for sheet in sheets if sheet.result.round <= last]
        self.last_seen: dict[str, int] = {}  # the round of each player's last sheet
        self.withdrawn: set[str] = set()
        self.absences: dict[str, frozenset[int]] = {}
        seeds: dict[str, int] = {}
        for result, _, own_seeds, absences in sheets:
            for seat, name in enumerate(result.players):
                if not name or result.round > self.next_round:
                    continue
                self.last_seen[name] = result.round
                if result.withdraws:
                    self.withdrawn.add(name)
                else:
                    self.withdrawn.discard(name)
                if own_seeds[seat] or absences[seat]:
                    self.absences[name] = absences[seat]
                seeds[name] = own_seeds[seat] or seeds.get(name, 0)
        self.seeded = sorted(seeds, key=lambda name: (not seeds[name], seeds[name]))
        self.excused = {name for name, number in self.last_seen.items() if number > last}
        # A sheet without a round may be of the last one.
        self.present = {name for name, number in self.last_seen.items() if not 0 < number < last} - self.withdrawn
        # Only a round that carries its seeding has a sheet for everybody who stays on.
        self.knows_who_left = any(sheet.result.round == last and any(sheet.seeds) for sheet in sheets)


def _last_round(results: Sequence[Result]) -> int:
    numbered = max((result.round for result in results if not result.is_bye), default=0)
    played = Counter(name for result in results if not result.round for name in result.players if name)
    return numbered or max(played.values(), default=0)


def _absences(inputs: Inputs, entry: Entry, checked: Checked, name: str) -> frozenset[int]:
    try:
        return read_rounds(tag(checked, name))
    except ValueError as error:
        inputs.fail(INVALID, f"{entry.file}:{checked.line}: the {name} tag cannot be read: {error}")
        return frozenset()


def _sheets(inputs: Inputs) -> Iterator[tuple[Entry, Checked]]:
    """An option that is set for the next round does not make a game of an earlier one invalid."""
    given = inputs.defaults
    without_options = Defaults(given.game)
    for entry in inputs.game_entries():
        is_new = bool(given.options) and not _is_valid(entry, given) and _is_valid(entry, without_options)
        inputs.defaults = without_options if is_new else given
        yield entry, inputs.check(entry)


def _is_valid(entry: Entry, defaults: Defaults) -> bool:
    return Checked(parse(entry.record_text), defaults).valid
