import json
import re
import signal

import pytest

import kifu
from tests.support.helpers import PATIENCE, SAMPLES, process, random_text, rows, started, verdict

IGEL = (SAMPLES / "igel.kifu").read_text()
TERRITORIAL = (SAMPLES / "territorial.kifu").read_text()
SHORT = IGEL[: IGEL.index("17.")].replace('[Result "0-1"]\n[Score "2-3"]\n', "") + "*\n"
AUCTION = """[Game "Urigel"] [Cards "Turbo Tube"]
1. a1 | a2 2. a3 | a4 3. a5 | a1 4. a2 | a3
5. 6: auction=Turbo sold=1:4 | 4: a4-b4
6. 25: use=2 a2-b2 use=5 a5-b5 | 6: auction=Tube bid=12 bid=13
7. 13: use=1 a1-b1 use=3 a3-b3 *
"""


def with_mistakes(text, *changes):
    for true, written in changes:
        assert text.count(true) == 1
        text = text.replace(true, written)
    return text


def actions(text):
    return next(iter(kifu.parse(text))).moves


def repair_report(run, save, text, status=0):
    (row,) = rows(run("repair", "--json", save(text), status=status).stdout)
    return row


def doubts(row):
    return {doubt["code"] for doubt in row["doubts"]}


@pytest.mark.parametrize(
    ("true", "written", "kind", "was", "now"),
    [
        ("b6-c6 | 3:", "b6-c6 | 5:", "wrong-sign", "5:", "3:"),
        ("b6-c6 | 3:", "??? | 3:", "illegible", "???", "b6-c6"),
        ("b6-c6 | 3:", "| 3:", "left-out", None, "b6-c6"),
        ("b6-c6 | 3:", "b6-c6 b6-c6 | 3:", "twice", "b6-c6", None),
        ("b6-c6 | 3:", "b6-c6 nice | 3:", "too-many", "nice", None),
        ("b4-b3 b6-c6", "b4-b3 7 b6-c6", "too-many", "7", None),
        ("b4-b3 b6-c6", "b6-c6 b4-b3", "swapped", "b6-c6 b4-b3", "b4-b3 b6-c6"),
        ("| 4: c3-c4 c4-d4", "", "turn-left-out", None, "4: c3-c4 c4-d4"),
    ],
)
def test_each_kind_of_mistake(run, save, true, written, kind, was, now):
    text = with_mistakes(SHORT, (true, written))
    (edit,) = repair_report(run, save, text)["edits"]
    assert (kind, was, now) in [
        (option["kind"], option["was"], option["now"]) for option in [edit, *edit["alternatives"]]
    ]
    assert text.splitlines()[edit["line"] - 1][edit["column"] - 1 :].startswith(edit["was"] or "")


def test_a_turn_that_is_put_back_gets_its_bar(run, save):
    repaired = run("repair", save(with_mistakes(AUCTION, (" | 4: a4-b4", "")))).stdout
    assert re.search(r"sold=1:4 \| \d+:", repaired)
    assert verdict(repaired).findings == []


def test_a_mistake_that_is_legal_in_itself_is_found_rounds_back(run, save):
    text = with_mistakes(SHORT, ("b2-b3 a1-b1", "a2-a1 a1-b1"))
    (edit,) = repair_report(run, save, text)["edits"]
    assert (edit["was"], edit["now"]) == ("a2-a1", "b2-b3")
    assert edit["line"] < verdict(text).findings[0].line


def test_several_mistakes_in_one_run(run, save):
    text = with_mistakes(IGEL, ("\n7. 6:", "\n7."), ("e5-f5\n15.", "e5-f5 e5-f5\n15."), ("g3-g2 g4-h4", "g3-g2 ???"))
    repaired = run("repair", save(text)).stdout
    assert actions(repaired) == actions(IGEL)
    assert repaired.count("{repair: ") == 3


@pytest.mark.parametrize(
    ("true", "written", "now"),
    [("sold=1:4", "sold=2:4", "sold=1:4"), ("sold=1:4", "???", "pass bid=4"), ("bid=13", "bid=11", "bid=13")],
)
def test_auctions(run, save, true, written, now):
    (edit,) = repair_report(run, save, with_mistakes(AUCTION, (true, written)))["edits"]
    assert now in [option["now"] for option in [edit, *edit["alternatives"]]]


def test_alternatives_appear_in_the_comment_and_the_report(run, save):
    result = run("repair", save("1. K@e1 K@d8 2. ??? N@c6 *"))
    assert "other possibilities" in " ".join(result.stdout.split())
    assert re.search(r":1:17: The sheet has .*\n +There are \d+ other possibilities", result.stderr)
    assert "doubt[untested]" in result.stderr


