"""Every tag that kifu reads or writes, and the ways in which its name may be written."""

from kifu.core.games.registry import BUILT_IN_GAMES
from kifu.notation.syntax.folding import plain

SEATS = "Seats"
PLAYERS = tuple(f"Player{number}" for number in range(1, 10))
# A plug-in's options count only in its own records, so that loading it changes no other game's.
OPTIONS = tuple(dict.fromkeys(option.name for kind in BUILT_IN_GAMES for option in kind.schema))
_TAGS = (
    *("Game", SEATS, "FEN", *OPTIONS),
    *("White", "Black", *PLAYERS),
    *("Result", "Score", "Termination", "Forfeit"),
    *("Event", "Site", "Date", "Round", "Board"),
    *("Run", "Seed"),
)
TAG_NAMES = {name.lower(): name for name in _TAGS} | {"variant": "Game"}


def proper_name(written: str) -> str | None:
    """None for a tag that kifu does not know. Letter case is free, and a colon or an equals sign may follow."""
    return TAG_NAMES.get(plain(written).lower().rstrip(":="))
