"""What one container runs: its command and its mounted scripts, read within the budget of the whole diagnosis."""

import posixpath
import weakref
from dataclasses import dataclass, field, replace
from functools import cached_property

import re2

from knowledge.objects.environment import Environment
from knowledge.objects.mounts import MountedFile, mounted_file
from knowledge.objects.pods import Container, PodView
from knowledge.reads.snapshot import Snapshot
from knowledge.shell.budget import Budget
from knowledge.shell.command import SHELLS, Command, Reading
from knowledge.shell.parse import read
from knowledge.shell.surroundings import Surroundings

_PATH = re2.compile(r"\.?/[\w./-]+")
_MOST_PATHS = 200


@dataclass(frozen=True)
class _Earlier:
    """A reading from an earlier round of the diagnosis, with all that it depended on."""

    environment: Environment
    files: dict[str, tuple[str, str] | None]
    budget: int
    cost: int
    reading: Reading


@dataclass
class _Ledger:
    """The readings of one diagnosis.

    Each round starts with a full budget and pays again for the readings that it reuses. The last round therefore gives
    the same answer as a saved snapshot does. A script is read anew only when a round has fetched more of its inputs.
    """

    snapshot: weakref.ref[Snapshot] | None = None
    """The snapshot holds this ledger, and a cycle would keep all its reads until the next garbage collection."""
    budget: Budget = field(default_factory=Budget)
    this_round: dict[tuple[str, ...], Reading] = field(default_factory=dict)
    earlier: dict[tuple[str, ...], _Earlier] = field(default_factory=dict)


@dataclass(frozen=True)
class Script:
    snapshot: Snapshot
    pod: PodView
    container: Container
    environment: Environment
    _files: dict[str, MountedFile | None] = field(default_factory=dict, init=False, compare=False, repr=False)

    @cached_property
    def reading(self) -> Reading:
        ledger = self.snapshot.memo(_Ledger, _Ledger)
        if not ledger.snapshot or ledger.snapshot() is not self.snapshot:
            ledger.snapshot, ledger.budget, ledger.this_round = weakref.ref(self.snapshot), Budget(), {}
        key = (self.pod.namespace, self.pod.name, self.container.name, *self.container.argv)
        if key not in ledger.this_round:
            ledger.earlier[key] = self._read(ledger.budget, ledger.earlier.get(key))
            ledger.this_round[key] = ledger.earlier[key].reading
        return ledger.this_round[key]

    def _read(self, budget: Budget, earlier: _Earlier | None) -> _Earlier:
        left, files = budget.left, dict[str, tuple[str, str] | None]()
        if earlier and earlier.environment == self.environment:
            fits = earlier.budget == left or (earlier.cost <= left and not earlier.reading.is_cut_short)
            if fits and all(self._text_at(path) == found for path, found in earlier.files.items()):
                budget.spend(earlier.cost)
                return earlier

        def read_file(path: str) -> tuple[str, str] | None:
            if path not in files:
                budget.spend(len(self.container.spec.get("volumeMounts", [])), characters=len(path))
                files[path] = self._text_at(path)
                budget.spend(characters=len(file.siblings) if (file := self.file_at(path)) else 0)
            return files[path]

        reading = read(self.container.argv, replace(self.surroundings, read_file=read_file), budget)
        return _Earlier(self.environment, files, left, left - budget.left, reading)

    @property
    def surroundings(self) -> Surroundings:
        variables, is_opaque = self.environment.variables, bool(self.environment.opaque)
        return Surroundings(variables, self.pod.namespace, self._hostname, is_opaque, self._text_at)

    @property
    def _hostname(self) -> str:
        spec = self.pod.spec
        is_own = not spec.get("hostNetwork") and not spec.get("setHostnameAsFQDN") and len(self.pod.name) <= 63
        return str(spec.get("hostname") or self.pod.name) if is_own else ""

    def _text_at(self, path: str) -> tuple[str, str] | None:
        file = self.file_at(path)
        return (file.path, file.text) if file and file.text is not None else None

    def file_at(self, path: str) -> MountedFile | None:
        if path not in self._files:
            self._files[path] = mounted_file(self.snapshot, self.pod, self.container, path)
        return self._files[path]

    @cached_property
    def commands(self) -> list[Command]:
        """Its commands in order. Those of a mounted shell script follow the one that runs it."""
        return list(self.reading.commands)

    @cached_property
    def files_run(self) -> list[MountedFile]:
        """The ConfigMap files that its commands run."""
        return self._files_at([path for command in self.commands if (path := path_run_by(command))])

    @cached_property
    def files_named(self) -> list[MountedFile]:
        """The ConfigMap files that its commands run, read or name."""
        written = Command(("", *self.container.argv))
        paths = [
            posixpath.join(command.folder, path)
            for command in (*self.commands, written)
            for path in _PATH.findall(command.text)[:_MOST_PATHS]
        ]
        named = (file for file in self._files_at(paths) if file.text is not None)
        return list({file.path: file for file in (*self.files_run, *named)}.values())

    def _files_at(self, paths: list[str]) -> list[MountedFile]:
        files = map(self.file_at, list(dict.fromkeys(paths))[:_MOST_PATHS])
        return list({file.path: file for file in files if file}.values())

    @cached_property
    def as_written(self) -> str:
        """The command and its mounted scripts, with their variables' names."""
        return " ".join([*self.container.argv, *(file.text or "" for file in self.files_run)])

    @cached_property
    def declared_text(self) -> str:
        """All that the pod's own objects say it does. Log text may only select from this."""
        return "\n".join([*(command.text for command in self.commands), *self.environment.values.values()])


def path_run_by(command: Command) -> str:
    interpreted = command.program in (*SHELLS, ".", "source", "python", "python3")
    path = next((word for word in command.argv[interpreted:] if not word.startswith("-")), "")
    return posixpath.join(command.folder, path) if path and (interpreted or "/" in path) else ""
