"""`kifu rules`: explains a game, under the options that are set."""

import sys

import click

from kifu.cli import terminal
from kifu.cli.arguments.options import ParsedType, require_game, rule_options
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.render.text.rules import format_rules_text, wrap
from kifu.cli.render.text.style import Styler
from kifu.core.game import AnyGame
from kifu.core.games.registry import BUILT_IN_GAMES, find_game, loaded_games
from kifu.core.messages import N_, ListOf, _
from kifu.notation.validate.header import DefaultRules


@click.command(
    "rules",
    cls=KifuCommand,
    help=N_(
        "Explain a game, with an example and its options.\n\n"
        "GAME is Territorial, Urigel, Igel, ChessNim, CheGo, or a plug-in's game. The default is Territorial. "
        "The text and the example follow --set."
    ),
    epilog="""
        kifu rules
        kifu rules Urigel
        kifu rules Territorial --set KingRule=corner --set Komi=2.5
    """,
)
@click.argument(
    "named_game",
    metavar="[GAME]",
    required=False,
    type=ParsedType("name", find_game, tuple(game_class.name for game_class in BUILT_IN_GAMES)),
)
@rule_options
def command(named_game: type[AnyGame] | None, defaults: DefaultRules) -> None:
    if named_game and defaults.game not in (None, named_game):
        raise click.UsageError(_("GAME and --game name different games. Give only one of them."))
    game_class = named_game or defaults.game
    game = require_game(defaults._replace(game=game_class))
    text = format_rules_text(game, Styler(sys.stdout))
    if not game_class:
        others = [other.name for other in loaded_games() if other.name != game.name]
        hint = _("The other games are {games}. Try kifu rules {game}.", games=ListOf(others), game=others[0])
        text += wrap(hint)
    terminal.write_paged(text)
