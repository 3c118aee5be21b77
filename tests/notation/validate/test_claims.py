"""Tags and results, held against the moves."""

import random

import pytest

import kifu
from tests.support.helpers import codes, random_game, verdict

RACE = '[Game "Urigel"] a1 a2 a3 a4 a5 a1 a2 a3 '
WHOLE = " ".join(random_game().record().moves)
RESULT = random_game().result
WRONG = "1-0" if RESULT != "1-0" else "0-1"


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
