"""Decides which names in a set of records belong to the same player.

Names that differ only in case, spacing or width are one player, unless both appear in the same game. Names that differ
by an accent, a variant kanji, the order of their words or a typo stay separate, and are pointed out. Bots keep their
exact names.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations

from kifu.core.events.results import Result
from kifu.core.messages import N_, ListOf, _, ngettext, quoted
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.validate.summary import tag_value

# In each group, the characters after the first are variants of it.
_VARIANT_CHARACTERS = (
    "高髙 崎﨑嵜碕 吉𠮷 斉斎齊齋 辺邊邉 沢澤 浜濱濵 島嶋嶌 広廣 国國 徳德 桜櫻 滝瀧 竜龍 富冨 柳栁 桑桒 恵惠 真眞 "
    "栄榮 黒黑 瀬瀨 峰峯 館舘 関關 条條 渕淵 槙槇 藪薮籔 桧檜 寿壽 実實 学學 蔵藏 万萬 与與 豊豐 浅淺 郎郞 来來 "
    "礼禮 亀龜 横橫 増增 内內 清淸 青靑 塩鹽 曽曾 野埜 岳嶽 弥彌 亜亞 円圓 会會 児兒 将將 穂穗 稲稻 脇𦚰 土圡 "
    "oø lł dđð iı"
)
_USUAL_FORM = {ord(variant): group[0] for group in _VARIANT_CHARACTERS.split() for variant in group[1:]}
_USUAL_FORM |= {code: chr(code - 0x60) for code in range(ord("ァ"), ord("ヶ") + 1)}  # katakana as hiragana
_ACCENTS = re.compile("[\u0300-\u036f\u3099\u309a\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# Typos are sought only within these lengths. Shorter names often differ by one letter (Mira, Mina), and shorter words
# are labels (Team A, Team B).
_MIN_NAME_LENGTH, _MAX_NAME_LENGTH, _MIN_WORD_LENGTH = 6, 60, 3
_MAX_SHOWN = 20


def display_name(name: str) -> str:
    """Returns a name as it is shown. The same spelling can be saved with composed or with separate accents."""
    return unicodedata.normalize("NFC", name.strip())


@lru_cache(maxsize=1 << 15)
def name_key(name: str) -> str:
    """Returns a key that is equal for names that differ only in case, spacing or width."""
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", name).casefold())
    return "".join(char for char in folded if not char.isspace() and unicodedata.category(char) != "Cf")


def is_bot_game(validated: ValidatedGame) -> bool:
    return bool(tag_value(validated, "Run"))


class PlayerNames:
    """Collects the names in a set of records, and maps each spelling to its player.

    Add every record before asking about a name, because any game can show that two spellings are two people.
    """

    def __init__(self) -> None:
        self._bots: set[str] = set()
        # The others hold name keys.
        self._spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._preferred: dict[str, str] = {}
        self._shared_keys: set[str] = set()  # Two players in one game had this key.
        self._opponents: set[frozenset[str]] = set()

    def add_game(self, validated: ValidatedGame) -> None:
        """Adds the players of a game."""
        names = [display_name(name) for name in validated.header.players if name]
        if is_bot_game(validated):
            self._bots.update(names)
            return
        key_by_name = {name: name_key(name) for name in names}
        for name in names:
            self._spellings[key_by_name[name]][name] += 1
        for keys in map(frozenset, combinations(key_by_name.values(), 2)):
            if len(keys) == 1:
                self._shared_keys |= keys
            else:
                self._opponents.add(keys)

    def add_preferred_name(self, name: str) -> None:
        """Adds a name that the user gave. Its spelling is preferred to those in the records."""
        self._preferred.setdefault(name_key(name), name)

    def player(self, name: str) -> str:
        """Returns the name under which a player is listed: the user's spelling, or else the most frequent one."""
        key = name_key(name)
        if key in self._shared_keys:
            return name
        if key in self._preferred:
            return self._preferred[key]
        counts = self._spellings.get(key)
        return name if not counts or (len(counts) == 1 and name in counts) else max(counts, key=counts.__getitem__)

    def with_merged_names(self, result: Result) -> Result:
        """Returns the result of a game between people, with each under the name that `player` gives."""
        players = tuple([name and self.player(name) for name in result.players])
        return result if players == result.players else result._replace(players=players)

    def matches_search(self, wanted: str, name: str, is_bot: bool) -> bool:
        """Returns whether a search for `wanted` finds `name`. If nobody has exactly that name, any spelling matches."""
        key = name_key(wanted)
        if name_key(name) != key:
            return False
        if name == wanted or not (is_bot or key in self._shared_keys):
            return True
        spellings = self._spellings.get(key, ())
        is_another_person = wanted in spellings if key in self._shared_keys else bool(spellings)
        return not (is_another_person or wanted in self._bots)

    def notes(self, *, only_given: bool = False) -> Iterator[str]:
        """Yields notes on the names that were merged, and on those that look alike but were not.

        `only_given` limits the notes to the names that the user gave.
        """
        names = {key: list(counts) for key, counts in self._spellings.items()}
        for key, name in self._preferred.items():
            if name not in names.setdefault(key, []):
                names[key].append(name)
        keys = self._preferred.keys() if only_given else names.keys()
        for key in keys:
            if key in self._shared_keys:
                yield _("{names} are kept apart, because two of them play in one game.", names=_name_list(names[key]))
            elif len(names[key]) > 1:
                yield _("{names} are one player.", names=_name_list(names[key]))
        groups = [
            group
            for group in find_similar_names(self.player(spellings[0]) for spellings in names.values())
            if any(name_key(name) in keys for name in group) and not self._have_all_met(group)
        ]
        for group in groups[:_MAX_SHOWN]:
            note = N_("{names} look alike but count as different players. If they are one person, use one spelling.")
            yield _(note, names=_name_list(group))
        if len(groups) > _MAX_SHOWN:
            yield ngettext(
                "In all, {count:,} set of names looks alike.",
                "In all, {count:,} sets of names look alike.",
                len(groups),
            )

    def _have_all_met(self, names: Sequence[str]) -> bool:
        return all(frozenset(pair) in self._opponents for pair in combinations(map(name_key, names), 2))


