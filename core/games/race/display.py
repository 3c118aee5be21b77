"""What a race shows.
A race in words, and the dice of a turn.
What Urigel shows besides the race: chips, cards and the auction.
Urigel's auctions and chips in words.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from kifu.core.actions import PASS, SKIP, Action, Bid, Keep, Lift, NameCard, PlaceHedgehog, Reserve, Roll, Step, Use
from kifu.core.board import Board, Cell, Die, Event, Market, Narrator, Panel, Piece, Track
from kifu.core.games.race.auctions import settled
from kifu.core.games.race.course import Auction, Course, Phase, Race, Stack
from kifu.core.messages import counted, listed


def race_board(course: Course, state: Race) -> Board:
    cells = {course.squares[index]: _cell(stack) for index, stack in enumerate(state.stacks) if stack}
    at_goal = course.at_goal(state.stacks, len(state.spares))
    panels = [Panel([f"{home} home"], spare_die=spare) for home, spare in zip(at_goal, state.spares, strict=True)]
    pits = frozenset(course.squares[index] for index in course.pits)
    die = state.die if state.phase in (Phase.LANE_CHANGE, Phase.ADVANCE) else 0
    return Board(course.columns, course.lanes, cells, panels, track=Track(pits, die), narrator=RaceNarrator(course))


@lru_cache(maxsize=1024)
def _cell(stack: Stack) -> Cell:
    return Cell(tuple(map(Piece, stack)))


@dataclass(frozen=True)
class RaceNarrator:
    course: Course

    def events(self, before: Race, action: Action, after: Race) -> list[Event]:
        events = [Event(before.mover, self._deed(before, action))]
        if isinstance(action, Step) and "Jostle" in before.powers[before.mover]:
            events += self._pushes(before, action, after)
        for idle in after.idle:
            is_new = idle not in before.idle or isinstance(action, Use)
            if idle.phase is Phase.ADVANCE and is_new:
                events.append(Event(idle.mover, f"has nothing to move forward in lane {idle.die}"))
        return events

    def dice(self, turn: Sequence[tuple[Race, Action]]) -> list[Die]:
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
                    dice = _with_chosen(dice, face)
        return dice

    def _deed(self, state: Race, action: Action) -> str:
        match action:
            case PlaceHedgehog(square):
                return f"puts a hedgehog on {square}"
            case Keep(face):
                return f"rolls a {face} to keep as a spare"
            case Roll(faces):
                return f"rolls {listed(f'a {face}' for face in faces)}"
            case Use(face):
                return f"uses the {face}"
            case Lift(square):
                return f"lifts a hedgehog to the top of {square}"
            case Step():
                return self._step(state, action)
        return "stays in lane" if action == SKIP else f"plays {action}"

    def _step(self, state: Race, step: Step) -> str:
        owner = state.stacks[self.course.indices[step.origin]][-1]
        moved = "a hedgehog" if owner == state.mover else f"a hedgehog of seat {owner + 1}"
        if step.sandwich:
            moved = f"a sandwich of {step.sandwich}"
        if step.sideways:
            way = "sideways"
        elif step.target.column < step.origin.column:
            way = "back"
        elif self.course.indices[step.target] >= self.course.goal:
            way = "home"
        else:
            way = "forward"
        return f"moves {moved} {way}, {step.origin} to {step.target}"

    def _pushes(self, before: Race, step: Step, after: Race) -> Iterator[Event]:
        """A square's occupants were pushed on if it now holds nothing but the hedgehogs that arrived."""
        course, arriving = self.course, step.sandwich or 1
        origin = course.indices[step.origin]
        for index in range(course.indices[step.target], course.goal, course.lanes):
            occupants = before.stacks[index]
            if index == origin:  # after a step back
                occupants = occupants[: -(step.sandwich or 1)]
            if not occupants or len(after.stacks[index]) != arriving:
                return
            start, end = course.squares[index], course.squares[index + course.lanes]
            arriving = len(occupants)
            if arriving == 1:
                words = f"pushes a hedgehog of seat {occupants[0] + 1} from {start} to {end} with Jostle"
            else:
                words = f"pushes {arriving} hedgehogs from {start} to {end} with Jostle"
            yield Event(before.mover, words, pushed=(start, end))


def _with_chosen(dice: Sequence[Die], face: int) -> list[Die]:
    dice = [die._replace(chosen=False, spent=die.spent or die.chosen) for die in dice]
    for place, die in enumerate(dice):
        if die.face == face and not die.spent:
            dice[place] = die._replace(chosen=True)
            break
    return dice


def with_market(board: Board, state: Race, cards: Sequence[str]) -> Board:
    panels = [
        Panel([*panel.facts, counted(chips, "chip")], cards=sorted(held), spare_die=panel.spare_die)
        for panel, chips, held in zip(board.panels, state.chips, state.powers, strict=True)
    ]
    sold = frozenset().union(*state.powers)
    bank = [card for card in cards if card not in sold]
    sale = _sale(state.auction, state.phase) if state.auction else ""
    narrator = AuctionNarrator(board.narrator) if board.narrator else None
    return board._replace(panels=panels, market=Market(bank, sale), narrator=narrator)


def _sale(auction: Auction, phase: Phase) -> str:
    parts = [f"For sale: {auction.card}, from {seller(auction)}"]
    if auction.owner is not None and phase is not Phase.RESERVE:
        parts.append(f"reserve {auction.reserve}")
    if auction.bidder is not None:
        parts.append(f"seat {auction.bidder + 1} bids {auction.bid}")
    return "; ".join(parts)


@dataclass(frozen=True)
class AuctionNarrator:
    race: Narrator

    def events(self, before: Race, action: Action, after: Race) -> list[Event]:
        if before.auction:
            return _bidding(before, before.auction, action, after)
        if after.auction and isinstance(action, NameCard):
            return [Event(before.mover, f"puts {action.card} up for sale, from {seller(after.auction)}")]
        if action == PASS:
            events = [Event(before.mover, "has finished, and passes")]
        else:
            events = list(self.race.events(before, action, after))
        if after.phase is Phase.CARD:
            events[0] = Event(before.mover, f"{events[0].words}, which opens an auction")
        return events + _returns(before, after)

    def dice(self, turn: Sequence[tuple[Race, Action]]) -> Sequence[Die]:
        return self.race.dice(turn)


def seller(auction: Auction) -> str:
    return "the bank" if auction.owner is None else f"seat {auction.owner + 1}"


def _returns(before: Race, after: Race) -> list[Event]:
    """The chips that finished seats give back at the end of a turn."""
    chips = enumerate(zip(before.chips, after.chips, strict=True))
    return [Event(seat, f"returns {counted(had - has, 'chip')}") for seat, (had, has) in chips if has < had]


def _bidding(before: Race, auction: Auction, action: Action, after: Race) -> list[Event]:
    if isinstance(action, Reserve):
        return [Event(auction.owner, f"sets a reserve of {action.number}")]
    seat = auction.waiting[0]
    if isinstance(action, Bid):
        deed = f"bids {action.number}"
        auction = auction._replace(bidder=seat, bid=action.number)
    else:
        deed = "passes"
    if after.auction:
        return [Event(seat, deed)]
    return [Event(seat, deed), _close(auction), *_returns(settled(before, auction), after)]


def _close(auction: Auction) -> Event:
    if auction.bidder is None:
        return Event(None, f"Nobody bids, so {auction.card} stays with {seller(auction)}")
    return Event(auction.bidder, f"buys {auction.card} from {seller(auction)} for {counted(auction.bid, 'chip')}")
