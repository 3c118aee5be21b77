"""Replaces symbols that people type, such as full-width letters and long dashes, by those of the grammar."""

# Phones add variation selectors, joiners and direction marks that nobody sees. They all become this one.
INVISIBLE = "\ufe0f"

# Braces, quotes and the backslash stay: inside a comment or a tag value they must not become delimiters.
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "｛｝＂＼"}
_DASHES = dict.fromkeys(map(ord, "‐‑‒–—―−ー"), ord("-"))
# These include the end-of-file mark of DOS (0x1A) and the byte order mark (0xFEFF).
_SPACES = dict.fromkeys([0x1A, 0xA0, *range(0x2000, 0x200C), 0x202F, 0x205F, 0x3000, 0xFEFF], ord(" "))
_INVISIBLE_MARKS = dict.fromkeys(
    [0xAD, *range(0x200C, 0x2010), *range(0x202A, 0x202F), *range(0x2060, 0x206A), *range(0xFE00, 0xFE0F)],
    ord(INVISIBLE),
)
_REPLACEMENTS = _FULL_WIDTH | _DASHES | _SPACES | _INVISIBLE_MARKS | {ord("。"): ord("."), ord("、"): ord(",")}


def normalize_symbols(text: str) -> str:
    """Returns a normalised text of the same length, so an offset means the same in both. Every line ends in LF."""
    if "\r" in text:
        text = text.replace("\r\n", " \n").replace("\r", "\n")
    return text if text.isascii() and "\x1a" not in text else text.translate(_REPLACEMENTS)


def normalize_text(text: str) -> str:
    """Returns a single word or value, normalised and trimmed. Its length may change."""
    return normalize_symbols(text).replace(INVISIBLE, "").strip()


def normalize_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
