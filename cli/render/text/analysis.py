"""How good each square is, in a game where pieces are placed for points.
A position and the engine's view of it, for a terminal.
"""

from collections.abc import Mapping
from typing import Any

from kifu.cli.arguments.positions import StartPosition
from kifu.cli.render.text import captions
from kifu.cli.render.text.board import column_letters, draw_board, rows_from_top
from kifu.cli.render.text.captions import percent
from kifu.cli.render.text.style import Styler, table
from kifu.core.abilities import PositionSetup
from kifu.core.actions import Action, PlacePiece, Square
from kifu.core.board import Board
from kifu.core.engine.analysis import PositionAnalysis
from kifu.core.engine.searcher import SearchResult
from kifu.core.game import AnyGame
from kifu.core.messages import printable
from kifu.notation.syntax.positions import write_fen
from kifu.notation.syntax.results import ClaimedResult
from kifu.notation.validate.moves import with_names

_WIDTH = 6
# Backgrounds from the 256 colours, green to red, each for a loss of less than so many points.
_SHADES = {0.25: 77, 1: 151, 2: 230, 4: 223}
_WORST_SHADE, _BLACK = 217, 16


def square_map(board: Board, losses: Mapping[Action, float], paint: Styler) -> str:
    best: dict[Square, tuple[str, float]] = {}
    for action in sorted(losses, key=losses.__getitem__):
        if isinstance(action, PlacePiece):
            best.setdefault(action.square, (action.piece, losses[action]))
    if not (best and board.columns):
        return ""
    columns = range(board.columns)
    lines = ["Each square's best piece, and the points that it loses against the best action"]
    for row in rows_from_top(board):
        lines.append(f"{row + 1:<2}" + "".join(_cell(best.get(Square(column, row)), paint) for column in columns))
    lines.append("  " + "".join(letter.center(_WIDTH) for letter in column_letters(board.columns)))
    return "".join(f"{line.rstrip()}\n" for line in lines) + "\n"


def _cell(placement: tuple[str, float] | None, paint: Styler) -> str:
    if placement is None:
        return ".".center(_WIDTH)
    piece, loss = placement
    shade = next((colour for bound, colour in _SHADES.items() if loss < bound), _WORST_SHADE)
    figure = f"{loss:.1f}" if loss < 9.95 else f"{loss:.0f}"
    return paint(f"{piece} {figure}".ljust(_WIDTH), bg=shade, fg=_BLACK)


_LONGEST_LINE = 8  # actions, so that a row fits in 80 columns


def fen_of(game: AnyGame, state: Any) -> str | None:
    """Only where --fen can read it back."""
    return write_fen(game.layout(state)) if isinstance(game, PositionSetup) else None


def heading(start: StartPosition, paint: Styler) -> str:
    game, state, entry = start.game, start.state, start.entry
    title = printable(captions.rules(game))
    if entry:
        title = captions.title(f"{entry.file}, record {entry.number}", game, start.players)
    last = start.actions[-1] if start.actions else None
    text = paint(title, bold=True) + "\n" + draw_board(game, state, start.players, paint, focus=last, territory=True)
    if fen := fen_of(game, state):
        text += f"FEN: {fen}\n"
    return text + "\n"


def findings(start: StartPosition, appraisal: PositionAnalysis, paint: Styler) -> str:
    game, state, players = start.game, start.state, start.players
    if outcome := game.outcome(state):
        why = with_names(outcome.reason, players, keep_seat=False)
        verdict = captions.verdict(game, players, ClaimedResult(outcome.winners), game.scores(state), why)
        return f"{verdict}\nThe game is over; --at N looks at an earlier position.\n"
    turn = game.turn(state)
    seat, awaited = turn.seat or 0, captions.awaited(game, players, turn)
    if appraisal.rolls:
        rolls = [(roll, percent(odds, proven=True), percent(shares[seat])) for roll, odds, shares in appraisal.rolls]
        summary = f"{awaited}, with a winning chance of {percent(appraisal.shares[seat])}\n"
        return summary + table(("roll", "odds", "chance"), rolls, paint)
    rows = [_row(found, seat) for found in appraisal.lines]
    heads = ("action", "lead" if appraisal.margin is not None else "", "chance", "", "line")
    depth = min((found.depth for found in appraisal.lines if not found.exact), default=None)
    effort = "solved" if depth is None else f"depth {depth}"
    summary = f"{awaited}; {effort}, {appraisal.nodes:,} nodes\n"
    return square_map(game.board(state), appraisal.losses, paint) + summary + table(heads, rows, paint, left=(0, 4))


def _row(found: SearchResult, seat: int) -> tuple[object, ...]:
    lead = None
    if found.margin is not None:
        lead = f"{round(-found.margin if seat else found.margin, 1) + 0:+.1f}"
    line = " ".join(map(str, found.line[:_LONGEST_LINE]))
    return found.line[0], lead, percent(found.shares[seat], found.exact), "exact" if found.exact else None, line
