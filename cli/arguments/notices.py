"""Connects the code in `cli.events` to a command's inputs, its standard error and its exit status."""

from kifu.cli import terminal
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.errors import INVALID
from kifu.cli.events.notices import Notice
from kifu.core.messages import printable


def print_notice(inputs: Inputs, notice: Notice) -> None:
    """Prints a notice about the inputs. An error also sets their exit status."""
    terminal.write_err(printable(f"{notice.place or 'kifu'}: {notice.severity}: {notice.text}") + "\n")
    if notice.severity == "error":
        inputs.fail(INVALID)
