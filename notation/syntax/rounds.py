"""Reads the names of knockout rounds, in English and Japanese, and writes them in their standard spelling.

The standard spellings are Final, Third place, Semi-final, Quarter-final, Round of 16, Round of 32 and so on. The game
that follows a draw is "Final replay", and the next one is "Final replay 2". R16 is not read as a name, because it is
also the sixteenth round of a Swiss.
"""

import re
import unicodedata
from functools import lru_cache

from kifu.core.events.results import KnockoutRound

_STANDARD_NAMES = ("Final", "Semi-final", "Quarter-final")
_TABLE = "(?:第?[1-8a-d](?:試合|卓)?)?"  # as in SF1 and 準決勝A
# The patterns match a name in lower case, without spaces and punctuation.
_ROUND_BY_PATTERN = {
    "f|(?:grand)?finals?|finale|(?:決勝|優勝決定)[戦卓]?|ファイナル": KnockoutRound(0),
    f"(?:sf|semis?|semifinals?|1/2finals?|準決勝?戦?|セミファイナル){_TABLE}": KnockoutRound(1),
    f"(?:qf|quarters?|quarterfinals?|1/4finals?|準[々準]決勝戦?){_TABLE}": KnockoutRound(2),
    "1/8finals?": KnockoutRound(3),
    "(?:(?:3rd|third)(?:/4th|/fourth)?(?:place)?|bronze(?:medal)?)(?:game|match|playoff|final)?|3p"
    "|[3三](?:位(?:決定戦?)?|決)": KnockoutRound(0, for_third_place=True),
}
_BY_PLAYERS = "(?:roundof|ro|last|top|best|ベスト)([0-9]{1,4})"
_REPLAY = "(.+?)の?(?:replay|rematch|tiebreak|再試合|再戦|再対局|指し直し|打ち直し)([1-9][0-9]?)?"


def standard_round_name(text: str) -> str | None:
    """Returns the standard spelling of a knockout round, such as Semi-final for SF, or None for other text."""
    knockout_round = read_knockout_round(text)
    return format_knockout_round(knockout_round) if knockout_round else None


@lru_cache(maxsize=256)
def read_knockout_round(text: str) -> KnockoutRound | None:
    """Returns the knockout round that the text names, if it names one."""
    name = re.sub(r"[^\w/]|_", "", unicodedata.normalize("NFKC", text[:100]).casefold())
    replay = 0
    if match := re.fullmatch(_REPLAY, name):
        name, replay = match[1], int(match[2] or 1)
    if match := re.fullmatch(_BY_PLAYERS, name):
        players = int(match[1])
        return KnockoutRound(players.bit_length() - 2, replay=replay) if players > 1 == players.bit_count() else None
    for pattern, knockout_round in _ROUND_BY_PATTERN.items():
        if re.fullmatch(pattern, name):
            return knockout_round._replace(replay=replay)
    return None


def format_knockout_round(knockout_round: KnockoutRound) -> str:
    """Returns the value of the Round tag."""
    depth, for_third_place, replay = knockout_round
    if for_third_place:
        name = "Third place"
    else:
        name = _STANDARD_NAMES[depth] if depth < len(_STANDARD_NAMES) else f"Round of {2 << depth}"
    return name if not replay else f"{name} replay" if replay == 1 else f"{name} replay {replay}"
