"""A run never mixes the games of two engines without a warning."""

import re
from pathlib import Path

import pytest

from kifu.cli.errors import CommandError
from kifu.cli.matches import cluster
from kifu.cli.matches.engine_identity import engine_identity

FILES = {
    "engine/compiled/moves.py": b"a = 1\nb = 2\n",
    "engine/weights/net.npz": b"\1\2",
    "engine/weights/race.json": b"[1,\n2]",
    "engine/players.py": b"",
}


def identity_of(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return engine_identity(folder)


def test_the_identity_follows_code_and_weights_and_nothing_else(tmp_path):
    original = identity_of(tmp_path / "original", FILES)
    edited = {identity_of(tmp_path / str(number), FILES | {name: b"3"}) for number, name in enumerate(FILES)}
    assert len(edited | {original}) == len(FILES) + 1
    checkout = {name: content.replace(b"\n", b"\r\n") for name, content in FILES.items()}
    litter = dict.fromkeys(["engine/__pycache__/moves.nbi", "engine/._moves.py", "events/ratings.py"], b"x")
    assert identity_of(tmp_path / "elsewhere", checkout | litter) == original


@pytest.mark.parametrize(
    ("tag", "warning"),
    [(r"\g<0>", None), ('[Engine "abc"]\n', "2 games of this run from the engine abc")],
)
def test_resuming_warns_of_another_engine(run, tag, warning):
    command = "tournament", "-p", "greedy", "-p", "random", "--game", "ChessNim", "--set", "Pieces=Q", "--games", 4
    whole, path = run(*command).stdout, Path("games.kifu")
    path.write_text(re.sub(r'\[Engine "\w+"\]\n', tag, whole[: whole.index('[Round "2.1"]')]))
    stderr = run(*command, "--out", path, "--resume").stderr
    assert (warning or "Resuming after 2") in stderr
    assert (engine_identity() in stderr) == bool(warning)
    assert path.read_text().endswith(whole[whole.index('[Round "2.1"]') :])


def test_a_run_without_the_engine_does_not_name_it(run):
    command = "tournament", "-p", "random", "-p", "random", "--games", 2, "--out", "games.kifu"
    assert "Engine" not in run(*command).stdout
    assert "engine" not in run(*command, "--resume").stderr


def test_a_worker_with_another_engine_is_refused(monkeypatch):
    call = cluster._RemoteCall(abs, -1)
    assert call() == 1
    monkeypatch.setattr(cluster, "full_version", lambda: "0.1.0+abc")
    with pytest.raises(
        CommandError, match=rf"A worker has kifu 0.1.0\+abc, which would not play as \S+{engine_identity()}"
    ):
        call()


def test_a_dask_mismatch_is_named():
    def machine(dask, python):
        return {"packages": {"distributed": dask, "python": python}}

    ours = machine("2025.1.0", "3.11.7.final.0")
    versions = {"client": ours, "scheduler": machine("2025.1.0", "3.11.9.final.0"), "workers": {"a": ours}}
    assert cluster.version_mismatch(versions) == ""
    versions["workers"]["b"] = machine("2024.8.0", "3.11.7.final.0")
    assert "a worker has Dask 2024.8.0 (Python 3.11), and this machine has Dask 2025.1.0" in (
        cluster.version_mismatch(versions)
    )
