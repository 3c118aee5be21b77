"""Every tag that kifu reads or writes, and the ways in which its name may be written.
What the headings of a spreadsheet's columns mean.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from kifu.core.games.registry import BUILT_IN_GAMES
from kifu.core.options import Option
from kifu.notation.syntax.normalization import normalize_text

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
JAPANESE_TAG_NAMES = {normalize_text(word): name for name, words in _IN_JAPANESE.items() for word in words.split()}
# Options that came after the first release, whose records were free to use these names for notes.
_ONCE_FREE = {"QueenBefore", "Doubling", "HedgehogsHome", "Sixes", "Naming", "Bidding", "ChipReturn"}


@lru_cache(maxsize=256)
def canonical_tag_name(written: str) -> str | None:
    """None for a tag that kifu does not know. Letter case is free, and a colon or an equals sign may follow."""
    key = normalize_text(written).lower().rstrip(":=")
    return TAG_NAMES.get(key) or JAPANESE_TAG_NAMES.get(key)


def why_a_note(option: Option, value: str) -> str | None:
    """Why a tag with this option's name is taken for a note. None if it sets the option, or has to."""
    if option.name in _ONCE_FREE:
        try:
            option.canonical(normalize_text(value).strip())
        except ValueError as error:
            return str(error)
    return None


SEAT_TAGS = ("White", "Black", *PLAYERS)
NAME, FAMILY_NAME, GIVEN_NAME, RATING, ABSENT = "name", "family name", "given name", "rating", "rounds missed"
_OF_RESULTS = {
    "Round": "rd rnd roundno roundnumber runde ronde 回 回戦数",
    "Board": "bd boardno table tableno brett échiquier",
    "White": "whiteplayer whitename weiss blanc blancs",
    "Black": "blackplayer blackname schwarz noir noirs",
    "Result": "results ergebnis résultat resultat",
    "Game": "ゲーム",
    "Date": "datum",
}
_WINNER = ("winner", "勝者", "vainqueur", "gagnant", "sieger")
_OF_PLAYERS = {
    NAME: "name names fullname player players playername participant participants entrant spieler teilnehmer "
    "entrants competitor competitors member members attendee attendees nom noms joueur joueurs "
    "メンバー 会員 会員名 出場者 対局者 なまえ "
    "氏名 名前 お名前 姓名 選手 選手名 選手氏名 参加者 参加者名 参加者氏名 プレイヤー プレイヤー名 プレーヤー",
    FAMILY_NAME: "familyname lastname surname nachname 姓 名字 苗字",
    GIVEN_NAME: "givenname firstname forename vorname prénom 名",
    RATING: "rating ratings elo rtg dwz レーティング レイティング レート",
    ABSENT: "absent absence absences absentrounds roundsabsent misses missed missedrounds roundsmissed skips bye byes "
    "欠席 欠場 休み 欠席ラウンド 欠席回戦",
}


@lru_cache(maxsize=1024)
def _key(heading: str) -> str:
    """A heading may come folded, with its ー made a dash, so that sign counts no more than punctuation."""
    return re.sub(r"[\W_ー]", "", unicodedata.normalize("NFKC", heading[:100]).casefold())


def _by_word(words: Mapping[str, str]) -> dict[str, str]:
    return {_key(word): meaning for meaning, listed in words.items() for word in listed.split()}


_RESULT_WORDS = TAG_NAMES | _by_word(_OF_RESULTS) | {_key(word): tag for word, tag in JAPANESE_TAG_NAMES.items()}
_RESULT_WORDS |= {_key(word) + tag[-1]: tag for word in ("プレイヤー", "選手", "spieler", "joueur") for tag in PLAYERS}
_PLAYER_WORDS = _by_word(_OF_PLAYERS)


def result_columns(headings: Sequence[str]) -> list[str | None]:
    """The tag that each column holds, where kifu knows it."""
    tags = _meanings(headings, _RESULT_WORDS)
    if "Result" in tags:
        return tags
    return ["Result" if _key(heading) in _WINNER else tag for tag, heading in zip(tags, headings, strict=True)]


def player_columns(headings: Sequence[str]) -> list[str | None]:
    meanings = _meanings(headings, _PLAYER_WORDS)
    if RATING in meanings:
        return meanings
    # As in "Club rating".
    is_rating = [_key(heading).endswith(("rating", _key("レーティング"))) for heading in headings]
    return [RATING if rates else meaning for meaning, rates in zip(meanings, is_rating, strict=True)]


def _meanings(headings: Sequence[str], words: Mapping[str, str]) -> list[str | None]:
    """A remark in brackets is passed over, unless another column has the bare word: 氏名 wins over 氏名（カナ）."""
    exact = [words.get(_key(heading)) for heading in headings]
    loose = [words.get(_key(re.split("[(（[]", heading)[0])) for heading in headings]
    return [sure or (None if guess in exact else guess) for sure, guess in zip(exact, loose, strict=True)]
