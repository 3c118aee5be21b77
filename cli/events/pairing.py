"""Pairs a round robin or the next round of a Swiss, and makes its blank scoresheets as records or as CSV rows."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from kifu.cli.errors import CommandError
from kifu.cli.events.games import EventReader, Records
from kifu.cli.events.notices import Notify
from kifu.cli.events.scoring import require_places, scoring_of
from kifu.cli.events.swiss import Changes, Participants, SwissHistory, next_rules, read_earlier_games
from kifu.core.events.results import KnockoutRound
from kifu.core.events.round_robin import Pairing, Round, round_robin
from kifu.core.events.scoring import Scoring
from kifu.core.events.swiss import Swiss
from kifu.core.game import AnyGame
from kifu.core.messages import N_, Message, Plural, Text, _, quoted, sentences
from kifu.notation.parse.json_lines import tag_error
from kifu.notation.parse.player_list import Entrant
from kifu.notation.player_names import PlayerNames, display_name
from kifu.notation.syntax.results import BYE, HALF_POINT_BYE, NO_OPPONENT, WITHDRAWN, ZERO_POINT_BYE
from kifu.notation.syntax.rounds import format_knockout_round
from kifu.notation.syntax.scoring import scoring_tags
from kifu.notation.syntax.tags import ABSENCE_TAGS, ADVANCES, EVENT_TAGS, FINISHING_ORDER, QUALIFIERS, SEATS, SEED_TAGS
from kifu.notation.validate.game import validate_record
from kifu.notation.validate.header import DefaultRules, game_with_rules, player_tags
from kifu.notation.write.canonical import canonical, record_of
from kifu.notation.write.formats import RecordJoiner, write_record

_RESULT_BY_TERMINATION = {"": "*", BYE: "1-0", HALF_POINT_BYE: "1/2-1/2", ZERO_POINT_BYE: "0-0", WITHDRAWN: "0-0"}
_TO_FILL_IN = "?"  # PGN's value for a tag that is not known
_SITTING_OUT = {
    HALF_POINT_BYE: N_("{name} has a half-point bye."),
    ZERO_POINT_BYE: N_("{name} has a zero-point bye."),
    WITHDRAWN: N_("{name} has withdrawn."),
}


class BlankSheets(NamedTuple):
    """The scoresheets of the rounds that were paired, and what the organiser should know about them."""

    game: AnyGame
    event: str
    pairings: Sequence[Pairing]
    notes: Sequence[Text]
    summary: Sequence[Text]  # lines
    seeding: Sequence[str] = ()  # of a Swiss or a knockout
    absences: Mapping[str, Collection[int]] = {}  # the rounds of a Swiss that each player will miss
    scoring: Scoring | None = None
    common_tags: Mapping[str, str] = {}

    def game_for(self, players: int) -> AnyGame:
        """Returns the game at a table with this many players, which may be fewer than the usual number."""
        return game_of(DefaultRules(type(self.game), {**self.game.options, SEATS: str(max(2, players))}))

    def as_records(self, output_format: str) -> str:
        joiner, texts = RecordJoiner(output_format), []
        for pairing, tags in zip(self.pairings, self._tags(), strict=True):
            record = record_of(self.game_for(len(pairing.players)), [], tags)
            texts.append(joiner.next(write_record(canonical(validate_record(record)), output_format)))
        return "".join(texts)

    def as_rows(self) -> Iterator[list[str]]:
        """Yields the headings, and then one row for each sheet."""
        seats, sheets = player_tags(self.game, self.game.seats), list(self._tags())
        rules = {"Game": self.game.name, **self.game.options}
        in_use = [name for name in EVENT_TAGS if any(name in tags for tags in sheets)]
        to_fill_in = [name for name in in_use if name in (FINISHING_ORDER, ADVANCES)]
        headings = ["Round", "Board", *seats, "Result", *to_fill_in, *rules, *(["Event"] if self.event else [])]
        for names in (SEED_TAGS, ABSENCE_TAGS):
            if any(name in tags for tags in sheets for name in names):
                headings += names[: len(seats)]
        headings += [name for name in in_use if name not in to_fill_in]
        yield headings
        for pairing, tags in zip(self.pairings, sheets, strict=True):
            # A bye's result is in words, since a spreadsheet would make a date of 1-0.
            cells = rules | tags | {"Result": pairing.termination} | dict.fromkeys(to_fill_in, "")
            if pairing.termination:
                cells[seats[1]] = NO_OPPONENT
            yield [cells.get(heading, "") for heading in headings]

    def _tags(self) -> Iterator[dict[str, str]]:
        """Yields the tags of each sheet. They include what the pairing of the next round must know."""
        seeds = {name: str(seed) for seed, name in enumerate(self.seeding, 1)}
        common_tags = scoring_tags(self.scoring or Scoring()) | dict(self.common_tags)
        for pairing in self.pairings:
            tags = {"Event": self.event, "Round": round_tag(pairing.round), "Board": str(pairing.board or "")}
            tags.update(zip(player_tags(self.game, self.game.seats), pairing.players, strict=False))
            tags |= {"Result": _RESULT_BY_TERMINATION[pairing.termination], "Termination": pairing.termination}
            for seat, name in enumerate(pairing.players):
                tags[SEED_TAGS[seat]] = seeds.get(name, "")
                if isinstance(pairing.round, int):
                    later = sorted(number for number in self.absences.get(name, ()) if number > pairing.round)
                    tags[ABSENCE_TAGS[seat]] = " ".join(map(str, later))
            yield {name: value for name, value in (tags | self._tags_to_decide(pairing) | common_tags).items() if value}

    def _tags_to_decide(self, pairing: Pairing) -> dict[str, str]:
        """Returns the tags for a game that needs more than its winner."""
        is_knockout, tags = isinstance(pairing.round, KnockoutRound), {}
        is_by_place = self.scoring and self.scoring.points and self.scoring.points.by_place
        if len(pairing.players) > 2 and (is_knockout or is_by_place):
            tags[FINISHING_ORDER] = _TO_FILL_IN
        if is_knockout and not pairing.termination:
            tags[ADVANCES] = _TO_FILL_IN
        if pairing.qualifiers > 1:
            tags[QUALIFIERS] = str(pairing.qualifiers)
        return tags


def round_tag(event_round: int | KnockoutRound) -> str:
    return format_knockout_round(event_round) if isinstance(event_round, KnockoutRound) else str(event_round)


def pair_round_robin(
    entrants: Iterable[Entrant],
    rules: DefaultRules,
    *,
    event: str = "",
    rounds: int | None = None,
    seed: int = 1,
    scoring: Scoring | None = None,
) -> BlankSheets:
    """Pairs all the rounds. By default there are as many as it takes for every two players to meet."""
    names, game = PlayerNames(), game_of(rules)
    entrants = register(entrants, names)
    players = [entrant.name for entrant in entrants]
    refuse_double_entries(players, names, ())
    check_entries(players, event)
    plan = round_robin(len(players), game.seats, rounds, seed)
    notes: list[Text] = list(names.notes())
    if any(entrant.absent for entrant in entrants):
        notes.append(Message(N_("A round robin pairs everybody. Absences count only with --swiss.")))
    summary = [_summarise_round_robin(plan, len(players))]
    return BlankSheets(game, event, _name_tables(plan, players, 1), notes, summary, scoring=scoring)


def pair_swiss_round(
    records: Records,
    entrants: Iterable[Entrant],
    changes: Changes,
    rules: DefaultRules,
    notify: Notify,
    *,
    event: str = "",
    seed: int = 1,
    scoring: Scoring | None = None,
) -> BlankSheets:
    """Pairs the round that follows the records. `notify` is told of any problem in them."""
    reader = EventReader(notify)
    entrants = register(entrants, reader.names)
    earlier = read_earlier_games(reader, records, notify)
    history, scoring = SwissHistory(earlier), scoring_of([game.source for game in earlier], scoring)
    require_places([game.source for game in earlier], scoring.points, notify)
    for name in changes.join:
        reader.names.add_preferred_name(reader.names.player(display_name(name)))
    game, event = game_of(next_rules([game.result for game in earlier], rules)), event or history.event
    refuse_double_entries([entrant.name for entrant in entrants], reader.names, history.last_seen)
    participants = Participants(entrants, changes, history, reader.names)
    players, sitting_out = participants.playing, participants.sitting_out
    check_entries(participants.seeding, event)
    _require_two(players)

    swiss = Swiss(players, history.results, scoring.points)
    tables = swiss.next_round(game.seats, seed)
    pairings = _name_tables([tables], players, history.next_round)
    pairings += [Pairing(history.next_round, None, [name], termination) for name, termination in sitting_out.items()]
    notes = [*reader.names.notes(), *participants.notes, *_broken_criteria(swiss, tables, players, game.seats)]
    size = Plural("Round {round} has {count:,} sheet.", "Round {round} has {count:,} sheets.")
    summary = [Message(size, round=history.next_round, count=len(pairings))]
    summary += [Message(_SITTING_OUT[termination], name=name) for name, termination in sitting_out.items()]
    return BlankSheets(game, event, pairings, notes, summary, participants.seeding, participants.absences, scoring)


def game_of(rules: DefaultRules) -> AnyGame:
    try:
        return game_with_rules(rules)
    except ValueError as error:
        raise CommandError(str(error)) from None


def register(entrants: Iterable[Entrant], names: PlayerNames) -> list[Entrant]:
    """Makes the entrants' spellings the preferred ones. Returns the entrants by rating, with the unrated last."""
    by_rating = sorted(entrants, key=lambda entrant: (entrant.rating is None, -(entrant.rating or 0)))
    registered = [entrant._replace(name=display_name(entrant.name)) for entrant in by_rating]
    for entrant in registered:
        names.add_preferred_name(entrant.name)
    return registered


