"""Games through the server's JSON routes, without a browser."""

import errno
import json
import os
import random
import signal
import subprocess
import sys
import time
import urllib.request

import pytest

from kifu.cli.server.app import close_app, create_app
from kifu.cli.session.game_file import GameFile

RACE = '[Game "Urigel"] [Player1 "Aiko"] [Player2 "Ben"] [Dice "manual"]\na1 a2 a3 a4 a5 a1 a2 a3\n{} *\n'


class Tab:
    """One view of a game, as a browser tab has it."""

    def __init__(self, client, name):
        self.client, self.name, self.path = client, name, f"/api/games/{name}"
        self.state = client.get(self.path).json

    @classmethod
    def new(cls, client, game="Territorial", players=({"name": "Aiko"}, {"name": "Ben"}), **more):
        return cls(client, client.post("/api/games", json={"game": game, "players": players, **more}).json["name"])

    def send(self, step, **attempt):
        response = self.client.post(
            f"{self.path}/{step}", json={"revision": self.state["revision"], "attempt": attempt}
        )
        assert response.status_code == 200, response.text
        self.state = response.json
        return self.state

    def wait_for_engine(self):
        while self.state["thinking"]:
            time.sleep(0.002)
            self.state = self.client.post(f"{self.path}/advance", json={}).json
        assert not self.state["failure"]

    @property
    def news(self):
        return [text for entry in self.state["log"] if entry["new"] for text in (entry["text"], *entry["effects"])]


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("ChessNim", {}),
        ("CheGo", {"Pieces": "QRN"}),
        ("Igel", {"HedgehogsHome": "1", "Rules": "Turbo", "Lanes": "3", "Pits": "none"}),
        ("Urigel", {"HedgehogsHome": "1", "MaxBid": "5", "Lanes": "3", "Pits": "none"}),
    ],
)
def test_a_whole_game_against_the_engine_is_a_valid_record(client, folder, run, game, options):
    tab, rng = Tab.new(client, game, [{"level": 1}, {"name": "Aiko"}], options=options), random.Random(1)
    while tab.wait_for_engine() or not tab.state["over"]:
        if tab.state["roll"]:
            tab.send("roll")
        else:
            tab.send("play", text=rng.choice(tab.state["position"]["actions"])["text"])
        assert not tab.state["refusal"]
    run("validate", "--strict", folder / tab.name)
    assert '"search:level=1"' in (folder / tab.name).read_text()
    assert "Level 1 engine v Aiko" in client.get("/").text


@pytest.mark.parametrize(("game", "cards"), [("Territorial", 0), ("CheGo", 0), ("Igel", 0), ("Urigel", 20)])
def test_every_tap_is_played_or_explained(client, game, cards):
    """Goes through a game's opening, and tries a wrong tap in each position."""
    tab, rng = Tab.new(client, game, manual_dice=True), random.Random(2)
    for _ in range(16 + cards):
        position, revision = tab.state["position"], tab.state["revision"]
        origin, target = (rng.choice(position["board"]["squares"])["name"] for _ in range(2))
        attempt = rng.choice([{"piece": "K", "to": target}, {"from": origin, "to": target}, {"to": target}])
        state = tab.send("play", **attempt)
        assert (state["revision"] == revision) == bool(state["refusal"])
        assert "{" not in (state["refusal"] or "")
        tab.send("play", text=rng.choice(state["position"]["actions"])["text"])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"options": {"Komi": "much"}}, "Komi"),
        ({"players": [{"name": "random"}, {}]}, '"random" cannot be a player\'s name.'),
        ({"players": [{"name": "a\x1b[2J"}, {}]}, "cannot be a player's name."),
    ],
)
def test_a_bad_option_or_name_is_explained(client, folder, changes, message):
    response = client.post("/api/games", json={"game": "Territorial", "players": [{}, {}], **changes})
    assert message in response.json["error"]
    assert not os.listdir(folder)


def test_a_step_from_an_outdated_tab_changes_nothing(client, folder):
    first = Tab.new(client)
    second = Tab(client, first.name)
    first.send("play", text="K@e1")
    assert "changed in the meantime" in second.send("play", text="K@e8")["refusal"]
    assert "K@e8" not in (folder / first.name).read_text()
    assert second.state["revision"] == first.state["revision"]


def test_a_file_that_changed_is_followed_and_not_replaced(client, folder):
    tab = Tab.new(client)
    edited = '[Game "Territorial"] K@a1 {typed by hand} *\n'
    (folder / tab.name).write_text(edited)
    assert "changed in the meantime" in tab.send("play", text="K@e1")["refusal"]
    assert (folder / tab.name).read_text() == edited
    assert not tab.send("play", text="K@h8")["refusal"]
    assert "typed by hand" in (folder / tab.name).read_text()


