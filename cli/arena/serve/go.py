"""What the words after UGI's `go` allow a search."""

import re
from collections.abc import Sequence

from kifu.core.search.budget import Budget

_LIMITS = ("movetime", "depth", "nodes", "p1time", "p2time", "p1inc", "p2inc", "movestogo")
_NUMBER = re.compile("-?[0-9]{1,18}")


def read_go(words: Sequence[str], seat: int) -> tuple[Budget | None, list[str]]:
    """The budget if one is given, and the words that were passed over. None is refused: the runner awaits a move."""
    given: dict[str, int] = {}
    passed_over = []
    unread = list(reversed(words))
    while unread:
        word = unread.pop()
        if word in _LIMITS and unread and _NUMBER.fullmatch(unread[-1]):
            given[word] = max(1, int(unread.pop()))
        elif word != "infinite":
            passed_over.append(word)
    milliseconds: float | None = given.get("movetime")
    if milliseconds is None and (clock := given.get(f"p{seat + 1}time")):
        milliseconds = min(clock / 2, clock / given.get("movestogo", 10) + given.get(f"p{seat + 1}inc", 0) * 0.8)
    budget = Budget(milliseconds and min(milliseconds / 1000, 1e6), given.get("nodes"), given.get("depth"))
    return budget if any(budget) or "infinite" in words else None, passed_over
