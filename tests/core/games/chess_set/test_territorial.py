"""Chess Territorial, rule by rule as docs/rules.md numbers them."""

import pytest

from tests.core.games.examples import (
    assert_board,
    assert_changes,
    assert_may_go,
    assert_refused,
    assert_state,
    play,
    played,
)

ROOKS = "K@e1 K@e8 R@e3 R@e5"
# Fourteen pieces a side, which leaves each a queen and a knight.
WHITE = "K@a1 R@a3 R@h1 P@b1 P@c1 P@g3 P@f3 P@e3 P@d3 P@c3 P@b3 B@a2 B@b2 N@c2"
BLACK = "K@a8 R@a6 R@h8 P@b8 P@c8 P@g6 P@f6 P@e6 P@d6 P@c6 P@b6 B@a7 B@b7 N@c7"
# Fifteen pieces a side, one of which shuts the other in. Each is left with a rook.
SHUT_IN = "K@a1 R@h1 P@b1 P@c1 P@d1 P@e1 P@f1 P@g1 P@a2 P@b2 Q@c2 B@d2 B@e2 N@f2 N@g2"
WALL = "K@h3 R@a3 P@g3 P@f3 P@e3 P@d3 P@c3 P@b3 P@h2 P@h4 Q@a4 B@b4 B@c4 N@d4 N@e4"


def territorial(actions="", **options):
    return played("Territorial", actions, **options)


def in_turns(white, black):
    return " ".join(f"{first} {second}" for first, second in zip(white.split(), black.split(), strict=True))


def kinds(game):
    return {action[0] for action in game.legal()}


def test_white_begins_and_a_piece_goes_from_the_hand_to_the_board():
    game = territorial()
    assert_state(game, seat=1, round=1, awaits="placement", hands=["KQRRBBNNPPPPPPPP"] * 2)
    assert_changes(game, "K@e1 K@d8 R@e4", """
        . . . . . . . .  |  . . . k . . . .
        . . . . . . . .  |  . . . . . . . .
        . . . . . . . .  |  . . . . . . . .
        . . . . . . . .  |  . . . . . . . .
        . . . . . . . .  |  . . . . R . . .
        . . . . . . . .  |  . . . . . . . .
        . . . . . . . .  |  . . . . . . . .
        . . . . . . . .  |  . . . . K . . .
    """)  # fmt: skip
    assert_state(game, seat=2, mover=2, round=2, hands=["QRBBNNPPPPPPPP", "QRRBBNNPPPPPPPP"])


def test_1_the_king_goes_first_and_on_the_edge():
    game = territorial("K@e1")
    assert kinds(game) == {"K"}
    assert_may_go(game, "K", """
        * * * * * * * *
        * . . . . . . *
        * . . . . . . *
        * . . . . . . *
        * . . . . . . *
        * . . . . . . *
        * . . . . . . *
        * * * * K * * *
    """)  # fmt: skip


def test_1_a_king_may_be_held_to_the_corners():
    game = territorial("K@a1", KingRule="corner")
    assert sorted(game.legal()) == ["K@a8", "K@h1", "K@h8"]
    assert_refused(game, "K@e8", "king-edge")


def test_1_a_free_king_goes_anywhere_and_there_is_no_check():
    game = territorial("K@e4", KingRule="free")
    assert (kinds(game), len(game.legal())) == ({"K"}, 63)
    assert play(game, "K@e5").state["board"][3:5] == ["....k...", "....K..."]


