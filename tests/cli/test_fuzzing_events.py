"""The fuzzer's checks of events and requests, on its seeds and on what it has found."""

import pytest

from tests.support.fuzzing_events import TARGETS, seeds


@pytest.mark.parametrize("target", TARGETS)
def test_the_seeds_pass(target):
    for seed in seeds(target):
        TARGETS[target](seed)
