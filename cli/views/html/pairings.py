"""The pairings to pin on the wall, and a blank scoresheet for each table."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from kifu.cli.console.tables import figure
from kifu.cli.views.html.templates import rendered
from kifu.cli.views.text import captions
from kifu.cli.views.text.grid import column_letters
from kifu.core.abilities import Compensated
from kifu.core.board import Board
from kifu.core.game import AnyGame
from kifu.core.league.round_robin import Pairing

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
    names = [f"{term.adjective} {term.noun}s" if term.noun else term.adjective for term in terms]
    sums: list[tuple[str, Sequence[str]]] = [(name.strip().capitalize(), ()) for name in names if name]
    if isinstance(game, Compensated):
        sums.append(("Komi", ("–", figure(game.komi))))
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
