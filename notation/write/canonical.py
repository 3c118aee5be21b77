"""Builds the canonical form of a valid record: standard spellings, round numbers and bars, and complete tags."""

from collections.abc import Iterable, Mapping
from itertools import groupby

from kifu.core.abilities import ImpliedSkips
from kifu.core.actions import SKIP, Action, Bid
from kifu.core.game import AnyGame, Turn
from kifu.notation.record import Line, Mark, Move, Record, Tag
from kifu.notation.syntax.normalization import normalize_text
from kifu.notation.syntax.results import format_scores
from kifu.notation.syntax.tags import SEATS, reason_to_ignore_option
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.validate.header import player_tags, tagged_forfeit
from kifu.notation.validate.moves import Replay, round_number
from kifu.notation.write.formats import fit_one_line


def canonical(validated: ValidatedGame) -> Record:
    """Returns the canonical form of a valid record. All of its annotations are kept."""
    game = validated.game
    assert game is not None, "only a valid record has a canonical form"
    tags = tuple(Tag(name, value) for name, value in _tags(validated, game).items())
    main, comments = _line(game, validated.replay), validated.record.closing_comments
    if not fit_one_line(comments):
        main, comments = main.with_final_comments(*comments), ()
    return Record(tags=tags, main=main, closing=Mark(validated.result), closing_comments=comments)


def record_of(game: AnyGame, actions: Iterable[Action], tags: Mapping[str, str]) -> Record:
    """Returns a record of these actions. It is neither validated nor canonical yet."""
    rules = {"Game": game.name, **game.options}
    if game.seats != 2 and player_tags(game, game.seats)[-1] not in tags:
        rules[SEATS] = str(game.seats)
    all_tags = tuple(Tag(name, value) for name, value in (*rules.items(), *tags.items()))
    return Record(tags=all_tags, main=line_of(actions), is_known_whole=True)


def line_of(actions: Iterable[Action]) -> Line:
    return Line(tuple([Move(str(action)) for action in actions]))


def _tags(validated: ValidatedGame, game: AnyGame) -> dict[str, str]:
    tags = {"Game": ""} | validated.header.values | {"Game": game.name}
    for option in game.schema:
        if option.name in tags and not reason_to_ignore_option(option, tags[option.name]):
            tags[option.name] = option.canonical(normalize_text(tags[option.name]))
    tags |= game.options
    if SEATS in tags or (game.seats != 2 and player_tags(game, game.seats)[-1] not in tags):
        tags[SEATS] = str(game.seats)
    tags["Result"] = validated.result
    if validated.forfeits and len(validated.winners) == 1 and not validated.header.bye:
        # "+/-" is written 1-0, so tags have to say that it was a forfeit.
        tags.setdefault("Termination", "forfeit")
        if tagged_forfeit(validated.header, game.seats) is None:
            tags["Forfeit"] = str(validated.forfeits[0] + 1)
    # A Score on a game in progress would turn wrong with the next move that someone adds.
    if validated.scores and (validated.winners or "Score" in tags):
        tags["Score"] = format_scores(validated.scores)
    return tags


def _line(game: AnyGame, replay: Replay) -> Line:
    count = len(replay.actions)
    variations: dict[int, tuple[Line, ...]] = {}
    annotated: dict[int, Move] = {}
    for written, indices in groupby(range(count), replay.moves.__getitem__):
        if written and written.has_notes:
            # Shorthand stands for several actions. Its variations replace the first, and its comments go to the bid.
            span = list(indices)
            variations[span[0]] = tuple(_line(game, variation) for variation in replay.variations.get(written, ()))
            annotated[next((at for at in span if isinstance(replay.actions[at], Bid)), span[-1])] = written
    moves: list[Move] = []
    for index, action in enumerate(replay.actions):
        if action == SKIP and isinstance(game, ImpliedSkips) and index not in annotated and index + 1 < count:
            continue
        marks = _marks(game, game.turn(replay.states[index]), moves[-1] if moves else None)
        glyphs, comments = (annotated[index].glyphs, annotated[index].comments) if index in annotated else ((), ())
        moves.append(Move(str(action), 0, marks, glyphs, comments, variations.get(index, ())))
    return Line(tuple(moves), replay.line.comments)


def _marks(game: AnyGame, turn: Turn, previous: Move | None) -> tuple[Mark, ...]:
    """Returns the round number or the bar that stands before a move, if any does."""
    is_interrupted = not previous or previous.variations
    if (turn.opens and not turn.mover) or (is_interrupted and not game.long_turns):
        return (Mark(round_number(turn)),)
    return (Mark("|"),) if game.long_turns and turn.opens and previous else ()
