import json
from dataclasses import replace

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import true

from bot.config.settings import SettingsError
from bot.config.timing import Timing
from bot.model import Form, Phase, Status, Thread, View
from bot.serve.startup import open_store
from bot.store import incidents, leases, schema, threads
from bot.store.codec import decode, encode
from bot.store.database import StoreError
from knowledge.model import Target
from tests.support.diagnoses import diagnosis
from tests.support.workloads import OUT_OF_MEMORY

WORKLOAD = Target("prod", "billing", "Deployment", "api")


@pytest.fixture
async def store(database_url):
    async with open_store(database_url) as opened:
        yield opened


def create(db, clock):
    return incidents.create(db, WORKLOAD, None, clock(), clock())


async def test_the_migrations_build_the_schema_that_the_code_uses(store):
    assert await store.read(lambda db: compare_metadata(MigrationContext.configure(db), schema.metadata)) == []


async def test_a_store_from_a_newer_release_is_refused_with_the_reason(store, database_url):
    await store.write(lambda db: db.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SettingsError, match="newer release"):
        async with open_store(database_url):
            pass


async def test_the_database_itself_allows_one_current_incident_a_workload(store, clock):
    await store.write(lambda db: create(db, clock))
    with pytest.raises(StoreError, match=r"(?i)unique"):
        await store.write(lambda db: create(db, clock))


async def test_an_open_incident_is_found_for_a_channel_with_that_channels_thread_alone(store, clock):
    incident = await store.write(lambda db: create(db, clock))
    for channel in ("C1", "C2"):
        thread = Thread(f"in-{channel}", channel, Form.OWN, clock(), incident.id, view=View(diagnosis()))
        await store.write(lambda db, thread=thread: threads.add(db, thread))

    def seen(db):
        found = (incidents.open_in(db, WORKLOAD, channel) for channel in ("C2", "C3"))
        return [each and [thread.id for thread in each.threads] for each in found]

    assert await store.read(seen) == [["in-C2"], []]
    await store.write(lambda db: incidents.set_status(db, incident.id, replace(incident.status, phase=Phase.RECOVERED)))
    assert await store.read(seen) == [None, None]


async def test_a_lease_excludes_others_until_it_lapses_and_then_fences_its_holder(store, clock):
    timing = Timing(now=clock)

    def acquire(db):
        return leases.acquire(db, leases.Queue(schema.incidents), timing, ())

    await store.write(lambda db: create(db, clock))
    first = await store.write(acquire)
    assert await store.write(acquire) is None
    clock.advance(timing.lease)
    second = await store.write(acquire)
    assert (first.attempts, second.attempts) == (1, 2)
    assert not await store.write(lambda db: leases.renew(db, first, timing.after(60)))

    await store.write(lambda db: leases.wake(db, schema.incidents, true(), clock()))
    await store.write(lambda db: leases.settle(db, second, leases.Done(), timing))
    await store.write(lambda db: leases.settle(db, first, leases.Done(), timing))
    third = await store.write(acquire)
    assert third.attempts == 1
    await store.write(lambda db: leases.settle(db, third, leases.Done(), timing))
    assert await store.write(acquire) is None


@pytest.mark.parametrize(
    ("outcome", "seconds", "attempts"),
    [
        (leases.Done(), None, 0),
        (leases.Failed(), Timing().backoff(1), 1),
        (leases.Failed(give_up=True), None, 1),
        (leases.Failed(wait=30, counts=False), 30, 0),
    ],
)
async def test_an_outcome_says_when_the_row_is_due_and_whether_the_try_counts(store, clock, outcome, seconds, attempts):
    await store.write(lambda db: create(db, clock))
    now = clock()
    timing = Timing(now=lambda: now)
    lease = await store.write(lambda db: leases.acquire(db, leases.Queue(schema.incidents), timing, ()))
    await store.write(lambda db: leases.settle(db, lease, outcome, timing))
    row = await store.read(lambda db: db.execute(schema.incidents.select()).one())
    assert (row.lease, row.due_at, row.attempts) == (None, seconds and timing.after(seconds), attempts)


def test_stored_json_survives_added_and_missing_fields(clock):
    status = Status(clock(), Phase.RECOVERED, text="nul \x00 and half an emoji \ud83d")
    stored = json.loads(encode(status)) | {"added_later": [1]}
    assert decode(Status, json.dumps(stored)) == status
    del stored["phase"]
    assert decode(Status, json.dumps(stored)) == replace(status, phase=Phase.OPEN)


def test_two_replicas_share_the_work_and_say_everything_once(start, database_url, slack, kube):
    replicas = [start(database_url), start(database_url)]
    apps = [kube.deploy(f"team-{n}", "api", failure=OUT_OF_MEMORY) for n in range(4)]
    for replica in replicas:
        replica.alert(*apps)
    slack.wait_for(lambda: len(slack.from_bot()) >= 8)
    for app in apps:
        app.heal()
    replicas[0].pass_quiet()
    replicas[0].stop()
    for parent in slack.parents():
        slack.wait_for_reply(parent, "Fixed")
    replicas[1].settle()
    assert (len(slack.parents()), len(slack.from_bot())) == (4, 12)
