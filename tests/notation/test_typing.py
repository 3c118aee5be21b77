"""What people type: titles and fences, PGN's habits, other languages, and scoresheets."""

import json

import pytest

import kifu
from kifu.core.games.race.powers import POWERS
from kifu.notation.read.parsing import parse_text
from kifu.notation.read.splitting import split_records
from kifu.notation.referee.history import bare_answer, play_words
from kifu.notation.syntax.tags import TAG_NAMES
from tests.support.helpers import ROOT, codes, rows, rules, verdict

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


def table(run, save, text, *columns):
    """The standings, which formatting must not change."""
    before, after = (rows(run("standings", "--json", save(each)).stdout) for each in (text, formatted(text)))
    assert before == after
    return {row["player"]: tuple(row[column] for column in columns) for row in before}


TITLES = [
    "Our first game:",
    "Round 1",
    "1. Runde",
    "2026 Winter Cup",
    "2026",
    "1 May",
    "3.5.2026",
    "U12 Championship",
    "# Club night\n---",
    "**Final**",
    "* boards\n* clocks",
    "1-0 for Mira at last",
    "Bring:\n1. A4 paper\n2. Two boards",
    "1. Mira beat Olek 1-0\n2. Pia drew",
    "Notes\n1. K@e1 is the usual start\n--\nA1",
    "Notes {as in\n1. K@e1 K@d8\n}",
    "第１局",
]


@pytest.mark.parametrize("title", TITLES)
@pytest.mark.parametrize("header", ["", '[White "Mira"]\n'])
def test_a_title_is_no_game_and_hides_none(title, header):
    text = f"{title}\n{header}{OPENING} *\n"
    assert [record.moves for record in kifu.parse(text)] == [MOVES]
    assert codes(text) == ["stray-text"]
    assert title.split()[-1] in formatted(text)


@pytest.mark.parametrize(
    "text",
    [
        f"Game one: {OPENING} *",
        f"Title\n{{intro}} {OPENING} *",
        f"Title\n`{OPENING} *`",
        "Title\nKe1\nKd8\nQe4\n*",
        "Title\n1\tK@e1\tK@d8\n2\tQ@e4\n*",
        f"Title\r\n\r\n```pgn\r\n{OPENING}\r\n```\r\nThanks",
    ],
)
def test_actions_are_found_in_prose(text):
    assert f"{OPENING} *" in formatted(text)


def test_a_slip_under_a_title_is_an_error():
    assert codes("Title\n1. K@e1 Kxd8 *") == ["stray-text", "syntax"]


@pytest.mark.parametrize("prose", [f"She opened {OPENING} and won", "Better:\n12. Q@e4 N@c6 13. P@d4"])
def test_actions_that_stay_prose_are_pointed_out(prose):
    assert codes(f"{OPENING} *\n{prose}\n") == ["stray-text", "stray-actions"]


@pytest.mark.parametrize("fence", ["```", "```kifu", "~~~", "````pgn"])
@pytest.mark.parametrize(
    "layout",
    [
        "{open}\n{moves}\n{close}\n",
        '{open}\n[Round "1"]\n{moves}\n{close}\n',
        '[Round "1"]\n{open}\n{moves}\n{close}\n',
    ],
)
def test_fences_are_passed_over(fence, layout):
    text = layout.format(open=fence, moves=f"{OPENING} *", close=fence.rstrip("kifupgn")) * 2
    assert [(record.moves, kifu.check(record).findings) for record in kifu.parse(text)] == [(MOVES, [])] * 2
    assert fence[0] not in formatted(text)


def test_records_are_the_same_however_the_text_arrives():
    text = f'Title\nKe1\nKd8\n*\n[Round "1"]\n```\n{OPENING}\n```\n[Komi: 2]\n[Game: Territorial]\n% x\n+/-\nEnd\n'
    whole, by_line = (
        [(record.tags, [move.word for move in record.main.moves]) for record in map(parse_text, split_records(texts))]
        for texts in ([text], text.splitlines(keepends=True))
    )
    assert len(whole) == 3
    assert whole == by_line


