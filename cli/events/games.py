"""Reads the games of an event for pairing and standings: each game once, and each person under one name."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from typing import NamedTuple, TypeAlias

from kifu.cli.events.duplicates import DuplicateFinder, Sheet, sheet_of
from kifu.cli.events.notices import Notice, Notify
from kifu.core.events.results import KnockoutRound, Result
from kifu.core.messages import Message, Plural, Text, _, sentences
from kifu.notation.player_names import PlayerNames, is_bot_game
from kifu.notation.syntax.rounds import read_knockout_round
from kifu.notation.syntax.tags import ABSENCE_TAGS, ADVANCES, EVENT_TAGS, FINISHING_ORDER, SEED_TAGS
from kifu.notation.syntax.typed_results import NO_RESULT, ResultContext, read_players
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.validate.summary import awaits_result, result_of, tag_value

Records: TypeAlias = Iterable[tuple[str, ValidatedGame]]  # each with the name of its file
_KEPT_TAGS = frozenset((*SEED_TAGS, *ABSENCE_TAGS, *EVENT_TAGS))


class LeftOut(Enum):
    """A reason why a record does not count."""

    INVALID = Plural("{count:,} invalid record was left out.", "{count:,} invalid records were left out.")
    NO_NAME = Plural(
        "{count:,} record was left out, because a player has no name.",
        "{count:,} records were left out, because a player has no name.",
    )
    NAME_IN_TWO_SEATS = Plural(
        "{count:,} record was left out, because one name is in two seats.",
        "{count:,} records were left out, because one name is in two seats.",
    )
    NO_RESULT = Plural(
        "{count:,} record was left out, because it has no result yet.",
        "{count:,} records were left out, because they have no result yet.",
    )
    EARLY_BYE = Plural(
        "{count:,} bye was left out, because its round has not been played yet.",
        "{count:,} byes were left out, because their rounds have not been played yet.",
    )
    COPY = Plural(
        "{count:,} record was left out, because it is a copy of another record.",
        "{count:,} records were left out, because they are copies of other records.",
    )
    DISPUTED = Plural(
        "{count:,} record was left out, because one game has two different results.",
        "{count:,} records were left out, because they give different results for one game.",
    )


class EventGame(NamedTuple):
    """A game, a bye or a blank scoresheet."""

    file: str  # in a workbook, with the name of the sheet
    line: int  # in a workbook, the row
    result: Result
    round: str  # as in the Round tag, before any dot; `result.round` is 0 in a game of bots
    event: str
    fingerprint: bytes | None  # None if there are no moves
    is_by_bots: bool
    awaits_result: bool
    tags: dict[str, str]  # the seeds, the announced absences and the event's own rules
    board: str = ""
    knockout: KnockoutRound | None = None
    advances: tuple[int, ...] = ()  # the seats that go on by the organiser's decision

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def is_blank(self) -> bool:
        return self.awaits_result and not self.fingerprint


class EventReader:
    """Reads an event once. Afterwards, `names` knows its players and `left_out` counts the records not passed on."""

    def __init__(self, notify: Notify) -> None:
        self.names = PlayerNames()
        self.left_out = Counter[LeftOut]()
        self._notify = notify

    def read(self, records: Records, *, needs_names: bool) -> Iterator[EventGame]:
        """Yields the games of bots at once, and those of people after the last record, when it is known who is who.

        With `needs_names`, a game is left out unless each seat has a name of its own.
        """
        duplicates = DuplicateFinder(self._notify)
        for game in duplicates.once_each(self._valid_games(records, needs_names), in_memory=True):
            result = game.result if game.is_by_bots else self.names.with_merged_names(game.result)
            yield game if result is game.result else game._replace(result=result)
        self.left_out += Counter({LeftOut.COPY: duplicates.copies, LeftOut.DISPUTED: duplicates.disputed})

    def left_out_notes(self) -> list[Message]:
        return [Message(reason.value, count=self.left_out[reason]) for reason in LeftOut if self.left_out[reason]]

    def _valid_games(self, records: Records, needs_names: bool) -> Iterator[tuple[Sheet, EventGame]]:
        for file, validated in records:
            if not is_bot_game(validated):  # bots keep their exact names
                self.names.add_game(validated)
            if not validated.valid:
                self.left_out[LeftOut.INVALID] += 1
                continue
            sheet = sheet_of(file, validated, result_of(validated))
            if needs_names and (reason := _naming_problem(sheet)):
                self.left_out[reason] += 1
                continue
            try:
                game = _event_game(sheet, validated)
            except ValueError as error:
                self._notify(Notice("error", str(error), sheet.place))
                self.left_out[LeftOut.INVALID] += 1
                continue
            yield sheet, game


def event_name(games: Sequence[EventGame]) -> str:
    """Returns the last Event tag, or an empty text."""
    return next((game.event for game in reversed(games) if game.event), "")


def last_sheets(games: Iterable[EventGame]) -> dict[str, Result]:
    """Returns each player's result in the highest round."""
    in_order = sorted((game.result for game in games), key=lambda result: result.round)
    return {name: result for result in in_order for name in result.players if name}


def _event_game(sheet: Sheet, validated: ValidatedGame) -> EventGame:
    """Raises ValueError if a tag names players who do not fit the game."""
    kept = _KEPT_TAGS.intersection(validated.header.tags)
    tags = {name: value for name in kept if (value := tag_value(validated, name)) not in NO_RESULT}
    result, knockout = sheet.result, None if sheet.run else read_knockout_round(sheet.round)
    if FINISHING_ORDER in tags and not result.is_bye:
        order = _read_seats(validated, FINISHING_ORDER)
        if result.winners and not set(order[: len(result.winners)]) <= set(result.winners):
            raise ValueError(_("FinishingOrder must begin with the winner of the game."))
        result = result._replace(finishing_order=order)
    return EventGame(
        file=sheet.file,
        line=sheet.line,
        result=result,
        round=sheet.round,
        event=tag_value(validated, "Event"),
        fingerprint=sheet.fingerprint,
        is_by_bots=bool(sheet.run),
        awaits_result=awaits_result(validated),
        tags=tags,
        board=sheet.board,
        knockout=knockout,
        advances=_read_seats(validated, ADVANCES) if knockout and ADVANCES in tags else (),
    )


def _read_seats(validated: ValidatedGame, tag: str) -> tuple[int, ...]:
    assert validated.game
    table = ResultContext(validated.header.players, validated.game.sides)
    try:
        return tuple(read_players(tag_value(validated, tag), table))
    except ValueError as error:
        raise ValueError(unreadable_tag(tag, error)) from None


def unreadable_tag(tag: str, error: ValueError) -> Text:
    return sentences(_("The {tag} tag cannot be read.", tag=tag), str(error))


def _naming_problem(sheet: Sheet) -> LeftOut | None:
    players = sheet.result.players
    if not all(players):
        return None if sheet.result.is_bye else LeftOut.NO_NAME
    # A bot may play against itself.
    return LeftOut.NAME_IN_TWO_SEATS if not sheet.run and len(set(players)) < len(players) else None
