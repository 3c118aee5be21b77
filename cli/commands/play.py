"""`kifu play`: finds the game to play and its players, and hands them to the prompt."""

import os
from collections.abc import Sequence
from itertools import islice

import click

from kifu.cli import terminal
from kifu.cli.arguments.engine_options import budget_options, players_option, scale_option, threads_option
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.arguments.options import encoding_option, require_game, rule_options
from kifu.cli.arguments.positions import PositionOptions, StartPosition, position_options, start_positions
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.commands.play_prompt import GamePrompt
from kifu.cli.errors import CommandError
from kifu.cli.files.folders import is_emptied_by_shell
from kifu.cli.matches.specs import HUMAN, PlayerSpec
from kifu.cli.session.game_file import GameFile, new_game_path
from kifu.cli.session.game_session import GameSession, Settings
from kifu.cli.session.seating import ENGINE, PERSON, at_level, has_real_dice, new_game, recorded_level, take_seats
from kifu.core.engine.players import LEVELS
from kifu.core.engine.searcher import Budget
from kifu.core.engine.win_probability import Scale
from kifu.core.messages import N_, _
from kifu.notation.open.streams import COMPRESSED_SUFFIXES
from kifu.notation.syntax.tags import SEATS
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.validate.header import DefaultRules
from kifu.notation.write.editor import GameEditor


@click.command(
    "play",
    cls=KifuCommand,
    help=N_(
        "Play a game at the terminal, with hints and undo.\n\n"
        "The game is saved to FILE after every action, and goes on from FILE if that exists. Without FILE, it gets a "
        "new file named after the date and time. If FILE holds a position, or if --record, --at or --after picks one "
        "in it, then FILE stays as it is and the game is saved to a new file."
    ),
    epilog="""
        kifu play --level 3
        kifu play -p search -p Aiko=human --time 100ms lesson.kifu
        kifu play --game Urigel -p Aiko=human -p Ben=human -p Chie=human --dice manual club.kifu
        kifu play lesson.kifu
        kifu play --at 12 lesson.kifu
    """,
)
@click.argument("file", required=False, type=click.Path(dir_okay=False))
@players_option(
    N_("The player of the next seat. By default you play first, and the engine has the other seats."), HUMAN
)
@click.option(
    "--level",
    type=click.IntRange(min(LEVELS), max(LEVELS)),
    metavar="N",
    help=N_("How well the engine plays. Default: the level in the record, or else as well as it can."),
)
@position_options
@click.option(
    "--dice",
    type=click.Choice(["auto", "manual"]),
    help=N_(
        "With manual, you type the rolls of real dice, and people have all seats unless -p or --level is given. "
        "The default is what the saved game used, or else auto."
    ),
)
@budget_options(N_("The default is 500ms."))
@threads_option
@click.option("--seed", type=int, metavar="N", help=N_("Fix the dice and the engine's choices. Default: random."))
@scale_option
@encoding_option
@rule_options
def command(
    file: str | None,
    specs: tuple[PlayerSpec, ...],
    level: int | None,
    place: PositionOptions,
    dice: str | None,
    budget: Budget | None,
    threads: int,
    seed: int | None,
    scale: Scale,
    encoding: str | None,
    defaults: DefaultRules,
) -> None:
    manual_dice = dice == "manual"
    source = None  # a file that only supplies the starting position
    if file and file != "-" and (place.needs_record or (place.is_given and _has_content(file))):
        source, file = file, None
    if file == "-" or (file and file.lower().endswith(COMPRESSED_SUFFIXES)):
        raise click.UsageError(_("The game is saved after every action, so FILE must be a plain file."))
    with GameFile(file or new_game_path()) as game_file:
        saved = _read_game(game_file, defaults, encoding)
        if saved and not game_file.holds_position:
            editor = GameEditor(saved)
            if dice is None:
                manual_dice = has_real_dice(saved)
        else:
            if saved:
                game_file.move_to(new_game_path())
            inputs = Inputs((source,), defaults, encoding) if source else Inputs((), _with_seats(defaults, specs))
            start = _chosen_position(inputs, place) if place.is_given else _first_position(inputs.defaults, saved)
            own_seat = (start.game.turn(start.state).seat or 0) if place.is_given else 0
            others = PERSON if manual_dice and not level else ENGINE
            players = [at_level(spec, spec.level or level) for spec in specs]
            for seat in range(len(specs), start.game.seats):
                seat_level = level or (None if budget else recorded_level(start.players, seat))
                players.append(PERSON if seat == own_seat and not specs else at_level(others, seat_level))
            editor = new_game(start.game, players, start.fen, start.actions, manual_dice=manual_dice)
        try:
            players = take_seats(editor, specs, level)
        except ValueError as error:
            raise click.UsageError(str(error)) from None
        settings = Settings(
            manual_dice, plays_forced_moves=True, budget=budget or Settings().budget, seed=seed, threads=threads
        )
        with GameSession(editor, game_file, players, settings) as session:
            try:
                GamePrompt(session, scale).run()
            except KeyboardInterrupt:
                _say_where_saved(session)
                raise
    _say_where_saved(session)


def _read_game(game_file: GameFile, defaults: DefaultRules, encoding: str | None) -> ValidatedGame | None:
    """Returns the valid record or position in the file, if it has one. Findings are reported as by other commands."""
    saved = game_file.read(defaults, encoding)
    if saved or is_emptied_by_shell(game_file.path):
        inputs = Inputs((game_file.path,), defaults, encoding)
        inputs.takes_positions = True
        list(inputs.games())
        if inputs.status:
            raise click.exceptions.Exit(inputs.status)
    return saved


def _has_content(path: str) -> bool:
    return os.path.exists(path) and os.path.getsize(path) > 0


def _with_seats(defaults: DefaultRules, specs: Sequence[PlayerSpec]) -> DefaultRules:
    """Returns the rules with a seat for every player, unless they already give the number of seats."""
    if len(specs) > 2 and SEATS not in defaults.options:
        return defaults._replace(options={**defaults.options, SEATS: str(len(specs))})
    return defaults


def _first_position(defaults: DefaultRules, diagram: ValidatedGame | None) -> StartPosition:
    game = require_game(defaults)
    if diagram:
        return StartPosition(game, diagram.state, diagram.header.values["FEN"])
    return StartPosition(game, game.start())


def _chosen_position(inputs: Inputs, place: PositionOptions) -> StartPosition:
    """Returns the one position that --record, --at, --fen and --after describe."""
    if place.needs_record and not inputs.files:
        raise click.UsageError(_("--record and --at need a FILE to take the record from."))
    found = list(islice(start_positions(inputs, place, reads_pipe=False), 2))
    if inputs.status:
        raise click.exceptions.Exit(inputs.status)
    if not found:
        raise CommandError(_("There is no position to start from in {path}.", path=inputs.files[0]))
    if len(found) > 1:
        raise CommandError(_("{path} holds several records. Choose one with --record N.", path=inputs.files[0]))
    if found[0].game.outcome(found[0].state):
        raise CommandError(_("The game is over in that position. Choose an earlier one with --at N."))
    return found[0]


def _say_where_saved(session: GameSession) -> None:
    if session.position.validated.decided:
        template = N_("The game is in {path}. To learn from it: kifu annotate {argument}")
    else:
        template = N_("The game is in {path}. To go on: kifu play {argument}")
    path = session.file.path
    terminal.say("\n" + _(template, path=path, argument=terminal.quote_argument(path)))
