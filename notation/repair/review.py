"""A whole story, questioned: could fewer or likelier edits do, and what else would fit in place of each?"""

from collections.abc import Iterable
from itertools import chain, pairwise

from kifu.notation.repair.search import Search
from kifu.notation.repair.slips import WRONG_CLAIMS, Edit, cost_of
from kifu.notation.repair.stories import ANY_COST, Story, Trial

_MARGIN = 2  # an edit that costs this much more is still worth naming
_PAIR_REACH = 120  # words


class Review:
    """`story` is whole at every moment, so it stands even if time runs out."""

    def __init__(self, story: Story, search: Search) -> None:
        self.story = story
        self._search = search
        self.alternatives: dict[Edit, list[Edit]] = {}

    def run(self) -> None:
        """Raises OutOfTime."""
        while fewer := self._with_fewer():
            self.story = fewer
        while likelier := self._with_likelier():
            self.story = likelier
            self.alternatives.clear()

    def _with_fewer(self) -> Story | None:
        """A wrong edit is often followed by one that makes up for it."""
        story = self.story
        for edit in story.edits:
            if (rest := story.without(edit)).is_whole:
                return rest
            for heir in self._search.second_thoughts(rest):
                if heir.fault > story.sheet.last and cost_of(heir.edits) < cost_of(story.edits):
                    return Story(story.guesses, heir.edits, story.limits)
        for pair in pairwise(edit for edit in story.edits if edit.cost):
            rest, most = story.without(*pair), cost_of(pair)
            if rest.is_whole:
                return rest
            first, second = (story.sheet.words_before[edit.slot] for edit in pair)
            if is_claim := pair[1].slip in WRONG_CLAIMS:  # a wrong edit anywhere can spoil the score
                most = ANY_COST
            if is_claim or second - first <= _PAIR_REACH:
                trials = chain(rest.slips(0, _PAIR_REACH, most), rest.lost_turns(most))
                if fits := _fits(rest, trials):
                    return rest.plus(fits[0])
        return None

    def _with_likelier(self) -> Story | None:
        """Notes the alternatives on its way."""
        story = self.story
        for edit in story.edits:
            rest = story.without(edit)
            most = ANY_COST if edit.slip in WRONG_CLAIMS else edit.cost + _MARGIN
            if rest.is_whole:
                return rest
            fits = _fits(rest, chain(rest.slips(most=most), rest.lost_turns(most)))
            if fits and fits[0].cost < edit.cost:
                return rest.plus(fits[0])
            fits += _fits(rest, rest.trials(story.guesses.renumbered(edit)))
            distinct: dict[object, Edit] = {}
            for fit in [edit, *sorted(fits, key=lambda fit: fit.cost)]:
                distinct.setdefault(rest.words(fit) if fit.changes_actions else fit.slip, fit)
            self.alternatives[edit] = list(distinct.values())[1:]
        return None


def _fits(story: Story, trials: Iterable[Trial]) -> list[Edit]:
    """The edits that make the story whole, likeliest first."""
    return sorted((trial.edit for trial in trials if trial.fault > story.sheet.last), key=lambda edit: edit.cost)
