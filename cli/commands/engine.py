"""`kifu engine`: plays for another program, over UGI or the JSON protocol."""

import threading

import click

from kifu.cli import terminal
from kifu.cli.arguments.engine_options import budget_options, spec_type
from kifu.cli.arguments.options import require_game, rule_options, seed_option
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.matches.engine_loader import load_engine
from kifu.cli.matches.json_engine import JsonEngine, input_lines
from kifu.cli.matches.specs import BUILT_IN_KINDS, PlayerSpec, supports_ugi
from kifu.cli.matches.ugi_engine import UgiEngine
from kifu.core.engine.searcher import Budget
from kifu.core.games.registry import BUILT_IN_GAMES, make_game
from kifu.core.languages import ENGLISH, set_process_language
from kifu.core.messages import N_, _
from kifu.notation.validate.header import DefaultRules


@click.command(
    "engine",
    cls=KifuCommand,
    help=N_(
        "Act as the engine for another program.\n\n"
        "SPEC is random, greedy, search or search:level=N, where N is from 1 to 8. The default is search."
    ),
    epilog="""
        printf 'position startpos moves K@e1\\ngo movetime 100\\n' | kifu engine
        echo '{"game": "Igel", "moves": ["@a1"]}' | kifu engine greedy --protocol json
        kifu tournament -p 'ugi:kifu engine' -p greedy --games 10
    """,
)
@click.argument("spec", type=spec_type(BUILT_IN_KINDS), default="search")
@click.option(
    "--protocol",
    type=click.Choice(["ugi", "json"], case_sensitive=False),
    default="ugi",
    help=N_("Speak this protocol. UGI is for games with 2 seats and no dice, and JSON for any. The default is ugi."),
)
@budget_options(N_("By default, the other program sets the limit."))
@seed_option
@rule_options
def command(spec: PlayerSpec, protocol: str, budget: Budget | None, seed: int, defaults: DefaultRules) -> None:
    if spec.clock:
        raise click.UsageError(_("The runner keeps the clock, so the engine takes no tc."))
    game = require_game(defaults)
    if protocol == "ugi" and not supports_ugi(type(game), game.seats):
        raise click.UsageError(_("UGI has no dice and only 2 seats, so {game} needs --protocol json.", game=game.name))
    set_process_language(ENGLISH)  # From here on, the reader is a program.
    output_lock = threading.Lock()  # The search thread writes too.

    def send(line: str) -> None:
        with output_lock:
            terminal.write_out(line + "\n")

    if protocol == "json":
        # This protocol has no handshake, so every game that may be asked for is loaded before the first line is read.
        if spec.kind != "random":
            for possible in [game] if defaults.game else [make_game(game_class, {}) for game_class in BUILT_IN_GAMES]:
                load_engine(possible)
        json_engine = JsonEngine(spec, defaults, budget, seed)
        for line in input_lines():
            send(json_engine.answer(line))
        return
    ugi_engine = UgiEngine(spec, game, budget, seed, send)
    input_ended = False
    try:
        input_ended = all(map(ugi_engine.handle_line, input_lines()))
    finally:
        # At the end of piped input a search may finish. After `quit` or Ctrl-C it may not.
        ugi_engine.close(at_once=not input_ended)
