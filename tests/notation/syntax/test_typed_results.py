"""Results as people type them, in a Result tag and in a spreadsheet's cell."""

import pytest

import kifu
from tests.notation.texts import formatted, sheet
from tests.support.helpers import codes, rows, verdict


def cell(white, black, result):
    return f'Round,White,Black,Result\n1,"{white}","{black}","{result}"\n'


@pytest.fixture(params=[sheet, cell])
def written(request):
    return request.param


@pytest.fixture
def table(run, save):
    def table(text, *columns):
        before, after = (run("standings", "--json", save(each)) for each in (text, run("fmt", save(text)).stdout))
        assert before.stdout == after.stdout
        return {row["player"]: tuple(row[column] for column in columns) for row in rows(before.stdout)}

    return table


SPELLINGS = {
    "1-0": "青木花|青木|青木\u3000花|花|青木の勝ち|白|白勝ち|White|white wins|Blancs|先手|○-●|〇×|○|41-38|41:38",
    "0-1": "olek berg|Berg|OLEK|Olek won|黒|黒番|Black|Noirs|後手勝ち|●－○|×-○|●|３１－３６．５",
    "1/2-1/2": "draw|引き分け|ドロー|nulle|△|△-△|33-33",
    "*": "?|-",
}


@pytest.mark.parametrize(
    ("typed", "result"), [(typed, result) for result, each in SPELLINGS.items() for typed in each.split("|")]
)
def test_spellings(written, typed, result):
    found = verdict(written("青木 花", "Olek Berg", typed))
    assert (found.result, found.findings) == (result, [])


@pytest.mark.parametrize(
    ("white", "black", "typed", "result"),
    [
        ("青木花", "山川太郎", "山川", "0-1"),
        ("小林花", "林太郎", "林", "0-1"),
        ("黒田花", "白石太郎", "黒", "0-1"),
        ("Mira Voss", "Mira", "Mira", "0-1"),
        ("Voss, Mira", "Jan van der Berg", "van der Berg", "0-1"),
        ("Mar 3", "Olek", "Mar 3", "1-0"),
        ("Ann White", "Olek", "White", "1-0"),
    ],
)
def test_parts_of_names(written, white, black, typed, result):
    assert verdict(written(white, black, typed)).result == result


@pytest.mark.parametrize(
    ("white", "black", "typed", "message"),
    [
        ("青木 花", "青木太郎", "青木", 'could mean "青木 花" or "青木太郎"'),
        ("Mira Voss", "Olek Voss", "voss", "is ambiguous"),
        ("Olek", "Ann White", "White", "is ambiguous"),
        ("Mira", "Olek", "勝ち", "does not say whose"),
        ("Mira", "Olek", "×", "does not say whose"),
        ("Mira", "Olek", "不戦勝", "write 1-F or F-1"),
        ("Mira", "Olek", "Mria", 'nor does it name "Mira" or "Olek"'),
        ("Mira", "Olek", "1-2", "is not a result"),
        ("Mira", "Olek", "01-12", "is not a result"),
        ("Mira", "Olek", "○-○", "is not a result"),
        ("1", "2", "1", "is not a result"),
    ],
)
def test_doubtful_results_are_refused(written, white, black, typed, message):
    (finding,) = verdict(written(white, black, typed)).findings
    assert finding.severity == "error"
    assert message in finding.message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("黒,白,結果\nA,B,○-●\n", "not listed in turn order"),
        ("Black,White,Result\nA,B,41-38\n", "not listed in turn order"),
        ("Black,White,Result\nA,B,○\n", "does not say whose"),
        ("先手,後手,結果\nA,B,●\n", "does not say whose"),
        ("Game,Player1,Player2,Player3,Result\nIgel,A,B,C,1-3-2\n", "the scores or the places"),
        (sheet(result="41-38", Game="ChessNim"), "has no score"),
        (sheet(result="41-38", Game="Urigel"), "do not decide this game"),
        (sheet(result="41-38", Score="38-41"), "but Score says"),
    ],
)
def test_other_tags_can_make_a_result_ambiguous(text, message):
    found = verdict(text)
    assert not found.valid
    assert message in found.findings[0].message


