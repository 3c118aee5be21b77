"""A position and the engine's view of it, for a terminal."""

from typing import Any

from kifu.cli.arguments.starts import Start
from kifu.cli.commands.analyse.square_map import square_map
from kifu.cli.console.tables import table
from kifu.cli.console.terminal import Paint
from kifu.cli.views.text import captions
from kifu.cli.views.text.board import draw_board
from kifu.cli.views.text.chances import percent
from kifu.core.abilities import Positions
from kifu.core.game import AnyGame
from kifu.core.search.appraisal import Appraisal
from kifu.core.search.searcher import Analysis
from kifu.core.wording import safe
from kifu.notation.referee.walker import with_names
from kifu.notation.syntax.positions import write_fen
from kifu.notation.syntax.results import Claim

_LONGEST_LINE = 8  # actions, so that a row fits in 80 columns


def fen_of(game: AnyGame, state: Any) -> str | None:
    """Only where --fen can read it back."""
    return write_fen(game.layout(state)) if isinstance(game, Positions) else None


def heading(start: Start, paint: Paint) -> str:
    game, state, entry = start.game, start.state, start.entry
    title = safe(captions.rules(game))
    if entry:
        title = captions.title(f"{entry.file}, record {entry.number}", game, start.players)
    last = start.actions[-1] if start.actions else None
    text = paint(title, bold=True) + "\n" + draw_board(game, state, start.players, paint, focus=last, territory=True)
    if fen := fen_of(game, state):
        text += f"FEN: {fen}\n"
    return text + "\n"


def findings(start: Start, appraisal: Appraisal, paint: Paint) -> str:
    game, state, players = start.game, start.state, start.players
    if outcome := game.outcome(state):
        why = with_names(outcome.reason, players, keep_seat=False)
        verdict = captions.verdict(game, players, Claim(outcome.winners), game.scores(state), why)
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


def _row(found: Analysis, seat: int) -> tuple[object, ...]:
    lead = None
    if found.margin is not None:
        lead = f"{round(-found.margin if seat else found.margin, 1) + 0:+.1f}"
    line = " ".join(map(str, found.line[:_LONGEST_LINE]))
    return found.line[0], lead, percent(found.shares[seat], found.exact), "exact" if found.exact else None, line
