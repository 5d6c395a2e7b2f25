"""One cluster's connection pool and sign-in. Nothing is shared between clusters, so one cannot hold up another.

Requests are raw, through `ApiClient`: the typed `*Api` classes cost over a second to import and to parse with.
"""

import asyncio
import json
import ssl
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

import aiohttp
from kubernetes.aio.client import ApiClient
from pydantic_core import from_json
from yarl import URL

from bot.cluster.credentials import Credentials, load_credentials
from bot.cluster.errors import ClusterError
from knowledge.model import Json
from knowledge.prose import code

_POOL_SIZE = 64
_CHUNK_BYTES = 64 * 1024
_NO_LIMITS = aiohttp.ClientTimeout()


@dataclass(frozen=True)
class Timeouts:
    """All are in seconds. A failed sign-in stands for `retry`, so that a storm does not run a plugin per read."""

    read: float = 5
    log: float = 10
    plugin: float = 20
    retry: float = 5
    silence: float = 70
    """A watch has a bookmark about once a minute, so one that is silent for longer may be dead."""


@dataclass(frozen=True)
class Request:
    """`path` has `{placeholders}` for `names`, which are quoted. With `tail`, only that many bytes are kept."""

    path: str
    names: dict[str, str] = field(default_factory=dict)
    query: dict[str, str] = field(default_factory=dict)
    body: Json | None = None
    tail: int = 0


@dataclass(frozen=True)
class Reply:
    status: int
    data: bytes
    cut: bool = False

    @classmethod
    def of_status(cls, status: Json) -> "Reply":
        """A watch that is already answered with 200 tells of a failure in a Status object."""
        return cls(status.get("code", 500), json.dumps(status).encode())

    def json(self) -> Json:
        """The result is empty where the body is not a JSON object, as a proxy's error page is not."""
        try:
            document = from_json(self.data)
        except ValueError:
            return {}
        return document if isinstance(document, dict) else {}


