"""The canonical text."""

import kifu
from tests.support.helpers import random_text

RACE = '[Game "Urigel"] a1 a2 a3 a4 a5 a1 a2 a3 '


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


def test_the_shorthand_for_a_resale_has_a_reserve_of_1():
    text = kifu.write(kifu.parse(f'[Deal "2:Tube"] {RACE} 6: auction=Tube sold=1:4 *'))
    assert "auction=Tube reserve=1 bid=4" in text
