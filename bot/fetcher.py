"""The reads of one question. Each is made once, however many ask for it."""

import asyncio
from collections.abc import Sequence

from bot.cluster.reader import Reader
from knowledge.model import Found, Read, Unread, Want

MAX_READS = 150
MAX_CHARACTERS = 8_000_000
_READS_AT_ONCE = 12
_CHARACTERS_A_KEY = 100
_LATE = Unread("the API server did not answer in time")


class Fetcher:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._left = reader, MAX_CHARACTERS
        self._slots = asyncio.Semaphore(_READS_AT_ONCE)
        self._reads: dict[Want, asyncio.Task[Read]] = {}

    async def fetch(self, wants: Sequence[Want], seconds: float) -> dict[Want, Read]:
        """Leaves out what is past the limit of reads."""
        for want in wants:
            if want not in self._reads and len(self._reads) < MAX_READS:
                self._reads[want] = asyncio.create_task(self._read_in_time(want, seconds))
        return {want: await self._reads[want] for want in wants if want in self._reads}

    def close(self) -> None:
        for task in self._reads.values():
            task.cancel()

    async def _read_in_time(self, want: Want, seconds: float) -> Read:
        try:
            async with asyncio.timeout(seconds):
                return await self._read(want)
        except TimeoutError:
            return _LATE

    async def _read(self, want: Want) -> Read:
        """One pod can name any number of ConfigMaps of 1 MiB each, so a question may hold only so much of them."""
        if want.kind != "ConfigMap" or not want.name:
            return await self._reader.read(want)
        async with self._slots:
            if self._left >= 0:
                read = await self._reader.read(want)
                self._left -= _characters(read)
                if self._left >= 0:
                    return read
        return Unread(f"one diagnosis reads at most {MAX_CHARACTERS // 1_000_000} MB of ConfigMaps")


def _characters(read: Read) -> int:
    """Of a ConfigMap, which may come from a file that holds anything."""
    maps = (item.get("data") for item in read.items) if isinstance(read, Found) else ()
    values = (value for data in maps if isinstance(data, dict) for value in data.values())
    return sum(_CHARACTERS_A_KEY + (len(value) if isinstance(value, str) else 0) for value in values)
