"""All that an init container depends on, flattened so that any two times or revisions can be compared."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

from knowledge.objects.environment import environment_of
from knowledge.objects.mounts import mounts_of
from knowledge.objects.pods import PodView
from knowledge.prose import code, compact
from knowledge.reads.snapshot import Snapshot

Setup = Mapping[str, str]
"""By part: a field of the container, `pod:FIELD`, `env:NAME`, `volume:NAME` or `files:CONFIGMAP`."""

CONTAINER = "container"
_CONTAINER_FIELDS = (
    *("image", "command", "args", "workingDir", "resources", "securityContext", "volumeMounts"),
    *("restartPolicy", "startupProbe"),
)
_POD_FIELDS = (
    *("serviceAccountName", "automountServiceAccountToken", "securityContext", "imagePullSecrets", "nodeSelector"),
    *("dnsPolicy", "dnsConfig", "hostAliases", "hostNetwork"),
)
_SHOWN = 100
_LABELS = {"pod": "the pod's {}", "env": "{}", "volume": "volume {}", "files": "what ConfigMap {} holds"}


@dataclass(frozen=True)
class Change:
    part: str
    """A field's name, `env:NAME`, or `volumes`."""
    text: str
    values: tuple[str, ...] = ()
    """What it was and what it is, as far as either was set."""


def setup_of(snapshot: Snapshot, pod: PodView, namespace: str, name: str) -> Setup:
    """`pod` may be a template."""
    return snapshot.memo((setup_of, pod, namespace, name), lambda: _setup_of(snapshot, pod, namespace, name))


def _setup_of(snapshot: Snapshot, pod: PodView, namespace: str, name: str) -> Setup:
    parts = {f"pod:{field}": pod.spec.get(field) for field in _POD_FIELDS}
    if container := pod.init_container(name):
        environment = environment_of(snapshot, pod, namespace, container)
        for variable in environment.variables.values():
            unseen = f"{variable.kind} {variable.holder}, key {variable.key}" if variable.kind else "a field of the pod"
            parts[f"env:{variable.name}"] = (
                unseen if variable.value is None or not variable.written else variable.written
            )
        parts |= {CONTAINER: name, "envFrom": [f"{kind} {holder}" for kind, holder in environment.opaque]}
        parts |= {field: container.spec.get(field) for field in _CONTAINER_FIELDS}
        parts["volumeMounts"] = [mount.spec for mount in mounts_of(pod, container) if not _is_generated(mount.name)]
        for holder in (mount.holder for mount in mounts_of(pod, container) if mount.kind == "configMap"):
            if config_map := snapshot.one("ConfigMap", namespace, holder):
                parts[f"files:{holder}"] = _digest(compact(config_map.get("data")))
    for volume in pod.spec.get("volumes", []):
        if not _is_generated(volume.get("name", "")):
            parts[f"volume:{volume.get('name')}"] = {key: value for key, value in volume.items() if key != "name"}
    return {part: _flat(value) for part, value in parts.items() if value not in (None, {}, [])}


def _is_generated(volume: str) -> bool:
    return volume.startswith("kube-api-access-")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _flat(value: object) -> str:
    is_argv = isinstance(value, list) and all(isinstance(word, str) for word in value)
    text = (
        value if isinstance(value, str) else " ".join(value) if isinstance(value, list) and is_argv else compact(value)
    )
    # The digest, which is never shown, keeps two long values apart.
    return text if len(text) <= _SHOWN else text[: _SHOWN + 1] + _digest(text)


def differences(old: Setup, new: Setup) -> list[Change]:
    """The likeliest to matter first."""
    if (CONTAINER in old) != (CONTAINER in new):
        name = code(old.get(CONTAINER) or new[CONTAINER])
        return [Change(CONTAINER, f"{name} was {'added' if CONTAINER in new else 'removed'}")]
    parts = [part for part in dict.fromkeys((*new, *old)) if old.get(part) != new.get(part)]
    # A source whose keys are not known may hold any variable, and a ConfigMap has contents only where it was read.
    uncertain = ("files:", *(("env:",) if "envFrom" in parts else ()))
    parts = [part for part in parts if (part in old and part in new) or not part.startswith(uncertain)]
    parts.sort(key=lambda part: (not part.startswith("env:"), ":" in part))
    return [_change(part, old.get(part), new.get(part)) for part in parts]


def _change(part: str, was: str | None, now: str | None) -> Change:
    kind, _, name = part.rpartition(":")
    what = _LABELS.get(kind, "its {}").format(code(name))
    if was is None or now is None:
        how = "was removed" if now is None else f"was set to {code(now, _SHOWN)}"
    elif kind == "files" or code(was, _SHOWN) == code(now, _SHOWN):
        how = "changed"
    else:
        how = f"changed from {code(was, _SHOWN)} to {code(now, _SHOWN)}"
    return Change({"env": part, "volume": "volumes"}.get(kind, name), f"{what} {how}", tuple(filter(None, (was, now))))
