"""Computes the standings of an event from its records, with the notes that explain them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from kifu.cli.errors import CommandError
from kifu.cli.events.games import EventGame, EventReader, LeftOut, Records
from kifu.cli.events.notices import Notice, Notify
from kifu.cli.matches.seen_games import SeenGames
from kifu.cli.render.text.standings import pooling_notes, repeat_notes, round_robin_notes, seat_notes, unplayed_notes
from kifu.core.events.standings import PlayerStanding, RoundHistory, Standings
from kifu.core.games.registry import Rules
from kifu.core.messages import Text, _
from kifu.notation.syntax.tags import SEED_TAGS


class EventStandings(NamedTuple):
    events: list[str]  # the values of the Event tags
    standings: Standings
    ranked: list[PlayerStanding]  # empty if there are no results
    input_notes: list[Text]  # about the records; `notify` was given these too
    table_notes: list[str]  # about the order, the tie-breaks and the ratings


def compute_standings(records: Records, notify: Notify, *, is_swiss: bool | None = None) -> EventStandings:
    """Ranks the players. Unless `is_swiss` is given, the records show whether the event is a Swiss."""
    reader, tally, rounds = EventReader(notify), _Tally(), RoundHistory()
    between_people = []
    for game in reader.read(records, needs_names=True):
        if not game.is_by_bots:
            rounds.add(game.result)
            between_people.append(game)
        if game.is_blank:
            reader.left_out[LeftOut.NO_RESULT] += 1
        elif game.is_by_bots:
            tally.add(game)
    progress = _RoundProgress(between_people)
    for game in between_people:
        if game.is_blank:
            continue
        if game.result.is_bye and progress.is_still_to_come(game.event, game.result.round):
            reader.left_out[LeftOut.EARLY_BYE] += 1
        else:
            tally.add(game)
    input_notes: list[Text] = [*reader.left_out_notes(), *pooling_notes(tally.games_by_rules)]
    for note in (*reader.names.notes(), *input_notes):
        notify(Notice("note", note))

    has_rounds = rounds.has_one_sheet_per_round and not tally.has_bots
    if is_swiss is None:
        is_swiss = has_rounds and len(tally.events) <= 1 and (tally.has_seeds or rounds.looks_like_swiss)
    elif is_swiss and not has_rounds:
        raise CommandError(_("--swiss needs games between people, each with a Round, and nobody twice in one round."))
    standings = tally.standings
    standings.swiss = rounds if is_swiss else None
    standings.is_paired_as_round_robin = has_rounds and rounds.looks_like_round_robin
    ranked = standings.ranked()
    table_notes = [
        *round_robin_notes(standings),
        *unplayed_notes(rounds, is_swiss=is_swiss),
        *repeat_notes(tally.seen_games.count),
        *seat_notes(standings),
    ]
    return EventStandings(list(tally.events), standings, ranked, input_notes, table_notes)


class _Tally:
    """Sums up the games that count."""

    def __init__(self) -> None:
        self.standings = Standings()
        self.seen_games = SeenGames()
        self.games_by_rules = Counter[Rules]()
        self.events: dict[str, None] = {}  # an ordered set
        self.has_seeds = self.has_bots = False

    def add(self, game: EventGame) -> None:
        result = game.result
        if not result.is_bye:
            self.games_by_rules[result.rules] += 1
        if game.event:
            self.events[game.event] = None
        self.has_bots |= game.is_by_bots
        self.has_seeds |= bool(game.swiss_tags.get(SEED_TAGS[0]))
        is_repeat = bool(result.winners) and self.seen_games.add_game(result, game.fingerprint)
        self.standings.add(result, is_repeat=is_repeat)


class _RoundProgress:
    """Knows which rounds of each event have been played, and which have blank sheets."""

    def __init__(self, games: Sequence[EventGame]) -> None:
        self._played: defaultdict[str, set[int]] = defaultdict(set)
        self._blank: defaultdict[str, set[int]] = defaultdict(set)
        for game in games:
            if not game.result.is_bye:
                (self._blank if game.is_blank else self._played)[game.event].add(game.result.round)

    def is_still_to_come(self, event: str, number: int) -> bool:
        played, blank = _rounds_of(event, self._played), _rounds_of(event, self._blank)
        if not number or number in played:
            return False
        if number in blank:
            return True
        # A game without a round may be of this one. If the event has only byes, they count.
        return 0 not in played and bool(played or blank) and number > max(played, default=0)


def _rounds_of(event: str, rounds_by_event: dict[str, set[int]]) -> set[int]:
    """A sheet that names no event may belong to any."""
    names = (event, "") if event else rounds_by_event
    return {number for name in names for number in rounds_by_event.get(name, ())}
