"""The tests' own helpers leave no process behind."""

import subprocess

import pytest

from tests.support.helpers import finished, running
from tests.support.strays import no_strays


def test_an_orphan_fails_its_test_and_is_killed():
    # The guard around this test would find it again if it had been left alive.
    with pytest.raises(pytest.fail.Exception, match="left running: sleep 600"), no_strays(seconds_to_leave=1):
        finished(["sh", "-c", "sleep 600 > /dev/null 2>&1 &"])


def test_a_hang_ends_the_children_that_hold_the_pipe():
    with no_strays(), pytest.raises(subprocess.TimeoutExpired):
        finished(["sh", "-c", "sleep 600 &"], timeout=0.3)


def test_a_block_ends_the_children_too():
    with no_strays(), running(["sh", "-c", "sleep 600 & echo started; wait"], stdout=subprocess.PIPE) as shell:
        assert shell.stdout.readline() == b"started\n"
