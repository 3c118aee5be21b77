"""`kifu balance`: compares sets of rules by letting a bot play itself under each.

The nth game of every row has the same dice and seeds, so that differences are paired. There is no random opening,
because it would hide the rule under test.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import click

from kifu.cli import terminal
from kifu.cli.arguments.engine_options import budget_options, players_option
from kifu.cli.arguments.options import (
    SETTING_COMPLETIONS,
    ParsedType,
    at_most_one,
    csv_option,
    json_option,
    require_game,
    rule_options,
    seed_option,
)
from kifu.cli.arguments.outputs import csv_out_takes_table, open_page_output, page_option
from kifu.cli.arguments.run_options import max_turns_option, play_run, run_settings_options
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.matches.balance_checks import check_rows
from kifu.cli.matches.games import GameReport, Plan
from kifu.cli.matches.runner import RunSettings
from kifu.cli.matches.specs import SEARCHING_KINDS, PlayerSpec, parse_player_spec, with_distinct_names
from kifu.cli.printing import CsvOutput, print_rows
from kifu.cli.render.reports import balance
from kifu.cli.render.reports.balance import Pricing, Row, can_be_priced
from kifu.cli.render.reports.measures import BALANCE_COLUMNS
from kifu.cli.render.reports.sections import as_text, render_report_page
from kifu.cli.render.text import captions
from kifu.core.engine.registry import has_compiled_search, study_size
from kifu.core.engine.searcher import Budget
from kifu.core.events.schedule import Schedule, Table
from kifu.core.events.statistics import MAX_GAMES, is_precise, largest_half_width
from kifu.core.game import AnyGame
from kifu.core.games.registry import Rules, find_game
from kifu.core.messages import N_, ListOf, _, ngettext, printable, quoted, sentences
from kifu.core.options import with_decimal_point
from kifu.notation.syntax.normalization import normalize_text
from kifu.notation.validate.header import DefaultRules, read_setting


def parse_precision(text: str) -> float:
    found = re.fullmatch(r"±?([0-9]{0,9}\.?[0-9]{1,9}) ?%", with_decimal_point(normalize_text(text)).strip())
    if not (found and 0 < float(found[1]) <= 50):
        raise ValueError(
            _("{text} is not a percentage above 0 and up to 50. For ±1 point, write 1%.", text=quoted(text))
        )
    return float(found[1]) / 100


class StoppingRule:
    """Ends a run once the intervals are as narrow as --until asks. It decides only when all rows have equally many
    games, so a resumed run stops where an uninterrupted one would.
    """

    def __init__(self, rows: Sequence[Row], tables: int, wanted: float | None) -> None:
        self.rows, self.tables, self.wanted = rows, tables, wanted
        self._games, self._half_width = 0, 1.0

    def count_game(self) -> None:
        self._games += 1
        if self.wanted and self._games % self.tables == 0:
            self._half_width = largest_half_width(
                interval for row in self.rows for interval in row.improvable_intervals()
            )

    def is_reached(self) -> bool:
        laps, begun = divmod(self._games, self.tables)
        return self.wanted is not None and not begun and is_precise(laps, self._half_width, self.wanted)

    def status(self) -> str:
        return _("±{points:.1f} points", points=100 * self._half_width) if self.wanted else ""

    def remarks(self) -> Iterator[str]:
        if not self.wanted:
            return
        half_width = largest_half_width(interval for row in self.rows for interval in row.intervals())
        if half_width > self.wanted or self._half_width > self.wanted:
            yield ngettext(
                "--until {wanted:g}% was not reached: after {count:,} game per row, it is ±{points:.1f} points.",
                "--until {wanted:g}% was not reached: after {count:,} games per row, it is ±{points:.1f} points.",
                self._games // self.tables,
                wanted=100 * self.wanted,
                points=100 * max(half_width, self._half_width),
            )
            if self._half_width <= self.wanted:
                yield _("More games would not help, because the players keep repeating the same games.")


GAME = "Game"


class Variation(NamedTuple):
    name: str
    values: tuple[str, ...]


def read_variation(text: str) -> Variation:
    name, _equals, values = normalize_text(text).partition("=")
    if name.strip().lower() == GAME.lower():
        settings = [(GAME, find_game(value).name) for value in values.split(",")]
    else:
        settings = [read_setting(f"{name}={value}") for value in values.split(",")]
    return Variation(settings[0][0], tuple(dict.fromkeys(value for _name, value in settings)))


def combinations(defaults: DefaultRules, vary: Sequence[Variation]) -> Iterator[tuple[AnyGame, dict[str, str]]]:
    """Yields a game for each combination of the --vary values, with the settings that were asked for."""
    varied = [variation.name for variation in vary]
    given = [*varied, *defaults.options]
    if len(set(given)) < len(given):
        raise click.UsageError(_("An option is given twice. List all its values in one --vary."))
    if defaults.game and GAME in varied:
        raise click.UsageError(_("The game is given twice. Leave out --game, and list every game in --vary Game=."))
    if GAME not in varied:
        require_game(defaults)
    for values in product(*(variation.values for variation in vary)):
        settings = {**defaults.options, **dict(zip(varied, values, strict=True))}
        yield _game(defaults, settings), settings


def _game(defaults: DefaultRules, settings: dict[str, str]) -> AnyGame:
    options = dict(settings)
    if GAME not in options:
        return require_game(defaults._replace(options=options), "--vary")
    game_class = find_game(options.pop(GAME))
    try:
        return require_game(DefaultRules(game_class, options))
    except click.BadParameter as error:
        problem = _(
            "--set and --vary must suit every game that is compared, and do not suit {game}.", game=game_class.name
        )
        raise click.UsageError(printable(str(sentences(problem, error.message)))) from None


@click.command(
    "balance",
    cls=KifuCommand,
    help=N_(
        "Compare sets of rules by self-play.\n\n"
        "The report shows who is favoured, how the games go, and the fair komi or card prices. "
        "The rows share their dice and seeds, and each row gives its difference from the first. "
        "A row gets no verdict if its player does not clearly beat random, or if a larger search disagrees."
    ),
    epilog="""
        kifu balance --vary QueenRule=black,none,both -p greedy --until 2% --jobs 2
        kifu balance --vary KingRule=edge,free -p greedy -p search:nodes=20000 --html kings.html
        kifu balance --game Urigel --vary Seats=2,3 --prices --out urigel.kifu
    """,
)
@click.option(
    "--vary",
    type=ParsedType("option=a,b", read_variation, (f"{GAME}=", *SETTING_COMPLETIONS)),
    multiple=True,
    help=N_("Compare these values of an option, or of Game. If you repeat --vary, every combination is played."),
)
@players_option(N_("Let this player take every seat. Repeat the option to compare players."))
@click.option(
    "--games",
    type=click.IntRange(1, 10**9),
    metavar="N",
    help=N_("Play N games in each row. The default is 200 for Territorial, and otherwise 50 or 100."),
)
@click.option(
    "--until",
    type=ParsedType("percent", parse_precision),
    help=N_(
        "Play until every share and difference is known to within this margin, as in 1%. "
        "Each row then has at most --games games, or 100,000 by default."
    ),
)
@click.option(
    "--prices",
    is_flag=True,
    help=N_("Also measure each card's fair price. Each card takes twice as many games as a row."),
)
@budget_options(N_("The default is 2,000 nodes for search, and depends on the game if it has no compiled engine."))
@max_turns_option
@seed_option
@page_option("html", N_("Also write a page with plots."))
@csv_out_takes_table
@csv_option(N_("Print CSV, with one line for each row."))
@json_option
@run_settings_options
@rule_options
def command(
    vary: tuple[Variation, ...],
    specs: tuple[PlayerSpec, ...],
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
    defaults: DefaultRules,
) -> None:
    at_most_one(json=as_json, csv=as_csv)
    varied = [variation.name for variation in vary]
    players = {spec.name: spec for spec in with_distinct_names(specs or [parse_player_spec("search")])}
    rows = [Row(game, settings, name) for game, settings in combinations(defaults, vary) for name in players]
    balance.compare(rows)
    if prices and not all(can_be_priced(row.game) for row in rows):
        raise click.UsageError(_("--prices needs a game with auctions, such as --game Urigel, and no Deal of its own."))
    pricings = [Pricing(row) for row in rows if prices]
    scheduled_rows = [row for pricing in pricings for row in pricing.rows()] or rows
    precision = StoppingRule(rows, len(scheduled_rows), until)

    plan = _make_plan(rows, scheduled_rows, players, budget, games or (MAX_GAMES if until else None), max_turns, seed)

    def play_check(plan: Plan, take: Callable[[GameReport], None]) -> None:
        settings = run_settings._replace(out=None, resume=False)
        play_run(plan, settings, take, status=lambda: _("checking the answer"), studies=True)

    def add_game(report: GameReport) -> None:
        scheduled_rows[report.table].add(report)
        precision.count_game()

    with open_page_output(html, [run_settings.out]) as write_page:
        play_run(
            plan, run_settings, add_game, precision.is_reached, precision.status, studies=True, open_ended=bool(until)
        )
        tables = dict(zip(scheduled_rows, plan.schedule.tables, strict=True))
        check_rows({row: plan.specs[tables[row].players[0]] for row in rows}, plan, play_check)
        remarks = [*precision.remarks(), *_warnings(rows, plan)]
        title = _("Games compared") if GAME in varied else captions.format_rules(require_game(defaults))
        sections = [balance.as_section(title, rows, varied, remarks)]
        sections += [pricing.as_section(pricing.undealt.label(varied)) for pricing in pricings]
        if write_page:
            write_page(render_report_page(_("Balance"), sections))
    if html == "-":
        return
    if as_json or as_csv:
        studies: Sequence[Row | Pricing] = pricings or rows
        print_rows([study.as_json() for study in studies], as_csv, BALANCE_COLUMNS)
        for remark in remarks:
            terminal.report(remark)
    else:
        terminal.write_out(as_text(sections))


def _make_plan(
    rows: Sequence[Row],
    scheduled_rows: Sequence[Row],
    players: Mapping[str, PlayerSpec],
    budget: Budget | None,
    games: int | None,
    max_turns: int,
    seed: int,
) -> Plan:
    """Makes a table for each of `scheduled_rows`, which are the report's `rows` and any that --prices adds."""
    roster: dict[PlayerSpec, int] = {}
    tables, baselines, dealt = [], {}, set()
    for index, row in enumerate(scheduled_rows):
        spec = players[row.player]
        if spec.kind == "search":
            spec = spec._replace(budget=spec.budget or budget or study_size(row.game).budget)
        number = roster.setdefault(spec, len(roster))
        tables.append(Table(Rules.of(row.game), (number,) * row.game.seats))
        if row not in rows:  # The fit of the prices needs independent games.
            dealt.add(index)
        elif _is_variant(row.game, rows[0].game):
            baselines[index] = Rules.of(rows[0].game)
    games = games or min(study_size(row.game).games for row in rows)
    schedule = Schedule(tables, games, seed, paired=True, apart=dealt)
    return Plan(list(roster), schedule, budget, max_turns, baselines=baselines)


def _is_variant(game: AnyGame, first: AnyGame) -> bool:
    """Returns whether a game has other rules than the first row's, but is close enough to be replayed under them."""
    ancestors = set(find_game(game.name).__mro__) & set(find_game(first.name).__mro__)
    is_related = any(hasattr(ancestor, "name") for ancestor in ancestors)
    return is_related and game.seats == first.seats and Rules.of(game) != Rules.of(first)


def _warnings(rows: Sequence[Row], plan: Plan) -> Iterator[str]:
    portable = dict.fromkeys(row.game.name for row in rows if not has_compiled_search(row.game))
    if (
        portable
        and any(has_compiled_search(row.game) for row in rows)
        and any(spec.kind in SEARCHING_KINDS for spec in plan.specs)
    ):
        yield _(
            "The compiled search cannot play {games}, so a difference may come from the "
            "player and not from the rule. With -p random, every row has the same player.",
            games=ListOf(list(portable)),
        )
