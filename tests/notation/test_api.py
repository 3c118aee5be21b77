import pytest

import kifu
from tests.support.helpers import SAMPLES


def test_a_refused_action_changes_nothing():
    game = kifu.Game()
    before = game.state
    for action, code in [("K@e4", "king-edge"), ("hello", "syntax")]:
        with pytest.raises(kifu.IllegalAction) as refusal:
            game.play(action)
        assert (refusal.value.code, game.state) == (code, before)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: kifu.Game("Go"), "no game"),
        (lambda: kifu.Game("Igel", {"Komi": 1}), "not an option of Igel"),
        (lambda: kifu.Game().record({"Event": "two\nlines"}), "one line"),
        (lambda: kifu.write([], to="pgn"), "kifu or jsonl"),
        (lambda: kifu.write(kifu.parse("K@e4 *")), "record 1 is invalid"),
    ],
)
def test_bad_arguments(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_reading_a_file_gives_bad_records_too():
    assert [kifu.check(record).valid for record in kifu.read(SAMPLES / "slips.kifu")] == [False] * 5
