"""Follows a wait for a state rather than a port: a Job, a rollout, labelled pods, an object, an API or a file."""

import re
from dataclasses import replace

from knowledge.checks.dependencies.awaited import AwaitedApi, AwaitedFile, AwaitedObject, awaited_count, awaited_states
from knowledge.checks.dependencies.backends import behind_service
from knowledge.checks.dependencies.chain import behind
from knowledge.checks.dependencies.files import awaited_file
from knowledge.checks.dependencies.hooks import missing_hook
from knowledge.checks.dependencies.members import too_few
from knowledge.checks.dependencies.unfinished import is_through, unfinished
from knowledge.checks.dependencies.wait import Wait
from knowledge.checks.dependencies.waiting import Waiting, most_telling
from knowledge.checks.missing_config import mount_token
from knowledge.investigation.case import Case
from knowledge.investigation.findings import Finding, Proof
from knowledge.investigation.fixes import advice, step
from knowledge.investigation.near_names import nearest
from knowledge.logs.catalog import Tag
from knowledge.logs.symptom import Symptom
from knowledge.model import Cause, Evidence, Specificity, Stage, Target, Want
from knowledge.objects.events import events_of
from knowledge.objects.mounts import mounts_of
from knowledge.objects.pods import PodView
from knowledge.objects.services import Service
from knowledge.objects.workloads import LONG_LIVED_KINDS, Workload, owner_of, workloads_in, worst_pod
from knowledge.prose import code
from knowledge.reads.kinds import KINDS
from knowledge.reads.selectors import label_query, selects
from knowledge.shell.addresses import Address

_MOST_STATES = 6
_GAVE_UP = re.compile(r"(?i)time[d ]*out|deadline|not found|not ready|g[ai]v\w+ up|wait")
_ASKS_FOR_ADDRESS = re.compile(r"(?i)ingress|loadbalancer|external[-_ ]?ip")


def follow_states(case: Case, lead: Symptom | None) -> Finding | None:
    if not case.may_have_waited:
        return None
    states = [state for state in awaited_states(case) if _may_be_at(case, lead, state)][:_MOST_STATES]
    # Of several waits it may be at any, so only a lone one is certain.
    wait = Waiting(case=case, lead=lead, is_certain=len(states) == 1)
    return most_telling(filter(None, (_follow(wait, state) for state in states)))


def _may_be_at(case: Case, lead: Symptom | None, state: AwaitedObject | AwaitedFile | AwaitedApi) -> bool:
    """An error of another kind shows that the container is past this wait, or failed before it."""
    if isinstance(state, AwaitedApi):
        return True
    last = lead.text if lead else case.log.raw[case.log.errors[-1]] if case.log.errors else ""
    name = state.path if isinstance(state, AwaitedFile) else state.name
    if lead and not lead.is_hint and Tag.AWAITS_MIGRATIONS not in lead.match.tags:
        is_about_it = bool(name) and name in last and lead.cause in (Cause.CONFIG, Cause.DEPENDENCY, Cause.DOWNLOAD)
        return is_about_it or (lead.cause is Cause.DEPENDENCY and not lead.captured("host"))
    return case.is_running or not last or bool(lead or _GAVE_UP.search(last))


def _follow(wait: Waiting, state: AwaitedObject | AwaitedFile | AwaitedApi) -> Finding | None:
    if isinstance(state, AwaitedFile):
        return awaited_file(replace(wait, what=code(state.path), is_certain=False), state.path)
    if isinstance(state, AwaitedApi):
        return _aggregated_api(wait, f"{state.version}.{state.group}")
    if state.kind == "APIService":
        return _aggregated_api(wait, state.name)
    where = f" in {code(state.namespace)}" if state.namespace != wait.case.namespace else ""
    which = f" {code(state.name)}" if state.name else f"s labelled {code(state.selector)}"
    wait = replace(wait, what=f"{state.kind}{which}{where}", is_certain=wait.is_certain and state.is_certain)
    if state.kind not in KINDS or state.kind == "Namespace":
        return _unreadable(wait) if state.is_certain else None
    snapshot = wait.case.snapshot
    found = snapshot.many(Want(state.kind, state.namespace, state.name, state.selector))
    if found:
        return _present(wait, state, [Workload(_target(wait, state, raw["metadata"]["name"]), raw) for raw in found])
    is_absent = found is not None or snapshot.lacks(state.kind, state.namespace, state.name)
    return _absent(wait, state) if is_absent and state.is_certain else None


def _target(wait: Waiting, state: AwaitedObject, name: str) -> Target:
    return Target(wait.case.workload.target.cluster, state.namespace, state.kind, name)


