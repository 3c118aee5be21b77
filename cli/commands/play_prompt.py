"""Which actions are meant by someone who names just a piece.
A game at the terminal, saved after every action.
"""

import sys
from collections.abc import Sequence

from kifu.cli import terminal
from kifu.cli.render.text import captions
from kifu.cli.render.text.board import draw_board
from kifu.cli.render.text.captions import format_chance, seat_labels
from kifu.cli.render.text.findings import format_finding
from kifu.cli.render.text.style import Styler
from kifu.cli.session.game_file import GameFile
from kifu.cli.session.seating import Opponents
from kifu.core.abilities import Dice
from kifu.core.actions import Action, PlacePiece, Step, normalize_word
from kifu.core.engine.registry import searcher_for
from kifu.core.engine.searcher import NO_NOISE, Budget, Limits, run_search
from kifu.core.engine.win_probability import Scale, convert_to_scale
from kifu.core.game import AnyGame
from kifu.core.games.chess_set.base import PIECE_NAMES
from kifu.core.messages import printable
from kifu.core.seeds import seeded_roll
from kifu.notation.parse.text import parse_actions
from kifu.notation.syntax.normalization import normalize_text
from kifu.notation.syntax.results import format_scores
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.validate.moves import expand_short_answer, replay_line
from kifu.notation.write.canonical import canonical
from kifu.notation.write.editor import GameEditor

_LETTERS = {name: letter for letter, name in PIECE_NAMES.items()}


def actions_of(game: AnyGame, legal: Sequence[Action], name: str) -> list[Action] | None:
    """A piece in hand goes by its kind, and one on the board by its square. None if `name` is neither."""
    name = normalize_word(name).removesuffix("@")
    placements = [action for action in legal if isinstance(action, PlacePiece)]
    if placements and name:
        # The game knows every spelling of a piece, but only as part of an action.
        sample = game.parse(normalize_text(f"{_LETTERS.get(name, name)}@a1"))
        if isinstance(sample, PlacePiece):
            return [action for action in placements if action.piece == sample.piece]
    return [action for action in legal if isinstance(action, Step) and str(action.origin) == name] or None


_HELP = """Type an action, or several, or one of: hint, undo, moves, resign, quit.
Name a piece to see where it may go.
"""


