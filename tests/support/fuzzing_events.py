"""Fuzz targets for what an organiser gives kifu, and for the server's requests. They assert what holds for any input.

To run one with atheris: python -m tests.support.fuzzing_events TARGET CORPUS
"""

import contextlib
import html
import io
import json
import random
import re
import string
import sys
import tempfile
import zipfile
from functools import cache
from pathlib import Path

if __name__ == "__main__":
    import atheris

    # numba cannot compile the engine's functions once they are instrumented.
    instrumenting = atheris.instrument_imports(include=["kifu"], exclude=["kifu.core.engine"])
else:
    instrumenting = contextlib.nullcontext()

with instrumenting:
    from kifu.cli.errors import CommandError
    from kifu.cli.events.games import EventReader
    from kifu.cli.events.knockout import KnockoutOptions, pair_knockout_round
    from kifu.cli.events.pairing import pair_swiss_round
    from kifu.cli.events.standings import rank_games
    from kifu.cli.events.swiss import Changes
    from kifu.cli.files.workbook import with_added_sheet, with_cell_text
    from kifu.cli.render.text.findings import format_finding
    from kifu.cli.render.text.standings import as_table
    from kifu.cli.render.text.style import Styler
    from kifu.cli.render.workbook import render_workbook
    from kifu.cli.server.app import create_app
    from kifu.core.engine.searcher import Budget
    from kifu.notation.parse.player_list import read_player_list
    from kifu.notation.parse.workbook import read_player_sheet
    from kifu.notation.pipeline import RecordFile, read_games
    from kifu.notation.split.spreadsheet import SpreadsheetError, split_line
    from kifu.notation.split.workbook import read_workbook
    from kifu.notation.syntax.results import read_claimed_result
    from kifu.notation.syntax.typed_results import ResultContext, read_players, standard_tags
    from kifu.notation.validate.game import NO_DEFAULTS

ROOT = Path(__file__).parents[2]
PLAIN = Styler(io.StringIO())
PART_SEPARATOR = b"\n--\n"
ROUND = "Round,Board,White,Black,Result\n1,1,Aiko,Ben,\n1,2,Chie,Dai,draw\n"
GAME = '[White "Aiko"]\n[Black "random"]\n\n1. K@e1 K@d8 *\n'
RACE = '[Game "Urigel"]\n[Dice "manual"]\n\na1 a2 a3 a4 a5 a1 a2 a3 *\n'


def ignore(_notice):
    pass


def check_event(data):
    """Reads results, ranks the players, and pairs the next round."""
    records = []
    with contextlib.suppress(OSError):  # a foreign or damaged file
        for text, validated in read_games(RecordFile([data])):
            for finding in validated.findings:
                assert "\x1b" not in format_finding("file", text.source, finding, validated.header.players, PLAIN)
            if text.is_game:
                records.append(("file", validated))
    with contextlib.suppress(CommandError):
        reader = EventReader(ignore)
        table = rank_games(reader.read(records, needs_names=True), reader, ignore)
        assert not table.ranked or "\x1b" not in as_table(table.ranked, PLAIN, table.layout, table.table_notes)
    with contextlib.suppress(CommandError):
        check_pairings(pair_swiss_round(records, (), Changes(), NO_DEFAULTS, ignore))
    with contextlib.suppress(CommandError):
        check_pairings(pair_knockout_round(records, (), KnockoutOptions(), NO_DEFAULTS, ignore))


def check_pairings(sheets):
    players = [name for pairing in sheets.pairings for name in pairing.players]
    assert len(players) == len(set(players))
    assert len(list(sheets.as_rows())) == len(sheets.pairings) + 1


def check_player_list(entries):
    for row, finding in entries.errors:
        assert "\x1b" not in format_finding("file", row, finding, [], PLAIN)
    assert entries.errors or all(entrant.name.strip() for entrant in entries.entrants)


