"""What changed, of all that an init container depends on, between two revisions of a workload."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from knowledge.investigation.case import Case
from knowledge.investigation.fixes import ROLLING_KINDS
from knowledge.model import Want
from knowledge.objects.inputs import Change, differences, setup_of
from knowledge.objects.mounts import mounts_of
from knowledge.objects.pods import PodView
from knowledge.objects.units import timestamp
from knowledge.objects.workloads import Workload, controller_of
from knowledge.reads.snapshot import Snapshot

_MOST_COMPARED = 5
_RESTARTED = "kubectl.kubernetes.io/restartedAt"
_NUMBERS = {"Deployment": "deployment.kubernetes.io/revision", "Rollout": "rollout.argoproj.io/revision"}
_FAILURE_EVENTS = ("BackOff", "Failed", "FailedMount", "FailedCreate")


@dataclass(frozen=True)
class Revision:
    number: int
    name: str
    template: PodView
    created_at: datetime | None

    def made(self, pod: PodView) -> bool:
        return pod.revision is not None and (self.name == pod.revision or self.name.endswith(f"-{pod.revision}"))


@dataclass(frozen=True)
class History:
    failing: Revision
    newest: Revision
    older: tuple[Revision, ...]
    """The revisions before the failing one, newest first."""
    earlier: Revision | None
    """The last good revision, or else the newest one that differs from the failing one and was not seen to fail."""
    earlier_is_proven: bool
    previous_has_failed: bool = False
    """There is no earlier one, and the one just before was seen to fail."""


def history_of(case: Case) -> History | None:
    revisions = sorted(revisions_of(case.snapshot, case.workload), key=lambda revision: revision.number, reverse=True)
    if not (failing := next((revision for revision in revisions if revision.made(case.pod)), None)):
        return None
    older = tuple(revision for revision in revisions if revision.number < failing.number)
    sound = [revision for revision in older if not _has_stuck_pod(case, revision)]
    ready = [pod for pod in case.fixes.siblings if pod.is_ready]
    status = case.workload.status
    settled = status.get("currentRevision") or f"{case.workload.target.name}-{status.get('stableRS', '')}"
    if good := next((old for old in sound if any(map(old.made, ready)) or old.name == settled), None):
        return History(failing, revisions[0], older, good, True)
    # Only a manager can bring back what a checksum stands for.
    can_restore = bool(case.fixes.manager and case.fixes.manager.deploys)
    differing = (
        old
        for old in sound[:_MOST_COMPARED]
        if changes(case, old, failing) or (can_restore and changed_checksums(old, failing))
    )
    untried = next((old for old in differing if not _failed_before(case, old)), None)
    has_failed = can_restore and not untried and any(old not in sound or _failed_before(case, old) for old in older[:1])
    return History(failing, revisions[0], older, untried, False, has_failed)


def changed_checksums(before: Revision, after: Revision) -> list[str]:
    """A chart puts a digest of its ConfigMaps and Secrets on the template, so that a change there replaces the pods."""
    old, new = before.template.annotations, after.template.annotations
    return [key for key in new if key.startswith("checksum/") and old.get(key, new[key]) != new[key]]


def deploys_since(history: History, earlier: Revision) -> list[Revision]:
    """The later revisions, oldest first, without those that only restarted the pods."""
    known = (*reversed(history.older), history.failing, history.newest)
    line = list({revision.number: revision for revision in known if revision.number >= earlier.number}.values())
    return [after for before, after in pairwise(line) if not _is_restart(before, after)]


def _is_restart(before: Revision, after: Revision) -> bool:
    old, new = before.template, after.template
    is_restarted = old.annotations.get(_RESTARTED) != new.annotations.get(_RESTARTED)
    return is_restarted and old.spec == new.spec and not changed_checksums(before, after)


def _has_stuck_pod(case: Case, revision: Revision) -> bool:
    pods = (pod for pod in case.fixes.siblings if revision.made(pod) and not pod.has_ended)
    return any(pod.blocker and (pod.blocker.last_run or not case.about(pod, pod.blocker).is_young) for pod in pods)


def _failed_before(case: Case, revision: Revision) -> bool:
    """A revision's pods are gone once it is replaced, but their warnings stay for about an hour."""
    warnings = case.snapshot.many(Want("Event", case.namespace, fields="type=Warning")) or ()
    return any(
        event.get("involvedObject", {}).get("name", "").startswith(f"{revision.name}-")
        and event.get("reason") in _FAILURE_EVENTS
        for event in warnings
    )


def first_with(case: Case, history: History, earlier: Revision, change: Change) -> Revision:
    """The revision that brought a change, which may be older than the failing one."""
    later = (revision for revision in reversed(history.older) if revision.number > earlier.number)
    return next((revision for revision in later if change in changes(case, earlier, revision)), history.failing)


def revisions_of(snapshot: Snapshot, workload: Workload) -> tuple[Revision, ...]:
    key = (revisions_of, workload.target, workload.pod_query)
    return snapshot.memo(key, lambda: tuple(_revisions_of(snapshot, workload)))


def _revisions_of(snapshot: Snapshot, workload: Workload) -> Iterator[Revision]:
    if workload.kind not in (*ROLLING_KINDS, "Rollout") or not (query := workload.pod_query):
        return
    kind = "ReplicaSet" if workload.kind in _NUMBERS else "ControllerRevision"
    for item in snapshot.many(Want(kind, workload.target.namespace, labels=query)) or ():
        metadata, owner = item["metadata"], controller_of(item)
        number = str(item.get("revision") or metadata.get("annotations", {}).get(_NUMBERS.get(workload.kind)))
        template = item.get("data", item).get("spec", {}).get("template")
        if (
            template
            and number.isdecimal()
            and (owner.get("kind"), owner.get("name")) == (workload.kind, workload.target.name)
        ):
            created_at = timestamp(metadata.get("creationTimestamp"))
            yield Revision(int(number[:18]), metadata.get("name", ""), PodView(template), created_at)


def changes(case: Case, before: Revision, after: Revision) -> list[Change]:
    old, new = (
        setup_of(case.snapshot, revision.template, case.namespace, case.container.name) for revision in (before, after)
    )
    # A volume that cannot be mounted stops the first init container, whoever mounts it; later, only its own count.
    own = {f"volume:{mount.name}" for mount in mounts_of(case.pod, case.container)}
    old, new = (
        {
            part: value
            for part, value in setup.items()
            if case.never_ran or part in own or not part.startswith("volume:")
        }
        for setup in (old, new)
    )
    return differences(old, new)
