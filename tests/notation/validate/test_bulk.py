"""The bulk validator may change nothing but the time that a command takes."""

import gzip
import os
import random
import re
import sys
from functools import cache

import pytest
from click.testing import CliRunner

import kifu
from kifu.cli.main import kifu as program
from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.notation.open import streams
from kifu.notation.pipeline import RecordFile, parse_record
from kifu.notation.split.text import BulkText
from kifu.notation.validate import bulk_threshold
from kifu.notation.validate.bulk import BulkValidator, unpack_games
from kifu.notation.validate.game import validate_record
from kifu.notation.validate.header import DefaultRules
from tests.support.helpers import SAMPLES, finished, random_game, random_text

OPTIONS = {
    "Adjacency": ["all"],
    "Link": ["pieces"],
    "KingRule": ["free", "corner"],
    "QueenRule": ["none", "both", "white"],
    "Komi": ["-2.5", "3"],
    "QueenBefore": ["5", "14"],
    "Doubling": ["king", "queen", "none"],
}
NAMES = ["Aiko", "aiko", "Ben", "加藤 要", "加藤　要", "ｱｲｺ", "Zoë", "Zoe\u0308", "?", "", "BYE", " Ben"]
TAG_LINES = [
    *('[Termination "normal"]', '[Termination "bye"]', '[Termination "double forfeit"]', '[Forfeit "1"]'),
    *('[Variant "Territorial"]', '[Variant "CheGo"]', '[Seats "2"]', '[Seats "3"]', '[FEN "startpos"]'),
    *('[Komy "1"]', '[Lanes "4"]', '[Doubling "a note"]', '[Player1 "Ben"]', '[white "Chie"]', '[Round: "3"]'),
    *('[Annotator "a \\"b\\""]', '[Annotator "a"]', '[annotator "b"]', '[Site "{東京}; 1-0 [x]"]', '[Run "1f"]'),
    *('[Seed1 "2"]', '[Absent2 "x"]', '[Date "soon"]', '[Board "-"]', '[Site "a”]', '[Site “a"]', "[Site]"),
]
WORDS = [
    *("pass", "--", "skip", "パス", "K@a1", "Q@d4", "P@i9", "e4", "♘", "@a1", "???", "3.", "3...", "17.", "3", "|"),
    *("!", "$1", "{a}", "{", "}", "; a", "(P@a1)", "()", "1-0", "0-0", "*", "+/-", ",", "\n\n", "\n%", "\n```\n"),
    *("\x1c", "\x1a", "\u2028", "\u3000", "\ufeff", "\r", "\udc80", "[", '"'),
]
RESULTS = ["1-0", "0-1", "1/2-1/2", "½-½", "1:0", "0 - 1", "*", "0-0", "+/-", "2-0", "", "Aiko", "Black", "41-38"]
COMMANDS = [
    ["validate"],
    ["validate", "--strict", "--json"],
    ["validate", "--set", "Komi=3", "--game", "Territorial", "--json"],
    ["standings", "--crosstable"],
    ["filter"],
    ["filter", "--invalid"],
    ["filter", "--player", "AIKO", "--tag", "Komi>=0", "--result", "1-0"],
    ["filter", "--unique", "--set", "Link=territory"],
]


def cramped_game(options, seed):
    """Both sides crowd into one corner, so that they run out of room."""
    game, rng = kifu.Game("Territorial", options), random.Random(seed)
    while legal := game.legal():
        game.play(min(legal, key=lambda action: sum(map(ord, action[2:])) + 3 * rng.random()))
    return game


@cache
def games():
    """Every value of every option, alone and in company. Among them are games with a pass, and drawn ones."""
    rng = random.Random(1)
    alone = [{name: value} for name, values in OPTIONS.items() for value in values]
    mixed = [{name: rng.choice(values) for name, values in OPTIONS.items() if rng.random() < 0.5} for _ in range(10)]
    played = [random_game("Territorial", options, seed) for seed, options in enumerate([{}] * 12 + alone + mixed)]
    return played + [cramped_game(options, seed) for seed, options in enumerate([{}] * 5 + mixed)]


def clean_record(rng):
    white, black = rng.sample(["Aiko", "Ben", "加藤 要", "Zoë"], 2)
    tags = {"Event": "秋の大会", "Date": "2026.01.01", "Round": str(rng.randint(1, 99)), "White": white, "Black": black}
    kept = {name: value for name, value in tags.items() if rng.random() < 0.9}
    return kifu.write([rng.choice(games()).record(kept)])


def replaced(rng, pattern, new, text):
    found = rng.choice(list(re.finditer(pattern, text)) or [re.match("", text)])
    return text[: found.start()] + new.replace("&", found[0]) + text[found.end() :]


