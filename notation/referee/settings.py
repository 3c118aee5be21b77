"""Rules given outside a record, as `Option=value`."""

from kifu.core.game import AnyGame
from kifu.core.games.registry import DEFAULT_GAME, GAMES, OPTION_NAMES, make_game
from kifu.core.options import BadOption, whole_number
from kifu.core.wording import listed, quoted, suggestion
from kifu.notation.referee.header import Defaults
from kifu.notation.syntax.folding import plain
from kifu.notation.syntax.tags import SEATS

SETTING_NAMES = OPTION_NAMES | {SEATS.lower(): SEATS}


def read_setting(text: str) -> tuple[str, str]:
    """The option's proper name, and its value. Raises ValueError unless some game takes them."""
    written, equals, value = (part.strip() for part in plain(text).partition("="))
    name = SETTING_NAMES.get(written.lower())
    if not name:
        raise ValueError(f"there is no option {quoted(written)}; {suggestion(written, SETTING_NAMES.values())}")
    if not equals:
        raise ValueError(f"{name} needs a value, as in {name}=...")
    faults = []
    for kind in GAMES:
        try:
            if name == SEATS:
                return name, str(whole_number(value, kind.seat_counts))
            for option in kind.schema:
                if option.name == name:
                    return name, option.canonical(value)
        except ValueError as error:
            faults.append(error)
    raise BadOption(name, str(faults[-1 if name == SEATS else 0]))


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
            raise BadOption(name, f"not an option of {kind.name}, which has {listed(own)}")
    return make_game(kind, options, seats)
