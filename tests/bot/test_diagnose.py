"""Reading ahead, and giving up a quick try, must change only how soon the answer comes."""

import asyncio
import gc
import json
import sys
from functools import partial
from inspect import CO_GENERATOR
from itertools import count

import pytest

from bot import engine_thread
from bot.cluster.access import Access
from bot.cluster.recorded import RecordedReader
from bot.diagnose import diagnose, evaluate
from bot.quick_try import TooSlow
from knowledge import engine
from knowledge.logs.catalog import load_catalog
from knowledge.logs.line_kinds import Line
from knowledge.model import Target, Want
from knowledge.read_ahead import Trail
from knowledge.reads import saved
from knowledge.reads.snapshot import Snapshot
from tests.golden.answers import scenarios, snapshot_of
from tests.support.workloads import refused


@pytest.fixture(scope="module")
def catalog():
    return load_catalog()


@pytest.fixture(scope="module")
def recorded():
    return {name: saved.load(json.loads(snapshot_of(name).read_text())) for name in scenarios()}


@pytest.fixture
def runs(monkeypatch):
    real, targets = engine.diagnose, []
    monkeypatch.setattr(
        engine, "diagnose", lambda snapshot, catalog: targets.append(snapshot.target) or real(snapshot, catalog)
    )
    return targets


async def test_reading_ahead_gives_every_scenario_its_answer_in_half_the_runs_and_no_more_reads(
    recorded, catalog, runs
):
    alone = {}
    for name, snapshot in recorded.items():
        alone[name] = await evaluate(
            RecordedReader(snapshot), snapshot.target, partial(engine.diagnose, catalog=catalog)
        )
    runs_alone = len(runs)
    runs.clear()

    ahead = {name: await diagnose(RecordedReader(each), each.target, catalog) for name, each in recorded.items()}
    assert [name for name in recorded if ahead[name].result != alone[name][0]] == []
    assert len(runs) < runs_alone / 2
    reads_alone = sum(len(snapshot.reads) for _, snapshot in alone.values())
    assert sum(len(answer.snapshot.reads) for answer in ahead.values()) <= reads_alone


@pytest.mark.parametrize("kind", ["Pod", "Deployment"])
async def test_no_read_is_made_twice(kube, clusters, catalog, kind):
    kube.deploy("billing", "billing-db", port=5432)
    app = kube.deploy("billing", "billing-api").break_(refused(), rollout=True)
    target = Target("", "billing", kind, app.pod if kind == "Pod" else app.name)
    answer = await diagnose(clusters.reader("", Access()), target, catalog)
    assert "localhost:5432" in answer.result.summary
    requests = [(request.path, *sorted(request.query.items())) for request in kube.requests]
    assert len(requests) == len(set(requests)) == len(answer.snapshot.reads)


async def test_a_guess_that_is_forbidden_is_no_gap_in_the_answer(kube, clusters, catalog):
    kube.deploy("billing", "billing-db", port=5432).break_()
    app = kube.deploy("billing", "billing-api").break_(refused("billing-db", "10.96.0.7"))
    ask = partial(diagnose, clusters.reader("", Access()), Target("", "billing", "Pod", app.pod), catalog)
    kube.forbid("services", verb="list")
    answer = await ask()
    alone, _ = await evaluate(*ask.args[:2], partial(engine.diagnose, catalog=catalog))
    assert "billing-db" in answer.result.summary
    assert (answer.result.summary, answer.result.not_checked) == (alone.summary, alone.not_checked)


class Noting(RecordedReader):
    """It never answers for an object that is named `slow`."""

    def __init__(self, snapshot, notes):
        super().__init__(snapshot)
        self.notes = notes

    async def read(self, want):
        self.notes.append(f"read {want.name}")
        try:
            return await (asyncio.Event().wait() if want.name == "slow" else super().read(want))
        except asyncio.CancelledError:
            self.notes.append(f"cancel {want.name}")
            raise


async def test_a_steps_reads_leave_before_the_next_step_and_a_slow_one_holds_up_only_its_own_trail(
    recorded, catalog, monkeypatch
):
    def trail(name, *further):
        return Trail([Want("Service", "shop", name)], lambda _: notes.append(f"step {name}") or list(further))

    notes, snapshot = [], next(iter(recorded.values()))
    trails = [trail("slow"), trail("a", trail("c")), trail("b")]
    monkeypatch.setattr("bot.diagnose.trails_from", lambda *_, **__: trails)
    asking = asyncio.create_task(diagnose(Noting(snapshot, notes), snapshot.target, catalog))
    while "step c" not in notes and not asking.done():
        await asyncio.sleep(0)
    asking.cancel()
    await asyncio.wait([asking])
    assert notes == ["read slow", "read a", "read b", "step a", "read c", "step b", "step c", "cancel slow"]


async def test_what_a_diagnosis_read_is_freed_without_waiting_for_the_garbage_collector(recorded, catalog):
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        for snapshot in recorded.values():
            await diagnose(RecordedReader(snapshot), snapshot.target, catalog)
        gc.collect()
        left = {type(each) for each in gc.garbage}
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    assert not left & {Snapshot, Line}


@pytest.mark.parametrize("calls", [37, 211, 613, 1409, 2903])
async def test_work_that_is_given_up_at_any_call_and_begun_again_has_the_same_answer(
    recorded, catalog, monkeypatch, calls
):
    stops = []

    def give_up_once(work, _seconds):
        def count_down(frame, _event, _argument):
            # An exception that lands in a generator as it is collected is ignored, with a warning.
            if not frame.f_code.co_flags & CO_GENERATOR and next(left) == 0:
                stops.append(frame.f_code)
                raise TooSlow

        before = sys.gettrace()
        sys.settrace(count_down)
        try:
            return work()
        finally:
            sys.settrace(before)

    for name, snapshot in list(recorded.items())[calls % 5 :: 5]:
        ask = partial(diagnose, RecordedReader(snapshot), snapshot.target, catalog)
        with monkeypatch.context() as patched:
            patched.setattr(engine_thread, "try_quickly", give_up_once)
            left = count(calls, -1)
            interrupted = await ask()
        assert interrupted.result == (await ask()).result, name
    assert len(stops) > 10
