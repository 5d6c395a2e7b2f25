"""Works out, from all the reads of a snapshot together, which values are secret. None of this is ever saved."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from posixpath import basename
from typing import NamedTuple

import re2

from knowledge.model import Found, Json, Read, Want
from knowledge.reads.kinds import LOG
from knowledge.redact import REDACTED, is_secret_name
from knowledge.redact.known import KnownValues, could_be_a_name, spellings
from knowledge.redact.names import names_an_address, names_something_public
from knowledge.redact.pairs import assignments
from knowledge.redact.spans import blank, captured, matches_in
from knowledge.redact.traces import is_trace, traced_values
from knowledge.redact.values import is_secret_value, looks_generated

_HOST = re2.compile(
    rb"(?:://(?:[^\s/@]*@)?|[\s\x1f](?:-h|--host)[ =\x1f]|\bhost=|\b(?:nslookup|ping|lookup) )([a-z][a-z0-9-]*)"
    rb"|\b([a-z][a-z0-9-]*)(?::\d{2,5}\b|\.svc\b)|\bnc (?:-\w+ (?:\d+ )?)*([a-z][a-z0-9-]*) \d{2,5}\b"
)
_MOST_SOURCES = 16
_NAME_PARTS = re.compile(r"[a-z]+")
_WORDS = re.compile(r"[^\s'\"=;]+")

ConfigKey = tuple[str, str, str]
"""A ConfigMap's name, one of its keys, and the secret's name that the pod gives to that key."""


class _Source(NamedTuple):
    """A container, by namespace, pod and name, with the ConfigMaps that it reads."""

    container: tuple[str, str, str]
    left_a_message: bool
    config_maps: tuple[str, ...]


@dataclass
class Clues:
    """What one read tells of secrets."""

    values: set[str] = field(default_factory=set)
    """The spellings of the values that were hidden in it."""
    texts: set[str] = field(default_factory=set)
    """Its free texts, as they stand once those values are hidden."""
    names: set[str] = field(default_factory=set)
    """The names of its objects."""
    public: dict[str, str] = field(default_factory=dict)
    """The hosts, users and the like in its settings, each with the name of a setting that holds it."""
    scripts: set[str] = field(default_factory=set)
    variables: set[str] = field(default_factory=set)
    """The variables that are filled from a Secret."""
    keys: set[ConfigKey] = field(default_factory=set)
    """The ConfigMap keys that fill a variable or a file with a secret's name."""
    imports_a_secret: bool = False
    """A container takes all the keys of a Secret, so the names of some secret variables are not known."""
    config_maps: list[Json] = field(default_factory=list)
    pods: list[Json] = field(default_factory=list)

    def note_objects(self, read: Read) -> None:
        for item in read.items if isinstance(read, Found) else ():
            if item["kind"] == "ConfigMap":
                self.config_maps.append(item)
                self.scripts.update(text for text in item.get("data", {}).values() if "$" in text)
            elif item["kind"] == "Pod":
                self.pods.append(item)
            spec = item.get("spec", {})
            self._note_pod(spec.get("template", {}).get("spec", spec))

    def _note_pod(self, spec: Json) -> None:
        holders = _config_maps_by_volume(spec)
        for container in (*spec.get("initContainers", ()), *spec.get("containers", ())):
            self.scripts.update(word for part in ("command", "args") for word in container.get(part, ()) if "$" in word)
            for variable in container.get("env", ()):
                self._note_variable(variable)
            self.imports_a_secret |= any("secretRef" in source for source in container.get("envFrom", ()))
            for mount in container.get("volumeMounts", ()):
                if is_secret_name(file := basename(mount.get("mountPath", ""))) and "subPath" in mount:
                    self.keys.add((holders.get(mount.get("name"), ""), mount["subPath"], file))
        for source in (volume.get("configMap", {}) for volume in spec.get("volumes", ())):
            files = (file for file in source.get("items", ()) if is_secret_name(file.get("path", "")))
            self.keys.update((source.get("name", ""), file.get("key", ""), file["path"]) for file in files)

    def _note_variable(self, variable: Json) -> None:
        name, source = variable.get("name", ""), variable.get("valueFrom", {})
        if "secretKeyRef" in source and not names_an_address(name):
            self.variables.add(name)
        elif (reference := source.get("configMapKeyRef")) and is_secret_name(name):
            self.keys.add((reference.get("name", ""), reference.get("key", ""), name))

    @cached_property
    def sources(self) -> list[_Source]:
        return [source for pod in self.pods for source in _sources_of(pod)]

    @cached_property
    def traces(self) -> frozenset[str]:
        return frozenset(filter(is_trace, self.texts))

    @cached_property
    def hosts_and_words(self) -> frozenset[str]:
        """Its hosts, and each word of its names: `wordpress` is no secret beside a Service `wordpress-db`."""
        text = "\n".join(self.texts)
        hosts = (text[slice(*captured(found))] for found in matches_in(_HOST, text))
        return frozenset((*hosts, *_NAME_PARTS.findall(" ".join(self.names).lower())))


@dataclass(frozen=True)
class Secrets:
    values: frozenset[str] = frozenset()
    variables: frozenset[str] = frozenset()
    keys: frozenset[ConfigKey] = frozenset()

    @cached_property
    def _search(self) -> KnownValues:
        return KnownValues(self.values)

    def hide(self, text: str) -> str:
        spans = [*self._search.spans(text)] if self.values else []
        if self.variables and "=" in text:
            spans += [span for _, span in assignments(text, self.variables)]
        return blank(text, spans) if spans else text

    def hide_keys(self, config_map: Json) -> None:
        data = config_map.get("data", {})
        for holder, key, name in self.keys:
            if holder == config_map["metadata"].get("name") and is_secret_value(name, data.get(key, "")):
                data[key] = REDACTED

    def are_in(self, clues: Clues) -> bool:
        holders = {holder for holder, _, _ in self.keys}
        if any(item["metadata"].get("name") in holders for item in clues.config_maps):
            return True
        return bool(self.values or self.variables) and self.hide(text := "\n".join(clues.texts)) != text


