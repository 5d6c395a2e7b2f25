"""Reading a live cluster as one destination may see it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from bot.cluster import api
from bot.cluster.access import Access
from bot.cluster.connection import Connection, Request
from bot.cluster.errors import ClusterError
from knowledge.model import Absent, Found, Json, Read, Unread, Want
from knowledge.reads.kinds import KINDS, NOT_SERVED

MOST_ITEMS = 5000
_NAMESPACES_AT_ONCE = 8

Outcome = Literal["found", "absent", "forbidden", "failed", "unreachable"]
Observer = Callable[[str, Outcome], None]
"""It is told the cluster and the outcome of each request. A read that Access refuses makes none."""


class _Page(NamedTuple):
    read: Read
    outcome: Outcome
    token: str = ""


@dataclass(frozen=True)
class LiveReader:
    cluster: str
    context: str
    access: Access
    _connection: Connection
    _observer: Observer | None = None

    @property
    def home_namespace(self) -> str:
        """The kubeconfig context's namespace, once a request has been made."""
        return self._connection.home_namespace

    def now(self) -> datetime:
        return datetime.now(UTC)

    async def read(self, want: Want) -> Read:
        """A list is whole or Unread: a part of one would pass for proof that the rest does not exist."""
        if want.name:
            return self._refusal(want) or (await self._fetch(want)).read
        items: list[Json] = []
        async for page in self.pages(want):
            if not isinstance(page, Found):
                return page
            items += page.items
            if len(items) > MOST_ITEMS:
                return Unread(f"there are more than {MOST_ITEMS:,} of them")
        return Found(tuple(items))

    async def pages(self, want: Want) -> AsyncIterator[Read]:
        """An Unread page is a part that is missing. Others may follow it."""
        if refusal := self._refusal(want):
            yield refusal
            return
        if want.namespace or not api.is_namespaced(want):
            pages = self._follow(want, await self._fetch(want))
        elif (listed := self.access.listed()) is not None:
            pages = self._each_namespace(want, listed)
        else:
            pages = self._all_namespaces(want)
        async for page in pages:
            yield page

    async def can_i(self, kind: str, verb: str, namespace: str = "") -> bool | Unread:
        """Tells whether the cluster's RBAC allows it, in one namespace or else in all. `kind` may be `Log`."""
        review = await self._ask(api.review_request(kind, verb, namespace))
        return review if isinstance(review, Unread) else bool((review.get("status") or {}).get("allowed"))

    async def serves(self, kind: str) -> bool:
        """Is false only where the cluster says that a custom kind is not installed. Any account may ask that."""
        if kind not in KINDS or not KINDS[kind].product:
            return True
        try:
            reply = await self._connection.send(Request(f"/apis/{KINDS[kind].api_version}"))
        except ClusterError:
            return True
        if reply.status != 200:
            return reply.status != 404
        return any(resource.get("name") == KINDS[kind].plural for resource in reply.json().get("resources") or ())

    async def version(self) -> str | Unread:
        """Asking for the version is the cheapest proof that the API server answers and accepts our credentials."""
        version = await self._ask(Request("/version"))
        return version if isinstance(version, Unread) else str(version.get("gitVersion", ""))

    async def user(self) -> str:
        """Returns the account's name, or nothing before Kubernetes 1.28, which cannot be asked."""
        body = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}
        review = await self._ask(Request("/apis/authentication.k8s.io/v1/selfsubjectreviews", body=body))
        status = None if isinstance(review, Unread) else review.get("status")
        return str(status.get("userInfo", {}).get("username", "")) if isinstance(status, dict) else ""

    async def _ask(self, request: Request) -> Json | Unread:
        try:
            reply = await self._connection.send(request)
        except ClusterError as error:
            return Unread(str(error))
        return (reply.status in (200, 201) and reply.json()) or Unread(api.complaint(reply))

    def _refusal(self, want: Want) -> Unread | None:
        reason = self.access.refusal(want) or api.flaw(want)
        return Unread(reason) if reason else None

    async def _all_namespaces(self, want: Want) -> AsyncIterator[Read]:
        first = await self._fetch(want)
        if first.outcome == "forbidden":
            names = dict.fromkeys((*self.access.named(), self._connection.home_namespace))
            async for page in self._each_namespace(
                want, tuple(name for name in names if name and self.access.sees(name))
            ):
                yield page
        async for page in self._follow(want, first):
            yield page

    async def _each_namespace(self, want: Want, namespaces: tuple[str, ...]) -> AsyncIterator[Read]:
        for start in range(0, len(namespaces), _NAMESPACES_AT_ONCE):
            wants = [replace(want, namespace=name) for name in namespaces[start : start + _NAMESPACES_AT_ONCE]]
            firsts = await asyncio.gather(*map(self._fetch, wants))
            if all(first.outcome == "unreachable" for first in firsts):
                yield firsts[0].read
                return
            for scoped, first in zip(wants, firsts, strict=True):
                async for page in self._follow(scoped, first):
                    yield page

    async def _follow(self, want: Want, page: _Page) -> AsyncIterator[Read]:
        yield page.read
        while page.token:
            page = await self._fetch(want, page.token)
            yield page.read

    async def _fetch(self, want: Want, token: str = "") -> _Page:
        try:
            reply = await self._connection.send(api.request_for(want, token))
        except ClusterError as error:
            page = _Page(Unread(str(error)), "unreachable")
        else:
            read, token, _ = api.interpret(want, reply)
            # RBAC refuses a read before the API server looks whether it has the kind at all.
            if reply.status == 403 and not await self.serves(want.kind):
                read = Unread(NOT_SERVED)
            page = _Page(self.access.filter(want, read), _outcome(want, read, reply.status), token)
        if self._observer:
            self._observer(self.cluster, page.outcome)
        return page


def _outcome(want: Want, read: Read, status: int) -> Outcome:
    if isinstance(read, Found):
        return "found"
    # A log that is not there yet or any more, and an API that is not installed, are no fault of the cluster's.
    if read == Unread(NOT_SERVED):
        return "absent"
    if isinstance(read, Absent) or status in {"Log": (200, 204, 400), "PodMetrics": (404,)}.get(want.kind, ()):
        return "absent"
    return "forbidden" if status == 403 else "failed"
