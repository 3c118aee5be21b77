from collections.abc import Sequence
from itertools import product

import click

from kifu.cli.arena.plan import Plan
from kifu.cli.arena.players.specs import Spec, read_spec, with_distinct_names
from kifu.cli.arena.runner import RunSettings, has_begun
from kifu.cli.arguments.flags import SETTING_STARTS, Parsed, chooses_rules, json_option, require_game, seed_option
from kifu.cli.arguments.outputs import output, output_option
from kifu.cli.arguments.players import players_option, takes_budget
from kifu.cli.arguments.runs import max_turns_option, play_run, takes_run_settings
from kifu.cli.arguments.usage import Examples
from kifu.cli.console import terminal
from kifu.cli.views.reports import comparison
from kifu.cli.views.reports.comparison import Row
from kifu.cli.views.reports.pricing import Pricing, can_be_priced
from kifu.cli.views.reports.sections import as_report, as_text
from kifu.cli.views.text import captions
from kifu.core.abilities import Dice
from kifu.core.games.registry import Rules
from kifu.core.league.schedule import Schedule, Table
from kifu.core.search.budget import Budget
from kifu.core.search.registry import has_kernel, usual_budget
from kifu.notation.referee.header import Defaults
from kifu.notation.referee.settings import read_setting
from kifu.notation.write.json_lines import dump

_Variation = tuple[str, tuple[str, ...]]


def _variation(text: str) -> _Variation:
    name, _, values = text.partition("=")
    settings = [read_setting(f"{name}={value}") for value in values.split(",")]
    return settings[0][0], tuple(dict.fromkeys(value for _, value in settings))


@click.command(
    "balance",
    cls=Examples,
    epilog="""
        kifu balance --vary QueenRule=black,none,both --jobs 2
        kifu balance --vary KingRule=edge,free -p greedy -p search:nodes=20000 --html kings.html
        kifu balance --game Urigel --vary Seats=2,3 --prices --out urigel.kifu
    """,
)
@click.option(
    "--vary",
    type=Parsed("option=a,b", _variation, SETTING_STARTS),
    multiple=True,
    help="Compare these values. May repeat: every combination is played.",
)
@players_option("Plays every seat; may repeat.")
@click.option(
    "--games", type=click.IntRange(1, 10**9), metavar="N", help="A row. Default: 200 of Territorial, else 100."
)
@click.option("--prices", is_flag=True, help="Also measure each card's fair price, with 2N more games a card.")
@takes_budget("2000 nodes for search")
@max_turns_option
@seed_option
@output_option("html", "Also write a page with plots.")
@json_option
@takes_run_settings
@chooses_rules
def command(
    vary: tuple[_Variation, ...],
    specs: tuple[Spec, ...],
    games: int | None,
    prices: bool,
    budget: Budget | None,
    max_turns: int,
    seed: int,
    html: str | None,
    as_json: bool,
    run_settings: RunSettings,
    defaults: Defaults,
) -> None:
    """Compare sets of rules by self-play: each seat's share, and the fair komi or card prices."""
    varied, game = [name for name, _ in vary], require_game(defaults)
    if len({*varied, *defaults.options}) < len(varied) + len(defaults.options):
        raise click.UsageError("an option is given twice; list all its values in one --vary")
    games = games or (200 if has_kernel(game) and not isinstance(game, Dice) else 100)  # within a minute
    small = budget or usual_budget(game).scaled(0.1)
    players = with_distinct_names(specs or [read_spec("search")])
    players = [spec._replace(budget=spec.budget or small) if spec.kind == "search" else spec for spec in players]
    rows = _rows(defaults, vary, players)
    if prices and not all(can_be_priced(row.game) for row in rows):
        raise click.UsageError("--prices needs a game with auctions, such as --game Urigel, and no Deal of its own")
    pricings = [Pricing(row) for row in rows if prices]
    played = [row for pricing in pricings for row in pricing.rows()] or rows
    numbers = {spec.name: number for number, spec in enumerate(players)}
    tables = [Table(Rules.of(row.game), (numbers[row.player],) * row.game.seats) for row in played]
    with output(html, [run_settings.out]) as write_page:
        plan = Plan(players, Schedule(tables, games, seed), budget, max_turns)
        if not has_begun(plan, run_settings):  # as the first release would have, whose rows were not paired
            plan = plan._replace(schedule=Schedule(tables, games, seed, paired=True))
        play_run(plan, run_settings, lambda report: played[report.table].add(report), studies=True)
        sections = [comparison.as_section(captions.rules(game), rows, varied)]
        sections += [pricing.as_section(pricing.undealt.label(varied)) for pricing in pricings]
        if write_page:
            write_page(as_report("Balance", sections))
    if html != "-":
        studies: Sequence[Row | Pricing] = pricings or rows
        terminal.show("".join(dump(each.as_json()) + "\n" for each in studies) if as_json else as_text(sections))


def _rows(defaults: Defaults, vary: Sequence[_Variation], players: Sequence[Spec]) -> list[Row]:
    rows = []
    for values in product(*(values for _, values in vary)):
        settings = {**defaults.options, **{name: value for (name, _), value in zip(vary, values, strict=True)}}
        game = require_game(defaults._replace(options=settings), "--vary")
        rows += [Row(game, settings, spec.name) for spec in players]
    return rows
