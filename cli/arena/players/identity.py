"""What tells one engine from another, as the version number does not."""

import hashlib
from functools import cache
from pathlib import Path

import kifu.core

# All that decides a built-in player's actions, within the core.
_PARTS = (
    "search/**/*.py",
    "search/kernels/weights/*.json",
    "search/kernels/weights/*.npz",
    "games/**/*.py",
    "league/players.py",
    "league/levels.py",
    "seeds.py",
)


@cache
def engine_identity(core: Path = Path(kifu.core.__file__).parent) -> str:
    """A hash of the code and the weights, the same wherever and however they were checked out."""
    files = {path.relative_to(core).as_posix(): path for part in _PARTS for path in core.glob(part)}
    digest = hashlib.blake2b(digest_size=6)
    for name, path in sorted(files.items()):
        if "/." not in name:  # editors and file servers leave hidden twins
            digest.update(f"{name}\0".encode() + path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


@cache
def full_version() -> str:
    from importlib.metadata import version  # slow to load, and most runs do without

    return f"{version('kifu')}+{engine_identity()}"
