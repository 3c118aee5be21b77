"""The file of `--openings`: records, or Territorial positions."""

from kifu.cli.events.plan import Opening
from kifu.cli.inputs import Inputs, numbered
from kifu.cli.scoring import holds_positions
from kifu.cli.status import Trouble
from kifu.core.game import AnyGame, Illegal, after
from kifu.notation.decoding import Decoder
from kifu.notation.header import SEATS, Defaults
from kifu.notation.positions import read_positions, write_fen
from kifu.notation.reading import split_text
from kifu.notation.words import start_of


def read_openings(path: str, game: AnyGame) -> list[Opening]:
    inputs = Inputs((path,), Defaults(type(game), {**game.options, SEATS: str(game.seats)}))
    positions, texts = holds_positions(Decoder().decode(inputs.chunks(path)))
    found: list[tuple[int, Opening]] = []
    if positions:
        for source, layout, finding in read_positions(texts):
            inputs.report(path, source, [finding] if finding else [], [])
            if layout:
                found.append((source.line, Opening(write_fen(layout))))
    else:
        for entry in numbered(path, split_text(texts)):
            if entry.piece.is_game and (checked := inputs.check(entry)).valid:
                found.append((checked.line, Opening(checked.header.values.get("FEN"), tuple(checked.played.actions))))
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
