"""The bulk validator accepts a race exactly if the rules do."""

import random
import re
from functools import cache

import pytest

import kifu
from kifu.core.engine.compiled.race.replay import RaceReplay
from kifu.core.games.race.igel import Igel
from kifu.core.games.race.urigel import Urigel
from kifu.notation.validate.bulk import read_race_word
from tests.notation.validate.test_bulk import compare_records, replaced
from tests.support.helpers import RULE_SETS, random_game, rules, verdict

SMALL = {"Lanes": 3, "Columns": 5, "Pits": "c2"}
RACES = [
    *((name, options) for name, options in RULE_SETS if "gel" in name.lower()),
    ("Igel", SMALL | {"Seats": 6, "Rules": "Jostle ForwardFirst Sandwich", "HedgehogsHome": 1}),
    ("Urigel", SMALL | {"Seats": 3, "MaxBid": 9, "Sixes": 3, "Bidding": "open", "Cards": "Memory Turbo ForwardFirst"}),
    ("Urigel", SMALL | {"Sixes": 0, "Deal": "1:Turbo+9 2:Jostle+7", "ChipReturn": 3}),
]
OPTIONS = {
    "Seats": range(2, 7),
    "Lanes": range(3, 6),
    "Columns": (5, 6, 12),
    "Pits": ("none", "b1 b2 b3", "d1 c2"),
    "HedgehogsHome": range(1, 5),
    "Rules": ("all", "Fizzy Jostle Tube", "Anarcho Backwards Memory", "ForwardFirst Turbo Urhedgehog"),
    "Cards": ("all", "Turbo Memory", "Turbo Memory Jostle Sandwich"),
    "Deal": ("none", "1:Turbo+3 2:Memory", "2:Turbo 2:Memory+20"),
    "MaxBid": (1, 5, 12),
    "Sixes": range(6),
    "Naming": ("free", "drawn"),
    "Bidding": ("once", "open"),
    "ChipReturn": (1, 2, 9),
}
WORDS = [
    *("pass", "skip", "|", "5.", "5...", "5", "0.", "unsold", "sold=1:2", "!", "{a}", "???", "K@a1", "1-0", "^a1"),
    *("0:", "03:", "7:", "46:", "66:", "123:", "keep=1", "keep=6", "use=1", "reserve=0", "bid=0", "bid=" + "9" * 30),
    *("auction=Tube", "auction=5", "auction=None", "@a0", "@b1", "@a9", "a1-a1", "a1-b1x1", "a1-b1x2", "a9-b9"),
]


@cache
def records():
    tags = {"Player1": "Aiko", "Player2": "Ben", "Round": "1"}
    return [kifu.write([random_game(*race, seed).record(tags)]) for race in RACES for seed in range(2)]


def changed_moves(rng, moves):
    """One change, which may or may not spoil the game."""
    words = moves.split()
    pattern, new = rng.choice(
        [
            (r"\S+", rng.choice(["", "& &", rng.choice(words), rng.choice(WORDS)])),
            (r"\S+", f"& {rng.choice([rng.choice(words), *WORDS])}"),
            ("[0-9]", str(rng.randrange(8))),
            (r"(?<==)[0-9]+", str(rng.randrange(11))),
            (r"(?<=auction=)\w+", rng.choice(["Turbo", "Memory", "Fizzy"])),
            ("pass", rng.choice(["", "bid=1", "bid=4"])),
            (r"(?<= )(.)[1-6]-\1[1-6]\S*", rng.choice(["", "skip"])),
            (r"\S+\s*\Z", rng.choice(["", "& pass ", "& | "])),
        ]
    )
    return replaced(rng, pattern, new, moves)


def changed_race(rng, text):
    tags, _gap, rest = text.partition("\n\n")
    moves, result = rest.rsplit(maxsplit=1)
    if rng.random() < 0.5:
        return f"{tags}\n\n{changed_moves(rng, moves)} {result}\n"
    line = rng.choice(
        ['[Player3 "Ben"]', '[Player3 "Chie"]', '[White "Chie"]', '[Seats "3"]', '[Lanes "4"]', '[Komi "1"]']
    )
    pattern, new = rng.choice(
        [
            ("Ben", rng.choice(["Aiko", "aiko", "BYE", ""])),
            (r"(?m)^\[.*\n", rng.choice(["", f"&{line}\n"])),
            ('(?<=Result ")[^"]*', rng.choice(["1-0", "0-1", "0-1-0", "*", "Aiko", "3-1"])),
            ('(?<=Score ")[0-9]', "3"),
        ]
    )
    return replaced(rng, pattern, new, text)


def compare_moves(seed, trials):
    """Returns how many changed games were accepted, and how many refused."""
    rng, accepted = random.Random(seed), []
    for index, race in enumerate(RACES):
        game = rules(*race)
        replay = RaceReplay(game, lambda word, game=game: read_race_word(game, word.decode()))
        for _ in range(trials):
            tags, _gap, rest = records()[2 * index + rng.randrange(2)].partition("\n\n")
            moves = changed_moves(rng, rest.rsplit(maxsplit=1)[0])
            if ending := replay.play(moves.encode()):
                result = "-".join(f"1/{len(ending[1])}" if seat in ending[1] else "0" for seat in range(game.seats))
                bare_tags = re.sub(r"\n\[(Result|Score) .*", "", tags)
                found = verdict(f"{bare_tags}\n\n{moves} {result.replace('1/1', '1')}")
                assert (found.findings, found.finished, tuple(found.scores)) == ([], True, ending[0]), moves
            accepted.append(bool(ending))
    return accepted.count(True), accepted.count(False)


def test_changed_moves_are_accepted_only_if_they_are_legal():
    assert min(compare_moves(1, 150)) > 50


def test_every_clean_race_is_accepted_but_the_last():
    assert compare_records("\n".join(records()).encode()) == len(records()) - 1


def race_with_random_options(rng):
    game_class = rng.choice([Igel, Urigel])
    names = ["Seats", *(option.name for option in game_class.schema)]
    game = random_game(game_class.name, {name: rng.choice(OPTIONS[name]) for name in names}, rng.random(), limit=10**4)
    return kifu.write([game.record()])


def test_races_under_every_option_are_accepted():
    rng = random.Random(3)
    assert compare_records("\n".join(race_with_random_options(rng) for _ in range(13)).encode()) == 12


def test_an_accepted_race_is_just_what_the_referee_makes_of_it():
    rng = random.Random(2)
    texts = [changed_race(rng, rng.choice(records())) for _ in range(80)]
    assert 10 < compare_records("\n".join(texts).encode()) < 70


@pytest.mark.parametrize("word", ["a1-a1", "a1-b1x1", "@a0", "@a9", "use=256", "pass", "0:", "03:", "7:"])
def test_a_word_whose_code_could_be_that_of_another_is_refused(word):
    game, moves = rules("Igel"), records()[0].partition("\n\n")[2].split()[:-1]
    replay = RaceReplay(game, lambda word: read_race_word(game, word.decode()))
    assert replay.play(" ".join(moves).encode())
    for index in range(60):
        assert not replay.play(" ".join([*moves[:index], word, *moves[index + 1 :]]).encode())
