"""The reads of one question. Callers that want the same one at once share it."""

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
        self._in_flight: dict[Want, asyncio.Task[Read]] = {}
        self._reads_left = MAX_READS

    async def fetch(self, wants: Sequence[Want], seconds: float) -> dict[Want, Read]:
        """Leaves out what is past the limit of reads."""
        for want in [want for want in wants if want not in self._in_flight][: self._reads_left]:
            self._in_flight[want] = asyncio.create_task(self._read(want))
            self._reads_left -= 1
        if not (tasks := {want: self._in_flight[want] for want in wants if want in self._in_flight}):
            return {}
        try:
            await asyncio.wait(tasks.values(), timeout=seconds)
            return {
                want: task.result() if task.done() and not task.cancelled() else _LATE for want, task in tasks.items()
            }
        finally:
            for want, task in tasks.items():
                task.cancel()
                self._in_flight.pop(want, None)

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