class Learner:
    """Remembers its costlier steps, since most rounds of a diagnosis bring nothing new for them."""

    def __init__(self) -> None:
        self._traced, self._dumped, self._could_be_a_name = cache(_traced), cache(_dumped), cache(could_be_a_name)

    def secrets(self, reads: Collection[Clues]) -> Secrets:
        variables = frozenset[str]().union(*(clues.variables for clues in reads))
        keys = frozenset[ConfigKey]().union(*(clues.keys for clues in reads))
        values = set[str]().union(*(clues.values for clues in reads), self._printed_values(reads, variables))
        for value in _values_at(keys, reads):
            values |= spellings(value, is_certain=True)
        secret_keys = {key for _, key, _ in keys}
        for clues in reads:
            public = {value for value in clues.public.keys() & values if clues.public[value] not in secret_keys}
            values.difference_update(values & clues.names, (value for value in public if not looks_generated(value)))
        if name_like := set(filter(self._could_be_a_name, values)):
            values.difference_update(*(name_like & clues.hosts_and_words for clues in reads))
        return Secrets(frozenset(values), variables, keys)

    def _printed_values(self, reads: Collection[Clues], variables: frozenset[str]) -> set[str]:
        """Returns the values of Secrets that a trace or a dump of the environment gives away."""
        hidden = frozenset(name for name in variables if not names_something_public(name))
        scripts = frozenset[str]().union(*(clues.scripts for clues in reads))
        traces = frozenset[str]().union(*(clues.traces for clues in reads))
        dumps = {text for clues in reads for text in clues.texts if "=" in text} - scripts if hidden else set()
        traced = self._traced(scripts, traces, hidden, any(clues.imports_a_secret for clues in reads))
        if traced:
            # A line may come from another command of the same shape, with a value that the pod declares openly.
            traced = traced.difference(*(clues.texts for clues in reads), *map(_WORDS.findall, scripts))
        return set[str]().union(
            *(self._dumped(text, hidden) for text in dumps), *(spellings(value, is_certain=True) for value in traced)
        )


def sources_to_read(reads: Iterable[Clues], asked: Iterable[Want]) -> list[Want]:
    """Returns the ConfigMaps of each container whose words we hold, since it may have printed a secret of theirs."""
    logged = {(want.namespace, want.name, want.container) for want in asked if want.kind == LOG}
    wants: dict[Want, None] = {}
    for source in (source for clues in reads for source in clues.sources):
        if source.left_a_message or source.container in logged:
            wants.update((Want("ConfigMap", source.container[0], name), None) for name in source.config_maps)
        if len(wants) >= _MOST_SOURCES:
            break
    return list(wants)[:_MOST_SOURCES]


def _sources_of(pod: Json) -> Iterator[_Source]:
    namespace, name, spec = pod["metadata"].get("namespace", ""), pod["metadata"].get("name"), pod.get("spec", {})
    spoke, by_volume = _left_a_message(pod.get("status", {})), _config_maps_by_volume(spec)
    for container in (*spec.get("initContainers", ()), *spec.get("containers", ())):
        if holders := tuple(filter(None, _config_maps_of(container, by_volume))):
            yield _Source((namespace, name, container.get("name")), container.get("name") in spoke, holders)


def _left_a_message(status: Json) -> set[str]:
    return {
        container.get("name", "")
        for container in (*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ()))
        if any(container.get(state, {}).get("terminated", {}).get("message") for state in ("state", "lastState"))
    }


def _config_maps_by_volume(spec: Json) -> dict[str, str]:
    return {volume.get("name"): volume.get("configMap", {}).get("name", "") for volume in spec.get("volumes", ())}


def _config_maps_of(container: Json, by_volume: dict[str, str]) -> Iterator[str]:
    yield from (source.get("configMapRef", {}).get("name", "") for source in container.get("envFrom", ()))
    for variable in container.get("env", ()):
        yield variable.get("valueFrom", {}).get("configMapKeyRef", {}).get("name", "")
    yield from (by_volume.get(mount.get("name"), "") for mount in container.get("volumeMounts", ()))


def _dumped(text: str, hidden: frozenset[str]) -> set[str]:
    return {form for _, span in assignments(text, hidden) for form in spellings(text[slice(*span)], is_certain=False)}


def _traced(scripts: frozenset[str], traces: frozenset[str], hidden: frozenset[str], has_imports: bool) -> set[str]:
    if not traces:
        return set()
    values_of = partial(traced_values, sorted(scripts), sorted(traces))
    values = set(values_of(lambda name: name in hidden or is_secret_name(name)))
    if has_imports:
        imported = values_of(lambda name: name.isupper() and not names_something_public(name))
        values.update(filter(looks_generated, imported))
    return values


def _values_at(keys: frozenset[ConfigKey], reads: Collection[Clues]) -> Iterator[str]:
    data = {item["metadata"].get("name"): item.get("data", {}) for clues in reads for item in clues.config_maps}
    for holder, key, name in keys:
        if is_secret_value(name, value := data.get(holder, {}).get(key, "")):
            yield value
