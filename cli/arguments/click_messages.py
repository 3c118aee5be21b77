"""Has click take its own messages, such as "Usage:", from kifu's catalogue."""

import click

from kifu.core.languages import ENGLISH, current_language
from kifu.core.messages import N_, Plural

# The texts of click that kifu's commands can show. They stand here so that they get into the catalogue.
CLICK_MESSAGES = (
    N_("Usage:"),
    N_("Options"),
    N_("Commands"),
    N_("default: {default}"),
    N_("required"),
    N_("Aborted!"),
    N_("Error: {message}"),
    N_("Try '{command} {option}' for help."),
    N_("Missing command."),
    N_("Missing argument"),
    N_("Missing option"),
    N_("No such option {name!r}."),
    N_("No such command {name!r}."),
    Plural("Did you mean {possibility}?", "(Did you mean one of: {possibilities}?)"),
    Plural("Got unexpected extra argument ({args})", "Got unexpected extra arguments ({args})"),
    N_("Option {name!r} does not take a value."),
    Plural("Option {name!r} requires an argument.", "Option {name!r} requires {nargs} arguments."),
    N_("Invalid value: {message}"),
    N_("Invalid value for {param_hint}: {message}"),
    N_("Choose from:\n\t{choices}"),
    Plural("{value!r} is not {choice}.", "{value!r} is not one of {choices}."),
    N_("{value!r} is not a valid {number_type}."),
    N_("{value} is not in the range {range}."),
    N_("{name} {filename!r} does not exist."),
    N_("{name} {filename!r} is a file."),
    N_("{name} {filename!r} is a directory."),
    N_("{name} {filename!r} is not readable."),
)


def translate_click() -> None:
    """click calls gettext's global functions, which read the environment and so would not follow --lang."""
    for module in (click.core, click.exceptions, click.formatting, click.parser, click.types):
        vars(module).update(_=_gettext, ngettext=_ngettext)
    vars(click.formatting).update(wrap_text=_wrap_help)


def _wrap_help(text: str, width: int = 78, initial_indent: str = "", subsequent_indent: str = "", **more: bool) -> str:
    """click breaks lines only at spaces, and takes every character to be one cell wide."""
    if current_language().code == ENGLISH or initial_indent != subsequent_indent:  # the usage line has two indents
        return click.wrap_text(text, width, initial_indent, subsequent_indent, **more)
    from kifu.cli.render.text.style import wrap_lines

    paragraphs = (wrap_lines(" ".join(each.split()), width - len(initial_indent)) for each in text.split("\n\n"))
    return "\n\n".join("\n".join(initial_indent + line for line in lines) for lines in paragraphs)


def _gettext(text: str) -> str:
    return current_language().translations.gettext(text)


def _ngettext(singular: str, plural: str, count: int) -> str:
    return current_language().translations.ngettext(singular, plural, count)
