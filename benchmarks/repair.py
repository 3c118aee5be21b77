"""`repair` on games between engines, damaged with seeded mistakes. Exits 1 if a target is missed.

Parts: races (single mistakes), sheets (eight mistakes at four seats), others (single mistakes in the chess-set games),
claims (a wrong score or result above correct moves).
"""

import json
import random
import re
import resource
import subprocess
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from statistics import median
from typing import NamedTuple

from benchmarks.measure import KIFU, check_target, prepare, run_parts
from kifu.core.engine.registry import has_compiled_search, searcher_for
from kifu.core.engine.searcher import Budget, Limits, run_search
from kifu.core.games.registry import find_game
from kifu.core.seeds import derive_seed, seeded_roll
from kifu.notation.pipeline import parse_record, split_text
from kifu.notation.validate.game import validate_record
from kifu.notation.validate.header import DefaultRules, game_with_rules
from kifu.notation.write.canonical import canonical, record_of
from kifu.notation.write.formats import write_text

RACES = [("Urigel", 2), ("Urigel", 3), ("Urigel", 4), ("Igel", 2), ("Igel", 4)]
# The figures are CPU time, so a busy machine gets longer on the clock.
REPAIR = [KIFU, "repair", "--json", "--time", "4m"]
KINDS = ("wrong character", "misread", "left out", "twice", "swapped", "turn left out", "illegible")
CLAIMS = ("wrong-result", "wrong-score")


class TestGame(NamedTuple):
    tags: str
    words: list[str]
    marks: list[str]  # before each word
    legal_actions: list[list[str]]  # at each word
    result: str


class Mistake(NamedTuple):
    """`words[start:end]` were replaced by `written`."""

    kind: str
    start: int
    end: int
    written: list[str]


class Outcome(NamedTuple):
    is_legal: bool
    given: int  # true edits that were made
    listed: int  # made, or among the alternatives
    sure_and_wrong: int  # false edits with neither an alternative nor a doubt
    alone: int  # true edits with no alternative
    cpu: float


@cache
def play_game(name: str, seats: int, seed: int) -> TestGame:
    game = game_with_rules(DefaultRules(find_game(name), {"Seats": str(seats)} if name in dict(RACES) else {}))
    state, actions = game.start(), []
    while (turn := game.turn(state)).seat is not None:
        if turn.dice:
            action = seeded_roll(game, state, seed)
        else:
            limits = Limits(Budget(nodes=500 if has_compiled_search(game) else 50))
            iterations = searcher_for(game).deepen(state, limits, derive_seed(seed, len(actions)))
            action = run_search(iterations, limits, action_only=True).line[0]
        actions.append(action)
        state = game.play(state, action)
    record = canonical(validate_record(record_of(game, actions, {})))
    line = validate_record(record).replay
    others = [[str(action) for action in game.legal(line.states[after - 1])[:12]] for _, after in line.written()]
    words = [move.word for move in record.main.moves]
    marks = ["".join(mark.text for mark in move.marks) for move in record.main.moves]
    return TestGame(write_text(record).partition("\n\n")[0], words, marks, others, record.closing.text)


def random_mistake(game: TestGame, kind: str, rng: random.Random) -> Mistake:
    while True:
        at = rng.randrange(len(game.words) - 1)
        word, following = game.words[at : at + 2]
        others = [other for other in game.legal_actions[at] if other not in (word, "skip")]
        places = [found.start() for found in re.finditer("[0-9]|[a-i](?=[0-9])", word)]
        if kind == "wrong character" and places:
            place = rng.choice(places)
            character = rng.choice(("123456" if word[place].isdigit() else "abcdefgh").replace(word[place], ""))
            return Mistake(kind, at, at + 1, [word[:place] + character + word[place + 1 :]])
        if kind == "misread" and others:
            return Mistake(kind, at, at + 1, [rng.choice(others)])
        if kind == "swapped" and word != following:
            return Mistake(kind, at, at + 2, [following, word])
        if kind == "turn left out" and game.marks[at]:
            end = next((end for end in range(at + 1, len(game.words)) if game.marks[end]), None)
            if end:
                return Mistake(kind, at, end, [])
        if kind in ("left out", "twice", "illegible"):
            return Mistake(kind, at, at + 1, {"left out": [], "twice": [word, word], "illegible": ["???"]}[kind])


