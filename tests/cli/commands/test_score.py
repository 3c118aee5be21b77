import csv

import pytest

from tests.support.helpers import SAMPLES, Screen, random_text, rows

FEN = "7k/8/8/8/8/4R3/8/4K3"
RANKS = [".......k", *["........"] * 4, "....R...", "........", "....K..."]


def scores(run, *arguments):
    return [row["scores"] for row in rows(run("score", "--json", *arguments).stdout)]


def test_the_picture_shows_the_sum(run):
    shown = run("score", "--fen", FEN).stdout
    assert "3  .  .  . [+][R][+] .  .\n" in shown
    assert "White  2 pieces + 6 empty squares + 8 doubled = 16\n" in shown
    assert "Unfinished" in shown


@pytest.mark.parametrize(
    "text",
    [
        f"{FEN} b - - 0 1",
        FEN.replace("R", "X"),
        "\n".join(RANKS),
        "\n".join(f"{8 - at} {' '.join(rank)}" for at, rank in enumerate(RANKS)) + "\n  a b c d e f g h",
        "\n".join(RANKS).translate(str.maketrans("kKR.", "♚♔♖·")),
    ],
)
def test_every_form_of_a_position(run, save, text):
    assert scores(run, save(f"{text}\n\n{text}\n")) == [[16, 2]] * 2


def test_a_printed_board_reads_back(run, save):
    path = save(random_text())
    assert scores(run, save(run("score", path).stdout, "board.txt")) == scores(run, path)


def test_the_sample_diagram_is_the_end_of_the_sample_game(run):
    assert scores(run, SAMPLES / "position.txt") == scores(run, SAMPLES / "territorial.kifu")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("8/8/8/8/8/8/8/KQQ5", "2 white queens"),
        ("8/8/8/8/8/8/8/R7", "no king"),
        ("8/8/8/8/8/8/XXXXXXXX/KXXXXXXX", "the set has 14"),
        ("8/8/8/8/8/8/8", "this one has 7"),
        ("8/8/8/8/8/8/8/K8", "rank 1 has 9 squares"),
        ("8/8/8/8/8/8/8/Z7", 'rank 1 has "Z"'),
        (f"{FEN} x", "w or b"),
        (f"{FEN} w - - 0 1 more", "one too many"),
        ("\n".join(RANKS[1:]), "this one has 7"),
        ("\n".join(f"{at} {rank}" for at, rank in enumerate(RANKS, 1)), "rank 8 is due"),
    ],
)
def test_bad_positions(run, save, text, words):
    assert words in run("score", save(text), status=1).stderr


def test_what_if_scores_by_other_rules(run, save):
    path = save("K@e1 K@h8 R@e3 *")
    assert scores(run, "--what-if", "Link=pieces", path) == [[12, 2]]
    assert "By its own rules: Unfinished, score 16-2" in run("score", "--what-if", "Link=pieces", path).stdout
    run("score", "--what-if", "Lanes=3", path, status=2)


def test_csv_holds_no_formula(run, save):
    (row,) = csv.DictReader(run("score", "--csv", save(random_text(tags={"White": "=1+1"}))).stdout.splitlines())
    assert (row["player1"], row["finished"]) == ("'=1+1", "true")


def test_a_real_board_is_typed_rank_by_rank():
    with Screen("score") as screen:
        screen.expect("rank 8: ")
        screen.type("k\n")
        screen.expect("type it again")
        screen.type("7k\n8\n8\n8\n8\n4X3\n8\n8\n")
        screen.expect("no king.*\n.*Which rank")
        screen.type("1\n4K3\n")
        screen.expect("score 16-2")
        assert screen.status() == 0
