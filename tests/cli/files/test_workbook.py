"""`--out` writes workbooks, and pair adds to the workbook of an event without changing what is in it."""

import os
import re
from pathlib import Path

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment

from kifu.cli.events.result_entry import enter_result
from kifu.cli.render.workbook import result_choices
from kifu.core.languages import using_language
from tests.support.helpers import rows
from tests.support.workbooks import edit_part, parts_of, save_parts, save_workbook, values_of

PLAYERS = [["Name", "Rating"], ["青木 愛子", 1900], ["=1+1", 1800], ["Voss, Mira", 1700], ["007", 1600], ["Pia", 1500]]
FIRST = [["Round", "White", "Black", "Result"], [1, "Mira", "Olek", "1-0"], [1, "Pia", "Quin", "Pia"]]
NEXT_ROUND = ("pair", "--swiss", "cup.xlsx", "--out", "cup.xlsx")
SHEET = "xl/worksheets/sheet1.xml"


def drop_downs(sheet):
    return {str(rule.sqref): rule.formula1.strip('"').split(",") for rule in sheet.data_validations.dataValidation}


@pytest.mark.parametrize(("language", "name"), [("en", "Round {}"), ("ja", "第{}回戦")])
def test_an_event_runs_in_one_workbook(run, language, name):
    save_workbook("club.xlsx", {"Sheet1": PLAYERS}, lambda book: setattr(book.active["A3"], "data_type", "s"))
    for number, players in ((1, ["--players", "club.xlsx"]), (2, [])):
        run("--lang", language, *NEXT_ROUND, *players)
        sheet = openpyxl.load_workbook("cup.xlsx").active
        assert (sheet.title, sheet.freeze_panes, sheet["A2"].value) == (name.format(number), "A2", number)
        assert (sheet["A1"].font.b, sheet["C2"].font.b, sheet["E2"].number_format) == (True, False, "@")
        assert (sheet["B2"].number_format, sheet["B2"].alignment.horizontal) == ("General", "left")
        assert sheet.column_dimensions["E"].number_format == "@"
        assert not any(cell.data_type == "f" for row in sheet for cell in row)
        assert not any(rule.showErrorMessage for rule in sheet.data_validations.dataValidation)
        assert list(drop_downs(sheet)) == ["E2", "E3"]
        for cell, choices in drop_downs(sheet).items():
            enter_result(f"cup.xlsx[{sheet.title}]", sheet[cell].row, choices[0])
    run("--lang", language, "standings", "cup.xlsx", "--out", "table.xlsx")
    headings, *table = values_of("table.xlsx")
    points = {row[headings.index("player")]: row[headings.index("points")] for row in table}
    assert points == {row["player"]: row["points"] for row in rows(run("standings", "--json", "cup.xlsx").stdout)}
    assert (set(points), sum(points.values())) == ({name for name, _rating in PLAYERS[1:]}, 6)


@pytest.mark.parametrize(("language", "names"), [("en", ["Semi-final", "Final"]), ("ja", ["準決勝", "決勝"])])
def test_a_knockout_goes_on_in_the_same_workbook(run, language, names):
    save_workbook("cup.xlsx", {"One": FIRST})
    for name, options in zip(names, (["--top", 4, "--third-place"], []), strict=True):
        run("--lang", language, "pair", "--knockout", "cup.xlsx", "--out", "cup.xlsx", *options)
        for row in (2, 3):
            enter_result(f"cup.xlsx[{name}]", row, "1-0")
    assert openpyxl.load_workbook("cup.xlsx").sheetnames == ["One", *names]


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("names", [("Voss, Mira", "青木"), ("Black", "draw"), ("=1+1", 'A "B" C'), ("x" * 200, "7")])
def test_each_choice_of_a_drop_down_means_what_it_says(run, language, names):
    with using_language(language):
        choices = result_choices(names)
    assert not re.search('[,"=]', "".join(choices))
    games = [[number, *names, choice] for number, choice in enumerate(choices, 1)]
    save_workbook("cup.xlsx", {"One": [FIRST[0], *games]}, as_text)
    tags = [game["tags"] for game in rows(run("fmt", "--to", "jsonl", "cup.xlsx").stdout)]
    assert [game["Result"] for game in tags] == ["1-0", "0-1", "1/2-1/2", "1-0", "0-1", "0-0"]
    assert [game.get("Forfeit") for game in tags[:5]] == [None, None, None, "2", "1"]


def as_text(book):
    for cell in book.active["B"]:
        cell.data_type = "s"


@pytest.mark.parametrize("players", [[], ["--players", "cup.xlsx"]])
def test_the_players_may_be_a_sheet_of_the_same_workbook(run, players):
    save_workbook("cup.xlsx", {"参加者": [["Mira"], ["Olek"]], "Notes": [["Bring clocks"]]})
    run(*NEXT_ROUND, *players)
    assert openpyxl.load_workbook("cup.xlsx").sheetnames == ["参加者", "Notes", "Round 1"]
    assert set(values_of("cup.xlsx")[1][2:4]) == {"Mira", "Olek"}


