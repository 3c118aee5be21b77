"""Which moves of a game deserve a button.
Games as one web page.

Every part of a drawing and every telling of a step is stored once, and an action lists the parts that come and go.
Each game's data is apart, and is parsed only when it is shown, so that a page of many games opens as fast as one.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from kifu.cli import terminal
from kifu.cli.render.html.templates import rendered
from kifu.cli.render.svg.board import drawing_of, sprites
from kifu.cli.render.svg.shapes import FONT, SEAT_COLOURS, Part
from kifu.cli.render.text import captions
from kifu.cli.render.text.captions import percent, seat_labels
from kifu.cli.render.text.replay import (
    Marks,
    Throw,
    events_of,
    glyph_sentences,
    marks_of,
    state_to_show,
    throw_of,
    with_symbols,
)
from kifu.cli.render.text.style import Writer
from kifu.core.actions import Action
from kifu.core.board import Event
from kifu.core.game import AnyGame
from kifu.core.messages import printable
from kifu.notation.record import GLYPHS, Move
from kifu.notation.validate.moves import Replay, round_number
from kifu.notation.write import annotations

_NAMED = re.compile(r"Turning point: ([0-9]+\.+ \S+?)[?!]* by ")
_MISTAKES = {GLYPHS["?"], GLYPHS["??"]}


def turning_points(game: AnyGame, played: Replay) -> Iterator[tuple[int, str]]:
    """Each with its number of written actions and its round. The engine's summary decides, or else the glyphs."""
    summary = [annotations.prose(text) for text in played.line.comments if annotations.is_engines(text)]
    named = [(found[1], text.rpartition(". ")[2]) for text in summary if (found := _NAMED.match(text))]
    for count, (move, after) in enumerate(played.written(), 1):
        if not move.has_notes:
            continue
        number = round_number(game.turn(played.states[after - 1]))
        if named:
            # A round may hold the same action twice. The summary ends with the sentence that the right one has.
            place, comments = f"{number} {played.actions[after - 1]}", " ".join(move.comments)
            turns = any(place == name and lesson in comments for name, lesson in named)
        else:
            turns = not _MISTAKES.isdisjoint(move.glyphs)
        if turns:
            yield count, number


_ABOUT = (("Event", "{}"), ("Site", "{}"), ("Date", "{}"), ("Round", "Round {}"))


class PageGame(NamedTuple):
    game: AnyGame | None  # None if the record is too faulty to name one
    players: Sequence[str | None]
    tags: Mapping[str, str]
    played: Replay
    verdict: str
    result: str
    closing_comments: Sequence[str] = ()
    notices: Sequence[str] = ()
    has_board: bool = True


def write_page(write: Writer, games: Iterator[PageGame]) -> None:
    if (first := next(games, None)) is None:
        terminal.report("there is no game to show")
        return
    page = _Page()
    values = {"sprites": sprites(), "font": FONT, "colours": _embedded(SEAT_COLOURS)}
    write(rendered("games.html", games=map(page.game, chain([first], games)), index=page.index, **values))


