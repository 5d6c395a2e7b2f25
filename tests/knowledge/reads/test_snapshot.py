from datetime import UTC, datetime

import pytest

from knowledge.model import Found, Target, Unread, Want
from knowledge.reads.snapshot import Snapshot
from tests.support.workloads import make

EMPTY = Snapshot(datetime(2026, 1, 1, tzinfo=UTC), Target("", "shop", "Pod", "web"))
SETTINGS = Want("ConfigMap", "shop", "settings")


def found(kind, name, **body):
    return Found((make("v1", kind, "shop", name, **body),))


def test_work_is_kept_only_once_all_that_it_asks_for_has_been_read_and_still_counts_as_asking():
    seen = []

    def host(snapshot):
        def look():
            seen.append((snapshot.one("ConfigMap", "shop", "settings") or {}).get("data"))
            return seen[-1]

        return snapshot.memo("outer", lambda: snapshot.memo("inner", look))

    first = EMPTY.about(EMPTY.target)
    assert (host(first), first.misses) == (None, [SETTINGS])
    second = first.extended({SETTINGS: found("ConfigMap", "settings", data={"HOST": "db"})})
    third = second.extended({})
    assert host(second) == host(third) == {"HOST": "db"}
    assert seen == [None, {"HOST": "db"}]
    assert list(third.asked) == [SETTINGS]


@pytest.mark.parametrize("listed", [Want("ReplicaSet", "shop", labels="app=web"), Want("Service", "shop")])
def test_a_list_answers_for_an_object_in_it_but_proves_nothing_of_one_that_is_not(listed):
    snapshot = EMPTY.extended({listed: found(listed.kind, "web")})
    assert snapshot.one(listed.kind, "shop", "web")["metadata"]["name"] == "web"
    assert snapshot.misses == []
    others = [Want(listed.kind, "shop", "db"), Want(listed.kind, "other", "web"), Want("Deployment", "shop", "web")]
    assert [type(snapshot.get(want)) for want in others] == [Unread] * 3
    assert snapshot.misses == others


@pytest.mark.parametrize("kind", ["ConfigMap", "Pod"])
def test_a_list_whose_data_or_secrets_were_passed_over_does_not_answer_for_an_object(kind):
    snapshot = EMPTY.extended({Want(kind, "shop"): found(kind, "web")})
    assert snapshot.one(kind, "shop", "web") is None
    assert snapshot.misses == [Want(kind, "shop", "web")]
