"""What a race shows: its board, the dice of a turn, and a sentence for each thing that happens.

The first half serves both races. The second adds Urigel's chips, cards and auctions.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from kifu.core.actions import PASS, Action, Bid, Keep, Lift, NameCard, PlaceHedgehog, Reserve, Roll, Step, Use
from kifu.core.board import Board, Cell, Die, Event, Market, Panel, Piece, Track
from kifu.core.games.race.auctions import settle_auction
from kifu.core.games.race.course import Auction, Course, Phase, RaceState, Stack
from kifu.core.messages import N_, Message, Plural, Seat, Text, sentences

# For each direction: the mover's own hedgehog, another seat's, and a sandwich.
_SIDEWAYS = (
    N_("{player} moves a hedgehog sideways, {origin} to {target}."),
    N_("{player} moves a hedgehog of {owner} sideways, {origin} to {target}."),
    N_("{player} moves a sandwich of {size} sideways, {origin} to {target}."),
)
_BACK = (
    N_("{player} moves a hedgehog back, {origin} to {target}."),
    N_("{player} moves a hedgehog of {owner} back, {origin} to {target}."),
    N_("{player} moves a sandwich of {size} back, {origin} to {target}."),
)
_HOME = (
    N_("{player} moves a hedgehog home, {origin} to {target}."),
    N_("{player} moves a hedgehog of {owner} home, {origin} to {target}."),
    N_("{player} moves a sandwich of {size} home, {origin} to {target}."),
)
_FORWARD = (
    N_("{player} moves a hedgehog forward, {origin} to {target}."),
    N_("{player} moves a hedgehog of {owner} forward, {origin} to {target}."),
    N_("{player} moves a sandwich of {size} forward, {origin} to {target}."),
)


def race_board(course: Course, state: RaceState) -> Board:
    cells = {course.squares[index]: _cell(stack) for index, stack in enumerate(state.stacks) if stack}
    panels = [
        # Translators: This is the number of a player's hedgehogs that are in the goal.
        Panel([Message(N_("{count} home"), count=home)], spare_die=spare)
        for home, spare in zip(course.count_home(state.stacks, len(state.spares)), state.spares, strict=True)
    ]
    pits = frozenset(course.squares[index] for index in course.pits)
    die = state.die if state.phase in (Phase.LANE_CHANGE, Phase.ADVANCE) else 0
    return Board(course.columns, course.lanes, cells, panels, track=Track(pits, die), narrator=RaceNarrator(course))


@lru_cache(maxsize=1024)
def _cell(stack: Stack) -> Cell:
    return Cell(tuple(map(Piece, stack)))


def _event(seat: int, template: str | Plural, /, **arguments: object) -> Event:
    """Returns the event in which this seat is the {player}."""
    return Event(seat, Message(template, player=Seat(seat), **arguments))


@dataclass(frozen=True)
class RaceNarrator:
    """Describes the actions of a race, apart from auctions."""

    course: Course

    def events(self, before: RaceState, action: Action, after: RaceState) -> list[Event]:
        events = [self._describe_action(before, action)]
        if isinstance(action, Step) and "Jostle" in before.powers[before.mover]:
            events += self._describe_pushes(before, action, after)
        for step in after.omitted_steps:
            # `Use` begins a new leg, whose step may equal that of the last leg if both dice show the same face.
            if step.phase is Phase.ADVANCE and (step not in before.omitted_steps or isinstance(action, Use)):
                template = N_("{player} has nothing to move forward in lane {lane}.")
                events.append(_event(step.mover, template, lane=step.die))
        return events

    def dice(self, turn: Sequence[tuple[RaceState, Action]]) -> list[Die]:
        dice: list[Die] = []
        for state, action in turn:
            match action:
                case Keep(face):
                    dice = [Die(face, spare=True)]
                case Roll(faces):
                    dice = [Die(face) for face in faces]
                    if spare := state.spares[state.mover]:
                        dice.append(Die(spare, spare=True))
                case Use(face):
                    dice = [die._replace(chosen=False, spent=die.spent or die.chosen) for die in dice]
                    for index, die in enumerate(dice):
                        if die.face == face and not die.spent:
                            dice[index] = die._replace(chosen=True)
                            break
        return dice

    def _describe_action(self, state: RaceState, action: Action) -> Event:
        mover = state.mover
        match action:
            case PlaceHedgehog(square):
                return _event(mover, N_("{player} puts a hedgehog on {square}."), square=square)
            case Keep(face):
                return _event(mover, N_("{player} rolls a {face} to keep as a spare."), face=face)
            case Roll((face,)):
                return _event(mover, N_("{player} rolls a {face}."), face=face)
            case Roll((first, second)):
                return _event(mover, N_("{player} rolls a {first} and a {second}."), first=first, second=second)
            case Use(face):
                return _event(mover, N_("{player} uses the {face}."), face=face)
            case Lift(square):
                return _event(mover, N_("{player} lifts a hedgehog to the top of {square}."), square=square)
            case Step():
                return self._describe_step(state, action)
        if action == PASS:
            return _event(mover, N_("{player} has finished, and passes."))
        return _event(mover, N_("{player} stays in lane."))

    def _describe_step(self, state: RaceState, step: Step) -> Event:
        if step.sideways:
            own, other, sandwich = _SIDEWAYS
        elif step.target.column < step.origin.column:
            own, other, sandwich = _BACK
        else:
            own, other, sandwich = _HOME if self.course.indices[step.target] >= self.course.goal else _FORWARD
        owner = Seat(state.stacks[self.course.indices[step.origin]][-1])
        template = sandwich if step.sandwich else own if owner.seat == state.mover else other
        return _event(state.mover, template, owner=owner, size=step.sandwich, origin=step.origin, target=step.target)

    def _describe_pushes(self, before: RaceState, step: Step, after: RaceState) -> Iterator[Event]:
        """Follows Jostle down the lane. A stack was pushed if its square now holds only the hedgehogs that arrived."""
        course, arriving = self.course, step.sandwich or 1
        for index in range(course.indices[step.target], course.goal, course.lanes):
            pushed = before.stacks[index]
            if index == course.indices[step.origin]:  # after a step back, the hedgehogs that moved have left
                pushed = pushed[: -(step.sandwich or 1)]
            if not pushed or len(after.stacks[index]) != arriving:
                return
            start, end, arriving = course.squares[index], course.squares[index + course.lanes], len(pushed)
            template = (
                N_("{player} pushes a hedgehog of {owner} from {origin} to {target} with Jostle.")
                if arriving == 1
                else N_("{player} pushes {size} hedgehogs from {origin} to {target} with Jostle.")
            )
            event = _event(before.mover, template, owner=Seat(pushed[0]), size=arriving, origin=start, target=end)
            yield event._replace(pushed=(start, end))


def urigel_board(course: Course, state: RaceState, bank: Sequence[str]) -> Board:
    """Returns the race's board with chips, cards and the auction added. `bank` has the cards that no seat holds."""
    board, chips = race_board(course, state), Plural("{count} chip", "{count} chips")
    panels = [
        panel._replace(facts=[*panel.facts, Message(chips, count=count)], cards=sorted(held))
        for panel, count, held in zip(board.panels, state.chips, state.powers, strict=True)
    ]
    sale = _describe_auction(state.auction, state.phase) if state.auction else ""
    return board._replace(panels=panels, market=Market(bank, sale), narrator=UrigelNarrator(course))


