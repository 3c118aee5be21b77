"""Parses each explanation of a mistake, and checks its claim against the positions."""

import random
import re
from itertools import permutations

import pytest

from kifu.core.game import play_actions
from tests.support.helpers import rules, walk

SIDES = {"White": 0, "Black": 1}
PIECES = {"queen": "Q", "rook": "R", "bishop": "B", "knight": "N", "pawn": "P", "king": "K"}


def random_line(game, state, rng, length):
    line = []
    while len(line) < length and (legal := game.legal(state)) and not game.turn(state).dice:
        line.append(rng.choice(legal))
        state = game.play(state, line[-1])
    return line


class Claims:
    """A method's docstring is a pattern for one kind of sentence, and the method fails if the sentence is false."""

    def __init__(self, game, state, played, better):
        self.game, self.state, self.played, self.better = game, state, played, better

    @classmethod
    def kinds(cls):
        return {name: method for name, method in vars(cls).items() if name.startswith("says_")}

    def check(self, sentence):
        for name, method in self.kinds().items():
            if found := re.fullmatch(method.__doc__, str(sentence)):
                method(self, *found.groups())
                return name
        pytest.fail(f"no check for: {sentence}")

    def start_of(self, line, words):
        start = line[: len(words.split())]
        assert " ".join(map(str, start)) == words
        return start

    def end(self, line):
        return play_actions(self.game, self.state, line)


class TerritorialClaims(Claims):
    def says_lets_cut(self, opponent, region, square, count):
        r"It lets (\w+) cut the (.+) at (\w+): (\w+) squares are no longer doubled\."
        assert (SIDES[opponent], str(self.played[1].square)) == (1 - self.state.side, square)
        self.is_cut(self.played[:2], self.state.side, count, region)

    def says_misses_cut(self, region, action, count, side):
        r"It misses a cut of the (.+) with (\S+): (\w+) of (\w+)'s squares would no longer be doubled\."
        self.is_cut(self.start_of(self.better, action), SIDES[side], count, region)

    def says_later_cut(self, verb, words, count, side):
        r"It (opens|misses) the way to a cut: at the end of (.+), (\w+) of (\w+)'s squares are no longer doubled\."
        assert (SIDES[side] == self.state.side) == (verb == "opens")
        self.is_cut(self.start_of(self.played if verb == "opens" else self.better, words), SIDES[side], count)

    def says_lets_join(self, opponent, action, count):
        r"It lets (\w+) play (\S+): (\w+) of \1's squares become doubled\."
        assert str(self.played[1]) == action
        self.is_join(self.played[:2], SIDES[opponent], count)

    def says_misses_join(self, action, count, side):
        r"It misses (\S+): (\w+) of (\w+)'s squares would become doubled\."
        self.is_join(self.start_of(self.better, action), SIDES[side], count)

    def says_wrong_piece(self, piece, square, other):
        r"It spends a (\w+) on (\w+), where a (\w+) can go\."
        assert (str(self.played[0]), str(self.better[0])) == (f"{PIECES[piece]}@{square}", f"{PIECES[other]}@{square}")

    def says_queen(self, count, action):
        r"It spends the queen for (\w+) more doubled squares?, but (\S+) keeps it in hand\."
        side = self.state.side
        assert "Q" in self.end(self.start_of(self.better, action)).hands[side]
        assert "Q" not in self.end(self.played[:1]).hands[side]
        assert len(self.squares(self.played[:1], side)[1] - self.squares([], side)[1]) == int(count)

    def says_in_the_end(self, side, count, doubled, words, other_count, other_words):
        r"It leaves (\w+) with (\d+) (doubled )?squares? after (.+), against (\d+) after (.+)\."
        lines = self.start_of(self.played, words), self.start_of(self.better, other_words)
        counts = [len(self.squares(line, SIDES[side])[bool(doubled)]) for line in lines]
        assert counts == [int(count), int(other_count)]
        assert len(lines[0]) == len(lines[1])
        assert (counts[0] < counts[1]) == (SIDES[side] == self.state.side)

    def says_left_open(self, square, opponent, action):
        r"It leaves (\w+) to (\w+), who takes it with (\S+)\."
        assert (str(self.better[0].square), str(self.played[1]), action[2:]) == (square, action, square)
        assert SIDES[opponent] != self.state.side

    def squares(self, line, side):
        items = self.game.score_breakdown(self.end(line))[side]
        return {*items["pieces"], *items["empty"]}, set(items["doubled"])

    def is_cut(self, line, side, count, region="doubled regions"):
        (_, doubled), (owned, still_doubled) = self.squares(line[:-1], side), self.squares(line, side)
        lost = (doubled - still_doubled) & owned
        assert len(lost) == int(count)
        if royal := re.fullmatch(r"(\w+)'s region", region):
            letter = PIECES[royal[1]].lower() if side else PIECES[royal[1]]
            row, column = divmod(self.end(line).cells.index(letter), 8)
            joined = {f"{'abcdefgh'[column]}{row + 1}"}
            for _ in doubled:
                joined |= {a for a in doubled - joined for b in joined if distance(a, b) == 1}
            assert lost <= joined

    def is_join(self, line, side, count):
        (owned, doubled), (_, now_doubled) = self.squares(line[:-1], side), self.squares(line, side)
        assert len((now_doubled - doubled) & owned) == int(count)


def distance(one, other):
    return sum(abs(ord(a) - ord(b)) for a, b in zip(one, other, strict=True))


