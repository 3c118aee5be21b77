import copy
import json
import operator
import pickle

import pytest

import kifu
from tests.notation.texts import RACE
from tests.support.helpers import SAMPLES, random_text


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


ANNOTATED = '[White "Mira"]\n\n{Club night} 1. K@e1! {solid} ({or} 1. K@a1 K@h8) K@d8 * {adjourned}'


def read_one(text=ANNOTATED):
    (record,) = kifu.parse(text)
    return record


def written_moves(record):
    return " ".join(kifu.write([record]).split("\n\n", 1)[1].split())


def test_a_record_shows_plain_values_with_their_notes():
    record = read_one()
    assert json.dumps([record.tags, record.moves]) == '[{"White": "Mira"}, ["K@e1", "K@d8"]]'
    first = record.moves[0]
    assert (first.comments, first.glyphs, first.variations) == (["solid"], [1], [["K@a1", "K@h8"]])
    assert (record.comments, first.variations[0].comments) == (["Club night"], ["or"])
    assert read_one(f"{RACE} 2 a2-b2 *").moves[-2:] == ["2:", "a2-b2"]


def test_edits_are_written():
    record = read_one()
    record.tags["Black"] = "Olek"
    del record.tags["White"]
    record.moves.append("queen e4")
    record.moves[-1].comments.append("centre")
    record.moves[-1].variations.append(["N@f3"])
    record.moves[-1].variations[0][0].glyphs = [2]
    record.moves[0].variations[0].pop()
    record.comments = []
    for edited in (record, copy.deepcopy(record), pickle.loads(pickle.dumps(record))):
        assert written_moves(edited) == (
            "1. K@e1! {solid} ({or} 1. K@a1) 1... K@d8 2. Q@e4 {centre} (2. N@f3?) * {adjourned}"
        )
    assert read_one(kifu.write([record])).tags == {"Game": "Territorial", "Black": "Olek", "Result": "*"}


@pytest.mark.parametrize(
    "edit",
    [
        lambda record: record.moves.append("K@e8"),
        lambda record: record.moves.append("Q@e4 N@c6"),
        lambda record: record.moves.append(3),
        lambda record: record.moves[0].variations.append(["K@e4"]),
        lambda record: record.moves[0].variations.append("K@a1"),
        lambda record: record.moves[0].comments.append("a brace }\nand two lines"),
        lambda record: setattr(record.moves[0], "comments", "not a list"),
        lambda record: operator.setitem(record.tags, "Event", "two\nlines"),
        lambda record: operator.setitem(record.tags, "Komi", "much"),
        lambda record: operator.setitem(record.tags, "Score", "99-0"),
    ],
)
def test_an_illegal_edit_is_not_written(edit):
    edit(record := read_one())
    assert not kifu.check(record).valid
    with pytest.raises(ValueError, match="Record 1 is invalid"):
        kifu.write([record])


def test_a_misspelt_attribute_is_refused():
    record = read_one()
    for target, name in [(record, "result"), (record.moves[0], "comment"), (record.moves[0].variations[0], "comment")]:
        with pytest.raises(AttributeError):
            setattr(target, name, "1-0")


@pytest.mark.parametrize("text", ["K@e1 ) K@d8 *", '[White "A"] [White "B"] K@e1 *', '{"moves": ["K@e1"], "mine": 1}'])
def test_an_edit_does_not_hide_what_could_not_be_read(text):
    record = read_one(text)
    record.tags["Event"] = "Cup"
    with pytest.raises(ValueError, match="Record 1"):
        kifu.write([record])


def test_the_result_follows_the_edit():
    finished = read_one(random_text())
    result, last = kifu.check(finished).result, finished.moves.pop()
    unfinished = read_one(kifu.write([finished]))
    assert unfinished.tags["Result"] == "*"
    unfinished.moves.append(last)
    assert (kifu.check(unfinished).result, kifu.check(unfinished).findings) == (result, [])
    finished.tags["Result"] = kifu.check(unfinished).result  # as before, but now by resignation
    assert kifu.check(finished).result == result
    resigned = read_one("K@e1 K@e4 1-0")
    resigned.moves[1] = "K@d8"
    assert written_moves(resigned) == "1. K@e1 K@d8 1-0"
    resigned.tags["Result"] = "0-1"
    assert written_moves(resigned) == "1. K@e1 K@d8 0-1"


def test_a_game_goes_on_from_a_record():
    record = read_one()
    game = kifu.Game(record)
    assert kifu.write([game.record()]) == kifu.write([record])
    other = game.copy()
    game.play("Q@e4")
    assert written_moves(game.record()) == written_moves(record).replace("*", "2. Q@e4 *")
    assert game.record({"Black": "Olek"}).tags.items() >= {"White": "Mira", "Black": "Olek"}.items()
    assert [other.undo(), other.undo()] == ["K@d8", "K@e1"]
    assert "solid" in kifu.write([other.record()])
    with pytest.raises(ValueError, match="invalid"):
        kifu.Game(read_one("K@e4 *"))


def test_a_game_keeps_its_start_position_and_can_be_finished():
    fen = "3k4/8/8/8/8/8/8/4K3 w"
    game = kifu.Game(read_one(f'[FEN "{fen}"] [Komi "2"] [Termination "resignation"] Q@e4 1-0'))
    while legal := game.legal():
        game.play(legal[0])
    record = read_one(kifu.write([game.record()]))
    assert (record.tags["FEN"], record.tags["Komi"], record.tags["Result"]) == (fen, "2", game.result)
    assert "Termination" not in record.tags
    assert kifu.check(record).findings == []
