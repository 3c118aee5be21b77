"""A scored position, ready to be drawn.
`score --prove`: a legal game for each position, or why there is none.
"""

import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping

import click

from kifu.cli import terminal
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.arguments.options import SETTING, at_most_one, csv_option, json_option, reads_records, record_option
from kifu.cli.arguments.outputs import AS_RECORDS_OR_REPORT, AS_TABLE, out_option, output, output_option
from kifu.cli.arguments.usage import KifuCommand
from kifu.cli.commands import score_positions as scoring
from kifu.cli.commands.score_positions import (
    LeftOut,
    Scored,
    both_scores,
    doubt_line,
    impossible_error,
    impossible_verdict,
    message_of,
    orientation_error,
    scores_of,
    tell_doubts,
)
from kifu.cli.commands.score_prompt import from_keyboard
from kifu.cli.errors import GATE_FAILED, INVALID
from kifu.cli.printing import CsvOutput
from kifu.cli.render.svg.board import Picture
from kifu.cli.render.text import captions
from kifu.cli.render.text import captions as notices
from kifu.cli.render.text.board import draw_board
from kifu.cli.render.text.captions import seat_labels
from kifu.cli.render.text.style import Styler, Writer
from kifu.core.abilities import UNREACHABLE, Auctions, Reachability, ScoreBreakdown, Undecided, Unreachable
from kifu.core.game import MAX_SEATS, Json
from kifu.core.games.registry import loaded_games
from kifu.core.messages import listed
from kifu.notation.record import Line
from kifu.notation.validate.game import validate_record
from kifu.notation.validate.moves import Replay
from kifu.notation.write.canonical import canonical, record_of
from kifu.notation.write.formats import JSONL, TEXT, RecordJoiner, dump_json, write_record

DEFAULT_NODES = 100_000
_SEATS = range(MAX_SEATS)
_COLUMNS = ["file", "record", "game", "finished", "result"]
_COLUMNS += [f"{column}{seat + 1}" for seat in _SEATS for column in ("player", "score")]


@click.command(
    "score",
    cls=KifuCommand,
    epilog="""
        kifu score                      (asks for a real board, rank by rank)
        kifu score club.kifu --record 2 --svg board.svg
        kifu score --fen 3k4/8/2n5/8/4Q3/8/8/4K3
        kifu score --what-if Link=pieces --csv club.kifu
        kifu score --prove board.txt --out game.kifu
    """,
)
@click.option("--fen", metavar="TEXT", help="Score this Territorial position.")
@click.option("--what-if", type=SETTING, multiple=True, help="Check by a record's own rules, but score by this one.")
@out_option(**AS_TABLE, svg={"svg": "-", "wants_csv": False, "as_json": False}, kifu=AS_RECORDS_OR_REPORT["kifu"])
@csv_option("Print CSV, one row a game.")
@click.option("--prove", is_flag=True, help="In place of the score, write a legal game that ends in the position.")
@click.option(
    "--nodes", type=click.IntRange(min=1), metavar="N", help=f"The budget of --prove. Default: {DEFAULT_NODES}."
)
@output_option("svg", "Also draw the position.")
@output_option("html", "Also write a page with every position.")
@record_option
@json_option
@reads_records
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
    """Score records, or Territorial positions given as FEN or as diagrams."""
    at_most_one(json=as_json, csv=as_csv)
    at_most_one(svg=svg, html=html)
    for name, value in {"csv": as_csv, "svg": svg, "html": html, "what_if": what_if}.items():
        at_most_one(prove=prove, **{name: value})
    if form and not prove:
        raise click.UsageError("Only --prove writes records. For the scores, end the name of --out with .csv or .txt.")
    if nodes and not prove:
        raise click.UsageError("--nodes is the budget of --prove, and needs it")
    if fen is not None and inputs.files:
        raise click.UsageError("give files or --fen, not both")
    changes = _scoring_changes(dict(what_if))
    if fen is not None:
        found = scoring.from_fen(inputs, fen)
    else:
        found = from_keyboard(inputs) if inputs.at_terminal else scoring.from_files(inputs, only)
    found = _at_least_one(inputs, found)
    if prove:
        write_proofs(inputs, _valid(found), nodes or DEFAULT_NODES, as_json=as_json)
        return

    def printed() -> Iterator[Scored | LeftOut]:
        count = 0
        for original in found:
            if isinstance(original, LeftOut):
                yield original
                continue
            count += 1
            scored = original.under(changes)
            if as_json:
                terminal.write_out(dump_json(_as_json(scored)) + "\n")
            elif as_csv:
                if count == 1:
                    as_csv.show(_COLUMNS)
                as_csv.show(_cells(scored))
                tell_doubts(scored, scored.doubts)
            elif "-" in (svg, html):
                tell_doubts(scored, scored.doubts)
            else:
                gap = "\n" if count > 1 else ""
                terminal.write_out(gap + _as_text(scored, original))
            if scored.turned:
                inputs.fail(INVALID, orientation_error(scored))
            elif scored.is_impossible:
                inputs.fail(INVALID, impossible_error(scored))
            yield scored

    with output(svg or html, inputs.files) as write:
        if write and html:
            _write_page(write, printed(), changes)
        elif write:
            from kifu.cli.printing import write_picture

            write_picture(write, (picture_of(each, _verdict(each), changes) for each in _valid(printed())))
        else:
            deque(printed(), maxlen=0)


