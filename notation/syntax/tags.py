"""Every tag that kifu reads or writes, and the ways in which its name may be written."""

from functools import lru_cache

from kifu.core.games.registry import BUILT_IN_GAMES
from kifu.core.options import Option
from kifu.notation.syntax.folding import plain

SEATS = "Seats"
PLAYERS = tuple(f"Player{number}" for number in range(1, 10))
# In a Swiss, each seat's place in the seeding, and the rounds that its player is going to miss.
SEEDS = tuple(f"Seed{number}" for number in range(1, 10))
ABSENCES = tuple(f"Absent{number}" for number in range(1, 10))
# A plug-in's options count only in its own records, so that loading it changes no other game's.
OPTIONS = tuple(dict.fromkeys(option.name for kind in BUILT_IN_GAMES for option in kind.schema))
_TAGS = (
    *("Game", SEATS, "FEN", *OPTIONS),
    *("White", "Black", *PLAYERS),
    *("Result", "Score", "Termination", "Forfeit"),
    *("Event", "Site", "Date", "Round", "Board"),
    *("Run", "Seed", *SEEDS, *ABSENCES),
)
TAG_NAMES = {name.lower(): name for name in _TAGS} | {"variant": "Game"}
_IN_JAPANESE = {
    "White": "白 白番",
    "Black": "黒 黒番",
    PLAYERS[0]: "先手",
    PLAYERS[1]: "後手",
    "Result": "結果 勝敗 対局結果",
    "Round": "回戦 ラウンド",
    "Board": "卓 卓番号 テーブル ボード",
    "Event": "大会 大会名",
    "Site": "会場",
    "Date": "日付 対局日",
}
JAPANESE_TAG_NAMES = {plain(word): name for name, words in _IN_JAPANESE.items() for word in words.split()}
# Options that came after the first release, whose records were free to use these names for notes.
_ONCE_FREE = {"QueenBefore", "Doubling", "HedgehogsHome", "Sixes", "Naming", "Bidding", "ChipReturn"}


@lru_cache(maxsize=256)
def proper_name(written: str) -> str | None:
    """None for a tag that kifu does not know. Letter case is free, and a colon or an equals sign may follow."""
    key = plain(written).lower().rstrip(":=")
    return TAG_NAMES.get(key) or JAPANESE_TAG_NAMES.get(key)


def why_a_note(option: Option, value: str) -> str | None:
    """Why a tag with this option's name is taken for a note. None if it sets the option, or has to."""
    if option.name in _ONCE_FREE:
        try:
            option.canonical(plain(value).strip())
        except ValueError as error:
            return str(error)
    return None
