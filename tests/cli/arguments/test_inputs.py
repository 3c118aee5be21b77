"""Every command, and Python, recognises and reads the same kinds of input."""

import copy
import gzip
import io
import os
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

import kifu
from kifu.notation.open.streams import COMPRESSIONS, compress_chunks
from tests.support.helpers import KIFU, PATIENCE, SAMPLES, process, rows

GAME = (SAMPLES / "territorial.kifu").read_text()
FEN = "8/8/8/k7/8/8/8/4K3"
DIAGRAM = "........\n" * 3 + "k.......\n" + "........\n" * 3 + "....K...\n"
READERS = ["validate", "score", "replay", "moves", "fmt", "filter", "annotate", "standings", "stats"]
every_compression = pytest.mark.parametrize("compression", COMPRESSIONS, ids=lambda compression: compression.name)


def pack(compression, text):
    return b"".join(compress_chunks(compression, [text.encode()]))


def zipped(text):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("a.kifu", text)
    return data.getvalue()


def tarred(text):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        member = tarfile.TarInfo("a.kifu")
        member.size = len(text.encode())
        archive.addfile(member, io.BytesIO(text.encode()))
    return data.getvalue()


def scores(run, *arguments, status=0):
    return [row["scores"] for row in rows(run("score", "--json", *arguments, status=status).stdout)]


@every_compression
def test_every_member_of_a_compressed_file_is_read(run, save, compression):
    path = save(
        pack(compression, GAME) + bytes(100_000) + pack(compression, GAME * 400), f"club/a.kifu{compression.suffix}"
    )
    assert len(list(kifu.read(path))) == 401
    assert scores(run, "--record", 1, "club") == [[31, 35]]


