"""The fuzzer's checks, on what it has found and on seeded mutations."""

from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.fuzzing import TARGETS, seeds

INSERTIONS = [
    insertion.encode() for insertion in ("", *'{}[]()";\n\r\\|*-/ 0', "｛", "｝", "“", "\ufeff", "skip ", '[Game "')
] + [b"\xff"]
seeds_of = cache(seeds)
REGRESSIONS = [
    ("records", b"*2:4 {;}y  z\n*"),
    ("records", b"K@e1 (K@a1) *\n; }\n{more}"),
    ("players", b"new=ugi[option.Hash=1\xff]:./new"),
]


@pytest.mark.parametrize("target", TARGETS)
@settings(max_examples=80)
@given(st.data())
def test_mutations(target, data):
    text = data.draw(st.sampled_from(seeds_of(target)))
    for at, cut, insertion in data.draw(
        st.lists(st.tuples(st.integers(0, len(text)), st.integers(0, 3), st.sampled_from(INSERTIONS)), max_size=3)
    ):
        text = text[:at] + insertion + text[at + cut :]
    TARGETS[target](text)


@pytest.mark.parametrize(("target", "data"), REGRESSIONS)
def test_what_the_fuzzer_found(target, data):
    TARGETS[target](data)
