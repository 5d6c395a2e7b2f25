"""Threads: what each should show, the replies that wait to be posted, and what has been posted."""

from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, bindparam, func, insert, select, update

from bot.model import Form, News, Outage, Posted, Reply, Status, Thread, Urgency, View
from bot.store import leases
from bot.store.codec import decode, encode
from bot.store.schema import incidents, replies, threads

_AS_IN_THREAD = ("id", "channel", "created_at", "incident_id", "host_id", "root_ts", "card_ts")
_ADD = insert(threads)
_OLDEST_FIRST = select(threads).order_by(threads.c.created_at, threads.c.id)
_OF_INCIDENT = _OLDEST_FIRST.where(threads.c.incident_id == bindparam("incident_id"))
_OF_INCIDENT_IN = _OF_INCIDENT.where(threads.c.channel == bindparam("channel"))
_PARENTS_SINCE = select(func.count()).where(
    threads.c.channel == bindparam("channel"),
    threads.c.created_at > bindparam("since"),
    threads.c.form == Form.OWN.value,
)


def get(db: Connection, thread_id: str) -> Thread | None:
    return next(iter(_find(db, threads.c.id == thread_id)), None)


def of_incident(db: Connection, incident_id: str, channel: str | None = None) -> tuple[Thread, ...]:
    query = _OF_INCIDENT if channel is None else _OF_INCIDENT_IN
    return tuple(map(_thread, db.execute(query, {"incident_id": incident_id, "channel": channel})))


def hosted(db: Connection, host_id: str) -> tuple[Thread, ...]:
    return _find(db, threads.c.host_id == host_id)


def shown_in(db: Connection, thread: Thread) -> Thread:
    """Returns the thread that lists this one, or else this one."""
    return (get(db, thread.host_id) if thread.host_id else None) or thread


def under(db: Connection, channel: str, root_ts: str) -> tuple[Thread, ...]:
    """Returns our threads in the Slack thread with this root, oldest first."""
    return _find(db, (threads.c.channel == channel) & (threads.c.root_ts == root_ts))


def newest_in(db: Connection, channel: str) -> tuple[Thread, ...]:
    """Returns the channel's newest thread of an incident, if it has one."""
    query = select(threads).where(threads.c.channel == channel, threads.c.incident_id.is_not(None))
    return tuple(map(_thread, db.execute(query.order_by(threads.c.created_at.desc()).limit(1))))


def parents_since(db: Connection, channel: str, since: datetime) -> int:
    return int(db.execute(_PARENTS_SINCE, {"channel": channel, "since": since}).scalar_one())


def digest_since(db: Connection, channel: str, since: datetime) -> Thread | None:
    which = (threads.c.channel == channel) & (threads.c.form == Form.DIGEST.value) & (threads.c.created_at > since)
    return next(iter(_find(db, which)), None)


def about(db: Connection, channel: str, topic: str, *forms: Form) -> Thread | None:
    """Returns the oldest thread on the topic, of the first of these forms that has one."""
    found = _find(db, (threads.c.channel == channel) & (threads.c.topic == topic))
    return next((thread for form in forms for thread in found if thread.form is form), None)


def add(db: Connection, thread: Thread, **columns: Any) -> None:
    row = {name: getattr(thread, name) for name in _AS_IN_THREAD}
    row |= {"form": thread.form.value, "content": thread.view and encode(thread.view)}
    db.execute(_ADD, row | columns)


def change(db: Connection, thread_id: str, **columns: Any) -> None:
    db.execute(update(threads).where(threads.c.id == thread_id).values(columns))


def redraw(db: Connection, thread: Thread, now: datetime, urgency: Urgency = Urgency.STATE) -> None:
    """Have Slack brought up to date with this thread, or with the one that lists it."""
    redraw_all(db, threads.c.id == (thread.host_id or thread.id), now, urgency)


def redraw_all(db: Connection, which: ColumnElement[bool], now: datetime, urgency: Urgency) -> None:
    if urgency is not Urgency.ROUTINE:
        hurry(db, which, urgency)
    leases.wake(db, threads, which, now)


def redraw_followed(db: Connection, now: datetime) -> None:
    """Redraws every thread that shows an incident which is still checked."""
    shown = select(func.coalesce(threads.c.host_id, threads.c.id)).join_from(threads, incidents)
    redraw_all(db, threads.c.id.in_(shown.where(incidents.c.due_at.is_not(None))), now, Urgency.ROUTINE)


def hurry(db: Connection, which: ColumnElement[bool], urgency: Urgency) -> None:
    """Gives the threads' next delivery at least this urgency."""
    db.execute(update(threads).where(which, threads.c.urgency < urgency.value).values(urgency=urgency.value))


def urgency_of(db: Connection, thread_id: str) -> Urgency:
    return Urgency(db.execute(select(threads.c.urgency).where(threads.c.id == thread_id)).scalar_one())


def leave(db: Connection, lease: leases.Lease, urgency: Urgency) -> None:
    """Records the urgency of what a delivery has left undone, unless more has come meanwhile."""
    unchanged = threads.c.id.in_(lease.ids) & (threads.c.lease == lease.token) & ~threads.c.woken
    db.execute(update(threads).where(unchanged).values(urgency=urgency.value))


def members(db: Connection, host_id: str) -> tuple[tuple[Status, View], ...]:
    query = select(incidents.c.status, threads.c.content).join_from(threads, incidents)
    rows = db.execute(query.where(threads.c.host_id == host_id).order_by(threads.c.created_at, threads.c.id))
    return tuple((decode(Status, status), decode(View, view)) for status, view in rows)


def outage(db: Connection, thread_id: str) -> Outage:
    return decode(Outage, db.execute(select(threads.c.content).where(threads.c.id == thread_id)).scalar_one())


def outages(db: Connection, channel: str) -> list[Outage]:
    query = select(threads.c.content).where(threads.c.channel == channel, threads.c.form == Form.OUTAGE.value)
    return [decode(Outage, content) for content in db.execute(query).scalars()]


def posted(db: Connection, thread_id: str) -> Posted:
    return decode(Posted, db.execute(select(threads.c.posted).where(threads.c.id == thread_id)).scalar_one())


def queue_reply(db: Connection, thread_id: str, reply: Reply) -> None:
    db.execute(insert(replies), {"thread_id": thread_id, "news": reply.news.value, "content": encode(reply)})
    hurry(db, threads.c.id == thread_id, Urgency.NEWS)


def unposted_replies(db: Connection, thread_id: str) -> tuple[tuple[int, Reply], ...]:
    query = select(replies).where(replies.c.thread_id == thread_id, replies.c.ts.is_(None)).order_by(replies.c.id)
    return tuple((row.id, decode(Reply, row.content)) for row in db.execute(query))


def mark_reply_posted(db: Connection, reply_id: int, ts: str) -> None:
    db.execute(update(replies).where(replies.c.id == reply_id).values(ts=ts))


def last_told(db: Connection, thread_id: str, *kinds: News) -> str | None:
    which = (replies.c.thread_id == thread_id) & replies.c.news.in_([kind.value for kind in kinds])
    return db.execute(select(replies.c.news).where(which).order_by(replies.c.id.desc()).limit(1)).scalar()


def _find(db: Connection, which: ColumnElement[bool]) -> tuple[Thread, ...]:
    return tuple(map(_thread, db.execute(_OLDEST_FIRST.where(which))))


def _thread(row: Row[Any]) -> Thread:
    view = decode(View, row.content) if row.incident_id else None
    return Thread(form=Form(row.form), view=view, **{name: getattr(row, name) for name in _AS_IN_THREAD})
