import pytest


@pytest.mark.parametrize(("depth", "count"), [(1, 28), (2, 756), (3, 36_332), (4, 1_687_964)])
def test_territorial_perft(run, depth, count):
    assert run("moves", "--game", "Territorial", "--perft", depth).stdout == f"{count}\n"
