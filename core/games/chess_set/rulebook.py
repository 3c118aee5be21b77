"""The rules of Chess Territorial, ChessNim and CheGo in words. docs/rules.md is generated from this text."""

from collections.abc import Callable
from typing import Any

from kifu.core.games.chess_set.base import FULL_SET, ChessSetGame
from kifu.core.games.chess_set.chego import CheGo
from kifu.core.games.chess_set.chessnim import ChessNim
from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.core.messages import N_, Message, Plural
from kifu.core.rulebook import Example, Paragraph, Rulebook, Section, house, play_example, reading, stated

_RULES_HEADING = Message(N_("Rules"))
_BY_PFEIFFER = [stated(N_("The game is by Alfred Pfeiffer."))]
_NOTATION = [
    stated(
        N_(
            "Type N@f3 to place a knight on f3, and pass to pass. The letters are K king, Q queen, R rook, B bishop, "
            "N knight and P pawn. The board shows White in capitals and Black in lower case."
        )
    )
]

# Each of these tables has a sentence for every value of one option.
_KING_RULE = {
    "edge": N_("The king goes on the edge of the board."),
    "free": N_("The king may go on any square."),
    "corner": N_("The king goes in a corner."),
}
_QUEEN_RULE = {
    "black": Plural(
        "When Black holds only the queen and {count} other piece, Black must place the queen.",
        "When Black holds only the queen and {count} other pieces, Black must place the queen.",
    ),
    "white": Plural(
        "When White holds only the queen and {count} other piece, White must place the queen.",
        "When White holds only the queen and {count} other pieces, White must place the queen.",
    ),
    "both": Plural(
        "A side that holds only the queen and {count} other piece must place the queen.",
        "A side that holds only the queen and {count} other pieces must place the queen.",
    ),
}
_ADJACENCY = {
    "orthogonal": N_("Diagonal neighbours do not count."),
    "all": N_("Diagonal neighbours count too."),
}
_DOUBLING = {
    "both": N_(
        "A square of territory scores 1, or 2 if it is joined along ranks and files to the side's king or queen, "
        "or to both."
    ),
    "king": N_("A square of territory scores 1, or 2 if it is joined along ranks and files to the side's king."),
    "queen": N_("A square of territory scores 1, or 2 if it is joined along ranks and files to the side's queen."),
    "none": N_("A square of territory scores 1, and nothing counts double."),
}
_LINK = {
    "territory": N_(
        "The path may run through any of the side's territory, and a doubling piece's own square scores 2."
    ),
    "pieces": N_(
        "The path runs only through the side's pieces, though it may end on an empty square, "
        "and a doubling piece's own square scores 2."
    ),
}
_CONTROL = {
    "majority": N_(
        "An empty square belongs to the side that reaches it with more pieces. With equal numbers it is neutral."
    ),
    "sole": N_("An empty square belongs to a side if only that side reaches it. Otherwise it is neutral."),
}

OPTION_EFFECTS: dict[str, Paragraph] = {
    "Adjacency": [stated(N_("With all, diagonal neighbours count in rule 6 (not in rule 7)."))],
    "Link": [stated(N_("With pieces, an empty square can score 2 but ends the path."))],
    "KingRule": [
        stated(N_("Where a king goes: edge, free (anywhere) or corner.")),
        reading(N_("The designer names a king rule without defining it, and kifu takes it to be edge.")),
    ],
    "QueenRule": [stated(N_("Whom rule 4 binds: black, white, both or none."))],
    "Komi": [stated(N_("Points added to Black's, from -64 to 64 in steps of 0.5."))],
    "QueenBefore": [
        stated(
            N_(
                "The number of other pieces in rule 4, from 1 to 14. With 8 the queen is among the first eight "
                "pieces, and with 14 it follows the king."
            )
        )
    ],
    "Doubling": [stated(N_("Which pieces double in rule 7: both, king, queen or none."))],
    "Pieces": [stated(N_("Each side's hand, in letters. K* is an endless supply of kings."))],
    "Control": [stated(N_("With sole, any square that both sides reach is neutral."))],
}


def _basics(game: ChessSetGame) -> Section:
    if game.hand == FULL_SET:
        hand = stated(N_("Each side holds the 16 pieces of a chess set."))
    elif "*" in game.hand:
        hand = stated(N_("Each side holds {pieces}. A piece with a * never runs out."), pieces=game.hand)
    else:
        hand = stated(N_("Each side holds {pieces}."), pieces=game.hand)
    paragraph = [
        stated(N_("The chess board starts empty, and a1 is a dark square.")),
        hand,
        stated(
            N_("White begins, and the sides take turns to place a piece from their hand on an empty square."),
            "not-in-hand",
            "occupied",
        ),
        stated(
            N_(
                "Pieces never move, and there is no check. A piece reaches the squares that it would attack in "
                "chess, so a piece of either side ends a line."
            )
        ),
    ]
    return Section(Message(N_("Placing pieces")), paragraph)


def _example(game: ChessSetGame, actions: str, mistake: str) -> Example:
    return play_example(game, game.start(), actions.split(), Message(N_("A game might begin like this.")), mistake)


