"""A game at the terminal, saved after every action."""

import sys
from collections.abc import Callable, Sequence

from kifu.cli.arena.players.built_in import warm_up
from kifu.cli.commands.play.game_file import GameFile
from kifu.cli.console import terminal
from kifu.cli.views.text import captions
from kifu.cli.views.text.board import draw_board
from kifu.cli.views.text.captions import seat_labels
from kifu.cli.views.text.findings import describe
from kifu.core.league.players import Player
from kifu.core.search.budget import Budget, Limits
from kifu.core.search.registry import searcher_for
from kifu.core.search.thinking import conclude
from kifu.core.seeds import seeded_roll
from kifu.core.wording import safe
from kifu.notation.read.parsing import parse_actions
from kifu.notation.referee.checked import Checked
from kifu.notation.referee.history import bare_answer
from kifu.notation.referee.walker import Walker
from kifu.notation.write.draft import Draft

_HELP = "Type an action, or several, or one of: hint, undo, moves, resign, quit.\n"


class Sitting:
    """`bots` has None for each seat that a person takes."""

    def __init__(self, draft: Draft, file: GameFile, bots: Sequence[Player | None], budget: Budget) -> None:
        self.draft, self.file, self.bots, self.budget = draft, file, bots, budget
        self.game, self.labels = draft.game, seat_labels(draft.game, draft.players)
        self.paint = terminal.Paint(sys.stdout)
        self._leaving = False
        self._drawn: object = None

    def run(self, seed: int, *, manual_dice: bool) -> None:
        draft, game = self.draft, self.game
        self._asked: Callable[[int], bool] = lambda index: (
            manual_dice if (turn := game.turn(draft.states[index])).dice else not self.bots[turn.seat or 0]
        )
        checked = self._save()
        terminal.show(_HELP * (manual_dice or not all(self.bots)))
        while not (checked.decided or self._leaving):
            state, count = draft.states[-1], len(draft.actions)
            turn = game.turn(state)
            if self._asked(count):
                self._ask(seed)
            else:
                bot = None if turn.dice else self.bots[turn.seat or 0]
                draft.play(bot.choose(state, draft.actions) if bot else seeded_roll(game, state, seed))
                terminal.show(f"{self.labels[turn.seat or 0]} {'plays' if bot else 'rolls'} {draft.actions[-1]}\n")
            checked = self._save()
        if checked.decided:
            terminal.show("\n" + draw_board(game, draft.states[-1], draft.players, self.paint, territory=True))
            terminal.show(captions.ending(game, checked) + "\n")

    def _save(self) -> Checked:
        self.file.save(self.draft.finished())
        return Checked(self.draft.record)

    def _ask(self, seed: int) -> None:
        draft, game = self.draft, self.game
        state, last = draft.states[-1], draft.actions[-1] if draft.actions else None
        turn, legal = game.turn(state), game.legal(state)
        if self._drawn is not state:
            self._drawn = state
            terminal.show("\n" + draw_board(game, state, draft.players, self.paint, focus=last, territory=True))
            terminal.show(f"Legal: {' '.join(map(str, legal))}\n" * (len(legal) <= 16 and not turn.dice))
        typed = terminal.ask(f"{captions.awaited(game, draft.players, turn)}> ", terminal.show)
        typed = "quit" if typed is None else typed
        match typed.lower():
            case "quit" | "exit":
                self._leaving = True
            case "hint" if not turn.dice:
                self._hint(seed, turn.seat or 0)
            case "undo":
                self._undo()
            case "moves":
                terminal.show(" ".join(map(str, legal if len(legal) < 400 else [*legal[:9], "...", legal[-1]])) + "\n")
            case "resign":
                draft.resign(turn.seat or 0)
            case "" if len(legal) == 1:
                draft.play(legal[0])
            case "" | "help" | "?" | "hint":
                terminal.show(_HELP)
            case _:
                self._play(bare_answer(game, state, typed))

    def _play(self, typed: str) -> None:
        """All of the typed actions, or none."""
        draft, record = self.draft, parse_actions(typed, self.game)
        walker = Walker(self.game, draft.players, record.source)
        played, count = walker.play(record.main, draft.states[-1]), len(draft.actions)
        for error in (each for each in walker.findings + record.findings if each.severity == "error"):
            terminal.show(describe(None, record.source, error, draft.players, self.paint))
            return
        for index, action in enumerate(played.actions):
            if not self._asked(len(draft.actions)):
                written = next(filter(None, played.moves[index:]))
                terminal.show(f"{safe(written.word)} is not yours to play, so nothing was played.\n")
                draft.take_back_to(count)
                return
            draft.play(action)
        draft.keep_notes(played, record.closing_comments)

    def _hint(self, seed: int, seat: int) -> None:
        warm_up(self.game)
        limits = Limits(self.budget)
        found = conclude(searcher_for(self.game).deepen(self.draft.states[-1], limits, seed), limits)
        terminal.show(f"Hint: {found.line[0]}, with a winning chance of {found.shares[seat]:.0%}\n")

    def _undo(self) -> None:
        index = next(filter(self._asked, range(len(self.draft.actions) - 1, -1, -1)), None)
        if index is None:
            terminal.show("There is nothing to take back.\n")
        else:
            terminal.show(f"Took back {' '.join(map(str, self.draft.actions[index:]))}\n")
            self.draft.take_back_to(index)
