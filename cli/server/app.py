"""Builds the web application from its screens, and serves it on this machine's loopback address."""

import mimetypes
import socket
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from babel import Locale
from flask import Flask, g, request
from flask.typing import ResponseReturnValue
from waitress import wasyncore
from waitress.server import BaseWSGIServer, create_server
from werkzeug.exceptions import HTTPException

from kifu.cli.errors import CommandError
from kifu.cli.render.svg.board import read_sprites
from kifu.cli.server import event, home, lan, learn, play, puzzles, review, score
from kifu.cli.server.folder import Folder
from kifu.cli.server.jobs import UNEXPECTED_ERROR, Jobs
from kifu.cli.server.open_games import OpenGames
from kifu.cli.server.safety import MAX_REQUEST_BYTES, Access, identity
from kifu.cli.server.screens import Services, render_page, services
from kifu.core.game import Illegal
from kifu.core.games.registry import all_games
from kifu.core.languages import available_languages, current_language, matching_language, using_language
from kifu.core.messages import N_, Text, _, describe_os_error, ngettext, pgettext, printable, render

LOOPBACK = "127.0.0.1"
# A request gives up the interpreter lock at each system call, and a search in pure Python then keeps it for this long.
_SWITCH_INTERVAL = 0.0002  # seconds
_STANDARD_ERRORS = {
    404: N_("There is no such page."),
    413: N_("That is too large for kifu to take."),
    500: UNEXPECTED_ERROR,
}


def create_app(folder: str | Path) -> Flask:
    """Returns the application for a folder of games. Call `close_app` when it is no longer needed."""
    all_games()  # Plug-ins are looked for only once, so that no request can load one later.
    # The registry of Windows sometimes gives other types, and a browser would then refuse these files.
    for suffix, mime_type in ((".js", "text/javascript"), (".css", "text/css"), (".svg", "image/svg+xml")):
        mimetypes.add_type(mime_type, suffix)
    app = Flask(__name__, root_path=str(Path(__file__).parent))
    shared_folder, access, jobs = Folder(folder), Access(), Jobs()
    app.extensions["kifu"] = Services(shared_folder, access, jobs, OpenGames(shared_folder, jobs))
    app.before_request(_enter_language)
    app.teardown_request(_leave_language)
    access.protect(app)
    app.jinja_env.trim_blocks = True
    app.jinja_env.globals.update(
        _=_,
        ngettext=ngettext,
        pgettext=pgettext,
        identity=identity,
        sprites=read_sprites(),
        language=lambda: current_language().code,
        next_language=_next_language,
    )
    for screen in (home, play, score, learn, review, puzzles, lan, event):
        app.register_blueprint(screen.blueprint)
    app.add_url_rule("/api/jobs/<job_id>", view_func=job_status, methods=["GET", "POST"])
    for error_class in (HTTPException, CommandError, Illegal, OSError):
        app.register_error_handler(error_class, _show_error)
    return app


def close_app(app: Flask) -> None:
    shared: Services = app.extensions["kifu"]
    shared.jobs.close()
    shared.games.close()


def job_status(job_id: str) -> ResponseReturnValue:
    """Reports on a background job. A POST stops it first."""
    job = services().jobs.find(job_id)
    if request.method == "POST":
        job.stop()
    return job.to_json()


def _enter_language() -> None:
    """Uses the language that this browser has chosen, if it has, in place of the process's."""
    if code := matching_language(request.cookies.get("kifu-language", "")):
        g.language = ExitStack()
        g.language.enter_context(using_language(code))


def _leave_language(_error: BaseException | None) -> None:
    g.pop("language", ExitStack()).close()


def _next_language() -> tuple[str, str | None]:
    """Returns the code of the language that the switch in the header leads to, and that language's own name."""
    codes = available_languages()
    code = codes[(codes.index(current_language().code) + 1) % len(codes)]
    return code, Locale.parse(code).get_display_name()


def _show_error(error: Exception) -> ResponseReturnValue:
    status, reason = _explain(error)
    text = printable(render(reason))
    if "identity" not in g:  # A stranger gets neither a page nor its style sheet.
        return text, status, {"Content-Type": "text/plain; charset=utf-8"}
    if request.path.startswith("/api/"):
        return {"error": text}, status
    return render_page("error.html", reason=text), status


def _explain(error: Exception) -> tuple[int, Text]:
    if isinstance(error, HTTPException):
        status = error.code or 500
        if "description" in vars(error) and status != 415:
            return status, error.description or ""
        return status, _(_STANDARD_ERRORS.get(status, N_("kifu cannot understand this request. Reload the page.")))
    if isinstance(error, OSError):
        return 409, _("The file cannot be used: {reason}", reason=describe_os_error(error))
    assert isinstance(error, CommandError | Illegal)
    return (409, error.message) if isinstance(error, CommandError) else (422, error.reason)


class LocalServer:
    """Serves a folder in a background thread, for the length of a `with` block. Raises OSError if the port is taken.

    It listens on loopback, and for guests on `lan_addresses`, which are addresses of this machine.
    """

    def __init__(self, folder: str | Path, port: int = 0, lan_addresses: Sequence[str] = ()) -> None:
        with ExitStack() as on_failure:
            listeners = []
            for address in (LOOPBACK, *lan_addresses):
                # socket.create_server would add English words to the reason for a failure.
                listener = on_failure.enter_context(socket.socket())
                if sys.platform != "win32":  # there, this option would let two servers share a port
                    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                listener.bind((address, port))
                listener.listen()
                listeners.append(listener)
                port = listener.getsockname()[1]
            self.app = create_app(folder)
            on_failure.pop_all()
        self.services: Services = self.app.extensions["kifu"]
        self.services.access.lan_addresses = lan_addresses
        self._sockets: dict[int, Any] = {}
        self._server: Any = create_server(
            self.app,
            self._sockets,
            sockets=listeners,
            threads=6,
            ident="kifu",
            max_request_body_size=2 * MAX_REQUEST_BYTES,  # the application explains a request that is a little too long
        )
        self.url = f"http://{LOOPBACK}:{port}"
        self.link = f"{self.url}/?token={self.services.access.host_secret}"
        self._thread = threading.Thread(target=self._server.run, daemon=True)

    def __enter__(self) -> Self:
        self._switch_interval = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_INTERVAL)
        self._thread.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._server.task_dispatcher.shutdown()
        # The sockets are closed by their own thread, whose loop then ends.
        listener = next(found for found in list(self._sockets.values()) if isinstance(found, BaseWSGIServer))
        listener.trigger.pull_trigger(lambda: wasyncore.close_all(self._sockets))
        self._thread.join()
        close_app(self.app)
        sys.setswitchinterval(self._switch_interval)
