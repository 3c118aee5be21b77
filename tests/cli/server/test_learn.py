"""The review and the puzzles, through their requests and in a browser."""

import threading

import pytest
from playwright.sync_api import expect

from kifu.cli.server import review
from kifu.cli.server.lines import line_json
from kifu.core.engine.searcher import Budget
from tests.cli.server.pages import assert_accessible, square, tap
from tests.support.endings import MISSED_WIN, PLAYED_MOVE, WINNING_MOVE
from tests.support.helpers import PATIENCE, random_text, rules, verdict

expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture(autouse=True)
def _repeatable_reviews(monkeypatch):
    monkeypatch.setattr(review, "_decision_budget", lambda decisions: Budget(nodes=4000))


@pytest.fixture
def mine(folder):
    (folder / "mine.kifu").write_text(MISSED_WIN)


def result_of(app, response):
    job = app.extensions["kifu"].jobs._jobs[response.json["id"]]
    assert job.finished.wait(PATIENCE)
    assert job.error is None
    return job.result


def reviewed(app, client, text):
    """Returns the address of a finished review."""
    api = "/api/reviews/" + client.post("/api/reviews", json={"text": text}).json["url"].rpartition("/")[2]
    result_of(app, client.post(f"{api}/start", json={}))
    return api


def new_game_in(folder):
    (path,) = folder.glob("game-*.kifu")
    text = path.read_text()
    assert verdict(text).valid
    return text


def place(page, move):
    tap(page, f"[data-piece={move[0]}]")
    tap(page, square(move[2:]))


def test_squares_are_won_and_lost_against_the_other_line():
    game = rules()
    move, other = game.parse("K@a5"), game.parse("K@a3")
    (frame,) = line_json(game, game.start(), [move], (), [other])
    assert (frame["won"], frame["lost"]) == (["a5", "a6", "b5"], ["a2", "a3", "b3"])


@pytest.mark.parametrize(
    ("text", "reason"),
    [("", "exactly one game"), ("K@e1 *\n\nK@e1 *", "exactly one game"), ("K@e4 *", "line 1"), ("1-0", "no moves")],
)
def test_a_bad_paste_is_explained(client, text, reason):
    assert reason in client.post("/api/reviews", json={"text": text}).json["error"]


def test_a_file_of_several_games_is_listed(client, folder):
    (folder / "club.kifu").write_text(MISSED_WIN + "\n" + random_text(tags={"White": "<b>Ben"}))
    assert "/review/club.kifu?record=2" in client.get("/review/club.kifu").text
    assert "&lt;b&gt;Ben" in client.get("/review/club.kifu?record=2").text
    missing = ["/review/club.kifu?record=3", "/review/other.kifu", "/review/pasted/0", "/api/puzzles/0/solution"]
    assert {client.get(path).status_code for path in missing} == {404}


def test_a_race_is_reviewed_and_tried_again_with_its_rules_and_levels(app, client, folder):
    tags = {"Player1": "search:level=2", "Player2": "Aiko", "Player3": "Ben"}
    api = reviewed(app, client, random_text("Igel", {"Seats": 3, "Columns": 5, "Lanes": 3}, limit=60, tags=tags))
    summary = client.get(api).json
    assert {client.get(f"{api}/steps/{count}").status_code for count in range(len(summary["shares"]))} == {200}
    decision = summary["decisions"][0]
    assert decision["reason"]
    assert client.post(f"{api}/retry", json={"count": 999}).status_code == 400
    client.post(f"{api}/retry", json={"count": decision["index"]})
    text = new_game_in(folder)
    assert f'[Player{decision["seat"] + 1} "{decision["player"]}"]' in text
    assert (text.count('"search:level=2'), '[Columns "5"]' in text) == (2, True)


def test_a_stored_puzzle_is_proved_again_and_its_solution_stays_on_the_server(app, client, folder, run, save):
    text = run("puzzles", save(MISSED_WIN)).stdout
    (folder / "puzzles.kifu").write_text(text.replace(f'"{WINNING_MOVE}', f'"{PLAYED_MOVE}'))
    (puzzle,) = result_of(app, client.post("/api/puzzles/folder", json={}))["puzzles"]
    assert set(puzzle) == {"key", "task", "source", "position"}
    answers = {
        action["text"]: client.post(f"/api/puzzles/{puzzle['key']}/try", json={"attempt": action}).json["right"]
        for action in puzzle["position"]["actions"]
    }
    assert [move for move, is_right in answers.items() if is_right] == [WINNING_MOVE]


