"""A run from start to end: what the file already has, and then the missing games, in schedule order."""

from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from functools import partial, wraps
from typing import Any, NamedTuple

import click

from kifu.cli.arena.games import (
    Job,
    Report,
    first_lines,
    local_roster,
    play_locally,
    play_remotely,
    report_of,
    try_starting,
)
from kifu.cli.arena.journal import Journal
from kifu.cli.arena.plan import Plan
from kifu.cli.arena.players.roster import USUAL_GRACE, Roster, require_protocols
from kifu.cli.arena.players.specs import read_duration
from kifu.cli.arena.workers import in_order
from kifu.cli.arguments.flags import Handler, Parsed, at_most_one, jobs_option
from kifu.cli.console import terminal
from kifu.cli.console.progress import progress
from kifu.core.wording import counted
from kifu.notation.referee.summary import tag

max_turns_option = click.option(
    "--max-turns",
    type=click.IntRange(1, 10_000),
    default=2000,
    metavar="N",
    help="Then the result is *. Default: 2000.",
)


class RunSettings(NamedTuple):
    """How a run is played. None of it changes the games."""

    jobs: int = 1
    cluster: str | None = None
    out: str | None = None
    resume: bool = False
    grace: float = USUAL_GRACE


def takes_run_settings(handler: Handler) -> Handler:
    @jobs_option
    @click.option("--cluster", metavar="ADDRESS", help="Play on this Dask scheduler.")
    @click.option("--out", type=click.Path(dir_okay=False, readable=False), help="Append the records to this file.")
    @click.option("--resume", is_flag=True, help="Play only the games that --out lacks.")
    @click.option("--grace", type=Parsed("time", read_duration), default="1s", help="A bot's leeway. Default: 1s.")
    @wraps(handler)
    def with_settings(
        jobs: int, cluster: str | None, out: str | None, resume: bool, grace: float, **options: Any
    ) -> None:
        at_most_one(jobs=jobs > 1, cluster=cluster)
        if resume and not out:
            raise click.UsageError("--resume needs --out, the file to go on with")
        handler(run_settings=RunSettings(jobs, cluster, out, resume, grace), **options)

    return with_settings


class Runner:
    def __init__(self, plan: Plan, settings: RunSettings, take: Callable[[Report], None]) -> None:
        """`take` gets every game of the run once. One that this process played has its text."""
        self.plan, self.settings, self.take = plan, settings, take
        self.run = plan.fingerprint()
        self._done = bytearray()  # a flag for each game of the schedule, as far as the file goes

    def play(self, is_settled: Callable[[], bool] = bool, status: Callable[[], str] = str) -> None:
        """Writes whole rotations only, and stops after one if the matter `is_settled`."""
        plan, settings = self.plan, self.settings
        for table in plan.schedule.tables:
            require_protocols((plan.specs[number] for number in table.players), table.rules.game())
        with ExitStack() as stack:
            journal = stack.enter_context(Journal(settings.out, self.run)) if settings.out else None
            if journal:
                self._recall(journal) if settings.resume else journal.begin()
            if is_settled() or self._done.count(1) == len(plan.schedule):
                return
            reports = stack.enter_context(closing(self._reports(stack)))
            update = stack.enter_context(progress("games", len(plan.schedule)))
            update(completed=self._done.count(1))
            rotation: list[Report] = []
            try:
                for report in reports:
                    rotation.append(report)
                    if report.ends_rotation:
                        self._record(rotation, journal)
                        update(advance=len(rotation), description=status())
                        rotation = []
                        if is_settled():
                            return
                self._record(rotation, journal)
            except KeyboardInterrupt:
                if journal:
                    terminal.tell(f"\nTo go on with {terminal.safe(journal.path)}, add --resume to this command.\n")
                raise

    def _record(self, rotation: list[Report], journal: Journal | None) -> None:
        if journal:
            journal.append("".join(report.text for report in rotation))
        for report in rotation:
            self.take(report)

    def _recall(self, journal: Journal) -> None:
        for checked in journal.resume(self._next_first_lines):
            place = self.plan.schedule.place_of(tag(checked, "Round"))
            if place and not self._is_done(place[1]):
                self._done += bytes(max(0, place[1] + 1 - len(self._done)))
                self._done[place[1]] = 1
                self.take(report_of(place[0], checked))
        terminal.tell(f"Resuming after {counted(self._done.count(1), 'game')} of {len(self.plan.schedule):,}.\n")

    def _next_first_lines(self) -> str:
        return next(map(first_lines, self._jobs()), "")

    def _is_done(self, number: int) -> bool:
        return number < len(self._done) and self._done[number] == 1

    def _reports(self, stack: ExitStack) -> Generator[Report, None, None]:
        plan, settings, rules = self.plan, self.settings, self.plan.schedule.tables[0].rules
        trial = partial(_try_once, plan, settings.grace)
        if settings.cluster:
            from kifu.cli.arena.cluster import Cluster

            cluster = stack.enter_context(Cluster(settings.cluster))
            list(cluster.in_order(trial, [None]))
            return (report for report in cluster.in_order(play_remotely, self._jobs()))
        if settings.jobs > 1:
            trial(None)
        else:
            try_starting(plan.specs, rules, stack.enter_context(local_roster(plan.budget, settings.grace)))
        return in_order(play_locally, self._jobs(), settings.jobs)

    def _jobs(self) -> Iterator[Job]:
        plan, schedule = self.plan, self.plan.schedule
        for fixture in schedule:
            if self._done and (place := schedule.place_of(fixture.round)) and self._is_done(place[1]):
                continue
            table = schedule.tables[fixture.table].rules, tuple(plan.specs[number] for number in fixture.seating)
            start = plan.openings[fixture.lap % len(plan.openings)], plan.random_plies
            yield Job(
                fixture, *table, *start, plan.max_turns, plan.budget, self.settings.grace, schedule.seed, self.run
            )


def _try_once(plan: Plan, grace: float, _: None) -> None:
    with Roster(plan.budget, grace) as roster:
        try_starting(plan.specs, plan.schedule.tables[0].rules, roster)
