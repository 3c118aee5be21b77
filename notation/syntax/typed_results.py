"""Reads results as people type them: the winner's name or side, marks such as ○-●, the scores, or a word for a bye.

A text that could mean two things is refused. 1-0 is never ambiguous: it means that the first seat won, in whichever
order the record lists the players. Scores must include komi, and kifu cannot notice if they do not.
"""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from kifu.core.game import leaders
from kifu.core.messages import N_, ListOf, _, quoted
from kifu.notation.syntax.normalization import normalize_text
from kifu.notation.syntax.results import (
    UNFINISHED,
    format_result,
    format_scores,
    is_no_opponent,
    names_a_player,
    read_claimed_result,
    read_scores,
    termination_for_bye,
)
from kifu.notation.syntax.tags import PLAYER_TAGS

JAPANESE_CHARACTER = "[\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0002ffff]"
NO_RESULT = ("", "-", "?")
_DRAW_WORDS = (
    "draw drawn tie tied remis nul nulle partienulle matchnul 引き分け 引分 引分け ひきわけ ドロー 持碁 ジゴ △"
)
_SIDE_WORDS = {
    "White": "white w blanc blancs lesblancs weiss 白 白番 しろ",
    "Black": "black b noir noirs lesnoirs schwarz 黒 黒番 くろ",
}
_FIRST_AND_SECOND_PLAYER = ("先手", "後手")
# Japanese scoresheets use ○ for a win, ● or × for a loss, △ for a draw, and □ and ■ for a forfeit.
_MARKS = str.maketrans(dict.fromkeys("○〇◯⚪", "○") | dict.fromkeys("●⚫", "●") | dict.fromkeys("×✕✖", "×"))
_MARK_PAIRS = {"○●": "1-0", "○×": "1-0", "●○": "0-1", "×○": "0-1", "△△": "1/2-1/2"}
_MARK_PAIRS |= {"□■": "+/-", "■□": "-/+", "■■": "0-0"}
_OUTCOMES_WITHOUT_PLAYER = "○ ● × □ ■ win won loss lost 勝 勝ち 負 負け 不戦勝 不戦敗 forfeit"
_WINS = r"(.+?)(?:さん|くん|君)?(?: (?:wins?|won|gagne|gagnent|gewinnt)| ?の?(?:勝ち?|勝利))?"
_WINS_BY_FORFEIT = r"(.+?)(?:さん|くん|君)?(?: (?:wins |won )?by (?:forfeit|default)| ?の?不戦勝)"


class AmbiguousResultError(ValueError):
    """The result can be read in more than one way."""


class ResultContext(NamedTuple):
    """The facts about a game and its players that a typed result can refer to."""

    players: Sequence[str | None]
    sides: Sequence[str] = ()  # such as White and Black, by seat
    in_seat_order: bool = True  # whether the record names the first seat's player first
    by_colour: bool = False  # whether it calls its first player White
    best_score_wins: bool = True


def standard_tags(text: str, table: ResultContext) -> dict[str, str]:
    """Returns the standard tags (Result, and perhaps Score or Termination) that mean the same as a typed result.

    Returns no tags if the text is for `read_claimed_result` to accept or refuse. Raises ValueError for unclear words.
    """
    with suppress(ValueError):
        read_claimed_result(text, len(table.players))
        return {}
    if normalize_text(text) in NO_RESULT:
        return {"Result": UNFINISHED}
    if bye := _read_bye(text, table):
        return bye
    if result := _read_marks(text, table) or _read_winner(text, table):
        return {"Result": result}
    names = [quoted(name) for name in table.players if name]
    if names and text[0].isalpha():
        message = N_("{value} is not a result such as 1-0, nor does it name {players}.")
        raise ValueError(_(message, value=quoted(text), players=ListOf(names, "or")))
    return _read_typed_scores(text, table)


def read_players(text: str, table: ResultContext) -> list[int]:
    """Returns the seats of the players that a text lists, by their names or sides. Raises ValueError."""
    whole_name = _find_seats_by_name(text, table.players)[0]
    words = [text] if whole_name else filter(None, map(str.strip, re.split("[,;>、，；＞→]", text)))
    seats = []
    for word in words:
        exact = [seat for seat, name in enumerate(table.players) if name == word]
        if len(candidates := exact or _find_seats(word, table)) != 1:
            names = ListOf([quoted(name) for name in table.players if name], "or")
            message = N_("{value} does not name exactly one of {players}. Put a comma between two names.")
            raise ValueError(_(message, value=quoted(word), players=names))
        seats += candidates
    return list(dict.fromkeys(seats))


def _read_bye(text: str, table: ResultContext) -> dict[str, str]:
    termination = termination_for_bye(text)
    if not termination:
        return {}
    if sum(map(names_a_player, table.players)) == 1:
        return {"Result": UNFINISHED, "Termination": termination}
    if any(_find_seats_by_name(text, table.players)) or re.fullmatch(_WINS_BY_FORFEIT, normalize_text(text)):
        return {}
    message = N_("{value} is for a table with one player. For a win by forfeit, write 1-F or F-1.")
    raise ValueError(_(message, value=quoted(text)))


