"""Counts each game once, however many scoresheets of it are in the input.

Two sheets are of one game if they have the same players and Round or, without a Round, the same players and moves.
Another Event, Site, Date or Time makes them separate games. There are two special kinds of sheet:

- A bot's game has a Run tag, and only an exact copy of it is a duplicate.
- A bare sheet has no names, or has neither a Round nor moves. Equal bare sheets may well be the games of a match.
"""

import pickle
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from tempfile import SpooledTemporaryFile
from typing import NamedTuple, TypeVar

from kifu.cli.events.notices import Notice, Notify
from kifu.cli.matches.seen_games import moves_and_fingerprint
from kifu.core.events.results import Result
from kifu.core.messages import N_, Message, quoted
from kifu.notation.player_names import name_key
from kifu.notation.syntax.normalization import normalize_text
from kifu.notation.syntax.rounds import standard_round_name
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.validate.summary import tag_value

T = TypeVar("T")

_MAX_SHEETS_COMPARED = 200  # two people may meet in round 1 of any number of events, so only the latest are compared
_MAX_WARNINGS = 20  # a copy of a whole archive would otherwise fill the screen
_MAX_BYTES_IN_MEMORY = 8 << 20
_REPEATED_SHEET = N_("This sheet repeats {place}. The game counts once.")


class Occasion(NamedTuple):
    """Where and when a game was played. Each field holds the parts of its tag that are known."""

    event: tuple[str, ...]
    site: tuple[str, ...]
    date: tuple[str, ...]
    time: tuple[str, ...]

    def matches(self, other: "Occasion") -> bool:
        """Returns whether the two agree as far as both are known."""
        return all(mine[: len(theirs)] == theirs[: len(mine)] for mine, theirs in zip(self, other, strict=True))


class Sheet(NamedTuple):
    """What identifies the game on a scoresheet. It can be sent to another process."""

    file: str
    line: int
    run: str
    result: Result
    players: tuple[str, ...]  # as given by name_key
    round: str  # the Round tag before its dot, or the standard name of a knockout round
    subround: str  # the Round tag after its dot
    board: str
    occasion: Occasion
    moves: str  # each is followed by a space
    fingerprint: bytes | None

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def is_bare(self) -> bool:
        return not (any(self.players) and (self.round or self.moves))

    @property
    def key(self) -> Hashable:
        """A value that is equal for all sheets which may be of one game."""
        if self.round:
            return self.result.rules.name, self.round, *sorted(self.players)
        return self.result.rules, self.players, self.moves

    @property
    def content(self) -> Hashable:
        """Everything except the sheet's place and the spelling of its names."""
        return self._replace(file="", line=0, result=self.result._replace(players=(), scores=()))

    def is_same_game(self, other: "Sheet") -> bool:
        """Returns whether a sheet with the same key is of the same game."""
        # With the seats changed it is a return game, unless it is at the same board.
        if self.players != other.players and not (self.board and self.board == other.board):
            return False
        if self.subround and other.subround and self.subround != other.subround:
            return False
        if not self.occasion.matches(other.occasion):
            return False
        # Two scoresheets of one game may differ by a mistake or two, but not in most of their moves.
        agreements = [mine == theirs for mine, theirs in zip(self.moves.split(), other.moves.split(), strict=False)]
        return 2 * sum(agreements) >= len(agreements)

    def contradicts(self, other: "Sheet") -> bool:
        return self.result.is_decided and other.result.is_decided and self._winners() != other._winners()

    def says_more_than(self, other: "Sheet") -> bool:
        """Returns whether this sheet has a result that the other lacks, or else more moves."""
        return (self.result.is_decided, self.moves.count(" ")) > (other.result.is_decided, other.moves.count(" "))

    def _winners(self) -> list[str]:
        return sorted(self.players[seat] for seat in self.result.winners)


def sheet_of(file: str, validated: ValidatedGame, result: Result) -> Sheet:
    """Returns the sheet of a valid record. `result` is its `result_of`."""
    run, round_tag, board, *occasion = [
        tag_value(validated, name) for name in ("Run", "Round", "Board", "Event", "Site", "Date", "Time")
    ]
    players = tuple([name_key(name or "") for name in result.players])
    number, _dot, subround = _known_part(round_tag).partition(".")
    if not (run or result.round):
        number = standard_round_name(round_tag.partition(".")[0]) or number
    table = number, subround, _known_part(board), _read_occasion(*occasion)
    return Sheet(file, validated.line, run, result, players, *table, *moves_and_fingerprint(validated))