def test_a_new_round_keeps_formulas_with_their_values_charts_comments_and_unknown_parts(run):
    def decorate(book):
        chart = BarChart()
        chart.add_data(Reference(book["Notes"], 1, 1, 1, 2))
        book["One"].sheet_view.tabSelected = True
        book["Notes"].add_chart(chart)
        book["Notes"]["A1"].comment = Comment("Paid", "Pia")

    save_workbook("cup.xlsx", {"One": FIRST, "Notes": [[20], ["=A1*2"]], "round 2": []}, decorate)
    edit_part("cup.xlsx", "xl/worksheets/sheet2.xml", b"<v />", b"<v>40</v>")
    save_parts("cup.xlsx", before := parts_of("cup.xlsx") | {"xl/media/image1.png": b"\x89PNG"})
    run(*NEXT_ROUND)
    after = parts_of("cup.xlsx")
    changed = {name for name in before if before[name] != after[name]}
    assert changed == {SHEET, "[Content_Types].xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml", "xl/workbook.xml"}
    book = openpyxl.load_workbook("cup.xlsx", data_only=True)
    assert (values_of("cup.xlsx", 0), book["Notes"]["A2"].value) == (FIRST, 40)
    assert [sheet.title for sheet in book if sheet.sheet_view.tabSelected] == [book.active.title] == ["Round 2 (2)"]


def test_a_workbook_with_namespace_prefixes_can_grow(run):
    parts = parts_of(save_workbook("cup.xlsx", {"One": FIRST}))
    for name in (SHEET, "xl/workbook.xml", "xl/styles.xml"):
        parts[name] = re.sub(rb"<(/?)(?=\w)", rb"<\1x:", parts[name]).replace(b"xmlns=", b"xmlns:x=")
    save_parts("cup.xlsx", parts)
    enter_result("cup.xlsx[One]", 2, "Olek")
    run(*NEXT_ROUND)
    assert (values_of("cup.xlsx", 0)[1][3], values_of("cup.xlsx")[1][0]) == ("Olek", 2)


def refuse_to_replace(*_paths):
    raise PermissionError(13, "Access is denied")


@pytest.mark.parametrize(
    ("prepare", "reason"),
    [
        (lambda patch: Path("~$cup.xlsx").touch(), "open in Excel"),
        (lambda patch: Path(".~lock.cup.xlsx#").touch(), "open in LibreOffice"),
        (lambda patch: patch.setattr(os, "replace", refuse_to_replace), "another program"),
        (lambda patch: save_parts("cup.xlsx", parts_of("cup.xlsx") | {"_xmlsignatures/sig1.xml": b""}), "signature"),
        (
            lambda patch: edit_part("cup.xlsx", "xl/workbook.xml", b"Protection ", b'Protection lockStructure="1" '),
            "protected",
        ),
        (lambda patch: enter_result("cup.xlsx[One]", 2, ""), "no result yet"),
        (lambda patch: Path("cup.xlsx").write_text("Round,White,Black,Result\n1,Mira,Olek,1-0\n"), "save it again"),
    ],
)
def test_a_workbook_that_cannot_take_the_round_is_left_as_it_is(run, monkeypatch, prepare, reason):
    save_workbook("cup.xlsx", {"One": FIRST})
    prepare(monkeypatch)
    before, files = Path("cup.xlsx").read_bytes(), os.listdir()
    result = run(*NEXT_ROUND, status=None)
    assert (result.exit_code > 0, Path("cup.xlsx").read_bytes(), os.listdir()) == (True, before, files)
    assert reason in result.stderr


@pytest.mark.parametrize(
    "command", [("standings", "cup.xlsx"), ("pair", "Mira", "Olek"), ("pair", "--swiss", "."), ("score", "cup.xlsx")]
)
def test_no_other_command_changes_a_workbook(run, command):
    before = parts_of(save_workbook("cup.xlsx", {"One": FIRST}))
    assert "exists already" in run(*command, "--out", "cup.xlsx", status=2).stderr
    assert parts_of("cup.xlsx") == before


def test_a_mistyped_workbook_does_not_start_an_event(run):
    run(*NEXT_ROUND, status=2)
    run("pair", "Mira", "Olek", "--swiss", "cpu.xlsx", "--out", "cup.xlsx", status=2)
    assert not os.listdir()


@pytest.mark.parametrize("command", ["score", "stats"])
def test_other_tables_become_workbooks_with_numbers(run, command):
    run(command, save_workbook("cup.xlsx", {"One": FIRST}), "--out", "table.xlsx")
    table, lines = values_of("table.xlsx"), run(command, "cup.xlsx", "--csv").stdout.splitlines()
    assert (table[0], len(table)) == (lines[0].split(","), len(lines))
    assert any(isinstance(value, int) for value in table[1])
