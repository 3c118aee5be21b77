"""A damaged cache is made again. A tiny kernel stands in for the engine, which is slow to compile."""

import os
import runpy
import subprocess
import sys

import numba
import pytest

from kifu.core.engine.compiled.jit import import_kernels

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")

KERNEL = """
from kifu.core.engine.compiled.jit import INT, kernel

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
DAMAGES = {
    "empty": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "garbage": lambda data: b"garbage" * 100,
    "hole": lambda data: data[:200] + bytes(200) + data[400:],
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


def test_progress_is_told_only_of_what_has_to_be_compiled(tmp_path, monkeypatch, save):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    save(KERNEL + KERNEL.replace("double", "twice"), "tiny_pair.py")

    def told():
        heard = []
        import_kernels(["tiny_pair"], lambda *counts: heard.append(counts))
        assert sys.modules.pop("tiny_pair").twice(4) == 8
        return heard

    assert [told(), told()] == [[(0, 2), (1, 2)], []]
