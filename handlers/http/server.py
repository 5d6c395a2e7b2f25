"""`initdiag serve`: starting the service, connecting the handlers to it, and stopping in order."""

import asyncio
import gc
import json
import signal
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import TypeVar

import uvloop
from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from slack_bolt.adapter.aiohttp import to_aiohttp_response
from slack_bolt.request.async_request import AsyncBoltRequest
from slack_sdk.signature import SignatureVerifier

from bot import metrics
from bot.cluster.clusters import Clusters
from bot.config.file import load_config
from bot.config.settings import Settings, SettingsError, load_settings, revealed
from bot.config.timing import Timing
from bot.serve.log_setup import configure_logging
from bot.serve.loops import loops
from bot.serve.startup import check_for_serving, open_service
from bot.serve.status import measure_backlog, store_status
from bot.service import Service, log
from bot.slack.client import Refused, SlackError
from handlers.http.alertmanager import AlertmanagerWebhook
from handlers.http.common import new_app, refusal
from handlers.http.pagerduty import PagerDutyWebhook
from handlers.slack.listeners import build_app
from handlers.slack.socket_mode import SocketMode

T = TypeVar("T")


def run_server() -> None:
    settings = load_settings()
    configure_logging()
    uvloop.run(_run_until_signalled(settings))


async def _run_until_signalled(settings: Settings) -> None:
    loop, main = asyncio.get_running_loop(), asyncio.current_task()
    assert main
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, main.cancel)
    with suppress(asyncio.CancelledError):
        async with serving(settings, Timing()):
            # What was loaded at start lives for good, so no collection need walk it in the middle of an answer.
            gc.freeze()
            # Parsing a list of pods makes many thousands of objects, and at the default, a collection for each 700.
            gc.set_threshold(50_000)
            await asyncio.Event().wait()
    log.info("stopped")


@asynccontextmanager
async def serving(settings: Settings, timing: Timing) -> AsyncIterator["Server"]:
    """On leaving, the server stops taking requests, and then finishes the work in hand."""
    config = load_config(settings.config)
    check_for_serving(settings, config)
    async with AsyncExitStack() as stack:
        clusters = await stack.enter_async_context(Clusters(settings, metrics.count_read))
        service = await stack.enter_async_context(open_service(settings, config, clusters, timing))
        server = Server(service, settings, clusters)
        stack.push_async_callback(server.stop)
        await server.start()
        yield server


