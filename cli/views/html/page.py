"""Games as one web page.

Every part of a drawing is stored once, and an action lists the parts that come and go. Each game's data is apart, and
is parsed only when it is shown, so that a page of many games opens as fast as one.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from kifu.cli.console import terminal
from kifu.cli.console.terminal import Writer
from kifu.cli.views.html.templates import rendered
from kifu.cli.views.svg.board import drawing_of
from kifu.cli.views.svg.picture import sprites
from kifu.cli.views.svg.shapes import FONT, SEAT_COLOURS, Part
from kifu.cli.views.text import captions
from kifu.cli.views.text.captions import seat_labels
from kifu.core.actions import Action
from kifu.core.game import AnyGame
from kifu.core.wording import safe
from kifu.notation.record import Move
from kifu.notation.referee.walker import Played, round_number
from kifu.notation.write import annotations
from kifu.notation.write.text import with_glyphs

_ABOUT = (("Event", "{}"), ("Site", "{}"), ("Date", "{}"), ("Round", "Round {}"))


class PageGame(NamedTuple):
    game: AnyGame
    players: Sequence[str | None]
    tags: Mapping[str, str]
    played: Played
    verdict: str
    result: str
    closing_comments: Sequence[str] = ()


def write_page(write: Writer, games: Iterator[PageGame]) -> None:
    if (first := next(games, None)) is None:
        terminal.complain("there is no game to show")
        return
    page = _Page()
    values = {"sprites": sprites(), "font": FONT, "colours": _embedded(SEAT_COLOURS)}
    write(rendered("games.html", games=map(page.game, chain([first], games)), index=page.index, **values))


def _embedded(value: object) -> str:
    """JSON that cannot close the script element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


class _Page:
    def __init__(self) -> None:
        self._parts: dict[Part, int] = {}
        self._titles: list[str] = []
        self._size = (0, 0)  # of the present game's largest drawing

    def index(self) -> str:
        return _embedded({"titles": self._titles, "parts": list(self._parts)})

    def game(self, entry: PageGame) -> str:
        game, played = entry.game, entry.played
        players = dict(enumerate(entry.players))
        names = " v ".join(players.get(seat) or label for seat, label in enumerate(seat_labels(game, [])))
        self._titles.append(safe(f"{len(self._titles) + 1}. {names}, {entry.result}"))
        about = [captions.rules(game), *(form.format(entry.tags[tag]) for tag, form in _ABOUT if tag in entry.tags)]
        self._size = (0, 0)
        start = self._draw(entry, played.states[0])
        line = self._line(entry, played, start)
        return _embedded(
            {
                "title": safe(names),
                "about": safe(" · ".join(about)),
                "seats": seat_labels(game, entry.players),
                "size": self._size,
                "start": sorted(start),
                "line": line,
                "verdict": entry.verdict,
                "closing": _prose(entry.closing_comments),
            }
        )

    def _draw(self, entry: PageGame, state: Any, focus: Action | None = None) -> set[int]:
        """The numbers of the parts."""
        width, height, parts = drawing_of(entry.game, state, entry.players, focus)
        self._size = max(self._size[0], width), max(self._size[1], height)
        return {self._parts.setdefault(part, len(self._parts)) for part in parts}

    def _line(self, entry: PageGame, played: Played, parts: set[int]) -> list[Any]:
        """Its comments and its moves. A move is its text, the parts that change, and whatever else it has."""
        moves, before, interrupted = list[Any](), 0, False
        for move, after in played.written():
            written = [played.actions[at] for at in range(before, after) if played.moves[at]]
            turn = entry.game.turn(played.states[after - len(written)])
            now = self._draw(entry, played.states[after], written[-1])
            extras = self._notes(entry, move, played.variations.get(move, []), parts)
            if (turn.opens and not turn.mover) or not moves or interrupted:
                extras["number"] = round_number(turn)
            elif turn.opens and entry.game.long_turns:
                extras["number"] = "|"
            label, changes = with_glyphs(safe(" ".join(map(str, written))), move.glyphs), sorted(now ^ parts)
            moves.append([label, changes, extras] if extras else [label, changes])
            parts, before, interrupted = now, after, "comments" in extras or "variations" in extras
        return [_prose(played.line.comments), moves]

    def _notes(self, entry: PageGame, move: Move, variations: Sequence[Played], parts: set[int]) -> dict[str, Any]:
        if not move.has_notes:
            return {}
        notes = {
            "comments": _prose(move.comments),
            "chances": annotations.chances(move.comments, entry.game.seats),
            "margin": annotations.margin(move.comments),
            "variations": [self._line(entry, other, parts) for other in variations],
        }
        return {key: value for key, value in notes.items() if value not in (None, [])}


def _prose(comments: Sequence[str]) -> list[str]:
    return [safe(words) for words in map(annotations.prose, comments) if words]
