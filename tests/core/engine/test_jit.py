"""Tests the caching of kernels. Tiny kernels stand in for the engine, which is slow to compile."""

import errno
import os
import runpy
import subprocess
import sys
import threading

import numba
import pytest
from numba.core import caching

from kifu.core.engine.compiled.jit import import_kernels
from kifu.core.engine.compiled.territorial.board import flood_fill

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")

KERNEL = """
from kifu.core.engine.compiled.jit import INT, kernel
from kifu.core.engine.compiled.territorial.board import flood_fill

@kernel(INT, INT)
def double(number):
    return 2 * number
"""
CALLER = """
@kernel(INT, INT)
def power_of_two(exponent):
    return double(power_of_two(exponent - 1)) if exponent else 1

print(power_of_two(5), len(double.stats.cache_hits), len(power_of_two.stats.cache_hits))
"""
CALLEE = """
from kifu.core.engine.compiled.jit import INT, helper, native
from kifu.core.engine.compiled.territorial.board import flood_fill

STEP = 1
TABLE = (5,)

@native(lambda _, a: (INT(INT), lambda _, builder, __, arguments: builder.add(arguments[0], arguments[0])))
def twice(a):
    return a + a

@helper
def callee(number):
    return twice(TABLE[number]) + STEP
"""
DAMAGES = {
    "empty": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
}


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_file_is_rebuilt_once(tmp_path, monkeypatch, save, damage, ending):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    source = save(KERNEL, "tiny.py")

    def is_cached():
        double = runpy.run_path(source, run_name="__main__")["double"]
        assert double(21) == 42
        return bool(double.stats.cache_hits)

    assert not is_cached()
    (file,) = tmp_path.rglob(f"*.{ending}")
    file.write_bytes(DAMAGES[damage](file.read_bytes()))
    assert [is_cached(), is_cached()] == [False, True]


@pytest.mark.parametrize(
    ("owner", "method", "code"),
    [(caching._CacheLocator, "ensure_cache_path", errno.EACCES), (caching.IndexDataCacheFile, "save", errno.ENOSPC)],
    ids=["no writable folder", "full disk"],
)
def test_a_kernel_runs_when_it_cannot_be_cached(tmp_path, monkeypatch, save, owner, method, code):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(owner, method, fail)
    assert runpy.run_path(save(KERNEL, "tiny.py"), run_name="__main__")["double"](21) == 42
    assert not list(tmp_path.rglob("*.nbc"))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [("STEP = 1", "STEP = 3", 13), ("+ STEP", "- STEP", 9), ("(5,)", "(7,)", 15), ("builder.add", "builder.mul", 26)],
    ids=["constant", "helper", "tuple", "intrinsic"],
)
def test_an_edit_to_a_callee_in_another_file_takes_effect(tmp_path, monkeypatch, save, old, new, expected):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    caller = save("from tiny_callee import callee\n" + KERNEL.replace("2 * number", "callee(number)"), "tiny.py")

    def run(callee):
        save(callee, "tiny_callee.py")
        compiled = runpy.run_path(caller, run_name="__main__")["double"]
        del sys.modules["tiny_callee"]
        return compiled(0), bool(compiled.stats.cache_hits)

    assert [run(CALLEE), run(CALLEE), run(CALLEE.replace(old, new))] == [(11, False), (11, True), (expected, False)]


def test_a_cached_kernel_finds_one_that_another_process_has_compiled_again(tmp_path, save):
    source = save(KERNEL + CALLER, "tiny.py")

    def output(before):
        command = sys.executable, "-c", f"{before}; import runpy; runpy.run_path({source!r}, run_name='__main__')"
        return subprocess.check_output(command, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, text=True)

    assert output("pass") == "32 0 0\n"
    (callee,) = tmp_path.rglob("*double*.nbc")
    callee.unlink()
    # numba numbers the functions that a process compiles, and names their code by that.
    assert output("import numba; numba.njit(lambda: 0)()") == "32 0 1\n"


def test_progress_is_reported_only_for_what_has_to_be_compiled(tmp_path, monkeypatch, save):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    save(KERNEL + KERNEL.replace("double", "twice"), "tiny_pair.py")

    def progress_reports():
        reports = []
        import_kernels(["tiny_pair"], lambda *counts: reports.append(counts))
        assert sys.modules.pop("tiny_pair").twice(4) == 8
        return reports

    assert [progress_reports(), progress_reports()] == [[(0, 2), (1, 2)], []]


def test_a_second_thread_waits_for_the_kernels(tmp_path, monkeypatch, save):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    save(KERNEL, "two_threads.py")
    built_when_second_returned = []

    def load_again():
        import_kernels(["two_threads"], print)
        built_when_second_returned.append(len(sys.modules["two_threads"].double.signatures))

    second = threading.Thread(target=load_again)

    def start_second(ready, total):
        second.start()
        second.join(0.2)

    import_kernels(["two_threads"], start_second)
    second.join()
    assert built_when_second_returned == [1]


def test_a_kernel_is_built_without_loading_scipys_linear_algebra(tmp_path, save):
    source = save(KERNEL + "import sys; print(double(2), 'scipy.linalg' in sys.modules)", "tiny.py")
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    assert subprocess.check_output([sys.executable, source], env=environment, text=True) == "4 False\n"


def test_a_kernel_for_compiled_callers_refuses_a_call_from_python():
    with pytest.raises(TypeError):
        flood_fill(1, 3)
