"""Chances in words.
The lines around a board: who is playing, and how the game stands.
What a reader must know before believing a picture or a page.
"""

import math
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from kifu.cli.render.text.style import display_width, padded
from kifu.core.board import Panel, Piece, ScoreTerm
from kifu.core.game import AnyGame, Turn, seat_name
from kifu.core.messages import counted, listed, printable, quoted
from kifu.notation.syntax.results import ClaimedResult, format_scores, plain_number
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.validate.moves import with_names


def percent(share: float, proven: bool = False) -> str:
    """Only a proven result is 0% or 100%. An estimate that has been rounded to 0 or 1 is still an estimate."""
    if not (proven and share in (0, 1)):
        if share <= 0.005:
            return "<1%"
        if share >= 0.995:
            return ">99%"
    return f"{share:.0%}"


_AWAITED = {
    "placement": "place",
    "spare": "roll a spare die",
    "die": "choose a die",
    "lane-change": "change lanes or skip",
    "card": "name a card",
    "reserve": "name a reserve",
    "bid": "bid or pass",
}


def seat_labels(game: AnyGame, players: Sequence[str | None]) -> list[str]:
    labels = [seat_name(game, seat).capitalize() for seat in range(game.seats)]
    for seat, name in enumerate(players[: game.seats]):
        if name:
            labels[seat] += f" ({name})"
    return [printable(label) for label in labels]


def awaited(game: AnyGame, players: Sequence[str | None], turn: Turn) -> str:
    return f"{seat_labels(game, players)[turn.seat or 0]} to {printable(_AWAITED.get(turn.awaits, turn.awaits))}"


def rules(game: AnyGame) -> str:
    options = ", ".join(f"{name}={value}" for name, value in game.options.items())
    return f"{game.name} ({options})" if options else game.name


def title(place: str, game: AnyGame, players: Sequence[str | None]) -> str:
    names = f", {' v '.join(name or '?' for name in players)}" if any(players) else ""
    return printable(f"{place}: {rules(game)}{names}")


def verdict(
    game: AnyGame, players: Sequence[str | None], claim: ClaimedResult, scores: Sequence[float] | None, why: str | None
) -> str:
    score = f", score {format_scores(scores)}" if scores else ""
    reason = f" ({printable(why)})" if why else ""
    if not claim.decides:
        return f"Unfinished{reason}{score}"
    names = listed(seat_labels(game, players)[seat] for seat in claim.winners)
    headlines = {0: "Nobody scores", 1: f"{names} wins", game.seats: "Draw"}
    return f"{headlines.get(len(claim.winners), f'{names} share the win')}{reason}: {claim.spelt(game.seats)}{score}"


def ending(game: AnyGame, checked: ValidatedGame) -> str:
    players = checked.header.players
    why = with_names(checked.outcome.reason, players, keep_seat=False) if checked.outcome else checked.early_end
    return verdict(game, players, ClaimedResult(checked.winners, checked.forfeits), checked.scores, why)


def sums(labels: Sequence[str], panels: Sequence[Panel]) -> str:
    """A line for each seat whose score has terms."""
    room = max(map(display_width, labels))
    return "".join(
        f"{padded(label, room)}  {sum_of(panel.terms)} = {total_of(panel.terms)}\n"
        for label, panel in zip(labels, panels, strict=False)
        if panel.terms
    )


def sum_of(terms: Sequence[ScoreTerm], *, brief: bool = False) -> str:
    labels = ((term.short_label if brief else term.label, plain_number(term.amount)) for term in terms)
    words = [str(label.with_arguments(count=count)) for label, count in labels]
    return " + ".join(words).replace("+ -", "- ")


def total_of(terms: Sequence[ScoreTerm]) -> str:
    return str(plain_number(sum(term.amount for term in terms)))


def spell_hand(hand: Mapping[Piece, float]) -> str:
    letters = []
    for piece, count in hand.items():
        letters += [piece.letter, "*"] if count == math.inf else [piece.letter] * int(count)
    return "".join(letters)


RESULT_ONLY = "Only the result is recorded, so there is no board to show."
NO_MOVES = "No moves are recorded, so there is no board to show."
_MOST_ERRORS = 3


def errors_in(file: str, checked: ValidatedGame) -> list[str]:
    """The file's folders are left out, since the page is for other people."""
    notices = []
    for error in checked.errors[:_MOST_ERRORS]:
        line, first_column = checked.record.source.excerpt(error.line)
        word = line[error.column - first_column :][: error.width].strip()
        place = f"line {error.line}, column {error.column} of {PurePath(file).name}"
        if word:
            place += f" ({quoted(word)})"
        notices.append(f"Invalid at {place}: {error.message}")
    if len(checked.errors) > _MOST_ERRORS:
        notices.append(f"And {counted(len(checked.errors) - _MOST_ERRORS, 'more error')}.")
    return notices


def what_if(changes: Mapping[str, str], recorded: str | None) -> str:
    rules = listed(f"{name}={value}" for name, value in changes.items())
    notice = f"What if {rules}? This is the score under changed rules, not the game's own."
    return f"{notice} The record says {recorded}." if recorded else notice
