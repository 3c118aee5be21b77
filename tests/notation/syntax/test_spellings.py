"""The prompt and a file accept the same spellings."""

import random
import re

import pytest

import kifu
from kifu.cli.commands.score_prompt import _meaning
from kifu.notation.parse.text import parse_actions
from kifu.notation.syntax.positions import read_fen, read_rank
from kifu.notation.validate.moves import replay_line
from kifu.notation.validate.short_answers import expand_short_answer
from tests.notation.texts import RACE, SET_UP
from tests.support.helpers import codes

AUCTION = f"{SET_UP} 6: auction=Turbo"
KINGS = "K@e1 K@d8 Q@e4 Q@d5"
SPELLINGS = [
    *(
        ("Territorial", {}, "", typed, "K@e1")
        for typed in (
            *(
                "キングe1",
                "キング e1",
                "キング@e1",
                "キング　ｅ１",
                "ｷﾝｸﾞe1",
                "きんぐ e1",
                "king e1",
                "King@E1",
                "kinge1",
            ),
            *("K e1", "K@ e1", "k @e1", "♔ e1", "Ke1", "1. キング e1"),
        )
    ),
    *(("Territorial", {}, KINGS, typed, "R@a4") for typed in ("ルークa4", "ﾙｰｸ a4", "るーく a4", "rook a4")),
    ("Territorial", {}, KINGS, "knight f3", "N@f3"),
    ("Territorial", {}, KINGS, "B b4", "B@b4"),
    *(("Urigel", {}, SET_UP, typed, "3:") for typed in ("3", "３", "3:")),
    *(("Urigel", {"Deal": "1:Turbo"}, SET_UP, typed, "35:") for typed in ("35", "3 5", "5 3", "3,5")),
    ("Urigel", {"Deal": "1:Turbo"}, f"{SET_UP} 35:", "5", "use=5"),
    ("Urigel", {"Deal": "1:Memory"}, SET_UP, "3", "keep=3"),
    *(
        ("Urigel", {}, f"{SET_UP} 6:", typed, "auction=Turbo")
        for typed in ("Turbo", "turbo", "ターボ", "ﾀｰﾎﾞ", "たーぼ")
    ),
    ("Urigel", {}, f"{SET_UP} 6:", "Zusätzliche Zugmöglichkeit", "auction=Fizzy"),
    *(("Urigel", {}, AUCTION, typed, "bid=5") for typed in ("5", "bid5", "ｂｉｄ５", "bid 5")),
    *(("Urigel", {}, AUCTION, typed, "pass") for typed in ("ぱす", "ﾊﾟｽ", "--")),
]


def record_text(name, options, moves):
    return "".join(f'[{tag} "{value}"]\n' for tag, value in {"Game": name, **options}.items()) + f"\n{moves}\n*\n"


def standard_moves(text):
    assert codes(text) == []
    return next(kifu.parse(kifu.write(kifu.parse(text)))).moves


@pytest.mark.parametrize(("name", "options", "before", "typed", "action"), SPELLINGS)
def test_the_prompt_and_a_file_read_a_spelling_alike(name, options, before, typed, action):
    assert standard_moves(record_text(name, options, f"{before}\n{typed}")) == [*before.split(), action]
    game = kifu.Game(name, options)
    for word in before.split():
        game.play(word)
    record = parse_actions(expand_short_answer(game._rules, game._state, typed), game._rules)
    replay, findings = replay_line(game._rules, record.main, game._state, record.source)
    assert (*findings, *record.findings, *map(str, replay.actions)) == (action,)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("name", "options"), [("Urigel", {}), ("Igel", {}), ("Igel", {"Rules": "Turbo Memory"})])
def test_a_race_typed_one_answer_a_line_is_the_same_game(name, options, seed):
    game, chooser, lines = kifu.Game(name, options), random.Random(seed), []
    while (legal := game.legal()) and len(lines) < 400:
        game.play(action := chooser.choice(legal[:8]))
        lines.append(re.sub("^[a-z]+=|:$", "", action))
    text = record_text(name, options, "\n".join(lines)).replace("*", game.result)
    assert kifu.write(kifu.parse(text)) == kifu.write([game.record()])


@pytest.mark.parametrize(
    ("moves", "expected"),
    [
        ("5 5 a5-b5", []),  # round 5, and then a roll
        ("5 a5-b5", []),  # only a roll can stand before a step
        ("4 2: a2-b2", ["round-number"]),  # the roll follows, so this is a round number
        ("5", ["round-number"]),  # it may be either
        ("5 2 a2-b2\n5", ["syntax"]),
        (
            "6: Turbo 1\n6 2: a2-b2",
            ["syntax", "unexpected-action"],
        ),  # a pass is missing, and the round number is no bid
        ("5\n6:\nTurbo\n5\npass", ["syntax"]),
        ("6: Turbo 3 (4) pass", ["syntax"]),
        ("6: Turbo 3! (4) pass", []),
    ],
)
def test_a_number_that_may_be_a_round_number(moves, expected):
    assert codes(f"{RACE}{moves}\n*") == expected


def test_a_wrong_short_answer_is_refused_like_the_action():
    assert codes(f"{RACE}6: Turbo 3 2 *") == codes(f"{RACE}6: auction=Turbo bid=3 bid=2 *") != []
    assert codes("1. キング e4 キング d8 *") == ["king-edge"]


def test_piece_names_in_records_without_tags_and_in_json():
    for text in ("キング e1\nキング d8\n*", "1. king e1 K d8 *", '{"moves": ["king e1", "キングd8"]}'):
        assert standard_moves(text) == ["K@e1", "K@d8"]
    assert codes('Queen e4\n\n[Game "Territorial"]\n\nK@e1 *') == ["stray-text"]
    assert codes("1. K@e1 K@d8 2. knight\nf3 *") == ["syntax"]  # at the prompt, that would place a pawn


def test_japanese_boards_and_answers():
    assert read_rank("白黒○●・･Ｋ〇", 1) == "XxXx..KX"
    assert read_fen("k黒6/8/8/8/8/8/8/K○6") == read_fen("kx6/8/8/8/8/8/8/KX6")
    (diagram,) = kifu.parse("k●・・・・・・\n" + "・・・・・・・・\n" * 6 + "K白・・・・・・\n")
    assert diagram.tags["FEN"] == "kx6/8/8/8/8/8/8/KX6"
    assert [_meaning(word) for word in ("はい", "いいえ", "戻る", "Ｙ", "８")] == ["yes", "no", "back", "yes", "8"]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("ウリゲル", "Urigel"),
        ("イーゲル・エルガーン", "Igel"),
        ("ｲｰｹﾞﾙｴﾙｶﾞｰﾝ", "Igel"),
        ("チェスニム", "ChessNim"),
        ("チェゴ", "CheGo"),
    ],
)
def test_games_have_japanese_names(typed, name):
    assert kifu.Game(typed).record().tags["Game"] == name
    assert f'[Game "{name}"]' in kifu.write(kifu.parse(f'[Game "{typed}"]\n\n*'))
