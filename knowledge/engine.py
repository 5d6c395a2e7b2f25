"""Snapshot → Diagnosis: picks the pod, has it investigated, and writes up the best finding."""

import shlex
from dataclasses import replace

from knowledge.checks import investigate
from knowledge.checks.after_init import container_at_fault, past_init
from knowledge.checks.bare import BareCase, investigate_bare
from knowledge.checks.refused_pods import refused_pods
from knowledge.investigation.case import Case
from knowledge.investigation.findings import Fault, Finding
from knowledge.investigation.fixes import Fixes
from knowledge.investigation.ranking import Ranking
from knowledge.logs.catalog import Catalog
from knowledge.logs.excerpt import choose_tail
from knowledge.model import (
    Cause,
    Confidence,
    Diagnosis,
    Evidence,
    Fix,
    Impact,
    LogTail,
    NoPod,
    Severity,
    Stage,
    Unread,
    Want,
)
from knowledge.objects.hooks import hook_of
from knowledge.objects.inputs import setup_of
from knowledge.objects.managers import manager_of, marked_manager
from knowledge.objects.pods import NOT_SHOWN, PodView
from knowledge.objects.refused import refusal_of
from knowledge.objects.workloads import owner_of, peers_of, pods_of, why_no_pods, workload_at, worst_pod
from knowledge.prose import code, codes, count
from knowledge.reads.snapshot import Snapshot
from knowledge.recovery.outlook import outlook_of, outlook_of_refusal
from knowledge.report.data_risk import migration_at_work
from knowledge.report.deployed import deployed, naming_once, runs_too_early, unread_manager
from knowledge.report.impact import impact_of, impact_of_refusal, lone_failing_node
from knowledge.report.not_checked import gaps, left_out_of_paste
from knowledge.report.prevention import prevention
from knowledge.report.rollback import with_history
from knowledge.report.value_sources import origins
from knowledge.report.way_back import ROLL_BACK

_TELLING_LINES = 3
_MOST_CONSIDERED = 20


def diagnose(snapshot: Snapshot, catalog: Catalog) -> Diagnosis | NoPod:
    pod = subject_of(snapshot)
    # Old pods may still serve while the new ones are refused.
    if (isinstance(pod, NoPod) or pod.is_ready) and (refused := _refused(snapshot, catalog)):
        return refused
    if isinstance(pod, NoPod):
        return pod
    if pod.is_bare and pod.blocker:
        return _bare(BareCase(snapshot, catalog, pod, pod.blocker, investigate_bare))
    workload = owner_of(snapshot, pod)
    pods = peers_of(snapshot, workload)
    case = Case(snapshot, catalog, pod, pod.blocker, investigate) if pod.blocker else None
    is_well = pod.is_ready or pod.phase == "Succeeded" or not pod.containers
    app = None if case or is_well else Case(snapshot, catalog, pod, container_at_fault(pod), investigate)
    trouble = investigate(app).best if app else None
    ranking = investigate(case) if case else Ranking(past_init(pod, trouble))
    fault = Fault(trouble or ranking.best, workload, pod, failing.container) if (failing := case or app) else None
    finding = _in_context(case, ranking.best) if case else ranking.best
    symptom = finding.symptom
    setup = setup_of(snapshot, pod, pod.namespace, case.container.name) if case else {}
    manager = case.fixes.manager if case else marked_manager(workload.raw)
    fixes = sorted({fix.key: fix for fix in finding.fixes}.values(), key=_checklist_order)
    return Diagnosis(
        pod=replace(snapshot.target, namespace=pod.namespace, kind="Pod", name=pod.name),
        workload=workload.target,
        at=snapshot.at,
        status=pod.status,
        container=case.container.name if case else None,
        cause=finding.cause,
        confidence=finding.confidence,
        summary=finding.summary,
        impact=impact_of(workload, pod, pods),
        exit_code=case.failed_run.exit_code if case and case.failed_run else None,
        restarts=case.container.restarts if case else 0,
        evidence=tuple(dict.fromkeys(finding.evidence)),
        log=_log_tail(shown, finding) if (shown := case or app) else LogTail(),
        fixes=tuple(naming_once(manager, fixes)),
        not_checked=(*finding.not_checked, *left_out_of_paste(pod), *unread_manager(manager), *gaps(snapshot)),
        shared_reason=finding.shared_reason,
        managed_by=manager.described if manager else "",
        runbook=catalog.runbook(finding.cause, symptom.match.signature if symptom else None),
        setup=dict(setup),
        is_from_change=finding.is_from_change,
        outlook=outlook_of(snapshot, fault),
        considered=ranking.considered()[:_MOST_CONSIDERED],
    )


