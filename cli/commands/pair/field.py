"""Who is paired in the next round of a Swiss, in what order, and who sits it out."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from kifu.cli.commands.pair.earlier_rounds import Past
from kifu.cli.status import Trouble
from kifu.core.wording import listed, quoted, suggestion
from kifu.notation.read.entry_list import Entrant
from kifu.notation.referee.people import People, spelling
from kifu.notation.syntax.byes import HALF_POINT_BYE, WITHDRAWN, ZERO_POINT_BYE


class Changes(NamedTuple):
    """The names given with the option of each name."""

    join: Sequence[str]
    withdraw: Sequence[str]
    bye: Sequence[str]
    absent: Sequence[str]


class Field:
    def __init__(self, given: Sequence[Entrant], changes: Changes, past: Past, people: People) -> None:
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
                    raise Trouble(f"{quoted(name)} is not among the players{_hint(name, self.seeded)}")
                if name in self._past.excused:
                    raise Trouble(f"{name} already has a sheet for round {self._past.next_round}")
                if asked.setdefault(name, termination) != termination:
                    raise Trouble(f"{name} can have only one of --withdraw, --bye and --absent")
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
            raise Trouble(
                f"{quoted(newcomer)} has no results, and {quoted(name)} is missing from the list. "
                f"Correct the spelling, or add --join {quoted(newcomer)} if this is a new player."
            )


def _hint(name: str, others: Iterable[str]) -> str:
    hint = suggestion(name, others)
    return f"; {hint}" if hint.endswith("?") else ""
