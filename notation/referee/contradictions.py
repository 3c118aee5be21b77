"""Scoresheets that can be read, but say two things that cannot both be true."""

import unicodedata
from collections.abc import Iterator
from typing import TYPE_CHECKING

from kifu.core.abilities import Auctions
from kifu.core.game import AnyGame, seat_name, share_of
from kifu.core.wording import quoted
from kifu.notation.referee.forfeits import ends_in_forfeit, tagged_forfeit
from kifu.notation.referee.header import player_tags
from kifu.notation.syntax.byes import is_no_opponent, mentions_bye
from kifu.notation.syntax.results import spell_scores

if TYPE_CHECKING:
    from kifu.notation.referee.checked import Checked

Fault = tuple[str, str]  # the tag to point at, and the message


def contradictions(checked: "Checked", game: AnyGame) -> Iterator[Fault]:
    header = checked.header
    if "Run" not in header.tags:  # a bot may well play itself
        yield from _of_names(checked, game)
    if "Forfeit" in header.tags and header.tags["Forfeit"].value.strip():
        yield from _of_forfeit(checked, game)
    if header.termination:
        yield from _of_termination(checked, game, header.termination)
    if header.bye:
        yield from _of_bye(checked)
    elif checked.reported and checked.winners and checked.early_end == "reported":
        yield from _of_score(checked, game)


def _of_names(checked: "Checked", game: AnyGame) -> Iterator[Fault]:
    seated: dict[str, str] = {}
    for tag, name in zip(player_tags(game, game.seats), checked.header.players, strict=True):
        if not name or checked.header.bye:
            continue
        first = seated.setdefault(unicodedata.normalize("NFC", name), tag)
        if first != tag:
            yield tag, f"{quoted(name)} is both {first} and {tag}"
        elif not checked.played.actions and is_no_opponent(name):
            yield tag, f"a bye has one player and this table has more, so {quoted(name)} counts as a name"


def _of_forfeit(checked: "Checked", game: AnyGame) -> Iterator[Fault]:
    if checked.forfeits and not checked.winners:
        return
    seat = tagged_forfeit(checked.header, game.seats)
    if seat is None:
        written = quoted(checked.header.tags["Forfeit"].value)
        yield "Forfeit", f"{written} names no seat and has no effect; write a number from 1 to {game.seats}"
    elif seat in checked.winners:
        yield "Forfeit", f"{seat_name(game, seat)} forfeits, but scores in the result {checked.result}"
    elif checked.finished:
        yield "Forfeit", f"{seat_name(game, seat)} forfeits, but the game was played to its end"
    elif not checked.winners:
        yield "Forfeit", f"{seat_name(game, seat)} forfeits, but the record has no result"


def _of_termination(checked: "Checked", game: AnyGame, termination: str) -> Iterator[Fault]:
    said, words = f"the game ended by {quoted(termination)}", termination.lower()
    if mentions_bye(termination) and not checked.header.bye:
        fault = "actions" if checked.played.actions else "more than one player"
        yield "Termination", f"this is called a bye, but it has {fault}"
    elif words == "double forfeit" and checked.winners:
        yield "Termination", f"{said}, but the result is {checked.result}"
    elif len(checked.winners) == game.seats and (words == "resignation" or ends_in_forfeit(checked.header)):
        yield "Termination", f"{said}, but nobody loses in the result {checked.result}"


def _of_bye(checked: "Checked") -> Iterator[Fault]:
    bye = checked.header.bye
    if not (bye and bye.seat is not None and checked.decided):
        return
    points = share_of(bye.seat, checked.winners)
    if bye.points not in (None, points):
        yield "Result", f"Termination makes this bye worth {bye.points:g}, but {checked.result} counts, with {points:g}"
    elif bye.points is None and checked.winners and not points:
        yield "Result", f"{checked.result} gives the point to the empty seat; a bye without a point is written 0-0"


def _of_score(checked: "Checked", game: AnyGame) -> Iterator[Fault]:
    scores = checked.scores
    # Where there are chips to pay back, the best score need not win.
    if not scores or isinstance(game, Auctions):
        return
    if checked.winners != tuple(seat for seat, score in enumerate(scores) if score == max(scores)):
        yield "Score", f"the score {spell_scores(scores)} does not give the result {checked.result}, which counts"
