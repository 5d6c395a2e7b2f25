"""A run that was ended from outside: evicted, out of memory, or signalled."""

import math
from dataclasses import replace

from knowledge.checks.not_started import node_trouble
from knowledge.checks.symptoms import quoted, refined
from knowledge.investigation.case import Case
from knowledge.investigation.findings import Finding, Proof
from knowledge.investigation.fixes import Fixes, advice
from knowledge.investigation.heap import largest_heap
from knowledge.logs.excerpt import clip_line
from knowledge.logs.symptom import Symptom
from knowledge.model import Cause, Evidence, Fix, Specificity
from knowledge.objects.pods import Run
from knowledge.objects.units import MEBIBYTE, byte_size, quantity
from knowledge.prose import code
from knowledge.shell.command import Command, seconds_of

_SMALLEST_NEW_LIMIT = 256 * MEBIBYTE
_HEAP_TO_WHOLE = 1.5
_TIMED_OUT = 124
_SIGNALS = {1: "SIGHUP", 2: "SIGINT", 6: "SIGABRT", 7: "SIGBUS", 9: "SIGKILL", 11: "SIGSEGV", 15: "SIGTERM"}
_CRASHES = {
    "SIGABRT": "it aborted itself, as on a failed assertion",
    "SIGBUS": "it used a mapped file that is cut short, or on a full volume such as `/dev/shm`",
    "SIGSEGV": "it made an invalid memory access",
}
_KILLED = 137
_STOPPED_BY_KUBELET = ("Killing", "Unhealthy", "Preempting", "SandboxChanged")
_SHELL_STATUSES = {
    126: (Cause.COMMAND, "a shell found a program but could not run it"),
    127: (Cause.COMMAND, "a shell did not find a program"),
    132: (Cause.COMMAND, "a program used an instruction that this node's CPU lacks"),
    141: (Cause.SCRIPT, "a program wrote to a closed pipe, as it does before `head` under `pipefail`"),
    159: (Cause.PRIVILEGE, "a seccomp profile forbade one of its system calls"),
}


def doubled(size: str | None) -> str:
    return byte_size(max(2 * (quantity(size) or 0), _SMALLEST_NEW_LIMIT))


def more_memory(builder: Fixes, raised: str = "") -> Fix:
    name, limit = code(builder.container.name), builder.container.limit("memory")
    if limit is None and builder.pod.is_cut:
        return advice("raise-memory", f"Raise the memory limit of {name}, or if it has none, its request.")
    if limit is None:
        return advice(
            "raise-memory", f"Give {name} a memory request that covers its peak, so it lands where that is free."
        )
    raised = raised or doubled(limit)
    text = f"Raise the memory limit of {name} from {code(limit)} to `{raised}`."
    return builder.patch_container("raise-memory", text, {"resources": {"limits": {"memory": raised}}})


def evicted(case: Case, lead: Symptom | None) -> Finding | None:
    pod = case.pod
    event = next((event.message for event in case.events if event.reason == "Evicted"), None)
    if pod.reason != "Evicted" and (event is None or case.is_running):
        return _rejected(case)
    message = pod.message or event or ""
    evidence = [case.fact("The kubelet reports", message)]
    outgrown = [
        volume
        for volume in pod.spec.get("volumes", [])
        if volume.get("emptyDir", {}).get("sizeLimit") and f'"{volume.get("name")}"' in message
    ]
    if outgrown:
        name, limit = outgrown[0]["name"], outgrown[0]["emptyDir"]["sizeLimit"]
        why, fix = f"volume {code(name)} outgrew its `sizeLimit` of {code(limit)}", larger_volume(case, name, limit)
    elif "limit" in message:
        why = "it wrote more than its ephemeral storage limit allows"
        fix = advice("raise-storage", "Raise the `ephemeral-storage` limit, or write to a persistent volume.")
    else:
        why = f"node {code(pod.node)} ran short of a resource"
        fix = advice(
            "request-resources", "Free the node, and request what the pod uses, so that it is not the first to go."
        )
        evidence += node_trouble(case)
    own_doing = bool(outgrown) or "limit" in message
    summary = f"The pod was evicted during {code(case.container.name)}: {why}."
    finding = Finding(Cause.EVICTED, Proof.VERDICT, summary, tuple(evidence), (fix,), verdict=True)
    finding = replace(finding, specificity=Specificity.TOOL)
    return finding if own_doing else replace(finding, depends_on=(), shared_reason=f"node/{pod.node}")


