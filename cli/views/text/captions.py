"""The lines around a board: who is playing, and how the game stands."""

import math
from collections.abc import Mapping, Sequence

from kifu.cli.console.terminal import padded, width
from kifu.core.board import Panel, Piece, Term
from kifu.core.game import AnyGame, Turn, seat_name
from kifu.core.wording import counted, listed, safe
from kifu.notation.referee.checked import Checked
from kifu.notation.referee.walker import with_names
from kifu.notation.syntax.results import Claim, plain_number, spell_scores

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
    return [safe(label) for label in labels]


def awaited(game: AnyGame, players: Sequence[str | None], turn: Turn) -> str:
    return f"{seat_labels(game, players)[turn.seat or 0]} to {safe(_AWAITED.get(turn.awaits, turn.awaits))}"


def rules(game: AnyGame) -> str:
    options = ", ".join(f"{name}={value}" for name, value in game.options.items())
    return f"{game.name} ({options})" if options else game.name


def title(place: str, game: AnyGame, players: Sequence[str | None]) -> str:
    names = f", {' v '.join(name or '?' for name in players)}" if any(players) else ""
    return safe(f"{place}: {rules(game)}{names}")


def verdict(
    game: AnyGame, players: Sequence[str | None], claim: Claim, scores: Sequence[float] | None, why: str | None
) -> str:
    score = f", score {spell_scores(scores)}" if scores else ""
    reason = f" ({safe(why)})" if why else ""
    if not claim.decides:
        return f"Unfinished{reason}{score}"
    names = listed(seat_labels(game, players)[seat] for seat in claim.winners)
    headlines = {0: "Nobody scores", 1: f"{names} wins", game.seats: "Draw"}
    return f"{headlines.get(len(claim.winners), f'{names} share the win')}{reason}: {claim.spelt(game.seats)}{score}"


def ending(game: AnyGame, checked: Checked) -> str:
    players = checked.header.players
    why = with_names(checked.outcome.reason, players, keep_seat=False) if checked.outcome else checked.early_end
    return verdict(game, players, Claim(checked.winners, checked.forfeits), checked.scores, why)


def sums(labels: Sequence[str], panels: Sequence[Panel]) -> str:
    """A line for each seat whose score has terms."""
    room = max(map(width, labels))
    return "".join(
        f"{padded(label, room)}  {sum_of(panel.terms)} = {total_of(panel.terms)}\n"
        for label, panel in zip(labels, panels, strict=False)
        if panel.terms
    )


def sum_of(terms: Sequence[Term], *, brief: bool = False) -> str:
    words = []
    for amount, adjective, noun in terms:
        if not noun or (brief and adjective):
            words.append(f"{plain_number(amount)} {adjective}")
        else:
            words.append(counted(int(amount), f"{adjective} {noun}".strip()))
    return " + ".join(words).replace("+ -", "- ")


def total_of(terms: Sequence[Term]) -> str:
    return str(plain_number(sum(term.amount for term in terms)))


def spell_hand(hand: Mapping[Piece, float]) -> str:
    letters = []
    for piece, count in hand.items():
        letters += [piece.letter, "*"] if count == math.inf else [piece.letter] * int(count)
    return "".join(letters)