def _territorial_placement_rules(game: Territorial) -> list[Paragraph]:
    king_rule, queen_rule = game.settings["KingRule"], game.settings["QueenRule"]
    if queen_rule == "none":
        queen = stated(N_("Either side may keep its queen for as long as it likes."))
    else:
        queen = stated(_QUEEN_RULE[queen_rule], "queen-last", count=int(game.settings["QueenBefore"]))
    return [
        [stated(N_("Each side places its king first."), "king-first"), stated(_KING_RULE[king_rule], "king-edge")],
        [
            stated(
                N_(
                    "Any piece but a pawn is a high piece. After the king, a high piece goes on a square "
                    "from which it reaches a piece of its own side."
                ),
                "no-anchor",
            )
        ],
        [
            stated(
                N_("A pawn goes on a square that one of its side's high pieces reaches. The king is one of them."),
                "no-anchor",
            ),
            reading(N_("Pawns may stand on any rank, and both bishops on one colour.")),
        ],
        [queen],
        [
            stated(N_("The game ends when all pieces are placed.")),
            house(
                N_(
                    "A side passes if, and only if, it cannot place; if neither side can, the game ends, "
                    "and pieces in hand score nothing."
                ),
                "cannot-pass",
            ),
        ],
    ]


def _territorial_scoring_rules(game: Territorial) -> list[Paragraph]:
    settings = game.settings
    doubling = [stated(_DOUBLING[settings["Doubling"]])]
    if settings["Doubling"] != "none":
        doubling.append(reading(_LINK[settings["Link"]]))
    result = [stated(N_("The higher score wins, and equal scores draw."))]
    if game.komi:
        result.insert(0, stated(N_("A komi of {komi} is added to Black's score."), komi=settings["Komi"]))
    territory = [
        stated(N_("A side's territory is its pieces' squares and the empty squares of its colour next to them.")),
        reading(N_("Light squares are White's colour, and dark squares are Black's.")),
        reading(_ADJACENCY[settings["Adjacency"]]),
    ]
    return [territory, doubling, result]


def _territorial(game: Territorial) -> Rulebook:
    credits = [
        stated(
            N_(
                "The game is by Kanare Kato. These rules follow his outline. We have not seen the full rulebook, "
                "which may settle the readings otherwise."
            )
        )
    ]
    aim = [stated(N_("The aim is to have the territory that scores more."))]
    rules = [*_territorial_placement_rules(game), *_territorial_scoring_rules(game)]
    return Rulebook(
        Message(N_("Chess Territorial")),
        credits,
        [_basics(game), Section(_RULES_HEADING, aim, rules)],
        _example(game, "K@e1 K@d8 P@e2 R@d5 N@f4 P@c7", mistake="P@a4"),
        _NOTATION,
        sources=[
            "https://note.com/kanare_abstract/n/n1050c8f9f5d9",
            "https://kanare-abstract.com/en/pages/chess-territorial",
        ],
    )


def _chessnim(game: ChessNim) -> Rulebook:
    rules = [
        [stated(N_("An empty square that no piece reaches is free."))],
        [stated(N_("A piece may go on any empty square, provided that fewer squares are then free."), "no-progress")],
        [
            stated(N_("The side that places last wins.")),
            reading(
                N_("A side that cannot place loses, even if squares are free, and there is no passing and no score."),
                "cannot-pass",
            ),
        ],
    ]
    return Rulebook(
        Message(N_("ChessNim")),
        _BY_PFEIFFER,
        [_basics(game), Section(_RULES_HEADING, rules=rules)],
        _example(game, "Q@d4 Q@e6 R@a1 R@h7", mistake="P@d5"),
        _NOTATION,
        sources=["https://www.chessvariants.org/crossover.dir/chessnim.html"],
    )


def _chego(game: CheGo) -> Rulebook:
    placement = N_("A piece goes on a neutral square, from which it must reach an empty square and no piece.")
    rules = [
        [stated(_CONTROL[game.settings["Control"]])],
        [stated(placement, "not-neutral", "no-reach", "attacks-piece")],
        [
            stated(N_("Then every piece that no longer reaches an empty square is captured.")),
            house(N_("They all leave the game at once, and each counts as a capture for its owner's opponent.")),
        ],
        [stated(N_("A side may always pass.")), reading(N_("Two passes in a row end the game."))],
        [
            stated(N_("A side scores 1 for each of its squares and captures, and the higher score wins.")),
            house(N_("Equal scores draw.")),
        ],
    ]
    return Rulebook(
        Message(N_("CheGo")),
        _BY_PFEIFFER,
        [_basics(game), Section(_RULES_HEADING, rules=rules)],
        _example(game, "R@b2 N@f6 K@g3 B@e6", mistake="N@e8"),
        _NOTATION,
        sources=["https://www.chessvariants.org/crossover.dir/chego.html"],
    )


RULEBOOKS: dict[type, Callable[[Any], Rulebook]] = {Territorial: _territorial, ChessNim: _chessnim, CheGo: _chego}