def _read_marks(text: str, table: ResultContext) -> str | None:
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


def _read_winner(text: str, table: ResultContext) -> str | None:
    """Returns the result for a word that means a draw, or for a name or side with or without "wins"."""
    seats = len(table.players)
    words = " ".join(normalize_text(text).split())
    if _is_one_of(words.translate(_MARKS), _OUTCOMES_WITHOUT_PLAYER) and text not in table.players:
        message = N_("{value} does not say whose result it is. Write the winner's name.")
        raise AmbiguousResultError(_(message, value=quoted(text)))
    candidates, by_forfeit = _find_seats(text, table), None
    if not candidates:
        if _is_one_of(words, _DRAW_WORDS):
            return format_result(range(seats), seats)
        by_forfeit = re.fullmatch(_WINS_BY_FORFEIT, words, re.IGNORECASE) if seats == 2 else None
        if phrase := by_forfeit or re.fullmatch(_WINS, words, re.IGNORECASE):
            candidates = _find_seats(phrase[1], table)
    if not candidates:
        return None
    if len(candidates) > 1:
        message = _(
            "{value} is ambiguous, because it could mean {players}. Write {results}.",
            value=quoted(text),
            players=ListOf([quoted(table.players[seat] or PLAYER_TAGS[seat]) for seat in candidates], "or"),
            results=ListOf([format_result([seat], seats) for seat in candidates], "or"),
        )
        raise AmbiguousResultError(message)
    return ("+/-", "-/+")[candidates[0]] if by_forfeit else format_result(candidates, seats)


def _find_seats(text: str, table: ResultContext) -> list[int]:
    """Returns every seat that a name or a side could stand for. A whole name is preferred to a part of one."""
    sides = [seat for seat, side in enumerate(table.sides) if _is_one_of(text, _SIDE_WORDS.get(side, _key(side)))]
    sides += [seat for seat in range(len(table.players)) if _key(text) == PLAYER_TAGS[seat].lower()]
    if len(table.players) == 2:
        sides += [seat for seat, turn in enumerate(_FIRST_AND_SECOND_PLAYER) if _key(text) == turn]
    whole, in_part, by_beginning = _find_seats_by_name(text, table.players)
    # 黒 is the side even if 黒田 is at the table.
    return sorted({*sides, *(whole or in_part + ([] if sides else by_beginning))})


def _find_seats_by_name(text: str, players: Sequence[str | None]) -> tuple[list[int], list[int], list[int]]:
    """Returns the seats whose name is the text, those whose name has it as whole words, and those whose name begins so.

    The last list is for Japanese names that have no space after the surname.
    """
    key = _key(text)
    if not any(map(str.isalpha, key)):  # A number could be points or a seat as well as a name.
        return [], [], []
    names = {seat: name for seat, name in enumerate(players) if name and not is_no_opponent(name)}
    exact = [seat for seat, name in names.items() if name == text]
    is_initial = len(key) == 1 and key.isascii()
    return (
        exact or [seat for seat, name in names.items() if _key(name) == key],
        [seat for seat, name in names.items() if not is_initial and key in _runs_of_words(name)],
        [
            seat
            for seat, name in names.items()
            if re.fullmatch(f"{JAPANESE_CHARACTER}\\S+", name) and _key(name).startswith(key)
        ],
    )


def _runs_of_words(name: str) -> set[str]:
    """Returns the key of every run of adjacent words in a name, such as "van der Berg" in "Jan van der Berg"."""
    words = [_key(word) for word in re.split(r"[\s,.・()-]+", normalize_text(name))[:10]]
    return {"".join(words[start:end]) for end in range(len(words) + 1) for start in range(end)}


def _read_typed_scores(text: str, table: ResultContext) -> dict[str, str]:
    seats = len(table.players)
    try:
        scores = read_scores(text, seats)
    except ValueError:
        return {}
    # Small numbers are a mistyped result or the points of a match, and 01-02 or 2026-12 is a date.
    if max(scores) <= 2 or re.search(r"(?<![0-9.,])0[0-9]|[0-9]{4}", normalize_text(text)):
        return {}
    if sorted(scores) == list(range(1, seats + 1)):
        raise AmbiguousResultError(
            _("{value} could be the scores or the places. Write the winner's name.", value=quoted(text))
        )
    if not table.best_score_wins:
        message = N_("{value} looks like scores, which do not decide this game. Write the winner's name.")
        raise ValueError(_(message, value=quoted(text)))
    _require_seat_order(text, table)
    return {"Result": format_result(leaders(scores), seats), "Score": format_scores(scores)}


def _require_seat_order(text: str, table: ResultContext) -> None:
    if not table.in_seat_order:
        message = N_("{value} is ambiguous, because the players are not listed in turn order. Write the winner's name.")
        raise AmbiguousResultError(_(message, value=quoted(text)))


def _is_one_of(text: str, words: str) -> bool:
    return _key(text) in map(_key, words.split())


def _key(text: str) -> str:
    """Returns a text without case, width, spacing and punctuation."""
    return re.sub(r"[\s,.・()-]", "", normalize_text(unicodedata.normalize("NFKC", text)).casefold())
