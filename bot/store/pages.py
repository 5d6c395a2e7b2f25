"""PagerDuty's incidents, called pages here to keep them apart from ours."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection, bindparam, insert, select, update

from bot.model import Page, Urgency
from bot.store import leases
from bot.store.codec import decode, encode
from bot.store.schema import alerts, pages, threads
from bot.store.threads import redraw_all
from knowledge.redact import redact

_LINKED = select(alerts.c.page_id).where(alerts.c.incident_id == bindparam("id"))
_OF_INCIDENT = select(pages.c.content).where(pages.c.id.in_(_LINKED)).order_by(pages.c.seen_at)


def get(db: Connection, page_id: str) -> Page | None:
    content = db.execute(select(pages.c.content).where(pages.c.id == page_id)).scalar()
    return decode(Page, content) if content else None


def change(db: Connection, page_id: str, edit: Callable[[Page], Page]) -> None:
    if page := get(db, page_id):
        db.execute(update(pages).where(pages.c.id == page_id).values(content=encode(edit(page))))


def tell(
    db: Connection,
    page_id: str,
    now: datetime,
    *,
    channel: str | None = None,
    status: str = "",
    by: str = "",
    title: str = "",
    url: str = "",
) -> Page:
    """Store what was learnt of a page. `channel` is where it should be answered; empty means wherever it is routed."""
    if (before := get(db, page_id)) is None:
        before = Page(page_id, now)
        db.execute(insert(pages), {"id": page_id, "seen_at": now, "content": encode(before)})
    page = replace(before, title=redact(title[:2000]) or before.title, url=url[:200] or before.url)
    if status:
        # Whoever acknowledged it stays named once it is resolved, but not once it is triggered again.
        by = {"acknowledged": by or before.acknowledged_by, "resolved": before.acknowledged_by}.get(status, "")
        page = replace(page, resolved=status == "resolved", acknowledged_by=by)
    if before.resolved and not page.resolved:
        page = replace(page, taken_in=(), seen_at=now)
    if channel is not None and channel not in page.channels:
        page = replace(page, channels=(*page.channels, channel))
    if page == before:
        return page
    change(db, page_id, lambda _: page)
    if (page.channels, page.taken_in) != (before.channels, before.taken_in):
        leases.wake(db, pages, pages.c.id == page_id, now)
    if page.resolved:
        db.execute(update(alerts).where(alerts.c.page_id == page_id).values(firing=False, received_at=now))
    linked = select(alerts.c.incident_id).where(alerts.c.page_id == page_id)
    redraw_all(db, threads.c.incident_id.in_(linked) & threads.c.host_id.is_(None), now, Urgency.STATE)
    return page


def of_incident(db: Connection, incident_id: str) -> tuple[Page, ...]:
    return tuple(decode(Page, content) for content in db.execute(_OF_INCIDENT, {"id": incident_id}).scalars())
