"""Large events between people: python -m benchmarks.events [pairing] [standings] [shortlist] [against_0_2_0]

The last part needs KIFU_OLD, the kifu program of release 0.2.0.
"""

import random
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest.mock import patch

from benchmarks.measure import KIFU, check_target, older_release, prepare, run, run_parts, side_by_side
from kifu.core.events import swiss
from kifu.core.events.results import Result
from kifu.core.games.registry import Rules
from kifu.notation.syntax.results import format_result

ROUNDS = 9
REPEATS = 3
RULES = Rules("Territorial", (), 2)


def names_of(players: int, rng: random.Random) -> list[str]:
    def word() -> str:
        return "".join(rng.choice("bdghkmnrstwy") + rng.choice("aeiou") for _ in range(3)).capitalize()

    return [f"{word()} {word()}" for _ in range(players)]


def played(names: Sequence[str], table: Sequence[int], number: int, rng: random.Random) -> Result:
    """The first name is 800 Elo stronger than the last, and one game in five is drawn."""
    white, black = table
    chance = 1 / (1 + 10 ** (2 * (white - black) / len(names)))
    winners = (0,) if rng.random() < chance else (1,)
    return Result(RULES, (names[white], names[black]), (0, 1) if rng.random() < 0.2 else winners, round=number)


def event(players: int, rounds: int, seed: int = 1) -> tuple[list[str], list[Result]]:
    """Neighbours in the table meet, which is enough like a Swiss and takes no time."""
    rng = random.Random(seed)
    names, results = names_of(players, rng), []
    points, whites = [0.0] * players, [0] * players
    for number in range(1, rounds + 1):
        order = sorted(range(players), key=lambda player: (points[player], rng.random()))
        for pair in zip(order[::2], order[1::2], strict=True):
            table = sorted(pair, key=whites.__getitem__)
            results.append(played(names, table, number, rng))
            whites[table[0]] += 1
            for seat, player in enumerate(table):
                points[player] += results[-1].share(seat)
    return names, results


def save(results: Sequence[Result], path: Path) -> str:
    with path.open("w") as file:
        for result in results:
            (white, black), claim = result.players, format_result(result.winners, 2)
            tags = {"Game": RULES.name, "Round": result.round, "White": white, "Black": black, "Result": claim}
            file.writelines(f'[{name} "{value}"]\n' for name, value in tags.items())
            file.write(f"\n{claim}\n\n")
    return str(path)


def pairing() -> Iterator[bool]:
    with tempfile.TemporaryDirectory() as folder:
        for rounds in (1, 4, ROUNDS - 1):
            path = save(event(1000, rounds)[1], Path(folder, "swiss.kifu"))
            usage = run([KIFU, "pair", "--swiss", path])
            yield check_target(f"CPU seconds for round {rounds + 1} of 1,000 players", usage.cpu, at_most=10)
        usage = run([KIFU, "pair", "--swiss", path, "--game", "Igel", "--set", "Seats=4"])
        yield check_target("CPU seconds for that round at tables of four", usage.cpu, at_most=10)


def standings() -> Iterator[bool]:
    with tempfile.TemporaryDirectory() as folder:
        usage = run([KIFU, "standings", save(event(5000, ROUNDS)[1], Path(folder, "swiss.kifu"))])
    yield check_target(f"CPU seconds for the standings of 5,000 players after {ROUNDS} rounds", usage.cpu, at_most=10)
    yield check_target("megabytes for those", usage.megabytes, at_most=300)


def against_0_2_0() -> Iterator[bool]:
    tasks = {
        "round 2 of 1,000 players": (["pair", "--swiss"], 1000, 1),
        f"round {ROUNDS} of 1,000 players": (["pair", "--swiss"], 1000, ROUNDS - 1),
        "the standings of 5,000 players": (["standings"], 5000, ROUNDS),
    }
    with tempfile.TemporaryDirectory() as folder:
        for task, (command, players, rounds) in tasks.items():
            arguments = [*command, save(event(players, rounds)[1], Path(folder, "swiss.kifu"))]
            new, old = side_by_side({"new": [KIFU, *arguments], "old": [older_release(), *arguments]}, REPEATS).values()
            what = f"CPU time for {task}, as a share of 0.2.0's ({new.cpu:.2f} s and {old.cpu:.2f} s)"
            yield check_target(what, new.cpu / old.cpu, at_most=0.5)


def shortlist() -> Iterator[bool]:
    """A large field is paired from a shortlist. Against the best of all pairings, only the halves should suffer."""
    rng = random.Random(1)
    names, results, worse = names_of(160, rng), [], 0
    for number in range(1, ROUNDS + 1):
        field = swiss.Swiss(names, results)
        tables = field.next_round(2, 1)
        with patch.object(swiss, "_LARGE_FIELD", len(names)):
            best = field.next_round(2, 1)
        costs = [sum(field._cost(*table) for table in each) // swiss._COLOUR for each in (tables, best)]
        worse += costs[0] > costs[1]
        results += [played(names, table, number, rng) for table in tables]
    yield check_target(
        f"rounds of {ROUNDS} in which 160 players got worse points or colours than the best", worse, at_most=0
    )


if __name__ == "__main__":
    prepare()
    sys.exit(not run_parts(pairing, standings, shortlist, against_0_2_0))
