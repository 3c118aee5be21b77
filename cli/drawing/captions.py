"""The lines around a board: who is playing, and how the game stands."""

from collections.abc import Mapping, Sequence
from typing import Any

from kifu.cli.drawing.board import seat_labels
from kifu.cli.terminal import padded, safe, width
from kifu.core.game import AnyGame, Turn
from kifu.core.words import counted, listed
from kifu.notation.results import plain_number, spell_result, spell_scores

_AWAITED = {
    "placement": "place",
    "spare": "roll a spare die",
    "die": "choose a die",
    "lane-change": "change lanes or skip",
    "card": "name a card",
    "reserve": "name a reserve",
    "bid": "bid or pass",
}


def awaited(game: AnyGame, players: Sequence[str | None], turn: Turn) -> str:
    return f"{seat_labels(game, players)[turn.seat or 0]} to {_AWAITED.get(turn.awaits, turn.awaits)}"


def title(place: str, game: AnyGame, players: Sequence[str | None]) -> str:
    rules = f" ({', '.join(f'{name}={value}' for name, value in game.options.items())})" if game.options else ""
    names = f", {' v '.join(name or '?' for name in players)}" if any(players) else ""
    return safe(f"{place}: {game.name}{rules}{names}")


def verdict(
    game: AnyGame,
    players: Sequence[str | None],
    winners: Sequence[int],
    scores: Sequence[float] | None,
    why: str | None,
) -> str:
    score = f", score {spell_scores(scores)}" if scores else ""
    if not winners:
        return f"Unfinished{f' ({safe(why)})' if why else ''}{score}"
    names = listed(seat_labels(game, players)[seat] for seat in winners)
    headline = "Draw" if len(winners) == game.seats else f"{names} {'wins' if len(winners) == 1 else 'share the win'}"
    return f"{headline}{f' ({safe(why)})' if why else ''}: {spell_result(winners, game.seats)}{score}"


def sums(labels: Sequence[str], items: Sequence[Mapping[str, Any]], scores: Sequence[float]) -> str:
    """Each seat's score as a sum."""
    room = max(map(width, labels))
    lines = []
    for label, parts, score in zip(labels, items, scores, strict=True):
        terms = [_term(name, value) for name, value in parts.items() if name != "komi" or value]
        lines.append(f"{padded(label, room)}  {' + '.join(terms).replace('+ -', '- ')} = {plain_number(score)}\n")
    return "".join(lines)


def _term(name: str, value: list[str] | float) -> str:
    amount = len(value) if isinstance(value, list) else value
    noun = {"pieces": "piece", "empty": "empty square", "captures": "capture"}.get(name)
    return counted(int(amount), noun) if noun else f"{amount} {name}"
