"""Which seat a record blames for a forfeit."""

from kifu.notation.referee.header import Header
from kifu.notation.syntax.folding import plain

_TERMINATIONS = ("forfeit", "time forfeit", "rules infraction", "engine failure")


def tagged_forfeit(header: Header, seats: int) -> int | None:
    written = plain(header.tags["Forfeit"].value) if "Forfeit" in header.tags else ""
    return next((seat for seat in range(seats) if written == str(seat + 1)), None)


def ends_in_forfeit(header: Header) -> bool:
    return (header.termination or "").lower() in _TERMINATIONS