def changed(rng, text):
    """One change, which may or may not spoil the record."""
    action, square = "[KQRBNP]@[a-h][1-8]", rng.choice("abcdefgh") + rng.choice("12345678")
    name, result = rng.choice(NAMES), rng.choice(RESULTS)
    option = rng.choice(list(OPTIONS))
    pattern, new = rng.choice(
        [
            ("(?<=@)[a-h][1-8]", square),
            ("[KQRBNP](?=@)", rng.choice("KQRBNPkp♕Ｐ")),
            (action, rng.choice(["", "pass", "& &"])),
            (action, rng.choice(["& ", "&"]) + rng.choice(WORDS)),
            (rf"{action}(?= \S+\n\Z)", rng.choice(["", "& pass", "& 17.", "P@" + square])),
            (r"[0-9]+\. ", rng.choice(["", "2. ", "&&", "2... "])),
            (r"(?<=\.) ", rng.choice(["", "\u3000", "\n"])),
            (r'(?:(?<=White ")|(?<=Black "))[^"]*', name),
            (r"\[White .*\n\[Black .*\n", f'[White "{name}"]\n[Black "{rng.choice([name, *NAMES])}"]\n'),
            (r'(?<=Result ")[^"]*', result),
            (r'(?<=Score ")[^"]*', rng.choice(["", " &", "1&", "&.0", "&.5", "40-40"])),
            (r'(?<=Game ")[^"]*', rng.choice(["chess territorial", "チェス・テリトリアル", "CheGo", "Chess"])),
            (r'(?<= ")[^"\n]*', "&" + rng.choice(WORDS)),
            (r"\S+(?=\n\Z)", rng.choice([result, "& {a}", "& a", "&\nprose", "& "])),
            (r"(?m)^\[.*\n", rng.choice(["", "&&", " &", "&\n"])),
            (r"(?m)^\[.*\n", f"&{rng.choice(TAG_LINES)}\n"),
            (r"(?m)^\[.*\n", f'&[{option} "{rng.choice(OPTIONS[option])}"]\n'),
            (r"(?s).", rng.choice(["", rng.choice(WORDS)])),
            (r"(?s).{1,99}\Z", ""),
        ]
    )
    return replaced(rng, pattern, new, text)


def archive(seed, size):
    rng, texts = random.Random(seed), []
    for _ in range(size):
        text = clean_record(rng)
        for _ in range(rng.choice([0, 1, 1, 2])):
            text = changed(rng, text)
        texts.append(text.replace("\n", rng.choice(["\n", "\n", "\r\n"])) + rng.choice(["\n", "\n", "", "\r\n\n"]))
    return "".join(texts)


@pytest.fixture
def both_ways(monkeypatch):
    """Runs a command with the threshold shut and with it open. Returns how many records it cleared."""
    cleared, clear = [], BulkValidator.validate

    def counting(*arguments):
        clearances, end = clear(*arguments)
        cleared.extend(clearances)
        return clearances, end

    def outcome(threshold, arguments):
        monkeypatch.setattr(bulk_threshold, "MIN_CHARACTERS", threshold)
        result = CliRunner().invoke(program, arguments, catch_exceptions=False)
        return result.exit_code, result.stdout_bytes, result.stderr_bytes, result.output_bytes

    def both_ways(*arguments):
        cleared.clear()
        ordinary = outcome(sys.maxsize, arguments)
        assert not cleared
        assert outcome(0, arguments) == ordinary
        return len(cleared)

    monkeypatch.setattr(BulkValidator, "validate", counting)
    return both_ways


def test_the_games_have_every_option_and_every_kind_of_ending():
    assert list(OPTIONS) == [option.name for option in Territorial.schema]
    text = kifu.write([game.record() for game in games()])
    assert re.search("pass [^\n]*@", text)
    assert "1/2-1/2" in text
    assert any(len(game.record().moves) < 32 for game in games())


@pytest.mark.parametrize(("seed", "command"), list(enumerate(COMMANDS)))
def test_output_and_status_are_the_same_over_clean_and_damaged_records(both_ways, save, monkeypatch, seed, command):
    monkeypatch.setattr(streams, "_CHUNK_SIZE", 3000)
    path = save(archive(seed, 80).encode(errors="surrogateescape"))
    assert 0 < both_ways(*command, "--encoding", "utf-8", path) < 80


def known_of(checked):
    header, record, played = checked.header, checked.record, checked.replay
    verdict = checked.findings, checked.scores, checked.result, checked.outcome, checked.finished, checked.early_end
    source = record.source.text, record.source.normalized, record.source.line, record.source.column
    return (
        header,
        verdict,
        source,
        checked.line,
        record.tags,
        record.closing,
        played.actions,
        played.states,
        [move and move.word for move in played.moves],
    )


