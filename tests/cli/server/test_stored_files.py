"""What release 0.3.0 saved from the browser still opens there. test_contract.py compares the records themselves."""

import shutil

import openpyxl
import pytest

from tests.cli.server.test_event import Tab, command_line_standings, contents
from tests.support.helpers import ROOT

RELEASED = ROOT / "tests/data/released/0.3.0"


@pytest.mark.parametrize(
    ("pattern", "standings"),
    [
        ("event/*", {"Jun": 0, "Aiko": 3, "Voss, Mira": 4, "千恵": 3, "Emi": 3, "Ben": 2}),
        ("knockout.xlsx", {"中村": 1, "加藤": 2, "青木 愛子": 1, "佐藤": 1, "田中": 1}),
        ("race-knockout.kifu", {"Emi": 1, "Aiko": 1, "Chie": 1, "Gus": 0, "Ben": 0, "Dai": 0, "Finn": 0, "Hana": 0}),
    ],
)
def test_a_stored_event_has_the_same_standings(client, folder, pattern, standings):
    for path in RELEASED.glob(pattern):
        shutil.copy(path, folder)
    tab = Tab(client)
    assert tab.standings() == command_line_standings(folder) == list(standings.items())
    assert f"{next(iter(standings))} has won the knockout." in tab.text


def test_a_japanese_workbook_keeps_its_points_beside_its_exported_standings(client, folder):
    for name in ("japanese.xlsx", "standings.xlsx", "standings.html"):
        shutil.copy(RELEASED / name, folder)
    _headings, *exported = openpyxl.load_workbook(folder / "standings.xlsx").active.values
    assert Tab(client).standings() == command_line_standings(folder) == [(row[1], row[3]) for row in exported]


@pytest.mark.parametrize(
    ("name", "scores"),
    [
        ("browser-game.kifu", {"青木": "30", "Level 1 engine": "50"}),
        ("scored-board.kifu", {"Aiko": "37", "Black": "48.5"}),
    ],
)
def test_a_stored_game_opens_with_its_players_and_scores(client, folder, name, scores):
    shutil.copy(RELEASED / name, folder)
    state = client.get(f"/api/games/{name}").json
    assert (state["over"], {seat["name"]: seat["score"] for seat in state["position"]["seats"]}) == (True, scores)
    assert contents(folder) == {name: (RELEASED / name).read_bytes()}
