"""Results as people type them: the winner's name or side, marks such as ○-●, the scores, or a word for a bye."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from kifu.core.messages import listed, quoted
from kifu.notation.syntax.normalization import normalize_text
from kifu.notation.syntax.results import (
    UNFINISHED,
    format_result,
    format_scores,
    is_no_opponent,
    is_vacant,
    read_claim,
    read_scores,
    termination_for_bye,
)
from kifu.notation.syntax.tags import PLAYERS

JAPANESE = "[\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0002ffff]"
_NOTHING = ("", "-", "?")
_DRAWS = "draw drawn tie tied remis nul nulle partienulle matchnul 引き分け 引分 引分け ひきわけ ドロー 持碁 ジゴ △"
_SIDES = {
    "White": "white w blanc blancs lesblancs weiss 白 白番 しろ",
    "Black": "black b noir noirs lesnoirs schwarz 黒 黒番 くろ",
}
_TURNS = ("先手", "後手")
_MARKS = str.maketrans(dict.fromkeys("○〇◯⚪", "○") | dict.fromkeys("●⚫", "●") | dict.fromkeys("×✕✖", "×"))
_MARK_PAIRS = {"○●": "1-0", "○×": "1-0", "●○": "0-1", "×○": "0-1", "△△": "1/2-1/2"}
_MARK_PAIRS |= {"□■": "+/-", "■□": "-/+", "■■": "0-0"}
_NAMES_NO_WINNER = "○ ● × □ ■ win won loss lost 勝 勝ち 負 負け 不戦勝 不戦敗 forfeit"
_WINS = r"(.+?)(?:さん|くん|君)?(?: (?:wins?|won|gagne|gagnent|gewinnt)| ?の?(?:勝ち?|勝利))?"
_WINS_BY_FORFEIT = r"(.+?)(?:さん|くん|君)?(?: (?:wins |won )?by (?:forfeit|default)| ?の?不戦勝)"


class AmbiguousResult(ValueError):
    """A result that can be read in more than one way."""


class Table(NamedTuple):
    """What a result may refer to."""

    players: Sequence[str | None]
    sides: Sequence[str] = ()  # such as White and Black, by seat
    in_seat_order: bool = True  # whether the record names the first seat's player first
    by_colour: bool = False  # whether it calls its first player White
    best_score_wins: bool = True


def standard_tags(text: str, table: Table) -> dict[str, str]:
    """The tags that say in the usual way what a typed result says.

    It is empty if `read_claim` is to judge the text. Raises ValueError for words that are ambiguous or unknown.
    """
    seats = len(table.players)
    with suppress(ValueError):
        read_claim(text, seats)
        return {}
    if normalize_text(text) in _NOTHING:
        return {"Result": UNFINISHED}
    if bye := _bye(text, table):
        return bye
    result = _marks(text, table) or _winner(text, table)
    if result:
        return {"Result": result}
    names = [quoted(name) for name in table.players if name]
    if names and text[0].isalpha():
        raise ValueError(f"{quoted(text)} is not a result such as 1-0, nor does it name {listed(names, 'or')}")
    return _scores(text, table)


def _bye(text: str, table: Table) -> dict[str, str]:
    termination = termination_for_bye(text)
    if not termination:
        return {}
    present = [name for name in table.players if not (is_vacant(name) or is_no_opponent(name))]
    if len(present) == 1:
        return {"Result": UNFINISHED, "Termination": termination}
    if any(_seats_called(text, table.players)) or re.fullmatch(_WINS_BY_FORFEIT, normalize_text(text)):
        return {}
    raise ValueError(f"{quoted(text)} is for a table with one player; for a win by forfeit, write 1-F or F-1")


def _marks(text: str, table: Table) -> str | None:
    marks = re.sub(r"[-:/\s]", "", normalize_text(text)).translate(_MARKS)
    if len(table.players) != 2:
        if len(marks) != len(table.players) or "○" not in marks or marks.strip("○●×"):
            return None
        _require_seat_order(text, table)
        return format_result([seat for seat, mark in enumerate(marks) if mark == "○"], len(marks))
    # A lone circle is the first player's win or loss, or else the winner's colour. With White first, the two agree.
    if marks in ("○", "●") and table.by_colour and table.in_seat_order:
        return "1-0" if marks == "○" else "0-1"
    if marks in _MARK_PAIRS and marks[0] != marks[1]:
        _require_seat_order(text, table)
    return _MARK_PAIRS.get(marks)


def _winner(text: str, table: Table) -> str | None:
    seats = len(table.players)
    words = " ".join(normalize_text(text).split())
    if _is_one_of(words.translate(_MARKS), _NAMES_NO_WINNER) and text not in table.players:
        raise AmbiguousResult(f"{quoted(text)} does not say whose result it is; write the winner's name")
    readings = _seats_meant(text, table)
    if not readings and _is_one_of(words, _DRAWS):
        return format_result(range(seats), seats)
    by_forfeit = None if readings or seats != 2 else re.fullmatch(_WINS_BY_FORFEIT, words, re.IGNORECASE)
    if not readings and (sentence := by_forfeit or re.fullmatch(_WINS, words, re.IGNORECASE)):
        readings = _seats_meant(sentence[1], table)
    if len(readings) > 1:
        who = listed((quoted(table.players[seat] or PLAYERS[seat]) for seat in readings), "or")
        results = listed((format_result([seat], seats) for seat in readings), "or")
        raise AmbiguousResult(f"{quoted(text)} is ambiguous, because it could mean {who}; write {results}")
    if not readings:
        return None
    return ("+/-", "-/+")[readings[0]] if by_forfeit else format_result(readings, seats)


def _seats_meant(text: str, table: Table) -> list[int]:
    """Every seat that this name or side could stand for."""
    sides = [seat for seat, side in enumerate(table.sides) if _is_one_of(text, _SIDES.get(side, _key(side)))]
    sides += [seat for seat in range(len(table.players)) if _key(text) == PLAYERS[seat].lower()]
    if len(table.players) == 2:
        sides += [seat for seat, turn in enumerate(_TURNS) if _key(text) == turn]
    whole, in_part, by_beginning = _seats_called(text, table.players)
    # 黒 is the side even if 黒田 is at the table.
    return sorted({*sides, *(whole or in_part + ([] if sides else by_beginning))})


def _seats_called(text: str, players: Sequence[str | None]) -> tuple[list[int], list[int], list[int]]:
    """The seats that have this name, those that have it as some of their words, and those whose name begins so.

    The last is for Japanese names that have no space after the surname.
    """
    key = _key(text)
    if not any(sign.isalpha() for sign in key):  # a number may be points or a seat as well as a name
        return [], [], []
    names = {seat: name for seat, name in enumerate(players) if name and not is_no_opponent(name)}
    exact = [seat for seat, name in names.items() if name == text]
    return (
        exact or [seat for seat, name in names.items() if _key(name) == key],
        [seat for seat, name in names.items() if len(key) > key.isascii() and key in _runs_of_words(name)],
        [seat for seat, name in names.items() if re.fullmatch(f"{JAPANESE}\\S+", name) and _key(name).startswith(key)],
    )


def _runs_of_words(name: str) -> set[str]:
    words = [_key(word) for word in re.split(r"[\s,.・()-]+", normalize_text(name))[:10]]
    return {"".join(words[start:end]) for end in range(len(words) + 1) for start in range(end)}


def _scores(text: str, table: Table) -> dict[str, str]:
    seats = len(table.players)
    try:
        scores = read_scores(text, seats)
    except ValueError:
        return {}
    # Small numbers are a mistyped result or the points of a match, and 01-02 or 2026-12 is a date.
    if max(scores) <= 2 or re.search(r"(?<![0-9.,])0[0-9]|[0-9]{4}", normalize_text(text)):
        return {}
    if sorted(scores) == list(range(1, seats + 1)):
        raise AmbiguousResult(f"{quoted(text)} could be the scores or the places; write the winner's name")
    if not table.best_score_wins:
        raise ValueError(f"{quoted(text)} looks like scores, which do not decide this game; write the winner's name")
    winners = [seat for seat, score in enumerate(scores) if score == max(scores)]
    _require_seat_order(text, table)
    return {"Result": format_result(winners, seats), "Score": format_scores(scores)}


def _require_seat_order(text: str, table: Table) -> None:
    if not table.in_seat_order:
        raise AmbiguousResult(
            f"{quoted(text)} is ambiguous, because the players are not listed in turn order; write the winner's name"
        )


def _is_one_of(text: str, words: str) -> bool:
    return _key(text) in map(_key, words.split())


def _key(text: str) -> str:
    """Without case, width, spacing and punctuation."""
    return re.sub(r"[\s,.・()-]", "", normalize_text(unicodedata.normalize("NFKC", text)).casefold())