def check_typed_result(text, players):
    table = ResultContext(players, ("White", "Black") if len(players) == 2 else ())
    try:
        tags = standard_tags(text, table)
    except ValueError:
        tags = {}
    if tags:
        read_claimed_result(tags["Result"], len(players))
    with contextlib.suppress(ValueError):
        assert set(read_players(text, table)) <= set(range(len(players)))


def sheets(data):
    """The text is read as results and as a list of players. The last cell of its last lines is a typed result."""
    check_event(data)
    text = data.decode(errors="replace")
    with contextlib.suppress(SpreadsheetError):
        check_player_list(read_player_list(text))
    for *players, result in map(split_line, text.splitlines()[-3:]):
        if 2 <= len(players) <= 6:
            check_typed_result(result, players)


def workbooks(data):
    """The input is a workbook, or the names and contents of its parts, since few changes leave an archive whole."""
    if not data.startswith(b"PK"):
        parts = dict(part.partition(b"\n")[::2] for part in data.split(PART_SEPARATOR))
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for name, content in parts.items():
                archive.writestr(re.sub(r"[^!-~]", "", name.decode("latin-1")) or "part", content)
        data = file.getvalue()
    try:
        before = read_workbook(data)
    except SpreadsheetError:
        return
    check_event(data)
    with contextlib.suppress(SpreadsheetError):
        check_player_list(read_player_sheet(before)[1])
    try:
        changed = with_added_sheet(data, new_round())[0]
        changed = with_cell_text(changed, read_workbook(changed)[-1].name, 2, 3, "A")
    except SpreadsheetError:
        return
    *old, new = ([row.cells for row in sheet.rows] for sheet in read_workbook(changed))
    assert old == [[row.cells for row in sheet.rows] for sheet in before]
    assert new[1] == ["9", "A", "B", "A"]


@cache
def new_round():
    return render_workbook([["Round", "White", "Black", "Result"], [9, "A", "B", ""]], "Round 9")


@cache
def application():
    """Returns the application, and the temporary folder that holds the folder which it serves."""
    outer = tempfile.TemporaryDirectory()
    Path(outer.name, "games").mkdir()
    app = create_app(Path(outer.name, "games"))
    app.testing = True  # an exception reaches the caller
    services = app.extensions["kifu"]
    services.access.lan_addresses = ["localhost"]
    services.games.pause = 0
    services.games.settings = services.games.settings._replace(seed=1, budget=Budget(nodes=20))
    return app, outer


def requests(data):
    """Each line is a path for a GET, or a path and JSON for a POST. `$name` is a value from an earlier answer."""
    app, outer = application()
    services, client, values = app.extensions["kifu"], app.test_client(), {}
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {services.access.host_secret}"
    folder = services.folder.root
    services.games.close()
    for path in folder.iterdir():
        path.unlink()
    for name, text in {"1.csv": ROUND, "game.kifu": GAME, "race.kifu": RACE}.items():
        (folder / name).write_text(text)
    for line in data.decode(errors="replace").splitlines()[:6]:
        target, _space, body = string.Template(line).safe_substitute(values).partition(" ")
        path, _mark, query = target.partition("?")
        before = contents(folder)
        response = client.open(
            method="POST" if body else "GET",
            environ_overrides={"PATH_INFO": path.encode().decode("latin-1")},
            query_string=query,
            data=body,
            content_type="application/json",
        )
        assert response.status_code < 500
        values |= values_in(response)
        for job in list(services.jobs._jobs.values()):
            job.finished.wait(0.05) or job.stop()
            job.finished.wait()
            assert "Something went wrong" not in str(services.jobs._jobs.pop(job.id).error)
        after = contents(folder)
        assert body or after == before
        assert [path.name for path in Path(outer.name).iterdir()] == ["games"]
        for name, content in after.items() - before.items():
            assert all(validated.valid for _text, validated in read_games(RecordFile([content]))), name


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def values_in(response):
    if response.is_json:
        values = {name: value for name, value in response.json.items() if isinstance(value, str)}
        return values | ({"key": values["url"].rpartition("/")[2]} if "url" in values else {})
    found = re.findall(r'data-(\w+)="(.*?)"', response.get_data().decode(errors="replace"))
    return {name: json.dumps(html.unescape(value))[1:-1] for name, value in reversed(found)}


