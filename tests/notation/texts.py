"""Bits of notation that many tests build on."""

import kifu

MOVES = ["K@e1", "K@d8", "Q@e4"]
OPENING = "1. K@e1 K@d8 2. Q@e4"
SET_UP = "@a1 @a2 @a3 @a4 @a5 @a1 @a2 @a3 "
RACE = f'[Game "Urigel"]\n\n{SET_UP}'


def formatted(text):
    """Also checks that a second pass, in either form, changes nothing."""
    once = kifu.write(kifu.parse(text))
    assert kifu.write(kifu.parse(once)) == once
    assert kifu.write(kifu.parse(kifu.write(kifu.parse(text), to="jsonl"))) == once
    return once


def sheet(white="Mira", black="Olek", result="1-0", closing="*", **more):
    tags = {"White": white, "Black": black, "Result": result, **more}
    return "".join(f'[{name} "{value}"]\n' for name, value in tags.items() if value) + f"\n{closing}\n\n"
