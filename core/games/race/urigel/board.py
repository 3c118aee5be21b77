"""What Urigel shows besides the race: chips, cards and the auction."""

from collections.abc import Sequence

from kifu.core.board import Board, Market, Panel
from kifu.core.games.race.state import Auction, Phase, Race
from kifu.core.games.race.urigel.narration import AuctionNarrator, seller
from kifu.core.wording import counted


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
