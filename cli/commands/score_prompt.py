"""Asking for a real board, rank by rank."""

from collections.abc import Iterator

import click

from kifu.cli import terminal
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.commands.score_positions import Scored, doubt_line, position_game, scored_position
from kifu.core.abilities import Layout, PositionWarning
from kifu.core.game import AnyGame, Illegal
from kifu.core.messages import printable
from kifu.notation.syntax.normalization import normalize_text
from kifu.notation.syntax.positions import BadPosition, read_rank, write_fen

_HELP = """\
Sit on White's side, with a1 (dark) at your left. Type each rank from left to right, the far one first.
  White: K king, Q queen, X any other piece     Black: k, q, x     Empty: a dot, or 3 for three
  For example: x.xk3X                           To type the rank before again: back
"""
_RANKS = [str(rank) for rank in range(1, 9)]
_BACK = "back"
_NODES = 5_000  # a second at most, which one board can afford


def from_keyboard(inputs: Inputs) -> Iterator[Scored]:
    game = position_game(inputs)
    terminal.write_err(_HELP)
    board = _TypedBoard(game, _ask_ranks())
    try:
        yield board.settle()
    finally:  # also after Ctrl-C, so that the typing is not lost
        terminal.write_err(f"\nFEN, for kifu score --fen: {write_fen(board.layout)}\n")


class _TypedBoard:
    def __init__(self, game: AnyGame, layout: Layout) -> None:
        self.game = game
        self.layout = layout

    def settle(self) -> Scored:
        """Goes on until its typist has seen the board as it stands, and answered every doubt."""
        while True:
            self._show()
            try:
                scored = scored_position("board", 1, 1, self.game, self.layout, _NODES)
            except Illegal as refusal:
                terminal.write_err(f"That cannot be: {printable(str(refusal.reason))}.\n")
                self._mend(_choice("Which rank is wrong, 1 to 8? ", _RANKS))
                continue
            if self._offer_mending("Is this the board? Enter if so, or the rank to mend, 1 to 8: "):
                continue
            if not any(self._changes_board(doubt) for doubt in scored.doubts):
                terminal.write_err("\n")
                return scored

    def _changes_board(self, doubt: PositionWarning) -> bool:
        terminal.write_err(doubt_line(doubt, self.game))
        if not doubt.turned:
            return self._offer_mending("Is the board as typed? Enter if so, or the rank to mend, 1 to 8: ")
        question = "Was the corner at your left a light square, or did you begin with the near rank? y or n: "
        if _choice(question, ["y", "yes", "n", "no"]).startswith("n"):
            return False
        terminal.write_err(
            "Here it is, turned. It may differ from your view, but every right way round scores the same.\n"
        )
        self.layout = doubt.turned
        return True

    def _offer_mending(self, question: str) -> bool:
        answer = _choice(question, ["", "y", "yes", "n", "no", _BACK, *_RANKS])
        if answer in ("n", "no"):
            answer = _choice("Which rank is wrong, 1 to 8? ", _RANKS)
        elif answer == _BACK:
            answer = "1"
        if answer in _RANKS:
            self._mend(answer)
        return answer in _RANKS

    def _mend(self, rank: str) -> None:
        if row := _ask_rank(int(rank)):
            cells, end = self.layout.cells, int(rank) * 8
            self.layout = Layout(cells[: end - 8] + row + cells[end:])

    def _show(self) -> None:
        """Not through the game's own board, since what was typed may be no position at all."""
        rows = [f"{rank}  {' '.join(self.layout.cells[rank * 8 - 8 : rank * 8])}\n" for rank in range(8, 0, -1)]
        terminal.write_err(f"\n{''.join(rows)}   a b c d e f g h\n")


def _ask_ranks() -> Layout:
    rows: list[str] = []
    while len(rows) < 8:
        if row := _ask_rank(8 - len(rows)):
            rows.append(row)
        elif rows:
            rows.pop()
    return Layout("".join(reversed(rows)))


def _ask_rank(rank: int) -> str | None:
    """None for `back`."""
    while True:
        line = _typed(f"rank {rank}: ")
        if normalize_text(line).lower() == _BACK:
            return None
        try:
            if line:
                return read_rank(line, rank)
        except BadPosition as error:
            terminal.write_err(f"  {printable(str(error))}; type it again\n")


def _choice(question: str, answers: list[str]) -> str:
    while True:
        answer = normalize_text(_typed(question)).lower()
        if answer in answers:
            return answer


def _typed(prompt: str) -> str:
    line = terminal.ask(prompt, terminal.write_err)
    if line is None:
        raise click.Abort
    return line