@pytest.mark.parametrize(
    ("piece", "drawing"),
    [
        ("R", """
            . . . . k . . .
            . . . . . . . .
            . . . . . . . .
            . . . . r . . .
            . . . . * . . .
            * * * * R * * *
            . . . . * . . .
            * * * * K * * *
        """),
        ("B", """
            . . . . k . . .
            * . . . . . . .
            . * . . . . . *
            * . * . r . * .
            . * . * . * . *
            . . * . R . * .
            . . . * . * . .
            . . * . K . * .
        """),
        ("N", """
            . . . . k . . .
            . . . . . . . .
            . . . . . . . .
            . . . * r * . .
            . . * . . . * .
            . . . * R * . .
            . . * . . . * .
            . . . * K * . .
        """),
        ("Q", """
            . . . . k . . .
            * . . . . . . .
            . * . . . . . *
            * . * . r . * .
            . * . * * * . *
            * * * * R * * *
            . . . * * * . .
            * * * * K * * *
        """),
    ],
    ids=["rook", "bishop", "knight", "queen"],
)  # fmt: skip
def test_2_a_high_piece_must_reach_a_piece_of_its_side(piece, drawing):
    assert_may_go(territorial(ROOKS), piece, drawing)


def test_2_a_pawn_will_do_as_that_piece_and_a_line_may_cross_the_board():
    assert_may_go(territorial("K@a1 K@h8 P@a2 P@h7 P@b1"), "Q", """
        * * * * * * * k
        * * * * * * * p
        . . . . . * * *
        . . . . * * . *
        . . . * * . . *
        . . * * . . . *
        P * * . . . . *
        K P . . . . . *
    """)  # fmt: skip


def test_3_a_pawn_goes_where_the_king_a_knight_or_a_bishop_reaches_on_any_rank():
    assert_may_go(territorial("K@a1 K@h8 N@b3 P@h7 B@f6 P@g7"), "P", """
        . . . * . . . k
        . . . . * . p p
        . . . . . B . .
        * . * . * . * .
        . . . * . . . *
        . N * . . . . .
        * * . * . . . .
        K * * . . . . .
    """)  # fmt: skip


def test_3_or_where_the_queen_or_a_rook_reaches_but_not_where_a_pawn_does():
    assert_may_go(territorial("K@a1 K@h8 Q@a4 P@g7 R@h1 P@h7 P@e4 P@g8"), "P", """
        * . . . * . p k
        * . . * . . p p
        * . * . . . . *
        * * . . . . . *
        Q * * * P . . *
        * * . . . . . *
        * * * . . . . *
        K * * * * * * R
    """)  # fmt: skip


def test_3_both_bishops_may_share_a_colour():
    assert territorial("K@a1 K@h8 B@b2 P@h7 B@c1").state["board"][6:] == [".B......", "K.B....."]


@pytest.mark.parametrize(
    ("options", "white", "black"),
    [
        ({}, "QN", "Q"),
        ({"QueenRule": "none"}, "QN", "QN"),
        ({"QueenRule": "both"}, "Q", "Q"),
        ({"QueenRule": "white"}, "Q", "QN"),
    ],
)
def test_4_who_may_not_keep_the_queen_for_last(options, white, black):
    game = territorial(in_turns(WHITE, BLACK), **options)
    for allowed, square in [(white, "d2"), (black, "d7")]:
        assert kinds(game) == set(allowed)
        if "N" not in allowed:
            assert_refused(game, f"N@{square}", "queen-last")
        play(game, f"{allowed[-1]}@{square}")


@pytest.mark.parametrize(
    ("komi", "scores", "result"), [(0, [45, 45], "1/2-1/2"), (0.5, [45, 45.5], "0-1"), (-64, [45, -19], "1-0")]
)
def test_5_and_8_the_last_piece_ends_the_game_and_more_points_win(komi, scores, result):
    game = territorial(in_turns(WHITE, BLACK) + " Q@d2 Q@d7 N@e2", Komi=komi)
    assert_state(game, finished=False, result="*")
    assert_changes(game, "N@e7", """
        k p p . . . . r  |  k p p . . . . r
        b b n q . . . .  |  b b n q n . . .
        r p p p p p p .  |  r p p p p p p .
        . . . . . . . .  |  . . . . . . . .
        . . . . . . . .  |  . . . . . . . .
        R P P P P P P .  |  R P P P P P P .
        B B N Q N . . .  |  B B N Q N . . .
        K P P . . . . R  |  K P P . . . . R
    """)  # fmt: skip
    # White has 16 pieces and d1, g2, h3, a4, c4, e4 and g4. All but the rook on h1 are joined to the king.
    assert_state(game, finished=True, seat=None, awaits="nothing", scores=scores, result=result)
    assert game.legal() == []