def test_the_score_is_evidence(run, save):
    text = with_mistakes(TERRITORIAL, ("P@h1", "???"))
    with_score, without = (
        repair_report(run, save, option)["edits"][0] for option in (text, text.replace("[Score", "[Note"))
    )
    assert "P@h1" in [option["now"] for option in [with_score, *with_score["alternatives"]]]
    assert len(with_score["alternatives"]) < len(without["alternatives"])


@pytest.mark.parametrize(
    ("true", "changes", "kinds"),
    [
        (TERRITORIAL, [("31-35", "31-36")], ["wrong-score"]),
        (TERRITORIAL, [("0-1", "1-0")], ["wrong-result"]),
        (TERRITORIAL, [('"0-1"', '"1-0"')], ["wrong-result"]),
        (TERRITORIAL, [("0-1\n", "1/2-1/2\n")], ["wrong-result"]),
        (TERRITORIAL, [("0-1", "1-0"), ("31-35", "35-31")], ["wrong-result", "wrong-score"]),
        (IGEL, [("0-1", "1-0")], ["wrong-result"]),
        (IGEL, [('"2-3"', '"1-3"')], ["wrong-score"]),
        ('[Score "16-2"] K@e1 K@h8 R@e3 *', [("16-2", "15-2")], ["wrong-score"]),
    ],
    ids=range(8),
)
def test_legal_moves_stay_and_the_claim_is_corrected(run, save, true, changes, kinds):
    text = true
    for change in changes:
        text = text.replace(*change)
    assert [edit["kind"] for edit in repair_report(run, save, text)["edits"]] == kinds
    repaired = run("repair", save(text)).stdout
    assert actions(repaired) == actions(true)
    assert verdict(repaired).valid
    assert next(kifu.parse(repaired)).tags == next(kifu.parse(true)).tags


def test_edits_of_the_moves_are_alternatives_to_a_wrong_score(run, save):
    text = with_mistakes(TERRITORIAL, ("P@h1", "P@e8"))
    (edit,) = repair_report(run, save, text)["edits"]
    assert (edit["kind"], edit["was"]) == ("wrong-score", "31-35")
    assert text.splitlines()[edit["line"] - 1].startswith("[Score")
    assert ("P@e8", "P@h1") in [(option["was"], option["now"]) for option in edit["alternatives"]]
    written = " ".join(run("repair", save(text)).stdout.split())
    assert re.search(r"the score 31-35 instead of \d+-\d+\. There is 1 other possibility\. Round 16", written)


def test_a_mistake_and_a_wrong_score_together(run, save):
    row = repair_report(run, save, with_mistakes(TERRITORIAL, ("P@f2", "P@f2 P@f2"), ("31-35", "13-35")))
    assert [edit["kind"] for edit in row["edits"]] == ["twice", "wrong-score"]
    assert "claim" in doubts(row)


def test_a_sheet_that_stops_short_keeps_its_final_score(run, save):
    (edit,) = repair_report(run, save, with_mistakes(TERRITORIAL, ("P@h1", "")))["edits"]
    assert edit["kind"] == "left-out"


@pytest.mark.parametrize("bidding", ["bid=9 pass", "??? bid=9 pass", "pass pass"])
def test_no_bid_is_invented_where_a_pass_fits(run, save, bidding):
    text = f'[Game "Urigel"] [Seats "3"] {"a1 a2 a3 a4 a5 " * 2} a1 a2 6: auction=Turbo {bidding} 2: a2-b2 *'
    (edit,) = repair_report(run, save, text)["edits"]
    assert edit["now"] == "pass"
    assert any(option["now"].startswith("bid=") for option in edit["alternatives"])


def test_keys_that_kifu_does_not_read_are_kept(run, save):
    record = {"id": {"club": [7, 0.5]}, "moves": ["K@e1", "K@d8", "???", "N@c6"]}
    repaired = json.loads(run("repair", save(json.dumps(record))).stdout)
    assert repaired["id"] == record["id"]
    assert "???" not in repaired["moves"]


def test_a_record_is_not_repaired_if_a_key_would_be_lost(run, save):
    text = json.dumps({"moves": ["K@e1", "K@d8", "???", "N@c6"], "notes": [{"at": 1, "clock": 5}]}) + "\n"
    result = run("repair", save(text), status=1)
    assert result.stdout == text
    assert '"clock"' in result.stderr


def test_what_the_output_cannot_hold_is_an_error(run, save):
    as_json, as_text = save('{"id": 7, "moves": ["K@e1"]}\n', "a.jsonl"), save("K@e1 *\n", "b.kifu")
    assert '"id"' in run("repair", as_text, as_json, status=1).stderr
    assert "left out" in run("repair", as_json, save("{a remark}\n", "c.kifu"), status=1).stderr


