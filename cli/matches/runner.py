"""A run from start to end: what the file already has, and then the missing games, in schedule order."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from itertools import chain
from typing import NamedTuple

from kifu.cli.errors import CommandError
from kifu.cli.matches.built_in import engine_identity
from kifu.cli.matches.games import (
    Batch,
    GameReport,
    Job,
    Plan,
    engine_of,
    first_lines,
    local_roster,
    new_roster,
    play_locally,
    play_remotely,
    report_of,
    try_starting,
)
from kifu.cli.matches.process import append_to, open_log
from kifu.cli.matches.record_file import RunFile
from kifu.cli.matches.roster import prepare_table
from kifu.cli.matches.workers import parallel_map
from kifu.core.events.schedule import ScheduledGame, SchedulePosition
from kifu.core.messages import counted
from kifu.notation.validate.summary import tag_value


class RunSettings(NamedTuple):
    """How a run is played. None of it changes the games."""

    jobs: int = 1
    cluster: str | None = None
    out: str | None = None
    resume: bool = False
    grace: float | None = None
    log: str | None = None
    move_notes: bool = False


class Listener(NamedTuple):
    """Whom a run reports to."""

    take: Callable[[GameReport], None]  # gets every game of the run once
    is_settled: Callable[[], bool]  # so that no more games are needed
    advanced: Callable[[int], None]  # by so many games
    note: Callable[[str], None]
    studies: bool  # so it wants each game's outline; else it wants the text of each that was just played


class Runner:
    def __init__(self, plan: Plan, settings: RunSettings, listener: Listener) -> None:
        self.plan, self.settings, self.listener = plan, settings, listener
        self.run = plan.fingerprint()
        self._done = bytearray()  # a flag for each game of the schedule, as far as the file goes

    def play(self) -> None:
        plan, settings = self.plan, self.settings
        for table in plan.schedule.tables:
            prepare_table([plan.specs[number] for number in table.players], table.rules.game())
        if settings.log:
            open_log(settings.log)
        with ExitStack() as stack:
            journal = stack.enter_context(RunFile(settings.out, self.run)) if settings.out else None
            if journal and settings.resume:
                self._recall(journal)
            elif journal:
                journal.begin()
            if self.listener.is_settled() or self._done.count(1) == len(plan.schedule):
                return
            try:
                batches = stack.enter_context(closing(self._reports(stack)))
                self._take_rotations(chain.from_iterable(batches), journal)
            except KeyboardInterrupt:
                if journal:
                    self.listener.note(f"\nTo go on with {journal.path}, add --resume to this command.")
                raise

    def _take_rotations(self, reports: Iterator[GameReport], journal: RunFile | None) -> None:
        """Writes whole rotations only, and stops after one if the matter is settled."""
        rotation: list[GameReport] = []
        for report in reports:
            if self.settings.log and report.log:
                append_to(self.settings.log, report.log)
            rotation.append(report)
            if report.ends_rotation:
                self._record(rotation, journal)
                rotation = []
                if self.listener.is_settled():
                    return
        self._record(rotation, journal)

    def _record(self, rotation: list[GameReport], journal: RunFile | None) -> None:
        if journal:
            journal.append("".join(report.text for report in rotation))
        for report in rotation:
            self.listener.take(report)
        self.listener.advanced(len(rotation))

    def _recall(self, journal: RunFile) -> None:
        engines = [engine_of([self.plan.specs[each] for each in table.players]) for table in self.plan.schedule.tables]
        other_engines = Counter[str]()
        for checked in journal.resume(self._next_first_lines):
            place = self.plan.schedule.place_of(tag_value(checked, "Round"))
            if place and not self._is_done(place):
                if engines[place.table] and not tag_value(checked, "Engine"):
                    raise CommandError(
                        f"the games in {journal.path} have no Engine tag, so kifu 0.1.0 played them, and its runs "
                        "cannot be resumed; the file is unchanged, so name a new one to start again"
                    )
                self._done += bytes(max(0, place.number + 1 - len(self._done)))
                self._done[place.number] = 1
                self.listener.take(report_of(place, checked, with_outline=self.listener.studies))
                if engines[place.table] not in ("", tag_value(checked, "Engine")):
                    other_engines[tag_value(checked, "Engine")] += 1
        self.listener.advanced(self._done.count(1))
        self.listener.note(f"Resuming after {counted(self._done.count(1), 'game')} of {len(self.plan.schedule):,}.")
        for engine, games in other_engines.items():
            self.listener.note(
                f"warning: {journal.path} has {counted(games, 'game')} of this run from the engine {engine}, "
                f"and this engine is {engine_identity()}. To keep their results apart, start a new file."
            )

    def _next_first_lines(self) -> str:
        return next((first_lines(batch.due[0]) for batch in self._batches()), "")

    def _is_done(self, place: SchedulePosition | None) -> bool:
        return place is not None and place.number < len(self._done) and self._done[place.number] == 1

    def _reports(self, stack: ExitStack) -> Generator[list[GameReport], None, None]:
        plan, settings, rules = self.plan, self.settings, self.plan.schedule.tables[0].rules
        if settings.cluster:
            from kifu.cli.matches.cluster import Cluster

            cluster = stack.enter_context(Cluster(settings.cluster, self.listener.note))
            list(cluster.in_order(_try_once, [plan]))
            return (reports for reports in cluster.in_order(play_remotely, self._batches()))
        if settings.jobs > 1:
            _try_once(plan, settings.log)
        else:
            roster = stack.enter_context(local_roster(plan.budget, settings.grace, settings.log))
            try_starting(plan.specs, rules, roster)
        return parallel_map(play_locally, self._batches(), settings.jobs)

    def _batches(self) -> Iterator[Batch]:
        for fixtures in self.plan.alike():
            due = [each for each in fixtures if not self._is_done(self.plan.schedule.place_of(each.round))]
            if due:
                yield Batch(self._job(fixtures[0]), list(map(self._job, due)))

    def _job(self, fixture: ScheduledGame) -> Job:
        plan = self.plan
        return Job(
            fixture=fixture,
            rules=plan.schedule.tables[fixture.table].rules,
            specs=tuple(plan.specs[number] for number in fixture.seating),
            opening=plan.openings[fixture.lap % len(plan.openings)],
            random_plies=plan.random_plies,
            max_turns=plan.max_turns,
            budget=plan.budget,
            grace=self.settings.grace,
            seed=plan.schedule.seed,
            run=self.run,
            with_text=bool(self.settings.out) or not self.listener.studies,
            with_outline=self.listener.studies,
            with_notes=self.settings.move_notes,
            log=self.settings.log,
        )


def _try_once(plan: Plan, log: str | None = None) -> None:
    with new_roster(plan.budget, None, log) as roster:
        try_starting(plan.specs, plan.schedule.tables[0].rules, roster)
