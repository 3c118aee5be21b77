import json
import os
import shlex
import signal
import sys
from pathlib import Path

import pytest

import kifu
from tests.support.helpers import KIFU, PATIENCE, ROOT, SAMPLES, process, random_text, rows, started, wait_until

RANDOM = ["tournament", "-p", "random", "-p", "random"]


def faulty(protocol, fault):
    return f"bot={protocol}:" + shlex.join(
        [sys.executable, "-S", str(ROOT / "tests/support/faulty_bot.py"), protocol, fault]
    )


def records(text):
    found = list(kifu.parse(text))
    assert all(kifu.check(record).findings == [] for record in found)
    return found


def is_alive(pid):
    try:
        os.kill(int(pid), 0)
        return "Z" not in Path(f"/proc/{pid}/stat").read_text().split()[2] if sys.platform == "linux" else True
    except OSError:
        return False


def test_seats_rotate_over_shared_openings_and_dice(run):
    result = run(*RANDOM, "-p", "random", "--game", "Urigel", "--set", "Seats=3", "--games", 6, "--random-plies", 5)
    games = records(result.stdout)
    assert [game.tags["Round"] for game in games] == ["1.1", "1.2", "1.3", "2.1", "2.2", "2.3"]
    assert {game.tags["Player2"] for game in games[:3]} == {"random", "random-2", "random-3"}
    assert games[0].moves[:5] == games[2].moves[:5] != games[3].moves[:5]
    assert len({game.moves[12] for game in games[:3]}) == 1
    assert "95% interval" in result.stderr


def test_a_gauntlet(run):
    games = records(run(*RANDOM, "-p", "random", "--format", "gauntlet", "--games", 2).stdout)
    assert [sorted(game.tags[side] for side in ("White", "Black")) for game in games[::2]] == [
        ["random", "random-2"],
        ["random", "random-3"],
    ]


def test_openings_from_records_and_positions(run, save):
    games = records(run(*RANDOM, "--games", 4, "--openings", save("K@a1 K@a8 *\nK@h1 *")).stdout)
    assert [game.moves[0] for game in games] == ["K@a1", "K@a1", "K@h1", "K@h1"]
    games = records(run(*RANDOM, "--games", 2, "--openings", save("k7/8/8/8/8/8/8/K7\n")).stdout)
    assert (games[0].tags["FEN"], len(games[0].moves)) == ("k7/8/8/8/8/8/8/K7", 30)
    assert "This game is over" in run(*RANDOM, "--openings", save(random_text()), status=2).stderr


def test_the_move_limit_leaves_a_game_unrated(run, save):
    text = run(*RANDOM, "--games", 2, "--max-turns", 5).stdout
    assert [(len(game.moves), game.tags["Termination"]) for game in records(text)] == [(5, "move limit")] * 2
    assert [(row["games"], row["rating"]) for row in rows(run("standings", "--json", save(text)).stdout)] == [
        (2, None)
    ] * 2


def test_repeated_games_are_warned_of(run):
    assert "2 of 4 games repeated" in run("tournament", *["-p", faulty("json", "none")] * 2, "--games", 4).stderr


@pytest.mark.parametrize(
    ("protocol", "fault", "termination", "words"),
    [
        ("json", "crash", "engine failure", "exited with status 7"),
        ("json", "silent", "time forfeit", "did not answer in time"),
        ("json", "buffered", "time forfeit", "flush after each line"),
        ("json", "flood", "engine failure", "flooded"),
        ("json", "chatty", "engine failure", "came unasked"),
        ("json", "deaf", "engine failure", "closed its input"),
        ("json", "illegal", "rules infraction", "must be on the edge"),
        ("json", "gibberish", "rules infraction", "not an action"),
        ("ugi", "crash", "engine failure", "exited with status 7"),
        ("ugi", "silent", "time forfeit", "did not answer in time"),
        ("ugi", "flood", "engine failure", "flooded"),
        ("ugi", "illegal", "rules infraction", "played K@e4"),
    ],
)
def test_a_faulty_bot_forfeits_and_is_restarted(run, protocol, fault, termination, words):
    grace = "200ms" if termination == "time forfeit" else "30s"
    options = "--games", 2, "--time", "10ms", "--grace", grace, "--fail-on-forfeit"
    result = run("tournament", "-p", faulty(protocol, fault), "-p", "random", *options, status=3)
    tags = [[game.tags[name] for name in ("Result", "Termination", "Forfeit")] for game in records(result.stdout)]
    assert tags == [["0-1", termination, "1"], ["1-0", termination, "2"]]
    assert words in result.stdout
    assert words in result.stderr
    assert [is_alive(pid) for pid in Path("starts.txt").read_text().split()] == [False, False]


def test_a_good_bot_is_kept_running_and_starts_off_the_clock(run):
    run("tournament", "-p", faulty("json", "slow-start"), "-p", "random", "--grace", "500ms", "--fail-on-forfeit")
    assert len(Path("starts.txt").read_text().split()) == 1


def test_the_others_share_a_forfeited_win(run):
    text = run(*RANDOM, "-p", faulty("json", "crash"), "--game", "Igel", "--set", "Seats=3", "--games", 3).stdout
    assert sorted(game.tags["Result"] for game in records(text)) == ["0-1/2-1/2", "1/2-0-1/2", "1/2-1/2-0"]


@pytest.mark.parametrize(("protocol", "game"), [("ugi", "CheGo"), ("json", "Urigel")])
def test_our_engine_meets_our_runner(run, protocol, game):
    spec = f"{protocol}:{shlex.join([*KIFU, 'engine', 'random', '--protocol', protocol])}"
    setting = "Control=sole" if game == "CheGo" else "Lanes=3"
    result = run(
        "tournament", "-p", spec, "-p", "random", "--game", game, "--set", setting, "--games", 2, "--grace", "30s"
    )
    assert [kifu.check(each).finished for each in records(result.stdout)] == [True, True]


