"""`kifu puzzles`: writes endings in which exactly one move wins, from given games or from self-play."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import PurePath

import click

from kifu.cli import terminal
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.arguments.options import input_options, require_game, seed_option
from kifu.cli.arguments.outputs import AS_RECORDS, out_option
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.matches.engine_loader import load_engine
from kifu.cli.progress import progress
from kifu.core.engine.puzzles import find_puzzles, has_puzzles, self_play_puzzles
from kifu.core.game import AnyGame
from kifu.core.messages import N_, _, printable
from kifu.notation.record import Record
from kifu.notation.write.formats import RecordJoiner, write_record
from kifu.notation.write.puzzles import puzzle_record

_SELF_PLAY_COUNT = 10


@click.command(
    "puzzles",
    cls=KifuCommand,
    help=N_(
        "Find endings in which exactly one move wins.\n\n"
        "They come from the games in FILES (- is standard input), or without FILES from games that the engine plays "
        "against itself. The solver proves that no other move wins. Each record stops at its puzzle, and its Solution "
        "tag holds the winning move and best play after it. Games with dice have no puzzles."
    ),
    epilog="""
        kifu puzzles my-games/ --out my-puzzles.kifu
        kifu puzzles --count 20 --seed 7 --out puzzles.kifu
        kifu puzzles --game CheGo --count 3
    """,
)
@click.option(
    "--count",
    "-n",
    type=click.IntRange(1, 1_000_000),
    metavar="N",
    help=N_("Stop after N puzzles. The default is all that the games hold, or 10 from self-play."),
)
@seed_option
@out_option(**AS_RECORDS)
@input_options
def command(inputs: Inputs, count: int | None, seed: int, form: str | None = None) -> None:
    joiner, found, games = RecordJoiner(form), 0, 0
    wanted = count if inputs.files else count or _SELF_PLAY_COUNT
    with progress(_("puzzles"), wanted) as update:

        def count_game() -> None:
            nonlocal games
            games += 1
            update(description=_("Games searched: {count}", count=games))

        records = _from_games(inputs, count_game) if inputs.files else _from_self_play(inputs, seed, count_game)
        for record in islice(records, wanted):
            terminal.write_data(joiner.next(write_record(record, joiner.output_format(record))))
            found += 1
            update(advance=1)
    terminal.write_err(_("Games searched: {games}. Puzzles found: {puzzles}.", games=games, puzzles=found) + "\n")
    if inputs.files and games and not found:
        inputs.report_note(_("Only a close ending makes a puzzle. Without FILES, the engine plays games of its own."))
    elif not inputs.files and wanted and found < wanted:
        inputs.report_note(_("The search was given up, because these rules seldom lead to a new puzzle."))


def _from_games(inputs: Inputs, count_game: Callable[[], None]) -> Iterator[Record]:
    seen = set()
    for entry, validated in inputs.games():
        game, replay = validated.game, validated.replay
        if not (game and validated.valid):
            continue
        if not has_puzzles(game):
            inputs.note_once([(game.name, _("note: {message}", message=_no_puzzles_message(game)))])
            continue
        load_engine(game)
        count_game()
        source = printable(f"{PurePath(entry.file).name}:{validated.line}")
        for puzzle in find_puzzles(game, replay.states, replay.actions):
            if (key := (game.name, *game.options.items(), puzzle.state)) not in seen:
                seen.add(key)
                yield puzzle_record(game, puzzle, source, validated.header.values.get("FEN"))


def _from_self_play(inputs: Inputs, seed: int, count_game: Callable[[], None]) -> Iterator[Record]:
    game = require_game(inputs.defaults)
    if not has_puzzles(game):
        raise click.UsageError(_no_puzzles_message(game))
    load_engine(game)
    for puzzle in self_play_puzzles(game, seed):
        count_game()
        if puzzle:
            yield puzzle_record(game, puzzle, "self-play")


def _no_puzzles_message(game: AnyGame) -> str:
    return _("{game} has no puzzles. A win can be proved only with two players and no dice.", game=game.name)
