"""Fuzz targets, which assert what must hold for any input.

To run one with atheris: python -m tests.support.fuzzing TARGET CORPUS
Several targets with commas between them, as in engine,replies, share a run and each get every input.
"""

import contextlib
import io
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import click

if __name__ == "__main__":
    import atheris

    instrumenting = atheris.instrument_imports(include=["kifu"])
else:
    instrumenting = contextlib.nullcontext()

with instrumenting:
    import kifu
    from kifu.cli.commands.play_prompt import GamePrompt
    from kifu.cli.commands.score_prompt import ask_for_board
    from kifu.cli.matches.bots import JsonBot, PythonBot, UgiBot
    from kifu.cli.matches.json_engine import JsonEngine
    from kifu.cli.matches.process import BotTimeout
    from kifu.cli.matches.specs import parse_player_spec, parse_time_control
    from kifu.cli.matches.timekeeper import Timekeeper
    from kifu.cli.matches.ugi_engine import UgiEngine
    from kifu.cli.render.text.findings import format_finding
    from kifu.cli.render.text.replay import ReplayView
    from kifu.cli.render.text.style import Styler
    from kifu.cli.session.game_session import GameSession, Settings
    from kifu.cli.session.seating import PERSON, new_game
    from kifu.core.engine.players import Forfeit
    from kifu.core.engine.win_probability import Scale
    from kifu.core.game import Illegal
    from kifu.core.games.registry import BUILT_IN_GAMES, DEFAULT_GAME, make_game
    from kifu.notation.filters import Criteria, parse_condition, parse_opening, parse_result
    from kifu.notation.open.streams import COMPRESSIONS, compress_chunks
    from kifu.notation.parse.player_list import read_player_list, read_rounds
    from kifu.notation.pipeline import RecordFile, parse_record
    from kifu.notation.repair.repair import CannotRepair, repair_record
    from kifu.notation.split.positions import read_positions
    from kifu.notation.split.spreadsheet import SpreadsheetError
    from kifu.notation.syntax.positions import read_fen, write_fen
    from kifu.notation.syntax.rounds import format_knockout_round, read_knockout_round
    from kifu.notation.syntax.scoring import read_place_points, read_points, read_tie_breaks
    from kifu.notation.validate.game import validate_record
    from kifu.notation.validate.header import DefaultRules, game_with_rules, read_setting
    from kifu.notation.validate.result_only import ResultOnlyValidator
    from kifu.notation.write.annotations import escape_comment
    from kifu.notation.write.canonical import canonical, record_of
    from kifu.notation.write.editor import GameEditor
    from kifu.notation.write.formats import write_record
    from tests.support.helpers import SAMPLES, rules

PLAIN, GAME, RANDOM = Styler(io.StringIO()), make_game(DEFAULT_GAME, {}), parse_player_spec("random")
REPAIR_SECONDS = 0.1 if __name__ == "__main__" else 0.005
FILTER_TAGS = {"White": "Aiko", "Date": "2026.04.??", "Round": "1.2"}
FILTERED_GAMES = [validate_record(record_of(rules(name), [], FILTER_TAGS)) for name in ("Territorial", "Urigel")]
PROMPT_GAMES = [GAME, rules("CheGo", {"Pie": "on"}), rules("Urigel", {"Lanes": 3, "Columns": 5, "MaxBid": 9})]


def notes_of(line):
    own = [*line.comments, *(note for move in line.moves for note in (*move.comments, *map(str, move.glyphs)))]
    return own + [note for move in line.moves for other in move.variations for note in ["(", *notes_of(other)]]


def texts_of(data):
    with contextlib.suppress(OSError):  # a foreign or damaged file
        yield from RecordFile([data]).record_texts()


def fields_of(record):
    """Moves are compared by identity, so this makes plain values of them."""
    return record.source.text, repr(record[1:])