def outline(snapshot: Snapshot, took: str) -> Diagnosis | NoPod:
    """What the pod's status alone shows, for when its diagnosis `took` too much and was stopped."""
    if isinstance(pod := subject_of(snapshot), NoPod):
        return pod
    if not (blocker := pod.blocker):
        return NoPod(f"{code(pod.name)} is past init. Its diagnosis took {took}, so it was stopped.")
    workload, run = owner_of(snapshot, pod), blocker.last_run
    logs = Fixes(snapshot, workload, pod, blocker).logs(previous=blocker.is_running and run is not None)
    return Diagnosis(
        pod=replace(snapshot.target, namespace=pod.namespace, kind="Pod", name=pod.name),
        workload=workload.target,
        at=snapshot.at,
        status=pod.status,
        container=blocker.name,
        cause=Cause.UNKNOWN,
        confidence=Confidence.UNKNOWN,
        summary=f"Init container {code(blocker.name)} has not passed. Its diagnosis took {took}, so it was stopped.",
        impact=impact_of(workload, pod, pods_of(snapshot, workload.target)),
        exit_code=run.exit_code if run else None,
        restarts=blocker.restarts,
        fixes=(Fix("read-log", Stage.INSPECT, "Read its log.", (tuple(logs),)),),
    )


def case_of(diagnosis: Diagnosis, snapshot: Snapshot, catalog: Catalog) -> Case | None:
    """Opens the diagnosed pod up again. There is none where the workload's pods are refused, or for a log alone."""
    pod = next((pod for pod in pods_of(snapshot, snapshot.target) or () if pod.name == diagnosis.pod.name), None)
    if pod is None or pod.is_bare or not (pod.blocker or pod.containers):
        return None
    return Case(snapshot, catalog, pod, container_at_fault(pod), investigate)


def _bare(case: Case) -> Diagnosis:
    ranking = investigate_bare(case)
    finding, symptom = ranking.best, ranking.best.symptom
    return Diagnosis(
        pod=case.snapshot.target,
        workload=case.snapshot.target,
        at=case.snapshot.at,
        status="",
        container=None,
        cause=finding.cause,
        confidence=finding.confidence,
        summary=finding.summary,
        impact=Impact(Severity.UNKNOWN, "impact not checked", stuck=0),
        evidence=finding.evidence,
        log=replace(_log_tail(case, finding), title=""),
        fixes=(*finding.fixes, *prevention(case, finding)),
        not_checked=tuple(left_out_of_paste(case.pod, has_log=case.log.want is not None)),
        runbook=case.catalog.runbook(finding.cause, symptom.match.signature if symptom else None),
        considered=ranking.considered()[:_MOST_CONSIDERED],
    )


def _refused(snapshot: Snapshot, catalog: Catalog) -> Diagnosis | None:
    """A workload whose pods are never created has no pod to name, so `pod.name` is empty."""
    workload = workload_at(snapshot, snapshot.target)
    if not (refusal := refusal_of(snapshot, workload)):
        return None
    finding, manager = refused_pods(snapshot, workload, refusal), manager_of(snapshot, workload.raw)
    return Diagnosis(
        pod=replace(workload.target, kind="Pod", name=""),
        workload=workload.target,
        at=snapshot.at,
        status="FailedCreate",
        container=refusal.container.name if refusal.container else None,
        cause=finding.cause,
        confidence=finding.confidence,
        summary=finding.summary,
        impact=impact_of_refusal(workload, pods_of(snapshot, workload.target) or []),
        evidence=finding.evidence,
        fixes=tuple(naming_once(manager, finding.fixes)),
        not_checked=(*unread_manager(manager), *gaps(snapshot)),
        managed_by=manager.described if manager else "",
        runbook=catalog.runbook(finding.cause, None),
        outlook=outlook_of_refusal(finding),
    )


def subject_of(snapshot: Snapshot) -> PodView | NoPod:
    target = snapshot.target
    pods, workload = pods_of(snapshot, target), workload_at(snapshot, target)
    if pod := worst_pod(pods or [], batch=workload.is_batch):
        return pod
    named = f"{target.kind} {code(target.name)} in {code(target.namespace)}"
    if pods is None:
        reasons = (read.reason for read in map(snapshot.get, list(snapshot.asked)) if isinstance(read, Unread))
        return NoPod(f"{named} could not be read: {next(reasons, 'initdiag does not know its kind')}.", unread=True)
    return NoPod(f"{named} {why_no_pods(workload) if workload.raw else 'does not exist'}.")


