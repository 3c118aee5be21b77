"""What the words after UGI's `go` allow a search."""

import re
from collections.abc import Sequence

from kifu.core.game import AnyGame
from kifu.core.search.budget import Budget
from kifu.core.search.clock import Clock, search_time

_LIMITS = ("movetime", "depth", "nodes", "p1time", "p2time", "p1inc", "p2inc", "movestogo")
_NUMBER = re.compile("-?[0-9]{1,18}")


def read_go(words: Sequence[str], game: AnyGame, seat: int) -> tuple[Budget | None, list[str]]:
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
    times = []
    if "movetime" in given:
        times.append(search_time(given["movetime"] / 1000))
    if left := given.get(f"p{seat + 1}time"):
        clock = Clock(left / 1000, given.get(f"p{seat + 1}inc", 0) / 1000)
        times.append(clock.allowance(game, given.get("movestogo")))
    budget = Budget(min(*times, 1e6) if times else None, given.get("nodes"), given.get("depth"))
    return budget if any(budget) or "infinite" in words else None, passed_over
