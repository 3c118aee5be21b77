"""Dicts and lists that refuse an edit which would have no effect. They compare, print and serialise as plain ones."""

from typing import Any, NoReturn, TypeVar, cast

T = TypeVar("T")


def _refuse(*_args: object, **_kwargs: object) -> NoReturn:
    raise TypeError(
        "This value is read-only, because editing it would not change the record or the game. "
        "Use copy.deepcopy() to get a copy that you can edit."
    )


class _ReadOnlyDict(dict[Any, Any]):
    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class _ReadOnlyList(list[Any]):
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


def read_only(value: T) -> T:
    """A copy in which no dict or list can be edited, at any depth."""
    if isinstance(value, dict):
        return cast(T, _ReadOnlyDict({key: read_only(item) for key, item in value.items()}))
    if isinstance(value, list):
        return cast(T, _ReadOnlyList(map(read_only, value)))
    return value
