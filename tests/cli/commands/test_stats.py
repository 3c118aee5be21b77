import pytest

from tests.support.helpers import process, random_game, random_text, rows, verdict


def test_shares_leave_out_forfeits_and_unfinished_games(run, save):
    text = "1-0\n" * 6 + "0-1\n" * 3 + '1/2-1/2\n[Termination "time forfeit"] 0-1\nK@e1 *\n[Game "CheGo"] 0-1'
    territorial, chego = rows(run("stats", "--json", save(text)).stdout)
    assert [territorial[key] for key in ("games", "shares", "draws", "forfeits", "unfinished")] == [
        10,
        [0.65, 0.35],
        1,
        1,
        1,
    ]
    assert 0.3 < territorial["low"][0] < 0.4
    assert chego["shares"] == [0, 1]


def test_margins_lengths_and_squares(run, save):
    texts = [random_text(seed=seed) for seed in range(5)]
    leads = sorted(verdict(text).scores[0] - verdict(text).scores[1] for text in texts)
    (row,) = rows(run("stats", "--json", save("".join(texts))).stdout)
    assert (row["margin"]["mean"], row["fair_komi"]) == (pytest.approx(sum(leads) / 5), leads[2])
    assert row["fair_komi_low"] < row["fair_komi"] < row["fair_komi_high"]
    assert (row["length"]["mean"], sum(row["squares"][1].values())) == (32, 80)
    shown = run("stats", "game.kifu").stdout
    assert "White in 100 games" in shown
    mixed = process("stats", "--jobs", 2, save("".join(texts) + "K@e4 *"))
    assert (mixed.stdout, mixed.returncode, "king-edge" in mixed.stderr) == (shown, 1, True)


def test_auctions(run, save):
    game = random_game("Urigel", {"MaxBid": 1, "Cards": "Tube", "Columns": 5})
    moves = game.record().moves
    (row,) = rows(
        run("stats", "--json", save(random_text("Urigel", {"MaxBid": 1, "Cards": "Tube", "Columns": 5}))).stdout
    )
    assert row["auction_turns"]["mean"] == pytest.approx(moves.count("6:") / row["length"]["mean"], abs=1e-4)
    assert (row["sales"]["mean"], row["resales"]["mean"]) == (moves.count("bid=1"), moves.count("bid=1") - 1)
    assert row["dead_auctions"]["mean"] == pytest.approx(1 - moves.count("bid=1") / moves.count("6:"), abs=1e-4)
    assert row["prices"]["Tube"]["mean"] == 1
    assert "The first to finish loses" in run("stats", "game.kifu").stdout