class Refused(ClusterError):
    """A stream was answered with an error status."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(f"HTTP {reply.status}")
        self.reply = reply


class Connection:
    def __init__(self, kubeconfig: str, context: str, timeouts: Timeouts) -> None:
        self._kubeconfig = kubeconfig
        self._context = context
        self._timeouts = timeouts
        self._credentials: Credentials | None = None
        self._rejected: Credentials | None = None
        self._client: Any = None
        self._retired: Any = None
        self._signing_in: asyncio.Task[None] | None = None
        self._failure = ""
        self._retry_at = 0.0

    @property
    def home_namespace(self) -> str:
        return self._credentials.namespace if self._credentials else ""

    async def send(self, request: Request) -> Reply:
        """Any HTTP status is a Reply. Raises ClusterError where there is none."""
        credentials = await self._signed_in()
        reply = await self._exchange(request, credentials)
        if reply.status == 401:
            self._rejected = credentials
            renewed = await self._signed_in()
            if (renewed.headers, renewed.transport) != (credentials.headers, credentials.transport):
                reply = await self._exchange(request, renewed)
            if reply.status == 401 and renewed is not credentials:
                self._retry_at = time.monotonic() + self._timeouts.retry
        return reply

    @asynccontextmanager
    async def stream(self, request: Request) -> AsyncIterator[AsyncIterator[bytes]]:
        """Gives a response's lines as they come, until it ends or falls silent. Raises ClusterError or Refused.

        Each stream has a client of its own: it holds its connection for minutes, and would starve the pool.
        """
        credentials = await self._signed_in()
        with _failures(credentials, self._timeouts.read):
            async with ApiClient(credentials.configuration) as client:
                async with asyncio.timeout(self._timeouts.read):
                    opened = await _open(client, request, credentials)
                    refusal = None if opened.status == 200 else Reply(opened.status, await opened.read())
                async with opened as response:
                    if refusal:
                        self._rejected = credentials if refusal.status == 401 else self._rejected
                        raise Refused(refusal)
                    yield _lines(response.content, self._timeouts.silence)

    async def close(self) -> None:
        if self._signing_in:
            self._signing_in.cancel()
            await asyncio.gather(self._signing_in, return_exceptions=True)
        for client in (self._client, self._retired):
            if client:
                await client.close()

    async def _signed_in(self) -> Credentials:
        """Credentials are renewed in the background while the old ones last; otherwise readers share one wait."""
        old, now = self._credentials, time.time()
        unusable = old is None or old is self._rejected or now >= old.expires_at
        due = unusable or (old is not None and now >= old.renew_at)
        if due and not self._signing_in and time.monotonic() >= self._retry_at:
            self._signing_in = asyncio.create_task(self._sign_in())
        if unusable and self._signing_in:
            await asyncio.shield(self._signing_in)
        if self._credentials is None or (unusable and self._failure):
            raise ClusterError(self._failure)
        return self._credentials

    async def _sign_in(self) -> None:
        try:
            # The outer limit is for the client's own OIDC and GCP providers, which have none.
            async with asyncio.timeout(self._timeouts.plugin + 2):
                credentials = await load_credentials(self._kubeconfig, self._context, self._timeouts.plugin)
            await self._adopt(credentials)
            self._failure = ""
        except Exception as error:
            self._failure = str(error) if isinstance(error, ClusterError) else _sign_in_failure(error)
            self._retry_at = time.monotonic() + self._timeouts.retry
        finally:
            self._signing_in = None

    async def _adopt(self, credentials: Credentials) -> None:
        if self._credentials is None or credentials.transport != self._credentials.transport:
            configuration = credentials.configuration
            configuration.connection_pool_maxsize = _POOL_SIZE
            # With trust_env, aiohttp looks up proxies and .netrc in a thread for every request.
            configuration.client_session_kwargs = {"trust_env": False, "read_bufsize": _CHUNK_BYTES}
            client = ApiClient(configuration)
            if self._retired:
                await self._retired.close()
            # The outgoing pool may have reads in flight, so it is closed one change later.
            self._retired, self._client = self._client, client
        self._credentials = credentials
        # A later `kubectl config use-context` must not move a running bot to another cluster.
        self._context = credentials.context

    async def _exchange(self, request: Request, credentials: Credentials) -> Reply:
        seconds = self._timeouts.log if request.tail else self._timeouts.read
        with _failures(credentials, seconds):
            async with asyncio.timeout(seconds):
                reply = await self._call(request, credentials)
                if reply.status == 429:  # The server sheds load with Retry-After: 1.
                    await asyncio.sleep(min(1, seconds / 5))
                    reply = await self._call(request, credentials)
                return reply

    async def _call(self, request: Request, credentials: Credentials) -> Reply:
        async with await _open(self._client, request, credentials) as response:
            if not request.tail:
                return Reply(response.status, await response.read())
            kept, cut = bytearray(), False
            async for chunk in response.content.iter_chunked(_CHUNK_BYTES):
                kept += chunk
                if len(kept) > request.tail:
                    del kept[: -request.tail]
                    cut = True
            return Reply(response.status, bytes(kept), cut)


async def _open(client: Any, request: Request, credentials: Credentials) -> aiohttp.ClientResponse:
    """The caller sets the time limit."""
    path = request.path.format_map({key: quote(name, safe="") for key, name in request.names.items()})
    url = URL(credentials.configuration.host + path).with_query(request.query)
    headers = {"Accept": "application/json, */*", **client.default_headers, **credentials.headers}
    method = "GET" if request.body is None else "POST"
    sent = await client.call_api(method, url, headers, request.body, _request_timeout=_NO_LIMITS)
    response: aiohttp.ClientResponse = sent.response
    return response


async def _lines(content: aiohttp.StreamReader, silence: float) -> AsyncIterator[bytes]:
    """aiohttp's own iterator fails on a line as long as a large pod."""
    rest = b""
    with suppress(TimeoutError):
        while chunk := await asyncio.wait_for(content.readany(), silence):
            *lines, rest = (rest + chunk).split(b"\n")
            for line in filter(None, lines):
                yield line


@contextmanager
def _failures(credentials: Credentials, seconds: float) -> Iterator[None]:
    def server() -> str:
        return f"the API server {code(credentials.configuration.host.rpartition('@')[2])}"

    try:
        yield
    except TimeoutError:
        raise ClusterError(f"{server()} gave no answer in {seconds:g} s") from None
    except aiohttp.ClientSSLError:
        raise ClusterError(f"TLS with {server()} failed; check the kubeconfig's certificate authority") from None
    except aiohttp.ClientConnectorError:
        raise ClusterError(f"{server()} cannot be reached") from None
    except (aiohttp.ClientError, OSError, ValueError, RuntimeError) as error:
        raise ClusterError(f"the request to {server()} failed ({type(error).__name__})") from None


def _sign_in_failure(error: Exception) -> str:
    if isinstance(error, ssl.SSLError):
        return "the kubeconfig's certificates or key cannot be loaded"
    return f"signing in to the cluster failed ({type(error).__name__})"
