"""What every screen builds on: the server's shared objects, pages and request bodies."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from flask import abort, current_app, render_template, request

from kifu.cli.server.folder import Folder
from kifu.cli.server.jobs import Jobs
from kifu.cli.server.open_games import OpenGames
from kifu.cli.server.safety import Access
from kifu.core.messages import N_, _

T = TypeVar("T")

# The scripts hold no text for people. They look it up by key, and fill in the placeholders.
_SHARED_SCRIPT_MESSAGES = {
    "offline": N_("kifu does not answer. Start kifu serve again and open its new link. Saved games are safe."),
    "working": N_("The engine is thinking."),
    "stop": N_("Stop"),
    "cancel": N_("Cancel"),
    "board": N_("Game board"),
    "pickPiece": N_("Pick a piece first."),
    "legalTarget": N_("{square} (possible)"),
    "amount": N_("Another amount"),
}


class Services(NamedTuple):
    """The objects that all requests share."""

    folder: Folder
    access: Access
    jobs: Jobs
    games: OpenGames


def services() -> Services:
    found: Services = current_app.extensions["kifu"]
    return found


def render_page(template: str, messages: Mapping[str, str] | None = None, data: object = None, **values: Any) -> str:
    """Fills a template that extends base.html. Its scripts get the marked `messages`, translated, and `data`."""
    translated = {key: _(text) for key, text in {**_SHARED_SCRIPT_MESSAGES, **(messages or {})}.items()}
    return render_template(template, page_data={"messages": translated, "data": data}, **values)


def body_field(name: str, expected: type[T], default: T | None = None) -> T:
    """Returns a field of the request's JSON object. A missing field without a default, or a wrong type, is a 400."""
    body = request.get_json()
    value = body.get(name) if isinstance(body, dict) else None
    return require_type(default if value is None else value, expected)


def require_type(value: object, expected: type[T]) -> T:
    if type(value) is not expected:
        abort(400)
    return value
