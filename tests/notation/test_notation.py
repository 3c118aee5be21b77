"""Tags, claims, boundaries and limits."""

import json
import random

import pytest

import kifu
from tests.support.helpers import codes, random_game, random_text, rows, verdict

WHOLE = " ".join(random_game().record().moves)
RESULT = random_game().result
WRONG = "1-0" if RESULT != "1-0" else "0-1"
RACE = '[Game "Urigel"] a1 a2 a3 a4 a5 a1 a2 a3 '


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[Game "Go"] *', ["unknown-game"]),
        ('[Komi "0.3"] *', ["bad-tag"]),
        ('[Link "peices"] *', ["bad-tag"]),
        ('[White "A"] [White "B"] *', ["bad-tag"]),
        ('[White "A"] [Player1 "B"] *', ["bad-tag"]),
        ('[White "A"] [white "A"] *', []),
        ('[Result "1-1"] *', ["bad-tag"]),
        ('[Score "many"] *', ["bad-tag"]),
        ('[Game "ChessNim"] [Score "1-2"] *', ["bad-tag"]),
        ('[Game "ChessNim"] [Pieces "KZ"] *', ["bad-tag"]),
        ('[Game "Igel"] [Seats "2"] [Player3 "C"] *', ["bad-tag"]),
        ('[Game "Igel"] [Seats "7"] *', ["bad-tag"]),
        ('[Game "Igel"] [Pits "a1"] *', ["bad-tag"]),
        ('[Game "Igel"] [Pits "deep"] *', ["bad-tag"]),
        ('[Game "Igel"] [Rules ""] *', ["bad-tag"]),
        ('[Game "Igel"] [FEN "8/8/8/8/8/8/8/8"] *', ["bad-tag"]),
        ('[Game "Urigel"] [Cards "none"] *', ["bad-tag"]),
        ('[Game "Urigel"] [Deal "3:Tube"] *', ["bad-tag"]),
        ('[Game "Urigel"] [Deal "Tube"] *', ["bad-tag"]),
        ('[Game "Urigel"] [Deal "1:Tube 2:Tube"] *', ["bad-tag"]),
        ('[Game "Urigel"] [Deal "1:Tube"] [Cards "Turbo"] *', ["bad-tag"]),
        ('[FEN "8/8/8/8/3K4/8/8/8"] *', ["bad-position"]),
        ('[FEN "8/8/8/8/8/8/8/KX6"] *', ["bad-position"]),
        ('[FEN "k7/8/8/8/8/8/8/K7"] 2. Q@a4 *', []),
        ('[Kommi "2"] *', ["misspelt-tag"]),
        ('[Lanes "4"] *', ["misspelt-tag"]),
        (f"{WHOLE} {RESULT}", []),
        (f"{WHOLE} {WRONG}", ["wrong-result"]),
        (f'[Result "{WRONG}"] {WHOLE} *', ["wrong-result"]),
        (f'[Result "{WRONG}"] {WHOLE} {RESULT}', ["wrong-result"]),
        (f"{WHOLE} 1-0-0", ["wrong-result"]),
        (f'[Score "1-2"] {WHOLE} {RESULT}', ["wrong-score"]),
        (f"{WHOLE} *", ["missing-result"]),
        (f'[Result "*"] {WHOLE}', ["missing-result"]),
        (f"{WHOLE} P@a1 *", ["game-over"]),
        ('[Result "1-0"] K@e1', ["truncated"]),
        ("K@e1 1-0", ["early-result"]),
        ('[Termination "resignation"] K@e1 1-0', []),
        ("K@e1", ["unfinished"]),
        ('[Result "1-0"] [Score "50-40"] *', []),
        ("1. K@e1 3. K@d8 4. Q@e4 *", ["round-number"]),
        (RACE + "2: | a2-b2 *", ["round-number"]),
        (RACE + "2: a2-b2 | 5... 6: auction 5 bid 3 pass 6. *", []),
        ('Club night\n[Game "Territorial"] *', ["stray-text"]),
        ("K@e1 K@d8 (K@e1) *", ["occupied"]),
        ("K@e1 (K@a1 (K@e4)) *", ["king-edge"]),
        (RACE + "2: a2-b2 (a5-a4 a2-b2) *", []),
    ],
)
def test_findings(text, expected):
    assert codes(text) == expected


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        ("K@e1 banana K@d8 *", 6, '"banana" is not an action'),
        ("K@e1 {open *", 6, "never closed"),
        ("K@e1 (K@a1 *", 6, "never closed"),
        ("K@e1 (K@a1 1-0) *", 12, "has no result"),
        ("K@e1 ) *", 6, "closes no variation"),
        ("1. ! K@e1 *", 4, "a glyph follows"),
        ("K@e1 Nxf3 *", 6, "nothing moves"),
        (RACE + "bid *", len(RACE) + 1, "bid=3"),
        ("K@e1 Z@a1 *", 6, "the pieces are"),
        ('[White "A] K@e1 *', 1, "not complete"),
    ],
)
def test_syntax_errors_say_where_and_why(text, column, words):
    (finding,) = verdict(text).findings
    assert (finding.code, finding.column) == ("syntax", column)
    assert words in finding.message


@pytest.mark.parametrize(
    "typed",
    ["1.Ke1 Kd8 2.Qe4 nc6 3.d4 *", "♔e1, ♚d8, Q@E4, N@c6, @d4 *", "１．Ｋｅ１　Ｋｄ８ ２．Ｑｅ４ Ｎｃ６ ３．Ｐｄ４ ＊"],
)
def test_spellings(typed):
    assert kifu.write(kifu.parse(typed)).endswith("\n1. K@e1 K@d8 2. Q@e4 N@c6 3. P@d4 *\n")


