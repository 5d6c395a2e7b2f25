"""The changes to incidents, each made inside one of the store's transactions."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from sqlalchemy import Connection

from bot.cluster.access import Access
from bot.config.timing import Timing
from bot.incidents.decide import Decision, Show, Sighting, Tell, can_reopen, cause_key, decide, facts, first_view
from bot.incidents.episodes import precedent
from bot.model import Entry, Episode, Form, Happening, Incident, News, Phase, Reply, Thread, Urgency, View, new_id
from bot.store import incidents, leases, schema, threads
from bot.store.codec import encode
from bot.store.leases import Lease
from knowledge.model import Diagnosis
from knowledge.recovery.health import Health, State

PARENTS_A_WINDOW = 10
OLD_PARENTS_A_WINDOW = 3


@dataclass(frozen=True)
class Report:
    """A failure that was diagnosed for a channel, by an alert or at a person's request."""

    diagnosis: Diagnosis
    channel: str
    source: str
    thread_id: str
    """For its thread, should it need a new one."""
    access: Access
    user: str = ""
    root_ts: str = ""
    """The message to reply under, should it need a new thread."""
    is_old: bool = False
    """It is no news, so it goes into a digest sooner."""

    @property
    def view(self) -> View:
        return replace(first_view(self.diagnosis), access=self.access)


@dataclass(frozen=True)
class Joined:
    """`incident` may lack other channels' threads. `lease` is on a thread that the asker is to post at once."""

    incident: Incident
    thread: Thread
    lease: Lease | None = None


def join(db: Connection, report: Report, timing: Timing) -> Joined:
    """Open the workload's incident, reopen it or join it, and give it a thread in the channel if it has none."""
    now, incident = timing.now(), incidents.open_in(db, report.diagnosis.workload, report.channel)
    incident, kind = (incident, Happening.JOINED) if incident else _open(db, report, timing)
    if thread := incident.thread_in(report.channel):
        incidents.prompt(db, incident.id, check_at=now if report.user else None)
        if report.user and thread.form is Form.DIGESTED:
            return _move_out_of_digest(db, incident, thread, report, timing)
        if report.user:
            threads.hurry(db, schema.threads.c.id == (thread.host_id or thread.id), Urgency.STATE)
        return Joined(incident, thread)
    data = facts(report.channel, report.diagnosis) | {"source": report.source}
    incidents.record(db, incident.id, Entry(kind, now, report.user, data))
    return _add_thread(db, incident, report, timing)


def apply(db: Connection, incident: Incident, decision: Decision, now: datetime) -> None:
    incidents.set_status(db, incident.id, decision.status)
    for effect in decision.effects:
        match effect:
            case Entry():
                incidents.record(db, incident.id, effect)
            case Show(thread, view):
                _show(db, thread, view, now)
            case Tell(thread, reply):
                _tell(db, thread, reply)
    if decision.effects or decision.status != incident.status:
        urgency = Urgency.STATE if _changes_state(incident, decision) else Urgency.ROUTINE
        for thread in incident.threads:
            threads.redraw(db, thread, now, urgency)


def note(db: Connection, incident: Incident, entry: Entry, urgency: Urgency = Urgency.PRESSED) -> None:
    """Add to the timeline, and have every thread show it."""
    incidents.record(db, incident.id, entry)
    for thread in incident.threads:
        threads.redraw(db, thread, entry.at, urgency)


def note_in(db: Connection, thread: Thread, entry: Entry) -> None:
    """What a person does in a thread is done for every workload that it tells as one."""
    for member in (thread, *threads.hosted(db, thread.id)):
        if member.incident_id and (incident := incidents.get(db, member.incident_id)):
            note(db, incident, entry)


def hand_over(db: Connection, incident: Incident, entry: Entry) -> bool:
    """Gives an open incident a new owner. Returns False if it is that person's already."""
    if incident.owner == (owner := entry.data["owner"]):
        return False
    note(db, incident, entry, Urgency.STATE)  # One press hands over every incident, which Slack cannot edit at once.
    for thread in incident.threads:
        if thread.view:
            _tell(db, thread, Reply(News.TAKEN_OVER, incident.status, thread.view.diagnosis, owner))
    return True


def last_time(db: Connection, diagnosis: Diagnosis, before: datetime) -> Episode | None:
    history = incidents.history(db, diagnosis.workload, before) if diagnosis.is_failure else ()
    return precedent(history, diagnosis, before)


def _open(db: Connection, report: Report, timing: Timing) -> tuple[Incident, Happening]:
    now, workload = timing.now(), report.diagnosis.workload
    ended = incidents.latest(db, workload)
    if ended is None or not can_reopen(ended.status, now, timing):
        return incidents.create(db, workload, ended, now, timing.after(timing.recheck)), Happening.OPENED
    sighting = Sighting(
        Health(State.STUCK, ""), {report.channel: report.diagnosis}, access={report.channel: report.access}
    )
    apply(db, ended, decide(ended, sighting, now, timing), now)
    leases.wake(db, schema.incidents, schema.incidents.c.id == ended.id, now)
    return incidents.get(db, ended.id) or ended, Happening.JOINED


