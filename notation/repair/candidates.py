"""Candidate edits, and repair candidates.

`CandidateEdits` proposes the edits that are worth trying at one cell. It asks only the rules, so it serves every game.
A `RepairCandidate` is the scoresheet with some edits made. It finds the further edits that get past its first error.
"""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any, NamedTuple

from kifu.core.abilities import after_implied_skip
from kifu.core.actions import SKIP, Action, Numbered
from kifu.core.engine.searcher import Limits
from kifu.notation.record import Mark
from kifu.notation.repair.error_model import (
    COSTS,
    MAX_EDIT_COST,
    Cell,
    Claims,
    Edit,
    EditKind,
    Scoresheet,
    Word,
    is_plausible,
    make_edit,
    sort_edits,
)
from kifu.notation.syntax.grammar import is_illegible

# If more than _MAX_NUMBERS bids or reserves are legal, only the lowest and those that look like the written one are
# tried at first. `with_higher_numbers` later tries the lowest _NUMBERS_TRIED_LATER.
_MAX_NUMBERS = 10
_NUMBERS_TRIED_LATER = 30
_MAX_ACTIONS_TO_FIND_TURNS = 15_000  # at each cell
_MAX_WORD_LENGTH = 40


class CandidateEdits:
    """Proposes edits. Each method takes the index of a cell, and most take the state before that cell."""

    def __init__(self, sheet: Scoresheet) -> None:
        self.sheet = sheet
        self.game = sheet.game
        self._similar_actions = cache(self._find_similar_actions)
        self._writable_actions = lru_cache(maxsize=4096)(self._find_writable_actions)
        self._turn_endings = lru_cache(maxsize=32)(self._find_turn_endings)

    def word_edits(self, index: int, state: Any) -> Iterator[Edit]:
        """Yields the insertions, substitutions, deletions and swaps of a single word."""
        token = self.sheet.token_at(index)
        if not self.sheet.cells[index]:
            for action in self._writable_actions(state):
                yield make_edit(EditKind.MISSING_ACTION, index, (Word.from_action(action),))
        elif isinstance(token, Word) and is_illegible(token.text):
            skips = [SKIP] if self.sheet.is_implied(state, SKIP) else []
            for action in [*self._writable_actions(state), *skips]:
                yield make_edit(EditKind.ILLEGIBLE, index, (Word.from_action(action),))
            yield make_edit(EditKind.EXTRA_WORD, index, ())
        elif isinstance(token, Word):
            yield from self._substitutions(index, state, token)
            yield from self._deletions_and_swaps(index, state, token)
        elif isinstance(token, Mark) and token.text.isdigit():
            # What was read as a round number may be a roll without its colon, or a bid without "bid=".
            yield from self._substitutions(index, state, Word(token.text, None))
            yield make_edit(EditKind.EXTRA_WORD, index, ())

    def turn_edits(self, index: int, state: Any, max_cost: int, *, is_at_error: bool) -> Iterator[tuple[Edit, Any]]:
        """Yields the edits that insert a whole turn or the rest of one, each with the state after it."""
        token, skipped = self.sheet.token_at(index), after_implied_skip(self.game, state)
        opens_turn = self.game.turn(skipped).opens
        if self.sheet.cells[index]:
            kind, applies = EditKind.ILLEGIBLE_TURN, isinstance(token, Word) and is_illegible(token.text)
        elif opens_turn:
            # The gap before a bar is left out, because the gap after it gives the same game.
            kind, applies = EditKind.MISSING_TURN, not (isinstance(token, Mark) and token.text == "|")
        else:
            kind, applies = EditKind.MISSING_END_OF_TURN, is_at_error
        if applies and COSTS[kind] <= max_cost:
            for words, end in self._turn_endings(skipped if opens_turn else state):
                yield make_edit(kind, index, words), end

    def warning_edits(self, index: int) -> Iterator[Edit]:
        """Yields the edits that accept an early result, or ignore round numbers or bars."""
        sheet, token = self.sheet, self.sheet.token_at(index)
        if isinstance(token, Claims) and sheet.has_end:
            yield make_edit(EditKind.RESIGNED, index, (token._replace(may_end_early=True),))
        if isinstance(token, Mark) and sheet.cells[index]:
            if not token.text.isdigit():  # A bare number inside a turn is an error, and has to be deleted.
                yield make_edit(EditKind.WRONG_MARK, index, ())
            same_marks = (
                later
                for later in range(index, sheet.last_index, 2)
                if isinstance(mark := sheet.token_at(later), Mark) and (mark.text == "|") == (token.text == "|")
            )
            yield Edit(EditKind.WRONG_MARKS, tuple((later, ()) for later in same_marks))

    def claim_edits(self, index: int, state: Any) -> Iterator[Edit]:
        """Yields the edit that drops the claims which the last position contradicts.

        It never drops the claim that the game is over, so a scoresheet that stops short keeps its final score.
        """
        claims = self.sheet.token_at(index)
        if not isinstance(claims, Claims):
            return
        state = self.sheet.final_state(state, claims)
        outcome = self.game.outcome(state)
        if claims.scores != self.game.scores(state):
            claims = claims._replace(scores=None)
        if outcome and claims.winners not in ((), outcome.winners):
            yield make_edit(EditKind.WRONG_RESULT, index, (claims._replace(any_winner=True),))
        else:
            yield make_edit(EditKind.WRONG_SCORE, index, (claims,))

    def with_higher_numbers(self, edit: Edit) -> Iterator[Edit]:
        """Yields copies of an edit in which a number that it inserted, such as a bid, is higher."""
        if edit.kind is EditKind.WRONG_CHARACTER:
            return
        index, tokens = edit.changes[0]
        for place, token in enumerate(tokens):
            if isinstance(token, Word) and not token.move and isinstance(token.action, Numbered):
                for increase in range(1, _NUMBERS_TRIED_LATER):
                    higher = Word.from_action(replace(token.action, number=token.action.number + increase))
                    yield edit._replace(changes=((index, (*tokens[:place], higher, *tokens[place + 1 :])),))

    def _substitutions(self, index: int, state: Any, word: Word) -> Iterator[Edit]:
        actions = self._writable_actions(state)
        similar = self._similar_actions(word.text if word.action is None else str(word.action))
        if isinstance(word.action, Numbered) or type(word.action) not in map(type, actions):
            # The writable actions include neither high numbers nor shorthand such as "sold=2:5".
            actions = list(dict.fromkeys([*actions, *similar]))
        for action in actions:
            if action != word.action:
                kind = EditKind.WRONG_CHARACTER if action in similar else EditKind.WRONG_ACTION
                yield make_edit(kind, index, (Word.from_action(action),), replaced=word.action)

    def _deletions_and_swaps(self, index: int, state: Any, word: Word) -> Iterator[Edit]:
        _previous_index, previous = self._first_word(range(index - 2, 0, -2))
        next_index, following = self._first_word(range(index + 2, self.sheet.last_index, 2))
        if previous and word.action is not None and previous.action == word.action:
            yield make_edit(EditKind.DUPLICATE, index, ())
        elif following or word.action is None or self.game.outcome(state):
            # The last action of an unfinished game is kept. Deleting it would always fit, and explain nothing.
            yield make_edit(EditKind.EXTRA_WORD, index, ())
        if following and following.action != word.action:
            yield Edit(EditKind.SWAPPED, ((index, (following,)), (next_index, (word,))))

    def _first_word(self, indexes: range) -> tuple[int, Word | None]:
        for index in indexes:
            if isinstance(token := self.sheet.token_at(index), Word):
                return index, token
        return 0, None

    def _find_writable_actions(self, state: Any) -> list[Action]:
        """Returns the actions that could be written next, including those that follow an unwritten skip."""
        actions = [action for action in self._legal_actions(state) if not self.sheet.is_implied(state, action)]
        skipped = after_implied_skip(self.game, state)
        return actions if skipped is state else actions + self._legal_actions(skipped)

    def _legal_actions(self, state: Any) -> list[Action]:
        legal = self.game.legal(state)
        numbered = [action for action in legal if isinstance(action, Numbered)]
        if len(numbered) <= _MAX_NUMBERS:
            return list(legal)
        lowest = min(numbered, key=lambda action: action.number)
        return [*(action for action in legal if not isinstance(action, Numbered)), lowest]

    def _find_turn_endings(self, start: Any) -> list[tuple[Cell, Any]]:
        """Returns the ways to finish the turn in two or more words, shortest first, each with the state after it."""
        endings: list[tuple[Cell, Any]] = []
        queue: deque[tuple[Cell, Any]] = deque([((), start)])
        actions_played = 0
        while queue and actions_played < _MAX_ACTIONS_TO_FIND_TURNS:
            words, state = queue.popleft()
            for action in self._legal_actions(state):
                actions_played += 1
                longer = words if self.sheet.is_implied(state, action) else (*words, Word.from_action(action))
                after = self.game.play(state, action)
                turn = self.game.turn(after)
                if turn.seat is not None and not turn.opens:
                    queue.append((longer, after))
                elif len(longer) > 1:
                    endings.append((longer, after))
        return endings

    def _find_similar_actions(self, text: str) -> dict[Action, None]:
        """Returns the actions that are one typing error away from the text, as an ordered set."""
        spellings = _spellings_one_edit_away(text) if len(text) <= _MAX_WORD_LENGTH else ()
        return dict.fromkeys(action for action in map(self.game.parse, spellings) if action is not None)