def _embedded(value: object) -> str:
    """JSON that cannot close the script element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


class _Page:
    def __init__(self) -> None:
        self.parts: dict[Part, int] = {}
        # Whether a step opens a turn, and the seat and the words of each of its events.
        self.tellings: dict[tuple[bool, tuple[tuple[int | None, str], ...]], int] = {}
        self._rows: list[dict[str, object]] = []

    def index(self) -> str:
        return _embedded({"games": self._rows, "parts": list(self.parts), "tellings": list(self.tellings)})

    def game(self, entry: PageGame) -> str:
        game, tags = entry.game, entry.tags
        labels, players = seat_labels(game, []) if game else [], dict(enumerate(entry.players))
        names = [printable(players.get(seat) or label) for seat, label in enumerate(labels)]
        row = {"game": game.name if game else "", "round": tags.get("Round", ""), "result": entry.result}
        named = names or [printable(name) for name in entry.players if name]
        self._rows.append({"names": named, **{key: printable(cell) for key, cell in row.items()}})
        about = [form.format(tags[tag]) for tag, form in _ABOUT if tag in tags]
        data: dict[str, Any] = {"verdict": entry.verdict, "line": [_prose(entry.played.line.comments), []]}
        if game:
            about.insert(0, captions.rules(game))
            data["seats"] = names
        if game and entry.has_board:
            data |= _Game(self, game, entry.players, entry.played).data
        extras = {"closing": _prose(entry.closing_comments), "notices": [printable(notice) for notice in entry.notices]}
        return _embedded({"about": printable(" · ".join(about)), **data, **_given(extras)})


class _Game:
    """The positions and moves of one game, in the numbers that its page gives to parts and tellings."""

    def __init__(self, page: _Page, game: AnyGame, players: Sequence[str | None], played: Replay) -> None:
        self._page, self._game, self._players = page, game, players
        self._narrator = game.board(played.states[0]).narrator
        self._size = (0, 0)  # of the largest drawing
        start = self._draw(played.states[0])
        line = self._line(played, start)
        extras = {**self._values(played.line.comments), "turning": list(turning_points(game, played))}
        self.data = {"size": self._size, "start": sorted(start), "line": line, **_given(extras)}

    def _draw(
        self, state: Any, focus: Action | None = None, throw: Throw | None = None, marks: Marks | None = None
    ) -> set[int]:
        """The numbers of the parts."""
        width, height, parts = drawing_of(self._game, state, self._players, focus, throw, marks)
        self._size = max(self._size[0], width), max(self._size[1], height)
        numbers = self._page.parts
        return {numbers.setdefault(part, len(numbers)) for part in parts}

    def _line(self, played: Replay, parts: set[int]) -> list[Any]:
        """Its comments and its moves. A move is its text, the parts that change, its telling, and what else it has."""
        game, written = self._game, played.written()
        moves, before, interrupted = list[Any](), 0, False
        for move, after in written:
            start = played.moves.index(move, before)
            turn, action = game.turn(played.states[start]), played.actions[after - 1]
            throw = throw_of(game, self._narrator, played, after) if self._narrator else None
            marks = marks_of(game, self._narrator, played, start, after)
            now = self._draw(played.states[state_to_show(game, played, after)], action, throw, marks)
            extras = self._notes(move, played.variations.get(move, []), parts) if move.has_notes else {}
            if (turn.opens and not turn.mover) or not moves or interrupted:
                extras["number"] = round_number(turn)
            elif turn.opens and game.long_turns:
                extras["number"] = "|"
            word = action if after - start == 1 else game.parse(move.word)
            row = [
                with_symbols(printable(str(word)), move.glyphs),
                sorted(now ^ parts),
                self._telling(played, start, after),
            ]
            moves.append([*row, extras] if extras else row)
            parts, before, interrupted = now, after, "comments" in extras or "variations" in extras
        return [_prose(played.line.comments), moves]

    def _telling(self, played: Replay, start: int, stop: int) -> int:
        """Without a narrator a step names only its seat, and the page adds the move."""
        turn = self._game.turn(played.states[start])
        events = events_of(self._narrator, played, start, stop) if self._narrator else []
        telling = turn.opens, tuple((event.seat, str(event.words)) for event in events or [Event(turn.seat, "")])
        return self._page.tellings.setdefault(telling, len(self._page.tellings))

    def _notes(self, move: Move, variations: Sequence[Replay], parts: set[int]) -> dict[str, Any]:
        lines = [self._line(other, parts) for other in variations]
        comments = [*glyph_sentences(self._game, move.glyphs), *_prose(move.comments)]
        return _given({"comments": comments, **self._values(move.comments), "variations": lines})

    def _values(self, comments: Sequence[str]) -> dict[str, Any]:
        chances = annotations.chances(comments, self._game.seats)
        percents = [percent(share, annotations.is_proven(comments)) for share in chances or ()]
        return {"chances": chances, "percents": percents, "margin": annotations.margin(comments)}


def _given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value not in (None, [])}


def _prose(comments: Sequence[str]) -> list[str]:
    return [printable(words) for words in map(annotations.prose, comments) if words]
