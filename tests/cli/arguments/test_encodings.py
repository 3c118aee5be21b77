"""Files as people save them."""

import gzip

import pytest

from tests.support.helpers import rows

RECORD = '[Game "Territorial"]\n[White "{}"]\n\n1. K@e1 {{{}}} K@d8\n2. R@b5 *\n'
JAPANESE = "表ソ十"  # in Shift-JIS each ends in the byte of a backslash


def read(run, path, *options):
    return rows(run("validate", "--json", *options, path, status=1).stdout)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "name", "guessed"),
    [
        ("utf-8", JAPANESE, False),
        ("utf-8-sig", JAPANESE, False),
        ("utf-16", JAPANESE, False),
        ("utf-16-be", JAPANESE, True),
        ("cp932", JAPANESE, True),
        ("cp1252", "Matthäus", True),
    ],
)
def test_the_same_verdict_in_any_encoding(run, save, encoding, name, guessed, newline):
    first, second = read(run, save((RECORD.format(name, name) * 2).replace("\n", newline).encode(encoding)))
    assert first["tags"]["White"] == second["tags"]["White"] == name
    assert [each["code"] for each in first["findings"]] == ["encoding"] * guessed + ["no-anchor"]
    assert [(each["line"], each["column"]) for each in second["findings"]] == [(10, 4)]


@pytest.mark.parametrize(("flag", "encoding"), [("shift-jis", "cp932"), ("utf-16", "utf-16"), ("utf-16", "utf-16-le")])
def test_a_stated_encoding_is_not_warned_of(run, save, flag, encoding):
    (row,) = read(run, save(RECORD.format(JAPANESE, "").encode(encoding)), "--encoding", flag)
    assert (row["tags"]["White"], len(row["findings"])) == (JAPANESE, 1)


def test_files_joined_by_cat(run, save):
    parts = [RECORD.format(JAPANESE, "").encode(encoding) for encoding in ("utf-8-sig", "utf-8-sig", "cp932", "utf-8")]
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
