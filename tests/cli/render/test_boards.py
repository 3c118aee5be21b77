"""What the two renderers make of boards that no built-in game has."""

import io
from xml.etree import ElementTree

import pytest

from kifu.cli.render.html.viewer import PageGame, render_viewer
from kifu.cli.render.svg.board import draw_position
from kifu.cli.render.text.board import draw_board
from kifu.cli.render.text.style import Styler
from kifu.core.actions import Step
from kifu.core.games.registry import make_game
from kifu.notation.record import Line, Move
from kifu.notation.validate.moves import Replay
from kifu.plugin import Board, Cell, Game, Panel, Piece, Square, Territorial, Turn, Word


class Easel(Game):
    """Its state is the board to draw."""

    name = "Easel"
    start = legal = play = outcome = None

    def turn(self, state):
        return Turn(0, 1, 0, True, "move")

    def board(self, state):
        return state


def board_of(columns, rows, **stacks):
    return Board(columns, rows, {Square.named(name): Cell(pieces) for name, pieces in stacks.items()})


def printed(board, seats=2, **marks):
    return draw_board(Easel({}, seats), board, [], Styler(io.StringIO()), **marks).splitlines()


def elements(board, seats=2):
    parts = draw_position(Easel({}, seats), board, []).parts
    return list(ElementTree.fromstring(f"<svg>{''.join(svg for _, svg in parts)}</svg>").iter())


def words(board, seats=2):
    return [element.text for element in elements(board, seats) if element.text]


def test_two_chessmen_share_a_square():
    board = board_of(3, 2, a1=[Piece(0, "Q"), Piece(1, "N")], c2=[Piece(1, "K")])
    focus, offer = Step(Square(0, 0), Square(2, 1)), Step(Square(0, 0), Square(1, 0))
    assert printed(board, focus=focus, offers=[offer]) == [
        "2  .   .  (k)",
        "1 (Qn) +   .",
        "   a   b   c",
    ]
    men = {each.get("href"): each.get("transform") for each in elements(board) if each.tag == "use"}
    assert men.keys() == {"#Q", "#N", "#K"}
    assert men["#Q"] != men["#N"]


def test_a_piece_shows_its_seat_where_its_case_cannot():
    board = board_of(3, 1, a1=[Piece(2, "K")], b1=[Piece(0, "歩"), Piece(1)], c1=[Piece(5), Piece(0)])
    assert printed(board, seats=6) == [
        "1  K:3  歩:1,2  61",
        "   a    b       c",
    ]
    assert words(board, seats=6)[4:10] == ["3", "歩", "1", "2", "6", "1"]


def test_the_letter_x_is_no_unnamed_chessman():
    assert "X" in words(board_of(1, 1, a1=[Piece(0, "X")]))


def test_the_largest_board():
    board = board_of(26, 26, z26=[Piece(0)], a1=[Piece(1, "W")])
    lines = printed(board)
    assert (lines[0].rindex("1"), lines[-2][:5]) == (lines[-1].index("z"), " 1  w")
    assert {"z", "26", "W"} <= set(words(board))


def test_a_picture_counts_what_it_leaves_out_of_a_tall_stack():
    assert "+4" in words(board_of(1, 1, a1=[Piece(0)] * 12))


def test_no_board_no_grid():
    assert (printed(Board()), words(Board())) == ([], ["Seat 1", "Seat 2"])
    assert printed(Board(panels=[Panel(["3 chips", "a hat"]), Panel()], notes=["5 left"])) == [
        "5 left",
        "Seat 1  3 chips, a hat",
    ]


def test_a_games_words_stay_text():
    board = board_of(1, 1, a1=[Piece(0, "<\x1b")])._replace(panels=[Panel(["<i>\x1b"]), Panel()], notes=["&\x1b"])
    assert "".join(printed(board)).count("\ufffd") == 3
    assert {"<\ufffd", "<i>\ufffd", "&\ufffd"} <= set(words(board))


def test_a_page_has_room_for_its_tallest_position():
    game, tall, move = Easel({}, 2), Board(notes=["a note"] * 5), Move("go")
    played = Replay(Line([move]), [Board(), tall], [Word("go")], [move])
    page = render_viewer([PageGame(game, [], {}, played, "", "*")])
    width, height, _ = draw_position(game, tall, [])
    assert f'"size":[{width},{height}]' in "".join(page)


@pytest.mark.parametrize(("bonus", "terms"), [(0, "1.5 komi"), (-2, "1.5 komi - 2 bonus")])
def test_the_terms_add_up_to_a_variants_score(bonus, terms):
    class Variant(Territorial):
        def scores(self, state):
            return tuple(score + bonus for score in super().scores(state))

    game = make_game(Variant, {"Komi": "1.5"}, 2)
    assert words(game.board(game.start()))[-8:-6] == [f"0 pieces + 0 empty + 0 doubled + {terms}", str(1.5 + bonus)]
