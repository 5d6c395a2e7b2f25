"""`initdiag explain FILE…`: a diagnosis from files. Nothing here loads the Kubernetes client."""

import asyncio
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from difflib import get_close_matches

import click

from bot.cluster.recorded import RecordedReader
from bot.config.settings import load_settings
from bot.diagnose import diagnose
from bot.lookup.answers import Answers, answer_for
from bot.lookup.model import RELEASE_KINDS, Lookup, Unresolved
from handlers.arguments import BadRequest, parse_lookup
from handlers.cli.failure import Failure
from handlers.cli.files import GET_POD, label_of, read_files, read_log
from handlers.cli.output import show
from handlers.cli.packed import Packed, PackedRecording
from knowledge.logs.catalog import Catalog, load_catalog
from knowledge.model import Found, Json, Read, Target, Want
from knowledge.objects.pods import PodView
from knowledge.objects.workloads import pods_of, worst_pod
from knowledge.pastes.logs import bare_pod, log_reads, only_the_log
from knowledge.pastes.paste import Paste
from knowledge.pastes.pieces import holds_a_pod, is_described
from knowledge.prose import code, codes
from knowledge.reads.prune import Forms, admit
from knowledge.reads.replay import Recording
from knowledge.reads.snapshot import Snapshot

_BATCH = 200
_LOG_UNUSED = "No init container is failing, so the log was not used."


def run(
    files: Sequence[str], log: str | None, asked: str | None, *, as_json: bool, why: bool, model: str | None
) -> None:
    catalog = load_catalog(load_settings().signatures)
    release = _release_among(files)
    if release and asked:
        raise click.UsageError("Name a release or a pod, not both.")
    now = datetime.now(UTC)
    contents = read_files([file for file in files if not _as_release(file)], now)
    snapshot, notes = contents.snapshot, [paste.left_out for paste in contents.pastes]
    now = max(filter(None, (paste.at for paste in contents.pastes)), default=now)
    base = Recording.of(snapshot) if snapshot else Recording()
    cluster, context = (snapshot.target.cluster, snapshot.context) if snapshot else ("", "")

    def reader(logs: dict[Want, Read]) -> RecordedReader:
        recording = PackedRecording(base.objects, {**base.reads, **logs}, packed=contents.objects)
        return RecordedReader.from_recording(recording, snapshot.at if snapshot else now, cluster, context)

    if snapshot and not (asked or release) and snapshot.target.kind in RELEASE_KINDS:
        release = Lookup(snapshot.target.name, snapshot.target.namespace, snapshot.target.kind)
    if release:
        answers = _of_release(reader({}), release, catalog)
        if log is None:
            return show(answers, as_json=as_json, why=why, model=model)
        # A log is one pod's, so it goes to the worst workload's, which alone is then explained.
        snapshot_of_worst = answers.each[0].snapshot
        target, pod = snapshot_of_worst.target, _worst_of(snapshot_of_worst)
        if target.kind in RELEASE_KINDS:
            return show(replace(answers, note=_LOG_UNUSED), as_json=as_json, why=why, model=model)
        notes.append(answers.note)
    elif snapshot and not asked:
        target, pod = snapshot.target, _worst_of(snapshot)
    else:
        pods = [item for item in (*map(Packed.of, base.objects), *contents.objects) if item.kind == "Pod"]
        pod = _choose(pods, asked)
        target = Target(cluster, pod.namespace, "Pod", pod.name)
        if len(pods) > 1 and not asked:
            notes.append(f"This is the worst of {len(pods)} pods. Choose another with `--pod`.")
    logs, remark = _logs(pod, log, contents.pastes)
    note = " ".join(filter(None, (*notes, remark)))
    answer = asyncio.run(diagnose(reader(logs), target, catalog))
    return show(Answers([answer], note, answers.release if release else None), as_json=as_json, why=why, model=model)


def _logs(pod: PodView | None, file: str | None, pastes: list[Paste]) -> tuple[dict[Want, Read], str]:
    """The reads that stand for the pod's log, and what to say of them. A file wins over a log in a paste."""
    if file is not None:
        reads = log_reads(pod, read_log(file))
        return reads, "" if reads else _LOG_UNUSED
    found = [paste.log_of(pod) for paste in pastes if pod and paste.logs]
    return next((each for each in found if each[0]), found[0] if found else ({}, ""))


