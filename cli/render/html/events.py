"""The printable pages of an event: the pairings with a scoresheet for each board, and the standings."""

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
from kifu.core.events.results import Result
from kifu.core.events.round_robin import Pairing
from kifu.core.events.standings import PlayerStanding, RoundHistory, Standings
from kifu.core.game import AnyGame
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
        seats=captions.seat_labels(game, []),
        rounds=[(number, list(tables)) for number, tables in groupby(pairings, lambda pairing: pairing.round)],
        forms={players: _plan_scoresheet(table_game) for players, table_game in games_by_seats.items()},
    )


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
        captions.seat_labels(game, []),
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


def standings_page(
    events: Sequence[str], standings: Standings, ranked: Sequence[PlayerStanding], notes: Sequence[Text]
) -> Iterator[str]:
    """Yields the page of standings, with the kind of crosstable that fits on paper."""
    heads, rows = ranking.columns(ranked)
    lines = {player.name: line for line, player in enumerate(ranked, 1)}  # unlike a rank, a line is never shared
    last_round = standings.swiss.last_played if standings.swiss else 0
    has_lists = False
    if standings.swiss and 0 < last_round <= _MAX_CROSSTABLE_COLUMNS:
        cross_headings, cells, legend = _crosstable_by_round(standings.swiss, lines)
    elif len(ranked) <= _MAX_CROSSTABLE_COLUMNS:
        cross_headings, cells, legend = _crosstable_by_opponent(ranked)
    else:
        cross_headings, cells, legend = _opponent_lists(ranked, lines)
        has_lists = True
    return render_template(
        "standings.html",
        title=events[0] if len(events) == 1 else _("Standings"),
        last_round=last_round,
        heads=heads,
        rows=rows,
        is_dense=len(heads) > _MAX_NORMAL_COLUMNS,
        crosstables=list(split_table((cross_headings, cells), 0, _DENSE_WIDTH)),
        is_cross_dense=len(list(split_table((cross_headings, cells), 0, _NORMAL_WIDTH))) > 1,
        has_lists=has_lists,
        legend=legend,
        notes=[render(note) for note in (*ranking.order_notes(ranked, by_rating=standings.by_rating), *notes)],
    )


def _crosstable_by_round(rounds: RoundHistory, lines: Mapping[str, int]) -> Crosstable:
    numbers = sorted({result.round for result in rounds})
    cells = [[_round_cell(name, rounds.sheets[name].get(number), lines) for number in numbers] for name in lines]
    legend = [
        _("Each round shows the opponents' numbers in this table, the player's own colour or seat, and the points."),
        _("w is White, b is Black, and s1 is seat 1. So 3 w ½ is a draw with White against number 3."),
        _("+ is a win without a game, − is a loss without a game, and * is a game with no result yet."),
        _("A bye is shown with its points. An empty cell means that the player was not paired."),
    ]
    return [_("Round {number}", number=number) for number in numbers], cells, legend


def _round_cell(name: str, result: Result | None, lines: Mapping[str, int]) -> str:
    """Formats one player's round. `lines` gives each player's number in the table."""
    if result is None:
        return ""
    seat = result.players.index(name)
    points = _FRACTIONS.get(result.share(seat)) or format_number(result.share(seat))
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


def _crosstable_by_opponent(ranked: Sequence[PlayerStanding]) -> Crosstable:
    cells = [[ranking.crosstable_cell(player, other) for other in ranked] for player in ranked]
    return [str(line + 1) for line in range(len(ranked))], cells, ranking.crosstable_legend()


def _opponent_lists(ranked: Sequence[PlayerStanding], lines: Mapping[str, int]) -> Crosstable:
    cells = []
    for player in ranked:
        met = sorted(lines[name] for name in player.met)
        cells.append([", ".join(f"{line}:\u00a0{ranking.crosstable_cell(player, ranked[line - 1])}" for line in met)])
    return [_("Opponents")], cells, [_("3: 1.5/2 means 1.5 points from 2 games against number 3 in this table.")]
