"""How large one record may be."""

MAX_BYTES = 4 * 1024 * 1024
MAX_ACTIONS = 100_000
MAX_DEPTH = 100

TOO_LONG = "this record is longer than the limit of 4 MiB"
TOO_MANY_ACTIONS = f"this record has more than the limit of {MAX_ACTIONS:,} actions"
TOO_DEEP = f"variations nest deeper here than the limit of {MAX_DEPTH}"


def too_long(text: str) -> bool:
    """Measured in UTF-8, so that a file's encoding makes no difference."""
    return len(text) > MAX_BYTES // 4 and len(text.encode(errors="replace")) > MAX_BYTES
