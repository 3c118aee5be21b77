"""Names that may be one person's, written in two ways."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

# In each word, the letters after the first are other forms of it.
_FORMS = (
    "高髙 崎﨑嵜碕 吉𠮷 斉斎齊齋 辺邊邉 沢澤 浜濱濵 島嶋嶌 広廣 国國 徳德 桜櫻 滝瀧 竜龍 富冨 柳栁 桑桒 恵惠 真眞 "
    "栄榮 黒黑 瀬瀨 峰峯 館舘 関關 条條 渕淵 槙槇 藪薮籔 桧檜 寿壽 実實 学學 蔵藏 万萬 与與 豊豐 浅淺 郎郞 来來 "
    "礼禮 亀龜 横橫 増增 内內 清淸 青靑 塩鹽 曽曾 野埜 岳嶽 弥彌 亜亞 円圓 会會 児兒 将將 穂穗 稲稻 脇𦚰 土圡 "
    "oø lł dđð iı"
)
_USUAL_FORM = {ord(form): word[0] for word in _FORMS.split() for form in word[1:]}
_USUAL_FORM |= {code: chr(code - 0x60) for code in range(ord("ァ"), ord("ヶ") + 1)}  # katakana as hiragana
_ACCENTS = re.compile("[\u0300-\u036f\u3099\u309a\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# Shorter names differ by one letter all the time (Mira, Mina), and shorter words are labels (Team A, Team B).
_SHORTEST_NAME = 6
_SHORTEST_WORD = 3
_LONGEST_NAME = 60


def near_groups(names: Iterable[str]) -> list[tuple[str, ...]]:
    """Names are filed under their patterns and never compared, so the time is in proportion to their number."""
    first: dict[str, str] = {}
    groups: dict[str, list[str]] = {}  # most patterns are one name's alone, and take no list
    for name in names:
        words = _words(name)
        numbers = " ".join(re.findall(r"\d+", " ".join(words)))  # another number is another player
        for pattern in filter(None, dict.fromkeys(_patterns(words))):
            key = f"{numbers}\n{pattern}"
            if key in first:
                groups.setdefault(key, [first[key]]).append(name)
            else:
                first[key] = name
    return list(dict.fromkeys(map(tuple, groups.values())))


def _words(name: str) -> list[str]:
    """Without accents, punctuation and variant forms."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", name).casefold())
    usual = unicodedata.normalize("NFC", bare).translate(_USUAL_FORM)
    return "".join(" " if unicodedata.category(sign)[0] in "PC" else sign for sign in usual).split()


def _patterns(words: list[str]) -> Iterator[str]:
    """Two names share one if they differ in the order of their words, or by one slip."""
    whole = "".join(words)
    yield whole
    yield "".join(sorted(words))
    yield "".join(words[1:] + words[:1])  # meets the swapped name that is written without a space
    if len(whole) <= _LONGEST_NAME:
        yield from _slips(words)


def _slips(words: list[str]) -> Iterator[str]:
    whole, end = "".join(words), 0
    letters = sum(sign.isalpha() for sign in whole)
    for word in words:
        start, end = end, end + len(word)
        if len(word) < _SHORTEST_WORD:
            continue
        if letters >= _SHORTEST_NAME:
            for at in range(start, end):
                yield f"{whole[:at]}?{whole[at + 1 :]}"  # a wrong letter
                yield f"{whole[:at]}({''.join(sorted(whole[at : at + 2]))}){whole[at + 2 :]}"  # two swapped
        if letters + 1 >= _SHORTEST_NAME:
            for at in range(start, end + 1):
                yield f"{whole[:at]}?{whole[at:]}"  # a missing letter