def _changes_state(incident: Incident, decision: Decision) -> bool:
    """Tells a change that a reader would act on from one of counts and ages."""

    def gist(view: View | None) -> object:
        return view and (cause_key(view.diagnosis), view.diagnosis.impact.severity, view.access)

    before, after = incident.status, decision.status
    return (before.phase, before.state) != (after.phase, after.state) or any(
        gist(effect.view) != gist(effect.thread.view) if isinstance(effect, Show) else True
        for effect in decision.effects
    )


def _add_thread(db: Connection, incident: Incident, report: Report, timing: Timing) -> Joined:
    now, view = timing.now(), report.view
    thread = Thread(report.thread_id, report.channel, Form.OWN, now, incident.id, view=view, root_ts=report.root_ts)
    if report.user:
        lease = Lease(schema.threads, new_id(), (thread.id,), attempts=1)
        threads.add(db, thread, topic=_topic(view), due_at=now, **leases.taken(lease, timing))
        return Joined(incident, thread, lease)
    thread = _placed(db, thread, _topic(view), OLD_PARENTS_A_WINDOW if report.is_old else PARENTS_A_WINDOW, timing)
    threads.add(db, thread, topic=_topic(view))
    threads.redraw(db, thread, now)
    return Joined(incident, thread)


def _placed(db: Connection, thread: Thread, topic: str | None, most_parents: int, timing: Timing) -> Thread:
    """An alert gets a parent of its own unless another explains it, or the channel has had too many."""
    now, channel = thread.created_at, thread.channel
    if topic and (alike := threads.about(db, channel, topic, Form.OWN, Form.SHARED)):
        return replace(thread, form=Form.SHARED, host_id=alike.host_id or alike.id, root_ts="")
    recent = threads.parents_since(db, channel, now - timedelta(seconds=timing.parents_window))
    if thread.root_ts or recent < most_parents:
        return thread
    digest = threads.digest_since(db, channel, now - timedelta(seconds=timing.digest_window))
    if digest is None:
        threads.add(db, digest := Thread(new_id(), channel, Form.DIGEST, now))
    return replace(thread, form=Form.DIGESTED, host_id=digest.id)


def _move_out_of_digest(db: Connection, incident: Incident, thread: Thread, report: Report, timing: Timing) -> Joined:
    """Moves an incident out of a digest, and into the thread that the person asked for."""
    now, view = timing.now(), report.view
    lease = Lease(schema.threads, new_id(), (thread.id,), attempts=1)
    columns = {"content": encode(view), "root_ts": report.root_ts, "due_at": now} | leases.taken(lease, timing)
    threads.change(db, thread.id, form=Form.OWN.value, host_id=None, created_at=now, **columns)
    threads.redraw(db, thread, now)
    own = replace(thread, form=Form.OWN, host_id=None, created_at=now, view=view, root_ts=report.root_ts)
    return Joined(incident, own, lease)


def _show(db: Connection, thread: Thread, view: View, now: datetime) -> None:
    threads.change(db, thread.id, content=encode(view), topic=_topic(view))
    before = thread.view.diagnosis if thread.view else view.diagnosis
    has_own_cause = before.cause is not view.diagnosis.cause and before.shared_reason != view.diagnosis.shared_reason
    if thread.form is Form.SHARED and has_own_cause:
        _set_apart(db, thread, now)
    elif has_own_cause and (
        left := [member for member in threads.hosted(db, thread.id) if member.view and not member.view.ended]
    ):
        # This thread's evidence is no longer theirs, so one of them leads the rest.
        _set_apart(db, left[0], now)
        for member in left[1:]:
            threads.change(db, member.id, host_id=left[0].id)


def _set_apart(db: Connection, thread: Thread, now: datetime) -> None:
    threads.change(db, thread.id, form=Form.OWN.value, host_id=None, created_at=now)
    threads.redraw(db, replace(thread, host_id=None), now)


def _tell(db: Connection, thread: Thread, reply: Reply) -> None:
    """Workloads that are told as one end once, when the last does, and relapse once, when the first does."""
    if thread.form is Form.DIGESTED:
        return
    if reply.news not in (News.ENDED, News.RELAPSE):
        if thread.form is Form.OWN:
            threads.queue_reply(db, thread.id, reply)
        return
    host = threads.get(db, thread.host_id or thread.id)
    lead = incidents.get(db, host.incident_id) if host and host.incident_id else None
    if not (host and host.view and lead):
        return
    statuses = [lead.status, *(status for status, _ in threads.members(db, host.id))]
    told_ended = threads.last_told(db, host.id, News.ENDED, News.RELAPSE) == News.ENDED
    if reply.news is News.RELAPSE and told_ended:
        threads.queue_reply(db, host.id, reply)
    elif reply.news is News.ENDED and not told_ended and all(status.phase is not Phase.OPEN for status in statuses):
        status = reply.status if host.id == thread.id else lead.status
        threads.queue_reply(db, host.id, Reply(News.ENDED, status, host.view.diagnosis))


def _topic(view: View) -> str | None:
    """Only a workload that is still failing takes others into its thread."""
    diagnosis = view.diagnosis
    is_shared = diagnosis.shared_reason and not view.ended
    return repr((diagnosis.workload.cluster, diagnosis.shared_reason)) if is_shared else None