@pytest.mark.parametrize(
    "header",
    [
        '[Game "ChessNim"]\n[White "Mira"]\n[Variant "chessnim"]',
        '[Variant "ChessNim"] [Game "ChessNim"]',
        '[Game: "ChessNim"]',
        '[game : "ChessNim"]',
        '[Game="ChessNim"]',
        "[Game: ChessNim]",
        "[Pieces: NQ]\n[Variant: ChessNim]",
        '\u200e[Game "ChessNim\u200e"]\u200e\n[White "Mira"]',
    ],
)
def test_ways_to_name_the_game(header):
    text = f"{header}\n\n1. N@d4 *\n"
    assert codes(text) == []
    assert formatted(text).startswith('[Game "ChessNim"]\n')


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ('[Variant "Standard"] [Game "Territorial"]', ["contradiction"]),
        ('[Game "Territorial"] [Variant "CheGo"]', ["contradiction"]),
        ('[White: "A"] [White "B"]', ["contradiction"]),
        ('[Game: "3"] [Result: "won"]', ["misspelt-tag"] * 2),
        ("[Komi 6]", ["stray-text", "misspelt-tag"]),
        ('[FEN "startpos"]', []),
        ('[FEN "StartPos"] [SetUp "1"]', []),
    ],
)
def test_doubtful_tags_leave_the_record_valid(header, expected):
    text = f"{header}\n{OPENING} *"
    assert codes(text) == expected
    assert formatted(text).startswith('[Game "Territorial"]')


def test_a_game_without_colon_or_quotes_is_an_error():
    assert codes("[Game ChessNim]\n1. N@d4 *") == ["syntax"]


@pytest.mark.parametrize("value", ['Mira "Ace" Voss', '"Ace"', 'The "Big" [Open]', '12" boards', "C:\\games\\"])
def test_quotes_inside_a_value(value):
    text = f'[Event "{value}"] [Site "x"]\n{OPENING} *'
    for each in (text, formatted(text)):
        (record,) = kifu.parse(each)
        assert (record.tags["Event"], record.tags["Site"]) == (value, "x")


def test_every_tag_may_have_any_case(run, save):
    tags = "".join(f'[{name} "2"]' for name in ("FORFEIT", "run", "seed", "bOARD"))
    (row,) = rows(run("validate", "--json", save(f"{tags} 1-0")).stdout)
    assert list(row["tags"]) == ["Forfeit", "Run", "Seed", "Board"]
    assert set(row["tags"]) < set(TAG_NAMES.values())


SIGNS = {"±": " $16", "∓": " $17", "⩲": " $14", "⩱": " $15", "+=": " $14", "=+": " $15", "+-": " $18", "-+": " $19"}
SIGNS |= {
    "+/-": " $16",
    "-/+": " $17",
    "+/=": " $14",
    "=": " $10",
    "∞": " $13",
    "‼\ufe0f": "!!",
    "⁇": "??",
    "+−": " $18",
}


@pytest.mark.parametrize("sign", SIGNS)
@pytest.mark.parametrize("gap", ["", " "])
def test_evaluation_signs(sign, gap):
    text = f"1. K@e1{gap}{sign} (K@a1{gap}{sign}) K@d8{gap}{sign}\n*"
    assert formatted(text).endswith("1. K@e1{0} (1. K@a1{0}) 1... K@d8{0} *\n".format(SIGNS[sign]))


def test_percent_lines_are_comments():
    text = '\ufeff% one\n[White "Mira"]\n% two [1-0\n[Black "Olek"]\n\n1. K@e1\n%three {\nK@d8 *\n% four\n'
    assert codes(text) == []
    assert all(comment in formatted(text) for comment in ("{one}", "{two [1-0}", "{three {}", "{four}"))
    assert codes("1. K@e1 % K@d8\n*") == ["syntax"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1\tK@e1\tK@d8\n2\tQ@e4\tN@c6\n*", []),
        ("1 Ke1 {x} 1 ... Kd8 2 Qe4 *", []),
        ("1 K@e1 K@d8 3 Q@e4 *", ["round-number"]),
        (RACE + "5 2: a2-b2 | 6: auction 5 bid 3 pass\n6 35: *", []),
        (RACE + "2 a2-b2 *", ["round-number", "unexpected-action"]),
        (RACE + "6: auction=Turbo 5 pass *", ["syntax"]),
        (RACE + "6: auction=Turbo sold = 1:1 *", []),
        (RACE + "2: ?? a2-b2 *", ["glyph-on-roll"]),
        (RACE + "2: ± a2-b2?? *", []),
        ("1. ♔\ufe0fe1 ♚\ufe0e@d8 \u200e2. ♕\u200be4\u2060 ♞\u200dc6 *\ufe0f", []),
        ("1. K@e1 K@d8 2. e8=Q *", ["syntax"]),
        ("1. K@e1 0-0", ["syntax"]),
        ("1. K@e1 -/-", ["wrong-result"]),
        ('[Result "0-0"] 1. K@e1 *', ["bad-tag"]),
        ('[Result "0-0"] 1-0', ["wrong-result"]),
        ('[Result "+/+"] *', ["bad-tag"]),
        ('[Result "--"] *', ["bad-tag"]),
        ('[Result "1/2-0"] *', ["bad-tag"]),
        ("1. K@e1 +:-", []),
    ],
)
def test_findings(text, expected):
    assert codes(text) == expected