@every_compression
@pytest.mark.parametrize("damage", [lambda data: data[:-3], lambda data: data + GAME.encode()])
def test_a_damaged_compressed_file_is_an_error(run, save, compression, damage):
    path = save(pack(compression, GAME) + damage(pack(compression, GAME)))
    assert scores(run, path, status=2)[0] == [31, 35]
    with pytest.raises(OSError, match=compression.name):
        list(kifu.read(path))


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (zipped(GAME), "a zip archive"),
        (tarred(GAME), "a tar archive"),
        (gzip.compress(tarred(GAME)), "a tar archive"),
        (gzip.compress(gzip.compress(GAME.encode())), "packed twice"),
        (b"%PDF-1.7\n" + GAME.encode(), "a PDF"),
        (b"{\\rtf1\\ansi\n" + GAME.encode() + b"}", "an RTF"),
        (b"\x7fELF\x02\x01\x01\0\0\n" + GAME.encode(), "binary data"),
        (b'[{"tags": {}, "moves": []}]', "not JSON Lines"),
        (b'{\n  "moves": ["K@e1"]\n}', "not JSON Lines"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_foreign_file_is_refused_by_name(run, save, data, name):
    path = save(data)
    for command in [*READERS, "play"]:
        assert name in run(command, path, status=2).stderr
    with pytest.raises(OSError, match=name):
        list(kifu.read(path))


@pytest.mark.parametrize("title", ["{Mira/Olek/Pia/Quin}", "club/2026/04/01", "Cup\n--------", "; a/b/c/d", FEN])
def test_a_title_does_not_make_records_positions(run, save, title):
    assert scores(run, save(f"{title}\n{GAME}")) == [[31, 35]]


def test_a_title_above_json_lines_is_kept(run, save):
    path = save('# export\n{"tags": {"White": "Mira"}, "moves": ["Ke1"]}\n')
    assert [row["valid"] for row in rows(run("validate", "--json", path).stdout)] == [True]
    assert run("fmt", path).stdout.startswith('# export\n{"tags"')
    assert run("fmt", "--to", "kifu", path).stdout.startswith("{# export}\n")


@pytest.mark.parametrize("text", [FEN, DIAGRAM, f"The first board\n{FEN}", f"{DIAGRAM}\n2. Next time"])
def test_a_position_is_a_start(run, save, text):
    path = save(text, "board.txt")
    assert "Q@e2" in run("moves", path).stdout.split()
    assert "1  .  .  .  .  K  .  .  ." in run("replay", path).stdout
    assert [record.tags for record in kifu.read(path)] == [{"FEN": FEN}]


@pytest.mark.parametrize("command", [name for name in READERS if name not in ("score", "replay", "moves")])
def test_a_position_is_no_record(run, save, command):
    assert "holds positions" in run(command, save(DIAGRAM), status=1).stderr


@pytest.mark.parametrize("command", READERS)
@pytest.mark.parametrize(("text", "words"), [("", "is empty"), ("{a note}", "holds no records")])
def test_a_file_without_records_gets_a_note(run, save, command, text, words):
    budget = ["--nodes", 1] if command == "annotate" else []
    # CheGo is annotated without a kernel.
    result = run(command, save(text, "a.kifu"), save('[Game "CheGo"] K@e1 *\n'), *budget)
    assert f"a.kifu {words}" in result.stderr


@pytest.mark.parametrize("other", [DIAGRAM, FEN, '{"moves": ["K@e1"]}\n'])
def test_another_kind_among_records_is_pointed_out(run, save, other):
    assert "warning[stray-" in run("replay", save(f"{GAME}\n{other}")).stderr


def test_a_double_forfeit_is_a_result_in_every_command(run, save):
    path = save('[White "Mira"] [Black "Olek"] 0-0\n\n[White "Pia"] [Black "Quin"] +/-\n')
    assert [row["result"] for row in rows(run("score", "--json", path).stdout)] == ["0-0", "1-0"]
    assert "Unfinished" not in run("score", path).stdout
    for result, name in [("0-0", "Mira"), ("-/-", "Mira"), ("+/-", "Pia")]:
        assert [each.tags["White"] for each in kifu.parse(run("filter", f"--result={result}", path).stdout)] == [name]


def test_a_folder_walk_says_what_it_passes_over(run, save):
    for name in ("1.kifu", "2.kifu.txt", "3.pgn", ".backup/1.kifu"):
        save(GAME, f"club/{name}")
    save("1. Buy milk\n[a link](there)\n", "club/notes.md")
    save(b"\0\5\26\7", "club/._1.kifu")
    os.mkfifo("club/pipe.kifu")
    os.symlink(".backup", "club/link")
    result = run("validate", "club")
    assert "1 record:" in result.stdout
    named = [line.split()[2] for line in result.stderr.splitlines()]
    assert sorted(named) == ["club/2.kifu.txt", "club/3.pgn", "club/link", "club/pipe.kifu"]
    assert "2.kifu.txt" not in run("validate", "club", "club/2.kifu.txt").stderr


def test_a_very_deep_folder(run, tmp_path):
    try:
        for _ in range(1100):
            os.mkdir("d")
            os.chdir("d")
        Path("a.kifu").write_text(GAME)
        os.chdir(tmp_path)
        assert "1 valid" in run("validate", "d").stdout
    finally:
        subprocess.run(["rm", "-rf", tmp_path / "d"], check=True)


@pytest.mark.parametrize("ending", ["f > f/z.kifu", "f | tee f/z.kifu > /dev/null", "f/* >> f/z.kifu"])
def test_a_command_does_not_read_its_own_output(run, save, ending):
    save(GAME * 60, "f/a.kifu")
    save("", "f/z.kifu")
    subprocess.run(["bash", "-c", f'ulimit -f 2000; "$@" filter {ending}', "-", *KIFU], check=True, timeout=PATIENCE)
    assert len(list(kifu.read("f/z.kifu"))) == 60


@pytest.mark.parametrize("closed", [[0], [1], [2], [0, 1, 2]])
def test_closed_streams(run, save, closed):
    def close():
        for number in closed:
            os.close(number)

    assert process("validate", save("K@e4 *"), preexec_fn=close).returncode == 1
    played = process("play", "-p", "human", "-p", "human", "new.kifu", preexec_fn=close, stdin=subprocess.DEVNULL)
    assert (played.returncode, kifu.check(next(kifu.read("new.kifu"))).findings) == (0, [])


def test_python_reads_encodings_as_the_command_line_does(save):
    path = save(GAME.replace("Aiko", "髙木").encode("cp932"))
    assert next(kifu.read(path, encoding="shift-jis")).tags["White"] == "髙木"
    with pytest.raises(LookupError, match="no text encoding"):
        next(kifu.read(path, encoding="klingon"))


@pytest.mark.parametrize("copied", [copy.copy, copy.deepcopy])
def test_a_copy_is_its_own_game(copied):
    game = kifu.Game()
    game.play("K@e1")
    copied(game).play("K@d8")
    assert game.record().moves == ["K@e1"]


def test_a_file_reached_twice_counts_once(run, save):
    save('[White "Mira"] [Black "Olek"] [Round "1"] 1-0', "club/1.kifu")
    os.link("club/1.kifu", "other.kifu")
    names = "club", "./club/1.kifu", "other.kifu"
    assert [row["points"] for row in rows(run("standings", "--json", *names).stdout)] == [1, 0]
    assert [row["games"] for row in rows(run("stats", "--json", *names).stdout)] == [1]
    assert "repeats" not in run("pair", "--swiss", "club", "--swiss", "other.kifu").stderr


def test_a_swiss_reads_the_file_that_it_adds_to(run, save):
    with open(save('[White "Mira"] [Black "Olek"] [Round "1"] 1-0\n\n', "club/all.kifu"), "a") as file:
        subprocess.run([*KIFU, "pair", "--swiss", "club"], stdout=file, check=True, timeout=PATIENCE)
    assert [record.tags["Round"] for record in kifu.read("club/all.kifu")] == ["1", "2"]


@pytest.mark.parametrize("option", ["--lang", "--plugin"])
def test_an_option_that_belongs_before_the_command_says_so(run, option):
    assert f"Put {option} before the command" in run("score", option, "x", status=2).stderr
