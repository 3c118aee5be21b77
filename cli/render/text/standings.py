"""Formats standings as a text table with its notes, as a crosstable, and as rows for JSON and CSV."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from kifu.cli.render.text import captions
from kifu.cli.render.text.style import Styler, format_number, format_table
from kifu.core.events.knockout import round_name
from kifu.core.events.results import KnockoutRound, Rating, SeatEffect
from kifu.core.events.scoring import BUCHHOLZ_CUTS, DEFAULT_TIE_BREAKS, PointSystem, TieBreak
from kifu.core.events.standings import PlayerStanding, RoundHistory, Standings
from kifu.core.game import Json
from kifu.core.games.registry import Rules
from kifu.core.messages import N_, ListOf, _, ngettext, printable
from kifu.notation.syntax.results import int_if_whole
from kifu.notation.syntax.rounds import format_knockout_round

_MOST_RULES = 6  # that a note names
# Each tie-break's heading, and its line in the legend.
_TIE_BREAKS = {
    TieBreak.DIRECT_ENCOUNTER: (
        N_("Direct"),
        N_("Direct (direct encounter) is the place among the tied players, by their games against each other."),
    ),
    TieBreak.BUCHHOLZ: (N_("Buchholz"), N_("Buchholz is the sum of the opponents' points.")),
    TieBreak.BUCHHOLZ_CUT_1: (
        N_("Cut 1"),
        N_("Cut 1 (Buchholz Cut 1) is the sum of the opponents' points, without the lowest."),
    ),
    TieBreak.BUCHHOLZ_CUT_2: (
        N_("Cut 2"),
        N_("Cut 2 (Buchholz Cut 2) is the sum of the opponents' points, without the two lowest."),
    ),
    TieBreak.BUCHHOLZ_MEDIAN: (
        N_("Median"),
        N_("Median (Median Buchholz) is the sum of the opponents' points, without the lowest and the highest."),
    ),
    TieBreak.SONNEBORN_BERGER: (
        # Translators: S-B is short for Sonneborn-Berger.
        N_("S-B"),
        N_(
            "S-B (Sonneborn-Berger) adds up each opponent's points, multiplied by the points won against that opponent."
        ),
    ),
    TieBreak.WINS: (N_("Wins"), N_("Wins is the number of games won, and includes byes with full points.")),
    TieBreak.SCORE_DIFFERENCE: (
        N_("Score diff."),
        N_("Score diff. adds up the player's score minus the opponent's score in each game."),
    ),
}


class Layout(NamedTuple):
    """What a table shows besides the points and each player's record."""

    tie_breaks: Sequence[TieBreak] = ()
    has_ratings: bool = True
    by_rating: bool = False


def tie_break_name(tie_break: TieBreak) -> str:
    return _(_TIE_BREAKS[tie_break][0])


def as_rows(ranked: Sequence[PlayerStanding]) -> list[dict[str, Json]]:
    """Returns the rows for JSON and CSV. Other tie-breaks and the knockout add their keys at the end."""
    in_order = dict.fromkeys(entrant.rating.group for entrant in ranked if entrant.rating)
    groups = {group: number for number, group in enumerate(in_order, 1)}
    rows = [_row(entrant, groups) for entrant in ranked]
    if any(entrant.knockout for entrant in ranked):
        for row, entrant in zip(rows, ranked, strict=True):
            row["knockout"] = format_knockout_round(KnockoutRound(entrant.knockout.depth)) if entrant.knockout else None
    return rows


def _row(entrant: PlayerStanding, groups: Mapping[int, int]) -> dict[str, Json]:
    rating = entrant.rating
    return {
        "rank": entrant.rank,
        "player": entrant.name,
        "games": entrant.games,
        "points": int_if_whole(round(entrant.points, 6)),
        **{key: getattr(entrant, key) for key in ("wins", "draws", "losses", "unfinished", "byes", "forfeits")},
        "buchholz": int_if_whole(round(entrant.buchholz, 6)),
        "sonneborn_berger": int_if_whole(round(entrant.sonneborn_berger, 6)),
        "rating": rating and round(rating.value, 1) + 0,
        "low": rating and round(rating.low, 1) + 0,
        "high": rating and round(rating.high, 1) + 0,
        "group": rating and groups[rating.group],
        **{
            tie_break.name.lower(): int_if_whole(round(value, 6))
            for tie_break, value in entrant.tie_breaks.items()
            if tie_break not in DEFAULT_TIE_BREAKS
        },
    }


def as_table(ranked: Sequence[PlayerStanding], style: Styler, layout: Layout, notes: Sequence[str] = ()) -> str:
    heads, cells = columns(ranked, layout)
    lines = [*order_notes(ranked, layout), *notes]
    return format_table(heads, cells, style, left=[1]) + "".join(f"{printable(line)}\n" for line in lines)