def test_a_decimal_comma():
    text = formatted('[Komi "1,5"] [Score "31:36,5"] 0-1')
    assert '[Komi "1.5"]\n[Score "31-36.5"]' in text
    assert kifu.Game(options={"Komi": "-2½"}).record().tags["Komi"] == "-2.5"


def listed_names():
    """Each other name of a card that the manual gives."""
    section = (ROOT / "docs" / "notation.md").read_text("utf-8").split("| card |")[1].split("\n\n")[0]
    for line in section.splitlines()[2:]:
        card, *others = (cell.strip(" `") for cell in line.strip("|").split("|"))
        yield from ((card, name) for cell in others for name in cell.split(", "))


def test_the_manual_names_every_card():
    assert {card for card, _ in listed_names()} == set(POWERS)


@pytest.mark.parametrize(("card", "name"), list(listed_names()))
def test_cards_in_german_and_japanese(card, name):
    spelt_out = name.replace("ä", "ae").replace("ö", "oe").replace("ü", "ue")
    for typed in (name, name.upper(), spelt_out, name.translate(str.maketrans("äöü", "aou"))):
        text = formatted(f'[Cards "{typed}, {card}"] [Deal "1:{typed}+2"] [Game "Urigel"] *')
        assert f'[Cards "{card}"]\n[Deal "1:{card}+2"]' in text
        assert f"auction={card} pass pass" in formatted(f"{RACE} 6: auction={typed} パス ﾊﾟｽ *")
        assert kifu.Game("Igel", {"Rules": typed}).record().tags["Rules"] == card


RESULTS = {"0.5-0.5": "1/2-1/2", "0,5-0,5": "1/2-1/2", "½:½": "1/2-1/2", "0.5:0.5": "1/2-1/2", "=-=": "1/2-1/2"}
RESULTS |= {"1:0": "1-0", "0 : 1": "0-1", "1 - 0": "1-0", "+/-": "1-0", "-/+": "0-1", "+:-": "1-0", "-:+": "0-1"}
RESULTS |= {"0-0": "0-0", "-/-": "0-0", "0:0": "0-0", "-:-": "0-0"}


@pytest.mark.parametrize("written", RESULTS)
def test_results_in_other_spellings(written):
    texts = sheet(result=written), sheet(result=None, closing=written), sheet(result=written, closing=written)
    for text in texts:
        assert [(each.result, each.findings) for each in map(kifu.check, kifu.parse(text * 2))] == [
            (RESULTS[written], [])
        ] * 2
        assert verdict(formatted(text)).result == RESULTS[written]
    assert verdict(json.dumps({"moves": [], "result": written})).result == RESULTS[written]


def test_a_win_by_forfeit(run, save):
    found = table(run, save, sheet(result="+/-") + sheet(closing="+:-", Termination="no show"), "points", "forfeits")
    assert found == {"Mira": (2, 0), "Olek": (0, 2)}


def test_a_double_forfeit(run, save):
    text = sheet(result="0-0", Round=1)
    found = table(run, save, text, "points", "losses", "forfeits", "unfinished", "rating")
    assert found == {"Mira": (0, 1, 1, 0, None), "Olek": (0, 1, 1, 0, None)}
    assert '[Round "2"]' in run("pair", "--swiss", save(text)).stdout
    (row,) = rows(run("stats", "--json", save(text + sheet())).stdout)
    assert (row["forfeits"], row["unfinished"]) == (1, 0)


@pytest.mark.parametrize(
    ("text", "points"),
    [
        (sheet(black="BYE"), 1),
        (sheet("bye", "Mira", "0-1"), 1),
        (sheet(black="(Bye)", result="+/-"), 1),
        (sheet(black="spielfrei", closing=""), 1),
        (sheet(black="BYE", result="½-0"), 0.5),
        (sheet(black="BYE", result="0-0"), 0),
        (sheet(black=None, result="1/2-1/2", Termination="half-point bye"), 0.5),
        (sheet(black=None, result="*", Termination="Half point bye"), 0.5),
        (sheet(black=None, result="0-1", Termination="zero-point bye"), 0),
        (sheet(black=None, result="*", Termination="zero-point bye"), 0),
    ],
)
def test_byes(run, save, text, points):
    assert codes(text) == []
    assert table(run, save, text, "points", "byes", "games", "forfeits") == {"Mira": (points, 1, 0, 0)}


