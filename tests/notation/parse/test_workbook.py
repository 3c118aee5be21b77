"""Workbooks as organisers keep them are read correctly, or refused with the sheet and the cell."""

import datetime

import pytest

from kifu.notation.split.workbook import MAX_UNPACKED_MIB
from tests.support.helpers import ROOT, rows
from tests.support.workbooks import edit_part, parts_of, save_parts, save_workbook

HEADER = ["Round", "White", "Black", "Result"]
FIRST = [HEADER, [1, "Mira", "Olek", "1-0"], [1.0, "Pia", "Quin", 0.5]]
AFTER_FIRST = {"Mira": 1, "Olek": 0, "Pia": 0.5, "Quin": 0.5}
SHEET = "xl/worksheets/sheet1.xml"


def points(run, path="cup.xlsx"):
    return {row["player"]: row["points"] for row in rows(run("standings", "--json", path).stdout)}


def seeding(run):
    lines = [line.split(",") for line in run("pair", "--players", "club.xlsx", "--swiss", ".", "--csv").stdout.split()]
    games = [dict(zip(lines[0], line, strict=True)) for line in lines[1:]]
    seeds = {game[seed]: game[seat] for game in games for seat, seed in (("White", "Seed1"), ("Black", "Seed2"))}
    return [seeds[seed] for seed in sorted(seeds) if seed]


@pytest.mark.parametrize("path", ["cup.xlsx", "."])
def test_every_sheet_of_results_is_read_and_the_others_are_passed_over(run, path):
    sheets = {
        "Players": [["Name", "Paid", "Lunch"], ["Mira", "yes", "yes"]],
        "Finals": [["They begin after tea."]],
        "One": FIRST,
        "Notes": [["Lunch is at", datetime.time(12)], ["Write 1-0 if White wins."]],
        "Table": [["Rank", "Name", "Club", "Points", "Record", "White", "Black"], [1, "Mira", "North", 1, "1-0", 1, 0]],
        "Empty": [],
        "第2回戦": [["白", "黒", "結果"], ["Olek", "Pia", "Olek"]],
    }
    save_workbook("cup.xlsx", sheets, lambda book: setattr(book["One"], "sheet_state", "hidden"))
    save_workbook("club.xlsx", {"Sheet1": [["Mira"], ["Olek"]]})
    run("standings", "cup.xlsx", "--out", "table.xlsx")
    assert points(run, path) == AFTER_FIRST | {"Olek": 1}
    assert [game["tags"]["Round"] for game in rows(run("fmt", "--to", "jsonl", path).stdout)] == ["1", "1", "2"]


def test_merged_titles_and_rounds_dates_and_names_of_rounds(run):
    def merge(book):
        for cells in ("A1:E2", "C4:C5", "A6:E6"):
            book.active.merge_cells(cells)

    day = datetime.datetime(2026, 3, 1)
    games = [["Mira", "Olek", 1, "1-0", day], ["Pia", "Quin", None, "draw"], ["Finals"], ["Mira", "Pia", "決勝", "Pia"]]
    save_workbook("cup.xlsx", {"Cup": [["Cup"], [], ["White", "Black", "Round", "Result", "Date"], *games]}, merge)
    tags = [game["tags"] for game in rows(run("fmt", "--to", "jsonl", "cup.xlsx").stdout)]
    assert [(game["Round"], game["Result"]) for game in tags] == [("1", "1-0"), ("1", "1/2-1/2"), ("Final", "0-1")]
    assert tags[0]["Date"] == "2026-03-01"


@pytest.mark.parametrize(
    ("row", "cell", "reason"),
    [
        ([1, "Mira", "Olek", datetime.date(2000, 1, 1)], "D2", "looks like a date"),
        ([1, "Mira", "Olek", datetime.time(1, 0)], "D2", "looks like a date"),
        ([1, "Mira", "Olek", datetime.timedelta(hours=41, minutes=38)], "D2", "looks like a date"),
        ([1, "Mira", "Olek", 36526], "D2", "looks like a date"),
        ([1, "Mira", "Olek", -1], "D2", "not a result"),
        ([1, "Mira", "Olek", "=B2"], "D2", "no stored value"),
        ([1, "=Players!A2", "Olek", "1-0"], "B2", "no stored value"),
        ([1, "Mira", "#REF!", "1-0"], "C2", "error value"),
        ([1, datetime.date(2026, 6, 5), "Olek", "1-0"], "B2", "has become a date"),
        ([datetime.date(2026, 1, 2), "Mira", "Olek", "1-0"], "A2", "has become a date"),
    ],
)
def test_a_cell_that_cannot_be_trusted_is_refused_with_its_address(run, row, cell, reason):
    save_workbook("cup.xlsx", {"Day 1": [HEADER, row]})
    error = run("standings", "cup.xlsx", status=1).stderr
    assert "cup.xlsx[Day 1]:2:" in error
    assert f"In cell {cell}:" in error
    assert reason in error


def test_a_result_that_is_merged_over_two_games_is_refused(run):
    save_workbook("cup.xlsx", {"One": FIRST}, lambda book: book.active.merge_cells("D2:D3"))
    assert "In cell D3: This result is merged" in run("standings", "cup.xlsx", status=1).stderr


