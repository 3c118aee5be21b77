"""The edits that are worth trying at one place.
A story is a set of edits. It holds up to its fault, the first slot that does not fit.
"""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any, NamedTuple

from kifu.core.actions import SKIP, Action, Numbered
from kifu.core.engine.searcher import Limits
from kifu.notation.record import Mark
from kifu.notation.repair.error_model import COSTS, Edit, Ending, Sheet, Slip, Slot, Written, edit_of, is_plausible
from kifu.notation.syntax.grammar import is_illegible

_MANY_NUMBERS = 10  # of more than these only the lowest is tried, until `renumbered` is asked
_HIGHER_NUMBERS = 30
_MOST_STEPS_IN_TURNS = 15_000
_LONGEST_WORD = 40


class CandidateEdits:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.game = sheet.game
        self._look_alikes = cache(self._find_look_alikes)
        self._choices = lru_cache(maxsize=4096)(self._find_choices)
        self._turn_ends = lru_cache(maxsize=32)(self._find_turn_ends)

    def at(self, slot: int, state: Any) -> Iterator[Edit]:
        """Slips of a single action."""
        token = self.sheet.token(slot)
        if not self.sheet.slots[slot]:
            yield from (edit_of(Slip.LEFT_OUT, slot, (Written.of(each),)) for each in self._choices(state))
        elif isinstance(token, Written) and is_illegible(token.text):
            skips = [SKIP] if self.sheet.leaves_out(state, SKIP) else []
            yield from (edit_of(Slip.ILLEGIBLE, slot, (Written.of(each),)) for each in [*self._choices(state), *skips])
            yield edit_of(Slip.TOO_MANY, slot, ())
        elif isinstance(token, Written):
            yield from self._misreadings(slot, state, token)
            yield from self._misplacings(slot, state, token)
        elif isinstance(token, Mark) and token.text.isdigit():
            # It may be a roll without its colon, or a bid without its word.
            yield from self._misreadings(slot, state, Written(token.text, None))
            yield edit_of(Slip.TOO_MANY, slot, ())

    def turns_at(self, slot: int, state: Any, most: int, *, is_at_fault: bool) -> Iterator[tuple[Edit, Any]]:
        """Several actions that are missing, each edit with the state after it."""
        token, skipped = self.sheet.token(slot), self.sheet.after_skip(state)
        opens = self.game.turn(skipped).opens
        if self.sheet.slots[slot]:
            is_possible, slip = isinstance(token, Written) and is_illegible(token.text), Slip.ILLEGIBLE_TURN
        elif opens:
            # The gap after a bar does as well as the one before it.
            is_possible, slip = not (isinstance(token, Mark) and token.text == "|"), Slip.TURN_LEFT_OUT
        else:
            is_possible, slip = is_at_fault, Slip.REST_LEFT_OUT
        if is_possible and COSTS[slip] <= most:
            ends = self._turn_ends(skipped if opens else state)
            yield from ((edit_of(slip, slot, words), end) for words, end in ends)

    def excuses(self, fault: int) -> Iterator[Edit]:
        sheet, token = self.sheet, self.sheet.token(fault)
        if isinstance(token, Ending) and sheet.is_closed:
            yield edit_of(Slip.RESIGNED, fault, (token._replace(may_be_early=True),))
        if isinstance(token, Mark) and fault % 2:
            if not token.text.isdigit():  # inside a turn that is an error, so it has to go
                yield edit_of(Slip.WRONG_MARK, fault, ())
            later = ((slot, sheet.token(slot)) for slot in range(fault, sheet.last, 2))
            alike = [
                slot for slot, each in later if isinstance(each, Mark) and (each.text == "|") == (token.text == "|")
            ]
            yield Edit(Slip.WRONG_MARKS, tuple((slot, ()) for slot in alike))

    def wrong_claims(self, fault: int, state: Any) -> Iterator[Edit]:
        """Gives up the claims that the last position contradicts."""
        ending = self.sheet.token(fault)
        if not isinstance(ending, Ending):
            return
        state = self.sheet.final_state(state, ending)
        outcome = self.game.outcome(state)
        if ending.scores != self.game.scores(state):
            ending = ending._replace(scores=None)
        if outcome and ending.winners not in ((), outcome.winners):
            yield edit_of(Slip.WRONG_RESULT, fault, (ending._replace(any_winner=True),))
        else:
            yield edit_of(Slip.WRONG_SCORE, fault, (ending,))

    def renumbered(self, edit: Edit) -> Iterator[Edit]:
        """The same edit with a higher number, such as a bid, where it brought one in."""
        if edit.slip is Slip.WRONG_SIGN:
            return
        slot, tokens = edit.changes[0]
        for index, token in enumerate(tokens):
            if isinstance(token, Written) and not token.move and isinstance(token.action, Numbered):
                for more in range(1, _HIGHER_NUMBERS):
                    higher = Written.of(replace(token.action, number=token.action.number + more))
                    yield edit._replace(changes=((slot, (*tokens[:index], higher, *tokens[index + 1 :])),))

    def _misreadings(self, slot: int, state: Any, word: Written) -> Iterator[Edit]:
        choices = self._choices(state)
        alike = self._look_alikes(word.text if word.action is None else str(word.action))
        if isinstance(word.action, Numbered) or type(word.action) not in map(type, choices):
            # Neither shorthand nor a high number is among the choices.
            choices = list(dict.fromkeys([*choices, *alike]))
        for action in choices:
            if action != word.action:
                slip = Slip.WRONG_SIGN if action in alike else Slip.MISREAD
                yield edit_of(slip, slot, (Written.of(action),), was=word.action)

    def _misplacings(self, slot: int, state: Any, word: Written) -> Iterator[Edit]:
        before, following = self._neighbour(slot, -2), self._neighbour(slot, 2)
        if before and word.action is not None and before[1].action == word.action:
            yield edit_of(Slip.TWICE, slot, ())
        elif following or word.action is None or self.game.outcome(state):
            # Dropping the last action of a game in progress would always fit, and explain nothing.
            yield edit_of(Slip.TOO_MANY, slot, ())
        if following and following[1].action != word.action:
            yield Edit(Slip.SWAPPED, ((slot, (following[1],)), (following[0], (word,))))

    def _neighbour(self, slot: int, step: int) -> tuple[int, Written] | None:
        for other in range(slot + step, self.sheet.last if step > 0 else 0, step):
            if isinstance(token := self.sheet.token(other), Written):
                return other, token
        return None

    def _find_choices(self, state: Any) -> list[Action]:
        """What could be written next, which may come after an unwritten skip."""
        actions = [action for action in self._legal(state) if not self.sheet.leaves_out(state, action)]
        skipped = self.sheet.after_skip(state)
        return actions if skipped is state else actions + self._legal(skipped)

    def _legal(self, state: Any) -> list[Action]:
        legal = self.game.legal(state)
        numbered = [action for action in legal if isinstance(action, Numbered)]
        if len(numbered) <= _MANY_NUMBERS:
            return list(legal)
        lowest = min(numbered, key=lambda action: action.number)
        return [*(action for action in legal if not isinstance(action, Numbered)), lowest]

    def _find_turn_ends(self, start: Any) -> list[tuple[Slot, Any]]:
        """The ways to end a turn in several written actions, shortest first."""
        ends: list[tuple[Slot, Any]] = []
        begun: deque[tuple[Slot, Any]] = deque([((), start)])
        steps = 0
        while begun and steps < _MOST_STEPS_IN_TURNS:
            words, state = begun.popleft()
            for action in self._legal(state):
                steps += 1
                longer = words if self.sheet.leaves_out(state, action) else (*words, Written.of(action))
                after = self.game.play(state, action)
                turn = self.game.turn(after)
                if turn.seat is not None and not turn.opens:
                    begun.append((longer, after))
                elif len(longer) > 1:
                    ends.append((longer, after))
        return ends

    def _find_look_alikes(self, text: str) -> dict[Action, None]:
        """As an ordered set."""
        spellings = _one_sign_off(text) if len(text) <= _LONGEST_WORD else ()
        return dict.fromkeys(action for action in map(self.game.parse, spellings) if action is not None)


