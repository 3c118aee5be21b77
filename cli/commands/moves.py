"""`kifu moves`: lists the legal actions in a position, or counts sequences of them."""

import click

from kifu.cli import terminal
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.arguments.options import input_options, json_option
from kifu.cli.arguments.positions import PositionOptions, position_options, start_positions
from kifu.cli.arguments.usage import KifuCommand
from kifu.core.game import perft
from kifu.core.messages import N_
from kifu.notation.write.formats import dump_json
from kifu.notation.write.json_values import state_as_json


@click.command(
    "moves",
    cls=KifuCommand,
    help=N_(
        "List the legal actions in a position.\n\n"
        "The position is the end of each record, or else the start of a game. "
        "With --game, --set, --fen or --after, standard input is read only if it is named, as -."
    ),
    epilog="""
        kifu moves --after "K@e1 K@d8"
        kifu moves --game Urigel --set Seats=3
        kifu moves --record 2 --at 10 club.kifu
        kifu moves --game Territorial --perft 3
    """,
)
@position_options
@click.option(
    "--perft",
    "depth",
    type=click.IntRange(min=0),
    metavar="N",
    help=N_("Count the legal sequences of N actions, to test a move generator."),
)
@json_option
@input_options
def command(inputs: Inputs, place: PositionOptions, depth: int | None, as_json: bool) -> None:
    separator = ""
    for start in start_positions(inputs, place):
        game, state = start.game, start.state
        if depth is not None:
            count = perft(game, state, depth)
            terminal.write_out(f"{dump_json({'depth': depth, 'perft': count}) if as_json else count}\n")
        elif as_json:
            legal = [str(action) for action in game.legal(state)]
            terminal.write_out(
                dump_json({"game": game.name, "state": state_as_json(game, state), "legal": legal}) + "\n"
            )
        else:
            terminal.write_out(separator + "".join(f"{action}\n" for action in game.legal(state)))
            separator = "\n"
