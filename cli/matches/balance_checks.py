"""Tests whether the games of a `balance` study can be believed, before it gives a verdict.

A row's player must clearly beat `random`, and the row's answer must hold when the player searches more. In a solved
game, the solution takes the place of the larger search. The checks play games of their own, which have their own seeds
and are not stored. They begin with a few games, and play more only for the rows that those leave in doubt.
"""

from collections.abc import Callable, Mapping, Sequence

from kifu.cli.matches.games import GameReport, Plan
from kifu.cli.matches.specs import PlayerSpec
from kifu.cli.render.reports.balance import Row
from kifu.cli.render.reports.checks import Check, Status
from kifu.core.abilities import HasKomi
from kifu.core.engine.players import RandomPlayer, play_match
from kifu.core.engine.registry import find_solution
from kifu.core.engine.searcher import Clock
from kifu.core.events.estimates import Estimate, binomial_interval
from kifu.core.events.schedule import Schedule, Table
from kifu.core.events.statistics import Shares
from kifu.core.game import AnyGame
from kifu.core.games.pie import without_pie
from kifu.core.games.registry import Rules
from kifu.core.seeds import derive_seed

PlayRun = Callable[[Plan, Callable[[GameReport], None]], None]

_MIN_GAMES = 4  # fewer games never show that a seat is favoured, so there is no verdict to check
_GAMES_AGAINST_RANDOM = 12, 48, 144  # in each stage
_MIN_GAMES_FOR_LAST_STAGE = 100
_TAIL_AGAINST_RANDOM = 0.01  # for each stage, so that a player no better than random passes about one time in 50
_BUDGET_FACTOR = 4
_STUDY_GAMES_PER_LARGER_GAME = 14  # which makes the larger search cost under a third of the study
_SOLUTION_TOLERANCE = 1.7  # widens a 95% interval to about 99.9%
_LARGE_CHANGE = 0.25  # in a share
_LUCK_TRIALS = 20


def check_rows(specs: Mapping[Row, PlayerSpec], study: Plan, play: PlayRun) -> None:
    """Fills in the `checks` of each row. `specs` has the player of each row, with its budget."""
    against_random, searching = {}, {}
    for row, spec in specs.items():
        checks = row.checks
        checks.solution = find_solution(row.game)
        if row.shares.games < _MIN_GAMES:
            continue
        if not _has_choices(row.game, study.max_turns):
            checks.beats_random = checks.larger_budget = Check(Status.NO_CHOICES)
            continue
        if spec.kind == "random":
            checks.beats_random = Check(Status.RANDOM_PLAYER)
        else:
            against_random[row] = spec
        if checks.solution:
            checks.larger_budget = _compare_with_solution(row.shares, checks.solution)
        elif larger := _with_larger_budget(spec):
            searching[row] = larger
        else:
            checks.larger_budget = Check(Status.FIXED_PLAYER)
    _check_against_random(against_random, study, play)
    _check_larger_budget(searching, study, play)


def _has_choices(game: AnyGame, max_turns: int) -> bool:
    """Returns whether any player had more than one legal action, in a few random games."""
    for seed in range(_LUCK_TRIALS):
        match = play_match(game, game.start(), (), [RandomPlayer(game, seed)] * game.seats, seed, max_turns)
        if any(not game.turn(state).dice and len(game.legal(state)) > 1 for state in match.states):
            return True
    return False


def _compare_with_solution(shares: Shares, solution: Sequence[float]) -> Check:
    # Repeated games count in full here: a player that always loses the same won game is not a perfect player.
    intervals = [binomial_interval(share.mean, shares.games) for share in shares.by_seat()]
    is_certain = all(exact in (0, 1) for exact in solution)
    agrees = all(
        share.mean == exact if is_certain else _is_near(exact, min(share, interval, key=_width))
        for exact, share, interval in zip(solution, shares.by_seat(), intervals, strict=True)
    )
    return Check(Status.PASSED if agrees else Status.FAILED)


def _width(estimate: Estimate) -> float:
    return estimate.high - estimate.low


def _is_near(value: float, estimate: Estimate) -> bool:
    below, above = estimate.mean - estimate.low, estimate.high - estimate.mean
    return -_SOLUTION_TOLERANCE * below <= value - estimate.mean <= _SOLUTION_TOLERANCE * above


def _plan(study: Plan, seatings: Sequence[tuple[Rules, Sequence[PlayerSpec]]], games: int, stage: str) -> Plan:
    specs = list(dict.fromkeys(spec for _rules, seated in seatings for spec in seated))
    tables = [Table(rules, tuple(map(specs.index, seated))) for rules, seated in seatings]
    schedule = Schedule(tables, games, derive_seed(study.schedule.seed, "check", stage), paired=True)
    return Plan(specs, schedule, study.budget, study.max_turns)


