"""The standings, the pairings and the reports, printed on paper and read on a phone."""

import io
import random
import unicodedata
from collections import Counter
from pathlib import Path

import pytest
from pypdf import PdfReader

from kifu.cli.render.html.templates import render_template
from tests.cli.render.test_pages import LONG_NAME, browser_tab, tab, visit  # noqa: F401
from tests.support.helpers import SAMPLES

PHONE = 390, 844
NAMES = ["長谷川 美智子", "佐々木 健太郎", "小早川秀秋", "Maximilian Oberhauser", "青木 花", "Olek Berg"]
NAMES += [
    f"勅使河原 {given}" for given in ("一郎", "花子", "大輔", "真由美", "翔", "陽菜", "蓮", "さくら", "悠真", "葵")
]
# The words in tables that lie on two lines, although they could have stayed on one.
BROKEN_WORDS = """() => {
  const broken = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range();
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (!node.parentElement.closest("table")) continue;
    for (const word of node.data.matchAll(/[\\p{L}]+/gu)) {
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""
HIDDEN_NAMES = """() => {
  for (const box of document.querySelectorAll(".scroll")) box.scrollLeft = box.scrollWidth;
  return [...document.querySelectorAll("td.name, th.result")].filter((cell) => {
    const box = cell.getBoundingClientRect();
    return box.left < 0 || box.right > innerWidth;
  }).map((cell) => cell.innerText);
}"""


def write_results(heads, lines):
    Path("results.csv").write_text("\n".join(",".join(map(str, line)) for line in [heads, *lines]), "utf-8")
    return "results.csv"


def standings_with_every_column(run):
    """Two groups that never meet, with byes and forfeits, over sixteen rounds."""
    rng, lines = random.Random(1), []
    for number in range(1, 17):
        for group in (NAMES[:7], NAMES[7:]):
            *order, last = rng.sample(group, len(group))
            results = rng.choices(["1-0", "0-1", "draw", "+/-"], k=len(order) // 2)
            lines += [(number, *game) for game in zip(order[::2], order[1::2], results, strict=True)]
            lines.append((number, last, "BYE", "bye"))
    lines[0] = *lines[0][:3], "*"
    run(
        "standings",
        "--ratings",
        "--swiss",
        write_results(["Round", "White", "Black", "Result"], lines),
        "--html",
        "a.html",
    )
    assert all(f">{head}<" in Path("a.html").read_text("utf-8") for head in ("Byes", "Forfeits", "Group"))


def standings_of_a_round_robin(run):
    lines = [(white, black, "draw" if white < black else "1-0") for white in NAMES for black in NAMES if white != black]
    run("standings", write_results(["White", "Black", "Result"], lines), "--html", "a.html")


def standings_with_lists_of_opponents(run):
    lines = [(white, black, "1-0") for white in [*NAMES, "Pia"] for black in NAMES if white != black]
    run("standings", write_results(["White", "Black", "Result"], lines), "--html", "a.html")


def standings_at_tables_of_six(run):
    rng, names, lines = random.Random(1), [*NAMES, "Pia", "Quin"], []
    for number in range(1, 9):
        order = rng.sample(names, len(names))
        lines += [("Urigel", number, *order[start : start + 6], "1-0-0-0-0-0") for start in (0, 6, 12)]
    heads = ["Game", "Round", *(f"Player{seat}" for seat in range(1, 7)), "Result"]
    run("standings", "--swiss", write_results(heads, lines), "--html", "a.html")


def pairings_of_two(run):
    run("pair", *NAMES[:5], "--swiss", ".", "--set", "Komi=6.5", "--html", "a.html")


def pairings_of_six(run):
    run("pair", *NAMES[:12], "--game", "Urigel", "--set", "Seats=6", "--rounds", 1, "--html", "a.html")


def balance(run):
    run("balance", "--game", "Igel", "--vary", "Seats=2,6", "-p", "random", "--games", 6, "-j", 1, "--html", "a.html")


def stats(run):
    run("stats", SAMPLES / "territorial.kifu", SAMPLES / "urigel.kifu", "--html", "a.html")


def normalize(text):
    """A PDF keeps no reliable spaces, and may have a ligature or a radical in place of ordinary letters."""
    return "".join(unicodedata.normalize("NFKC", text).replace("⻑", "長").replace("⻘", "青").split())


def assert_prints_whole(tab):  # noqa: F811
    tab.emulate_media(media="print")
    try:
        cells = Counter(map(normalize, tab.locator("th, td").all_inner_texts()))
        assert len(cells) > 10
        for paper, width in (("A4", 688), ("Letter", 710)):  # in pixels, between the margins
            pdf = PdfReader(io.BytesIO(tab.pdf(format=paper)))
            text = normalize("".join(page.extract_text() for page in pdf.pages))
            assert [cell for cell, count in cells.items() if text.count(cell) < count] == []
            # Chromium may shrink a page that is too wide, but other browsers cut it off.
            tab.set_viewport_size({"width": width, "height": 1000})
            assert tab.evaluate("document.documentElement.scrollWidth") <= width
            if sheets := tab.locator(".scoresheet").count():
                assert len(pdf.pages) == 1 + sheets
    finally:
        tab.emulate_media(media="null")


@pytest.mark.parametrize(
    "write_page",
    [
        standings_with_every_column,
        standings_of_a_round_robin,
        standings_with_lists_of_opponents,
        standings_at_tables_of_six,
        pairings_of_two,
        pairings_of_six,
        balance,
        stats,
    ],
)
def test_a_page_loses_nothing_on_a_phone_or_on_paper(run, tab, write_page):  # noqa: F811
    write_page(run)
    visit(tab, "a.html", PHONE)
    assert tab.evaluate(BROKEN_WORDS) == []
    assert tab.evaluate(HIDDEN_NAMES) == []
    assert_prints_whole(tab)


@pytest.mark.parametrize("more", [[], [("A", "B", "+/-"), ("A", "B", "draw")]], ids=["few columns", "many columns"])
def test_a_very_long_name_pushes_no_figure_off_the_page(run, tab, more):  # noqa: F811
    lines = [(LONG_NAME, "W" * 60, "1-0"), *more]
    run("standings", write_results(["White", "Black", "Result"], lines), "--html", "a.html")
    visit(tab, "a.html", PHONE)
    assert tab.evaluate(HIDDEN_NAMES) == []
    assert_prints_whole(tab)


def test_the_arguments_of_a_translated_sentence_are_escaped():
    page = "".join(render_template("standings.html", last_round="<i>", ranking={}))
    assert "After round &lt;i&gt;" in page
