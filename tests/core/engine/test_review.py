from itertools import accumulate, islice, pairwise

import pytest

from kifu.core.engine.review import (
    Comparison,
    DecisionReview,
    compare_with_best,
    first_proven_index,
    review_game_actions,
)
from kifu.core.engine.searcher import Budget, SearchResult, margin_for_seat, shares_from_margin
from kifu.core.engine.win_probability import Scale, convert_to_scale
from tests.support.helpers import RULE_SETS, rules, walk

GAME = rules()
STATES, _, ACTIONS = zip(*walk(GAME, 0), strict=True)


def review_game(game, states, actions, nodes, scale=Scale.HUMAN):
    comparisons = list(compare_with_best(game, zip(states, actions, strict=False), Budget(nodes=nodes), scale))
    return review_game_actions(game, states, actions, comparisons)


def value(ply, margin, *, exact=False, other=False, scale=Scale.HUMAN):
    """Returns a result for the action at this ply of a random game, or for another action."""
    action = next(candidate for candidate in GAME.legal(STATES[ply]) if (candidate != ACTIONS[ply]) == other)
    result = SearchResult((action,), shares_from_margin(margin, None if exact else 1), margin, exact, 1, 1)
    return convert_to_scale(GAME, STATES[ply], result, scale)


def review_from(first_ply, *comparisons):
    last = first_ply + len(comparisons)
    return review_game_actions(GAME, STATES[first_ply : last + 1], ACTIONS[first_ply:last], comparisons)


@pytest.mark.parametrize("scale", Scale)
@pytest.mark.parametrize(("name", "options"), [*RULE_SETS, ("Igel", {"Seats": 6})])
def test_each_position_has_one_value(name, options, scale):
    game = rules(name, options)
    states, _, actions = zip(*islice(walk(game, 1), 4 if name.startswith("Che") else 45), strict=True)
    notes = review_game(game, states, actions[:-1], 20, scale)
    assert all(note.after == following.before for note, following in pairwise(notes))
    for note, action in zip(notes, actions, strict=False):
        assert sum(note.before.shares) == pytest.approx(1, abs=1e-3)
        if isinstance(note, DecisionReview):
            assert note.drop >= 0
            assert note.best != action or note.drop == 0
    if outcome := game.outcome(states[-1]):
        assert notes[-1].after.shares == pytest.approx(outcome.shares(game.seats), abs=1e-4)


def test_a_known_blunder_is_named_and_the_moves_in_a_lost_position_are_not():
    words = "K@h2 K@f1 B@f4 B@e2 P@g2 R@e4 P@d2 R@e6 P@d6 Q@b7 R@b6 B@g6 P@e3 P@d7"
    actions = [GAME.parse(word) for word in words.split()]
    states = list(accumulate(actions, GAME.play, initial=GAME.start()))
    blunder, _reply, last = review_game(GAME, states[11:], actions[11:], 200_000)
    assert blunder.glyph
    assert blunder.points > 1
    assert last.glyph is None
    reason = GAME.why_worse(states[12], actions[12:], [GAME.parse("Q@c7")])
    assert str(reason) == "It lets Black play P@d7: 10 of Black's squares become doubled."


@pytest.mark.parametrize("scale", Scale)
@pytest.mark.parametrize("ply", [2, 20, 28])
def test_the_narrowest_win_thrown_away_is_a_blunder(ply, scale):
    best, played = value(ply, 0.5, exact=True, other=True, scale=scale), value(ply, -0.5, exact=True, scale=scale)
    (note,) = review_from(ply, Comparison(best, played, 0))
    assert (note.glyph, note.points) == ("??", 1)


def test_what_is_proven_later_holds_earlier():
    hopeful, lost = value(20, 3, scale=Scale.ENGINE), value(21, -2, exact=True, scale=Scale.ENGINE)
    notes = review_from(20, Comparison(hopeful, hopeful, 0), Comparison(lost, lost, 0))
    assert (notes[0].before.shares, notes[0].before.margin, notes[0].drop) == ((0, 1), -2, 0)
    assert (notes[0].before.exact, first_proven_index(notes)) == (False, 0)


@pytest.mark.parametrize(("confirmed", "glyph"), [(0.01, None), (0.06, "?!"), (0.11, "?"), (0.3, "??")])
def test_a_glyph_is_no_worse_than_the_comparison_found(confirmed, glyph):
    (note,) = review_from(20, Comparison(value(20, 6, other=True), value(20, -6), confirmed))
    assert note.glyph == glyph
    assert 0 < note.points <= 12


def test_the_human_scale_is_nearer_to_even():
    assert 0.5 < value(2, 1).shares[0] < 0.6 < value(2, 1, scale=Scale.ENGINE).shares[0]
    assert 0.6 <= value(24, 1, exact=True).shares[0] < value(24, 5, exact=True).shares[0] < 1


def test_solved_positions_have_the_margin_of_best_play():
    def best_lead(state):
        if GAME.outcome(state):
            white, black = GAME.scores(state)
            return black - white if state.side else white - black
        return max(-best_lead(GAME.play(state, action)) for action in GAME.legal(state))

    notes = review_game(GAME, STATES[-3:], ACTIONS[-3:-1], 50_000)
    assert [margin_for_seat(note.before, note.seat) for note in notes] == [best_lead(state) for state in STATES[-3:-1]]


@pytest.mark.parametrize("scale", Scale)
def test_the_expected_luck_of_a_roll_is_zero(scale):
    game = rules("Urigel", {"Deal": "1:Turbo 2:Memory", "MaxBid": 5})
    for state in [state for state, _, _ in walk(game, 1) if game.turn(state).dice][:40:8]:
        odds = dict(game.odds(state))
        gains = {roll: review_game(game, [state, game.play(state, roll)], [roll], 1, scale)[0].gains for roll in odds}
        assert sum(odds[roll] * gains[roll][0] for roll in odds) == pytest.approx(0, abs=1e-4)
        assert any(gain for gain, _ in gains.values())