def _checklist_order(fix: Fix) -> int:
    return list(Stage).index(fix.stage)


def _in_context(case: Case, finding: Finding) -> Finding:
    """Adds what holds for any cause: the history, the pods around it, and what to do later."""
    if finding.cause is Cause.STARTING:
        return finding
    finding = with_history(case, finding)
    evidence, fixes = [*finding.evidence, *origins(case, finding)], list(finding.fixes)
    shared_reason = finding.shared_reason
    if lone_node := lone_failing_node(case.pod, case.fixes.siblings):
        evidence.append(lone_node)
    if finding.cause is Cause.NODE and case.pod.node:
        shared_reason = f"node/{case.pod.node}"
    if later := [container.name for container in case.pod.init_containers[case.container.index + 1 :]]:
        evidence.append(
            case.fact(f"It blocks the later init container{('s' if len(later) > 1 else '')} {codes(later)}")
        )
    if case.pod.reason == "DeadlineExceeded" and (deadline := case.pod.spec.get("activeDeadlineSeconds")):
        evidence.append(case.fact(f"The kubelet ended the pod at its `activeDeadlineSeconds` of `{deadline}`"))
    if case.workload.spec.get("concurrencyPolicy") == "Forbid" and not case.pod.has_ended:
        evidence.append(Evidence("With `concurrencyPolicy: Forbid`, this run blocks every later one", case.fixes.ref))
    if case.pod.has_ended and case.pod.spec.get("restartPolicy") == "Never":
        evidence.append(case.fact("The pod has `restartPolicy: Never`, so it has ended and will not try again"))
        fixes.append(Fix("run-again", Stage.REPAIR, _run_again(case)))
    evidence += [*runs_too_early(case, finding), *deployed(case, fixes)]
    if any(fix.steps and fix.stage is not Stage.INSPECT for fix in fixes) and migration_at_work(case, finding):
        fixes = list(map(_without_restart, fixes))
    fixes = [*_keep_serving_pods(case, finding), *fixes, *prevention(case, finding)]
    return replace(finding, evidence=tuple(evidence), fixes=tuple(fixes), shared_reason=shared_reason)


def _run_again(case: Case) -> str:
    if case.workload.kind == "CronJob":
        return "Once that is fixed, wait for the next scheduled run, or start one from the CronJob."
    if hook := hook_of(case.workload.raw):
        return f"Once that is fixed, deploy again in a way that runs {code(hook)} hooks."
    return f"Once that is fixed, create the {case.workload.kind} again, unless it has retries left."


def _without_restart(fix: Fix) -> Fix:
    if not fix.steps or fix.stage is Stage.INSPECT:
        return fix
    words = fix.without_command()
    return replace(words, text=f"{words.text} No command is given: it would restart a running migration.")


def _keep_serving_pods(case: Case, finding: Finding) -> list[Fix]:
    serving = sum(pod.is_ready for pod in case.fixes.siblings)
    if not serving or case.workload.is_batch or finding.cause in (Cause.NODE, Cause.EVICTED):
        return []
    # A Deployment replaces an old pod from the old template, which works if going back to it would.
    if case.workload.kind in ("Deployment", "Rollout") and any(fix.key == ROLL_BACK for fix in finding.fixes):
        return []
    text = (
        f"Do not delete or restart the {count(serving, 'serving pod')} yet: a replacement would likely get stuck too."
    )
    return [Fix("keep-serving-pods", Stage.MITIGATE, text)]


def _log_tail(case: Case, finding: Finding) -> LogTail:
    want, reading = case.log.want, case.log
    if want is None:
        return LogTail()
    symptom = finding.symptom
    marked = [symptom.line] if symptom and symptom.line is not None else list(reading.errors[-_TELLING_LINES:])
    lines, marks = choose_tail(reading.raw, marked)
    command = shlex.join(case.fixes.logs(previous=want.previous))
    command = "" if NOT_SHOWN in command else command
    return LogTail(f"{code(case.container.name)}, {_which_run(case, want)}", lines, marks, command, want)


def _which_run(case: Case, want: Want) -> str:
    if case.is_running:
        return "current run"
    return "the run before last" if want.previous and case.container.ended else "last run"
