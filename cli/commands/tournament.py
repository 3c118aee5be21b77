"""The file of `--openings`: records, or Territorial positions."""

import os
import sys

import click

from kifu.cli import terminal
from kifu.cli.arguments.engine_options import players_option, takes_budget
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.arguments.options import ParsedType, at_most_one, chooses_rules, require_game, seed_option
from kifu.cli.arguments.run_options import max_turns_option, play_run, takes_run_settings
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.errors import GATE_FAILED, CommandError
from kifu.cli.files.folders import is_named_for, is_named_for_records
from kifu.cli.matches.games import Opening, Plan
from kifu.cli.matches.runner import RunSettings
from kifu.cli.matches.specs import PlayerSpec, read_clock, with_distinct_names
from kifu.core.engine.searcher import Budget, Clock
from kifu.core.events.schedule import Schedule, tables_for
from kifu.core.game import AnyGame, Illegal, play_actions
from kifu.core.games.registry import Rules
from kifu.core.messages import counted, printable, quoted
from kifu.notation.syntax.tags import SEATS
from kifu.notation.validate.header import DefaultRules
from kifu.notation.validate.moves import start_of


def read_openings(path: str, game: AnyGame) -> list[Opening]:
    inputs = Inputs((path,), DefaultRules(type(game), {**game.options, SEATS: str(game.seats)}))
    inputs.takes_positions = True
    found = [
        (checked.line, Opening(checked.header.values.get("FEN"), tuple(checked.played.actions)))
        for _, checked in inputs.games()
    ]
    if inputs.status or not found:
        raise CommandError(f"{path} {'cannot serve as openings' if inputs.status else 'holds no openings'}")
    for line, opening in found:
        try:
            state = play_actions(game, start_of(game, opening.fen), opening.actions)
        except Illegal as refusal:
            raise CommandError(f"{path}:{line}: this opening does not fit the tournament's rules: {refusal}") from None
        if game.outcome(state):
            raise CommandError(f"{path}:{line}: this game is over, so it cannot be an opening")
    return [opening for _, opening in found]


def _elo_bounds(text: str) -> tuple[float, float]:
    try:
        low, high = map(float, text.split(","))
    except ValueError:
        raise ValueError(f"{quoted(text)} is not two Elo differences, such as 0,50") from None
    if not -1000 <= low < high <= 1000:
        raise ValueError("ELO0 must be less than ELO1, and both within ±1000")
    return low, high


def _on_clock(players: list[PlayerSpec], clock: Clock) -> list[PlayerSpec]:
    if not any(spec.takes_the_runs_limit for spec in players):
        terminal.report("note: --tc changes nothing, since each player has its own limit or needs none")
    return [spec._replace(clock=clock) if spec.takes_the_runs_limit else spec for spec in players]


def _check_files(out: str | None, log: str | None, openings: str | None) -> None:
    if out and openings and os.path.realpath(out) == os.path.realpath(openings):
        raise click.UsageError(
            printable(f"{out} holds the openings, and --out would add games to them; name another file")
        )
    if not log:
        return
    taken = [os.path.realpath(each) for each in (out, openings) if each]
    if log == "-" or is_named_for_records(log) or os.path.realpath(log) in taken:
        raise click.UsageError(printable(f"{log} is for records, and --log would spoil them; name another file"))
    if not is_named_for(log, None):
        raise click.UsageError(
            printable(f"--log writes plain text, so it cannot be {log}; use a name such as bots.log")
        )


@click.command(
    "tournament",
    cls=KifuCommand,
    epilog="""
        kifu tournament -p greedy -p 'mine=json:./bot' --games 200 | tee games.kifu | kifu standings
        kifu tournament --game Urigel --set Seats=3 -p search -p greedy -p random --out games.kifu
        kifu tournament -p new=ugi:./new -p old=ugi:./old --tc 10s+0.1s --random-plies 4 --sprt 0,30
        kifu tournament -p py:bot.py:choose -p 'ugi[option.Hash=64]:./old' --move-notes --log bots.log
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
@click.option(
    "--tc",
    "clock",
    type=ParsedType("time+inc", read_clock),
    help="Instead, a clock for each game, as in 10s+0.1s, 0+1 or 1:30+1.",
)
@max_turns_option
@seed_option
@click.option("--fail-on-forfeit", is_flag=True, help="Exit 3 if any game is forfeited.")
@click.option(
    "--sprt", type=ParsedType("elo0,elo1", _elo_bounds), help="Exit 3 unless the first player proves ELO1 better."
)
@click.option("--move-notes", is_flag=True, help="Write each decision's time and evaluation as a comment.")
@click.option("--log", type=click.Path(dir_okay=False, readable=False), help="Append every line to and from the bots.")
@takes_run_settings
@chooses_rules
def command(
    specs: tuple[PlayerSpec, ...],
    form: str,
    games: int | None,
    openings: str | None,
    random_plies: int,
    budget: Budget | None,
    clock: Clock | None,
    max_turns: int,
    seed: int,
    fail_on_forfeit: bool,
    sprt: tuple[float, float] | None,
    move_notes: bool,
    log: str | None,
    run_settings: RunSettings,
    defaults: DefaultRules,
) -> None:
    """Play bots against each other, and stream the records.

    Seats rotate, and the games of a rotation share their opening and dice. Standings go to standard error.
    """
    from kifu.cli.commands.tournament_scoreboard import Scoreboard

    game, players = require_game(defaults), with_distinct_names(specs)
    if len(players) < game.seats:
        raise click.UsageError(f"{game.seats} seats need at least {game.seats} players; a spec may be given twice")
    if sprt and len(players) != 2:
        raise click.UsageError("--sprt compares exactly two players")
    if clock:
        at_most_one(time=budget and budget.seconds, nodes=budget and budget.nodes, tc=clock)
        players = _on_clock(players, clock)
    _check_files(run_settings.out, log, openings)
    run_settings = run_settings._replace(log=log, move_notes=move_notes)
    games = games or game.seats * (5000 if sprt else 10)
    schedule = Schedule(tables_for(Rules.of(game), len(players), gauntlet=form == "gauntlet"), games, seed)
    plan = Plan(
        players, schedule, budget, max_turns, read_openings(openings, game) if openings else [Opening()], random_plies
    )
    if games % game.seats:
        terminal.report(f"note: {game.seats} seats do not rotate evenly through {counted(games, 'game')}")
    board = Scoreboard([spec.name for spec in players], sprt, streams=not (run_settings.out and sys.stdout.isatty()))
    with terminal.ignoring_closed_pipe(bool(run_settings.out or sprt or fail_on_forfeit)):
        play_run(plan, run_settings, board.take, board.is_settled, board.status)
    terminal.write_err(board.summary())
    if fail_on_forfeit and board.forfeits:
        terminal.report(f"--fail-on-forfeit: {counted(board.forfeits, 'game')} forfeited")
    if (fail_on_forfeit and board.forfeits) or (board.sprt and board.sprt.accepted != 1):
        sys.exit(GATE_FAILED)
