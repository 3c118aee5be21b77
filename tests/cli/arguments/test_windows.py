"""What differs on Windows, as far as it can be played through elsewhere."""

import ctypes
import errno
import io
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import click
import psutil
import pytest

import kifu
from kifu.cli import main, terminal
from kifu.cli.arguments import usage
from kifu.cli.commands import replay
from kifu.cli.errors import CommandError
from kifu.cli.files import safe_write
from kifu.cli.files.safe_write import GuardedFile
from kifu.cli.matches import process, process_tree, specs, workers
from kifu.cli.render.text import style
from tests.support import helpers
from tests.support.helpers import PATIENCE, SAMPLES, wait_until

WINDOWS = SimpleNamespace(platform="win32")


def test_wildcards_stand_for_files_only_where_files_are_due(monkeypatch, capsys, save, tmp_path):
    monkeypatch.chdir(tmp_path)
    save("K@e1 *", "open.kifu")
    save('[Result "1-0"]\n\n1-0', "won.kifu")
    monkeypatch.setattr(usage, "sys", WINDOWS)
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(click.core.os) | {"name": "nt"}))
    monkeypatch.setattr(main.terminal, "prepare", lambda: None)
    monkeypatch.setattr(sys, "argv", ["kifu", "filter", "--result", "*", "*.kifu"])
    with pytest.raises(SystemExit) as ending:
        main.main()
    shown = capsys.readouterr().out
    assert (ending.value.code, "K@e1" in shown, "1-0" in shown) == (0, True, False)


def test_a_pool_has_no_more_workers_than_windows_allows(monkeypatch):
    sizes = []

    def pool(size, *_):
        sizes.append(size)
        return ThreadPoolExecutor(1)

    monkeypatch.setattr(workers, "sys", WINDOWS)
    monkeypatch.setattr(workers, "ProcessPoolExecutor", pool)
    assert (list(workers.parallel_map(abs, [-1, -2], 100)), sizes) == ([1, 2], [61])


class WindowsSys:
    platform = "win32"

    def __getattr__(self, name):
        return getattr(sys, name)


@pytest.fixture
def windows(monkeypatch, tmp_path_factory):
    """Takes the branches for Windows, and refuses as Windows does to replace a file that is open."""
    for module in (terminal, safe_write, process, process_tree, specs, style, replay):
        monkeypatch.setattr(module, "sys", WindowsSys())
    cache, replace = str(tmp_path_factory.mktemp("cache")), os.replace

    def replace_unless_open(source, target):
        if {os.path.realpath(source), os.path.realpath(target)} & {file.path for file in psutil.Process().open_files()}:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(safe_write, "cache_folder", lambda: cache)
    if not helpers.IS_WINDOWS:
        monkeypatch.setattr(os, "replace", replace_unless_open)
        monkeypatch.setattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0, raising=False)


@pytest.mark.parametrize(
    ("text", "command"),
    [
        (r"py:C:\bots\a.py:choose", (r"C:\bots\a.py", "choose")),
        (r"json:C:\bot.exe --level=2 #1", (r"C:\bot.exe", "--level=2", "#1")),
        (r'a=ugi[nodes=5]:"C:\Program Files\a.exe" \\host\book', (r"C:\Program Files\a.exe", r"\\host\book")),
        (r"json:'C:\my bots\a.exe'", (r"C:\my bots\a.exe",)),
    ],
)
def test_a_players_command_keeps_its_backslashes(windows, text, command):
    assert specs.parse_player_spec(text).command == command


@pytest.mark.parametrize(
    ("path", "typed"),
    [(r"C:\棋譜\a.kifu", r"C:\棋譜\a.kifu"), ("Jo's a&b.kifu", '"Jo\'s a&b.kifu"'), ("Jo's $5", "'Jo''s $5'")],
)
def test_quotes_in_hints(windows, path, typed):
    assert terminal.quote_argument(path) == typed


def test_einval_is_a_closed_pipe(windows, monkeypatch):
    class ClosedPipe(io.StringIO):
        def write(self, text):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys, "stdout", ClosedPipe())
    with terminal.ignoring_closed_pipe():
        terminal.write_out("text")
    with pytest.raises(BrokenPipeError):
        terminal.write_out("text")


