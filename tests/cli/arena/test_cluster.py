"""A real Dask scheduler and two workers, on loopback."""

import json
import subprocess
import sys
from pathlib import Path

from tests.support.helpers import PATIENCE, running, started, wait_until


def dask(*arguments):
    private = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    command = [sys.executable, "-m", "dask", *arguments, *private, "--scheduler-file", "s.json"]
    return running(command, stderr=subprocess.PIPE, text=True)


def test_a_lost_worker_changes_nothing(run):
    command = "tournament", "-p", "random", "-p", "random", "--game", "Igel", "--games", 40
    worker = "worker", "--no-nanny", "--nthreads", "2"
    with dask("scheduler", "--port", "0"), dask(*worker) as doomed, dask(*worker) as survivor:
        for child in (doomed, survivor):
            assert any("Registered to" in line for line in child.stderr)
        wait_until(Path("s.json").exists)
        with started(*command, "--cluster", json.loads(Path("s.json").read_text())["address"]) as runner:
            first = runner.stdout.readline()
            doomed.kill()
            assert first + runner.stdout.read() == run(*command).stdout
            assert (runner.wait(PATIENCE), "Traceback" in runner.stderr.read()) == (0, False)
