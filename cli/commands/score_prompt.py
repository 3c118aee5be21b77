"""The prompt of `kifu score`, which asks for a real board rank by rank. It writes only to standard error."""

from collections.abc import Collection

import click

from kifu.cli import terminal
from kifu.cli.render.text.score import format_doubt
from kifu.core.abilities import Layout, PositionWarning
from kifu.core.game import AnyGame, Illegal
from kifu.core.messages import _, render, sentences
from kifu.notation.scoring import INTERACTIVE_NODES, ScoredPosition, score_board
from kifu.notation.syntax.names import fold_name
from kifu.notation.syntax.positions import BadPosition, read_rank, write_fen

_YES, _NO, _BACK = "yes", "no", "back"
_ANSWER_WORDS = {_YES: ("y", "yes", "はい"), _NO: ("n", "no", "いいえ"), _BACK: ("back", "戻る", "もどる")}
_TYPED_WORDS = {fold_name(word): answer for answer, words in _ANSWER_WORDS.items() for word in words}
_RANKS = [str(rank) for rank in range(1, 9)]


def ask_for_board(game: AnyGame) -> ScoredPosition:
    """Asks for a board, and scores it once the user has confirmed it and answered every doubt."""
    terminal.say(_("Sit on White's side, with the dark square a1 at your left."))
    terminal.say(_("Type each rank from left to right, the far one first. For example: x.xk3X"))
    terminal.say("  " + _("K is White's king, Q the queen and X any other piece. Black's pieces are k, q and x."))
    terminal.say("  " + _("A dot is an empty square, and 3 is three of them."))
    terminal.say("  " + _('To type the previous rank again, type "back".'))
    rows: list[str] = []
    while len(rows) < 8:
        if row := _ask_rank(8 - len(rows)):
            rows.append(row)
        elif rows:
            rows.pop()
    board = _TypedBoard(game, Layout("".join(reversed(rows))))
    try:
        return board.confirm()
    finally:  # The FEN is also shown after Ctrl-C, so that the typing is not lost.
        terminal.say("\n" + _("FEN for kifu score --fen: {fen}", fen=write_fen(board.layout)) + "\n")


class _TypedBoard:
    def __init__(self, game: AnyGame, layout: Layout) -> None:
        self.game = game
        self.layout = layout

    def confirm(self) -> ScoredPosition:
        """Shows the board and asks about it, and starts again after every change."""
        while True:
            self._show()
            try:
                scored = score_board(self.game, self.layout, nodes=INTERACTIVE_NODES)
            except Illegal as error:
                terminal.say(error.reason)
                self._retype(_ask_wrong_rank())
                continue
            if self._offer_retyping(_("Is this the board? Press Enter if so, or type the rank to correct (1 to 8):")):
                continue
            if not any(self._ask_about(scored, doubt) for doubt in scored.doubts):
                return scored

    def _ask_about(self, scored: ScoredPosition, doubt: PositionWarning) -> bool:
        """Returns True if the answer changed the board."""
        terminal.say(format_doubt(scored, doubt))
        if not doubt.turned:
            question = _("Is the board as you typed it? Press Enter if so, or type the rank to correct (1 to 8):")
            return self._offer_retyping(question)
        question = _("Was the corner at your left a light square, or did you begin with the near rank? Type y or n:")
        if _choose(question, [_YES, _NO]) == _NO:
            return False
        terminal.say(
            _("Here is the turned board. It may differ from your view, but every correct way round scores the same.")
        )
        self.layout = doubt.turned
        return True

    def _offer_retyping(self, question: str) -> bool:
        """Returns True if the user chose a rank to type again."""
        answer = _choose(question, ["", _YES, _NO, _BACK, *_RANKS])
        if answer in ("", _YES):
            return False
        self._retype(_ask_wrong_rank() if answer == _NO else 1 if answer == _BACK else int(answer))
        return True

    def _retype(self, rank: int) -> None:
        if row := _ask_rank(rank):
            cells = self.layout.cells
            self.layout = Layout(cells[: rank * 8 - 8] + row + cells[rank * 8 :])

    def _show(self) -> None:
        """Draws the letters as typed. The game cannot draw them, because they may be no valid position."""
        rows = [f"{rank}  {' '.join(self.layout.cells[rank * 8 - 8 : rank * 8])}\n" for rank in range(8, 0, -1)]
        terminal.write_err(f"\n{''.join(rows)}   a b c d e f g h\n")


def _ask_rank(rank: int) -> str | None:
    """Returns the rank's eight squares, or None if the user wants to go back."""
    while True:
        line = _ask(_("Rank {rank}:", rank=rank))
        if _meaning(line) == _BACK:
            return None
        try:
            if line:
                return read_rank(line, rank)
        except BadPosition as error:
            terminal.say("  " + render(sentences(str(error), _("Type it again."))))


def _ask_wrong_rank() -> int:
    return int(_choose(_("Which rank is wrong (1 to 8)?"), _RANKS))


def _choose(question: str, answers: Collection[str]) -> str:
    while True:
        if (answer := _meaning(_ask(question))) in answers:
            return answer


def _meaning(line: str) -> str:
    word = fold_name(line)
    return _TYPED_WORDS.get(word, word)


def _ask(prompt: str) -> str:
    line = terminal.ask(f"{prompt} ", terminal.write_err)
    if line is None:
        raise click.Abort
    return line
