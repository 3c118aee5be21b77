import random
import shlex
import time
from collections.abc import Mapping, Sequence

import click

from kifu.cli.arena.players.roster import Roster, prepare_table
from kifu.cli.arena.players.specs import BUILT_IN, HUMAN, Spec, with_distinct_names
from kifu.cli.arguments.flags import chooses_rules, encoding_option, require_game
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.arguments.players import players_option, takes_budget
from kifu.cli.arguments.usage import Examples
from kifu.cli.commands.play.game_file import GameFile
from kifu.cli.commands.play.sitting import Sitting
from kifu.cli.console import terminal
from kifu.cli.status import Trouble
from kifu.core.game import Illegal
from kifu.core.league.match import Forfeit
from kifu.core.search.budget import Budget
from kifu.core.seeds import derive
from kifu.core.wording import counted, safe
from kifu.notation.read.packing import PACKED_SUFFIXES
from kifu.notation.referee.checked import Checked
from kifu.notation.referee.header import Defaults, player_tags
from kifu.notation.syntax.tags import SEATS
from kifu.notation.write.canonical import record_of
from kifu.notation.write.draft import Draft


@click.command(
    "play",
    cls=Examples,
    epilog="""
        kifu play
        kifu play -p search -p Aiko=human --time 100ms lesson.kifu
        kifu play --game Urigel -p Aiko=human -p Ben=human -p Chie=human --dice manual club.kifu
        kifu play lesson.kifu           (goes on where it stopped)
    """,
)
@click.argument("file", required=False, type=click.Path(dir_okay=False))
@players_option("Takes the next seat; by default you, then search.", HUMAN)
@click.option("--dice", type=click.Choice(["auto", "manual"]), default="auto", help="With manual, type the real rolls.")
@takes_budget("500ms")
@click.option("--seed", type=int, metavar="N", help="Fixes the dice and the engine's choices.")
@encoding_option
@chooses_rules
def command(
    file: str | None,
    specs: tuple[Spec, ...],
    dice: str,
    budget: Budget | None,
    seed: int | None,
    encoding: str | None,
    defaults: Defaults,
) -> None:
    """Play a game at the terminal, with hint and undo.

    The game is saved to FILE after every action, and goes on from FILE if that exists. If FILE holds a position, the
    game starts there and is saved to a new file.
    """
    budget, manual = budget or Budget(0.5), dice == "manual"
    if file == "-" or (file and file.lower().endswith(PACKED_SUFFIXES)):
        raise click.UsageError("the game is saved after every action, so FILE must be a plain file")
    seed = random.getrandbits(60) if seed is None else seed
    with GameFile(file) as saved:
        checked = saved.read(Inputs((saved.path,), defaults, encoding))
        if checked is None or saved.is_position:
            checked = _new_game(specs, defaults, checked.header.values if checked else {}, manual=manual)
        draft = Draft(checked)
        seated = _seated(specs, draft.players)
        prepare_table(seated, draft.game)
        fen = checked.header.values.get("FEN")
        with Roster(budget) as roster:
            bots = [
                None if spec.kind == HUMAN else roster.player(spec, draft.game, derive(seed, seat), fen)
                for seat, spec in enumerate(seated)
            ]
            try:
                Sitting(draft, saved, bots, budget).run(seed, manual_dice=manual)
            except (Forfeit, Illegal) as fault:
                raise Trouble(f"the bot failed: {fault}. The game so far is in {saved.path}") from None
            except KeyboardInterrupt:
                _say_saved(saved.path)
                raise
    _say_saved(saved.path, is_over=Checked(draft.record).decided)


def _say_saved(path: str, *, is_over: bool = False) -> None:
    next_step = "To learn from it: kifu annotate" if is_over else "To go on: kifu play"
    terminal.tell(safe(f"\nThe game is in {path}. {next_step} {shlex.quote(path)}\n"))


def _new_game(specs: Sequence[Spec], defaults: Defaults, start: Mapping[str, str], *, manual: bool) -> Checked:
    if len(specs) > 2 and SEATS not in defaults.options:
        defaults = defaults._replace(options={**defaults.options, SEATS: str(len(specs))})
    game = require_game(defaults)
    others = HUMAN if manual else "search"
    table = [*specs] or [Spec(HUMAN, HUMAN)]
    table = with_distinct_names(table + [Spec(others, others)] * (game.seats - len(table)))
    names = dict(zip(player_tags(game, game.seats), (spec.name for spec in table), strict=False))
    return Checked(record_of(game, [], {"Date": time.strftime("%Y.%m.%d"), **names, **start}))


def _seated(specs: Sequence[Spec], names: Sequence[str | None]) -> list[Spec]:
    """A seat that no -p fills goes by its name in the record. That can be a built-in player, never a program."""
    if len(specs) > len(names):
        raise click.UsageError(f"this game has {counted(len(names), 'seat')}, not {len(specs)}")
    kinds = [(name or "").split(":")[0].rstrip("-23456") for name in names[len(specs) :]]
    return with_distinct_names([*specs, *(Spec(kind, kind if kind in BUILT_IN else HUMAN) for kind in kinds)])
