"""Names that may be one person's, written in two ways.
One person is one player: which names in a set of records are the same one.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import combinations, islice

from kifu.core.events.results import Result
from kifu.core.messages import listed, quoted
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.validate.summary import tag_value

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


_MOST_SHOWN = 20


def spelling(name: str) -> str:
    """The name as it is shown. One spelling may be saved with its accents composed or apart."""
    return unicodedata.normalize("NFC", name.strip())


@lru_cache(maxsize=1 << 15)
def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing or width."""
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", name).casefold())
    return "".join(sign for sign in folded if not sign.isspace() and unicodedata.category(sign) != "Cf")


def is_by_bots(checked: ValidatedGame) -> bool:
    return bool(tag_value(checked, "Run"))


class PlayerNames:
    """Ask only after the last record, since any table may show that two spellings are two people."""

    def __init__(self) -> None:
        self._spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)  # by key, as are the next three
        self._given: dict[str, str] = {}
        self._shared: set[str] = set()  # by two who sat at one table
        self._met: set[frozenset[str]] = set()
        self._bots: set[str] = set()

    def meet(self, checked: ValidatedGame) -> None:
        names = [spelling(name) for name in checked.header.players if name]
        if is_by_bots(checked):
            self._bots.update(names)
            return
        for name in names:
            self._spellings[name_key(name)][name] += 1
        for one, other in combinations(set(names), 2):
            keys = frozenset((name_key(one), name_key(other)))
            if len(keys) == 1:
                self._shared |= keys
            else:
                self._met.add(keys)

    def introduce(self, name: str) -> None:
        """A name that the user gives. Its spelling is preferred to those in the records."""
        self._given.setdefault(name_key(name), name)

    def player(self, name: str) -> str:
        """The one name of the person whom this spelling means."""
        key = name_key(name)
        if key in self._shared:
            return name
        if key in self._given:
            return self._given[key]
        written = self._spellings.get(key)
        return max(written, key=written.__getitem__) if written else name

    def merged(self, result: Result) -> Result:
        """A result of people's, with one name a person."""
        players = tuple([name and self.player(name) for name in result.players])
        return result if players == result.players else result._replace(players=players)

    def means(self, wanted: str, name: str, is_bot: bool) -> bool:
        """Whether someone who searches for `wanted` is after `name`. If nobody is called so, any spelling will do."""
        key = name_key(wanted)
        if name_key(name) != key:
            return False
        written = self._spellings.get(key, ())
        if key in self._shared:
            is_somebody = wanted in written
        elif is_bot:
            is_somebody = bool(written)
        else:
            return True
        return name == wanted or not (is_somebody or wanted in self._bots)

    def notes(self, *, only_given: bool = False) -> Iterator[str]:
        """What was merged, and what was not though it looks alike."""
        names = {key: list(written) for key, written in self._spellings.items()}
        for key, name in self._given.items():
            if name not in names.setdefault(key, []):
                names[key].append(name)
        of_interest = self._given.keys() if only_given else names.keys()
        for key in of_interest:
            if key in self._shared:
                yield f"{_listed(names[key])} are kept apart, since two of them sit at one table"
            elif len(names[key]) > 1:
                yield f"{_listed(names[key])} are one player"
        doubtful = [
            group
            for group in near_groups(self.player(written[0]) for written in names.values())
            if any(name_key(name) in of_interest for name in group) and not self._have_met(group)
        ]
        for group in doubtful[:_MOST_SHOWN]:
            yield f"{_listed(group)} look alike but count as different players; for one person, use one spelling"
        if len(doubtful) > _MOST_SHOWN:
            yield f"more names look alike: {len(doubtful):,} sets in all"

    def _have_met(self, names: Collection[str]) -> bool:
        return all(frozenset(pair) in self._met for pair in combinations(map(name_key, names), 2))


def _listed(names: Collection[str]) -> str:
    shown = [quoted(name) for name in islice(names, _MOST_SHOWN)]
    if len(names) > _MOST_SHOWN:
        shown.append(f"{len(names) - _MOST_SHOWN:,} more")
    return listed(shown)
