from pathlib import Path

import pytest

from kifu.cli.matches.games import Plan
from kifu.cli.matches.runner import RunListener, Runner, RunSettings
from kifu.cli.matches.specs import parse_player_spec
from kifu.core.events.schedule import Schedule, Table
from kifu.core.games.registry import Rules, find_game, make_game


def table(name, seats=2, **options):
    return Table(Rules.of(make_game(find_game(name), options, seats)), (0,) * seats)


def reports_of(tables, games=2, max_turns=2000, player="random", **settings):
    reports = []
    plan = Plan([parse_player_spec(player)], Schedule(tables, games, 1, paired=True), None, max_turns)
    listener = RunListener(reports.append, lambda: False, lambda games: None, lambda text: None, wants_summaries=True)
    Runner(plan, RunSettings(**settings), listener).play()
    return reports


@pytest.mark.parametrize(("player", "max_turns"), [("random", 2000), ("bye=random", 2000), ("random", 9)])
def test_a_fresh_report_is_the_one_read_back_from_its_text(run, tmp_path, player, max_turns):
    tables = [table("Territorial"), table("Territorial", Komi="1.5"), table("ChessNim"), table("CheGo")]
    tables += [table("Igel", Columns="5"), table("Urigel", 3, Columns="5")]
    out = str(tmp_path / "run.kifu")
    fresh = reports_of(tables, 2, max_turns, player, out=out)
    resumed = reports_of(tables, 2, max_turns, player, out=out, resume=True)
    assert len(fresh) == 12
    assert [report._replace(text="") for report in fresh] == resumed
    assert reports_of(tables, 2, max_turns, player) == resumed
    assert run("fmt", out).stdout.strip() == Path(out).read_text().strip()


def test_a_trial_has_the_same_dice_at_every_table_but_a_repeated_one():
    plain, capped = table("Urigel", Columns="5"), table("Urigel", Columns="5", MaxBid="998")
    first, paired, again = reports_of([plain, capped, plain], games=1)
    assert (first.trial, first.summary) == (paired.trial, paired.summary)
    assert first.trial != again.trial
    assert first.summary != again.summary