def larger_volume(case: Case, name: str, limit: str) -> Fix:
    text = f"Raise the `sizeLimit` of volume {code(name)} from {code(limit)} to `{doubled(limit)}`, or write less."
    if case.pod.volume(name)["emptyDir"].get("medium") == "Memory":
        text += " What it holds counts against the pod's memory."
    return case.fixes.patch_pod(
        "raise-size-limit", text, {"volumes": [{"name": name, "emptyDir": {"sizeLimit": doubled(limit)}}]}
    )


def _rejected(case: Case) -> Finding | None:
    """The kubelet refused the pod, or ended it as a whole."""
    pod = case.pod
    if pod.phase != "Failed" or not pod.reason:
        return None
    causes = {"DeadlineExceeded": Cause.KILLED, "SysctlForbidden": Cause.PRIVILEGE, "AppArmor": Cause.PRIVILEGE}
    cause = Cause.SCHEDULING if pod.reason.startswith(("OutOf", "NodeAffinity")) else causes.get(pod.reason, Cause.NODE)
    summary = f"The kubelet ended the pod during init, with the reason {code(pod.reason)}."
    evidence = (case.fact("The kubelet reports", pod.message),)
    # A deadline only cut short whatever the log shows it was stuck on.
    is_deadline = pod.reason == "DeadlineExceeded"
    specificity = Specificity.HINT if is_deadline else Specificity.TOOL
    return Finding(cause, Proof.VERDICT, summary, evidence, verdict=not is_deadline, specificity=specificity)


def out_of_memory(case: Case, lead: Symptom | None) -> Finding | None:
    run, limit = case.failed_run, case.container.limit("memory")
    if not run or run.reason != "OOMKilled":
        is_too_small_to_start = limit and lead and lead.from_kubelet and lead.cause is Cause.OOM
        return (
            refined(case, lead, [], [more_memory(case.fixes)])
            if lead and is_too_small_to_start
            else _unreported_oom(case)
        )
    where = _at_its_limit(case, ", so its node or pod ran out")
    fix, heap = more_memory(case.fixes), largest_heap(case.container.argv, case.environment.values)
    if heap and limit and heap.size >= (quantity(limit) or math.inf):
        where += f", which leaves no room for its heap of {code(heap.setting)}"
        fix = more_memory(case.fixes, byte_size(max(heap.size * _HEAP_TO_WHOLE, _SMALLEST_NEW_LIMIT)))
        fix = replace(fix, text=f"{fix.text} Or lower {code(heap.setting)}.")
    return Finding(
        Cause.OOM,
        Proof.VERDICT,
        f"{case.subject} is OOM-killed{where}.",
        (case.fact(f"Its last run ended with reason `OOMKilled`, exit {run.exit_code}"),),
        (fix,),
        verdict=True,
        specificity=Specificity.TOOL,
    )


def _at_its_limit(case: Case, without_one: str = "") -> str:
    if limit := case.container.limit("memory"):
        return f" at its memory limit of {code(limit)}"
    return "" if case.pod.is_cut else f" with no memory limit set{without_one}"


def _unreported_oom(case: Case) -> Finding | None:
    """containerd can lose the kernel's OOM event, and then reports the kill as a plain error with exit 137."""
    run, limit = case.failed_run, case.container.limit("memory")
    if not run or run.exit_code != _KILLED or run.reason not in ("", "Error"):
        return None
    reported = _reported_oom(case)
    if _has_another_killer(case, run) or not (reported or (limit and not _may_be_probed(case))):
        return None
    where = _at_its_limit(case)
    unreported = "Its last run ended with exit 137 and no `OOMKilled`, which the runtime sometimes fails to report"
    return Finding(
        Cause.OOM,
        Proof.READING,
        f"{case.subject} is killed by SIGKILL, most likely for want of memory{where and ','}{where}.",
        (case.fact(unreported), *reported),
        (more_memory(case.fixes),),
        verdict=True,
        specificity=Specificity.TOOL,
    )


def _reported_oom(case: Case) -> list[Evidence]:
    """Another run of the same container, in this pod or a replica with the same limit, that was called an OOM kill."""
    for pod in (case.pod, *case.fixes.siblings):
        twin = pod.init_container(case.container.name)
        if not twin or (twin.image, twin.limit("memory")) != (case.container.image, case.container.limit("memory")):
            continue
        if any(run and run.reason == "OOMKilled" for run in (twin.ended, Run.of(twin.status.get("lastState", {})))):
            which = "The run before it" if pod.name == case.pod.name else f"Its run in pod {code(pod.name)}"
            return [Evidence(f"{which} ended with reason `OOMKilled`", f"pod/{pod.name}")]
    return []


