"""The event in the folder: its pairings, standings and bracket, where the organiser enters results and pairs rounds.

The files have the last word, so every request reads them again. A change is refused if what the browser showed is no
longer true. A round is paired twice: once to show its notes, and again to save it when the organiser has agreed.
"""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from importlib.resources import files
from typing import Any, Literal

from flask import Blueprint, Response, abort, request, url_for
from werkzeug.exceptions import NotFound

from kifu.cli.errors import CommandError
from kifu.cli.events.games import EventReader
from kifu.cli.events.knockout import KnockoutOptions, pair_knockout_round
from kifu.cli.events.notices import Notice
from kifu.cli.events.pairing import BlankSheets, pair_round_robin, pair_swiss_round
from kifu.cli.events.result_entry import GAME_HAS_CHANGED, enter_players, enter_result
from kifu.cli.events.round_files import add_sheet, next_file_names, write_round_file
from kifu.cli.events.swiss import RESULTS_MISSING, Changes
from kifu.cli.files.folders import WORKBOOK_SUFFIXES
from kifu.cli.files.workbook import changing_spreadsheet
from kifu.cli.render.text import captions
from kifu.cli.render.workbook import result_choices
from kifu.cli.server.event_folder import (
    ALL_GAMES,
    ALL_ROUNDS,
    SEVERAL_FILES,
    SUFFIXES,
    TEXT_FILES,
    Event,
    find_events,
    folder_stamp,
    read_event,
)
from kifu.cli.server.event_view import EventView, format_notice, game_state
from kifu.cli.server.home import game_cards
from kifu.cli.server.screens import body_field, render_page, require_type, services
from kifu.core.events.round_robin import Pairing
from kifu.core.games.registry import loaded_games
from kifu.core.languages import using_language
from kifu.core.messages import N_, ListOf, Text, _, printable, quoted, render
from kifu.notation.parse.player_list import Entrant, read_player_list
from kifu.notation.split.spreadsheet import SpreadsheetError
from kifu.notation.syntax.tags import ADVANCES, FINISHING_ORDER, SEATS
from kifu.notation.validate.game import NO_DEFAULTS
from kifu.notation.validate.header import DefaultRules

_PRINTED_PAGES = files("kifu.cli.render.html") / "web"  # The standings and the bracket are drawn as they are there.
blueprint = Blueprint("event", __name__, template_folder=str(_PRINTED_PAGES))

_SCRIPT_MESSAGES = {
    "close": N_("Close"),
    "notDone": N_("Nothing was changed"),
    "confirm": N_("Save these pairings?"),
    "save": N_("Save the pairings"),
}
_MAX_PLAYERS, _MAX_ROUND_ROBIN_PLAYERS = 1000, 100  # more would keep the browser waiting for minutes
_MAX_NAMES_SHOWN = 5
_writing = threading.Lock()  # Two tabs take turns, and the second then sees what the first has done.


@blueprint.get("/event")
def page() -> str:
    folder = services().folder
    stamp, found = folder_stamp(folder), find_events(folder)
    key = request.args.get("event") or found.only_event
    values: dict[str, Any] = {"stamp": stamp, "found": found, "format_notice": format_notice}
    if key not in found.files or "new" in request.args:
        return render_page(
            "event_start.html",
            _SCRIPT_MESSAGES,
            choices={choice: _event_label(choice, names) for choice, names in found.files.items()},
            is_gone=bool(request.args.get("event")) and key not in found.files,
            games=game_cards(),
            **values,
        )
    event = read_event(folder, key, found.files[key])
    view = EventView(event)
    return render_page(
        "event.html",
        _SCRIPT_MESSAGES,
        event=event,
        view=view,
        shown=view.round_to_show(request.args.get("round")),
        is_wall="wall" in request.args,
        source=_("This event is kept in {files}.", files=_first_few(found.files[key])),
        left_out=_describe_left_out(found.outside(key)),
        all_games=ALL_GAMES if key != ALL_GAMES and ALL_GAMES in found.files else None,
        **values,
    )


def _describe_left_out(names: Sequence[str]) -> str:
    text = N_(
        "The games in {files} are not counted here. "
        "kifu standings and kifu pair count them too, if you give them the whole folder."
    )
    return printable(_(text, files=_first_few(names))) if names else ""


def _first_few(names: Sequence[str]) -> ListOf:
    return ListOf(names if len(names) <= _MAX_NAMES_SHOWN else [*names[:_MAX_NAMES_SHOWN], "…"])


