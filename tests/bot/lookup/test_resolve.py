import pytest

from bot.cluster.access import Access
from bot.lookup.answers import answer_for
from bot.lookup.model import Resolved, Unresolved
from bot.lookup.resolve import resolve
from bot.lookup.search import MOST_KEPT, Search
from handlers.arguments import parse_lookup
from knowledge.logs.catalog import load_catalog
from knowledge.model import Target
from tests.support.workloads import REFUSED, make

LONG = "a-deployment-whose-name-is-so-long-that-its-pods-get-cut"


def owned_by(kind, name):
    return {"ownerReferences": [{"kind": kind, "name": name, "controller": True}]}


@pytest.fixture
def app(kube):
    kube.deploy("billing", "billing-db")
    kube.deploy("vault", "billing-keys")
    kube.deploy("billing", LONG)
    kube.add(
        make("apps/v1", "StatefulSet", "data", "web"),
        make("v1", "Pod", "data", "web-10", owned_by("StatefulSet", "web")),
        make("apps/v1", "DaemonSet", "data", "agent"),
        make("batch/v1", "Job", "data", "seed"),
        make("batch/v1", "CronJob", "data", "report"),
        make("batch/v1", "Job", "data", "report-29000001", owned_by("CronJob", "report")),
        make("v1", "Pod", "jobs", "lone"),
        *(make("v1", "Pod", namespace, "twin") for namespace in ("data", "vault")),
    )
    return kube.deploy("billing", "billing-api").break_(REFUSED, rollout=True)


@pytest.fixture
def ask(clusters):
    return lambda text, **access: resolve(clusters.reader("", Access(**access)), parse_lookup(text))


@pytest.mark.parametrize(
    ("form", "reads", "guesses"), [("{} billing", 1, 1), ("{}", 1, 0), ("billing {}", 2, 1), ("{}/billing", 2, 1)]
)
async def test_an_exact_name_needs_no_search(kube, app, ask, form, reads, guesses):
    assert await ask(form.format(app.pod)) == Resolved(Target("", "billing", "Pod", app.pod))
    assert len(kube.requests) == reads + guesses
    assert len(kube.requests_for("deployments")) == guesses


@pytest.mark.parametrize(
    ("owner", "kinds"),
    [
        (owned_by("ReplicaSet", "web-65f8c9d7b"), ["Pod", "Deployment"]),
        (owned_by("ReplicaSet", "other-65f8c9d7b"), ["Pod"]),
        (owned_by("Job", "web-65f8c9d7b"), ["Pod"]),
        ({}, ["Pod"]),
    ],
)
async def test_the_deployment_that_a_name_suggests_is_kept_only_if_the_pod_bears_that_out(kube, ask, owner, kinds):
    kube.add(make("apps/v1", "Deployment", "shop", "web"), make("v1", "Pod", "shop", "web-65f8c9d7b-lxn7n", owner))
    assert [want.kind for want in (await ask("web-65f8c9d7b-lxn7n shop")).reads] == kinds


async def test_a_deployment_that_cannot_be_read_does_not_hide_its_pod(kube, app, ask):
    kube.forbid("deployments")
    assert await ask(f"{app.pod} billing") == Resolved(Target("", "billing", "Pod", app.pod))


async def test_the_pod_that_was_found_is_not_read_again_for_its_diagnosis(kube, app, clusters):
    answers = await answer_for(clusters.reader("", Access()), parse_lookup(f"{app.pod} billing"), load_catalog())
    assert answers.each[0].result.pod.name == app.pod
    assert sum(request.path.endswith(f"/pods/{app.pod}") for request in kube.requests) == 1


@pytest.mark.parametrize(
    ("text", "meant", "note"),
    [
        ("billing-api billing", "billing deployment/billing-api", ""),
        ("billing billing-api", "billing deployment/billing-api", ""),
        ("deploy/billing-api", "billing deployment/billing-api", ""),
        ("jobs/lone", "jobs pod/lone", ""),
        ("billing-a", "billing deployment/billing-api", "Took `billing-a` to mean"),
        ("sts/w data", "data statefulset/web", "Took"),
        ("lo", "jobs pod/lone", "in `jobs`"),
        ("rep data", "data cronjob/report", "Took"),
        ("billing-api-65f8c9d7b-lxn7n billing", "billing deployment/billing-api", "is gone"),
        ("billing billing-api-65f8-abcde", "billing deployment/billing-api", "is gone"),
        ("billing-api-65f8c9d7b-lxn7n", "billing deployment/billing-api", "is gone"),
        (f"{LONG}-5lxn7n billing", f"billing deployment/{LONG}", "is gone"),
        ("web-1 data", "data statefulset/web", "is gone"),
        ("agent-x7k2p data", "data daemonset/agent", "is gone"),
        ("seed-3-x7k2p data", "data job/seed", "is gone"),
        ("report-29000001-x7k2p data", "data cronjob/report", "is gone"),
        ("job/report-28999999 data", "data cronjob/report", "Job `report-28999999` is gone"),
    ],
)
async def test_what_was_meant(app, ask, text, meant, note):
    resolved = await ask(text)
    assert f"{resolved.target.namespace} {resolved.target.ref}" == meant
    assert note in resolved.note
    assert bool(note) == bool(resolved.note)