def _one_sign_off(text: str) -> Iterator[str]:
    for at, sign in enumerate(text):
        before, after = text[:at], text[at + 1 :]
        for signs in (digits, ascii_lowercase, ascii_uppercase):
            if sign in signs:
                yield from (before + other + after for other in signs)
        yield before + after
        yield before + after[:1] + sign + after[1:]
    yield from (text + sign for sign in f"{digits}:")


ANY_COST = max(COSTS.values())


class OutOfTime(Exception):
    pass


class Trial(NamedTuple):
    """Where a story fails with one more edit, and the state there."""

    edit: Edit
    fault: int
    state: Any


def in_order(edits: Iterable[Edit]) -> tuple[Edit, ...]:
    return tuple(sorted(edits, key=lambda edit: edit.slot))


class RepairCandidate:
    def __init__(self, guesses: CandidateEdits, edits: Iterable[Edit], limits: Limits) -> None:
        self.guesses = guesses
        self.sheet = sheet = guesses.sheet
        self.limits = limits
        self.edits = in_order(edits)
        self._changed = {slot: now for edit in self.edits for slot, now in edit.changes}
        self.slots = [self._changed.get(slot, held) for slot, held in enumerate(sheet.slots)]
        self.states = [sheet.start]  # before each slot
        for slot in self.slots:
            if (state := sheet.after(self.states[-1], slot)) is None:
                break
            self.states.append(state)
        self.fault = len(self.states) - 1
        # Edits that lead to one state at one slot share all that follows.
        self._known = dict.fromkeys(enumerate(self.states), (self.fault, self.states[-1]))

    @property
    def is_whole(self) -> bool:
        return self.fault > self.sheet.last

    def without(self, *edits: Edit) -> "RepairCandidate":
        return RepairCandidate(self.guesses, [edit for edit in self.edits if edit not in edits], self.limits)

    def plus(self, edit: Edit) -> "RepairCandidate":
        return RepairCandidate(self.guesses, [*self.edits, edit], self.limits)

    def typo_hints(self, nearest: int = 0, farthest: int | None = None, most: int = ANY_COST) -> Iterator[Trial]:
        """The edits of one action that get further. Distances count words back from the fault."""
        slots = range(self._back(farthest), self._back(nearest) if nearest else self.fault + 1)
        edits = (edit for slot in reversed(slots) for edit in self.guesses.at(slot, self.states[slot]))
        yield from self.trials(edit for edit in edits if edit.base_cost <= most)
        if not nearest:
            others = [*self.guesses.excuses(self.fault), *self.guesses.wrong_claims(self.fault, self.states[-1])]
            yield from self.trials(edit for edit in others if edit.base_cost <= most)

    def lost_turns(self, most: int = ANY_COST) -> Iterator[Trial]:
        """A missing turn puts every later one in the wrong hands, so it shows by the next round."""
        turn = self.sheet.game.turn
        first_round = turn(self.states[-1]).round - 1
        for slot in range(self.fault, -1, -1):
            if turn(self.states[slot]).round < first_round:
                return
            for edit, after in self.guesses.turns_at(slot, self.states[slot], most, is_at_fault=slot >= self.fault - 1):
                if self._has_room(edit):
                    yield from self._if_further(edit, slot + 1, after)

    def trials(self, edits: Iterable[Edit]) -> Iterator[Trial]:
        """Those of these edits that get further."""
        for edit in filter(self._has_room, edits):
            changed, state = dict(edit.changes), self.states[edit.slot]
            for slot in range(edit.slot, edit.changes[-1][0] + 1):
                after = self.sheet.after(state, changed.get(slot, self.slots[slot]))
                if after is None:
                    # An edit of several slots may get further, and yet fail before its last.
                    if slot > self.fault and self._allows(edit):
                        yield Trial(edit, slot, state)
                    break
                state = after
            else:
                yield from self._if_further(edit, slot + 1, state)

    def words(self, edit: Edit) -> Sequence[str]:
        """All that would be written, with this edit too."""
        changed = dict(edit.changes)
        tokens = (token for slot, held in enumerate(self.slots) for token in changed.get(slot, held))
        return tuple(str(token.action) for token in tokens if isinstance(token, Written))

    def _has_room(self, edit: Edit) -> bool:
        if self.limits.seconds_left == 0:
            raise OutOfTime
        return edit.slot <= self.fault and not any(slot in self._changed for slot, _ in edit.changes)

    def _allows(self, edit: Edit) -> bool:
        return is_plausible(self.sheet, in_order([*self.edits, edit]))

    def _if_further(self, edit: Edit, slot: int, state: Any) -> Iterator[Trial]:
        fault, state = self._run(slot, state)
        if fault > self.fault and self._allows(edit):
            yield Trial(edit, fault, state)

    def _run(self, start: int, state: Any) -> tuple[int, Any]:
        path = []
        for slot in range(start, len(self.slots)):
            if not (held := self.slots[slot]):
                continue
            if end := self._known.get((slot, state)):
                break
            path.append((slot, state))
            after = self.sheet.after(state, held)
            if after is None:
                end = slot, state
                break
            state = after
        else:
            end = len(self.slots), state
        self._known.update(dict.fromkeys(path, end))
        return end

    def _back(self, words: int | None) -> int:
        counts = self.sheet.words_before
        return 0 if words is None else bisect_left(counts, counts[self.fault] - words)
