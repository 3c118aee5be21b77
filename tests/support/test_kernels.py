import pytest

from tests.support.kernels import TESTS, WITHOUT_ENGINE, needs_engine


@pytest.mark.parametrize(
    ("argument", "needed"),
    [
        (".", True),
        ("core", True),
        ("core/engine/test_search.py", True),
        ("cli/commands/test_not_yet_written.py", True),
        ("core/games", False),
        ("cli/commands/test_pair.py::test_names[a/b]", False),
        (str(TESTS / "notation" / "test_api.py"), False),
    ],
)
def test_the_engine_is_needed_outside_the_listed_areas(argument, needed):
    assert needs_engine(argument, TESTS) == needed


def test_the_listed_areas_exist():
    assert [area for area in WITHOUT_ENGINE if not (TESTS / area).exists()] == []
