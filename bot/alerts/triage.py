"""Turning stored alerts into incidents. One batch is the due alerts of one namespace, for one channel."""

import asyncio
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from functools import partial

from sqlalchemy import Connection

from bot import metrics
from bot.alerts.locate import Located, Locator
from bot.alerts.unasked import held_back, is_premature
from bot.cluster.reader import Reader
from bot.diagnose import Answer, diagnose, evaluate
from bot.incidents import ledger
from bot.model import Form, Outage, Thread, new_id
from bot.service import Service, log, report_set_aside
from bot.store import alerts, incidents, leases, snapshots, threads
from bot.store.alerts import Stored, Verdict
from bot.store.codec import encode
from bot.store.leases import Done, Failed, Lease, Outcome
from bot.store.schema import FROM_WATCH
from knowledge.model import Absent, Cause, Diagnosis, NoPod, Target, Unread
from knowledge.reads import saved
from knowledge.reads.snapshot import Snapshot
from knowledge.recovery.health import State, assess, just_lost

TOGETHER = ("cluster", "namespace", "channel")
_SIDE_BY_SIDE = 4
_MAY_CHANGE = (Verdict.STARTING, Verdict.OPTED_OUT)


class Triage:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._locator = Locator()
        self._slots = asyncio.Semaphore(_SIDE_BY_SIDE)

    async def __call__(self, lease: Lease) -> Outcome:
        """Each workload's alerts are settled as soon as they are judged, so that a slow one holds up no other."""
        batch = await self._service.store.read(lambda db: alerts.get(db, lease.ids))
        target, channel = batch[0].alert.target, batch[0].channel
        if not self._service.serves(channel, target):
            await self._dismiss(lease, batch, Verdict.NOT_SERVED)
            return Done()
        reader, reads = self._service.background_reader(target.cluster, channel), dict[Target, Snapshot]()
        groups = await self._by_workload(reader, batch, reads)
        handling = (self._handle(lease, reader, found, group, reads) for found, group in groups.items())
        # One workload's failure must neither stop the others nor leave them running after the lease.
        for failure in filter(None, await asyncio.gather(*handling, return_exceptions=True)):
            raise failure
        return Done()

    async def _by_workload(
        self, reader: Reader, batch: list[Stored], reads: dict[Target, Snapshot]
    ) -> dict[Located, list[Stored]]:
        groups: dict[Located, list[Stored]] = defaultdict(list)
        gone: dict[str, Located] = {}
        unread: dict[tuple[str, str], Unread] = {}
        for stored in batch:
            target = stored.alert.target
            # Once one replica cannot be read, a thousand more tries would each wait for the same timeout.
            family = (target.kind, target.name.rpartition("-")[0] if target.kind == "Pod" else target.name)
            found = unread.get(family) or await self._locator.workload_of(reader, target, gone, reads)
            if isinstance(found, Unread):
                unread[family] = found
            groups[found].append(stored)
        return groups

    async def _handle(
        self, lease: Lease, reader: Reader, found: Located, group: list[Stored], reads: dict[Target, Snapshot]
    ) -> None:
        if isinstance(found, Unread):
            return await self._dismiss(lease, group, Verdict.UNREAD, found.reason)
        if isinstance(found, Absent):
            return await self._dismiss(lease, group, Verdict.NOT_INIT, "it no longer exists")
        if await self._service.store.write(lambda db: self._attach_if_followed(db, lease, found, group)):
            return None
        async with self._slots:
            earlier = reads.pop(found, None)
            health, snapshot = await evaluate(reader, found, lambda seen: assess(seen, found, seen.at), earlier)
            if health.state is not State.STUCK:
                verdict = Verdict.UNREAD if health.state is State.UNREAD else Verdict.NOT_INIT
                return await self._dismiss(lease, group, verdict, health.text)
            if is_unasked := all(stored.alert.source == FROM_WATCH for stored in group):
                held, snapshot = await evaluate(reader, found, partial(held_back, workload=found), snapshot)
                if held:
                    return await self._dismiss(lease, group, *held)
            answer = await self._diagnose(reader, found, snapshot)
        match answer.result:
            case Diagnosis() as diagnosis if is_unasked and is_premature(answer.snapshot, diagnosis):
                await self._dismiss(lease, group, Verdict.STARTING)
            case NoPod(reason, unread):
                await self._dismiss(lease, group, Verdict.UNREAD if unread else Verdict.NOT_INIT, reason)
            case Diagnosis(is_failure=True) as diagnosis:
                await self._open(lease, group, replace(diagnosis, workload=found), answer)
            case Diagnosis(cause=cause):
                await self._dismiss(lease, group, Verdict.STARTING if cause is Cause.STARTING else Verdict.NOT_INIT)
        return None

    async def _diagnose(self, reader: Reader, workload: Target, earlier: Snapshot) -> Answer:
        answer = await diagnose(reader, workload, self._service.catalog, earlier=earlier)
        if answer.over_budget:
            report_set_aside("budget", took=answer.over_budget, **vars(workload))
        is_starting = isinstance(answer.result, Diagnosis) and answer.result.cause is Cause.STARTING
        if is_starting and (lost := just_lost(answer.snapshot, workload)):
            pod = replace(workload, kind="Pod", name=lost.name)
            return await diagnose(reader, pod, self._service.catalog, earlier=answer.snapshot)
        return answer

    def _attach_if_followed(self, db: Connection, lease: Lease, workload: Target, group: list[Stored]) -> bool:
        incident = incidents.open_in(db, workload, group[0].channel)
        if not (incident and incident.thread_in(group[0].channel)):
            return False
        incidents.prompt(db, incident.id)
        self._record(db, lease, group, Verdict.ATTACHED, incident.id)
        return True

    async def _open(self, lease: Lease, group: list[Stored], diagnosis: Diagnosis, answer: Answer) -> None:
        timing, first = self._service.timing, group[0]
        access = self._service.policy.access(first.channel, first.alert.target.cluster)
        is_old = all(stored.alert.is_old for stored in group)
        report = ledger.Report(diagnosis, first.channel, first.alert.source, new_id(), access, is_old=is_old)
        document = saved.dump(answer.snapshot)  # Here, where it keeps no other writer waiting.

        def commit(db: Connection) -> str:
            joined = ledger.join(db, report, timing)
            if joined.thread.view and joined.thread.view.diagnosis == diagnosis:
                snapshots.replace(db, joined.thread.id, document, timing.now())
            self._record(db, lease, group, Verdict.ATTACHED, joined.incident.id)
            return joined.incident.id

        incident_id = await self._service.store.write(commit)
        metrics.count_diagnosis(diagnosis)
        _log(group, Verdict.ATTACHED, incident=incident_id, workload=diagnosis.workload.ref, cause=diagnosis.cause)

    async def _dismiss(self, lease: Lease, group: list[Stored], verdict: Verdict, reason: str = "") -> None:
        await self._service.store.write(lambda db: self._record(db, lease, group, verdict, reason=reason))
        _log(group, verdict, reason=reason)

    def _record(
        self,
        db: Connection,
        lease: Lease,
        group: list[Stored],
        verdict: Verdict,
        incident_id: str = "",
        reason: str = "",
    ) -> None:
        alerts.judge(db, [stored.id for stored in group], verdict, incident_id or None)
        timing, ids_by_outcome = self._service.timing, defaultdict[Outcome, list[str]](list)
        wait = timing.refresh if verdict is Verdict.OPTED_OUT else timing.recheck
        retry = Failed() if verdict is Verdict.UNREAD else Done(again_at=timing.after(wait))
        for stored in group:
            is_pending = verdict is Verdict.UNREAD or (verdict in _MAY_CHANGE and stored.alert.firing)
            is_retried = is_pending and not self._service.is_too_old(stored.received_at)
            ids_by_outcome[retry if is_retried else Done()].append(stored.id)
        for outcome, ids in ids_by_outcome.items():
            leases.settle(db, replace(lease, ids=tuple(ids)), outcome, timing)
        # One failed read is a blip; a second is worth telling.
        is_outage = verdict is Verdict.UNREAD and lease.attempts > 1
        _update_outage(db, group[0], timing.now(), reason if is_outage else None)


def _update_outage(db: Connection, stored: Stored, now: datetime, reason: str | None) -> None:
    """Ends the channel's outage notice once no alert is unread. Only a `reason` starts one."""
    cluster, channel = stored.alert.target.cluster, stored.channel
    notice = threads.about(db, channel, cluster, Form.OUTAGE)
    if notice and not alerts.any_unread(db, cluster, channel):
        threads.change(db, notice.id, topic=None, content=encode(replace(threads.outage(db, notice.id), ended_at=now)))
        threads.redraw(db, notice, now)
    elif not notice and reason is not None and alerts.any_unread(db, cluster, channel):
        notice = Thread(new_id(), channel, Form.OUTAGE, now)
        threads.add(db, notice, topic=cluster, content=encode(Outage(cluster, reason, now)))
        threads.redraw(db, notice, now)


def _log(group: list[Stored], verdict: Verdict, **facts: str) -> None:
    alert, target = group[0].alert, group[0].alert.target
    where = {"cluster": target.cluster, "namespace": target.namespace, "channel": group[0].channel}
    facts |= {"source": alert.source, "first": target.ref}
    log.info("alerts triaged", outcome=verdict, alerts=len(group), **where, **facts)
