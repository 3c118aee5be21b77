"""The catalogues are complete, the language is chosen as documented, and scripts do not notice it."""

import ast
import os
import re
import shutil
import string
from pathlib import Path

import pytest

import kifu
from kifu.cli.main import COMMANDS
from kifu.core import languages
from tests.support import catalogue
from tests.support.helpers import SAMPLES, process, rows

TRANSLATED = languages.available_languages()[1:]
JAPANESE = "[ぁ-んァ-ン一-龥]"
# Three words in a row, of which two are in lower case. Names, options and notation do not look like that.
ENGLISH = re.compile(r"(?<![\w-])[A-Za-z][a-z]* [a-z]{2,} [a-z]{2,}(?![\w=@.-])")
SLIPS, GAME, RACE = (SAMPLES / f"{name}.kifu" for name in ("slips", "territorial", "urigel"))
FAST = "--game", "ChessNim", "--set", "Pieces=Q"
RESULTS = "Round,White,Black,Result\n1,愛子,勉,1-0\n1,花,健,1-F\n1,愛子,勉,1-0\n2,愛子,花,draw\n2,勉,健,0-1\n"
RUNS = [
    (("rules",), 0),
    (("rules", "Urigel"), 0),
    (("validate", "slips.kifu"), 1),
    (("validate", "missing.kifu"), 2),
    (("score", "game.kifu", SAMPLES / "position.txt"), 0),
    (("replay", "race.kifu"), 0),
    (("moves", "--after", "K@e4"), 1),
    (("fmt", "--write", "game.kifu", "slips.kifu"), 1),
    (("repair", "slips.kifu"), None),
    (("filter", "--tag", "Date>soon", "game.kifu"), 2),
    (("annotate", "--nodes", 200, "game.kifu"), 0),
    (("puzzles", "--count", 1), 0),
    (("analyse", "--nodes", 200, "--at", 9, "game.kifu"), 0),
    (("play", "-p", "human", "-p", "random", "new.kifu"), 0),
    (("engine", "--game", "Igel"), 2),
    (("tournament", *FAST, "-p", "random", "-p", "random", "--games", 3, "--sprt", "0,50"), 3),
    (("pair", "愛子", "勉", "花"), 0),
    (("pair", "--swiss", "results.csv"), 0),
    (("standings", "--crosstable", "results.csv"), 0),
    (("stats", "game.kifu", "race.kifu"), 0),
    (("balance", "--game", "ChessNim", "--vary", "Pieces=Q,R", "-p", "random", "--games", 8), 0),
    (("validate", "--no-such-option"), 2),
    (("validate", "--jobs", "many"), 2),
    (("validate", "--jobs"), 2),
    (("fmt", "--to", "pdf"), 2),
    (("completion",), 2),
    (("tournament",), 2),
    (("valdate",), 2),
]


def placeholders(text):
    """With their formats, since `{count:,}` and `{name!r}` change what is shown."""
    return {tuple(field) for _, *field in string.Formatter().parse(text) if field[0]}


@pytest.fixture
def files(save):
    """The samples' own tags and comments are English, so they are left out."""
    for name, path in {"slips.kifu": SLIPS, "game.kifu": GAME, "race.kifu": RACE}.items():
        save(re.sub(r"\[Event .*\n|\{.*?\}|(?m:^;.*)", "", path.read_text("utf-8")), name)
    save(RESULTS, "results.csv")


@pytest.mark.parametrize("code", TRANSLATED)
def test_every_message_has_a_translation_with_the_same_placeholders(code):
    """After changing a message, run `python -m tests.support.catalogue CODE` and fill in the gaps."""
    stored, marked = catalogue.read_catalogue(code), [message for message in catalogue.extract() if message.id]
    assert len(marked) == len(stored) > 1000
    for message in marked:
        found = stored.get(message.id, message.context)
        assert found, message.id
        assert not found.fuzzy, message.id
        english = message.id if message.pluralizable else [message.id]
        for translation in found.string if message.pluralizable else [found.string]:
            assert translation, message.id
            if re.search(r"\{\w+[:!}]", english[-1]):
                assert placeholders(translation) in map(placeholders, english), message.id


def test_no_message_is_built_before_it_is_translated():
    for path in catalogue.source_files("*.py"):
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(call, ast.Call) and getattr(call.func, "id", None) in (*catalogue.MARKERS, "Message"):
                assert not any(isinstance(part, ast.JoinedStr | ast.BinOp) for part in call.args[:1]), path


@pytest.mark.parametrize(("arguments", "status"), RUNS, ids=[" ".join(map(str, each[0][:2])) for each in RUNS])
def test_no_english_sentence_is_left(run, files, arguments, status):
    result = run("--lang", "ja", *arguments, status=status)
    assert re.search(JAPANESE, result.output)
    assert ENGLISH.findall(re.sub(r"kifu \w+|\[%.*?\]|\b(?:pass|skip)\b", "", result.output)) == []


