"""The contract that every game keeps, and what the built-in games promise besides."""

import random
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kifu
from kifu.core import actions as a
from kifu.core.game import Illegal
from kifu.core.games.registry import BUILT_IN_GAMES
from kifu.notation.pipeline import RecordFile, parse_record
from kifu.notation.validate.game import validate_record
from kifu.plugin import check_game
from tests.support.helpers import RULE_SETS, random_game, random_text, rules, walk
from tests.support.plugins import FILES, forgetting_plugins, kind_of

every_game = pytest.mark.parametrize(("name", "options"), RULE_SETS, ids=[name for name, _ in RULE_SETS])
seeds = st.integers(0, 2**32)


@cache
def candidates():
    """Actions of every built-in kind, possible or not, on and just off the boards."""
    squares = [a.Square(column, row) for column in range(9) for row in range(9)]
    numbers = [kind(number) for kind in (a.Keep, a.Use, a.Reserve, a.Bid) for number in range(8)]
    common = [a.PASS, a.SKIP, a.NameCard("Turbo"), a.NameCard("Tube"), a.NameCard("Nothing"), *numbers]
    common += [a.Roll((low, high)) for low in range(8) for high in range(low, 8)] + [a.Roll((n,)) for n in range(8)]
    common += [a.PlacePiece(piece, square) for piece in "KQRBNP" for square in squares]
    offsets = [(1, 0), (-1, 0), (1, 1), (2, 0), *((0, lanes) for lanes in range(-5, 6))]
    steps = [
        a.Step(square, a.Square(square.column + across, square.row + down), count)
        for square in squares
        if square.row < 7
        for across, down in offsets
        for count in (None, 2)
    ]
    return common + steps + [kind(square) for kind in (a.PlaceHedgehog, a.Lift) for square in squares]


def accepts(game, state, action):
    try:
        game.play(state, action)
    except Illegal as refusal:
        assert refusal.code and refusal.reason  # noqa: PT017, PT018
        return False
    return True


def test_the_suite_covers_every_game_and_option():
    assert {name for name, _ in RULE_SETS} == {kind.name for kind in BUILT_IN_GAMES}
    covered = {option for name, options in RULE_SETS for option in rules(name).schema if option.name in options}
    assert {option for kind in BUILT_IN_GAMES for option in kind.schema} <= covered


@pytest.mark.parametrize(("name", "options"), [*RULE_SETS, *((name, {}) for name in FILES)], ids=str)
def test_the_contract_is_kept(name, options):
    with forgetting_plugins():
        check_game(kind_of(name), options, games=1 if name in FILES else 4)


@every_game
@settings(max_examples=3)
@given(seed=seeds)
def test_checking_an_action_agrees_with_the_legal_list(name, options, seed):
    game = rules(name, options)
    tried, positions = candidates(), list(walk(game, seed))
    for state, legal, _ in [*random.Random(seed).sample(positions, min(6, len(positions))), positions[-1]]:
        assert len(set(legal)) == len(legal)
        assert {action for action in {*tried, *legal} if accepts(game, state, action)} == set(legal)


@every_game
@settings(max_examples=4)
@given(seed=seeds, limit=st.sampled_from([0, 7, 30, 3000]), event=st.text(st.characters(codec="utf-8"), max_size=12))
def test_writing_then_reading_gives_the_same_record(name, options, seed, limit, event):
    game, event = random_game(name, options, seed, limit), " ".join(event.splitlines())
    text, line = (kifu.write([game.record({"Event": event})], to=output_format) for output_format in ("kifu", "jsonl"))
    for written in (text, line):
        (record,) = kifu.parse(written)
        verdict = kifu.check(record)
        assert (verdict.findings, verdict.result, record.tags["Event"]) == ([], game.result, event)
        assert (kifu.write([record]), kifu.write([record], to="jsonl")) == (text, line)


@pytest.mark.parametrize("output_format", ["kifu", "jsonl"])
@pytest.mark.parametrize("name", [kind.name for kind in BUILT_IN_GAMES])
def test_a_cut_at_any_byte_spares_the_next_record(name, output_format):
    plain = random_text(name, limit=12, tags={"Event": 'あ "é" {'})
    noted = plain.rstrip("*\n ") + "! {é [x] 表} ; to the end\n() *\n"
    first = kifu.write(kifu.parse(noted), to=output_format).encode()
    second = random_text(name, seed=1, limit=10, tags={"Event": "whole"}, to=output_format)
    for cut in range(len(first)):
        *_, last = RecordFile([first[:cut] + second.encode()], "utf-8").record_texts()
        validated = validate_record(parse_record(last))
        assert validated.valid, first[:cut]
        assert (validated.header.values["Event"], len(validated.replay.written())) == (
            "whole",
            len(next(kifu.parse(second)).moves),
        )
