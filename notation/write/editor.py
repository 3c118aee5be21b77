"""Edits a valid record one step at a time: plays actions, takes them back, and adds annotations."""

from collections.abc import Iterable, Sequence

from kifu.core.abilities import ImpliedSkips
from kifu.core.actions import SKIP, Action
from kifu.core.game import AnyGame
from kifu.core.messages import _
from kifu.notation.record import Line, Mark, Move, Record, Tag
from kifu.notation.syntax.results import format_result
from kifu.notation.validate.game import ValidatedGame, validate_played, validate_record
from kifu.notation.validate.header import player_tags
from kifu.notation.validate.moves import Replay
from kifu.notation.write.annotations import escape_comment
from kifu.notation.write.canonical import canonical
from kifu.notation.write.formats import write_line


class GameEditor:
    """A game that is being edited. Each edit replaces `record` with a new value, and none replays the game.

    Implied skips are written out, so that every action can carry annotations: `record.main.moves[i]` is `actions[i]`,
    which leads from `states[i]` to `states[i + 1]`.
    """

    def __init__(self, validated: ValidatedGame) -> None:
        assert validated.game is not None
        self.game: AnyGame = validated.game
        self.players = list(validated.header.players)
        self.record = canonical(validated)
        replay = validate_record(self.record).replay
        self.actions = list(replay.actions)
        self.states = list(replay.states)
        self._set_moves(_with_written_skips(self.game, replay))

    @property
    def has_result(self) -> bool:
        """Whether the record claims a result, as it does after a resignation."""
        return self.record.closing is not None and self.record.closing.text != "*"

    def validated(self) -> ValidatedGame:
        """Returns the verdict on the game so far."""
        return validate_played(self.record, self.states, self.actions)

    def canonical_record(self) -> Record:
        """Returns the game so far in canonical form."""
        return canonical(self.validated())

    def play(self, action: Action) -> None:
        """Plays one action. If it raises Illegal, nothing has changed."""
        self.states.append(self.game.play(self.states[-1], action))
        self.actions.append(action)
        self._set_moves((*self.record.main.moves, Move(str(action))))

    def take_back_to(self, count: int) -> None:
        """Takes back all but the first `count` actions. If any of them has annotations, a comment keeps them."""
        moves = self.record.main.moves
        if self.has_result:  # The result and the score belonged to the end of the game.
            tags = tuple(tag for tag in self.record.tags if tag.name not in ("Result", "Score"))
            self.record = self.record._replace(tags=tags, closing=Mark("*"))
        del self.actions[count:], self.states[count + 1 :]
        self._set_moves(moves[:count])
        if any(move.has_notes for move in moves[count:]):
            self._add_comments(escape_comment(_("Taken back: {moves}", moves=write_line(Line(moves[count:])))))

    def keep_notes(self, typed: Replay, closing_comments: Sequence[str]) -> None:
        """Copies the annotations from a typed line whose actions have just been played here."""
        moves = list(self.record.main.moves)
        for written, after in typed.written():
            index = len(moves) - len(typed.actions) + after - 1
            moves[index] = written._replace(word=moves[index].word, at=0, marks=())
        self._set_moves(moves)
        self._add_comments(*typed.line.comments, *closing_comments)

    def replace_player(self, seat: int, name: str) -> None:
        """Gives a seat to another player. A comment keeps the earlier name."""
        tag_name = player_tags(self.game, self.game.seats)[seat]
        comment = _("From here {name} plays in place of {earlier}.", name=name, earlier=self.players[seat])
        self._add_comments(escape_comment(comment))
        tags = tuple(Tag(tag_name, name) if tag.name == tag_name else tag for tag in self.record.tags)
        self.record = self.record._replace(tags=tags)
        self.players[seat] = name

    def resign(self, seat: int) -> None:
        """Ends the game with a win for the other seats. A comment keeps any earlier Termination tag."""
        tags, seats = self.record.tags, self.game.seats
        earlier = [_("Termination was: {value}", value=tag.value) for tag in tags if tag.name == "Termination"]
        self.record = self.record._replace(
            tags=(*(tag for tag in tags if tag.name != "Termination"), Tag("Termination", "resignation")),
            closing=Mark(format_result([other for other in range(seats) if other != seat], seats)),
            closing_comments=(*self.record.closing_comments, *map(escape_comment, earlier)),
        )

    def set_main_line(self, line: Line) -> None:
        """Replaces the main line with one that has the same moves, but other annotations."""
        self.record = self.record._replace(main=line)

    def _set_moves(self, moves: Iterable[Move]) -> None:
        self.set_main_line(self.record.main._replace(moves=tuple(moves)))

    def _add_comments(self, *comments: str) -> None:
        self.set_main_line(self.record.main.with_final_comments(*comments))


def _with_written_skips(game: AnyGame, replay: Replay) -> list[Move]:
    """Returns a move for each action. A variation that replaces an implied skip too is moved to that skip."""
    moves = [move or Move(str(SKIP)) for move in replay.moves]
    for index, move in enumerate(moves):
        if index and move.variations and replay.moves[index - 1] is None:
            assert isinstance(game, ImpliedSkips)
            instead_of_skip: list[Line] = []
            after_skip: list[Line] = []
            for line in move.variations:
                skips = not line.moves or game.implies_skip(replay.states[index - 1], game.parse(line.moves[0].word))
                (after_skip if skips else instead_of_skip).append(line)
            moves[index - 1] = moves[index - 1]._replace(variations=tuple(instead_of_skip))
            moves[index] = move._replace(variations=tuple(after_skip))
    return moves