def refuse_double_entries(entries: Sequence[str], names: PlayerNames, in_results: Collection[str]) -> None:
    first_spellings: dict[str, str] = {}
    for name in entries:
        player = name if name in in_results else names.player(name)  # bots' names are never merged
        if player not in first_spellings:
            first_spellings[player] = name
        elif first_spellings[player] == name:
            raise CommandError(_("{name} is listed twice. Two people need two names.", name=name))
        else:
            text = N_("{name} is listed twice, the second time as {other}. Two people need two names.")
            raise CommandError(_(text, name=first_spellings[player], other=quoted(name)))


def check_entries(players: Sequence[str], event: str) -> None:
    """Raises CommandError unless there are two players, and the names and the event can be written as tags."""
    for name in players:
        if name in ("", "?") or tag_error("Player", name):
            raise CommandError(_("{name} cannot be used as a name.", name=quoted(name)))
    if error := tag_error("Event", event):
        raise CommandError(str(error))
    _require_two(players)


def _require_two(players: Sequence[str]) -> None:
    if len(players) < 2:
        raise CommandError(_("A round needs at least two players. Name them, or give a list with --players."))


def _name_tables(plan: Sequence[Round], players: Sequence[str], first_round: int) -> list[Pairing]:
    return [
        Pairing(number, board, [players[player] for player in table], BYE if len(table) == 1 else "")
        for number, tables in enumerate(plan, first_round)
        for board, table in enumerate(tables, 1)
    ]


