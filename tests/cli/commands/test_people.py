"""One person is one player, and one game is one sheet, in every command alike."""

import random
import string

import pytest

import kifu
from kifu.notation.player_names import find_similar_names
from tests.support.helpers import rows

SPELLINGS = ["mira voss", "MiraVoss", "Mira\u00a0Voss", "Mira  Voss", "Mi\u200bra Voss", "Ｍｉｒａ\u3000Ｖｏｓｓ"]


def sheet(white, black, result="1-0", moves="", **more):
    tags = {"White": white, "Black": black, **more}
    return "".join(f'[{name} "{value}"] ' for name, value in tags.items()) + f"{moves} {result}\n"


def points(done):
    return {row["player"]: row["points"] for row in rows(done.stdout)}


def tagged(done, name):
    return [record.tags.get(name) for record in kifu.parse(done.stdout)]


def seated(done):
    return sorted(filter(None, tagged(done, "White") + tagged(done, "Black")))


@pytest.mark.parametrize("other", SPELLINGS)
def test_one_person_in_two_spellings(run, save, other):
    path = save(
        sheet(other, "Olek", Round=1) + sheet("Mira Voss", "Olek", Round=2) + sheet("Mira Voss", "Olek", Round=3)
    )
    standings, pair = run("standings", "--json", path), run("pair", "--swiss", path)
    by_player, by_tag = run("filter", "--player", other, path), run("filter", "--tag", "White=Mira Voss", path)
    assert points(standings) == {"Mira Voss": 3, "Olek": 0}
    assert seated(pair) == ["Mira Voss", "Olek"]
    assert tagged(by_player, "Round") == tagged(by_tag, "Round") == ["1", "2", "3"]
    for done in (standings, pair, by_player, by_tag):
        assert f'"{other}" and "Mira Voss" are one player' in done.stderr


@pytest.mark.parametrize("order", [list, reversed])
def test_two_spellings_at_one_table_are_two_people(run, save, order):
    path = save("".join(order([sheet("mira", "Olek", Round=1), sheet("Mira", "Olek", Round=2), sheet("Mira", "mira")])))
    done = run("standings", "--json", path)
    assert (points(done), "kept apart" in done.stderr) == ({"Mira": 2, "mira": 1, "Olek": 0}, True)
    assert seated(run("pair", "Mira", "mira", "--swiss", path)) == ["Mira", "mira"]
    assert set(tagged(run("filter", "--player", "Mira", path), "Round")) == {"2", None}
    assert tagged(run("filter", "--tag", "white=mira", path), "Round") == ["1"]


def test_a_blank_sheet_is_a_table_too(run, save):
    path = save(sheet("mira", "Olek") + sheet("Mira", "Olek") + sheet("Mira", "mira", "*"))
    assert points(run("standings", "--json", path)) == {"Mira": 1, "mira": 1, "Olek": 0}


def test_bots_keep_their_names(run, save):
    path = save(sheet("New", "engine", Run="a", Round=1.1) + sheet("new", "engines", Run="b", Round=2.1))
    done = run("standings", "--json", path)
    assert (points(done), done.stderr) == ({"New": 1, "new": 1, "engine": 0, "engines": 0}, "")
    assert tagged(run("filter", "--player", "new", path), "Run") == ["b"]
    assert tagged(run("filter", "--player", "NEW", path), "Run") == ["a", "b"]
    assert seated(run("pair", "New", "new", "--swiss", path)) == ["New", "new"]


def test_a_listed_player_keeps_the_results_of_another_spelling(run, save):
    path = save(sheet("mira", "Olek", Round=1) + sheet("Pia", "Quin", Round=1))
    done = run("pair", "Olek", "Quin", "Pia", "--players", save("Mira\n", "list.txt"), "--swiss", path)
    assert {tagged(done, "White")[0], tagged(done, "Black")[0]} == {"Mira", "Pia"}
    assert "no results so far" not in done.stderr


def test_one_person_is_not_listed_twice(run, save):
    done = run("pair", "Mira", "Olek", "--players", save("mira\n"), status=2)
    assert 'Mira is listed twice, the second time as "mira"' in done.stderr


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("髙木 花", "高木花"),
        ("渡邊 翔", "渡辺 翔"),
        ("Zoë", "Zoe"),
        ("Jürgen", "Juergen"),
        ("Mira Voss", "Voss, Mira"),
        ("山川 太郎", "太郎山川"),
        ("Mira Voss", "Mira Vos"),
        ("Mira Voss", "Mira Foss"),
        ("Mira Voss", "Mria Voss"),
    ],
)
def test_near_names_are_pointed_out_and_not_merged(run, save, one, other):
    path = save(sheet(one, "Olek", Round=1) + sheet(other, "Olek", Round=2))
    standings, found = run("standings", "--json", path), run("filter", "--player", one, path)
    assert (points(standings), tagged(found, "Round")) == ({one: 1, other: 1, "Olek": 0}, ["1"])
    for done in (standings, found, run("pair", one, other)):
        assert f'"{one}" and "{other}" look alike' in done.stderr
    assert run("standings", save(sheet(one, other))).stderr == ""


def test_labels_and_short_names_are_not_near():
    labels = ["P1", "P2", "P10", "P1-2", "P12", "Player 1", "Player 2", "Player", "Player A", "Player B"]
    short = ["Mira", "Mina", "Jan", "Jon", "山川 太郎", "山川 次郎", "김민수", "김민서"]
    assert find_similar_names(labels + short) == []


def test_one_typo_is_found_among_five_thousand_names():
    rng = random.Random(1)
    names = ["".join(rng.choices(string.ascii_lowercase, k=12)) for _ in range(5000)]
    assert find_similar_names([*names, names[0][1:]]) == [(names[0], names[0][1:])]


def test_bare_results_in_one_file_are_a_match(run, save):
    assert run("standings", save(sheet("A", "B") * 3)).stderr == ""
