"""`kifu tournament`: plays bots against each other, and writes the records and the standings."""

import os
import sys

import click

from kifu.cli import terminal
from kifu.cli.arguments.engine_options import budget_options, players_option
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.arguments.options import ParsedType, at_most_one, require_game, rule_options, seed_option
from kifu.cli.arguments.run_options import max_turns_option, play_run, run_settings_options
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.errors import GATE_FAILED, CommandError
from kifu.cli.files.folders import is_named_for, is_named_for_records
from kifu.cli.matches.games import Opening, Plan
from kifu.cli.matches.runner import RunSettings
from kifu.cli.matches.specs import PlayerSpec, parse_time_control, with_distinct_names
from kifu.core.engine.searcher import Budget, Clock
from kifu.core.events.schedule import Schedule, make_tables
from kifu.core.game import AnyGame, Illegal, play_actions
from kifu.core.games.registry import Rules
from kifu.core.messages import N_, _, ngettext, printable, quoted, sentences
from kifu.notation.syntax.tags import SEATS
from kifu.notation.validate.header import DefaultRules
from kifu.notation.validate.moves import start_position

_DEFAULT_ROTATIONS = 10
_DEFAULT_SPRT_PAIRS = 5000


def _parse_elo_bounds(text: str) -> tuple[float, float]:
    try:
        elo0, elo1 = map(float, text.split(","))
    except ValueError:
        raise ValueError(_("{text} is not two Elo differences, such as 0,50.", text=quoted(text))) from None
    if not -1000 <= elo0 < elo1 <= 1000:
        raise ValueError(_("ELO0 must be less than ELO1, and both must be within ±1000."))
    return elo0, elo1


@click.command(
    "tournament",
    cls=KifuCommand,
    help=N_(
        "Play bots against each other, and stream the records.\n\n"
        "In a rotation, each player at a table has each seat once, with the same opening and the same dice. "
        "The standings go to standard error. With --out at a terminal, the records go only to the file."
    ),
    epilog="""
        kifu tournament -p greedy -p 'mine=json:./bot' --games 200 | tee games.kifu | kifu standings
        kifu tournament --game Urigel --set Seats=3 -p search -p greedy -p random --out games.kifu
        kifu tournament -p new=ugi:./new -p old=ugi:./old --tc 10s+0.1s --random-plies 4 --sprt 0,30
        kifu tournament -p py:bot.py:choose -p 'ugi[option.Hash=64]:./old' --move-notes --log bots.log
    """,
)
@players_option(N_("Add a player. Give this option once for each."), required=True)
@click.option(
    "--format",
    "tournament_format",
    type=click.Choice(["round-robin", "gauntlet"]),
    default="round-robin",
    help=N_(
        "In a round-robin, every group of players meets. In a gauntlet, only the groups with the first player do. "
        "The default is round-robin."
    ),
)
@click.option(
    "--games",
    type=click.IntRange(1, 10**9),
    metavar="N",
    help=N_("Play N games for each group of players. The default is 10 rotations, or 5,000 with --sprt."),
)
@click.option(
    "--openings",
    type=click.Path(readable=False),
    metavar="FILE",
    help=N_(
        "Start each rotation from the next unfinished record or position in FILE. "
        "By default, games begin from the usual start."
    ),
)
@click.option(
    "--random-plies",
    type=click.IntRange(0, 1000),
    default=0,
    metavar="N",
    help=N_("Add N random actions to the opening of each rotation, so that games differ. The default is 0."),
)
@budget_options(
    N_(
        "The default is 100ms for a program. For search it is 20,000 nodes in Territorial and the races, and "
        "depends on the game otherwise."
    )
)
@click.option(
    "--tc",
    "time_control",
    type=ParsedType("time+inc", parse_time_control),
    help=N_(
        "Use a time control instead of --time or --nodes: a time for the whole game, plus an increment after each "
        "decision, as in 10s+0.1s, 0+1 or 1:30+1. A bare number is seconds. It does not apply to random, greedy, "
        "a level, or a player with its own limit. Such games do not repeat exactly, and --jobs should not exceed "
        "the free cores. By default there is no clock."
    ),
)
@max_turns_option
@seed_option
@click.option("--fail-on-forfeit", is_flag=True, help=N_("Exit with status 3 if any game is forfeited."))
@click.option(
    "--sprt",
    type=ParsedType("elo0,elo1", _parse_elo_bounds),
    help=N_(
        "Test whether the first of 2 players is ELO1 stronger rather than ELO0, and stop as soon as that is decided. "
        "Exit with status 3 unless ELO1 is accepted. The test is pentanomial, in logistic Elo, with error rates of 5%."
    ),
)
@click.option(
    "--move-notes",
    is_flag=True,
    help=N_("Write a comment after each decision, with its time, the clock, and any depth and evaluation."),
)
@click.option(
    "--log",
    type=click.Path(dir_okay=False, readable=False),
    help=N_(
        "Append every line that is sent to a bot (>) or comes from it (<) to this file, which must be new or an "
        "earlier log. From a cluster, a game's lines arrive when it is over."
    ),
)
@run_settings_options
@rule_options
def command(
    specs: tuple[PlayerSpec, ...],
    tournament_format: str,
    games: int | None,
    openings: str | None,
    random_plies: int,
    budget: Budget | None,
    time_control: Clock | None,
    max_turns: int,
    seed: int,
    fail_on_forfeit: bool,
    sprt: tuple[float, float] | None,
    move_notes: bool,
    log: str | None,
    run_settings: RunSettings,
    defaults: DefaultRules,
) -> None:
    from kifu.cli.commands.tournament_scoreboard import Scoreboard  # imported late, to keep `kifu --help` quick

    game, players = require_game(defaults), with_distinct_names(specs)
    if len(players) < game.seats:
        raise click.UsageError(
            _("This game needs at least {seats} players. The same player may be given twice.", seats=game.seats)
        )
    if sprt and len(players) != 2:
        raise click.UsageError(_("--sprt compares exactly 2 players."))
    if time_control:
        at_most_one(time=budget and budget.seconds, nodes=budget and budget.nodes, tc=time_control)
        if not any(spec.needs_limit for spec in players):
            terminal.report_note(_("--tc changes nothing, because each player has its own limit or needs none."))
        players = [spec._replace(clock=time_control) if spec.needs_limit else spec for spec in players]
    if problem := _find_file_conflict(run_settings.out, log, openings):
        raise click.UsageError(printable(problem))
    run_settings = run_settings._replace(log=log, move_notes=move_notes)

    games = games or game.seats * (_DEFAULT_SPRT_PAIRS if sprt else _DEFAULT_ROTATIONS)
    tables = make_tables(Rules.of(game), len(players), gauntlet=tournament_format == "gauntlet")
    book = _read_openings(openings, game) if openings else [Opening()]
    plan = Plan(players, Schedule(tables, games, seed), budget, max_turns, book, random_plies)
    if games % game.seats:
        note = ngettext(
            "{seats} seats do not rotate evenly through {count:,} game.",
            "{seats} seats do not rotate evenly through {count:,} games.",
            games,
            seats=game.seats,
        )
        terminal.report_note(note)

    prints_records = not (run_settings.out and sys.stdout.isatty())
    scoreboard = Scoreboard([spec.name for spec in players], sprt, prints_records=prints_records)
    # A file or an exit status is still wanted if the reader of the records goes away.
    with terminal.ignoring_closed_pipe(bool(run_settings.out or sprt or fail_on_forfeit)):
        play_run(plan, run_settings, scoreboard.add, scoreboard.is_settled, scoreboard.format_leaders)
    terminal.write_err(scoreboard.format_summary())
    if fail_on_forfeit and scoreboard.forfeits:
        summary = ngettext("{count:,} game was forfeited.", "{count:,} games were forfeited.", scoreboard.forfeits)
        terminal.report(f"--fail-on-forfeit: {summary}")
        sys.exit(GATE_FAILED)
    if scoreboard.sprt and scoreboard.sprt.accepted != 1:
        sys.exit(GATE_FAILED)


