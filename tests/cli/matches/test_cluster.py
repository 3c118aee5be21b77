"""A real Dask scheduler and two workers, on loopback."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from kifu.cli.errors import CommandError
from kifu.cli.matches.cluster import Cluster
from tests.support.helpers import PATIENCE, SAMPLES, process, running, started, wait_until


def dask(*arguments):
    private = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    command = [sys.executable, "-m", "dask", *arguments, *private, "--scheduler-file", "s.json"]
    return running(command, stderr=subprocess.PIPE, text=True)


def test_a_lost_worker_changes_nothing_and_a_plugin_travels(run):
    command = "tournament", "-p", "random", "-p", "random", "--game", "Igel", "--games", 40
    worker = "worker", "--no-nanny", "--nthreads", "2"
    with dask("scheduler", "--port", "0"), dask(*worker) as doomed, dask(*worker) as survivor:
        for child in (doomed, survivor):
            assert any("Registered to" in line for line in child.stderr)
        wait_until(Path("s.json").exists)
        cluster = "--cluster", json.loads(Path("s.json").read_text())["address"]
        with started(*command, *cluster) as runner:
            first = runner.stdout.readline()
            doomed.kill()
            assert first + runner.stdout.read() == run(*command).stdout
            assert (runner.wait(PATIENCE), "Traceback" in runner.stderr.read()) == (0, False)

        bot = f"j=json:{sys.executable} -S {SAMPLES / 'bot.py'}"
        run("tournament", "-p", bot, "-p", "random", "--games", 1, "--tc", "9m", "--log", "bots.log", *cluster)
        assert Path("bots.log").read_text().count(" 1.1 j < ") == 16

        with (
            Cluster(cluster[1], print) as connection,
            pytest.raises(CommandError, match=r"on the worker .*missing\.txt"),
        ):
            list(connection.map(os.stat, ["missing.txt"]))

        # Read from a pipe, the plug-in is no file that the worker could open.
        sheltered = "tournament", "-p", "random", "-p", "greedy", "--game", "Sheltered", "--games", 2
        code = (SAMPLES / "sheltered.py").read_text()
        remote = process("--plugin", "/dev/stdin", *sheltered, *cluster, input=code)
        assert (remote.returncode, remote.stdout.count('[Game "Sheltered"]')) == (0, 2), remote.stderr
        assert remote.stdout == process("--plugin", SAMPLES / "sheltered.py", *sheltered).stdout
