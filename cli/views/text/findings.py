"""A finding as a person reads it: the place, the source line, and for an illegal action the board."""

from collections.abc import Sequence
from textwrap import indent

from kifu.cli.console.terminal import Paint, width
from kifu.core.actions import PlacePiece
from kifu.core.wording import safe
from kifu.notation.findings import Finding, Scene, Source

_MARGIN = "    "
_CONTEXT = 45  # characters kept on each side of the place, in a long line


def describe(file: str | None, source: Source, finding: Finding, players: Sequence[str | None], paint: Paint) -> str:
    colour = "red" if finding.severity == "error" else "yellow"
    place = paint(f"{safe(file)}:{finding.line}:{finding.column}:", bold=True) + " " if file else ""
    label = paint(f"{finding.severity}[{finding.code}]:", fg=colour, bold=True)
    before, marked, after = _excerpt(source, finding)
    carets = " " * width(before) + paint("^" * max(1, width(marked)), fg=colour, bold=True)
    text = f"{place}{label} {safe(finding.message)}\n{_MARGIN}{before}{marked}{after}\n{_MARGIN}{carets}\n"
    return text + (indent(describe_scene(finding.scene, players, paint), _MARGIN) + "\n" if finding.scene else "")


def _excerpt(source: Source, finding: Finding) -> tuple[str, str, str]:
    line, first_column = source.excerpt(finding.line)
    start = finding.column - first_column
    end = start + min(finding.width, 2 * _CONTEXT)
    if len(line) <= 2 * _CONTEXT + 20:
        parts = line[:start], line[start:end], line[end:]
    else:
        before = "..." * (start > _CONTEXT) + line[max(0, start - _CONTEXT) : start]
        parts = before, line[start:end], line[end : end + _CONTEXT] + "..." * (len(line) > end + _CONTEXT)
    before, marked, after = (safe(part.replace("\t", " ")) for part in parts)
    return before, marked, after


def describe_scene(scene: Scene, players: Sequence[str | None], paint: Paint) -> str:
    from kifu.cli.views.text.board import draw_board  # a clean record draws nothing
    from kifu.core.hints import nearest

    game, state, action = scene
    near = nearest(action, game.legal(state))
    board = draw_board(game, state, players, paint, focus=action, offers=near)
    marked = " (marked +)" if any(isinstance(each, PlacePiece) for each in near) else ""
    return board + (f"Nearest legal{marked}: {' '.join(map(str, near))}\n" if near else "")