def compare_records(data):
    """Returns how many were accepted."""
    ordinary = iter(RecordFile([data], "utf-8").record_texts())
    count = 0
    for record_text in RecordFile([data], "utf-8").record_texts(BulkValidator(DefaultRules()).validate):
        if not isinstance(record_text, BulkText):
            assert record_text.source.text == next(ordinary).source.text
            continue
        for own_text, checked in unpack_games(record_text, DefaultRules()):
            judged = validate_record(parse_record(next(ordinary)))
            assert known_of(checked) == known_of(judged) == known_of(validate_record(parse_record(own_text))), (
                own_text.source.text
            )
            count += 1
    assert next(ordinary, None) is None
    return count


def test_an_accepted_record_is_just_what_the_referee_makes_of_it():
    assert compare_records(archive(100, 700).encode(errors="surrogateescape")) > 200


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_every_clean_game_is_accepted_but_the_last(both_ways, save, line_end):
    text = kifu.write([game.record({"White": "加藤 要", "Black": "Zoë"}) for game in games()])
    assert both_ways("validate", save(text.replace("\n", line_end))) == len(games()) - 1


def test_a_pass_is_accepted_only_where_the_rules_require_it():
    texts = [re.sub(r"[0-9]+\. ", "", kifu.write([game.record()])) for game in games()[-15:]]
    changes = [(r"(?=K@)", "pass "), (r"(?=Q@)", "pass "), (r"(?=\S+\n\Z)", "pass "), (r"(?=\S+\n\Z)", "pass pass ")]
    changed_texts = [re.sub(pattern, new, text, count=1) for text in texts for pattern, new in changes]
    assert compare_records("".join([*texts, *changed_texts]).encode()) == len(texts)


def test_what_kifu_writes_is_accepted(both_ways, run, save):
    played = run("tournament", "-p", "random", "-p", "random", "--games", 6, "--random-plies", 2).stdout
    assert both_ways("standings", "--json", save(played)) == 5
    assert both_ways("filter", save(run("fmt", save(played.lower())).stdout)) == 5

    os.mkdir("cup")
    blank = run("pair", "--swiss", "cup", "--players", SAMPLES / "entries.csv").stdout
    actions = random_text().partition("\n\n")[2]
    filled, count = re.subn(r"(?m)^\*\n", actions, blank.replace('[Result "*"]\n', ""))
    assert both_ways("standings", save(filled + "\n" + random_text())) == count > 3


def test_packed_files_other_encodings_and_other_forms(both_ways, save, monkeypatch):
    monkeypatch.setattr(streams, "_CHUNK_SIZE", 2000)
    plain = random_text(tags={"White": "Aiko", "Black": "Ben"}) + "\n"
    japanese = random_text(tags={"White": "加藤さくら", "Black": "山田たろう"}) + "\n"
    assert both_ways("validate", "--json", save(gzip.compress(plain.encode() * 9))) == 8
    assert both_ways("validate", "--json", save(gzip.compress(plain.encode() * 300)[:-20])) > 0
    assert both_ways("validate", "--json", save((plain * 20 + japanese * 40).encode("cp932"))) > 30
    assert both_ways("filter", save((japanese * 9).encode("utf-16"))) > 0
    assert both_ways("filter", save(random_text(to="jsonl"), "first.kifu"), save(plain * 9)) > 5
    assert both_ways("validate", "--game", "CheGo", save(plain * 9)) == 0


def test_workers_get_only_what_the_bulk_validator_leaves(both_ways, save):
    assert both_ways("validate", "--jobs", "2", "--json", save(archive(7, 40).encode(errors="replace"))) > 0


def opens(texts, known_size=0):
    threshold = bulk_threshold.BulkThreshold(DefaultRules(), known_size)
    for text in texts:
        threshold.watch(text)
    return bool(threshold.validate(random_text() * 2, 0)[0])


def test_the_bulk_validator_opens_only_for_enough_of_what_it_can_accept(monkeypatch):
    chunk = random_text() * 10
    monkeypatch.setattr(bulk_threshold, "MIN_CHARACTERS", 5 * len(chunk))
    assert opens([chunk], known_size=6 * len(chunk))
    assert not opens([chunk] * 4, known_size=4 * len(chunk))
    assert not opens([random_text("CheGo") * 10], known_size=10**9)
    assert not opens([chunk.replace(" 2.", " {a note} 2.")], known_size=10**9)
    assert opens([chunk] * 6)
    assert not opens([chunk, ""] * 20)


def test_a_record_before_a_pause_is_not_held_back():
    text = (random_text() + "\n").encode()

    def pipe():
        yield text * 3 + text[:30]
        yield b""
        raise AssertionError("it waited for more")

    bulk_text = next(RecordFile(pipe()).record_texts(BulkValidator(DefaultRules()).validate))
    assert (len(bulk_text.verdicts), bulk_text.before_pause) == (3, True)


def test_a_small_input_loads_nothing_of_the_bulk_validator(save):
    command = [sys.executable, "-X", "importtime", "-m", "kifu.cli.main", "validate", save(random_text() * 3)]
    loaded = finished(command).stderr
    assert "bulk_threshold" in loaded
    assert "validate.bulk\n" not in loaded
    assert "numpy" not in loaded
