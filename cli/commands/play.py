import os
import random
import shlex
from collections.abc import Sequence
from itertools import islice

import click

from kifu.cli import terminal
from kifu.cli.arguments.engine_options import players_option, scale_option, takes_budget
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.arguments.options import chooses_rules, encoding_option, require_game
from kifu.cli.arguments.positions import PositionOptions, StartPosition, position_options, start_positions
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.commands.play_prompt import GamePrompt
from kifu.cli.errors import CommandError
from kifu.cli.matches.engine_loader import BackgroundCompiler
from kifu.cli.matches.roster import Roster, check_players
from kifu.cli.matches.specs import HUMAN, PlayerSpec
from kifu.cli.session.game_file import GameFile
from kifu.cli.session.seating import Opponents, new_game, take_seats
from kifu.core.engine.players import LEVELS, Forfeit
from kifu.core.engine.searcher import Budget
from kifu.core.engine.win_probability import Scale
from kifu.core.game import Illegal
from kifu.core.messages import printable
from kifu.notation.open.streams import COMPRESSED_SUFFIXES
from kifu.notation.syntax.tags import SEATS
from kifu.notation.validate.header import DefaultRules
from kifu.notation.write.editor import GameEditor


@click.command(
    "play",
    cls=KifuCommand,
    epilog="""
        kifu play --level 3
        kifu play -p search -p Aiko=human --time 100ms lesson.kifu
        kifu play --game Urigel -p Aiko=human -p Ben=human -p Chie=human --dice manual club.kifu
        kifu play lesson.kifu           (goes on where it stopped)
        kifu play --at 12 lesson.kifu   (tries the 13th action again, in a new file)
    """,
)
@click.argument("file", required=False, type=click.Path(dir_okay=False))
@players_option("Takes the next seat; by default you, then search.", HUMAN)
@click.option(
    "--level",
    type=click.IntRange(min(LEVELS), max(LEVELS)),
    metavar="N",
    help="How well search plays. Default: as well as it can.",
)
@position_options
@click.option("--dice", type=click.Choice(["auto", "manual"]), default="auto", help="With manual, type the real rolls.")
@takes_budget("500ms")
@click.option("--seed", type=int, metavar="N", help="Fixes the dice and the engine's choices.")
@scale_option
@encoding_option
@chooses_rules
def command(
    file: str | None,
    specs: tuple[PlayerSpec, ...],
    level: int | None,
    place: PositionOptions,
    dice: str,
    budget: Budget | None,
    seed: int | None,
    scale: Scale,
    encoding: str | None,
    defaults: DefaultRules,
) -> None:
    """Play a game at the terminal, with hint and undo.

    The game is saved to FILE after every action, and goes on from FILE if that exists. If FILE holds a position, or
    --record, --at or --after picks one in it, FILE stays as it is and the game is saved to a new file.
    """
    budget, manual = budget or Budget(0.5), dice == "manual"
    seed = random.getrandbits(60) if seed is None else seed
    source = None
    if file and file != "-" and (place.needs_record or (place.is_given and _holds_something(file))):
        source, file = file, None
    if file == "-" or (file and file.lower().endswith(COMPRESSED_SUFFIXES)):
        raise click.UsageError("the game is saved after every action, so FILE must be a plain file")
    with GameFile(file) as saved:
        checked = saved.read(Inputs((saved.path,), defaults, encoding))
        if checked and not saved.is_position:
            draft = GameEditor(checked)
        elif place.is_given:
            inputs = Inputs((source,), defaults, encoding) if source else Inputs((), _with_seats(defaults, specs))
            start = _chosen(inputs, place)
            draft = new_game(start, specs, level, manual=manual, own_seat=start.game.turn(start.state).seat or 0)
        else:
            game = require_game(_with_seats(defaults, specs))
            start = (
                StartPosition(game, checked.state, checked.header.values["FEN"])
                if checked
                else StartPosition(game, game.start())
            )
            draft = new_game(start, specs, level, manual=manual)
        seated = take_seats(draft, specs, level)
        check_players(seated, draft.game)
        with Roster(budget) as roster, BackgroundCompiler(draft.game) as warming:
            opponents = Opponents(seated, roster, warming, seed, draft.validated().header.values.get("FEN"))
            try:
                GamePrompt(draft, saved, opponents, budget, scale, manual_dice=manual).run(seed)
            except (Forfeit, Illegal) as fault:
                raise CommandError(f"the bot failed: {fault}. The game so far is in {saved.path}") from None
            except KeyboardInterrupt:
                _say_saved(saved.path)
                raise
    _say_saved(saved.path, is_over=draft.validated().decided)


def _say_saved(path: str, *, is_over: bool = False) -> None:
    next_step = "To learn from it: kifu annotate" if is_over else "To go on: kifu play"
    terminal.write_err(printable(f"\nThe game is in {path}. {next_step} {shlex.quote(path)}\n"))


def _holds_something(path: str) -> bool:
    return os.path.exists(path) and os.path.getsize(path) > 0


def _with_seats(defaults: DefaultRules, specs: Sequence[PlayerSpec]) -> DefaultRules:
    if len(specs) > 2 and SEATS not in defaults.options:
        return defaults._replace(options={**defaults.options, SEATS: str(len(specs))})
    return defaults


def _chosen(inputs: Inputs, place: PositionOptions) -> StartPosition:
    if place.needs_record and not inputs.files:
        raise click.UsageError("--record and --at need a FILE to take the record from")
    found = list(islice(start_positions(inputs, place, reads_pipe=False), 2))
    if inputs.status:
        raise click.exceptions.Exit(inputs.status)
    if not found:
        raise CommandError(f"there is no position to start from in {inputs.files[0]}")
    if len(found) > 1:
        raise CommandError(f"{inputs.files[0]} holds several records; choose one with --record N")
    if found[0].game.outcome(found[0].state):
        raise CommandError("the game is over in that position; choose an earlier one, as with --at N")
    return found[0]
