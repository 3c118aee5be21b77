"""The first screen: a game to start, the other screens, and the games in the folder."""

import time
from itertools import islice
from typing import NamedTuple

from flask import Blueprint, request

from kifu.cli.render.text import captions
from kifu.cli.server.folder import FileEntry
from kifu.cli.server.play import display_names
from kifu.cli.server.positions import seat_names, thumbnail
from kifu.cli.server.screens import Screen, render_page, services
from kifu.core.game import AnyGame
from kifu.core.games.registry import loaded_games, make_game
from kifu.core.games.rulebook import rulebook_for
from kifu.core.messages import N_, _, printable, render

blueprint = Blueprint("home", __name__)
screen = Screen(blueprint)

_GAMES_PER_PAGE = 20
_SUMMARIES = {
    "Territorial": N_("Place your chess pieces to win the most territory."),
    "ChessNim": N_("Place chess pieces until no free square is left."),
    "CheGo": N_("Control squares and capture with chess pieces."),
    "Igel": N_("Race your hedgehogs, and climb on the others."),
    "Urigel": N_("The hedgehog race, with powers sold at auction."),
}


class GameCard(NamedTuple):
    name: str
    title: str
    summary: str
    picture: str  # SVG


class SavedGame(NamedTuple):
    """A row in the list of files."""

    name: str
    time: str
    title: str
    status: str
    can_open: bool = False
    is_over: bool = False
    has_moves: bool = False


@blueprint.get("/")
def first_screen() -> str:
    files, start = services().folder.files(), max(0, request.args.get("from", 0, type=int))
    end = start + _GAMES_PER_PAGE
    return render_page(
        "home.html",
        games=[_describe_game(make_game(game, {}, game.seat_counts[0])) for game in loaded_games()],
        screens=services().screens,
        saved=[_describe_file(entry) for entry in files[start:end]],
        older=end if end < len(files) else None,
        folder=printable(str(services().folder.root)),
    )


def _describe_game(game: AnyGame) -> GameCard:
    rulebook = rulebook_for(game)
    summary = _(_SUMMARIES.get(game.name, N_("This game comes from a plug-in.")))
    return GameCard(game.name, render(rulebook.title), summary, thumbnail(game, rulebook.example.state))


def _describe_file(entry: FileEntry) -> SavedGame:
    row = SavedGame(entry.name, time.strftime("%Y-%m-%d %H:%M", time.localtime(entry.modified)), entry.name, "")
    try:
        records = list(islice(services().folder.read_games(entry.name), 2))
    except OSError:
        return row._replace(status=_("This file cannot be read."))
    if len(records) != 1:
        return row._replace(status=_("This file holds several games.") if records else _("This file holds no game."))
    validated = records[0]
    if not (validated.valid and validated.game):
        return row._replace(status=_("This record has an error. To see it, run kifu validate."))
    names = seat_names(validated.game, display_names(validated.header.players))
    status = validated.result if validated.decided else _("In progress")
    title = _("{game}: {players}", game=validated.game.name, players=captions.join_opponents(names))
    has_moves = bool(validated.replay.actions)
    return row._replace(title=title, status=status, can_open=True, is_over=validated.decided, has_moves=has_moves)
