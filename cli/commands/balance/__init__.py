from collections.abc import Iterator, Mapping, Sequence

import click

from kifu.cli.arena.games import Report
from kifu.cli.arena.plan import Plan
from kifu.cli.arena.players.specs import SEARCHING, Spec, read_spec, with_distinct_names
from kifu.cli.arena.runner import RunSettings
from kifu.cli.arguments.flags import (
    SETTING_STARTS,
    Parsed,
    at_most_one,
    chooses_rules,
    csv_option,
    json_option,
    require_game,
    seed_option,
)
from kifu.cli.arguments.outputs import output, output_option, table_to_out
from kifu.cli.arguments.players import players_option, takes_budget
from kifu.cli.arguments.runs import max_turns_option, play_run, takes_run_settings
from kifu.cli.arguments.usage import Examples
from kifu.cli.commands.balance.precision import Precision, read_reach
from kifu.cli.commands.balance.variations import GAME, Variation, combinations, read_variation
from kifu.cli.console import terminal
from kifu.cli.console.csv_rows import CsvOutput
from kifu.cli.views.reports import comparison
from kifu.cli.views.reports.comparison import Row
from kifu.cli.views.reports.export import BALANCE_COLUMNS, show_rows
from kifu.cli.views.reports.pricing import Pricing, can_be_priced
from kifu.cli.views.reports.sections import as_report, as_text
from kifu.cli.views.text import captions
from kifu.core.abilities import Dice
from kifu.core.game import AnyGame
from kifu.core.games.registry import Rules
from kifu.core.league.schedule import Schedule, Table
from kifu.core.search.budget import Budget
from kifu.core.search.registry import has_kernel
from kifu.core.stats.stopping import MOST_GAMES
from kifu.core.wording import listed
from kifu.notation.referee.header import Defaults


@click.command(
    "balance",
    cls=Examples,
    epilog="""
        kifu balance --vary QueenRule=black,none,both -p greedy --until 2% --jobs 2
        kifu balance --vary KingRule=edge,free -p greedy -p search:nodes=20000 --html kings.html
        kifu balance --game Urigel --vary Seats=2,3 --prices --out urigel.kifu
    """,
)
@click.option(
    "--vary",
    type=Parsed("option=a,b", read_variation, (f"{GAME}=", *SETTING_STARTS)),
    multiple=True,
    help="Compare these values of an option, or of Game. May repeat: every combination is played.",
)
@players_option("Plays every seat; may repeat.")
@click.option(
    "--games", type=click.IntRange(1, 10**9), metavar="N", help="A row. Default: 200 of Territorial, else 100."
)
@click.option(
    "--until",
    type=Parsed("percent", read_reach),
    help=f"Play until every share and difference is known to ± this, or for --games (default {MOST_GAMES}).",
)
@click.option("--prices", is_flag=True, help="Also measure each card's fair price, with 2N more games a card.")
@takes_budget("2000 nodes for search, or 100 without a compiled engine")
@max_turns_option
@seed_option
@output_option("html", "Also write a page with plots.")
@table_to_out
@csv_option("Print CSV, one line a row.")
@json_option
@takes_run_settings
@chooses_rules
def command(
    vary: tuple[Variation, ...],
    specs: tuple[Spec, ...],
    games: int | None,
    until: float | None,
    prices: bool,
    budget: Budget | None,
    max_turns: int,
    seed: int,
    html: str | None,
    as_csv: CsvOutput | None,
    as_json: bool,
    run_settings: RunSettings,
    defaults: Defaults,
) -> None:
    """Compare sets of rules by self-play: who is favoured, how the games go, and the fair komi or card prices.

    The rows share their dice and seeds, and each gives its difference from the first.
    """
    at_most_one(json=as_json, csv=as_csv)
    varied = [variation.name for variation in vary]
    players = {spec.name: spec for spec in with_distinct_names(specs or [read_spec("search")])}
    rows = [Row(game, settings, name) for game, settings in combinations(defaults, vary) for name in players]
    comparison.compare(rows)
    if prices and not all(can_be_priced(row.game) for row in rows):
        raise click.UsageError("--prices needs a game with auctions, such as --game Urigel, and no Deal of its own")
    pricings = [Pricing(row) for row in rows if prices]
    played = [row for pricing in pricings for row in pricing.rows()] or rows
    games = games or (MOST_GAMES if until else min(_usual_games(row.game) for row in rows))
    roster, tables = _seated(played, players, budget)
    precision = Precision(rows, len(tables), until)

    def take(report: Report) -> None:
        played[report.table].add(report)
        precision.count_game()

    with output(html, [run_settings.out]) as write_page:
        dealt = {index for index, row in enumerate(played) if row not in rows}  # their fit needs independent games
        plan = Plan(roster, Schedule(tables, games, seed, paired=True, apart=dealt), budget, max_turns)
        play_run(plan, run_settings, take, precision.is_reached, precision.status, studies=True, open_ended=bool(until))
        remarks = [*precision.remarks(), *_warnings(rows, plan)]
        title = "Games compared" if GAME in varied else captions.rules(require_game(defaults))
        sections = [comparison.as_section(title, rows, varied, remarks)]
        sections += [pricing.as_section(pricing.undealt.label(varied)) for pricing in pricings]
        if write_page:
            write_page(as_report("Balance", sections))
    if html == "-":
        return
    if as_json or as_csv:
        studies: Sequence[Row | Pricing] = pricings or rows
        show_rows([study.as_json() for study in studies], as_csv, BALANCE_COLUMNS)
        for remark in remarks:
            terminal.complain(remark)
    else:
        terminal.show(as_text(sections))


def _seated(rows: Sequence[Row], players: Mapping[str, Spec], budget: Budget | None) -> tuple[list[Spec], list[Table]]:
    roster: dict[Spec, int] = {}
    tables = []
    for row in rows:
        spec = players[row.player]
        if spec.kind == "search":
            spec = spec._replace(budget=spec.budget or budget or _usual_budget(row.game))
        number = roster.setdefault(spec, len(roster))
        tables.append(Table(Rules.of(row.game), (number,) * row.game.seats))
    return list(roster), tables


# These two defaults keep a row within a minute.
def _usual_games(game: AnyGame) -> int:
    return 200 if has_kernel(game) and not isinstance(game, Dice) else 100


def _usual_budget(game: AnyGame) -> Budget:
    return Budget(nodes=2000 if has_kernel(game) else 100)


def _warnings(rows: Sequence[Row], plan: Plan) -> Iterator[str]:
    generic = dict.fromkeys(row.game.name for row in rows if not has_kernel(row.game))
    if generic and any(has_kernel(row.game) for row in rows) and any(spec.kind in SEARCHING for spec in plan.specs):
        yield (
            f"Warning: the far weaker generic search plays {listed(generic)}, so a difference may come from the "
            "player and not from the rule. With -p random, every row has the same player."
        )
