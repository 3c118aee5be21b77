"""What a word among the actions means, as the grammar and the game say."""

from functools import lru_cache

from kifu.core.actions import Action
from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.core.games.registry import make_game
from kifu.core.search.kernels.territorial.layout import PLIES
from kifu.core.search.kernels.territorial.playthrough import Meaning
from kifu.notation.read.parsing import parse_actions
from kifu.notation.referee.walker import in_step
from kifu.notation.syntax.grammar import is_action

_GAME = make_game(Territorial, {})  # no option changes how a word is read
_TURNS = [_GAME.turn(_GAME.start()._replace(ply=ply)) for ply in range(PLIES)]


@lru_cache(maxsize=1 << 14)
def meaning_of(word: bytes) -> Meaning | None:
    """None unless it is one action, one round number, or a round number that touches its action."""
    record = parse_actions(word.decode())
    line = record.main
    marks = [*line.marks, *(mark for move in line.moves for mark in move.marks)]
    if record.findings or record.closing or line.comments or len(line.moves) > 1 or (line.moves and line.marks):
        return None
    action = None
    for move in line.moves:
        action = _GAME.parse(move.word)
        if action is None or move.has_notes or not is_action(move.word):
            return None
    if not marks:
        return Meaning(action, None)
    plies = [ply for ply, turn in enumerate(_TURNS) if all(in_step(mark.text, turn) for mark in marks)]
    return Meaning(action, plies[0]) if len(plies) == 1 else None


def actions_of(text: str) -> list[Action]:
    """Of a game that the kernel has taken."""
    return [meaning.action for meaning in map(meaning_of, text.encode().split()) if meaning and meaning.action]
