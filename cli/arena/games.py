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
from kifu.core.league.match import play_match
from kifu.core.league.players import RandomPlayer
from kifu.core.league.schedule import Fixture
from kifu.core.search.budget import Budget
from kifu.core.seeds import derive, seeded_roll
from kifu.core.stats.results import Result
from kifu.notation.referee.checked import Checked
from kifu.notation.referee.header import player_tags
from kifu.notation.referee.history import start_of
from kifu.notation.referee.matching import identity
from kifu.notation.referee.summary import margin_of, result_of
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


class Report(NamedTuple):
    table: int
    result: Result
    identity: bytes
    margin: float | None  # seat 1's lead, in a finished game of points for two
    remark: str = ""  # why it was forfeited
    text: str = ""
    ends_rotation: bool = True


def report_of(table: int, checked: Checked) -> Report:
    return Report(table, result_of(checked), identity(checked) or b"", margin_of(checked))


@cache
def local_roster(budget: Budget | None, grace: float) -> Roster:
    """A local worker keeps its bots running from game to game."""
    return Roster(budget, grace)


def play_locally(job: Job) -> Report:
    return _play(job, local_roster(job.budget, job.grace))


def play_remotely(job: Job) -> Report:
    """A cluster's worker outlives the run, so its bots last one game."""
    with Roster(job.budget, job.grace) as roster:
        return _play(job, roster)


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


def _play(job: Job, roster: Roster) -> Report:
    game, fixture, fen = job.rules.game(), job.fixture, job.opening.fen
    players = [
        roster.player(spec, game, derive(job.seed, "player", fixture.round, seat), fen)
        for seat, spec in enumerate(job.specs)
    ]
    dice = derive(job.seed, "dice", fixture.rotation)
    match = play_match(game, start_of(game, fen), _opening(game, job, dice), players, dice, job.max_turns)
    tags = _tags(job)
    tags["Result"], remark = spell_result(match.winners, game.seats), ""
    if match.termination:
        tags["Termination"] = match.termination
    if match.forfeit is not None:
        tags["Forfeit"] = str(match.forfeit + 1)
        remark = harmless(f"{job.specs[match.forfeit].name} forfeits: {match.reason}")
        roster.dismiss(job.specs[match.forfeit])
    record = record_of(game, match.actions, tags)
    record.closing_comments = [remark] if remark else []
    checked = Checked(record)
    text = write_text(canonical(checked)) + "\n"
    return report_of(fixture.table, checked)._replace(remark=remark, text=text, ends_rotation=fixture.ends_rotation)


def _opening(game: AnyGame, job: Job, dice: int) -> list[Action]:
    """The same for every game of a rotation. The random actions never end the game."""
    actions, due = list(job.opening.actions), job.random_plies
    if not due:
        return actions
    state = after(game, start_of(game, job.opening.fen), actions)
    anyone = RandomPlayer(game, derive(job.seed, "opening", job.fixture.rotation))
    while due:
        rolls = game.turn(state).dice
        action = seeded_roll(game, state, dice) if rolls else anyone.choose(state, actions)
        if game.outcome(state := game.play(state, action)):
            break
        actions.append(action)
        if not rolls:
            due -= 1
    return actions
