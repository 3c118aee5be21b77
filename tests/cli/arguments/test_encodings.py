"""Files as people save them."""

import gzip
import random
import sys
from pathlib import Path

import pytest

from kifu.core import user_locale
from kifu.notation.pipeline import RecordFile
from tests.support.helpers import rows

RECORD = '[Game "Territorial"]\n[White "{}"]\n\n1. K@e1 {{{}}} K@d8\n2. R@b5 *\n'
JAPANESE = "表ソ十"  # in Shift-JIS each ends in the byte of a backslash

JAPANESE_NAMES = "翔 健 蓮 葵 凛 誠 愛 林 森 原 前田 藤田 佐藤 鈴木 高橋 田中 伊藤 山本 中村 加藤 髙木 莉子 ゆい ケン"
WESTERN_NAMES = "Zoë René Müller Jürgen Søren Åsa José Françoise Björn Núñez André Éric Weiß Matthäus Inês O’Neil"


@pytest.fixture(autouse=True)
def _no_locale(monkeypatch):
    for name in ("LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)


def misread_sheets(names, encoding):
    """Returns those of 150 seeded sheets, each with two or four names, that are decoded wrongly."""
    generator, misread = random.Random(1), []
    for _ in range(150):
        games = ("1,{},{},1-0\r\n".format(*generator.sample(names.split(), 2)) for _ in range(generator.randint(1, 2)))
        text = "Round,White,Black,Result\r\n" + "".join(games)
        if "".join(RecordFile([text.encode(encoding)]).texts()).lstrip("\ufeff") != text:
            misread.append(text)
    return misread


def read(run, path, *options):
    return rows(run("validate", "--json", *options, path, status=1).stdout)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "name", "guessed"),
    [
        ("utf-8", JAPANESE, False),
        ("utf-8-sig", JAPANESE, False),
        ("utf-16", JAPANESE, False),
        ("cp932", JAPANESE, True),
        ("cp1252", "Matthäus", True),
    ],
)
def test_the_same_verdict_in_any_encoding(run, save, encoding, name, guessed, newline):
    first, second = read(run, save((RECORD.format(name, name) * 2).replace("\n", newline).encode(encoding)))
    assert first["tags"]["White"] == second["tags"]["White"] == name
    assert [finding["code"] for finding in first["findings"]] == ["encoding"] * guessed + ["no-anchor"]
    assert [(finding["line"], finding["column"]) for finding in second["findings"]] == [(10, 4)]


@pytest.mark.parametrize(("flag", "encoding"), [("shift-jis", "cp932"), ("utf-16", "utf-16"), ("utf-16", "utf-16-le")])
def test_a_stated_encoding_is_not_warned_of(run, save, flag, encoding):
    (row,) = read(run, save(RECORD.format(JAPANESE, "").encode(encoding)), "--encoding", flag)
    assert (row["tags"]["White"], len(row["findings"])) == (JAPANESE, 1)


def test_files_joined_by_cat(run, save):
    parts = [RECORD.format(JAPANESE, "").encode(encoding) for encoding in ("utf-8-sig", "utf-8-sig", "utf-8", "utf-8")]
    assert [row["tags"]["White"] for row in read(run, save(b"".join(parts)))] == [JAPANESE] * 4


def test_an_undecodable_byte_is_located(run, save):
    (row,) = read(run, save(b'[White "\xff"] *'), "--encoding", "utf-8")
    assert (row["findings"][0]["column"], "0xFF" in row["findings"][0]["message"]) == (9, True)


def test_gzip_in_several_members(run, save):
    assert len(read(run, save(gzip.compress(RECORD.format("A", "").encode()) * 3, "games.kifu.gz"))) == 3


@pytest.mark.parametrize(
    ("damage", "words"), [(lambda data: data[:-9], "too soon"), (lambda data: data + b"?!", "damaged")]
)
def test_damaged_gzip_keeps_what_came_before(run, save, damage, words):
    result = run("validate", "--json", save(damage(gzip.compress(RECORD.format("A", "").encode() * 3))), status=2)
    assert words in result.stderr
    assert len(rows(result.stdout)) >= 2


