"""The honest answer where no check has one: the program's own words, or else how to reproduce the failure."""

from knowledge.checks.quoting import LAST_WORDS, follow_hint, further_quotes, with_quotes
from knowledge.checks.symptoms import kubelet_evidence
from knowledge.investigation.case import Case
from knowledge.investigation.findings import Finding, Proof
from knowledge.investigation.fixes import advice, step
from knowledge.logs.own_words import OwnWords, own_words
from knowledge.model import Cause, Evidence, Found, Stage
from knowledge.prose import code

_SHORT_COMMAND = 120


def unknown(case: Case) -> Finding:
    if case.never_ran:
        return _never_ran(case)
    words, run = program_words(case), case.failed_run
    if words and words.is_error:
        return _in_its_own_words(case, words)
    want = case.log.want
    is_silent = want is not None and isinstance(case.snapshot.get(want), Found) and not case.log.raw
    what = f"fails with exit {run.exit_code}{' and no output' if is_silent else ''}" if run else "has not finished"
    summary = f"{case.subject} {what}; the cause is unknown."
    if words:
        summary = with_quotes(summary, [(LAST_WORDS, words.message), *further_quotes(words)])
    evidence = (*kubelet_evidence(case), *_command(case))
    return Finding(Cause.UNKNOWN, Proof.NONE, summary, evidence, (case.fixes.look_inside(),))


def program_words(case: Case) -> OwnWords | None:
    """Returns what the log says, or else the termination message. An error comes before a mere last line."""
    message = case.failed_run.message if case.failed_run else ""
    log = case.log
    # The length tells a log that has not been fetched yet from the same one after it has.
    logged = case.snapshot.memo((own_words, log.want, case.is_running, len(log.raw)), lambda: own_words(log))
    found = [words for words in (logged, own_words(message)) if words]
    return max(found, key=lambda words: words.is_error, default=None)


def _in_its_own_words(case: Case, words: OwnWords) -> Finding:
    summary = with_quotes(f"{case.opening()}: {words.quote}.", further_quotes(words))
    source = f"log/{case.container.name}" if case.log.raw else case.source
    evidence = (Evidence("Those are its own words, which initdiag does not recognise", source), *kubelet_evidence(case))
    fix = follow_hint(words) if words.hint else case.fixes.look_inside()
    return Finding(Cause.UNKNOWN, Proof.NONE, summary, evidence, (fix,))


def _never_ran(case: Case) -> Finding:
    summary = f"{case.subject} has not started in {case.lasted}; the cause is unknown."
    describe = case.fixes.kubectl("describe", "pod", case.pod.name)
    fix = step("describe", Stage.INSPECT, "Read the pod's events, and then the kubelet's log on its node.", describe)
    if evidence := tuple(kubelet_evidence(case)):
        fix = advice("kubelet-log", f"Read the logs of the kubelet and the runtime on node {code(case.pod.node)}.")
    return Finding(Cause.UNKNOWN, Proof.NONE, summary, evidence, (fix,))


def _command(case: Case) -> list[Evidence]:
    """A short command shows what to run by hand. A script would only be quoted back."""
    command = " ".join(case.container.argv).strip()
    return [case.fact(f"It runs {code(command)}")] if 0 < len(command) <= _SHORT_COMMAND and "\n" not in command else []
