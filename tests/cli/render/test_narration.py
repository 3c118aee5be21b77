"""What the terminal and the pictures say of a step: its effects, its glyphs and its chances."""

import re
from pathlib import Path

import pytest

from kifu.cli.render.svg.shapes import wrap_text
from kifu.cli.render.text.captions import format_chance
from kifu.core.engine.searcher import SearchResult
from kifu.notation.write import annotations
from tests.cli.render.test_pictures import texts
from tests.support.helpers import random_text

JOSTLE = '[Game "Urigel"] [Deal "1:Jostle+5"] a1 a2 a3 a4 a5 a1 a2 a3 4: a4-b4 | 1: a1-b1 | 4: a5-a4 a4-b4 *'
CAPTURE = '[Game "CheGo"] K@e8 B@d1 P@d6 N@e1 P@a5 Q@b7 N@b6 *'
# Seat 1 finishes at once, and then returns a chip after every turn. Seat 2 changes lanes last, or does not.
RETURNS = """[Game "Urigel"] [Columns "5"] [Pits "none"] [HedgehogsHome "1"] [Deal "1:Tube+9 2:ForwardFirst+3"]
a1 a2 a3 a4 a5 a1 a2 a3 5: a5-b5 | 4: a4-b4 | 5: b5-c5 | 4: b4-c4 | 5: c5-d5 | 4: c4-d4
5: d5-e5 | 1: a1-b1 | pass | 6: auction=Turbo bid=2 pass *"""
UNPROVEN = "K@e1 {[%kifu depth 9] [%win 1.000 0.000]} K@d8 {[%kifu exact] [%win 1.000 0.000]} Q@e4 *"


@pytest.mark.parametrize(
    ("share", "unproven", "proven"),
    [(0, "<1%", "0%"), (0.005, "<1%", "<1%"), (0.5, "50%", "50%"), (0.995, ">99%", ">99%"), (1, ">99%", "100%")],
)
def test_only_a_proof_is_certain(share, unproven, proven):
    assert (format_chance(share), format_chance(share, proven=True)) == (unproven, proven)


@pytest.mark.parametrize(("exact", "written"), [(False, "[%win 0.9999 0.0001]"), (True, "[%win 1.000 0.000]")])
def test_a_comment_is_certain_only_of_a_proof(exact, written):
    assert written in annotations.evaluation_comment("luck", SearchResult((), (1.0, 0.0), None, exact, 1, 1))


def test_the_terminal_tells_a_stored_estimate_from_a_proof(run, save):
    notes = [line for line in run("replay", save(UNPROVEN)).stdout.splitlines() if "chances" in line]
    assert notes == ["  ; chances >99% <1%.", "  ; chances 100% 0%."]


def test_the_terminal_shows_no_glyph_as_a_number(run, save):
    shown = run("replay", save("K@e1! $14 $0 (K@a1 $23 (K@h1 $19)) K@d8 $250 *")).stdout
    assert "$" not in shown
    assert "K@e1! +=\n  ; White has a slight advantage.\n" in shown
    assert "Variation: K@a1 {Black is in zugzwang.} (K@h1 -+ {Black has a decisive advantage.})" in shown
    assert "PGN annotation number 250" in shown


@pytest.mark.parametrize(
    ("record", "told"),
    [
        (JOSTLE, "Seat 1 pushes a hedgehog of Seat 2 from b4 to c4 with Jostle."),
        (CAPTURE, "Black captures the white pawn on a5."),
        (RETURNS, "Seat 1 buys Turbo from the bank for 2 chips. Seat 1 returns 1 chip."),
    ],
    ids=["push", "capture", "return"],
)
def test_unwritten_effects_are_described(run, save, record, told):
    run("replay", save(record), "--svg", "a.svg")
    assert told in " ".join(texts("a.svg"))
    assert told in " ".join(run("replay", "--at", "end", save(record)).stdout.split())


def test_the_board_includes_an_unwritten_skip_whose_effects_are_described(run, save):
    shown = run("replay", "--at", 24, save(RETURNS)).stdout
    assert "1 home, 7 chips" in shown
    assert shown.endswith("Seat 1 returns 1 chip.\nSeat 1 to pass; score 1-0\n")
    assert "Seat 1 to change lanes or skip" in run("replay", "--at", 9, save(RETURNS)).stdout


def test_a_picture_has_every_letter_of_a_long_name(run, save):
    name = "寿限無" * 60
    run("replay", save(random_text(tags={"White": name, "Black": name})), "--svg", "a.svg")
    assert "".join(texts("a.svg")).count(name) == 3  # beside each score, and in the verdict


def test_a_picture_breaks_a_line_outside_a_japanese_name():
    assert wrap_text("White (山田 太郎) wins", 100, 14) == ["White", "(山田 太郎)", "wins"]
    assert wrap_text("Anna Müller-Lüdenscheidt", 120, 14) == ["Anna Müller-", "Lüdenscheidt"]


@pytest.mark.parametrize(
    ("actions", "pushes"),
    [
        (
            "3: a3-b3 | 1: a1-b1 | 5: a4-a3",
            ["a hedgehog of Seat 1 from a3 to b3", "a hedgehog of Seat 2 from b3 to c3"],
        ),
        ("1: a1-b1 | 2: a2-b2 | 2: b2-a2", ["a hedgehog of Seat 2 from a2 to b2"]),
        ("4: a3-a2", ["2 hedgehogs from a2 to b2"]),
        ("5: a5-b5", []),
    ],
    ids=["chain", "backwards", "stack", "none"],
)
def test_each_push_is_described(run, save, actions, pushes):
    race = f'[Game "Urigel"] [Deal "1:Jostle+5 1:Backwards+1 1:Anarcho+1"] a1 a2 a3 a4 a5 a1 a2 a3 {actions} *'
    assert re.findall("pushes (.*) with Jostle", run("replay", "--at", "end", save(race)).stdout) == pushes


def test_a_picture_is_marked_as_made_by_kifu(run, save):
    run("replay", save("K@e1 *"), "--svg", "a.svg")
    assert Path("a.svg").read_text("utf-8").splitlines()[1] == "<!-- Made by kifu -->"
