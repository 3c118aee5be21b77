"""Text as people type it, turned into the signs that the grammar knows, character for character."""

# Braces, quotes and the backslash stay: inside a comment or a tag value they must not become delimiters.
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "｛｝＂＼"}
_DASHES = dict.fromkeys(map(ord, "‐‑‒–—―−ー"), ord("-"))
_SPACES = dict.fromkeys([0x1A, 0xA0, *range(0x2000, 0x200C), 0x202F, 0x205F, 0x3000, 0xFEFF], ord(" "))
# Variation selectors, joiners and direction marks, which phones add unseen. They all become this one.
UNSEEN = "\ufe0f"
_MARKS = dict.fromkeys(
    [0xAD, *range(0x200C, 0x2010), *range(0x202A, 0x202F), *range(0x2060, 0x206A), *range(0xFE00, 0xFE0F)], ord(UNSEEN)
)
_SIGNS = _FULL_WIDTH | _DASHES | _SPACES | _MARKS | {ord("。"): ord("."), ord("、"): ord(",")}


def normalize_symbols(text: str) -> str:
    """The result has the same length, so an offset means the same in both. Every line ends in LF."""
    if "\r" in text:
        text = text.replace("\r\n", " \n").replace("\r", "\n")
    return text if text.isascii() and "\x1a" not in text else text.translate(_SIGNS)


def normalize_text(text: str) -> str:
    """A single word or value, folded and trimmed. Offsets do not carry over."""
    return normalize_symbols(text).replace(UNSEEN, "").strip()


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
