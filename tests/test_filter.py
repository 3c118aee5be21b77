import pytest

import kifu

GAMES = """
[Round "1"] [White "Aiko"] [Black "Ben"] [Termination "resignation"] K@e1 K@d8 1-0
[Round "2"] [White "Ben"] [Black "Chie"] K@d8 K@e1 *
[Round "3"] [Komi "2"] K@e1 K@d8 *
[Round "4"] K@d1 K@e8 *
[Round "5"] [Game "Igel"] [Player1 "aiko"] a1 *
"""


def rounds(result):
    return "".join(record.tags["Round"] for record in kifu.parse(result.stdout))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], "12345"),
        (["--player", "Aiko"], "15"),
        (["--player", "Aiko", "--player", "Ben"], "1"),
        (["--result", "1-0"], "1"),
        (["--tag", "Komi=0"], "124"),
        (["--tag", "game=Igel Ärgern"], "5"),
        (["--tag", "Round=3"], "3"),
        (["--tag", "Game=Go"], ""),
        (["--opening", "1. Ke1 Kd8"], "13"),
        # The half-turn keeps the squares' colours, and the mirror does not.
        (["--unique"], "1345"),
    ],
)
def test_criteria(run, save, options, expected):
    assert rounds(run("filter", *options, save(GAMES))) == expected


def test_valid_and_invalid(run, save):
    path = save(GAMES + '[Round "6"] K@e4 *')
    assert rounds(run("filter", "--valid", path, status=1)) == "12345"
    assert run("filter", "--invalid", path, status=1).stdout == '[Round "6"] K@e4 *\n'


@pytest.mark.parametrize("options", [["--tag", "White"], ["--opening", "banana"], ["--result", "2-0"]])
def test_a_bad_condition_is_refused(run, options):
    assert options[0] in run("filter", *options, "x", status=2).stderr
