"""Making Slack show what the store holds for one thread.

Slack has no idempotency key. The thread's row is the stored intent, each post carries a tag, and whoever takes over
from a delivery that did not end cleanly looks for the tag before posting.

Threads go in order of urgency, and one is leased only when Slack has room for what it waits to show. A post never waits
for an edit: an edit that cannot be made now is left for a later turn.
"""

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import partial

from sqlalchemy import ColumnElement, Connection, or_

from bot.incidents import ledger
from bot.incidents.pairing import pair_with_message
from bot.incidents.second_opinion import want_opinion
from bot.incidents.withheld import within_policy
from bot.model import Board, Form, Posted, Urgency
from bot.service import Service, log
from bot.slack import cards
from bot.slack.client import EXTERNALLY_SHARED, Busy, ChannelFull, InDoubt, Refused, SlackError, is_dm
from bot.slack.layout import Message, combined
from bot.store import edit_pace, incidents, opinions, schema, threads
from bot.store.codec import encode
from bot.store.database import StoreError
from bot.store.leases import Done, Failed, Lease, Outcome, Postponed, Queue
from bot.worker import Result, Worker
from knowledge.model import Cause

_GONE = ("message_not_found", "thread_not_found", "cannot_reply_to_message")
_FROZEN = ("cant_update_message", "edit_window_closed")
_ADVICE = {
    EXTERNALLY_SHARED: "route its alerts elsewhere, or give the channel an access rule with `shared: true`",
    "not_in_channel": "invite the bot to the channel: /invite @initdiag",
    "channel_not_found": "check the channel's ID, and invite the bot if the channel is private",
    "is_archived": "unarchive the channel, or route its alerts to another",
    "missing_scope": "update the Slack app from the manifest, and reinstall it",
}


def tags(thread_id: str, generation: int = 0) -> tuple[str, str]:
    """Returns the tags of a thread's card and of its details."""
    return f"{thread_id}.{generation}.card", f"{thread_id}.{generation}.details"


def load_board(db: Connection, thread_id: str) -> Board | None:
    if (thread := threads.get(db, thread_id)) is None:
        return None
    incident = incidents.get(db, thread.incident_id) if thread.incident_id else None
    return Board(
        thread,
        incident,
        threads.members(db, thread_id),
        threads.outage(db, thread_id) if thread.form is Form.OUTAGE else None,
        threads.posted(db, thread_id),
        threads.unposted_replies(db, thread_id),
        ledger.last_time(db, thread.view.diagnosis, incident.status.since) if incident and thread.view else None,
        threads.urgency_of(db, thread_id),
        opinions.current(db, thread) if thread.view and thread.view.diagnosis.cause is Cause.UNKNOWN else None,
    )


async def keep_delivering(service: Service) -> None:
    # A check that finds nothing new redraws nothing, and the policy may have changed since the last run.
    with suppress(StoreError):
        await service.store.write(lambda db: threads.redraw_followed(db, service.timing.now()))
    queue = Queue(schema.threads, highest_first=("urgency",), has_turn=partial(_has_turn, service))
    await Worker(service, queue, partial(deliver, service), width=4).run()


def _has_turn(service: Service) -> ColumnElement[bool]:
    columns = schema.threads.c
    room = {urgency: edit_pace.has_room(urgency, service.timing) for urgency in Urgency}
    room[Urgency.NEWS] = columns.channel.not_in(service.slack.full_channels())
    return or_(*((columns.urgency == urgency.value) & has_room for urgency, has_room in room.items()))


async def deliver(service: Service, lease: Lease) -> Result:
    store, policy, (thread_id,) = service.store, service.policy, lease.ids
    board = await store.read(lambda db: load_board(db, thread_id))
    if board and _may_pair(service, lease, board):
        pair = partial(pair_with_message, thread=board.thread, clusters=service.clusters.names, timing=service.timing)
        if until := await store.write(pair):
            return Done(again_at=until)  # A message that arrives meanwhile wakes the thread.
        board = await store.read(lambda db: load_board(db, thread_id))
    if board is None:
        return Done()
    channel = board.thread.channel
    # The policy may have changed since the thread began.
    if board.incident and not policy.sees(channel, board.incident.workload):
        return Done()
    delivery = Delivery(service, lease, within_policy(board, policy))
    await delivery.post()
    return delivery.commit


def _may_pair(service: Service, lease: Lease, board: Board) -> bool:
    """A thread may go under its alert's message only on its first try; after that, a parent may be in Slack."""
    thread = board.thread
    is_unposted = lease.attempts == 1 and not (thread.root_ts or board.posted.generation)
    return is_unposted and thread.form is Form.OWN and bool(service.config.trusted_bots(thread.channel))


