"""The printable pages of an event: the pairings with a scoresheet for each board, and the standings.

`ranking_view` and `bracket_view` give the values of the template fragments ranking.html and bracket.html.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from kifu.cli.render.html.templates import render_template
from kifu.cli.render.reports.sections import split_table
from kifu.cli.render.text import captions
from kifu.cli.render.text import standings as ranking
from kifu.cli.render.text.board import column_letters
from kifu.cli.render.text.style import format_number
from kifu.core.abilities import HasKomi
from kifu.core.board import Board
from kifu.core.events.knockout import Bracket, KnockoutGame, Match, round_name
from kifu.core.events.results import KnockoutRound, Result
from kifu.core.events.round_robin import Pairing
from kifu.core.events.scoring import PointSystem
from kifu.core.events.standings import PlayerStanding, RoundHistory, Standings
from kifu.core.game import AnyGame, Json
from kifu.core.messages import N_, Text, _, pgettext, render

_LINES_PER_PAGE = 26  # on A4 or Letter paper
_LINES_BESIDE_A_BOARD = 20
_SPARE_LINES = 2  # for passes
# The keys are values of the Termination tag. Any other value is shown as it is.
_ABSENCES = {
    "bye": N_("bye"),
    "half-point bye": N_("half-point bye"),
    "zero-point bye": N_("zero-point bye"),
    "withdrawn": N_("withdrawn"),
}


class _Scoresheet(NamedTuple):
    """The layout of a game's scoresheet."""

    seats: Sequence[str]
    blocks: Sequence[range]  # the round numbers of each table of moves; the tables stand side by side
    letters: Sequence[str]  # the columns of the diagram for the last position, if there is one
    ranks: Sequence[int]
    sums: Sequence[tuple[str, Sequence[str]]]  # what is counted at the end, and each seat's amount if it is fixed
    examples: Sequence[str]


def pairings_page(
    event: str, game: AnyGame, games_by_seats: Mapping[int, AnyGame], pairings: Sequence[Pairing]
) -> Iterator[str]:
    """Yields the page of pairings and scoresheets. `games_by_seats` has the game for each size of table."""
    return render_template(
        "pairings.html",
        title=event or _("Pairings"),
        event=event,
        absences={key: _(text) for key, text in _ABSENCES.items()},
        rules=captions.format_rules(game),
        seats=captions.seat_labels(game),
        rounds=[(round_heading(key), list(tables)) for key, tables in groupby(pairings, lambda pairing: pairing.round)],
        forms={players: _plan_scoresheet(table_game) for players, table_game in games_by_seats.items()},
    )


def round_heading(event_round: int | KnockoutRound) -> str:
    if isinstance(event_round, KnockoutRound):
        return render(round_name(event_round))
    return _("Round {number}", number=event_round)


def _plan_scoresheet(game: AnyGame) -> _Scoresheet:
    start = game.start()
    board = game.board(start)
    has_diagram = bool(board.columns and board.rows) and not (game.long_turns or board.track)
    terms = board.panels[0].terms if board.panels else ()
    sums: list[tuple[str, Sequence[str]]] = [(render(term.heading), ()) for term in terms]
    if isinstance(game, HasKomi):
        sums.append((_("Komi"), ("–", format_number(game.komi))))
    if game.scores(start) is not None:
        sums.append((_("Score"), ()))
    return _Scoresheet(
        captions.seat_labels(game),
        _round_blocks(game, board, has_diagram=has_diagram),
        column_letters(board.columns) if has_diagram else (),
        range(board.rows, 0, -1),
        sums,
        game.examples(),
    )


