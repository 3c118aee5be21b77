"""The names of the tags that kifu knows, and the spreadsheet headings that stand for them or for a player's details."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from kifu.core.games.pie import PIE
from kifu.core.games.registry import BUILT_IN_GAMES
from kifu.core.options import Option
from kifu.notation.syntax.normalization import normalize_text

SEATS = "Seats"
PLAYER_TAGS = tuple(f"Player{number}" for number in range(1, 10))
SEAT_TAGS = ("White", "Black", *PLAYER_TAGS)
# In a Swiss, these hold each player's place in the seeding and the rounds that the player will miss.
SEED_TAGS = tuple(f"Seed{number}" for number in range(1, 10))
ABSENCE_TAGS = tuple(f"Absent{number}" for number in range(1, 10))
# These say where and when a game was played, and have no effect on the verdict.
SHEET_TAGS = ("Event", "Site", "Date", "Round", "Board", *SEED_TAGS, *ABSENCE_TAGS)
# The organiser's choices, which every sheet of the event carries.
POINT_SYSTEM, PLACE_POINTS = "PointSystem", "PlacePoints"
TIEBREAK_ORDER, THIRD_PLACE_GAME = "TiebreakOrder", "ThirdPlace"
# How many of a knockout's table go on, who does so after a draw, and the players of a race from first to last.
QUALIFIERS, ADVANCES, FINISHING_ORDER = "Qualifiers", "Advances", "FinishingOrder"
EVENT_TAGS = (FINISHING_ORDER, ADVANCES, QUALIFIERS, POINT_SYSTEM, PLACE_POINTS, TIEBREAK_ORDER, THIRD_PLACE_GAME)
# A plug-in's options count only in its own records, so that loading it changes no other game's.
OPTION_TAGS = tuple(dict.fromkeys(option.name for game_class in BUILT_IN_GAMES for option in game_class.schema))
_TAGS = (
    *("Game", SEATS, "FEN", PIE.name, *OPTION_TAGS),
    *SEAT_TAGS,
    *("Result", "Score", "Termination", "Forfeit"),
    *("Run", "Seed", *SHEET_TAGS, *EVENT_TAGS),
)
TAG_NAMES = {name.lower(): name for name in _TAGS} | {"variant": "Game"}
_JAPANESE_SYNONYMS = {
    "White": "白 白番",
    "Black": "黒 黒番",
    PLAYER_TAGS[0]: "先手",
    PLAYER_TAGS[1]: "後手",
    "Result": "結果 勝敗 対局結果",
    "Round": "回戦 ラウンド",
    "Board": "卓 卓番号 テーブル ボード",
    "Event": "大会 大会名",
    "Site": "会場",
    "Date": "日付 対局日",
}
JAPANESE_TAG_NAMES = {
    normalize_text(word): name for name, words in _JAPANESE_SYNONYMS.items() for word in words.split()
}
# These options are newer than the first release, so stored records may use their names for free-text notes.
_LATER_OPTIONS = {"QueenBefore", "Doubling", "HedgehogsHome", "Sixes", "Naming", "Bidding", "ChipReturn", PIE.name}


@lru_cache(maxsize=256)
def canonical_tag_name(written: str) -> str | None:
    """Returns the usual name of a known tag, which may be written in any case and may end in ":" or "="."""
    key = normalize_text(written).lower().rstrip(":=")
    return TAG_NAMES.get(key) or JAPANESE_TAG_NAMES.get(key)


def reason_to_ignore_option(option: Option, value: str) -> str | None:
    """Returns why a tag with this option's name is only a note, or None if the tag must be read as the option."""
    if option.name in _LATER_OPTIONS:
        try:
            option.canonical(normalize_text(value))
        except ValueError as error:
            return str(error)
    return None


# These are the meanings that a column can have in a list of players.
NAME, FAMILY_NAME, GIVEN_NAME, RATING, ABSENT = "name", "family name", "given name", "rating", "rounds missed"
_RESULT_HEADINGS = {
    "Round": "rd rnd roundno roundnumber runde ronde 回 回戦数",
    "Board": "bd boardno table tableno brett échiquier",
    "White": "whiteplayer whitename weiss blanc blancs",
    "Black": "blackplayer blackname schwarz noir noirs",
    "Result": "results ergebnis résultat resultat",
    "Game": "ゲーム",
    "Date": "datum",
    ADVANCES: "goeson 勝ち上がり 勝ち抜け 進出者",
    FINISHING_ORDER: "ゴール順",
}
_WINNER_HEADINGS = ("winner", "勝者", "vainqueur", "gagnant", "sieger")
_PLAYER_HEADINGS = {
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
def _heading_key(heading: str) -> str:
    """Returns a heading without case, width or punctuation. ー goes too, because normalising makes it a hyphen."""
    return re.sub(r"[\W_ー]", "", unicodedata.normalize("NFKC", heading[:100]).casefold())


def _index_by_heading(words: Mapping[str, str]) -> dict[str, str]:
    return {_heading_key(word): meaning for meaning, synonyms in words.items() for word in synonyms.split()}


@cache  # Only a spreadsheet needs these two tables.
def _tags_by_heading() -> dict[str, str]:
    numbered = {word + tag[-1]: tag for word in ("プレイヤー", "選手", "spieler", "joueur") for tag in PLAYER_TAGS}
    others = {_heading_key(word): tag for word, tag in (JAPANESE_TAG_NAMES | numbered).items()}
    return TAG_NAMES | _index_by_heading(_RESULT_HEADINGS) | others


@cache
def _meanings_by_heading() -> dict[str, str]:
    return _index_by_heading(_PLAYER_HEADINGS)


def result_columns(headings: Sequence[str]) -> list[str | None]:
    """Returns the tag of each column in a sheet of results, or None where the heading is unknown."""
    tags = _meanings(headings, _tags_by_heading())
    if "Result" in tags:
        return tags
    return [
        "Result" if _heading_key(heading) in _WINNER_HEADINGS else tag
        for tag, heading in zip(tags, headings, strict=True)
    ]


def player_columns(headings: Sequence[str]) -> list[str | None]:
    """Returns the meaning of each column in a list of players, or None where the heading is unknown."""
    meanings = _meanings(headings, _meanings_by_heading())
    if RATING in meanings:
        return meanings
    endings = ("rating", _heading_key("レーティング"))  # as in "Club rating"
    pairs = zip(meanings, headings, strict=True)
    return [RATING if _heading_key(heading).endswith(endings) else meaning for meaning, heading in pairs]


def _meanings(headings: Sequence[str], words: Mapping[str, str]) -> list[str | None]:
    """A remark in brackets is ignored, unless another column has the bare word: 氏名 is preferred to 氏名（カナ）."""
    exact = [words.get(_heading_key(heading)) for heading in headings]
    without_remark = [words.get(_heading_key(re.split("[(（[]", heading)[0])) for heading in headings]
    return [known or (None if guess in exact else guess) for known, guess in zip(exact, without_remark, strict=True)]
