"""Rewrites the answers that people type at the prompt, such as `knight f3`, `Turbo` or `3`, as standard actions.

Their meaning depends on the game and on what it awaits, so the grammar cannot read them: in a plug-in, `R a1` may be
two actions. A bare number may also be a round number. It stays one wherever the next action fits without it.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from kifu.core.abilities import after_implied_skip, try_written_action
from kifu.core.game import AnyGame
from kifu.core.games.race.powers import find_power
from kifu.core.messages import N_, _, quoted
from kifu.notation.findings import Finding, Source
from kifu.notation.record import Line, Mark, Move
from kifu.notation.syntax.grammar import is_action, tokenize
from kifu.notation.syntax.names import fold_name, standard_spelling
from kifu.notation.syntax.normalization import normalize_text

# The action that a bare number stands for, by what the game awaits.
_ANSWERS = {
    "roll": "{}:",
    "spare": "keep={}",
    "die": "use={}",
    "card": "auction={}",
    "reserve": "reserve={}",
    "bid": "bid={}",
}
_AMBIGUOUS = N_('{word} may be a round number or an action. Write "{word}." for the round, or else {action}.')
_LONGEST_RUN = 200  # bare numbers in a row; this limits the recursion, and an auction has far fewer bids

Item = Mark | Move


def expand_short_answer(game: AnyGame, state: Any, typed: str) -> str:
    """Expands a number at the start of a line at the prompt, where it is never a round number."""
    text, awaits = normalize_text(typed), game.turn(state).awaits
    number = re.match(r"[0-9]+(?:[ ,]+[0-9])?(?!\S)" if awaits == "roll" else r"[0-9]+(?!\S)", text)
    if number and awaits in _ANSWERS:
        return _ANSWERS[awaits].format(re.sub("[ ,]", "", number[0])) + text[number.end() :]
    return typed


def may_have_short_answers(game: AnyGame, line: Line) -> bool:
    """Returns whether a line or its variations have a bare number, or a word that the game cannot parse."""
    return any(mark.text.isdigit() for mark in line.all_marks) or any(
        _is_number(move)
        or game.parse(move.word) is None
        or any(may_have_short_answers(game, variation) for variation in move.variations)
        for move in line.moves
    )


class _Reading(NamedTuple):
    """One way to read a run of bare numbers: as these round numbers and actions, which lead to this state."""

    items: tuple[Item, ...]
    state: Any


class AnswerExpander:
    """Expands the short answers of one record. It follows the game up to the first action that cannot be played."""

    def __init__(self, game: AnyGame, source: Source) -> None:
        self.game, self.source = game, source
        self.findings: list[Finding] = []
        self.typed_widths: dict[int, int] = {}  # by offset, for each word that was rewritten
        self._has_bare_rounds = self._has_bare_actions = False

    def expand(self, line: Line, state: Any) -> Line:
        """Returns the line with standard words. `state` is None where the position is not known."""
        items: list[Item] = []
        for move in line.moves:
            items += [*move.marks, move]
        items = self._respell([*items, *line.marks])[::-1]  # a stack, with the first item on top
        moves: list[Move] = []
        marks: list[Mark] = []
        unread = len(items)  # the items from this index on have been read, although they may be numbers
        while items:
            if state is not None and len(items) <= unread and _is_number(items[-1]):
                numbers = list(takewhile(_is_number, reversed(items)))
                del items[-len(numbers) :]
                unread = len(items)
                following = next((item for item in reversed(items) if isinstance(item, Move)), None)
                read = self._read_numbers(numbers, state, following)
                if read is None:  # No game can play a bare number, so the line stops at the one that is unclear.
                    read = [self._rewrite(numbers[0], _text(numbers[0])), *numbers[1:]]
                items += reversed(read)
            item = items.pop()
            if isinstance(item, Mark):
                marks.append(item)
                continue
            if (word := self._card_word(item.word, state)) != item.word:
                item = self._rewrite(item, word)
            variations = tuple(self.expand(variation, state) for variation in item.variations)
            moves.append(item._replace(marks=tuple(marks), variations=variations))
            marks = []
            state = None if state is None else self._try(state, item.word)
        after_error = tuple(item for item in self._respell(line.words_after_error) if isinstance(item, Move))
        return Line(tuple(moves), line.comments, tuple(marks), after_error)

    def _respell(self, items: Sequence[Item]) -> list[Item]:
        """Rewrites the words that mean the same in every position, and joins those that have a space inside."""
        result: list[Item] = []
        for item in items:
            last = result[-1] if result else None
            if isinstance(item, Move) and isinstance(last, Move) and (word := self._join(last, item)):
                result[-1] = self._rewrite(item, word, start=last.at)
            elif isinstance(item, Move) and not self.game.parse(item.word) and (word := self._standard(item.word)):
                result.append(self._rewrite(item, word))
            else:
                result.append(item)
        return result

    def _standard(self, text: str) -> str | None:
        word = standard_spelling(text)
        return word if word and self.game.parse(word) else None

    def _join(self, first: Move, second: Move) -> str | None:
        if self.game.parse(first.word) or not self._are_neighbours(first, second):
            return None
        text = f"{first.word} {second.word}"
        return self._standard(text) or (text if find_power(text) else None)

    def _are_neighbours(self, first: Item, second: Item) -> bool:
        gap = self.source.normalized[first.at + len(_text(first)) : second.at]
        return bool(gap) and not gap.strip(" \t,")

    def _rewrite(self, item: Item, word: str, start: int | None = None) -> Move:
        start = item.at if start is None else start
        self.typed_widths[start] = item.at + len(_text(item)) - start
        return item._replace(word=word, at=start) if isinstance(item, Move) else Move(word, start)

    def _card_word(self, word: str, state: Any) -> str:
        """Returns the action for a card's name. Any other word stays as it is."""
        if word.isdigit() or not word[0].isalnum() or self.game.parse(word) or is_action(word):
            return word
        card = find_power(fold_name(word))
        is_due = state is not None and self.game.turn(after_implied_skip(self.game, state)).awaits == "card"
        action = f"auction={card or word}"
        return (
            action if (card or is_due) and not word.lower().startswith("auction") and self.game.parse(action) else word
        )

    def _try(self, state: Any, word: str) -> Any:
        return try_written_action(self.game, state, self.game.parse(word))

    def _read_numbers(self, numbers: Sequence[Item], state: Any, following: Move | None) -> Sequence[Item] | None:
        """Returns a run of bare numbers as round numbers and actions. Reports it and returns None if it is unclear."""
        turn, first = self.game.turn(after_implied_skip(self.game, state)), numbers[0]

        def fits(state: Any) -> bool:
            return following is None or self._try(state, self._card_word(following.word, state)) is not None

        may_be_rounds = turn.opens and all(isinstance(number, Mark) for number in numbers)
        if following:
            # Before a written roll, even a wrong one, a number is no roll.
            are_rounds = fits(state) or (turn.awaits == "roll" and len(numbers) == 1 and following.word.endswith(":"))
        else:  # Nothing follows, so the earlier numbers of the record decide.
            are_rounds = self._has_bare_rounds and not self._has_bare_actions
        is_awaited = turn.seat is not None and turn.awaits in _ANSWERS
        if not is_awaited or len(numbers) > _LONGEST_RUN or (may_be_rounds and are_rounds):
            self._has_bare_rounds |= may_be_rounds
            return numbers
        legal = list(self._readings(numbers, _Reading((), state)))
        readings = [reading for reading in legal if fits(reading.state)] or legal
        if len(readings) > 1 and not self._has_bare_rounds:
            if following is None and len(numbers) == 1 and not self._has_bare_actions:
                self._report("round-number", first, _AMBIGUOUS, turn.awaits)
                return numbers
            only_actions = [reading for reading in readings if all(isinstance(item, Move) for item in reading.items)]
            readings = only_actions or readings
        if len(readings) > 1:
            if not any(fits(reading.state) for reading in readings):
                return readings[0].items  # The next action is wrong in any case.
            self._report("syntax", first, _AMBIGUOUS, turn.awaits)
            return None
        if not readings:  # The rules will say what is wrong with the action, or the validator with the round number.
            is_round = not self._has_bare_actions if may_be_rounds else self._may_be_stray_round(first, turn.round)
            if is_round:
                return numbers
            move = self._rewrite(first, _ANSWERS[turn.awaits].format(_text(first)))
            rest, after = numbers[1:], self._try(state, move.word)
            read = self._read_numbers(rest, after, following) if rest and after is not None else rest
            return None if read is None else [move, *read]
        items = readings[0].items
        actions = {item.at for item in items if isinstance(item, Move)}
        for number in numbers:
            if isinstance(number, Mark) and number.at in actions and self._has_glyph_or_variation(number):
                message = N_("{word} must be written in full, with its word or colon, before a glyph or a variation.")
                self._report("syntax", number, message, turn.awaits)
                return None
        self._has_bare_actions |= bool(actions)
        self._has_bare_rounds |= len(actions) < len(items)
        return items

    def _readings(self, numbers: Sequence[Item], so_far: _Reading) -> Iterator[_Reading]:
        """Yields each reading in which every round number is in step and every action is legal."""
        if not numbers:
            yield so_far
            return
        number, (items, state) = numbers[0], so_far
        turn = self.game.turn(after_implied_skip(self.game, state))
        if turn.awaits not in _ANSWERS:
            return
        follows_round = bool(items) and isinstance(items[-1], Mark)
        if turn.opens and isinstance(number, Mark) and int(number.text) == turn.round and not follows_round:
            yield from self._readings(numbers[1:], _Reading((*items, number), state))
        if not turn.opens and self._may_be_stray_round(number, turn.round):
            return
        may_be_two_dice = turn.awaits == "roll" and len(numbers) > 1 and self._are_neighbours(number, numbers[1])
        for count in (1, 2) if may_be_two_dice else (1,):
            word = _ANSWERS[turn.awaits].format("".join(map(_text, numbers[:count])))
            if (after := self._try(state, word)) is not None:
                move = self._rewrite(numbers[count - 1], word, start=number.at)
                yield from self._readings(numbers[count:], _Reading((*items, move), after))

    def _may_be_stray_round(self, number: Item, current_round: int) -> bool:
        """Returns whether a number inside a turn may be a round number that follows a missing action."""
        if isinstance(number, Move) or int(number.text) - current_round not in (0, 1):
            return False
        text = self.source.normalized
        start, end = text.rfind("\n", 0, number.at) + 1, text.find("\n", number.at)
        is_alone = re.split("[{;]", text[start : end if end >= 0 else None])[0].strip() == number.text
        return self._has_bare_rounds or not is_alone

    def _has_glyph_or_variation(self, number: Mark) -> bool:
        """The parser gives these to the action before the number, which would change their meaning."""
        tokens = tokenize(self.source.normalized, number.at + len(number.text))
        following = next((token.type for token in tokens if token.type != "COMMENT"), None)
        return following in ("GLYPH", "GLYPH_OR_RESULT", "OPEN")

    def _report(self, code: str, number: Item, template: str, awaits: str) -> None:
        text = _text(number)
        message = _(template, word=text, action=quoted(_ANSWERS[awaits].format(text)))
        self.findings.append(self.source.finding(code, number.at, message, len(text)))


def _text(item: Item) -> str:
    return item.word if isinstance(item, Move) else item.text


def _is_number(item: Item) -> bool:
    return _text(item).isascii() and _text(item).isdigit()
