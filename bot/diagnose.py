"""Fetches what `knowledge` wants until it has an answer."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from bot.cluster.reader import Reader
from bot.engine_thread import Budget, OverBudget
from bot.fetcher import Fetcher
from knowledge import engine
from knowledge.logs.catalog import Catalog
from knowledge.model import Diagnosis, NoPod, Read, Target, Want
from knowledge.prose import code
from knowledge.read_ahead import Trail, trails_from
from knowledge.reads.snapshot import Snapshot

T = TypeVar("T")
DEADLINE_SECONDS = 15.0
# A cycle of five workloads is the deepest trail, at up to four rounds a hop.
MAX_ROUNDS = 28


@dataclass(frozen=True)
class Answer:
    result: Diagnosis | NoPod
    snapshot: Snapshot
    over_budget: str = ""
    """What the diagnosis took before it was stopped. The result then names no cause."""


async def diagnose(
    reader: Reader,
    target: Target,
    catalog: Catalog,
    earlier: Snapshot | None = None,
    fetched: dict[Want, Read] | None = None,
) -> Answer:
    inquiry = _Inquiry(reader, target, earlier, fetched)
    try:
        await inquiry.follow(await inquiry.answer(partial(trails_from, catalog=catalog)))
        return Answer(await inquiry.answer(partial(engine.diagnose, catalog=catalog)), inquiry.snapshot)
    except OverBudget as error:
        took = str(error)
    try:
        return Answer(*await evaluate(reader, target, partial(engine.outline, took=took)), took)
    except OverBudget:
        nothing = Snapshot(reader.now(), target, reader.context)
        return Answer(NoPod(f"Reading {code(target.ref)} took {took}, so it was stopped."), nothing, took)


async def evaluate(
    reader: Reader,
    target: Target,
    question: Callable[[Snapshot], T],
    earlier: Snapshot | None = None,
    fetched: dict[Want, Read] | None = None,
) -> tuple[T, Snapshot]:
    """What an `earlier` question read is not read again, unless it has grown stale, as it can in a storm's queue.

    Nor is what the caller has just `fetched`. Raises OverBudget.
    """
    inquiry = _Inquiry(reader, target, earlier, fetched)
    return await inquiry.answer(question), inquiry.snapshot


class _Inquiry:
    """One growing snapshot, with the time, the reads and the work that may be spent on it."""

    def __init__(
        self, reader: Reader, target: Target, earlier: Snapshot | None, fetched: dict[Want, Read] | None
    ) -> None:
        self.snapshot = Snapshot(reader.now(), target, reader.context)
        if earlier and (self.snapshot.at - earlier.at).total_seconds() < DEADLINE_SECONDS:
            self.snapshot = earlier.about(target)
        self._arrived = dict(fetched or {})
        self._budget, self._fetcher, self._turn = Budget(), Fetcher(reader), asyncio.Lock()
        self._clock = asyncio.get_running_loop().time
        self._deadline = self._clock() + DEADLINE_SECONDS

    async def answer(self, question: Callable[[Snapshot], T]) -> T:
        """Asks again after each round of reads, until nothing is missing or no more may be read."""
        result = await self._ask(question)
        for _ in range(MAX_ROUNDS):
            if not await self._fetch(self.snapshot.misses):
                break
            result = await self._ask(question)
        return result

    async def follow(self, trails: list[Trail]) -> None:
        """One trail's steps are worked out while another's reads are on their way."""
        tasks = [asyncio.create_task(self._follow(trail)) for trail in trails]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()

    async def _follow(self, trail: Trail) -> None:
        await self._fetch(trail.wants)
        if trail.then:
            await asyncio.sleep(0)  # What another trail has just asked for is sent first.
            await self.follow(await self._ask(trail.then))

    async def _ask(self, question: Callable[[Snapshot], T]) -> T:
        async with self._turn:
            began, arrived = self._clock(), self._arrived.copy()
            result, self.snapshot = await self._budget.run(partial(_ask, question, self.snapshot, arrived))
            self._arrived = {want: read for want, read in self._arrived.items() if want not in arrived}
            self._deadline += self._clock() - began  # The wait for another diagnosis is not the API server's delay.
        return result

    async def _fetch(self, wants: list[Want]) -> bool:
        """Returns whether any was read."""
        # No round may take all the time that is left, or one slow read would end the trail for the rest.
        seconds = (self._deadline - self._clock()) / 2
        reads = await self._fetcher.fetch(self._unseen(wants), seconds) if seconds > 0 else {}
        self._arrived |= {want: reads[want] for want in self._unseen(reads)}
        return bool(reads)

    def _unseen(self, wants: Iterable[Want]) -> list[Want]:
        """Another trail may have brought some meanwhile."""
        return [want for want in wants if want not in self._arrived and want not in self.snapshot.reads]


def _ask(question: Callable[[Snapshot], T], snapshot: Snapshot, arrived: dict[Want, Read]) -> tuple[T, Snapshot]:
    snapshot = snapshot.extended(arrived)
    return question(snapshot), snapshot
