"""What the words after UGI's `go` allow a search.
Our side of the Universal Game Interface.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from threading import Event

from kifu.cli.matches.built_in import announce_search, budget_of, built_in, full_version, load_engine
from kifu.cli.matches.specs import PlayerSpec, speaks_ugi
from kifu.core.actions import Action
from kifu.core.engine.analysis import Ranking, rank
from kifu.core.engine.registry import searcher_for
from kifu.core.engine.searcher import Budget, Clock, Limits, SearchResult, run_search, search_time
from kifu.core.game import AnyGame, Illegal
from kifu.core.games.registry import find_game, loaded_games
from kifu.core.messages import printable, quoted, suggestion
from kifu.core.options import whole_number
from kifu.core.seeds import derive_seed
from kifu.notation.validate.header import DefaultRules, game_from, read_setting
from kifu.notation.validate.moves import play_words

_LIMITS = ("movetime", "depth", "nodes", "p1time", "p2time", "p1inc", "p2inc", "movestogo")
_NUMBER = re.compile("-?[0-9]{1,18}")


def read_go(words: Sequence[str], game: AnyGame, seat: int) -> tuple[Budget | None, list[str]]:
    """The budget if one is given, and the words that were passed over. None is refused: the runner awaits a move."""
    given: dict[str, int] = {}
    passed_over = []
    unread = list(reversed(words))
    while unread:
        word = unread.pop()
        if word in _LIMITS and unread and _NUMBER.fullmatch(unread[-1]):
            given[word] = max(1, int(unread.pop()))
        elif word != "infinite":
            passed_over.append(word)
    times = []
    if "movetime" in given:
        times.append(search_time(given["movetime"] / 1000))
    if left := given.get(f"p{seat + 1}time"):
        clock = Clock(left / 1000, given.get(f"p{seat + 1}inc", 0) / 1000)
        times.append(clock.allowance(game, given.get("movestogo")))
    budget = Budget(min(*times, 1e6) if times else None, given.get("nodes"), given.get("depth"))
    return budget if any(budget) or "infinite" in words else None, passed_over


_MOST_LINES = 500


class UgiEngine:
    """Searches run in turn on a thread of their own, so that `stop` and `isready` are heard meanwhile."""

    def __init__(
        self, spec: PlayerSpec, game: AnyGame, budget: Budget | None, seed: int, say: Callable[[str], None]
    ) -> None:
        self.spec, self.game, self.budget, self.seed, self.say = spec, game, budget, seed, say
        self.settings, self.game_seed, self.lines = dict(game.options), 0, 1
        self.position = play_words(game, [])
        self._refused = False  # the runner's last position, so that `position` is not the one it means
        self._offender: int | None = None  # the seat whose illegal move was the reason
        self._worker = ThreadPoolExecutor(1)
        self._searches: list[tuple[Limits, Future[None]]] = []

    def obey(self, line: str) -> bool:
        """False after `quit`."""
        command, *words = line.split() or ["?"]
        handlers: dict[str, Callable[[list[str]], None]] = {
            "ugi": self._introduce,
            "isready": self._get_ready,
            "setoption": self._set_option,
            "uginewgame": lambda _: self._set_position(["startpos"]),
            "position": self._set_position,
            "go": self._go,
            "query": self._query,
            "stop": self._stop,
            "quit": self._stop,
        }
        try:
            if command not in handlers:
                raise ValueError(f"there is no command {quoted(command)}; {suggestion(command, handlers)}")
            handlers[command](words)
        except (ValueError, Illegal) as error:
            self.say(f"info string {printable(str(error))}")
        return command != "quit"

    def close(self, *, at_once: bool) -> None:
        for limits, _ in self._searches:
            if at_once or not any(limits.budget):
                limits.stop()
        try:
            for _, search in self._searches:
                search.result()
        finally:
            self._stop([])
            self._worker.shutdown()

    def _introduce(self, _: list[str]) -> None:
        games = [kind for kind in loaded_games() if speaks_ugi(kind)]
        self.say(f"id name kifu {full_version()}")
        self.say("id author the kifu project")
        self.say(f"option name Game type combo default {self.game.name} " + " ".join(f"var {g.name}" for g in games))
        for name, default in {option.name: option.default for kind in games for option in kind.schema}.items():
            self.say(f"option name {name} type string default {self.settings.get(name, default)}")
        self.say("option name Seed type string default 0")
        self.say(f"option name MultiPV type spin default 1 min 1 max {_MOST_LINES}")
        self.say("ugiok")

    def _get_ready(self, _: list[str]) -> None:
        self._warm_up()
        self.say("readyok")

    def _warm_up(self) -> None:
        if self.spec.kind != "random":
            announce_search(type(self.game))
            load_engine(self.game)
            self._searcher = searcher_for(self.game)

    def _set_option(self, words: list[str]) -> None:
        if len(words) < 4 or words[0] != "name" or words[2] != "value":
            raise ValueError("write setoption name N value V")
        name, value = words[1].lower(), " ".join(words[3:])
        if name == "seed":
            self.game_seed = whole_number(value, range(10**9))
            return
        if name == "multipv":
            self.lines = whole_number(value, range(1, _MOST_LINES + 1))
            return
        kind = find_game(value) if name == "game" else type(self.game)
        if not speaks_ugi(kind):
            raise ValueError(f"UGI has no dice and two seats, so {kind.name} needs --protocol json")
        settings = self.settings | ({} if name == "game" else dict([read_setting(f"{name}={value}")]))
        own = {option.name: settings[option.name] for option in kind.schema if option.name in settings}
        self.game, self.settings = game_from(DefaultRules(kind, own)), settings
        self._set_position(["startpos"])

    def _set_position(self, words: list[str]) -> None:
        self._refused, self._offender = True, None
        split = words.index("moves") if "moves" in words else len(words)
        start, moves = words[:split], words[split + 1 :]
        if start != ["startpos"] and (len(start) < 2 or start[0] != "fen"):
            raise ValueError("write position startpos or position fen F, and then any moves")
        fen = " ".join(start[1:]) or None
        self.position = play_words(self.game, [], fen)
        for count in range(1, len(moves) + 1):
            try:
                self.position = play_words(self.game, moves[:count], fen, self.position)
            except Illegal:
                self._offender = self.game.turn(self.position.state).seat
                self._refused = self._offender is not None  # a move after the end does not change the result
                raise
        self._refused = False

    def _query(self, words: list[str]) -> None:
        outcome = self.game.outcome(self.position.state)
        winners = outcome.winners if outcome else ()
        if self._refused:  # an illegal move loses, but a position that cannot be read has no result
            winners = () if self._offender is None else (1 - self._offender,)
        answers = {
            "p1turn": self.game.turn(self.position.state).mover == 0,
            "gameover": self._refused or outcome is not None,
            "result": {(): "none", (0,): "p1win", (1,): "p2win", (0, 1): "draw"}[winners],
        }
        if (question := " ".join(words)) not in answers:
            raise ValueError(f"there is no query {quoted(question)}; {suggestion(question, answers)}")
        self.say(f"response {str(answers[question]).lower()}")

    def _go(self, words: list[str]) -> None:
        game, position = self.game, self.position
        seat = game.turn(position.state).seat
        if self._refused or seat is None:
            self.say("info string the position was refused" if self._refused else "info string the game is over")
            self.say("bestmove none")
            return
        asked, passed_over = read_go(words, game, seat)
        if passed_over:
            self.say(f"info string go passes over {printable(quoted(' '.join(passed_over)))}")
        budget = budget_of(self.spec, game, asked or self.budget)
        self._warm_up()
        limits, seed = Limits(budget), derive_seed(self.seed, self.game_seed)
        if self.spec.kind == "random" or self.spec.level:  # these answer at once, whatever the budget
            self.say(f"bestmove {built_in(self.spec, game, None, seed).choose(position.state, position.actions)}")
            return
        if self.lines > 1:
            think = partial(self._best_of_many, rank(game, self._searcher, position.state, self.lines, limits))
        else:
            analyses = self._searcher.deepen(position.state, limits, derive_seed(seed, len(position.actions)))
            think = partial(self._best, analyses)
        self._searches = [each for each in self._searches if not each[1].done()]
        self._searches.append((limits, self._worker.submit(self._search, think, limits, seat)))

    def _search(self, think: Callable[[Limits, int], Action], limits: Limits, seat: int) -> None:
        limits.restart()
        self.say(f"bestmove {think(limits, seat)}")

    def _best(self, analyses: Iterator[SearchResult], limits: Limits, seat: int) -> Action:
        def reported() -> Iterator[SearchResult]:
            for found in analyses:
                self.say(_info(found, seat, limits.elapsed))
                yield found
            _wait_if_infinite(limits)

        return run_search(reported(), limits).line[0]

    def _best_of_many(self, rankings: Iterator[Ranking], limits: Limits, seat: int) -> Action:
        for ranking in rankings:
            for place, found in enumerate(ranking.lines, 1):
                self.say(_info(found._replace(nodes=ranking.nodes), seat, limits.elapsed, place))
        _wait_if_infinite(limits)
        return ranking.lines[0].line[0]

    def _stop(self, _: list[str]) -> None:
        for limits, _search in self._searches:
            limits.stop()


def _wait_if_infinite(limits: Limits) -> None:
    """`go infinite` answers only when it is told to."""
    if not any(limits.budget):
        stopped = Event()
        limits.watch(stopped.set)
        stopped.wait()


def _info(found: SearchResult, seat: int, seconds: float, place: int | None = None) -> str:
    # A game without points shows a proven win as 100 of them.
    lead = 200 * (found.shares[0] - 0.5) if found.margin is None else found.margin
    figures = f"nodes {found.nodes} time {seconds * 1000:.0f} nps {found.nodes / max(seconds, 1e-6):.0f}"
    score = round(100 * (-lead if seat else lead))
    multipv = f" multipv {place}" if place else ""
    return f"info depth {found.depth}{multipv} score cp {score} {figures} pv {' '.join(map(str, found.line))}"
