import copy
import json
import operator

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
        (lambda: kifu.write(kifu.parse("K@e4 *")), "Record 1 is invalid"),
        (lambda: kifu.write(kifu.parse('{"moves": ["K@e1"], "mine": 1}')), 'would lose: "mine"'),
    ],
)
def test_bad_arguments(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_reading_a_file_gives_bad_records_too():
    assert [kifu.check(record).valid for record in kifu.read(SAMPLES / "slips.kifu")] == [False] * 5


@pytest.mark.parametrize(
    "edit",
    [
        lambda record, game: operator.setitem(record.tags, "White", "Pia"),
        lambda record, game: operator.delitem(record.tags, "White"),
        lambda record, game: record.tags.update(White="Pia"),
        lambda record, game: record.moves.append("K@e8"),
        lambda record, game: record.moves.pop(),
        lambda record, game: operator.setitem(game.state, "seat", 2),
        lambda record, game: game.state["scores"].clear(),
    ],
)
def test_an_edit_that_would_be_lost_is_refused(edit):
    with pytest.raises(TypeError, match="read-only"):
        edit(next(kifu.parse('[White "Mira"]\n\nK@e1 *')), kifu.Game())


def test_read_only_values_can_be_copied_and_serialised():
    game = kifu.Game()
    state = copy.deepcopy(game.state)
    assert state == json.loads(json.dumps(game.state))
    state["scores"].clear()
    tags = copy.deepcopy(game.record({"White": "Mira"})).tags | {"White": "Pia"}
    assert '[White "Pia"]' in kifu.write([game.record(tags)])
    with pytest.raises(AttributeError):
        game.record().result = "1-0"
