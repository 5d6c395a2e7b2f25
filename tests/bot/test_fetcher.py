import asyncio

from bot import fetcher
from bot.fetcher import Fetcher
from knowledge.model import Found, Unread, Want

A, B, C = (Want("Service", "shop", name) for name in "abc")


class Reader:
    def __init__(self, *hanging):
        self.hanging, self.begun, self.cancelled = hanging, [], []

    async def read(self, want):
        self.begun.append(want)
        try:
            await (asyncio.Event().wait() if want in self.hanging else asyncio.sleep(0))
        except asyncio.CancelledError:
            self.cancelled.append(want)
            raise
        return Found(text=want.name)


async def test_callers_that_want_one_read_at_once_share_it():
    reads = Fetcher(reader := Reader())
    first, second = await asyncio.gather(reads.fetch([A, B], 60), reads.fetch([B, C], 60))
    assert [read.text for read in (*first.values(), *second.values())] == ["a", "b", "b", "c"]
    assert reader.begun == [A, B, C]


async def test_what_is_past_the_limit_of_reads_is_left_out(monkeypatch):
    monkeypatch.setattr(fetcher, "MAX_READS", 2)
    reads = Fetcher(reader := Reader())
    assert [list(await reads.fetch(wants, 60)) for wants in ([A], [B, C], [C])] == [[A], [B], []]
    assert reader.begun == [A, B]


async def test_a_late_read_is_unread_and_cancelled_and_costs_no_other():
    got = await Fetcher(reader := Reader(A)).fetch([A, B], 0.2)
    await asyncio.sleep(0)
    assert got == {A: Unread("the API server did not answer in time"), B: Found(text="b")}
    assert reader.cancelled == [A]


async def test_a_cancelled_caller_leaves_no_read_behind():
    fetching = asyncio.create_task(Fetcher(reader := Reader(A)).fetch([A], 60))
    while not reader.begun:
        await asyncio.sleep(0)
    fetching.cancel()
    await asyncio.wait([fetching])
    await asyncio.sleep(0)
    assert reader.cancelled == [A]
