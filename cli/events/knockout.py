"""Pairs the next round of a knockout, which may follow a Swiss or a round robin."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kifu.cli.errors import CommandError
from kifu.cli.events.bracket import read_bracket, reporting_bracket_errors
from kifu.cli.events.games import EventGame, EventReader, LeftOut, Records, event_name, last_sheets
from kifu.cli.events.notices import Notice, Notify
from kifu.cli.events.pairing import BlankSheets, check_entries, game_of, refuse_double_entries, register
from kifu.cli.events.scoring import scoring_of
from kifu.cli.events.standings import EventStandings, rank_games
from kifu.cli.events.swiss import RESULTS_MISSING, missing_result, newcomer_notes, next_rules, require_among
from kifu.cli.render.text.standings import tie_break_name
from kifu.core.events.knockout import Bracket, first_round, round_name
from kifu.core.events.results import KnockoutRound
from kifu.core.events.round_robin import Pairing
from kifu.core.events.scoring import Scoring
from kifu.core.events.standings import PlayerStanding
from kifu.core.messages import N_, ListOf, Message, Text, _, sentences
from kifu.notation.parse.player_list import Entrant
from kifu.notation.player_names import display_name
from kifu.notation.syntax.results import BYE, WITHDRAWN
from kifu.notation.syntax.tags import SEATS, THIRD_PLACE_GAME
from kifu.notation.validate.header import DefaultRules


class KnockoutOptions(NamedTuple):
    """Each field is named after its option of `kifu pair`."""

    top: int | None = None
    third_place: bool | None = None  # None keeps what the earlier sheets say
    withdraw: Sequence[str] = ()


def pair_knockout_round(
    records: Records,
    entrants: Iterable[Entrant],
    options: KnockoutOptions,
    rules: DefaultRules,
    notify: Notify,
    *,
    event: str = "",
    scoring: Scoring | None = None,
) -> BlankSheets:
    """Pairs the round that follows the records. `notify` is told of any problem in them."""
    reader = EventReader(notify)
    listed = [entrant.name for entrant in register(entrants, reader.names)]
    games = list(reader.read(records, needs_names=True))
    bracket = _read_finished_bracket(games, reader, notify)
    scoring = scoring_of(games, scoring)
    known = {name for game in games for name in game.result.players if name}
    refuse_double_entries(listed, reader.names, known)
    # Bots' names are never merged.
    leaving = [name if name in known else reader.names.player(display_name(name)) for name in options.withdraw]
    latest = [game for game in games if game.knockout] or games
    game = game_of(next_rules([game.result for game in latest], rules))
    event = event or event_name(latest)
    third_place = options.third_place
    if third_place is None:
        third_place = _has_third_place_game(games)
    if third_place and (not bracket.has_tables_of_two if bracket else game.seats > 2):
        raise CommandError(
            _("A third-place game is for tables of two. At larger tables, the final decides the places.")
        )

    notes: list[Text] = list(reader.names.notes())
    if bracket:
        seeding = bracket.players
        _refuse_other_field(seeding, listed, options.top, leaving)
        with reporting_bracket_errors():
            tables = bracket.next_tables(game.seats, leaving, third_place=third_place)
        if not tables:
            winner = bracket.winner and _("{name} has won it.", name=bracket.winner)
            raise CommandError(str(sentences(_("The knockout is over."), winner)))
        require_among(leaving, [name for table in tables for name in table.players])
    else:
        if listed or not games:
            require_among(leaving, listed)
            seeding = _cut([name for name in listed if name not in leaving], options.top)
            notes += newcomer_notes(seeding, known, known)
        else:
            standings = rank_games(games, reader, lambda _notice: None, scoring=scoring, with_ratings=False)
            withdrawn = [*leaving, *(name for name, result in last_sheets(games).items() if result.withdraws)]
            seeding = _qualifiers(standings, options.top, withdrawn, notes)
        check_entries(seeding, event)
        tables = first_round(seeding, game.seats)
    seats = max(game.seats, *(len(table.players) for table in tables))
    game = game_of(DefaultRules(type(game), {**game.options, SEATS: str(seats)}))
    pairings = [pairing for table in tables for pairing in _without(leaving, table)]
    if third_place:
        tags = {THIRD_PLACE_GAME: "yes"}
    else:
        tags = {THIRD_PLACE_GAME: "no"} if _has_third_place_game(games) else {}
    return BlankSheets(game, event, pairings, notes, list(_summary(pairings)), seeding, {}, scoring, tags)


def _read_finished_bracket(games: Sequence[EventGame], reader: EventReader, notify: Notify) -> Bracket | None:
    """Returns the bracket so far. Raises CommandError if any game cannot be counted or still lacks its result."""
    if any(count for reason, count in reader.left_out.items() if reason is not LeftOut.COPY):
        for note in reader.left_out_notes():
            notify(Notice("note", note))
        raise CommandError(_(RESULTS_MISSING))
    bracket = read_bracket(games)
    awaited = bracket.awaited if bracket else [game for game in games if game.awaits_result]
    for game in awaited:
        notify(missing_result(game.result, game.place))
    if awaited:
        raise CommandError(_(RESULTS_MISSING))
    return bracket


def _has_third_place_game(games: Sequence[EventGame]) -> bool:
    tagged = [
        (game.knockout.depth, game.tags[THIRD_PLACE_GAME])
        for game in games
        if game.knockout
        if THIRD_PLACE_GAME in game.tags
    ]
    return bool(tagged) and min(tagged)[1].lower() != "no"


def _refuse_other_field(players: Sequence[str], listed: Sequence[str], top: int | None, leaving: Sequence[str]) -> None:
    """The command that started the knockout may be repeated for each round, but it cannot change the players."""
    has_other_names = listed and not (set(players) <= set(listed) if top else set(listed) <= {*players, *leaving})
    if has_other_names or top not in (None, len(players)):
        text = N_("The knockout has begun with {count} players. To pair its next round, leave out the names and --top.")
        raise CommandError(_(text, count=len(players)))


def _cut(players: list[str], top: int | None) -> list[str]:
    if top and top > len(players):
        raise CommandError(
            _("The knockout needs {top} players, but there are only {count}.", top=top, count=len(players))
        )
    return players[:top]


def _qualifiers(table: EventStandings, top: int | None, withdrawn: Sequence[str], notes: list[Text]) -> list[str]:
    """Returns the best players who are still there, and adds notes on how they were chosen."""
    if not top:
        raise CommandError(_("Say who plays in the knockout: give --top N for the best of the standings, or names."))
    require_among(withdrawn, [player.name for player in table.ranked])
    present = [player for player in table.ranked if player.name not in withdrawn and not player.has_left_early]
    seeding = _cut([player.name for player in present], top)
    last = present[top - 1]
    if skipped := [player.name for player in table.ranked if player.rank <= last.rank and player.name in withdrawn]:
        notes.append(Message(N_("Players who have withdrawn are passed over: {names}."), names=ListOf(skipped)))
    if len(present) > top and present[top].rank == last.rank:
        text = N_(
            "{names} are level on points and on every tie-break, and not all of them fit in the top {top}. "
            "Decide yourself and name the players of the knockout, the best first, or give kifu pair more --tiebreaks."
        )
        raise CommandError(_(text, names=ListOf([other.name for other in present if other.rank == last.rank]), top=top))
    if table.standings.by_rating:
        notes.append(Message(N_("The order is by rating, since some played far more games than others.")))
    else:
        notes += _tie_notes(last, present[top:])
    ranks = [player.rank for player in present[:top]]
    if level := [player.name for player in present[:top] if ranks.count(player.rank) > 1]:
        notes.append(Message(N_("Players who share a rank are seeded by name: {names}."), names=ListOf(level)))
    return seeding


def _tie_notes(last: PlayerStanding, others: Iterable[PlayerStanding]) -> Iterator[Text]:
    """Says which tie-break put the last player who qualifies ahead of those with the same points."""
    beaten: dict[str, list[str]] = {}
    for other in others:
        if tie_break := last.deciding_tie_break(other):
            beaten.setdefault(tie_break_name(tie_break), []).append(other.name)
    for name, names in beaten.items():
        text = N_("{name} takes the last place in the knockout ahead of {names}. The tie-break {tie_break} decided.")
        yield Message(text, name=last.name, names=ListOf(names), tie_break=name)


def _without(leaving: Sequence[str], table: Pairing) -> Iterator[Pairing]:
    """Yields the sheets of a table. A player who is left alone at it has a bye."""
    if staying := [name for name in table.players if name not in leaving]:
        yield table._replace(players=staying, termination=BYE if len(staying) == 1 else "")
    for name in table.players:
        if name in leaving:
            yield table._replace(players=[name], termination=WITHDRAWN)


def _summary(pairings: Iterable[Pairing]) -> Iterator[Text]:
    for pairing in pairings:
        assert isinstance(pairing.round, KnockoutRound)
        if pairing.termination == WITHDRAWN:
            text = N_("{round}: {name} has withdrawn.")
        elif pairing.termination:
            text = N_("{round}: {name} has a bye.")
        elif pairing.qualifiers > 1:
            text = N_("{round}: {names} play at board {board}, and the best {number} go on.")
        else:
            text = N_("{round}: {names} play at board {board}.")
        table = {"name": pairing.players[0], "names": ListOf(pairing.players), "board": pairing.board}
        yield Message(text, round=round_name(pairing.round), number=pairing.qualifiers, **table)
