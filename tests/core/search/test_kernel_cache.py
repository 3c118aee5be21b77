"""A damaged cache is made again. A tiny kernel stands in for the engine, which takes a minute to compile."""

import runpy

import numba
import pytest

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")

KERNEL = """
from kifu.core.search.kernels.jit import INT, kernel

@kernel(INT, INT)
def double(number):
    return 2 * number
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
