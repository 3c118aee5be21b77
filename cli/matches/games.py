"""The plan of a run, and the playing of one of its games on a worker.

A `Plan` holds everything that decides the games. The runner cuts it into a `Job` for each game, and sends the jobs to
workers in a `Batch`. A game depends only on its job, so it can be played anywhere, or again after a worker is lost.
The worker returns a `GameReport`.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import accumulate, groupby
from typing import NamedTuple

from kifu.cli.matches.engine_identity import engine_identity
from kifu.cli.matches.process import BotLog, append_to_log
from kifu.cli.matches.roster import Roster
from kifu.cli.matches.seen_games import moves_and_fingerprint
from kifu.cli.matches.specs import OUTSIDE_KINDS, SEARCHING_KINDS, PlayerSpec
from kifu.cli.matches.timekeeper import Timekeeper
from kifu.core.abilities import HasKomi
from kifu.core.actions import Action
from kifu.core.engine.players import Match, RandomPlayer, play_match, replay_match
from kifu.core.engine.searcher import Budget, Clock
from kifu.core.events.results import Result
from kifu.core.events.rule_changes import RuleChange, find_rule_change
from kifu.core.events.schedule import Schedule, ScheduledGame, SchedulePosition, Table
from kifu.core.events.statistics import GameSummary, summarise_game
from kifu.core.game import AnyGame
from kifu.core.games.registry import BUILT_IN_GAMES, Rules, find_game
from kifu.core.languages import using_language
from kifu.core.messages import N_, Message, Text, sentences
from kifu.core.seeds import SeededDice, derive_seed
from kifu.notation.record import Line
from kifu.notation.syntax.results import format_result
from kifu.notation.validate.game import ValidatedGame, validate_played, validate_record
from kifu.notation.validate.header import player_tags
from kifu.notation.validate.moves import start_position
from kifu.notation.validate.summary import margin_of, result_of
from kifu.notation.write.annotations import escape_comment
from kifu.notation.write.canonical import canonical, record_of
from kifu.notation.write.formats import write_text

_MAX_REPLAYED_TRIALS = 500  # Replaying a game can cost more than a fast player needs to play it.


class Opening(NamedTuple):
    fen: str | None = None
    actions: tuple[Action, ...] = ()


class Plan(NamedTuple):
    """Everything that decides the games of a run."""

    specs: Sequence[PlayerSpec]
    schedule: Schedule
    budget: Budget | None
    max_turns: int
    openings: Sequence[Opening] = (Opening(),)
    random_plies: int = 0
    baselines: Mapping[int, Rules] = {}  # for some tables, other rules to replay the games under; it changes no game

    def baseline_for(self, place: SchedulePosition | ScheduledGame) -> Rules | None:
        return self.baselines.get(place.table) if place.trial < _MAX_REPLAYED_TRIALS else None

    def fingerprint(self) -> str:
        """Returns the Run tag. Users' files store it, so any change to what is hashed stops their runs resuming."""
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
        # A plug-in's module is named after a hash of its code, so a run cannot be resumed under edited rules.
        game_classes = dict.fromkeys(find_game(table.rules.name) for table in schedule.tables)
        plug_ins = [game_class.__module__ for game_class in game_classes if game_class not in BUILT_IN_GAMES]
        pairing = ["paired"] if schedule.paired else []
        return hashlib.blake2b(ascii((*settings, *plug_ins, *pairing)).encode(), digest_size=6).hexdigest()

    def groups_with_same_moves(self) -> Iterator[list[ScheduledGame]]:
        """Yields the scheduled games in groups that differ only in komi, so that one game's moves serve for all."""
        if not self.schedule.paired:
            yield from ([scheduled] for scheduled in self.schedule)
            return
        tables_without_komi = list(map(self._without_komi, self.schedule.tables))
        for _number, lap in groupby(self.schedule, lambda scheduled: scheduled.cycle):
            groups: dict[tuple[Table, str], list[ScheduledGame]] = {}
            for scheduled in lap:
                key = tables_without_komi[scheduled.table], scheduled.player_seed_key
                groups.setdefault(key, []).append(scheduled)
            yield from groups.values()

    def _without_komi(self, table: Table) -> Table:
        """Returns the table without its komi, if its games may share their moves.

        Komi changes only the last few decisions of a built-in player. If each komi had a game of its own, those
        changes could by chance outweigh the komi itself.
        """
        rules, players = table
        if not isinstance(rules.game(), HasKomi) or any(self.specs[number].kind in OUTSIDE_KINDS for number in players):
            return table
        return Table(rules.without_komi(), players)