def columns(ranked: Sequence[PlayerStanding], layout: Layout) -> tuple[list[str], list[list[Json]]]:
    """Returns the headings, and each player's cells."""
    table: list[tuple[str, Sequence[Json]]] = [
        ("#", [player.rank for player in ranked]),
        (_("Player"), [player.name for player in ranked]),
    ]
    if any(player.knockout for player in ranked):
        table.append((_("Knockout"), [_knockout_cell(player) for player in ranked]))
    counts = {"games": _("Games")} if layout.has_ratings else {}
    counts |= {"points": _("Points"), "wins": _("Won"), "draws": _("Shared"), "losses": _("Lost")}
    optional = {"unfinished": _("Unfinished"), "byes": _("Byes"), "forfeits": _("Forfeits")}
    counts |= {key: heading for key, heading in optional.items() if any(getattr(player, key) for player in ranked)}
    table += [(heading, [_cell(getattr(player, key)) for player in ranked]) for key, heading in counts.items()]
    for tie_break in layout.tie_breaks:
        if tie_break is not TieBreak.WINS or any(player.full_point_byes for player in ranked):
            table.append((tie_break_name(tie_break), [_tie_break_cell(player, tie_break) for player in ranked]))
    if layout.has_ratings:
        if _has_several_groups(ranked):
            table.append((_("Group"), [row["group"] for row in as_rows(ranked)]))
        table += zip((_("Rating"), _("95% interval")), zip(*map(_rating, ranked), strict=True), strict=False)
    return [heading for heading, _cells in table], [*map(list, zip(*(cells for _heading, cells in table), strict=True))]


def _knockout_cell(player: PlayerStanding) -> str:
    if not (place := player.knockout):
        return ""
    if place.is_settled and place.order < 0 and not place.depth:
        return _("Winner")
    return str(round_name(KnockoutRound(place.depth)))


def _tie_break_cell(player: PlayerStanding, tie_break: TieBreak) -> Json:
    if tie_break is TieBreak.DIRECT_ENCOUNTER:
        return _cell(player.tie_breaks[tie_break]) or ""
    return _cell(player.buchholz if tie_break is TieBreak.BUCHHOLZ else player.tie_breaks[tie_break])


def legend(standings: Standings) -> Iterator[str]:
    """Yields the lines that explain the points and the tie-breaks in use."""
    if standings.is_only_knockout:
        yield _("The knockout decides the order. Players who went out in the same round share a rank.")
        return
    players = standings.entrants.values()
    if any(player.knockout for player in players):
        yield _("The knockout decides the top places. Its games are not in the points, the record or the tie-breaks.")
    yield _points_legend(standings.point_system)
    has_byes = any(player.full_point_byes for player in players)
    # Without byes, the number of wins has no column of its own.
    names = {key: _("Won") if key is TieBreak.WINS and not has_byes else tie_break_name(key) for key in TieBreak}
    if tie_breaks := standings.tie_breaks:
        yield _("Ties are broken in this order: {names}.", names=ListOf([names[key] for key in tie_breaks]))
    else:
        yield _("Players with the same points share a rank.")
    yield from (_(_TIE_BREAKS[key][1]) for key in tie_breaks if key is not TieBreak.WINS or has_byes)
    if TieBreak.SCORE_DIFFERENCE in tie_breaks and standings.games_without_scores:
        yield ngettext(
            "{count:,} game has no scores, and adds nothing to the score difference.",
            "{count:,} games have no scores, and add nothing to the score difference.",
            standings.games_without_scores,
        )


def _points_legend(system: PointSystem) -> str:
    values = [format_number(value) for value in system.values]
    if not values:
        return _("A win gives 1 point. In a draw (Shared), the players share that point.")
    if system.by_place:
        return _("From the first place down, the points are {points}. Level players share them.", points=ListOf(values))
    win, draw, loss = values
    return _(
        "The points are {win} for a win, {draw} for a draw (Shared) and {loss} for a loss.",
        win=win,
        draw=draw,
        loss=loss,
    )


def order_notes(ranked: Sequence[PlayerStanding], layout: Layout) -> Iterator[str]:
    if layout.by_rating:
        yield _("The order is by rating, since some played far more games than others.")
        if any(len(entrant.met) < len(ranked) - 1 for entrant in ranked):
            yield _("Players who never met are compared only through their common opponents.")
    if layout.has_ratings and _has_several_groups(ranked):
        yield _("The groups never met, so ratings compare only within a group.")


def unplayed_notes(rounds: RoundHistory, *, is_swiss: bool) -> Iterator[str]:
    if is_swiss and rounds.has_gaps:
        yield _("In the tie-breaks, unplayed rounds count as FIDE counts them in a Swiss.")
    elif any(sheet.is_bye for sheet in rounds):
        yield _("This is not taken for one Swiss, so a bye adds nothing to a player's own tie-breaks.")


