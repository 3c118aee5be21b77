"""One game of a run, played wherever there is a worker, and what comes back of it."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import accumulate
from typing import NamedTuple

from kifu.cli.arena.plan import Opening
from kifu.cli.arena.players.identity import engine_identity
from kifu.cli.arena.players.log import Log, append_to
from kifu.cli.arena.players.roster import Roster
from kifu.cli.arena.players.specs import OUTSIDE, SEARCHING, Spec
from kifu.cli.arena.players.timekeeper import Timekeeper
from kifu.core.actions import Action
from kifu.core.game import AnyGame
from kifu.core.games.registry import Rules
from kifu.core.league.match import Match, play_match, replay_match
from kifu.core.league.players import RandomPlayer
from kifu.core.league.schedule import Fixture, Place
from kifu.core.search.budget import Budget
from kifu.core.search.clock import Clock
from kifu.core.seeds import SeededDice, derive
from kifu.core.stats.results import Result
from kifu.core.stats.statistics import Outline, outline_of
from kifu.notation.referee.checked import Checked
from kifu.notation.referee.header import player_tags
from kifu.notation.referee.history import start_of
from kifu.notation.referee.matching import identity
from kifu.notation.referee.summary import margin_of, result_of
from kifu.notation.referee.witnessed import Witnessed
from kifu.notation.syntax.results import spell_result
from kifu.notation.write.annotations import harmless
from kifu.notation.write.canonical import canonical, record_of
from kifu.notation.write.text import write_text


class Job(NamedTuple):
    fixture: Fixture
    rules: Rules
    specs: tuple[Spec, ...]  # by seat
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


class Report(NamedTuple):
    table: int
    trial: int
    result: Result
    identity: bytes
    margin: float | None  # seat 1's lead, in a finished game of points for two
    outline: Outline | None
    remark: str = ""  # why it was forfeited
    text: str = ""
    ends_rotation: bool = True
    log: str = ""  # the lines of a worker that cannot reach the file


def report_of(place: Place | Fixture, checked: Checked, *, with_outline: bool) -> Report:
    assert checked.game is not None
    played = checked.played
    outline = outline_of(checked.game, played.states, played.actions) if with_outline else None
    return Report(place.table, place.trial, result_of(checked), identity(checked) or b"", margin_of(checked), outline)


def new_roster(budget: Budget | None, grace: float | None, log: str | None) -> Roster:
    return Roster(budget, grace, Log(partial(append_to, log)) if log else None)


local_roster = cache(new_roster)  # a local worker keeps its bots running from game to game


def play_locally(batch: Batch) -> list[Report]:
    job = batch.original
    return _play_batch(batch, local_roster(job.budget, job.grace, job.log))


def play_remotely(batch: Batch) -> list[Report]:
    """A cluster's worker outlives the run, so its bots last one game."""
    job, lines = batch.original, list[str]()
    with Roster(job.budget, job.grace, Log(lines.append) if job.log else None) as roster:
        first, *others = _play_batch(batch, roster)
    return [first._replace(log="".join(lines)), *others]


def try_starting(specs: Sequence[Spec], rules: Rules, roster: Roster) -> None:
    """Raises Trouble if a program cannot start."""
    for spec in specs:
        if spec.kind in OUTSIDE:
            roster.player(spec, rules.game(), 0, None, Timekeeper([]))


def first_lines(job: Job) -> str:
    """How the game's record begins, whatever its moves."""
    text = write_text(canonical(Checked(record_of(job.rules.game(), [], _tags(job)))))
    return text[: text.rindex("[Result ")]


def engine_of(specs: Sequence[Spec]) -> str:
    """The Engine tag of a game among these players. Empty if the engine has no part in it."""
    return engine_identity() if any(spec.kind in SEARCHING for spec in specs) else ""


def _tags(job: Job) -> dict[str, str]:
    game, fen = job.rules.game(), job.opening.fen
    players = dict(zip(player_tags(game, game.seats), (spec.name for spec in job.specs), strict=True))
    # These follow Run, where the journal expects them in a record that a crash has cut off.
    later = {"Engine": engine_of(job.specs), "TimeControl": _time_control(job.specs), "FEN": fen}
    given = {name: value for name, value in later.items() if value}
    return {"Round": job.fixture.round, **players, "Seed": str(job.seed), "Run": job.run, **given}


def _time_control(specs: Sequence[Spec]) -> str:
    """As in PGN. Where the seats differ, there is one for each."""
    clocks = [spec.clock for spec in specs]
    if not any(clocks):
        return ""
    return " ".join(map(_spell_clock, clocks[:1] if len(set(clocks)) == 1 else clocks))


def _spell_clock(clock: Clock | None) -> str:
    return f"{clock.left:.10g}+{clock.increment:.10g}" if clock else "-"


def _play_batch(batch: Batch, roster: Roster) -> list[Report]:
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
        roster.player(spec, game, derive(job.seed, "player", fixture.whim, seat), fen, timekeeper)
        for seat, spec in enumerate(job.specs)
    ]
    dice = derive(job.seed, "dice", fixture.luck)
    match = play_match(game, start_of(game, fen), _opening(game, job, dice), players, dice, job.max_turns)
    if match.forfeit is not None:
        roster.dismiss(job.specs[match.forfeit])
    return match, timekeeper.notes


def _report(job: Job, match: Match, notes: Mapping[int, str]) -> Report:
    game, tags, remark = job.rules.game(), _tags(job), ""
    tags["Result"] = spell_result(match.winners, game.seats)
    if match.termination:
        tags["Termination"] = match.termination
    if match.forfeit is not None:
        tags["Forfeit"] = str(match.forfeit + 1)
        remark = harmless(f"{job.specs[match.forfeit].name} forfeits: {match.reason}")
    if match.actions and not (match.termination or notes):
        checked: Checked = Witnessed(record_of(game, [], tags), match.states, match.actions)
    else:
        record = record_of(game, match.actions, tags)
        for index, move in enumerate(record.main.moves):
            if index in notes:
                move.comments = [notes[index]]
        record.closing_comments = [remark] if remark else []
        checked = Checked(record)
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
    anyone = RandomPlayer(game, derive(job.seed, "opening", job.fixture.luck))
    while due:
        rolls = game.turn(state).dice
        action = seeded.roll(state) if rolls else anyone.choose(state, actions)
        if game.outcome(state := game.play(state, action)):
            break
        actions.append(action)
        if not rolls:
            due -= 1
    return actions
