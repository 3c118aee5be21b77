"""Pointing out a game that is in the input twice."""

import hashlib
from collections.abc import Hashable
from typing import NamedTuple

from kifu.cli.console import terminal
from kifu.core.games.registry import Rules
from kifu.core.wording import safe
from kifu.notation.referee.checked import Checked
from kifu.notation.referee.people import name_key
from kifu.notation.referee.summary import tag

# Two people may meet in round 1 of any number of events, and only so many of the latest are looked through.
_EVENTS_COMPARED = 200


class Sheet(NamedTuple):
    """What tells one game from another. It can go from one process to another."""

    file: str
    line: int
    run: str
    game: Hashable  # equal for sheets that may be of one game
    occasion: tuple[str, ...]  # these tell games apart only where both sheets give them
    board: str
    players: tuple[str, ...]
    winners: tuple[int, ...]
    is_vague: bool  # so bare that another game in the same file may well look the same

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    def is_same_game(self, other: "Sheet") -> bool:
        if self.is_vague and self.file == other.file:
            return False
        # With the seats changed it is a return game, unless it is at the very same table.
        if self.players != other.players and not (self.board and self.board == other.board):
            return False
        occasions = zip(self.occasion, other.occasion, strict=True)
        return all(mine == theirs for mine, theirs in occasions if mine and theirs)


def sheet_of(file: str, checked: Checked) -> Sheet:
    assert checked.game is not None
    players = tuple(name_key(name or "") for name in checked.header.players)
    number, board, actions = _known(checked, "Round"), _known(checked, "Board"), checked.played.actions
    occasion = tuple(_known(checked, name) for name in ("Event", "Site", "Date", "Run"))
    game: Hashable
    if number and any(players):
        game, is_vague = (checked.game.name, number, *sorted(players)), False
    else:
        content = Rules.of(checked.game), number, board, players, checked.winners, *map(str, actions)
        game = hashlib.blake2b(repr(content).encode(), digest_size=16).digest()
        is_vague = not (any(players) and (actions or board))
    return Sheet(file, checked.line, tag(checked, "Run"), game, occasion, board, players, checked.winners, is_vague)


def _known(checked: Checked, name: str) -> str:
    """PGN fills a tag that is not known with signs, as in ????.??.??."""
    return name_key(tag(checked, name)).strip("?.-").lstrip("0")


class Copies:
    """Whether a copy counts is the command's choice, which the warning states."""

    def __init__(self, *, count_once: bool = False) -> None:
        self._count_once = count_once
        self._sheets: dict[Hashable, list[Sheet]] = {}
        self._first_of_run: dict[str, Sheet] = {}

    def check(self, sheet: Sheet) -> bool:
        """Warns if an earlier sheet is of the same game. False if this one is to be left out."""
        if sheet.run and not self._count_once:
            self._check_run(sheet)
            return True
        similar = self._sheets.setdefault(sheet.game, [])
        same_game = [other for other in similar[-_EVENTS_COMPARED:] if sheet.is_same_game(other)]
        for other in same_game:
            if (other.players, other.winners) == (sheet.players, sheet.winners):
                _warn(sheet, f"this sheet repeats {other.place}; {'one counts' if self._count_once else 'both count'}")
                return not self._count_once
        if same_game:
            _warn(sheet, f"{same_game[0].place} has this round and these players with another result; both count")
        if not similar or sheet._replace(line=similar[-1].line) != similar[-1]:
            similar.append(sheet)
        return True

    def _check_run(self, sheet: Sheet) -> None:
        """A run may be of any length, so it is known by its first game alone."""
        first = self._first_of_run.setdefault(sheet.run, sheet)
        if first is not sheet and (first.game, first.players) == (sheet.game, sheet.players):
            _warn(sheet, f"this run was read before, at {first.place}; its games count again")


def _warn(sheet: Sheet, message: str) -> None:
    terminal.tell(safe(f"{sheet.place}: warning: {message}") + "\n")