def test_a_formula_counts_with_its_stored_value_and_does_not_matter_in_a_remark(run):
    save_workbook("cup.xlsx", {"One": [[*HEADER, "Remark"], [1, "Mira", "Olek", "=C2", "=1+1"]]})
    edit_part("cup.xlsx", SHEET, b'"D2"><f>C2</f><v />', b'"D2" t="str"><f>C2</f><v>Olek</v>')
    assert points(run) == {"Mira": 0, "Olek": 1}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("Two", [["Tour", "Left", "Right", "Outcome"], [2, "Mira", "Pia", "1-0"]]),
        ("Two", [[2, "Mira", "Pia", "Mira"]]),
        ("Two", [[2, "Mira", "Pia", "Pia"]]),
        ("Two", [["Round", "White", "Black"], [2, "Mira", "Pia"]]),
        ("Round 2", [["Mira beat Pia"]]),
    ],
)
def test_a_sheet_that_looks_like_results_must_be_readable(run, name, content):
    save_workbook("cup.xlsx", {"One": FIRST, name: content})
    paired = run("pair", "--swiss", ".", status=2)
    assert (paired.stdout, f'In the sheet "{name}"' in paired.stderr) == ("", True)


def test_the_size_that_a_sheet_states_and_cells_that_are_only_formatted_do_not_matter(run):
    save_workbook("cup.xlsx", {"One": FIRST})
    edit_part("cup.xlsx", SHEET, b'ref="A1:D3"', b'ref="A1"')
    ending = b'<row r="1048576"><c r="XFD1048576" s="0"/></row></sheetData>'
    edit_part("cup.xlsx", SHEET, b"</sheetData>", ending + b'<mergeCells><mergeCell ref="A9:XFC1048576"/></mergeCells>')
    assert points(run) == AFTER_FIRST


def test_a_workbook_that_is_too_large_is_refused(run):
    save_workbook("cup.xlsx", {"One": FIRST}, lambda book: book.active.cell(1048576, 16384, "x"))
    assert '"One" reaches to XFD1048576' in run("standings", "cup.xlsx", status=2).stderr
    save_parts("cup.xlsx", parts_of("cup.xlsx") | {SHEET: bytes(MAX_UNPACKED_MIB << 20)})
    assert "limit of 50 MiB when unpacked" in run("standings", "cup.xlsx", status=2).stderr


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "such as .xls"),
        (b"PK\x03\x04" + bytes(26) + b"mimetypeapplication/vnd.oasis.opendocument.spreadsheet", "(.ods). Save it as"),
        (b"PK\x03\x04" + bytes(26) + b"[Content_Types].xml", "This workbook is damaged"),
    ],
)
def test_other_kinds_of_workbook_get_advice(run, save, content, advice):
    assert advice in run("standings", save(content, "cup"), status=2).stderr


def test_fmt_never_changes_a_workbook(run):
    before = parts_of(save_workbook("cup.xlsx", {"One": FIRST}))
    assert "it is a spreadsheet" in run("fmt", "--write", "cup.xlsx", status=2).stderr
    assert parts_of("cup.xlsx") == before


def test_players_are_read_from_the_sheet_that_lists_them(run):
    entries = [["Entries"], ["氏名", "Rating"], ["Juniors"], ["Mira", 1500.5], ["007", 1600], ["Pia"], [42, 1550]]
    sheets = {"Notes": [["Bring clocks"]], "Sheet2": entries, "Table": [["Rank", "Name"], [1, "Olek"]]}
    save_workbook("club.xlsx", sheets, lambda book: book["Sheet2"].merge_cells("A3:B3"))
    assert seeding(run) == ["007", "42", "Mira", "Pia"]


def test_a_plain_list_needs_no_heading(run):
    save_workbook("club.xlsx", {"Sheet1": [[None, "Olek"], [None, "Mira"]], "Sheet2": []})
    assert seeding(run) == ["Olek", "Mira"]


@pytest.mark.parametrize(
    ("sheets", "error"),
    [
        ({"A": [["Name"], ["Mira"]], "B": [["Name"], ["Pia"]]}, 'The sheets "A" and "B" could each be'),
        ({"A": FIRST}, "no sheet of players"),
        ({"A": [["Name", "Absent"], ["Mira", datetime.date(2026, 1, 2)]]}, "In cell B2"),
        ({"A": [["Name", "Rating"], ["Mira", "=1500+1"]]}, "In cell B2: This formula"),
        ({"A": [["Mira"], ["=B9"]]}, "In cell A2: This formula"),
    ],
)
def test_a_doubtful_list_of_players_is_refused(run, sheets, error):
    assert error in run("pair", "--players", save_workbook("club.xlsx", sheets), status=2).stderr


def test_a_workbook_of_release_0_3_0_opens(run):
    path = ROOT / "tests/data/released/0.3.0/cup.xlsx"
    assert points(run, path) == {"青木 愛子": 1, "Voss, Mira": 1.5, "Olek": 1, "Pia": 1.5, "Quin": 1}
    assert '[Round "3"]' in run("pair", "--swiss", path).stdout
