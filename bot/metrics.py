"""What `/metrics` shows. The names and labels are public, and no label holds cluster text."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from knowledge.model import Cause, Diagnosis

REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)
_SECONDS = (0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)


def _counter(name: str, meaning: str, *labels: str) -> Counter:
    return Counter(name, meaning, labels, namespace="initdiag", registry=REGISTRY)


REQUESTS = _counter("requests", "Requests from Slack and by webhook.", "source", "outcome")
REQUEST_SECONDS = Histogram(
    "initdiag_request_seconds", "From a request to its whole answer.", ["source"], buckets=_SECONDS, registry=REGISTRY
)
DIAGNOSES = _counter("diagnoses", "Answers to people and to new alerts, but not an incident's later checks.", "cause")
UNKNOWNS = _counter("unknown_diagnoses", "Those of them whose cause was not found.")
BACKLOG = Gauge("initdiag_backlog", "Stored work that is due and not yet done.", ["queue"], registry=REGISTRY)
LOST_WATCHES = Gauge("initdiag_lost_watches", "Pod watches that are down.", ["cluster"], registry=REGISTRY)
SET_ASIDE = _counter("set_aside", "Work that was stopped for its cost, or for dying with the process.", "reason")
UPSTREAM_ERRORS = _counter("upstream_errors", "Calls that failed.", "upstream")
CLUSTER_READS = _counter("cluster_reads", "Requests to an API server.", "cluster", "outcome")
MODEL_CALLS = _counter("model_calls", "Requests for a second opinion.")
MODEL_FAILURES = _counter("model_failures", "Those of them that got no reply.", "reason")
MODEL_DROPPED_REPLIES = _counter("model_dropped_replies", "Replies that were not shown.", "reason")
MODEL_DROPPED_STEPS = _counter("model_dropped_steps", "Steps that were taken out of a reply.")
MODEL_TOKENS = _counter("model_tokens", "Tokens, as the model's server counts them.", "kind")
MODEL_OVER_BUDGET = _counter("model_over_budget", "Opinions that were not asked for, since the day's calls were spent.")
for _upstream in ("kubernetes", "slack", "pagerduty", "store"):
    UPSTREAM_ERRORS.labels(_upstream)
for _reason in ("budget", "crashes"):
    SET_ASIDE.labels(_reason)


def count_request(source: str, outcome: str, seconds: float) -> None:
    REQUESTS.labels(source, outcome).inc()
    REQUEST_SECONDS.labels(source).observe(seconds)


def count_diagnosis(diagnosis: Diagnosis) -> None:
    DIAGNOSES.labels(diagnosis.cause).inc()
    UNKNOWNS.inc(diagnosis.cause is Cause.UNKNOWN)


def count_read(cluster: str, outcome: str) -> None:
    CLUSTER_READS.labels(cluster, outcome).inc()
    if outcome not in ("found", "absent"):
        UPSTREAM_ERRORS.labels("kubernetes").inc()
