"""Runs that a release left half finished."""

from pathlib import Path

import pytest

from tests.support.helpers import ROOT, rows

RELEASED = ROOT / "tests/data/released"
SHORT = "--game ChessNim --set Pieces=Q --games 4"
BALANCE = "balance --vary Komi=0,-1 -p random --games 3"
PRICES = "balance --game Urigel --set Cards=Turbo --set Columns=5 --prices -p random --games 1"


@pytest.mark.parametrize("torn", [0, 9])
@pytest.mark.parametrize(
    ("name", "command", "games"),
    [
        ("0.2.0/tournament.kifu", f"tournament -p search:level=2 -p 愛子=search:nodes=50 {SHORT}", 4),
        ("0.2.0/clocked.kifu", f"tournament -p search -p greedy --tc 9m+1s --move-notes {SHORT}", 4),
        ("0.2.0/balance.kifu", BALANCE, 6),
        ("0.2.0/prices.kifu", PRICES, 6),
        ("0.3.0/tournament.kifu", f"tournament -p search:level=2 -p 愛子=random --set Pie=on {SHORT}", 4),
        ("0.3.0/balance.kifu", "balance --game ChessNim --set Pieces=Q --vary Pie=off,on -p random --games 3", 6),
    ],
)
def test_a_stored_run_resumes(run, save, name, command, games, torn):
    stored = (RELEASED / name).read_bytes()
    path = Path(save(stored[: len(stored) - torn]))
    told = run(*command.split(), "--out", path, "--resume").stderr
    assert f"Resuming after {'1 game' if torn else '2 games'} of {games}" in told
    assert path.read_bytes().startswith(stored[: stored.rindex(b"[Game ")] if torn else stored)
    tags = [row["tags"] for row in rows(run("validate", "--json", path).stdout)]
    assert (len(tags), len({each["Round"] for each in tags}), len({each["Run"] for each in tags})) == (games, games, 1)


@pytest.mark.parametrize("ending", [b"", b'[Game "', b'[Game "Territorial"]\n[Round "1"]\n'])
@pytest.mark.parametrize(
    ("name", "command", "words"),
    [
        ("run.kifu", f"tournament -p random -p greedy --seed 7 {SHORT}", "kifu 0.1.0 played them"),
        ("balance.kifu", BALANCE, "begun by kifu 0.2.0 or later"),
        ("prices.kifu", PRICES, "begun by kifu 0.2.0 or later"),
    ],
)
def test_a_run_of_release_0_1_is_refused_and_left_as_it_is(run, save, name, command, words, ending):
    stored = (RELEASED / name).read_bytes() + ending
    path = Path(save(stored))
    assert words in run(*command.split(), "--out", path, "--resume", status=2).stderr
    assert path.read_bytes() == stored