def test_pipes_are_utf8_whatever_the_code_page_is(tmp_path):
    path, environment = tmp_path / "Zoë.kifu", os.environ | {"PYTHONIOENCODING": "cp932"}
    typed = "\ufeffK@e1 {Zoë 愛子}\n"
    done = helpers.process("play", "-p", "human", "-p", "human", path, input=typed, env=environment, encoding="utf-8")
    assert (done.returncode, "Zoë.kifu" in done.stderr) == (0, True)
    assert "K@e1 {Zoë 愛子}" in path.read_text("utf-8")


@pytest.mark.parametrize("is_accepted", [True, False])
def test_escape_codes_are_turned_on_or_left_out(windows, monkeypatch, is_accepted):
    modes = []

    def get_mode(console, mode):
        mode.contents.value = 3
        return 1

    kernel = SimpleNamespace(GetConsoleMode=get_mode, SetConsoleMode=lambda _, mode: modes.append(mode) or is_accepted)
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel), raising=False)
    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(get_osfhandle=int))
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.delenv("TERM", raising=False)
    shown = []
    console = SimpleNamespace(isatty=lambda: True, fileno=lambda: 1, write=shown.append, flush=lambda: None)
    monkeypatch.setattr(sys, "stdout", console)
    assert ("\x1b" in style.Styler(console)("text", bold=True), modes) == (is_accepted, [7])
    monkeypatch.setattr(click, "getchar", iter(["\xe0M", "\0M", "q"]).__next__)
    replay._step_through(SimpleNamespace(turns=list, format_position=str, move_count=5), 0)
    assert ("\x1b" in "".join(shown), "2/5" in "".join(shown)) == (is_accepted, True)


def test_a_file_that_is_open_elsewhere_is_reported_and_kept(windows, run, save):
    path = Path(save("ke1 *"))
    with path.open():
        assert "open in Excel" in run("fmt", "--write", path, status=2).stderr
    assert (path.read_text(), os.listdir()) == ("ke1 *", ["game.kifu"])
    run("fmt", "--write", path)
    assert ("K@e1" in path.read_text(), os.listdir()) == (True, ["game.kifu"])
    for _ in range(2):
        run("replay", "--html", "page.html", path)


def test_all_names_of_a_file_share_its_lock_until_it_is_closed(windows, save, tmp_path):
    path, link = save("old"), str(tmp_path / "link")
    os.link(path, link)
    with GuardedFile(path) as file:
        with pytest.raises(CommandError, match="Another kifu"):
            GuardedFile(link).__enter__()
        for text in (b"one", b"two"):
            with file.replacement() as new_file:
                new_file.write(text)
        file.append(b"!")
        with pytest.raises(CommandError, match="Another kifu"):
            GuardedFile(os.path.join(tmp_path, ".", "game.kifu")).__enter__()
    with GuardedFile(path):
        assert (Path(path).read_text(), sorted(os.listdir(tmp_path))) == ("two!", ["game.kifu", "link"])


def test_outside_players_finish_a_game(windows, run):
    players = "-p", f'j=json:"{sys.executable}" "{SAMPLES / "bot.py"}"', "-p", f"p=py:{SAMPLES / 'player.py'}:choose"
    options = "--game", "ChessNim", "--set", "Pieces=Q", "--games", 2, "--grace", "30s", "--fail-on-forfeit"
    records = kifu.parse(run("tournament", *players, *options).stdout)
    assert [kifu.check(record).finished for record in records] == [True, True]


@pytest.mark.parametrize("ending", ["closed", "kifu is killed"])
def test_a_bots_children_end_with_it(windows, ending):
    code = """
import subprocess, sys
print(subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"]).pid, flush=True)
sys.stdin.read()
"""
    bot = process.BotProcess([sys.executable, "-S", "-c", code])
    child = psutil.Process(int(bot.receive(time.monotonic() + PATIENCE)))

    def has_ended():
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    if ending == "kifu is killed":
        bot._tree._watchdog.communicate(timeout=PATIENCE)
        wait_until(has_ended)
    bot.close(gracefully=True)
    wait_until(has_ended)
