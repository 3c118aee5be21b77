import gettext
import signal

import pytest

from kifu.cli.main import COMMANDS
from tests.support.helpers import PATIENCE, SAMPLES, Screen, process, random_text, rows, started

SLIP = '[Game "Territorial"]\n1. K@e1 K@d8\n2. R@b5 N@c6 *\n'


def test_the_report_of_an_illegal_action(run, save):
    save(SLIP, "club.kifu")
    assert run("validate", "club.kifu", status=1).stdout == (
        """\
club.kifu:3:4: error[no-anchor]: A white rook on b5 would reach none of White's pieces.
    2. R@b5 N@c6 *
       ^^^^
    8  .  .  .  k  .  .  .  .
    7  .  .  .  .  +  .  .  .
    6  .  .  .  .  +  .  .  .
    5  . (.) .  .  +  .  .  .
    4  .  .  .  .  +  .  .  .
    3  .  .  .  .  +  .  .  .
    2  .  .  .  .  .  .  .  .
    1  .  +  .  .  K  .  .  .
       a  b  c  d  e  f  g  h
    White holds QRRBBNNPPPPPPPP
    Black holds QRRBBNNPPPPPPPP
    Nearest legal (marked +): R@e5 R@e4 R@e6 R@e3 R@e7 R@b1

1 record: 0 valid, 1 invalid
"""
    )


def test_every_sample_but_the_slips_is_clean(run):
    run("validate", "--strict", *(path for path in SAMPLES.glob("*.kifu") if path.stem != "slips"))
    assert "5 records: 0 valid, 5 invalid" in run("validate", SAMPLES / "slips.kifu", status=1).stdout


def test_strict_and_quiet(run, save):
    path = save("K@e1")
    assert run("validate", "--quiet", path).output == ""
    assert run("validate", "--quiet", "--strict", path, status=1).output == ""


def test_a_folder_is_every_kifu_file_below(run, save):
    for name in ("club/a.kifu", "club/more/b.KIFU", "club/notes.txt"):
        save(random_text(), name)
    assert [row["file"] for row in rows(run("validate", "--json", "club").stdout)] == [
        "club/a.kifu",
        "club/more/b.KIFU",
    ]


def test_a_missing_file_does_not_stop_the_others(run, save):
    result = run("validate", "gone.kifu", save(random_text()), status=2)
    assert "gone.kifu cannot be read" in result.stderr
    assert "1 valid" in result.stdout


@pytest.mark.parametrize("command", ["validate", "score"])
def test_no_record_at_all(run, save, command):
    assert "no records" in run(command, save("just words\n"), status=1).stderr


def test_tags_win_over_options_with_a_note(run, save):
    path = save('[Komi "1"] K@e1 *\n\nK@e1 *')
    result = run("validate", "--json", "--set", "komi=3", path)
    assert [row["scores"][1] for row in rows(result.stdout)] == [1, 3]
    assert "own tags win over --set Komi" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["valdate"], "Did you mean validate?"),
        (["validate", "--game", "urgel", "x"], "Did you mean Urigel?"),
        (["validate", "--set", "Komy=1", "x"], "Did you mean Komi?"),
        (["validate", "--set", "Komi", "x"], "needs a value"),
        (["validate", "--set", "Rules=Trubo", "x"], "Did you mean Turbo?"),
        (["validate", "--game", "Igel", "--set", "Komi=1", "x"], "not an option of Igel"),
        (["validate", "--game", "CheGo", "--set", "Seats=3", "x"], "CheGo takes no other number of seats"),
        (["validate", "--encoding", "klingon", "x"], "no text encoding"),
        (["score", "--json", "--csv", "x"], "cannot be used together"),
    ],
)
def test_wrong_usage(run, arguments, words):
    assert words in run(*arguments, status=2).stderr


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=str)
def test_help_ends_with_examples(run, command):
    assert "kifu" in run(*command, "--help").stdout.split("\nExamples:\n")[1]


def test_control_characters_never_reach_the_screen(run, save):
    path = save('[White "\x1b[2J"] 1. K@e1 {\x1b]0;x\x07} K@e4 *')
    for command in ("validate", "replay"):
        assert not set(run(command, path, status=1).output) & set("\x1b\x07")


def test_jobs_change_nothing(save):
    path = save((SLIP + random_text("Igel")) * 60)
    one, two = (process("validate", "--json", "--jobs", jobs, path) for jobs in (1, 2))
    assert (two.returncode, two.stdout) == (1, one.stdout)
    assert len(rows(two.stdout)) == 120


@pytest.mark.parametrize("form", ["kifu", "jsonl"])
def test_a_pipe_is_answered_record_by_record_and_ctrl_c_is_quiet(form):
    with started("validate", "--json") as child:
        for number in (1, 2):
            child.stdin.write(random_text(to=form))
            assert rows(child.stdout.readline())[0]["record"] == number
        child.send_signal(signal.SIGINT)
        assert (child.wait(PATIENCE), child.stderr.read().strip()) == (130, "")


def test_head_ends_a_command_quietly(save):
    with started("replay", save(random_text() * 200)) as child:
        child.stdout.readline()
        child.stdout.close()
        assert (child.wait(PATIENCE), child.stderr.read()) == (0, "")


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal_unless_refused(save, no_color, coloured):
    with Screen("validate", save(SLIP), NO_COLOR=no_color) as screen:
        assert ("\x1b[" in screen.expect("1 invalid")) == coloured


def test_completion(run):
    assert "_KIFU_COMPLETE" in run("completion", "bash").stdout
    asking = {"_KIFU_COMPLETE": "bash_complete", "COMP_WORDS": "kifu moves --game Ur", "COMP_CWORD": "3"}
    assert process(env=asking).stdout == "plain,Urigel\n"


def test_version(run):
    assert run("--version").stdout.startswith("kifu 0.")


def test_help_is_translated_each_time_that_it_is_printed(run, monkeypatch):
    with monkeypatch.context() as translated:
        translated.setattr(gettext.NullTranslations, "gettext", lambda _, text: text if "{" in text else text.upper())
        assert "CHECK RECORDS AGAINST THE RULES" in run("--help").stdout
        shown = " ".join(run("analyse", "--help").stdout.split())
    for words in ("SHOW THE BEST ACTIONS", "2S OR 1M. THE DEFAULT IS 3S.", "SHOW THIS HELP", "EXAMPLES:"):
        assert words in shown
    assert "SHOW THE" not in run("analyse", "--help").stdout
