"""The file of `--openings`: records, or Territorial positions."""

from kifu.cli.arena.plan import Opening
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.status import Trouble
from kifu.core.game import AnyGame, Illegal, after
from kifu.notation.referee.header import Defaults
from kifu.notation.referee.history import start_of
from kifu.notation.syntax.tags import SEATS


def read_openings(path: str, game: AnyGame) -> list[Opening]:
    inputs = Inputs((path,), Defaults(type(game), {**game.options, SEATS: str(game.seats)}))
    inputs.takes_positions = True
    found = [
        (checked.line, Opening(checked.header.values.get("FEN"), tuple(checked.played.actions)))
        for _, checked in inputs.games()
    ]
    if inputs.status or not found:
        raise Trouble(f"{path} {'cannot serve as openings' if inputs.status else 'holds no openings'}")
    for line, opening in found:
        try:
            state = after(game, start_of(game, opening.fen), opening.actions)
        except Illegal as refusal:
            raise Trouble(f"{path}:{line}: this opening does not fit the tournament's rules: {refusal}") from None
        if game.outcome(state):
            raise Trouble(f"{path}:{line}: this game is over, so it cannot be an opening")
    return [opening for _, opening in found]