def _valid(found: Iterator[Scored | LeftOut]) -> Iterator[Scored]:
    return (each for each in found if isinstance(each, Scored))


def _at_least_one(inputs: Inputs, found: Iterator[Scored | LeftOut]) -> Iterator[Scored | LeftOut]:
    is_empty = True
    for scored in found:
        is_empty = False
        yield scored
    if is_empty and not inputs.status:
        inputs.fail(INVALID, "no records or positions found")


def _write_page(write: Writer, positions: Iterator[Scored | LeftOut], changes: Mapping[str, str]) -> None:
    from kifu.cli.printing import write_page
    from kifu.cli.render.html.viewer import PageGame

    def page_game(scored: Scored | LeftOut) -> PageGame:
        if isinstance(scored, LeftOut):
            checked, verdict = scored.checked, "This is invalid, so it was left out of the scoring."
            header, played = checked.header, Replay(Line(), (checked.header.start,))
            entry = PageGame(checked.game, header.players, header.values, played, verdict, "invalid")
            return entry._replace(notices=notices.error_notices(scored.file, checked), has_board=False)
        picture, played = picture_of(scored, _verdict(scored), changes), Replay(Line(), (scored.state,))
        entry = PageGame(scored.game, scored.players, scored.tags, played, picture.caption, scored.result)
        return entry._replace(notices=picture.notices, has_board=picture.state is not None)

    write_page(write, map(page_game, positions))


def _scoring_changes(changes: dict[str, str]) -> Mapping[str, str]:
    known = dict.fromkeys(
        option.name for kind in loaded_games() if issubclass(kind, ScoreBreakdown) for option in kind.schema
    )
    for name in changes.keys() - known:
        message = f"a finished game cannot be scored under another {name}; choose from {listed(known, 'or')}"
        raise click.BadParameter(message, param_hint="'--what-if'")
    return changes


def _as_text(scored: Scored, original: Scored) -> str:
    game, paint = scored.game, Styler(sys.stdout)
    text = paint(captions.format_title(scored.place, game, scored.players), bold=True) + "\n"
    if not scored.reported:
        text += draw_board(game, scored.state, scored.players, paint, territory=not scored.turned)
        if scored.scores and not scored.turned:
            text += captions.format_score_sums(seat_labels(game, scored.players), game.board(scored.state).panels)
    text += paint(_verdict(scored), bold=True) + "\n"
    if scored is not original:
        own = "the same" if _verdict(original) == _verdict(scored) else _verdict(original)
        text += f"By its own rules: {own}\n"
    return text + "".join(paint(doubt_line(doubt, game), fg="yellow") for doubt in scored.doubts)


