import sys

import click

from kifu.cli.arena.plan import Opening, Plan
from kifu.cli.arena.players.specs import Spec, with_distinct_names
from kifu.cli.arena.runner import RunSettings
from kifu.cli.arguments.flags import Parsed, chooses_rules, require_game, seed_option
from kifu.cli.arguments.players import players_option, takes_budget
from kifu.cli.arguments.runs import max_turns_option, play_run, takes_run_settings
from kifu.cli.arguments.usage import Examples
from kifu.cli.commands.tournament.openings import read_openings
from kifu.cli.console import terminal
from kifu.cli.status import GATE_FAILED
from kifu.core.games.registry import Rules
from kifu.core.league.schedule import Schedule, tables_for
from kifu.core.search.budget import Budget
from kifu.core.wording import counted, quoted
from kifu.notation.referee.header import Defaults


def _elo_bounds(text: str) -> tuple[float, float]:
    try:
        low, high = map(float, text.split(","))
    except ValueError:
        raise ValueError(f"{quoted(text)} is not two Elo differences, such as 0,50") from None
    if not -1000 <= low < high <= 1000:
        raise ValueError("ELO0 must be less than ELO1, and both within ±1000")
    return low, high


@click.command(
    "tournament",
    cls=Examples,
    epilog="""
        kifu tournament -p greedy -p 'mine=json:./bot' --games 200 | tee games.kifu | kifu standings
        kifu tournament --game Urigel --set Seats=3 -p search -p greedy -p random --out games.kifu
        kifu tournament -p new=ugi:./new -p old=ugi:./old --time 50ms --random-plies 4 --sprt 0,30
    """,
)
@players_option("May repeat.", required=True)
@click.option(
    "--format",
    "form",
    type=click.Choice(["round-robin", "gauntlet"]),
    default="round-robin",
    help="In a gauntlet, the first player is at every table.",
)
@click.option(
    "--games",
    type=click.IntRange(1, 10**9),
    metavar="N",
    help="For each table. Default: 10 rotations, or 5000 with --sprt.",
)
@click.option("--openings", type=click.Path(readable=False), metavar="FILE", help="Records or positions to start from.")
@click.option(
    "--random-plies", type=click.IntRange(0, 1000), default=0, metavar="N", help="Open with N random actions."
)
@takes_budget("20000 nodes for search, 100ms for a program")
@max_turns_option
@seed_option
@click.option("--fail-on-forfeit", is_flag=True, help="Exit 3 if any game is forfeited.")
@click.option(
    "--sprt", type=Parsed("elo0,elo1", _elo_bounds), help="Exit 3 unless the first player proves ELO1 better."
)
@takes_run_settings
@chooses_rules
def command(
    specs: tuple[Spec, ...],
    form: str,
    games: int | None,
    openings: str | None,
    random_plies: int,
    budget: Budget | None,
    max_turns: int,
    seed: int,
    fail_on_forfeit: bool,
    sprt: tuple[float, float] | None,
    run_settings: RunSettings,
    defaults: Defaults,
) -> None:
    """Play bots against each other, and stream the records.

    Seats rotate, and the games of a rotation share their opening and dice. Standings go to standard error.
    """
    from kifu.cli.commands.tournament.scoreboard import Scoreboard

    game, players = require_game(defaults), with_distinct_names(specs)
    if len(players) < game.seats:
        raise click.UsageError(f"{game.seats} seats need at least {game.seats} players; a spec may be given twice")
    if sprt and len(players) != 2:
        raise click.UsageError("--sprt compares exactly two players")
    games = games or game.seats * (5000 if sprt else 10)
    schedule = Schedule(tables_for(Rules.of(game), len(players), gauntlet=form == "gauntlet"), games, seed)
    plan = Plan(
        players, schedule, budget, max_turns, read_openings(openings, game) if openings else [Opening()], random_plies
    )
    if games % game.seats:
        terminal.complain(f"note: {game.seats} seats do not rotate evenly through {counted(games, 'game')}")
    board = Scoreboard([spec.name for spec in players], sprt, streams=not (run_settings.out and sys.stdout.isatty()))
    with terminal.outlasting_reader(bool(run_settings.out or sprt or fail_on_forfeit)):
        play_run(plan, run_settings, board.take, board.is_settled, board.status)
    terminal.tell(board.summary())
    if fail_on_forfeit and board.forfeits:
        terminal.complain(f"--fail-on-forfeit: {counted(board.forfeits, 'game')} forfeited")
    if (fail_on_forfeit and board.forfeits) or (board.sprt and board.sprt.accepted != 1):
        sys.exit(GATE_FAILED)
