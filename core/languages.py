"""Chooses the language of messages, and loads its catalogue from core/locale/.

A language needs only its `.po` file. kifu compiles that on first use and keeps the result in the cache folder, so a
wheel, a git URL and a checkout all work without a build step.
"""

import contextlib
import gettext
import io
import os
from collections.abc import Iterator
from contextvars import ContextVar
from functools import cache
from typing import NamedTuple

from kifu.core.user_locale import cache_folder, user_language

ENGLISH = "en"
LANGUAGE_VARIABLE = "KIFU_LANG"
CATALOGUE_FOLDER = os.path.join(os.path.dirname(__file__), "locale")


class Language(NamedTuple):
    code: str
    translations: gettext.NullTranslations

    @property
    def babel_locale(self) -> str:
        return "en_GB" if self.code == ENGLISH else self.code  # kifu's English writes "a, b and c"


class _Process:
    language = Language(ENGLISH, gettext.NullTranslations())


_in_this_context: ContextVar[Language | None] = ContextVar("language", default=None)


def current_language() -> Language:
    return _in_this_context.get() or _Process.language


def set_process_language(code: str) -> None:
    """Sets the language for all threads. The command line does this, and the Python interface does not."""
    _Process.language = _load(code)


@contextlib.contextmanager
def using_language(code: str) -> Iterator[None]:
    """Sets the language for this thread, within a `with` block. Raises ValueError if there is no such catalogue."""
    known = matching_language(code)
    if not known:
        raise ValueError(f"There is no language {code!r}. Choose from {', '.join(available_languages())}.")
    token = _in_this_context.set(_load(known))
    try:
        yield
    finally:
        _in_this_context.reset(token)


def available_languages() -> list[str]:
    return [ENGLISH, *sorted(name[:-3] for name in os.listdir(CATALOGUE_FOLDER) if name.endswith(".po"))]


def matching_language(name: str) -> str | None:
    """Returns the available language for a name such as "ja", "ja-JP" or "ja_JP.UTF-8", if there is one."""
    name = name.partition(".")[0].partition("@")[0].replace("-", "_").lower()
    by_name = {code.lower(): code for code in available_languages()}
    return by_name.get(name) or by_name.get(name.partition("_")[0])


def preferred_language() -> str:
    """Returns the first available language that KIFU_LANG, the list in LANGUAGE or the user's locale names."""
    wishes = [os.environ.get(LANGUAGE_VARIABLE), *os.environ.get("LANGUAGE", "").split(":"), user_language()]
    return next(filter(None, map(matching_language, filter(None, wishes))), ENGLISH)


@cache
def _load(code: str) -> Language:
    if code == ENGLISH:
        return Language(code, gettext.NullTranslations())
    return Language(code, gettext.GNUTranslations(io.BytesIO(_compiled_catalogue(code))))


def _compiled_catalogue(code: str) -> bytes:
    import zlib  # imported late, because English does not need it

    with open(os.path.join(CATALOGUE_FOLDER, f"{code}.po"), "rb") as file:
        source = file.read()
    folder = cache_folder()
    cached = folder and os.path.join(folder, f"{code}-{zlib.crc32(source):08x}.mo")
    with contextlib.suppress(OSError), open(cached or "", "rb") as file:
        return file.read()

    from babel.messages import mofile, pofile

    compiled = io.BytesIO()
    mofile.write_mo(compiled, pofile.read_po(io.BytesIO(source)))
    if cached:
        with contextlib.suppress(OSError):  # without the cache, each run only starts a little later
            with open(unfinished := f"{cached}.{os.getpid()}", "wb") as file:
                file.write(compiled.getvalue())
            os.replace(unfinished, cached)
    return compiled.getvalue()
