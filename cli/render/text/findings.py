"""A finding as a person reads it: the place, the source line, and for an illegal action the board."""

from collections.abc import Sequence
from textwrap import indent

from kifu.cli.render.text.style import Styler, display_width
from kifu.core.messages import printable
from kifu.notation.findings import Finding, IllegalMoveContext, Source

_MARGIN = "    "
_CONTEXT = 45  # characters kept on each side of the place, in a long line


def format_finding(
    file: str | None, source: Source, finding: Finding, players: Sequence[str | None], paint: Styler
) -> str:
    colour = "red" if finding.severity == "error" else "yellow"
    place = paint(f"{printable(file)}:{finding.line}:{finding.column}:", bold=True) + " " if file else ""
    label = paint(f"{finding.severity}[{finding.code}]:", fg=colour, bold=True)
    before, marked, after = _excerpt(source, finding)
    carets = " " * display_width(before) + paint("^" * max(1, display_width(marked)), fg=colour, bold=True)
    text = f"{place}{label} {printable(finding.message)}\n{_MARGIN}{before}{marked}{after}\n{_MARGIN}{carets}\n"
    return text + (indent(describe_scene(finding.scene, players, paint), _MARGIN) + "\n" if finding.scene else "")


def _excerpt(source: Source, finding: Finding) -> tuple[str, str, str]:
    line, first_column = source.excerpt(finding.line)
    start = finding.column - first_column
    end = start + min(finding.width, 2 * _CONTEXT)
    if len(line) <= 2 * _CONTEXT + 20:
        parts = line[:start], line[start:end], line[end:]
    else:
        before = "..." + line[start - _CONTEXT : start] if start > _CONTEXT else line[:start]
        after = line[end : end + _CONTEXT] + "..." if len(line) > end + _CONTEXT else line[end:]
        parts = before, line[start:end], after
    before, marked, after = (printable(part.replace("\t", " ")) for part in parts)
    return before, marked, after


def describe_scene(scene: IllegalMoveContext, players: Sequence[str | None], paint: Styler) -> str:
    from kifu.cli.render.text.board import (
        draw_board,
        offered_squares,  # a clean record draws nothing
    )
    from kifu.core.actions import nearest_actions

    game, state, action = scene
    near = nearest_actions(action, game.legal(state))
    board = draw_board(game, state, players, paint, focus=action, offers=near)
    marked = " (marked +)" if offered_squares(game.board(state), near) else ""
    return board + (f"Nearest legal{marked}: {printable(' '.join(map(str, near)))}\n" if near else "")
