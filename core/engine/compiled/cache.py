"""numba's cache on disk, where a damaged file counts as a missing one and so is made again."""

import contextlib
import zlib
from collections.abc import Callable
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile

_CHECKSUM_BYTES = 4


class KernelCache(FunctionCache):  # type: ignore[misc]  # numba has no types
    """Raises RuntimeError if no folder for it can be written."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Damaged machine code would load and then crash, so each pickle is followed by a checksum."""

    def save(self, key: object, data: object) -> None:
        with contextlib.suppress(OSError):  # on a full disk the kernel still runs
            super().save(key, data)

    def _dump(self, content: object) -> bytes:
        pickled: bytes = super()._dump(content)
        return pickled + _checksum(pickled)

    def _load_index(self) -> Any:
        try:
            return super()._load_index()
        except Exception:  # unpickling garbage can raise anything
            return {}

    def _load_data(self, name: str) -> Any:
        with open(self._data_path(name), "rb") as file:
            stored = file.read()
        pickled, checksum = stored[:-_CHECKSUM_BYTES], stored[-_CHECKSUM_BYTES:]
        return super()._load_data(name) if pickled and checksum == _checksum(pickled) else None


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES)
