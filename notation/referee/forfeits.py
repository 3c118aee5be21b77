"""Which seat a record blames for a forfeit."""

from kifu.notation.referee.header import Header
from kifu.notation.syntax.folding import plain

_AT_THE_BOARD = ("time forfeit", "rules infraction", "engine failure")
_TERMINATIONS = (
    "forfeit",
    "forfait",
    "no-show",
    "no show",
    "default",
    "walkover",
    "kampflos",
    "不戦勝",
    "不戦敗",
    *_AT_THE_BOARD,
)


def tagged_forfeit(header: Header, seats: int) -> int | None:
    written = plain(header.tags["Forfeit"].value) if "Forfeit" in header.tags else ""
    return next((seat for seat in range(seats) if written == str(seat + 1)), None)


def ends_in_forfeit(header: Header) -> bool:
    return (header.termination or "").lower() in _TERMINATIONS


def forfeits_at_the_board(header: Header) -> bool:
    """The game had begun, though its moves may not be written down."""
    return (header.termination or "").lower() in _AT_THE_BOARD
