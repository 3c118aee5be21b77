"""Everything that decides a run's games.
One game of a run, played wherever there is a worker, and what comes back of it.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import accumulate, groupby
from typing import NamedTuple

from kifu.cli.matches.built_in import Timekeeper, engine_identity
from kifu.cli.matches.process import Log, append_to
from kifu.cli.matches.roster import Roster
from kifu.cli.matches.specs import OUTSIDE, SEARCHING, PlayerSpec
from kifu.core.abilities import HasKomi
from kifu.core.actions import Action
from kifu.core.engine.players import Match, RandomPlayer, play_match, replay_match
from kifu.core.engine.searcher import Budget, Clock
from kifu.core.events.results import Result
from kifu.core.events.schedule import Schedule, ScheduledGame, SchedulePosition, Table
from kifu.core.events.statistics import GameSummary, summarise_game
from kifu.core.game import AnyGame
from kifu.core.games.registry import BUILT_IN_GAMES, Rules, find_game
from kifu.core.seeds import SeededDice, derive_seed
from kifu.notation.filters import game_fingerprint
from kifu.notation.record import Line
from kifu.notation.syntax.results import format_result
from kifu.notation.validate.game import ValidatedGame, validate_played, validate_record
from kifu.notation.validate.header import player_tags
from kifu.notation.validate.moves import start_of
from kifu.notation.validate.summary import margin_of, result_of
from kifu.notation.write.annotations import escape_comment
from kifu.notation.write.canonical import canonical, record_of
from kifu.notation.write.formats import write_text


class Opening(NamedTuple):
    fen: str | None = None
    actions: tuple[Action, ...] = ()


class Plan(NamedTuple):
    specs: Sequence[PlayerSpec]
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

    def alike(self) -> Iterator[list[ScheduledGame]]:
        """The schedule, with those games together that rest on the same moves."""
        if not self.schedule.paired:
            yield from ([fixture] for fixture in self.schedule)
            return
        kinds = list(map(self._without_komi, self.schedule.tables))
        for _, lap in groupby(self.schedule, lambda fixture: fixture.lap):
            together: dict[tuple[Table, str], list[ScheduledGame]] = {}
            for fixture in lap:
                together.setdefault((kinds[fixture.table], fixture.whim), []).append(fixture)
            yield from together.values()

    def _without_komi(self, table: Table) -> Table:
        """A built-in player heeds komi in a few last decisions, which by chance could cost it more than it is given."""
        rules, players = table
        if not isinstance(rules.game(), HasKomi) or any(self.specs[each].kind in OUTSIDE for each in players):
            return table
        others = tuple((name, value) for name, value in rules.options if name != "Komi")
        return Table(rules._replace(options=others), players)


class Job(NamedTuple):
    fixture: ScheduledGame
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
    with_outline: bool
    with_notes: bool
    log: str | None


class Batch(NamedTuple):
    """Games that rest on the same moves, which are chosen under the rules of the `original`."""

    original: Job
    due: Sequence[Job]


class GameReport(NamedTuple):
    table: int
    trial: int
    result: Result
    identity: bytes
    margin: float | None  # seat 1's lead, in a finished game of points for two
    outline: GameSummary | None
    remark: str = ""  # why it was forfeited
    text: str = ""
    ends_rotation: bool = True
    log: str = ""  # the lines of a worker that cannot reach the file


def report_of(place: SchedulePosition | ScheduledGame, checked: ValidatedGame, *, with_outline: bool) -> GameReport:
    assert checked.game is not None
    played = checked.played
    outline = summarise_game(checked.game, played.states, played.actions) if with_outline else None
    return GameReport(
        place.table, place.trial, result_of(checked), game_fingerprint(checked) or b"", margin_of(checked), outline
    )


def new_roster(budget: Budget | None, grace: float | None, log: str | None) -> Roster:
    return Roster(budget, grace, Log(partial(append_to, log)) if log else None)


local_roster = cache(new_roster)  # a local worker keeps its bots running from game to game


def play_locally(batch: Batch) -> list[GameReport]:
    job = batch.original
    return _play_batch(batch, local_roster(job.budget, job.grace, job.log))


def play_remotely(batch: Batch) -> list[GameReport]:
    """A cluster's worker outlives the run, so its bots last one game."""
    job, lines = batch.original, list[str]()
    with Roster(job.budget, job.grace, Log(lines.append) if job.log else None) as roster:
        first, *others = _play_batch(batch, roster)
    return [first._replace(log="".join(lines)), *others]


def try_starting(specs: Sequence[PlayerSpec], rules: Rules, roster: Roster) -> None:
    """Raises Trouble if a program cannot start."""
    for spec in specs:
        if spec.kind in OUTSIDE:
            roster.player(spec, rules.game(), 0, None, Timekeeper([]))


