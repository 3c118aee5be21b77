"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

import kifu
from tests.support.helpers import ROOT, SAMPLES, finished

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), SAMPLES / "README.md", ROOT / "benchmarks/README.md"])


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def pages_with(*languages):
    pages = [page for page in PAGES if any(blocks(page, language) for language in languages)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(SAMPLES, tmp_path / "samples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pages_with("sh")
def test_shell_examples(page, checkout):
    script = "".join(blocks(page, "sh"))
    if "jq" in script and not shutil.which("jq"):
        pytest.skip("jq is not installed")
    done = finished(["bash", "-exo", "pipefail", "-c", script], timeout=170)
    assert done.returncode == 0, done.stderr[-2000:]


@pages_with("python")
def test_python_examples(page, checkout, capsys):
    exec("".join(blocks(page, "python")), {})
    assert "no-anchor" in capsys.readouterr().out


@pages_with("kifu", "jsonl")
def test_record_examples(page):
    for text in blocks(page, "kifu") + blocks(page, "jsonl"):
        assert {len(kifu.check(record).findings) for record in kifu.parse(text)} == {0}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
