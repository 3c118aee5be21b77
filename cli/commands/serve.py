"""`kifu serve`: shows the games of a folder on a board in the browser."""

import errno
import ipaddress
import logging
import os
import socket
import threading
import time
import webbrowser
from typing import TYPE_CHECKING

import click

from kifu.cli import terminal
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.errors import CommandError
from kifu.core.messages import N_, ListOf, _, describe_os_error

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
        kifu serve --lan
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
@click.option(
    "--lan",
    is_flag=True,
    help=N_(
        "Let phones on the same network join a game by a QR code, each taking a seat. The connection is not encrypted."
    ),
)
def command(folder: str, port: int | None, no_browser: bool, lan: bool) -> None:
    addresses = find_lan_addresses() if lan else []
    if lan and not addresses:
        raise CommandError(_("This computer is not on a local network. Connect it to the same Wi-Fi as the phones."))
    os.makedirs(folder, exist_ok=True)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it would warn whenever a page loads its scripts
    with _listen(folder, port, addresses) as server:
        terminal.write_out(server.link + "\n")
        terminal.say(_("Games are saved in {folder}. Press Ctrl-C to stop.", folder=server.services.folder.root))
        if lan:
            notice = _(
                "Phones can join at {addresses}: open a game and press Invite. "
                "The connection is not encrypted, so use it only on a network that you trust.",
                addresses=ListOf(addresses),
            )
            terminal.say(notice)
        server.services.jobs.prepare_engines()
        if not no_browser:  # Opening some browsers blocks until they are closed.
            threading.Thread(target=webbrowser.open, args=(server.link,), daemon=True).start()
        while True:
            time.sleep(3600)


def find_lan_addresses() -> list[str]:
    """Returns this machine's IPv4 addresses on local networks, the likeliest first. A public address is left out."""
    import psutil

    running = {name for name, status in psutil.net_if_stats().items() if status.isup}
    addresses = {
        ipaddress.IPv4Address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in running and entry.family == socket.AF_INET
    }
    local = [str(ip) for ip in sorted(addresses) if not (ip.is_global or ip.is_loopback or ip.is_link_local)]
    # Most Wi-Fi routers give out 192.168.x.x. The other ranges often belong to a VPN or a virtual machine.
    return sorted(local, key=lambda address: not address.startswith("192.168."))


def _listen(folder: str, port: int | None, addresses: list[str]) -> "LocalServer":
    from kifu.cli.server.app import LocalServer  # imported late, because `kifu --help` loads every command

    try:
        return LocalServer(folder, _USUAL_PORT if port is None else port, addresses)
    except OSError as error:
        if port is None and error.errno in (errno.EADDRINUSE, errno.EACCES):
            return LocalServer(folder, 0, addresses)
        template = N_("kifu cannot listen on port {port}: {reason}. Try --port 0.")
        raise CommandError(_(template, port=port, reason=describe_os_error(error))) from None
