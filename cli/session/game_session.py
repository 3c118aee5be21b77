"""A game in progress, for any user interface. It is saved after every step.

    with GameSession.open("lesson.kifu") as session:
        session.start()
        step = session.play_text("K@e1")    # step.refusal says why not, and step.messages what happened
        position = session.position
        action = session.choose(position)   # the bot thinks, while other threads go on using the session
        session.play_choice(action, position)

Any thread may call any method. A step holds the session's lock while it changes and saves the game. `choose` and `hint`
hold no lock, so nothing waits for the engine. No step replays the game.
"""

import random
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from enum import Enum, auto
from itertools import accumulate, islice
from typing import Any, NamedTuple, Self

from kifu.cli.errors import CommandError
from kifu.cli.matches.specs import HUMAN, PlayerSpec
from kifu.cli.session.bots import Bots
from kifu.cli.session.game_file import GameFile
from kifu.cli.session.seating import has_real_dice, take_seats
from kifu.core.abilities import Auctions, format_line
from kifu.core.actions import Action
from kifu.core.engine.pool import CORES
from kifu.core.engine.searcher import Budget
from kifu.core.engine.win_probability import Scale, convert_to_scale
from kifu.core.game import Illegal, Turn
from kifu.core.messages import N_, Message, Plural, Seat, Text, _, describe_os_error, sentences
from kifu.core.seeds import seeded_roll
from kifu.notation.findings import Finding, Source
from kifu.notation.parse.text import parse_actions
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.validate.moves import replay_line
from kifu.notation.validate.short_answers import expand_short_answer
from kifu.notation.write.canonical import canonical
from kifu.notation.write.editor import GameEditor


class Settings(NamedTuple):
    """How a session plays. The record does not keep these."""

    manual_dice: bool = False  # people roll real dice, and enter the rolls
    plays_forced_moves: bool = False  # the session plays a person's only legal action, unless it is a roll
    budget: Budget = Budget(seconds=0.5)  # for a hint, and for each decision of an engine without a level
    seed: int | None = None  # fixes the dice and the bots' choices
    threads: int = CORES  # for each search of the engine


class Actor(Enum):
    """Who supplies an action."""

    PERSON = auto()
    BOT = auto()
    DICE = auto()  # the session's own dice
    FORCED = auto()  # the session, because a person has no choice


class Position(NamedTuple):
    """The game at one moment. A bot's choice for it is refused if the game has changed since."""

    version: int  # counts the steps of this session
    validated: ValidatedGame
    turn: Turn
    actor: Actor | None  # who acts next, or None once the game has a result

    @property
    def state(self) -> Any:
        return self.validated.state

    @property
    def actions(self) -> Sequence[Action]:
        return self.validated.replay.actions


class PlayedAction(NamedTuple):
    action: Action
    actor: Actor
    description: Text
    effects: tuple[Text, ...]  # captures, sales, payments and so on


class Refusal(NamedTuple):
    """Why a step changed nothing. For an error in typed text, `place` has the text and the finding."""

    code: str
    reason: Text
    place: tuple[Source, Finding] | None = None


class SaveFailure(NamedTuple):
    """Why the game is not in its file. The session still has the game, and `save` can try again."""

    reason: Text
    system_error: OSError | None = None  # None if kifu itself refused, as when something else has changed the file


class StepResult(NamedTuple):
    """What one request did. In its messages, a player is a `Seat`, which gets its name when it is rendered."""

    played: tuple[PlayedAction, ...] = ()
    note: Text | None = None  # on an undo, a redo or a resignation
    refusal: Refusal | None = None
    save_failure: SaveFailure | None = None

    @property
    def messages(self) -> list[Text]:
        """Everything that happened, in order."""
        narration = [text for played in self.played for text in (played.description, *played.effects)]
        return [self.note, *narration] if self.note else narration


STALE = StepResult(refusal=Refusal("stale", Message(N_("The game has changed in the meantime, so nothing was done."))))


class Hint(NamedTuple):
    action: Action
    chance: float  # of winning, for the seat that acts
    is_proven: bool


