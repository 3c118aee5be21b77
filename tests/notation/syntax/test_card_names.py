"""The cards in German and Japanese."""

import pytest

import kifu
from kifu.core.games.race.powers import POWERS
from tests.notation.texts import RACE, formatted
from tests.support.helpers import ROOT


def names_in_manual():
    """Yields each card with each German or Japanese name that the manual gives it."""
    section = (ROOT / "docs" / "notation.md").read_text("utf-8").split("| card |")[1].split("\n\n")[0]
    for line in section.splitlines()[2:]:
        card, *others = (cell.strip(" `") for cell in line.strip("|").split("|"))
        yield from ((card, name) for cell in others for name in cell.split(", "))


def test_the_manual_names_every_card():
    assert {card for card, _ in names_in_manual()} == set(POWERS)


@pytest.mark.parametrize(("card", "name"), list(names_in_manual()))
def test_cards_in_german_and_japanese(card, name):
    without_umlauts = name.replace("ä", "ae").replace("ö", "oe").replace("ü", "ue")
    for typed in (name, name.upper(), without_umlauts, name.translate(str.maketrans("äöü", "aou"))):
        text = formatted(f'[Cards "{typed}, {card}"] [Deal "1:{typed}+2"] [Game "Urigel"] *')
        assert f'[Cards "{card}"]\n[Deal "1:{card}+2"]' in text
        assert f"auction={card} pass pass" in formatted(f"{RACE} 6: auction={typed} パス ﾊﾟｽ *")
        assert kifu.Game("Igel", {"Rules": typed}).record().tags["Rules"] == card
