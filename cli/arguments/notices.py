"""Connects the code in `cli.events` to a command's inputs, its standard error and its exit status."""

from kifu.cli import terminal
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.errors import INVALID
from kifu.cli.events.notices import Notice
from kifu.core.messages import N_, _

_WITH_SEVERITY = {"error": N_("error: {message}"), "warning": N_("warning: {message}"), "note": N_("note: {message}")}


def print_notice(inputs: Inputs, notice: Notice) -> None:
    """Prints a notice about the inputs. An error also sets their exit status."""
    text = _(_WITH_SEVERITY[notice.severity], message=notice.text)
    terminal.say(f"{notice.place or 'kifu'}: {text}")
    if notice.severity == "error":
        inputs.fail(INVALID)
