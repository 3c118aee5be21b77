"""The first screen: a game to start, the other screens, and the games in the folder."""

import time
from itertools import islice
from typing import NamedTuple

from flask import Blueprint, request

from kifu.cli.files.folders import unreadable_message
from kifu.cli.render.text import captions
from kifu.cli.render.text.captions import seat_names
from kifu.cli.server.folder import FileEntry, validate_text
from kifu.cli.server.lessons import LESSONS
from kifu.cli.server.play import display_names
from kifu.cli.server.positions import thumbnail
from kifu.cli.server.screens import render_page, services
from kifu.core.game import AnyGame
from kifu.core.games.registry import loaded_games, make_game
from kifu.core.games.rulebook import rulebook_for
from kifu.core.messages import N_, _, printable, render
from kifu.notation.validate.game import ValidatedGame

blueprint = Blueprint("home", __name__)

_GAMES_PER_PAGE = 20
_SUMMARIES = {
    "Territorial": N_("Place your chess pieces to win the most territory."),
    "ChessNim": N_("Place chess pieces until no free square is left."),
    "CheGo": N_("Control squares and capture with chess pieces."),
    "Igel": N_("Race your hedgehogs, and climb on the others."),
    "Urigel": N_("The hedgehog race, with powers sold at auction."),
}


class Link(NamedTuple):
    """A card that leads to another screen."""

    endpoint: str
    title: str
    summary: str
    icon: str  # the id of a shape in sprites.svg


_LINKS = (
    Link("score.page", N_("Score a real board"), N_("Tap in a finished board of Territorial, and see who won."), "Q"),
    Link("learn.territorial", LESSONS["territorial"].title, N_("Learn the game in 8 short steps."), "K"),
    Link("learn.urigel", LESSONS["urigel"].title, N_("Learn the race and its auctions in 10 steps."), "hedgehog"),
    Link("review.choose", N_("Review a game"), N_("See the three decisions that mattered most."), "B"),
    Link("puzzles.page", N_("Puzzles"), N_("Find the only move that wins an ending."), "N"),
    Link("event.page", N_("Run an event"), N_("Pair the rounds, enter results and show the standings."), "R"),
)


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
    can_review: bool = False


@blueprint.get("/")
def first_screen() -> str:
    files, start = services().folder.files(), max(0, request.args.get("from", 0, type=int))
    end = start + _GAMES_PER_PAGE
    return render_page(
        "home.html",
        games=game_cards(),
        links=_LINKS,
        saved=[describe_file(entry) for entry in files[start:end]],
        older=end if end < len(files) else None,
        folder=printable(str(services().folder.root)),
    )


def game_cards() -> list[GameCard]:
    return [_describe_game(make_game(game, {}, game.seat_counts[0])) for game in loaded_games()]


def _describe_game(game: AnyGame) -> GameCard:
    rulebook = rulebook_for(game)
    summary = _(_SUMMARIES.get(game.name, N_("This game comes from a plug-in.")))
    return GameCard(game.name, render(rulebook.title), summary, thumbnail(game, rulebook.example.state))


def describe_file(entry: FileEntry) -> SavedGame:
    row = SavedGame(entry.name, time.strftime("%Y-%m-%d %H:%M", time.localtime(entry.modified)), entry.name, "")
    try:
        texts = list(islice(services().folder.game_texts(entry.name), 2))
    except OSError as error:
        return row._replace(status=printable(unreadable_message(entry.name, error)))
    if not texts:
        return row._replace(status=_("This file holds no game."))
    if len(texts) > 1:
        return row._replace(status=_("This file holds several games."), can_review=True)
    validated = validate_text(texts[0])
    if not validated.valid:
        return row._replace(status=_("This record has an error. To see it, run kifu validate."))
    return row._replace(
        title=game_title(validated),
        status=validated.result if validated.decided else _("In progress"),
        can_open=True,
        is_over=validated.decided,
        can_review=bool(validated.replay.actions),
    )


def game_title(validated: ValidatedGame) -> str:
    if not (validated.valid and validated.game):
        return _("An invalid record")
    names = seat_names(validated.game, display_names(validated.header.players))
    return _("{game}: {players}", game=validated.game.name, players=captions.join_opponents(names))
