"""Chances in words."""


def percent(share: float) -> str:
    """Only what is certain is 0% or 100%."""
    if 0 < share < 0.005:
        return "<1%"
    if 0.995 <= share < 1:
        return ">99%"
    return f"{share:.0%}"
