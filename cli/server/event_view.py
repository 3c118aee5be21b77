"""Works out what the event's page shows: the rounds with their games, the standings, the bracket and the players."""

from collections.abc import Iterator, Sequence
from itertools import combinations, groupby
from typing import NamedTuple

from kifu.cli.errors import CommandError
from kifu.cli.events.games import EventGame, EventReader, event_name, last_sheets
from kifu.cli.events.notices import Notice
from kifu.cli.events.standings import EventStandings, rank_games
from kifu.cli.render.html.events import BracketView, RankingView, bracket_view, ranking_view, round_heading
from kifu.cli.render.text import captions
from kifu.cli.server.event_folder import Event
from kifu.core.events.knockout import Match
from kifu.core.events.results import KnockoutRound, Result
from kifu.core.messages import ListOf, _, printable, render
from kifu.notation.split.spreadsheet import parse_whole_number
from kifu.notation.syntax.tags import ADVANCES, FINISHING_ORDER, SEED_TAGS

# After the wins of two players, `result_choices` has these, in this order.
DRAW, FIRST_FORFEIT_WIN, DOUBLE_FORFEIT = 2, 3, 5


class Answer(NamedTuple):
    label: str
    seats: Sequence[int]
    is_chosen: bool = False


class Question(NamedTuple):
    """What a game still needs after its result. The answer goes into a tag."""

    text: str
    tag: str
    answers: Sequence[Answer]


class TableView(NamedTuple):
    game: EventGame
    state: str
    seats: Sequence[str]
    choice: int | None  # the index of the result in `result_choices`
    remark: str
    questions: Sequence[Question]


class RoundView(NamedTuple):
    key: str
    title: str
    games: Sequence[EventGame]
    missing: int  # the number of results that are awaited


def game_state(game: EventGame) -> str:
    """Returns a text that differs if the game's players or its outcome do."""
    result = game.result
    return ascii((result.players, result.winners, _choice(result), result.finishing_order, game.advances))


def format_notice(notice: Notice) -> str:
    text = render(notice.text)
    return printable(f"{notice.place}: {text}" if notice.place else text)


class EventView:
    """The games are shown even if there can be no standings, so that a wrong result can still be corrected."""

    def __init__(self, event: Event) -> None:
        self.notices = list(event.problems)
        reader = EventReader(self.notices.append)
        games = list(reader.read(event.games(), needs_names=True))
        self.games = [game for game in games if not game.is_by_bots]
        self.table: EventStandings | None = None
        try:
            self.table = rank_games(games, reader, self.notices.append)
        except CommandError as error:
            self.notices.append(Notice("error", error.message))
        self.bracket = self.table.bracket if self.table else None
        self.title = event_name(self.games)
        self.has_knockout = any(game.knockout for game in self.games)
        self.last_round = max((game.result.round for game in self.games if not game.result.is_bye), default=0)
        self.rounds = list(self._rounds())

    def _rounds(self) -> Iterator[RoundView]:
        def stage(game: EventGame) -> tuple[int, int]:
            return (1, -game.knockout.depth) if game.knockout else (0, game.result.round)

        def order(game: EventGame) -> tuple[object, ...]:
            return stage(game), game.knockout or (), game.result.is_bye, parse_whole_number(game.board) or 0

        awaited = {game.place for game in self.bracket.awaited} if self.bracket else None
        for (is_knockout, number), group in groupby(sorted(self.games, key=order), stage):
            games = list(group)
            missing = [game for game in games if game.awaits_result]
            if is_knockout and awaited is not None:
                missing = [game for game in missing if game.place in awaited]
            title = round_heading(KnockoutRound(-number) if is_knockout else number) if any(stage(games[0])) else ""
            yield RoundView(f"k{-number}" if is_knockout else str(number), title or _("Games"), games, len(missing))

    def round_to_show(self, key: str | None) -> RoundView | None:
        """Returns the round with this key, or else the first that lacks a result, or else the last."""
        with_games = [view for view in self.rounds if not all(game.result.is_bye for game in view.games)]
        candidates = [view for view in self.rounds if view.key == key] + [view for view in with_games if view.missing]
        return next(iter(candidates or reversed(with_games or self.rounds)), None)

    def tables(self, shown: RoundView) -> Iterator[tuple[str, list[TableView]]]:
        """Yields the tables of a round under their headings. A replay and the third-place game have their own."""
        matches = {
            game.place: match for match in (self.bracket.matches if self.bracket else ()) for game in match.games
        }
        for knockout, games in groupby(shown.games, lambda game: game.knockout):
            heading = round_heading(knockout) if knockout and (knockout.replay or knockout.for_third_place) else ""
            yield heading, [self._table(game, matches.get(game.place)) for game in games]

    def _table(self, game: EventGame, match: Match | None) -> TableView:
        result = game.result
        questions: list[Question] = []
        by_place = not self.table or ((points := self.table.standings.scoring.points) and points.by_place)
        if (game.knockout or by_place) and len(result.players) > 2 and result.winners:
            questions += _order_question(result)
        if game.knockout and not result.is_bye:
            questions += _advance_question(game, match)
        seats = captions.seat_labels(result.rules.game())
        return TableView(game, game_state(game), seats, _choice(result), _remark(result), questions)

    def players(self) -> dict[str, bool]:
        """Returns the players whom the next round concerns, and whether each is still in the event."""
        if self.has_knockout:
            places = self.bracket.places() if self.bracket else {}
            return {name: True for name, place in sorted(places.items()) if not place.is_settled or place.depth == 1}
        # Only the rounds that carry their seeding have a sheet for everybody who stays on.
        is_seeded = any(SEED_TAGS[0] in game.tags for game in self.games if game.result.round == self.last_round)
        return {
            name: not result.withdraws and (result.round >= self.last_round or not is_seeded)
            for name, result in sorted(last_sheets(self.games).items(), key=lambda item: item[0].casefold())
        }

    @property
    def is_over(self) -> bool:
        return bool(self.bracket and self.bracket.winner and not any(match.undecided for match in self.bracket.matches))

    def ranking(self) -> RankingView | None:
        if not (self.table and self.table.ranked):
            return None
        return ranking_view(self.table.ranked, self.table.layout, [*self.table.input_notes, *self.table.table_notes])

    def bracket_drawing(self) -> BracketView | None:
        return bracket_view(self.bracket) if self.bracket else None

    def notices_above(self) -> list[Notice]:
        """Returns the notices, except for the notes that stand under the standings."""
        below = self.table.input_notes if self.table else ()
        return [notice for notice in self.notices if notice.text not in below]


