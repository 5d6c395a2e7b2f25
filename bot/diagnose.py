"""Fetches what `knowledge` wants until it has an answer."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import closing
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
    try:
        with closing(_Inquiry(reader, target, earlier)) as inquiry:
            await inquiry.follow(await inquiry.answer(partial(trails_from, catalog=catalog), fetched))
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
    with closing(_Inquiry(reader, target, earlier)) as inquiry:
        return await inquiry.answer(question, fetched), inquiry.snapshot


class _Inquiry:
    """One growing snapshot, with the time, the reads and the work that may be spent on it."""

    def __init__(self, reader: Reader, target: Target, earlier: Snapshot | None) -> None:
        self.snapshot = Snapshot(reader.now(), target, reader.context)
        if earlier and (self.snapshot.at - earlier.at).total_seconds() < DEADLINE_SECONDS:
            self.snapshot = earlier.about(target)
        self._budget, self._fetcher = Budget(), Fetcher(reader)
        self._clock = asyncio.get_running_loop().time
        self._deadline = self._clock() + DEADLINE_SECONDS

    async def answer(self, question: Callable[[Snapshot], T], fetched: dict[Want, Read] | None = None) -> T:
        """Asks again after each round of reads, until nothing is missing or no more may be read."""
        result = await self._ask(question, await self._fetcher.take_all() | (fetched or {}))
        for _ in range(MAX_ROUNDS):
            self._start(self.snapshot.misses)
            if not (reads := await self._fetcher.take_all()):
                break
            result = await self._ask(question, reads)
        return result

    async def follow(self, trails: list[Trail]) -> None:
        """Takes one step at a time, while the reads of the other trails are on their way."""
        waiting = list(trails)
        await self._set_out(trails)
        while waiting:
            while not (ready := [trail for trail in waiting if not self._fetcher.is_reading(trail.wants)]):
                await self._fetcher.wait_for_any()
            waiting.remove(ready[0])
            if step := ready[0].then:
                further = await self._ask(step, self._fetcher.take_arrived())
                waiting += further
                await self._set_out(further)

    def close(self) -> None:
        self._fetcher.close()

    async def _ask(self, question: Callable[[Snapshot], T], reads: dict[Want, Read]) -> T:
        began = self._clock()
        result, self.snapshot = await self._budget.run(partial(_ask, question, self.snapshot, reads))
        self._deadline += self._clock() - began  # The wait for another diagnosis is not the API server's delay.
        return result

    async def _set_out(self, trails: list[Trail]) -> None:
        self._start(want for trail in trails for want in trail.wants)
        await asyncio.sleep(0)  # The reads are sent before the next step takes the processor.

    def _start(self, wants: Iterable[Want]) -> None:
        # No round may take all the time that is left, or one slow read would end the trail for the rest.
        if (seconds := (self._deadline - self._clock()) / 2) > 0:
            self._fetcher.start((want for want in wants if want not in self.snapshot.reads), seconds)


def _ask(question: Callable[[Snapshot], T], snapshot: Snapshot, arrived: dict[Want, Read]) -> tuple[T, Snapshot]:
    snapshot = snapshot.extended(arrived)
    return question(snapshot), snapshot
