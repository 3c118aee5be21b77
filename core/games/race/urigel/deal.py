"""Urigel's `Deal` option: cards and chips that seats start with."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kifu.core.games.race.powers import POWERS, items_in, require_power
from kifu.core.wording import quoted


class Dealt(NamedTuple):
    seat: int
    card: str
    chips: int

    def __str__(self) -> str:
        return f"{self.seat + 1}:{self.card}" + (f"+{self.chips}" if self.chips else "")


def deal_in(text: str, extras: Sequence[str]) -> list[Dealt]:
    if text.lower() == "none":
        return []
    deal: list[Dealt] = []
    for item in items_in(text) or [""]:
        parts = re.fullmatch(r"([1-9]):([^+:]+)(?:\+([0-9]{1,4}))?", item)
        if not parts:
            raise ValueError(f"{quoted(item)} is not a deal; write items such as 1:Turbo or 1:Turbo+12, or none")
        card = require_power(parts[2], extras)
        if any(dealt.card == card for dealt in deal):
            raise ValueError(f"there is one {card} card, and it is dealt twice")
        deal.append(Dealt(int(parts[1]) - 1, card, int(parts[3] or 0)))
    return sorted(deal, key=lambda dealt: (dealt.seat, [*POWERS, *extras].index(dealt.card)))


def canonical_deal(text: str, extras: Sequence[str]) -> str:
    return " ".join(map(str, deal_in(text, extras))) or "none"
