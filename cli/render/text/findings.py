"""Formats an error or a warning for a terminal: its place, the source line, and the board of an illegal action."""

from collections.abc import Sequence
from textwrap import indent

from kifu.cli.render.text.style import Styler, display_width
from kifu.core.messages import _, printable, render
from kifu.notation.findings import Finding, IllegalMoveContext, Source

_MARGIN = "    "
_CONTEXT_LENGTH = 45  # characters kept on each side of the place, in a long line


def format_finding(
    file: str | None, source: Source, finding: Finding, players: Sequence[str | None], style: Styler
) -> str:
    colour = "red" if finding.severity == "error" else "yellow"
    place = style(f"{printable(file)}:{finding.line}:{finding.column}:", bold=True) + " " if file else ""
    label = style(f"{finding.severity}[{finding.code}]:", fg=colour, bold=True)
    before, marked, after = _excerpt(source, finding)
    carets = " " * display_width(before) + style("^" * max(1, display_width(marked)), fg=colour, bold=True)
    message = printable(render(finding.message, players, with_seats=True))
    text = f"{place}{label} {message}\n{_MARGIN}{before}{marked}{after}\n{_MARGIN}{carets}\n"
    if finding.context:
        text += indent(_draw_context(finding.context, players, style), _MARGIN) + "\n"
    return text


def _excerpt(source: Source, finding: Finding) -> tuple[str, str, str]:
    """Splits the source line into the text before the finding, the text to underline, and the text after it."""
    line, first_column = source.excerpt(finding.line)
    start = finding.column - first_column
    end = start + min(finding.width, 2 * _CONTEXT_LENGTH)
    if len(line) <= 2 * _CONTEXT_LENGTH + 20:
        parts = line[:start], line[start:end], line[end:]
    else:
        before = "..." + line[start - _CONTEXT_LENGTH : start] if start > _CONTEXT_LENGTH else line[:start]
        after = line[end : end + _CONTEXT_LENGTH] + "..." if len(line) > end + _CONTEXT_LENGTH else line[end:]
        parts = before, line[start:end], after
    before, marked, after = (printable(part.replace("\t", " ")) for part in parts)
    return before, marked, after


def _draw_context(context: IllegalMoveContext, players: Sequence[str | None], style: Styler) -> str:
    """Draws the board on which an action was refused, and lists the nearest legal actions."""
    # These are imported late, because a valid record needs no board.
    from kifu.cli.render.text.board import draw_board, offered_squares
    from kifu.core.actions import nearest_actions

    game, state, action = context
    nearest = nearest_actions(action, game.legal(state))
    board = draw_board(game, state, players, style, focus=action, offers=nearest)
    if not nearest:
        return board
    actions = printable(" ".join(map(str, nearest)))
    if offered_squares(game.board(state), nearest):
        return board + _("Nearest legal (marked +): {actions}", actions=actions) + "\n"
    return board + _("Nearest legal: {actions}", actions=actions) + "\n"
