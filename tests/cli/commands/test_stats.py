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
    assert 0.28 < territorial["low"][0] < 0.4
    assert chego["shares"] == [0, 1]


def test_margins_lengths_and_squares(run, save):
    texts = [random_text(seed=seed) for seed in range(5)]
    leads = sorted(verdict(text).scores[0] - verdict(text).scores[1] for text in texts)
    (row,) = rows(run("stats", "--json", save("".join(texts))).stdout)
    assert (row["margin"]["mean"], row["fair_komi"]) == (pytest.approx(sum(leads) / 5), leads[2])
    assert (row["fair_komi_low"], row["fair_komi_high"]) == (None, None)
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


def sheets(games):
    return "".join(
        f'[Round "{number}"]\n[White "{white}"]\n[Black "{black}"]\n[Result "{result}"]\n\n{result}\n\n'
        for number, (white, black, result) in enumerate(games, 1)
    )


def answer(run, path):
    return " ".join(run("stats", path).stdout.split())


def test_four_wins_prove_nothing(run, save):
    (row,) = rows(run("stats", "--json", save(sheets((f"A{n}", f"B{n}", "1-0") for n in range(4)))).stdout)
    assert (row["distinct"], row["low"][0]) == (4, pytest.approx(0.025**0.25, abs=1e-4))


@pytest.mark.parametrize("ending", [None, '[Termination "resignation"]\n\nK@e1 K@d8 Q@e4 1-0\n\n'])
def test_one_game_many_times_is_one_game(run, save, ending):
    path = save("".join(f'[Round "{number}"]\n{ending or random_text(seed=1)}\n' for number in range(1, 41)))
    (row,) = rows(run("stats", "--json", path).stdout)
    assert (row["games"], row["distinct"], row["low"][0] < 0.5 < row["high"][0]) == (40, 1, True)
    assert ending or (row["margin"]["low"], row["fair_komi_high"]) == (None, None)
    assert "40 copies of one game" in answer(run, path)


@pytest.mark.parametrize(
    "games",
    [
        [("Ann", "Bob", "1-0")] * 30,
        [(f"A{n}", f"B{n}", "1-0") for n in range(30)],
        [("Ann", "Bob", "1-0")] * 30 + [("Bob", "Ann", "0-1")] * 10,
    ],
)
def test_a_stronger_player_is_not_taken_for_a_better_seat(run, save, games):
    path = save(sheets(games))
    assert rows(run("stats", "--json", path).stdout)[0]["confounded"]
    assert "strengths of the players" in answer(run, path)
    assert "White is favoured" not in answer(run, path)


def test_players_who_change_seats_can_show_a_better_seat(run, save):
    path = save(sheets([("Ann", "Bob", "1-0")] * 12 + [("Bob", "Ann", "1-0")] * 9))
    assert not rows(run("stats", "--json", path).stdout)[0]["confounded"]
    assert "White is favoured" in answer(run, path)