class GamePrompt:
    def __init__(
        self, draft: GameEditor, file: GameFile, bots: Opponents, budget: Budget, scale: Scale, *, manual_dice: bool
    ) -> None:
        self.draft, self.file, self.bots, self.budget, self.scale = draft, file, bots, budget, scale
        self.game, self.labels, self.manual_dice = draft.game, seat_labels(draft.game, draft.players), manual_dice
        self.paint = Styler(sys.stdout)
        self._leaving = False
        self._drawn: object = None

    def run(self, seed: int) -> None:
        draft, game = self.draft, self.game
        checked = self._save()
        if self.manual_dice or not all(map(self.bots.have, range(game.seats))):
            terminal.write_out(_HELP)
        while not (checked.decided or self._leaving):
            state = draft.states[-1]
            turn = game.turn(state)
            seat = turn.seat or 0
            if self._asked(len(draft.actions)):
                self._ask()
            else:
                action = (
                    seeded_roll(game, state, seed, draft.states[:-1])
                    if turn.dice
                    else self.bots.choose(seat, state, draft.actions)
                )
                draft.play(action)
                terminal.write_out(f"{self.labels[seat]} {'rolls' if turn.dice else 'plays'} {action}\n")
            checked = self._save()
        if checked.decided:
            terminal.write_out("\n" + draw_board(game, draft.states[-1], draft.players, self.paint, territory=True))
            terminal.write_out(captions.format_record_verdict(game, checked) + "\n")

    def _save(self) -> ValidatedGame:
        validated = self.draft.validated()
        self.file.save(canonical(validated))
        return validated

    def _asked(self, index: int) -> bool:
        """Whether a person types the action with this index."""
        turn = self.game.turn(self.draft.states[index])
        return self.manual_dice if turn.dice else not self.bots.have(turn.seat or 0)

    def _ask(self) -> None:
        draft, game = self.draft, self.game
        state, last = draft.states[-1], draft.actions[-1] if draft.actions else None
        turn, legal = game.turn(state), game.legal(state)
        if self._drawn is not state:
            self._drawn = state
            terminal.write_out("\n" + draw_board(game, state, draft.players, self.paint, focus=last, territory=True))
            self._show_score()
            if len(legal) <= 16 and not turn.dice:
                terminal.write_out(f"Legal: {' '.join(map(str, legal))}\n")
        self.bots.get_ready()
        typed = terminal.ask(f"{captions.format_turn(game, draft.players, turn)}> ", terminal.write_out)
        typed = "quit" if typed is None else typed
        match typed.lower():
            case "quit" | "exit":
                self._leaving = True
            case "hint" if not turn.dice:
                self._hint(turn.seat or 0)
            case "undo":
                self._undo()
            case "moves":
                terminal.write_out(
                    " ".join(map(str, legal if len(legal) < 400 else [*legal[:9], "...", legal[-1]])) + "\n"
                )
            case "resign":
                draft.resign(turn.seat or 0)
            case "" if len(legal) == 1:
                draft.play(legal[0])
            case "" | "help" | "?" | "hint":
                terminal.write_out(_HELP)
            case text if text.startswith("moves "):
                self._show_offers(actions_of(game, legal, text.split(maxsplit=1)[1]) or [])
            case text:
                offers = actions_of(game, legal, text)
                if offers is None:
                    self._play(expand_short_answer(game, state, typed))
                else:
                    self._show_offers(offers)

    def _show_score(self) -> None:
        if not (scores := self.game.scores(self.draft.states[-1])):
            return
        text, (highest, second, *_) = f"Score: {format_scores(scores)}", sorted(scores, reverse=True)
        if highest > second and not isinstance(self.game, Dice):  # a race is not led by whoever got one home first
            text += f"; {self.labels[scores.index(highest)]} leads by {highest - second:g}"
        terminal.write_out(text + "\n")

    def _show_offers(self, offers: list[Action]) -> None:
        if not offers:
            terminal.write_out("No such piece can go anywhere now.\n")
            return
        terminal.write_out(draw_board(self.game, self.draft.states[-1], self.draft.players, self.paint, offers=offers))
        terminal.write_out(f"Legal: {' '.join(map(str, offers))}\n")

    def _play(self, typed: str) -> None:
        """All of the typed actions, or none."""
        draft, record = self.draft, parse_actions(typed, self.game)
        played, findings = replay_line(self.game, record.main, draft.states[-1], record.source, draft.players)
        count = len(draft.actions)
        for error in (each for each in findings + record.findings if each.severity == "error"):
            terminal.write_out(format_finding(None, record.source, error, draft.players, self.paint))
            return
        for index, action in enumerate(played.actions):
            if not self._asked(len(draft.actions)):
                written = next(filter(None, played.moves[index:]))
                terminal.write_out(f"{printable(written.word)} is not yours to play, so nothing was played.\n")
                draft.take_back_to(count)
                return
            draft.play(action)
        draft.keep_notes(played, record.closing_comments)

    def _hint(self, seat: int) -> None:
        self.bots.warming.finish()
        game, state = self.game, self.draft.states[-1]
        searcher, limits = searcher_for(game), Limits(self.budget)
        found = convert_to_scale(game, state, run_search(searcher.deepen(state, limits, NO_NOISE), limits), self.scale)
        terminal.write_out(
            f"Hint: {found.line[0]}, with a winning chance of {format_chance(found.shares[seat], found.exact)}\n"
        )

    def _undo(self) -> None:
        index = next(filter(self._asked, range(len(self.draft.actions) - 1, -1, -1)), None)
        if index is None:
            terminal.write_out("There is nothing to take back.\n")
        else:
            terminal.write_out(f"Took back {' '.join(map(str, self.draft.actions[index:]))}\n")
            self.draft.take_back_to(index)