def _broken_criteria(swiss: Swiss, tables: Round, names: Sequence[str], seats: int) -> Iterator[Text]:
    """Yields a note for each rematch, second bye and third colour running."""
    for table in tables:
        for one, other in swiss.rematches(table):
            text = N_("{name} and {other} play a rematch, because kifu found no better pairing.")
            yield Message(text, name=names[one], other=names[other])
        if len(table) == 1 and swiss.byes[table[0]]:
            text = N_("{name} gets another win without a game, because kifu found no better pairing.")
            yield Message(text, name=names[table[0]])
        if len(table) == seats == 2:
            for player in swiss.third_colours(table):
                text = N_("{name} has the same colour three times running, because kifu found no better pairing.")
                yield Message(text, name=names[player])


def _summarise_round_robin(plan: Sequence[Round], players: int) -> Text:
    meetings = Counter(frozenset(pair) for tables in plan for table in tables for pair in combinations(table, 2))
    counts = set(meetings.values())
    if len(meetings) < math.comb(players, 2):
        counts.add(0)
    if len(counts) == 1:
        text = Plural("Any two players meet once.", "Any two players meet {count} times.")
        how_often = Message(text, count=max(counts))
    else:
        how_often = Message(N_("Any two players meet {least} to {most} times."), least=min(counts), most=max(counts))
    return sentences(
        Message(Plural("There is {count:,} round.", "There are {count:,} rounds."), count=len(plan)),
        Message(Plural("There is {count:,} sheet.", "There are {count:,} sheets."), count=sum(map(len, plan))),
        how_often,
    )
