"""The reads of one question, each made once and within limits. They go on while the question is worked out."""

import asyncio
from collections.abc import Iterable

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
        self._untaken: dict[Want, asyncio.Task[Read]] = {}
        self._timers: list[asyncio.TimerHandle] = []
        self._reads_left = MAX_READS

    def start(self, wants: Iterable[Want], seconds: float) -> None:
        """Leaves out what is on its way already, and what is past the limit of reads."""
        if new := [want for want in dict.fromkeys(wants) if want not in self._untaken][: self._reads_left]:
            self._reads_left -= len(new)
            self._untaken |= {want: asyncio.create_task(self._read(want)) for want in new}
            self._timers.append(asyncio.get_running_loop().call_later(seconds, self._give_up, new))

    def is_reading(self, wants: Iterable[Want]) -> bool:
        return any((task := self._untaken.get(want)) and not task.done() for want in wants)

    async def wait_for_any(self) -> None:
        await self._wait(asyncio.FIRST_COMPLETED)

    async def take_all(self) -> dict[Want, Read]:
        await self._wait(asyncio.ALL_COMPLETED)
        return self.take_arrived()

    def take_arrived(self) -> dict[Want, Read]:
        ended = {want: task for want, task in self._untaken.items() if task.done()}
        for want in ended:
            del self._untaken[want]
        return {want: _LATE if task.cancelled() else task.result() for want, task in ended.items()}

    def close(self) -> None:
        self._give_up(self._untaken)
        for timer in self._timers:
            timer.cancel()

    async def _wait(self, until: str) -> None:
        if reading := [task for task in self._untaken.values() if not task.done()]:
            await asyncio.wait(reading, return_when=until)

    def _give_up(self, wants: Iterable[Want]) -> None:
        for want in wants:
            if task := self._untaken.get(want):
                task.cancel()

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
