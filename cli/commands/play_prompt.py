"""The prompt of `kifu play`. It reads commands and actions, gives them to a `GameSession`, and shows what happened."""

import os
import re
import sys
from collections.abc import Sequence

from kifu.cli import terminal
from kifu.cli.errors import CommandError
from kifu.cli.matches.specs import HUMAN
from kifu.cli.prompt import LineReader
from kifu.cli.render.text import captions
from kifu.cli.render.text.board import draw_board
from kifu.cli.render.text.findings import format_finding
from kifu.cli.render.text.rules import format_rules_text
from kifu.cli.render.text.style import Styler, wrap_paragraph
from kifu.cli.session.game_file import fallback_paths
from kifu.cli.session.game_session import Actor, GameSession, Position, SaveFailure, StepResult
from kifu.core.abilities import Dice, format_line
from kifu.core.actions import Action, PlacePiece, Step
from kifu.core.engine.players import Forfeit
from kifu.core.engine.win_probability import Scale
from kifu.core.game import AnyGame, Illegal
from kifu.core.messages import N_, Text, _, did_you_mean, printable, render, sentences
from kifu.notation.syntax.names import fold_name, piece_letter
from kifu.notation.syntax.results import format_scores
from kifu.notation.write.canonical import canonical
from kifu.notation.write.formats import TEXT, write_record

_HELP = N_(
    "Type an action, or several, or one of these commands: hint, undo [N], redo, moves, rules, resign, quit.\n"
    "Name a piece to see where it may go."
)
# These words work in every language of the interface. Tab completes the first two of each command.
_COMMAND_WORDS = {
    "help": ("help", "ヘルプ", "?"),
    "hint": ("hint", "ヒント"),
    "undo": ("undo", "待った", "まった"),
    "redo": ("redo", "やり直し", "やりなおし"),
    "moves": ("moves", "合法手", "手", "ごうほうしゅ"),
    "rules": ("rules", "ルール"),
    "resign": ("resign", "投了", "とうりょう"),
    "quit": ("quit", "終了", "しゅうりょう", "exit"),
}
_MAX_ACTIONS_UNDER_BOARD = 16
_MAX_ACTIONS_LISTED = 400  # beyond this they are bids, and the first and last ones say enough
_COMMANDS = {fold_name(word): command for command, words in _COMMAND_WORDS.items() for word in words}
_COMPLETED_WORDS = [word for words in _COMMAND_WORDS.values() for word in words[:2]]


def parse_command(text: str) -> tuple[str | None, str]:
    """Returns the command that a line gives, or None, and its argument. `undo2` needs no space, as in Japanese."""
    word, argument = re.split(r"\s+|(?=[0-9])|$", fold_name(text), maxsplit=1)
    return _COMMANDS.get(word), argument


def actions_of_piece(game: AnyGame, legal: Sequence[Action], name: str) -> list[Action] | None:
    """Returns the actions of a piece in hand, named by its kind, or of one on the board, named by its square.

    Returns None if `name` names no piece.
    """
    name = fold_name(name).removesuffix("@")
    placements = [action for action in legal if isinstance(action, PlacePiece)]
    if placements and name:
        # The game knows the letters and figurines of its pieces, but only as part of an action.
        sample = game.parse(f"{piece_letter(name) or name}@a1")
        if isinstance(sample, PlacePiece):
            return [action for action in placements if action.piece == sample.piece]
    return [action for action in legal if isinstance(action, Step) and str(action.origin) == name] or None


