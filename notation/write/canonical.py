"""The canonical form of a valid record: spellings, numbers and bars, and tags filled in."""

from collections.abc import Iterable, Mapping
from itertools import groupby

from kifu.core.abilities import ImpliedSkips
from kifu.core.actions import SKIP, Action, Bid
from kifu.core.game import AnyGame
from kifu.notation.record import Line, Mark, Move, Record, Tag
from kifu.notation.syntax.normalization import normalize_text
from kifu.notation.syntax.results import format_scores
from kifu.notation.syntax.tags import SEATS, why_a_note
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.validate.header import player_tags, tagged_forfeit
from kifu.notation.validate.moves import Replay, round_number
from kifu.notation.write.formats import fit_one_line


def canonical(checked: ValidatedGame) -> Record:
    assert checked.game is not None, "only a valid record has a canonical form"
    record = Record()
    record.tags = [Tag(name, value) for name, value in _tags(checked, checked.game).items()]
    record.main = _line(checked.game, checked.played)
    record.closing = Mark(checked.result)
    record.closing_comments = checked.record.closing_comments
    if not fit_one_line(record.closing_comments):
        if moves := record.main.moves:
            moves[-1].comments = [*moves[-1].comments, *record.closing_comments]
        else:
            record.main.comments += record.closing_comments
        record.closing_comments = []
    return record


def record_of(game: AnyGame, actions: Iterable[Action], tags: Mapping[str, str]) -> Record:
    """A record of a game that was just played. It is neither checked nor canonical yet."""
    record = Record()
    rules = {"Game": game.name, **game.options}
    if game.seats != 2 and player_tags(game, game.seats)[-1] not in tags:
        rules[SEATS] = str(game.seats)
    record.tags = [Tag(name, value) for name, value in (*rules.items(), *tags.items())]
    record.main.moves = [Move(str(action)) for action in actions]
    record.is_known_whole = True
    return record


def _tags(checked: ValidatedGame, game: AnyGame) -> dict[str, str]:
    tags = {"Game": ""} | checked.header.values | {"Game": game.name}
    for option in game.schema:
        if option.name in tags and not why_a_note(option, tags[option.name]):
            tags[option.name] = option.canonical(normalize_text(tags[option.name]))
    tags |= game.options
    if SEATS in tags or (game.seats != 2 and player_tags(game, game.seats)[-1] not in tags):
        tags[SEATS] = str(game.seats)
    tags["Result"] = checked.result
    if checked.forfeits and len(checked.winners) == 1 and not checked.header.bye:
        # "+/-" is written 1-0, so tags have to say the rest.
        tags.setdefault("Termination", "forfeit")
        if tagged_forfeit(checked.header, game.seats) is None:
            tags["Forfeit"] = str(checked.forfeits[0] + 1)
    # A Score on a game in progress would turn wrong with the next move that someone adds.
    if checked.scores and (checked.winners or "Score" in tags):
        tags["Score"] = format_scores(checked.scores)
    return tags


def _line(game: AnyGame, played: Replay) -> Line:
    line, count = Line(comments=played.line.comments), len(played.actions)
    variations: dict[int, list[Replay]] = {}
    notes: dict[int, Move] = {}
    for written, indices in groupby(range(count), played.moves.__getitem__):
        if written and written.has_notes:
            # Shorthand became several actions: its variations replace the first, and its notes are about the bid.
            span = list(indices)
            variations[span[0]] = played.variations.get(written, [])
            notes[next((at for at in span if isinstance(played.actions[at], Bid)), span[-1])] = written
    for index, action in enumerate(played.actions):
        if action == SKIP and isinstance(game, ImpliedSkips) and index not in notes and index + 1 < count:
            continue
        move = Move(str(action), marks=_marks(game, played, index, line))
        if index in notes:
            move.glyphs, move.comments = notes[index].glyphs, notes[index].comments
        if index in variations:
            move.variations = [_line(game, other) for other in variations[index]]
        line.moves.append(move)
    return line


def _marks(game: AnyGame, played: Replay, index: int, line: Line) -> tuple[Mark, ...]:
    turn = game.turn(played.states[index])
    is_interrupted = not line.moves or line.moves[-1].variations
    if (turn.opens and not turn.mover) or (is_interrupted and not game.long_turns):
        return (Mark(round_number(turn)),)
    return (Mark("|"),) if game.long_turns and turn.opens and line.moves else ()
