"""A spreadsheet of results is a third form of records."""

import pytest

import kifu
from tests.support.helpers import rows

SHEET = "Round,White,Black,Result\n1,愛子,Ben,1-0\n2,Ben,愛子,1/2-1/2\n"
GAMES = [("1", "愛子", "Ben", "1-0"), ("2", "Ben", "愛子", "1/2-1/2")]


@pytest.fixture
def validate_sheet(run, save):
    def validate_sheet(content, *options, status=0):
        return rows(run("validate", "--json", *options, save(content, "results.csv"), status=status).stdout)

    return validate_sheet


def row(cells, headings="Round,White,Black,Result"):
    return f"{headings}\n{cells}\n"


@pytest.mark.parametrize(
    "content",
    [
        SHEET,
        SHEET.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        SHEET.replace(",", "\t").encode("utf-16"),
        SHEET.replace(",", ", ").replace("\n", "\r"),
        'sep=,\n1st "Cup,,,\n2026\n2026-04-01,,,\n,,,\n' + SHEET + ",,,\n\n3,,,\n",
        "回戦,白番,黒番,結果\n第１回戦,愛子,Ben,１－０\n2.0,Ben,愛子,引き分け\n",
        "ラウンド,先手,後手,勝敗\n1,愛子,Ben,愛子\n2,Ben,愛子,½-½\n",
        'result ,Rating,BLACK,Rating,White (name),"My\nnotes",round\n\'1-0,1,Ben,2,愛子,"a,\nb",R1\n0.5,,愛子,,Ben,,2',
        "Round,White,Black,Result\n1,愛子,Ben,1-0\n\ufeffRound;Black;White;Result\n2;愛子;Ben;0,5-0,5\n",
    ],
    ids=["plain", "semicolons", "tabs", "spaces", "titles", "Japanese", "winner", "other columns", "joined"],
)
def test_as_spreadsheets_save_it(validate_sheet, content):
    found = validate_sheet(content)
    assert [(*map(each["tags"].get, ("Round", "White", "Black")), each["result"]) for each in found] == GAMES
    assert not any(each["findings"] for each in found)


def test_a_guessed_encoding_is_warned_of_though_it_shows_only_in_the_header(validate_sheet):
    found = validate_sheet(row("1,A,B,1-0\n2,A,B,1-0", "回戦,白番,黒番,結果").encode("cp932"))
    assert [[finding["code"] for finding in each["findings"]] for each in found] == [["encoding"], []]


@pytest.mark.parametrize(
    "date",
    ["Jan-00", "1-Jan", "2000-01-01", "1/1/2000", "01.01.00", "1月2日", "2000年1月", "36526", "1:00", "01:00:00"],
)
def test_a_result_that_became_a_date(validate_sheet, date):
    ((finding,),) = (each["findings"] for each in validate_sheet("Cup\n\n" + row(f"1,A,B,{date}"), status=1))
    assert (finding["line"], finding["column"]) == (4, 7)
    assert f'cell D4: "{date}" looks like a date' in finding["message"]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("1,A,B,2-0", 'cell D2: "2-0" is not a result'),
        ("1,,B,1-0", "cell B2: The winner's name is missing"),
        (",A,B,1-0", "cell A2: The round is missing"),
        ("last,A,B,1-0", 'cell A2: "last" is not the number of a round'),
        ("1,A,#REF!,1-0", 'cell C2: "#REF!" is a spreadsheet\'s error'),
        ("1,Voss, Mira,B,1-0", 'cell E2: "1-0" has no heading'),
        ('1,"A,B,1-0\n2,A,B,1-0', "row 2: This is not valid CSV"),
        ("1,A,B,bye", 'cell D2: "bye" is for a table with one player'),
    ],
)
def test_a_bad_cell_is_named(validate_sheet, cells, message):
    assert message in validate_sheet(row(cells), status=1)[0]["findings"][0]["message"]


@pytest.mark.parametrize(
    ("headings", "message"),
    [
        ("Round,White,Black,Result,結果", '"Result" in D1 and "結果" in E1'),
        ("Round,White,Black,Result,Player 1", '"White" in B1 and "Player 1" in E1'),
        ("Round,White,Black,Outcome", "no heading Result"),
        ("Round,White,Other,Result", "no heading Black or Player2"),
    ],
)
def test_ambiguous_or_missing_headings_are_refused(run, save, headings, message):
    assert message in run("standings", save(row("1,Aiko,Ben,1-0", headings)), status=2).stderr


def test_rounds_that_were_not_played(run, save):
    lines = ["A,BYE,bye", "B,,half-point bye", "C,D,'+/-", "E,F,0-1 F", "G,H,0-0", "I,,withdrawn", "J,,1-0", "K,L,"]
    done = run("standings", "--json", save(row("\n".join(f"1,{line}" for line in lines))))
    table = {each["player"]: (each["points"], each["byes"], each["forfeits"]) for each in rows(done.stdout)}
    byes = {"A": (1, 1, 0), "B": (0.5, 1, 0), "I": (0, 0, 0), "J": (1, 1, 0)}
    assert table == byes | dict.fromkeys("CF", (1, 0, 0)) | dict.fromkeys("DEGH", (0, 0, 1))
    assert "warning[no-opponent]: In cell C8" in done.stderr


