"""Messages for people: whole sentences that are marked for translation, with named arguments.

Code that shows text at once calls `_` or `ngettext`:

    _("{path} is empty.", path=path)
    ngettext("{count} record was left out.", "{count} records were left out.", count)

The rules do not know who will read a message, or what the players are called. They return a `Message`, which becomes
text only when it is shown:

    Message(N_("{player} has no {die} to use."), player=Seat(1), die=3)

An argument is a value such as a number, a name or a square. It may also be a `Seat`, a `ListOf`, or a `Message` for a
single term such as "rook". It is never a part of a sentence, because other languages order those parts differently.
"""

import errno
import os
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

from kifu.core.languages import current_language

_CONTROL_CHARACTERS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
_LONGEST_QUOTATION = 40  # characters
_LONGEST_NAME = 40


def N_(text: str) -> str:
    """Marks a text for the catalogue without translating it yet."""
    return text


_SYSTEM_ERRORS = {
    errno.ENOENT: N_("No such file or directory"),
    errno.EACCES: N_("Permission denied"),
    errno.EPERM: N_("Operation not permitted"),
    errno.EEXIST: N_("File exists"),
    errno.EISDIR: N_("Is a directory"),
    errno.ENOTDIR: N_("Not a directory"),
    errno.ENOSPC: N_("No space left on device"),
    errno.EROFS: N_("Read-only file system"),
    errno.EADDRINUSE: N_("Address already in use"),
}


def _(text: str, /, **arguments: object) -> str:
    """Translates a text now, and fills in its arguments."""
    return Message(text, **arguments).render()


def ngettext(singular: str, plural: str, count: float, /, **arguments: object) -> str:
    """Like `_`, for a text that depends on a number. The number is the argument `count`."""
    return Message(Plural(singular, plural), count=count, **arguments).render()


def pgettext(context: str, text: str, /, **arguments: object) -> str:
    """Like `_`, for a short text that has several meanings. The context tells the translator which one is meant."""
    return Message(InContext(context, text), **arguments).render()


class Plural(NamedTuple):
    """Marks a text for a `Message` whose argument `count` chooses between singular and plural."""

    singular: str
    plural: str


class InContext(NamedTuple):
    """Marks a text for a `Message`, with a context as in `pgettext`."""

    context: str
    text: str


class Seat(NamedTuple):
    """An argument that is shown as the player's name if that is known, and otherwise as "Seat 2"."""

    seat: int  # from 0


class ListOf(NamedTuple):
    """An argument that is shown as "a, b and c" in the reader's language. With the style "or" it is "a, b or c"."""

    items: Sequence[object]
    style: str = "standard"


class Message:
    """A marked text and its arguments."""

    __slots__ = ("arguments", "template")

    def __init__(self, template: str | Plural | InContext, /, **arguments: Any) -> None:
        self.template = template
        self.arguments = arguments

    def render(self, players: Sequence[str | None] = (), *, with_seats: bool = False) -> str:
        """The text in the current language. `with_seats` shows a player's first mention as "Chie (Seat 3)"."""
        return _Renderer(players, with_seats).text_of(self)

    def with_arguments(self, **arguments: object) -> "Message":
        """The same message with further arguments, or with other values for those that it has."""
        return Message(self.template, **self.arguments | arguments)

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"Message({self.template!r}, **{self.arguments!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and (self.template, self.arguments) == (other.template, other.arguments)

    def __hash__(self) -> int:
        return hash(self.template)


# A plug-in may give plain text wherever the built-in games give a message.
Text: TypeAlias = Message | str


def render(text: Text, players: Sequence[str | None] = (), *, with_seats: bool = False) -> str:
    return text if isinstance(text, str) else text.render(players, with_seats=with_seats)


def sentences(*parts: Text | None) -> Text:
    """Whole sentences, one after another. Empty parts are left out."""
    joined: Text = ""
    for part in filter(None, parts):
        # Translators: This joins two whole sentences.
        joined = Message(N_("{first} {second}"), first=joined, second=part) if joined else part
    return joined


class _Renderer:
    def __init__(self, players: Sequence[str | None], with_seats: bool) -> None:
        self._language = current_language()
        self._players = players
        self._not_yet_introduced = set(range(len(players)) if with_seats else ())

    def text_of(self, message: Message) -> str:
        template, arguments, translations = message.template, message.arguments, self._language.translations
        if isinstance(template, Plural):
            count = abs(arguments["count"])
            text = translations.ngettext(*template, int(count) if count % 1 == 0 else 2)  # 1.5 takes the form of 2
        elif isinstance(template, InContext):
            text = translations.pgettext(*template)
        else:
            text = template and translations.gettext(template)
        return text.format(**{name: self._value_of(value) for name, value in arguments.items()}) if arguments else text

    def _value_of(self, argument: object) -> object:
        if isinstance(argument, Message):
            return self.text_of(argument)
        if isinstance(argument, Seat):
            return self._name_of(argument.seat)
        if isinstance(argument, ListOf):
            items = [str(self._value_of(item)) for item in argument.items]
            if len(items) < 2:
                return "".join(items)
            from babel.lists import format_list  # imported late, because most runs show no list

            return format_list(items, "or" if argument.style == "or" else "standard", self._language.babel_locale)
        return argument

    def _name_of(self, seat: int) -> str:
        label = _("Seat {number}", number=seat + 1)
        name = self._players[seat] if seat < len(self._players) else None
        if not name:
            return label
        if seat not in self._not_yet_introduced:
            return name[:_LONGEST_NAME]
        self._not_yet_introduced.remove(seat)
        return _("{name} ({seat})", name=name[:_LONGEST_NAME], seat=label)


def describe_os_error(error: OSError) -> Text:
    """The system's reason for a failure. Python gives it in English, so the common ones are in the catalogue."""
    known = _SYSTEM_ERRORS.get(error.errno or 0)
    return Message(known) if known and error.strerror == os.strerror(error.errno or 0) else error.strerror or str(error)


def printable(text: str) -> str:
    """Someone else's text, with each control character replaced by a visible one."""
    return text if text.isprintable() else re.sub(_CONTROL_CHARACTERS, "\ufffd", text)


def quoted(text: str) -> str:
    """Someone else's text as the argument of a message: in quotes, and cut short if it is long."""
    return f'"{text}"' if len(text) <= _LONGEST_QUOTATION else f'"{text[: _LONGEST_QUOTATION - 3]}..."'


def did_you_mean(word: str, known: Iterable[str]) -> Message | None:
    """A question that offers the known word which is nearest to a mistyped one, if any is near."""
    import difflib  # imported late, because only a mistake needs it

    by_key = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word[:_LONGEST_QUOTATION].casefold(), by_key, n=1)
    return Message(N_("Did you mean {word}?"), word=by_key[close[0]]) if close else None


def suggest(word: str, known: Iterable[str]) -> Message:
    """The sentence that follows the refusal of a word: the nearest known word, or else all of them."""
    choices = tuple(dict.fromkeys(known))
    return did_you_mean(word, choices) or Message(N_("Choose from {choices}."), choices=ListOf(choices, "or"))