def _event_label(key: str, names: Sequence[str]) -> str:
    if key == ALL_GAMES:
        return _("All games in the folder, with or without a Round")
    if key == ALL_ROUNDS:
        return _("All these files as one event")
    return _("The rounds in {files}", files=ListOf(names)) if key == TEXT_FILES else key


@blueprint.get("/event/bracket.css")
def bracket_style() -> Response:
    return Response((_PRINTED_PAGES / "bracket.css").read_bytes(), mimetype="text/css")


@blueprint.get("/api/event/stamp")
def stamp() -> dict[str, str]:
    return {"stamp": folder_stamp(services().folder)}


@blueprint.post("/api/event/result")
def change_game() -> dict[str, str]:
    """Enters the result with the number `choice`, or takes it back for -1, or writes `seats` under `tag`."""
    place, state, tag = body_field("place", str), body_field("state", str), body_field("tag", str, "")
    with _changing_files():
        event = _requested_event()
        games = EventReader(lambda _notice: None).read(event.games(), needs_names=True)
        game = next((game for game in games if game.place == place and game_state(game) == state), None)
        if not game:
            raise CommandError(_(GAME_HAS_CHANGED, place=place))
        record = next(found for found in event.records if (found.file, found.validated.line) == (game.file, game.line))
        file = services().folder.path(record.name, SUFFIXES) + game.file.removeprefix(record.name)
        players = record.validated.header.players
        if tag:
            seats = [require_type(seat, int) for seat in body_field("seats", list)]
            if tag not in (ADVANCES, FINISHING_ORDER) or not set(seats) <= set(range(len(players))):
                abort(400)
            enter_players(file, game.line, tag, seats, players=players)
        else:
            enter_result(file, game.line, _chosen_result(record.name, players), players=players)
    return {}


def _chosen_result(file_name: str, players: Sequence[str | None]) -> str:
    names = [name or "" for name in players]
    # A text file in plain ASCII has no byte order mark, so Excel would garble words in another script.
    stays_ascii = not file_name.lower().endswith(WORKBOOK_SUFFIXES) and all(map(str.isascii, names))
    with using_language("en") if stays_ascii else nullcontext():
        choices = {-1: "", **dict(enumerate(result_choices(names)))}
    if (choice := body_field("choice", int)) not in choices:
        abort(400)
    return choices[choice]


@blueprint.post("/api/event/pair")
def pair_next_round() -> dict[str, object]:
    with _changing_files():
        key, folder = body_field("event", str), services().folder
        if key in SEVERAL_FILES:
            games = list(EventReader(lambda _notice: None).read(_requested_event().games(), needs_names=False))
            name = next(name for name in next_file_names(games) if not os.path.lexists(folder.root / name))
            path = folder.path(name, SUFFIXES, must_exist=False)
        else:
            name, path = key, folder.path(key, WORKBOOK_SUFFIXES)
        # The event is read while the file is guarded, so that a change from now on is noticed when it is saved.
        with changing_spreadsheet(path) as file:
            event = _requested_event()
            if event.revision != body_field("revision", str) or (file.exists and name != key):
                raise CommandError(
                    _("The event has changed in the meantime, so no round was paired. Look at it again.")
                )
            entrants, notes = _typed_entrants()
            sheets = _pair(event, entrants, notes)
            if body_field("save", bool, False):
                if name == key:
                    add_sheet(file, list(sheets.as_rows()))
                else:
                    write_round_file(file, sheets)
    return _describe(sheets, notes, name, key)


def _pair(event: Event, entrants: Sequence[Entrant], notes: list[Text]) -> BlankSheets:
    """Pairs the round that the request asks for. Raises CommandError, with a line for each problem."""
    # Where each round has its own file, a file that cannot be read may be a round.
    severity: Literal["error", "warning"] = "error" if event.key in SEVERAL_FILES else "warning"
    notices = [
        *event.problems,
        *(notice._replace(severity=severity) for notice in find_events(services().folder).warnings),
    ]
    changes = Changes(*([require_type(name, str) for name in body_field(field, list, [])] for field in Changes._fields))
    try:
        if body_field("system", str) == "knockout":
            top = body_field("top", int) if request.get_json().get("top") is not None and not entrants else None
            if top is not None and top < 2:
                raise CommandError(_("A knockout needs at least two players."))
            options = KnockoutOptions(top, body_field("third_place", bool, False) or None, changes.withdraw)
            sheets = pair_knockout_round(event.games(), entrants, options, NO_DEFAULTS, notices.append)
        else:
            sheets = pair_swiss_round(event.games(), (), changes, NO_DEFAULTS, notices.append)
        if any(notice.severity == "error" for notice in notices):
            raise CommandError(_(RESULTS_MISSING))
    except CommandError as error:
        lines = [render(error.message), *(format_notice(notice) for notice in notices if notice.severity == "error")]
        raise _Refusal(lines) from None
    notes += map(format_notice, notices)
    return sheets


