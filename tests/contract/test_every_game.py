"""The contract that every registered game keeps."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kifu
from kifu.core import actions as a
from kifu.core.game import Illegal
from kifu.core.games.registry import BUILT_IN_GAMES
from kifu.notation.read.reading import Reading, parse
from kifu.notation.referee.checked import Checked
from tests.support.helpers import RULE_SETS, random_game, random_text, rules, walk

every_game = pytest.mark.parametrize(("name", "options"), RULE_SETS, ids=[name for name, _ in RULE_SETS])
seeds = st.integers(0, 2**32)


def candidates(family):
    squares = [a.Square(column, row) for column in range(9) for row in range(9 if family == "chess-set" else 7)]
    numbers = [kind(number) for kind in (a.Keep, a.Use, a.Reserve, a.Bid) for number in range(8)]
    common = [a.PASS, a.SKIP, a.NameCard("Turbo"), a.NameCard("Tube"), a.NameCard("Nothing"), *numbers]
    common += [a.Roll((low, high)) for low in range(8) for high in range(low, 8)] + [a.Roll((n,)) for n in range(8)]
    if family == "chess-set":
        return common + [a.PlacePiece(piece, square) for piece in "KQRBNP" for square in squares]
    offsets = [(1, 0), (-1, 0), (1, 1), (2, 0), *((0, lanes) for lanes in range(-5, 6))]
    steps = [
        a.Step(square, a.Square(square.column + across, square.row + down), count)
        for square in squares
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
    covered = {(name, option) for name, options in RULE_SETS for option in options}
    families = {(kind.family, option) for kind in BUILT_IN_GAMES for name, option in covered if name == kind.name}
    assert {name for name, _ in RULE_SETS} == {kind.name for kind in BUILT_IN_GAMES}
    assert {(kind.family, option.name) for kind in BUILT_IN_GAMES for option in kind.schema} <= families


@every_game
@settings(max_examples=3)
@given(seed=seeds)
def test_checking_an_action_agrees_with_the_legal_list(name, options, seed):
    game = rules(name, options)
    tried, stages = candidates(game.family), list(walk(game, seed))
    for state, legal, _ in [*random.Random(seed).sample(stages, min(6, len(stages))), stages[-1]]:
        assert len(set(legal)) == len(legal)
        assert {action for action in {*tried, *legal} if accepts(game, state, action)} == set(legal)


@every_game
@settings(max_examples=4)
@given(seed=seeds)
def test_turn_outcome_and_spelling_agree(name, options, seed):
    game = rules(name, options)
    for state, legal, action in walk(game, seed):
        assert (game.turn(state).seat is None) == (game.outcome(state) is not None) == (not legal)
        assert action is None or game.parse(str(action)) == action


@every_game
@settings(max_examples=2)
@given(seed=seeds)
def test_a_symmetry_gives_the_same_game(name, options, seed):
    game = rules(name, options)
    stages = list(walk(game, seed))
    for symmetry in game.symmetries():
        state = game.start()
        for _, _, action in stages[:-1]:
            state = game.play(state, symmetry.action(action))
        assert (game.outcome(state), game.scores(state)) == (game.outcome(stages[-1][0]), game.scores(stages[-1][0]))


@every_game
@settings(max_examples=4)
@given(seed=seeds, limit=st.sampled_from([0, 7, 30, 3000]), event=st.text(st.characters(codec="utf-8"), max_size=12))
def test_writing_then_reading_gives_the_same_record(name, options, seed, limit, event):
    game, event = random_game(name, options, seed, limit), " ".join(event.splitlines())
    text, line = (kifu.write([game.record({"Event": event})], to=form) for form in ("kifu", "jsonl"))
    for written in (text, line):
        (record,) = kifu.parse(written)
        verdict = kifu.check(record)
        assert (verdict.findings, verdict.result, record.tags["Event"]) == ([], game.result, event)
        assert (kifu.write([record]), kifu.write([record], to="jsonl")) == (text, line)


@pytest.mark.parametrize("form", ["kifu", "jsonl"])
@pytest.mark.parametrize("name", [kind.name for kind in BUILT_IN_GAMES])
def test_a_cut_at_any_byte_spares_the_next_record(name, form):
    plain = random_text(name, limit=12, tags={"Event": 'あ "é" {'})
    noted = plain.rstrip("*\n ") + "! {é [x] 表} ; to the end\n() *\n"
    first = kifu.write(kifu.parse(noted), to=form).encode()
    second = random_text(name, seed=1, limit=10, tags={"Event": "whole"}, to=form)
    for cut in range(len(first)):
        *_, last = Reading([first[:cut] + second.encode()]).record_texts()
        checked = Checked(parse(last))
        assert checked.valid, first[:cut]
        assert (checked.header.values["Event"], len(checked.played.written())) == (
            "whole",
            len(next(kifu.parse(second)).moves),
        )
