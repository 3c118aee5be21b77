"""Builds the viewer: one web page on which a reader steps through any number of games.

Each part of a drawing and each description of a move is stored once, and a move lists the parts that appear or
disappear. A game's JSON is parsed only when it is shown, so a page of many games opens as fast as a page of one.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from kifu.cli.render.html.templates import render_template
from kifu.cli.render.svg.board import draw_position, read_sprites
from kifu.cli.render.svg.shapes import FONT, SEAT_COLOURS, Part
from kifu.cli.render.text import captions
from kifu.cli.render.text.captions import format_chance
from kifu.cli.render.text.replay import (
    BoardMarks,
    DiceRoll,
    add_glyph_symbols,
    event_template,
    explain_glyphs,
    find_board_marks,
    find_dice_roll,
    find_events,
    shown_state_index,
)
from kifu.core.actions import Action
from kifu.core.game import AnyGame
from kifu.core.messages import N_, Text, _, printable, render
from kifu.notation.record import GLYPHS, Move
from kifu.notation.validate.moves import Replay, round_number
from kifu.notation.write import annotations

_MISTAKES = {GLYPHS["?"], GLYPHS["??"]}

# The scripts hold no text for people. They look it up here by key, and fill in the placeholders.
_SCRIPT_MESSAGES = {
    "start": N_("Start"),
    "invalidRecord": N_("An invalid record"),
    "gameOfTotal": N_("Game {number} of {total}"),
    "position": N_("The position: {status}"),
    "missingGame": N_(
        "The link asks for game “{game}”, which does not exist on this page. The end of game 1 is shown instead."
    ),
    "missingPosition": N_(
        "The link asks for position “{position}”, which does not exist in this game. "
        "The last position is shown instead."
    ),
    "plays": N_("{player} plays {move}."),
    "moveNumber": N_("Move {number}"),
    "stepOfTotal": N_("step {number} of {total}"),
    "thisTurn": N_("This turn:"),
    "margin": N_("{margin} points"),
    "variation": N_("Variation"),
    "inVariation": N_("This variation was not played. It replaces {move}."),
    "enterVariation": N_("Variation: {move}"),
    "backToVariation": N_("Back to the outer variation"),
    "backToGame": N_("Back to the game"),
    "turningPoints": N_("Turning points"),
    "winningChances": N_("Winning chances:"),
    "mistake": N_("mistake"),
    "turningPoint": N_("turning point"),
    "all": N_("All"),
    "round": N_("Round {number}"),
    "gamesFound": N_("Games found: {number} of {total}"),
    "versus": N_(" v "),
}


class PageGame(NamedTuple):
    """What the viewer shows of one record."""

    game: AnyGame | None  # None if the record is too damaged to say which game it is
    players: Sequence[str | None]
    tags: Mapping[str, str]
    replay: Replay
    verdict: str
    result: str
    closing_comments: Sequence[str] = ()
    notices: Sequence[Text] = ()
    has_board: bool = True


def render_viewer(games: Iterable[PageGame]) -> Iterator[str]:
    """Yields the page piece by piece, and reads one game at a time. There must be at least one game."""
    page = _PageData()
    return render_template(
        "games.html", games=map(page.add_game, games), index=page.index, sprites=read_sprites(), font=FONT
    )


def _script_json(value: object) -> str:
    """Returns JSON that cannot close the script element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


class _PageData:
    """Collects what the games of a page share. Parts and descriptions are numbered as they first occur."""

    def __init__(self) -> None:
        self.parts: dict[Part, int] = {}
        # A description says whether a move opens a turn, who makes it, and what happens in it.
        self.descriptions: dict[tuple[bool, int | None, tuple[str, ...]], int] = {}
        self._rows: list[dict[str, object]] = []

    def index(self) -> str:
        """Returns the shared JSON. The template calls this after all the games have been added."""
        messages = {key: _(text) for key, text in _SCRIPT_MESSAGES.items()}
        tables = {"games": self._rows, "parts": list(self.parts), "descriptions": list(self.descriptions)}
        return _script_json({**tables, "messages": messages, "colours": SEAT_COLOURS})

    def add_game(self, entry: PageGame) -> str:
        """Adds a game to the search list, and returns its own JSON."""
        game, tags = entry.game, entry.tags
        names = captions.seat_names(game, entry.players) if game else []
        row = {"game": game.name if game else "", "round": tags.get("Round", ""), "result": entry.result}
        named = names or [printable(name) for name in entry.players if name]
        self._rows.append({"names": named, **{key: printable(cell) for key, cell in row.items()}})
        about = [tags[tag] for tag in ("Event", "Site", "Date") if tag in tags]
        if "Round" in tags:
            about.append(_("Round {number}", number=tags["Round"]))
        data: dict[str, Any] = {"verdict": entry.verdict, "line": [_readable_comments(entry.replay.line.comments), []]}
        if game:
            about.insert(0, captions.format_rules(game))
            data["seats"] = names
        if game and entry.has_board:
            data |= _GameData(self, game, entry.players, entry.replay).data
        notices = [printable(render(notice)) for notice in entry.notices]
        extras = {"closing": _readable_comments(entry.closing_comments), "notices": notices}
        return _script_json({"about": printable(" · ".join(about)), **data, **_without_empty(extras)})


