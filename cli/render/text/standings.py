"""Formats standings as a text table with its notes, as a crosstable, and as rows for JSON and CSV."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from kifu.cli.render.text import captions
from kifu.cli.render.text.style import Styler, format_number, format_table
from kifu.core.events.results import Rating, SeatEffect
from kifu.core.events.standings import PlayerStanding, RoundHistory, Standings
from kifu.core.game import Json
from kifu.core.games.registry import Rules
from kifu.core.messages import N_, ListOf, _, ngettext, printable
from kifu.notation.syntax.results import int_if_whole

_MOST_RULES = 6  # that a note names


def as_rows(ranked: Sequence[PlayerStanding]) -> list[dict[str, Json]]:
    in_order = dict.fromkeys(entrant.rating.group for entrant in ranked if entrant.rating)
    groups = {group: number for number, group in enumerate(in_order, 1)}
    return [_row(entrant, groups) for entrant in ranked]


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
    }


def as_table(
    ranked: Sequence[PlayerStanding],
    style: Styler,
    *,
    by_rating: bool,
    tie_breaks: bool = True,
    notes: Sequence[str] = (),
) -> str:
    heads, cells = columns(ranked, tie_breaks=tie_breaks)
    lines = [*order_notes(ranked, by_rating=by_rating), *notes]
    return format_table(heads, cells, style, left=[1]) + "".join(f"{printable(line)}\n" for line in lines)


def columns(ranked: Sequence[PlayerStanding], *, tie_breaks: bool = True) -> tuple[list[str], list[list[Json]]]:
    """The headings, and each player's cells."""
    rows = as_rows(ranked)
    heads = {"rank": "#", "player": _("Player"), "games": _("Games"), "points": _("Points")}
    heads |= {"wins": _("Won"), "draws": _("Shared"), "losses": _("Lost")}
    optional = {"unfinished": _("Unfinished"), "byes": _("Byes"), "forfeits": _("Forfeits")}
    heads |= {key: heading for key, heading in optional.items() if any(row[key] for row in rows)}
    if tie_breaks:
        # Translators: S-B is short for Sonneborn-Berger.
        heads |= {"buchholz": _("Buchholz"), "sonneborn_berger": _("S-B")}
    if _has_several_groups(ranked):
        heads["group"] = _("Group")
    cells = [
        [*(_cell(row[key]) for key in heads), *_rating(standing)] for row, standing in zip(rows, ranked, strict=True)
    ]
    return [*heads.values(), _("Rating"), _("95% interval")], cells


def order_notes(ranked: Sequence[PlayerStanding], *, by_rating: bool) -> Iterator[str]:
    if by_rating:
        yield _("The order is by rating, since some played far more games than others.")
        if any(len(entrant.met) < len(ranked) - 1 for entrant in ranked):
            yield _("Players who never met are compared only through their common opponents.")
    if _has_several_groups(ranked):
        yield _("The groups never met, so ratings compare only within a group.")


def unplayed_notes(rounds: RoundHistory, *, is_swiss: bool) -> Iterator[str]:
    if is_swiss and rounds.has_gaps:
        yield _("In the tie-breaks, unplayed rounds count as FIDE counts them in a Swiss.")
    elif any(sheet.is_bye for sheet in rounds):
        yield _("This is not taken for one Swiss, so a bye adds nothing to a player's own tie-breaks.")


def round_robin_notes(standings: Standings) -> Iterator[str]:
    points = [round(entrant.points, 4) for entrant in standings.entrants.values()]
    if standings.is_round_robin and not standings.by_rating and len(set(points)) < len(points):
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
            for label, effect in zip(captions.seat_labels(game, []), shown, strict=False)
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
    return format_number(value) if isinstance(value, float) else value


def _has_several_groups(ranked: Sequence[PlayerStanding]) -> bool:
    return len({entrant.rating.group for entrant in ranked if entrant.rating}) > 1


def _rating(entrant: PlayerStanding) -> list[Json]:
    if not entrant.rating:
        return [None, None]
    return [f"{round(entrant.rating.value):+}", _interval(entrant.rating)]


def _interval(estimate: Rating | SeatEffect) -> str:
    return _("{low:+} to {high:+}", low=round(estimate.low), high=round(estimate.high))
