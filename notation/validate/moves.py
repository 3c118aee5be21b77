"""Plays written moves against the rules.

`replay_line` plays a line of a record, with its implied skips, shorthand, round numbers and variations. `read_word` and
`play_words` take actions one at a time, as programs send them: every `skip` is written, and there is no shorthand.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from kifu.core.abilities import ImpliedSkips, PositionSetup, after_implied_skip
from kifu.core.actions import SKIP, Action, Word
from kifu.core.game import AnyGame, Cause, Illegal, Turn, seat_argument
from kifu.core.messages import N_, Message, Text, _, quoted, render, sentences
from kifu.notation.findings import Finding, IllegalMoveContext, Source
from kifu.notation.parse.syntax_errors import MAX_FINDINGS, add_typo_hint, report_non_action
from kifu.notation.record import GLYPHS, Line, Mark, Move
from kifu.notation.syntax.grammar import is_action, is_illegible, is_word
from kifu.notation.syntax.names import standard_spelling
from kifu.notation.syntax.normalization import normalize_text
from kifu.notation.syntax.positions import read_fen
from kifu.notation.validate.header import is_usual_start
from kifu.notation.validate.short_answers import AnswerExpander, may_have_short_answers


class Replay(NamedTuple):
    """The legal part of a line.

    `actions[i]` leads from `states[i]` to `states[i + 1]`, and comes from `moves[i]`.
    """

    line: Line
    states: Sequence[Any]
    actions: Sequence[Action] = ()
    moves: Sequence[Move | None] = ()  # None for an implied skip; shorthand is repeated for each of its actions
    variations: Mapping[Move, tuple["Replay", ...]] = {}
    complete: bool = True  # False if the line has an illegal move
    parent: "tuple[Replay, int] | None" = None  # for a variation: its parent line, and how many actions come before it

    def written(self) -> list[tuple[Move, int]]:
        """Returns each written move, with the index of the state after it."""
        return list({move: index for index, move in enumerate(self.moves, 1) if move}.items())


def replay_line(
    game: AnyGame, line: Line, state: Any, source: Source, players: Sequence[str | None] = ()
) -> tuple[Replay, tuple[Finding, ...]]:
    """Plays a line and its variations, each up to its first illegal move. Returns what was played, and the findings.

    Words that are not actions at all are reported even if they come after an illegal move.
    """
    replay, findings = _MoveValidator(game, players, source, {}).validate(line, state)
    # Short answers are looked for only in a line that needs them, so that they cost a standard record nothing.
    if (findings or line.marks) and may_have_short_answers(game, line):
        expander = AnswerExpander(game, source)
        line = expander.expand(line, state)
        replay, findings = _MoveValidator(game, players, source, expander.typed_widths).validate(line, state)
        explained = {(finding.line, finding.column) for finding in expander.findings}
        others = [finding for finding in findings if (finding.line, finding.column) not in explained]
        findings = (*others, *expander.findings[:MAX_FINDINGS])
    return replay, findings


@lru_cache(maxsize=1024)
def round_number(turn: Turn) -> str:
    """Returns the number that stands before this turn, as in PGN: "3." opens round 3, and "3..." continues it."""
    return f"{turn.round}." if turn.opens and not turn.mover else f"{turn.round}..."


def is_in_step(mark: str, turn: Turn) -> bool:
    """Returns whether a round number or a bar may stand before this turn."""
    if mark == "|":
        return turn.opens
    if mark.isdigit():
        return int(mark) == turn.round
    digits = mark.rstrip(". …")
    return round_number(turn) == (f"{int(digits)}." if mark == f"{digits}." else f"{int(digits)}...")


@lru_cache(maxsize=4096)
def _usual_marks(turn: Turn) -> tuple[str, ...]:
    """Returns the marks that kifu itself may write before this turn. They are in step."""
    return (round_number(turn), "|") if turn.opens else (round_number(turn),)


@lru_cache(maxsize=64)
def _word_parser(game: AnyGame) -> Callable[[str], Action | None]:
    """Returns a cached `game.parse`, which gives None for an illegible word too."""
    return lru_cache(maxsize=4096)(lambda word: None if is_illegible(word) else game.parse(word))


class _MoveValidator:
    def __init__(
        self, game: AnyGame, players: Sequence[str | None], source: Source, typed_widths: Mapping[int, int]
    ) -> None:
        self.game = game
        self.parse = _word_parser(game)
        self.typed_widths = typed_widths
        self.players = players
        self.source = source
        self.findings: list[Finding] = []
        self.has_stopped_early = False
        self._has_warned_of_mark = self._has_warned_of_glyph = False

    def validate(self, line: Line, state: Any) -> tuple[Replay, tuple[Finding, ...]]:
        replay = self.play(line, state, None)
        if self.has_stopped_early:
            self.check_words(line.moves)
        self.check_words(line.words_after_error)
        return replay, tuple(self.findings)

    def play(self, line: Line, state: Any, parent: tuple[Replay, int] | None) -> Replay:
        game, parse = self.game, self.parse
        skips = game if isinstance(game, ImpliedSkips) else None
        states = [state]
        actions: list[Action] = []
        moves: list[Move | None] = []
        variations: dict[Move, tuple[Replay, ...]] = {}
        # A variation refers to this while the lists still grow. Copying them for each would take quadratic time.
        so_far = Replay(line, states, actions, moves, variations, False, parent)
        complete = False
        for move in line.moves:
            written, branch = parse(move.word), len(actions)
            if written is None:
                if is_action(move.word):
                    self._refuse(move, Word(move.word), _foreign_action(game, state, move.word), state, so_far)
                break
            if skips and skips.implies_skip(state, written):
                states.append(state := game.play(state, SKIP))
                actions.append(SKIP)
                moves.append(None)
            if (marks := move.marks) and (len(marks) > 1 or marks[0].text not in _usual_marks(game.turn(state))):
                self._check_marks(marks, state)
            before = state  # shorthand may fail halfway, but a suggested move must fit where it was written
            try:
                for action in game.resolve(state, written):
                    states.append(state := game.play(state, action))
                    actions.append(action)
                    moves.append(move)
            except Illegal as refusal:
                self._refuse(move, written, refusal, before, so_far)
                break
            if move.glyphs and game.turn(states[-2]).dice:
                self._check_glyphs_of_roll(move)
            if move.variations and len(self.findings) < MAX_FINDINGS:
                place = so_far, branch
                variations[move] = tuple(self.play(variation, states[branch], place) for variation in move.variations)
        else:
            complete = True
            if line.marks:
                self._check_marks(line.marks, after_implied_skip(game, state))
        self.has_stopped_early |= not complete
        return Replay(line, tuple(states), tuple(actions), tuple(moves), variations, complete, parent)

    def check_words(self, moves: Sequence[Move]) -> None:
        for move in moves:
            if len(self.findings) >= MAX_FINDINGS:
                return
            if self.parse(move.word) is None and not is_action(move.word):
                self.findings.append(add_typo_hint(report_non_action(self.source, move.at, move.word), self.game))
            for variation in move.variations:
                self.check_words(variation.moves)

    def _check_marks(self, marks: Sequence[Mark], state: Any) -> None:
        turn = self.game.turn(state)
        if turn.seat is None:
            return
        for mark in marks:
            if mark.text.isdigit() and not turn.opens:
                # A number inside a turn may be a bid without its word, and ignoring a bid would change the game.
                if len(self.findings) < MAX_FINDINGS:
                    message = _("{word} is not an action, and no round begins here.", word=quoted(mark.text))
                    finding = self.source.finding("syntax", mark.at, message, len(mark.text))
                    self.findings.append(add_typo_hint(finding._replace(unread=""), self.game))
                return
            if not self._has_warned_of_mark and not is_in_step(mark.text, turn):
                message = render(self._out_of_step(mark.text, turn), self.players, with_seats=True)
                self.findings.append(self.source.finding("round-number", mark.at, message, len(mark.text)))
                self._has_warned_of_mark = True

    def _out_of_step(self, mark: str, turn: Turn) -> Text:
        if turn.opens:
            template = N_(
                "{mark} is out of step: here {player} is to move in round {round}, which is written {number}."
            )
        else:
            template = N_("{mark} is out of step: the turn of {player} in round {round} is not over.")
        player = seat_argument(self.game, turn.mover)
        return sentences(
            Message(template, mark=quoted(mark), player=player, round=turn.round, number=quoted(round_number(turn))),
            _("Is an action missing, or is there one too many?"),
            _("A roll is written {roll}.", roll=quoted(f"{mark}:")) if mark.isdigit() and turn.dice else None,
        )

    def _check_glyphs_of_roll(self, roll: Move) -> None:
        if not self._has_warned_of_glyph and any(glyph in GLYPHS.values() for glyph in roll.glyphs):
            message = _("A roll is neither good nor bad. Does this glyph stand for an action that could not be read?")
            self.findings.append(self.source.finding("glyph-on-roll", roll.at, message, len(roll.word)))
            self._has_warned_of_glyph = True

    def _refuse(self, move: Move, action: Action, refusal: Illegal, state: Any, replay: Replay) -> None:
        reason, cause = refusal.reason, refusal.cause
        if isinstance(reason, Message) and reason.arguments.get("action") == action:
            reason = reason.with_arguments(action=self.source.as_typed(move.at, move.word))
        if cause and (origin := _move_that_caused(cause, replay)):
            event, line = cause.event, self.source.locate(origin.at)[0]
            event = (
                event.with_arguments(line=line) if isinstance(event, Message) else event.replace("{line}", str(line))
            )
            reason = sentences(reason, event)
        message = render(reason, self.players, with_seats=True)
        context = IllegalMoveContext(self.game, state, action)
        width = self.typed_widths.get(move.at, len(move.word))
        self.findings.append(self.source.finding(refusal.code, move.at, message, width, context))


def _move_that_caused(cause: Cause, replay: Replay) -> Move | None:
    """Returns the written move that last made the cause true."""
    if not cause.holds(replay.states[-1]):
        return None
    place: tuple[Replay, int] | None = (replay, len(replay.actions))
    while place:
        line, count = place
        for index in reversed(range(count)):
            if not cause.holds(line.states[index]):
                return next(filter(None, line.moves[index::-1]), None)
        place = line.parent
    return None


def _foreign_action(game: AnyGame, state: Any, word: str) -> Illegal:
    """Returns the refusal of a word that is an action of another game."""
    seat = game.turn(state).seat
    if seat is None:
        reason = Message(N_("{word} is not an action of this game, which is over."), word=word)
    else:
        template = N_("{word} is not an action of this game, which is waiting for {player}.")
        reason = Message(template, word=word, player=seat_argument(game, seat))
    return Illegal("unexpected-action", reason)


class History(NamedTuple):
    """The words that a program has sent, and the actions and the state that they led to."""

    game: AnyGame
    fen: str | None
    words: list[str]
    actions: list[Action]
    state: Any


def read_word(game: AnyGame, state: Any, text: str) -> Action:
    """Reads one action in any spelling. Raises Illegal, but an action that is returned may still be illegal."""
    word = normalize_text(text)
    written = game.parse(word) if is_word(word) else None
    if written is None and (standard := standard_spelling(word)):
        written = game.parse(standard)
    if written is None:
        if is_action(word):
            raise _foreign_action(game, state, word)
        raise Illegal("syntax", Message(N_("{word} is not an action."), word=quoted(text)))
    actions = game.resolve(state, written)
    if len(actions) != 1:
        reason = Message(N_("{word} stands for several actions. Give them one at a time."), word=word)
        raise Illegal("unexpected-action", reason)
    return actions[0]


def start_position(game: AnyGame, fen: str | None) -> Any:
    """Returns the start position for an optional FEN. Raises Illegal or BadPosition."""
    if fen is None or is_usual_start(fen):
        return game.start()
    if not isinstance(game, PositionSetup):
        raise Illegal("bad-position", Message(N_("{game} cannot start from a FEN."), game=game.name))
    return game.set_up(read_fen(fen), to_play=True)


def play_words(game: AnyGame, words: list[str], fen: str | None = None, earlier: History | None = None) -> History:
    """Plays the words, or only the new ones if they continue `earlier`. Raises Illegal or BadPosition."""
    if earlier and earlier[:2] == (game, fen) and words[: len(earlier.words)] == earlier.words:
        actions, state = list(earlier.actions), earlier.state
    else:
        actions, state = [], start_position(game, fen)
    for word in words[len(actions) :]:
        try:
            state = game.play(state, action := read_word(game, state, word))
        except Illegal as refusal:
            place = Message(
                N_("Action {number}, {word}, cannot be played."), number=len(actions) + 1, word=quoted(word)
            )
            raise Illegal(refusal.code, sentences(place, refusal.reason)) from None
        actions.append(action)
    return History(game, fen, words, actions, state)
