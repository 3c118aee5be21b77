"""The text around a board, in a terminal, a picture or a page: the title, whose turn it is, the result and notices."""

import math
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from kifu.cli.render.text.style import display_width, pad
from kifu.core.board import Panel, Piece, ScoreTerm
from kifu.core.game import AnyGame, Turn, seat_argument
from kifu.core.messages import N_, ListOf, Message, Text, _, ngettext, printable, quoted, render, sentences
from kifu.notation.syntax.results import ClaimedResult, format_scores, int_if_whole
from kifu.notation.validate.game import ValidatedGame

RESULT_ONLY = Message(N_("Only the result is recorded, so there is no board to show."))
NO_MOVES = Message(N_("No moves are recorded, so there is no board to show."))
_MAX_ERROR_NOTICES = 3

# The keys are the values of Turn.awaits in the built-in games.
_TURN_CAPTIONS = {
    "placement": N_("{player} to place"),
    "spare": N_("{player} to roll a spare die"),
    "roll": N_("{player} to roll"),
    "die": N_("{player} to choose a die"),
    "lane-change": N_("{player} to change lanes or skip"),
    "advance": N_("{player} to advance"),
    "pass": N_("{player} to pass"),
    "card": N_("{player} to name a card"),
    "reserve": N_("{player} to name a reserve"),
    "bid": N_("{player} to bid or pass"),
}
# The keys are the values that ValidatedGame.early_end gives to a record without a Termination tag.
_EARLY_ENDS = {
    "reported": N_("Only the result was reported."),
    "resignation": N_("The game ended by resignation."),
    "forfeit": N_("The game was forfeited."),
    "bye": N_("This is a bye."),
}


def format_chance(share: float, proven: bool = False) -> str:
    """Formats a chance. Only a proven result is 0% or 100%, because an estimate may have been rounded to 0 or 1."""
    if not (proven and share in (0, 1)):
        if share <= 0.005:
            return "<1%"
        if share >= 0.995:
            return ">99%"
    return f"{share:.0%}"


def seat_labels(game: AnyGame, players: Sequence[str | None] = ()) -> list[str]:
    """Returns a label for each seat, such as "White (Aiko)" or "Seat 3"."""
    labels = []
    for seat in range(game.seats):
        label = str(seat_argument(game, seat)) if game.sides else _("Seat {number}", number=seat + 1)
        if seat < len(players) and players[seat]:
            label = _("{seat} ({name})", seat=label, name=players[seat])
        labels.append(printable(label))
    return labels


def seat_names(game: AnyGame, players: Sequence[str | None] = ()) -> list[str]:
    """Returns a short name for each seat: its player, or else its side or its number."""
    names = dict(enumerate(players))
    return [printable(names.get(seat) or label) for seat, label in enumerate(seat_labels(game))]


def format_turn(game: AnyGame, players: Sequence[str | None], turn: Turn) -> str:
    """Says who acts next and how, as in "White to place"."""
    player = seat_labels(game, players)[turn.seat or 0]
    if turn.awaits in _TURN_CAPTIONS:
        return _(_TURN_CAPTIONS[turn.awaits], player=player)
    # Translators: The action is a plug-in's own word for what happens next, such as "hop".
    return _("{player} to play ({action})", player=player, action=printable(turn.awaits))


def format_rules(game: AnyGame) -> str:
    """Returns the game's name with the options that are not at their default."""
    options = ", ".join(f"{name}={value}" for name, value in game.options.items())
    return f"{game.name} ({options})" if options else game.name


def join_opponents(names: Sequence[str]) -> str:
    # Translators: This stands between the names of opponents, as in "Aiko v Ben".
    return _(" v ").join(names)


def format_title(place: str, game: AnyGame, players: Sequence[str | None]) -> str:
    """Returns the heading of a board: where the record is, the rules and the players."""
    if not any(players):
        return printable(f"{place}: {format_rules(game)}")
    return printable(f"{place}: {format_rules(game)}, {join_opponents([name or '?' for name in players])}")


