"""Formats a position and the engine's analysis of it for a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from kifu.cli.render.text import captions
from kifu.cli.render.text.board import column_letters, draw_board, rows_from_top
from kifu.cli.render.text.captions import format_chance
from kifu.cli.render.text.style import Styler, format_table
from kifu.core.abilities import PositionSetup
from kifu.core.actions import Action, PlacePiece, Square
from kifu.core.board import Board
from kifu.core.engine.analysis import PositionAnalysis
from kifu.core.engine.searcher import SearchResult
from kifu.core.game import AnyGame
from kifu.core.messages import _, ngettext, pgettext, printable
from kifu.notation.syntax.positions import write_fen
from kifu.notation.syntax.results import ClaimedResult

_MAX_LINE_LENGTH = 8  # actions, so that a row fits in 80 columns
_CELL_WIDTH = 6
# Backgrounds from the terminal's 256 colours, green to red. Each is for a loss of fewer points than its key.
_LOSS_COLOURS = {0.25: 77, 1: 151, 2: 230, 4: 223}
_WORST_LOSS_COLOUR, _BLACK = 217, 16


def position_fen(game: AnyGame, state: Any) -> str | None:
    """Returns the position as a FEN, or None in a game whose FEN --fen could not read back."""
    return write_fen(game.layout(state)) if isinstance(game, PositionSetup) else None


def format_position(
    game: AnyGame,
    state: Any,
    players: Sequence[str | None],
    style: Styler,
    *,
    source: tuple[str, int] | None = None,
    actions: Sequence[Action] = (),
) -> str:
    """Returns a title, the board after `actions`, and its FEN. `source` is a file and the number of a record in it."""
    title = printable(captions.format_rules(game))
    if source:
        title = captions.format_title(_("{file}, record {number}", file=source[0], number=source[1]), game, players)
    board = draw_board(game, state, players, style, focus=actions[-1] if actions else None, territory=True)
    text = f"{style(title, bold=True)}\n{board}"
    if fen := position_fen(game, state):
        text += f"FEN: {fen}\n"
    return text + "\n"


def format_analysis(
    game: AnyGame, state: Any, players: Sequence[str | None], analysis: PositionAnalysis, style: Styler
) -> str:
    """Returns a table of the best actions or of the possible rolls, or else the result of a finished game."""
    if outcome := game.outcome(state):
        verdict = captions.format_verdict(
            game, players, ClaimedResult(outcome.winners), game.scores(state), outcome.reason
        )
        return verdict + "\n" + _("The game is over. Use --at N to look at an earlier position.") + "\n"
    turn = game.turn(state)
    seat, caption = turn.seat or 0, captions.format_turn(game, players, turn)
    chance = pgettext("column", "chance")
    if analysis.rolls:
        rolls = [
            (roll, format_chance(odds, proven=True), format_chance(shares[seat]))
            for roll, odds, shares in analysis.rolls
        ]
        summary = _("The winning chance is {chance}.", chance=format_chance(analysis.shares[seat]))
        roll_headings = pgettext("column", "roll"), pgettext("column", "odds"), chance
        return f"{caption}\n{summary}\n" + format_table(roll_headings, rolls, style)
    lead = "" if analysis.margin is None else pgettext("column", "lead")
    headings = pgettext("column", "action"), lead, chance, "", pgettext("column", "line")
    lines = format_table(headings, [_line_row(result, seat) for result in analysis.lines], style, left=(0, 4))
    return f"{_draw_loss_map(game.board(state), analysis.losses, style)}{caption}; {_format_effort(analysis)}\n{lines}"


def _format_effort(analysis: PositionAnalysis) -> str:
    depths = [result.depth for result in analysis.lines if not result.exact]
    if not depths:
        return ngettext("solved, {count:,} node", "solved, {count:,} nodes", analysis.nodes)
    return ngettext(
        "depth {depth}, {count:,} node", "depth {depth}, {count:,} nodes", analysis.nodes, depth=min(depths)
    )


def _line_row(result: SearchResult, seat: int) -> tuple[object, ...]:
    lead = None if result.margin is None else f"{-result.margin if seat else result.margin:+z.1f}"
    exact = pgettext("evaluation", "exact") if result.exact else None
    line = " ".join(map(str, result.line[:_MAX_LINE_LENGTH]))
    return result.line[0], lead, format_chance(result.shares[seat], result.exact), exact, line


def _draw_loss_map(board: Board, losses: Mapping[Action, float], style: Styler) -> str:
    """Shows how good each square is, in a game where pieces are placed for points."""
    best: dict[Square, tuple[str, float]] = {}
    for action in sorted(losses, key=losses.__getitem__):
        if isinstance(action, PlacePiece):
            best.setdefault(action.square, (action.piece, losses[action]))
    if not (best and board.columns):
        return ""
    lines = [_("Each square's best piece, and the points that it loses against the best action")]
    for row in rows_from_top(board):
        cells = (_loss_cell(best.get(Square(column, row)), style) for column in range(board.columns))
        lines.append(f"{row + 1:<2}" + "".join(cells))
    lines.append("  " + "".join(letter.center(_CELL_WIDTH) for letter in column_letters(board.columns)))
    return "".join(f"{line.rstrip()}\n" for line in lines) + "\n"


def _loss_cell(placement: tuple[str, float] | None, style: Styler) -> str:
    if placement is None:
        return ".".center(_CELL_WIDTH)
    piece, loss = placement
    background = next((colour for limit, colour in _LOSS_COLOURS.items() if loss < limit), _WORST_LOSS_COLOUR)
    number = f"{loss:.1f}" if loss < 9.95 else f"{loss:.0f}"
    return style(f"{piece} {number}".ljust(_CELL_WIDTH), bg=background, fg=_BLACK)
