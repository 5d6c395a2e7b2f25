"""Answering a person's question, at once and where it was asked.

A query passes through none of the loops, and its store and Slack calls are urgent ones, so a storm cannot delay it. It
is answered even when the store is failing.
"""

from dataclasses import dataclass
from functools import partial

from sqlalchemy import Connection

from bot import metrics
from bot.cluster.access import Access
from bot.incidents import ledger
from bot.incidents.delivery import Delivery, tags
from bot.lookup.answers import Answers, answer_for
from bot.lookup.model import Lookup, Unresolved
from bot.model import Board, Episode, Thread, new_id
from bot.service import Service, log, report_set_aside
from bot.slack import answer
from bot.slack.asker import Asker, Replier
from bot.slack.cards import last_time, open_state
from bot.slack.client import Refused, SlackError
from bot.slack.layout import Message, notice
from bot.slack.text import link, literal, prose
from bot.store import incidents, snapshots, threads
from bot.store.database import StoreError
from bot.store.leases import Lease, Outcome
from bot.worker import finish, while_leased
from knowledge.model import Diagnosis, NoPod, Target
from knowledge.prose import code
from knowledge.reads import saved
from knowledge.reads.snapshot import Snapshot
from knowledge.recovery.health import State, is_history

_NOT_STORED = ":warning: I could not store this, so I may not follow it up."
_NOT_INVITED = "I cannot post here ({}). `/invite @initdiag`, and I will follow this in a thread until it is fixed."
_NOT_IN_DM = "I cannot post in this conversation. Ask in a channel, and I will follow this until it is fixed."
_DELAYED = "Slack did not take this as a thread just now. The thread will follow."


@dataclass(frozen=True)
class Query:
    """A `private` query is a second look for one person, as from the Check again button."""

    asker: Asker
    subject: Lookup | Target
    private: bool = False


async def answer_query(service: Service, query: Query) -> str:
    """Returns the outcome, for the log. Raises UnknownCluster, and SlackError if the person cannot be reached."""
    reader = service.reader(query.subject.cluster, query.asker.channel)
    return await send_answers(service, query, reader.access, await answer_for(reader, query.subject, service.catalog))


async def send_answers(service: Service, query: Query, access: Access, answers: Answers | Unresolved) -> str:
    replier, subject = service.replier(query.asker), query.subject
    if isinstance(answers, Unresolved):
        await replier.privately(_not_found(answers, subject))
        return "unread" if answers.unread else "not found"
    note = answers.note
    for found in answers.each:
        if found.over_budget:
            report_set_aside("budget", took=found.over_budget, **vars(found.snapshot.target))
        if isinstance(found.result, NoPod):
            await replier.tell(prose(f"{note} {found.result.reason}" if answers.release else found.result.reason))
            return "unread" if found.result.unread else "no pod"
        audit(query.asker, found.result)
        await _Answering(service, query, replier, access, found.result, found.snapshot, prose(note)).send()
        note = ""
    return "diagnosed"


def audit(asker: Asker, diagnosis: Diagnosis) -> None:
    metrics.count_diagnosis(diagnosis)
    pod = diagnosis.pod
    subject = {"cluster": pod.cluster, "namespace": pod.namespace, "workload": diagnosis.workload.ref, "pod": pod.name}
    log.info("diagnosed", user=asker.user, channel=asker.channel, cause=diagnosis.cause, **subject)


async def workload_of_thread(service: Service, asker: Asker) -> Target | None:
    ours = await service.transact_in_time(lambda db: threads.under(db, asker.channel, asker.thread_ts))
    return next((thread.view.diagnosis.workload for thread in reversed(ours) if thread.view), None)


