"""How the actions of the races are written."""

import re
from functools import lru_cache

from kifu.core.actions import (
    PASS,
    PASS_SPELLINGS,
    SKIP,
    Action,
    Bid,
    Keep,
    Lift,
    NameCard,
    PlaceHedgehog,
    Reserve,
    Roll,
    Sale,
    Square,
    Step,
    Use,
    simplified,
)
from kifu.core.games.race.powers import find_power

_WORDS = {**dict.fromkeys(PASS_SPELLINGS, PASS), "skip": SKIP, "スキップ": SKIP, "unsold": Sale(None)}
_NUMBERED = {"keep": Keep, "use": Use, "reserve": Reserve, "bid": Bid}
_SQUARE = "([a-z][0-9]{1,9})"


@lru_cache(maxsize=4096)
def parse(word: str) -> Action | None:
    """A bare square is a hedgehog."""
    text = simplified(word)
    if found := re.fullmatch(r"([0-9]{1,9}):", text):
        return Roll(tuple(sorted(map(int, found[1]))))
    if found := re.fullmatch(rf"{_SQUARE}-?{_SQUARE}(?:x([0-9]{{1,9}}))?", text):
        return Step(Square.named(found[1]), Square.named(found[2]), int(found[3]) if found[3] else None)
    if found := re.fullmatch(rf"([@^]?){_SQUARE}", text):
        return (Lift if found[1] == "^" else PlaceHedgehog)(Square.named(found[2]))
    if found := re.fullmatch(r"(keep|use|reserve|bid)[\s=]+([0-9]{1,30})", text):
        return _NUMBERED[found[1]](int(found[2]))
    if found := re.fullmatch(r"sold\s*=\s*([0-9]{1,9}):([0-9]{1,30})", text):
        return Sale(int(found[1]) - 1, int(found[2]))
    if found := re.fullmatch(r"auction[\s=]+(\w.*)", word, re.IGNORECASE):
        # Folding has made a dash of the Japanese mark for a long vowel.
        return NameCard(find_power(found[1]) or re.sub("(?<=[ぁ-ヿ])-", "ー", found[1]))
    return _WORDS.get(text)
