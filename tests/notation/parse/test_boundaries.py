"""Where a record ends, and how large it may be."""

import pytest

import kifu
from kifu.notation.parse.text import parse_text
from kifu.notation.split.text import split_records
from tests.notation.texts import OPENING
from tests.support.helpers import codes, random_game, random_text, rows


def test_records_are_the_same_however_the_text_arrives():
    text = f'Title\nKe1\nKd8\n*\n[Round "1"]\n```\n{OPENING}\n```\n[Komi: 2]\n[Game: Territorial]\n% x\n+/-\nEnd\n'
    whole, by_line = (
        [(record.tags, [move.word for move in record.main.moves]) for record in map(parse_text, split_records(texts))]
        for texts in ([text], text.splitlines(keepends=True))
    )
    assert len(whole) == 3
    assert whole == by_line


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


@pytest.mark.parametrize("comment", ["; cut ", "{cut ", '{cut [Site "x"] '])
def test_a_game_tag_in_a_comment_starts_a_record_with_the_tags_before_it(comment):
    first, second = kifu.parse(f'K@e1 {comment}[Event "next"] [Game "CheGo"] Q@a1 *')
    assert (first.moves, second.moves, second.tags["Event"]) == (["K@e1"], ["Q@a1"], "next")
    assert kifu.check(second).valid


def nested(depth):
    return "K@e1 " + "(K@e1 " * depth + ")" * depth + " *"


def with_actions(count):
    """A long variation is cheaper to check than as many short ones."""
    game = random_game().record().moves
    whole, single = divmod(count - 1, len(game))
    return "K@e1 " + f"({' '.join(game)}) " * whole + "(K@a1) " * single + "*"


def of_size(size):
    return "K@e1 {" + "x" * (size - 9) + "} *"


@pytest.mark.parametrize(("make", "limit"), [(nested, 100), (with_actions, 100_000), (of_size, 4 << 20)])
def test_each_limit_just_under_and_just_over(make, limit):
    assert codes(make(limit)) == []
    over, following = kifu.parse(make(limit + 1) + "\n" + random_text())
    assert [finding.code for finding in kifu.check(over).findings] == ["too-large"]
    assert kifu.check(following).findings == []


def test_an_endless_line_of_json_spoils_itself_alone(run, save):
    text = '{"moves": ["' + "x" * (5 << 20) + '"]}\n{"moves": ["K@e1"]}\n'
    found = rows(run("validate", "--json", save(text), status=1).stdout)
    assert [[finding["code"] for finding in row["findings"]] for row in found] == [["too-large"], []]
