"""Typed views of a pod, so that checks never index its raw JSON."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cached_property

import re2

from knowledge.model import Json
from knowledge.objects.units import timestamp

_LISTEN_OPTION = re2.compile(
    r"(?:(?:httpd|\bnc) (?:-\w+ )*-\w*[pl]|http\.server|--(?:port|listen[\w-]*|bind|http-port))[ =]"
    r"(?:([\w.]*):)?(\d{2,5})\b"
)
# On Linux: SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGSEGV and SIGSYS, which a program brings on itself.
_FAULT_SIGNALS = (4, 6, 7, 8, 11, 31)
NOT_SHOWN = "(not shown)"
"""Stands for a name that a paste lacks. No command is given that would hold it."""


class Pasted(StrEnum):
    """How much is known of a pod that was rebuilt from a paste. A field that it lacks may well be set."""

    DESCRIBED = "described"
    """What `kubectl describe` prints, with every container whole."""
    CUT = "cut"
    """Only a part of that, which has the state of the stuck container."""
    BARE = "bare"
    """Nothing but its log, or its events."""


@dataclass(frozen=True)
class Run:
    """One finished run of a container."""

    exit_code: int
    reason: str
    message: str
    signal: int
    started_at: datetime | None
    finished_at: datetime | None

    @classmethod
    def of(cls, state: Json) -> "Run | None":
        if (ended := state.get("terminated")) is None:
            return None
        times = timestamp(ended.get("startedAt")), timestamp(ended.get("finishedAt"))
        said = ended.get("reason", ""), ended.get("message", "")
        return cls(ended.get("exitCode", 0), *said, ended.get("signal", 0), *times)

    @property
    def label(self) -> str:
        return self.reason or (f"Signal:{self.signal}" if self.signal else f"ExitCode:{self.exit_code}")

    @property
    def likely_signal(self) -> int:
        """A shell, and most runtimes, report one only as 128 plus its number."""
        return self.signal or max(0, self.exit_code - 128)

    @property
    def crashed(self) -> bool:
        return self.likely_signal in _FAULT_SIGNALS

    @property
    def never_started(self) -> bool:
        """The runtime could not start the command. Some runtimes say so only in the message."""
        return self.reason in ("StartError", "ContainerCannotRun") or "OCI runtime create failed" in self.message

    @property
    def seconds(self) -> float | None:
        return (self.finished_at - self.started_at).total_seconds() if self.started_at and self.finished_at else None


@dataclass(frozen=True)
class Container:
    spec: Json
    status: Json = field(default_factory=dict)
    index: int = 0
    """How many init containers come before it."""

    @property
    def is_sidecar(self) -> bool:
        return False

    @property
    def name(self) -> str:
        return str(self.spec.get("name", ""))

    @property
    def image(self) -> str:
        return str(self.spec.get("image", ""))

    @property
    def argv(self) -> list[str]:
        return [*self.spec.get("command", []), *self.spec.get("args", [])]

    @property
    def ports(self) -> list[int]:
        return [port["containerPort"] for port in self.spec.get("ports", []) if "containerPort" in port]

    @property
    def listens_on(self) -> dict[int, str]:
        """The ports that its command says it opens, each with the address that it binds, if any."""
        return {int(port): host for host, port in _LISTEN_OPTION.findall(" ".join(self.argv))}

    def port_number(self, port: int | str | None) -> int | None:
        if isinstance(port, int):
            return port
        return next(
            (entry.get("containerPort") for entry in self.spec.get("ports", []) if entry.get("name") == port), None
        )

    def probe_port(self, probe: str) -> int | None:
        handlers = (self.spec.get(probe, {}).get(kind) for kind in ("tcpSocket", "httpGet", "grpc"))
        return next((self.port_number(handler["port"]) for handler in handlers if handler and "port" in handler), None)

    def probes_undeclared_port(self, probe: str) -> bool:
        """It says which ports it opens, and that probe checks another."""
        port, ports = self.probe_port(probe), (*self.ports, *self.listens_on)
        return bool(port and ports) and port not in ports

    @property
    def security(self) -> Json:
        return dict(self.spec.get("securityContext", {}))

    def limit(self, resource: str) -> str | None:
        return self.spec.get("resources", {}).get("limits", {}).get(resource) or None

    @property
    def requests(self) -> dict[str, str]:
        resources = self.spec.get("resources", {})
        return {**resources.get("limits", {}), **resources.get("requests", {})}

    @property
    def restarts(self) -> int:
        return int(self.status.get("restartCount", 0))

    @property
    def is_ready(self) -> bool:
        return bool(self.status.get("ready"))

    @property
    def waiting_reason(self) -> str:
        return str(self._state.get("waiting", {}).get("reason", ""))

    @property
    def waiting_message(self) -> str:
        return str(self._state.get("waiting", {}).get("message", ""))

    @property
    def is_running(self) -> bool:
        return "running" in self._state

    @property
    def running_since(self) -> datetime | None:
        return timestamp(self._state.get("running", {}).get("startedAt"))

    @cached_property
    def ended(self) -> Run | None:
        return Run.of(self._state)

    @cached_property
    def last_run(self) -> Run | None:
        """The newest finished run."""
        return self.ended or Run.of(self.status.get("lastState", {}))

    @property
    def _state(self) -> Json:
        state: Json = self.status.get("state", {})
        return state


@dataclass(frozen=True)
class InitContainer(Container):
    @property
    def is_sidecar(self) -> bool:
        return self.spec.get("restartPolicy") == "Always"

    @property
    def has_passed(self) -> bool:
        return (self.ended is not None and self.ended.exit_code == 0) or (
            self.is_sidecar and bool(self.status.get("started"))
        )


@dataclass(frozen=True, eq=False)
class PodView:
    """A pod, or a pod template: the two share `metadata` and `spec`. A view equals only itself, so it can be a key."""

    raw: Json

    @cached_property
    def metadata(self) -> Json:
        return self.raw.get("metadata") or {}

    @cached_property
    def spec(self) -> Json:
        return self.raw.get("spec") or {}

    @cached_property
    def _status(self) -> Json:
        return self.raw.get("status") or {}

    @property
    def name(self) -> str:
        return str(self.metadata.get("name", ""))

    @property
    def namespace(self) -> str:
        return str(self.metadata.get("namespace", "default"))

    @property
    def is_pasted(self) -> bool:
        return "pasted" in self.raw

    @property
    def is_cut(self) -> bool:
        return self.raw.get("pasted") == Pasted.CUT

    @property
    def is_bare(self) -> bool:
        return self.raw.get("pasted") == Pasted.BARE

    @property
    def uid(self) -> str:
        return str(self.metadata.get("uid", ""))

    @property
    def labels(self) -> dict[str, str]:
        return self.metadata.get("labels") or {}

    @property
    def annotations(self) -> dict[str, str]:
        return self.metadata.get("annotations") or {}

    @property
    def revision(self) -> str | None:
        keys = ("rollouts-pod-template-hash", "pod-template-hash", "controller-revision-hash")
        return next(filter(None, map(self.labels.get, keys)), None)

    @property
    def created_at(self) -> datetime | None:
        return timestamp(self.metadata.get("creationTimestamp"))

    @property
    def is_deleting(self) -> bool:
        return "deletionTimestamp" in self.metadata

    @property
    def node(self) -> str:
        return str(self.spec.get("nodeName", ""))

    @property
    def address(self) -> str:
        return str(self._status.get("podIP", ""))

    @property
    def phase(self) -> str:
        return str(self._status.get("phase", ""))

    @property
    def reason(self) -> str:
        return str(self._status.get("reason", ""))

    @property
    def message(self) -> str:
        return str(self._status.get("message", ""))

    @property
    def has_ended(self) -> bool:
        return self.phase in ("Succeeded", "Failed")

    @property
    def service_account(self) -> str:
        return str(self.spec.get("serviceAccountName") or "default")

    @property
    def security(self) -> Json:
        return dict(self.spec.get("securityContext", {}))

    def volume(self, name: str) -> Json:
        return self._volumes.get(name, {})

    @cached_property
    def _volumes(self) -> dict[str, Json]:
        return {volume.get("name"): volume for volume in reversed(self.spec.get("volumes", []))}

    def condition(self, kind: str) -> Json:
        return next(
            (condition for condition in self._status.get("conditions") or [] if condition.get("type") == kind), {}
        )

    def holds(self, condition: str) -> bool:
        return self.condition(condition).get("status") == "True"

    @property
    def is_ready(self) -> bool:
        return self.holds("Ready")

    @property
    def ready_changed_at(self) -> datetime | None:
        return timestamp(self.condition("Ready").get("lastTransitionTime"))

    @cached_property
    def init_containers(self) -> list[InitContainer]:
        statuses = {entry.get("name"): entry for entry in self._status.get("initContainerStatuses") or []}
        specs = enumerate(self.spec.get("initContainers") or [])
        return [InitContainer(spec, statuses.get(spec.get("name"), {}), index) for index, spec in specs]

    @cached_property
    def containers(self) -> list[Container]:
        statuses = {entry.get("name"): entry for entry in self._status.get("containerStatuses") or []}
        specs, index = self.spec.get("containers") or [], len(self.init_containers)
        return [Container(spec, statuses.get(spec.get("name"), {}), index) for spec in specs]

    def init_container(self, name: str) -> InitContainer | None:
        return next((container for container in self.init_containers if container.name == name), None)

    @cached_property
    def blocker(self) -> InitContainer | None:
        """The init container that the pod is waiting on."""
        if self.phase == "Succeeded":
            return None
        reached = max(
            (container.index for container in self.init_containers if container.last_run or container.is_running),
            default=0,
        )
        # A sidecar that exits has not passed; one that was stopped after a later container failed has.
        pending = [
            container
            for container in self.init_containers
            if (
                not container.status.get("started") and container.index >= reached
                if container.is_sidecar
                else not container.has_passed
            )
        ]
        if self.holds("Initialized"):
            # After a node restart the condition stays true while init runs, and may fail, again.
            pending = [
                container
                for container in pending
                if not container.is_sidecar and (container.last_run or container.is_running)
            ]
        return pending[0] if pending else None

    @property
    def init_done(self) -> bool:
        return self.blocker is None

    @cached_property
    def status(self) -> str:
        """The STATUS column of `kubectl get pods`."""
        status = self.reason or self.phase or "Unknown"
        if self.condition("PodScheduled").get("reason") == "SchedulingGated":
            status = "SchedulingGated"
        first = next(
            (container for container in self.init_containers if container.status and not container.has_passed), None
        )
        if first:
            status = f"Init:{self._init_status(first)}"
        if not first or self.holds("Initialized"):
            status = self._app_status(status)
        if self.is_deleting and self.reason == "NodeLost":
            return "Unknown"
        return "Terminating" if self.is_deleting and not self.has_ended else status

    def _init_status(self, container: InitContainer) -> str:
        if container.ended:
            return container.ended.label
        if container.waiting_reason not in ("", "PodInitializing"):
            return container.waiting_reason
        return f"{container.index}/{len(self.init_containers)}"

    def _app_status(self, status: str) -> str:
        # The kubelet sorts these statuses by name, and kubectl lets the first one decide.
        containers = sorted(self.containers, key=lambda container: container.name)
        labels = (
            container.waiting_reason or (container.ended.label if container.ended else "") for container in containers
        )
        status = next(filter(None, labels), status)
        if status != "Completed":
            return status
        running = any(container.is_ready and container.is_running for container in containers)
        if running and self.is_ready:
            return "Running"
        failed = next(
            (container.ended.label for container in containers if container.ended and container.ended.exit_code), None
        )
        return failed or ("NotReady" if running else status)