def round_robin_notes(standings: Standings) -> Iterator[str]:
    for player in standings.entrants.values():
        if player.has_left_early:
            text = N_("{name} left before playing half of the games, so those games give nobody any points.")
            yield _(text, name=player.name)
    points = [round(entrant.points, 4) for entrant in standings.entrants.values()]
    if standings.is_only_knockout or standings.by_rating or not standings.is_round_robin:
        return
    if standings.scoring.tie_breaks is not None:
        if any(tie_break in BUCHHOLZ_CUTS for tie_break in standings.scoring.tie_breaks):
            yield _("In a round robin, no form of Buchholz breaks a tie, so it is left out.")
    elif len(set(points)) < len(points):
        yield _("In a round robin, Buchholz breaks no tie: Sonneborn-Berger (S-B) does, and then the number of wins.")


def repeat_notes(repeats: int) -> Iterator[str]:
    if repeats:
        yield ngettext(
            "{count:,} game repeats an earlier game of the same players exactly. It scores, but is not rated.",
            "{count:,} games repeat an earlier game of the same players exactly. They score, but are not rated.",
            repeats,
        )


def seat_notes(standings: Standings) -> Iterator[str]:
    seat_counts = {len(effects) for effects in standings.seat_effects.values()}
    for rules, effects in list(standings.seat_effects.items())[:_MOST_RULES]:
        assert isinstance(rules, Rules)
        game = rules.game()
        shown = effects[:1] if len(effects) == 2 else effects  # of two seats, one has what the other lacks
        advantages = ", ".join(
            f"{label} {effect.value:+z.0f} ({_interval(effect)})"
            for label, effect in zip(captions.seat_labels(game), shown, strict=False)
        )
        if len(seat_counts) > 1:
            text = N_("Seat advantage in {rules} at tables of {seats}, in Elo: {advantages}.")
        else:
            text = N_("Seat advantage in {rules}, in Elo: {advantages}.")
        yield _(text, rules=captions.format_rules(game), seats=rules.seats, advantages=advantages)
    if len(standings.seat_effects) > _MOST_RULES:
        yield _("Seat advantages are fitted for {count:,} sets of rules in all.", count=len(standings.seat_effects))


def pooling_notes(rules: Mapping[Rules, int]) -> list[str]:
    """Returns a note if the results mix games or options. Tables of different sizes count as one game."""
    games: Counter[tuple[object, ...]] = Counter()
    fullest: dict[tuple[object, ...], Rules] = {}
    for rule_set in sorted(rules, key=lambda rule_set: rule_set.seats):
        games[rule_set.name, rule_set.options] += rules[rule_set]
        fullest[rule_set.name, rule_set.options] = rule_set
    if len(games) < 2:
        return []
    parts = [
        ngettext(
            "{count:,} game of {rules}",
            "{count:,} games of {rules}",
            count,
            rules=captions.format_rules(fullest[key].game()),
        )
        for key, count in games.most_common(_MOST_RULES)
    ]
    if len(games) > _MOST_RULES:
        return [_("These standings pool different games, including {games}.", games=ListOf(parts))]
    return [_("These standings pool different games: {games}.", games=ListOf(parts))]


def crosstable_cell(entrant: PlayerStanding, other: PlayerStanding) -> str:
    """Returns the crosstable cell of `entrant` against `other`."""
    if entrant is other:
        return "x"
    games = entrant.met[other.name]
    return f"{format_number(entrant.scored[other.name])}/{games}" if games else "."


def crosstable(ranked: Sequence[PlayerStanding], style: Styler) -> str:
    """Its lines are numbered, because a rank may be shared and a column must name one player."""
    rows = [
        [line, standing.name, *(crosstable_cell(standing, other) for other in ranked)]
        for line, standing in enumerate(ranked, 1)
    ]
    heads = [_("No."), _("Player"), *(str(line + 1) for line in range(len(ranked)))]
    return format_table(heads, rows, style, left=[1]) + "".join(f"{line}\n" for line in crosstable_legend())


def crosstable_legend() -> list[str]:
    """What the cells of `against` mean."""
    return [
        _("Each column is the opponent with that number. 1.5/2 means 1.5 points from 2 games against that opponent."),
        _("A dot means that the two have not played each other, and x marks the player's own column."),
    ]


def _cell(value: Json) -> Json:
    return format_number(round(value, 6) + 0) if isinstance(value, float) else value


def _has_several_groups(ranked: Sequence[PlayerStanding]) -> bool:
    return len({entrant.rating.group for entrant in ranked if entrant.rating}) > 1


def _rating(entrant: PlayerStanding) -> list[Json]:
    if not entrant.rating:
        return [None, None]
    return [f"{round(entrant.rating.value):+}", _interval(entrant.rating)]


def _interval(estimate: Rating | SeatEffect) -> str:
    return _("{low:+} to {high:+}", low=round(estimate.low), high=round(estimate.high))