def test_the_request_to_a_json_bot(run):
    bot = f"json:sh -c 'tee asked.jsonl | {sys.executable} {SAMPLES / 'bot.py'}'"
    run("tournament", "-p", bot, "-p", "random", "--game", "Igel", "--games", 1, "--time", "70ms", "--grace", "30s")
    first, *_, last = map(json.loads, Path("asked.jsonl").read_text().splitlines())
    assert [first[key] for key in ("game", "options", "seat", "moves", "time_ms")] == [
        "Igel",
        {"Seats": "2"},
        1,
        [],
        70,
    ]
    assert "skip" in last["moves"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["-p", "gredy"], "Did you mean greedy?"),
        (["-p", "search:speed=3"], "It takes level=3, time="),
        (["-p", "random:1"], "takes no settings"),
        (["-p", "json:"], "needs a command"),
        (["-p", "json:'open"], "cannot be split"),
        (["-p", "=random"], "cannot be a player's name"),
        (["-p", "json:./missing"], "No such file"),
        (["-p", "json:false"], "cannot start. The bot exited with status 1"),
        (["-p", "ugi:false", "--jobs", 2], "cannot start"),
        (["-p", "ugi:cat", "--game", "Igel"], "UGI has no dice"),
        (["--game", "Igel", "--set", "Seats=3"], "at least 3 players"),
        (["--out", "no/such/folder.kifu"], "No such file"),
        (["--out", "games.kifu.gz"], "plain records"),
        (["--resume"], "needs --out"),
        (["--sprt", "5,0"], "less than"),
        (["--sprt", "0,5", "-p", "random"], "exactly 2"),
        (["--time", "1s", "--nodes", 5], "cannot be used together"),
    ],
)
def test_refusals_come_before_any_game(run, options, words):
    result = run(*RANDOM, *options, status=2)
    assert (words in result.stderr, result.stdout) == (True, "")


@pytest.mark.parametrize(("order", "status"), [(("greedy", "random"), 0), (("random", "greedy"), 3)])
def test_sprt_stops_on_a_whole_pair(run, order, status):
    games = records(run("tournament", "-p", order[0], "-p", order[1], "--sprt", "0,100", status=status).stdout)
    assert (len(games) < 60, len(games) % 2) == (True, 0)


def test_resuming_after_a_cut_anywhere_gives_the_same_bytes(run):
    command = *RANDOM, "--game", "ChessNim", "--set", "Pieces=Q", "--games", 2, "--out", "games.kifu"
    whole, path = run(*command).stdout.encode(), Path("games.kifu")
    for cut in [*range(0, len(whole), 7), *range(len(whole) - 8, len(whole) + 1)]:
        path.write_bytes(whole[:cut])
        run(*command, "--resume")
        assert path.read_bytes() == whole, whole[:cut]


def test_a_file_is_never_overwritten(run, save):
    path, theirs = Path(save(random_text().rstrip())), random_text().rstrip()
    command = *RANDOM, "--games", 2, "--out", path
    assert "another run" in run(*command, "--resume", status=2).stderr
    ours = run(*command).stdout
    assert "add --resume" in run(*command, status=2).stderr
    assert "another run" in run(*command, "--resume", "--seed", 2, status=2).stderr
    assert run(*command, "--resume").stdout == ""
    assert path.read_text() == f"{theirs}\n\n{ours}"
    path.write_text(ours.replace("1. K", "1. Q", 1))
    assert "damaged" in run(*command, "--resume", status=2).stderr


@pytest.mark.parametrize(("ending", "status"), [(9, -9), (signal.SIGINT, 130)])
def test_jobs_and_a_killed_run_give_the_same_bytes(run, ending, status):
    # Nobody reads the output, which the long name makes too much for a pipe, so the run cannot end before the signal.
    padded = "tournament", "-p", "search:nodes=300", "-p", "x" * 5000 + "=random", "--games", 30
    path = Path("games.kifu")
    whole = run(*padded).stdout
    with started(*padded, "--jobs", 2, "--out", path) as child:
        wait_until(lambda: path.exists() and path.stat().st_size)
        child.send_signal(ending)
        assert (child.wait(PATIENCE), "Traceback" in child.stderr.read()) == (status, False)
    assert whole.startswith(path.read_text())
    run(*padded, "--out", path, "--resume")
    assert path.read_text() == whole


def test_a_full_disk_keeps_whole_games(run):
    command = *RANDOM, "--games", 10, "--out", "games.kifu"
    resource = pytest.importorskip("resource")
    done = process(*command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)))
    assert (done.returncode, "Cannot write games.kifu" in done.stderr) == (2, True)
    assert len(records(Path("games.kifu").read_text())) in (2, 4)
    run(*command, "--resume")
    assert Path("games.kifu").read_text() == run(*command[:-2]).stdout


@pytest.mark.parametrize("jobs", [1, 2])
def test_no_bot_outlives_a_killed_run(run, jobs):
    log = Path("starts.txt")
    with started(
        "tournament", "-p", faulty("json", "stubborn"), "-p", "random", "--grace", "9m", "--jobs", jobs
    ) as child:
        wait_until(lambda: log.exists() and len(log.read_text().split()) == (2 if jobs == 1 else 6))
        assert any(map(is_alive, log.read_text().split()))
        child.kill()
        wait_until(lambda: not any(map(is_alive, log.read_text().split())))
