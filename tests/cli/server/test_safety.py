"""The server's guards, tried through Flask's test client on a temporary folder."""

import gzip
import os
import subprocess
import threading
from urllib.parse import quote

import pytest
from werkzeug.exceptions import NotFound, TooManyRequests

from kifu.cli.server import jobs as job_limits
from kifu.cli.server.folder import Folder
from kifu.cli.server.jobs import Jobs
from kifu.cli.server.safety import MAX_REQUEST_BYTES

GAME = '[Game "Territorial"]\n[White "Aiko"]\n[Black "Ben"]\n\n*\n'
NEW_GAME = {"game": "Territorial", "players": [{}, {}]}


@pytest.fixture
def secret(app):
    return app.extensions["kifu"].access.host_secret


@pytest.mark.parametrize("offer", ["", "?token=", "?token=wrong", "?token=ひみつ"])
def test_every_route_refuses_a_request_without_the_secret(app, folder, offer):
    (folder / "club.kifu").write_text(GAME)
    adapter, stranger = app.url_map.bind("localhost"), app.test_client()
    samples = {"name": "club.kifu", "filename": "style.css", "step": "play"}
    answers = {stranger.get("/no-such-page").text}
    for rule in app.url_map.iter_rules():
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            values = {key: samples.get(key, 1) for key in rule.arguments} | dict(rule.defaults or {})
            path = adapter.build(rule.endpoint, values, method)
            response = stranger.open(path + offer, method=method, json=NEW_GAME)
            assert (response.status_code, response.headers.get("Set-Cookie")) == (403, None), path
            answers.add(response.text)
    assert answers == {"To use the board, open the link that kifu serve printed."}
    assert os.listdir(folder) == ["club.kifu"]


