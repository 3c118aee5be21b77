"""What a Swiss has come to so far, read from its scoresheets.
Who is paired in the next round of a Swiss, in what order, and who sits it out.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import click

from kifu.cli import terminal
from kifu.cli.arguments.duplicates import DuplicateGames, Sheet, sheet_of
from kifu.cli.arguments.inputs import Entry, Inputs
from kifu.cli.errors import INVALID, CommandError
from kifu.core.events.results import Result
from kifu.core.messages import listed, quoted, suggestion
from kifu.notation.parse.player_list import Entrant, read_rounds
from kifu.notation.pipeline import parse_record
from kifu.notation.player_names import PlayerNames, is_by_bots, spelling
from kifu.notation.split.spreadsheet import whole_number_in
from kifu.notation.syntax.results import HALF_POINT_BYE, WITHDRAWN, ZERO_POINT_BYE
from kifu.notation.syntax.tags import ABSENCES, SEATS, SEEDS
from kifu.notation.validate.game import ValidatedGame, validate_record
from kifu.notation.validate.header import DefaultRules
from kifu.notation.validate.summary import awaits_result, result_of, round_of, tag_value


class _Sheet(NamedTuple):
    result: Result
    is_by_bots: bool
    seeds: Sequence[int | None]  # by seat, as are the absences
    absences: Sequence[frozenset[int]]


class EarlierRounds:
    def __init__(self) -> None:
        self.event = ""
        self._sheets: list[_Sheet] = []

    def read(self, inputs: Inputs, people: PlayerNames) -> None:
        """Ends the command unless every file can be read and every result is in."""
        inputs.tallies = True
        for sheet, missing in DuplicateGames(inputs).once_each(self._read(inputs, people)):
            if missing:
                inputs.fail(INVALID, missing)
            else:
                self._sheets.append(sheet)
        if inputs.status:
            terminal.report("the next round is not paired until every result is in and can be read")
            raise click.exceptions.Exit(inputs.status)
        self._sheets.sort(key=lambda sheet: sheet.result.round)

    def _read(self, inputs: Inputs, people: PlayerNames) -> Iterator[tuple[Sheet, tuple[_Sheet, str]]]:
        """Each valid sheet, with what to say if no other sheet gives its result."""
        for entry, checked in _sheets(inputs):
            people.meet(checked)
            if not checked.valid:
                continue
            result, missing = result_of(checked)._replace(round=round_of(checked)), ""
            if awaits_result(checked):
                names = " v ".join(name or "?" for name in result.players)
                missing = f"{entry.file}:{checked.line}: {names} has no result yet"
            seeds = [whole_number_in(tag_value(checked, name)) for name in SEEDS[: len(result.players)]]
            absences = [_absences(inputs, entry, checked, name) for name in ABSENCES[: len(result.players)]]
            self.event = tag_value(checked, "Event") or self.event
            yield sheet_of(entry.file, checked, result), (_Sheet(result, is_by_bots(checked), seeds, absences), missing)

    def past(self, people: PlayerNames) -> "Past":
        return Past(
            [each if each.is_by_bots else each._replace(result=people.merged(each.result)) for each in self._sheets]
        )

    def next_rules(self, given: DefaultRules) -> DefaultRules:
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
        return DefaultRules(type(usual.game()), {**dict(usual.options), SEATS: str(seats), **given.options})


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


def _absences(inputs: Inputs, entry: Entry, checked: ValidatedGame, name: str) -> frozenset[int]:
    try:
        return read_rounds(tag_value(checked, name))
    except ValueError as error:
        inputs.fail(INVALID, f"{entry.file}:{checked.line}: the {name} tag cannot be read: {error}")
        return frozenset()


def _sheets(inputs: Inputs) -> Iterator[tuple[Entry, ValidatedGame]]:
    """An option that is set for the next round does not make a game of an earlier one invalid."""
    given = inputs.defaults
    without_options = DefaultRules(given.game)
    for entry in inputs.game_entries():
        is_new = bool(given.options) and not _is_valid(entry, given) and _is_valid(entry, without_options)
        inputs.defaults = without_options if is_new else given
        yield entry, inputs.check(entry)


def _is_valid(entry: Entry, defaults: DefaultRules) -> bool:
    return validate_record(parse_record(entry.record_text), defaults).valid


class Changes(NamedTuple):
    """The names given with the option of each name."""

    join: Sequence[str]
    withdraw: Sequence[str]
    bye: Sequence[str]
    absent: Sequence[str]


class Participants:
    def __init__(self, given: Sequence[Entrant], changes: Changes, past: Past, people: PlayerNames) -> None:
        self._past, self._people = past, people
        self.notes: list[str] = []
        joining = [self._known_as(name) for name in changes.join]
        self.seeded = self._named(given, joining) if given else self._remembered(joining)
        self.seeded += [name for name in dict.fromkeys(joining) if name not in self.seeded]
        self.absences = past.absences | {each.name: each.absent for each in given if each.absent is not None}
        self.sitting_out: dict[str, str] = {  # the Termination of each one's sheet
            name: ZERO_POINT_BYE
            for name in self.seeded
            if past.next_round in self.absences.get(name, ()) and name not in (*joining, *past.excused)
        }
        self.sitting_out |= self._asked(
            {WITHDRAWN: changes.withdraw, HALF_POINT_BYE: changes.bye, ZERO_POINT_BYE: changes.absent}
        )
        self.playing = [name for name in self.seeded if name not in self.sitting_out and name not in past.excused]
        self._point_out_newcomers()

    def _known_as(self, name: str) -> str:
        name = spelling(name)
        return name if name in self._past.last_seen else self._people.player(name)  # bots' names are as written

    def _named(self, given: Sequence[Entrant], joining: Sequence[str]) -> list[str]:
        names, past = [entrant.name for entrant in given], self._past
        gone = [name for name in names if name in past.withdrawn and name not in joining]
        self._note("not paired, having withdrawn", gone, "--join brings a player back")
        left_out = past.present.difference(names, joining)
        for name in names:
            if name not in past.last_seen and name not in joining:
                _refuse_misspelling(name, left_out)
        self._note("not named, and so out from now on", sorted(left_out), "--absent is for one round")
        return [name for name in names if name not in gone]

    def _remembered(self, joining: Sequence[str]) -> list[str]:
        past = self._past
        missing = [name for name in past.seeded if name not in (*past.withdrawn, *joining) and name not in past.present]
        if not past.knows_who_left:
            self._note(f"paired, though not in round {past.next_round - 1}", missing, "--withdraw takes a player out")
            return [name for name in past.seeded if name not in past.withdrawn or name in joining]
        just_gone = [name for name in missing if past.last_seen[name] == past.next_round - 2]
        self._note(f"not paired, as not in round {past.next_round - 1}", just_gone, "--join brings a player back")
        return [name for name in past.seeded if name in past.present or name in joining]

    def _asked(self, wishes: Mapping[str, Sequence[str]]) -> dict[str, str]:
        asked: dict[str, str] = {}
        for termination, names in wishes.items():
            for name in map(self._known_as, names):
                if name not in self.seeded:
                    raise CommandError(f"{quoted(name)} is not among the players{_hint(name, self.seeded)}")
                if name in self._past.excused:
                    raise CommandError(f"{name} already has a sheet for round {self._past.next_round}")
                if asked.setdefault(name, termination) != termination:
                    raise CommandError(f"{name} can have only one of --withdraw, --bye and --absent")
        return asked

    def _point_out_newcomers(self) -> None:
        known = self._past.last_seen.keys()
        for name in self.seeded:
            if known and name not in known:
                self.notes.append(f"{name} has no results so far{_hint(name, sorted(known - set(self.playing)))}")

    def _note(self, what: str, names: Sequence[str], advice: str) -> None:
        if names:
            self.notes.append(f"{what}: {listed(names)}; {advice}")


def _refuse_misspelling(newcomer: str, left_out: Iterable[str]) -> None:
    """A misspelt name would be paired without its points and its earlier opponents."""
    for name in sorted(left_out):
        if _hint(newcomer, [name]):
            raise CommandError(
                f"{quoted(newcomer)} has no results, and {quoted(name)} is missing from the list. "
                f"Correct the spelling, or add --join {quoted(newcomer)} if this is a new player."
            )


def _hint(name: str, others: Iterable[str]) -> str:
    hint = suggestion(name, others)
    return f"; {hint}" if hint.endswith("?") else ""