def _choice(result: Result) -> int | None:
    if len(result.players) > 2 or not result.is_decided:
        return result.winners[0] if len(result.winners) == 1 else None
    if result.all_forfeit:
        return DOUBLE_FORFEIT
    if len(result.winners) == 2:
        return None if result.unscored else DRAW
    return result.winners[0] + (FIRST_FORFEIT_WIN if result.no_shows else 0)


def _remark(result: Result) -> str:
    """Says what the highlighted names do not show."""
    if result.withdraws:
        return _("withdrawn")
    if result.is_bye:
        return {0: _("zero-point bye"), 1: _("bye")}.get(len(result.winners), _("half-point bye"))
    if result.all_forfeit:
        return _("Nobody came, so all lose by forfeit.")
    if result.no_shows:
        return _("Lost by forfeit: {names}.", names=ListOf([result.players[seat] or "?" for seat in result.no_shows]))
    return ""


def _order_question(result: Result) -> Iterator[Question]:
    placed, names = list(result.finishing_order or result.winners), [name or "?" for name in result.players]
    answers = [Answer(names[seat], [*placed, seat]) for seat in result.unplaced_seats()]
    if answers:
        text = _("Who finished in place {number}?", number=len(placed) + 1)
    elif result.finishing_order:
        in_order = sorted(range(len(names)), key=result.places().__getitem__)
        text = _("Finishing order: {names}.", names=" → ".join(names[seat] for seat in in_order))
    else:
        return
    yield Question(text, FINISHING_ORDER, [*answers, *([Answer(_("Clear"), [])] if result.finishing_order else [])])


def _advance_question(game: EventGame, match: Match | None) -> Iterator[Question]:
    names = game.result.players
    played = [other.place for other in match.games if not other.awaits_result] if match else []
    if game.advances:
        seats, places = list(game.result.winners), len(game.advances)
        seats = seats if len(seats) > places else list(range(len(names)))
    elif match and match.undecided and played[-1:] == [game.place] and not match.awaited:
        seats, places = [seat for seat, name in enumerate(names) if name in match.undecided], match.open_places
    else:
        return
    answers = [
        Answer(" + ".join(names[seat] or "?" for seat in chosen), chosen, set(chosen) == set(game.advances))
        for chosen in combinations(seats, places)
    ]
    yield Question(_("Who goes on?"), ADVANCES, [*answers, Answer(_("Play again"), [], not game.advances)])
