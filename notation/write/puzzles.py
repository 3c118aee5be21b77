"""Writes a puzzle as a record.

The moves stop at the puzzle's position, so every command that reads the record starts there. The tag `Solution` holds
the only winning action, followed by best play. `Source` says where the ending comes from, and `Played` what was played.
"""

from kifu.core.abilities import format_line
from kifu.core.engine.puzzles import Puzzle
from kifu.core.game import AnyGame, seat_argument
from kifu.core.messages import _
from kifu.notation.record import Record
from kifu.notation.validate.game import validate_record
from kifu.notation.write.annotations import escape_comment
from kifu.notation.write.canonical import canonical, record_of

SOLUTION_TAG = "Solution"


def puzzle_task(game: AnyGame, puzzle: Puzzle) -> str:
    """Returns the sentences that set the puzzle."""
    player = seat_argument(game, game.turn(puzzle.state).seat or 0)
    return _("{player} plays and wins. Exactly one move does it.", player=player)


def puzzle_record(game: AnyGame, puzzle: Puzzle, source: str, fen: str | None = None) -> Record:
    """Returns the puzzle's record. It names no players, so that it never counts as one of their games."""
    tags = {"FEN": fen, "Source": source, "Played": puzzle.played, SOLUTION_TAG: format_line(puzzle.solution)}
    record = record_of(game, puzzle.history, {name: str(value) for name, value in tags.items() if value})
    main = record.main.with_final_comments(escape_comment(puzzle_task(game, puzzle)))
    return canonical(validate_record(record._replace(main=main)))
