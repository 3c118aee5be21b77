"""Counting each game once, however often it is in the input."""

import pickle
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import NamedTuple, TypeVar

from kifu.cli import terminal
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.errors import INVALID
from kifu.cli.matches.seen_games import SeenGames
from kifu.core.events.results import Result
from kifu.core.messages import printable, quoted
from kifu.notation.player_names import name_key
from kifu.notation.syntax.normalization import normalize_text
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.validate.summary import tag_value

T = TypeVar("T")

# Two people may meet in round 1 of any number of events, and only so many of the latest are looked through.
_EVENTS_COMPARED = 200
_MOST_WARNINGS = 20  # a copy of a whole archive would otherwise fill the screen
_BYTES_HELD_IN_MEMORY = 8 << 20


class Sheet(NamedTuple):
    """What tells one game from another. It can go from one process to another."""

    file: str
    line: int
    run: str
    result: Result
    players: tuple[str, ...]  # by name_key
    round: str  # without what follows a dot
    board: str
    occasion: tuple[tuple[str, ...], ...]  # the event, the site, the date and the time, each as far as it is known
    subround: str  # what follows the dot
    moves: bytes  # two bytes of checksum for each action

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def is_bare(self) -> bool:
        """It says so little that a second game may well look the same."""
        return not (any(self.players) and (self.round or self.moves))

    @property
    def is_dated(self) -> bool:
        _event, _site, date, _time = self.occasion
        return len(date) >= 3

    @property
    def key(self) -> Hashable:
        """Equal for sheets that may be of one game."""
        if self.round:
            return self.result.rules.name, self.round, *sorted(self.players)
        return self.result.rules, self.players, self.moves

    @property
    def content(self) -> bytes:
        """Everything but its place."""
        return ascii(self._replace(file="", line=0, result=self.result._replace(players=()))).encode()

    def is_same_occasion(self, other: "Sheet") -> bool:
        """A tag tells two games apart only as far as both sheets give it."""
        pairs = zip(self.occasion, other.occasion, strict=True)
        return all(mine[: len(theirs)] == theirs[: len(mine)] for mine, theirs in pairs)

    def is_same_game(self, other: "Sheet") -> bool:
        """Of a sheet with the same key."""
        # With the seats changed it is a return game, unless it is at the very same table.
        if self.players != other.players and not (self.board and self.board == other.board):
            return False
        if self.subround and other.subround and self.subround != other.subround:
            return False
        # Two scoresheets of one game may differ by a slip or two, but not in most of their moves.
        moves = zip(memoryview(self.moves).cast("H"), memoryview(other.moves).cast("H"), strict=False)
        return self.is_same_occasion(other) and sum(1 if mine == theirs else -1 for mine, theirs in moves) >= 0

    def contradicts(self, other: "Sheet") -> bool:
        if not (self.result.is_decided and other.result.is_decided):
            return False
        return self._winners() != other._winners()

    def says_more_than(self, other: "Sheet") -> bool:
        return (self.result.is_decided, len(self.moves)) > (other.result.is_decided, len(other.moves))

    def _winners(self) -> list[str]:
        return sorted(self.players[seat] for seat in self.result.winners)


def sheet_of(file: str, checked: ValidatedGame, result: Result) -> Sheet:
    """Of a valid record, whose `result_of` is given."""
    players = tuple(name_key(name or "") for name in result.players)
    number, _, subround = _known(checked, "Round").partition(".")
    names = (tuple(filter(None, [_known(checked, name)])) for name in ("Event", "Site"))
    occasion = *names, _numbers(checked, "Date"), _numbers(checked, "Time")
    moves = b"".join([(zlib.crc32(str(action).encode()) & 0xFFFF).to_bytes(2) for action in checked.replay.actions])
    run, board = tag_value(checked, "Run"), _known(checked, "Board")
    return Sheet(file, checked.line, run, result, players, number, board, occasion, subround, moves)