def _has_another_killer(case: Case, run: Run) -> bool:
    if case.pod.is_deleting or case.pod.reason or _timed_out(case, run):
        return True
    for command in case.commands:
        if command.program in ("kill", "pkill", "killall") or (command.program == "exit" and "137" in command.words):
            return True
    stops = (event for event in case.events if event.reason in _STOPPED_BY_KUBELET)
    return any(run.started_at is None or event.last_seen >= run.started_at for event in stops)


def _may_be_probed(case: Case) -> bool:
    """The kubelet kills a container that fails a probe, and the event that says so expires."""
    return not case.must_exit


def _timed_out(case: Case, run: Run) -> Command | None:
    """The command whose `timeout` can have ended the run. A run's times are whole seconds."""
    timed = (command for command in case.commands if command.timeout)
    lasted = math.inf if run.seconds is None or run.exit_code == _TIMED_OUT else run.seconds + 1
    return next((command for command in timed if (seconds_of(command.timeout) or 0) <= lasted), None)


def signalled(case: Case, lead: Symptom | None) -> Finding | None:
    """Explains a run by its exit status, where the log says no more."""
    run = case.failed_run
    if not run or (lead and not lead.is_hint and lead.cause is not Cause.KILLED) or run.reason == "OOMKilled":
        return None
    # A line that only says "waiting" is no reason for a crash.
    outweighed = case.log.symptoms if run.crashed and not case.may_have_waited else ()
    lead = lead if lead and lead.cause is Cause.KILLED else None

    def finding(cause: Cause, what: str, evidence: list[Evidence], fixes: list[Fix]) -> Finding:
        summary, shown = f"{case.subject} {what}.", (*evidence, *quoted(case, lead))
        fixes, explains = fixes or [case.fixes.look_inside()], (lead,) if lead else outweighed
        return Finding(cause, Proof.READING, summary, shown, tuple(fixes), False, lead, explains, Specificity.HINT)

    if run.reason == "ContainerStatusUnknown":
        what = "was lost by the kubelet, which reports exit 137 without knowing how it ended"
        return finding(Cause.NODE, what, [case.fact("The kubelet reports", run.message), *node_trouble(case)], [])
    if run.reason == "Unknown":
        what = "was cut off by a restart of its node or the container runtime"
        return finding(Cause.NODE, what, [case.fact("Its last run has the reason `Unknown`"), *node_trouble(case)], [])
    if meaning := _SHELL_STATUSES.get(run.exit_code):
        return finding(meaning[0], f"exits {run.exit_code}, which usually means that {meaning[1]}", [], [])
    signal = _SIGNALS.get(run.likely_signal)
    timed = _timed_out(case, run)
    not_memory = [case.fact("The kubelet recorded no OOM kill")] if signal == "SIGKILL" else []
    if timed and (run.exit_code == _TIMED_OUT or signal in ("SIGKILL", "SIGTERM")):
        what = f"is ended by its own `timeout` of {code(timed.timeout)} (exit {run.exit_code})"
        fix = advice(
            "raise-timeout", f"Find out why {code(timed.text, 80)} takes longer than that, or raise the timeout."
        )
        return finding(Cause.KILLED, what, [case.fact(f"`timeout` wraps {code(timed.text)}"), *not_memory], [fix])
    if signal is None:
        return None
    what = f"is killed by {signal} (exit {run.exit_code})"
    if signal in _CRASHES:
        errors = [case.log.raw[index].strip() for index in case.log.errors[-1:]]
        evidence = [Evidence("Its last error is", f"log/{case.container.name}", clip_line(line)) for line in errors]
        text = f"Look up that error in the known issues of {code(case.container.image)}."
        fixes = [advice("known-crash", text if errors else "Try the image's previous version.")]
        return finding(
            Cause.KILLED, f"crashes with {signal} (exit {run.exit_code}): {_CRASHES[signal]}", evidence, fixes
        )
    text = "Look for what sends the signal: the script itself, a node shutdown, or the kernel's log on the node."
    return finding(Cause.KILLED, what, not_memory, [advice("find-signal", text)])
