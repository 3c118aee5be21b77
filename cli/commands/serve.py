"""`kifu serve`: shows the games of a folder on a board in the browser."""

import errno
import logging
import os
import sys
import threading
import time
import webbrowser
from typing import TYPE_CHECKING

import click

from kifu.cli import terminal
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.errors import CommandError
from kifu.core.messages import N_, _, describe_os_error, printable

if TYPE_CHECKING:
    from kifu.cli.server.app import LocalServer

_USUAL_PORT = 8642


@click.command(
    "serve",
    cls=KifuCommand,
    help=N_(
        "Play on a board in the browser.\n\n"
        "Games are saved as .kifu files in FOLDER, which is the current folder by default. The board opens only "
        "with the link that is printed, which has a secret in it. Press Ctrl-C to stop."
    ),
    epilog="""
        kifu serve
        kifu serve games --port 0 --no-browser
    """,
)
@click.argument("folder", default=".", type=click.Path(file_okay=False))
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help=N_("The port to listen on. 0 picks a free one. Default: 8642, or a free one if that is taken."),
)
@click.option("--no-browser", is_flag=True, help=N_("Print the link, but do not open it."))
def command(folder: str, port: int | None, no_browser: bool) -> None:
    os.makedirs(folder, exist_ok=True)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it would warn whenever a page loads its scripts
    with _listen(folder, port) as server:
        terminal.write_out(server.link + "\n")
        sys.stdout.flush()
        notice = _("Games are saved in {folder}. Press Ctrl-C to stop.", folder=server.services.folder.root)
        terminal.write_err(printable(notice) + "\n")
        server.services.jobs.prepare_engines()
        if not no_browser:  # Opening some browsers blocks until they are closed.
            threading.Thread(target=webbrowser.open, args=(server.link,), daemon=True).start()
        while True:
            time.sleep(3600)


def _listen(folder: str, port: int | None) -> "LocalServer":
    from kifu.cli.server.app import LocalServer  # imported late, because `kifu --help` loads every command

    try:
        return LocalServer(folder, _USUAL_PORT if port is None else port)
    except OSError as error:
        if port is None and error.errno in (errno.EADDRINUSE, errno.EACCES):
            return LocalServer(folder, 0)
        template = N_("kifu cannot listen on port {port}: {reason}. Try --port 0.")
        raise CommandError(_(template, port=port, reason=describe_os_error(error))) from None