class _GameData:
    """Encodes the positions and moves of one game, with the page's numbers for parts and descriptions."""

    def __init__(self, page: _PageData, game: AnyGame, players: Sequence[str | None], replay: Replay) -> None:
        self._page, self._game, self._players = page, game, players
        self._narrator = game.board(replay.states[0]).narrator
        self._size = (0, 0)  # of the largest drawing
        start = self._draw(replay.states[0])
        line = self._encode_line(replay, start)
        extras = {**self._encode_evaluation(replay.line.comments), "turning": list(_find_turning_points(game, replay))}
        self.data = {"size": self._size, "start": sorted(start), "line": line, **_without_empty(extras)}

    def _draw(
        self, state: Any, focus: Action | None = None, roll: DiceRoll | None = None, marks: BoardMarks | None = None
    ) -> set[int]:
        """Draws a position, and returns the numbers of its parts."""
        width, height, parts = draw_position(self._game, state, self._players, focus, roll, marks)
        self._size = max(self._size[0], width), max(self._size[1], height)
        numbers = self._page.parts
        return {numbers.setdefault(part, len(numbers)) for part in parts}

    def _encode_line(self, replay: Replay, parts: set[int]) -> list[Any]:
        """Returns [comments, moves]. A move is [label, changed parts, description], and its extras if it has any."""
        game, written = self._game, replay.written()
        moves, before, interrupted = list[Any](), 0, False
        for move, after in written:
            start = replay.moves.index(move, before)
            turn, action = game.turn(replay.states[start]), replay.actions[after - 1]
            roll = find_dice_roll(game, self._narrator, replay, after) if self._narrator else None
            marks = find_board_marks(game, self._narrator, replay, start, after)
            new_parts = self._draw(replay.states[shown_state_index(game, replay, after)], action, roll, marks)
            extras = self._encode_notes(move, replay.variations.get(move, []), parts) if move.has_notes else {}
            if (turn.opens and not turn.mover) or not moves or interrupted:
                extras["number"] = round_number(turn)
            elif turn.opens and game.long_turns:
                extras["number"] = "|"
            word = action if after - start == 1 else game.parse(move.word)
            row = [
                add_glyph_symbols(printable(str(word)), move.glyphs),
                sorted(new_parts ^ parts),
                self._describe(replay, start, after),
            ]
            moves.append([*row, extras] if extras else row)
            parts, before, interrupted = new_parts, after, "comments" in extras or "variations" in extras
        return [_readable_comments(replay.line.comments), moves]

    def _describe(self, replay: Replay, start: int, stop: int) -> int:
        """Returns the number of a move's description. Without a narrator it has no events."""
        turn = self._game.turn(replay.states[start])
        events = find_events(self._narrator, replay, start, stop) if self._narrator else []
        description = turn.opens, turn.seat, tuple(event_template(event, self._game.seats) for event in events)
        return self._page.descriptions.setdefault(description, len(self._page.descriptions))

    def _encode_notes(self, move: Move, variations: Sequence[Replay], parts: set[int]) -> dict[str, Any]:
        lines = [self._encode_line(variation, parts) for variation in variations]
        comments = [*explain_glyphs(self._game, move.glyphs), *_readable_comments(move.comments)]
        return _without_empty({"comments": comments, **self._encode_evaluation(move.comments), "variations": lines})

    def _encode_evaluation(self, comments: Sequence[str]) -> dict[str, Any]:
        chances = annotations.chances(comments, self._game.seats)
        percents = [format_chance(share, annotations.is_proven(comments)) for share in chances or ()]
        return {"chances": chances, "percents": percents, "margin": annotations.margin(comments)}


def _find_turning_points(game: AnyGame, replay: Replay) -> Iterator[tuple[int, str]]:
    """Yields the number and the round of each move that the engine's summary numbers, or else of each mistake."""
    numbers = annotations.turning_point_numbers(replay.line.comments)
    for count, (move, after) in enumerate(replay.written(), 1):
        is_turning_point = after in numbers if numbers else not _MISTAKES.isdisjoint(move.glyphs)
        if is_turning_point and move.has_notes:
            yield count, round_number(game.turn(replay.states[after - 1]))


def _without_empty(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value not in (None, [])}


def _readable_comments(comments: Sequence[str]) -> list[str]:
    return [printable(words) for words in map(annotations.without_commands, comments) if words]
