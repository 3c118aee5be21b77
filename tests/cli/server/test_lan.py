"""Guests, and the guards of every route. The "network" is a second loopback address."""

import errno
import os
import socket
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest

from kifu.cli.commands import serve
from kifu.cli.server.app import LocalServer
from tests.cli.server.pages import assert_accessible, square, tap

ADDRESS = "127.0.0.2"
NAME, API = "club.kifu", "/api/games/club.kifu"
RACE = '[Game "Urigel"] [Player1 "Aiko"] [Player2 "Ben"] {}\na1 a2 a3 a4 a5 a1 a2 a3\n{} *\n'
FORCED = '[Game "Igel"] [Lanes "3"] [Pits "none"] a1 a2 *\n'  # only a3 is legal
REFUSALS = {
    "To use the board, open the link that kifu serve printed.",
    "To join a game, scan the QR code on the host's screen.",
}
JOIN_ROUTES = {("GET", f"/join/{NAME}"), ("GET", f"{API}/seats"), ("POST", f"{API}/seats")}
SEAT_ROUTES = {("GET", f"/game/{NAME}"), ("GET", API)} | {
    ("POST", f"{API}/{step}") for step in ("play", "roll", "resign", "advance")
}


@pytest.fixture(autouse=True)
def lan(app, folder):
    app.extensions["kifu"].access.lan_addresses = [ADDRESS]
    app.add_url_rule("/added-later/<name>", "added_later", lambda name: "private", methods=["GET", "POST"])
    (folder / NAME).write_text('[White "Aiko"] [Black "Ben"] *\n')
    (folder / "private.kifu").write_text('[White "Chie"] [Black "Dan"] K@e1 *\n')


def invitation_path(host, name=NAME):
    link = urlsplit(host.post(f"/api/games/{name}/invitation", json={}).json["link"])
    assert link.hostname == ADDRESS
    return f"{link.path}?{link.query}"


def join(host, seat=None):
    guest = host.application.test_client()
    assert guest.get(invitation_path(host)).status_code == 200
    if seat is not None:
        assert guest.post(f"{API}/seats", json={"seat": seat}).json["may_play"]
    return guest


def send(client, step, text=""):
    return client.post(f"{API}/{step}", json={"revision": client.get(API).json["revision"], "attempt": {"text": text}})


def every_request(app, name=NAME):
    """Returns each method and path that the application answers, with every choice of an `any` converter."""
    adapter, found = app.url_map.bind("localhost"), set()
    for rule in app.url_map.iter_rules():
        samples = {"name": name, "filename": "style.css", "game_name": "Igel", **(rule.defaults or {})}
        values = {key: samples.get(key, 1) for key in rule.arguments}
        choices = [
            {key: item} for key, converter in rule._converters.items() for item in getattr(converter, "items", ())
        ]
        for method in rule.methods:
            found |= {(method, adapter.build(rule.endpoint, values | choice, method)) for choice in choices or [{}]}
    assert {("POST", f"/api/games/{name}/undo"), ("GET", f"/added-later/{name}")} <= found
    return sorted(found)


def contents(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}


def assert_refused(client, requests, headers=None):
    for method, path in requests:
        response = client.open(path, method=method, json={"seat": 1}, headers=headers)
        assert (response.status_code, response.headers.get("Set-Cookie")) == (403, None), (method, path)
        assert method == "HEAD" or response.text in REFUSALS


@pytest.mark.parametrize("host", ["localhost", ADDRESS])
def test_every_route_needs_a_secret(app, host):
    assert_refused(app.test_client(), every_request(app), {"Host": host})


@pytest.mark.parametrize(
    "headers",
    [{"Host": "other.invalid"}, {"Host": "127.0.0.3"}, {"Origin": "http://other.invalid"}, {"Origin": "null"}],
)
def test_every_route_refuses_a_foreign_host_or_origin(app, client, headers):
    assert_refused(client, every_request(app), headers)
    assert_refused(join(client, 0), sorted(SEAT_ROUTES), headers)
    assert client.get(API, headers={"Host": f"{ADDRESS}:80", "Origin": f"http://{ADDRESS}:80"}).status_code == 200


@pytest.mark.parametrize(("seat", "open_routes"), [(None, JOIN_ROUTES), (0, JOIN_ROUTES | SEAT_ROUTES)])
def test_every_other_route_is_closed_to_a_guest(app, client, folder, seat, open_routes):
    guest, before = join(client, seat), contents(folder)
    open_routes = open_routes | {("GET", "/static/style.css")}
    open_paths = {path for _method, path in open_routes}
    closed = [
        (method, path)
        for method, path in [*every_request(app), *every_request(app, "private.kifu"), ("GET", "/no-such-page")]
        if (method, path) not in open_routes and not (method in ("HEAD", "OPTIONS") and path in open_paths)
    ]
    assert_refused(guest, closed)
    for method, path in open_routes:
        response = guest.open(path, method=method, json={"revision": "old", "seat": 9})
        assert response.status_code == (400 if (method, path) == ("POST", f"{API}/seats") else 200), path
        for private in (app.extensions["kifu"].access.host_secret, str(folder), "private.kifu", "Chie"):
            assert private not in f"{response.headers}{response.text}", path
        response.close()
    assert contents(folder) == before


