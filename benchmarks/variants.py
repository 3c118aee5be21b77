"""Measures how well variants of the built-in games keep their engine.

Name parts on the command line to run only those. The exit status is 1 if a target is missed. The part `old_search` needs
release 0.2.0: set KIFU_OLD to the command that runs it, such as "/path/to/venv/bin/kifu".
"""

import json
import os
import shlex
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import kifu
from benchmarks.measure import KIFU, judge, prepare, run, run_parts

SAMPLES = Path(__file__).parents[1] / "samples"
UNCHANGED = """
from kifu.plugin import Territorial

class Unchanged(Territorial):
    name = "Unchanged"

    def objection(self, state, piece, square):
        return None
"""
