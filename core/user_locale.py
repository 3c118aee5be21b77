"""What the environment says about the user: the language, the code page and the cache folder.

The locale that it names need not be installed.
"""

import locale
import os
import re
import sys

# What Excel and older editors save text in, on a Windows that is set to one of these languages.
_CODE_PAGES = {
    "cp932": "ja",
    "cp949": "ko",
    "cp950": "zh_TW zh_HK zh_MO",
    "gbk": "zh",
    "cp874": "th",
    "cp1250": "bs cs hr hu pl ro sk sl sq",
    "cp1251": "be bg kk mk ru sr uk",
    "cp1252": "af ca da de en es eu fi fo fr ga gl id is it ms nb nl nn no pt sv",
    "cp1253": "el",
    "cp1254": "az tr",
    "cp1255": "he",
    "cp1256": "ar fa ur",
    "cp1257": "et lt lv",
    "cp1258": "vi",
}


def user_language(category: str = "LC_MESSAGES") -> str | None:
    """Returns a name such as "ja_JP" or "de", or None if the user has chosen no language."""
    for variable in ("LANGUAGE", "LC_ALL", category, "LANG"):
        name = re.split("[:.@]", os.environ.get(variable, ""))[0].replace("-", "_")
        if name not in ("", "C", "POSIX"):
            return name
        # Only LC_ALL=C ends the search: Python itself sets LC_CTYPE=C.UTF-8 if the user's locale is not installed.
        if name and variable == "LC_ALL":
            return None
    if sys.platform == "win32":
        import ctypes

        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage())
    return None


def user_code_page() -> str | None:
    """Returns the encoding that the user's text files most likely have if they are not Unicode."""
    if sys.platform == "win32" and (ansi := locale.getencoding().lower()) not in ("cp65001", "utf-8"):
        return {"cp936": "gbk"}.get(ansi, ansi)
    name = user_language("LC_CTYPE") or ""
    names = {name, name.partition("_")[0]}
    return next((code_page for code_page, languages in _CODE_PAGES.items() if names & set(languages.split())), None)


def cache_folder() -> str | None:
    """Returns kifu's folder in the user's cache, or None if that cannot be made. Deleting it is always safe."""
    # Importing platformdirs would add a tenth to the time of a short run.
    default = {"win32": "~/AppData/Local", "darwin": "~/Library/Caches"}.get(sys.platform, "~/.cache")
    variable = "LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME"
    folder = os.path.join(os.environ.get(variable) or os.path.expanduser(default), "kifu")
    if not os.path.isabs(folder):
        return None
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
    except OSError:
        return None
    return folder