@lru_cache(maxsize=1024)
def _known_part(value: str) -> str:
    """Returns a tag's value in a form for comparing, without the filler that PGN has in ????.??.??."""
    return name_key(value).strip("?.-").lstrip("0")


@lru_cache(maxsize=1024)
def _read_occasion(event: str, site: str, date: str, time: str) -> Occasion:
    event_parts, site_parts = (tuple(filter(None, [_known_part(value)])) for value in (event, site))
    return Occasion(event_parts, site_parts, _date_parts(date), _date_parts(time))


def _date_parts(value: str) -> tuple[str, ...]:
    """Splits a date or time, so that 2026.04.01 equals 2026/4/1. A month may also be a word."""
    parts = re.findall(r"[0-9]+|[^\W\d年月日]+", normalize_text(value).casefold())
    return tuple(part.lstrip("0") for part in parts)


@dataclass(slots=True)
class _Game:
    sheet: Sheet  # the one that says most
    index: int  # of that sheet, among those that wait for the end of the input
    is_disputed: bool = False


class DuplicateFinder:
    """Finds the sheets that are of one game, and reports what it does about them."""

    def __init__(self, notify: Notify) -> None:
        self.copies = 0  # sheets that were left out because another sheet of the game counts
        self.disputed = 0  # sheets that were left out because they give different results for one game
        self._notify = notify
        self._games_by_key: defaultdict[Hashable, list[_Game]] = defaultdict(list)
        self._bare_games_by_file: defaultdict[str, list[_Game]] = defaultdict(list)
        self._bot_games: set[int] = set()  # only their hashes, because a run may have millions
        self._repeated_runs: set[str] = set()
        self._warnings = 0

    def once_each(self, records: Iterable[tuple[Sheet, T]], *, in_memory: bool = False) -> Iterator[T]:
        """Yields the item of one sheet for each game. Different results for a game are an error, and none counts.

        The games of bots pass at once. The others wait for the end of the input, since any sheet may be contradicted.
        They wait in a temporary file, unless the caller will keep them `in_memory` anyway.
        """
        count, kept = 0, list[T]()
        with SpooledTemporaryFile(_MAX_BYTES_IN_MEMORY) as waiting:
            for sheet, item in records:
                if not sheet.run:
                    self._add(_Game(sheet, count))
                    if in_memory:
                        kept.append(item)
                    else:
                        pickle.dump(item, waiting)
                    count += 1
                elif self._is_copy_of_bot_game(sheet):
                    self._report_copy_of_bot_game(sheet)
                else:
                    yield item
            games = [game for similar in self._games_by_key.values() for game in similar]
            self._report_double_bookings(game.sheet for game in games if game.sheet.round)
            counting = {game.index for game in (*games, *self._distinct_bare_games()) if not game.is_disputed}
            if self._warnings > _MAX_WARNINGS:
                text = N_("Only the first {shown} of {total:,} warnings are shown.")
                self._notify(Notice("note", Message(text, shown=_MAX_WARNINGS, total=self._warnings)))
            waiting.seek(0)
            for index in range(count):
                item = kept[index] if in_memory else pickle.load(waiting)
                if index in counting:
                    yield item

    def adds_nothing(self, sheet: Sheet) -> bool:
        """Returns whether an earlier sheet says all that this one says. It is for callers that cannot wait."""
        if sheet.run:
            return self._is_copy_of_bot_game(sheet)
        if sheet.is_bare:
            return False
        for game in self._same_games(sheet):
            is_different = sheet.contradicts(game.sheet) or sheet.says_more_than(game.sheet)
            if game.sheet.moves.startswith(sheet.moves) and not is_different:
                return True
        self._games_by_key[sheet.key].append(_Game(sheet, 0))
        return False

    def _same_games(self, sheet: Sheet) -> list[_Game]:
        latest = self._games_by_key[sheet.key][-_MAX_SHEETS_COMPARED:]
        return [game for game in latest if sheet.is_same_game(game.sheet)]

    def _add(self, new: _Game) -> None:
        sheet = new.sheet
        if sheet.is_bare:
            self._bare_games_by_file[sheet.file].append(new)
            return
        same_games = self._same_games(sheet)
        if not same_games:
            self._games_by_key[sheet.key].append(new)
            return
        game = next((game for game in same_games if not sheet.contradicts(game.sheet)), same_games[0])
        if sheet.contradicts(game.sheet):
            self.disputed += 1 if game.is_disputed else 2
            game.is_disputed = True
            text = N_("{place} has the same game with another result. Neither counts until one is corrected.")
            self._notify(Notice("error", Message(text, place=game.sheet.place), sheet.place))
        elif game.is_disputed:
            self.disputed += 1
        else:
            self.copies += 1
            self._warn(sheet, _REPEATED_SHEET, place=game.sheet.place)
            if sheet.says_more_than(game.sheet):
                game.sheet, game.index = sheet, new.index

    def _is_copy_of_bot_game(self, sheet: Sheet) -> bool:
        if not sheet.round:
            return False
        # The moves matter: a run that is played again keeps its Run tag, but a bot on a clock plays other games.
        result = sheet.result
        tags = sheet.run, sheet.round, sheet.subround, sheet.occasion, result.rules
        key = hash((tags, result.players, result.winners, result.termination, sheet.moves))
        is_copy = key in self._bot_games
        self._bot_games.add(key)
        return is_copy

    def _report_copy_of_bot_game(self, sheet: Sheet) -> None:
        self.copies += 1
        if sheet.run not in self._repeated_runs:
            self._repeated_runs.add(sheet.run)
            self._warn(sheet, N_("This game of the run was read before. Each game of the run counts once."))

    def _distinct_bare_games(self) -> Iterator[_Game]:
        """Equal results in one file are the games of a match. In two files they are one game if they give its day."""
        earlier: defaultdict[Hashable, list[Sheet]] = defaultdict(list)
        has_reported_doubt = False
        for games in self._distinct_bare_files():
            occurrences = Counter[Hashable]()
            for game in games:
                sheet, content = game.sheet, game.sheet.content
                occurrences[content] += 1
                if occurrences[content] > len(earlier[content]):
                    earlier[content].append(sheet)
                elif any(sheet.players):
                    place = earlier[content][occurrences[content] - 1].place
                    if len(sheet.occasion.date) >= 3:
                        self.copies += 1
                        self._warn(sheet, _REPEATED_SHEET, place=place)
                        continue
                    if not has_reported_doubt:
                        has_reported_doubt = True
                        text = N_("{place} has the same result. Without a Round or a Date, these count as two games.")
                        self._notify(Notice("note", Message(text, place=place), sheet.place))
                yield game

    def _distinct_bare_files(self) -> Iterator[list[_Game]]:
        """Yields the bare sheets of each file that is not a copy of another."""
        files_by_first_sheet: defaultdict[Hashable, list[list[_Game]]] = defaultdict(list)
        for games in sorted(self._bare_games_by_file.values(), key=len, reverse=True):
            similar = files_by_first_sheet[games[0].sheet.content]
            if original := next((other for other in similar if _is_copy_of_file(games, other)), None):
                self.copies += len(games)
                text = N_("This file repeats the results from {place} on. Each of them counts once.")
                self._warn(games[0].sheet, text, place=original[0].sheet.place)
            else:
                similar.append(games)
                yield games

    def _report_double_bookings(self, sheets: Iterable[Sheet]) -> None:
        """Reports each player who has two games in one round. Both games count."""
        bookings: defaultdict[tuple[str, str, str], list[Sheet]] = defaultdict(list)
        has_reported_return_game = False  # in some events every round has one, so one note is enough
        for sheet in sheets:
            for player, name in dict(zip(sheet.players, sheet.result.players, strict=True)).items():
                earlier = bookings[sheet.result.rules.name, sheet.round, player]
                latest = earlier[-_MAX_SHEETS_COMPARED:]
                other = next((other for other in latest if sheet.occasion.matches(other.occasion)), None)
                earlier.append(sheet)
                if not (name and other):
                    continue
                arguments = {"name": quoted(name), "round": sheet.round, "place": other.place}
                if sheet.key != other.key:
                    text = N_("{name} appears twice in round {round}, here and at {place}. Check the names and rounds.")
                    self._warn(sheet, text, **arguments)
                elif sheet.subround == other.subround and not has_reported_return_game:
                    has_reported_return_game = True
                    text = N_("{name} appears twice in round {round}, here and at {place}. These count as two games.")
                    self._notify(Notice("note", Message(text, **arguments), sheet.place))

    def _warn(self, sheet: Sheet, text: str, **arguments: str) -> None:
        self._warnings += 1
        if self._warnings <= _MAX_WARNINGS:
            self._notify(Notice("warning", Message(text, **arguments), sheet.place))


def _is_copy_of_file(games: list[_Game], original: list[_Game]) -> bool:
    """A copy may have been made before the original's last games were added. One result alone does not show that."""
    if len(games) == 1 < len(original):
        return False
    return all(mine.sheet.content == theirs.sheet.content for mine, theirs in zip(games, original, strict=False))
