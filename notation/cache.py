"""The folder for what kifu can make again but would rather not. Deleting it is always safe."""

import os


def cache_folder() -> str | None:
    """None if the user has none that can be made."""
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = os.path.join(base, "kifu")
    try:
        if os.path.isabs(folder):
            os.makedirs(folder, mode=0o700, exist_ok=True)
            return folder
    except OSError:
        pass
    return None
