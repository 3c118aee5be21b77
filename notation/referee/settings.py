"""Rules given outside a record, as `Option=value`."""

from collections.abc import Sequence

from kifu.core.game import MOST_SEATS, AnyGame
from kifu.core.games.registry import DEFAULT_GAME, all_games, games_at_hand, make_game
from kifu.core.options import BadOption, number, whole_number
from kifu.core.wording import listed, quoted, suggestion
from kifu.notation.referee.header import Defaults
from kifu.notation.syntax.folding import plain
from kifu.notation.syntax.tags import SEATS


def setting_names(games: Sequence[type[AnyGame]]) -> list[str]:
    return [*dict.fromkeys(option.name for kind in games for option in kind.schema), SEATS]


def read_setting(text: str) -> tuple[str, str]:
    """The option's proper name, and its value. Raises ValueError unless some game takes them."""
    try:
        return _read_setting(text, games_at_hand())
    except ValueError:
        return _read_setting(text, all_games())


def _read_setting(text: str, games: Sequence[type[AnyGame]]) -> tuple[str, str]:
    written, equals, value = (part.strip() for part in plain(text).partition("="))
    name = next((name for name in setting_names(games) if name.lower() == written.lower()), None)
    if not name:
        raise ValueError(f"there is no option {quoted(written)}; {suggestion(written, setting_names(games))}")
    if not equals:
        raise ValueError(f"{name} needs a value, as in {name}=...")
    if name == SEATS:
        options = [number(SEATS, 2, 2, MOST_SEATS)]
    else:
        options = [option for kind in games for option in kind.schema if option.name == name]
    faults = []
    for option in options:
        try:
            return name, option.canonical(value)
        except ValueError as error:
            faults.append(error)
    raise BadOption(name, str(faults[0]))


def game_from(defaults: Defaults) -> AnyGame:
    """The game that these settings describe in full. Raises BadOption."""
    kind, options = defaults.game or DEFAULT_GAME, dict(defaults.options)
    try:
        seats = whole_number(options.pop(SEATS, str(kind.seat_counts[0])), kind.seat_counts)
    except ValueError as error:
        raise BadOption(SEATS, f"{error}, which is what {kind.name} takes") from None
    own = [option.name for option in kind.schema]
    for name in options:
        if name not in own:
            raise BadOption(name, f"not an option of {kind.name}, which has {listed(own) or 'none'}")
    return make_game(kind, options, seats)