def records(data):
    result_only = ResultOnlyValidator(DefaultRules())
    for record_text in texts_of(data):
        record = parse_record(record_text)
        validated = validate_record(record)
        with mock.patch("kifu.notation.parse.text.parse_plain", return_value=None):
            assert fields_of(parse_record(record_text)) == fields_of(record)
        assert result_only.validate(record_text) in (None, validated)
        for finding in validated.findings:
            assert "\x1b" not in format_finding("file", record.source, finding, validated.header.players, PLAIN)
        if validated.game:
            frames = ReplayView("file", validated, validated.game, PLAIN)
            assert "\x1b" not in frames.format_position(frames.move_count)
        if validated.valid and record.is_game:
            text = write_record(canonical(validated), "kifu")
            for output_format in ("kifu", "jsonl"):
                (record_text,) = texts_of(write_record(canonical(validated), output_format).encode())
                again = validate_record(parse_record(record_text))
                assert (again.valid, again.result, again.replay.actions) == (
                    True,
                    validated.result,
                    validated.replay.actions,
                )
                kept, had = (
                    sorted([*notes_of(version.main), *version.closing_comments]) for version in (again.record, record)
                )
                assert (kept, len(again.header.tags) >= len(validated.header.tags)) == (had, True)
                assert write_record(canonical(again), "kifu") == text
            assert validate_record(GameEditor(validated).canonical_record()).valid


def jsonl(data):
    records(b'{"moves": []}\n' + data)


def csv(data):
    records(data)
    with contextlib.suppress(SpreadsheetError):
        player_list = read_player_list(data.decode(errors="replace"))
        for row, finding in player_list.errors:
            assert "\x1b" not in format_finding("file", row, finding, [], PLAIN)
        assert all(entrant.name.strip() for entrant in player_list.entrants)


def repair(data):
    for record_text in texts_of(data):
        validated = validate_record(parse_record(record_text))
        if validated.valid or not validated.record.is_game:
            continue
        with contextlib.suppress(CannotRepair):
            repaired = repair_record(validated, DefaultRules(), REPAIR_SECONDS)
            assert all(str(correction) and correction.as_json() for correction in repaired.corrections)
            (again,) = texts_of(write_record(repaired.record, "kifu").encode())
            assert validate_record(parse_record(again)).valid


def positions(data):
    for record_text in read_positions([data.decode(errors="surrogateescape")]):
        layout = record_text.layout
        assert len(record_text.findings) == (layout is None)
        if not layout:
            format_finding("file", record_text.source, record_text.findings[0], [], PLAIN)
            continue
        assert read_fen(write_fen(layout)) == layout
        for to_play in (False, True):
            with contextlib.suppress(Illegal):
                state = GAME.set_up(layout, to_play=to_play)
                GAME.outcome(state), GAME.score_breakdown(state), to_play and GAME.legal(state)


def files(data):
    """However the bytes arrive, and whether or not they are compressed, they give the same records."""

    def read(chunks, encoding):
        try:
            return [fields_of(parse_record(text)) for text in RecordFile(chunks, encoding).record_texts()]
        except OSError:
            return None

    size = 1 + sum(data) % 40
    chunks = [data[start : start + size] for start in range(0, len(data), size)]
    read(chunks, None)  # A guess depends on how much has arrived.
    encoding = ("utf-8", "utf-16", "shift-jis", "cp1252", "utf-32", "iso2022-jp")[len(data) % 6]
    if (whole := read([data], encoding)) is not None and data.isascii():
        assert read(compress_chunks(COMPRESSIONS[0], chunks), encoding) == whole
    assert whole is None or read(chunks, encoding) == whole


def options(data):
    """The text is the value of each option that has a reader of its own."""
    text = data.decode(errors="surrogateescape")
    for read in (parse_result, read_rounds, read_points, read_place_points, read_tie_breaks):
        with contextlib.suppress(ValueError):
            read(text)
    if knockout_round := read_knockout_round(text):
        assert read_knockout_round(format_knockout_round(knockout_round)) == knockout_round
    try:
        criteria = Criteria([], [parse_condition(text)] if "=" in text else [], [], parse_opening(text.split("=")[-1]))
    except ValueError:
        criteria = Criteria([text], [], [], None)
    for validated in FILTERED_GAMES:
        criteria.match(validated, lambda wanted, name, is_bot: wanted == name)
        criteria.find_incomparable_value(validated)
    for game_class in BUILT_IN_GAMES:
        try:
            game = game_with_rules(DefaultRules(game_class, dict(map(read_setting, text.split(";")))))
        except ValueError:
            continue
        again = assert_reads_back(record_of(game, game.legal(game.start())[:1], {})).game
        assert (again.options, again.seats) == (game.options, game.seats)


def engine(data):
    output, lines = [], [line for line in data.decode(errors="replace").split("\n") if line.strip()]
    ugi, json_engine = UgiEngine(RANDOM, GAME, None, 1, output.append), JsonEngine(RANDOM, DefaultRules(), None, 1)
    for line in lines:
        output.append(json_engine.answer(line)) if line.startswith("{") else ugi.handle_line(line)
    ugi.close(at_once=True)
    assert not any(set(line) & set("\n\r\x1b") for line in output)
    "".join(output).encode(errors="replace")


