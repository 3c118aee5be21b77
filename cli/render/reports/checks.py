"""Holds what `balance` found when it checked a row, and words it for the report."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from kifu.cli.render.reports.sections import estimate_json, percent
from kifu.cli.render.text.captions import seat_labels
from kifu.core.abilities import Dice
from kifu.core.events.estimates import Estimate
from kifu.core.events.rule_changes import RuleChange
from kifu.core.game import AnyGame, Json
from kifu.core.messages import ListOf, _, ngettext


class Status(StrEnum):
    """The result of a check, or the reason why it was not made."""

    PASSED = "passed"
    FAILED = "failed"
    TOO_FEW_GAMES = "too-few-games"
    NO_CHOICES = "no-choices"
    RANDOM_PLAYER = "random-player"
    FIXED_PLAYER = "fixed-player"


class Check(NamedTuple):
    status: Status = Status.TOO_FEW_GAMES
    games: int = 0
    share: Estimate | None = None  # the player's against random, or seat 1's at the larger budget

    @property
    def was_made(self) -> bool:
        return self.status in (Status.PASSED, Status.FAILED)

    def as_json(self) -> Json:
        return {"status": self.status.value, "games": self.games, "share": estimate_json(self.share)}


@dataclass
class Checks:
    solution: tuple[float, ...] | None = None  # each seat's share with best play
    beats_random: Check = field(default_factory=Check)
    larger_budget: Check = field(default_factory=Check)  # in a solved game, the comparison with the solution

    @property
    def failed(self) -> bool:
        return Status.FAILED in (self.beats_random.status, self.larger_budget.status)

    def as_json(self) -> dict[str, Json]:
        return {
            "solution": self.solution and [round(share, 4) for share in self.solution],
            "verdict_withheld": self.failed,
            "checks": {"beats_random": self.beats_random.as_json(), "larger_budget": self.larger_budget.as_json()},
        }


def describe_solution(game: AnyGame, solution: tuple[float, ...] | None) -> str | None:
    if not solution:
        return None
    labels = seat_labels(game)
    if max(solution) > 1 - 1e-9:
        return _("The game is solved: with best play, {seat} wins.", seat=labels[solution.index(max(solution))])
    if max(solution) - min(solution) < 1e-9 and not isinstance(game, Dice):
        return _("The game is solved: with best play, it is a draw.")
    return _(
        "The game is solved: with best play, the shares of {seats} are {shares}.",
        seats=ListOf(labels),
        shares=ListOf([f"{share:.1%}" for share in solution]),
    )


def describe_failure(game: AnyGame, checks: Checks) -> str:
    """Returns the sentences that take the place of the verdict when a check failed."""
    if checks.solution and checks.larger_budget.status is Status.FAILED:
        return _("This player does not reach that result, so the figures below describe only its own play.")
    if checks.beats_random.status is Status.FAILED:
        return _(
            "These games give no verdict, because the player does not clearly beat random: it won {share} of "
            "{games:,} games. Either it is too weak, or skill counts for little here. Try a search with more --nodes.",
            share=percent(checks.beats_random.share),
            games=checks.beats_random.games,
        )
    return _(
        "These games give no verdict, because a larger search did not confirm their answer: with it, {seat} won "
        "{share} of {games:,} games. Try more --nodes or more --games.",
        seat=seat_labels(game)[0],
        share=percent(checks.larger_budget.share),
        games=checks.larger_budget.games,
    )


def describe_scope(checks: Checks) -> str | None:
    """Returns a sentence on what the figures describe, if that is not skilled play."""
    if checks.beats_random.status is Status.NO_CHOICES:
        return _("The players have no choices, so luck alone decides.")
    if checks.beats_random.status is Status.RANDOM_PLAYER:
        return _("This describes random play only.")
    if checks.larger_budget.status is Status.FIXED_PLAYER:
        return _("This describes only this player, which has no larger search to confirm it.")
    return None


def format_check(check: Check) -> str:
    """Returns a table cell."""
    if not check.was_made:
        return _("not checked")
    if not check.share:
        return _("passed") if check.status is Status.PASSED else _("failed")
    if check.status is Status.PASSED:
        return _("passed ({share:.0%} of {games:,})", share=check.share.mean, games=check.games)
    return _("failed ({share:.0%} of {games:,})", share=check.share.mean, games=check.games)


def never_applied(changes: Counter[RuleChange]) -> bool:
    return 0 < changes[RuleChange.NOTHING] == changes.total()


def describe_rule_changes(changes: Counter[RuleChange]) -> str | None:
    """Returns a sentence on how often a row's rules differed from the first row's."""
    if not (games := changes.total()):
        return None
    if never_applied(changes):
        return ngettext(
            "The changed rule never applied: {count:,} game had the same legal actions and result under the first "
            "row's rules. So this says nothing about what the rule does when it applies.",
            "The changed rule never applied: {count:,} games had the same legal actions and result under the first "
            "row's rules. So this says nothing about what the rule does when it applies.",
            games,
        )
    actions, winner = changes[RuleChange.ACTIONS], changes[RuleChange.WINNER]
    if actions and winner:
        return _(
            "The rule changed the legal actions in {actions:,} of {games:,} games, and the winner in {winner:,} more.",
            actions=actions,
            winner=winner,
            games=games,
        )
    if actions:
        return _("The rule changed the legal actions in {actions:,} of {games:,} games.", actions=actions, games=games)
    if winner:
        return _("The rule changed the winner in {winner:,} of {games:,} games.", winner=winner, games=games)
    return _(
        "The rule changed the score in {scores:,} of {games:,} games, but never the winner.",
        scores=changes[RuleChange.SCORE],
        games=games,
    )