def test_the_check_finds_english(run, files):
    assert ENGLISH.search(run("validate", "slips.kifu", status=1).output)
    assert {arguments[0] for arguments, _ in RUNS} >= set(COMMANDS) - {"analyze", "serve"}


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_the_help_is_japanese_and_fits_the_terminal(run, command):
    from kifu.cli.render.text.style import display_width

    text = run("--lang", "ja", *command.split(), "--help").output.partition("使用例")[0]
    assert ENGLISH.findall(re.sub(r"kifu \w+", "", text)) == []
    assert max(map(display_width, text.splitlines())) <= 80


@pytest.mark.parametrize(
    "arguments",
    [
        ("replay", "game.kifu", "race.kifu", "slips.kifu"),
        ("standings", "results.csv"),
        ("pair", "愛子", "勉", "花"),
        ("stats", "game.kifu", "race.kifu"),
    ],
    ids=lambda arguments: arguments[0],
)
def test_pages_are_japanese(run, files, arguments):
    page = run("--lang", "ja", *arguments, "--html", "-", status=None).stdout
    assert '<html lang="ja">' in page
    shown = re.sub(r"(?s)<style.*?</style>|<script>.*?</script>|<[^>]*>|\b(?:pass|skip)\b", "\n", page)
    assert ENGLISH.findall(shown) == []


def without_sentences(value):
    if isinstance(value, dict):
        return {key: without_sentences(each) for key, each in value.items() if key not in ("message", "why", "failure")}
    return list(map(without_sentences, value)) if isinstance(value, list) else value


@pytest.mark.parametrize(
    "arguments",
    [
        ("validate", "--json", "slips.kifu", "results.csv"),
        ("score", "--json", "game.kifu", "race.kifu"),
        ("score", "--csv", "game.kifu"),
        ("replay", "--json", "race.kifu"),
        ("repair", "--json", "slips.kifu"),
        ("annotate", "--json", "--nodes", 200, "game.kifu"),
        ("standings", "--json", "--crosstable", "results.csv"),
        ("standings", "--csv", "results.csv"),
        ("stats", "--csv", "game.kifu", "race.kifu"),
        ("balance", *FAST, "-p", "random", "--games", 4, "--json"),
        ("pair", "--csv", "愛子", "勉", "花"),
        ("pair", "--swiss", "results.csv"),
        ("fmt", "slips.kifu", "results.csv"),
        ("tournament", *FAST, "-p", "random", "-p", "random", "--games", 2),
    ],
    ids=lambda arguments: " ".join(arguments[:2]),
)
def test_scripts_do_not_notice(run, files, arguments):
    english = run(*arguments, status=None)
    japanese = run("--lang", "ja", *arguments, status=english.exit_code)
    read = (lambda text: without_sentences(rows(text))) if "--json" in arguments else str
    assert read(japanese.stdout) == read(english.stdout)
    assert english.stdout


@pytest.mark.parametrize(
    ("variables", "code"),
    [
        ({}, "en"),
        ({"LANG": "ja_JP.UTF-8"}, "ja"),
        ({"LANG": "ja_JP.UTF-8", "LC_MESSAGES": "en_US"}, "en"),
        ({"LC_MESSAGES": "en_US", "LC_ALL": "ja_JP.SJIS"}, "ja"),
        ({"LANG": "ja_JP.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANG": "en_US", "LANGUAGE": "fr:ja:en"}, "ja"),
        ({"LANG": "de_DE"}, "en"),
        ({"LANG": "ja_JP.UTF-8", "KIFU_LANG": "en"}, "en"),
        ({"LANG": "en_US", "KIFU_LANG": "ja-JP"}, "ja"),
    ],
)
def test_the_language_follows_the_environment(monkeypatch, variables, code):
    for name in ("KIFU_LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert languages.preferred_language() == code


def test_workers_speak_the_language_and_the_option_wins(run, monkeypatch):
    assert re.search(JAPANESE, process("--lang", "ja", "validate", "--jobs", 2, SLIPS).stdout.splitlines()[0])
    monkeypatch.setenv("KIFU_LANG", "ja")
    assert not re.search(JAPANESE, run("--lang", "en", "validate", SLIPS, status=1).output)


def test_the_protocols_stay_english():
    answer = process("--lang", "ja", "engine", "random", input="position startpos moves K@e4\n").stdout
    assert answer.startswith("info string")
    assert answer.isascii()


def test_python_gives_english_unless_it_is_asked(monkeypatch):
    monkeypatch.setenv("KIFU_LANG", "ja")
    (record,) = kifu.parse("1. K@e4 *")
    with kifu.language("ja"):
        assert re.search(JAPANESE, kifu.check(record).findings[0].message)
    assert kifu.check(record).findings[0].message.isascii()
    with pytest.raises(ValueError, match="en, ja"), kifu.language("xx"):
        pass


def test_a_language_needs_only_its_po_file(tmp_path, monkeypatch):
    folder = Path(shutil.copytree(languages.CATALOGUE_FOLDER, tmp_path / "locale"))
    (folder / "de.po").write_text('msgid "Seat {number}"\nmsgstr "Platz {number}"\n')
    monkeypatch.setattr(languages, "CATALOGUE_FOLDER", os.fspath(folder))
    monkeypatch.setenv("XDG_CACHE_HOME", os.fspath(tmp_path))
    with kifu.language("de_AT"), pytest.raises(kifu.IllegalAction, match="Platz 1"):
        kifu.Game("Igel").play("3:")
