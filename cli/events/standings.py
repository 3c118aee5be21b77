"""Computes the standings of an event from its records, with the notes that explain them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kifu.cli.errors import CommandError
from kifu.cli.events.bracket import read_bracket
from kifu.cli.events.games import EventGame, EventReader, LeftOut
from kifu.cli.events.notices import Notice, Notify
from kifu.cli.events.scoring import require_places, scoring_of
from kifu.cli.matches.seen_games import SeenGames
from kifu.cli.render.text import standings as text
from kifu.core.events.knockout import Bracket
from kifu.core.events.results import Result
from kifu.core.events.scoring import Scoring, TieBreak
from kifu.core.events.standings import PlayerStanding, RoundHistory, Standings
from kifu.core.games.registry import Rules
from kifu.core.messages import N_, Message, Text, _
from kifu.notation.syntax.tags import SEED_TAGS


class EventStandings(NamedTuple):
    events: list[str]  # the values of the Event tags
    standings: Standings
    ranked: list[PlayerStanding]  # empty if there are no results
    input_notes: list[Text]  # about the records; `notify` was given these too
    table_notes: list[str]  # the legend, and notes about the order, the tie-breaks and the ratings
    layout: text.Layout
    bracket: Bracket | None


def rank_games(
    games: Iterable[EventGame],
    reader: EventReader,
    notify: Notify,
    *,
    is_swiss: bool | None = None,
    scoring: Scoring | None = None,
    with_ratings: bool | None = None,
    always_rate: bool = False,
) -> EventStandings:
    """Ranks the players of the games that `reader` yields. Raises CommandError for unreadable rules or brackets.

    Unless the arguments say otherwise, the records show whether the event is a Swiss and what its points and tie-breaks
    are, and only the table of bots shows ratings. `always_rate` fits them even if the table leaves them out.
    """
    tally, between_people = _Tally(scoring), []
    bot_results = Counter[Result]()  # a long run has few different results, so each is scored only once
    for game in games:
        if not game.is_by_bots:
            between_people.append(game)
        if game.is_blank:
            reader.left_out[LeftOut.NO_RESULT] += not game.advances
        elif game.is_by_bots:
            tally.add_without_points(game)
            bot_results[game.result._replace(rotation=None)] += 1
    for result, times in bot_results.items():
        tally.standings.add_to_points(result, times)
    if not tally.has_bots:
        tally = _Tally(scoring_of(between_people, scoring))
    standings = tally.standings
    bracket, counting, bracket_notes = _separate_knockout(between_people, tally)
    if not standings.is_only_knockout:
        require_places(counting, standings.scoring.points, notify)
    rounds = _find_format(counting, tally, is_swiss)
    standings.is_rated = bool(with_ratings or always_rate or not standings.swiss)
    progress = _RoundProgress(counting)
    # Those who were to meet a player who has left may have been given byes instead, and the others have not.
    drops_byes = any(player.has_left_early for player in standings.entrants.values()) and not rounds.is_fully_paired
    for game in counting:
        if game.is_blank or (drops_byes and game.result.is_bye):
            continue
        if game.result.is_bye and progress.is_still_to_come(game.event, game.result.round):
            reader.left_out[LeftOut.EARLY_BYE] += 1
        else:
            standings.add_to_points(game.result)
            tally.add_without_points(game)
    for name, place in bracket.places().items() if bracket else ():
        standings.standing_of(name).knockout = place
    input_notes: list[Text] = [*reader.left_out_notes(), *bracket_notes, *text.pooling_notes(tally.games_by_rules)]
    for note in (*reader.names.notes(), *input_notes):
        notify(Notice("note", note))

    by_rating = standings.by_rating
    with_ratings = by_rating or (tally.has_bots if with_ratings is None else with_ratings)
    ranked = standings.ranked(with_ratings=with_ratings or always_rate)
    has_legend = not by_rating and (not tally.has_bots or standings.scoring != Scoring())
    tie_breaks = standings.tie_breaks if has_legend else [TieBreak.BUCHHOLZ, TieBreak.SONNEBORN_BERGER]
    table_notes = [
        *(text.legend(standings) if has_legend else ()),
        *text.round_robin_notes(standings),
        *(() if drops_byes else text.unplayed_notes(rounds, is_swiss=bool(standings.swiss))),
        *text.repeat_notes(tally.seen_games.count),
        *(text.seat_notes(standings) if with_ratings else ()),
    ]
    layout = text.Layout(tie_breaks, with_ratings, by_rating)
    events = list(tally.events or dict.fromkeys(game.event for game in between_people if game.event))
    return EventStandings(events, standings, ranked, input_notes, table_notes, layout, bracket)


def _separate_knockout(
    games: Sequence[EventGame], tally: "_Tally"
) -> tuple[Bracket | None, Sequence[EventGame], list[Text]]:
    """Returns the bracket, the games that give points, and any note about that."""
    knockout = [game for game in games if game.knockout]
    if not knockout:
        return None, games, []
    others = [game for game in games if not game.knockout]
    without_byes = [game for game in knockout if not game.result.is_bye]
    if any(len({game.event for game in part} - {""}) > 1 for part in (knockout, others)):
        note = Message(N_("The games are of several events, so the knockout games count like any others."))
        return None, [*others, *without_byes], [note]
    tally.standings.is_only_knockout = not (others or tally.has_bots)
    return read_bracket(knockout), without_byes if tally.standings.is_only_knockout else others, []


def _find_format(games: Sequence[EventGame], tally: "_Tally", is_swiss: bool | None) -> RoundHistory:
    """Tells the standings whether the event is a Swiss or a round robin, and who left a round robin early."""
    rounds, standings = RoundHistory(), tally.standings
    for game in games:
        rounds.add(game.result)
    has_rounds = rounds.has_one_sheet_per_round and not tally.has_bots
    played = [game for game in games if not game.is_blank]
    is_one_event = len({game.event for game in played} - {""}) <= 1
    if is_swiss is None:
        has_seeds = any(SEED_TAGS[0] in game.tags for game in played)
        is_swiss = has_rounds and is_one_event and (has_seeds or rounds.looks_like_swiss)
    elif is_swiss and not has_rounds:
        raise CommandError(_("--swiss needs games between people, each with a Round, and nobody twice in one round."))
    if is_swiss:
        standings.swiss = rounds
    elif not (tally.has_bots or standings.is_only_knockout) and rounds.looks_like_round_robin:
        standings.is_paired_as_round_robin = has_rounds
        for name in rounds.early_leavers() if is_one_event else ():
            standings.standing_of(name).has_left_early = True
    return rounds


class _Tally:
    """Sums up the games that count."""

    def __init__(self, scoring: Scoring | None) -> None:
        self.standings = Standings(scoring)
        self.seen_games = SeenGames()
        self.games_by_rules = Counter[Rules]()
        self.events: dict[str, None] = {}  # an ordered set
        self.has_bots = False

    def add_without_points(self, game: EventGame) -> None:
        result = game.result
        if not result.is_bye:
            self.games_by_rules[result.rules] += 1
        if game.event:
            self.events[game.event] = None
        self.has_bots |= game.is_by_bots
        is_repeat = bool(result.winners) and self.seen_games.add_game(result, game.fingerprint)
        self.standings.add_to_ratings(result, is_repeat=is_repeat)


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
