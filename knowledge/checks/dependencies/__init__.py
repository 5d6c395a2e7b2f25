"""Follows a connection that fails, or a wait that does not end: address → Service → endpoints → pods."""

from dataclasses import replace

from knowledge.checks.bad_values import bad_value
from knowledge.checks.dependencies.backends import behind_service
from knowledge.checks.dependencies.dns_and_mesh import in_between
from knowledge.checks.dependencies.loopback import dials_itself, others_on_port
from knowledge.checks.dependencies.pod_overrides import detour
from knowledge.checks.dependencies.service_names import no_such_service, service_named
from knowledge.checks.dependencies.wait import Wait, waits_of
from knowledge.checks.dependencies.waiting import most_telling
from knowledge.investigation.case import Case
from knowledge.investigation.findings import Finding, Proof
from knowledge.logs.symptom import Symptom
from knowledge.objects.services import Service


def follow(case: Case, lead: Symptom | None) -> Finding | None:
    if not case.pod.is_cut and (misread := bad_value(case, lead)):
        return misread
    return most_telling(filter(None, (_weighed(wait, _follow(wait)) for wait in waits_of(case, lead))))


def services_dialled(wait: Wait) -> list[Service]:
    """The Service that the address names, or for a loopback address the only one that may have been meant."""
    found = others_on_port(wait) if wait.address.is_loopback else list(filter(None, [service_named(wait)]))
    return found if len(found) == 1 else []


def _weighed(wait: Wait, finding: Finding | None) -> Finding | None:
    """A guess counts only where the cluster proves that the address cannot work, and is then no more than likely."""
    if not (finding and wait.is_guess):
        return finding
    if not finding.is_lasting:
        return None
    silence = wait.case.fact("Its log shows no error, and may have lost its end")
    return replace(finding, proof=Proof.READING, evidence=(*finding.evidence, silence))


def _follow(wait: Wait) -> Finding | None:
    if wait.address.is_loopback:
        return None if wait.case.pod.is_cut else dials_itself(wait)  # The part that was cut off may serve it.
    if diverted := detour(wait):
        return diverted
    service = service_named(wait)
    if service is None:
        return no_such_service(wait) or in_between(wait, None)
    return behind_service(wait, service) or in_between(wait, service)