def test_the_link_is_exchanged_for_a_cookie_that_scripts_and_other_sites_cannot_use(app, secret):
    browser = app.test_client()
    response = browser.get(f"/?token={secret}")
    assert {"HttpOnly", "SameSite=Strict"} <= set(response.headers["Set-Cookie"].split("; "))
    assert secret not in response.text
    assert browser.get("/").status_code == 200
    assert "script-src 'self';" in response.headers["Content-Security-Policy"]
    assert "unsafe" not in response.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.invalid"},
        {"Host": "localhost.other.invalid"},
        {"Host": "localhost:80@other.invalid"},
        {"Host": "other.invalid", "Origin": "http://other.invalid"},
        {"Origin": "http://other.invalid"},
        {"Origin": "http://localhost:9"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_secret(client, folder, headers):
    assert client.get("/", headers=headers).status_code == 403
    assert client.post("/api/games", json=NEW_GAME, headers=headers).status_code == 403
    assert not os.listdir(folder)
    assert client.post("/api/games", json=NEW_GAME, headers={"Origin": "http://localhost"}).status_code == 200


def test_the_server_listens_on_loopback(server):
    assert server._server.socket.getsockname()[0] == "127.0.0.1"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_large_file_is_refused_on_every_screen(client, folder, monkeypatch, pack):
    monkeypatch.setattr("kifu.cli.server.folder.MAX_FILE_MEGABYTES", 0.001)
    (folder / "large.kifu").write_bytes(pack(b'[Round "1"]\n\n{' + b"a long comment " * 100 + b"} K@e1 *\n"))
    for path, status in {
        "/": 200,
        "/review": 200,
        "/event": 200,
        "/review/large.kifu": 409,
        "/game/large.kifu": 409,
    }.items():
        response = client.get(path)
        assert (response.status_code, "It is larger than 0.001 MB" in response.text) == (status, True), path


def test_a_large_request_is_refused(client):
    response = client.post("/api/games", json={**NEW_GAME, "padding": "x" * MAX_REQUEST_BYTES})
    assert (response.status_code, response.json) == (413, {"error": "That is too large for kifu to take."})


@pytest.mark.parametrize(
    "body",
    [
        [],
        {"game": 3},
        {**NEW_GAME, "players": [{}]},
        {**NEW_GAME, "players": ["Aiko", "Ben"]},
        {**NEW_GAME, "players": [{}, {"level": 99}]},
        {**NEW_GAME, "options": {"FEN": "8/8"}},
        {**NEW_GAME, "options": {"Komi": 1}},
    ],
)
def test_a_malformed_request_is_refused(client, folder, body):
    assert client.post("/api/games", json=body).status_code == 400
    assert not os.listdir(folder)


def test_no_name_leads_out_of_the_folder(client, folder):
    outside = folder.parent / "private.kifu"
    outside.write_text(GAME)
    (folder / "link.kifu").symlink_to(outside)
    (folder / "dangling.kifu").symlink_to(folder.parent / "new.kifu")
    (folder / "up").symlink_to(folder.parent)
    (folder / "folder.kifu").mkdir()
    os.mkfifo(folder / "pipe.kifu")
    on_windows = ["..\\private.kifu", "C:private.kifu", "NUL.kifu", "com1 .kifu", "a.txt:b.kifu"]
    for name in [*on_windows, ".hidden.kifu", "notes.txt"]:
        (folder / name).write_text(GAME)
    for name in [
        *os.listdir(folder),
        "../private.kifu",
        "up/private.kifu",
        str(outside),
        "a\0.kifu",
        "長" * 200 + ".kifu",
    ]:
        with pytest.raises(NotFound):
            Folder(folder).path(name)
        response = client.get(f"/api/games/{quote(name, safe='')}", follow_redirects=True)
        assert response.status_code == 404, name
    with pytest.raises(NotFound):
        Folder(folder).path("dangling.kifu", must_exist=False)
    assert "Aiko" not in client.get("/").text


def test_an_open_game_that_becomes_a_link_is_no_longer_written(client, folder):
    (folder / "club.kifu").write_text(GAME)
    revision = client.get("/api/games/club.kifu").json["revision"]
    outside = (folder / "club.kifu").rename(folder.parent / "private.kifu")
    (folder / "club.kifu").symlink_to(outside)
    step = {"revision": revision, "attempt": {"text": "K@e1"}}
    assert client.post("/api/games/club.kifu/play", json=step).status_code == 404
    assert outside.read_text() == GAME


@pytest.mark.parametrize("player", ["py:{bot}:choose", "json:python {bot}", "ugi:python {bot}"])
def test_a_player_in_a_record_is_never_run(client, folder, monkeypatch, player):
    bot = folder / "bot.py"
    bot.write_text(f"open({str(folder / 'ran')!r}, 'w')")
    monkeypatch.setattr(subprocess, "Popen", lambda *arguments, **options: pytest.fail("a program was started"))
    (folder / "club.kifu").write_text(GAME.replace("Aiko", player.format(bot=bot)))
    state = client.get("/api/games/club.kifu").json
    assert not state["thinking"]
    assert state["position"]["actions"]  # a person has the seat
    (folder / "plugin.kifu").write_text(GAME.replace("Territorial", str(bot)))
    assert client.get("/api/games/plugin.kifu").status_code == 409
    assert client.post("/api/games", json={**NEW_GAME, "game": str(bot)}).status_code == 404
    assert not (folder / "ran").exists()


def test_searches_are_limited_and_can_be_stopped():
    jobs, started = Jobs(), threading.Semaphore(0)

    def work(job):
        stopped = threading.Event()
        job.on_stop(stopped.set)
        job.report(1, 4)
        started.release()
        stopped.wait()
        job.report(2, 4)
        return "not reached"

    try:
        queued = [jobs.start(work) for _ in range(job_limits.MAX_UNFINISHED)]
        with pytest.raises(TooManyRequests):
            jobs.start(work)
        for _ in range(job_limits.SHORT_SEARCHES):
            assert started.acquire(timeout=30)
        assert [job.to_json()["progress"] for job in queued if job.to_json()["progress"]] == [0.25, 0.25]
        with pytest.raises(NotFound):
            jobs.find("another")
        jobs.find(queued[0].id).stop()
        assert started.acquire(timeout=30)  # the next one takes its place
        assert (queued[0].result, queued[0].error, queued[0].finished.is_set()) == (None, None, True)
    finally:
        jobs.close()
    assert all(job.finished.is_set() for job in queued)
