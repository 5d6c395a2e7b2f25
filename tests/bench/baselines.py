"""What an answer is compared with: its look-ups as a kubectl script, and its requests with no work between them."""

import asyncio
import base64
import json
import shlex
import ssl
import time
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import aiohttp
import yaml

from bot.cluster import api
from bot.cluster.access import Access
from bot.cluster.clusters import Clusters
from bot.config.settings import Settings
from bot.diagnose import evaluate
from bot.lookup.answers import answer_for
from bot.lookup.model import Lookup
from knowledge import engine
from knowledge.logs.catalog import load_catalog
from knowledge.model import Target
from knowledge.reads.kinds import KINDS, LOG
from tests.support.slack import BOT_TOKEN


@dataclass
class _Recorder:
    """A Reader that notes its reads. Those that overlap are one round."""

    reader: object
    rounds: list = field(default_factory=list)
    in_flight: int = 0

    def __getattr__(self, name):
        return getattr(self.reader, name)

    async def read(self, want):
        if not self.in_flight:
            self.rounds.append([])
        self.rounds[-1].append(want)
        self.in_flight += 1
        try:
            return await self.reader.read(want)
        finally:
            self.in_flight -= 1


async def rounds_of_reads(kubeconfig, namespace, pod):
    """What the bot reads for `/initdiag POD NAMESPACE`, in rounds that each need the one before.

    The bot's own reads overlap, so the rounds are those of the engine alone. A read counts only if both make it.
    """
    catalog = load_catalog()
    async with Clusters(Settings.model_construct(kubeconfig=str(kubeconfig))) as clusters:
        bots, engines = (_Recorder(clusters.reader(None, Access())) for _ in range(2))
        await answer_for(bots, Lookup(pod, namespace), catalog)
        await evaluate(engines, Target("", namespace, "Pod", pod), partial(engine.diagnose, catalog=catalog))
    made = set().union(*bots.rounds)
    return [[want for want in wants if want in made] for wants in engines.rounds]


def kubectl_script(rounds):
    """One command a line. In kubectl's favour, nothing is read twice, and one command gets a round's named objects."""
    lines, seen = [], set()
    for wants in rounds:
        named = {}
        for want in wants:
            if want in seen:
                continue
            seen.add(want)
            if want.kind == LOG:
                flags = [f"--container={want.container}", f"--tail={api.LOG_LINES}", f"--previous={want.previous}"]
                lines.append(["-n", want.namespace, "logs", want.name, *flags])
            elif want.name:
                named.setdefault(want.namespace, []).append(f"{KINDS[want.kind].plural}/{want.name}")
            else:
                flags = [f"--selector={want.labels}", f"--field-selector={want.fields}"]
                lines.append(["-n", want.namespace, "get", "-ojson", KINDS[want.kind].plural, *flags])
        lines += [["-n", namespace, "get", "-ojson", *names] for namespace, names in named.items()]
    return [shlex.join(["kubectl", *line]) for line in lines]


class BareClient:
    """Sends recorded requests over kept connections, and parses no reply but for the parent's `ts`."""

    def __init__(self, kubeconfig, slack_url):
        config = yaml.safe_load(Path(kubeconfig).read_text())
        cluster = config["clusters"][0]["cluster"]
        self._server, self._token, self._slack_url = cluster["server"], config["users"][0]["user"]["token"], slack_url
        self._tls = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
        self._tls.verify_flags &= ~ssl.VERIFY_X509_STRICT
        self._runner, self._http = asyncio.Runner(), None

    def replay(self, rounds, look_ups, posts, channel):
        """Returns when it began, by the machine's monotonic clock."""
        return self._runner.run(self._replay(rounds, look_ups, posts, channel))

    def close(self):
        if self._http:
            self._runner.run(self._http.close())
        self._runner.close()

    async def _replay(self, rounds, look_ups, posts, channel):
        self._http = self._http or aiohttp.ClientSession(raise_for_status=True)
        requests = [[api.request_for(want) for want in wants] for wants in rounds]
        began, where = time.monotonic(), {"channel": channel}
        await asyncio.gather(*(self._slack(method, args) for method, args in look_ups))
        for together in requests:
            await asyncio.gather(*map(self._read, together))
        for post in posts:
            where.setdefault("thread_ts", (await self._slack("chat.postMessage", post | where))["ts"])
        return began

    async def _read(self, request):
        url, headers = self._server + request.path.format(**request.names), {"Authorization": f"Bearer {self._token}"}
        async with self._http.get(url, params=request.query, headers=headers, ssl=self._tls) as response:
            await response.read()

    async def _slack(self, method, args):
        headers = {"Authorization": f"Bearer {BOT_TOKEN}"}
        async with self._http.post(self._slack_url + method, json=args, headers=headers) as response:
            reply = json.loads(await response.read())
        assert reply["ok"], reply
        return reply
