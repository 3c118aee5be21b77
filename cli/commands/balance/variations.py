"""The sets of rules that `--vary` asks for."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import click

from kifu.cli.arguments.flags import require_game
from kifu.core.game import AnyGame
from kifu.core.games.registry import find_game
from kifu.core.wording import safe
from kifu.notation.referee.header import Defaults
from kifu.notation.referee.settings import read_setting
from kifu.notation.syntax.folding import plain

GAME = "Game"


class Variation(NamedTuple):
    name: str
    values: tuple[str, ...]


def read_variation(text: str) -> Variation:
    name, _, values = plain(text).partition("=")
    if name.strip().lower() == GAME.lower():
        settings = [(GAME, find_game(value).name) for value in values.split(",")]
    else:
        settings = [read_setting(f"{name}={value}") for value in values.split(",")]
    return Variation(settings[0][0], tuple(dict.fromkeys(value for _, value in settings)))


def combinations(defaults: Defaults, vary: Sequence[Variation]) -> Iterator[tuple[AnyGame, dict[str, str]]]:
    """Each game, with the settings that were asked for."""
    varied = [variation.name for variation in vary]
    given = [*varied, *defaults.options]
    if len(set(given)) < len(given):
        raise click.UsageError("an option is given twice; list all its values in one --vary")
    if defaults.game and GAME in varied:
        raise click.UsageError("the game is given twice; leave out --game, and list every game in --vary Game=")
    if GAME not in varied:
        require_game(defaults)
    for values in product(*(variation.values for variation in vary)):
        settings = {**defaults.options, **dict(zip(varied, values, strict=True))}
        yield _game(defaults, settings), settings


def _game(defaults: Defaults, settings: dict[str, str]) -> AnyGame:
    options = dict(settings)
    if GAME not in options:
        return require_game(defaults._replace(options=options), "--vary")
    kind = find_game(options.pop(GAME))
    try:
        return require_game(Defaults(kind, options))
    except click.BadParameter as error:
        fault = f"--set and --vary must suit every game that is compared, and do not suit {kind.name}. {error.message}"
        raise click.UsageError(safe(fault)) from None
