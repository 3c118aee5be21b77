"""The screen of a lesson. The browser sends the learner's moves in the current step, and the rules replay them."""

from typing import Any

from flask import Blueprint, abort

from kifu.cli.render.text.captions import seat_names
from kifu.cli.server.lessons import LESSONS, Attempt, Lesson, LessonStep
from kifu.cli.server.play import rules_values
from kifu.cli.server.positions import Json, position_json, read_attempt
from kifu.cli.server.screens import body_field, render_page, require_type
from kifu.cli.session.game_session import explain_illegal
from kifu.core.actions import Action
from kifu.core.game import Illegal
from kifu.core.messages import N_, Message, Text, _, printable, render

blueprint = Blueprint("learn", __name__)

_SCRIPT_MESSAGES = {"step": N_("Step {number} of {total}: {title}")}


class Exercise:
    """One step of a lesson while it is being played."""

    def __init__(self, lesson: Lesson, step: LessonStep) -> None:
        self.step = step
        self.game, self.state = lesson.set_up(step)
        self.is_solved = False
        self._turn: list[tuple[Any, Action]] = []  # the latest turn's actions, each with the state before it
        self._events: list[Text] = []
        for word in step.opening.split():
            self._apply(read_attempt(self.game, {"text": word}))
        self._events.clear()
        self._learner = self.game.turn(self.state).seat

    def play(self, action: Action) -> None:
        """Plays the learner's move, and any replies. Raises Illegal if it breaks a rule or misses the aim."""
        is_solved = self._meets_aim(action)
        if not is_solved and self.step.miss:
            raise Illegal("missed-aim", Message(self.step.miss))
        self.is_solved, self._events = is_solved, []
        self._apply(action)
        # The opponent is predictable: it rolls the lowest face, and otherwise takes the last action, such as a skip.
        while not is_solved and (turn := self.game.turn(self.state)).seat not in (None, self._learner):
            self._apply(self.game.legal(self.state)[0 if turn.dice else -1])

    def _meets_aim(self, action: Action) -> bool:
        after = self.game.play(self.state, action)
        outcome = self.game.outcome(after)
        has_won = outcome is not None and outcome.winners == (self._learner,)
        return self.step.aim(Attempt(action, self.game.board(self.state), self.game.board(after), has_won))

    def _apply(self, action: Action) -> None:
        before, self.state = self.state, self.game.play(self.state, action)
        self._turn = [*([] if self.game.turn(before).opens else self._turn), (before, action)]
        if narrator := self.game.board(before).narrator:
            self._events += [event.words for event in narrator.events(before, action, self.state)]

    def find_hint(self) -> Action:
        """Returns a move that meets the aim. In a step of several moves, it is the next of them."""
        legal = self.game.legal(self.state)
        return next(filter(self._meets_aim, legal), legal[0])

    def to_json(self) -> Json:
        game, step, narrator = self.game, self.step, self.game.board(self.state).narrator
        position = position_json(
            game,
            self.state,
            last=self._turn[-1][1] if self._turn and (self.is_solved or self._events) else None,
            legal=() if self.is_solved or step.roll else None,
            dice=narrator.dice(self._turn) if narrator and not game.turn(self.state).opens else (),
        )
        return {
            "position": position,
            "focus": [] if self.is_solved else step.focus.split(),
            "roll": None if self.is_solved else step.roll,
            "events": [self.show(event) for event in self._events],
            "success": _(step.success) if self.is_solved else None,
        }

    def show(self, text: Text) -> str:
        return printable(render(text, seat_names(self.game)))


def page(name: str) -> str:
    lesson = LESSONS[name]
    game, _state = lesson.set_up(lesson.steps[0])
    steps = [
        {"title": _(step.title), "explanation": _(step.explanation), "task": _(step.task)} for step in lesson.steps
    ]
    data = {"api": f"/api/learn/{name}", "game": game.name, "steps": steps}
    return render_page("lesson.html", _SCRIPT_MESSAGES, data, title=_(lesson.title), **rules_values(game))


for _name in LESSONS:
    blueprint.add_url_rule(f"/learn/{_name}", _name, page, defaults={"name": _name})


@blueprint.post("/api/learn/<name>/<int:number>")
def play_step(name: str, number: int) -> Json:
    """Replays the moves in `played`, and tries the `attempt` if there is one. A rejected one gets a `refusal`."""
    exercise, attempt = _replay(name, number), body_field("attempt", dict, {})
    played = body_field("played", list, [])
    if not attempt or exercise.is_solved:
        return exercise.to_json() | {"played": played}
    action = None
    try:
        action = read_attempt(exercise.game, attempt)
        exercise.play(action)
    except Illegal as error:
        reason = explain_illegal(error, action)
        squares = [str(square) for square in action.squares[-1:]] if action else []
        return exercise.to_json() | {"played": played, "refusal": exercise.show(reason), "refused": squares}
    return exercise.to_json() | {"played": [*played, str(action)]}


@blueprint.post("/api/learn/<name>/<int:number>/hint")
def give_hint(name: str, number: int) -> Json:
    exercise = _replay(name, number)
    has_ended = exercise.is_solved or exercise.game.outcome(exercise.state)
    return abort(400) if has_ended else {"action": str(exercise.find_hint())}


def _replay(name: str, number: int) -> Exercise:
    if name not in LESSONS or not 1 <= number <= len(LESSONS[name].steps):
        abort(404)
    exercise = Exercise(LESSONS[name], LESSONS[name].steps[number - 1])
    for text in body_field("played", list, []):
        if exercise.is_solved:
            abort(400)
        exercise.play(read_attempt(exercise.game, {"text": require_type(text, str)}))
    return exercise