def damaged_tokens(game: TestGame, mistakes: Sequence[Mistake]) -> list[tuple[str, bool]]:
    """Returns each token and whether it is a word. A missing turn loses its bar, but not its round number."""
    cells = [[word] for word in game.words]
    marks = list(game.marks)
    for kind, start, end, now in mistakes:
        cells[start:end] = [[word] for word in now] if kind == "swapped" else [now] + [[]] * (end - start - 1)
        if kind == "turn left out" and "|" in (marks[start], marks[end]):
            marks[start if marks[start] == "|" else end] = ""
    tokens = []
    for mark, cell in zip(marks, cells, strict=True):
        tokens += [(mark, False)] if mark else []
        tokens += [(word, True) for word in cell]
    return tokens


def format_record(game: TestGame, tokens: Sequence[tuple[str, bool]]) -> str:
    """Writes one token on each line, so that an edit's line number gives its place."""
    return "\n".join([game.tags, *(token for token, _ in tokens), game.result]) + "\n"


def is_valid(text: str) -> bool:
    return validate_record(parse_record(next(split_text(text)))).valid


def words_of(tokens: Sequence[tuple[str, bool]]) -> list[str]:
    return [token for token, is_word in tokens if is_word]


def measure_repair(game: TestGame, mistakes: Sequence[Mistake]) -> Outcome:
    tokens = damaged_tokens(game, mistakes)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(REPAIR, input=format_record(game, tokens), capture_output=True, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    answer, words = json.loads(done.stdout), words_of(tokens)
    truths = [words_of(damaged_tokens(game, [other for other in mistakes if other != mistake])) for mistake in mistakes]

    def is_true(edit: dict) -> bool:
        if edit["kind"] in CLAIMS:
            return False
        at = len(words_of(tokens[: edit["line"] - game.tags.count("\n") - 2]))
        was, now = (edit["was"] or "").split(), (edit["now"] or "").split()
        return words[:at] + now + words[at + len(was) :] in truths

    edits = answer["edits"]
    alone = [is_true(edit) for edit in edits if not edit["alternatives"]]
    return Outcome(
        answer["repaired"],
        sum(map(is_true, edits)),
        sum(any(map(is_true, [edit, *edit["alternatives"]])) for edit in edits),
        0 if answer["doubts"] else alone.count(False),
        alone.count(True),
        after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime,
    )


def measure_single_mistakes(title: str, games: Sequence[tuple[str, int]], count: int) -> list[Outcome]:
    """Mistakes that leave the record valid are counted and drawn again, since nothing can detect them."""
    rng, outcomes, undetectable = random.Random(title), [], 0
    for number in range(count):
        game, kind = play_game(*games[number % len(games)], number // 20), KINDS[number % len(KINDS)]
        while is_valid(format_record(game, damaged_tokens(game, [mistake := random_mistake(game, kind, rng)]))):
            undetectable += 1
        outcomes.append(measure_repair(game, [mistake]))
        if not outcomes[-1].listed:
            print(
                f"missed in mistake {number}: {kind}, {game.words[mistake.start : mistake.end]} as {mistake.written}",
                flush=True,
            )
    legal, given, listed, wrong, alone, _ = map(sum, zip(*outcomes, strict=True))
    times = [result.cpu for result in outcomes]
    print(
        f"{title}: {count} mistakes ({undetectable} more left the record valid); repaired {legal};"
        f" the true edit was made in {given}, the only one in {alone}, made or listed in {listed};"
        f" wrong without a warning {wrong};"
        f" median {median(times):.2f} s of CPU, longest {max(times):.1f} s",
        flush=True,
    )
    return outcomes


def races() -> Iterator[bool]:
    outcomes = measure_single_mistakes("races", RACES, 105)
    yield check_target(
        "true edit given or listed", sum(result.listed for result in outcomes) / len(outcomes), at_least=0.95
    )
    yield check_target("median seconds of CPU", median(result.cpu for result in outcomes), at_most=2)


def eight_mistakes(game: TestGame, rng: random.Random) -> list[Mistake]:
    mistakes: list[Mistake] = []
    while len(mistakes) < 8:
        mistake = random_mistake(game, rng.choice(KINDS), rng)
        is_apart = all(mistake.end <= other.start or other.end <= mistake.start for other in mistakes)
        if is_apart and not is_valid(format_record(game, damaged_tokens(game, [mistake]))):
            mistakes.append(mistake)
    return mistakes


def sheets() -> Iterator[bool]:
    outcomes = []
    for seed in range(10):
        game = play_game("Urigel", 4, 100 + seed)
        outcomes.append(result := measure_repair(game, eight_mistakes(game, random.Random(seed))))
        print(
            f"sheet {seed}, {len(game.words)} actions: {'legal' if result.is_legal else 'FAILED'}; of 8 true edits"
            f" {result.given} made, {result.listed} made or listed; wrong without a warning {result.sure_and_wrong};"
            f" {result.cpu:.1f} s of CPU",
            flush=True,
        )
    yield check_target("sheets made legal", sum(result.is_legal for result in outcomes) / len(outcomes), at_least=1)
    yield check_target("longest seconds of CPU", max(result.cpu for result in outcomes), at_most=60)


def others() -> Iterator[bool]:
    """Measures the chess-set games, which have no target."""
    for name in ("Territorial", "ChessNim", "CheGo"):
        measure_single_mistakes(name, [(name, 2)], 21)
    yield from ()


def wrong_claim(game: TestGame, kind: str, rng: random.Random) -> TestGame:
    """Returns the game with one score off by one, or with the win given to another seat."""
    if kind == "wrong-score":
        (written,) = re.findall(r'\[Score "(.*)"\]', game.tags)
        scores = [int(score) for score in written.split("-")]
        seat = rng.randrange(len(scores))
        scores[seat] += rng.choice((-1, 1)) if scores[seat] else 1
        return game._replace(tags=game.tags.replace(f'[Score "{written}"]', f'[Score "{"-".join(map(str, scores))}"]'))
    shares = game.result.split("-")
    result = "-".join(
        ["1" if seat == (shares.index("0") if "0" in shares else 0) else "0" for seat in range(len(shares))]
    )
    return game._replace(tags=game.tags.replace(f'[Result "{game.result}"]', f'[Result "{result}"]'), result=result)


def claims() -> Iterator[bool]:
    territorial = [play_game("Territorial", 2, seed) for seed in range(20)]
    for title, games in (("Territorial", territorial), ("races", [play_game(*race, 0) for race in RACES])):
        for kind in CLAIMS:
            rng, rewritten, corrected = random.Random(kind), 0, 0
            for game in games:
                text = format_record(wrong_claim(game, kind, rng), damaged_tokens(game, []))
                done = subprocess.run(REPAIR, input=text, capture_output=True, text=True)
                kinds = [edit["kind"] for edit in json.loads(done.stdout)["edits"]]
                rewritten += any(found not in CLAIMS for found in kinds)
                corrected += kinds == [kind]
            yield check_target(f"{title}, {kind}: games of {len(games)} with moves rewritten", rewritten, at_most=0)
            yield check_target(f"{title}, {kind}: games with only the tag corrected", corrected, at_least=len(games))


if __name__ == "__main__":
    prepare()
    sys.exit(not run_parts(races, sheets, others, claims))
