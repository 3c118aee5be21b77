"""No command loses a user's bytes."""

import gzip
import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import kifu
from kifu.cli.errors import CommandError
from kifu.cli.files.safe_write import GuardedFile
from kifu.cli.main import kifu as group
from kifu.notation.open.streams import COMPRESSIONS
from tests.cli.arguments.test_inputs import DIAGRAM, FEN, GAME, pack, tarred, zipped
from tests.support.helpers import KIFU, PATIENCE, process, started, wait_until

UNTIDY = '[White "{}"]  1.ke1  kd8 *\n'
RUN = "tournament", "-p", "random", "-p", "random", "--game", "ChessNim", "--set", "Pieces=QQ", "--games", 4
PEOPLE = "play", "-p", "human", "-p", "human"
SHEET = '[Game "ChessNim"]\n[White "Mira"]\n[Black "Olek"]\n[Result "1-0"]\n[Termination "resignation"]\n'
FILES = {
    "plain.kifu": UNTIDY.format("Mira").encode(),
    "invalid.kifu": b"K@e4 *",
    "sheet.kifu": SHEET.encode(),
    "russian.kifu": UNTIDY.format("Иван").encode("cp1251"),
    "wide.kifu": UNTIDY.format("表").encode("utf-16"),
    "lines.jsonl": b'# export\n{"moves": ["Ke1"]}\n',
    "records.html": UNTIDY.format("Mira").encode(),
    "board.txt": DIAGRAM.encode(),
    "board.svg": FEN.encode(),
    "notes.txt": b"\n\nmy shopping list\n\n",
    "games.zip": zipped(GAME),
    "games.tar": tarred(GAME),
    **{f"packed{each.suffix}": pack(each, UNTIDY.format("Mira")) for each in COMPRESSIONS},
}
NOT_RECORDS = {"board.txt", "board.svg", "notes.txt", "games.zip", "games.tar", "invalid.kifu"}


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def meaning(path):
    return [(kifu.check(record).valid, record.tags.get("White"), len(record.moves)) for record in kifu.read(path)]


@settings(max_examples=120)
@given(
    names=st.lists(st.sampled_from(sorted(FILES)), min_size=1, max_size=4, unique=True),
    command=st.sampled_from(
        [
            *((name,) for name in ("validate", "score", "replay", "moves", "fmt", "filter", "standings", "stats")),
            ("fmt", "--check"),
            ("fmt", "--write"),
            ("replay", "--html"),
            ("replay", "--svg"),
            ("score", "--html"),
            ("stats", "--html"),
            ("pair", "A", "B", "--swiss"),
            ("pair", "--players"),
            PEOPLE,
            (*RUN, "--openings"),
            (*RUN, "--out"),
            (*RUN, "--resume", "--out"),
        ]
    ),
)
def test_no_command_changes_a_file_that_it_was_not_asked_to_write(names, command):
    takes_one = command[0] in ("pair", "play", "tournament")
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name in names:
            Path(name).write_bytes(FILES[name])
        before = {name: meaning(name) for name in names if name not in NOT_RECORDS}
        CliRunner().invoke(group, [*map(str, command), *(names[:1] if takes_one else names)], catch_exceptions=False)
        for name in names:
            if command[-1] == "--write" and name in before:
                assert meaning(name) == before[name]
            elif command[-1] == "--out" and name == names[0]:
                assert Path(name).read_bytes().startswith(FILES[name])
            else:
                assert Path(name).read_bytes() == FILES[name]
        assert [name for name in contents(folder) if name not in names and not name.startswith("game-")] == []


@pytest.mark.parametrize("name", sorted(FILES))
def test_a_page_replaces_nothing_but_a_page(run, save, name):
    path, game = save(FILES[name], name), save(GAME)
    assert name in run("replay", "--html", path, game, status=2).stderr
    assert Path(path).read_bytes() == FILES[name]


@pytest.mark.parametrize("form", ["--html", "--svg"])
def test_a_page_replaces_an_earlier_one_under_any_name(run, save, form):
    run("replay", form, "out", save(GAME))
    run("replay", form, "out", save(GAME.replace("Aiko", "Mira")))
    assert "Mira" in Path("out").read_text()


