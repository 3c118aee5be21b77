"""Whether a record is one that is wanted, or one that was seen before."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

from kifu.core.abilities import Symmetric, Symmetry
from kifu.core.game import AnyGame
from kifu.core.games.registry import BUILT_IN_GAMES, UnknownGame, all_games, find_game, make_game
from kifu.core.wording import quoted
from kifu.notation.read.parsing import parse_actions
from kifu.notation.record import Record
from kifu.notation.referee.checked import Checked
from kifu.notation.referee.people import is_by_bots, spelling
from kifu.notation.referee.walker import Walker
from kifu.notation.syntax.grammar import is_action
from kifu.notation.syntax.positions import read_fen
from kifu.notation.syntax.results import read_claim, shares_in
from kifu.notation.syntax.tags import SEATS

# Whether the name that is wanted means the one that is written, which may be a bot's.
NameTest = Callable[[str, str, bool], bool]
_PLAYER_TAG = re.compile("white|black|player[1-9]")


class Criteria(NamedTuple):
    players: Sequence[str]
    tags: Sequence[tuple[str, str]]
    results: Sequence[str]
    opening: Record | None

    @property
    def names(self) -> list[str]:
        """Everybody who is asked for."""
        in_tags = [value for name, value in self.tags if _PLAYER_TAG.fullmatch(_plain(name))]
        return [spelling(name) for name in (*self.players, *in_tags)]

    def match(self, checked: Checked, means: NameTest) -> bool:
        def is_named(wanted: str, written: str) -> bool:
            return means(spelling(wanted), spelling(written), is_by_bots(checked))

        return (
            all(any(is_named(wanted, name) for name in checked.header.players if name) for wanted in self.players)
            and all(_has_tag(checked, name, value, is_named) for name, value in self.tags)
            and (not self.results or checked.result in self.results)
            and (not self.opening or _opens_with(checked, self.opening))
        )


def read_tag(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise ValueError(f"{quoted(text)} is not a tag and its value; write Name=value")
    return name.strip(), value


def read_wanted_result(text: str) -> str:
    seats = max(2, len(list(filter(None, shares_in(text)))))
    return read_claim(text, seats).spelt(seats)


def read_opening(text: str) -> Record | None:
    record = parse_actions(text)
    for finding in record.findings:
        raise ValueError(finding.message)
    for word in (move.word for move in record.main.moves if not is_action(move.word)):
        if not any(make_game(kind, {}, kind.seat_counts[0]).parse(word) for kind in all_games()):
            raise ValueError(f"{quoted(word)} is not an action")
    return record if record.main.moves else None


def identity(checked: Checked) -> bytes | None:
    """Equal for games with the same rules and moves, under the game's symmetries. None if no move is known."""
    game, actions, tags = checked.game, checked.played.actions, checked.header.tags
    if game is None or not actions:
        return None
    cells = read_fen(tags["FEN"].value).cells if "FEN" in tags else ""
    images = (
        (symmetry.cells(cells) if cells else "") + " ".join([str(symmetry.action(action)) for action in actions])
        for symmetry in _symmetries(game)
    )
    description = game.name, game.seats, sorted(game.options.items()), min(images)
    return hashlib.blake2b(repr(description).encode(), digest_size=16).digest()


def _symmetries(game: AnyGame) -> Sequence[Symmetry]:
    """A variant's rule may well break those that it inherits."""
    if isinstance(game, Symmetric) and type(game) in BUILT_IN_GAMES:
        return game.symmetries()
    return [Symmetry(lambda action: action)]


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


def _has_tag(checked: Checked, name: str, value: str, is_named: Callable[[str, str], bool]) -> bool:
    """The game, its options and the result match by meaning, so also where the record leaves them out."""
    header, game, key = checked.header, checked.game, _plain(name)
    if key in ("game", "variant") and header.kind:
        try:
            return find_game(value) is header.kind
        except UnknownGame:
            return False
    tags = {_plain(tag.name): tag.value for tag in checked.record.tags}
    if game:
        for option in game.schema:
            if option.name.lower() == key:
                return option.agree(value, tags.get(key) or game.options.get(option.name, option.default))
        tags |= {SEATS.lower(): str(game.seats)} | ({"result": checked.result} if checked.valid else {})
    tags |= {_plain(known): tag.value for known, tag in header.tags.items() if _plain(known) not in tags}
    if key not in tags:
        return False
    return is_named(value, tags[key]) if _PLAYER_TAG.fullmatch(key) else _plain(tags[key]) == _plain(value)


def _opens_with(checked: Checked, opening: Record) -> bool:
    """The opening is played from the record's own start, which gives shorthand and unwritten skips their meaning."""
    if checked.game is None:
        return False
    wanted = Walker(checked.game, [], opening.source).play(opening.main, checked.header.start)
    return wanted.complete and checked.played.actions[: len(wanted.actions)] == wanted.actions