def first_lines(job: Job) -> str:
    """How the game's record begins, whatever its moves."""
    text = write_text(canonical(validate_record(record_of(job.rules.game(), [], _tags(job)))))
    return text[: text.rindex("[Result ")]


def engine_of(specs: Sequence[PlayerSpec]) -> str:
    """The Engine tag of a game among these players. Empty if the engine has no part in it."""
    return engine_identity() if any(spec.kind in SEARCHING for spec in specs) else ""


def _tags(job: Job) -> dict[str, str]:
    game, fen = job.rules.game(), job.opening.fen
    players = dict(zip(player_tags(game, game.seats), (spec.name for spec in job.specs), strict=True))
    # These follow Run, where the journal expects them in a record that a crash has cut off.
    later = {"Engine": engine_of(job.specs), "TimeControl": _time_control(job.specs), "FEN": fen}
    given = {name: value for name, value in later.items() if value}
    return {"Round": job.fixture.round, **players, "Seed": str(job.seed), "Run": job.run, **given}


def _time_control(specs: Sequence[PlayerSpec]) -> str:
    """As in PGN. Where the seats differ, there is one for each."""
    clocks = [spec.clock for spec in specs]
    if not any(clocks):
        return ""
    return " ".join(map(_spell_clock, clocks[:1] if len(set(clocks)) == 1 else clocks))


def _spell_clock(clock: Clock | None) -> str:
    return f"{clock.left:.10g}+{clock.increment:.10g}" if clock else "-"


def _play_batch(batch: Batch, roster: Roster) -> list[GameReport]:
    original, notes = _play(batch.original, roster)
    reports = []
    for job in batch.due:
        if job == batch.original:
            reports.append(_report(job, original, notes))
        elif match := replay_match(job.rules.game(), original.states[0], original.actions):
            reports.append(_report(job, match, {}))
        else:  # in a plug-in's variant komi might change more than the score
            reports.append(_report(job, *_play(job, roster)))
    return reports


def _play(job: Job, roster: Roster) -> tuple[Match, Mapping[int, str]]:
    """With the notes on its decisions, by the action's index."""
    game, fixture, fen = job.rules.game(), job.fixture, job.opening.fen
    timekeeper = Timekeeper(job.specs, job.grace, takes_notes=job.with_notes)
    roster.announce(fixture.round)
    players = [
        roster.player(spec, game, derive_seed(job.seed, "player", fixture.whim, seat), fen, timekeeper)
        for seat, spec in enumerate(job.specs)
    ]
    dice = derive_seed(job.seed, "dice", fixture.luck)
    match = play_match(game, start_of(game, fen), _opening(game, job, dice), players, dice, job.max_turns)
    if match.forfeit is not None:
        roster.dismiss(job.specs[match.forfeit])
    return match, timekeeper.notes


def _report(job: Job, match: Match, notes: Mapping[int, str]) -> GameReport:
    game, tags, remark = job.rules.game(), _tags(job), ""
    tags["Result"] = format_result(match.winners, game.seats)
    if match.termination:
        tags["Termination"] = match.termination
    if match.forfeit is not None:
        tags["Forfeit"] = str(match.forfeit + 1)
        remark = escape_comment(f"{job.specs[match.forfeit].name} forfeits: {match.reason}")
    record = record_of(game, match.actions, tags)
    if notes or remark:
        moves = [move.with_comments(notes[at]) if at in notes else move for at, move in enumerate(record.main.moves)]
        record = record._replace(main=Line(tuple(moves)), closing_comments=(remark,) if remark else ())
    checked = validate_record(record) if match.termination else validate_played(record, match.states, match.actions)
    text = write_text(canonical(checked)) + "\n" if job.with_text else ""
    report = report_of(job.fixture, checked, with_outline=job.with_outline)
    return report._replace(remark=remark, text=text, ends_rotation=job.fixture.ends_rotation)


def _opening(game: AnyGame, job: Job, dice: int) -> list[Action]:
    """The same for every game of a rotation. The random actions never end the game."""
    actions, due = list(job.opening.actions), job.random_plies
    if not due:
        return actions
    *earlier, state = accumulate(actions, game.play, initial=start_of(game, job.opening.fen))
    seeded = SeededDice(game, dice, earlier)
    anyone = RandomPlayer(game, derive_seed(job.seed, "opening", job.fixture.luck))
    while due:
        rolls = game.turn(state).dice
        action = seeded.roll(state) if rolls else anyone.choose(state, actions)
        if game.outcome(state := game.play(state, action)):
            break
        actions.append(action)
        if not rolls:
            due -= 1
    return actions