@pytest.mark.parametrize(("name", "encoding"), [("Иван", "cp1251"), ("愛子", "cp932"), ("Zoë", "cp1252")])
def test_a_guessed_encoding_is_kept_and_a_stated_one_converted(run, save, name, encoding):
    path = Path(save(UNTIDY.format(name).encode(encoding)))
    run("fmt", "--write", path)
    run("fmt", "--check", path)
    assert f'[White "{name}"]\n' in path.read_text(encoding)
    assert process(*PEOPLE, path, input="Qe4\n").returncode == 0
    assert (name in path.read_text(encoding), "Q@e4" in path.read_text(encoding)) == (True, True)
    run("fmt", "--write", "--encoding", encoding, path)
    assert name in path.read_text("utf-8")


@pytest.mark.parametrize("compression", COMPRESSIONS, ids=lambda compression: compression.name)
def test_the_compression_is_kept(run, save, compression):
    path = save(pack(compression, UNTIDY.format("Mira")))
    run("fmt", "--write", path)
    assert Path(path).read_bytes()[:2] == pack(compression, "")[:2]
    assert next(kifu.read(path)).moves == ["K@e1", "K@d8"]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (DIAGRAM.encode(), "holds positions"),
        (b'{"moves": ["Ke1"], "rating": 5}', '"rating"'),
        (b'{"moves": ["Ke1"], "notes": [{"at": 1, "clock": 5}]}', '"clock"'),
        (
            b'[Game "Urigel"] [Seats "6"]'
            + b" a1 a2 a3 a4 a5" * 4
            + b" a1 a2 a3 a5"
            + b" 6: auction=5 unsold" * 13_000
            + b" *",
            "the same",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_fmt_refuses_what_it_would_spoil(run, save, data, words):
    path = save(data)
    assert words in run("fmt", "--write", path, status=2).stderr
    assert Path(path).read_bytes() == data


def test_a_record_that_would_grow_too_long_stays_as_it_is(run, save):
    text = "ke1 {" + "x" * ((4 << 20) - 10) + "} *\n"
    assert run("fmt", save(text)).stdout == text


@pytest.mark.parametrize("exists", [True, False])
def test_a_file_that_changed_meanwhile_is_not_replaced(tmp_path, exists):
    path = tmp_path / "a.kifu"
    if exists:
        path.write_text("old")

    def replace():
        with GuardedFile(str(path)) as file, file.replacement() as draft:
            draft.write(b"ours")
            path.write_text("new")

    with pytest.raises(CommandError, match="changed it meanwhile"):
        replace()
    assert contents(tmp_path) == {"a.kifu": b"new"}


def test_nothing_is_added_to_a_file_that_an_editor_replaced(save):
    path = save(GAME)
    with GuardedFile(path) as file:
        os.replace(save(GAME, "saved"), path)
        with pytest.raises(CommandError, match="replaced"):
            file.append(b"more")


def test_a_file_in_play_is_kept_from_other_kifus_and_an_outside_edit_from_play(run, save):
    path = Path(save("K@e1 *\n"))
    with started(*PEOPLE, path) as child:
        child.stdin.write("K@d8\n")
        wait_until(lambda: "K@d8" in path.read_text())
        for command in [("fmt", "--write"), PEOPLE, (*RUN, "--out")]:
            assert "Another kifu" in run(*command, path, status=2).stderr
        path.write_text(GAME)
        _, said = child.communicate("Q@e4\n", PATIENCE)
    assert (child.returncode, path.read_text()) == (2, GAME)
    assert next(kifu.read(said.split()[-1])).moves == ["K@e1", "K@d8", "Q@e4"]


def test_play_keeps_every_tag_and_note(run, save):
    path = Path(save('Title\n[Termination "adjourned"] [Score "8-0"] [Mine "x"]\nK@e1! {one} (K@a1) * {two}\nthree'))
    process(*PEOPLE, path, input="Q\nK@d8?! {four} (K@h8)\n{five}\n")
    (record,) = kifu.read(path)
    assert (kifu.check(record).findings, record.tags["Termination"], "Score" in record.tags) == ([], "adjourned", True)
    assert "K@d8?! {four} {five} (1... K@h8)" in path.read_text()
    process(*PEOPLE, path, input="undo\nundo\nresign\n")
    (record,) = kifu.read(path)
    assert (kifu.check(record).findings, record.moves, record.tags["Mine"]) == ([], [], "x")
    for note in ("Title", "adjourned", "one", "K@a1", "two", "three", "four", "five", "K@h8"):
        assert note in path.read_text()


def test_play_leaves_json_that_it_would_spoil(run, save):
    assert '"rating"' in run(*PEOPLE, save('{"moves": ["Ke1"], "rating": 5}'), status=2).stderr


def test_play_takes_bare_answers(run):
    typed = "a1 a2 a3 a4 a5 a1 a2 a3\n6\nTurbo\n3\npass\n"
    process(*PEOPLE, "--game", "Urigel", "--dice", "manual", "a.kifu", input=typed)
    assert next(kifu.read("a.kifu")).moves[8:] == ["6:", "auction=Turbo", "bid=3", "pass"]


def test_play_from_a_position_leaves_it_alone(run, save):
    said = process(*PEOPLE, save(DIAGRAM), input="Q@e2\n").stderr
    (record,) = kifu.read(said.split()[-1])
    assert (record.tags["FEN"], record.moves, Path("game.kifu").read_text()) == (FEN, ["Q@e2"], DIAGRAM)


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: SHEET,
        lambda text: text + SHEET,
        lambda text: text + '[Event "Cup"]\n',
        lambda text: text.rstrip() + "\n" + SHEET,
        lambda text: text.rstrip()[:-3] + "K@a1 1-0\n",
        lambda text: text.rstrip()[:-3] + "{checked so far} Q@",
        lambda text: text.rstrip()[:-3] + "\n\nMira",
        lambda text: text[: text.rindex("[Result")] + '[Annotator "Mira"]\n',
    ],
)
def test_resume_cuts_nothing_that_a_person_wrote(run, save, edit):
    text = edit(run(*RUN).stdout)
    run(*RUN, "--out", save(text), "--resume", status=2)
    assert Path("game.kifu").read_text() == text


