"""`kifu rules`, the data behind it, and the page of the manual that is generated from that data."""

import io
import re

import pytest
from click.testing import CliRunner

from kifu.cli.commands.play_prompt import parse_command
from kifu.cli.commands.rules import command
from kifu.cli.render.text.rules import format_rules_text, wrap
from kifu.cli.render.text.style import Styler, display_width
from kifu.core.game import play_actions
from kifu.core.games.race.powers import POWERS
from kifu.core.games.registry import BUILT_IN_GAMES
from kifu.core.games.rulebook import rulebook_for
from kifu.core.messages import render
from kifu.plugin import Territorial, Urigel, number
from tests.support.helpers import ROOT, Screen, process, rules
from tests.support.pig import Pig
from tests.support.rules_page import page_in

CHANGES = {
    "Territorial": "Adjacency=all Link=pieces KingRule=free KingRule=corner QueenRule=none QueenRule=both "
    "QueenRule=white QueenBefore=14 Doubling=king Doubling=queen Doubling=none Komi=-2.5",
    "ChessNim": "Pieces=K* Pieces=P",
    "CheGo": "Pieces=Q* Control=sole",
    "Igel": "Lanes=3 Columns=5 Pits=none Pits=b3 Rules=all Rules=Turbo HedgehogsHome=1",
    "Urigel": "Lanes=3 Columns=12 Cards=Tube Deal=1:Turbo+12 Deal=2:Turbo MaxBid=1 HedgehogsHome=4 Sixes=0 Sixes=5 "
    "Naming=drawn Bidding=open ChipReturn=9",
}


def explain(*arguments, status=0):
    result = CliRunner().invoke(command, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def text_of(game):
    return format_rules_text(game, Styler(io.StringIO()))


def one_line(text):
    return " ".join(text.split())


@pytest.mark.parametrize(("path", "language"), [("docs/rules.md", "en"), ("docs/rules.ja.md", "ja")])
def test_the_page_of_the_manual_is_up_to_date(path, language):
    page = (ROOT / path).read_text(encoding="utf-8")
    assert page == page_in(language), f"Run: python -m tests.support.rules_page {path} {language}"


def test_without_a_game_it_explains_territorial_and_names_the_others():
    text = explain()
    assert text.startswith(explain("territorial"))
    assert "Kanare Kato" in text
    assert "The other games are ChessNim, CheGo, Igel and Urigel" in text


def test_the_game_may_be_named_in_either_way_but_not_as_two_games():
    assert explain("--game", "Igel", "--set", "Seats=6") == explain("Igel", "--set", "Seats=6")
    assert "different games" in explain("Igel", "--game", "CheGo", status=2)
    assert "Did you mean Urigel?" in explain("Urigle", status=2)
    assert "not an option of Igel" in explain("Igel", "--set", "Komi=1", status=2)


@pytest.mark.parametrize(("name", "change"), [(name, change) for name in CHANGES for change in CHANGES[name].split()])
def test_an_option_changes_the_rules_as_stated_and_the_example_stays_legal(name, change):
    game = rules(name, dict([change.split("=")]))
    rulebook, text = rulebook_for(game), text_of(game)
    assert rulebook.sections != rulebook_for(rules(name)).sections
    assert f"changed from the default by {change}." in one_line(text)
    assert max(map(display_width, text.splitlines())) < 80
    steps = rulebook.example.steps
    assert play_actions(game, steps[0].before, [step.action for step in steps]) == rulebook.example.state


@pytest.mark.parametrize("game_class", BUILT_IN_GAMES)
def test_every_option_is_described_with_its_true_limits(game_class):
    effects = {option.name: option.effect for option in rulebook_for(rules(game_class.name)).options}
    for option in game_class.schema:
        if limits := re.search(r"from (-?\d+) to (\d+)", render(effects[option.name][0].text)):
            low, high = map(int, limits.groups())
            accepted = [option.is_same_value(str(value), str(value)) for value in (low - 1, low, high, high + 1)]
            assert accepted == [False, True, True, False], option.name


def test_the_example_is_scored_by_the_rules_as_set():
    assert "White 3 pieces + 6 empty squares + 4 doubled = 13" in one_line(explain())
    changed = one_line(explain("--set", "Doubling=none", "--set", "Komi=2.5"))
    assert re.search(r"White 3 pieces \+ 6 empty squares[^=]*= 9 Black [^=]*= 9\.5 ", changed)


def test_urigel_lists_the_cards_in_play():
    assert re.findall(r"^  ([A-Za-z]+)  +[A-Z]", explain("Urigel").split("Example")[0], re.MULTILINE) == list(POWERS)
    assert "Fizzy" not in explain("Urigel", "--set", "Cards=Tube")


def test_a_variant_shows_its_docstring_and_then_its_base_game():
    class Lucky(Urigel):
        """Luck {doubles} a roll.

        - Once a game.
        - Never for a 6.
        """

        name = "Lucky"
        extra_cards = ("Luck",)
        schema = (*Urigel.schema, number("Komi", 3, 1, 9))

    text = text_of(Lucky({}, 2))
    assert text.startswith("Lucky\nLuck {doubles} a roll.\n\n- Once a game.\n- Never for a 6.\n")
    assert "It is a variant of Urigel" in text
    assert "Luck The variant adds this card." in one_line(text)
    assert "\n  Komi=3\n" in text


def test_a_variant_without_a_docstring_says_so_and_its_example_obeys_it():
    class NoKnights(Territorial):
        name = "NoKnights"

        def objection(self, state, piece, square):
            return "no knights" if piece == "N" else None

    game = NoKnights({}, 2)
    assert "has no docstring" in text_of(game)
    assert "N" not in [step.action.piece for step in rulebook_for(game).example.steps]


def test_a_game_of_its_own_shows_its_docstring_and_options():
    class Sow(Pig):
        """Roll on or hold."""

        name = "Sow"

    text = text_of(Sow({}, 3))
    assert text.startswith("Sow\nRoll on or hold.\n")
    assert "Seats=3" in text
    assert "[R]" not in text


def test_wide_characters_are_wrapped_by_their_width():
    text = "キングはN@f3のように、盤の端に置きます。[R]" * 12
    lines = wrap(text, "1. ").splitlines()
    assert all(70 < display_width(line) < 80 for line in lines[:-1])
    assert "".join(line[3:] for line in lines) == text
    assert not any(line[3] in "、。[" for line in lines)


def test_the_prompt_explains_the_game_being_played(tmp_path):
    assert parse_command("ﾙｰﾙ") == parse_command("ルール") == ("rules", "")
    arguments = "play", "--set", "KingRule=corner", "-p", "human", "-p", "random"
    assert "The king goes in a corner." in process(*arguments, input="rules\nquit\n", cwd=tmp_path).stdout


def test_a_terminal_gets_one_screenful_at_a_time():
    lines = text_of(rules("Urigel")).splitlines()
    with Screen("rules", "Urigel", LINES="24") as screen:
        assert screen.expect("stop: ").splitlines()[:-1] == lines[:22]
        screen.type("\n")
        assert screen.expect("stop: ").splitlines()[1:-1] == lines[22:44]
        screen.type("q\n")
        assert screen.status() == 0


def test_an_option_with_few_values_lists_them():
    choices = {option.name: list(option.choices) for option in rulebook_for(rules("Urigel", {"Pie": "on"})).options}
    assert [choices[name] for name in ("Lanes", "Bidding", "Pie")] == [["3", "4", "5"], ["once", "open"], ["off", "on"]]
    assert choices["MaxBid"] == choices["Pits"] == []
