import click

from kifu.cli.arguments.flags import json_option, reads_records
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.arguments.starts import Place, chooses_place, starts
from kifu.cli.arguments.usage import Examples
from kifu.cli.console import terminal
from kifu.core.perft import perft
from kifu.notation.referee.snapshot import snapshot
from kifu.notation.write.json_lines import dump


@click.command(
    "moves",
    cls=Examples,
    epilog="""
        kifu moves --after "K@e1 K@d8"
        kifu moves --game Urigel --set Seats=3
        kifu moves --record 2 --at 10 club.kifu
        kifu moves --game Territorial --perft 3
    """,
)
@chooses_place
@click.option("--perft", "depth", type=click.IntRange(min=0), metavar="N", help="Count the sequences of N actions.")
@json_option
@reads_records
def command(inputs: Inputs, place: Place, depth: int | None, as_json: bool) -> None:
    """List the legal actions after a record, in a position, or from the start of a game.

    With --game, --set, --fen or --after, standard input is read only if it is named, as -.
    """
    gap = ""
    for start in starts(inputs, place):
        game, state = start.game, start.state
        if depth is not None:
            count = perft(game, state, depth)
            terminal.show(f"{dump({'depth': depth, 'perft': count}) if as_json else count}\n")
        elif as_json:
            legal = [str(action) for action in game.legal(state)]
            terminal.show(dump({"game": game.name, "state": snapshot(game, state), "legal": legal}) + "\n")
        else:
            terminal.show(gap + "".join(f"{action}\n" for action in game.legal(state)))
            gap = "\n"
