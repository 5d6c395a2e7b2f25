"""Finds what a diagnosis is about to read, at a small part of the cost of running it.

A run of the engine finds only the next reads, so a cause that lies four reads away would take five runs. A trail goes
from some reads to those that they lead to, and no trail waits for another. No answer rests on them: the engine runs
afterwards, asks for all that it uses, and runs again if they have missed any.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from knowledge.checks import investigate, lead_among, weighed_symptoms
from knowledge.checks.dependencies import services_dialled
from knowledge.checks.dependencies.wait import Wait, waits_of
from knowledge.engine import subject_of
from knowledge.investigation.case import Case
from knowledge.investigation.revisions import changes, history_of, revisions_of
from knowledge.logs.catalog import Catalog
from knowledge.model import NoPod, Want
from knowledge.objects.workloads import peers_of
from knowledge.reads.kinds import LOG
from knowledge.reads.snapshot import Snapshot
from knowledge.shell.addresses import names_a_client

# Most of a diagnosis's limit of reads is left to the engine, which knows better what matters.
_MOST_READS_A_STEP = 12


@dataclass(frozen=True)
class Trail:
    wants: list[Want]
    then: Callable[[Snapshot], list["Trail"]] | None = None
    """The next step, for when those have been read."""


_Step = Callable[[Case], list[Trail]]


def trails_from(snapshot: Snapshot, catalog: Catalog) -> list[Trail]:
    """There are none unless the target has a pod that is stuck in init."""
    if isinstance(subject_of(snapshot), NoPod):
        return []
    # Each is a step of its own, so its reads leave while the next is worked out. Those that lead to others go first.
    return [Trail([], partial(_take, step, catalog)) for step in (_settings, _owner, _log)]


def _take(step: _Step, catalog: Catalog, snapshot: Snapshot) -> list[Trail]:
    pod = subject_of(snapshot)
    if isinstance(pod, NoPod) or pod.is_bare or not pod.blocker:
        return []
    return step(Case(snapshot, catalog, pod, pod.blocker, investigate))


def _trail(case: Case, then: _Step | None = None) -> list[Trail]:
    """Goes on from what the case has asked for, but for the pod's ReplicaSet, which will come with the revisions."""
    wants = [want for want in case.snapshot.misses if not (want.kind == "ReplicaSet" and want.name)]
    return [Trail(wants[:_MOST_READS_A_STEP], partial(_take, then, case.catalog) if then else None)]


def _owner(case: Case) -> list[Trail]:
    return _replicas_and_revisions(case) if case.workload.raw else _trail(case, _replicas_and_revisions)


def _replicas_and_revisions(case: Case) -> list[Trail]:
    _ = peers_of(case.snapshot, case.workload), revisions_of(case.snapshot, case.workload), case.fixes.manager
    trails = _trail(case, None if case.is_young else _what_changed)
    if case.container.restarts and case.workload.has_old_pods_serving:
        # Going back is about to be weighed, and an earlier run may have migrated.
        trails.append(Trail([Want(LOG, case.namespace, case.pod.name, container=case.container.name, previous=True)]))
    return trails


def _what_changed(case: Case) -> list[Trail]:
    if (history := history_of(case)) and history.earlier:
        changes(case, history.earlier, history.failing)
    return _trail(case)


def _log(case: Case) -> list[Trail]:
    _ = case.log, case.events
    return _trail(case)


def _settings(case: Case) -> list[Trail]:
    _ = case.environment
    if names_a_client(" ".join(case.container.argv)):
        # It may take those settings to tell which Service it dials, and the list holds them all.
        case.snapshot.get(Want("Service", case.namespace))
    return _trail(case, _script)


def _script(case: Case) -> list[Trail]:
    """The log comes from the node, and takes longest. Until then, the servers in the script are the best guess."""
    trails = _services(waits := waits_of(case, None), case)
    apart = replace(case, snapshot=case.snapshot.extended({}))  # What follows waits for the log alone.
    _ = apart.log
    return [*trails, *_trail(apart, _log if waits else _symptoms)]


def _symptoms(case: Case) -> list[Trail]:
    return _services(waits_of(case, lead_among(weighed_symptoms(case))), case)


def _services(waits: list[Wait], case: Case) -> list[Trail]:
    services = [services_dialled(wait) for wait in waits]
    return _servers(waits, case) if all(services) else _trail(case, partial(_servers, waits))


def _servers(waits: list[Wait], case: Case) -> list[Trail]:
    for wait in waits:
        for service in services_dialled(replace(wait, case=case)):
            _ = service.ready, None if wait.address.is_loopback else service.pods
    return _trail(case)
