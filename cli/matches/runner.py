"""Plays a run: reads back the games that its file already has, and plays the rest in schedule order.

The number of workers changes nothing in the output, because each game depends only on its job.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from itertools import chain
from typing import NamedTuple

from kifu.cli.errors import CommandError
from kifu.cli.matches import games
from kifu.cli.matches.engine_identity import engine_identity
from kifu.cli.matches.games import Batch, GameReport, Job, Plan
from kifu.cli.matches.process import append_to_log, prepare_log_file
from kifu.cli.matches.record_file import RunFile
from kifu.cli.matches.roster import check_players
from kifu.cli.matches.workers import parallel_map
from kifu.core.events.schedule import ScheduledGame, SchedulePosition
from kifu.core.languages import current_language
from kifu.core.messages import _, ngettext
from kifu.notation.validate.summary import tag_value


class RunSettings(NamedTuple):
    """How a run is played and stored. Unlike the plan, these settings are no part of the Run tag."""

    jobs: int = 1
    cluster: str | None = None
    out: str | None = None
    resume: bool = False
    grace: float | None = None
    log: str | None = None
    move_notes: bool = False


class RunListener(NamedTuple):
    """The callbacks through which a run reports."""

    on_game: Callable[[GameReport], None]  # receives each game of the run once
    is_settled: Callable[[], bool]  # returns True when no more games are needed
    on_progress: Callable[[int], None]  # receives the number of games finished since the last call
    on_notice: Callable[[str], None]  # receives notices for the user
    wants_summaries: bool  # True if reports need each game's summary, False if they need the text of each new game


class Runner:
    def __init__(self, plan: Plan, settings: RunSettings, listener: RunListener) -> None:
        self.plan, self.settings, self.listener = plan, settings, listener
        self._run_tag = plan.fingerprint()
        # A flag for each scheduled game that the file already has. A set would take too much memory in a long run.
        self._stored = bytearray()

    def play(self) -> None:
        plan, settings = self.plan, self.settings
        for table in plan.schedule.tables:
            check_players([plan.specs[number] for number in table.players], table.rules.game())
        if settings.log:
            prepare_log_file(settings.log)
        with ExitStack() as stack:
            file = stack.enter_context(RunFile(settings.out, self._run_tag)) if settings.out else None
            if file and settings.resume:
                self._read_stored_games(file)
            elif file:
                file.begin()
            if self.listener.is_settled() or self._stored.count(1) == len(plan.schedule):
                return
            try:
                self._record_rotations(chain.from_iterable(self._start_playing(stack)), file)
            except KeyboardInterrupt:
                if file:
                    self.listener.on_notice(
                        "\n" + _("To go on with {path}, add --resume to this command.", path=file.path)
                    )
                raise

    def _read_stored_games(self, file: RunFile) -> None:
        schedule, specs = self.plan.schedule, self.plan.specs
        engine_by_table = [games.engine_tag([specs[number] for number in table.players]) for table in schedule.tables]
        other_engines = Counter[str]()
        for validated in file.resume(self._next_header):
            position = schedule.position_of(tag_value(validated, "Round"))
            if not position or self._is_stored(position):
                continue
            engine = tag_value(validated, "Engine")
            if engine_by_table[position.table] not in ("", engine):
                if not engine:
                    raise CommandError(
                        _(
                            "The games in {path} have no Engine tag, so kifu 0.1.0 played them, and its runs cannot "
                            "be resumed. The file is unchanged. Name a new one to start again.",
                            path=file.path,
                        )
                    )
                other_engines[engine] += 1
            self._stored += bytes(max(0, position.number + 1 - len(self._stored)))
            self._stored[position.number] = 1
            baseline, with_summary = self.plan.baseline_for(position), self.listener.wants_summaries
            self.listener.on_game(games.make_report(position, validated, with_summary=with_summary, baseline=baseline))
        stored = self._stored.count(1)
        self.listener.on_progress(stored)
        self.listener.on_notice(
            ngettext(
                "Resuming after {count:,} game of {total:,}.",
                "Resuming after {count:,} games of {total:,}.",
                stored,
                total=len(schedule),
            )
        )
        for engine, count in other_engines.items():
            warning = ngettext(
                "{path} has {count:,} game of this run from the engine {theirs}, and this engine is {ours}. "
                "To keep their results apart, start a new file.",
                "{path} has {count:,} games of this run from the engine {theirs}, and this engine is {ours}. "
                "To keep their results apart, start a new file.",
                count,
                path=file.path,
                theirs=engine,
                ours=engine_identity(),
            )
            self.listener.on_notice(_("warning: {message}", message=warning))

    def _next_header(self) -> str:
        """Returns the first tags of the next game to be played, by which a record that was cut off is recognised."""
        return next((games.record_header(batch.jobs[0]) for batch in self._batches()), "")

    def _is_stored(self, position: SchedulePosition | None) -> bool:
        return position is not None and position.number < len(self._stored) and self._stored[position.number] == 1

    def _start_playing(self, stack: ExitStack) -> Iterator[list[GameReport]]:
        """Checks that every bot starts, and returns the reports of each batch. `stack` stops the workers and bots."""
        plan, settings = self.plan, self.settings
        if settings.cluster:
            from kifu.cli.matches.cluster import Cluster

            cluster = stack.enter_context(Cluster(settings.cluster, self.listener.on_notice))
            list(cluster.map(_check_bots_start, [plan]))
            return cluster.map(games.play_remotely, self._batches())
        if settings.jobs > 1:
            _check_bots_start(plan, settings.log)
        else:  # This process plays the games itself, so the bots keep running.
            roster = stack.enter_context(games.local_roster(plan.budget, settings.grace, settings.log))
            games.start_bots(plan.specs, plan.schedule.tables[0].rules, roster)
        return stack.enter_context(closing(parallel_map(games.play_locally, self._batches(), settings.jobs)))

    def _record_rotations(self, reports: Iterator[GameReport], file: RunFile | None) -> None:
        """Records a whole rotation at a time, and stops early only after one, so that no player has an extra seat."""
        rotation: list[GameReport] = []
        for report in reports:
            if self.settings.log and report.log:
                append_to_log(self.settings.log, report.log)
            rotation.append(report)
            if report.ends_rotation:
                self._record(rotation, file)
                rotation = []
                if self.listener.is_settled():
                    return
        self._record(rotation, file)

    def _record(self, rotation: list[GameReport], file: RunFile | None) -> None:
        if file:
            file.append("".join(report.text for report in rotation))
        for report in rotation:
            self.listener.on_game(report)
        self.listener.on_progress(len(rotation))

    def _batches(self) -> Iterator[Batch]:
        for group in self.plan.groups_with_same_moves():
            if missing := [game for game in group if not self._is_stored(self.plan.schedule.position_of(game.round))]:
                yield Batch(self._job(group[0]), [self._job(game) for game in missing])

    def _job(self, scheduled: ScheduledGame) -> Job:
        plan = self.plan
        return Job(
            scheduled,
            rules=plan.schedule.tables[scheduled.table].rules,
            specs=tuple(plan.specs[number] for number in scheduled.seating),
            opening=plan.openings[scheduled.cycle % len(plan.openings)],
            random_plies=plan.random_plies,
            max_turns=plan.max_turns,
            budget=plan.budget,
            grace=self.settings.grace,
            seed=plan.schedule.seed,
            run=self._run_tag,
            with_text=bool(self.settings.out) or not self.listener.wants_summaries,
            with_summary=self.listener.wants_summaries,
            with_notes=self.settings.move_notes,
            log=self.settings.log,
            language=current_language().code,
            baseline=plan.baseline_for(scheduled),
        )


def _check_bots_start(plan: Plan, log: str | None = None) -> None:
    with games.make_roster(plan.budget, None, log) as roster:
        games.start_bots(plan.specs, plan.schedule.tables[0].rules, roster)
