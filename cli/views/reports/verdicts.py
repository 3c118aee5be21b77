"""What the shares say, in sentences."""

from collections.abc import Iterator

from kifu.cli.views.reports.sections import percent
from kifu.cli.views.text.captions import seat_labels
from kifu.core.stats.estimates import Estimate
from kifu.core.stats.statistics import Shares
from kifu.core.wording import listed


def favour(shares: Shares) -> str:
    """Who is favoured, or that these games cannot tell."""
    by_seat, labels, seats = shares.by_seat(), seat_labels(shares.game, []), shares.game.seats
    if not by_seat:
        return "No game was finished, so these games cannot tell who is favoured."
    if shares.full_draws == shares.games:
        return "The only game was drawn." if shares.games == 1 else f"All {shares.games:,} games were drawn."
    if shares.is_confounded():
        return (
            "The strengths of the players, and not the seats, may explain this result, so these games cannot tell "
            "who is favoured. Every figure below includes any difference in strength. "
            "To measure the seats, let the same players play again with their seats changed."
        )
    ahead, behind = shares.uneven_seats()
    if any(map(shares.depends_on_cut_off_games, ahead or behind)):
        return (
            f"These games cannot tell who is favoured, because {shares.cut_off:,} more reached the move limit and "
            "could reverse the result. Play them again with a higher --max-turns."
        )
    even = f"; even would be {1 / seats:.1%}" if seats > 2 else ""
    for named, words in ((ahead, "favoured"), (behind, "at a disadvantage")):
        if named:
            who = listed(labels[seat] for seat in named) + (" is" if len(named) == 1 else " are")
            return f"{who} {words}, winning {listed(percent(by_seat[seat]) for seat in named)}{even}."
    means = [share.mean for share in by_seat]
    found = f"{labels[0]} wins {percent(by_seat[0])}"
    if seats > 2:
        found = f"the seats win from {min(means):.1%} to {max(means):.1%}"
    return f"These games cannot tell who is favoured: {found}{even}."


def repetition(shares: Shares) -> Iterator[str]:
    """A sentence about repeated games, if they widen the intervals noticeably."""
    games, distinct = shares.games, shares.sample_size.distinct
    if distinct == 1 < games:
        yield f"These are {games:,} copies of one game, so they prove no more than one game does."
    elif shares.design_effect > 1.05:
        yield f"Only {distinct:,} of the {games:,} games are distinct, and the intervals allow for that."


def change(who: str, difference: Estimate, baseline: str) -> str:
    mean, low, high = difference
    if low > 0:
        return f"{who} does better than with {baseline}, by {_points(mean, low, high)}."
    if high < 0:
        return f"{who} does worse than with {baseline}, by {_points(-mean, -high, -low)}."
    return f"No clear change for {who} from {baseline}: {100 * low:+z.1f} to {100 * high:+z.1f} points."


def _points(mean: float, low: float, high: float) -> str:
    return f"{100 * mean:.1f} points ({100 * low:.1f}–{100 * high:.1f})"
