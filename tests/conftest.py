import compileall
import inspect
import os
import re

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from kifu.cli.main import kifu
from tests.support.helpers import IS_WINDOWS, ROOT
from tests.support.kernels import compile_kernels, needs_engine
from tests.support.strays import no_strays

# As the program does for itself. On small matrices, more threads only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["KIFU_LANG"] = "en"  # whatever the developer's locale is
if IS_WINDOWS:
    os.environ["PYTHONUTF8"] = "1"  # for pytest's workers, in which the tests read and write text as UTF-8

# A test whose source has one of these uses a POSIX shell, signal or kind of file.
_POSIX_ONLY = re.compile(
    r"""["'](ba)?sh["']|:sh |\.sh\b|\bshell\(|/dev/|/proc/|signal\.|preexec_fn"""
    r"|os\.(mkfifo|symlink|chmod|openpty)|symlink_to"
)

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_sessionstart(session):
    """Compiles once, or every worker and subprocess would do so for itself.

    The arguments decide, and not the tests that they select: only the workers collect, and collecting imports kernels.
    """
    config = session.config
    if hasattr(config, "workerinput"):
        return
    for layer in ("cli", "core", "notation"):  # the subprocesses may be forbidden to keep their bytecode
        compileall.compile_dir(ROOT / layer, quiet=1)
    if any(needs_engine(argument, config.invocation_params.dir) for argument in config.args):
        compile_kernels()


def pytest_collection_modifyitems(items):
    if IS_WINDOWS:
        for item in items:
            if _POSIX_ONLY.search(inspect.getsource(item.function)):
                item.add_marker(pytest.mark.skip(reason="needs POSIX"))


@pytest.fixture(autouse=True, scope="module")
def _no_fixture_leaves_a_process():
    with no_strays():
        yield


@pytest.fixture(autouse=True)
def _no_test_leaves_a_process():
    with no_strays():
        yield


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder, and checks its exit status unless that is None."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        result = CliRunner().invoke(kifu, [*map(str, arguments)], catch_exceptions=False, prog_name="kifu")
        assert status in (None, result.exit_code), result.output
        return result

    return run


@pytest.fixture
def save(tmp_path):
    def save(content, name="game.kifu"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return os.fspath(path)

    return save
