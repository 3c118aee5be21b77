"""What a reader must know before believing a picture or a page."""

from collections.abc import Mapping
from pathlib import PurePath

from kifu.core.wording import counted, listed, quoted
from kifu.notation.referee.checked import Checked

RESULT_ONLY = "Only the result is recorded, so there is no board to show."
NO_MOVES = "No moves are recorded, so there is no board to show."
_MOST_ERRORS = 3


def errors_in(file: str, checked: Checked) -> list[str]:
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