class CheGoClaims(Claims):
    def says_allows(self, opponent, action, points):
        r"It lets (\w+) answer (\S+), which swings the score by (\d+) points?\."
        assert (str(self.played[1]), self.swing(self.played[:2], SIDES[opponent])) == (action, int(points))

    def says_misses(self, points, action, other):
        r"It swings the score by (-?\d+) points?, but (\S+) swings it by (\d+)\."
        swings = [self.swing(line, self.state.side) for line in (self.played[:1], self.start_of(self.better, action))]
        assert swings == [int(points), int(other)]

    def swing(self, line, side):
        was, now = self.game.scores(self.end(line[:-1])), self.game.scores(self.end(line))
        return now[side] - now[1 - side] - was[side] + was[1 - side]


class RaceClaims(Claims):
    def says_leaves(self, rest, seat, situation, square):
        r"(?:It leads to (.+)\. )?It leaves a hedgehog of Seat (\d) (home|covered|trapped in the pit) on (\w+)\."
        assert (int(seat) == self.state.mover + 1) != (situation == "home")
        self.has(self.own_turn(rest), int(seat), situation, square)

    def says_misses(self, words, seat, situation, square):
        r"It misses (.+), which would leave a hedgehog of Seat (\d) (home|covered|trapped in the pit) on (\w+)\."
        assert (int(seat) == self.state.mover + 1) == (situation == "home")
        self.has(self.start_of(self.better, words), int(seat), situation, square)

    def says_steps(self, rest, seat, count, way, words):
        r"(?:It leads to (.+)\. )?It leaves Seat (\d) (\w+) steps? further (on|back) than (.+) does\."
        ours, theirs = (
            sum(ord(square[0]) * stack.count(int(seat)) for square, stack in self.view(line)["stacks"].items())
            for line in (self.own_turn(rest), self.start_of(self.better, words))
        )
        assert ours - theirs == (int(count) if way == "on" else -int(count))

    def says_price(self, word, chips, card, verdict, unsold_card):
        r"A (bid|reserve) of (\d+) (?:for (\w+) is too (low|high)|is too high to sell (\w+))\."
        assert str(self.played[0]) == f"{word}={chips}"
        assert self.view([])["auction"]["card"] == (card or unsold_card)
        assert (verdict != "low") == (getattr(self.better[0], "number", 0) < int(chips))

    def says_lets_have(self, seat, card, chips):
        r"It lets Seat (\d) have (\w+) for (\d+) chips?\."
        assert card in self.view(self.played[:1])["powers"][int(seat) - 1]
        assert self.view([])["auction"]["bid"] == int(chips)

    def says_passes_up(self, card, chips):
        r"It passes up (\w+) at (\d+) chips?\."
        assert (str(self.played[0]), self.view([])["auction"]["card"]) == ("pass", card)
        assert str(self.game.legal(self.state)[1]) == f"bid={chips}"

    def view(self, line):
        return self.game.view(self.end(line))

    def own_turn(self, rest):
        return [self.played[0], *self.start_of(self.played[1:], rest or "")]

    def has(self, line, seat, situation, square):
        view = self.view(line)
        stack = view["stacks"][square]
        if situation == "home":
            assert (seat in stack, ord(square[0]) - ord("a") + 1) == (True, view["columns"])
        elif situation == "covered":
            assert seat in stack[:-1]
        else:
            assert (seat in stack, square in view["pits"]) == (True, True)
            assert min(view["stacks"])[0] < square[0]
            assert "Urhedgehog" not in view["powers"][seat - 1]


def kinds_checked(claims, game, states, lines):
    """Every pair of some random lines from moves state."""
    rng, seen = random.Random(1), set()
    for state in states:
        pool = [random_line(game, state, rng, rng.choice((2, 2, 6))) for _ in range(lines)]
        for played, better in permutations(pool, 2):
            if played[:1] != better[:1] and (sentence := game.why_worse(state, played, better)):
                seen.add(claims(game, state, played, better).check(sentence))
    return seen


def states_of(game):
    return [state for state, _, _ in walk(game, 0)]


def test_explanations_of_territorial_are_true():
    game, other = rules(), rules("Territorial", {"Adjacency": "all", "Link": "pieces"})
    seen = kinds_checked(TerritorialClaims, other, states_of(other), 4)
    seen |= kinds_checked(TerritorialClaims, game, states_of(game), 6)
    opening = "K@h2 K@f1 B@f4 B@e2 P@g2 R@e4 P@d2 R@e6 P@d6 Q@b7 R@b6"
    for words in (
        (opening, "B@g6 P@e3", "P@e3"),
        (f"{opening} B@g6", "P@g1", "P@e3"),
        ("K@h2 K@f1 B@f4 B@e2 P@g2", "R@e4 R@f2", "P@f2"),
    ):
        before, played, better = ([game.parse(word) for word in moves.split()] for moves in words)
        state = play_actions(game, game.start(), before)
        seen.add(TerritorialClaims(game, state, played, better).check(game.why_worse(state, played, better)))
    assert seen == TerritorialClaims.kinds().keys()


def test_explanations_of_chego_are_true():
    game = rules("CheGo")
    assert kinds_checked(CheGoClaims, game, states_of(game), 3) == CheGoClaims.kinds().keys()


def test_explanations_of_a_race_are_true():
    games = rules("Igel", {"Seats": 3, "Rules": "all", "Columns": 6}), rules("Urigel", {"MaxBid": 3})
    seen = [kinds_checked(RaceClaims, game, states_of(game)[:300], 3) for game in games]
    assert set.union(*seen) == RaceClaims.kinds().keys()