def _known(checked: ValidatedGame, name: str) -> str:
    """PGN fills a tag that is not known with signs, as in ????.??.??."""
    return name_key(tag_value(checked, name)).strip("?.-").lstrip("0")


def _numbers(checked: ValidatedGame, name: str) -> tuple[str, ...]:
    """Equal for 2026.04.01 and 2026/4/1. A month may also be a word."""
    written = normalize_text(tag_value(checked, name)).casefold()
    return tuple(part.lstrip("0") for part in re.findall(r"[0-9]+|[^\W\d年月日]+", written))


@dataclass(slots=True)
class _Game:
    sheet: Sheet  # the one that says most
    index: int  # of that sheet, among those that are held back
    is_disputed: bool = False


class DuplicateGames:
    """Finds the sheets that are of one game, and says what it does about them."""

    def __init__(self, inputs: Inputs) -> None:
        self.copies = 0  # sheets that were left out because another sheet of the game counts
        self.disputed = 0  # sheets that were left out because they give different results for one game
        self._inputs = inputs
        self._games: defaultdict[Hashable, list[_Game]] = defaultdict(list)
        self._bare: defaultdict[str, list[_Game]] = defaultdict(list)  # by file
        self._of_runs = SeenGames()
        self._repeated_runs: set[str] = set()
        self._warnings = 0

    def once_each(self, records: Iterable[tuple[Sheet, T]]) -> Iterator[T]:
        """The item of one sheet for each game. Different results for a game are an error, and none of them counts.

        The games of bots pass at once. The others wait for the end of the input, since any sheet may be contradicted.
        """
        held = 0
        with SpooledTemporaryFile(_BYTES_HELD_IN_MEMORY) as waiting:
            for sheet, item in records:
                if not sheet.run:
                    self._hold(_Game(sheet, held))
                    pickle.dump(item, waiting)
                    held += 1
                elif self._is_new_in_run(sheet):
                    yield item
            games = [game for similar in self._games.values() for game in similar]
            self._name_double_bookings(game.sheet for game in games)
            counting = {game.index for game in (*games, *self._bare_games()) if not game.is_disputed}
            if self._warnings > _MOST_WARNINGS:
                terminal.report(f"note: only the first {_MOST_WARNINGS} of {self._warnings:,} warnings are shown")
            waiting.seek(0)
            for index in range(held):
                item = pickle.load(waiting)
                if index in counting:
                    yield item

    def adds_nothing(self, sheet: Sheet) -> bool:
        """For a command that cannot wait: whether an earlier sheet says all that this one says of the game."""
        if sheet.run:
            return self._was_read_in_run(sheet)
        if sheet.is_bare:
            return False
        for earlier in (game.sheet for game in self._same_games(sheet)):
            if earlier.moves.startswith(sheet.moves) and not (
                sheet.contradicts(earlier) or sheet.says_more_than(earlier)
            ):
                return True
        self._games[sheet.key].append(_Game(sheet, 0))
        return False

    def _same_games(self, sheet: Sheet) -> list[_Game]:
        return [game for game in self._games[sheet.key][-_EVENTS_COMPARED:] if sheet.is_same_game(game.sheet)]

    def _hold(self, new: _Game) -> None:
        sheet = new.sheet
        if sheet.is_bare:
            self._bare[sheet.file].append(new)
            return
        same_games = self._same_games(sheet)
        if not same_games:
            self._games[sheet.key].append(new)
            return
        game = next((each for each in same_games if not sheet.contradicts(each.sheet)), same_games[0])
        if sheet.contradicts(game.sheet):
            self.disputed += 1 if game.is_disputed else 2
            game.is_disputed = True
            message = f"{game.sheet.place} has the same game with another result; neither counts until one is corrected"
            terminal.write_err(printable(f"{sheet.place}: error: {message}") + "\n")
            self._inputs.fail(INVALID)
        elif game.is_disputed:
            self.disputed += 1
        else:
            self.copies += 1
            self._warn(sheet, f"this sheet repeats {game.sheet.place}; the game counts once")
            if sheet.says_more_than(game.sheet):
                game.sheet, game.index = sheet, new.index

    def _was_read_in_run(self, sheet: Sheet) -> bool:
        """A run that is played again keeps its Run tag, but a bot on a clock or with new code plays other games."""
        return bool(sheet.round) and self._of_runs.add(sheet.content + ascii(sheet.result.players).encode())

    def _is_new_in_run(self, sheet: Sheet) -> bool:
        if not self._was_read_in_run(sheet):
            return True
        self.copies += 1
        if sheet.run not in self._repeated_runs:
            self._repeated_runs.add(sheet.run)
            self._warn(sheet, "this game of the run was read before; each game of the run counts once")
        return False

    def _bare_games(self) -> Iterator[_Game]:
        """Equal results in one file are the games of a match. In two files they are one game if they give its day."""
        earlier: defaultdict[bytes, list[Sheet]] = defaultdict(list)
        has_told_of_doubt = False
        for games in self._bare_files():
            seen = Counter[bytes]()
            for game in games:
                sheet, content = game.sheet, game.sheet.content
                seen[content] += 1
                if seen[content] > len(earlier[content]):
                    earlier[content].append(sheet)
                    yield game
                    continue
                place = earlier[content][seen[content] - 1].place
                if sheet.is_dated and any(sheet.players):
                    self.copies += 1
                    self._warn(sheet, f"this sheet repeats {place}; the game counts once")
                    continue
                if any(sheet.players) and not has_told_of_doubt:
                    has_told_of_doubt = True
                    message = f"{place} has the same result; without a Round or a Date, these count as two games"
                    terminal.write_err(printable(f"{sheet.place}: note: {message}") + "\n")
                yield game

    def _bare_files(self) -> Iterator[list[_Game]]:
        """Each file's bare sheets, unless the file is a copy of another."""
        originals: defaultdict[bytes, list[list[_Game]]] = defaultdict(list)  # by their first sheet
        for games in sorted(self._bare.values(), key=len, reverse=True):
            first = games[0].sheet
            similar = originals[first.content]
            original = next((other for other in similar if _is_copy(games, other)), None)
            if original:
                self.copies += len(games)
                self._warn(first, f"this file repeats the results from {original[0].sheet.place} on; each counts once")
            else:
                similar.append(games)
                yield games

    def _name_double_bookings(self, sheets: Iterable[Sheet]) -> None:
        seated: defaultdict[tuple[str, str, str], list[Sheet]] = defaultdict(list)
        has_told_of_return_game = False
        for sheet in sheets:
            if not sheet.round:
                continue
            for key, name in dict(zip(sheet.players, sheet.result.players, strict=True)).items():
                if not name:
                    continue
                earlier = seated[sheet.result.rules.name, sheet.round, key]
                other = next(filter(sheet.is_same_occasion, earlier[-_EVENTS_COMPARED:]), None)
                earlier.append(sheet)
                if other is None:
                    continue
                message = f"{quoted(name)} appears twice in round {sheet.round}, here and at {other.place}"
                if sheet.key != other.key:
                    self._warn(sheet, f"{message}; check the names and the round")
                elif sheet.subround == other.subround and not has_told_of_return_game:
                    # In some events every round has a return game.
                    has_told_of_return_game = True
                    terminal.write_err(printable(f"{sheet.place}: note: {message}; these count as two games") + "\n")

    def _warn(self, sheet: Sheet, message: str) -> None:
        self._warnings += 1
        if self._warnings <= _MOST_WARNINGS:
            terminal.write_err(printable(f"{sheet.place}: warning: {message}") + "\n")


def _is_copy(games: list[_Game], original: list[_Game]) -> bool:
    """A copy may have been made before the original's last games were added. One result alone does not show that."""
    if len(games) == 1 < len(original):
        return False
    return all(mine.sheet.content == theirs.sheet.content for mine, theirs in zip(games, original, strict=False))