def _present(wait: Waiting, state: AwaitedObject, found: list[Workload]) -> Finding | None:
    if state.kind == "Service":
        return _service(wait, state, Service(wait.case.snapshot, found[0].raw))
    if state.kind == "Pod":
        return _pods(wait, state, [PodView(item.raw) for item in found])
    if state.kind == "ConfigMap":
        return None
    others = [workload for workload in found if workload.target != wait.case.workload.target or state.is_certain]
    if pending := [workload for workload in others if not is_through(wait.case, workload)]:
        named = replace(wait, what=f"{state.kind} {code(pending[0].target.name)}") if state.selector else wait
        return unfinished(named, pending[0])
    return _is_met(wait, state, "has finished" if state.kind == "Job" else "is Ready") if others else None


def _pods(wait: Waiting, state: AwaitedObject, pods: list[PodView]) -> Finding | None:
    case = wait.case
    pods = [pod for pod in pods if not pod.is_deleting and pod.name != case.pod.name]
    shared = f"pods/{state.namespace}/{state.name or state.selector}"
    if pods and (needed := awaited_count(case)):
        return too_few(replace(wait, what=f"{needed} {wait.what}"), pods, needed, shared)
    if pod := worst_pod([pod for pod in pods if not pod.is_ready and pod.phase != "Succeeded"]):
        owner = owner_of(case.snapshot, pod)
        return None if owner.is_batch and is_through(case, owner) else behind(wait, pod, [], shared)
    return _is_met(wait, state, "is Ready" if state.name else "are Ready") if pods else None


def _is_met(wait: Waiting, state: AwaitedObject, how: str) -> Finding | None:
    """What it polls for is so already, so the poll does not see it: most often, the API server refuses it."""
    case = wait.case
    if not (wait.is_certain and case.is_running) or case.is_young or len(case.ahead) != len(case.commands):
        return None
    if case.pod.spec.get("automountServiceAccountToken") is False and not _has_own_login(case):
        rest = f", which {how}. It cannot ask: the pod has `automountServiceAccountToken: false`, so it has no token"
        return wait.finding(Cause.CONFIG, Proof.READING, rest, [], [mount_token(case)])
    account = f"system:serviceaccount:{case.namespace}:{case.pod.service_account}"
    verb = "get" if state.name else "list"
    ask = case.fixes.kubectl("auth", "can-i", verb, KINDS[state.kind].plural, f"--as={account}")
    text = f"See whether ServiceAccount {code(case.pod.service_account)} may read it: a loop can hide that refusal."
    fix = step("may-read", Stage.INSPECT, text, ask) if state.namespace == case.namespace else advice("may-read", text)
    rest = f", which {how}, so its check is at fault"
    if case.pod.service_account == "default":
        rest += ". It runs as ServiceAccount `default`, which may read nothing unless a Role was bound to it"
    grant = advice("grant", f"If it may not, bind a Role that lets it `get` and `list` {KINDS[state.kind].plural}.")
    finding = wait.finding(Cause.CONFIG, Proof.READING, rest, [], [fix, replace(grant, stage=fix.stage)])
    return replace(finding, specificity=Specificity.HINT)


def _has_own_login(case: Case) -> bool:
    mounts = mounts_of(case.pod, case.container)
    return "KUBECONFIG" in case.environment.variables or any(mount.kind in ("projected", "secret") for mount in mounts)


def _unreadable(wait: Waiting) -> Finding | None:
    if not wait.case.is_running:
        return None
    fix = advice("create-secret", f"See whether {wait.what} exists, and what was meant to create it.")
    finding = wait.finding(Cause.DEPENDENCY, Proof.READING, "", [], [fix])
    return replace(finding, specificity=Specificity.HINT, not_checked=(f"{wait.what}: initdiag reads no Secrets",))


def _absent(wait: Waiting, state: AwaitedObject) -> Finding:
    case = wait.case
    if state.selector:
        return _nothing_labelled(wait, state)
    names = {
        raw["metadata"].get("name", ""): raw for raw in case.snapshot.many(Want(state.kind, state.namespace)) or ()
    }
    # A chart often puts the release's name before an object's, or its revision after it.
    alike = [
        name for name in names if state.name in name or name.rstrip("0123456789") == state.name.rstrip("0123456789")
    ]
    meant = nearest(state.name, names) or (alike[0] if len(alike) == 1 else None)
    if state.kind == "Job" and state.namespace == case.namespace:
        # Each upgrade can leave a hook behind, and then no one name is the nearest.
        similar = names.get(meant or max(alike, default=""))
        if hook := missing_hook(wait, state.name, similar):
            return hook
    text = (
        f"Have it wait for {code(meant)}, if that is the one." if meant else f"Create {wait.what}, or correct its name."
    )
    if state.kind == "Job" and not meant:
        text = f"Run {wait.what} again, or correct its name. `ttlSecondsAfterFinished` removes a finished Job."
        if case.fixes.manager:
            text += " So can a hook's delete policy, and `helm --wait` holds post-install hooks until pods are Ready."
    rest = ", which does not exist" + (f"; {code(meant)} does" if meant else "")
    proof = Proof.READING if case.is_young else Proof.ABSENT
    return wait.finding(Cause.DEPENDENCY, proof, rest, [], [advice("create-awaited", text)])