@pytest.mark.usefixtures("mine")
@pytest.mark.parametrize(("size", "language", "theme"), [("phone", "ja", "light"), ("desktop", "en", "dark")])
def test_review_a_saved_game_and_try_again(open_page, folder, size, language, theme):
    page = open_page("/review", size, language, theme)
    tap(page, ".game-list a")
    expect(page.locator(".turning")).to_have_count(3)
    tap(page, f".turning:has-text('15. {PLAYED_MOVE}')")
    expect(page.locator(".square.bad")).to_have_attribute("data-square", PLAYED_MOVE[2:])
    expect(page.locator(".square.lost").first).to_be_visible()
    expect(page.locator("#cost")).to_contain_text("Aikoの勝率" if language == "ja" else "Winning chance of Aiko")
    assert_accessible(page)
    tap(page, "#better button")
    expect(page.locator(".square.good")).to_have_attribute("data-square", WINNING_MOVE[2:])
    page.keyboard.press("ArrowRight")
    expect(page.locator(".square.order-2")).to_have_count(1)
    tap(page, "#whole")
    tap(page, "#first")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#move")).to_have_text("1. K@h4 · Aiko")
    expect(page.locator(".square.occupied")).to_have_count(1)
    tap(page, ".turning >> nth=2")
    tap(page, "#retry")
    page.wait_for_url("**/game/*")
    expect(page.locator(".square.occupied")).to_have_count(28)
    assert '[White "Aiko"]\n[Black "search:level=3"]' in new_game_in(folder)
    assert (folder / "mine.kifu").read_text() == MISSED_WIN


def test_a_pasted_review_stops_goes_on_and_is_saved(open_page, server, monkeypatch):
    compare, may_search = review.compare_with_best, threading.Event()
    monkeypatch.setattr(review, "compare_with_best", lambda *task: may_search.wait(PATIENCE) and compare(*task))
    page = open_page("/review")
    page.fill("#record", "K@e4 *")
    tap(page, "#paste button")
    expect(page.locator("#problem")).to_contain_text("error on line 1")
    assert_accessible(page)
    page.fill("#record", MISSED_WIN)
    tap(page, "#paste button")
    expect(page.locator(".job")).to_contain_text("Reviewing move 1 of 32.")
    with page.expect_response(lambda response: response.request.method == "POST"):
        tap(page, ".job button")
    may_search.set()
    tap(page, "#resume")
    tap(page, "#whole")
    assert_accessible(page)
    with page.expect_download() as download:
        tap(page, "#download a")
    assert '"turning":[[' in download.value.path().read_text()


@pytest.mark.usefixtures("mine")
@pytest.mark.parametrize(("size", "language", "theme"), [("phone", "en", "dark"), ("desktop", "ja", "light")])
def test_solve_an_own_puzzle_and_then_the_engines(open_page, size, language, theme):
    page = open_page("/puzzles?seed=1", size, language, theme)
    expect(page.locator("#origin")).to_contain_text("mine.kifu")
    place(page, "P@h4")
    expect(page.locator("#answer.error")).to_contain_text("h4")
    place(page, PLAYED_MOVE)
    expect(page.locator("#answer")).to_contain_text("では勝てません" if language == "ja" else "does not win")
    assert_accessible(page)
    tap(page, "#again")
    page.focus(square(WINNING_MOVE[2:]))
    page.keyboard.press(WINNING_MOVE[0])
    page.keyboard.press("Enter")
    expect(page.locator("#answer")).to_contain_text("正解です" if language == "ja" else f"Right: {WINNING_MOVE} wins.")
    expect(page.locator("#tally")).to_contain_text("1問中0問" if language == "ja" else "0 of 1")
    tap(page, "#next")
    tap(page, "#solution")
    expect(page.locator("#source")).to_have_value("Territorial")
    expect(page.locator(".square.good")).to_have_count(1)
