"""The one function that chooses among candidates. It reads their typed fields, never their words, and drops none."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from knowledge.investigation.findings import Finding
from knowledge.model import Cause, Considered


class Loss(StrEnum):
    """Why one candidate ranks below another. The first of these in which two differ decides."""

    SET_ASIDE = "it was set aside"
    NO_VERDICT = "the kubelet's own verdict on this run comes first"
    LAST_RESORT = "it is a last resort, and the chosen cause rests on a line, an event or the command"
    EXPLAINED = "another finding explains it"
    OUTLIVED = "the program got further after it"
    VAGUER = "the chosen cause rests on something more specific"
    LATER = "the chosen cause shows earlier in the failure"
    UNPROVEN = "the cluster's state proves the chosen cause, and not this one"
    SHALLOWER = "it restates the symptom, and the chosen cause says what is behind that"
    NO_CAUSE = "it names no cause"
    FOUND_LATER = "it ties with the chosen cause, whose check comes first"


@dataclass(frozen=True)
class Ranking:
    best: Finding
    losers: tuple[tuple[Finding, Loss], ...] = ()

    def considered(self) -> tuple[Considered, ...]:
        """The losers as an answer shows them. One that names no cause says nothing."""
        return tuple(
            dict.fromkeys(
                Considered(finding.cause, finding.summary, finding.set_aside or loss.value)
                for finding, loss in self.losers
                if finding.cause is not Cause.UNKNOWN and finding.summary != self.best.summary
            )
        )


def rank(findings: Sequence[Finding]) -> Ranking:
    live = [finding for finding in findings if not finding.set_aside]

    def merits(place: int, finding: Finding) -> dict[Loss, float]:
        symptom = finding.symptom
        specificity = symptom.specificity if symptom else finding.specificity
        explained = symptom not in finding.explains and any(symptom in other.explains for other in live)
        return {
            Loss.SET_ASIDE: not finding.set_aside,
            Loss.NO_VERDICT: finding.verdict,
            Loss.LAST_RESORT: specificity is not None,
            Loss.EXPLAINED: not explained,
            Loss.OUTLIVED: symptom.standing if symptom else True,
            Loss.VAGUER: specificity or 0,
            Loss.LATER: -symptom.position if symptom else float("-inf"),
            Loss.UNPROVEN: finding.is_proven,
            Loss.SHALLOWER: finding.is_deeper,
            Loss.NO_CAUSE: finding.cause is not Cause.UNKNOWN,
            Loss.FOUND_LATER: -place,
        }

    scored = [(finding, merits(place, finding)) for place, finding in enumerate(findings)]
    (best, top), *rest = sorted(scored, key=lambda pair: tuple(pair[1].values()), reverse=True)
    return Ranking(best, tuple((loser, next(loss for loss in Loss if own[loss] != top[loss])) for loser, own in rest))
