"""One person is one player: which names in a set of records are the same one."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import combinations, islice

from kifu.core.stats.results import Result
from kifu.core.wording import listed, quoted
from kifu.notation.referee.checked import Checked
from kifu.notation.referee.near_names import near_groups
from kifu.notation.referee.summary import tag

_MOST_SHOWN = 20


def spelling(name: str) -> str:
    """The name as it is shown. One spelling may be saved with its accents composed or apart."""
    return unicodedata.normalize("NFC", name.strip())


@lru_cache(maxsize=1 << 15)
def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing or width."""
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", name).casefold())
    return "".join(sign for sign in folded if not sign.isspace() and unicodedata.category(sign) != "Cf")


def is_by_bots(checked: Checked) -> bool:
    return bool(tag(checked, "Run"))


class People:
    """Ask only after the last record, since any table may show that two spellings are two people."""

    def __init__(self) -> None:
        self._spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)  # by key, as are the next three
        self._given: dict[str, str] = {}
        self._shared: set[str] = set()  # by two who sat at one table
        self._met: set[frozenset[str]] = set()
        self._bots: set[str] = set()

    def meet(self, checked: Checked) -> None:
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
