"""Actions one at a time, as programs send them: every `skip` is written, and there is no shorthand."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from kifu.core.abilities import Positions
from kifu.core.actions import Action
from kifu.core.game import AnyGame, Illegal
from kifu.core.wording import quoted
from kifu.notation.referee.header import is_usual_start
from kifu.notation.referee.walker import foreign_action
from kifu.notation.syntax.folding import plain
from kifu.notation.syntax.grammar import is_action, is_word, lexemes
from kifu.notation.syntax.positions import read_fen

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
    word = plain(text)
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
    text, awaits = plain(typed), game.turn(state).awaits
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
    if not isinstance(game, Positions):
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
