"""Plug-ins in the tests' own process, which must not outlast their test."""

import contextlib
import os
from unittest import mock

from kifu.core.games import loaded, plugins, registry
from kifu.plugin import load
from tests.support.helpers import ROOT, SAMPLES

FILES = {
    "PacoSako": SAMPLES / "paco_sako.py",
    "Sheltered": SAMPLES / "sheltered.py",
    "UrigelThrift": SAMPLES / "thrift.py",
    "Pig": ROOT / "tests/support/pig.py",
}


def kind_of(name):
    return load(FILES[name])[0] if name in FILES else registry.find_game(name)


@contextlib.contextmanager
def forgetting_plugins():
    def forget():
        for cached in (loaded.find_loaded_game, plugins.discover, plugins.load_from_environment):
            cached.cache_clear()

    forget()
    with mock.patch.dict(loaded.GAMES_BY_NAME), mock.patch.dict(plugins._sources), mock.patch.dict(os.environ):
        try:
            yield
        finally:
            forget()