async def test_the_start_of_several_replicas_means_the_stuck_one(app, ask):
    assert (await ask("billing-api- billing")).target.name == app.pod


@pytest.mark.parametrize(
    ("text", "said", "first"),
    [
        ("twin", "more than one namespace", ["twin data", "twin vault"]),
        ("billing- billing", "fits more than one", ["deployment/billing-api billing", "deployment/billing-db billing"]),
        ("biling-api billing", "no pod `biling-api` in `billing`", ["deployment/billing-api billing"]),
        ("billing biling-api", "no pod `biling-api` in `billing`", ["deployment/billing-api billing"]),
        ("biling-api-65f8c9d7b-lxn7n billing", "no pod", ["deployment/billing-api billing"]),
        ("billing-api-worker-queue billing", "no pod", ["deployment/billing-api billing"]),
        ("lone data", "no pod `lone` in `data`", ["lone jobs"]),
        ("billing-api biling", "has no pods, or does not exist", ["deployment/billing-api billing"]),
        ("deploy/web data", "no deployment `web`", ["statefulset/web data"]),
    ],
)
async def test_anything_else_gets_a_reason_and_names_that_work(app, ask, text, said, first):
    outcome = await ask(text)
    assert said in outcome.reason
    assert not outcome.unread
    assert list(outcome.suggestions[: len(first)]) == first
    for suggestion in outcome.suggestions:
        assert (await ask(suggestion)).note == ""


@pytest.mark.parametrize("access", [{"served": ("billing", "data")}, {"granted": ("b*", "d*")}])
@pytest.mark.parametrize("text", ["billing-keys", "billing-key data", "billing-", "twin billing", "twin"])
async def test_nothing_outside_access_shows(app, ask, access, text):
    assert "vault" not in str(await ask(text, **access))


async def test_a_refused_namespace_says_the_same_whether_or_not_the_pod_exists(kube, app, ask):
    there, missing = [await ask(f"{name} vault", served=("billing",)) for name in ("twin", "none")]
    assert there.reason == missing.reason.replace("none", "twin")
    assert "outside what initdiag may show" in there.reason
    assert not kube.requests


async def test_swapped_words_work_under_a_limit(app, ask):
    assert (await ask("billing billing-a", served=("billing",))).target.name == "billing-api"


@pytest.mark.parametrize("text", ["{} billing", "{}", "billing-a billing", "deploy/billing-api billing"])
@pytest.mark.parametrize("trouble", ["forbid", "fail", "down"])
async def test_a_failed_read_is_never_not_found(kube, app, ask, text, trouble):
    getattr(kube, trouble)()
    outcome = await ask(text.format(app.pod))
    assert outcome.unread
    assert outcome.reason.startswith("Could not look for")


async def test_a_slow_search_gives_up(kube, clusters):
    kube.slow(600)
    outcome = await resolve(clusters.reader("", Access()), parse_lookup("api"), seconds=0.05)
    assert (outcome.unread, "took over 0.05 s" in outcome.reason) == (True, True)


async def test_a_partial_search_says_so(kube, app, ask):
    kube.forbid("pods", "vault")
    assert "search was incomplete" in (await ask("twin", served=("data", "vault"))).note
    kube.forbid("deployments")
    outcome = await ask("billing-api-65f8c9d7b-lxn7n billing")
    assert isinstance(outcome, Unresolved)
    assert "Not every workload could be searched" in outcome.reason


async def test_a_context_that_cannot_be_checked_is_pointed_out(app, ask):
    assert "may not be `prod`" in (await ask(f"{app.pod} billing --context prod")).note


async def test_a_search_of_many_pods_reads_pages_and_keeps_few(kube, clusters):
    kube.add(*(make("v1", "Pod", "big", f"worker-{n}") for n in range(1000)))
    search = Search(parse_lookup("work big"), "")
    await search.run(clusters.reader("", Access()))
    assert [request.query["limit"] for request in kube.requests_for("pods")] == ["200"] * 5
    assert MOST_KEPT <= len(search._kept) <= 4 * MOST_KEPT
