"""One module a family of causes.

Every symptom is a finding on its own. The best of them is the lead, and each check may follow it into the cluster and
return a finding that explains it. `ranking.rank` then orders them all.
"""

from collections.abc import Callable
from dataclasses import replace

from knowledge.checks import (
    after_init,
    artifacts,
    dependencies,
    empty_arguments,
    images,
    locks,
    missing_config,
    never_exits,
    not_started,
    references,
    refusals,
    scheduling,
    scripts,
    still_running,
    termination,
    unknown,
    volumes,
)
from knowledge.checks.dependencies.hidden_address import hidden_address
from knowledge.checks.dependencies.hidden_error import with_status_from_server
from knowledge.checks.dependencies.release import in_release
from knowledge.checks.dependencies.states import follow_states
from knowledge.checks.neighbours import compared
from knowledge.checks.quoting import with_own_words
from knowledge.checks.survived_errors import with_survived_set_aside
from knowledge.checks.symptoms import symptom_findings
from knowledge.checks.young import starting_if_young
from knowledge.investigation.case import Case
from knowledge.investigation.findings import Finding
from knowledge.investigation.ranking import Loss, Ranking, rank
from knowledge.logs.symptom import Symptom

Check = Callable[[Case, Symptom | None], Finding | None]

CHECKS: tuple[Check, ...] = (
    scheduling.unscheduled,
    references.missing_reference,
    not_started.root_forbidden,
    not_started.image_not_pulled,
    not_started.not_started,
    termination.evicted,
    termination.out_of_memory,
    termination.signalled,
    scripts.broken_script,
    scripts.missing_program,
    scripts.silenced_missing_program,
    volumes.not_writable,
    volumes.no_space,
    volumes.edited_in_place,
    missing_config.unset_variable,
    empty_arguments.empty_argument,
    empty_arguments.option_without_value,
    empty_arguments.nothing_piped,
    missing_config.missing_file,
    missing_config.not_idempotent,
    images.wrong_image,
    artifacts.failed_download,
    artifacts.failed_migration,
    refusals.forbidden_call,
    refusals.rejected_login,
    refusals.missing_capability,
    dependencies.follow,
    follow_states,
    hidden_address,
    in_release,
    locks.lock_holder,
    after_init.not_ready,
    after_init.outlives_its_job,
    never_exits.endless,
    still_running.sidecar_not_started,
    still_running.hang,
)
# The others reason from what the pod lacks, and a paste that was cut short lacks what the pod has.
_FOR_A_CUT_PASTE: tuple[Check, ...] = (
    scheduling.unscheduled,
    references.missing_reference,
    not_started.root_forbidden,
    not_started.image_not_pulled,
    not_started.not_started,
    termination.evicted,
    termination.out_of_memory,
    termination.signalled,
    scripts.missing_program,
    refusals.forbidden_call,
    dependencies.follow,
    never_exits.endless,
    still_running.sidecar_not_started,
    still_running.hang,
)


def investigate(case: Case) -> Ranking:
    findings = weighed_symptoms(case)
    lead = lead_among(findings)
    findings += filter(None, (check(case, lead) for check in (_FOR_A_CUT_PASTE if case.pod.is_cut else CHECKS)))
    findings = [after_init.fitted_to_application(case, finding) for finding in findings]
    if all(finding.set_aside for finding in findings):
        findings.append(after_init.fitted_to_application(case, unknown.unknown(case)))
    ranking = rank(findings)
    ranking = ranking if case.pod.is_cut else compared(case, ranking)
    ranking = replace(ranking, best=with_own_words(case, with_status_from_server(case, ranking.best)))
    if starting := starting_if_young(case, ranking.best):
        early = replace(ranking.best, set_aside="the pod is too young to be called stuck")
        return Ranking(starting, ((early, Loss.SET_ASIDE), *ranking.losers))
    return ranking


def weighed_symptoms(case: Case) -> list[Finding]:
    """Those that the container has got past are set aside."""
    return after_init.with_own_start_set_aside(case, with_survived_set_aside(case, symptom_findings(case)))


def lead_among(findings: list[Finding]) -> Symptom | None:
    first = rank(findings).best if findings else None
    return first.symptom if first and not first.set_aside else None
