"""One pod cannot stop the bot. How fast it stays is measured by the benchmark's `hostile` part."""

import time
from dataclasses import replace

import pytest

from bot import engine_thread, metrics
from bot.store import leases, schema
from knowledge import engine
from tests.support.hostile import plant
from tests.support.server import eventually


def set_aside(reason):
    return metrics.REGISTRY.get_sample_value("initdiag_set_aside_total", {"reason": reason})


@pytest.fixture
def runaway(monkeypatch):
    """`runaway(step)` gives the engine a loop that it does not count, for the workload `runaway` alone."""
    real, began = engine.diagnose, set()

    def install(step=lambda held: None):
        def diagnose(snapshot, catalog):
            held = []
            while snapshot.target.name == "runaway":
                began.add(snapshot.target)
                step(held)
            return real(snapshot, catalog)

        monkeypatch.setattr(engine, "diagnose", diagnose)
        return began

    return install


def test_a_diagnosis_that_never_ends_is_stopped_told_and_set_aside(bot, slack, kube, app, runaway, monkeypatch, clock):
    began, before = runaway(), set_aside("budget")
    monkeypatch.setattr(engine_thread, "SECONDS", 600)
    stuck = kube.deploy("billing", "runaway").break_()
    bot.alert(stuck)
    eventually(lambda: began)
    slack.command("help")
    slack.wait_for_ephemeral("/initdiag")

    monkeypatch.setattr(engine_thread, "SECONDS", 0.5)
    parent, details = slack.wait_for_thread("took more than 0.5 s of work, so it was stopped")
    assert "kubectl" in details.shown
    slack.wait_for(lambda: "tried only every 15 min" in parent.shown)
    slack.command(f"{app.pod} billing")
    slack.wait_for_message("localhost:5432")
    assert set_aside("budget") - before == 2

    stuck.heal()
    clock.advance(bot.timing.set_aside)
    slack.wait_for(lambda: "looks fixed" in parent.shown)


def test_a_diagnosis_that_keeps_growing_is_stopped(bot, slack, kube, runaway, monkeypatch):
    runaway(lambda held: time.sleep(0.005) or held.append(b"x" * 200_000))
    monkeypatch.setattr(engine_thread, "MEGABYTES", 20)
    kube.deploy("billing", "runaway").break_()
    slack.command("deploy/runaway billing")
    slack.wait_for_message("more than 20 MB of memory")


def test_configmaps_past_the_budget_are_not_checked(bot, slack, kube, monkeypatch):
    monkeypatch.setattr("bot.fetcher.MAX_CHARACTERS", 1_000_000)
    plant(kube, "shop", "web", "15,000 envFrom keys")
    slack.command("deploy/web shop")
    _, details = slack.wait_for_thread("localhost:5432")
    assert "reads at most 1 MB of ConfigMaps" in details.shown


@pytest.mark.parametrize(("deaths", "is_set_aside"), [(2, False), (3, True)])
def test_work_that_the_process_keeps_dying_with_is_set_aside(
    start, database_url, slack, app, clock, deaths, is_set_aside
):
    bot, before = start(database_url, timing={"recheck": 600}), set_aside("crashes")
    bot.alert(app)
    parent, _ = slack.wait_for_thread()
    bot.settle(checks=0)

    def die_with_it(db):
        """What a killed process leaves is a lease that nobody settles."""
        for death in range(deaths):
            then = bot.timing.after(600 + 10 * death)
            assert leases.acquire(db, leases.Queue(schema.incidents), replace(bot.timing, now=lambda at=then: at), ())

    bot.call(bot.service.store.write(die_with_it))
    app.heal()
    clock.advance(700)
    if is_set_aside:
        eventually(lambda: set_aside("crashes") == before + 1)
        (told,) = [event for event in start.events if event["event"] == "work set aside"]
        assert (told["queue"], told["rows"]) == ("incidents", (bot.incidents[0].id,))
        assert "looks fixed" not in parent.shown
        clock.advance(3600)
    slack.wait_for(lambda: "looks fixed" in parent.shown)
    assert set_aside("crashes") == before + is_set_aside