def _describe_auction(auction: Auction, phase: Phase) -> Text:
    if auction.owner is None:
        parts = [Message(N_("The bank is selling {card}."), card=auction.card)]
    else:
        parts = [Message(N_("{player} is selling {card}."), player=Seat(auction.owner), card=auction.card)]
        if phase is not Phase.RESERVE:
            parts.append(Message(N_("The reserve is {amount}."), amount=auction.reserve))
    if auction.bidder is not None:
        parts.append(Message(N_("{player} bids {amount}."), player=Seat(auction.bidder), amount=auction.bid))
    return sentences(*parts)


class UrigelNarrator(RaceNarrator):
    """Also describes auctions and the return of chips."""

    def events(self, before: RaceState, action: Action, after: RaceState) -> list[Event]:
        if before.auction:
            return _describe_bidding(before, before.auction, action, after)
        if after.auction and isinstance(action, NameCard):
            if after.auction.owner is None:
                return [_event(before.mover, N_("{player} puts {card} up for sale, from the bank."), card=action.card)]
            template = N_("{player} puts {card} up for sale, from {owner}.")
            return [_event(before.mover, template, card=action.card, owner=Seat(after.auction.owner))]
        events = super().events(before, action, after)
        if after.phase is Phase.CARD:
            events[0] = Event(before.mover, sentences(events[0].words, Message(N_("That opens an auction."))))
        return events + _describe_returned_chips(before, after)


def _describe_returned_chips(before: RaceState, after: RaceState) -> list[Event]:
    """Describes the chips that finished seats give back at the end of a turn."""
    template = Plural("{player} returns {count} chip.", "{player} returns {count} chips.")
    chips = enumerate(zip(before.chips, after.chips, strict=True))
    return [_event(seat, template, count=old - new) for seat, (old, new) in chips if new < old]


def _describe_bidding(before: RaceState, auction: Auction, action: Action, after: RaceState) -> list[Event]:
    seat = before.actor
    if isinstance(action, Reserve):
        return [_event(seat, N_("{player} sets a reserve of {amount}."), amount=action.number)]
    if isinstance(action, Bid):
        event = _event(seat, N_("{player} bids {amount}."), amount=action.number)
        auction = auction._replace(bidder=seat, bid=action.number)
    else:
        event = _event(seat, N_("{player} passes."))
    if after.auction:
        return [event]
    return [event, _describe_sale(auction), *_describe_returned_chips(settle_auction(before, auction), after)]


def _describe_sale(auction: Auction) -> Event:
    card, owner = auction.card, None if auction.owner is None else Seat(auction.owner)
    if auction.bidder is None:
        if owner is None:
            return Event(None, Message(N_("Nobody bids, so {card} stays with the bank."), card=card))
        return Event(None, Message(N_("Nobody bids, so {card} stays with {owner}."), card=card, owner=owner))
    from_bank = Plural(
        "{player} buys {card} from the bank for {count} chip.",
        "{player} buys {card} from the bank for {count} chips.",
    )
    from_seat = Plural(
        "{player} buys {card} from {owner} for {count} chip.",
        "{player} buys {card} from {owner} for {count} chips.",
    )
    return _event(auction.bidder, from_bank if owner is None else from_seat, card=card, owner=owner, count=auction.bid)
