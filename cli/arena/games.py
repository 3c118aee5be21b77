"""One game of a run, played wherever there is a worker, and what comes back of it."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from kifu.cli.arena.plan import Opening
from kifu.cli.arena.players.roster import Roster
from kifu.cli.arena.players.specs import OUTSIDE, Spec
from kifu.core.actions import Action
from kifu.core.game import AnyGame, after
from kifu.core.games.registry import Rules
from kifu.core.league.match import Match, play_match, replay_match
from kifu.core.league.players import RandomPlayer
from kifu.core.league.schedule import Fixture, Place
from kifu.core.search.budget import Budget
from kifu.core.seeds import derive, seeded_roll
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
    grace: float
    seed: int
    run: str
    with_text: bool
    with_outline: bool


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


def report_of(place: Place | Fixture, checked: Checked, *, with_outline: bool) -> Report:
    assert checked.game is not None
    played = checked.played
    outline = outline_of(checked.game, played.states, played.actions) if with_outline else None
    return Report(place.table, place.trial, result_of(checked), identity(checked) or b"", margin_of(checked), outline)


@cache
def local_roster(budget: Budget | None, grace: float) -> Roster:
    """A local worker keeps its bots running from game to game."""
    return Roster(budget, grace)


def play_locally(batch: Batch) -> list[Report]:
    return _play_batch(batch, local_roster(batch.original.budget, batch.original.grace))


def play_remotely(batch: Batch) -> list[Report]:
    """A cluster's worker outlives the run, so its bots last one game."""
    with Roster(batch.original.budget, batch.original.grace) as roster:
        return _play_batch(batch, roster)


def try_starting(specs: Sequence[Spec], rules: Rules, roster: Roster) -> None:
    """Raises Trouble if a program cannot start."""
    for spec in specs:
        if spec.kind in OUTSIDE:
            roster.player(spec, rules.game(), 0)


def first_lines(job: Job) -> str:
    """How the game's record begins, whatever its moves."""
    text = write_text(canonical(Checked(record_of(job.rules.game(), [], _tags(job)))))
    return text[: text.rindex("[Result ")]


def _tags(job: Job) -> dict[str, str]:
    game, fen = job.rules.game(), job.opening.fen
    players = dict(zip(player_tags(game, game.seats), (spec.name for spec in job.specs), strict=True))
    return {"Round": job.fixture.round, **players, "Seed": str(job.seed), "Run": job.run} | (
        {"FEN": fen} if fen else {}
    )


def _play_batch(batch: Batch, roster: Roster) -> list[Report]:
    original = _play(batch.original, roster)
    reports = []
    for job in batch.due:
        match = original
        if job != batch.original:
            # In a plug-in's variant komi might change more than the score.
            match = replay_match(job.rules.game(), original.states[0], original.actions) or _play(job, roster)
        reports.append(_report(job, match))
    return reports


def _play(job: Job, roster: Roster) -> Match:
    game, fixture, fen = job.rules.game(), job.fixture, job.opening.fen
    players = [
        roster.player(spec, game, derive(job.seed, "player", fixture.whim, seat), fen)
        for seat, spec in enumerate(job.specs)
    ]
    dice = derive(job.seed, "dice", fixture.luck)
    match = play_match(game, start_of(game, fen), _opening(game, job, dice), players, dice, job.max_turns)
    if match.forfeit is not None:
        roster.dismiss(job.specs[match.forfeit])
    return match


def _report(job: Job, match: Match) -> Report:
    game, tags, remark = job.rules.game(), _tags(job), ""
    tags["Result"] = spell_result(match.winners, game.seats)
    if match.termination:
        tags["Termination"] = match.termination
    if match.forfeit is not None:
        tags["Forfeit"] = str(match.forfeit + 1)
        remark = harmless(f"{job.specs[match.forfeit].name} forfeits: {match.reason}")
    if match.actions and not match.termination:
        checked: Checked = Witnessed(record_of(game, [], tags), match.states, match.actions)
    else:
        record = record_of(game, match.actions, tags)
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
    state = after(game, start_of(game, job.opening.fen), actions)
    anyone = RandomPlayer(game, derive(job.seed, "opening", job.fixture.luck))
    while due:
        rolls = game.turn(state).dice
        action = seeded_roll(game, state, dice) if rolls else anyone.choose(state, actions)
        if game.outcome(state := game.play(state, action)):
            break
        actions.append(action)
        if not rolls:
            due -= 1
    return actions