@pytest.mark.parametrize(
    ("language", "names", "encoding"),
    [
        ("ja_JP.UTF-8", JAPANESE_NAMES, "cp932"),
        ("de_DE.UTF-8", WESTERN_NAMES, "cp1252"),
        ("ru_RU.UTF-8", "Иван Оля Пётр Яна", "cp1251"),
        ("ja_JP.UTF-8", JAPANESE_NAMES, "utf-8"),
        ("de_DE.UTF-8", JAPANESE_NAMES, "utf-16"),
    ],
    ids=["Japanese", "Western", "Russian", "UTF-8", "UTF-16"],
)
def test_a_few_short_names_are_read_correctly(monkeypatch, language, names, encoding):
    monkeypatch.setenv("LANG", language)
    assert misread_sheets(names, encoding) == []


def test_a_western_locale_still_reads_most_shift_jis(monkeypatch):
    monkeypatch.setenv("LANG", "en_US.UTF-8")
    assert len(misread_sheets(JAPANESE_NAMES, "cp932")) <= 15


@pytest.mark.parametrize("name", ["Mira", "Müller"])
def test_draws_in_a_western_sheet_are_not_taken_for_japanese(monkeypatch, name):
    monkeypatch.setenv("LANG", "en_US.UTF-8")
    text = "White,Black,Result\r\n" + f"{name},Olek,½-½\r\n" * 3
    assert "".join(RecordFile([text.encode("cp1252")]).texts()) == text


def test_a_name_that_is_valid_utf8_by_chance(run, save, monkeypatch):
    monkeypatch.setenv("LANG", "ja_JP.UTF-8")
    (row,) = read(run, save(RECORD.format("莉子", "前田").encode("cp932")))
    assert row["tags"]["White"] == "莉子"


@pytest.mark.parametrize(
    ("variables", "language", "code_page"),
    [
        ({}, None, None),
        ({"LANG": "ja_JP.UTF-8", "LC_CTYPE": "C.UTF-8"}, "ja_JP", "cp932"),
        ({"LANG": "ja_JP.UTF-8", "LC_ALL": "C"}, None, None),
        ({"LANG": "en_US", "LANGUAGE": "ja:en"}, "ja", "cp932"),
        ({"LANG": "de_DE@euro", "LC_CTYPE": "zh_TW.UTF-8"}, "de_DE", "cp950"),
    ],
)
def test_the_locale_comes_from_the_environment(monkeypatch, variables, language, code_page):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert (user_locale.user_language(), user_locale.user_code_page()) == (language, code_page)


def test_windows_gives_its_ansi_code_page(monkeypatch):
    with monkeypatch.context() as windows:
        windows.setenv("LANG", "en_US.UTF-8")
        windows.setattr(sys, "platform", "win32")
        windows.setattr(user_locale.locale, "getencoding", lambda: "cp932")
        assert user_locale.user_code_page() == "cp932"


@pytest.mark.parametrize(("name", "code_page"), [("前田", "cp932"), ("Müller", "cp1252")])
@pytest.mark.parametrize("gap", [0, 700])
def test_a_code_page_in_a_utf8_file_is_an_error_that_names_the_line(run, save, name, code_page, gap):
    record = f'[White "{name}"] *\n'
    *good, bad = read(run, save(record.encode() * 2 + (b" " * 99 + b"\n") * gap + record.encode(code_page)))
    assert [row["tags"]["White"] for row in good] == [name] * 2
    assert bad["findings"][0]["line"] == gap + 3
    assert "--encoding" in bad["findings"][0]["message"]


def test_a_byte_order_mark_means_utf8_whatever_follows(run, save):
    good, bad = read(
        run, save("\ufeffWhite,Black,Result\nAiko,Ben,1-0\n".encode() + "Müller,Ben,1-0\n".encode("cp1252"))
    )
    assert (good["valid"], bad["findings"][0]["line"], "0xFC" in bad["findings"][0]["message"]) == (True, 3, True)


def test_utf16_without_a_byte_order_mark_asks_for_the_encoding(run, save):
    path = save(RECORD.format(JAPANESE, "").encode("utf-16-le"))
    assert "--encoding" in run("validate", path, status=2).stderr


def test_rewriting_a_file_of_mixed_encodings_keeps_both_names(run, save):
    foreign = '[White "Müller"] 1.ke1 *\n'.encode("cp1252")
    path = Path(save('[White "Zoë"] 1.ke1 *\n'.encode() * 2 + foreign))
    run("fmt", "--write", path, status=1)
    assert '[White "Zoë"]\n'.encode() in path.read_bytes()
    assert path.read_bytes().endswith(foreign)
