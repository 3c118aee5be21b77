"""The options that set an event's points and tie-breaks."""

from functools import wraps
from typing import Any

import click

from kifu.cli.arguments.options import Handler, ParsedType, at_most_one
from kifu.core.events.scoring import PointSystem, Scoring, TieBreak
from kifu.core.messages import N_
from kifu.notation.syntax.scoring import read_place_points, read_points, read_tie_breaks


def scoring_options(handler: Handler) -> Handler:
    """Adds --points, --place-points and --tiebreaks, and passes them on as `scoring`."""

    @click.option(
        "--points",
        type=ParsedType("win,draw,loss", read_points),
        help=N_(
            "Give these points for a win, a draw and a loss, as in 3,1,0. "
            "Default: what the sheets say, or else 1 point that the winners share."
        ),
    )
    @click.option(
        "--place-points",
        type=ParsedType("1st,2nd,...", read_place_points),
        help=N_("Give points by finishing place, as in 5,3,1,0. The places come from FinishingOrder or the scores."),
    )
    @click.option(
        "--tiebreaks",
        type=ParsedType("list", read_tie_breaks, tuple(tie_break.value for tie_break in TieBreak)),
        help=N_(
            "Break ties in this order, with commas between: direct-encounter, buchholz, buchholz-cut-1, "
            "buchholz-cut-2, buchholz-median, sonneborn-berger, wins, score-difference; or none. "
            "Default: what the sheets say, or else buchholz, sonneborn-berger, wins."
        ),
    )
    @wraps(handler)
    def with_scoring(
        points: PointSystem | None,
        place_points: PointSystem | None,
        tiebreaks: tuple[TieBreak, ...] | None,
        **options: Any,
    ) -> None:
        at_most_one(points=points, place_points=place_points)
        handler(scoring=Scoring(points or place_points, tiebreaks), **options)

    return with_scoring
