"""A checked record as a result, for tables and statistics."""

import unicodedata

from kifu.core.events.results import Result
from kifu.core.games.registry import Rules
from kifu.notation.syntax.normalization import normalize_text
from kifu.notation.syntax.results import ClaimedResult
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.validate.header import ends_in_forfeit, forfeits_at_the_board, tagged_forfeit


def tag_value(checked: ValidatedGame, name: str) -> str:
    found = checked.header.tags.get(name)
    return found.value.strip() if found else ""


def result_of(checked: ValidatedGame) -> Result:
    assert checked.game is not None
    header, rules = checked.header, Rules.of(checked.game)
    # One name may be saved with its accents composed or apart.
    players = tuple(name and unicodedata.normalize("NFC", name) for name in header.players)
    run, (number, dot, _) = tag_value(checked, "Run"), tag_value(checked, "Round").partition(".")
    rotation = (run, number) if run and dot else None
    result = Result(
        rules, players, checked.winners, rotation, header.termination, round=0 if run else round_of(checked)
    )
    if header.bye:
        alone = tuple(name if seat == header.bye.seat else None for seat, name in enumerate(players))
        withdraws = header.bye.withdraws and not checked.winners
        return result._replace(players=alone, rotation=None, termination="bye", withdraws=withdraws)
    if unscored := ClaimedResult(checked.winners, checked.forfeits).unscored:
        return result._replace(unscored=unscored)
    if checked.forfeits and not checked.winners:
        return result._replace(all_forfeit=True, no_shows=checked.forfeits)
    forfeit = tagged_forfeit(header, rules.seats)
    if forfeit is None and checked.winners and (checked.forfeits or ends_in_forfeit(header)):
        forfeit = next((seat for seat in range(rules.seats) if seat not in checked.winners), None)
    if forfeit is None:
        return result
    has_begun = run or not checked.reported or forfeits_at_the_board(header)
    return result._replace(forfeit=forfeit, no_shows=() if has_begun or forfeit in checked.winners else (forfeit,))


def round_of(checked: ValidatedGame) -> int:
    """0 if it is not known."""
    number = normalize_text(tag_value(checked, "Round")).partition(".")[0]
    return int(number) if number.isascii() and number.isdigit() and len(number) < 9 else 0


def margin_of(checked: ValidatedGame) -> float | None:
    """Seat 1's lead, in a game for two that has a final score."""
    scores = checked.scores if checked.finished or checked.reported else None
    return scores[0] - scores[1] if scores and len(scores) == 2 else None


def awaits_result(checked: ValidatedGame) -> bool:
    """A scoresheet that is blank or half filled in, as against a game that was stopped without a result."""
    return not checked.decided and not checked.header.termination