class GamePrompt:
    """Runs a game at the terminal. It raises CommandError if a bot fails or the game has to leave its file."""

    def __init__(self, session: GameSession, scale: Scale) -> None:
        self._session, self._game, self._scale = session, session.game, scale
        self._names = session.position.validated.header.players
        self._labels = captions.seat_labels(self._game, self._names)
        self._style, self._reader = Styler(sys.stdout), LineReader()
        self._drawn_version: int | None = None
        self._has_shown_help = self._wants_to_quit = False

    def run(self) -> None:
        """Plays until the game is over or the user quits."""
        session = self._session
        step = session.start()
        if step.save_failure and step.save_failure.system_error:
            raise step.save_failure.system_error  # There is no move to lose yet.
        self._show_step(step)
        while (position := session.position).actor and not self._wants_to_quit:
            if position.actor is Actor.PERSON:
                self._ask(position)
            else:
                self._show_step(session.roll() if position.actor is Actor.DICE else self._play_bot(position))
        if position.actor is None:
            terminal.write_out("\n" + draw_board(self._game, position.state, self._names, self._style, territory=True))
            self._say(captions.format_record_verdict(self._game, position.validated))

    def _play_bot(self, position: Position) -> StepResult:
        try:
            step = self._session.play_choice(self._session.choose(position), position)
        except (Forfeit, Illegal) as error:
            reason: Text = str(error)
        else:
            if not step.refusal:
                return step
            reason = step.refusal.reason
        where = _("The game so far is in {path}.", path=self._session.file.path)
        raise CommandError(render(sentences(_("The bot failed."), reason, where), self._labels))

    def _ask(self, position: Position) -> None:
        """Reads one line, and does what it says."""
        session, legal = self._session, self._game.legal(position.state)
        if not self._has_shown_help:
            self._has_shown_help = True
            self._say(_(_HELP))
        if self._drawn_version != position.version:
            self._drawn_version = position.version
            self._show_position(position, legal)
        session.prepare_engine()
        completions = [*map(str, legal), *_COMPLETED_WORDS]
        typed = self._reader.ask(f"{captions.format_turn(self._game, self._names, position.turn)}> ", completions)
        match parse_command("quit" if typed is None else typed or "help"):
            case "quit", "":
                self._wants_to_quit = True
            case "hint", "":
                self._show_hint(position)
            case "undo", count:
                self._undo(count or "1")
            case "redo", "":
                self._show_step(session.redo())
            case "resign", "":
                self._resign(position.turn.seat or 0)
            case "moves", "":
                is_short = len(legal) < _MAX_ACTIONS_LISTED
                self._say(format_line(legal) if is_short else f"{format_line(legal[:9])} ... {legal[-1]}")
            case "moves", piece:
                self._show_destinations(position, actions_of_piece(self._game, legal, piece) or [])
            case "rules", "":
                terminal.write_paged(format_rules_text(self._game, self._style))
            case "help", "":
                self._say(_(_HELP))
            case _:
                self._play_or_show_piece(position, legal, typed or "")

    def _play_or_show_piece(self, position: Position, legal: Sequence[Action], typed: str) -> None:
        if (destinations := actions_of_piece(self._game, legal, typed)) is not None:
            self._show_destinations(position, destinations)
            return
        self._show_step(step := self._session.play_text(typed))
        if step.refusal and step.refusal.code == "syntax":
            self._say(did_you_mean(typed, _COMPLETED_WORDS) or _("Type help to see the commands."))

    def _resign(self, seat: int) -> None:
        if self._session.players[seat].kind == HUMAN:
            self._show_step(self._session.resign(seat))
        else:  # With real dice, a person types the bot's rolls too.
            self._say(_("You can resign only on your own turn."))

    def _undo(self, count: str) -> None:
        if re.fullmatch("[1-9][0-9]{0,8}", count):
            self._show_step(self._session.undo(int(count)))
        else:
            self._say(_("Say how many of your actions to take back, as in undo 2."))

    def _say(self, text: Text) -> None:
        for line in printable(render(text, self._labels)).split("\n"):
            # The terminal itself would break a long line in the middle of an action.
            terminal.write_out(wrap_paragraph(line) if sys.stdout.isatty() else line + "\n")

    def _show_step(self, step: StepResult) -> None:
        if step.refusal and step.refusal.place:
            terminal.write_out(format_finding(None, *step.refusal.place, self._names, self._style))
        elif step.refusal:
            self._say(step.refusal.reason)
        if step.note:
            self._say(step.note)
        for played in step.played:
            if played.actor is not Actor.PERSON:  # People know what they have just typed.
                self._say(played.description)
            for effect in played.effects:
                self._say(effect)
        if step.save_failure:
            self._rescue_game(step.save_failure)

    def _show_position(self, position: Position, legal: Sequence[Action]) -> None:
        game, last_action = self._game, position.actions[-1] if position.actions else None
        board = draw_board(game, position.state, self._names, self._style, focus=last_action, territory=True)
        terminal.write_out("\n" + board)
        if scores := game.scores(position.state):
            highest, second = sorted(scores, reverse=True)[:2]
            score = _("The score is {score}.", score=format_scores(scores))
            lead = _("{player} leads by {lead:g}.", player=self._labels[scores.index(highest)], lead=highest - second)
            # A race is not led by whoever got one hedgehog home first.
            self._say(sentences(score, lead) if highest > second and not isinstance(game, Dice) else score)
        if len(legal) <= _MAX_ACTIONS_UNDER_BOARD and not position.turn.dice:
            self._say(_("Legal: {actions}", actions=format_line(legal)))

    def _show_destinations(self, position: Position, offers: Sequence[Action]) -> None:
        if offers:
            terminal.write_out(draw_board(self._game, position.state, self._names, self._style, offers=offers))
            self._say(_("Legal: {actions}", actions=format_line(offers)))
        else:
            self._say(_("No such piece can go anywhere now."))

    def _show_hint(self, position: Position) -> None:
        if hint := self._session.hint(position, self._scale):
            chance = captions.format_chance(hint.chance, hint.is_proven)
            self._say(_("Hint: {action}, with a winning chance of {chance}.", action=hint.action, chance=chance))
        else:
            self._say(_("There is no hint for a roll. Type what the dice show."))

    def _rescue_game(self, failure: SaveFailure) -> None:
        """Saves the game in another place. If kifu itself refused to write the file, that also ends the session."""
        terminal.report(failure.reason)
        if not failure.system_error:
            self._save_anywhere()
            path = terminal.quote_argument(self._session.file.path)
            raise CommandError(_("Your game is safe. To go on: kifu play {path}", path=path))
        question = _("Type a file or a folder to save the game in, or press Enter to let kifu choose") + "> "
        try:
            # Only a person is asked. The next line of a pipe is an action, and not the name of a file.
            while sys.stdin.isatty() and (typed := self._reader.ask(question)):
                if self._save_as(os.path.expanduser(typed.strip("\"'"))):
                    return
        except KeyboardInterrupt:
            self._save_anywhere()
            raise
        self._save_anywhere()

    def _save_anywhere(self) -> None:
        if not any(map(self._save_as, fallback_paths())):
            terminal.write_data("\n" + write_record(canonical(self._session.position.validated), TEXT))
            raise CommandError(
                _("The game could not be saved anywhere. To keep it, copy the record above into a file.")
            )

    def _save_as(self, path: str) -> bool:
        if failure := self._session.save(path):
            terminal.report(failure.reason)
        else:
            terminal.say(_("The game is now saved in {path}.", path=self._session.file.path))
        return not failure
