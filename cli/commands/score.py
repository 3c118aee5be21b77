"""`kifu score` scores records and positions. With --prove it writes a legal game that ends in each position."""

import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import click

from kifu.cli import terminal
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.arguments.options import SETTING, at_most_one, csv_option, input_options, json_option, record_option
from kifu.cli.arguments.outputs import AS_RECORDS_OR_REPORT, AS_TABLE, open_page_output, out_option, page_option
from kifu.cli.arguments.positions import require_files_or_fen, require_game_with_positions
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.commands.score_prompt import ask_for_board
from kifu.cli.errors import GATE_FAILED, INVALID
from kifu.cli.printing import CsvOutput, write_page, write_picture
from kifu.cli.render.svg.board import Picture
from kifu.cli.render.text import captions
from kifu.cli.render.text.score import describe_doubt, format_doubt, format_score_verdict, format_scored_position
from kifu.cli.render.text.style import Styler, Writer
from kifu.core.abilities import UNREACHABLE, Auctions, Reachability, ScoreBreakdown, Undecided, Unreachable
from kifu.core.game import MAX_SEATS, Illegal, Json
from kifu.core.games.registry import loaded_games
from kifu.core.messages import N_, Text, _, sentences, suggest
from kifu.notation.findings import Source
from kifu.notation.record import Line, Record
from kifu.notation.scoring import ScoredPosition, applicable_changes, rescore, score_board, score_record
from kifu.notation.split.positions import PositionText, read_fen_position
from kifu.notation.syntax.normalization import normalize_symbols
from kifu.notation.syntax.positions import write_fen
from kifu.notation.validate.game import ValidatedGame, validate_record
from kifu.notation.validate.moves import Replay
from kifu.notation.write.canonical import canonical, record_of
from kifu.notation.write.formats import JSONL, TEXT, RecordJoiner, dump_json, write_record

DEFAULT_NODES = 100_000  # The help of --nodes repeats this number.
_CSV_COLUMNS = ["file", "record", "game", "finished", "result"]
_CSV_COLUMNS += [f"{column}{seat + 1}" for seat in range(MAX_SEATS) for column in ("player", "score")]


class _ValidInput(NamedTuple):
    file: str
    number: int
    line: int
    scored: ScoredPosition

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


class _InvalidInput(NamedTuple):
    """A record or position whose errors have been reported. Only the page lists it."""

    file: str
    validated: ValidatedGame


_Input = _ValidInput | _InvalidInput


@click.command(
    "score",
    cls=KifuCommand,
    help=N_(
        "Score records, or Territorial positions given as FEN or as diagrams.\n\n"
        "Without any input, kifu asks for a real board, rank by rank."
    ),
    epilog="""
        kifu score
        kifu score club.kifu --record 2 --svg board.svg
        kifu score --fen 3k4/8/2n5/8/4Q3/8/8/4K3
        kifu score --what-if Link=pieces --csv club.kifu
        kifu score --prove board.txt --out game.kifu
    """,
)
@click.option("--fen", metavar="TEXT", help=N_("Score this Territorial position."))
@click.option(
    "--what-if",
    type=SETTING,
    multiple=True,
    help=N_("Score under this changed rule. Each record is still checked by its own rules. You can repeat this."),
)
@out_option(**AS_TABLE, svg={"svg": "-", "wants_csv": False, "as_json": False}, kifu=AS_RECORDS_OR_REPORT["kifu"])
@csv_option(N_("Print CSV, with one row for each game."))
@click.option("--prove", is_flag=True, help=N_("Write a legal game that ends in the position, instead of the score."))
@click.option(
    "--nodes",
    type=click.IntRange(min=1),
    metavar="N",
    help=N_("Let --prove search at most this many positions. The default is 100000."),
)
@page_option("svg", N_("Also draw the position in this SVG file."))
@page_option("html", N_("Also write a page with every position to this HTML file."))
@record_option
@json_option
@input_options
def command(
    inputs: Inputs,
    fen: str | None,
    what_if: tuple[tuple[str, str], ...],
    as_csv: CsvOutput | None,
    prove: bool,
    nodes: int | None,
    svg: str | None,
    html: str | None,
    only: int | None,
    as_json: bool,
    form: str | None = None,
) -> None:
    at_most_one(json=as_json, csv=as_csv)
    at_most_one(svg=svg, html=html)
    for name, value in {"csv": as_csv, "svg": svg, "html": html, "what_if": what_if}.items():
        at_most_one(prove=prove, **{name: value})
    if form and not prove:
        raise click.UsageError(
            _("Only --prove writes records. For the scores, end the name of --out with .csv or .txt.")
        )
    if nodes and not prove:
        raise click.UsageError(_("The option --nodes works only with --prove."))
    require_files_or_fen(inputs, fen)
    changes = dict(what_if)
    _require_scoring_options(changes)
    items = _read_inputs(inputs, fen, only)
    if prove:
        _write_proofs(inputs, _valid_only(items), nodes or DEFAULT_NODES, JSONL if as_json else TEXT)
        return

    def print_scores() -> Iterator[_Input]:
        """Prints each position as it is read, and passes it on to the picture or the page."""
        is_first = True
        for original in items:
            if isinstance(original, _InvalidInput):
                yield original
                continue
            item = original._replace(scored=rescore(original.scored, changes))
            if as_json:
                terminal.write_out(dump_json(_as_json(item)) + "\n")
            elif as_csv:
                if is_first:
                    as_csv.print_row(_CSV_COLUMNS)
                as_csv.print_row(_csv_row(item))
                _report_doubts(item)
            elif "-" in (svg, html):
                _report_doubts(item)
            else:
                text = format_scored_position(item.place, item.scored, original.scored, Styler(sys.stdout))
                terminal.write_out(text if is_first else "\n" + text)
            if error := _explain_missing_result(item.scored):
                inputs.fail(INVALID, f"{item.place}: {error}")
            is_first = False
            yield item

    with open_page_output(svg or html, inputs.files) as write:
        if write and html:
            _write_page(write, print_scores(), changes)
        elif write:
            write_picture(write, (_make_picture(item.scored, changes) for item in _valid_only(print_scores())))
        else:
            deque(print_scores(), maxlen=0)