def test_a_wrong_round_number_and_a_resignation_cost_no_action(run, save):
    row = repair_report(run, save, with_mistakes(AUCTION, ("6. 25:", "16. 25:"), ("use=5", "???"), ("*", "1-0")))
    assert [edit["now"] for edit in row["edits"]] == ["use=5"]
    assert doubts(row) >= {"marks", "early-result"}


@pytest.mark.parametrize("form", ["kifu", "jsonl"])
def test_the_authors_notes_survive(run, save, form):
    text = with_mistakes(SHORT, ("b6-c6 | 3:", "b6-c5!? {mine} (b6-c6 {hers}) | 3:"), ("e5-f5", "e5-f5 e5-f5! {again}"))
    if form == "jsonl":
        text = run("fmt", "--to", form, save(text), status=1).stdout
    repaired = run("repair", save(text)).stdout
    assert repaired.startswith("{" if form == "jsonl" else SHORT[: SHORT.index("1.")])
    formatted = " ".join(run("fmt", "--to", "kifu", save(repaired)).stdout.split())
    assert 'b6-c6!? {mine} {repair: The sheet has "b6-c5" instead of "b6-c6".} (b6-c6 {hers})' in formatted
    assert re.search(r'e5-f5! \{repair: The sheet has "e5-f5" twice[^}]*\} \{again\}', formatted)


def test_valid_records_pass_byte_for_byte(run, save):
    text = "\ufeffA title\r\n\r\n１．Ｋｅ１  kd8 * {end}\r\n\r\n\r\n" + IGEL + "\n\n; the end"
    assert run("repair", save(text)).stdout_bytes == text.encode()
    assert {(row["repaired"], row["failure"]) for row in rows(run("repair", "--json", save(text)).stdout)} == {
        (False, None)
    }


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("K@e1 ) K@e1 *", "text cannot be read"),
        ('[Komi "x"] K@e1 K@e1 *', "in the record's tags"),
        ('[Result "1-0"] K@e1 K@e1 0-1', "disagree"),
        ("K@e1 K@d8 (K@e1) *", "main line is legal"),
        ("K@e1 K@d8 (K@e1) ??? *", "an error remains in a variation"),
        ('[Game "Igel"] [Result "1-0"] a1 a2 a3', "Check the claimed result"),
        ('[Game "Igel"] [Lanes "3"] a1 a2 x y z w *', "No plausible edits"),
        (IGEL.replace("0-1\n", "3: a3-b3 4: a4-b4 0-1\n").replace("[Score", "[Note"), "search stopped at line"),
    ],
)
def test_what_cannot_be_repaired_stays_as_written(run, save, text, reason):
    result = run("repair", "--time", "300ms" if len(text) > 100 else "1m", save(text), status=1)
    assert result.stdout == text
    assert reason in result.stderr


def test_when_time_runs_out_it_says_how_far_it_got(run, save):
    result = run("repair", "--json", "--time", "0.001ms", save(with_mistakes(SHORT, ("e5-f5", "???"))), status=1)
    (row,) = rows(result.stdout)
    assert (row["repaired"], row["edits"]) == (False, [])
    assert re.search(
        r"time ran out\. The search stopped at line 19, column 25, before action \d+ of \d+", row["failure"]
    )


def test_a_plug_ins_rules_count():
    text = '[Game "Sheltered"] 1. K@e1 K@d8 2. P@d1 *'
    (edit,) = json.loads(process("--plugin", SAMPLES / "sheltered.py", "repair", "--json", input=text).stdout)["edits"]
    pawns = {option["now"] for option in [edit, *edit["alternatives"]] if option["now"].startswith("P")}
    assert pawns == {"P@d2", "P@e2", "P@f2"}


def test_ctrl_c_ends_a_search(save):
    hopeless = random_text("Urigel", {"Seats": 4, "MaxBid": 5}).replace('[Seats "4"]', '[Seats "3"]')
    with started("repair", "--time", "10m", save("K@e1 *\n\n" + hopeless)) as child:
        assert child.stdout.readline() == "K@e1 *\n"
        child.send_signal(signal.SIGINT)
        assert child.wait(PATIENCE) == 130


def test_a_sheet_with_the_spellings_of_the_prompt_is_repaired(run, save):
    (row,) = rows(run("repair", "--json", save("1. キング e1 king d8 2. queen e4 queen e4 N@c6 *")).stdout)
    assert [edit["kind"] for edit in row["edits"]] == ["twice"]
