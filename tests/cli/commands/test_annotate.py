import json
import re
from itertools import pairwise
from pathlib import Path

import pytest

import kifu
from kifu.cli.render.text.captions import format_chance
from kifu.notation.write import annotations
from tests.support.helpers import SAMPLES, process, random_text, rows, verdict

RACE = """[Game "Urigel"] [Player1 "A}[Game"] a1 a2 a3 a4 a5 a1 a2 a3 {mine}
2: a2-b2! (a5-a4 a2-b2 {other}) 6: auction=Urhedgehog sold=1:300 4: a4-b4 *"""


def annotate(run, path, *options):
    return run("annotate", "--nodes", 2000, *options, path)


@pytest.mark.parametrize("name", ["territorial", "commented", "chego", "race"])
def test_the_result_is_valid_and_a_second_run_changes_nothing(run, save, name):
    path = save(RACE, "in.kifu") if name == "race" else SAMPLES / f"{name}.kifu"
    once = run("annotate", "--nodes", 100, path).stdout
    assert verdict(once).findings == []
    assert run("annotate", "--nodes", 100, save(once)).stdout == once
    assert all(comment in once for comment in re.findall(r"\{[^{}]*\}", Path(path).read_text()))


def test_the_authors_glyph_outlasts_the_engines(run, save):
    text = annotate(run, save(annotate(run, save(RACE)).stdout)).stdout
    assert "a2-b2!" in text
    assert "(a5-a4 a2-b2 {other})" in text.replace("\n", " ")
    assert re.search(r"bid=300\?\?\s.*too high", text)


def test_the_end_is_exact_and_faults_have_better_lines(run, save):
    result = annotate(run, save(random_text()), "--nodes", 100_000, "--json")
    (row,), (white, black) = rows(result.stdout), verdict(random_text()).scores
    assert len(row["decisions"]) == 32
    assert all(decision["exact"] for decision in row["decisions"][-6:])
    assert row["decisions"][-1]["margin"] == white - black
    assert row["forced_from"] <= 32
    for decision in row["decisions"]:
        expected = [None, "?!", "?", "??"][sum(decision["drop"] >= least for least in (0.05, 0.1, 0.15))]
        assert decision["glyph"] == expected
        assert decision["best"] != decision["action"] or not decision["drop"]
    assert any(decision["glyph"] for decision in row["decisions"])
    assert "White: accuracy" in result.stderr


def test_a_race_reports_luck(run, save):
    (row,) = rows(annotate(run, save(random_text("Igel")), "--json").stdout)
    assert row["players"][0]["luck"] == pytest.approx(sum(roll["luck"][0] for roll in row["rolls"]), abs=0.01)
    assert row["players"][0]["luck"] == -row["players"][1]["luck"] != 0


@pytest.mark.parametrize("scale", ["human", "engine"])
@pytest.mark.parametrize(
    "text",
    [random_text(), random_text("Igel", {"Seats": 3, "Columns": 5, "Lanes": 3}, limit=60)],
    ids=["board", "race"],
)
def test_the_record_and_the_json_agree(run, save, text, scale):
    path = save(text)
    (row,) = rows(annotate(run, path, "--scale", scale, "--json").stdout)
    steps = sorted(row["decisions"] + row["rolls"], key=lambda step: step["number"])
    series = [row["start"], *steps]
    for before, step in pairwise(series):
        change = step["shares"][step["seat"] - 1] - before["shares"][step["seat"] - 1]
        assert change == pytest.approx(step["luck"][step["seat"] - 1] if "luck" in step else -step["drop"], abs=1e-9)
    written = annotate(run, path, "--scale", scale).stdout
    comments = re.findall(r"\{([^{}]*\[%win[^{}]*)\}", written)
    assert len(comments) == len(series)
    for index, (comment, step) in enumerate(zip(comments, series, strict=True)):
        assert annotations.chances([comment], len(step["shares"])) == pytest.approx(step["shares"], abs=0.00051)
        if step.get("glyph"):
            was, now = (
                format_chance(each["shares"][step["seat"] - 1], each.get("exact", False))
                for each in series[index - 1 : index + 1]
            )
            assert f"falls from {was} to {now}. {step['best']} was better." in comment
            assert (step["why"] or "") in comment
    assert any(step.get("why") for step in steps)


def test_the_analysis_repeats_and_the_scale_changes_it(run, save):
    path = save(RACE + "\n" + random_text(limit=6))
    usual = annotate(run, path).stdout
    assert annotate(run, path).stdout == usual != annotate(run, path, "--scale", "engine").stdout
    assert "No such option" in run("annotate", "--seed", 7, path, status=2).stderr


def test_an_invalid_record_passes_through(run, save):
    result = run("annotate", "--nodes", 10, save("K@e4 *\n\nK@e1 *\n"), status=1)
    assert [record.moves for record in kifu.parse(result.stdout)] == [["K@e4"], ["K@e1"]]


def test_jobs_and_threads_change_nothing(run, save):
    path = save(random_text() + RACE)
    assert process("annotate", "--nodes", 2000, "--jobs", 2, path).stdout == annotate(run, path).stdout
    assert annotate(run, path, "--threads", 1).stdout == annotate(run, path, "--threads", 3).stdout


def test_a_time_needs_its_unit(run):
    assert "not a time with a unit" in run("annotate", "--time", 50, "x", status=2).stderr


def turning_points_on_page(run, path):
    found = re.search(r'"turning":(\[.*?\]\])', run("replay", "--html", "-", path).stdout)
    return [number for number, _round in json.loads(found[1])]


def test_the_viewer_finds_turning_points_by_number_in_any_language(run, save):
    text = annotate(run, save(random_text())).stdout
    numbers = sorted(map(int, re.findall(r"\[%kifu turning ([0-9]+)\] Turning point", text)))
    moves = next(iter(kifu.parse(text))).moves
    assert numbers
    assert all(re.search(rf"turning {number}\] Turning point: \S+ {moves[number - 1]}\?", text) for number in numbers)
    assert turning_points_on_page(run, save(re.sub(r"Turning point[^}]*", "勝負どころ。", text))) == numbers


def test_without_numbered_turning_points_the_viewer_shows_the_mistakes(run, save):
    text = "{[%kifu summary] Turning point: 2. Q@e4?? by White.} 1. K@e1?! K@d8? 2. Q@e4?? *"
    assert turning_points_on_page(run, save(text)) == [2, 3]


@pytest.mark.parametrize(
    ("players", "seats"),
    [(("Aiko", "search:level=1"), {1}), (("random", "Ben"), {2}), (("random", "random-2"), {1, 2})],
)
def test_every_output_leads_with_the_persons_three_decisions(run, save, players, seats):
    text = random_text(tags=dict(zip(("White", "Black"), players, strict=True)))
    path = save(text.replace("1. ", "{My game.} 1. ", 1))
    (row,), result = rows(annotate(run, path, "--json").stdout), annotate(run, path)
    points, comments = row["turning_points"], re.findall(r"\{([^{}]*)\}", result.stdout)
    assert len(points) == 3
    assert {point["seat"] for point in points} == seats
    assert comments[3] == "My game."
    for point, comment, line in zip(points, comments, result.stderr.splitlines(), strict=False):
        assert comment == f"[%kifu turning {point['number']}] {line}"
        assert f" {point['action']}?" in line
        assert point["why"] in line
        assert line.endswith(f"{point['best']} was better.")
    assert turning_points_on_page(run, save(result.stdout)) == [point["number"] for point in points]