def test_scores_are_kept():
    assert '[Result "1-0"]\n[Score "41-38"]' in formatted(sheet(result="41-38"))


def test_marks_for_three_seats():
    assert verdict("Game,Player1,Player2,Player3,Result\nIgel,A,B,C,●○●\n").result == "0-1-0"


@pytest.mark.parametrize(
    ("typed", "mira", "olek"),
    [(typed, (1, 0), (0, 1)) for typed in ("1-F", "1F-0F", "1-0 ff", "□-■", "Miraの不戦勝", "White by forfeit")]
    + [(typed, (0, 1), (1, 0)) for typed in ("F-1", "f - 1", "0-1 (forfeit)")]
    + [(typed, (0, 1), (0, 1)) for typed in ("F-F", "0F-0F")],
)
def test_forfeits(table, written, typed, mira, olek):
    assert table(written("Mira", "Olek", typed), "points", "forfeits") == {"Mira": mira, "Olek": olek}


def test_a_forfeit_may_close_a_record():
    text = "".join(sheet(result=result, closing=result) for result in ("1-F", "F-1", "F-F"))
    assert [kifu.check(record).result for record in kifu.parse(text)] == ["1-0", "0-1", "0-0"]


@pytest.mark.parametrize(
    ("opponent", "typed", "points"),
    [(word, "1-0", 1) for word in ("EXEMPT", "exemptée", "不戦勝", "休み", "(none)", "なし", "no opponent")]
    + [("", word, 1) for word in ("bye", "Exempt", "不戦勝", "抜け番")]
    + [("BYE", "", 1), ("BYE", "Mira", 1), ("half-point bye", "", 0.5), ("bye (½)", "", 0.5), ("", "1/2 bye", 0.5)]
    + [("exempt", "½-0", 0.5), ("", "欠席", 0), ("－", "absent", 0)],
)
def test_byes(table, written, opponent, typed, points):
    text = written("Mira", opponent, typed)
    assert codes(text) == []
    text += written("Pia", "Quin", "1-0")
    assert table(text, "points", "games") == {"Mira": (points, 0), "Pia": (1, 1), "Quin": (0, 1)}


def test_a_word_for_both_a_bye_and_an_absence_is_pointed_out(written):
    found = verdict(written("Mira", "", "休み"))
    assert (found.result, [finding.code for finding in found.findings]) == ("1-0", ["no-opponent"])


def test_the_termination_says_what_a_bye_is_worth():
    assert verdict(sheet(black=None, result="bye", Termination="half-point bye")).result == "1/2-1/2"


@pytest.mark.parametrize(("typed", "mira", "olek"), [("½-0", 0.5, 0), ("0-0.5", 0, 0.5)])
def test_half_a_point_for_one_player(table, written, typed, mira, olek):
    assert table(written("Mira", "Olek", typed), "points", "games") == {"Mira": (mira, 1), "Olek": (olek, 1)}


@pytest.mark.parametrize("tags", ["白 黒 結果", "白番 黒番 勝敗", "先手 後手 対局結果"])
@pytest.mark.parametrize("game", ["Territorial", "Igel"])
def test_japanese_tags(table, tags, game):
    text = '[Game "{}"]\n[{} "愛子"]\n[{} "勉"]\n[{} "勉"]\n\n*\n'.format(game, *tags.split())
    assert table(text, "points") == {"勉": (1,), "愛子": (0,)}


def test_a_remark_in_a_japanese_tag_does_not_spoil_a_whole_record():
    found = verdict(sheet(result=None, closing="1-0", 結果="接戦でした"))
    assert (found.valid, found.result) == (True, "1-0")
    assert not verdict(sheet(result=None, 結果="接戦でした")).valid
