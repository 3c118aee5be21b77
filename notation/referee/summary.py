"""A checked record as a result, for tables and statistics."""

import unicodedata

from kifu.core.games.registry import Rules
from kifu.core.stats.results import Result
from kifu.notation.referee.checked import Checked
from kifu.notation.referee.forfeits import ends_in_forfeit, tagged_forfeit


def tag(checked: Checked, name: str) -> str:
    found = checked.header.tags.get(name)
    return found.value.strip() if found else ""


def result_of(checked: Checked) -> Result:
    assert checked.game is not None
    header, rules = checked.header, Rules.of(checked.game)
    # One name may be saved with its accents composed or apart.
    players = tuple(name and unicodedata.normalize("NFC", name) for name in header.players)
    if header.bye:
        alone = tuple(name if seat == header.bye.seat else None for seat, name in enumerate(players))
        return Result(rules, alone, checked.winners, termination="bye")
    run, (number, dot, _) = tag(checked, "Run"), tag(checked, "Round").partition(".")
    rotation = (run, number) if run and dot else None
    if checked.forfeits and not checked.winners:
        return Result(rules, players, (), rotation, header.termination, all_forfeit=True)
    forfeit = tagged_forfeit(header, rules.seats)
    if forfeit is None and checked.winners and (checked.forfeits or ends_in_forfeit(header)):
        forfeit = next((seat for seat in range(rules.seats) if seat not in checked.winners), None)
    return Result(rules, players, checked.winners, rotation, header.termination, forfeit)


def margin_of(checked: Checked) -> float | None:
    """Seat 1's lead, in a game for two that has a final score."""
    scores = checked.scores if checked.finished or checked.reported else None
    return scores[0] - scores[1] if scores and len(scores) == 2 else None


def awaits_result(checked: Checked) -> bool:
    """A scoresheet that is blank or half filled in, as against a game that was stopped without a result."""
    return not checked.decided and not checked.header.termination