class Delivery:
    """After `post`, `failure` is what stopped it, and `commit` stores how far it got."""

    def __init__(self, service: Service, lease: Lease, board: Board, urgent: bool = False) -> None:
        self._service = service
        self._lease = lease
        self._board = board
        self._urgent = urgent
        self._thread = board.thread
        self._posted = board.posted
        self._replied: dict[int, str] = {}
        self._drawn_at = service.timing.now()
        self._edits_wait = False
        self.failure: SlackError | None = None

    async def post(self) -> None:
        try:
            try:
                await self._catch_up()
            except Refused as refusal:
                if refusal.code not in _GONE:
                    raise
                if self._is_wanted():
                    await self._start_again(refusal.code)
                    await self._catch_up()
        except SlackError as error:
            self.failure = error
        if (failure := self.failure) and not isinstance(failure, Busy):
            log.error("post failed", channel=self._thread.channel, reason=failure.code, fix=_ADVICE.get(failure.code))

    def commit(self, db: Connection) -> Outcome:
        self._save(db)
        if isinstance(self.failure, ChannelFull):
            threads.leave(db, self._lease, Urgency.NEWS)
            return Postponed()
        if self.failure:
            return self._retry(self.failure)
        want_opinion(db, self._service, self._board)
        if self._edits_wait:
            threads.leave(db, self._lease, min(self._board.urgency, Urgency.STATE))
            return Postponed()
        threads.leave(db, self._lease, Urgency.ROUTINE)
        incident = self._board.incident
        return Done(again_at=incident.snoozed_until(self._drawn_at) if incident else None)

    def _retry(self, failure: SlackError) -> Failed:
        if isinstance(failure, Busy):
            return Failed(wait=failure.seconds, counts=False)
        # No invitation can come to a DM.
        is_closed = isinstance(failure, Refused) and is_dm(self._thread.channel)
        last_news = self._board.incident.status.ended_at if self._board.incident else self._thread.created_at
        return Failed(give_up=is_closed or bool(last_news and self._service.is_too_old(last_news)))

    async def _catch_up(self) -> None:
        """The card goes first, since editing it is also how its deletion is noticed."""
        board, now = self._board, self._drawn_at
        card = cards.card(board, now)
        if self._thread.root_ts == self._thread.card_ts:
            _, details = await asyncio.gather(self._show_card(card), self._draw_details())
        else:
            # Under someone else's message, the answer is one reply.
            inside, details = await self._draw_details(), None
            await self._show_card(combined(card, inside) if inside else card)
        if details:
            await self._show_details(details)
        for reply_id, reply in board.replies:
            if reply_id not in self._replied:
                message = cards.reply(reply, board.members)
                self._replied[reply_id], _ = await self._post(message, f"{board.thread.id}.reply.{reply_id}")
                await self._checkpoint()

    async def _draw_details(self) -> Message | None:
        await asyncio.sleep(0)  # The card goes out first, and these are drawn while Slack has it.
        return None if self._posted.details_deleted else cards.details(self._board, self._drawn_at)

    async def _show_card(self, card: Message) -> None:
        if not self._thread.card_ts:
            ts, shown = await self._post(card, tags(self._thread.id, self._posted.generation)[0])
            self._thread = replace(self._thread, card_ts=ts, root_ts=self._thread.root_ts or ts)
            self._posted = replace(self._posted, card_hash=shown)
            await self._checkpoint()
        if self._posted.card_hash != card.digest and await self._edit(self._thread.card_ts, card, harmless=_FROZEN):
            self._posted = replace(self._posted, card_hash=card.digest)

    async def _show_details(self, details: Message) -> None:
        if not self._posted.details_ts:
            ts, shown = await self._post(details, tags(self._thread.id, self._posted.generation)[1])
            self._posted = replace(self._posted, details_ts=ts, details_hash=shown)
        is_stale = self._posted.details_hash != details.digest
        # Details that someone deleted stay deleted: they may have shown too much.
        if is_stale and await self._edit(self._posted.details_ts, details, harmless=_FROZEN + _GONE):
            self._posted = replace(self._posted, details_hash=details.digest)

    async def _post(self, message: Message, tag: str) -> tuple[str, str]:
        """Returns its ts and the hash of what it shows, which is unknown for a message that an earlier try posted."""
        thread = self._thread
        since = thread.created_at if self._lease.attempts > 1 else None
        sent = await self._service.slack.post_once(thread.channel, message, thread.root_ts, tag, since, self._urgent)
        return sent.ts, "" if sent.was_found else message.digest

    async def _edit(self, ts: str, message: Message, harmless: tuple[str, ...]) -> bool:
        """Returns False if the edit is left for later."""
        service, urgency = self._service, self._board.urgency
        if not (self._urgent or self._edits_wait):
            self._edits_wait = not await service.store.write(lambda db: edit_pace.take(db, urgency, service.timing))
        if self._edits_wait:
            return False
        try:
            await service.slack.update(self._thread.channel, ts, message)
        except (Busy, InDoubt) as error:
            self.failure, self._edits_wait = error, True
        except Refused as refusal:
            if refusal.code not in harmless:
                raise
        return not self._edits_wait

    async def _start_again(self, refusal: str) -> None:
        # A reply that held the details may have been deleted for showing too much.
        deleted = refusal == "message_not_found" and self._thread.card_ts not in ("", self._thread.root_ts)
        log.warning("parent deleted", channel=self._thread.channel, thread=self._thread.id)
        self._thread = replace(self._thread, root_ts="", card_ts="")
        deleted |= self._posted.details_deleted
        self._posted = Posted(generation=self._posted.generation + 1, details_deleted=deleted)
        await self._checkpoint()

    async def _checkpoint(self) -> None:
        """Narrows the window in which a kill needs the history. A person's answer does not wait for it."""
        if not self._urgent:
            with suppress(StoreError):
                await self._service.store.write(self._save)

    def _save(self, db: Connection) -> None:
        thread = self._thread
        threads.change(db, thread.id, root_ts=thread.root_ts, card_ts=thread.card_ts, posted=encode(self._posted))
        for reply_id, ts in self._replied.items():
            threads.mark_reply_posted(db, reply_id, ts)

    def _is_wanted(self) -> bool:
        """A deleted parent is posted again only while there is something left to tell."""
        return self._board.is_live or bool(self._board.replies)
