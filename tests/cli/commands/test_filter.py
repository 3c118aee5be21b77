import pytest

import kifu

GAMES = """
[Round "1"] [White "Aiko"] [Black "Ben"] [Termination "resignation"] K@e1 K@d8 1-0
[Round "2"] [White "Ben"] [Black "Chie"] K@d8 K@e1 *
[Round "3"] [Komi "2"] K@e1 K@d8 *
[Round "4"] K@d1 K@e8 *
[Round "5"] [Game "Igel"] [Player1 "aiko"] a1 *
"""


def rounds(result):
    return "".join(record.tags["Round"] for record in kifu.parse(result.stdout))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], "12345"),
        (["--player", "Aiko"], "15"),
        (["--player", "Aiko", "--player", "Ben"], "1"),
        (["--result", "1-0"], "1"),
        (["--tag", "Komi=0"], "124"),
        (["--tag", "game=Igel Ärgern"], "5"),
        (["--tag", "Round=3"], "3"),
        (["--tag", "Game=Go"], ""),
        (["--opening", "1. Ke1 Kd8"], "13"),
        (["--unique"], "12345"),
    ],
)
def test_criteria(run, save, options, expected):
    assert rounds(run("filter", *options, save(GAMES))) == expected


def test_valid_and_invalid(run, save):
    path = save(GAMES + '[Round "6"] K@e4 *')
    assert rounds(run("filter", "--valid", path, status=1)) == "12345"
    assert run("filter", "--invalid", path, status=1).stdout == '[Round "6"] K@e4 *\n'


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        ("6: auction=5 sold=2:4", "12"),
        ("6: auction=5 bid=4 pass", "12"),
        ("6: auction=5 unsold", "3"),
        ("6: auction=5", "123"),
        ("6: auction=5 sold=2:5", ""),
        ("6: auction=5 K@e1", ""),
    ],
)
def test_an_opening_means_what_it_would_in_a_record(run, save, opening, expected):
    start = "a1 a2 a3 a4 a5 a1 a2 a3"
    sales = enumerate(("sold=2:4", "bid=4 pass", "pass pass"), 1)
    text = "".join(f'[Game "Urigel"] [Round "{number}"] {start} 6: auction=5 {sale} *\n' for number, sale in sales)
    assert rounds(run("filter", "--opening", f"{start} {opening}", save(text))) == expected


@pytest.mark.parametrize("options", [["--tag", "White"], ["--opening", "banana"], ["--result", "2-0"]])
def test_a_bad_condition_is_refused(run, options):
    assert options[0] in run("filter", *options, "x", status=2).stderr


SEASON = """Round,White,Black,Result,Date,Event,Komi
1,Aiko,Ben,1-0,2026.03.31,Spring Cup,-1.5
2,Ben,Chie,*,2026-4-2,Spring Cup,
9,Chie,Aiko,0-1,2026年4月30日,League,10
10,Aiko,Chie,0-1,2026.10.01,Autumn cup,2
11,Aiko,Dai,0-1,2026.??.??,,
12,Aiko,Emi,0-1,01/05/2026,,
"""


@pytest.mark.parametrize(
    ("conditions", "rounds"),
    [
        (["Date>=2026.04"], [2, 9, 10]),
        (["Date>=2026-04", "date <= 2026/04"], [2, 9]),
        (["Date>2026.04"], [10]),
        (["Date<2027"], [1, 2, 9, 10, 11]),
        (["Round>=9", "Round<11"], [9, 10]),
        (["Komi<=0"], [1, 2, 11, 12]),
        (["Komi>2"], [9]),
        (["Event~*CUP"], [1, 2, 10]),
        (["Black~?e*"], [1]),
        (["White!=aiko"], [2, 9]),
        (["Result=*"], [2]),
    ],
)
def test_ranges_and_patterns(run, save, conditions, rounds):
    found = run("filter", *(f"--tag={condition}" for condition in conditions), save(SEASON)).stdout
    assert [int(record.tags["Round"]) for record in kifu.parse(found)] == rounds


def test_a_date_that_cannot_be_placed_is_pointed_out(run, save):
    assert "2 records were left out" in run("filter", "--tag", "Date>=2026.04", save(SEASON)).stderr
    assert "Write the year first" in run("filter", "--tag", "Date>=1.4.2026", save(SEASON), status=2).stderr


PAIR = '[White "A"] [Black "B"]'


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [
        # The half-turn keeps the squares' colours, and the mirror does not.
        (f"{PAIR} K@e1 K@d8 *", f"{PAIR} K@d8 K@e1 *", 1),
        (f"{PAIR} K@e1 K@d8 *", f"{PAIR} K@d1 K@e8 *", 2),
        (f"{PAIR} K@e1 K@d8 *", '[White "C"] [Black "D"] K@e1 K@d8 *', 2),
        (f'{PAIR} [Round "1"] 1-0', f'{PAIR} [Round "1"] 1-0', 1),
        (f'{PAIR} [Round "1"] 1-0', f'{PAIR} [Round "1"] 0-1', 2),
        (f'{PAIR} [Round "1"] 1-0', f'{PAIR} [Round "2"] 1-0', 2),
        (f'{PAIR} [Round "1"] 1-0', f'{PAIR} [Round "1"] K@e1 1-0', 2),
        (f'{PAIR} [Round "1"] K@e1 1-0', f'{PAIR} [Round "1"] 1-0', 1),
    ],
)
def test_unique_loses_nothing(run, save, first, second, kept):
    assert run("filter", "--unique", save(f"{first}\n\n{second}\n")).stdout.count("[White") == kept


def test_unique_keeps_invalid_records_that_differ_after_their_error(run, save):
    path = save("".join(f"{PAIR} K@e1 K@e1 {last} *\n\n" for last in ("Q@a1", "Q@a2", "Q@a1")))
    assert run("filter", "--invalid", "--unique", path, status=1).stdout.count("[White") == 2


@pytest.mark.parametrize(
    ("condition", "expected"), [("Round=1", "1 1.1 1.10"), ("Round=1.1", "1.1"), ("Round!=1", "11.1 final")]
)
def test_a_round_includes_its_boards(run, save, condition, expected):
    path = save("".join(f'[Round "{number}"] K@e1 *\n' for number in ("1", "1.1", "1.10", "11.1", "final")))
    assert [
        each.tags["Round"] for each in kifu.parse(run("filter", "--tag", condition, path).stdout)
    ] == expected.split()
