"""Builds the bracket of a knockout from an event's games."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from kifu.cli.errors import CommandError
from kifu.cli.events.games import EventGame
from kifu.core.events.knockout import Bracket, BracketError, KnockoutGame
from kifu.notation.split.spreadsheet import parse_whole_number
from kifu.notation.syntax.tags import QUALIFIERS, SEED_TAGS


def read_bracket(games: Sequence[EventGame]) -> Bracket | None:
    """Returns the bracket, if any game is of a knockout. Raises CommandError if the games do not fit together."""
    knockout_games = [_knockout_game(game) for game in games if game.knockout]
    with reporting_bracket_errors():
        return Bracket(knockout_games) if knockout_games else None


@contextmanager
def reporting_bracket_errors() -> Iterator[None]:
    try:
        yield
    except BracketError as error:
        raise CommandError(f"{error.place}: {error.message}") from None


def _knockout_game(game: EventGame) -> KnockoutGame:
    assert game.knockout
    players = game.result.players
    return KnockoutGame(
        game.place,
        game.knockout,
        game.result,
        board=parse_whole_number(game.board),
        seeds=[parse_whole_number(game.tags.get(tag, "")) for tag in SEED_TAGS[: len(players)]],
        awaits_result=game.awaits_result,
        advances=[name for seat in game.advances if (name := players[seat])],
        qualifiers=parse_whole_number(game.tags.get(QUALIFIERS, "")) or 1,
    )
