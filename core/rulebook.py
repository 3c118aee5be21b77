"""The explanation of a game as data: its rules, cards, options and a worked example. Every view renders this."""

from collections.abc import Sequence
from enum import Enum
from typing import Any, NamedTuple, TypeAlias

from kifu.core.actions import Action, nearest_actions
from kifu.core.game import AnyGame, Illegal
from kifu.core.messages import N_, Message, Plural, Text


class Standing(Enum):
    """Says who decided a rule."""

    DESIGNER = "designer"
    READING = "reading"  # the designer's text can be read in several ways, and this is kifu's
    HOUSE = "house"  # the designer's text says nothing, and this closes the gap


class Statement(NamedTuple):
    """One or more whole sentences of the same standing."""

    text: Text
    standing: Standing = Standing.DESIGNER
    codes: tuple[str, ...] = ()  # of the findings that breaking the rule gives


Paragraph: TypeAlias = Sequence[Statement]


def stated(template: str | Plural, *codes: str, **arguments: object) -> Statement:
    return Statement(Message(template, **arguments), Standing.DESIGNER, codes)


def reading(template: str | Plural, *codes: str, **arguments: object) -> Statement:
    return Statement(Message(template, **arguments), Standing.READING, codes)


def house(template: str | Plural, *codes: str, **arguments: object) -> Statement:
    return Statement(Message(template, **arguments), Standing.HOUSE, codes)


class Card(NamedTuple):
    """A power of Igel, or a card of Urigel. The first statement of its effect is a summary."""

    name: str
    effect: Paragraph
    number: int | None = None  # in the rulebook of Igel Ärgern
    in_play: bool = True


class Section(NamedTuple):
    """A heading, followed by any of an introduction, numbered rules and cards."""

    heading: Text
    introduction: Paragraph = ()
    rules: Sequence[Paragraph] = ()
    first_number: int = 1
    cards: Sequence[Card] = ()


class OptionHelp(NamedTuple):
    name: str
    value: str
    default: str
    effect: Paragraph  # empty for an option that a plug-in adds
    choices: Sequence[str] = ()


class ExampleStep(NamedTuple):
    before: Any
    action: Action
    after: Any


class Example(NamedTuple):
    """A few actions that were played under the rules as set, and the state that they lead to."""

    introduction: Text
    steps: Sequence[ExampleStep]
    state: Any
    mistake: Text | None = None  # says why one more action would be illegal


class Rulebook(NamedTuple):
    """All that is needed to learn a game, under one choice of options."""

    title: Text
    credits: Paragraph
    sections: Sequence[Section]
    example: Example
    notation: Paragraph  # how to type an action
    options: Sequence[OptionHelp] = ()
    sources: Sequence[str] = ()  # web addresses
    docstrings: Sequence[str] = ()  # a plug-in's own rules, which come before all else


def play_example(game: AnyGame, state: Any, turns: Sequence[str], introduction: Text, mistake: str = "") -> Example:
    """Plays one turn for each text in `turns`, and then tries the `mistake`.

    A text lists actions in order of preference. Where the options or a variant allow none of them, the legal action
    that is most like the first is played, so the example is legal under any rules.
    """
    steps = []
    for turn in turns:
        preferred = [action for word in turn.split() if (action := game.parse(word))]
        while legal := game.legal(state):
            allowed = [action for action in preferred if action in legal]
            action = (allowed or nearest_actions(preferred[0], legal) if preferred else legal)[0]
            steps.append(ExampleStep(state, action, game.play(state, action)))
            state = steps[-1].after
            if game.turn(state).opens:
                break
    return Example(introduction, steps, state, _explain_refusal(game, state, mistake) if mistake else None)


def _explain_refusal(game: AnyGame, state: Any, word: str) -> Message | None:
    """Returns why the rules refuse an action, or None if they allow it."""
    try:
        if action := game.parse(word):
            game.play(state, action)
    except Illegal as refusal:
        reason = refusal.reason if isinstance(refusal.reason, str) else refusal.reason.with_arguments(action=word)
        # Translators: The reason is one or more whole sentences.
        return Message(N_("{action} would now be illegal. {reason}"), action=word, reason=reason)
    return None
