import pytest

from kifu.notation.syntax.rounds import standard_round_name

SPELLINGS = {
    "Final": ["F", "final", "Finals", "Ｆ", "決勝", "決勝戦"],
    "Semi-final": ["SF", "sf2", "Semi Finals", "semifinal 1", "1/2 final", "準決勝", "準決勝Ａ", "ベスト4"],
    "Quarter-final": ["QF", "quarter-finals", "Last 8", "準々決勝", "ベスト８"],
    "Round of 16": ["round of 16", "Ro16", "1/8 final", "ベスト16"],
    "Round of 128": ["last 128"],
    "Third place": ["3rd place", "Third-place play-off", "bronze", "3位決定戦", "三位決定戦", "３決"],
    "Final replay": ["F replay", "Final (replay)", "決勝 再試合", "決勝（指し直し）"],
    "Semi-final replay 2": ["SF replay 2", "準決勝再試合2"],
}


@pytest.mark.parametrize("standard", SPELLINGS)
def test_the_usual_names_get_the_standard_spelling(standard):
    assert {standard_round_name(text) for text in [standard, *SPELLINGS[standard]]} == {standard}


def test_other_text_names_no_knockout_round():
    texts = ["", "3", "R16", "Round 16", "round of 12", "top 1", "replay", "Final 2", "3回戦", "予選", "?"]
    assert [text for text in texts if standard_round_name(text)] == []