def _find_file_conflict(out: str | None, log: str | None, openings: str | None) -> str | None:
    """Returns a message if --out or --log would write to a file that is meant for something else."""
    if out and openings and os.path.realpath(out) == os.path.realpath(openings):
        return _("{path} holds the openings, and --out would add games to them. Name another file.", path=out)
    record_paths = [os.path.realpath(path) for path in (out, openings) if path]
    if log and (log == "-" or is_named_for_records(log) or os.path.realpath(log) in record_paths):
        return _("{path} is for records, and --log would spoil them. Name another file.", path=log)
    if log and not is_named_for(log, None):
        return _("--log writes plain text, so it cannot be {path}. Use a name such as bots.log.", path=log)
    return None


def _read_openings(path: str, game: AnyGame) -> list[Opening]:
    """Reads records or positions, each of which must be legal and unfinished under the tournament's rules."""
    inputs = Inputs((path,), DefaultRules(type(game), {**game.options, SEATS: str(game.seats)}))
    inputs.takes_positions = True
    openings = [
        (validated.line, Opening(validated.header.values.get("FEN"), tuple(validated.replay.actions)))
        for _file, validated in inputs.games()
    ]
    if inputs.status:
        raise CommandError(_("{path} cannot serve as openings.", path=path))
    if not openings:
        raise CommandError(_("{path} holds no openings.", path=path))
    for line, opening in openings:
        try:
            state = play_actions(game, start_position(game, opening.fen), opening.actions)
        except Illegal as illegal:
            message = sentences(_("This opening does not fit the tournament's rules."), illegal.reason)
            raise CommandError(f"{path}:{line}: {message}") from None
        if game.outcome(state):
            raise CommandError(f"{path}:{line}: " + _("This game is over, so it cannot be an opening."))
    return [opening for _line, opening in openings]
