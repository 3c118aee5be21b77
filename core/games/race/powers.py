"""The ten powers: optional rules in Igel, cards in Urigel."""

from kifu.core.words import quoted, suggestion

# With their numbers in the rulebook of Igel Ärgern.
POWERS = {
    "Fizzy": 4,
    "Turbo": 5,
    "Memory": 6,
    "Sandwich": 8,
    "Tube": 9,
    "Urhedgehog": 10,
    "Anarcho": 11,
    "Jostle": 13,
    "ForwardFirst": 31,
    "Backwards": 32,
}
_BY_KEY = {key: name for name, number in POWERS.items() for key in (name.lower(), str(number))}


def find_power(text: str) -> str | None:
    """By name in any letter case, or by number."""
    return _BY_KEY.get(text.lower())


def require_power(text: str) -> str:
    if power := find_power(text):
        return power
    raise ValueError(f"there is no power {quoted(text)}; {suggestion(text, POWERS)}")


def canonical_powers(text: str) -> str:
    if text.lower() in ("all", "none"):
        return text.lower()
    named = {require_power(word) for word in text.replace(",", " ").split()}
    if not named:
        raise ValueError("no power is named")
    return "all" if len(named) == len(POWERS) else " ".join(power for power in POWERS if power in named)


def powers_in(canonical: str) -> tuple[str, ...]:
    return tuple(power for power in POWERS if canonical == "all" or power in canonical.split())
