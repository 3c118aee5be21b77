"""A valid record, opened up so that each action of the game has a written one to carry notes."""

from collections.abc import Sequence
from typing import Any

from kifu.core.abilities import ImpliedSkips
from kifu.core.actions import SKIP, Action
from kifu.core.game import AnyGame
from kifu.notation.canonical import canonical
from kifu.notation.record import Line, Move, Record
from kifu.notation.referee import Checked
from kifu.notation.spelling import read_action


class Draft:
    """`record.main.moves[i]` is `actions[i]`, and leads from `states[i]` to `states[i + 1]`."""

    def __init__(self, checked: Checked) -> None:
        assert checked.game is not None
        self.game: AnyGame = checked.game
        self.players = checked.header.players
        self.record = canonical(checked)
        played = Checked(self.record).played
        self.actions: list[Action] = played.actions
        self.states: list[Any] = played.states
        moves = self.record.main.moves = [move or Move(str(SKIP)) for move in played.moves]
        for index, move in enumerate(moves):
            if index and played.moves[index - 1] is None:
                # A variation also replaced the skip that its action implied, and that skip is now written.
                early = [line for line in move.variations if not self._follows_skip(self.states[index - 1], line)]
                moves[index - 1].variations = early
                move.variations = [line for line in move.variations if line not in early]

    def play(self, action: Action) -> None:
        """Raises Illegal, and then nothing has changed."""
        self.states.append(self.game.play(self.states[-1], action))
        self.actions.append(action)
        self.record.main.moves.append(Move(str(action)))

    def take_back_to(self, count: int) -> None:
        del self.actions[count:], self.record.main.moves[count:], self.states[count + 1 :]

    def finished(self) -> Record:
        return canonical(Checked(self.record))

    def _follows_skip(self, state: Any, line: Line) -> bool:
        assert isinstance(self.game, ImpliedSkips)
        return not line.moves or self.game.implies_skip(state, read_action(line.moves[0].word, self.game.family))


def line_of(actions: Sequence[Action]) -> Line:
    return Line([Move(str(action)) for action in actions])