def assert_reads_back(record):
    (record_text,) = texts_of(write_record(record, "kifu").encode())
    again = validate_record(parse_record(record_text))
    assert again.valid
    return again


@contextlib.contextmanager
def typing(data):
    """Makes the data standard input, and checks that the block prints no control characters."""
    shown = io.StringIO()
    with mock.patch.multiple(sys, stdin=io.StringIO(data.decode(errors="replace")), stdout=shown, stderr=shown):
        yield
    assert "\x1b" not in shown.getvalue()


def play_prompt(data):
    """The first byte chooses the game. The session saves into a list, and gives no hints, which would need a search."""
    game, saved = PROMPT_GAMES[sum(data[:1]) % len(PROMPT_GAMES)], []
    file, settings = SimpleNamespace(save=saved.append), Settings(manual_dice=True, plays_forced_moves=True)
    session = GameSession(new_game(game, [PERSON] * 2), file, [PERSON] * 2, settings)
    session.hint = lambda position, scale: None
    with typing(data[1:]):
        GamePrompt(session, Scale.HUMAN).run()
    assert list(assert_reads_back(saved[-1]).replay.actions) == list(session.position.actions)


def score_prompt(data):
    with (
        typing(data),
        contextlib.suppress(click.Abort),
        mock.patch("kifu.cli.commands.score_prompt.INTERACTIVE_NODES", 9),
    ):
        ask_for_board(GAME)


def players(data):
    text = data.decode(errors="surrogateescape").replace("\0", "")  # as a command line arrives
    with contextlib.suppress(ValueError):
        assert 0 < sum(parse_time_control(text)) < float("inf")
    try:
        spec = parse_player_spec(text)
    except ValueError:
        return
    record = canonical(validate_record(record_of(GAME, [], {"White": spec.name, "Black": "Other"})))
    assert assert_reads_back(record).header.players[0]
    "".join(f"{name}{value}" for name, value in spec.options).encode()


class ScriptedProcess:
    """Stands in for a bot's process, and answers every request with the same lines."""

    has_partial_line = False

    def __init__(self, lines):
        self.lines, self.unread = lines, []

    def send(self, line, timeout):
        self.unread = list(self.lines)

    def receive(self, deadline):
        if not self.unread:
            raise BotTimeout
        return self.unread.pop(0)


def replies(data):
    lines = list(filter(None, map(str.strip, data.decode(errors="replace").split("\n"))))
    for bot_class in (JsonBot, PythonBot, UgiBot):
        bot, timekeeper = bot_class(RANDOM, None, None, None), Timekeeper([RANDOM] * 2, takes_notes=True)
        bot._process = ScriptedProcess(lines)
        bot.start_game(GAME, 1, None, timekeeper)
        bot._is_new_game = bot._is_new_process = False
        try:
            actions, comments = [bot.choose(GAME.start(), [])], ()
            GAME.play(GAME.start(), actions[0])
        except (Forfeit, Illegal) as reason:
            actions, comments = [], (escape_comment(str(reason)),)
        record = record_of(GAME, actions, {})._replace(closing_comments=(*comments, *timekeeper.notes.values()))
        assert list(assert_reads_back(canonical(validate_record(record))).replay.actions) == actions


TARGETS = {
    target.__name__: target
    for target in (
        *(records, jsonl, csv, repair, positions, files, options),
        *(play_prompt, score_prompt, players, engine, replies),
    )
}