class GameSession:
    """Plays, takes back and saves one game. `position` always has the game as it stands."""

    position: Position

    def __init__(self, editor: GameEditor, file: GameFile, players: Sequence[PlayerSpec], settings: Settings) -> None:
        """Takes over the file, and starts any outside bots. Raises CommandError if one of them cannot play."""
        self.game, self.file, self.players, self.settings = editor.game, file, tuple(players), settings
        self._editor = editor
        self._seed = random.getrandbits(60) if settings.seed is None else settings.seed
        self._narrator = self.game.board(editor.states[0]).narrator
        self._undone: list[Sequence[Action]] = []  # what each redo plays, the next one last
        self._history: list[PlayedAction] = []  # of the first actions; `history` adds the rest
        self._lock = threading.RLock()
        self._update_position(0)
        fen = self.position.validated.header.values.get("FEN")
        self._bots = Bots(self.game, self.players, settings.budget, settings.threads, self._seed, fen)

    @classmethod
    def open(cls, path: str, settings: Settings | None = None) -> Self:
        """Opens a saved game, with the players that it names. Raises CommandError or OSError."""
        with ExitStack() as on_failure:
            file = on_failure.enter_context(GameFile(path))
            validated = file.read()
            if validated is None or file.holds_position:
                raise CommandError(_("{path} holds no game.", path=path))
            if not validated.valid:
                problem = _("The game in {path} has an error on line {line}.", path=path, line=validated.errors[0].line)
                raise CommandError(sentences(problem, validated.errors[0].message))
            editor = GameEditor(validated)
            settings = settings or Settings()
            if has_real_dice(validated):
                settings = settings._replace(manual_dice=True)
            session = cls(editor, file, take_seats(editor), settings)
            on_failure.pop_all()
        return session

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: Any) -> None:
        """Stops the bots and releases the file. After an error, outside bots are not given time to quit."""
        self.stop_search()
        with self._lock, self.file:
            self._bots.processes.__exit__(*exception)

    def close(self) -> None:
        self.__exit__(None, None, None)

    def start(self) -> StepResult:
        """Plays any forced moves that are due, and saves the game for the first time."""
        with self._lock:
            return self._finish_step()

    def play(self, action: Action, seat: int | None = None) -> StepResult:
        """Plays a person's action, or a roll of real dice. With `seat`, only that seat may act."""
        with self._lock:
            return self._refuse_if_over() or self._resolve_and_play(action, Actor.PERSON, seat)

    def play_text(self, text: str) -> StepResult:
        """Plays all of the typed actions, or none. The text may have comments, or be a short answer such as `3`."""
        with self._lock:
            if refused := self._refuse_if_over():
                return refused
            game, state = self.game, self.position.state
            record = parse_actions(expand_short_answer(game, state, text), game)
            typed, findings = replay_line(game, record.main, state, record.source, self._editor.players)
            for finding in (*findings, *record.findings):
                if finding.severity == "error":
                    return StepResult(refusal=Refusal(finding.code, finding.message, (record.source, finding)))
            if record.closing and not typed.actions:
                return _refuse("unexpected-action", N_("A result is not an action. To give up the game, resign."))
            if refused := self._refuse_other_seats(typed.states, typed.actions, Actor.PERSON, None):
                return refused
            played = self._play_new(typed.actions, Actor.PERSON)
            self._editor.keep_notes(typed, record.closing_comments)
            return self._finish_step(played)

    def roll(self) -> StepResult:
        """Rolls the session's own dice. Taking a roll back does not change what comes up."""
        with self._lock:
            if refused := self._refuse_if_over():
                return refused
            if self.position.actor is not Actor.DICE:
                return _refuse("unexpected-action", N_("kifu has no dice to roll now."))
            *earlier, state = self._editor.states
            return self._resolve_and_play(seeded_roll(self.game, state, self._seed, earlier), Actor.DICE, None)

    def choose(self, position: Position) -> Action:
        """Returns the bot's action in a position where a bot acts. An outside bot may raise Forfeit or Illegal."""
        assert position.actor is Actor.BOT
        return self._bots.choose(position.turn.seat or 0, position.state, position.actions)

    def play_choice(self, action: Action, seen: Position) -> StepResult:
        """Plays the action that `choose` returned for the position `seen`."""
        with self._lock:
            if seen.version != self.position.version:
                return STALE
            return self._resolve_and_play(action, Actor.BOT, None)

    def hint(self, position: Position, scale: Scale = Scale.HUMAN) -> Hint | None:
        """Returns the engine's best action, or None if a roll is due or the game is over."""
        if position.actor is None or position.turn.dice:
            return None
        result = convert_to_scale(self.game, position.state, self._bots.search(position.state), scale)
        return Hint(result.line[0], result.shares[position.turn.seat or 0], result.exact)

    def prepare_engine(self) -> None:
        """Lets the engine compile in the background, if it has to. Call this while a person thinks."""
        self._bots.prepare()

    def stop_search(self) -> None:
        """Makes each running `choose` or `hint` of the engine return now. Every change to the game does this too."""
        self._bots.stop()

    def undo(self, count: int = 1) -> StepResult:
        """Takes back up to `count` actions that people chose, with the bots' replies, rolls and forced moves since."""
        with self._lock:
            # A game that was played to its end can be reopened, but a resignation or a forfeit stands.
            if not self.position.validated.finished and (refused := self._refuse_if_over()):
                return refused
            states, actions, end = self._editor.states, self.position.actions, len(self.position.actions)
            chosen = (index for index in reversed(range(end)) if self._actor(states[index]) is Actor.PERSON)
            starts = list(islice(chosen, min(count, end)))
            if not starts:
                return _refuse("nothing-to-undo", N_("There is nothing to take back."))
            self._undone += [actions[start:stop] for start, stop in zip(starts, [end, *starts], strict=False)]
            self._editor.take_back_to(starts[-1])
            del self._history[starts[-1] :]
            return self._finish_step(note=Message(N_("Taken back: {moves}"), moves=format_line(actions[starts[-1] :])))

    def redo(self) -> StepResult:
        """Plays again what one undo took back. Any new action ends that possibility."""
        with self._lock:
            if refused := self._refuse_if_over():
                return refused
            if not self._undone:
                return _refuse("nothing-to-redo", N_("There is nothing to play again."))
            actions = self._undone.pop()
            played = [self._play_one(action, self._actor(self._editor.states[-1])) for action in actions]
            return self._finish_step(played, Message(N_("Played again: {moves}"), moves=format_line(actions)))

    def resign(self, seat: int) -> StepResult:
        """Ends the game with a win for all the other seats."""
        with self._lock:
            if refused := self._refuse_if_over():
                return refused
            self._editor.resign(seat)
            self._undone.clear()
            return self._finish_step(note=Message(N_("{player} resigns."), player=Seat(seat)))

    def history(self) -> list[PlayedAction]:
        """Describes every action of the game so far, including those from before it was opened."""
        with self._lock:
            for index in range(len(self._history), len(self._editor.actions)):
                self._history.append(self._describe(index, self._actor(self._editor.states[index])))
            return list(self._history)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def save(self, path: str | None = None) -> SaveFailure | None:
        """Saves the game. With `path`, a new file or a folder, it is saved there from now on."""
        with self._lock:
            try:
                if path:
                    self.file.move_to(path)
                self.file.save(canonical(self.position.validated))
            except OSError as error:
                template = N_("The game cannot be saved in {path}: {reason}")
                return SaveFailure(
                    Message(template, path=path or self.file.path, reason=describe_os_error(error)), error
                )
            except CommandError as error:
                return SaveFailure(str(error))
            return None

    def file_has_changed(self) -> bool:
        """Returns whether something else has changed the file. To follow that change, close and open it again."""
        with self._lock:
            return self.file.has_changed()

    def _actor(self, state: Any, *, may_be_forced: bool = True) -> Actor:
        turn = self.game.turn(state)
        if turn.dice:
            return Actor.PERSON if self.settings.manual_dice else Actor.DICE
        if self.players[turn.seat or 0].kind != HUMAN:
            return Actor.BOT  # even without a choice, since an outside bot expects to be asked for every decision
        is_forced = may_be_forced and self.settings.plays_forced_moves and len(self.game.legal(state)) == 1
        return Actor.FORCED if is_forced else Actor.PERSON

    def _refuse_if_over(self) -> StepResult | None:
        return _refuse("game-over", N_("The game is over.")) if self.position.actor is None else None

    def _refuse_other_seats(
        self, states: Sequence[Any], actions: Sequence[Action], actor: Actor, seat: int | None
    ) -> StepResult | None:
        """Refuses a line unless all its actions belong to this actor, and to `seat` if one is given."""
        for state, action in zip(states, actions, strict=False):
            if self._actor(state, may_be_forced=False) is not actor or seat not in (None, self.game.turn(state).seat):
                return _refuse(
                    "not-your-turn", N_("{action} is not yours to play, so nothing was played."), action=action
                )
        return None

    def _resolve_and_play(self, written: Action, actor: Actor, seat: int | None) -> StepResult:
        state = self.position.state
        try:
            actions = self.game.resolve(state, written)
            states = list(accumulate(actions, self.game.play, initial=state))
        except Illegal as error:
            return StepResult(refusal=Refusal(error.code, explain_illegal(error, written)))
        refused = self._refuse_other_seats(states, actions, actor, seat)
        return refused or self._finish_step(self._play_new(actions, actor))

    def _play_new(self, actions: Sequence[Action], actor: Actor) -> list[PlayedAction]:
        if actions:
            self._undone.clear()
        return [self._play_one(action, actor) for action in actions]

    def _play_one(self, action: Action, actor: Actor) -> PlayedAction:
        """Plays a legal action, and describes it."""
        self._editor.play(action)
        return self._describe(len(self._editor.actions) - 1, actor)

    def _describe(self, index: int, actor: Actor) -> PlayedAction:
        action, (before, after) = self._editor.actions[index], self._editor.states[index : index + 2]
        turn = self.game.turn(before)
        if self._narrator:
            description, *effects = (event.words for event in self._narrator.events(before, action, after))
        else:
            template = N_("{player} rolls {action}.") if turn.dice else N_("{player} plays {action}.")
            description, effects = Message(template, player=Seat(turn.seat or 0), action=action), []
        if actor is Actor.FORCED:
            description = sentences(description, Message(N_("That was forced, so kifu played it.")))
        if isinstance(self.game, Auctions):
            # The narrator gives the price, but a seller who has fewer chips than that hands over only those.
            balance = Plural("{player} now has {count} chip.", "{player} now has {count} chips.")
            chips = enumerate(zip(self.game.chips(before), self.game.chips(after), strict=True))
            effects += [Message(balance, player=Seat(seat), count=new) for seat, (old, new) in chips if new != old]
        return PlayedAction(action, actor, description, tuple(effects))

    def _finish_step(self, played: Sequence[PlayedAction] = (), note: Text | None = None) -> StepResult:
        """Plays the forced moves that follow a change, publishes the new position, and saves it."""
        forced = []
        while not self._editor.has_result and self._actor(state := self._editor.states[-1]) is Actor.FORCED:
            forced.append(self._play_one(self.game.legal(state)[0], Actor.FORCED))
        self._update_position(self.position.version + 1)
        self.stop_search()
        return StepResult((*played, *forced), note, save_failure=self.save())

    def _update_position(self, version: int) -> None:
        validated = self._editor.validated()
        actor = None if validated.decided else self._actor(validated.state)
        self.position = Position(version, validated, self.game.turn(validated.state), actor)


def explain_illegal(error: Illegal, action: Action | None) -> Text:
    """Returns the reason, which names the action as the person gave it."""
    return error.reason.with_arguments(action=action) if action and isinstance(error.reason, Message) else error.reason


def _refuse(code: str, template: str, **arguments: object) -> StepResult:
    return StepResult(refusal=Refusal(code, Message(template, **arguments)))
