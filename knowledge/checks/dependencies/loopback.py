"""An init container that dials its own pod, where the application's containers have not started yet."""

from dataclasses import replace

import re2

from knowledge.checks.dependencies.wait import Wait
from knowledge.investigation.findings import Finding, Proof
from knowledge.investigation.fixes import advice
from knowledge.investigation.revisions import history_of
from knowledge.investigation.topics import telling, words_of
from knowledge.model import Cause
from knowledge.objects.environment import environment_of
from knowledge.objects.mounts import mounts_of
from knowledge.objects.pods import Container, InitContainer
from knowledge.objects.services import Service, services_in
from knowledge.prose import code, codes, continued
from knowledge.reads.selectors import has_labels
from knowledge.shell.progress import is_held_in_loop

_PROXY = re2.compile(r"(?i)proxy|pgbouncer|tunnel")


def dials_itself(wait: Wait) -> Finding | None:
    case, port = wait.case, wait.address.port
    if case.pod.spec.get("hostNetwork") or wait.does_not_resolve or not (wait.lead or wait.address.is_waited_for):
        return None
    sidecars = [
        container
        for container in case.pod.init_containers
        if container.is_sidecar and container.name != case.container.name
    ]
    everyone: list[Container] = [*sidecars, *case.pod.containers]
    server = next((container for container in everyone if port and _listens(container, port)), None)
    proxy = next(
        (
            container
            for container in everyone
            if _PROXY.search(f"{container.name} {container.image}") and "istio" not in container.image
        ),
        None,
    )
    if not server and (mistaken := _sidecar_on_other_port(wait, sidecars)):
        return mistaken
    # The application may well use the same port as the server that was meant.
    if server and len(everyone) == 1 and wait.variable_with(wait.address.host) and others_on_port(wait):
        return _wrong_host(wait)
    if not server and (meant := _meant_within(wait, everyone)):
        return _served_within(wait, meant[0], seems=meant[1])
    if server or (proxy and not _services_on_port(wait)):
        return _served_within(wait, server or proxy or everyone[0], seems="" if server else "is a proxy")
    serves_itself = any(command.after == "&" for command in case.commands)
    if not (wait.variables or wait.is_named_by_log or (is_held_in_loop(case.ahead) and not serves_itself)):
        return None
    return _wrong_host(wait)


def _sidecar_on_other_port(wait: Wait, sidecars: list[InitContainer]) -> Finding | None:
    started = [
        container
        for container in sidecars
        if container.index < wait.case.container.index and "istio" not in container.image
    ]
    served = {(container.name, port) for container in started for port in (*container.ports, *container.listens_on)}
    if len(served) != 1 or not wait.address.port or others_on_port(wait):
        return None
    ((name, port),) = served
    fix = wait.with_port(port)
    fix = replace(fix, text=f"If {code(name)} is the server meant, {continued(fix.text)}.")
    rest = f", where nothing listens; sidecar {code(name)} serves port `{port}`"
    return wait.finding(Cause.CONFIG, Proof.READING, rest, [], [fix])


def _listens(container: Container, port: int) -> bool:
    words = " ".join(container.argv).replace(":", " ").replace("=", " ").split()
    is_proxy = bool(_PROXY.search(container.name + container.image))
    return port in (*container.ports, *container.listens_on) or (is_proxy and str(port) in words)


def _meant_within(wait: Wait, containers: list[Container]) -> tuple[Container, str] | None:
    """A container need not declare its port: a file of its own may set it, or the address is named after it."""
    case, port = wait.case, wait.address.port
    listens = re2.compile(rf"(?im)(?:listen|bind|addr)[^\n]{{0,40}}\b{port}\b")
    own = {mount.holder for mount in mounts_of(case.pod, case.container)}
    names = words_of(" ".join(variable.name for variable in wait.variables))
    for container in containers if len(containers) > 1 else ():
        maps = (mount.holder for mount in mounts_of(case.pod, container) if mount.kind == "configMap")
        for holder in (holder for holder in maps if port and holder not in own):
            files = (case.snapshot.one("ConfigMap", case.namespace, holder) or {}).get("data", {})
            if any(map(listens.search, files.values())):
                return container, f"has port `{port}` in its ConfigMap {code(holder)}"
        if (words := telling(words_of(container.name))) and words <= names and container is not containers[0]:
            return container, f"is named like {codes(variable.name for variable in wait.variables)}"
    return None