def test_5_a_side_that_cannot_place_passes_and_what_it_keeps_is_worth_nothing():
    game = territorial(in_turns(SHUT_IN, WALL))
    assert_board(game, """
        . . . . . . . .
        . . . . . . . .
        . . . . . . . .
        . . . . . . . .
        q b b n n . . p
        r p p p p p p k
        P P Q B B N N p
        K P P P P P P R
    """)  # fmt: skip
    assert game.legal() == ["pass"]
    assert_state(play(game, "pass"), seat=2, round=16)
    assert_refused(game, "pass", "cannot-pass")
    # Black has 16 pieces and a5, c5 and e5.
    assert_state(play(game, "R@f4"), hands=["R", ""], scores=[2 * 15, 2 * 19], result="0-1")


def upside_down(actions):
    return actions.translate(str.maketrans("12345678", "87654321"))


def half_turned(actions):
    return upside_down(actions).translate(str.maketrans("abcdefgh", "hgfedcba"))


# This wall leaves h3 open, which only a diagonal leads to.
OPEN_CORNER = "K@h2 P@g3 R@a3 P@f3 P@e3 P@d3 P@c3 P@b3 P@a8 P@a7 Q@a4 B@b4 B@c4 N@d4 N@e4"


@pytest.mark.parametrize("turned", [str, upside_down, half_turned])
@pytest.mark.parametrize(
    ("shut_in", "wall", "choices"),
    [
        (SHUT_IN, OPEN_CORNER, "pass"),
        (SHUT_IN.replace("B@e2", "R@e2"), OPEN_CORNER, "B@h3"),
        (SHUT_IN.replace("B@e2", "R@e2"), WALL, "pass"),
        (SHUT_IN.replace("N@g2", "R@g2"), WALL, "N@f4 N@g4"),
        (SHUT_IN.replace("P@a2", "R@a2"), WALL, "P@f4 P@g4"),
        ("K@a1 R@h1 P@d1 P@e1 P@f1 P@g1 P@a2 P@b2 R@c2 B@d2 N@b1 N@c1 B@e2 Q@f2 P@g2", WALL, "pass"),
    ],
    ids=["rook", "bishop through a gap", "bishop", "knight over the wall", "pawn by a knight's reach", "pawn"],
)
def test_5_whether_a_side_can_place_depends_on_the_piece_that_it_has_left(turned, shut_in, wall, choices):
    game = territorial(turned(in_turns(shut_in, wall)))
    if choices == "pass":
        assert game.legal() == ["pass"]
        assert_state(play(game, "pass"), seat=2)
    else:
        assert set(game.legal()) == set(turned(choices).split())
        assert_refused(game, "pass", "cannot-pass")


def test_5_one_piece_that_can_be_placed_forbids_a_pass():
    white = "K@a1 R@h1 P@b1 P@c1 P@d1 P@e1 P@f1 P@g1 P@a2 P@b2 Q@c2 B@d2 B@e2 N@f2"
    black = "K@h3 R@a3 P@g3 P@f3 P@e3 P@d3 P@c3 P@b3 P@h2 P@g2 Q@a4 B@b4 B@c4 N@d4"
    game = territorial(in_turns(white, black))
    assert (game.state["hands"][0], kinds(game)) == ("RN", {"N"})
    assert_refused(game, "pass", "cannot-pass")


def test_5_a_side_passes_for_as_long_as_the_other_can_place():
    white = "K@a1 R@g1 P@d1 P@e1 P@f1 P@a2 P@b2 R@c2 B@d2 N@b1 N@c1 B@e2 Q@f2 pass pass pass"
    black = "K@h2 P@g3 R@a3 P@f3 P@e3 P@d3 P@c3 P@b3 P@g2 P@h1 Q@a4 B@b4 B@c4 N@d4 N@e4 R@f4"
    assert_state(territorial(in_turns(white, black)), hands=["PPP", ""], result="0-1")


