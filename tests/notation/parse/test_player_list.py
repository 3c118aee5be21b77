import pytest

from kifu.notation.parse.player_list import read_player_list, read_player_rows
from kifu.notation.split.spreadsheet import Row, SpreadsheetError


def names(text):
    found = read_player_list(text)
    assert found.errors == ()
    return [entrant.name for entrant in found.entrants]


@pytest.mark.parametrize(
    "text",
    [
        "Name\nAiko\nBen\n",
        "Winter Cup\r\n\r\nNo.;Club;Player;Rating\r\n1;North;Aiko;1500\r\n;;;\r\n2;South;Ben;\r\n3;;;\r\n",
        "参加者\t\n氏名（カナ）\t氏名\nアイコ\tAiko\nベン\tBen\n",
        "Players,2\nSite,Hall\nName,Role\nAiko,Player\nBen,Player\nTotal,2\n",
        "Players\nName\nAiko\nBen",
        "# a plain list\nAiko\n\nBen\n",
    ],
)
def test_the_names_are_found(text):
    assert names(text) == ["Aiko", "Ben"]


@pytest.mark.parametrize("players", [["Voss, Mira", "Berg, Olek"], ["1", "2"]])
def test_a_plain_list_is_not_taken_for_a_table(players):
    assert names("\n".join(players)) == players


@pytest.mark.parametrize("name", ["Sum", "Total", "合計", "Mean"])
def test_an_entrant_may_be_called_sum(name):
    assert names(f"Name\nAiko\nBen\n{name}\n") == ["Aiko", "Ben", name]
    assert names(f"No.,Name,Rating\n1,Aiko,1500\n2,Ben,1400\n3,{name},1300\n") == ["Aiko", "Ben", name]


@pytest.mark.parametrize("foot", [",Total,2900", ",Total,2", ",平均,1450", "合計,2名,", "Total,,2900", ",Total: 2,"])
def test_a_total_is_known_by_its_figures(foot):
    text = f"No.,Name,Rating\n1,Aiko,1500\n2,Ben,1400\n{foot}\n"
    assert names(text) == ["Aiko", "Ben"]
    assert "Row 4 is skipped as a total" in read_player_list(text).notes[-1]


@pytest.mark.parametrize(
    "title",
    [
        "Spring Cup 2026\n",
        "Spring Cup",
        "春季大会",
        "第3回 さくら杯\n2026年4月1日",
        "Who is coming:",
        "# Chie",
        "Cup\nName",
    ],
)
def test_a_title_is_no_player(title):
    found = read_player_list(f"{title}\nAiko\nBen\n")
    assert [entrant.name for entrant in found.entrants] == ["Aiko", "Ben"]
    assert any(title.splitlines()[0] in note for note in found.notes)


@pytest.mark.parametrize(
    "heading", ["Joueur", "メンバー", "Competitor", "エントリーリスト", "Juniors", "部員", "小学生の部"]
)
def test_a_heading_is_no_player(heading):
    assert names(f"{heading}\nAiko\nBen\n") == ["Aiko", "Ben"]


def test_a_first_word_that_may_be_a_heading_is_pointed_out():
    assert '"Tigers" in its first row is read as a player' in read_player_list("Tigers\nAiko\nBen\n").notes[0]
    assert names("Name\nCher\nAiko Aoki\nBen Okafor\n") == ["Cher", "Aiko Aoki", "Ben Okafor"]
    assert read_player_list("Aiko Aoki\nBen\nChie\n").notes == ()


def test_names_that_all_look_like_titles_are_players():
    assert names("bot 2024\nbot 2025\nbot 2026\n") == ["bot 2024", "bot 2025", "bot 2026"]


def test_a_single_column_as_a_spreadsheet_saves_it():
    assert names('"Voss, Mira",\nBen,\n,\n') == ["Voss, Mira", "Ben"]


def test_a_player_above_the_header_is_named():
    ((row, finding),) = read_player_list("Aiko,1500\nName,Rating\nBen,1400\n").errors
    assert row.number == 1
    assert "above the headings" in finding.message


def test_rows_need_not_come_from_csv():
    cells = {2: ["Name", "Rating"], 3: ["Voss, Mira", "1500"], 7: ["Ben", "strong"]}
    found = read_player_rows([Row(number, row, "\t".join(row), number) for number, row in cells.items()])
    assert found.entrants == (("Voss, Mira", 1500, None),)
    assert found.errors[0][1].message.startswith('In cell B7: "strong" is not a rating.')


def test_quotes_in_a_plain_list_are_kept():
    assert names('# Players\n"Ace" Voss\nBen\n') == ['"Ace" Voss', "Ben"]


def test_names_in_two_parts():
    assert names("姓,名\n山川,太郎\nVoss,Mira\n") == ["山川 太郎", "Mira Voss"]
    assert names("Name;Vorname\nVoss;Mira\n") == ["Mira Voss"]


def test_ratings_and_missed_rounds():
    text = "氏名;レーティング;欠席\nA;1.500;3\nB;９５０;1-2, 5\nC;1 620,5;第2回戦\nD;unrated;-\n"
    assert read_player_list(text).entrants == (
        ("A", 1500, {3}),
        ("B", 950, {1, 2, 5}),
        ("C", 1620.5, {2}),
        ("D", None, set()),
    )


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("Aiko,strong,", 'cell B2: "strong" is not a rating'),
        ("Aiko,1.125,\nBen,4.5,", 'cell B2: "1.125" may be thousands or a decimal'),
        ("Aiko,1500,2-Jan", 'cell C2: "2-Jan" looks like a date'),
        ("Aiko,1500,yes", 'cell C2: "yes" is not a list of rounds'),
        (",1500,", "cell A2: The name is missing"),
        ("#N/A,1500,", "is a spreadsheet's error"),
    ],
)
def test_a_bad_cell_is_named(cells, message):
    ((_, finding),) = read_player_list(f"Name,Rating,Absent\n{cells}\n").errors
    assert message in finding.message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Name,Player\nA,B\n", '"Name" in A1 and "Player" in B1'),
        ("Name,Club rating,FIDE rating\nA,1,2\n", '"Club rating" in B1 and "FIDE rating" in C1'),
        ("Aiko,1500\nBen,1400\n", "no heading says which holds the names"),
        ("Who,Club\nAiko,North\nBen,South\n", 'the columns "Who" and "Club"'),
        ("Friday night\n\nAiko\nBen\n", '"Friday night" in row 1 stands apart'),
        ("Aiko\nName\nBen\nChie\n", '"Aiko" stands just above the heading'),
        ("Tigers\nAiko Aoki\nVoss, Mira\n", '"Tigers" in the first row may be a heading'),
        ("竜組\n青木 愛子\n林\u3000花\n", '"竜組" in the first row may be a heading'),
        ("Name,Rating\n", "no name under the heading"),
    ],
)
def test_ambiguous_lists_are_refused(text, message):
    with pytest.raises(SpreadsheetError, match=message):
        read_player_list(text)