def _round_blocks(game: AnyGame, board: Board, *, has_diagram: bool) -> list[range]:
    """Returns the rounds to print lines for: as many as a hand lasts, or else as many as fit."""
    hand = sum((board.panels[0].hand or {}).values()) if board.panels else 0
    lines = _LINES_BESIDE_A_BOARD if has_diagram else _LINES_PER_PAGE
    if 0 < hand < math.inf and hand + _SPARE_LINES <= lines:
        return [range(1, int(hand) + _SPARE_LINES + 1)]
    if game.seats > 2 or board.market:  # an auction needs a wide line
        return [range(1, lines + 1)]
    return [range(1, lines + 1), range(lines + 1, 2 * lines + 1)]


_MAX_CROSSTABLE_COLUMNS = 16  # players or rounds; more do not fit across a page
_MAX_NORMAL_COLUMNS = 11  # standings with more columns are printed smaller
_NORMAL_WIDTH, _DENSE_WIDTH = 66, 112  # characters of a crosstable that fit beside the names, in each size of print
_FRACTIONS = {0.5: "½", 1 / 3: "⅓", 0.25: "¼"}
Crosstable = tuple[list[str], list[list[str]], list[str]]  # headings, each player's cells, and the legend


class RankingView(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[Json]]
    points_column: int
    is_dense: bool
    notes: Sequence[str]  # with the legend


def ranking_view(ranked: Sequence[PlayerStanding], layout: ranking.Layout, notes: Sequence[Text]) -> RankingView:
    headings, rows = ranking.columns(ranked, layout)
    all_notes = [render(note) for note in (*ranking.order_notes(ranked, layout), *notes)]
    return RankingView(headings, rows, headings.index(_("Points")), len(headings) > _MAX_NORMAL_COLUMNS, all_notes)


def standings_page(
    events: Sequence[str],
    standings: Standings,
    ranked: Sequence[PlayerStanding],
    table: RankingView,
    bracket: Bracket | None,
) -> Iterator[str]:
    """Yields the page of standings, with the bracket and the kind of crosstable that fits on paper."""
    lines = {player.name: line for line, player in enumerate(ranked, 1)}  # unlike a rank, a line is never shared
    last_round = standings.swiss.last_played if standings.swiss else 0
    has_lists = False
    if standings.swiss and 0 < last_round <= _MAX_CROSSTABLE_COLUMNS:
        cross_headings, cells, legend = _crosstable_by_round(standings.swiss, lines, standings.point_system)
    elif len(ranked) <= _MAX_CROSSTABLE_COLUMNS:
        cross_headings, cells, legend = _crosstable_by_opponent(ranked)
    else:
        cross_headings, cells, legend = _opponent_lists(ranked, lines)
        has_lists = True
    return render_template(
        "standings.html",
        title=events[0] if len(events) == 1 else _("Results") if bracket else _("Standings"),
        last_round=last_round,
        ranking=table,
        bracket=bracket and bracket_view(bracket),
        crosstables=[] if standings.is_only_knockout else list(split_table((cross_headings, cells), 0, _DENSE_WIDTH)),
        is_cross_dense=len(list(split_table((cross_headings, cells), 0, _NORMAL_WIDTH))) > 1,
        has_lists=has_lists,
        legend=legend,
    )


def _crosstable_by_round(rounds: RoundHistory, lines: Mapping[str, int], system: PointSystem) -> Crosstable:
    numbers = sorted({result.round for result in rounds})
    sheets = {name: rounds.sheets.get(name, {}) for name in lines}
    cells = [[_round_cell(name, sheets[name].get(number), lines, system) for number in numbers] for name in lines]
    legend = [
        _("Each round shows the opponents' numbers in this table, the player's own colour or seat, and the points."),
        _("w is White, b is Black, and s1 is seat 1. So 3 w ½ is a draw with White against number 3."),
        _("+ is a win without a game, − is a loss without a game, and * is a game with no result yet."),
        _("A bye is shown with its points. An empty cell means that the player was not paired."),
    ]
    return [_("Round {number}", number=number) for number in numbers], cells, legend