def test_a_change_just_before_the_save_is_not_replaced(app, client, folder):
    tab = Tab.new(client)
    game = app.extensions["kifu"].games.open(tab.name)
    (folder / tab.name).write_text("K@a1 *\n")
    assert game.step(game.revision, lambda session: session.play_text("K@e1")).save_failure
    assert (folder / tab.name).read_text() == "K@a1 *\n"


def test_another_kifu_can_take_the_file_and_is_not_overwritten(client, folder):
    tab = Tab.new(client)
    with GameFile(str(folder / tab.name)):
        assert "Another kifu" in tab.send("play", text="K@e1")["failure"]
    assert "K@e1" not in (folder / tab.name).read_text()


def test_a_failed_save_is_shown_until_it_is_tried_again(client, folder, monkeypatch):
    def fail(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    tab = Tab.new(client)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail)
        tab.send("play", text="K@e1")
    assert "No space left" in client.get(tab.path).json["failure"]
    assert not tab.send("save")["failure"]
    assert "K@e1" in (folder / tab.name).read_text()


def test_real_dice_and_the_story_survive_a_restart(client, folder):
    tab = Tab.new(client, "Urigel", manual_dice=True)
    for action in ["a1", "a2", "a3", "a4", "a1", "a2", "a3", "6:", "auction=Turbo", "bid=3", "pass"]:
        assert not tab.send("play", text=action)["refusal"]
    restarted = create_app(folder)
    state = restarted.test_client().get(f"{tab.path}?token={restarted.extensions['kifu'].access.host_secret}").json
    close_app(restarted)
    assert (state["position"], state["log"], state["roll"]) == (tab.state["position"], tab.state["log"], False)


def test_payments_are_announced_and_listed(client, folder):
    (folder / "club.kifu").write_text(RACE.format("6: auction=Turbo bid=3 pass 16: auction=Turbo reserve=2"))
    tab = Tab(client, "club.kifu")
    tab.send("play", text="bid=2")
    assert tab.news[1:] == ["Aiko buys Turbo from Ben for 2 chips.", "Aiko now has 2 chips.", "Ben now has 1 chip."]
    assert tab.state["sales"] == [["Ben", "Turbo", "Bank", 3], ["Aiko", "Turbo", "Ben", 2]]
    (card,) = tab.state["position"]["seats"][0]["cards"]
    assert card["name"] == "Turbo"
    assert "dice" in card["description"]
    assert tab.send("undo")["sales"] == [["Ben", "Turbo", "Bank", 3]]
    assert tab.news == ["Ben sets a reserve of 2."]


def test_the_list_explains_files_that_cannot_be_played(client, folder):
    (folder / "two.kifu").write_text("K@e1 *\n\nK@e8 *\n")
    (folder / "wrong.kifu").write_text("K@e4 *\n")
    (folder / "empty.kifu").write_text("")
    page = client.get("/").text
    assert all(text in page for text in ("holds several games", "has an error", "holds no game"))
    assert {client.get(f"/game/{name}").status_code for name in os.listdir(folder)} == {409}


def test_the_command_prints_its_link_and_a_killed_server_loses_nothing(folder):
    command = [sys.executable, "-m", "kifu.cli.main", "serve", str(folder), "--port", "0", "--no-browser"]
    (folder / "club.kifu").write_text(RACE.format(""))
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as process:
        try:
            address, secret = process.stdout.readline().strip().split("/?token=")
            assert address.startswith("http://127.0.0.1:")
            with direct.open(f"{address}/api/games/club.kifu?token={secret}") as response:
                step = {"revision": json.load(response)["revision"], "attempt": {"text": "6:"}}
            headers = {"Content-Type": "application/json", "Authorization": f"token {secret}"}
            path = f"{address}/api/games/club.kifu/play"
            direct.open(urllib.request.Request(path, json.dumps(step).encode(), headers)).close()
        finally:
            os.killpg(process.pid, signal.SIGKILL)
    assert "6:" in (folder / "club.kifu").read_text()


def test_a_port_that_is_taken_is_explained(server, folder, run):
    port = server.url.rpartition(":")[2]
    assert "Try --port 0." in run("serve", folder, "--port", port, "--no-browser", status=2).stderr


def test_the_pie_rule_can_be_chosen_and_a_person_can_swap(client, folder, run):
    assert 'data-option="Pie"' in client.get("/new/Territorial").text
    tab = Tab.new(client, players=({"level": 0}, {"name": "Ben"}), options={"Pie": "on"})
    tab.wait_for_engine()
    tab.send("play", text="swap")
    tab.wait_for_engine()
    position = tab.state["position"]
    assert (position["seat"], position["seats"][1]["facts"][-1]) == (1, "plays White")
    assert sum("king (Ben)" in square["label"] for square in position["board"]["squares"]) == 1
    assert client.get(f"/game/{tab.name}").status_code == 200
    run("validate", "--strict", folder / tab.name)
