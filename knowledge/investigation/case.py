"""One blocked pod under investigation: everything that checks share, each read only when first asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property

import re2

from knowledge.investigation.fixes import Fixes
from knowledge.investigation.ranking import Ranking
from knowledge.investigation.script import Script
from knowledge.logs.catalog import Catalog
from knowledge.logs.excerpt import clip_line
from knowledge.logs.line_kinds import LineKind
from knowledge.logs.scan import Reading, read_log, shows_progress
from knowledge.model import Evidence, Found, Want
from knowledge.objects.environment import Environment, environment_of
from knowledge.objects.events import Event, pod_events
from knowledge.objects.mounts import MountedFile
from knowledge.objects.pods import Container, InitContainer, PodView, Run
from knowledge.objects.workloads import Workload, owner_of
from knowledge.prose import code, duration
from knowledge.reads.kinds import LOG
from knowledge.reads.snapshot import Snapshot
from knowledge.shell.addresses import Address, addresses_in_text
from knowledge.shell.command import Command
from knowledge.shell.migrations import is_migration
from knowledge.shell.progress import Progress, progress_of

STARTING_TIME = timedelta(seconds=120)
SETTING_UP_TIME = timedelta(minutes=30)
"""Up to this age, work that shows no fault is taken for a slow start."""
_ANNOUNCED_WITHIN = 100
_DIALLING = re2.compile(r"(?i)\b(?:connect\w*|wait\w*|reach\w*|trying|checking)\b")


@dataclass(frozen=True)
class Case:
    snapshot: Snapshot
    catalog: Catalog
    pod: PodView
    container: Container
    """The blocking init container, or in a pod that is waited for, whichever container is at fault."""
    investigate: Callable[["Case"], Ranking]
    waiters: tuple["Case", ...] = ()
    """The cases that led here, each waiting for the next; the first is the pod that was asked about."""
    followed: list[str] = field(default_factory=list, compare=False)
    """Every pod that this diagnosis has followed so far. All of its cases share the list, which bounds the trail."""

    def about(self, pod: PodView, container: Container) -> "Case":
        return replace(self, pod=pod, container=container)

    def behind(self, pod: PodView, container: Container) -> "Case":
        return replace(self, pod=pod, container=container, waiters=(*self.waiters, self))

    @property
    def namespace(self) -> str:
        return self.pod.namespace

    @property
    def source(self) -> str:
        return f"pod/{self.pod.name}"

    @property
    def subject(self) -> str:
        if not self.is_init:
            return f"Container {code(self.container.name)}"
        return f"{'Sidecar' if self.container.is_sidecar else 'Init container'} {code(self.container.name)}"

    def opening(self, *, from_kubelet: bool = False) -> str:
        """What a summary says before the reason."""
        return f"{self.subject} {'cannot start' if from_kubelet else 'is stuck' if self.is_running else 'fails'}"

    def fact(self, text: str, quote: str = "") -> Evidence:
        return Evidence(text, self.source, clip_line(quote.strip()))

    @cached_property
    def workload(self) -> Workload:
        return owner_of(self.snapshot, self.pod)

    @cached_property
    def fixes(self) -> Fixes:
        return Fixes(self.snapshot, self.workload, self.pod, self.container)

    @cached_property
    def events(self) -> list[Event]:
        """The pod's own, and this container's."""
        return [event for event in pod_events(self.snapshot, self.pod) if event.container in ("", self.container.name)]

    @cached_property
    def age(self) -> timedelta:
        """How long this run has lasted, or this container has been waiting for its turn."""
        earlier = [container.last_run for container in self.pod.init_containers[: self.container.index]]
        handed_over = max((run.finished_at for run in earlier if run and run.finished_at), default=None)
        since = self.container.running_since or handed_over or self.pod.created_at
        return self.snapshot.at - since if since else STARTING_TIME

    @property
    def lasted(self) -> str:
        is_known = self.container.running_since or self.pod.created_at or not self.pod.is_pasted
        return duration(self.age) if is_known else "an unknown time"

    @property
    def is_young(self) -> bool:
        return self.failed_run is None and self.age < STARTING_TIME

    @cached_property
    def failed_run(self) -> Run | None:
        """The failure to explain. None once a newer run has clearly outlasted it."""
        run = self.container.last_run
        if run is None or (run.exit_code == 0 and self.must_exit):
            return None
        outlasted = self.age > max(STARTING_TIME, timedelta(seconds=(run.seconds or 0) + 60))
        return None if self.container.is_running and outlasted else run

    @property
    def is_init(self) -> bool:
        return isinstance(self.container, InitContainer)

    @property
    def must_exit(self) -> bool:
        """Its work is done when it ends, as an init container's or a Job's is, and a server's is not."""
        return not self.container.is_sidecar and (
            self.is_init or self.pod.spec.get("restartPolicy", "Always") != "Always"
        )

    @property
    def is_running(self) -> bool:
        return self.container.is_running and self.failed_run is None

    @property
    def never_ran(self) -> bool:
        return not self.container.is_running and self.failed_run is None

    @property
    def may_have_waited(self) -> bool:
        """A client that gets no answer waits or exits. A crash is put down to one only by an error in the log."""
        if not (run := self.failed_run):
            return self.container.is_running
        if run.reason not in ("", "Error"):
            return False
        return not run.crashed or any(self.log.lines[index].kind is not LineKind.WAITING for index in self.log.errors)

    @cached_property
    def log(self) -> Reading:
        if self.never_ran or (self.failed_run and self.failed_run.never_started):
            return Reading()
        want = Want(LOG, self.namespace, self.pod.name, container=self.container.name)
        want = replace(want, previous=self.container.is_running and not self.is_running)
        reading = self._read(want)
        is_settled = any(symptom.standing for symptom in reading.symptoms)
        if want not in self.snapshot.reads or is_settled or not (self.failed_run and self.container.restarts):
            return reading
        # The next run can begin between two reads, and a removed or rotated log comes back empty.
        fuller = self._read(replace(want, previous=not want.previous))
        was_cut_short = len(fuller.raw) > len(reading.raw) and fuller.raw[: len(reading.raw)] == reading.raw
        return fuller if was_cut_short or (fuller.errors and not reading.errors) else reading

    def _read(self, want: Want) -> Reading:
        if not isinstance(read := self.snapshot.get(want), Found):
            return Reading(want=want)
        running, source = self.is_running, f"log/{self.container.name}"
        reading = self.snapshot.memo(
            (want, running), lambda: read_log(read.text, self.catalog, source, running=running)
        )
        return replace(reading, want=want)

    @property
    def recent_log(self) -> str:
        """What it has logged in the last STARTING_TIME."""
        want = self.log.want
        read = self.snapshot.get(replace(want, since_seconds=int(STARTING_TIME.total_seconds()))) if want else None
        return read.text if isinstance(read, Found) else ""

    @cached_property
    def is_progressing(self) -> bool:
        return len(self.log.raw) > 1 and shows_progress("\n".join(self.log.raw), self.recent_log)

    @cached_property
    def addresses_announced(self) -> list[Address]:
        """The last address that its log says it dials, where the error itself may name none."""
        lines = (line.text for line in reversed(self.log.lines[-_ANNOUNCED_WITHIN:]) if _DIALLING.search(line.text))
        named = ([found for found in addresses_in_text(text) if not found.is_ip] for text in lines)
        return next(filter(None, named), [])

    @cached_property
    def environment(self) -> Environment:
        return environment_of(self.snapshot, self.pod, self.namespace, self.container)

    @cached_property
    def script(self) -> Script:
        return Script(self.snapshot, self.pod, self.container, self.environment)

    @property
    def commands(self) -> list[Command]:
        return self.script.commands

    @cached_property
    def progress(self) -> Progress:
        return progress_of(self.commands, self.log.raw)

    @property
    def ahead(self) -> Sequence[Command]:
        return self.progress.ahead

    @property
    def scripts(self) -> list[MountedFile]:
        return self.script.files_run

    @property
    def named_files(self) -> list[MountedFile]:
        return self.script.files_named

    def file_at(self, path: str) -> MountedFile | None:
        return self.script.file_at(path)

    @property
    def script_text(self) -> str:
        return self.script.as_written

    @property
    def declared_text(self) -> str:
        return self.script.declared_text

    @cached_property
    def is_migration(self) -> bool:
        return is_migration(self.container.name, self.container.image, self.commands)
