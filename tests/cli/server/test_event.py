"""The event's page, through Flask's test client. The command line must read the same from the same files."""

import html
import json
import re

import openpyxl
import pytest
from click.testing import CliRunner

from kifu.cli.main import kifu as kifu_command

NAMES = ["Aiko", "Ben", "千恵", "Voss, Mira", "<b>Eve</b>"]
CASUAL = '[White "Aiko"]\n[Black "Stranger"]\n[Result "0-1"]\n\n0-1\n'


def kifu(*arguments):
    result = CliRunner().invoke(kifu_command, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    return result.stdout


def command_line_standings(*paths):
    return [(row["player"], row["points"]) for row in map(json.loads, kifu("standings", "--json", *paths).splitlines())]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


class Tab:
    """A browser tab, which knows only what it was last shown."""

    def __init__(self, client, query=""):
        self.client, self.query = client, query
        self.load()

    def load(self):
        response = self.client.get(f"/event{self.query}")
        assert response.status_code == 200
        self.html, self.text = response.text, html.unescape(response.text)
        self.games = self.find(r'data-place="(.*?)" data-state="(.*?)">\s*<b[^>]*>\d*</b>\s*<div')
        self.event, self.revision = next(iter(self.find('data-event="(.*?)" data-revision="(.*?)"')), ("", ""))

    def find(self, pattern):
        return [tuple(map(html.unescape, groups)) for groups in re.findall(pattern, self.html)]

    def standings(self):
        rows = self.find('<td class="name"><span>(.*?)</span>.*?class="points">(.*?)<')
        return [(name, float(points)) for name, points in rows]

    def post(self, path, **body):
        return self.client.post(f"/api/event/{path}", json={"event": self.event, "revision": self.revision, **body})

    def enter(self, index, **change):
        return self.post("result", place=self.games[index][0], state=self.games[index][1], **change)

    def play(self, *choices):
        for index, choice in enumerate(choices):
            self.check(self.enter(index, choice=choice), reloads=False)
        self.load()

    def pair(self, system="swiss", **body):
        return self.post("pair", **{"system": system, "save": True, **body})

    def start(self, names=NAMES, **body):
        body = {"title": "Cup", "system": "swiss", "game": "Territorial", "save": True, **body}
        return self.post("start", names="\n".join(names), **body)

    def check(self, response, reloads=True):
        assert response.status_code == 200, response.json
        if reloads:
            self.load()
        return response.json


def open_event(client, folder, file="round1.csv", names=("Aiko", "Ben", "Chie", "Dai")):
    kifu("pair", *names, "--swiss", folder, "--out", folder / file)
    return Tab(client)


@pytest.mark.parametrize("suffix", ["csv", "kifu"])
def test_a_whole_event_gives_the_standings_of_the_command_line(client, folder, suffix):
    tab = open_event(client, folder, f"round1.{suffix}", NAMES)
    tab.play(1, 2)
    tab.play(0)
    tab.check(tab.pair(join=["=Jun", "Kei"], withdraw=["Ben"], bye=["千恵"], absent=["Kei"]))
    tab.play(1, 3)
    assert tab.standings() == command_line_standings(folder)
    assert {("Kei", 0), ("千恵", 0.5), ("Aiko", 2)} <= set(tab.standings())
    assert "<b>Eve" not in tab.html
    tab.check(tab.pair("knockout", names="Aiko\nVoss, Mira\n千恵\nKei", third_place=True))
    tab.play(0, 2)
    assert "Who goes on?" in tab.text
    tab.check(tab.enter(1, tag="Advances", seats=[0]))
    assert "Voss, Mira" in " ".join(tab.check(tab.pair("knockout"))["summary"])
    tab.play(2, 0)
    tab.check(tab.pair("knockout"))
    assert "Final, replay" in tab.text
    tab.check(tab.enter(1, choice=0))
    assert "has won the knockout." in tab.text
    assert tab.standings() == command_line_standings(folder)
    assert sorted(contents(folder)) == [f"round{number}.{suffix}" for number in range(1, 6)]


def test_the_page_pairs_as_the_command_line_does(client, folder):
    tab = open_event(client, folder, names=NAMES)
    tab.play(0, 1)
    expected = kifu("pair", "--swiss", folder, "--join", "Jun", "--csv")
    tab.check(tab.pair(join=["Jun"], save=False))
    assert list(contents(folder)) == ["round1.csv"]
    tab.check(tab.pair(join=["Jun"]))
    assert (folder / "round2.csv").read_text("utf-8-sig") == expected


@pytest.mark.parametrize(("system", "games"), [("swiss", 2), ("round-robin", 2), ("knockout", 1)])
def test_an_event_starts_from_typed_names_and_replaces_nothing(client, folder, system, games):
    tab = Tab(client)
    assert "listed twice" in tab.start(["Aiko", "Ben", "Aiko"], system=system).json["error"]
    tab.check(tab.start(title="../Club: Cup", system=system))
    assert len(tab.games) == games
    before = contents(folder)
    assert list(before) == ["Club-Cup.xlsx"]
    assert tab.start(title="Club Cup").json["error"] == "Club-Cup.xlsx exists already. Give the event another name."
    assert contents(folder) == before


def test_other_files_are_not_taken_for_the_event(client, folder):
    tab = open_event(client, folder)
    tab.play(0, 0)
    expected = command_line_standings(folder)
    for name in ("table.csv", "table.xlsx"):
        kifu("standings", folder / "round1.csv", "--out", folder / name)
    (folder / "game-1.kifu").write_text(CASUAL)
    (folder / "game-2.kifu").write_text("1. K@z9 nonsense")
    (folder / "bots.kifu").write_text('[Round "1.1"]\n[Run "abc"]\n' + CASUAL)
    (folder / "round2.csv").write_text("Name,Rating\nAiko,1500\nBen,1400\n")
    (folder / "old").mkdir()
    (folder / "old" / "round1.kifu").write_text(CASUAL)
    page = Tab(client)
    assert page.standings() == expected
    assert 'class="notice' not in page.html
    assert "The games in bots.kifu, game-1.kifu, game-2.kifu and old/ are not counted here." in page.text
    tab.check(tab.pair())
    assert (folder / "round2.csv").read_text().startswith("Name,Rating")
    assert tab.games[0][0] == "round3.csv:2"


def test_games_without_a_round_count_on_request_as_on_the_command_line(client, folder):
    (folder / "casual.kifu").write_text(CASUAL)
    assert "with or without a Round" in Tab(client).text
    assert Tab(client, "?event=games").standings() == [("Stranger", 1), ("Aiko", 0)]
    (folder / "round1.csv").write_text("Round,White,Black,Result\n1,Aiko,Ben,Aiko\n")
    page = Tab(client)
    assert page.standings() == [("Aiko", 1), ("Ben", 0)]
    (query,) = re.findall('href="/event([^"]*)">Count the games', page.html)
    page = Tab(client, query)
    assert page.standings() == command_line_standings(folder)
    assert "not counted" not in page.text
    page.check(page.pair())
    assert "Stranger" in (folder / "round2.csv").read_text()


def test_a_sheet_that_stops_the_command_line_is_named_on_the_page(client, folder):
    open_event(client, folder)
    (folder / "round2.csv").write_text("Aiko,Ben\n")
    assert "round2.csv is not counted" in Tab(client).text


def test_who_sits_out_the_last_round_of_a_round_robin_has_not_left(client):
    tab = Tab(client)
    tab.check(tab.start(["Aiko", "Ben", "Chie"], system="round-robin"))
    assert "Has left" not in tab.text


def test_a_swiss_round_is_shown_before_it_is_saved(client):
    summary = Tab(client).start(["Aiko", "Ben", "Chie"], save=False).json["summary"]
    assert summary[-2:] == ["1. Aiko v Ben", "Chie has a bye."]


def test_too_many_players_are_refused(client, folder):
    response = Tab(client).start([f"Player {number}" for number in range(101)], system="round-robin")
    assert ("up to 100 players" in response.json["error"], contents(folder)) == (True, {})


def test_the_organiser_chooses_between_workbooks(client):
    tab = Tab(client)
    tab.check(tab.start(title="A"))
    tab.check(tab.start(["Xia", "Yui"], title="B"))
    assert "Choose an event" in tab.text
    assert [place for place, _state in Tab(client, "?event=B.xlsx").games] == ["B.xlsx[Round 1]:2"]


def test_refusals_are_sentences_and_change_nothing(client, folder):
    tab = open_event(client, folder, "cup.xlsx")
    other = Tab(client)
    tab.play(0)
    before = contents(folder)
    assert "cup.xlsx[Round 1]:3: The game between" in tab.pair().json["error"]
    assert "no longer the game that was shown" in other.enter(0, choice=1).json["error"]
    (folder / "~$cup.xlsx").write_text("lock")
    for response in (tab.enter(1, choice=0), tab.pair()):
        assert response.json["error"].startswith("cup.xlsx is left as it is, because it is open in Excel.")
    (folder / "~$cup.xlsx").unlink()
    assert [tab.enter(1, **change).status_code for change in ({"choice": 6}, {"tag": "White", "seats": []})] == [
        400
    ] * 2
    assert contents(folder) == before
    tab.play(0, 0)
    other.load()
    tab.check(tab.pair())
    assert openpyxl.load_workbook(folder / "cup.xlsx").sheetnames == ["Round 1", "Round 2"]
    before = contents(folder)
    assert "changed in the meantime" in other.pair().json["error"]
    assert contents(folder) == before


def test_a_rematch_is_noted_and_an_unreadable_result_stops_the_pairing(client, folder):
    tab = open_event(client, folder, names=["Aiko", "Ben"])
    tab.play(0)
    assert "play a rematch" in tab.check(tab.pair(save=False))["notes"][0]
    (folder / "round1.csv").write_text("Round,White,Black,Result\n1,Aiko,Ben,perhaps\n")
    tab.load()
    assert '<p class="notice error">round1.csv:2: ' in tab.text
    assert "perhaps" in tab.pair().json["error"]
    (folder / "round1.csv").write_text("Round,White,Black,Result\n1,Aiko,Ben,Ben\n")
    (folder / "round2.csv").write_text("Left,Right,Outcome\nBen,Aiko,1-0\n")
    tab.load()
    assert "round2.csv is not counted." in tab.pair().json["error"]


@pytest.mark.parametrize("suffix", ["xlsx", "csv", "kifu"])
def test_correcting_a_draw_takes_back_who_goes_on(client, folder, suffix):
    kifu("pair", "Aiko", "Ben", "--knockout", folder, "--out", folder / f"final.{suffix}")
    tab = Tab(client)
    tab.play(2)
    tab.check(tab.enter(0, tag="Advances", seats=[1]))
    assert "Ben has won the knockout." in tab.text
    tab.play(0)
    assert "Aiko has won the knockout." in tab.text
    tab.play(-1)
    assert "1 result is missing." in tab.text


def test_a_race_asks_for_the_finishing_order(client):
    tab = Tab(client)
    tab.check(tab.start([f"Player {letter}" for letter in "ABCDEFGH"], game="Igel", seats=4, system="knockout"))
    tab.play(0, 0)
    assert "Who finished in place 2?" in tab.text
    for index in (0, 1):
        tab.check(tab.enter(index, tag="FinishingOrder", seats=[0, 3]))
    final = tab.check(tab.pair("knockout"))["summary"][0]
    assert re.findall("Player (.)", final) == list("ABGH")


def test_files_outside_the_folder_are_neither_read_nor_written(client, folder):
    outside = folder.parent / "outside.xlsx"
    kifu("pair", "Aiko", "Ben", "--out", outside)
    before = outside.read_bytes()
    for key in ("../outside.xlsx", str(outside)):
        tab = Tab(client, f"?event={key}")
        assert "Aiko" not in tab.text
        assert tab.pair(event=key).status_code == 404
        assert tab.post("result", event=key, place=f"{key}[Round 1]:2", state="", choice=0).status_code == 404
    assert outside.read_bytes() == before