def _spellings_one_edit_away(text: str) -> Iterator[str]:
    for index, character in enumerate(text):
        before, after = text[:index], text[index + 1 :]
        for alphabet in (digits, ascii_lowercase, ascii_uppercase):
            if character in alphabet:
                yield from (before + other + after for other in alphabet)
        yield before + after
        yield before + after[:1] + character + after[1:]
    yield from (text + character for character in f"{digits}:")


class OutOfTime(Exception):
    """The time limit for one record has passed."""


class Extension(NamedTuple):
    """One more edit for a repair candidate, the index of the first error with that edit, and the state there."""

    edit: Edit
    error_index: int
    state: Any


class RepairCandidate:
    """The scoresheet with some edits made, played up to `error_index`, the first cell that does not fit.

    The methods that yield extensions raise OutOfTime.
    """

    def __init__(self, candidate_edits: CandidateEdits, edits: Iterable[Edit], limits: Limits) -> None:
        self.candidate_edits = candidate_edits
        self.sheet = sheet = candidate_edits.sheet
        self.edits = sort_edits(edits)
        self._limits = limits
        self._changes = {index: contents for edit in self.edits for index, contents in edit.changes}
        self.cells = [self._changes.get(index, cell) for index, cell in enumerate(sheet.cells)]
        self.states = [sheet.start]  # the state before each cell
        for cell in self.cells:
            if (state := sheet.play_cell(self.states[-1], cell)) is None:
                break
            self.states.append(state)
        self.error_index = len(self.states) - 1
        # This is a transposition table: edits that reach the same state at the same cell also meet the same error.
        self._transpositions = dict.fromkeys(enumerate(self.states), (self.error_index, self.states[-1]))

    @property
    def is_legal(self) -> bool:
        return self.error_index > self.sheet.last_index

    def with_edits(self, edits: Iterable[Edit]) -> "RepairCandidate":
        """Returns the candidate that has these edits in place of this one's."""
        return RepairCandidate(self.candidate_edits, edits, self._limits)

    def without(self, *edits: Edit) -> "RepairCandidate":
        return self.with_edits(edit for edit in self.edits if edit not in edits)

    def round_at(self, index: int) -> int:
        return self.sheet.game.turn(self.states[index]).round

    def words_with(self, edit: Edit) -> tuple[str, ...]:
        """Returns the actions of the whole game if this edit is made too."""
        changes = dict(edit.changes)
        tokens = (token for index, cell in enumerate(self.cells) for token in changes.get(index, cell))
        return tuple(str(token.action) for token in tokens if isinstance(token, Word))

    def word_extensions(
        self, nearest: int = 0, farthest: int | None = None, max_cost: int = MAX_EDIT_COST
    ) -> Iterator[Extension]:
        """Tries the edits of one word between two distances, which count words back from the error.

        At distance 0 it also tries the edits that change no action.
        """
        propose, error_index = self.candidate_edits, self.error_index
        start = 0 if farthest is None else self._index_before_error(farthest)
        stop = self._index_before_error(nearest) if nearest else error_index + 1
        for index in reversed(range(start, stop)):
            yield from self.try_edits(propose.word_edits(index, self.states[index]), max_cost)
        if not nearest:
            yield from self.try_edits(propose.warning_edits(error_index), max_cost)
            yield from self.try_edits(propose.claim_edits(error_index, self.states[-1]), max_cost)

    def turn_extensions(self, max_cost: int = MAX_EDIT_COST) -> Iterator[Extension]:
        """Tries to insert a turn in the round of the error and in the round before.

        A missing turn gives each later turn to the wrong player, so it causes an error by the next round. Two missing
        turns in a row are not found.
        """
        first_round = self.round_at(self.error_index) - 1
        for index in range(self.error_index, -1, -1):
            if self.round_at(index) < first_round:
                return
            state, is_at_error = self.states[index], index >= self.error_index - 1
            for edit, after in self.candidate_edits.turn_edits(index, state, max_cost, is_at_error=is_at_error):
                if self._can_add(edit):
                    yield from self._extend_if_further(edit, *self._find_error(index + 1, after))

    def try_edits(self, edits: Iterable[Edit], max_cost: int = MAX_EDIT_COST) -> Iterator[Extension]:
        """Yields an extension for each of the edits that gets past the error."""
        for edit in edits:
            if edit.base_cost > max_cost or not self._can_add(edit):
                continue
            changes, state = dict(edit.changes), self.states[edit.first_index]
            for index in range(edit.first_index, edit.changes[-1][0] + 1):
                after = self.sheet.play_cell(state, changes.get(index, self.cells[index]))
                if after is None:
                    # An edit of several cells may get past the error, and still fail before its last cell.
                    if index > self.error_index:
                        yield from self._extend_if_further(edit, index, state)
                    break
                state = after
            else:
                yield from self._extend_if_further(edit, *self._find_error(index + 1, state))

    def _can_add(self, edit: Edit) -> bool:
        if self._limits.seconds_left == 0:
            raise OutOfTime
        is_in_reach = edit.first_index <= self.error_index
        return is_in_reach and not any(index in self._changes for index, _contents in edit.changes)

    def _extend_if_further(self, edit: Edit, error_index: int, state: Any) -> Iterator[Extension]:
        if error_index > self.error_index and is_plausible(self.sheet, sort_edits([*self.edits, edit])):
            yield Extension(edit, error_index, state)

    def _find_error(self, start: int, state: Any) -> tuple[int, Any]:
        """Plays on from a cell, and returns the index of the first error and the state there."""
        visited = []
        for index in range(start, len(self.cells)):
            if not (cell := self.cells[index]):
                continue
            if error := self._transpositions.get((index, state)):
                break
            visited.append((index, state))
            after = self.sheet.play_cell(state, cell)
            if after is None:
                error = index, state
                break
            state = after
        else:
            error = len(self.cells), state
        self._transpositions.update(dict.fromkeys(visited, error))
        return error

    def _index_before_error(self, words: int) -> int:
        return bisect_left(self.sheet.words_before, self.sheet.words_before[self.error_index] - words)
