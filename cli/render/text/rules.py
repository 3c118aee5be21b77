"""The explanation of a game for a terminal, as `kifu rules` and the prompt of `kifu play` show it."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from kifu.cli.render.text import captions
from kifu.cli.render.text.board import draw_board
from kifu.cli.render.text.style import Styler, display_width, pad, wrap_paragraph
from kifu.core.abilities import format_line
from kifu.core.game import AnyGame
from kifu.core.games.rulebook import rulebook_for
from kifu.core.messages import ListOf, Text, _, printable, render, sentences
from kifu.core.rulebook import Example, OptionHelp, Paragraph, Section, Standing

_WIDTH = 79  # Some consoles of 80 columns leave a blank line after a full one.
_WIDEST_LABEL = 21  # A longer label gets a line of its own.
_MARKS = {Standing.DESIGNER: "", Standing.READING: "[R]", Standing.HOUSE: "[H]"}

wrap = partial(wrap_paragraph, width=_WIDTH)


def format_rules_text(game: AnyGame, style: Styler) -> str:
    """Returns the rules as set, a worked example, how to type an action, and the options."""
    rulebook = rulebook_for(game)
    opening = "\n".join(
        filter(None, [*map(_format_docstring, rulebook.docstrings), _format_paragraph(rulebook.credits)])
    )
    if changed := [f"{option.name}={option.value}" for option in rulebook.options if option.value != option.default]:
        notice = _("These rules are changed from the default by {options}.", options=ListOf(changed))
        opening += style(wrap(notice), fg="yellow")
    blocks: list[tuple[Text, str]] = [
        (rulebook.title, opening),
        *((section.heading, _format_section(section)) for section in rulebook.sections),
        (_("Example"), format_example(game, rulebook.example, style)),
        (_("Typing an action"), _format_paragraph(rulebook.notation)),
        (_("Options (change one with --set Name=value)"), _format_options(rulebook.options)),
    ]
    text = "\n".join(f"{style(printable(render(heading)), bold=True)}\n{body}" for heading, body in blocks if body)
    if rulebook.sections:
        legend = _("[R] follows kifu's reading of an unclear rule, and [H] a house rule for a gap.")
        text += "\n" + style(wrap(legend), dim=True)
    return text


def format_example(game: AnyGame, example: Example, style: Styler) -> str:
    """Returns the actions of an example, the board after them, and its score. It is empty if there is none of these."""
    board, players = game.board(example.state), [None] * game.seats
    picture = draw_board(game, example.state, players, style, territory=True)
    if not (picture or example.steps):
        return ""
    text = wrap(example.introduction)
    if game.long_turns and board.narrator:
        text += _format_list(
            [
                (str(step.action), sentences(*(event.words for event in board.narrator.events(*step))))
                for step in example.steps
            ]
        )
    else:
        text += wrap(format_line([step.action for step in example.steps]), "  ")
    text += picture + captions.format_score_sums(captions.seat_labels(game, players), board.panels)
    return text + wrap(example.mistake or "")


def join_statements(paragraph: Paragraph) -> str:
    """Returns the statements as one text, with a mark after each that is not the designer's."""
    return render(sentences(*(render(statement.text) + _MARKS[statement.standing] for statement in paragraph)))


def _format_paragraph(paragraph: Paragraph) -> str:
    return wrap(join_statements(paragraph))


def _format_section(section: Section) -> str:
    rules = "".join(
        wrap(join_statements(rule), f"{number}. ") for number, rule in enumerate(section.rules, section.first_number)
    )
    cards = [(card.name, join_statements(card.effect if card.in_play else card.effect[:1])) for card in section.cards]
    return _format_paragraph(section.introduction) + rules + _format_list(cards)


def _format_options(options: Sequence[OptionHelp]) -> str:
    rows = []
    for option in options:
        change = _("This is changed from {default}.", default=option.default)
        description = sentences(join_statements(option.effect), change if option.value != option.default else None)
        rows.append((printable(f"{option.name}={option.value}"), description))
    return _format_list(rows)


def _format_list(rows: Sequence[tuple[str, Text]]) -> str:
    """Formats labels in one column, with their wrapped descriptions beside them."""
    widths = [display_width(label) for label, _description in rows]
    width = max((width for width in widths if width <= _WIDEST_LABEL), default=0)
    text = ""
    for label, description in rows:
        if description and display_width(label) <= width:
            text += wrap(description, f"  {pad(label, width)}  ")
        else:
            text += wrap(label, "  ") + wrap(description, " " * (width + 4))
    return text


def _format_docstring(docstring: str) -> str:
    return "\n".join("".join(_wrap_block(block)) for block in re.split(r"\n\s*\n", docstring))


def _wrap_block(block: str) -> Iterator[str]:
    """Wraps a paragraph of a docstring, or each item of a list. An indented block, such as a diagram, is kept."""
    if block.startswith(" ") and all(display_width(line) <= _WIDTH for line in block.splitlines()):
        yield printable(block) + "\n"
        return
    for item in re.split(r"\n(?=\s*(?:[-*]|[0-9]+\.) )", block):
        yield wrap(" ".join(item.split()))