def _require_scoring_options(names: Iterable[str]) -> None:
    classes = [game_class for game_class in loaded_games() if issubclass(game_class, ScoreBreakdown)]
    known = [option.name for game_class in classes for option in game_class.schema]
    for name in names:
        if name not in known:
            message = _("A finished game cannot be scored under another value of {name}.", name=name)
            raise click.BadParameter(str(sentences(message, suggest(name, known))), param_hint="'--what-if'")


def _read_inputs(inputs: Inputs, fen: str | None, only: int | None) -> Iterator[_Input]:
    if fen is not None:
        yield _read_position(inputs, "--fen", 1, read_fen_position(Source(fen, normalize_symbols(fen))))
        return
    if inputs.at_terminal:
        yield _ValidInput("board", 1, 1, ask_for_board(require_game_with_positions(inputs.defaults)))
        return
    inputs.takes_positions = True
    entry = None
    for entry in inputs.game_entries(only):
        if isinstance(entry.record_text, PositionText):
            yield _read_position(inputs, entry.file, entry.number, entry.record_text)
        elif (validated := inputs.validate(entry)).valid and validated.game:
            yield _ValidInput(entry.file, entry.number, validated.line, score_record(validated))
        else:
            yield _InvalidInput(entry.file, validated)
    if entry is None and not inputs.status:
        inputs.fail(INVALID, _("The input has no records or positions."))


def _read_position(inputs: Inputs, file: str, number: int, text: PositionText) -> _Input:
    game, source = require_game_with_positions(inputs.defaults), text.source
    findings, scored = list(text.findings), None
    try:
        if text.layout:
            scored = score_board(game, text.layout, is_oriented=text.is_oriented)
    except Illegal as error:
        findings.append(source.finding(error.code, 0, error.reason, len(source.text)))
    inputs.report_findings(file, source, findings, [])
    if scored is None:
        return _InvalidInput(file, validate_record(Record(source, findings=tuple(findings)), inputs.defaults))
    return _ValidInput(file, number, source.line, scored)


def _valid_only(items: Iterable[_Input]) -> Iterator[_ValidInput]:
    return (item for item in items if isinstance(item, _ValidInput))


def _explain_missing_result(scored: ScoredPosition) -> Text | None:
    """Returns the error for a board that is ambiguous or impossible, with what to do about it."""
    if scored.is_ambiguous and scored.turned_layout:
        advice = _(
            "If the bottom left square is dark on the real board, number its rows from 8 at the top to 1 at the "
            "bottom. If that square is light, run this command: kifu score --fen {fen}",
            fen=write_fen(scored.turned_layout),
        )
        return sentences(_("This diagram has no rank numbers and looks turned."), format_score_verdict(scored), advice)
    if scored.is_impossible:
        return _(
            "No legal game leads to this board, so it has no winner. "
            "Compare it with the real board, and give any house rules with --set."
        )
    return None