def _nothing_labelled(wait: Waiting, state: AwaitedObject) -> Finding:
    case, want = wait.case, Want("Pod", labels=state.selector)
    workloads = workloads_in(case.snapshot, state.namespace, (*LONG_LIVED_KINDS, "Job")) if state.kind == "Pod" else []
    templates = [(workload, workload.template) for workload in workloads if workload.template]
    for workload, template in templates:
        if selects(want, {**template.raw, "kind": "Pod"}) and (stopped := unfinished(wait, workload, is_named=False)):
            return stopped
    values = [term.rpartition("=")[2] for term in state.selector.split(",")]
    alike = [
        Evidence(
            f"The pods of {code(workload.target.ref)} have {code(label_query(template.labels))}", workload.target.ref
        )
        for workload, template in templates
        if workload.target != case.workload.target and any(value in label_query(template.labels) for value in values)
    ]
    fix = advice("create-awaited", "Deploy what is to have those labels, or correct the selector.")
    proof = Proof.READING if case.is_young else Proof.ABSENT
    return wait.finding(Cause.DEPENDENCY, proof, ", and there are none", alike[:2], [fix])


def _service(wait: Waiting, state: AwaitedObject, service: Service) -> Finding | None:
    case, kind = wait.case, service.spec.get("type", "ClusterIP")
    is_own = any(pod.name == case.pod.name for pod in service.pods or ())
    wants_address = bool(_ASKS_FOR_ADDRESS.search(case.script_text + "".join(case.log.raw[-3:])))
    if kind == "LoadBalancer" and (wants_address or is_own):
        return (
            None if service.raw.get("status", {}).get("loadBalancer", {}).get("ingress") else _no_address(wait, service)
        )
    if wants_address and state.is_certain and kind == "ClusterIP":
        fix = advice(
            "service-type", f"Make {service.described} a `LoadBalancer`, or give the pod its address another way."
        )
        rest = " to get an external address, and it is of type `ClusterIP`"
        return wait.finding(Cause.CONFIG, Proof.READING, rest, [], [fix])
    return None if is_own else behind_service(_as_dialled(wait, service), service)


def _no_address(wait: Waiting, service: Service) -> Finding:
    events = events_of(service.snapshot, service.namespace, service.raw["metadata"])
    said = [
        Evidence("Its controller reports", f"event/{event.reason}", event.message[:1000])
        for event in events
        if event.is_warning
    ]
    text = (
        "Install or repair the cluster's load-balancer controller (the cloud's, or MetalLB), or use a `NodePort`."
        if not said
        else "Fix what the load balancer's controller reports."
    )
    rest = " to get an address, and no LoadBalancer address has been assigned to it"
    proof = Proof.READING if wait.case.is_young else Proof.STATE
    fixes = [advice("load-balancer", text)]
    return wait.finding(Cause.DEPENDENCY, proof, rest, said[:1], fixes, shared_reason=service.shared_reason)


def _as_dialled(wait: Waiting, service: Service) -> Wait:
    address = Address(f"{service.name}.{service.namespace}.svc")
    return Wait(case=wait.case, lead=wait.lead, what=wait.what, is_certain=wait.is_certain, address=address)


def _aggregated_api(wait: Waiting, name: str) -> Finding | None:
    snapshot = wait.case.snapshot
    api = Workload(Target("", "", "APIService", name), snapshot.one("APIService", "", name) or {})
    backend = api.spec.get("service")
    if not backend or api.condition("Available"):
        return None
    wait = replace(wait, what=f"the aggregated API {code(name)}")
    namespace, service = backend.get("namespace", ""), backend.get("name", "")
    raw = snapshot.one("Service", namespace, service)
    if raw and (found := behind_service(_as_dialled(wait, Service(snapshot, raw)), Service(snapshot, raw))):
        return found
    said = [
        Evidence("It reports", f"apiservice/{name}", entry.get("message", ""))
        for entry in api.status.get("conditions", [])
    ]
    gone = snapshot.lacks("Service", namespace, service)
    rest = f", whose Service {code(service)} in {code(namespace)} {'does not exist' if gone else 'does not answer'}"
    text = f"Bring back what serves {code(name)}, or remove that APIService if its server was uninstalled."
    return wait.finding(
        Cause.DEPENDENCY, Proof.STATE, rest, said[:1], [advice("repair-api", text)], shared_reason=f"apiservice/{name}"
    )
