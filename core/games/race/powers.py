"""The ten powers: optional rules in Igel, cards in Urigel."""

import re
import unicodedata
from collections.abc import Sequence

from kifu.core.messages import quoted, suggestion

# With their numbers in the rulebook of Igel Ärgern. Stored files say `all` for these ten, so none is ever added here.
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
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_WITHOUT_DOTS = str.maketrans("äöü", "aou")
# The Japanese mark of a long vowel may arrive as a dash, or be left out.
_JOINERS = str.maketrans("", "", " _-ー・")


def _key(name: str) -> str:
    return unicodedata.normalize("NFKC", name).lower().translate(_JOINERS)


_BY_KEY = {
    spelling: power
    for power in POWERS
    for key in map(_key, (power, *_OTHER_NAMES[power]))
    for spelling in (key, key.translate(_UMLAUTS), key.translate(_WITHOUT_DOTS))
}
_BY_NUMBER = {str(number): power for power, number in POWERS.items()}


def find_power(text: str, extras: Sequence[str] = ()) -> str | None:
    """By its English, German or Japanese name in any letter case, or by number. `extras` are a plug-in's."""
    extra = next((name for name in extras if _key(name) == _key(text)), None)
    return _BY_NUMBER.get(text) or _BY_KEY.get(_key(text)) or extra


def items_in(text: str) -> list[str]:
    """The items of a list that names powers. The one name of two words stays whole."""
    return re.findall(r"[^\s,]+(?: zugm[^\s,]+)?", text, re.IGNORECASE)


def require_power(text: str, extras: Sequence[str] = ()) -> str:
    if power := find_power(text, extras):
        return power
    raise ValueError(f"there is no power {quoted(text)}; {suggestion(text, [*POWERS, *extras])}")


def canonical_powers(text: str, extras: Sequence[str] = ()) -> str:
    if text.lower() == "none":
        return "none"
    named: set[str] = set()
    for word in items_in(text):
        named.update(POWERS if word.lower() == "all" else [require_power(word, extras)])
    if not named:
        raise ValueError("no power is named")
    own = ["all"] if named >= POWERS.keys() else [power for power in POWERS if power in named]
    return " ".join(own + [power for power in extras if power in named])


def powers_in(canonical: str) -> tuple[str, ...]:
    groups = {"all": tuple(POWERS), "none": ()}
    return tuple(power for word in canonical.split() for power in groups.get(word, (word,)))
