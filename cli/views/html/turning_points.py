"""Which moves of a game deserve a button."""

import re
from collections.abc import Iterator

from kifu.core.game import AnyGame
from kifu.notation.record import GLYPHS
from kifu.notation.referee.walker import Played, round_number
from kifu.notation.write import annotations

_NAMED = re.compile(r"Turning point: ([0-9]+\.+ \S+?)[?!]* by ")
_MISTAKES = {GLYPHS["?"], GLYPHS["??"]}


def turning_points(game: AnyGame, played: Played) -> Iterator[tuple[int, str]]:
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