@blueprint.post("/api/event/start")
def start_event() -> dict[str, object]:
    """Pairs the first round, or all of a round robin, in a new workbook."""
    title, system = " ".join(body_field("title", str, "").split()), body_field("system", str)
    game_class = {game.name: game for game in loaded_games()}.get(body_field("game", str))
    if not game_class:
        abort(400)
    rules = DefaultRules(game_class, {SEATS: str(body_field("seats", int, 2))})
    entrants, notes = _typed_entrants()
    if len(entrants) < 2:
        raise CommandError(_("Type at least two names, one on each line."))
    limit = _MAX_ROUND_ROBIN_PLAYERS if system == "round-robin" else _MAX_PLAYERS
    if len(entrants) > limit:
        raise CommandError(_("The browser takes up to {limit:,} players for this. Use kifu pair.", limit=limit))
    notices: list[Notice] = []
    if system == "round-robin":
        sheets = pair_round_robin(entrants, rules, event=title)
    elif system == "knockout":
        options = KnockoutOptions(third_place=body_field("third_place", bool, False))
        sheets = pair_knockout_round((), entrants, options, rules, notices.append, event=title)
    else:
        sheets = pair_swiss_round((), entrants, Changes(), rules, notices.append, event=title)
    notes += map(format_notice, notices)
    with _changing_files():
        name = _workbook_name(title)
        with changing_spreadsheet(services().folder.path(name, WORKBOOK_SUFFIXES, must_exist=False)) as file:
            if file.exists:
                raise CommandError(_("{path} exists already. Give the event another name.", path=name))
            if body_field("save", bool, False):
                add_sheet(file, list(sheets.as_rows()))
    return _describe(sheets, notes, name, name)


def _workbook_name(title: str) -> str:
    """Returns a file name made of the letters and digits of the event's name."""
    words = "".join(character if character.isalnum() else " " for character in title[:60]).split()
    with suppress(NotFound):
        services().folder.path(name := "-".join(words) + ".xlsx", WORKBOOK_SUFFIXES, must_exist=False)
        return name
    return "event.xlsx"


def _typed_entrants() -> tuple[Sequence[Entrant], list[Text]]:
    """Returns the players in the request's `names`, and notes on how the list was read."""
    text = body_field("names", str, "")
    if not text.strip():
        return (), []
    try:
        entries = read_player_list(text)
    except SpreadsheetError as error:
        raise CommandError(str(error)) from None
    if entries.errors:
        raise _Refusal([f"{quoted(row.text.strip())}: {render(finding.message)}" for row, finding in entries.errors])
    # The field asks for one name on each line, so that needs no note.
    is_plain = len(entries.entrants) == sum(bool(line.strip()) for line in text.splitlines())
    return entries.entrants, [] if is_plain else list(entries.notes)


def _describe(sheets: BlankSheets, notes: Sequence[Text], file_name: str, key: str) -> dict[str, object]:
    lines = [*sheets.summary, _("The pairings go into {path}.", path=file_name)]
    if sheets.seeding and isinstance(sheets.pairings[0].round, int):  # a Swiss, whose summary names no players
        lines += [_describe_table(pairing) for pairing in sheets.pairings if pairing.board]
    return {
        "notes": [printable(render(note)) for note in (*notes, *sheets.notes)],
        "summary": [printable(render(line)) for line in lines],
        "url": url_for("event.page", event=key),
    }


def _describe_table(pairing: Pairing) -> str:
    if pairing.termination:
        return _("{name} has a bye.", name=pairing.players[0])
    return f"{pairing.board}. {captions.join_opponents(pairing.players)}"


def _requested_event() -> Event:
    key, folder = body_field("event", str), services().folder
    if not (names := find_events(folder).files.get(key)):
        abort(404, _("That event is no longer in the folder."))
    return read_event(folder, key, names)


class _Refusal(Exception):
    """A refusal with several reasons, each of which is shown on a line of its own."""


@blueprint.errorhandler(_Refusal)
def _show_refusal(refusal: _Refusal) -> tuple[dict[str, str], int]:
    return {"error": "\n".join(map(printable, refusal.args[0]))}, 409


@contextmanager
def _changing_files() -> Iterator[None]:
    """Lets one request at a time change the folder. Its errors name the files without the folder's path."""
    with _writing:
        try:
            yield
        except CommandError as error:
            raise CommandError(render(error.message).replace(os.path.join(services().folder.root, ""), "")) from None
