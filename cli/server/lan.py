"""Guests at the table, with --lan: the host's invitation, and the page on which a guest takes a seat.

safety.py keeps the secrets, and decides which routes a guest may use.
"""

import segno
from flask import Blueprint, Response, abort, g, jsonify, make_response, request, url_for

from kifu.cli.server.play import player_names
from kifu.cli.server.positions import Json
from kifu.cli.server.safety import HIDDEN_REASON, HOST, identity
from kifu.cli.server.screens import body_field, render_page, services
from kifu.core.messages import N_, _

blueprint = Blueprint("lan", __name__)


@blueprint.before_request
def _require_lan() -> None:
    if not services().access.lan_addresses:
        abort(404)


@blueprint.app_context_processor
def _template_values() -> Json:
    return {"lan_addresses": services().access.lan_addresses}


@blueprint.after_app_request
def _hide_file_errors(response: Response) -> Response:
    """Replaces the error about a game's file for a guest, because it may name a path or quote the file."""
    if g.get("identity", HOST).is_host or response.status_code not in (404, 409):
        return response
    text = _(HIDDEN_REASON)
    if request.path.startswith("/api/"):
        return make_response(jsonify(error=text), response.status_code)
    return Response(text, response.status_code, mimetype="text/plain")


def _seats_json(name: str) -> list[Json]:
    """Describes the seats that people play."""
    game = services().games.open(name)
    names = player_names(game)
    is_taken = services().access.is_taken
    return [
        {"seat": seat, "name": player, "taken": is_taken(name, seat)}
        for seat, player in enumerate(names)
        if game.is_person(seat)
    ]


# The host


@blueprint.post("/api/games/<name>/invitation")
def invite(name: str) -> Json:
    """Returns the `seats`, and the `link` and QR `code` for one `address` of this machine."""
    access, seats = services().access, _seats_json(name)
    address = body_field("address", str, access.lan_addresses[0])
    if address not in access.lan_addresses:
        abort(400)
    path = url_for(".join_page", name=name, token=access.invitation(name))
    link = f"http://{address}:{request.environ['SERVER_PORT']}{path}"
    return {"seats": seats, "link": link, "code": segno.make_qr(link).svg_inline(omitsize=True, light="#fff")}


@blueprint.post("/api/games/<name>/free-seat")
def free_seat(name: str) -> Json:
    services().access.free_seat(name, body_field("seat", int))
    return {}


# A guest


@blueprint.get("/join/<name>")
def join_page(name: str) -> str:
    data = {"api": url_for(".list_seats", name=name), "game": url_for("play.game_page", name=name)}
    game = services().games.open(name).session.game
    return render_page("join.html", {"taken": N_("{player} (taken)")}, data, game=game)


@blueprint.get("/api/games/<name>/seats")
def list_seats(name: str) -> Json:
    """Returns the `seats`, and whether this browser `may_play` already."""
    return {"seats": _seats_json(name), "may_play": not identity().is_invited}


@blueprint.post("/api/games/<name>/seats")
def take_seat(name: str) -> Json:
    """Gives the `seat` to a guest who has none. Answers like `list_seats`, with a `refusal` if the seat is taken."""
    seat = body_field("seat", int)
    if not identity().is_invited or seat not in (entry["seat"] for entry in _seats_json(name)):
        abort(400)
    if services().access.take_seat(name, seat):
        return list_seats(name) | {"may_play": True}
    return list_seats(name) | {"refusal": _("Somebody else has taken that seat.")}