def _report_doubts(item: _ValidInput, *, except_code: str | None = None) -> None:
    """Writes the doubts to standard error, for the formats that have no place for them."""
    for doubt in item.scored.doubts:
        if doubt.code != except_code:
            terminal.say(f"{item.place}: {format_doubt(item.scored, doubt)}")


def _as_json(item: _ValidInput) -> dict[str, Json]:
    scored, game, state = item.scored, item.scored.game, item.scored.state
    has_squares = not (scored.is_result_only or scored.is_ambiguous)
    possible = {"as_typed": scored.scores, "turned": scored.turned_scores} if scored.is_ambiguous else None
    hands = [captions.format_hand(panel.hand) for panel in game.board(state).panels if panel.hand is not None]
    return {
        "file": item.file,
        "record": item.number,
        "line": item.line,
        "game": game.name,
        "options": game.options,
        "finished": scored.finished,
        "result": scored.result,
        "scores": None if possible else scored.scores,
        **({"possible_scores": possible} if possible else {}),
        **({"chips": game.chips(state)} if isinstance(game, Auctions) else {}),
        "squares": game.score_breakdown(state) if isinstance(game, ScoreBreakdown) and has_squares else None,
        "hands": hands if hands and not scored.is_result_only else None,
        "tags": scored.tags,
        "doubts": [{"code": doubt.code, "message": describe_doubt(scored, doubt)} for doubt in scored.doubts],
    }


def _csv_row(item: _ValidInput) -> list[object]:
    scored = item.scored
    players = dict(enumerate(scored.players))
    scores = {} if scored.is_ambiguous else dict(enumerate(scored.scores or ()))
    seats = [cell for seat in range(MAX_SEATS) for cell in (players.get(seat), scores.get(seat))]
    return [item.file, item.number, scored.game.name, scored.finished, scored.result, *seats]


def _make_picture(scored: ScoredPosition, changes: Mapping[str, str]) -> Picture:
    verdict = format_score_verdict(scored)
    if scored.is_result_only:
        return Picture(scored.game, None, scored.players, verdict, notices=[captions.RESULT_ONLY])
    notices = [format_doubt(scored, doubt) for doubt in scored.doubts]
    if applied := applicable_changes(scored, changes):
        notices.insert(0, captions.what_if_notice(applied, scored.tags.get("Result")))
    return Picture(scored.game, scored.state, scored.players, verdict, notices=notices)


def _write_page(write: Writer, items: Iterable[_Input], changes: Mapping[str, str]) -> None:
    from kifu.cli.render.html.viewer import PageGame  # imported late, because most runs write no page

    def page_game(item: _Input) -> PageGame:
        if isinstance(item, _InvalidInput):
            header, verdict = item.validated.header, _("This is invalid, so it was left out of the scoring.")
            replay = Replay(Line(), (header.start,))
            game = PageGame(item.validated.game, header.players, header.values, replay, verdict, _("invalid"))
            return game._replace(notices=captions.error_notices(item.file, item.validated), has_board=False)
        scored = item.scored
        picture, replay = _make_picture(scored, changes), Replay(Line(), (scored.state,))
        game = PageGame(scored.game, scored.players, scored.tags, replay, picture.caption, scored.result)
        return game._replace(notices=picture.notices, has_board=picture.state is not None)

    write_page(write, map(page_game, items))


def _write_proofs(inputs: Inputs, items: Iterable[_ValidInput], nodes: int, output_format: str) -> None:
    joiner = RecordJoiner(output_format)
    for item in items:
        scored, game = item.scored, item.scored.game
        error: Text | None
        status = INVALID
        if not isinstance(game, Reachability):
            error = _("A position of {game} cannot be proved.", game=game.name)
        elif scored.is_result_only:
            error = _("This record has only a result, and no position to prove.")
        elif scored.is_ambiguous:  # A proof would name a winner.
            error = _explain_missing_result(scored)
        else:
            _report_doubts(item, except_code=UNREACHABLE)
            try:
                record = record_of(game, game.find_proof_game(scored.state, nodes), {})
            except Unreachable as proof:
                error = str(proof)
            except Undecided as reason:
                status, error = GATE_FAILED, sentences(str(reason), _("The position may or may not be reachable."))
            else:
                comment = _("A search found this way to reach the position. The real game may have been different.")
                record = record._replace(main=record.main._replace(comments=(comment,)))
                terminal.write_data(joiner.next(write_record(canonical(validate_record(record)), output_format)))
                continue
        inputs.fail(status, f"{item.place}: {error}")
