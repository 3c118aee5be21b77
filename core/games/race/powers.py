"""The ten powers: optional rules in Igel, cards in Urigel.

Users may name a power in English, German or Japanese, or by its number. A plug-in may add `extra_powers`.
"""

import re
import unicodedata
from collections.abc import Sequence

from kifu.core.messages import N_, Message, _, quoted, render, sentences, suggest

# Each power has its number in the rulebook of Igel Ärgern. Stored files say `all` for these ten, so never add one.
POWERS = {
    "Fizzy": 4,
    "Turbo": 5,
    "Memory": 6,
    "Sandwich": 8,
    "Tube": 9,
    "Urhedgehog": 10,
    "Anarcho": 11,
    "Jostle": 13,
    "ForwardFirst": 31,
    "Backwards": 32,
}
_OTHER_NAMES = {
    "Fizzy": ("Zusätzliche Zugmöglichkeit", "フィジー", "追加移動"),
    "Turbo": ("Turboigel", "ターボ"),
    "Memory": ("Speicherwürfel", "メモリー", "記憶"),
    "Sandwich": ("Klammerungsvariante", "サンドイッチ", "サンドウィッチ"),
    "Tube": ("Röhre", "チューブ"),
    "Urhedgehog": ("Urigel", "ウルイーゲル", "原始ハリネズミ"),
    "Anarcho": ("Anarchoigel", "アナーコ", "アナーキー"),
    "Jostle": ("Drängeln", "ジョスル", "押し出し"),
    "ForwardFirst": ("Vorwärts", "フォワードファースト", "前進優先"),
    "Backwards": ("Rückwärts", "バックワーズ", "バックワード", "後退"),
}
_UMLAUTS_WITH_E = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_UMLAUTS_WITHOUT_DOTS = str.maketrans("äöü", "aou")
# The Japanese mark of a long vowel may arrive as a dash, or be left out.
_IGNORED_CHARACTERS = str.maketrans("", "", " _-ー・")


def _normalize(name: str) -> str:
    return unicodedata.normalize("NFKC", name).lower().translate(_IGNORED_CHARACTERS)


_BY_NAME = {
    spelling: power
    for power in POWERS
    for key in map(_normalize, (power, *_OTHER_NAMES[power]))
    for spelling in (key, key.translate(_UMLAUTS_WITH_E), key.translate(_UMLAUTS_WITHOUT_DOTS))
}
_BY_NUMBER = {str(number): power for power, number in POWERS.items()}


def find_power(text: str, extra_powers: Sequence[str] = ()) -> str | None:
    """Returns the English name of the power that the text names, in any letter case, or None."""
    extra = next((name for name in extra_powers if _normalize(name) == _normalize(text)), None)
    return _BY_NUMBER.get(text) or _BY_NAME.get(_normalize(text)) or extra


def split_power_list(text: str) -> list[str]:
    """Splits at spaces and commas, but keeps "Zusätzliche Zugmöglichkeit", the only name of two words, whole."""
    return re.findall(r"[^\s,]+(?: zugm[^\s,]+)?", text, re.IGNORECASE)


def require_power(text: str, extra_powers: Sequence[str] = ()) -> str:
    """Like `find_power`, but raises ValueError for an unknown name."""
    if power := find_power(text, extra_powers):
        return power
    unknown = Message(N_("There is no power {name}."), name=quoted(text))
    raise ValueError(render(sentences(unknown, suggest(text, [*POWERS, *extra_powers]))))


def canonical_powers(text: str, extra_powers: Sequence[str] = ()) -> str:
    """Returns the canonical value of an option that lists powers: English names, in the order of the rulebook."""
    if text.lower() == "none":
        return "none"
    named: set[str] = set()
    for word in split_power_list(text):
        named.update(POWERS if word.lower() == "all" else [require_power(word, extra_powers)])
    if not named:
        raise ValueError(_("No power is named."))
    standard = ["all"] if named >= POWERS.keys() else [power for power in POWERS if power in named]
    return " ".join(standard + [power for power in extra_powers if power in named])


def parse_powers(canonical: str) -> tuple[str, ...]:
    """Returns the powers that a result of `canonical_powers` stands for."""
    groups = {"all": tuple(POWERS), "none": ()}
    return tuple(power for word in canonical.split() for power in groups.get(word, (word,)))
