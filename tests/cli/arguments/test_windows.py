"""What differs on Windows, as far as it can be played through elsewhere."""

import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import click
import pytest

from kifu.cli import main
from kifu.cli.arguments import usage
from kifu.cli.matches import workers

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
