"""What is said to someone who wrote the wrong thing."""

import pytest

from tests.notation.texts import RACE
from tests.support.helpers import verdict


@pytest.mark.parametrize(
    ("text", "said", "unsaid"),
    [
        ("K@e1 banana *", "N@f3", "bid"),
        ("K@e1 bid *", "N@f3", "bid="),
        ("K@e1 3000 *", "A round number", "roll"),
        (RACE + "banana *", "bid=3", "N@f3"),
        (RACE + "Nxf3 *", "a2-b2", "N@f3"),
        (RACE + "bid *", "bid=3", "N@f3"),
        ('[Game "Igel"] @a1 bid *', "a2-b2", "bid="),
        ('[Cards "Tube"]' + RACE + "6: auction *", "auction=Tube", "Turbo"),
        ('[Game "Igel"] [Kommi "1"] *', "no effect in Igel", "Komi?"),
        (RACE + "a3 *", '"a3" cannot', "@a3"),
        (RACE + "auction 5 *", '"auction 5" cannot', "Turbo"),
        ("K@e1 a2a3 *", "a2a3 is not", "a2-a3"),
    ],
)
def test_messages_fit_the_game_and_what_was_written(text, said, unsaid):
    (finding,) = verdict(text).findings
    assert said in finding.message
    assert unsaid not in finding.message


@pytest.mark.parametrize("offer", ["bid=3 bid=2", "bid=1000", "sold=1:0", "sold=2:1000", "reserve=2"])
def test_pass_is_offered_at_an_auction(run, save, offer):
    shown = run("validate", save(f"{RACE} 6: auction=Turbo {offer} *"), status=1).stdout
    assert "Nearest legal: pass bid=" in shown
