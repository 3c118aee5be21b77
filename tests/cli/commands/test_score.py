import csv
import re

import pytest

from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.notation.scoring import score_board
from kifu.notation.syntax.positions import read_fen
from tests.support.helpers import SAMPLES, Screen, random_text, rows

FEN = "7k/8/8/8/8/4R3/8/4K3"
SAMPLE = "8/Pp6/kBnPrP2/ppPqQr2/1B2pR2/Pn1pNpN1/3PbPb1/3pKPRp"
FROM_RANK_1 = "/".join(reversed(SAMPLE.split("/")))
STRANDED = "7N/Pp6/kBnPrP2/ppPqQr2/1B2pR2/Pn1p1pN1/3PbPb1/3pKPRp"
RANKS = [".......k", *["........"] * 4, "....R...", "........", "....K..."]


def scores(run, *arguments):
    return [row["scores"] for row in rows(run("score", "--json", *arguments).stdout)]


def test_the_picture_shows_the_sum(run):
    shown = run("score", "--fen", FEN).stdout
    assert "3  .  .  . [+][R][+] .  .\n" in shown
    assert "White  2 pieces + 6 empty squares + 8 doubled = 16\n" in shown
    assert "The game is unfinished." in shown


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
        ("8/8/8/8/8/8/8/KQQ5", "White has 2 queens"),
        ("8/8/8/8/8/8/8/R7", "no king"),
        ("8/8/8/8/8/8/XXXXXXXX/KXXXXXXX", "the set has only 14"),
        ("8/8/8/8/8/8/8", "this one has 7"),
        ("8/8/8/8/8/8/8/K8", "Rank 1 has 9 squares"),
        ("8/8/8/8/8/8/8/Z7", 'Rank 1 has "Z"'),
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
    assert (
        "By its own rules: The game is unfinished. The score is 16-2."
        in run("score", "--what-if", "Link=pieces", path).stdout
    )
    run("score", "--what-if", "Lanes=3", path, status=2)


def test_csv_holds_no_formula(run, save):
    (row,) = csv.DictReader(run("score", "--csv", save(random_text(tags={"White": "=1+1"}))).stdout.splitlines())
    assert (row["player1"], row["finished"]) == ("'=1+1", "true")


def test_a_real_board_is_typed_rank_by_rank():
    with Screen("score") as screen:
        screen.expect("Rank 8: ")
        screen.type("k\n")
        screen.expect("Type it again")
        screen.type("7k\n8\n8\n8\n8\n4X3\n8\n8\n")
        screen.expect("no king.*\n.*Which rank")
        screen.type("1\n4K3\n")
        screen.expect("1  . . . . K . . .\r\n.*\nIs this the board")
        screen.type("\n")
        screen.expect("FEN.*: 7k/8/8/8/8/4X3/8/4K3")
        screen.expect("score is 16-2")
        assert screen.status() == 0


def test_the_prompt_goes_back_corrects_and_asks_about_each_doubt():
    ranks = FROM_RANK_1.split("/")
    with Screen("score") as screen:
        screen.expect("Rank 8: ")
        screen.type("back\n8\nＢack\n" + "\n".join([*ranks[:6], "P7", ranks[7]]) + "\n")
        screen.expect("Is this the board")
        screen.type("\n")
        screen.expect(r"doubt\[turned\].*\n.*y or n")
        screen.type("n\n")
        screen.expect(r"doubt\[missing-piece\].*Black is missing 1 pawn.*\n.*rank to correct")
        screen.type(f"9\n2\n{ranks[6]}\n\ny\n\n")
        assert "doubt" not in screen.expect("Here is the turned(?s:.*)score is 31-35").split("Here is")[1]
        assert screen.status() == 0


def test_the_typing_outlives_an_interruption():
    with Screen("score") as screen:
        screen.expect("Rank 8: ")
        screen.type("\n".join(RANKS) + "\n")
        screen.expect("Is this the board")
        screen.type("\x03")
        screen.expect(f"FEN.*: {FEN}")
        assert screen.status() == 130


@pytest.mark.parametrize(
    ("fen", "expected"),
    [
        (SAMPLE, {}),
        (FEN, {}),
        (FROM_RANK_1, {"turned": "The score is then 31-35"}),
        (STRANDED, {"unreachable": "White's piece on h8 cannot"}),
        (SAMPLE.replace("KPRp", "KPR1"), {"missing-piece": "Black is missing 1 pawn"}),
        (
            SAMPLE.replace("Pp6", "1p6"),
            {"missing-piece": "White is missing 1 pawn", "unreachable": "White must have passed"},
        ),
        (
            SAMPLE.replace("q", "1"),
            {"missing-piece": "Black is missing 1 queen", "unreachable": "may not keep the queen"},
        ),
    ],
)
def test_doubts(run, fen, expected):
    status = int(fen == STRANDED)
    (row,) = rows(run("score", "--json", "--fen", fen, status=status).stdout)
    assert [doubt["code"] for doubt in row["doubts"]] == list(expected)
    text, table = (run("score", *form, "--fen", fen, status=status) for form in ([], ["--csv"]))
    for doubt in row["doubts"]:
        assert expected[doubt["code"]] in doubt["message"]
        line = f"doubt[{doubt['code']}]: {doubt['message']}\n"
        assert line in text.stdout
        assert line in table.stderr
    assert "doubt" not in table.stdout


