"""The order is by points, then Buchholz, Sonneborn-Berger and wins."""

import pytest

from tests.core.events.tables import ranked

WIN, DRAW, LOSS = "1-0", "1/2-1/2", "0-1"


def two_rounds(player, games):
    """Each game is its result, and that of the bye which is the opponent's only other round."""
    lines = []
    for number, (result, bye) in enumerate(games):
        opponent = f"{player}{number}"
        lines += [f"{player} {opponent} {result}", f"{opponent} bye {bye}"]
    return lines


# Zoe leads on the first figure that differs. Abe leads on the next, and in the alphabet.
@pytest.mark.parametrize(
    ("zoe", "abe", "figures"),
    [
        ([(WIN, LOSS), (DRAW, LOSS)], [(WIN, WIN), (LOSS, WIN)], [(1.5, 0.5, 0.25, 1), (1, 3, 1, 1)]),
        ([(WIN, LOSS), (LOSS, WIN)], [(WIN, DRAW), (LOSS, LOSS)], [(1, 2, 0, 1), (1, 1.5, 0.5, 1)]),
        ([(DRAW, DRAW), (DRAW, DRAW)], [(WIN, LOSS), (LOSS, WIN)], [(1, 2, 1, 0), (1, 2, 0, 1)]),
        ([(WIN, WIN), (LOSS, LOSS)], [(DRAW, DRAW), (DRAW, DRAW)], [(1, 2, 1, 1), (1, 2, 1, 0)]),
    ],
    ids=["points", "Buchholz", "Sonneborn-Berger", "wins"],
)
def test_each_tie_break_outranks_the_next(zoe, abe, figures):
    table = ranked(two_rounds("Abe", abe) + two_rounds("Zoe", zoe))
    rivals = [entrant for entrant in table.values() if entrant.name in ("Abe", "Zoe")]
    assert [entrant.name for entrant in rivals] == ["Zoe", "Abe"]
    assert [(each.points, each.buchholz, each.sonneborn_berger, each.wins) for each in rivals] == figures
