"""A story is a set of edits. It holds up to its fault, the first slot that does not fit."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from kifu.core.search.budget import Limits
from kifu.notation.repair.guesses import Guesses
from kifu.notation.repair.sheet import Written
from kifu.notation.repair.slips import COSTS, Edit, is_plausible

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


class Story:
    def __init__(self, guesses: Guesses, edits: Iterable[Edit], limits: Limits) -> None:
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

    def without(self, *edits: Edit) -> "Story":
        return Story(self.guesses, [edit for edit in self.edits if edit not in edits], self.limits)

    def plus(self, edit: Edit) -> "Story":
        return Story(self.guesses, [*self.edits, edit], self.limits)

    def slips(self, nearest: int = 0, farthest: int | None = None, most: int = ANY_COST) -> Iterator[Trial]:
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