class Job(NamedTuple):
    """Everything that a worker needs to play and report one game."""

    scheduled: ScheduledGame
    rules: Rules
    specs: tuple[PlayerSpec, ...]  # by seat
    opening: Opening
    random_plies: int
    max_turns: int
    budget: Budget | None
    grace: float | None
    seed: int
    run: str
    with_text: bool
    with_summary: bool
    with_notes: bool
    log: str | None
    language: str  # of the comment on a forfeit
    baseline: Rules | None = None


class Batch(NamedTuple):
    """Games that share their moves, which are played under the rules of `original`. Only `jobs` are reported."""

    original: Job
    jobs: Sequence[Job]


class GameReport(NamedTuple):
    """What a run needs to know about a finished game, whether it was just played or read back from the file."""

    table: int
    trial: int
    result: Result
    fingerprint: bytes  # a fingerprint of the moves, for finding repeated games
    margin: float | None  # seat 1's lead, in a finished game of points for two
    summary: GameSummary | None
    remark: Text = ""  # who forfeited, and why
    text: str = ""  # the record
    ends_rotation: bool = True
    log: str = ""  # lines for --log from a cluster's worker, which cannot reach the file
    rule_change: RuleChange | None = None  # how the game differs under the baseline's rules


def make_report(
    place: SchedulePosition | ScheduledGame,
    validated: ValidatedGame,
    *,
    with_summary: bool,
    baseline: Rules | None = None,
) -> GameReport:
    assert validated.game is not None
    played = validated.replay
    summary = summarise_game(validated.game, played.states, played.actions) if with_summary else None
    change = find_rule_change(validated.game, played.states, played.actions, baseline.game()) if baseline else None
    result, fingerprint = result_of(validated), moves_and_fingerprint(validated)[1] or b""
    return GameReport(place.table, place.trial, result, fingerprint, margin_of(validated), summary, rule_change=change)


def make_roster(budget: Budget | None, grace: float | None, log: str | None) -> Roster:
    return Roster(budget, grace, BotLog(partial(append_to_log, log)) if log else None)


local_roster = cache(make_roster)  # A local worker keeps its bots running from game to game.


def play_locally(batch: Batch) -> list[GameReport]:
    job = batch.original
    return _play_batch(batch, local_roster(job.budget, job.grace, job.log))


def play_remotely(batch: Batch) -> list[GameReport]:
    """Plays on a cluster. Its workers outlive the run, so the bots are stopped after each batch."""
    job, lines = batch.original, list[str]()
    with (
        using_language(job.language),
        Roster(job.budget, job.grace, BotLog(lines.append) if job.log else None) as roster,
    ):
        first, *others = _play_batch(batch, roster)
    return [first._replace(log="".join(lines)), *others]


def start_bots(specs: Sequence[PlayerSpec], rules: Rules, roster: Roster) -> None:
    """Starts each outside player, and raises CommandError if one cannot start."""
    for spec in specs:
        if spec.kind in OUTSIDE_KINDS:
            roster.player(spec, rules.game(), 0, None, Timekeeper([]))


def record_header(job: Job) -> str:
    """Returns the tags before Result, which are known before the game is played."""
    text = write_text(canonical(validate_record(record_of(job.rules.game(), [], _tags(job)))))
    return text[: text.rindex("[Result ")]


def engine_tag(specs: Sequence[PlayerSpec]) -> str:
    """Returns the Engine tag for these players. It is empty if none of them uses the built-in engine."""
    return engine_identity() if any(spec.kind in SEARCHING_KINDS for spec in specs) else ""


def _tags(job: Job) -> dict[str, str]:
    game, fen = job.rules.game(), job.opening.fen
    players = dict(zip(player_tags(game, game.seats), (spec.name for spec in job.specs), strict=True))
    # These must follow Run, where record_file.py expects them in a record that a crash has cut off.
    optional = {"Engine": engine_tag(job.specs), "TimeControl": _time_control(job.specs), "FEN": fen}
    given = {name: value for name, value in optional.items() if value}
    return {"Round": job.scheduled.round, **players, "Seed": str(job.seed), "Run": job.run, **given}


