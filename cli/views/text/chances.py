"""Chances in words."""


def percent(share: float, proven: bool = False) -> str:
    """Only a proven result is 0% or 100%. An estimate that has been rounded to 0 or 1 is still an estimate."""
    if not (proven and share in (0, 1)):
        if share <= 0.005:
            return "<1%"
        if share >= 0.995:
            return ">99%"
    return f"{share:.0%}"
