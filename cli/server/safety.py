"""Decides who may make a request, and tells the browser to run nothing but the server's own scripts.

Any web page that the user visits can send requests to a local server. So each request needs a secret, and even then it
is refused if it names a foreign host (as after DNS rebinding) or comes from a foreign page.
"""

import secrets
import threading
from collections.abc import Sequence
from typing import NamedTuple

from flask import Flask, Response, abort, g, request

from kifu.core.messages import N_, _

MAX_REQUEST_BYTES = 512 * 1024  # room for a pasted game with comments
HIDDEN_REASON = N_("The game cannot go on at the moment. The host's screen says why.")  # for a guest
_JOIN_ENDPOINTS = {"lan.join_page", "lan.list_seats", "lan.take_seat"}
_GUEST_ENDPOINTS = {*_JOIN_ENDPOINTS, "play.game_page", "play.game_state", "play.advance"}
# Undo and redo are left to the host, because they also take back or repeat the rolls and forced moves of other seats.
_GUEST_STEPS = {"play", "roll", "resign"}
_GUEST_COOKIE_SECONDS = 24 * 3600  # a phone may close its browser in the middle of a game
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
    seat: int | None = None  # None for the host, and for a guest who has not taken a seat yet

    @property
    def is_host(self) -> bool:
        return self.game is None

    @property
    def is_invited(self) -> bool:
        """Whether this is a guest who may only choose a seat."""
        return not self.is_host and self.seat is None


HOST = Identity()


def identity() -> Identity:
    """Returns who makes the current request."""
    found: Identity = g.identity
    return found


class Access:
    """The secrets that open the server, and the host names under which it may be reached."""

    def __init__(self) -> None:
        self.host_secret = secrets.token_urlsafe(24)
        self.lan_addresses: Sequence[str] = ()  # where guests reach this machine; empty without --lan
        self._secrets = {HOST: self.host_secret}
        self._lock = threading.Lock()

    def protect(self, app: Flask) -> None:
        app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
        app.before_request(self._admit)
        app.after_request(_add_headers)

    def invitation(self, game: str) -> str:
        """Returns the secret that lets its holder take a free seat of this game."""
        with self._lock:
            return self._secrets.setdefault(Identity(game), secrets.token_urlsafe(16))

    def is_taken(self, game: str, seat: int) -> bool:
        return Identity(game, seat) in self._secrets

    def take_seat(self, game: str, seat: int) -> bool:
        """Gives a seat to the browser that makes the current request. Returns False if another guest has it."""
        with self._lock:
            if self.is_taken(game, seat):
                return False
            secret = self._secrets[Identity(game, seat)] = secrets.token_urlsafe(24)
        g.new_cookie = Identity(game, seat), secret
        return True

    def free_seat(self, game: str, seat: int) -> None:
        """Shuts out the guest in this seat. The invitation ends too, because that guest could use it again."""
        with self._lock:
            if self._secrets.pop(Identity(game, seat), None):
                self._secrets.pop(Identity(game), None)

    def _admit(self) -> None:
        host = request.headers.get("Host", "").lower()
        name, _colon, port = host.partition(":")
        is_own_host = name in ("127.0.0.1", "localhost", *self.lan_addresses) and (port.isdecimal() or not port)
        is_own_origin = request.headers.get("Origin", f"http://{host}").lower() == f"http://{host}"
        if is_own_host and is_own_origin:
            link_secret = request.args.get("token")
            header_secret = request.headers.get("Authorization", "").partition(" ")[2]
            cookies = (request.cookies.get(_cookie_name(is_invitation)) for is_invitation in (False, True))
            for offered in (link_secret, header_secret, *cookies):
                if offered and (found := self._identify(offered)) and _is_permitted(found):
                    g.identity, g.new_cookie = found, (found, offered) if offered == link_secret else None
                    return
        if name in self.lan_addresses:
            abort(403, _("To join a game, scan the QR code on the host's screen."))
        abort(403, _("To use the board, open the link that kifu serve printed."))

    def _identify(self, offered: str) -> Identity | None:
        with self._lock:
            for found, secret in self._secrets.items():
                if secrets.compare_digest(offered.encode(errors="replace"), secret.encode()):
                    return found
        return None


def _is_permitted(asker: Identity) -> bool:
    """Returns whether the current request is open to this identity. A new route is open to the host alone."""
    if asker.is_host or request.endpoint == "static":
        return True
    arguments = request.view_args or {}
    if arguments.get("name") != asker.game:
        return False
    if asker.is_invited:
        return request.endpoint in _JOIN_ENDPOINTS
    if request.endpoint == "play.take_step":
        return arguments["step"] in _GUEST_STEPS
    return request.endpoint in _GUEST_ENDPOINTS


def _cookie_name(is_invitation: bool) -> str:
    # Cookies ignore ports, so two servers on one machine would otherwise replace each other's cookie.
    # An invitation has its own cookie, so that a guest who scans the code again keeps the seat.
    return f"kifu-{request.environ['SERVER_PORT']}{'-invitation' if is_invitation else ''}"


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    if g.get("new_cookie"):
        owner, secret = g.new_cookie
        lifetime = None if owner.is_host else _GUEST_COOKIE_SECONDS
        response.set_cookie(_cookie_name(owner.is_invited), secret, lifetime, httponly=True, samesite="Strict")
    return response