def _served_within(wait: Wait, server: Container, *, seems: str) -> Finding:
    """`seems` says why that container is taken for the server, where it does not declare the port."""
    case, name = wait.case, code(server.name)
    proof = Proof.READING if seems else Proof.STATE
    serves = case.fact(f"Container {name} of this pod " + (seems or f"serves port `{wait.address.port}`"))
    if not isinstance(server, InitContainer):
        text = (
            f"Make {name} a native sidecar: move it to `initContainers`, before {code(case.container.name)}, "
            "with `restartPolicy: Always` and a startup probe (Kubernetes 1.29 or later)."
        )
        if len(case.pod.containers) == 1:
            text = f"Do that work once {name} runs: in a `postStart` hook or a Job. Or dial the server that was meant."
        rest = f", which {name} serves, and that container starts only after init"
        return wait.finding(Cause.DEADLOCK, proof, rest, [serves], [advice("make-sidecar", text)])
    if server.index > case.container.index:
        fix = advice("reorder", f"Move {name} before {code(case.container.name)} in `initContainers`.")
        return wait.finding(
            Cause.DEADLOCK, proof, f", which sidecar {name} serves, and that starts later", [serves], [fix]
        )
    # With no startup probe it counts as started for a moment, and init goes on without it.
    if server.restarts and not server.is_running and not case.pod.has_ended:
        inner = case.investigate(case.behind(case.pod, server)).best
        rest = f", where sidecar {name} is down. {inner.summary.rstrip('.')}"
        return wait.finding(Cause.DEPENDENCY, Proof.STATE, rest, [serves, *inner.evidence], list(inner.fixes))
    fix = advice(
        "probe-sidecar", f"Read the log of {name}, and give it a startup probe, so that init waits until it listens."
    )
    return wait.finding(Cause.DEPENDENCY, Proof.READING, f", where sidecar {name} does not answer", [serves], [fix])


def _services_on_port(wait: Wait) -> list[Service]:
    found = [
        service
        for service in services_in(wait.case.snapshot, wait.case.namespace)
        if wait.address.port in service.ports
    ]
    return [item for item in found if not item.is_headless] or found


def others_on_port(wait: Wait) -> list[Service]:
    labels = wait.case.pod.labels
    return [
        service
        for service in _services_on_port(wait)
        if not (service.selector and has_labels(labels, service.selector))
    ]


def _wrong_host(wait: Wait) -> Finding:
    case, host = wait.case, wait.address.host
    on_port = f" on port `{wait.address.port}`" if wait.address.port else ""
    evidence = [case.fact(f"No container in this pod declares that it listens{on_port} during init")]
    services, variable = others_on_port(wait), wait.variable_with(host)
    earlier = _earlier_value(wait, variable.name) if variable else None
    meant = next((service for service in services if earlier and service.name in earlier), None)
    meant = meant or (services[0] if len(services) == 1 else None)
    if meant:
        evidence += [meant.fact(f"{meant.described} serves port `{wait.address.port}`"), *meant.readiness()]
    if variable and earlier:
        fix = case.fixes.set_variable(variable, earlier)
    elif meant and host in case.declared_text:
        fix = wait.corrected(host, meant.name)
    else:
        which = f"such as {code(meant.name)}" if meant else "by its Service's name"
        fix = advice(
            "set-address", f"Give it the server's host, {which}. Most clients fall back on `localhost` without one."
        )
    # Offline, with no setting in sight, all that is known is that the connection failed.
    cause = Cause.CONFIG if variable or meant else Cause.DEPENDENCY
    # Another container may serve that port without declaring it, and then the host is right.
    proof = Proof.STATE if variable and (meant or earlier or len(case.pod.containers) == 1) else Proof.READING
    finding = wait.finding(cause, proof, "", evidence, [fix])
    hint = f" {meant.described} serves that port." if meant and not earlier else ""
    summary = f"{case.subject} dials {code(wait.address)}, its own pod, where nothing listens.{hint}"
    return replace(finding, summary=summary, depends_on=finding.depends_on if variable else None)


def _earlier_value(wait: Wait, name: str) -> str | None:
    case = wait.case
    history = history_of(case)
    if (
        not history
        or not history.earlier
        or not (container := history.earlier.template.init_container(case.container.name))
    ):
        return None
    was = environment_of(case.snapshot, history.earlier.template, case.namespace, container).variables.get(name)
    return was.written if was and was.written != case.environment.variables[name].written else None