def test_bye_is_a_name_in_a_game_that_was_played(run, save):
    text = sheet(black="Bye", closing="1. K@e1 1-0", Termination="resignation")
    assert table(run, save, text, "games") == {"Mira": (1,), "Bye": (1,)}


@pytest.mark.parametrize(
    "text",
    [
        sheet(Forfeit=1),
        sheet(Forfeit=3),
        sheet(Forfeit="Olek"),
        sheet(result="*", Forfeit=2),
        sheet(result="+/-", Forfeit=1),
        sheet(black="Mira"),
        sheet(Score="31-35"),
        sheet(result="1/2-1/2", Score="31-35"),
        sheet(result="1/2-1/2", Termination="resignation"),
        sheet(Termination="double forfeit"),
        sheet(Termination="bye"),
        sheet(black=None, Termination="half-point bye"),
        sheet(black=None, closing="1. K@e1 1-0", Termination="bye"),
        sheet("BYE", "Mira"),
        sheet(None, None, "1-0-0", Game="Igel", Player1="A", Player2="B", Player3="BYE"),
    ],
)
def test_contradictions_are_warnings(text):
    assert [(each.code, each.severity) for each in verdict(text).findings] == [("contradiction", "warning")]


@pytest.mark.parametrize(
    "text",
    [
        sheet(Forfeit=2),
        sheet(black="mira"),
        sheet("?", "?"),
        sheet(Score="31-35", Termination="resignation"),
        sheet(None, None, Game="Urigel", Score="3-4"),
    ],
)
def test_what_only_looks_like_a_contradiction(text):
    assert codes(text) == []


@pytest.mark.parametrize(
    ("text", "said", "unsaid"),
    [
        ("K@e1 banana *", "N@f3", "bid"),
        ("K@e1 bid *", "N@f3", "bid="),
        ("K@e1 3000 *", "a round number", "roll"),
        (RACE + "banana *", "bid=3", "N@f3"),
        (RACE + "Nxf3 *", "a2-b2", "N@f3"),
        (RACE + "bid *", "bid=3", "N@f3"),
        ('[Game "Igel"] @a1 bid *', "a2-b2", "bid="),
        ('[Cards "Tube"]' + RACE + "6: auction *", "auction=Tube", "Turbo"),
        ('[Game "Igel"] [Kommi "1"] *', "no effect in Igel", "Komi?"),
        (RACE + "a3 *", '"a3" cannot', "@a3"),
        (RACE + "auction 5 *", '"auction 5" cannot', "Turbo"),
        ("K@e1 a2a3 *", "a2a3 is not", "a2-a3"),
    ],
)
def test_messages_fit_the_game_and_what_was_written(text, said, unsaid):
    (finding,) = verdict(text).findings
    assert said in finding.message
    assert unsaid not in finding.message


@pytest.mark.parametrize("offer", ["bid=3 bid=2", "bid=1000", "sold=1:0", "sold=2:1000", "reserve=2"])
def test_pass_is_offered_at_an_auction(run, save, offer):
    shown = run("validate", save(f"{RACE} 6: auction=Turbo {offer} *"), status=1).stdout
    assert "Nearest legal: pass bid=" in shown


@pytest.mark.parametrize(
    ("deal", "before", "typed", "expected"),
    [
        ("none", "", "3", "3:"),
        ("none", "", "２ a2-b2", "2: a2-b2"),
        ("none", "", "5. 2:", "5. 2:"),
        ("1:Turbo", "", "3 5", "35:"),
        ("1:Turbo", "35:", "3", "use=3"),
        ("1:Memory", "", "4", "keep=4"),
        ("none", "6:", "Turbo", "auction=Turbo"),
        ("none", "6:", "9", "auction=9"),
        ("none", "6:", "auction Tube", "auction Tube"),
        ("none", "6:", "pass", "pass"),
        ("1:Tube", "6: auction=Tube", "4", "reserve=4"),
        ("none", "6: auction=Tube", "12 {dear}", "bid=12 {dear}"),
        ("none", "2:", "3", "3"),
    ],
)
def test_the_bare_answer_at_a_prompt(deal, before, typed, expected):
    game = rules("Urigel", {"Deal": deal})
    assert bare_answer(game, play_words(game, (SET_UP + before).split()).state, typed) == expected
