import threading

import click

from kifu.cli import terminal
from kifu.cli.arguments.engine_options import spec_type, takes_budget
from kifu.cli.arguments.options import chooses_rules, require_game, seed_option
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.matches.built_in import load_engine
from kifu.cli.matches.json_engine import JsonEngine, input_lines
from kifu.cli.matches.specs import BUILT_IN, PlayerSpec, speaks_ugi
from kifu.cli.matches.ugi_engine import UgiEngine
from kifu.core.engine.searcher import Budget
from kifu.core.games.registry import BUILT_IN_GAMES, make_game
from kifu.notation.validate.header import DefaultRules


@click.command(
    "engine",
    cls=KifuCommand,
    epilog="""
        printf 'position startpos moves K@e1\\ngo movetime 100\\n' | kifu engine
        echo '{"game": "Igel", "moves": ["@a1"]}' | kifu engine greedy --protocol json
        kifu tournament -p 'ugi:kifu engine' -p greedy --games 10
    """,
)
@click.argument("spec", type=spec_type(BUILT_IN), default="search")
@click.option("--protocol", type=click.Choice(["ugi", "json"], case_sensitive=False), default="ugi", show_default=True)
@takes_budget("what the runner asks for")
@seed_option
@chooses_rules
def command(spec: PlayerSpec, protocol: str, budget: Budget | None, seed: int, defaults: DefaultRules) -> None:
    """Be the engine for another program. SPEC is random, greedy, search or search:level=N."""
    if spec.clock:
        raise click.UsageError("the runner keeps the clock, so the engine takes no tc")
    game, speaking = require_game(defaults), threading.Lock()

    def say(line: str) -> None:
        with speaking:
            terminal.write_out(line + "\n")

    if protocol == "json":
        # This protocol has no handshake, so whatever game is asked for must be loaded before the first line is read.
        for each in [game] if defaults.game else [make_game(kind, {}) for kind in BUILT_IN_GAMES]:
            if spec.kind != "random":
                load_engine(each)
        answering = JsonEngine(spec, defaults, budget, seed)
        for line in input_lines():
            say(answering.answer(line))
        return
    if not speaks_ugi(type(game), game.seats):
        raise click.UsageError(f"UGI has no dice and two seats, so {game.name} needs --protocol json")
    engine, at_once = UgiEngine(spec, game, budget, seed, say), True
    try:
        at_once = not all(map(engine.obey, input_lines()))
    finally:
        engine.close(at_once=at_once)
