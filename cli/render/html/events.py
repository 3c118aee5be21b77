"""The pairings to pin on the wall, and a blank scoresheet for each table.
The table to post, with the crosstable.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from kifu.cli.render.html.templates import rendered
from kifu.cli.render.reports.sections import split_table
from kifu.cli.render.text import captions
from kifu.cli.render.text import standings as ranking
from kifu.cli.render.text.board import column_letters
from kifu.cli.render.text.style import format_number
from kifu.core.abilities import HasKomi
from kifu.core.board import Board
from kifu.core.events.results import Result
from kifu.core.events.round_robin import Pairing
from kifu.core.events.standings import PlayerStanding, Rounds, Standings
from kifu.core.game import AnyGame, seat_name

_LINES = 26  # that fit on a page, A4 or Letter
_LINES_BESIDE_A_BOARD = 20
_SPARE_LINES = 2  # for passes


class _Form(NamedTuple):
    """What a game's scoresheet has room for."""

    seats: Sequence[str]
    blocks: Sequence[range]  # of round numbers, side by side
    letters: Sequence[str]  # of the board for the last position, if there is one
    ranks: Sequence[int]
    sums: Sequence[tuple[str, Sequence[str]]]  # what is counted at the end, and each seat's amount if it is fixed
    examples: Sequence[str]


def pairings_page(
    event: str, game: AnyGame, by_players: Mapping[int, AnyGame], pairings: Sequence[Pairing]
) -> Iterator[str]:
    """`by_players` has the game for each size of table."""
    return rendered(
        "pairings.html",
        title=event or "Pairings",
        event=event,
        rules=captions.rules(game),
        seats=captions.seat_labels(game, []),
        rounds=[(number, list(tables)) for number, tables in groupby(pairings, lambda pairing: pairing.round)],
        forms={players: _form(own) for players, own in by_players.items()},
    )


def _form(game: AnyGame) -> _Form:
    start = game.start()
    board = game.board(start)
    has_diagram = bool(board.columns and board.rows) and not (game.long_turns or board.track)
    terms = board.panels[0].terms if board.panels else ()
    names = [str(term.heading) for term in terms]
    sums: list[tuple[str, Sequence[str]]] = [(name.strip().capitalize(), ()) for name in names if name]
    if isinstance(game, HasKomi):
        sums.append(("Komi", ("–", format_number(game.komi))))
    if game.scores(start) is not None:
        sums.append(("Score", ()))
    return _Form(
        captions.seat_labels(game, []),
        _blocks(game, board, has_diagram=has_diagram),
        column_letters(board.columns) if has_diagram else (),
        range(board.rows, 0, -1),
        sums,
        game.examples(),
    )


def _blocks(game: AnyGame, board: Board, *, has_diagram: bool) -> list[range]:
    hand = sum((board.panels[0].hand or {}).values()) if board.panels else 0
    lines = _LINES_BESIDE_A_BOARD if has_diagram else _LINES
    if 0 < hand < math.inf and hand + _SPARE_LINES <= lines:
        return [range(1, int(hand) + _SPARE_LINES + 1)]
    if game.seats > 2 or board.market:  # an auction needs a wide line
        return [range(1, lines + 1)]
    return [range(1, lines + 1), range(lines + 1, 2 * lines + 1)]


_WIDEST_GRID = 16  # players or rounds; more do not fit across a page
_MOST_ROOMY_COLUMNS = 11  # of the standings; with more, they are printed smaller
_ROOMY_WIDTH, _DENSE_WIDTH = 66, 112  # characters of a crosstable that fit beside the names, in each size of print
_SHARES = {0.5: "½", 1 / 3: "⅓", 0.25: "¼"}
Crosstable = tuple[list[str], list[list[str]], list[str]]  # headings, each player's cells, and the legend


def standings_page(
    events: Sequence[str], standings: Standings, ranked: Sequence[PlayerStanding], notes: Sequence[str]
) -> Iterator[str]:
    heads, rows = ranking.columns(ranked)
    lines = {entrant.name: line for line, entrant in enumerate(ranked, 1)}  # unlike a rank, a line is never shared
    last_round = standings.swiss.last_played if standings.swiss else 0
    if standings.swiss and 0 < last_round <= _WIDEST_GRID:
        cross_heads, cells, legend = _by_round(standings.swiss, lines)
    elif len(ranked) <= _WIDEST_GRID:
        cross_heads, cells, legend = _grid(ranked)
    else:
        cross_heads, cells, legend = _lists(ranked, lines)
    return rendered(
        "standings.html",
        title=events[0] if len(events) == 1 else "Standings",
        last_round=last_round,
        heads=heads,
        rows=rows,
        is_dense=len(heads) > _MOST_ROOMY_COLUMNS,
        crosstables=list(split_table((cross_heads, cells), 0, _DENSE_WIDTH)),
        is_cross_dense=len(list(split_table((cross_heads, cells), 0, _ROOMY_WIDTH))) > 1,
        legend=legend,
        notes=[
            *ranking.order_notes(ranked, by_rating=standings.by_rating),
            *(f"{note[0].upper()}{note[1:].removesuffix('.')}." for note in notes),
        ],
    )


def _by_round(rounds: Rounds, lines: Mapping[str, int]) -> Crosstable:
    numbers = sorted({sheet.round for sheet in rounds})
    cells = [[_round_cell(name, rounds.sheets[name].get(number), lines) for number in numbers] for name in lines]
    legend = [
        "Each round shows the opponents' numbers in this table, the player's own colour or seat, and the points.",
        "w is White, b is Black, and s1 is seat 1. So 3 w ½ is a draw with White against number 3.",
        "+ is a win without a game, − is a loss without a game, and * is a game with no result yet.",
        "A bye is shown with its points. An empty cell means that the player was not paired.",
    ]
    return [f"Round {number}" for number in numbers], cells, legend


def _round_cell(name: str, sheet: Result | None, lines: Mapping[str, int]) -> str:
    if sheet is None:
        return ""
    seat = sheet.players.index(name)
    points = _SHARES.get(sheet.share(seat)) or format_number(sheet.share(seat))
    if sheet.is_bye:
        return "withdrew" if sheet.withdraws else f"bye {points}"
    others = ",".join(str(lines.get(other, "?")) for other in sheet.players if other and other != name)
    if seat in sheet.no_shows:
        return f"{others} −"
    if len(sheet.present) == 1:
        return f"{others} +"
    game = sheet.rules.game()
    own_seat = seat_name(game, seat)[0].lower() if game.sides else f"s{seat + 1}"
    return f"{others} {own_seat} {points if sheet.is_decided else '*'}"


def _grid(ranked: Sequence[PlayerStanding]) -> Crosstable:
    cells = [[ranking.against(one, other) for other in ranked] for one in ranked]
    return [str(line + 1) for line in range(len(ranked))], cells, ranking.crosstable_legend()


def _lists(ranked: Sequence[PlayerStanding], lines: Mapping[str, int]) -> Crosstable:
    cells = []
    for one in ranked:
        met = sorted(lines[name] for name in one.met)
        cells.append([", ".join(f"{line}:\u00a0{ranking.against(one, ranked[line - 1])}" for line in met)])
    return ["Opponents"], cells, ["3: 1.5/2 means 1.5 points from 2 games against number 3 in this table."]
