"""Each rule, as a record that breaks it and the words that a player gets."""

import pytest

from tests.core.games.examples import SHORT, SHORT_START
from tests.support.helpers import verdict

KINGS = "K@e1 K@d8 "
START = "a1 a2 a3 a4 a5 a6 a2 a1 "  # seat 1 is on top in lanes 2, 3 and 5
URIGEL = "a1 a2 a3 a4 a5 a1 a2 a3 "
LATE = '[FEN "kpppp3/pppprr2/bbn5/8/8/BBNN4/PPPPRR2/KPPPP3 b"]'


def record(game, moves, **tags):
    return "".join(f'[{name} "{value}"]\n' for name, value in {"Game": game, **tags}.items()) + moves + " *"


REFUSALS = [
    ("Territorial", {}, "Q@e4", "king-first", "White must place the king first"),
    ("Territorial", {}, "K@e4", "king-edge", "e4 is not"),
    ("Territorial", {}, "K@i9", "off-board", "no square i9"),
    ("Territorial", {}, "K@i1", "off-board", "no square i1"),
    ("Territorial", {}, "K@a10", "off-board", "no square a10"),
    ("Territorial", {}, "K@a0", "off-board", "no square a0"),
    ("Territorial", {}, "pass", "cannot-pass", "White can still place"),
    ("Territorial", {}, "K@e1 K@e1", "occupied", "taken by the white king. It was placed on line 2."),
    ("Territorial", {}, KINGS + "K@a1", "not-in-hand", "no king left"),
    ("Territorial", {}, KINGS + "R@b5", "no-anchor", "A white rook on b5 would reach none of White's pieces."),
    ("Territorial", {}, KINGS + "P@e4", "no-anchor", "none reaches e4"),
    ("Territorial", {}, KINGS + "pass", "cannot-pass", "White can still place"),
    ("Territorial", {}, KINGS + "bid=3", "unexpected-action", "waiting for White"),
    ("Territorial", {}, LATE + " N@c8", "occupied", "c8 is taken"),
    ("Territorial", {}, LATE + " N@d5", "queen-last", "Black may not keep the queen"),
    ("ChessNim", {}, "R@a1 P@b1", "no-progress", "fewer than 49"),
    ("ChessNim", {}, "pass", "cannot-pass", "Nobody passes"),
    ("ChessNim", {"Pieces": "Q"}, "K@a1", "not-in-hand", "without a king"),
    ("ChessNim", {"Pieces": "Q"}, "Q@a1 Q@b3 Q@c5", "game-over", "no piece left"),
    ("CheGo", {}, "Q@e4 N@e5", "not-neutral", "belongs to White, who reaches it from e4"),
    ("CheGo", {}, "Q@e4 N@f6", "attacks-piece", "would reach the piece on e4"),
    ("CheGo", {}, "P@e8", "no-reach", "no empty square"),
    ("CheGo", {}, "pass pass Q@a1", "game-over", "Both sides passed"),
    ("Igel", {}, "a1 a1", "not-lowest", "a1 already has 1 hedgehog"),
    ("Igel", {}, "b1", "not-lowest", "not in the start column"),
    ("Igel", {}, START + "7:", "bad-roll", "not 7"),
    ("Igel", {}, START + "35:", "no-power", "Turbo"),
    ("Igel", {}, START + "keep=3", "no-power", "Memory"),
    ("Igel", {}, START + "3: use=3", "no-power", "Turbo or Memory"),
    ("Igel", {}, START + "3: a4-b4", "wrong-lane", "The die shows 3"),
    ("Igel", {}, START + "3: a4-a3", "not-yours", "belongs to Seat 2"),
    ("Igel", {}, START + "3: a3-a5", "not-adjacent", "not neighbours"),
    ("Igel", {}, START + "3: a3-c3", "not-adjacent", "neither"),
    ("Igel", {}, START + "3: c3-d3", "empty-square", "no hedgehog on c3"),
    ("Igel", {}, START + "3: a3-a7", "off-board", "no square a7"),
    ("Igel", {}, START + "3: a1-a0", "off-board", "no square a0"),
    ("Igel", {}, START + "3: 4:", "must-advance", "from a3"),
    ("Igel", {}, START + "3: a2-a3 a3-a4", "must-advance", "only one lane change"),
    ("Igel", {}, START + "pass", "cannot-pass", "waiting for Seat 1 to roll"),
    ("Igel", {}, START + "3: ^a1", "no-power", "Fizzy"),
    ("Igel", {}, START + "3: a2-a3x2", "no-power", "Sandwich"),
    ("Igel", {}, START + "3: a3-b3 3: b3-a3", "no-power", "Backwards"),
    ("Igel", {}, START + "3: a3-b3 3: a1-a6", "not-adjacent", "only with Tube"),
    ("Igel", {}, START + "5: a5-b5 5: b5-c5 5: c5-d5", "in-pit", "The pit on c5"),
    ("Igel", SHORT, SHORT_START + "1: a1-b1 1: b1-c1 1: c1-d1 1: d1-e1 1: e1-e2", "at-goal", "cannot move any more"),
    ("Igel", {"Rules": "Fizzy"}, START + "3: ^a1", "cannot-lift", "the one on a2 is free"),
    ("Igel", {"Rules": "Sandwich"}, START + "3: a2-a3x2", "bad-sandwich", "bottom one belongs to Seat 2"),
    ("Igel", {"Rules": "Sandwich"}, START + "3: a2-a3x3", "bad-sandwich", "2 hedgehogs, not 3"),
    ("Igel", {"Rules": "Sandwich"}, START + "3: a2-a3x1", "bad-sandwich", "at least 2 hedgehogs"),
    ("Igel", {"Rules": "Turbo"}, START + "3:", "bad-roll", "rolls 2 dice"),
    ("Igel", {"Rules": "Turbo"}, START + "35: use=4", "no-such-die", "only 3 or 5"),
    ("Igel", {"Rules": "Memory"}, START + "3:", "unexpected-action", "spare die"),
    ("Igel", {"Rules": "Memory"}, START + "keep=7", "bad-roll", "rolled again"),
    ("Igel", {"Rules": "ForwardFirst"}, START + "3: a2-a3", "must-advance", "comes afterwards"),
    ("Urigel", {}, URIGEL + "6: auction=Trubo", "no-such-card", "Did you mean Turbo?"),
    ("Urigel", {"Cards": "Tube"}, URIGEL + "6: auction=5", "no-such-card", "Turbo is not in play"),
    ("Urigel", {}, URIGEL + "6: auction=9 bid=3 bid=3", "bid-too-low", "Seat 2 bid 3 on line 2"),
    ("Urigel", {}, URIGEL + "6: auction=9 bid=0", "bid-too-low", "at least 1"),
    ("Urigel", {}, URIGEL + "6: auction=9 bid=1000", "bid-too-high", "999"),
    ("Urigel", {}, URIGEL + "6: auction=9 pass 3:", "unexpected-action", "waiting for Seat 1 to bid for Tube or pass"),
    ("Urigel", {}, URIGEL + "6: auction=9 sold=3:4", "unexpected-action", "there are 2 seats"),
    ("Urigel", {}, URIGEL + "6: auction=9 pass unsold", "unexpected-action", "has begun"),
    ("Urigel", {"Deal": "2:Tube"}, URIGEL + "6: auction=9 reserve=0", "bid-too-low", "must be at least 1"),
    ("Urigel", {"Deal": "2:Tube"}, URIGEL + "6: auction=9 reserve=4 bid=3", "bid-too-low", "reserve for Tube is 4"),
    ("Urigel", {"Deal": "2:Tube"}, URIGEL + "6: auction=9 pass", "unexpected-action", "set a reserve"),
    ("Urigel", {"Player2": "Ben"}, URIGEL + "6: auction=5 sold=2:4\n3:", "bad-roll", "Ben bought Turbo on line 3"),
]


@pytest.mark.parametrize(("game", "tags", "moves", "code", "words"), REFUSALS)
def test_a_broken_rule_is_named_at_its_action(game, tags, moves, code, words):
    text = record(game, moves, **tags)
    (finding,) = verdict(text).findings
    assert finding.code == code
    assert words in finding.message
    assert text.splitlines()[finding.line - 1][finding.column - 1 :] == moves.split()[-1] + " *"
