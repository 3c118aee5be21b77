"""A whole day in one workbook: four Swiss rounds with a latecomer and a withdrawal, and then a top-four knockout."""

from pathlib import Path

import openpyxl
import pytest

from kifu.cli.events.result_entry import enter_result
from tests.support.helpers import rows
from tests.support.workbooks import save_workbook

# The names are in the order of strength, and the last of them comes late.
DAYS = {
    "en": ("Name", "Aiko Ben Chie Dai Emi Finn Gus Hana Ivo Jun Kai Lea Mio", "draw", "has won the knockout"),
    "ja": ("氏名", "青木 石田 上野 江藤 小川 加藤 木村 久保 小林 佐藤 清水 鈴木 田中", "引き分け", "優勝は"),
}


@pytest.mark.parametrize("language", DAYS)
def test_thirteen_players_finish_a_day_in_one_workbook(run, language):
    heading, names, draw, announcement = DAYS[language]
    names = names.split()
    latecomer, leaver = names[-1], names[1]

    def play_round(*options, results=()):
        """Pairs a round and enters the results. Unless they are given, the stronger player wins."""
        run("--lang", language, "pair", *options, "--out", "cup.xlsx")
        sheet = openpyxl.load_workbook("cup.xlsx").worksheets[-1]
        games = [(number, row[2:4]) for number, row in enumerate(sheet.values, 1) if not row[4]]
        for (number, players), result in zip(games, results or [None] * len(games), strict=True):
            enter_result(f"cup.xlsx[{sheet.title}]", number, result or min(players, key=names.index))
        return [players for _number, players in games]

    def standings():
        return rows(run("--lang", language, "standings", "--json", "cup.xlsx").stdout)

    save_workbook("cup.xlsx", {"Entries": [[heading], *([name] for name in names[:-1])]})
    swiss = "--swiss", "cup.xlsx"
    rounds = [
        play_round(*swiss, "--points", "3,1,0", "--tiebreaks", "direct-encounter,buchholz-cut-1,buchholz,sb"),
        play_round(*swiss, "--join", latecomer),
        play_round(*swiss),
        play_round(*swiss, "--withdraw", leaver),
    ]
    assert len({frozenset(game) for games in rounds for game in games}) == 24
    assert [any(latecomer in game for game in games) for games in rounds[:2]] == [False, True]
    assert not any(leaver in game for game in rounds[3])
    table = standings()
    assert (len(table), table[0]["player"], table[0]["points"]) == (13, names[0], 12)
    first, second, third, fourth = top = [row["player"] for row in table if row["player"] != leaver][:4]

    knockout = "--knockout", "cup.xlsx"
    assert play_round(*knockout, "--top", 4, "--third-place", results=[draw, second]) == [
        (first, fourth),
        (second, third),
    ]
    assert play_round(*knockout, results=[fourth]) == [(fourth, first)]
    assert play_round(*knockout, results=[fourth, third]) == [(fourth, second), (third, first)]
    final = standings()
    assert [(row["rank"], row["player"]) for row in final[:4]] == list(enumerate([fourth, second, third, first], 1))
    assert [row["player"] for row in final[4:]] == [row["player"] for row in table if row["player"] not in top]
    for key in ("points", "buchholz_cut_1"):
        assert {row["player"]: row[key] for row in final} == {row["player"]: row[key] for row in table}
    assert len(openpyxl.load_workbook("cup.xlsx").sheetnames) == 8
    run("--lang", language, "standings", "--html", "wall.html", "cup.xlsx")
    assert announcement in Path("wall.html").read_text(encoding="utf-8")
