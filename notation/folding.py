"""Text as people type it, turned into the signs that the grammar knows, character for character."""

# Braces, quotes and the backslash stay: inside a comment or a tag value they must not become delimiters.
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "｛｝＂＼"}
_DASHES = dict.fromkeys(map(ord, "‐‑‒–—―−ー"), ord("-"))
_SPACES = dict.fromkeys([0x1A, 0xA0, *range(0x2000, 0x200C), 0x202F, 0x205F, 0x3000, 0xFEFF], ord(" "))
_SIGNS = _FULL_WIDTH | _DASHES | _SPACES | {ord("。"): ord("."), ord("、"): ord(",")}


def fold(text: str) -> str:
    """The result has the same length, so an offset means the same in both. Every line ends in LF."""
    if "\r" in text:
        text = text.replace("\r\n", " \n").replace("\r", "\n")
    return text if text.isascii() and "\x1a" not in text else text.translate(_SIGNS)


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
