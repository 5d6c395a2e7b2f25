import asyncio
from contextlib import closing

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


async def test_a_read_that_is_on_its_way_is_not_made_again():
    reads = Fetcher(reader := Reader())
    reads.start([A, B, A], 60)
    reads.start([B, C], 60)
    assert await reads.take_all() == {want: Found(text=want.name) for want in (A, B, C)}
    assert reader.begun == [A, B, C]


async def test_what_is_past_the_limit_of_reads_is_left_out(monkeypatch):
    monkeypatch.setattr(fetcher, "MAX_READS", 2)
    reads, taken = Fetcher(reader := Reader()), []
    for wants in ([A], [B, C], [C]):
        reads.start(wants, 60)
        taken.append(list(await reads.take_all()))
    assert taken == [[A], [B], []]
    assert reader.begun == [A, B]


async def test_what_has_arrived_is_taken_once_and_waits_for_no_other():
    with closing(Fetcher(Reader(A))) as reads:
        reads.start([A, B], 60)
        await reads.wait_for_any()
        assert (reads.is_reading([A, B]), reads.is_reading([B, C])) == (True, False)
        assert [list(reads.take_arrived()) for _ in range(2)] == [[B], []]


async def test_a_late_read_is_unread_and_cancelled_and_costs_no_other():
    reads = Fetcher(reader := Reader(A))
    reads.start([A, B], 0.2)
    assert await reads.take_all() == {A: Unread("the API server did not answer in time"), B: Found(text="b")}
    assert reader.cancelled == [A]


async def test_each_read_keeps_the_time_that_it_was_started_with():
    with closing(Fetcher(Reader(A, B))) as reads:
        reads.start([A], 60)
        reads.start([A, B], 0.01)
        await reads.wait_for_any()
        assert list(reads.take_arrived()) == [B]