@dataclass
class _Answering:
    service: Service
    query: Query
    replier: Replier
    access: Access
    diagnosis: Diagnosis
    snapshot: Snapshot
    note: str
    precedent: Episode | None = None

    async def send(self) -> None:
        asker, thread_id = self.query.asker, new_id()
        is_incident = self.diagnosis.is_failure and not is_history(self.snapshot, self.diagnosis.workload)
        # The bot cannot be invited to a DM, so a thread there would wait for ever.
        has_no_place = is_incident and asker.is_in_dm and not await self.service.slack.can_see(asker.channel)
        is_incident &= not has_no_place
        report = ledger.Report(
            self.diagnosis, asker.channel, "slack", thread_id, self.access, asker.user, asker.thread_ts
        )

        def commit(db: Connection) -> tuple[ledger.Joined | None, Thread | None]:
            joined = ledger.join(db, report, self.service.timing) if is_incident else self._prompt_open_incident(db)
            since = joined.incident.status.since if joined else self.service.timing.now()
            self.precedent = ledger.last_time(db, self.diagnosis, since)
            return joined, threads.shown_in(db, joined.thread) if joined else None

        try:
            joined, host = await self.service.transact_in_time(commit, writes=True)
        except StoreError as error:
            log.error("store failed", reason=str(error))
            # Should the write land late after all, its thread finds these messages by their tags and adopts them.
            return await self._alone(_NOT_STORED if is_incident else "", tags(thread_id))
        if has_no_place:
            return await self.replier.privately(*self._messages(_NOT_IN_DM))
        if joined is None:
            return await self._alone()
        if joined.incident.status.state is State.UNPROVEN and not self.diagnosis.is_failure:
            self.note = f"{self.note} :warning: This is {open_state(joined.incident.status)}.".strip()
        if joined.lease:
            return await self._as_thread(joined, joined.lease)
        return await self._beside(host or joined.thread)

    def _prompt_open_incident(self, db: Connection) -> ledger.Joined | None:
        """Nothing is failing now, so an open incident is worth checking at once."""
        incident = incidents.open_in(db, self.diagnosis.workload, self.query.asker.channel)
        if incident is None:
            return None
        incidents.prompt(db, incident.id, check_at=self.service.timing.now())
        thread = incident.thread_in(self.query.asker.channel)
        return ledger.Joined(incident, thread) if thread else None

    async def _alone(self, remark: str = "", tagged: tuple[str, ...] = ()) -> None:
        messages = self._messages(remark)
        send = self.replier.privately if self.query.private else partial(self.replier.publicly, tags=tagged)
        await send(*messages)

    async def _as_thread(self, joined: ledger.Joined, lease: Lease) -> None:
        service, thread = self.service, joined.thread
        delivery = Delivery(service, lease, Board(thread, joined.incident, precedent=self.precedent), urgent=True)
        await while_leased(service, lease, delivery.post())
        # In a task of its own, so that a slow store cannot hold up what the person has yet to be told.
        service.tasks.spawn(self._store(delivery, lease))
        await self._make_up_for(delivery.failure)

    async def _make_up_for(self, failure: SlackError | None) -> None:
        if isinstance(failure, Refused):
            await self.replier.without_posting(*self._messages(_NOT_INVITED.format(literal(str(failure)))))
        elif failure:
            await self.replier.privately(*self._messages(_DELAYED))
        elif self.note:
            await self.replier.tell(self.note)

    async def _store(self, delivery: Delivery, lease: Lease) -> None:
        """If this fails the lease lapses, and the loop finds the posts by their tags."""
        now, document = self.service.timing.now(), saved.dump(self.snapshot)

        def commit(db: Connection) -> Outcome:
            snapshots.replace(db, lease.ids[0], document, now)
            return delivery.commit(db)

        try:
            await finish(self.service, lease, commit, urgent=True)
        except StoreError as error:
            log.error("store failed", reason=str(error))

    async def _beside(self, thread: Thread) -> None:
        """The incident has its one thread here already, so this answer starts no other."""
        asker = self.query.asker
        if not thread.card_ts:
            messages = self._messages("Its thread is not posted yet. If none comes, `/invite @initdiag` here.")
        elif thread.root_ts == asker.thread_ts:
            messages = self._messages()[:1]
        else:
            url = self.service.slack.permalink(thread.channel, thread.root_ts)
            messages = self._messages(f"I am following this in {link(url, 'its thread')}.")
        in_public = asker.thread_ts and not self.query.private
        await (self.replier.publicly if in_public else self.replier.privately)(*messages)

    def _messages(self, remark: str = "") -> tuple[Message, ...]:
        notes = [line for line in (self.note, remark, last_time(self.precedent)) if line]
        parent, details = answer.parent(self.diagnosis, notes=notes), answer.details(self.diagnosis)
        return (parent, details) if details else (parent,)


def _not_found(outcome: Unresolved, lookup: Lookup | Target) -> Message:
    cluster = f" --context {lookup.cluster}" if lookup.cluster else ""
    commands = (code(f"/initdiag {suggestion}{cluster}", 400) for suggestion in outcome.suggestions[:5])
    nearest = [f"• {prose(command, 420)}" for command in commands]
    return notice("\n".join([prose(outcome.reason, 800), *(["Did you mean:"] if nearest else []), *nearest]))
