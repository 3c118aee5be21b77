"""The engine's side of the Universal Game Interface (UGI), which is UCI for games other than chess.

Replies are read by programs, so they are not translated. A bad line gets an `info string` with the reason and changes
nothing. There are two exceptions, so that a runner is never left waiting or playing on:

- After a refused `position` the game counts as over, until a good position or a new game is set.
- `go` ignores the words that it does not know, and searches with the rest.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from threading import Event

from kifu.cli.matches.built_in import decision_budget, make_built_in_player
from kifu.cli.matches.engine_identity import full_version
from kifu.cli.matches.engine_loader import load_engine
from kifu.cli.matches.specs import MAX_SECONDS, PlayerSpec, supports_ugi
from kifu.core.actions import Action
from kifu.core.engine.analysis import MultiPVResult, search_multipv
from kifu.core.engine.pool import MAX_THREADS
from kifu.core.engine.registry import searcher_for
from kifu.core.engine.searcher import Budget, Clock, Limits, SearchResult, run_search, search_time
from kifu.core.game import AnyGame, Illegal
from kifu.core.games.pie import options_of
from kifu.core.games.plugins import as_plugin_error
from kifu.core.games.registry import find_game, loaded_games
from kifu.core.messages import printable, quoted
from kifu.core.options import whole_number
from kifu.core.seeds import derive_seed
from kifu.notation.validate.header import DefaultRules, game_with_rules, read_setting
from kifu.notation.validate.moves import play_words

_GO_LIMITS = ("movetime", "depth", "nodes", "p1time", "p2time", "p1inc", "p2inc", "movestogo")
_MAX_MULTIPV = 500


class UgiEngine:
    """Carries out UGI commands. Searches run in turn on another thread, so `stop` and `isready` work meanwhile."""

    def __init__(
        self, spec: PlayerSpec, game: AnyGame, budget: Budget | None, seed: int, send: Callable[[str], None]
    ) -> None:
        self._spec, self._game, self._budget, self._seed, self._send = spec, game, budget, seed, send
        self._game_options = dict(game.options)  # These are kept when the game changes.
        self._seed_option, self._multipv, self._threads = 0, 1, 1
        self._position = play_words(game, [])
        self._position_was_refused = False
        self._illegal_mover: int | None = None  # the seat whose move caused the refusal
        self._search_thread = ThreadPoolExecutor(1)
        self._searches: list[tuple[Limits, Future[None]]] = []

    def handle_line(self, line: str) -> bool:
        """Carries out one line, and returns False if it was `quit`."""
        command, *words = line.split() or ["?"]
        handlers: dict[str, Callable[[], None]] = {
            "ugi": self._handshake,
            "isready": self._get_ready,
            "setoption": partial(self._set_option, words),
            "uginewgame": partial(self._set_position, ["startpos"]),
            "position": partial(self._set_position, words),
            "go": partial(self._go, words),
            "query": partial(self._query, " ".join(words)),
            "stop": self._stop,
            "quit": self._stop,
        }
        try:
            if command not in handlers:
                raise ValueError(f"there is no command {quoted(command)}; choose from {', '.join(handlers)}")
            handlers[command]()
        except (ValueError, Illegal) as error:
            self._send(f"info string {printable(str(error))}")
        return command != "quit"

    def close(self, *, at_once: bool) -> None:
        """Waits for the searches to end. It stops infinite ones first, and with `at_once` all of them."""
        for limits, _future in self._searches:
            if at_once or not any(limits.budget):
                limits.stop()
        try:
            for _limits, future in self._searches:
                future.result()
        finally:
            self._stop()
            self._search_thread.shutdown()

    def _handshake(self) -> None:
        games = [game_class for game_class in loaded_games() if supports_ugi(game_class)]
        choices = " ".join(f"var {game.name}" for game in games)
        self._send(f"id name kifu {full_version()}")
        self._send("id author the kifu project")
        self._send(f"option name Game type combo default {self._game.name} {choices}")
        for name, default in {option.name: option.default for game in games for option in options_of(game)}.items():
            self._send(f"option name {name} type string default {self._game_options.get(name, default)}")
        self._send("option name Seed type string default 0")
        self._send(f"option name MultiPV type spin default 1 min 1 max {_MAX_MULTIPV}")
        self._send(f"option name Threads type spin default 1 min 1 max {MAX_THREADS}")
        self._send("ugiok")

    def _get_ready(self) -> None:
        self._load_searcher()
        self._send("readyok")

    def _load_searcher(self) -> None:
        if self._spec.kind != "random":
            load_engine(self._game)
            self._searcher = searcher_for(self._game)

    def _set_option(self, words: list[str]) -> None:
        if len(words) < 4 or words[0] != "name" or words[2] != "value":
            raise ValueError("write setoption name N value V")
        name, value = words[1].lower(), " ".join(words[3:])
        if name == "seed":
            self._seed_option = whole_number(value, range(10**9))
        elif name == "multipv":
            self._multipv = whole_number(value, range(1, _MAX_MULTIPV + 1))
        elif name == "threads":
            self._threads = whole_number(value, range(1, MAX_THREADS + 1))
        elif name == "game":
            self._set_rules(find_game(value), self._game_options)
        else:
            self._set_rules(type(self._game), self._game_options | dict([read_setting(f"{name}={value}")]))

    def _set_rules(self, game_class: type[AnyGame], options: dict[str, str]) -> None:
        if not supports_ugi(game_class):
            raise ValueError(f"UGI has no dice and two seats, so {game_class.name} needs --protocol json")
        own_options = {option.name: options[option.name] for option in options_of(game_class) if option.name in options}
        self._game, self._game_options = game_with_rules(DefaultRules(game_class, own_options)), options
        self._set_position(["startpos"])

    def _set_position(self, words: list[str]) -> None:
        self._position_was_refused, self._illegal_mover = True, None
        split = words.index("moves") if "moves" in words else len(words)
        start, moves = words[:split], words[split + 1 :]
        if start != ["startpos"] and (len(start) < 2 or start[0] != "fen"):
            raise ValueError("write position startpos or position fen F, and then any moves")
        fen = " ".join(start[1:]) or None
        self._position = play_words(self._game, [], fen)
        for count in range(1, len(moves) + 1):
            try:
                self._position = play_words(self._game, moves[:count], fen, self._position)
            except Illegal:
                self._illegal_mover = self._game.turn(self._position.state).seat
                # A move after the end of the game is reported, but the result stands.
                self._position_was_refused = self._illegal_mover is not None
                raise
        self._position_was_refused = False

    def _query(self, question: str) -> None:
        outcome = self._game.outcome(self._position.state)
        winners = outcome.winners if outcome else ()
        if self._position_was_refused:  # An illegal move loses, but a position that cannot be read has no result.
            winners = () if self._illegal_mover is None else (1 - self._illegal_mover,)
        answers = {
            "p1turn": self._game.turn(self._position.state).mover == 0,
            "gameover": self._position_was_refused or outcome is not None,
            "result": {(): "none", (0,): "p1win", (1,): "p2win", (0, 1): "draw"}[winners],
        }
        if question not in answers:
            raise ValueError(f"there is no query {quoted(question)}; choose from {', '.join(answers)}")
        self._send(f"response {str(answers[question]).lower()}")

    def _go(self, words: list[str]) -> None:
        game, state, history = self._game, self._position.state, self._position.actions
        seat = game.turn(state).seat
        if self._position_was_refused or seat is None:
            reason = "the position was refused" if self._position_was_refused else "the game is over"
            self._send(f"info string {reason}")
            self._send("bestmove none")
            return
        budget, ignored = parse_go(words, game, seat)
        if ignored:
            self._send(f"info string go passes over {printable(quoted(' '.join(ignored)))}")
        self._load_searcher()
        seed = derive_seed(self._seed, self._seed_option)
        if self._spec.kind == "random" or self._spec.level:  # These answer at once, whatever the budget.
            self._send(f"bestmove {make_built_in_player(self._spec, game, None, seed).choose(state, history)}")
            return
        limits = Limits(decision_budget(self._spec, game, budget or self._budget), self._threads)
        if self._multipv > 1:
            search = partial(self._search_multipv, search_multipv(game, self._searcher, state, self._multipv, limits))
        else:
            search = partial(self._search, self._searcher.deepen(state, limits, derive_seed(seed, len(history))))

        def search_and_answer() -> None:
            limits.restart()  # The search may have waited for an earlier one.
            try:
                self._send(f"bestmove {search(limits, seat)}")
            except Exception as error:  # as from a plug-in; without an answer, the runner would wait for ever
                reason = " ".join(str(as_plugin_error(error) or repr(error)).split())
                self._send(f"info string the search failed: {printable(reason)}")
                self._send("bestmove none")
                raise

        self._searches = [(earlier, future) for earlier, future in self._searches if not future.done()]
        self._searches.append((limits, self._search_thread.submit(search_and_answer)))

    def _search(self, iterations: Iterator[SearchResult], limits: Limits, seat: int) -> Action:
        def with_info_lines() -> Iterator[SearchResult]:
            for result in iterations:
                self._send(_format_info(result, seat, limits.elapsed))
                yield result
            _wait_if_infinite(limits)

        return run_search(with_info_lines(), limits).line[0]

    def _search_multipv(self, rankings: Iterator[MultiPVResult], limits: Limits, seat: int) -> Action:
        for ranking in rankings:
            for place, result in enumerate(ranking.lines, 1):
                self._send(_format_info(result._replace(nodes=ranking.nodes), seat, limits.elapsed, place))
        _wait_if_infinite(limits)
        return ranking.lines[0].line[0]

    def _stop(self) -> None:
        for limits, _future in self._searches:
            limits.stop()


def parse_go(words: Sequence[str], game: AnyGame, seat: int) -> tuple[Budget | None, list[str]]:
    """Returns the budget that the arguments of `go` give, if any, and the words that were ignored.

    The budget of `go infinite` is empty. If there is both a `movetime` and a clock, the shorter time counts.
    """
    limits: dict[str, int] = {}
    ignored, unread = [], list(reversed(words))
    while unread:
        word = unread.pop()
        if word in _GO_LIMITS and unread and re.fullmatch("-?[0-9]{1,18}", unread[-1]):
            limits[word] = max(1, int(unread.pop()))
        elif word != "infinite":
            ignored.append(word)
    times = [search_time(limits["movetime"] / 1000)] if "movetime" in limits else []
    if time_left := limits.get(f"p{seat + 1}time"):
        clock = Clock(time_left / 1000, limits.get(f"p{seat + 1}inc", 0) / 1000)
        times.append(clock.time_for_decision(game, limits.get("movestogo")))
    budget = Budget(min(*times, MAX_SECONDS) if times else None, limits.get("nodes"), limits.get("depth"))
    return budget if any(budget) or "infinite" in words else None, ignored


def _wait_if_infinite(limits: Limits) -> None:
    """Waits for `stop`, because `go infinite` must not answer before it, even if the search has ended."""
    if not any(limits.budget):
        stopped = Event()
        limits.on_stop(stopped.set)
        stopped.wait()


def _format_info(result: SearchResult, seat: int, seconds: float, place: int | None = None) -> str:
    # The score is 100 cp a point, for the side to move. In a game without points, a proven win counts as 100 points.
    lead = 200 * (result.shares[0] - 0.5) if result.margin is None else result.margin
    score = round(100 * (-lead if seat else lead))
    multipv = f" multipv {place}" if place else ""
    speed = f"nodes {result.nodes} time {seconds * 1000:.0f} nps {result.nodes / max(seconds, 1e-6):.0f}"
    return f"info depth {result.depth}{multipv} score cp {score} {speed} pv {' '.join(map(str, result.line))}"