def test_a_doubt_leaves_the_score_and_follows_what_if(run):
    (row,) = rows(run("score", "--json", "--what-if", "Komi=2", "--fen", FROM_RANK_1).stdout)
    assert row["scores"] == [21, 24]
    assert row["doubts"][0]["message"].endswith("31-37.")


def diagram(fen, *, numbered=False):
    ranks = re.sub("[1-8]", lambda run: "." * int(run[0]), fen).split("/")
    return "".join(f"{8 - at} {rank}\n" if numbered else f"{rank}\n" for at, rank in enumerate(ranks))


@pytest.mark.parametrize("form", [(), ("--what-if", "Komi=0"), ("--svg", "-"), ("--html", "-")])
def test_a_diagram_that_looks_turned_has_no_winner(run, save, form):
    result = run("score", *form, save(diagram(FROM_RANK_1)), status=1)
    assert "There is no result. The score is 21-22 as typed, but 31-35" in result.stdout
    assert "Black wins" not in result.stdout
    assert '"0-1"' not in result.stdout


@pytest.mark.parametrize(("is_oriented", "winners"), [(True, (1,)), (False, ())])
def test_a_board_is_scored_without_the_command_line(is_oriented, winners):
    scored = score_board(Territorial({}, 2), read_fen(FROM_RANK_1), is_oriented=is_oriented)
    assert (scored.scores, scored.turned_scores, scored.winners) == ((21, 22), (31, 35), winners)
    assert [doubt.code for doubt in scored.doubts] == ["turned"]


def test_a_turned_diagram_as_data(run, save):
    path = save(diagram(FROM_RANK_1))
    (row,) = rows(run("score", "--json", "--what-if", "Komi=2", path, status=1).stdout)
    assert (row["result"], row["scores"], row["squares"]) == ("*", None, None)
    assert row["possible_scores"] == {"as_typed": [21, 24], "turned": [31, 37]}
    table = run("score", "--csv", path, status=1)
    (row,) = csv.DictReader(table.stdout.splitlines())
    assert (row["result"], row["score1"], row["score2"]) == ("*", "", "")
    assert "21-22 as typed, but 31-35" in table.stderr
    assert run("score", "--prove", path, status=1).stdout == ""


def test_both_ways_to_state_the_orientation_work(run, save):
    advice = run("score", save(diagram(FROM_RANK_1)), status=1).stderr
    assert "number its rows" in advice
    assert "Black wins: 0-1. The score is 21-22." in run("score", save(diagram(FROM_RANK_1, numbered=True))).stdout
    assert scores(run, "--fen", advice.split()[-1]) == scores(run, save(diagram(SAMPLE))) == [[31, 35]]


def test_a_final_board_that_cannot_arise_has_no_winner(run):
    assert "wins" not in run("score", "--fen", STRANDED, status=1).stdout
    (row,) = rows(run("score", "--json", "--what-if", "Komi=2", "--fen", STRANDED, status=1).stdout)
    assert row["result"] == "*"


def test_the_page_says_what_was_left_out(run, save):
    games = save('[White "Mira"]\nK@e1 *\n\n[White "Pia"]\nK@e1 K@e1 *\n\n[Game "Ludo"]\n*\n', "club.kifu")
    boards = save("8/8/8/8/8/8/8/R7\n8/8/8/8/8/8/8\n", "boards.txt")
    page = run("score", "--html", "-", games, boards, status=1).stdout
    assert page.count("left out of the scoring") == 4
    for words in ("Pia", "line 5, column 6 of club.kifu", "Ludo", "line 2, column 1 of boards.txt", "no king"):
        assert words in page


def test_a_record_has_no_doubts(run, save):
    paths = save(f'[FEN "{STRANDED}"] *'), SAMPLES / "igel.kifu"
    assert [row["doubts"] for row in rows(run("score", "--json", *paths).stdout)] == [[], []]


@pytest.mark.parametrize("form", [(), ("--json",)])
def test_a_proof_is_a_valid_record_of_the_position(run, save, form):
    rules = "--set", "QueenRule=both"
    boards = save(f"{SAMPLE}\n{SAMPLE.translate(str.maketrans('RBNPrbnp', 'XXXXxxxx'))}\n{FEN}\n", "boards.txt")
    proofs = save(run("score", "--prove", *form, *rules, boards).stdout)
    run("validate", "--strict", proofs)
    found, expected = (rows(run("score", "--json", *arguments).stdout) for arguments in ([proofs], [*rules, boards]))
    assert [(row["squares"], row["options"]) for row in found] == [(row["squares"], row["options"]) for row in expected]
    assert not any("FEN" in row["tags"] for row in found)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (("--fen", STRANDED), 1, "No legal game leads to this board"),
        (("--fen", SAMPLE, "--nodes", 5), 3, "search ran out of its 5 nodes"),
        ((SAMPLES / "igel.kifu",), 1, "cannot be proved"),
        (("--fen", SAMPLE, "--csv"), 2, "cannot be used together"),
    ],
)
def test_no_proof(run, arguments, status, words):
    result = run("score", "--prove", *arguments, status=status)
    assert (result.stdout, words in result.stderr) == ("", True)
