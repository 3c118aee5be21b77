"""Small pieces of English for messages."""

import re
from collections.abc import Iterable

_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"


def safe(text: str) -> str:
    """Someone else's text, with each control character replaced by one visible one."""
    return text if text.isprintable() else re.sub(_CONTROLS, "\ufffd", text)


def listed(items: Iterable[object], joiner: str = "and") -> str:
    words = [str(item) for item in items]
    return f"{', '.join(words[:-1])} {joiner} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def quoted(text: str) -> str:
    """Someone else's text inside a message, kept short."""
    return f'"{text}"' if len(text) <= 40 else f'"{text[:37]}..."'


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message that refuses `word`: the nearest known word, or all of them."""
    import difflib  # only a mistake pays for the import

    by_key = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word[:40].casefold(), by_key, n=1)
    return f"did you mean {by_key[close[0]]}?" if close else f"choose from {listed(by_key.values(), 'or')}"
