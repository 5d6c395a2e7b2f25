"""The whole service inside the test's process, with short intervals and a clock that the test can move."""

import asyncio
import threading
from contextlib import AsyncExitStack
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import uvloop
from sqlalchemy import select, true

from bot.config.settings import Settings
from bot.config.timing import Timing
from bot.store import incidents, schema
from handlers.http.server import serving
from tests.support.alerts import alert, webhook
from tests.support.bot import NOWHERE, WEBHOOK_TOKEN, http
from tests.support.server import eventually
from tests.support.slack import APP_TOKEN, BOT_TOKEN, CHANNEL

# The spans that a user relies on (quiet, relapse, snooze) keep their real lengths: tests move the clock past them.
QUICK = Timing(
    recheck=0.1,
    slow_recheck=0.1,
    confirm=0.05,
    poll=0.2,
    retry=0.05,
    longest_retry=0.3,
    post_gap=0,
    update_gap=0,
    socket_ping=0.5,
    store_patience=10,
    drain=1,
    pagerduty_poll=0.1,
    handoff_poll=0.1,
    settings_retry=0.3,
    # Or each move of the clock would be a time in which the bot was not running.
    absence=365 * 86400,
)


class Clock:
    def __init__(self):
        self._ahead = timedelta()

    def __call__(self):
        return datetime.now(UTC) + self._ahead

    def advance(self, seconds):
        self._ahead += timedelta(seconds=seconds)


class Running:
    def __init__(self, slack, kubeconfig, database_url, clock, timing=None, **settings):
        self.slack, self.clock = slack, clock
        self.timing = replace(QUICK, now=clock, **(timing or {}))
        defaults = {
            "slack_bot_token": BOT_TOKEN,
            "slack_app_token": APP_TOKEN,
            "slack_api_url": slack.api_url,
            "kubeconfig": str(kubeconfig),
            "pagerduty_api_url": NOWHERE,
            "listen": "127.0.0.1:0",
            "namespaces": "*",
            "alert_channel": CHANNEL,
            "webhook_token": WEBHOOK_TOKEN,
            "database_url": database_url,
        }
        self.settings = Settings(**(defaults | settings))
        self._stack = AsyncExitStack()
        self._loop = uvloop.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def start(self):
        self._thread.start()
        self.server = self.call(self._stack.enter_async_context(serving(self.settings, self.timing)))
        self.service, self.url = self.server.service, f"http://127.0.0.1:{self.server.port}"
        if not self.settings.slack_app_token:
            self.slack.events_url = f"{self.url}/slack/events"
        return self

    def stop(self):
        if not self._loop.is_closed():
            self.call(self._stack.aclose())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(timeout=60)

    def get(self, path):
        return http(self.url + path)

    def post(self, path, body, headers=None):
        return http(self.url + path, body, headers)

    def send(self, *alerts):
        return self.post("/webhooks/alertmanager", webhook(*alerts), {"Authorization": f"Bearer {WEBHOOK_TOKEN}"})

    def alert(self, *apps, status="firing", **labels):
        """One alert for each pod of these workloads."""
        response = self.send(*(alert(status, namespace=a.namespace, pod=p, **labels) for a in apps for p in a.pods))
        assert response.status == 200, response.text
        return response

    def read(self, work):
        return self.call(self.service.store.read(work))

    def rows(self, table):
        return self.read(lambda db: db.execute(select(table)).all())

    @property
    def incidents(self):
        return self.read(lambda db: incidents.find(db, true()))

    def outcomes(self):
        return sorted(row.outcome for row in self.rows(schema.alerts))

    def settle(self, checks=3):
        """Returns once each incident has had this many more checks, and all that they led to has been posted."""
        eventually(lambda: "new" not in [row.outcome for row in self.rows(schema.alerts) if row.due_at], "triage")
        for _ in range(checks):
            self._wait_for_check({row.id: row.due_at for row in self.rows(schema.incidents) if row.due_at})
        eventually(lambda: not self.service.tasks, "the requests in hand")
        now = self.clock()
        eventually(lambda: all(not row.due_at or row.due_at > now for row in self.rows(schema.threads)), "delivery")

    def pass_quiet(self):
        """Let the service see the cluster as it is now, then let the quiet period go by."""
        self.settle(checks=2)
        self.clock.advance(self.timing.quiet)

    def check_handoffs(self):
        """Returns once each handoff rule has been through a whole check that began after this call."""
        eventually(lambda: self.rows(schema.shifts), "the handoff rules")
        for _ in range(2):
            before = {row.due_at for row in self.rows(schema.shifts)}
            eventually(lambda before=before: before.isdisjoint(row.due_at for row in self.rows(schema.shifts)))
        return self

    def _wait_for_check(self, before):
        eventually(lambda: all(row.due_at != before.get(row.id, 0) for row in self.rows(schema.incidents)), "a check")