def _round_cell(name: str, result: Result | None, lines: Mapping[str, int], system: PointSystem) -> str:
    """Formats one player's round. `lines` gives each player's number in the table."""
    if result is None:
        return ""
    seat = result.players.index(name)
    points = _format_points(system.points(result, seat))
    if result.is_bye:
        return _("withdrew") if result.withdraws else _("bye {points}", points=points)
    others = ",".join(str(lines.get(other, "?")) for other in result.players if other and other != name)
    if seat in result.no_shows:
        return f"{others} −"
    if len(result.present) == 1:
        return f"{others} +"
    sides = result.rules.game().sides
    if sides == ("White", "Black"):
        own_seat = pgettext("short for Black", "b") if seat else pgettext("short for White", "w")
    else:
        own_seat = pgettext("short for a seat", "s{number}", number=seat + 1)
    return f"{others} {own_seat} {points if result.is_decided else '*'}"


def _format_points(points: float) -> str:
    return _FRACTIONS.get(points) or format_number(points)


def _crosstable_by_opponent(ranked: Sequence[PlayerStanding]) -> Crosstable:
    cells = [[ranking.crosstable_cell(player, other) for other in ranked] for player in ranked]
    return [str(line + 1) for line in range(len(ranked))], cells, ranking.crosstable_legend()


def _opponent_lists(ranked: Sequence[PlayerStanding], lines: Mapping[str, int]) -> Crosstable:
    cells = []
    for player in ranked:
        met = sorted(lines[name] for name in player.met)
        cells.append([", ".join(f"{line}:\u00a0{ranking.crosstable_cell(player, ranked[line - 1])}" for line in met)])
    return [_("Opponents")], cells, [_("3: 1.5/2 means 1.5 points from 2 games against number 3 in this table.")]


class BracketLine(NamedTuple):
    seed: str
    name: str
    results: str  # of the game and its replays
    goes_on: bool = False


class MatchView(NamedTuple):
    lines: Sequence[BracketLine] = ()  # none if the table is not paired yet


class BracketView(NamedTuple):
    rounds: Sequence[tuple[str, Sequence[MatchView]]]  # each with its heading, up to the final
    third_place: MatchView | None
    is_tree: bool  # whether each two tables lead to the one beside them
    winner: str | None
    legend: Sequence[str]


def bracket_view(bracket: Bracket) -> BracketView:
    rounds = [
        (
            round_heading(KnockoutRound(depth)),
            [_match_view(match, bracket) if match else MatchView() for match in slots],
        )
        for depth, slots in bracket.layout().items()
    ]
    legend = [_("The small number is the seed.")] if bracket.seeds else []
    if bracket.has_tables_of_two:
        legend.append(_("Each name is followed by the results of the game and of any replays."))
    else:
        legend.append(_("Each name is followed by the player's place at the table."))
    legend.append(_("The player in bold goes on. + is a win without a game, and − is a loss without a game."))
    third_place = _match_view(bracket.third_place, bracket) if bracket.third_place else None
    return BracketView(rounds, third_place, bracket.has_tables_of_two, bracket.winner, legend)


def _match_view(match: Match, bracket: Bracket) -> MatchView:
    lines = []
    for name in match.players:
        games = [game for game in match.games if name in game.players and not game.awaits_result]
        results = " ".join(_bracket_cell(name, game, bracket.has_tables_of_two) for game in games)
        lines.append(BracketLine(str(bracket.seeds.get(name, "")), name, results, name in match.qualified))
    return MatchView(lines)


def _bracket_cell(name: str, game: KnockoutGame, has_tables_of_two: bool) -> str:
    result, seat = game.result, game.result.players.index(name)
    if name in game.absent:
        return "−"
    if result.is_bye or len(result.present) == 1:
        return "+"
    if has_tables_of_two:
        return _format_points(result.share(seat)) if result.winners else "*"
    return "" if seat in result.unplaced_seats() else str(result.places()[seat] + 1)
