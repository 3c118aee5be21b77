"""Tells one build of the engine from another, so that their results are not mixed.

The version number cannot do this, because the code changes between releases. The hash covers only kifu's own engine,
so a change to an outside program or function goes unnoticed.
"""

import hashlib
from functools import cache
from pathlib import Path

import kifu.core

# These files in core/ decide what a built-in player plays.
_PATTERNS = ("engine/**/*.py", "engine/weights/*.json", "engine/weights/*.npz", "games/**/*.py", "seeds.py")


@cache
def engine_identity(core: Path = Path(kifu.core.__file__).parent) -> str:
    """Returns a hash of the engine's code and weights and of the rules. It is the same on every machine."""
    files = {path.relative_to(core).as_posix(): path for pattern in _PATTERNS for path in core.glob(pattern)}
    digest = hashlib.blake2b(digest_size=6)
    for name, path in sorted(files.items()):
        if "/." not in name:  # Editors and file servers leave hidden copies.
            digest.update(f"{name}\0".encode() + path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


@cache
def full_version() -> str:
    """Returns kifu's version and the engine's identity, joined by a plus sign."""
    from importlib.metadata import version  # imported late, because it is slow and few runs need it

    return f"{version('kifu')}+{engine_identity()}"
