"""A written record to JSON Lines. docs/notation.md has the schema."""

import json
import re

from kifu.core.game import Json
from kifu.notation.record import Line, Record


def as_json(record: Record) -> dict[str, Json]:
    written: dict[str, Json] = {"tags": {tag.name: tag.value for tag in record.tags}, **_line_json(record.main)}
    if record.closing:
        written["result"] = record.closing.text
    if record.closing_comments:
        written["closing_comments"] = record.closing_comments
    return written


def dump(value: Json) -> str:
    """One line, without the characters that a terminal would obey or that some readers take for a line end."""
    text = json.dumps(value, ensure_ascii=False)
    if text.isascii() and "\x7f" not in text:
        return text
    return re.sub("[\x7f-\x9f\u2028\u2029\ud800-\udfff]", lambda found: f"\\u{ord(found[0]):04x}", text)


def _line_json(line: Line) -> dict[str, Json]:
    notes: list[Json] = []
    for at, move in enumerate(line.moves, 1):
        if move.has_notes:
            variations = [_line_json(variation) for variation in move.variations]
            note: dict[str, Json] = {
                "at": at,
                "glyphs": move.glyphs,
                "comments": move.comments,
                "variations": variations,
            }
            notes.append({key: value for key, value in note.items() if value})
    parts: dict[str, Json] = {"comments": line.comments, "moves": [move.word for move in line.moves], "notes": notes}
    return {key: value for key, value in parts.items() if value or key == "moves"}