def _check_against_random(specs: Mapping[Row, PlayerSpec], study: Plan, play: PlayRun) -> None:
    """Lets each row's player take each seat in turn, with random players in the others."""
    opponent = PlayerSpec("random", "random")
    while any(spec.name == opponent.name for spec in specs.values()):
        opponent = opponent._replace(name=f"{opponent.name}2")
    seatings = {
        row: (_without_komi(row.game), (spec, *[opponent] * (row.game.seats - 1))) for row, spec in specs.items()
    }
    points: dict[tuple[Rules, Sequence[PlayerSpec]], list[float]] = {seating: [] for seating in seatings.values()}
    pending = list(points)

    def add_game(report: GameReport) -> None:
        result = report.result
        seat = next(seat for seat, name in enumerate(result.players) if name != opponent.name)
        points[pending[report.table]].append(result.share(seat) if result.winners else 1 / len(result.players))

    stages = _GAMES_AGAINST_RANDOM if study.schedule.games >= _MIN_GAMES_FOR_LAST_STAGE else _GAMES_AGAINST_RANDOM[:-1]
    for games in stages:
        if pending:
            play(_plan(study, pending, games, f"random {games}"), add_game)
            pending = [seating for seating in pending if not _is_clear_win(points[seating], seating[0].seats)]
    for row, seating in seatings.items():
        games = len(points[seating])
        share = binomial_interval(sum(points[seating]) / games, games)
        row.checks.beats_random = Check(Status.FAILED if seating in pending else Status.PASSED, games, share)


def _without_komi(game: AnyGame) -> Rules:
    """Returns the rules without komi, because a large komi decides the game whoever plays it."""
    rules = Rules.of(game)
    return rules.without_komi() if isinstance(without_pie(game), HasKomi) else rules


def _is_clear_win(points: Sequence[float], seats: int) -> bool:
    """Applies the sign test, which leaves out the games that gave the player just an even share."""
    decisive = [share for share in points if share != 1 / seats]
    if not decisive:
        return False
    return binomial_interval(sum(decisive) / len(decisive), len(decisive), _TAIL_AGAINST_RANDOM).low > 1 / seats


def _with_larger_budget(spec: PlayerSpec) -> PlayerSpec | None:
    """Returns a player that searches more, or None for a player whose strength is fixed."""
    if spec.kind != "search" or spec.level:
        return None
    if spec.clock:
        return spec._replace(clock=Clock(*(_BUDGET_FACTOR * seconds for seconds in spec.clock)))
    assert spec.budget
    budget = spec.budget.scaled(_BUDGET_FACTOR)
    return spec._replace(budget=budget._replace(depth=budget.depth and budget.depth + 1))


def _check_larger_budget(specs: Mapping[Row, PlayerSpec], study: Plan, play: PlayRun) -> None:
    """Plays each row again with its stronger player. A row that is in doubt gets three times as many games."""
    if not specs:
        return
    repeats = {row: Row(row.game, row.settings, row.player) for row in specs}
    for row, repeat in repeats.items():
        if row.baseline in repeats:
            repeat.compare_with(repeats[row.baseline])
    pending, first_trial = list(specs), 0

    def add_game(report: GameReport) -> None:
        repeats[pending[report.table]].add(report._replace(trial=first_trial + report.trial))

    study_games = min(row.shares.games for row in specs)
    first_stage = max(_MIN_GAMES, study_games // _STUDY_GAMES_PER_LARGER_GAME)
    for games in (first_stage, 2 * first_stage):
        if pending:
            seatings = [(Rules.of(row.game), [specs[row]] * row.game.seats) for row in pending]
            play(_plan(study, seatings, games, f"larger {games}"), add_game)
            pending = [row for row in pending if _is_in_doubt(row, repeats[row])]
            first_trial += games
    for row, repeat in repeats.items():
        status = Status.PASSED if _answer_holds(row, repeat, kept_advantage=0) else Status.FAILED
        row.checks.larger_budget = Check(status, repeat.shares.games, next(iter(repeat.shares.by_seat()), None))


def _is_in_doubt(row: Row, repeat: Row) -> bool:
    if not _answer_holds(row, repeat, kept_advantage=0.5):
        return True
    pairs = zip(row.shares.by_seat(), repeat.shares.by_seat(), strict=True)
    return not any(row.shares.uneven_seats()) and any(abs(old.mean - new.mean) > _LARGE_CHANGE for old, new in pairs)


def _answer_holds(row: Row, repeat: Row, kept_advantage: float) -> bool:
    """Returns whether the games of the stronger player agree with the study.

    They are too few to prove the answer again. So each uneven seat must only keep more than the fraction
    `kept_advantage` of its distance from an even share, and nothing else may clearly contradict the study.
    """
    if not repeat.shares.games:
        return False
    even, before, after = 1 / row.game.seats, row.shares.by_seat(), repeat.shares.by_seat()
    ahead, behind = row.shares.uneven_seats()
    if any((after[seat].mean - even) / (before[seat].mean - even) <= kept_advantage for seat in ahead or behind):
        return False
    now_ahead, _now_behind = repeat.shares.uneven_seats()
    if any(seat not in ahead and after[seat].low > before[seat].mean for seat in now_ahead):
        return False
    if not (row.baseline and repeat.baseline):
        return True
    old, new = row.difference_from(row.baseline), repeat.difference_from(repeat.baseline)
    return not (old and new and old.mean * new.mean <= 0 and (new.low > old.high or new.high < old.low))