def _time_control(specs: Sequence[PlayerSpec]) -> str:
    """Returns PGN's TimeControl tag. If the seats differ, it has one time control for each."""
    clocks = [spec.clock for spec in specs]
    if not any(clocks):
        return ""
    return " ".join(map(_format_clock, clocks[:1] if len(set(clocks)) == 1 else clocks))


def _format_clock(clock: Clock | None) -> str:
    return f"{clock.left:.10g}+{clock.increment:.10g}" if clock else "-"


def _play_batch(batch: Batch, roster: Roster) -> list[GameReport]:
    original, notes = _play_game(batch.original, roster)
    reports = []
    for job in batch.jobs:
        if job == batch.original:
            reports.append(_report_match(job, original, notes))
        elif match := replay_match(job.rules.game(), original.states[0], original.actions):
            reports.append(_report_match(job, match, {}))
        else:  # In a plug-in's variant, komi might change more than the score.
            reports.append(_report_match(job, *_play_game(job, roster)))
    return reports


def _play_game(job: Job, roster: Roster) -> tuple[Match, Mapping[int, str]]:
    """Plays one game, and returns it with the comments on its decisions, by the action's index."""
    game, scheduled, fen = job.rules.game(), job.scheduled, job.opening.fen
    timekeeper = Timekeeper(job.specs, job.grace, takes_notes=job.with_notes)
    roster.set_round(scheduled.round)
    players = [
        roster.player(spec, game, derive_seed(job.seed, "player", scheduled.player_seed_key, seat), fen, timekeeper)
        for seat, spec in enumerate(job.specs)
    ]
    dice_seed = derive_seed(job.seed, "dice", scheduled.dice_seed_key)
    match = play_match(
        game, start_position(game, fen), _opening_actions(game, job, dice_seed), players, dice_seed, job.max_turns
    )
    if match.forfeit is not None:
        roster.stop_bot(job.specs[match.forfeit])
    return match, timekeeper.notes


def _report_match(job: Job, match: Match, notes: Mapping[int, str]) -> GameReport:
    game, tags = job.rules.game(), _tags(job)
    remark: Text = ""
    tags["Result"] = format_result(match.winners, game.seats)
    if match.termination:
        tags["Termination"] = match.termination
    if match.forfeit is not None:
        tags["Forfeit"] = str(match.forfeit + 1)
        remark = sentences(Message(N_("{player} forfeits."), player=job.specs[match.forfeit].name), match.reason)
    record = record_of(game, match.actions, tags)
    if notes or remark:
        moves = [move.with_comments(notes[at]) if at in notes else move for at, move in enumerate(record.main.moves)]
        record = record._replace(
            main=Line(tuple(moves)), closing_comments=(escape_comment(str(remark)),) if remark else ()
        )
    validated = validate_record(record) if match.termination else validate_played(record, match.states, match.actions)
    text = write_text(canonical(validated)) + "\n" if job.with_text else ""
    report = make_report(job.scheduled, validated, with_summary=job.with_summary, baseline=job.baseline)
    return report._replace(remark=remark, text=text, ends_rotation=job.scheduled.ends_rotation)


def _opening_actions(game: AnyGame, job: Job, dice_seed: int) -> list[Action]:
    """Returns the book opening and then the random plies, which never end the game. A rotation shares them."""
    actions, plies_left = list(job.opening.actions), job.random_plies
    if not plies_left:
        return actions
    *earlier, state = accumulate(actions, game.play, initial=start_position(game, job.opening.fen))
    dice = SeededDice(game, dice_seed, earlier)
    random_player = RandomPlayer(game, derive_seed(job.seed, "opening", job.scheduled.dice_seed_key))
    while plies_left:
        rolls = game.turn(state).dice
        action = dice.roll(state) if rolls else random_player.choose(state, actions)
        if game.outcome(state := game.play(state, action)):
            break
        actions.append(action)
        if not rolls:
            plies_left -= 1
    return actions
