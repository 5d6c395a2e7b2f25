"""What was read of a cluster at one time. A diagnosis is a pure function of one.

A check asks with `get`. What is not there yet is noted in `misses` and reads as Unread; the caller fetches the misses,
extends the snapshot and runs the checks again. So a read that fails costs one piece of evidence, never the answer.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, TypeVar

from knowledge.model import Absent, Found, Json, Read, Target, Unread, Want
from knowledge.reads.prune import Admitted, Forms, admit, scrub
from knowledge.reads.secrets import Learner, Secrets, sources_to_read

T = TypeVar("T")
NOT_FETCHED = Unread("the trail was not followed that far")


@dataclass(frozen=True)
class Snapshot:
    at: datetime
    target: Target
    context: str = ""
    reads: Mapping[Want, Read] = field(default_factory=dict, init=False)
    _asking: list[dict[Want, None]] = field(default_factory=lambda: [{}], init=False, compare=False, repr=False)
    """What has been asked, and after it what each `memo` that is under way has asked."""
    _admitted: Mapping[Want, Admitted] = field(default_factory=dict, compare=False, repr=False)
    _secrets: Secrets = field(default_factory=Secrets, compare=False, repr=False)
    _forms: Forms = field(default_factory=Forms, compare=False, repr=False)
    _learner: Learner = field(default_factory=Learner, compare=False, repr=False)
    _memo: dict[Hashable, tuple[Any, dict[Want, None]]] = field(default_factory=dict, compare=False, repr=False)

    def extended(self, raw: Mapping[Want, Read]) -> "Snapshot":
        """The only way in, so nothing in `reads` is unredacted.

        A new read may show that a word in an earlier one is a secret, or that it is only a name. The earlier reads are
        then scrubbed afresh, and the work that was remembered of them is forgotten.
        """
        if not raw:
            return self._with(self.reads)
        admitted = {**self._admitted, **{want: admit(want, read, self._forms) for want, read in raw.items()}}
        secrets = self._learner.secrets([entry.clues for entry in admitted.values()])
        secrets, stale = (self._secrets, list(raw)) if secrets == self._secrets else (secrets, list(admitted))
        scrubbed = {want: scrub(want, admitted[want], secrets) for want in stale}
        has_changed = any(self.reads.get(want, read) != read for want, read in scrubbed.items())
        memo = {} if has_changed else self._memo
        return self._with({**self.reads, **scrubbed}, _admitted=admitted, _secrets=secrets, _memo=memo)

    def about(self, target: Target) -> "Snapshot":
        """Returns the same reads for a new question, with nothing asked yet."""
        return self._with(self.reads, target=target, _memo={})

    def _with(self, reads: Mapping[Want, Read], **changes: Any) -> "Snapshot":
        """The copy has been asked nothing."""
        copy = replace(self, **changes)
        object.__setattr__(copy, "reads", reads)
        return copy

    @property
    def asked(self) -> dict[Want, None]:
        return self._asking[0]

    @property
    def misses(self) -> list[Want]:
        """What the checks asked for, and then what redaction needs."""
        sources = sources_to_read((entry.clues for entry in self._admitted.values()), self.asked)
        return [want for want in dict.fromkeys((*self.asked, *sources)) if want not in self.reads]

    def get(self, want: Want) -> Read:
        if (read := self.reads.get(want)) is None:
            want, read = self._in_a_list(want)
        self._asking[-1][want] = None
        return read

    def _in_a_list(self, want: Want) -> tuple[Want, Read]:
        """An object in a list needs no read of its own. Returns the read that answers.

        A list with no selector is not searched for secrets, so only one of Services, which have none, will do.
        """
        for listed, read in self.reads.items() if want.name else ():
            is_as_good = listed.labels or listed.kind == "Service"
            if is_as_good and (listed.kind, listed.namespace) == (want.kind, want.namespace):
                items = read.items if isinstance(read, Found) else ()
                if found := tuple(item for item in items if item["metadata"].get("name") == want.name):
                    return listed, Found(found)
        return want, NOT_FETCHED

    def one(self, kind: str, namespace: str, name: str) -> Json | None:
        items = self.many(Want(kind, namespace, name)) if name else None
        return items[0] if items else None

    def lacks(self, kind: str, namespace: str, name: str) -> bool:
        """An object is lacking only where the API server said so."""
        return bool(name) and isinstance(self.get(Want(kind, namespace, name)), Absent)

    def many(self, want: Want) -> tuple[Json, ...] | None:
        read = self.get(want)
        return read.items if isinstance(read, Found) else None

    def memo(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Keeps pure work across the rounds of one diagnosis, once all that it asks of this snapshot has been read.

        `compute` must ask for itself: a read that it takes from some object's cache would go unnoticed.
        """
        if not (known := self._memo.get(key)):
            self._asking.append(wants := dict[Want, None]())
            try:
                known = compute(), wants
            finally:
                self._asking.pop()
            if all(want in self.reads for want in wants):
                self._memo[key] = known
        self._asking[-1].update(known[1])
        result: T = known[0]
        return result