@pytest.mark.parametrize(
    "record",
    [
        '[White "Aiko"] [Black "random"] K@e1 *\n',  # a bot is to move
        FORCED,
    ],
)
def test_no_get_changes_a_saved_game(app, client, folder, record):
    (folder / NAME).write_text(record)
    before = contents(folder)
    for method, path in every_request(app):
        if method == "GET":
            with client.get(path) as response:
                assert response.status_code in (200, 404), path
    state = client.get(API).json
    assert (state["thinking"], state["job"], contents(folder)) == (True, None, before)
    send(client, "advance")
    if job := app.extensions["kifu"].games.open(NAME).job:
        assert job.finished.wait(30)
    assert contents(folder) != before


def test_no_get_starts_a_bot_in_a_running_game(app, client, folder):
    (folder / NAME).write_text('[White "Aiko"] [Black "random"] *\n')
    games = app.extensions["kifu"].games
    games.pause = 3600  # so that the person's own step does not start the reply
    assert send(client, "play", "K@e1").json["thinking"]
    game = games.open(NAME)
    game._pause = 0
    assert (client.get(API).json["thinking"], game.job) == (True, None)
    revision = game.revision
    send(client, "advance")
    assert not (job := game.job) or job.finished.wait(30)
    assert game.revision != revision


def test_a_guest_acts_only_for_their_own_seat(client, folder):
    white, black = join(client, 0), join(client, 1)
    assert not black.get(API).json["position"]["actions"]
    assert "not yours" in send(black, "play", "K@e1").json["refusal"]
    assert not send(white, "play", "K@e1").json["refusal"]
    assert "not yours" in send(white, "play", "K@e8").json["refusal"]
    assert black.get(API).json["revision"] == client.get(API).json["revision"]
    send(white, "resign")  # while Black is to move
    assert '[Result "0-1"]' in (folder / NAME).read_text()


def test_a_guest_neither_rolls_nor_bids_for_another(client, folder):
    (folder / NAME).write_text(RACE.format("", ""))
    guests = join(client, 0), join(client, 1)
    assert "not yours" in send(guests[1], "roll").json["refusal"]
    assert not send(guests[0], "roll").json["refusal"]
    (folder / NAME).write_text(RACE.format('[Dice "manual"]', ""))
    for seat, action in [(0, "6:"), (0, "auction=Turbo"), (1, "bid=3"), (0, "pass")]:
        assert "not yours" in send(guests[1 - seat], "play", action).json["refusal"]
        assert not send(guests[seat], "play", action).json["refusal"]


def test_a_refused_roll_does_not_tell_what_would_come_up(client, folder):
    (folder / NAME).write_text(RACE.format("", ""))
    assert not any(character.isdigit() for character in send(join(client, 1), "roll").json["refusal"])


def test_a_guest_takes_one_free_seat_of_a_person(client, folder):
    (folder / NAME).write_text(RACE.partition("\n")[0].format('[Player3 "random"] *\n'))
    first, second = join(client, 0), join(client)
    assert second.get(f"{API}/seats").json["seats"] == [
        {"seat": 0, "name": "Aiko", "taken": True},
        {"seat": 1, "name": "Ben", "taken": False},
    ]
    answer = second.post(f"{API}/seats", json={"seat": 0}).json
    assert (answer["may_play"], answer["refusal"]) == (False, "Somebody else has taken that seat.")
    for guest, seat in [(second, 2), (second, -1), (second, True), (first, 1)]:
        assert guest.post(f"{API}/seats", json={"seat": seat}).status_code == 400


def test_scanning_again_keeps_the_seat_and_another_game_can_be_joined(client):
    guest = join(client, 1)
    guest.get(invitation_path(client))
    assert guest.get(f"{API}/seats").json["may_play"]
    guest.get(invitation_path(client, "private.kifu"))
    assert guest.post("/api/games/private.kifu/seats", json={"seat": 0}).json["may_play"]
    assert guest.get("/game/private.kifu").status_code == 200


def test_a_freed_guest_needs_a_new_invitation(client):
    stays, leaves, old_path = join(client, 0), join(client, 1), invitation_path(client)
    client.post(f"{API}/free-seat", json={"seat": 1})
    assert_refused(leaves, [*JOIN_ROUTES, *SEAT_ROUTES, ("GET", old_path)])
    assert stays.get(API).status_code == join(client, 1).get(API).status_code == 200