class Server:
    def __init__(self, service: Service, settings: Settings, clusters: Clusters) -> None:
        self.service = service
        self._clusters = clusters
        self.port = 0
        self._settings = settings
        self._signing_secret = revealed(settings.slack_signing_secret)
        self._bolt = build_app(service, self._signing_secret)
        self._socket: SocketMode | None = None
        self._loops: list[asyncio.Task[None]] = []
        self._is_running = False
        self._takes_webhooks = False
        """Not before Slack has had its chance to refuse a token, so that a rollout with a wrong one stops."""
        alertmanager = AlertmanagerWebhook(service, revealed(settings.webhook_token))
        pagerduty = PagerDutyWebhook(service, revealed(settings.pagerduty_webhook_secret))
        app = new_app()
        app.add_routes(
            [
                web.get("/healthz", self._healthz),
                web.get("/readyz", self._readyz),
                web.get("/metrics", self._metrics),
                web.post("/slack/events", self._slack_events),
                web.post("/webhooks/alertmanager", alertmanager.handle),
                web.post("/webhooks/pagerduty", pagerduty.handle),
            ]
        )
        self._http = web.AppRunner(app, access_log=None, shutdown_timeout=service.timing.drain)

    async def start(self) -> None:
        """HTTP comes first, so that alerts are stored even while Slack cannot be reached."""
        host, port = self._settings.listen
        await self._http.setup()
        try:
            await web.TCPSite(self._http, host, port).start()
        except OSError as error:
            raise SettingsError(f"INITDIAG_LISTEN: cannot listen on {host}:{port} ({error.strerror})") from None
        self.port = self._http.addresses[0][1]
        await self._reach_slack(self.service.slack.sign_in, "SLACK_BOT_TOKEN")
        self._loops = list(map(asyncio.create_task, loops(self.service, self._settings, self._clusters)))
        if token := revealed(self._settings.slack_app_token):
            self._socket = SocketMode(self.service, self._bolt, token)
            # The SDK would retry a wrong token for ever, so the first address is asked for here.
            address = await self._reach_slack(self._socket.new_address, "SLACK_APP_TOKEN")
            self._takes_webhooks = True
            await self._socket.connect(address)
        self._is_running = self._takes_webhooks = True
        log.info("started", listen=f"{host}:{self.port}", slack="socket" if self._socket else "http")

    async def stop(self) -> None:
        self._is_running = self._takes_webhooks = False
        if self._socket:
            await self._socket.close()
        await self._http.cleanup()
        for loop in self._loops:
            loop.cancel()
        await asyncio.gather(self.service.tasks.drain(self.service.timing.drain), *self._loops, return_exceptions=True)

    async def _reach_slack(self, call: Callable[[], Awaitable[T]], setting: str) -> T:
        failures = 0
        while True:
            try:
                return await call()
            except Refused as error:
                raise SettingsError(
                    f"Slack refused {setting} ({error}). Copy it again from the app's settings."
                ) from None
            except SlackError as error:
                failures, self._takes_webhooks = failures + 1, True
                log.warning("cannot reach Slack", reason=str(error))
                await asyncio.sleep(self.service.timing.backoff(failures))

    async def _healthz(self, request: web.Request) -> web.Response:
        if any(loop.done() for loop in self._loops):
            return refusal(request, 503, "a background loop has stopped")
        if self._socket and await self._socket.is_deaf():
            return refusal(request, 503, "the Socket Mode connection stays down")
        return web.json_response({"status": "ok"})

    async def _readyz(self, _request: web.Request) -> web.Response:
        """A Service sends nothing to a pod that is not ready, so Slack's state is reported and decides nothing."""
        connected = self._is_running and (self._socket is None or await self._socket.is_connected())
        readable, store = await store_status(self.service)
        # Where Slack calls in by HTTP, going unready would cut off the questions that need no store.
        ready = self._takes_webhooks and (readable or not self._settings.slack_app_token)
        slack = "ok" if connected else "not connected"
        report = {"status": "ok" if ready else "not ready", "slack": slack, "store": store}
        return web.json_response(report, status=200 if ready else 503)

    async def _metrics(self, _request: web.Request) -> web.Response:
        await measure_backlog(self.service)
        return web.Response(body=generate_latest(metrics.REGISTRY), headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})

    async def _slack_events(self, request: web.Request) -> web.Response:
        if not self._signing_secret:
            return refusal(request, 404, "this route is off until SLACK_SIGNING_SECRET is set")
        body = (await request.read()).decode(errors="replace")
        # Bolt parses the body before it checks the signature, and fails on what it cannot parse.
        if not self._is_signed(body, request):
            return refusal(request, 401, "Slack's signature does not match SLACK_SIGNING_SECRET, or is too old")
        if not self._is_running:
            return refusal(request, 503, "not signed in to Slack yet")
        try:
            parsed = AsyncBoltRequest(body=body, query=request.query_string, headers=dict(request.headers))
        except (json.JSONDecodeError, AttributeError, TypeError):
            return refusal(request, 400, "the body is not a Slack payload")
        return await to_aiohttp_response(await self._bolt.async_dispatch(parsed))

    def _is_signed(self, body: str, request: web.Request) -> bool:
        try:
            return SignatureVerifier(self._signing_secret).is_valid_request(body, dict(request.headers))
        except (ValueError, TypeError, OverflowError):
            return False
