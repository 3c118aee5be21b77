"""Decides who may make a request, and tells the browser to run nothing but the server's own scripts.

Any web page that the user visits can send requests to a local server. So each request needs a secret, and even then it
is refused if it names a foreign host (as after DNS rebinding) or comes from a foreign page.
"""

import secrets
from typing import NamedTuple

from flask import Flask, Response, abort, g, request

from kifu.core.messages import _

MAX_REQUEST_BYTES = 512 * 1024  # room for a pasted game with comments
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Identity(NamedTuple):
    """Who makes a request. The host may do everything. Anyone else is confined to one seat of one game."""

    game: str | None = None  # the name of the game's file
    seat: int | None = None

    @property
    def is_host(self) -> bool:
        return self.game is None


HOST = Identity()


def identity() -> Identity:
    """Returns who makes the current request."""
    found: Identity = g.identity
    return found


class Access:
    """The secrets that open the server, and the host names under which it may be reached."""

    def __init__(self) -> None:
        self.host_secret = secrets.token_urlsafe(24)
        self.identities = {self.host_secret: HOST}
        self.host_names = {"127.0.0.1", "localhost"}

    def protect(self, app: Flask) -> None:
        app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
        app.before_request(self._admit)
        app.after_request(_add_headers)

    def _admit(self) -> None:
        host = request.headers.get("Host", "").lower()
        name, _colon, port = host.partition(":")
        is_own_host = name in self.host_names and (port.isdecimal() or not port)
        is_own_origin = request.headers.get("Origin", f"http://{host}").lower() == f"http://{host}"
        if is_own_host and is_own_origin:
            link_secret = request.args.get("token")
            header_secret = request.headers.get("Authorization", "").partition(" ")[2]
            for offered in (link_secret, header_secret, request.cookies.get(_cookie_name())):
                if offered and (found := self._identify(offered)):
                    g.identity, g.link_secret = found, offered if offered == link_secret else None
                    return
        abort(403, _("To use the board, open the link that kifu serve printed."))

    def _identify(self, offered: str) -> Identity | None:
        for secret, found in list(self.identities.items()):
            if secrets.compare_digest(offered.encode(errors="replace"), secret.encode()):
                return found
        return None


def _cookie_name() -> str:
    # Cookies ignore ports, so two servers on one machine would otherwise replace each other's cookie.
    return f"kifu-{request.environ['SERVER_PORT']}"


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    if secret := g.get("link_secret"):
        response.set_cookie(_cookie_name(), secret, httponly=True, samesite="Strict")
    return response
