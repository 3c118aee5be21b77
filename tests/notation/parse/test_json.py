"""Records as JSON Lines."""

import json

import pytest

from tests.support.helpers import codes, verdict


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"moves": "K@e1"}, "must be a list"),
        ({"moves": [1]}, "list of strings"),
        ({"moves": ["K@e1 K@d8"]}, "is not an action"),
        ({"tags": {"White": None}}, "must be a string"),
        ({"tags": {"White": "a\nb"}}, "one line"),
        ({"tags": {"Two words": "a"}}, "one word"),
        ({"moves": [], "notes": [{"at": 1}]}, 'its own "at"'),
        ({"moves": ["K@e1"], "notes": [{"at": 1, "glyphs": [-1]}]}, "whole number"),
        ({"moves": [], "comments": ["}\n}"]}, "cannot be kept"),
        ({"other": 1}, "A record is an object"),
    ],
)
def test_bad_json_is_explained(fields, words):
    (finding,) = verdict(json.dumps(fields)).findings
    assert finding.code == "syntax"
    assert words in finding.message


def test_json_ignores_unknown_keys():
    assert codes('{"tags": {"Game": "Territorial"}, "moves": ["K@e1", "K@d8"], "extra": [1.5]}') == []