def seeds(target):
    short = [
        '[Game "Urigel"] [Deal "1:Memory+2 2:Turbo"] a1 a2 a3 a4 a5 a1 a2 a3 keep=2 2: use 2 a2-b2! (a5-a4 {x}) '
        "16: auction 6 reserve 2 sold=2:4 {y} ; z\n*",
        '[FEN "k7/8/8/8/8/8/8/K7 w"]\n[Komi "-1.5"]\n[White "é表"]\n[Termination "x"] 2. Qa4 1-0 {end}\nprose',
        (SAMPLES / "commented.kifu").read_text(),
        (SAMPLES / "chego.kifu").read_text(),
    ]
    if target == "files":
        encoded = [short[1].replace("é", "").encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp932")]
        packed = [b"".join(compress_chunks(compression, encoded[:1])) for compression in COMPRESSIONS]
        return [*encoded, *packed, *(seeds(name)[0] for name in ("records", "jsonl", "csv", "positions"))]
    return [
        text.encode()
        for text in {
            "records": [
                *short,
                '[White "A"]\n[Black "B"]\n[Round "1"]\n1-0\n' * 2,
                (SAMPLES / "slips.kifu").read_text(),
                (SAMPLES / "territorial.kifu").read_text(),
            ],
            "jsonl": [kifu.write(kifu.parse(text), to="jsonl") for text in short],
            "csv": [
                'Cup\n\nRound,White,Black,Result,A note\n1,"A, ""a""",表,1-0,"x\ny"\n2,B,BYE,bye\n2,A,C,+/-\n3,A,,1-0',
                "回戦;Player1;Player2;Player3;結果;Game;Lanes\r\n1.0;A;B;C;B;Igel;4\r\n2;A;B;;Jan-00;Urigel;\r\n",
                "姓\t名\tElo\tByes\n山\t花\t1.500\t1-2, 4\n",
                (SAMPLES / "entries.csv").read_text(),
            ],
            "repair": [
                "1. K@e1 K@d8 2. R@b5 {x} N@c6! (Q@d7) 3. ??? *",
                '[Game "Igel"] [Columns "5"] [Pits "none"] a1 a2 a3 a4 a5 a6 a1 a2 3: a3-b4 2: a2-b2 | a1-b1 *',
                '[Game "Urigel"] a1 a2 a3 a4 a5 a1 a2 a3 6: auction=Tube bid=3 bid=2 1: a1-b1 *',
                '[Game "ChessNim"] [Pieces "Q"] [Result "0-1"] Qa1 Qa1 0-1',
            ],
            "positions": [(SAMPLES / "position.txt").read_text(), "7k/8/8/8/8/4X3/8/4K3 b - - 0 1\n"],
            "options": [
                *("1/2-1/2", "1-2, 第5回戦", "3,1,½", "bh-c1, 直接対決", "Round of 16 replay 2", "Date>=2026年4月"),
                *("Round=1. K@e1 (K@a1)", "Komi=-1,5;Pie=on", "Pieces=K*qq", "Lanes=3;Pits=c2 b1;Rules=4 ターボ"),
                "Seats=3;Deal=1:Turbo+12 3:Röhre;Cards=all",
            ],
            "play_prompt": [
                "0K@e1 {a plan} Kd8!\nknight\nmoves Q\nundo 2\nredo\nナイトf3 (Q@e4)\n?\nresign\n",
                "1Ke1\nswap\n待った\npass\nhint\nrules\nquit\n",
                "2a1 a2 a3 a1 a2 a3 a1 a2\n2\nskip\n6:\nTurbo\n3\nbid 4\nundo\nmoves\na2\n",
            ],
            "score_prompt": ["3k4\n8\nback\n8\n2x5\n8\n....Q...\n8\n８\n4K3\n3\n白・・5\nn\n2\n8\ny\n\n\n"],
            "players": [
                "search:time=50ms,nodes=9,depth=2,bids=never",
                "新=ugi[tc=1:30+0.1s,option.Hash=64]:'./a b' -q",
                "mine=py[time=1m]:bot.py:choose",
                "search:level=3",
                "10s+.5",
            ],
            "replies": [
                '{"action": "K@e1", "depth": 6, "margin": 1.5, "shares": [0.6, 0.4]}',
                '{"error": "It failed."}',
                '"king e1"',
                "info depth 3 multipv 1 score cp -20 pv K@e1\ninfo score mate 2 string x\nbestmove K@e1 ponder K@e8",
            ],
            "engine": [
                "ugi\nsetoption name Game value CheGo\nsetoption name Pieces value K*\n"
                "position startpos moves K@e1 pass\ngo p1time 5 p2time 5 depth 1\nquery result\nstop",
                "position fen k7/8/8/8/8/8/8/K7 w\nisready\ngo infinite",
                '{"game": "Urigel", "options": {"Seats": 3}, "moves": ["@a1"], "time_ms": 5, "fen": null, "seed": 2}',
            ],
        }[target]
    ]


if __name__ == "__main__":
    names, corpus = sys.argv.pop(1).split(","), Path(sys.argv[1])
    corpus.mkdir(exist_ok=True)
    for name in names:
        for number, seed in enumerate(seeds(name)):
            (corpus / f"{name}{number}").write_bytes(seed)
    atheris.Setup(sys.argv, lambda data: [TARGETS[name](data) for name in names])
    atheris.Fuzz()
