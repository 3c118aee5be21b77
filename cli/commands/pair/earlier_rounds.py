"""What a Swiss has come to so far, read from its scoresheets."""

from collections import Counter
from collections.abc import Iterator

import click

from kifu.cli.arguments.copies import Copies, sheet_of
from kifu.cli.arguments.inputs import Entry, Inputs
from kifu.cli.console import terminal
from kifu.cli.status import INVALID
from kifu.core.stats.results import Result
from kifu.notation.read.reading import parse
from kifu.notation.referee.checked import Checked
from kifu.notation.referee.header import Defaults
from kifu.notation.referee.people import People, is_by_bots
from kifu.notation.referee.summary import awaits_result, result_of, tag
from kifu.notation.syntax.tags import SEATS


class EarlierRounds:
    def __init__(self) -> None:
        self.event = ""
        self._games: list[tuple[int, Result, bool]] = []  # the round or 0, the result, and whether bots played

    def read(self, inputs: Inputs, people: People) -> None:
        """Ends the command unless every result is in."""
        inputs.tallies = True
        copies = Copies(count_once=True)
        for entry, checked in _sheets(inputs):
            people.meet(checked)
            if not checked.valid:
                continue
            result = result_of(checked)
            if awaits_result(checked):
                names = " v ".join(name or "?" for name in result.players)
                inputs.fail(INVALID, f"{entry.file}:{checked.line}: {names} has no result yet")
            elif copies.check(sheet_of(entry.file, checked)):
                self._games.append((_round_of(checked), result, is_by_bots(checked)))
            self.event = tag(checked, "Event") or self.event
        if inputs.status:
            terminal.complain("the next round is not paired until every result is in")
            raise click.exceptions.Exit(inputs.status)
        self._games.sort(key=lambda game: game[0])

    def results(self, people: People) -> list[Result]:
        """In the order of their rounds."""
        return [result if by_bots else people.merged(result) for _, result, by_bots in self._games]

    def last_round(self, people: People) -> int:
        if self._games and (numbered := self._games[-1][0]):
            return numbered
        played = Counter(name for result in self.results(people) for name in result.players if name)
        return max(played.values(), default=0)

    def next_rules(self, given: Defaults) -> Defaults:
        """The last round's rules, changed only where the command line says so."""
        # A bye that was typed by hand seldom states any.
        games = [game for game in self._games if not game[1].is_bye] or self._games
        rounds = [(number, result.rules) for number, result, _ in games]
        if given.game:
            rounds = [(number, rules) for number, rules in rounds if rules.name == given.game.name]
        if not rounds:
            return given
        latest = Counter(rules for number, rules in rounds if number == rounds[-1][0])
        usual = max(latest, key=lambda rules: (rules.seats, latest[rules]))
        # Where the players do not divide, every table of a round may be short of seats.
        seats = max(rules.seats for _, rules in rounds if rules.name == usual.name)
        return Defaults(type(usual.game()), {**dict(usual.options), SEATS: str(seats), **given.options})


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


def _round_of(checked: Checked) -> int:
    number = tag(checked, "Round").partition(".")[0]
    return int(number) if number.isascii() and number.isdigit() and len(number) < 9 else 0
