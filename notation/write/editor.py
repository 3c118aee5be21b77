"""A valid record, opened up so that each action of the game has a written one to carry notes."""

from collections.abc import Sequence
from typing import Any

from kifu.core.abilities import ImpliedSkips
from kifu.core.actions import SKIP, Action
from kifu.core.game import AnyGame
from kifu.notation.record import Line, Mark, Move, Record, Tag
from kifu.notation.syntax.results import format_result
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.validate.header import player_tags
from kifu.notation.validate.moves import Replay
from kifu.notation.write.annotations import escape_comment
from kifu.notation.write.canonical import canonical
from kifu.notation.write.formats import write_line


class GameEditor:
    """`record.main.moves[i]` is `actions[i]`, and leads from `states[i]` to `states[i + 1]`."""

    def __init__(self, checked: ValidatedGame) -> None:
        assert checked.game is not None
        self.game: AnyGame = checked.game
        self.players = checked.header.players
        self.record = canonical(checked)
        played = ValidatedGame(self.record).played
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
        """Actions that have notes stay on as a comment."""
        undone = Line(self.record.main.moves[count:])
        del self.actions[count:], self.record.main.moves[count:], self.states[count + 1 :]
        if any(move.has_notes for move in undone.moves):
            self._comment([escape_comment(f"Taken back: {write_line(undone)}")])

    def keep_notes(self, typed: Replay, closing_comments: Sequence[str]) -> None:
        """Those of a line whose actions have just been played here."""
        moves = self.record.main.moves
        for written, after in typed.written():
            move = moves[len(moves) - len(typed.actions) + after - 1]
            move.glyphs, move.comments, move.variations = written.glyphs, written.comments, written.variations
        self._comment([*typed.line.comments, *closing_comments])

    def hand_over(self, seat: int, name: str) -> None:
        """The earlier name stays on in a comment."""
        tag_name = player_tags(self.game, self.game.seats)[seat]
        self._comment([escape_comment(f"From here {name} plays in place of {self.players[seat]}.")])
        self.record.tags = [Tag(tag_name, name) if tag.name == tag_name else tag for tag in self.record.tags]
        self.players[seat] = name

    def resign(self, seat: int) -> None:
        record = self.record
        record.closing_comments += [
            escape_comment(f"Termination was: {tag.value}") for tag in record.tags if tag.name == "Termination"
        ]
        record.tags = [tag for tag in record.tags if tag.name != "Termination"] + [Tag("Termination", "resignation")]
        record.closing = Mark(
            format_result([other for other in range(self.game.seats) if other != seat], self.game.seats)
        )

    def finished(self) -> Record:
        return canonical(ValidatedGame(self.record))

    def _comment(self, texts: Sequence[str]) -> None:
        main = self.record.main
        if main.moves:
            main.moves[-1].comments = [*main.moves[-1].comments, *texts]
        else:
            main.comments += texts

    def _follows_skip(self, state: Any, line: Line) -> bool:
        assert isinstance(self.game, ImpliedSkips)
        return not line.moves or self.game.implies_skip(state, self.game.parse(line.moves[0].word))


def line_of(actions: Sequence[Action]) -> Line:
    return Line([Move(str(action)) for action in actions])
