import gzip
import os
from pathlib import Path

import pytest

from tests.support.helpers import random_text, started, wait_until

UNTIDY = "ke1   kd8 *\n"
TIDY = '[Game "Territorial"]\n[Result "*"]\n\n1. K@e1 K@d8 *\n'
INVALID = '[Game "Territorial"]\r\n[White "表"]\r\n1.Ke4\t{x} *\r\n'


def test_check_then_write(run, save):
    path = save(UNTIDY)
    os.chmod(path, 0o640)
    assert run("fmt", "--check", path, status=1).stdout == f"{path}\n"
    run("fmt", "--write", path)
    run("fmt", "--check", path)
    assert (Path(path).read_text(), os.stat(path).st_mode & 0o777) == (TIDY, 0o640)


@pytest.mark.parametrize("encoding", ["utf-8", "cp932", "utf-16"])
def test_an_invalid_record_stays_byte_for_byte(run, save, encoding):
    path = save((UNTIDY + INVALID).encode(encoding))
    run("fmt", "--write", path, status=1)
    assert Path(path).read_bytes() == f"{TIDY}\n{INVALID}".encode(encoding)


def test_gzip_stays_gzip(run, save):
    path = save(gzip.compress(UNTIDY.encode()), "a.kifu.gz")
    run("fmt", "--write", path)
    assert gzip.decompress(Path(path).read_bytes()).decode() == TIDY


@pytest.mark.parametrize(
    "content", [gzip.compress(UNTIDY.encode() * 9)[:-9], b"ke1 {" + b"x" * (5 << 20) + b"} *"], ids=len
)
def test_a_file_that_cannot_be_read_whole_is_left_alone(run, save, content):
    path = save(content)
    run("fmt", "--write", path, status=2)
    assert Path(path).read_bytes() == content


def test_a_failed_write_leaves_the_old_file(run, save, monkeypatch, tmp_path):
    def full(_):
        raise OSError(28, "No space left on device")

    path = save(UNTIDY)
    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in run("fmt", "--write", path, status=2).stderr
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("game.kifu", UNTIDY)]


def test_a_kill_in_mid_run_leaves_the_old_file(save):
    content = INVALID + UNTIDY * 50_000
    path = save(content)
    with started("fmt", "--write", path) as child:
        assert "king-edge" in child.stderr.readline()
        child.kill()
        wait_until(lambda: child.poll() is not None)
    assert Path(path).read_bytes() == content.encode()


def test_to_jsonl_and_back(run, save):
    text = random_text("Igel")
    assert run("fmt", "--to", "kifu", save(run("fmt", "--to", "jsonl", save(text)).stdout, "a.jsonl")).stdout == text