def test_resume_drops_the_zeros_of_a_power_cut(run, save):
    whole = run(*RUN).stdout
    for cut in (0, 5, len(whole) // 2, len(whole) - 9, len(whole)):
        run(*RUN, "--out", save(whole[:cut] + "\0" * 99), "--resume")
        assert Path("game.kifu").read_text() == whole


@pytest.mark.parametrize("data", [gzip.compress(b""), FEN.encode(), zipped(GAME), b'[White "Mira"]\n'], ids=len)
def test_a_run_is_not_added_where_it_could_not_be_read(run, save, data):
    run(*RUN, "--out", save(data), status=2)
    assert Path("game.kifu").read_bytes() == data


def without_reader(*arguments):
    """The exit status, when nobody reads either stream."""
    reader, writer = os.pipe()
    os.close(reader)
    try:
        return subprocess.run([*KIFU, *map(str, arguments)], stdout=writer, stderr=writer, timeout=PATIENCE).returncode
    finally:
        os.close(writer)


def test_a_closed_pipe_does_not_stop_the_writing_of_a_file(run, save):
    assert without_reader(*RUN, "--out", "all.kifu") == 0
    assert Path("all.kifu").read_text() == run(*RUN).stdout
    assert without_reader("score", "--html", "a.html", "all.kifu") == 0
    assert Path("a.html").read_text().count('class="record"') == 4


def test_a_closed_pipe_does_not_hide_a_failing_exit_status(save):
    assert without_reader(*RUN, "--sprt", "0,5") == 3
    assert without_reader("validate", "--json", save("K@e1 *\nK@e1 *\nK@e4 *")) == 1
    assert without_reader("validate", "--json", save("K@e1 *\nK@e1 *")) == 0
    assert without_reader("fmt", "--check", save("ke1 *")) == 1
    assert without_reader("fmt", save("K@e4 *")) == 1
