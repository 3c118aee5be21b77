"""The names and loose spellings that people type for actions, and the standard spellings that they stand for."""

import re

from kifu.core.actions import normalize_word
from kifu.core.games.chess_set.base import KINDS, PIECE_NAMES
from kifu.notation.syntax.grammar import is_action
from kifu.notation.syntax.normalization import normalize_text

_JAPANESE_PIECE_NAMES = {"K": "キング", "Q": "クイーン", "R": "ルーク", "B": "ビショップ", "N": "ナイト", "P": "ポーン"}
_HIRAGANA_TO_KATAKANA = {code: code + ord("ァ") - ord("ぁ") for code in range(ord("ぁ"), ord("ゖ") + 1)}
_NAMED_PLACEMENT = r"(?<![^\s.,|(])(?P<piece>[^\s0-9.,|(@]{1,9}?)[ \t]*@?[ \t]*(?P<square>[a-zA-Z][0-9]{1,9})(?!\w)"


def fold_name(text: str) -> str:
    """Returns a key that is the same for either letter case, either width, and hiragana or katakana."""
    return normalize_text(normalize_word(text)).translate(_HIRAGANA_TO_KATAKANA)


_PIECE_LETTERS = {
    fold_name(name): letter for letter in KINDS for name in (letter, PIECE_NAMES[letter], _JAPANESE_PIECE_NAMES[letter])
} | dict(zip("♔♕♖♗♘♙♚♛♜♝♞♟", KINDS * 2, strict=True))


def piece_letter(name: str) -> str | None:
    """Returns the capital letter of the piece with this name, letter or figurine."""
    return _PIECE_LETTERS.get(fold_name(name))


def standard_spelling(text: str) -> str | None:
    """Returns the standard spelling of an action such as `knight f3`, `bid3` or `ぱす`, or None for other text."""
    folded = fold_name(text)
    if (found := re.fullmatch(_NAMED_PLACEMENT, folded)) and (letter := piece_letter(found["piece"])):
        return f"{letter}@{found['square']}"
    if found := re.fullmatch("(keep|use|reserve|bid)([0-9]{1,30})", folded):
        return f"{found[1]}={found[2]}"
    return {"パス": "pass", "スキップ": "skip"}.get(folded)


def without_piece_names(text: str) -> str:
    """Reduces each placement such as `knight f3` to its square, which the grammar knows as an action."""

    def reduce(found: re.Match[str]) -> str:
        return found["square"] if piece_letter(found["piece"]) and not is_action(found[0]) else found[0]

    return re.sub(_NAMED_PLACEMENT, reduce, text)