def test_errors_tell_a_guest_no_path(client, folder, monkeypatch):
    def fail(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    guest = join(client, 0)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail)
        answers = [send(guest, "play", "K@e1")]
    assert str(folder) in client.get(API).json["failure"]
    for text in ("K@e4 *\n", "", "K@e1 *\n\nK@e8 *\n"):
        (folder / NAME).write_text(text)
        answers += [guest.get(path) for method, path in JOIN_ROUTES | SEAT_ROUTES if method == "GET"]
    for answer in answers:
        assert "screen says why" in answer.text
        assert str(folder) not in answer.text


def test_without_lan_there_is_no_invitation(app, client):
    assert "show-invite" in client.get(f"/game/{NAME}").text
    app.extensions["kifu"].access.lan_addresses = ()
    assert "invite" not in client.get(f"/game/{NAME}").text
    assert client.post(f"{API}/invitation", json={}).status_code == 404
    assert client.get(API, headers={"Host": ADDRESS}).status_code == 403


def test_the_addresses_come_from_running_interfaces_on_local_networks(monkeypatch):
    names = ["127.0.0.1", "10.0.0.5", "192.168.1.20", "169.254.1.1", "1.2.3.4", "fe80::1", "192.168.9.9"]
    interfaces = {
        name: [SimpleNamespace(family=socket.AF_INET6 if ":" in name else socket.AF_INET, address=name)]
        for name in names
    }
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: interfaces)
    monkeypatch.setattr(
        psutil, "net_if_stats", lambda: {name: SimpleNamespace(isup=name != names[-1]) for name in names}
    )
    assert serve.find_lan_addresses() == ["192.168.1.20", "10.0.0.5"]


def test_lan_without_a_network_is_explained(folder, run, monkeypatch):
    monkeypatch.setattr(serve, "find_lan_addresses", list)
    assert "not on a local network" in run("serve", folder, "--lan", "--no-browser", status=2).stderr


@pytest.mark.parametrize("options", [[], ["--lan"]])
def test_only_lan_listens_beyond_the_usual_address_and_warns(folder, run, monkeypatch, second_loopback, options):
    def listeners():
        return {found.laddr for found in psutil.Process().net_connections() if found.status == psutil.CONN_LISTEN}

    earlier, listening = listeners(), set()

    def note_sockets_and_stop(_seconds):
        listening.update(address.ip for address in listeners() - earlier)
        raise SystemExit(0)

    monkeypatch.setattr(serve, "find_lan_addresses", lambda: [ADDRESS])
    monkeypatch.setattr(serve, "time", SimpleNamespace(sleep=note_sockets_and_stop))
    monkeypatch.setattr("kifu.cli.server.jobs.Jobs.prepare_engines", lambda _jobs: None)
    result = run("serve", folder, "--port", "0", "--no-browser", *options)
    assert listening == {"127.0.0.1", *([ADDRESS] if options else [])}
    assert ("not encrypted" in result.stderr) == bool(options)


@pytest.fixture
def second_loopback():
    try:
        socket.create_server((ADDRESS, 0)).close()
    except OSError:
        pytest.skip("this system has only one loopback address")


@pytest.fixture
def server(folder, second_loopback):
    with LocalServer(folder, lan_addresses=[ADDRESS]) as server:
        yield server


def test_a_host_and_a_guest_play_on_their_phones(browser, open_page, folder):
    from playwright.sync_api import expect

    host = open_page(f"/game/{NAME}")
    tap(host, "#show-invite")
    expect(host.locator("#invite-code svg")).to_be_visible()
    with browser.new_context(viewport=host.viewport_size, has_touch=True) as context:
        guest = context.new_page()
        guest.goto(host.locator("#invite-link").inner_text())
        expect(guest.get_by_role("button", name="Aiko")).to_be_visible()
        assert_accessible(guest)
        guest.get_by_role("button", name="Aiko").tap()
        guest.wait_for_url(f"http://{ADDRESS}:*/game/{NAME}")
        guest.reload()
        expect(guest.locator("#own-seat")).to_have_text("Your seat: Aiko")
        expect(guest.locator("#undo")).to_be_hidden()
        expect(host.locator("#invite-seats li").first).to_contain_text("Joined")
        assert_accessible(host)
        host.keyboard.press("Escape")

        for mover, other, target in [(guest, host, "e1"), (host, guest, "e8")]:
            tap(mover, "[data-piece=K]")
            tap(mover, square(target))
            expect(other.locator("#log")).to_contain_text(target)
        assert_accessible(guest)

        (folder / NAME).write_text(FORCED)  # the pages go on with a game that has only been opened
        expect(guest.locator("#log")).to_contain_text("That was forced")

        tap(host, "#show-invite")
        host.get_by_role("button", name="Free the seat").tap()
        expect(guest.locator("#failure")).to_contain_text("scan the QR code")
