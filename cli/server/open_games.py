"""The games that browsers have open. All tabs share one session for each file, and the file has the last word.

Reading a game changes nothing. Bots and forced moves wait for `advance`, which the page asks for while it is shown, so
a game that nobody watches uses no time. The engine moves in a background job. The file is locked only while it is
saved, which leaves other kifu commands free to use it.
"""

import os
import secrets
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from werkzeug.exceptions import TooManyRequests

from kifu.cli.errors import CommandError
from kifu.cli.matches.specs import HUMAN, SEARCHING_KINDS
from kifu.cli.server.folder import Folder
from kifu.cli.server.jobs import Job, Jobs
from kifu.cli.session.game_file import GameFile, new_game_path
from kifu.cli.session.game_session import STALE, Actor, GameSession, Position, SaveFailure, Settings, StepResult
from kifu.cli.session.seating import has_real_dice, take_seats
from kifu.notation.write.editor import GameEditor

_MAX_OPEN = 32


class OpenGame:
    """A session with what the browser needs besides. Hold `lock` to read several things of one moment."""

    def __init__(self, session: GameSession, jobs: Jobs, pause: float) -> None:
        self.session, self.lock = session, threading.RLock()
        self.save_failure: SaveFailure | None = None
        self.job: Job | None = None  # the engine's move in the current position
        self._jobs, self._pause = jobs, pause
        self._id = secrets.token_hex(4)
        self._changed_at = 0.0
        session.file.close()

    @property
    def revision(self) -> str:
        """Names the current position. It is never the same again, even after the file has been reopened."""
        return f"{self._id}-{self.session.position.version}"

    def is_person(self, seat: int) -> bool:
        return self.session.players[seat].kind == HUMAN

    @property
    def moves_by_itself(self) -> bool:
        """Whether the next action is a bot's decision, kifu's roll for a bot, or a forced move."""
        position = self.session.position
        return position.actor in (Actor.BOT, Actor.FORCED) or (
            position.actor is Actor.DICE and not self.is_person(position.turn.seat or 0)
        )

    def step(self, revision: str, change: Callable[[GameSession], StepResult]) -> StepResult:
        """Makes a change that was asked for in the position `revision`, unless the game has moved on."""
        with self.lock:
            return self._finish(change(self.session)) if revision == self.revision else STALE

    def advance(self) -> None:
        """Plays the forced moves that are due, and starts the next action of a bot."""
        with self.lock:
            if self.session.position.actor is Actor.FORCED:  # only in a game that has just been opened
                self._finish(self.session.start())
            if not self.moves_by_itself or self.save_failure:
                return
            if time.monotonic() < self._changed_at + self._pause:
                return
            if self.job and (self.job.error or not self.job.finished.is_set()):
                return
            position = self.session.position
            player = self.session.players[position.turn.seat or 0]
            engine = self.session.game if position.actor is Actor.BOT and player.kind in SEARCHING_KINDS else None
            with suppress(TooManyRequests):  # the browser asks again
                self.job = self._jobs.start(partial(self._play_bot, position, self.revision), engine=engine)

    def _play_bot(self, position: Position, revision: str, job: Job) -> None:
        if position.actor is Actor.DICE:
            step = self.step(revision, GameSession.roll)
        else:
            job.on_stop(self.session.stop_search)
            action = self.session.choose(position)
            step = self.step(revision, lambda session: session.play_choice(action, position))
        if step.refusal and step is not STALE:
            raise CommandError(step.refusal.reason)

    def _finish(self, step: StepResult) -> StepResult:
        if not step.refusal:
            if self.job:
                self.job.stop()
            self.job, self.save_failure, self._changed_at = None, step.save_failure, time.monotonic()
        return step

    def close(self) -> None:
        """Ends the session. A move that the engine is still thinking about is not played."""
        with self.lock:
            self._id = ""
            self.session.close()


class OpenGames:
    """Opens and creates the games of a folder. The methods raise NotFound, CommandError or OSError."""

    def __init__(self, folder: Folder, jobs: Jobs) -> None:
        self.pause = 0.45  # seconds before each action of a bot, so that people can follow the game
        self.settings = Settings(plays_forced_moves=True)
        self._folder, self._jobs = folder, jobs
        self._games: dict[str, OpenGame] = {}  # by real path, the most recently used last
        self._lock = threading.Lock()

    def open(self, name: str) -> OpenGame:
        """Returns the game in a file. If something else has changed the file, the game is read again."""
        path = os.path.realpath(self._folder.path(name))
        with self._lock:
            game = self._games.pop(path, None)
            if game and game.session.file_has_changed():
                game.close()
                game = None
            if not game:
                self._folder.require_small(name)
                game = OpenGame(GameSession.open(path, self.settings), self._jobs, self.pause)
            return self._remember(path, game)

    def create(self, editor: GameEditor) -> str:
        """Saves a game from `seating.new_game` in a new file, and returns the file's name."""
        settings = self.settings._replace(manual_dice=has_real_dice(editor.validated()))
        with self._lock, GameFile(new_game_path(str(self._folder.root))) as file:
            game = OpenGame(GameSession(editor, file, take_seats(editor), settings), self._jobs, self.pause)
            game.step(game.revision, GameSession.start)
            if game.save_failure:
                game.close()
                raise CommandError(game.save_failure.reason)
            self._remember(file.path, game)
        return os.path.basename(file.path)

    def close(self) -> None:
        with self._lock:
            while self._games:
                self._games.popitem()[1].close()

    def _remember(self, path: str, game: OpenGame) -> OpenGame:
        saved = [other for other, open_game in self._games.items() if not open_game.save_failure]
        for oldest in saved[:-_MAX_OPEN]:
            self._games.pop(oldest).close()
        self._games[path] = game
        return game
