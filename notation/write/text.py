"""A written record to text."""

from collections.abc import Iterator, Sequence

from kifu.notation.record import GLYPHS, Line, Record

_WIDTH = 100
_ROUNDS_A_LINE = 5
_SIGNS = {number: sign for sign, number in GLYPHS.items()}
_BREAK = "\n"


def write_text(record: Record) -> str:
    """Ends with a newline. A record with bars between its turns gets one round a line."""
    tags = "".join(f'[{tag.name} "{_escaped(tag.value)}"]\n' for tag in record.tags)
    has_bars = any(mark.text == "|" for move in record.main.moves for mark in move.marks)
    words = list(_words(record.main, 1 if has_bars else _ROUNDS_A_LINE))
    closing = [record.closing.text if record.closing else "*"] if record.is_game else []
    if fit_one_line(record.closing_comments):
        if has_bars:
            words.append(_BREAK)
        words.append(" ".join([*closing, *map(_comment, record.closing_comments)]))
    else:
        words += [*_comments(record.closing_comments), *closing]
    actions = _wrapped(words, whole_rounds=has_bars)
    return f"{tags}\n{actions}" if tags else actions


def fit_one_line(comments: Sequence[str]) -> bool:
    """One with a brace in it takes the rest of its line, and what followed a result would go to the next record."""
    return not any("}" in comment for comment in comments[:-1])


def glyph_sign(glyph: int) -> str:
    return _SIGNS.get(glyph) or f"${glyph}"


def with_glyphs(word: str, glyphs: Sequence[int]) -> str:
    signs = " ".join(map(glyph_sign, glyphs))
    return f"{word} {signs}" if signs.startswith("$") else word + signs


def write_line(line: Line) -> str:
    return _wrapped(list(_words(line, 0))).rstrip("\n")


def _escaped(value: str) -> str:
    return value.replace("\\", "\\\\").replace('"', '\\"')


def _comment(text: str) -> str:
    return f"; {text}" if "}" in text else f"{{{text}}}"


def _comments(texts: Sequence[str]) -> Iterator[str]:
    for text in texts:
        yield _comment(text)
        if "}" in text:
            yield _BREAK


def _words(line: Line, rounds_a_line: int) -> Iterator[str]:
    """The stretches that stay on one line, and forced breaks. A variation has no `rounds_a_line`."""
    for comment in line.comments:
        yield from _comments([comment])
        if rounds_a_line:
            yield _BREAK
    rounds = 0
    for move in line.moves:
        marks = [mark.text for mark in move.marks]
        if rounds_a_line and marks and marks[-1][-2:-1].isdigit():
            if rounds % rounds_a_line == 0:
                yield _BREAK
            rounds += 1
        yield " ".join([*marks, with_glyphs(move.word, move.glyphs) if move.glyphs else move.word])
        yield from _comments(move.comments)
        for variation in move.variations:
            inner = list(_words(variation, 0)) or [""]
            inner[0] = "(" + inner[0]
            yield from [*inner, ")"] if inner[-1] == _BREAK else [*inner[:-1], inner[-1] + ")"]


def _wrapped(words: list[str], *, whole_rounds: bool = False) -> str:
    """With `whole_rounds`, only a line that has notes is broken for its length."""
    lines = [""]
    for word in filter(None, words):
        too_long = len(lines[-1]) + 1 + len(word) > _WIDTH
        if too_long and whole_rounds:
            too_long = any(sign in lines[-1] + word for sign in "{;()")
        if lines[-1] and (word == _BREAK or too_long):
            lines.append("")
        if word != _BREAK:
            lines[-1] += f" {word}" if lines[-1] else word
    return "".join(f"{line}\n" for line in lines if line)
