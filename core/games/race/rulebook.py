"""The rules of Igel Ärgern and Urigel in words. docs/rules.md is generated from this text."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from kifu.core.game import AnyGame
from kifu.core.games.race.base import RaceGame
from kifu.core.games.race.course import Phase
from kifu.core.games.race.igel import Igel
from kifu.core.games.race.powers import POWERS, parse_powers
from kifu.core.games.race.urigel import Urigel
from kifu.core.messages import N_, ListOf, Message, Plural, Seat
from kifu.core.rulebook import Card, Example, Paragraph, Rulebook, Section, house, play_example, reading, stated

_IGEL_SOURCE = "http://www.gamecabinet.com/rules/IgelArgern.html"
_FIRST_TURN = "3: a2-a3 a1-a2 a3-b3"

POWER_EFFECTS: dict[str, Paragraph] = {
    "Fizzy": [
        stated(
            N_("With no free hedgehog, you may lift your lowest one in a stack to the top, instead of changing lanes."),
            "cannot-lift",
        ),
        reading(N_("Others may lie below it.")),
        house(N_("This works in a pit, but not in the goal, nor if it is on top already.")),
    ],
    "Turbo": [
        stated(N_("You roll two dice and play two legs.")),
        house(N_("Roll both at once, and use them in either order.")),
    ],
    "Memory": [
        stated(
            N_("You keep a spare die. Each leg uses a rolled die or the spare, and the unused one becomes the spare."),
            "no-such-die",
        ),
        house(N_("Roll a missing spare before your next roll, until it shows a lane; it is lost with the power.")),
    ],
    "Sandwich": [
        stated(N_("Your free hedgehog may carry all below it, down to another of yours."), "bad-sandwich"),
        reading(N_("This works in both steps.")),
    ],
    "Tube": [stated(N_("The first and the last lane are neighbours."))],
    "Urhedgehog": [stated(N_("Pits do nothing.")), reading(N_("This holds for all hedgehogs, and for Jostle."))],
    "Anarcho": [stated(N_("Your lane change may move anybody's free hedgehog."))],
    "Jostle": [
        stated(N_("Entering a square pushes its stack one column forward, and so on down the lane, except in a pit.")),
        house(
            N_(
                "Nothing is pushed in the goal, the set-up or a lift; elsewhere both steps must push, "
                "the moving hedgehogs leave first, and a pushed stack keeps its order."
            )
        ),
    ],
    "ForwardFirst": [
        stated(N_("The advance comes before the lane change.")),
        reading(N_("This order is compulsory, but the lane change is not.")),
    ],
    "Backwards": [
        stated(N_("A hedgehog may move away from the goal (Urigel's version of this rule).")),
        reading(N_("The advance may take anybody's hedgehog one column back, except from the start.")),
    ],
}
_WHEN_POWERS_ACT = reading(N_("A power acts only in its holder's turns."), "no-power")

_RACE = Section(
    Message(N_("The race")),
    rules=[
        [
            stated(
                N_(
                    "To set up, take turns to put a hedgehog on one of the lowest stacks in column a, where an empty "
                    "square is lowest. If you are in all of those already, take any start square. Seat 1 then rolls."
                ),
                "not-lowest",
            )
        ],
        [
            stated(
                N_(
                    "Only a free hedgehog moves: one that is on top and not held by a pit. A pit holds its stack "
                    "while any hedgehog is in an earlier column, as judged before each step."
                ),
                "in-pit",
            ),
            reading(N_("A hedgehog in the goal is not free."), "at-goal"),
        ],
        [
            stated(N_("In your turn, roll the die and play a leg of two steps.")),
            stated(
                N_("First you may move a free hedgehog of yours to a neighbouring lane, whatever the die shows."),
                "not-yours",
                "not-adjacent",
            ),
            stated(
                N_("Then you must advance anybody's free hedgehog in the rolled lane by one column, if there is one."),
                "must-advance",
                "wrong-lane",
            ),
        ],
        [house(N_("A face that means nothing on this course is rolled again, and is not written."), "bad-roll")],
    ],
)
_NOTATION = stated(
    N_(
        "Type @a3 to set up on a3, 3: for a roll of 3, a2-b2 for a step, and skip for no lane change. With powers, "
        "35: is two dice, use=3 picks a die, keep=3 rolls a spare, ^c2 lifts, and a2-b2x3 carries three hedgehogs."
    )
)

# Each of these tables has a sentence for every value of one option.
_NAMING = {
    "free": N_("The mover names any card in play, whoever has it."),
    "drawn": N_("A card is drawn by lot from all that are in play, whoever has it."),
}
_BIDDING = {
    "once": N_("Each seat bids or passes once, starting after the mover and ending with the mover."),
    "open": N_(
        "Bidding starts after the mover, and goes round until only the highest bidder is left. A pass is final."
    ),
}

_OPTION_EFFECTS: dict[str, Paragraph] = {
    "Lanes": [stated(N_("The number of lanes, from 3 to 6."))],
    "Columns": [stated(N_("The number of columns with start and goal, from 5 to 12."))],
    "Pits": [
        stated(N_("Squares between start and goal, or none. A smaller course drops default pits that do not fit."))
    ],
    "Rules": [stated(N_("The powers that every seat has: their names, all or none."))],
    "HedgehogsHome": [stated(N_("How many must reach the goal, from 1 to 4."))],
}
_URIGEL_OPTION_EFFECTS: dict[str, Paragraph] = {
    **_OPTION_EFFECTS,
    "Lanes": [stated(N_("The number of lanes, from 3 to 5."))],
    "Cards": [stated(N_("The cards in play: one or more names, or all."))],
    "Deal": [house(N_("With 1:Turbo+12, seat 1 starts with Turbo and 12 chips (+12 is optional)."))],
    "MaxBid": [house(N_("The limit for bids and reserves, from 1 to 9999."))],
    "Sixes": [stated(N_("How many sides of the die show a 6, from 0 to 5."))],
    "Naming": [stated(N_("With drawn, the card comes by lot. It is typed as usual."))],
    "Bidding": [stated(N_("With open, bidding goes on until one bidder is left."))],
    "ChipReturn": [stated(N_("How many chips go back in rule 7, from 1 to 9."))],
}


def option_effects(game: AnyGame) -> dict[str, Paragraph]:
    return _URIGEL_OPTION_EFFECTS if isinstance(game, Urigel) else _OPTION_EFFECTS


def describe_cards(names: Iterable[str], in_play: Collection[str]) -> list[Card]:
    added = [stated(N_("The variant adds this card."))]
    return [Card(name, POWER_EFFECTS.get(name, added), POWERS.get(name), name in in_play) for name in names]


def _course(game: RaceGame) -> Section:
    course = game.course
    pits = [course.squares[index] for index in sorted(course.pits)]
    text = N_(
        "Each player races four hedgehogs along {lanes} lanes, from column a to the goal in column {goal}. "
        "c2 is column c in lane 2. A hedgehog that enters an occupied square goes on top of the stack."
    )
    paragraph = [
        stated(text, lanes=course.lanes, goal=str(course.squares[-1])[0]),
        stated(Plural("There is a pit on {pits}.", "There are pits on {pits}."), count=len(pits), pits=ListOf(pits))
        if pits
        else stated(N_("There are no pits.")),
    ]
    return Section(Message(N_("The course")), paragraph)


def _example(game: RaceGame, *turns: str) -> Example:
    state = game.start()
    while state.phase is Phase.SET_UP:
        state = game.play(state, game.legal(state)[0])
    return play_example(game, state, turns, Message(N_("After the set-up, a game might begin like this.")))


def _igel(game: Igel) -> Rulebook:
    powers = parse_powers(game.settings["Rules"])
    goal = Plural(
        "You win as soon as {count} of your hedgehogs is in the goal, covered or not, whoever moved it.",
        "You win as soon as {count} of your hedgehogs are in the goal, covered or not, whoever moved them.",
    )
    winning = [
        stated(goal, count=game.to_finish),
        stated(N_("Your score is your number of hedgehogs in the goal.")),
        house(N_("Seats that get there with the same step share the win.")),
    ]
    introduction = [
        stated(N_("These are ten of the game's forty optional rules, as Project Urigel describes them.")),
        stated(N_("Every seat has {powers}. Powers take priority over the rules above."), powers=ListOf(powers))
        if powers
        else stated(N_("None is in use unless the option Rules names it.")),
        _WHEN_POWERS_ACT,
    ]
    sections = [
        _course(game),
        _RACE,
        Section(Message(N_("Winning")), rules=[winning], first_number=len(_RACE.rules) + 1),
        Section(Message(N_("Powers")), introduction, cards=describe_cards(POWERS, powers)),
    ]
    return Rulebook(
        Message(N_("Igel Ärgern")),
        [stated(N_("The game is by Doris Matthäus and Frank Nestel."))],
        sections,
        _example(game, _FIRST_TURN, "3: skip b3-c3"),
        [_NOTATION],
        sources=[_IGEL_SOURCE],
    )


def _urigel_start(game: Urigel) -> Paragraph:
    if not game.deal:
        return [stated(N_("At first the bank has all cards, and no seat has chips."))]
    template = Plural(
        "{player} starts with {cards} and {count} chip.", "{player} starts with {cards} and {count} chips."
    )
    start = game.start()
    hands = [
        house(template, player=Seat(seat), cards=ListOf(sorted(cards)), count=start.chips[seat])
        for seat, cards in enumerate(start.powers)
        if cards
    ]
    return [*hands, stated(N_("The bank has all other cards."))]


def _urigel_sixes(game: Urigel) -> Paragraph:
    if not game.sixes:
        return [stated(N_("The die has no 6, so there are no auctions."), "bad-roll")]
    die = Plural(
        "The die has a side for each lane, and {count} side with a 6. A 6 starts an auction instead of a leg.",
        "The die has a side for each lane, and {count} sides with a 6. A 6 starts an auction instead of a leg.",
    )
    return [
        stated(die, count=game.sixes),
        reading(N_("With Turbo, one 6 or two start one auction, and a spare die does not avoid it.")),
    ]


def _urigel_auction_rules(game: Urigel) -> list[Paragraph]:
    bid = N_("A bid is a whole number of at least 1 that meets the reserve and tops all earlier bids.")
    sale = N_(
        "The highest bidder gets the card and takes that many chips: the seller's as far as they go, "
        "then the bank's. With no bid, nothing happens."
    )
    return [
        _urigel_start(game),
        _urigel_sixes(game),
        [
            stated(_NAMING[game.settings["Naming"]], "no-such-card"),
            stated(N_("Its owner, if any, sets a reserve of 1 or more."), "bid-too-low"),
        ],
        [
            stated(_BIDDING[game.settings["Bidding"]]),
            reading(N_("The owner does not bid.")),
            stated(bid, "bid-too-low"),
            house(N_("Bids and reserves go up to {limit}."), "bid-too-high", limit=game.max_bid),
        ],
        [stated(sale)],
    ]


def _urigel_winning_rules(game: Urigel) -> list[Paragraph]:
    finishing = Plural(
        "A seat with {count} hedgehog in the goal has finished. It passes every turn without rolling; no other may.",
        "A seat with {count} hedgehogs in the goal has finished. It passes every turn without rolling; no other may.",
    )
    after_finishing = N_(
        "Finishing ends the mover's turn; the seat keeps its cards, still bids and sells, "
        "and leaves any other hedgehogs in play."
    )
    returns = Plural(
        "After every turn, even a pass or an auction, each finished seat returns {count} chip.",
        "After every turn, even a pass or an auction, each finished seat returns {count} chips, or all that it has.",
    )
    winning = N_("A finished seat wins once it has no chips, after a step, a sale or a return. Several share the win.")
    return [
        [stated(finishing, "must-pass", "cannot-pass", count=game.to_finish), reading(after_finishing)],
        [stated(returns, count=game.chip_return), reading(N_("The turn in which it finished counts."))],
        [stated(winning)],
    ]


def _urigel(game: Urigel) -> Rulebook:
    credits = [
        stated(N_("Project Urigel is a fan variant of Igel Ärgern, which is by Doris Matthäus and Frank Nestel.")),
        house(N_("We have not seen Urigel's five-lane board, and use Igel's without lane 6.")),
        stated(N_("The options Sixes, Naming, Bidding, ChipReturn and HedgehogsHome are kifu's, for trying changes.")),
    ]
    aim = stated(N_("A card is a power that costs time: its buyer takes chips, and cannot win while holding any."))
    rules = [*_urigel_auction_rules(game), *_urigel_winning_rules(game)]
    sections = [
        _course(game),
        _RACE,
        Section(Message(N_("Auctions and winning")), [aim], rules),
        Section(Message(N_("Cards")), [_WHEN_POWERS_ACT], cards=describe_cards(game.cards, game.cards)),
    ]
    return Rulebook(
        Message(N_("Urigel")),
        credits,
        sections,
        _example(game, _FIRST_TURN, "6: 36: auction=Turbo bid=3 bid=5 pass"),
        [_NOTATION, stated(N_("In an auction, type auction=Turbo, reserve=2, bid=3 or pass."))],
    )


RULEBOOKS: dict[type, Callable[[Any], Rulebook]] = {Igel: _igel, Urigel: _urigel}
