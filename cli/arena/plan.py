"""Everything that decides a run's games."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from kifu.cli.arena.players.specs import OUTSIDE, Spec
from kifu.core.abilities import Compensated
from kifu.core.actions import Action
from kifu.core.games.registry import BUILT_IN_GAMES, find_game
from kifu.core.league.schedule import Fixture, Schedule, Table
from kifu.core.search.budget import Budget


class Opening(NamedTuple):
    fen: str | None = None
    actions: tuple[Action, ...] = ()


class Plan(NamedTuple):
    specs: Sequence[Spec]
    schedule: Schedule
    budget: Budget | None
    max_turns: int
    openings: Sequence[Opening] = (Opening(),)
    random_plies: int = 0

    def fingerprint(self) -> str:
        """The Run tag. It is stored in users' files, so a change to what goes in stops their runs from resuming."""
        schedule = self.schedule
        players = [
            (
                spec.name,
                spec.kind,
                spec.budget and tuple(spec.budget),
                spec.bids,
                spec.command,
                *filter(None, (spec.level, spec.clock and tuple(spec.clock), spec.options)),
            )
            for spec in self.specs
        ]
        tables = [(rules.name, rules.options, rules.seats, seated) for rules, seated in schedule.tables]
        openings = [(opening.fen, *map(str, opening.actions)) for opening in self.openings]
        limits = self.budget and tuple(self.budget), self.max_turns, self.random_plies
        settings = players, tables, schedule.games, schedule.seed, openings, limits
        # A plug-in's module is named for its code, so a run does not go on under edited rules.
        kinds = dict.fromkeys(find_game(table.rules.name) for table in schedule.tables)
        plug_ins = [kind.__module__ for kind in kinds if kind not in BUILT_IN_GAMES]
        pairing = ["paired"] if schedule.paired else []
        return hashlib.blake2b(ascii((*settings, *plug_ins, *pairing)).encode(), digest_size=6).hexdigest()

    def alike(self) -> Iterator[list[Fixture]]:
        """The schedule, with those games together that rest on the same moves."""
        if not self.schedule.paired:
            yield from ([fixture] for fixture in self.schedule)
            return
        kinds = list(map(self._without_komi, self.schedule.tables))
        for _, lap in groupby(self.schedule, lambda fixture: fixture.lap):
            together: dict[tuple[Table, str], list[Fixture]] = {}
            for fixture in lap:
                together.setdefault((kinds[fixture.table], fixture.whim), []).append(fixture)
            yield from together.values()

    def _without_komi(self, table: Table) -> Table:
        """A built-in player heeds komi in a few last decisions, which by chance could cost it more than it is given."""
        rules, players = table
        if not isinstance(rules.game(), Compensated) or any(self.specs[each].kind in OUTSIDE for each in players):
            return table
        others = tuple((name, value) for name, value in rules.options if name != "Komi")
        return Table(rules._replace(options=others), players)
