"""Asks for what a diagnosis is about to read, at a small part of the cost of running it.

A run of the engine finds only the next reads, so a cause that lies four reads away would take five runs. A trail is a
few steps, each asking for what the reads of the one before have led to, and trails do not wait for each other. No
answer rests on them: the engine runs afterwards, asks for all that it uses, and runs again if a trail has missed any.
"""

from collections.abc import Callable
from functools import partial

from knowledge.checks import investigate, lead_among, live_symptoms
from knowledge.checks.dependencies import ask_for_servers
from knowledge.engine import subject_of
from knowledge.investigation.case import Case
from knowledge.investigation.revisions import changes, history_of, revisions_of
from knowledge.logs.catalog import Catalog
from knowledge.model import NoPod
from knowledge.objects.workloads import peers_of
from knowledge.reads.snapshot import Snapshot
from knowledge.report.rollback import risk_of_going_back

Step = Callable[[Snapshot], object]
Trail = list[Step]


def trails_from(snapshot: Snapshot, catalog: Catalog) -> list[Trail]:
    """There are none unless the target has a pod that is stuck in init."""
    if _case(snapshot, catalog) is None:
        return []
    trails = ((_owner, _replicas_and_revisions, _way_back), (_output, _servers, _servers))
    return [[partial(_take, step, catalog) for step in trail] for trail in trails]


def _take(step: Callable[[Case], object], catalog: Catalog, snapshot: Snapshot) -> object:
    return (case := _case(snapshot, catalog)) and step(case)


def _case(snapshot: Snapshot, catalog: Catalog) -> Case | None:
    pod = subject_of(snapshot)
    if isinstance(pod, NoPod) or pod.is_bare or not pod.blocker:
        return None
    return Case(snapshot, catalog, pod, pod.blocker, investigate)


def _owner(case: Case) -> object:
    return case.workload


def _replicas_and_revisions(case: Case) -> object:
    return (
        peers_of(case.snapshot, case.workload),
        case.fixes.manager,
        next(revisions_of(case.snapshot, case.workload), None),
    )


def _way_back(case: Case) -> object:
    """While an earlier revision still serves, the change since is likely to be blamed, and going back to be weighed."""
    if case.is_young or not (history := history_of(case)) or not history.earlier:
        return None
    return (
        changes(case, history.earlier, history.failing)
        and history.earlier_is_proven
        and risk_of_going_back(case, history)
    )


def _output(case: Case) -> object:
    return case.log, case.events, case.environment


def _servers(case: Case) -> None:
    """Taken twice: an address leads to a Service, and that to what is behind it."""
    ask_for_servers(case, lead_among(live_symptoms(case)))