def format_verdict(
    game: AnyGame, players: Sequence[str | None], claim: ClaimedResult, scores: Sequence[float] | None, why: Text | None
) -> str:
    """Says who won, what the score is and why the game ended."""
    score = _("The score is {score}.", score=format_scores(scores)) if scores else None
    reason = _explain_ending(why) if why else None
    return printable(render(sentences(_describe_result(game, players, claim), score, reason), players))


def _describe_result(game: AnyGame, players: Sequence[str | None], claim: ClaimedResult) -> str:
    if not claim.is_decided:
        return _("The game is unfinished.")
    labels, result = seat_labels(game, players), claim.format(game.seats)
    winners = [labels[seat] for seat in claim.winners]
    if not winners:
        return _("Nobody scores: {result}.", result=result)
    if len(winners) == game.seats:
        return _("The game is a draw: {result}.", result=result)
    if len(winners) == 1:
        return _("{player} wins: {result}.", player=winners[0], result=result)
    return _("{players} share the win: {result}.", players=ListOf(winners), result=result)


def _explain_ending(reason: Text) -> Text:
    """Returns a whole sentence. A plain string comes from a plug-in or a Termination tag, and need not be one."""
    if isinstance(reason, Message):
        return reason
    return _(_EARLY_ENDS[reason]) if reason in _EARLY_ENDS else _("Reason: {reason}", reason=reason)


def format_record_verdict(game: AnyGame, validated: ValidatedGame, players: Sequence[str | None] = ()) -> str:
    """Returns the verdict on a valid record. Any `players` take the place of the record's own names."""
    reason = validated.outcome.reason if validated.outcome else validated.early_end
    claim = ClaimedResult(validated.winners, validated.forfeits)
    return format_verdict(game, players or validated.header.players, claim, validated.scores, reason)


def format_score_sums(labels: Sequence[str], panels: Sequence[Panel]) -> str:
    """Shows how the scores add up, in one line for each seat whose score has terms."""
    width = max(map(display_width, labels))
    return "".join(
        f"{pad(label, width)}  {format_terms(panel.terms)} = {format_total(panel.terms)}\n"
        for label, panel in zip(labels, panels, strict=False)
        if panel.terms
    )


def format_terms(terms: Sequence[ScoreTerm], *, short: bool = False) -> str:
    """Formats a score as a sum, such as "16 pieces + 9 empty - 2 bonus"."""
    text = ""
    for term in terms:
        if text:
            text += " - " if term.amount < 0 else " + "
        label = term.short_label if short else term.label
        text += label.with_arguments(count=int_if_whole(abs(term.amount) if text else term.amount)).render()
    return text


def format_total(terms: Sequence[ScoreTerm]) -> str:
    return str(int_if_whole(sum(term.amount for term in terms)))


def format_hand(hand: Mapping[Piece, float]) -> str:
    """Formats a hand as letters, such as "QRR". An endless supply is its letter and a star."""
    return "".join(
        f"{piece.letter}*" if count == math.inf else piece.letter * int(count) for piece, count in hand.items()
    )


def error_notices(file: str, validated: ValidatedGame) -> list[Text]:
    """Returns notices of a record's first errors. They omit the file's folders, because pages go to other people."""
    notices: list[Text] = []
    for error in validated.errors[:_MAX_ERROR_NOTICES]:
        line, first_column = validated.record.source.excerpt(error.line)
        word = line[error.column - first_column :][: error.width].strip()
        if word:
            template = N_("There is an error at line {line}, column {column} of {file} ({word}).")
        else:
            template = N_("There is an error at line {line}, column {column} of {file}.")
        place = _(template, line=error.line, column=error.column, file=PurePath(file).name, word=quoted(word))
        notices.append(render(sentences(place, error.message), validated.header.players, with_seats=True))
    if (remaining := len(validated.errors) - _MAX_ERROR_NOTICES) > 0:
        notices.append(ngettext("There is {count} more error.", "There are {count} more errors.", remaining))
    return notices


def what_if_notice(changes: Mapping[str, str], recorded_result: str | None) -> str:
    """Returns the notice that a score was counted under changed rules."""
    settings = ListOf([f"{name}={value}" for name, value in changes.items()])
    notice = _("What if {settings}? This is the score under changed rules, not the game's own.", settings=settings)
    return render(sentences(notice, recorded_result and _("The record says {result}.", result=recorded_result)))
