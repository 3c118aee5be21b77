"""The Lark parser for kifu.lark, its lexer, and ways to use the grammar's terminals outside the parser."""

import os
import re
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any

from lark import Lark
from lark.common import LexerConf
from lark.lexer import Lexer

from kifu.core.user_locale import cache_folder

UNKNOWN = "UNKNOWN"  # the type of a character that begins no token
WORD_TYPES = ("ACTION", "WORD", "WORD_OR_RESULT")  # the tokens that may be actions


class Token:
    """Stands in for lark.Token, which takes four times as long to make. `at` is its offset in the text."""

    __slots__ = ("at", "text", "type")
    # Lark copies these from the last token to its end marker.
    start_pos = end_pos = line = column = end_line = end_column = None

    def __init__(self, token_type: str, text: str, at: int) -> None:
        self.type = token_type
        self.text = text
        self.at = at


class _FastLexer(Lexer):
    """Gives Lark the tokens of `tokenize`. Lark's own lexers are slower, because they count lines."""

    def __init__(self, conf: LexerConf) -> None:
        """Lark passes the terminals here, but `tokenize` gets them from the parser."""

    def lex(self, text: str) -> Iterator[Any]:  # type: ignore[override]  # the interface for custom lexers
        return tokenize(text)


@cache
def get_parser() -> Lark:
    with open(os.path.join(os.path.dirname(__file__), "kifu.lark"), encoding="utf-8") as grammar:
        return Lark(grammar.read(), start="record", parser="lalr", lexer=_FastLexer, cache=_cache_path() or False)


def _cache_path() -> str | None:
    """Returns the file for the parser's tables, which take a sixth of a short run to build.

    Lark's default is the shared temporary folder, where another user could plant a pickle. Lark rebuilds a stale file.
    """
    folder = cache_folder()
    return folder and os.path.join(folder, "parser-{}.{}.pickle".format(*sys.version_info))


@cache
def compile_pattern(pattern: str) -> re.Pattern[str]:
    """Compiles a regular expression in which <NAME> stands for that terminal of the grammar. Letter case is ignored.

    Call it where the pattern is used and not at import: compiling is slow, and a clean file needs few patterns.
    """
    pattern = re.sub(
        r"(?<!\?P)<([A-Z_]+)>", lambda name: f"(?:{get_parser().get_terminal(name[1]).pattern.to_regexp()})", pattern
    )
    return re.compile(pattern, re.IGNORECASE | re.ASCII)


@cache
def _token_pattern() -> re.Pattern[str]:
    names = [terminal.name for terminal in get_parser().terminals if terminal.name != "SPACE"]
    # An ACTION may begin with a NUMBER, and a WORD is whatever is left. No other terminals overlap.
    names.sort(key=lambda name: (name != "ACTION", name == "WORD"))
    choices = "|".join(f"(?P<{name}><{name}>)" for name in names)
    return compile_pattern(rf"<SPACE>?+(?:{choices}|(?P<{UNKNOWN}>(?s:.))|\Z)")


def tokenize(text: str, start: int = 0) -> Iterator[Token]:
    """Yields the tokens of a normalised text."""
    for match in _token_pattern().finditer(text, start):
        if token_type := match.lastgroup:
            yield Token(token_type, match[token_type], match.start(token_type))


def is_token(token_type: str, text: str) -> bool:
    """Returns whether the whole text is one token of this type."""
    first = next(tokenize(text), None)
    return first is not None and first.type == token_type and first.text == text


def is_action(text: str) -> bool:
    """Returns whether the whole text is an action in one of the usual shapes, without a round number."""
    return is_token("ACTION", text) and "." not in text


def is_word(text: str) -> bool:
    """Returns whether the whole text could be an action of some game."""
    return is_action(text) or is_token("WORD", text) or is_token("WORD_OR_RESULT", text)


def is_illegible(word: str) -> bool:
    """Returns whether this word stands for an action that could not be read on the scoresheet."""
    return word.startswith("???")
