"""A result is entered in the organiser's own file, and nothing else in that file changes."""

import datetime
from pathlib import Path

import pytest

from kifu.cli.errors import CommandError
from kifu.cli.events.result_entry import enter_result
from tests.support.workbooks import parts_of, save_workbook, values_of

HEADER = ["Round", "White", "Black", "Result", "Note"]
SHEETS = '; Cup\n[White "Mira"]\n[Black "Olek"]\n[Result "*"]\n\n{Late} *\n\n[White "Pia"]\n[Black "Quin"]\n\n*\n'
CSV = "Round,White,Black,Result\n1,Mira,Olek,\n1,Pia,BYE,bye\n"


@pytest.mark.parametrize("old", [None, "Mira", "nonsense", datetime.date(2000, 1, 1)])
@pytest.mark.parametrize("note", [None, "late"])
def test_a_cell_of_a_workbook_is_set(tmp_path, old, note):
    games = [HEADER, [1, "Mira", "Olek & Co", old, note], [1, "Pia", "Quin", None, "=1+1"]]
    path = save_workbook(tmp_path / "cup [1].xlsx", {"Notes": [["Clocks"]], "Round 1": games})
    before = parts_of(path)
    enter_result(f"{path}[Round 1]", 2, "Olek & Co", players=["Mira", "Olek & Co"])
    games[1][3] = "Olek & Co"
    assert values_of(path) == games
    assert {name for name, part in parts_of(path).items() if part != before[name]} <= {
        "xl/worksheets/sheet2.xml",
        "xl/workbook.xml",
    }


def test_a_formula_is_not_replaced(tmp_path):
    path = save_workbook(tmp_path / "cup.xlsx", {"One": [HEADER, [1, "Mira", "Olek", "=B2"]]})
    with pytest.raises(CommandError, match=r"D2 .* holds a formula"):
        enter_result(f"{path}[One]", 2, "draw")


@pytest.mark.parametrize(
    ("before", "result", "after", "encoding"),
    [
        (CSV, "Olek", CSV.replace("Olek,", "Olek,Olek"), "utf-8"),
        (CSV, "+/-", CSV.replace("Olek,", "Olek,'+/-"), "utf-16"),
        ("White,Black,Result\nMira,Olek", "draw", "White,Black,Result\nMira,Olek,draw", "utf-8"),
        ("Result,White,Black\n,Mira,Olek\n", "Mira", "Result,White,Black\nMira,Mira,Olek\n", "utf-8"),
        ("White,Black,Result\nMira,Olek,Mira\n", "", "White,Black,Result\nMira,Olek,\n", "utf-8"),
        (
            'White;Black;Result;Note\r\n"Voss, M"; Olek ;1-0;"a;\r\n""b"""\r\n',
            "Voss, M",
            'White;Black;Result;Note\r\n"Voss, M"; Olek ;"Voss, M";"a;\r\n""b"""\r\n',
            "utf-8-sig",
        ),
        ("白,黒,結果\r\n青木,千葉,\r\n", "千葉", "白,黒,結果\r\n青木,千葉,千葉\r\n", "cp932"),
        (SHEETS, "Olek", SHEETS.replace('"*"', '"0-1"').replace("} *", "} 0-1"), "utf-8-sig"),
        (SHEETS, "1-F", SHEETS.replace('"*"', '"1-F"').replace("} *", "} 1-0"), "utf-8"),
    ],
)
def test_a_text_file_changes_only_in_the_result(save, before, result, after, encoding):
    path = save(before.encode(encoding))
    enter_result(path, 2, result)
    assert Path(path).read_bytes() == after.encode(encoding)


def test_a_scoresheet_without_a_result_tag_gets_one(save):
    enter_result(path := save(SHEETS), 8, "draw")
    assert Path(path).read_text() == SHEETS.replace('"Quin"]\n\n*', '"Quin"]\n[Result "1/2-1/2"]\n\n1/2-1/2')


@pytest.mark.parametrize(
    ("content", "line", "result", "players", "reason"),
    [
        (CSV, 2, "Quin", None, "nor does it name"),
        (CSV, 2, "1-0", ["Olek", "Mira"], "no longer the game"),
        (CSV, 9, "1-0", None, "no longer the game"),
        (CSV, 3, "1-0", None, "is a bye"),
        ('[White "A"]\n[Black "B"]\n[Termination "forfeit"]\n\n1-0\n', 1, "0-1", None, "Termination tag too"),
        ('{"tags": {"White": "A", "Black": "B"}, "moves": []}\n', 1, "1-0", None, "none of them"),
    ],
)
def test_a_refusal_changes_nothing(save, content, line, result, players, reason):
    with pytest.raises(CommandError, match=reason):
        enter_result(path := save(content), line, result, players=players)
    assert Path(path).read_text() == content


def test_a_csv_file_that_is_open_in_libreoffice_is_refused(save):
    save("", ".~lock.1.csv#")
    with pytest.raises(CommandError, match="open in LibreOffice"):
        enter_result(save(CSV, "1.csv"), 2, "Mira")
