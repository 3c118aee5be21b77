"""Finds the explanation of any game: a built-in one, a variant of one, or a plug-in that is a game of its own."""

import inspect
from collections.abc import Callable
from typing import Any

from kifu.core.game import AnyGame, Game
from kifu.core.games.chess_set import rulebook as chess_set
from kifu.core.games.pie import PIE, Phase, PieGame, PieState, options_of
from kifu.core.games.race import rulebook as race
from kifu.core.messages import N_, ListOf, Message
from kifu.core.rulebook import Example, OptionHelp, Rulebook, stated

_RULEBOOKS: dict[type, Callable[[Any], Rulebook]] = {**chess_set.RULEBOOKS, **race.RULEBOOKS}


def rulebook_for(game: AnyGame) -> Rulebook:
    """Returns the explanation of a game under its options."""
    if isinstance(game, PieGame):
        return _with_pie(rulebook_for(game.base), game)
    ancestors = type(game).__mro__
    base = next((ancestor for ancestor in ancestors if ancestor in _RULEBOOKS), None)
    rulebook = _RULEBOOKS[base](game) if base else _bare_rulebook(game)
    rulebook = rulebook._replace(options=_describe_options(game, base))
    if base is type(game):
        return rulebook
    docstrings = [
        inspect.cleandoc(ancestor.__doc__)
        for ancestor in ancestors
        if ancestor.__doc__ and issubclass(ancestor, Game) and not ancestor.__module__.startswith("kifu.core.")
    ]
    credits = []
    if not docstrings:
        credits.append(stated(N_("This plug-in does not describe its rules, because its class has no docstring.")))
    if base:
        text = N_("It is a variant of {game}, whose rules follow. They hold unless the variant changes them.")
        credits += [stated(text, game=rulebook.title), *rulebook.credits]
    return rulebook._replace(title=game.name, credits=credits, docstrings=docstrings)


def describe_pie(game: AnyGame) -> list[OptionHelp]:
    """Returns the help for the pie rule, if the game can have it."""
    effect = N_(
        "With on, the second player may answer the first turn with swap, and take over the first side. "
        "Players, results and scores then go by seat, and not by colour."
    )
    value = game.settings.get(PIE.name, PIE.default)
    option = OptionHelp(PIE.name, value, PIE.default, [stated(effect)], PIE.choices)
    return [option] if PIE in options_of(type(game)) else []


def _with_pie(rulebook: Rulebook, game: PieGame) -> Rulebook:
    """Adapts the base game's explanation. Nobody swaps in its example."""
    example = rulebook.example
    steps = [
        step._replace(before=PieState(step.before, Phase.KEPT), after=PieState(step.after, Phase.KEPT))
        for step in example.steps
    ]
    example = example._replace(steps=steps, state=PieState(example.state, Phase.KEPT))
    return rulebook._replace(example=example, options=[*rulebook.options, *describe_pie(game)])


def _bare_rulebook(game: AnyGame) -> Rulebook:
    """Returns what can be said of a game whose rules kifu does not know."""
    example = Example(Message(N_("The game starts from this position.")), (), game.start())
    notation = stated(N_("Type an action such as {actions}."), actions=ListOf(game.examples(), "or"))
    return Rulebook(game.name, (), (), example, [notation])


def _describe_options(game: AnyGame, base: type | None) -> list[OptionHelp]:
    # A plug-in's own option may share its name with an option of another game.
    inherited = {option.name for option in getattr(base, "schema", ())}
    effects = {**chess_set.OPTION_EFFECTS, **race.option_effects(game)}
    options = [
        OptionHelp(name, game.settings[name], default, effects.get(name, ()) if name in inherited else (), choices)
        for name, default, _canonical, choices in game.schema
    ]
    fewest, most = game.seat_counts[0], game.seat_counts[-1]
    if fewest < most:
        effect = stated(N_("The number of players, from {fewest} to {most}."), fewest=fewest, most=most)
        options.insert(0, OptionHelp("Seats", str(game.seats), str(fewest), [effect]))
    return options