def _name_list(names: Sequence[str]) -> ListOf:
    shown = [quoted(name) for name in names[:_MAX_SHOWN]]
    if len(names) > _MAX_SHOWN:
        # Translators: This is the last item in a long list of names.
        shown.append(ngettext("{count:,} other", "{count:,} others", len(names) - _MAX_SHOWN))
    return ListOf(shown)


def find_similar_names(names: Iterable[str]) -> list[tuple[str, ...]]:
    """Returns the groups of names that look alike.

    Names are indexed by their patterns instead of being compared in pairs, so the time is linear in their number.
    """
    first_name: dict[str, str] = {}  # by pattern; most patterns belong to one name and need no list
    groups: dict[str, list[str]] = {}
    for name in names:
        words = _plain_words(name)
        numbers = " ".join(re.findall(r"\d+", " ".join(words)))  # Player 1 and Player 2 are never alike.
        for pattern in filter(None, dict.fromkeys(_patterns(words))):
            key = f"{numbers}\n{pattern}"
            if key in first_name:
                groups.setdefault(key, [first_name[key]]).append(name)
            else:
                first_name[key] = name
    return list(dict.fromkeys(map(tuple, groups.values())))


def _plain_words(name: str) -> list[str]:
    """Returns the words of a name without accents, punctuation and variant characters."""
    unaccented = _ACCENTS.sub("", unicodedata.normalize("NFKD", name).casefold())
    usual = unicodedata.normalize("NFC", unaccented).translate(_USUAL_FORM)
    return "".join(" " if unicodedata.category(char)[0] in "PC" else char for char in usual).split()


def _patterns(words: list[str]) -> Iterator[str]:
    """Two names share a pattern if they differ only in the order of their words, or by one typo."""
    name = "".join(words)
    yield name
    yield "".join(sorted(words))
    yield "".join(words[1:] + words[:1])  # This matches the reversed name when that is written without a space.
    letters, end = sum(map(str.isalpha, name)), 0
    for word in words:
        start, end = end, end + len(word)
        if len(word) < _MIN_WORD_LENGTH or len(name) > _MAX_NAME_LENGTH:
            continue
        if letters >= _MIN_NAME_LENGTH:
            for i in range(start, end):
                yield f"{name[:i]}?{name[i + 1 :]}"  # a wrong letter
                pair = name[i : i + 2]
                yield f"{name[:i]}({min(pair, pair[::-1])}){name[i + 2 :]}"  # two swapped letters
        if letters + 1 >= _MIN_NAME_LENGTH:
            for i in range(start, end + 1):
                yield f"{name[:i]}?{name[i:]}"  # a missing letter
