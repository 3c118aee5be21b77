"""The lines around a board: who is playing, and how the game stands."""

from collections.abc import Mapping, Sequence
from typing import Any

from kifu.cli.console.terminal import padded, width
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
    names = [*players, *[None] * game.seats]
    return [
        seat_name(game, seat).capitalize() + (f" ({safe(name)})" if name else "")
        for seat, name in enumerate(names[: game.seats])
    ]


def awaited(game: AnyGame, players: Sequence[str | None], turn: Turn) -> str:
    return f"{seat_labels(game, players)[turn.seat or 0]} to {_AWAITED.get(turn.awaits, turn.awaits)}"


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


def sums(labels: Sequence[str], items: Sequence[Mapping[str, Any]]) -> str:
    room = max(map(width, labels))
    return "".join(
        f"{padded(label, room)}  {' = '.join(sum_of(own))}\n" for label, own in zip(labels, items, strict=True)
    )


def sum_of(items: Mapping[str, Any]) -> tuple[str, str]:
    """One seat's score: its terms, and their total."""
    amounts = {name: len(value) if isinstance(value, list) else value for name, value in items.items()}
    terms = [_term(name, amount) for name, amount in amounts.items() if name != "komi" or amount]
    return " + ".join(terms).replace("+ -", "- "), str(plain_number(sum(amounts.values())))


def _term(name: str, amount: float) -> str:
    noun = {"pieces": "piece", "empty": "empty square", "captures": "capture"}.get(name)
    return counted(int(amount), noun) if noun else f"{amount} {name}"


def auction_line(auction: Mapping[str, Any]) -> str:
    parts = [f"For sale: {auction['card']}, from " + (f"seat {auction['owner']}" if auction["owner"] else "the bank")]
    if auction["reserve"]:
        parts.append(f"reserve {auction['reserve']}")
    if auction["bid"]:
        parts.append(f"seat {auction['bidder']} bids {auction['bid']}")
    return "; ".join(parts)
