"""Tests whether the bots or the rules cause Urigel's auctions without a sale. This is part of the balance study.

If the bots only lacked initiative, a seat that always names a card that will sell would do no worse than they do. If
they misjudged the cards, a seat that values them higher or lower would do better. Bots also agree on every price, which
people would not, so some games are played with randomly varied prices.
"""

import random
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import click

from benchmarks.matches import JOBS, default_rules, player
from kifu.cli.matches.engine_loader import load_engine
from kifu.cli.matches.workers import parallel_map
from kifu.core.actions import Action, NameCard
from kifu.core.engine.players import Match, Player, SearchPlayer, play_match
from kifu.core.engine.registry import new_searcher, searcher_for
from kifu.core.engine.searcher import Budget, Limits
from kifu.core.events.estimates import Ratio
from kifu.core.game import share_of_win
from kifu.core.games.race.course import Phase
from kifu.core.games.race.powers import POWERS
from kifu.core.games.registry import Rules
from kifu.core.seeds import derive_seed

PRICE_NOISE = 0.3  # the relative error of an opinionated player's prices
PRICE_FACTORS = {"stingy": 0.5, "thrifty": 0.75, "lavish": 1.33}  # these multiply all the engine's prices


class EagerPlayer:
    """Plays as `greedy` does, but names the best of the cards that would sell, if any would."""

    def __init__(self, game: Any, usual: Player) -> None:
        self.game, self.usual = game, usual

    def choose(self, state: Any, history: Sequence[Action]) -> Action:
        if self.game.turn(state).awaits == "card":
            selling = [card for card in self.game.legal(state) if self._would_sell(state, card)]
            if selling:
                return max(selling, key=partial(self._win_probability, state))
        return self.usual.choose(state, history)

    def _would_sell(self, state: Any, card: Action) -> bool:
        after = self.game.play(state, card)
        while after.auction:
            after = self.game.play(after, self.usual.choose(after, []))
        return bool(after.powers != state.powers)

    def _win_probability(self, state: Any, card: Action) -> float:
        return next(searcher_for(self.game).deepen(state, Limits(Budget(depth=1)), 0, card)).shares[state.mover]


@cache
def opening_values(game: Any) -> list[int]:
    """Returns each card's value to the engine in chips, as the mean of all seats before the set-up."""
    searcher: Any = new_searcher(game)
    naming, values = game.start().replace(phase=Phase.CARD), []
    for card in POWERS:
        searcher.greedy_action(game.play(naming, NameCard(card)), 0)
        values.append(searcher.memory.card_values[: game.seats].mean())
    return values


def repriced_player(game: Any, kind: str, seed: int) -> Player:
    """Returns a greedy player that adds a fixed or a random fraction of each card's value to its evaluation."""
    searcher: Any = new_searcher(game)
    rng = random.Random(seed)
    for number, chips in enumerate(opening_values(game)):
        factor = rng.lognormvariate(0, PRICE_NOISE) if kind == "opinionated" else PRICE_FACTORS[kind]
        searcher.memory.prices[number] = (factor - 1) * chips * searcher.memory.rounds_per_turn
        searcher.memory.priced_cards |= 1 << number
    return SearchPlayer(game, searcher, Budget(depth=1), seed)


def player_of(kind: str, rules: Rules, seed: int) -> Player:
    if kind == "usual":
        return player("greedy", rules, seed)
    if kind == "eager":
        return EagerPlayer(rules.game(), player("greedy", rules, seed))
    return repriced_player(rules.game(), kind, seed)


def play_game(seats: int, kinds: Sequence[str], seed: int) -> Match:
    rules = default_rules("Urigel", seats)
    game, players = rules.game(), [player_of(kind, rules, derive_seed(seed, seat)) for seat, kind in enumerate(kinds)]
    return play_match(game, game.start(), [], players, seed, 2000)


def count_trades(seats: int, kind: str, seed: int) -> tuple[int, int, int]:
    """Counts the auctions, sales and resales in one game among players of one kind."""
    match = play_game(seats, [kind] * seats, seed)
    game: Any = default_rules("Urigel", seats).game()
    trade = game.trade(match.states, match.actions)
    return trade.auctions, len(trade.sales), sum(sale.resold for sale in trade.sales)


def lone_share(seats: int, lone: str, others: str, seed: int) -> float:
    """Returns the result of one player among players of another kind. The seed chooses its seat."""
    seat = seed % seats
    kinds = [lone if other == seat else others for other in range(seats)]
    return share_of_win(seat, play_game(seats, kinds, seed).winners)


def percent(ratio: Ratio) -> str:
    share = ratio.share()
    return f"{share.mean:.1%} ({share.low:.1%} to {share.high:.1%})" if share else "-"


@click.command(help=__doc__)
@click.argument("seats", type=int)
@click.option("--games", default=100, help="For each kind of table; a lone seat gets four times as many.")
def main(seats: int, games: int) -> None:
    load_engine(default_rules("Urigel", seats).game())
    for kind in ("usual", "eager", "opinionated"):
        dead, resold = Ratio(), 0
        for auctions, sales, resales in parallel_map(partial(count_trades, seats, kind), range(games), JOBS):
            dead.add(auctions - sales, auctions)
            resold += resales
        print(f"{seats} seats, all {kind}: {percent(dead)} of auctions are dead; {resold / games:.1f} resales a game")
    for lone, others in (("eager", "usual"), ("thrifty", "usual"), ("lavish", "usual"), ("usual", "stingy")):
        won = Ratio()
        for share in parallel_map(partial(lone_share, seats, lone, others), range(4 * games), JOBS):
            won.add(share, 1)
        print(f"{seats} seats, one {lone} among the {others}: it wins {percent(won)} of {4 * games} games")


if __name__ == "__main__":
    main()
