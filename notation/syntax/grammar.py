"""The folder for what kifu can make again but would rather not. Deleting it is always safe.
The Lark parser for kifu.lark, and its terminals for those who need a single one.
"""

import os
import re
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any

from lark import Lark
from lark.common import LexerConf
from lark.lexer import Lexer


def cache_folder() -> str | None:
    """None if the user has none that can be made."""
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = os.path.join(base, "kifu")
    try:
        if os.path.isabs(folder):
            os.makedirs(folder, mode=0o700, exist_ok=True)
            return folder
    except OSError:
        pass
    return None


FLAGS = re.IGNORECASE | re.ASCII
UNKNOWN = "UNKNOWN"
WORDS = ("ACTION", "WORD", "WORD_OR_RESULT")


class Lexeme:
    """Stands in for lark.Token, which takes four times as long to make."""

    __slots__ = ("at", "text", "type")
    # Lark copies these from the last token to its end marker.
    start_pos = end_pos = line = column = end_line = end_column = None

    def __init__(self, kind: str, text: str, at: int) -> None:
        self.type = kind
        self.text = text
        self.at = at


class _GrammarLexer(Lexer):
    """Unlike Lark's own lexers, this one counts no lines and spends no turn on spaces."""

    def __init__(self, conf: LexerConf) -> None:
        """The terminals are fetched on first use, by `_any_terminal`."""

    def lex(self, text: str) -> Iterator[Any]:  # type: ignore[override]  # the interface for custom lexers
        return lexemes(text)


@cache
def parser() -> Lark:
    # Building the tables is a sixth of a one-game run. Lark rebuilds them if the grammar or its own version changes.
    # Its default place is the shared temporary folder, where another user could plant a pickle.
    folder = cache_folder()
    tables = os.path.join(folder, "parser-{}.{}.pickle".format(*sys.version_info)) if folder else False
    with open(os.path.join(os.path.dirname(__file__), "kifu.lark"), encoding="utf-8") as grammar:
        return Lark(grammar.read(), start="record", parser="lalr", lexer=_GrammarLexer, cache=tables)


@cache
def _any_terminal() -> re.Pattern[str]:
    ignored = parser().lexer_conf.ignore
    names = [each.name for each in parser().terminals if each.name not in ignored]
    # An ACTION may begin with a NUMBER, and a WORD is whatever is left; no others overlap.
    names.sort(key=lambda name: (name != "ACTION", name == "WORD"))
    choices = "|".join(f"(?P<{name}>{terminal(name)})" for name in names)
    return re.compile(rf"(?:{'|'.join(map(terminal, ignored))})?+(?:{choices}|(?P<{UNKNOWN}>(?s:.))|\Z)", FLAGS)


def lexemes(text: str, start: int = 0) -> Iterator[Lexeme]:
    for match in _any_terminal().finditer(text, start):
        if kind := match.lastgroup:
            yield Lexeme(kind, match[kind], match.start(kind))


def terminal(name: str) -> str:
    """A terminal's regular expression, to be compiled with FLAGS."""
    return f"(?:{parser().get_terminal(name).pattern.to_regexp()})"


def expanded(pattern: str) -> re.Pattern[str]:
    """A regular expression in which <NAME> stands for that terminal."""
    return re.compile(re.sub("<([A-Z_]+)>", lambda name: terminal(name[1]), pattern), FLAGS)


def is_action(text: str) -> bool:
    """Whether the whole text is one word of a usual shape, without a round number."""
    return is_one("ACTION", text) and "." not in text


def is_word(text: str) -> bool:
    """Whether the whole text could be an action of some game."""
    return is_action(text) or is_one("WORD", text) or is_one("WORD_OR_RESULT", text)


def is_illegible(word: str) -> bool:
    """Whether this word stands for an action that could not be read."""
    return word.startswith("???")


def is_one(kind: str, text: str) -> bool:
    """Whether the whole text is one such terminal."""
    first = next(lexemes(text), None)
    return first is not None and first.type == kind and first.text == text
