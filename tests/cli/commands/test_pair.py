import pytest

import kifu
from tests.core.events.meetings import meetings
from tests.support.helpers import random_text

NINE = list("ABCDEFGHI")


def tables(text):
    sheets = [record.tags for record in kifu.parse(text) if kifu.check(record).findings == []]
    return [[name for tag, name in tags.items() if tag.startswith(("Player", "White", "Black"))] for tags in sheets]


def test_nine_at_tables_of_three_all_meet_once(run):
    result = run("pair", *NINE, "--game", "Urigel", "--set", "Seats=3", "--rounds", 4)
    assert list(meetings([tables(result.stdout)]).values()) == [1] * 36
    assert "meet once" in result.stderr


def test_a_swiss_round_waits_for_every_result(run, save):
    first = run("pair", *NINE, "--swiss", save("", "club/1.kifu"), "--game", "CheGo", "--event", "Cup").stdout
    save(first, "club/1.kifu")
    assert (
        "club/1.kifu:1: error: The game between A and E has no result yet"
        in run("pair", "--swiss", "club", status=1).stderr
    )
    save(first.replace('[Result "*"]', '[Result "1-0"]'), "club/1.kifu")
    second = run("pair", "--swiss", "club", "--swiss", "club/1.kifu").stdout
    assert '[Game "CheGo"]\n[Event "Cup"]\n[Round "2"]' in second
    assert set(tables(second)[0]) <= {table[0] for table in tables(first)}
    assert "Did you mean" not in run("pair", "A", "B", "Zoe", "--swiss", "club").stderr


def race(number, *names, **more):
    tags = {"Game": "Igel", "Round": number} | {f"Player{seat}": name for seat, name in enumerate(names, 1)} | more
    return "".join(f'[{tag} "{value}"]\n' for tag, value in tags.items()) + "\n1-0-0\n\n"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], ["Igel", "4", None, "C"]),
        (["--game", "Igel"], ["Igel", "4", None, "C"]),
        (["--set", "Columns=7"], ["Igel", "4", "7", "C"]),
        (["--game", "Igel", "--set", "Lanes=5"], ["Igel", "5", None, "C"]),
        (["--game", "ChessNim"], ["ChessNim", None, None, None]),
    ],
)
def test_a_swiss_keeps_the_rules_that_are_not_changed(run, save, options, expected):
    path = save(race(2, "A", "B", "C", Lanes=4) + race(1, "C", "A", "B", Lanes=3))
    tags = next(iter(kifu.parse(run("pair", "--swiss", path, *options).stdout))).tags
    assert [tags.get("Game"), tags.get("Lanes"), tags.get("Columns"), "C" if "Player3" in tags else None] == expected


def test_a_new_option_does_not_spoil_a_game_that_was_played_without_it(run, save):
    path = save(random_text(tags={"White": "A", "Black": "B", "Round": "1"}))
    assert '[Komi "30"]' in run("pair", "--swiss", path, "--set", "Komi=30").stdout


def test_the_encoding_is_for_the_players_and_the_results(run, save):
    players = save("Иван\nПётр\n".encode("cp1251"), "players.txt")
    results = save('[White "Иван"] [Black "Пётр"] [Round "1"] 1-0'.encode("cp1251"))
    done = run("pair", "--players", players, "--swiss", results, "--encoding", "cp1251")
    assert tables(done.stdout) == [["Пётр", "Иван"]]
    assert done.stderr.splitlines()[1:] == ["Round 2 has 1 sheet."]
    assert "Пётр and Иван play a rematch" in done.stderr


def test_a_list_of_names_is_read_and_checked(run, save):
    assert tables(run("pair", "--players", save("# club\r\n愛子\r\n\r\n表\r\n".encode("cp932"))).stdout) == [
        ["愛子", "表"]
    ]
    assert "listed twice" in run("pair", "A", "A", status=2).stderr
    assert "at least two" in run("pair", "A", status=2).stderr


@pytest.mark.parametrize("names", [["Aiko,", "Ben,", "Voss, Mira"], ["Aiko、", "Ben", ",", "Voss, Mira"]])
def test_commas_between_names_are_no_part_of_them(run, names):
    assert run("pair", *names).stdout == run("pair", "Aiko", "Ben", "Voss, Mira").stdout


@pytest.mark.parametrize("names", ["青木　加藤　佐藤", "青木、加藤、佐藤", "Aiko,Ben,Chie"])
def test_names_that_the_shell_did_not_split_are_explained(run, save, names):
    assert "is read as one name" in run("pair", names, status=2).stderr
    assert names in run("pair", names, "--players", save("Dai\nEmi\n", "more.txt")).stdout


def test_a_missing_event_says_how_to_start_one(run):
    assert "To start an event" in run("pair", "Aiko", "Ben", "--swiss", "cup.xlsx", status=2).stderr
