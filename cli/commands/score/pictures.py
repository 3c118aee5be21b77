"""A scored position, ready to be drawn."""

from collections.abc import Mapping

from kifu.cli.commands.score.doubting import doubt_line
from kifu.cli.commands.score.scoring import Scored
from kifu.cli.views.svg.picture import Picture
from kifu.cli.views.text import notices


def picture_of(scored: Scored, verdict: str, changes: Mapping[str, str]) -> Picture:
    doubts = [doubt_line(doubt, scored.game).strip() for doubt in scored.doubts]
    picture = Picture(scored.game, scored.state, scored.players, verdict, notices=doubts)
    if scored.reported:
        return picture._replace(state=None, notices=[notices.RESULT_ONLY])
    if scored.under(changes) is scored:  # none of them applies to this game
        return picture
    own = {name: value for name, value in changes.items() if name in scored.game.settings}
    return picture._replace(notices=[notices.what_if(own, scored.tags.get("Result")), *doubts])