def test_races(validate_sheet):
    found = validate_sheet(
        row("1,A,B,C,0-0-1,Igel,4\n1,D,E,,E,Igel,", "Round,Player1,Player2,Player3,Result,Game,Lanes")
    )
    assert [(each["result"], each["tags"].get("Lanes")) for each in found] == [("0-0-1", "4"), ("0-1", None)]
    assert validate_sheet(SHEET, "--game", "Urigel")[0]["tags"]["Player1"] == "愛子"


@pytest.mark.parametrize(
    "text", ["Round\tWhite\tBlack\n1\tK@e1\tK@d8\n*\n", SHEET + '\n[Game "Territorial"]\n\n1. K@e1 K@d8 *\n']
)
def test_a_table_above_moves_is_prose(text):
    assert [record.moves for record in kifu.parse(text)] == [["K@e1", "K@d8"]]


@pytest.mark.parametrize("command", ["fmt", "filter", "repair"])
def test_rows_are_passed_on_as_records(run, save, command):
    records = kifu.parse(run(command, save(SHEET)).stdout)
    assert [tuple(map(record.tags.get, ("Round", "White", "Black", "Result"))) for record in records] == GAMES


def test_a_folder_has_its_sheets_of_rounds_and_no_other_table(run, save):
    save(SHEET, "club/1.CSV")
    save(run("score", "--csv", "club").stdout, "club/scores.csv")
    save("Name,Rating\nBen,1500\n", "club/players.csv")
    assert [each["games"] for each in rows(run("standings", "--json", "club").stdout)] == [2, 2]


def test_a_sheet_is_never_written_over(run, save, tmp_path):
    path = save(row("1,A,B,"), "club/1.csv")
    run("fmt", "--write", "club")
    run("fmt", "--check", "club")
    for arguments in (["fmt", "--write"], ["play", "-p", "random", "-p", "random"], ["pair", "A", "B", "--html"]):
        run(*arguments, path, status=2)
    assert (tmp_path / "club/1.csv").read_text() == row("1,A,B,")


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("Cup\n1,Chie,Dai,1-0\n" + SHEET, 2, "above the headings in row 3"),
        ("1,Chie,Dai,\n" + SHEET, 1, "above the headings"),
        ("Chie;Dai;0-1\n" + SHEET, 1, "above the headings"),
        ("Chie,Dai,Dai\n" + row("A,B,1-0\nB,A,1-0", "White,Black,Result"), 1, "above the headings"),
        (SHEET + "# 3,Chie,Dai,1-0\n", 4, "marked with #"),
        (row("A,B,1-0\n#Chie,Dai,Dai\nB,A,1-0", "White,Black,Result"), 3, "marked with #"),
        (SHEET + "3;Chie;Dai;1-0\n", 4, "not under the headings"),
        (SHEET + "3 Chie Dai 1-0\n", 4, "not under the headings"),
        (SHEET + "3,,,1-0\n", 4, "no players"),
    ],
)
def test_no_game_is_dropped_in_silence(validate_sheet, text, line, message):
    found = validate_sheet(text, status=1)
    ((finding,),) = (each["findings"] for each in found if not each["valid"])
    assert len(found) == 3
    assert finding["line"] == line
    assert message in finding["message"]


def test_titles_and_comments_are_no_games(validate_sheet):
    found = validate_sheet(
        "Spring Cup,Tokyo,Hall 2,2026-04-01\n# typed by Ben\n" + SHEET + "# checked, and signed\nRound 3,,,\n"
    )
    assert [each["findings"] for each in found] == [[], []]


@pytest.mark.parametrize(
    ("text", "heading"),
    [
        (row("1,Mira,Olek,1-0", "Round,Side A,Side B,Result"), '"Side A"'),
        ("Spring Cup\n" + row("1;Mira;Olek;Mira\n2;Olek;Mira;Mira", "Tour;Un;Deux;Issue"), '"Deux"'),
        (row("Mira v Olek,Mira", "Match,Outcome"), '"Match"'),
        (row("1,Mira,Olek,1-0", "Round,White,Opponent,Result"), '"Opponent"'),
        ("1,Mira,Olek,1-0\n", '"Mira"'),
    ],
)
def test_unknown_headings_are_named(run, save, text, heading):
    stderr = run("standings", save(text, "round2.csv"), status=2).stderr
    assert "round2.csv" in stderr
    assert heading in stderr


@pytest.mark.parametrize("headings", ["Ronde,Blancs,Noirs,Résultat", "Round,White,Black,Winner", "回戦,先手,後手,勝者"])
def test_other_headings(validate_sheet, headings):
    assert [each["result"] for each in validate_sheet(row("1,Mira,Olek,Olek", headings))] == ["0-1"]
