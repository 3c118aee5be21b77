"""Plays written lines against the rules: implied skips, shorthand, round numbers and variations.
Actions one at a time, as programs send them: every `skip` is written, and there is no shorthand.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from kifu.core.abilities import ImpliedSkips, PositionSetup
from kifu.core.actions import SKIP, Action, Word
from kifu.core.game import AnyGame, Cause, Illegal, Turn, seat_name
from kifu.core.messages import Message, Text, quoted, render, sentences
from kifu.notation.findings import Finding, IllegalMoveContext, Source
from kifu.notation.parse.syntax_errors import MAX_FINDINGS, BrokenLine, no_action, with_hint
from kifu.notation.record import GLYPHS, Line, Mark, Move
from kifu.notation.syntax.grammar import is_action, is_illegible, is_word, lexemes
from kifu.notation.syntax.normalization import normalize_text
from kifu.notation.syntax.positions import read_fen
from kifu.notation.validate.header import is_usual_start


class Replay:
    """The legal part of a line. `actions[i]` leads from `states[i]` to `states[i + 1]`."""

    def __init__(self, line: Line, start: Any, parent: "tuple[Replay, int] | None" = None) -> None:
        self.line = line
        self.parent = parent  # with the number of its actions that come before this line
        self.states = [start]
        self.actions: list[Action] = []
        self.moves: list[Move | None] = []  # None for an implied skip; shorthand repeats
        self.variations: dict[Move, list[Replay]] = {}
        self.complete = True

    def add(self, action: Action, move: Move | None, state: Any) -> Any:
        self.actions.append(action)
        self.moves.append(move)
        self.states.append(state)
        return state

    def written(self) -> list[tuple[Move, int]]:
        """Each written action, with the index of the state after it."""
        return list({move: index for index, move in enumerate(self.moves, 1) if move}.items())


def round_number(turn: Turn) -> str:
    return f"{turn.round}." if turn.opens and not turn.mover else f"{turn.round}..."


def with_names(message: Text, players: Sequence[str | None], *, keep_seat: bool = True) -> str:
    """The rules say "seat 3"; a person wants to read "Chie"."""
    if isinstance(message, Message):
        return message.render(players, with_seats=keep_seat)
    introduced: set[int] = set()

    def name(found: re.Match[str]) -> str:
        seat = int(found[1]) - 1
        player = players[seat] if 0 <= seat < len(players) else None
        if not player:
            return found[0]
        first, player = seat not in introduced, player[:40]
        introduced.add(seat)
        return f"{player} ({found[0]})" if first and keep_seat else player

    return re.sub(r"\bseat ([0-9])\b", name, message)


def foreign_action(game: AnyGame, state: Any, word: str) -> Illegal:
    """For a word that is an action of another game."""
    seat = game.turn(state).seat
    due = "which is over" if seat is None else f"which is waiting for {seat_name(game, seat)}"
    return Illegal("unexpected-action", f"{word} is not an action of this game, {due}")


class MoveValidator:
    def __init__(self, game: AnyGame, players: Sequence[str | None], source: Source) -> None:
        self.game = game
        self.players = players
        self.source = source
        self.findings: list[Finding] = []
        self._skips = game if isinstance(game, ImpliedSkips) else None
        self._check_marks = self._check_rolls = True  # each is warned of once
        self._has_stopped = False  # short of the end of some line

    def play(self, line: Line, state: Any) -> Replay:
        """Each line is played up to its first illegal action. Words that are no actions are reported beyond it too."""
        played = self._play(line, state, None)
        if self._has_stopped:
            self._check_words(line)
        if isinstance(line, BrokenLine):
            self._check_words(Line(line.later_words))
        return played

    def _play(self, line: Line, state: Any, parent: tuple[Replay, int] | None) -> Replay:
        game, skips, played = self.game, self._skips, Replay(line, state, parent)
        for move in line.moves:
            written, branch = game.parse(move.word), len(played.actions)
            if written is None or is_illegible(move.word):
                self._stop_at_word(played, move)
                return played
            if skips and skips.implies_skip(state, written):
                state = played.add(SKIP, None, game.play(state, SKIP))
            if (marks := move.marks) and (len(marks) > 1 or marks[0].text != round_number(game.turn(state))):
                self._check(marks, state)
            try:
                for action in game.resolve(state, written):
                    state = played.add(action, move, game.play(state, action))
            except Illegal as refusal:
                self._refuse(played, move, written, refusal)
                return played
            if move.glyphs and game.turn(played.states[-2]).dice:
                self._check_glyphs_of_roll(move)
            if move.variations and len(self.findings) < MAX_FINDINGS:
                start = played.states[branch]
                played.variations[move] = [self._play(other, start, (played, branch)) for other in move.variations]
        if line.marks:
            self._check(line.marks, game.play(state, SKIP) if skips and skips.implies_skip(state, None) else state)
        return played

    def _stop_at_word(self, played: Replay, move: Move) -> None:
        played.complete, self._has_stopped = False, True
        if is_action(move.word):
            self._refuse(played, move, Word(move.word), foreign_action(self.game, played.states[-1], move.word))

    def _check_words(self, line: Line) -> None:
        for move in line.moves:
            if len(self.findings) >= MAX_FINDINGS:
                return
            if is_illegible(move.word) or (self.game.parse(move.word) is None and not is_action(move.word)):
                self.findings.append(with_hint(no_action(self.source, move.at, move.word), self.game))
            for variation in move.variations:
                self._check_words(variation)

    def _check(self, marks: Sequence[Mark], state: Any) -> None:
        turn = self.game.turn(state)
        if turn.seat is None:
            return
        expected = round_number(turn)
        for mark in marks:
            if mark.text.isdigit() and not turn.opens:
                self._refuse_number(mark)
                return
            if not self._check_marks or in_step(mark.text, turn):
                continue
            who = seat_name(self.game, turn.mover)
            if turn.opens:
                fault = f"here {who} is to move in round {turn.round}, which is written {expected}"
            else:
                fault = f"the turn of {who} in round {turn.round} is not over"
            message = f'"{mark.text}" is out of step: {fault}; is an action missing, or one too many?'
            if mark.text.isdigit() and turn.dice:
                message += f" A roll is written {mark.text}:"
            message = with_names(message, self.players)
            self.findings.append(self.source.finding("round-number", mark.at, message, len(mark.text)))
            self._check_marks = False

    def _refuse_number(self, number: Mark) -> None:
        """Inside a turn it may be a bid without its word, and passing over that would change the game."""
        if len(self.findings) < MAX_FINDINGS:
            message = f'"{number.text}" is not an action, and no round begins here'
            finding = self.source.finding("syntax", number.at, message, len(number.text))
            self.findings.append(with_hint(finding._replace(unread=""), self.game))

    def _check_glyphs_of_roll(self, roll: Move) -> None:
        if self._check_rolls and any(glyph in GLYPHS.values() for glyph in roll.glyphs):
            message = "a roll is neither good nor bad; does this glyph stand for an action that could not be read?"
            self.findings.append(self.source.finding("glyph-on-roll", roll.at, message, len(roll.word)))
            self._check_rolls = False

    def _refuse(self, played: Replay, move: Move, action: Action, refusal: Illegal) -> None:
        played.complete, self._has_stopped = False, True
        message = with_names(self._as_written(refusal.reason, move, action), self.players)
        if refusal.cause and (origin := _origin(played, refusal.cause)):
            event, line = refusal.cause.event, self.source.locate(origin.at)[0]
            if isinstance(event, Message):
                message = render(sentences(message, event.with_arguments(line=line)), self.players)
            else:
                message += f" ({with_names(event, self.players, keep_seat=False)} on line {line})"
        # Shorthand may fail halfway, but what is offered in its place must fit where it was written.
        before = played.moves.index(move) if played.moves[-1:] == [move] else -1
        scene = IllegalMoveContext(self.game, played.states[before], action)
        self.findings.append(self.source.finding(refusal.code, move.at, message, len(move.word), scene))

    def _as_written(self, reason: Text, move: Move, action: Action) -> Text:
        """The rules open a refusal with the action in their own spelling, which its author may never have used."""
        written = self.source.as_typed(move.at, move.word)
        if isinstance(reason, Message):
            return reason.with_arguments(action=written) if reason.arguments.get("action") == action else reason
        for opening in (f'"{action}" ', f"{action} "):
            if reason.startswith(opening):
                return opening.replace(str(action), written) + reason.removeprefix(opening)
        return reason


def in_step(mark: str, turn: Turn) -> bool:
    if mark == "|":
        return turn.opens
    if mark.isdigit():
        return int(mark) == turn.round
    return _plain_number(mark) == round_number(turn)


def _plain_number(text: str) -> str:
    digits = text.rstrip(". …")
    return f"{int(digits)}." if text == f"{digits}." else f"{int(digits)}..."


def _origin(played: Replay, cause: Cause) -> Move | None:
    """The written action that last made the cause true."""
    place: tuple[Replay, int] | None = (played, len(played.actions))
    if not cause.holds(played.states[-1]):
        return None
    while place:
        line, count = place
        for index in range(count - 1, -1, -1):
            if not cause.holds(line.states[index]):
                return next(filter(None, line.moves[index::-1]), None)
        place = line.parent
    return None


# For each thing that a game may await, the action that a bare answer stands for.
_ANSWERS = {"roll": "{}:", "spare": "keep={}", "die": "use={}", "reserve": "reserve={}", "bid": "bid={}"}


class History(NamedTuple):
    game: AnyGame
    fen: str | None
    words: list[str]
    actions: list[Action]
    state: Any


def read_word(game: AnyGame, state: Any, text: str) -> Action:
    """One action, in any spelling. Raises Illegal, though perhaps only `play` will."""
    word = normalize_text(text)
    written = game.parse(word) if is_word(word) else None
    if written is None:
        if is_action(word):
            raise foreign_action(game, state, word)
        raise Illegal("syntax", f"{quoted(text)} is not an action")
    actions = game.resolve(state, written)
    if len(actions) != 1:
        raise Illegal("unexpected-action", f"{word} stands for several actions, and here they come one at a time")
    return actions[0]


def bare_answer(game: AnyGame, state: Any, typed: str) -> str:
    """At a prompt the question is known, so `3` or `Turbo` will do for the first action. Other text stays as it is."""
    text, awaits = normalize_text(typed), game.turn(state).awaits
    first = next(lexemes(text), None)
    if first is None or first.type == "ACTION":
        return typed
    if awaits == "card" and text[0].isalnum() and not text.lower().startswith("auction"):
        return f"auction={text}"
    number = re.match(r"[0-9]+(?:[ ,]+[0-9])?(?!\S)" if awaits == "roll" else r"[0-9]+(?!\S)", text)
    if number and awaits in _ANSWERS:
        return _ANSWERS[awaits].format(re.sub("[ ,]", "", number[0])) + text[number.end() :]
    return typed


def start_of(game: AnyGame, fen: str | None) -> Any:
    """Raises Illegal or BadPosition."""
    if fen is None or is_usual_start(fen):
        return game.start()
    if not isinstance(game, PositionSetup):
        raise Illegal("bad-position", f"{game.name} cannot start from a FEN")
    return game.set_up(read_fen(fen), to_play=True)


def play_words(game: AnyGame, words: list[str], fen: str | None = None, earlier: History | None = None) -> History:
    """Raises Illegal or BadPosition. If the words go on from `earlier`, only the new ones are played."""
    if earlier and earlier[:2] == (game, fen) and _begins(words, earlier.words):
        actions, state = list(earlier.actions), earlier.state
    else:
        actions, state = [], start_of(game, fen)
    for word in words[len(actions) :]:
        try:
            state = game.play(state, action := read_word(game, state, word))
        except Illegal as refusal:
            raise Illegal(refusal.code, f"action {len(actions) + 1}, {quoted(word)}: {refusal.reason}") from None
        actions.append(action)
    return History(game, fen, words, actions, state)


def _begins(words: Sequence[str], start: Sequence[str]) -> bool:
    return words[: len(start)] == start