def test_5_the_game_is_over_as_soon_as_neither_can_place():
    game = territorial(in_turns(WALL, SHUT_IN))
    assert_state(game, finished=False)
    assert_state(play(game, "R@f4"), hands=["", "R"], result="1-0")
    assert_refused(game, "pass", "game-over")


@pytest.mark.parametrize(
    ("actions", "options", "scores"),
    [
        # A king on dark e1 has light d1, f1 and e2. One on dark h8 has no dark square next to it.
        ("K@e1 K@h8", {}, [2 * 4, 2 * 1]),
        ("K@a1 K@h1", {}, [2 * 3, 2 * 3]),
        ("K@d1 K@a8", {}, [2 * 1, 2 * 3]),
        # Black's king takes d1 from White, and has c1 and d2.
        ("K@e1 K@d1", {}, [2 * 3, 2 * 3]),
        # A rook on e5 has d5, f5, e4 and e6, none of them joined to the king. A queen there doubles them herself.
        ("K@e1 K@h8 R@e5", {}, [2 * 4 + 5, 2]),
        ("K@e1 K@h8 Q@e5", {}, [2 * 4 + 2 * 5, 2]),
        ("K@e1 K@h8 R@e5 Q@c8", {}, [13, 2 * 1 + 2 * 4]),
        # Joined to both is still double. The queen on e2 has only dark squares next to her.
        ("K@e1 K@h8 Q@e2", {}, [2 * 4, 2]),
        # A rook on e3 has d3, f3 and e4, and is joined through the empty e2, unless only pieces link.
        ("K@e1 K@h8 R@e3", {}, [2 * 8, 2]),
        ("K@e1 K@h8 R@e3", {"Link": "pieces"}, [2 * 4 + 4, 2]),
        ("K@e1 K@h8 R@e3 P@h7 P@e2", {"Link": "pieces"}, [2 * 8, 2 * 4]),
        # With diagonals, c2 and e2 are White's and g7 is Black's, but a diagonal joins nothing.
        ("K@d1 K@h8", {"Adjacency": "all"}, [2 * 1 + 2, 2 * 1 + 1]),
        ("K@d1 K@h8", {"Adjacency": "all", "Link": "pieces"}, [2 * 1 + 2, 2 * 1 + 1]),
        ("K@e1 K@h8 R@e3", {"Adjacency": "all", "Komi": "0.5"}, [16, 3.5]),
    ],
)
def test_6_and_7_territory_counts_double_where_it_is_joined_to_king_or_queen(actions, options, scores):
    assert territorial(actions, **options).state["scores"] == scores


@pytest.mark.parametrize("komi", ["0.25", "64.5", "-64.5"])
def test_komi_is_in_half_points_up_to_64(komi):
    with pytest.raises(ValueError, match="from -64 to 64"):
        territorial(Komi=komi)


@pytest.mark.parametrize(("before", "placed"), [(14, 1), (8, 7), (2, 13)])
def test_4_the_queen_may_be_due_sooner(before, placed):
    def after(count):
        turns = in_turns(WHITE, BLACK).split()
        return territorial(" ".join(turns[: 2 * count + 1]), QueenBefore=before)

    assert kinds(after(placed)) == {"Q"}
    assert_refused(after(placed), f"{BLACK.split()[placed]}", "queen-last")
    assert kinds(after(placed - 1)) > {"Q"} or kinds(after(placed - 1)) == {"K"}


@pytest.mark.parametrize(("doubling", "white"), [("both", 8), ("king", 7), ("queen", 5), ("none", 4)])
def test_7_which_pieces_double(doubling, white):
    # The king on a1 has a2 and b1 beside it. The queen on f1 is alone, as the squares beside it are dark.
    game = territorial("K@a1 K@h8 Q@f1", Doubling=doubling)
    assert game.state["scores"][0] == white
