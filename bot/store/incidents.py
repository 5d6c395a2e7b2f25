"""Incidents and their timelines."""

import json
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, bindparam, func, insert, select, update

from bot.model import Entry, Incident, Status, new_id
from bot.store import leases, pages, threads
from bot.store.codec import decode, encode
from bot.store.schema import FROM_MESSAGE, FROM_WATCH, alerts, incidents, timeline
from knowledge.model import Target

_WORKLOAD = ("cluster", "namespace", "kind", "name")
_OF_WORKLOAD = select(incidents).where(*(incidents.c[key] == bindparam(key) for key in _WORKLOAD))
_LATEST = _OF_WORKLOAD.where(incidents.c.latest)
_HISTORY = (
    _OF_WORKLOAD.where(incidents.c.opened_at < bindparam("before")).order_by(incidents.c.opened_at.desc()).limit(10)
)
_TIMELINE = (
    select(timeline.c.kind, timeline.c.at, timeline.c.user_id, timeline.c.data)
    .where(timeline.c.incident_id == bindparam("id"))
    .order_by(timeline.c.id)
)
_RECORD = insert(timeline)
_ALERTS_BY_FIRING = (
    select(alerts.c.firing, func.count())
    .where(alerts.c.incident_id == bindparam("id"))
    # An alert that resolved before a relapse says nothing about it, and these two sources never resolve theirs.
    .where(alerts.c.firing | (alerts.c.received_at >= bindparam("since")))
    .where(alerts.c.source != FROM_MESSAGE, alerts.c.source != FROM_WATCH)
    .group_by(alerts.c.firing)
)


class Resting(NamedTuple):
    id: str
    cluster: str
    namespace: str
    due_at: datetime


def find(db: Connection, which: ColumnElement[bool]) -> list[Incident]:
    rows = db.execute(select(incidents).where(which).order_by(incidents.c.opened_at)).all()
    return [_whole(db, row) for row in rows]


def get(db: Connection, incident_id: str) -> Incident | None:
    return next(iter(find(db, incidents.c.id == incident_id)), None)


def latest(db: Connection, workload: Target) -> Incident | None:
    """Returns the workload's open incident, or else the one that ended last."""
    row = db.execute(_LATEST, vars(workload)).first()
    return _whole(db, row) if row else None


def open_in(db: Connection, workload: Target, channel: str) -> Incident | None:
    """Returns the workload's open incident with no thread but this channel's, since each holds a whole diagnosis."""
    row = db.execute(_LATEST, vars(workload)).first()
    incident = _whole(db, row, channel) if row else None
    return incident if incident and incident.is_open else None


def history(db: Connection, workload: Target, before: datetime) -> list[Incident]:
    """Returns the workload's last few incidents that opened before this time."""
    return [_whole(db, row) for row in db.execute(_HISTORY, vars(workload) | {"before": before}).all()]


def create(db: Connection, workload: Target, previous: Incident | None, now: datetime, due: datetime) -> Incident:
    if previous:
        db.execute(update(incidents).where(incidents.c.id == previous.id).values(latest=None, due_at=None))
    incident = Incident(new_id(), workload, now, Status(since=now))
    row = {"id": incident.id, "latest": True, "opened_at": now, "status": encode(incident.status), "due_at": due}
    db.execute(insert(incidents), row | vars(workload))
    return incident


def set_status(db: Connection, incident_id: str, status: Status) -> None:
    values = {"status": encode(status), "ended_at": status.ended_at, "prompted": False}
    db.execute(update(incidents).where(incidents.c.id == incident_id).values(values))


def record(db: Connection, incident_id: str, entry: Entry) -> None:
    row = {"kind": str(entry.kind), "at": entry.at, "user_id": entry.user, "data": json.dumps(entry.data)}
    db.execute(_RECORD, row | {"incident_id": incident_id})


def prompt(db: Connection, incident_id: str, *, check_at: datetime | None = None) -> None:
    """Have the next check refresh the parent, and optionally bring that check forward."""
    db.execute(update(incidents).where(incidents.c.id == incident_id).values(prompted=True))
    if check_at:
        leases.wake(db, incidents, incidents.c.id == incident_id, check_at)


def followed_among(db: Connection, workloads: Collection[Target]) -> list[str]:
    """Returns the ids of those workloads' incidents that are still checked."""
    query = select(incidents.c.id, *(incidents.c[key] for key in _WORKLOAD)).where(incidents.c.due_at.is_not(None))
    wanted = set(workloads)
    return [row.id for row in db.execute(query) if Target(*row[1:]) in wanted]


def resting(db: Connection, due_after: datetime) -> list[Resting]:
    """Returns them in the order in which they began to rest. One that is waiting out a failure is not among them."""
    query = select(incidents.c.id, incidents.c.cluster, incidents.c.namespace, incidents.c.due_at)
    query = query.where(incidents.c.due_at > due_after, incidents.c.attempts == 0).order_by(incidents.c.due_at)
    return [Resting(*row) for row in db.execute(query)]


def check_soon(db: Connection, ids: Collection[str], now: datetime) -> None:
    leases.wake(db, incidents, incidents.c.id.in_(ids), now)


def check_first(db: Connection, ids: Collection[str], now: datetime) -> None:
    """Work is taken in the order in which it came due, so these go before any backlog of routine checks."""
    check_soon(db, ids, now - timedelta(hours=1))


def _whole(db: Connection, row: Row[Any], channel: str | None = None) -> Incident:
    status = decode(Status, row.status)
    entries = db.execute(_TIMELINE, {"id": row.id}).all()
    counts = dict(db.execute(_ALERTS_BY_FIRING, {"id": row.id, "since": status.since}).all())
    return Incident(
        id=row.id,
        workload=Target(row.cluster, row.namespace, row.kind, row.name),
        opened_at=row.opened_at,
        status=status,
        timeline=tuple(Entry(kind, at, user, json.loads(data)) for kind, at, user, data in entries),
        threads=threads.of_incident(db, row.id, channel),
        alerts_firing=counts.get(True, 0),
        alerts_resolved=counts.get(False, 0),
        prompted=row.prompted,
        pages=pages.of_incident(db, row.id),
    )