@pytest.mark.parametrize(
    "broken", ["1. K@e1 {open", "1. K@e1 (K@a1", '[Event "open', "1. K@e1 K@", "1. K@e1 {open\n{closed} *"]
)
def test_something_left_open_spoils_one_record(broken):
    first, second = kifu.parse(f'[Game "Territorial"]\n{broken}\n\n{random_text()}')
    assert kifu.check(first).valid == (broken[-1] == "*")
    assert kifu.check(second).findings == []


def test_an_unclosed_comment_ends_at_the_next_tag_line():
    first, second = kifu.parse('1. K@e1 {open\n[White "A"]\n1. K@e1 {closed} *')
    assert (kifu.check(first).valid, kifu.check(second).valid, second.tags) == (False, True, {"White": "A"})


def test_formatting_keeps_every_note_in_both_forms():
    text = """Title
    [Mine "x\\"y"] {before} [Site "?"] {among} 1. K@e1!? $14 {one} {two} ; with }
    (K@a1 {inner} (K@h1?)) K@d8 * {after}
    The end"""
    formatted = kifu.write(kifu.parse(text))
    for part in ("{Title}", "{before}", "{among}", 'x\\"y', "!? $14 {one} {two} ; with }", "{after}", "{The end}"):
        assert part in formatted
    assert "(1. K@a1 {inner} (1. K@h1?))" in formatted
    assert kifu.write(kifu.parse(formatted)) == formatted
    assert kifu.write(kifu.parse(kifu.write(kifu.parse(text), to="jsonl"))) == formatted


def test_a_race_is_written_a_round_a_line_with_shorthand_spelt_out():
    text = kifu.write(kifu.parse(RACE + "2: skip a2b2 6: auction 5 sold=1:4 {dear} 31: use 3 *"))
    assert text.endswith("5. 2: a2-b2 | 6: auction=Turbo bid=4 {dear} pass\n6. 13: use=3\n*\n")
    long = random_text("Igel", {"Seats": 6, "Rules": "all"}).split("\n\n")[1].splitlines()
    assert all(line.startswith(f"{number}. ") for number, line in enumerate(long[:-1], 1))


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"moves": "K@e1"}, "must be a list"),
        ({"moves": [1]}, "list of strings"),
        ({"moves": ["K@e1 K@d8"]}, "is not an action"),
        ({"tags": {"White": None}}, "must be a string"),
        ({"tags": {"White": "a\nb"}}, "one line"),
        ({"tags": {"Two words": "a"}}, "one word"),
        ({"moves": [], "notes": [{"at": 1}]}, 'its own "at"'),
        ({"moves": ["K@e1"], "notes": [{"at": 1, "glyphs": [-1]}]}, "whole number"),
        ({"moves": [], "comments": ["}\n}"]}, "cannot be kept"),
        ({"other": 1}, "a record is an object"),
    ],
)
def test_bad_json_is_explained(fields, words):
    (finding,) = verdict(json.dumps(fields)).findings
    assert finding.code == "syntax"
    assert words in finding.message


def test_json_ignores_unknown_keys():
    assert codes('{"tags": {"Game": "Territorial"}, "moves": ["K@e1", "K@d8"], "extra": [1.5]}') == []


def nested(depth):
    return "K@e1 " + "(K@e1 " * depth + ")" * depth + " *"


def with_actions(count):
    return "K@e1 " + "(K@a1) " * (count - 1) + "*"


def of_size(size):
    return "K@e1 {" + "x" * (size - 9) + "} *"


@pytest.mark.parametrize(("make", "limit"), [(nested, 100), (with_actions, 100_000), (of_size, 4 << 20)])
def test_each_limit_just_under_and_just_over(make, limit):
    assert codes(make(limit)) == []
    over, following = kifu.parse(make(limit + 1) + "\n" + random_text())
    assert [finding.code for finding in kifu.check(over).findings] == ["too-large"]
    assert kifu.check(following).findings == []


@pytest.mark.parametrize("comment", ["; cut ", "{cut ", '{cut [Site "x"] '])
def test_a_game_tag_in_a_comment_starts_a_record_with_the_tags_before_it(comment):
    first, second = kifu.parse(f'K@e1 {comment}[Event "next"] [Game "CheGo"] Q@a1 *')
    assert (first.moves, second.moves, second.tags["Event"]) == (["K@e1"], ["Q@a1"], "next")
    assert kifu.check(second).valid


def test_a_last_skip_is_implied_only_if_a_result_is_claimed():
    for seed in range(200):
        game, rng = kifu.Game("Urigel", {"Columns": 5, "Deal": "1:ForwardFirst 2:Tube+2"}), random.Random(seed)
        while legal := game.legal():
            game.play(action := "skip" if "skip" in legal else rng.choice([each for each in legal if each != "6:"]))
        if action == "skip":
            break
    assert action == "skip"
    head, _ = kifu.write([game.record()]).rsplit("skip", 1)
    assert verdict(head + game.result).finished
    assert not verdict(head.replace(f'"{game.result}"', '"*"') + "*").finished


def test_an_endless_line_of_json_spoils_itself_alone(run, save):
    text = '{"moves": ["' + "x" * (5 << 20) + '"]}\n{"moves": ["K@e1"]}\n'
    found = rows(run("validate", "--json", save(text), status=1).stdout)
    assert [[each["code"] for each in row["findings"]] for row in found] == [["too-large"], []]