def run_on_log(log: str, *, as_json: bool, why: bool, model: str | None) -> None:
    catalog, pod, text = load_catalog(load_settings().signatures), PodView(bare_pod()), read_log(log)
    if not text.strip():
        raise Failure(f"{label_of(log)}: is empty. Try `kubectl logs POD -c INIT_CONTAINER --previous`.")
    if is_described(text) or holds_a_pod(text):
        raise Failure(f"{label_of(log)}: is a pod, not a log. Give it without --log.")
    if not (lines := only_the_log(text)):
        raise Failure(f"{label_of(log)}: holds only kubectl's own words. Try `kubectl logs POD -c INIT_CONTAINER`.")
    reader = RecordedReader.from_recording(Recording([pod.raw], log_reads(pod, lines)), datetime.now(UTC))
    answer = asyncio.run(diagnose(reader, Target("", pod.namespace, "Pod", pod.name), catalog))
    show(Answers([answer]), as_json=as_json, why=why, model=model)


def _release_among(words: Sequence[str]) -> Lookup | None:
    releases = list(filter(None, map(_as_release, words)))
    if len(releases) > 1:
        raise click.UsageError("Name one release at a time.")
    if len(releases) == len(words):
        raise click.UsageError(f"There is no file {words[0]}. If that is a release, give the files that hold it too.")
    return releases[0] if releases else None


def _as_release(word: str) -> Lookup | None:
    """A file of that name wins, and a mistyped `release/pods.yaml` stays a missing file."""
    if "/" not in word or os.path.lexists(word) or word.lower().endswith((".yaml", ".yml", ".json", ".txt")):
        return None
    with suppress(BadRequest):
        lookup = parse_lookup(word)
        readings = (replace(reading, alternatives=()) for reading in (lookup, *lookup.alternatives))
        return next((reading for reading in readings if reading.is_release), None)
    return None


def _of_release(reader: RecordedReader, release: Lookup, catalog: Catalog) -> Answers:
    answers = asyncio.run(answer_for(reader, release, catalog))
    if isinstance(answers, Unresolved):
        # Among files, a release is one word.
        nearest = ["/".join(reversed(suggestion.split())) for suggestion in answers.suggestions]
        nearest = list(filter(_as_release, nearest))
        raise Failure(answers.reason + (f" Try {codes(nearest, last='or')}." if nearest else ""))
    return answers


def _worst_of(snapshot: Snapshot) -> PodView | None:
    return worst_pod(pods_of(snapshot, snapshot.target) or [], batch=snapshot.target.kind in ("Job", "CronJob"))


def _choose(pods: list[Packed], asked: str | None) -> PodView:
    pods = [pod for pod in pods if pod.name]
    if not pods:
        raise Failure(f"The files hold no Pod. Add the output of {GET_POD}.")
    named = _named(pods, asked) if asked else pods
    batches = (named[at : at + _BATCH] for at in range(0, len(named), _BATCH))
    if pod := worst_pod([worst for batch in batches if (worst := _worst(batch))]):
        return pod
    raise Failure(f"Pod {code(named[0].name)} has no status, so it is only a manifest. Give the output of {GET_POD}.")


def _worst(pods: list[Packed]) -> PodView | None:
    read = admit(Want("Pod"), Found(tuple(_without_settings(pod.unpack()) for pod in pods)), Forms()).read
    return worst_pod([PodView(item) for item in read.items if item.get("status")]) if isinstance(read, Found) else None


def _without_settings(pod: Json) -> Json:
    """Commands and variables play no part in choosing a pod, and redacting them is most of the cost of admitting it."""
    spec = pod["spec"] if isinstance(pod.get("spec"), dict) else {}
    for containers in (spec.get("initContainers"), spec.get("containers")):
        for container in containers if isinstance(containers, list) else ():
            if isinstance(container, dict):
                container.update(env=None, command=None, args=None)
    return pod


def _named(pods: list[Packed], asked: str) -> list[Packed]:
    namespace, _, name = asked.strip().lower().removeprefix("pod/").rpartition("/")
    within = [pod for pod in pods if namespace in ("", pod.namespace)]
    named = [pod for pod in within if pod.name == name] or [pod for pod in within if pod.name.startswith(name)]
    if not named:
        names = [f"{pod.namespace}/{pod.name}" for pod in pods]
        raise Failure(f"The files hold no pod {code(asked)}. Nearest: {codes(get_close_matches(asked, names, 5, 0))}.")
    if len(namespaces := sorted({pod.namespace for pod in named})) > 1:
        raise Failure(f"{code(asked)} is in {codes(namespaces)}. Give `--pod NAMESPACE/NAME`.")
    return named
