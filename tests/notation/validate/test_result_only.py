from itertools import product

import pytest

from kifu.core.games.plugins import register
from kifu.notation.pipeline import parse_record, split_text
from kifu.notation.validate.game import NO_DEFAULTS, validate_record
from kifu.notation.validate.result_only import ResultOnlyValidator
from kifu.plugin import Territorial, number
from tests.support.plugins import forgetting_plugins

NAMES = ["Aiko", " 林 花", "aiko", "BYE", "?", "-", "", "Ben ”B” ]"]
RESULTS = ["1-0", "1/2-1/2", "0-0", "*", "Aiko", "40-30"]
EXTRAS = [("Event", "Cup"), ("Termination", "withdrawn"), ("Score", "30-40"), ("Game", "Urigel"), ("white", "Aiko")]
CASES = list(product(NAMES, NAMES, RESULTS, EXTRAS))


def records():
    return "".join(
        f'[White "{white}"]\n[Black "{black}"]\n[Result "{result}"]\n[{tag} "{value}"]\n\n'
        f"{result if result in RESULTS[:4] else '1-0'}\n\n"
        for white, black, result, (tag, value) in CASES
    )


def rows():
    lines = [f"{number},{white},{black},{result}\n" for number, (white, black, result, _extra) in enumerate(CASES, 1)]
    return "Round,White,Black,Result\n" + "".join(lines)


@pytest.mark.parametrize("make_text", [records, rows])
def test_a_reused_verdict_equals_the_ordinary_one(make_text):
    validator = ResultOnlyValidator(NO_DEFAULTS)
    accepted = [(text, verdict) for text in split_text(make_text()) if (verdict := validator.validate(text))]
    assert len(accepted) > 20
    for text, verdict in accepted:
        assert verdict == validate_record(parse_record(text))


class Sized(Territorial):
    name = "Sized"
    schema = (*Territorial.schema, number("Board", 8, 6, 10))


def test_no_verdict_is_reused_for_another_value_of_an_option():
    validator = ResultOnlyValidator(NO_DEFAULTS)
    with forgetting_plugins():
        register(Sized)
        for text in split_text("Game,Board,White,Black,Result\nSized,6,Aiko,Ben,1-0\nSized,99,Aiko,Ben,1-0\n"):
            assert validator.validate(text) in (None, validate_record(parse_record(text)))
