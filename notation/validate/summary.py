"""Reduces a validated game to the result that standings and statistics need."""

import unicodedata
from functools import lru_cache

from kifu.core.events.results import Result
from kifu.core.games.registry import Rules
from kifu.notation.syntax.normalization import normalize_text
from kifu.notation.syntax.results import ClaimedResult
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.validate.header import ends_in_forfeit, forfeits_at_the_board, tagged_forfeit


def tag_value(validated: ValidatedGame, name: str) -> str:
    tag = validated.header.tags.get(name)
    return tag.value.strip() if tag else ""


def result_of(validated: ValidatedGame) -> Result:
    """Returns who played and who won, and whether the game was a bye or a forfeit."""
    assert validated.game is not None
    header, rules = validated.header, Rules.of(validated.game)
    # One name may be saved with its accents composed or apart.
    players = tuple(name and unicodedata.normalize("NFC", name) for name in header.players)
    run, (number, dot, _game_number) = tag_value(validated, "Run"), tag_value(validated, "Round").partition(".")
    rotation = (run, number) if run and dot else None
    scores = (validated.finished or validated.reported) and validated.scores
    event_round = 0 if run else _round_number(number)
    result = Result(
        rules, players, validated.winners, rotation, header.termination, round=event_round, scores=scores or ()
    )
    if header.bye:
        alone = tuple(name if seat == header.bye.seat else None for seat, name in enumerate(players))
        withdraws = header.bye.withdraws and not validated.winners
        return result._replace(players=alone, rotation=None, termination="bye", withdraws=withdraws)
    if validated.forfeits and (unscored := ClaimedResult(validated.winners, validated.forfeits).unscored):
        return result._replace(unscored=unscored)
    if validated.forfeits and not validated.winners:
        return result._replace(all_forfeit=True, no_shows=validated.forfeits)
    if not (validated.forfeits or result.termination or "Forfeit" in header.tags):
        return result
    forfeit = tagged_forfeit(header, rules.seats)
    if forfeit is None and validated.winners and (validated.forfeits or ends_in_forfeit(header)):
        forfeit = next((seat for seat in range(rules.seats) if seat not in validated.winners), None)
    if forfeit is None:
        return result
    has_begun = run or not validated.reported or forfeits_at_the_board(header)
    return result._replace(forfeit=forfeit, no_shows=() if has_begun or forfeit in validated.winners else (forfeit,))


@lru_cache(maxsize=256)
def _round_number(round_tag: str) -> int:
    number = normalize_text(round_tag).partition(".")[0]
    return int(number) if number.isascii() and number.isdigit() and len(number) < 9 else 0


def margin_of(validated: ValidatedGame) -> float | None:
    """Returns the lead of seat 1, if the game has two seats and a final score."""
    scores = validated.scores if validated.finished or validated.reported else None
    return scores[0] - scores[1] if scores and len(scores) == 2 else None


def awaits_result(validated: ValidatedGame) -> bool:
    """Returns True for a blank or half-filled scoresheet, but not for a game that was stopped without a result."""
    return not validated.decided and not validated.header.termination
