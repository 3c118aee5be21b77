"""A checked record as a result, for tables and statistics."""

import unicodedata

from kifu.core.games.registry import Rules
from kifu.core.league.results import Result
from kifu.notation.referee import Checked

_FORFEITS = ("time forfeit", "rules infraction", "engine failure")


def tag(checked: Checked, name: str) -> str:
    found = checked.header.tags.get(name)
    return found.value.strip() if found else ""


def result_of(checked: Checked) -> Result:
    assert checked.game is not None
    run, (rotation, dot, _), blamed = tag(checked, "Run"), tag(checked, "Round").partition("."), tag(checked, "Forfeit")
    termination, seats = checked.header.termination, range(checked.game.seats)
    forfeit = next((seat for seat in seats if blamed == str(seat + 1)), None)
    if forfeit is None and checked.winners and (termination or "").lower() in _FORFEITS:
        forfeit = next((seat for seat in seats if seat not in checked.winners), None)
    # One name may be saved with its accents composed or apart.
    players = tuple(name and unicodedata.normalize("NFC", name) for name in checked.header.players)
    return Result(
        Rules.of(checked.game), players, checked.winners, (run, rotation) if run and dot else None, termination, forfeit
    )


def margin_of(checked: Checked) -> float | None:
    """Seat 1's lead, in a game for two that has a final score."""
    scores = checked.scores if checked.finished or checked.reported else None
    return scores[0] - scores[1] if scores and len(scores) == 2 else None


def awaits_result(checked: Checked) -> bool:
    """A scoresheet that is blank or half filled in, as against a game that was stopped without a result."""
    return not checked.winners and not checked.header.termination