def _verdict(scored: Scored) -> str:
    if scored.turned:
        return both_scores(scored)
    if scored.is_impossible:
        return impossible_verdict(scored)
    return captions.format_verdict(scored.game, scored.players, scored.claim, scored.scores, scored.why)


def _as_json(scored: Scored) -> dict[str, Json]:
    game, state = scored.game, scored.state
    has_squares = not (scored.reported or scored.turned)
    possible = {"as_typed": scored.scores, "turned": scores_of(game, scored.turned)} if scored.turned else None
    hands = [captions.format_hand(panel.hand) for panel in game.board(state).panels if panel.hand is not None]
    return {
        "file": scored.file,
        "record": scored.number,
        "line": scored.line,
        "game": game.name,
        "options": game.options,
        "finished": scored.finished,
        "result": scored.result,
        "scores": None if possible else scored.scores,
        **({"possible_scores": possible} if possible else {}),
        **({"chips": game.chips(state)} if isinstance(game, Auctions) else {}),
        "squares": game.score_breakdown(state) if isinstance(game, ScoreBreakdown) and has_squares else None,
        "hands": hands if hands and not scored.reported else None,
        "tags": scored.tags,
        "doubts": [{"code": doubt.code, "message": message_of(doubt, game)} for doubt in scored.doubts],
    }


def _cells(scored: Scored) -> list[object]:
    players = dict(enumerate(scored.players))
    scores = {} if scored.turned else dict(enumerate(scored.scores or ()))
    seats = [cell for seat in _SEATS for cell in (players.get(seat), scores.get(seat))]
    return [scored.file, scored.number, scored.game.name, scored.finished, scored.result, *seats]


def picture_of(scored: Scored, verdict: str, changes: Mapping[str, str]) -> Picture:
    doubts = [doubt_line(doubt, scored.game).strip() for doubt in scored.doubts]
    picture = Picture(scored.game, scored.state, scored.players, verdict, notices=doubts)
    if scored.reported:
        return picture._replace(state=None, notices=[notices.RESULT_ONLY])
    if scored.under(changes) is scored:  # none of them applies to this game
        return picture
    own = {name: value for name, value in changes.items() if name in scored.game.settings}
    return picture._replace(notices=[notices.what_if_notice(own, scored.tags.get("Result")), *doubts])


_REMARK = "One way to reach the position, found by a search. The real game may have gone otherwise."


def write_proofs(inputs: Inputs, positions: Iterable[Scored], nodes: int, *, as_json: bool) -> None:
    form = JSONL if as_json else TEXT
    joiner = RecordJoiner(form)
    for scored in positions:
        game = scored.game
        if not isinstance(game, Reachability):
            inputs.fail(INVALID, f"{scored.place}: a position of {game.name} cannot be proved")
            continue
        if scored.reported:
            inputs.fail(INVALID, f"{scored.place}: this record has only a result, and no position to prove")
            continue
        if scored.turned:  # the record would name a winner
            inputs.fail(INVALID, orientation_error(scored))
            continue
        tell_doubts(scored, [doubt for doubt in scored.doubts if doubt.code != UNREACHABLE])
        try:
            record = record_of(game, game.find_proof_game(scored.state, nodes), {})
        except Unreachable as proof:
            inputs.fail(INVALID, f"{scored.place}: {proof}")
        except Undecided as reason:
            inputs.fail(GATE_FAILED, f"{scored.place}: undecided: {reason}; the position may or may not be reachable")
        else:
            record = record._replace(main=record.main._replace(comments=(_REMARK,)))
            terminal.write_data(joiner.next(write_record(canonical(validate_record(record)), form)))
