"""benchmarks/levels.py measures how far apart the levels are."""

import pytest

from kifu.core.engine.players import LEVELS, LevelPlayer, play_match
from kifu.core.engine.registry import searcher_for
from tests.support.helpers import RULE_SETS, SAMPLES, process, rules


def play_levels(game, levels, seed, turns=2000):
    players = [LevelPlayer(game, searcher_for(game), level, seed + seat) for seat, level in enumerate(levels)]
    return play_match(game, game.start(), [], players, seed, turns)


@pytest.mark.parametrize(("name", "options"), RULE_SETS[::3])
def test_levels_play_legally_and_repeat_for_a_seed(name, options):
    game = rules(name, options)
    levels = [1, 7, 4, 8][: game.seats]
    first, again, other = (play_levels(game, levels, seed, turns=24) for seed in (1, 1, 5))
    assert first.forfeit is None
    assert first.actions == again.actions != other.actions


def test_a_level_far_above_another_wins_from_either_seat():
    assert (play_levels(rules(), [6, 1], 1).winners, play_levels(rules(), [1, 6], 1).winners) == ((0,), (1,))


def test_a_run_cannot_be_resumed_with_another_level(run):
    def tournament(level, *more, status=0):
        players = "-p", f"A=search:level={level}", "-p", "random"
        return run("tournament", *players, "--games", 1, "--out", "run.kifu", *more, status=status)

    tournament(1)
    tournament(1, "--resume")
    tournament(2, "--resume", status=2)


@pytest.mark.parametrize("settings", ["level=0", f"level={max(LEVELS) + 1}", "level=3,nodes=5"])
def test_an_invalid_level_is_refused(run, settings):
    assert "Invalid value" in run("engine", f"search:{settings}", status=2).stderr


def test_a_level_plays_a_plug_in_game():
    done = process("--plugin", SAMPLES / "sheltered.py", "engine", "search:level=3", "--game", "Sheltered", input="go")
    assert done.stdout.startswith("bestmove K@")