TARGETS = {target.__name__: target for target in (sheets, workbooks, requests)}
_BOARD = "k" + "." * 6 + "x" + "." * 48 + "Q" + "." * 6 + "K"
_TEXT_SEEDS = {
    "sheets": [
        'Cup\n\nRound,White,Black,Result,A note\n1,"A, ""a""",表,1-0,"x\ny"\n2,B,BYE,bye\n2,A,C,+/-\n3,A,,1-0',
        "回戦;Player1;Player2;Player3;結果;Game;Lanes\r\n1.0;A;B;C;B;Igel;4\r\n2;A;B;;Jan-00;Urigel;\r\n",
        "Round,White,Black,Result,Seed1,Absent1,PointSystem\n1,A,B,A wins,1,3-4,3 1 0\n1,C,D,41-38,2,,3 1 0\n",
        "Round,Board,White,Black,Result,Advances,Seed1,Seed2\nSF,1,A,D,draw,D,1,4\nSF,2,B,C,○-●,,2,3\n",
        "Round,Board,Player1,Player2,Player3,Result,FinishingOrder,Game,Qualifiers\n"
        "SF,1,A,D,E,D,D>A,Igel,2\nSF,2,B,C,F,○●●,B>C>F,Igel,2\n",
        "White,Black,Result\n青木 愛子,黒田,青木さんの不戦勝\nJan van Berg,Mira,van Berg by forfeit\nA,B,後手\n",
        "姓\t名\tElo\tByes\n山\t花\t1.500\t1-2, 4\n合計\t\t1500\n",
        "Spring Cup 2026\n# late\nAiko Aoki\nVoss, Mira\nBen Okafor\nTotal: 3\n",
        (ROOT / "samples/entries.csv").read_text(encoding="utf-8"),
    ],
    "requests": [
        "/?from=0\n/new/Urigel\n/review?from=1\n/review/game.kifu?record=1\n/static/icon.svg",
        '/api/games {"game": "Igel", "players": [{"name": "A"}, {"name": "B"}], "options": {"Lanes": "4"}, '
        '"manual_dice": true}\n/api/games/$name\n/api/games/$name/play {"revision": "$revision", '
        '"attempt": {"text": "@a1"}}',
        '/api/games/game.kifu\n/api/games/game.kifu/play {"revision": "$revision", "attempt": {"piece": "Q", '
        '"to": "e4"}}\n/api/games/game.kifu/advance?since=$revision {}\n'
        '/api/games/game.kifu/undo {"revision": "$revision"}\n/api/games/game.kifu/redo {"revision": "$revision"}',
        '/game/race.kifu\n/api/games/race.kifu\n/api/games/race.kifu/play {"revision": "$revision", "attempt": '
        '{"from": "a1", "to": "b1"}}\n/api/games/race.kifu/resign {"revision": "$revision"}',
        '/api/games/race.kifu/invitation {"address": "localhost"}\n/join/race.kifu\n'
        '/api/games/race.kifu/seats {"seat": 1}\n/api/games/race.kifu/free-seat {"seat": 1}',
        '/api/reviews {"text": "1. K@e1 K@d8 {x} *"}\n/api/reviews/$key\n/api/reviews/$key/steps/1\n'
        '/api/reviews/$key/retry {"count": 2}',
        f'/api/score/draw {{"cells": "{_BOARD}"}}\n/api/score/save {{"cells": "{_BOARD}", "options": {{"Komi": "1"}}, '
        '"is_oriented": true, "players": ["A", "B"]}',
        '/api/learn/territorial/1 {"played": [], "attempt": {"text": "K@e1"}}\n/api/learn/urigel/3/hint {"played": []}',
        '/api/puzzles/none/try {"attempt": {"text": "K@e1"}}\n/api/puzzles/folder {"skip": 3}\n/api/jobs/none {}',
        '/event?round=1\n/api/event/result {"event": "files", "place": "$place", "state": "$state", "choice": 0}\n'
        '/event?wall\n/api/event/pair {"event": "files", "revision": "$revision", "system": "swiss", "save": true, '
        '"join": ["Emi"], "bye": ["Ben"]}',
        '/event?event=games\n/api/event/result {"event": "games", "place": "$place", "state": "$state", "choice": 2}\n'
        '/event?event=games\n/api/event/pair {"event": "games", "revision": "$revision", "system": "swiss"}',
        '/event\n/api/event/result {"event": "files", "place": "$place", "state": "$state", "choice": 1}\n/event\n'
        '/api/event/pair {"event": "files", "revision": "$revision", "system": "knockout", "top": 2, "save": true, '
        '"names": ""}\n/event',
        '/api/event/start {"title": "Cup", "system": "knockout", "game": "Igel", "seats": 3, "names": "A\\nB\\nC", '
        '"save": true}\n/event?event=Cup.xlsx\n/api/event/result {"event": "Cup.xlsx", "place": "$place", '
        '"state": "$state", "tag": "FinishingOrder", "seats": [1, 0]}',
    ],
}


