"""From a pod to the workload that owns it, and back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from knowledge.model import Json, Target, Want
from knowledge.objects.pods import PodView
from knowledge.prose import code
from knowledge.reads.kinds import WORKLOAD_KINDS
from knowledge.reads.selectors import selector_query
from knowledge.reads.snapshot import Snapshot

LONG_LIVED_KINDS = ("Deployment", "StatefulSet", "DaemonSet")
ROLLOUT_HASH = "rollouts-pod-template-hash"
_READABLE_KINDS = ("Pod", *WORKLOAD_KINDS, "Rollout")
_RECENT_JOBS = 3


@dataclass(frozen=True)
class Workload:
    """`raw` is empty where the object was not read, or is of a kind that we do not read (an operator's own)."""

    target: Target
    raw: Json

    @property
    def kind(self) -> str:
        return self.target.kind

    @property
    def metadata(self) -> Json:
        return dict(self.raw.get("metadata", {}))

    @property
    def spec(self) -> Json:
        return dict(self.raw.get("spec", {}))

    @property
    def status(self) -> Json:
        return dict(self.raw.get("status", {}))

    @property
    def is_batch(self) -> bool:
        return self.kind in ("Job", "CronJob")

    @property
    def has_unknown_owner(self) -> bool:
        """It is one replica, or one revision, of something that we do not read."""
        return self.kind in ("Pod", "ReplicaSet") and bool(controller_of(self.raw))

    @property
    def is_paused(self) -> bool:
        """A paused Deployment ignores a rollback. A paused Rollout can still be aborted."""
        return self.kind != "Rollout" and bool(self.spec.get("paused"))

    @property
    def pod_query(self) -> str:
        """Selects its pods and revisions, and perhaps others'. A Rollout's can be found without reading it."""
        return selector_query(self.spec.get("selector", {})) or (ROLLOUT_HASH if self.kind == "Rollout" else "")

    def condition(self, kind: str) -> Json:
        """The condition of this type, if it is true."""
        held = (entry for entry in self.status.get("conditions", []) if entry.get("status") == "True")
        return next((entry for entry in held if entry.get("type") == kind), {})

    @property
    def desired(self) -> int | None:
        if self.kind == "Pod":
            return 1
        if not self.raw or self.is_batch:
            return None
        wanted = self.status.get("desiredNumberScheduled") if self.kind == "DaemonSet" else self.spec.get("replicas", 1)
        return None if wanted is None else int(wanted)

    @property
    def looks_ready(self) -> bool:
        """By its own status, which takes no read of its pods."""
        if self.is_batch:
            return bool(self.condition("Complete") or self.status.get("succeeded"))
        return bool((self.status.get("readyReplicas") or self.status.get("numberReady") or 0) >= (self.desired or 1))

    @property
    def has_old_pods_serving(self) -> bool:
        """By its own status, a rollout is under way and some pod is Ready."""
        status = self.status
        return bool(status.get("readyReplicas") and status.get("updatedReplicas", 0) < status.get("replicas", 0))

    @property
    def template(self) -> PodView | None:
        holder = self.spec.get("jobTemplate", {}).get("spec", {}) if self.kind == "CronJob" else self.spec
        return PodView(holder["template"]) if "template" in holder else None


def controller_of(item: Json) -> Json:
    owners = item.get("metadata", {}).get("ownerReferences") or []
    return next((owner for owner in owners if owner.get("controller") and owner.get("name") and owner.get("kind")), {})


def workload_at(snapshot: Snapshot, target: Target) -> Workload:
    readable = target.kind in _READABLE_KINDS
    return Workload(target, (snapshot.one(target.kind, target.namespace, target.name) if readable else None) or {})


def workloads_in(snapshot: Snapshot, namespace: str, kinds: Sequence[str] = LONG_LIVED_KINDS) -> list[Workload]:
    """Those of a namespace that could be listed."""
    return [
        Workload(Target(snapshot.target.cluster, namespace, kind, raw["metadata"].get("name", "")), raw)
        for kind in kinds
        for raw in snapshot.many(Want(kind, namespace)) or ()
    ]


def owner_of(snapshot: Snapshot, pod: PodView) -> Workload:
    return snapshot.memo((owner_of, pod), lambda: _owner_of(snapshot, pod))


def _owner_of(snapshot: Snapshot, pod: PodView) -> Workload:
    itself = Target(snapshot.target.cluster, pod.namespace, "Pod", pod.name)
    owner = controller_of(pod.raw)
    # Other API groups reuse these kinds' names, so the group decides too.
    if owner.get("kind") not in WORKLOAD_KINDS or not owner.get("apiVersion", "apps/").startswith(("apps/", "batch/")):
        return Workload(itself, pod.raw)
    direct = workload_at(snapshot, replace(itself, kind=owner["kind"], name=owner["name"]))
    above = controller_of(direct.raw)
    for kind, label in (("Deployment", "pod-template-hash"), ("Rollout", ROLLOUT_HASH)):
        suffix = "-" + pod.labels.get(label, "?")
        if not direct.raw and direct.kind == "ReplicaSet" and direct.target.name.endswith(suffix):
            # A ReplicaSet that was not read still gives its owner away by its name.
            above = {"kind": kind, "name": direct.target.name.removesuffix(suffix)}
    is_rollout = above.get("kind") == "Rollout" and ROLLOUT_HASH in pod.labels
    if is_rollout or (direct.kind, above.get("kind")) in (("ReplicaSet", "Deployment"), ("Job", "CronJob")):
        return workload_at(snapshot, replace(itself, kind=above["kind"], name=above["name"]))
    return direct


def peers_of(snapshot: Snapshot, workload: Workload) -> list[PodView] | None:
    """Its pods, and where an owner that we do not know made it, that owner's other pods too."""
    owner, namespace = controller_of(workload.raw), workload.target.namespace
    if not workload.has_unknown_owner:
        return pods_of(snapshot, workload.target)
    # A node's static pods, and the steps of a workflow, are not replicas of each other.
    if owner["kind"] == "Node" or workload.spec.get("restartPolicy", "Always") != "Always":
        return None
    pods, parents = snapshot.many(Want("Pod", namespace)), {(owner["kind"], owner["name"])}
    if workload.kind == "ReplicaSet":
        if (sets := snapshot.many(Want("ReplicaSet", namespace))) is None:
            return None
        parents = {("ReplicaSet", raw["metadata"].get("name")) for raw in sets if _parent(raw) in parents}
    return None if pods is None else [PodView(pod) for pod in pods if _parent(pod) in parents]


def _parent(item: Json) -> tuple[str, str]:
    owner = controller_of(item)
    return owner.get("kind", ""), owner.get("name", "")


def jobs_of(snapshot: Snapshot, cron_job: Target) -> list[Json] | None:
    """Returns the Jobs of a CronJob, newest first, or None where they were not read."""
    if (jobs := snapshot.many(Want("Job", cron_job.namespace))) is None:
        return None
    owned = [job for job in jobs if controller_of(job).get("name") == cron_job.name]
    return sorted(owned, key=lambda job: job["metadata"].get("creationTimestamp", ""), reverse=True)


def pods_of(snapshot: Snapshot, target: Target) -> list[PodView] | None:
    """Returns None where the pods were not read, and [] where the workload is gone. A CronJob has its newest Jobs'."""
    pods = snapshot.memo((pods_of, target), lambda: _pods_of(snapshot, target))
    return pods and pods.copy()


def _pods_of(snapshot: Snapshot, target: Target) -> list[PodView] | None:
    if target.kind not in _READABLE_KINDS:
        return None
    workload = workload_at(snapshot, target)
    if snapshot.lacks(target.kind, target.namespace, target.name):
        return []
    if target.kind == "Rollout" and not workload.raw:
        # Finding none proves nothing about a Rollout that was not read.
        return _selected(snapshot, workload) or None
    if not workload.raw:
        return None
    if target.kind == "Pod":
        return [PodView(workload.raw)]
    if target.kind != "CronJob":
        return _selected(snapshot, workload)
    if (jobs := jobs_of(snapshot, target)) is None:
        return None
    runs = (Workload(replace(target, kind="Job", name=job["metadata"].get("name", "")), job) for job in jobs)
    groups = [_selected(snapshot, run) for run in islice(runs, _RECENT_JOBS)]
    return None if None in groups else [pod for group in groups for pod in group or ()]


def _selected(snapshot: Snapshot, workload: Workload) -> list[PodView] | None:
    query = workload.pod_query
    found = snapshot.many(Want("Pod", workload.target.namespace, labels=query)) if query else None
    if found is None:
        return None
    return [pod for pod in map(PodView, found) if _is_owned(pod, workload.target)]


def _is_owned(pod: PodView, workload: Target) -> bool:
    """Selectors can overlap: a chart's migration Job often carries its Deployment's labels."""
    kind, name = _parent(pod.raw)
    if workload.kind in ("Deployment", "Rollout"):
        # A Rollout that takes over from a Deployment has the same name and selector.
        is_ours = (ROLLOUT_HASH in pod.labels) == (workload.kind == "Rollout")
        return is_ours and kind == "ReplicaSet" and name.rpartition("-")[0] == workload.name
    return (kind, name) == (workload.kind, workload.name)


def worst_pod(pods: list[PodView], *, batch: bool = False) -> PodView | None:
    """The pod to diagnose for a workload. A Job's failed pods linger, so there only the newest speaks."""

    def badness(pod: PodView) -> tuple[object, ...]:
        age = pod.metadata.get("creationTimestamp", "")
        blocker = pod.blocker
        failing = blocker is not None and (blocker.last_run is not None or blocker.waiting_reason != "PodInitializing")
        if batch:
            return not pod.is_deleting, blocker is not None and not pod.has_ended and failing, age, pod.name
        return not pod.is_deleting, not pod.has_ended, blocker is not None, failing, not pod.is_ready, age, pod.name

    return max(pods, key=badness, default=None)


def why_no_pods(workload: Workload) -> str:
    if workload.desired == 0:
        return "is scaled to zero"
    conditions = workload.status.get("conditions", [])
    failures = (
        condition
        for condition in conditions
        if condition.get("type") in ("ReplicaFailure", "Failed") and condition.get("status") == "True"
    )
    failure = next(failures, None)
    return "has no pods" + (f": {code(failure.get('message', ''), 400)}" if failure else "")