def seeds(target):
    if target != "workbooks":
        return [text.encode() for text in _TEXT_SEEDS[target]]
    cup = (ROOT / "tests/data/released/0.3.0/cup.xlsx").read_bytes()
    players = render_workbook([["Name", "Rating"], ["A", 1500.5], ["B", ""]], "Players")
    merged = b'<row r="4"><c r="A4"><f>1+1</f></c></row></sheetData><mergeCells><mergeCell ref="A2:A3"/></mergeCells>'
    return [players, _parts_of(cup), _parts_of(new_round()), _parts_of(players).replace(b"</sheetData>", merged)]


def _parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = [name for name in archive.namelist() if "theme" not in name and "docProps" not in name]
        return PART_SEPARATOR.join(name.encode() + b"\n" + archive.read(name) for name in names)


_XML_OR_JSON_VALUE = re.compile(rb'(?<==")[^"]*|(?<=>)[^<>\n]+|(?<=: ")[^"]*|(?<=: )(?:"[^"]*"|\[[^]]*]|\w+)|[0-9]+')
_CELL = re.compile(rb"[^,;\t\n]+")
_ODD_VALUES = [
    text.encode()
    for text in (
        *("", "0", "-1", "1", "7", "1e999", "NaN", "9" * 30, "9" * 5000, "null", "true", "[]", "{}", "[[]]", '""'),
        *("\\ud800", "\\u0000", "\\n", "\x1b", "²", "?", "*", "BYE", "=1+1", "..", "A1:XFD1048576", "ZZZ9", "𠮷"),
    )
]


def _mutate(data, max_size, seed):
    """Most changes to the bytes break the XML or the JSON, so two in three change only a value."""
    rng = random.Random(seed)
    values = list((_XML_OR_JSON_VALUE if re.search(b"[<{]", data) else _CELL).finditer(data))
    if not values or rng.random() < 1 / 3:
        return atheris.Mutate(data, max_size)
    value = rng.choice(values)
    choices = rng.choice(_ODD_VALUES), rng.choice(values)[0], atheris.Mutate(value[0], len(value[0]) + 8)
    return (data[: value.start()] + rng.choice(choices) + data[value.end() :])[:max_size]


if __name__ == "__main__":
    name, corpus = sys.argv.pop(1), Path(sys.argv[1])
    corpus.mkdir(exist_ok=True)
    for number, seed in enumerate(seeds(name)):
        (corpus / f"seed{number}").write_bytes(seed)
    atheris.Setup(sys.argv, TARGETS[name], custom_mutator=_mutate)
    atheris.Fuzz()
