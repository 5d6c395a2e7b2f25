"""From what a person asked for to one pod or workload, or to the reason why not.

Every reading is tried as an exact name before any is searched for, so `pod ns` costs one round trip.
"""

import asyncio
import re
from dataclasses import replace

from bot.cluster.reader import Reader
from bot.lookup.model import Lookup, Resolved, Unresolved
from bot.lookup.search import MOST_KEPT, Candidate, Fit, Search
from knowledge.model import Found, Read, Target, Unread, Want
from knowledge.objects.workloads import controller_of
from knowledge.prose import code
from knowledge.reads.kinds import NOT_SERVED

DEADLINE_SECONDS = 30.0
_OF_A_DEPLOYMENT = re.compile(r"(?P<replica_set>(?P<deployment>.{1,63})-[b-df-hj-np-tv-z0-9]{6,10})-[a-z0-9]{5}")


async def resolve(reader: Reader, lookup: Lookup, seconds: float = DEADLINE_SECONDS) -> Resolved | Unresolved:
    try:
        async with asyncio.timeout(seconds):
            outcome = await _resolve(reader, lookup)
    except TimeoutError:
        return _unread(lookup, Unread(f"the search took over {seconds:g} s; an exact pod and namespace need none"))
    if isinstance(outcome, Resolved):
        return replace(outcome, note=f"{outcome.note} {cluster_note(reader, lookup)}".strip())
    return outcome


def cluster_note(reader: Reader, lookup: Lookup) -> str:
    if reader.cluster or not lookup.cluster:
        return ""
    return f"initdiag reads one cluster, which has no name, so it may not be {code(lookup.cluster)}."


async def _resolve(reader: Reader, lookup: Lookup) -> Resolved | Unresolved:
    refused: Unresolved | None = None
    readable = []
    for reading in (lookup, *lookup.alternatives):
        outcome = await _exactly(reader, reading)
        if outcome is None:
            readable.append(reading)
        elif not isinstance(outcome, Unread):
            return outcome
        elif outcome.forbidden or reader.access.refusal(Want("Pod", reading.namespace)):
            # A namespace that may not be read is what the wrong one of two readings looks like, too.
            refused = refused or _unread(reading, outcome)
        else:
            return _unread(reading, outcome)
    searches = []
    for reading in readable:
        search = Search(reading, reader.cluster)
        await search.run(reader)
        if chosen := _choose(search):
            return chosen
        searches.append(search)
    # The reading whose namespace holds something is the one that was meant.
    if meant := next((tried for tried in searches if tried.has_objects), None):
        return await _not_found(reader, meant)
    if refused and lookup not in readable:
        return refused
    return await _not_found(reader, searches[0])


async def _exactly(reader: Reader, lookup: Lookup) -> Resolved | Unresolved | Unread | None:
    kind = lookup.kind or "Pod"
    if lookup.namespace:
        want = Want(kind, lookup.namespace, lookup.name)
        reads = await _with_its_deployment(reader, want)
        if isinstance(read := reads[want], Found):
            return Resolved(Target(reader.cluster, lookup.namespace, kind, lookup.name), reads=reads)
        return read if isinstance(read, Unread) and not _needs_its_pods(lookup, read) else None
    namesakes, gap = await _namesakes(reader, lookup)
    if len(namesakes) > 1:
        reason = f"{code(lookup.name)} is in more than one namespace. Say which."
        return Unresolved(reason, tuple(map(_typed, namesakes[:MOST_KEPT])), is_ambiguous=True)
    if namesakes:
        return Resolved(namesakes[0], _gap_note(gap))
    return gap if gap and not (gap.forbidden or _needs_its_pods(lookup, gap)) else None


async def _with_its_deployment(reader: Reader, want: Want) -> dict[Want, Read]:
    """A generated name gives the pod's Deployment away, and reading both at once spares the diagnosis a round trip."""
    if not (want.kind == "Pod" and (named := _OF_A_DEPLOYMENT.fullmatch(want.name))):
        return {want: await reader.read(want)}
    guess = Want("Deployment", want.namespace, named["deployment"])
    guessed = asyncio.create_task(reader.read(guess))
    try:
        read = await reader.read(want)
        owner = controller_of(read.items[0]) if isinstance(read, Found) else {}
        is_right = (owner.get("kind"), owner.get("name")) == ("ReplicaSet", named["replica_set"])
        return {want: read, guess: await guessed} if is_right else {want: read}
    finally:
        guessed.cancel()


def _needs_its_pods(lookup: Lookup, read: Unread) -> bool:
    """A Rollout that cannot be read is searched for among the pods."""
    return lookup.kind == "Rollout" and (read.forbidden or read.reason == NOT_SERVED)


async def _namesakes(reader: Reader, lookup: Lookup) -> tuple[list[Target], Unread | None]:
    """Returns what has exactly this name in any namespace, and why that list may be incomplete."""
    kind, targets, gap = lookup.kind or "Pod", [], None
    async for page in reader.pages(Want(kind, fields=f"metadata.name={lookup.name}")):
        if isinstance(page, Found):
            targets += [Target(reader.cluster, item["metadata"]["namespace"], kind, lookup.name) for item in page.items]
        elif isinstance(page, Unread):
            gap = gap or page
    return targets, gap


def _choose(search: Search) -> Resolved | Unresolved | None:
    candidates, asked = search.candidates, code(search.lookup.name, 253)
    if not candidates or candidates[0].fit is Fit.NEAR:
        return None
    best = candidates[0]
    rivals = [candidate for candidate in candidates if candidate.rank[:2] == best.rank[:2]]
    if len(rivals) > 1:
        reason = f"{asked} fits more than one. Say which."
        return Unresolved(reason, _suggestions(rivals), is_ambiguous=True, is_inexact=best.fit is not Fit.EXACT)
    # That a pod is gone is known from its own read, or else only from a whole list.
    gap = search.unread.get(search.lookup.kind or "Pod")
    found = code(best.target.ref, 280) + ("" if search.lookup.namespace else f" in {code(best.target.namespace)}")
    if best.fit is Fit.EXACT:
        note = ""
    elif best.fit is Fit.PREFIX:
        note = f"Took {asked} to mean {found}."
    else:
        state = "was not seen" if gap and not search.lookup.namespace else "is gone"
        note = f"{search.lookup.kind or 'Pod'} {asked} {state}, so this is about its workload, {found}."
    return Resolved(best.target, f"{note} {_gap_note(gap)}".strip())


async def _not_found(reader: Reader, search: Search) -> Unresolved:
    lookup = search.lookup
    kind = lookup.kind or "Pod"
    suggestions = _suggestions(search.candidates)
    if gap := search.unread.get(kind):
        return replace(_unread(lookup, gap), suggestions=suggestions)
    where = f"in {code(lookup.namespace)}" if lookup.namespace else "in any namespace that initdiag may show here"
    reason = f"There is no {kind.lower()} {code(lookup.name, 253)} {where}."
    if lookup.namespace and not search.has_objects:
        reason += " That namespace has no pods, or does not exist."
    if lookup.namespace:
        suggestions = await _elsewhere(reader, search) + suggestions
    if gap := next(iter(search.unread.values()), None):
        reason += f" Not every workload could be searched: {gap.reason}."
    return Unresolved(reason, suggestions[:MOST_KEPT])


async def _elsewhere(reader: Reader, search: Search) -> tuple[str, ...]:
    """The namespace may be the mistake. All of them are searched only where it offers nothing near."""
    anywhere = replace(search.lookup, namespace="")
    namesakes, _ = await _namesakes(reader, anywhere)
    if namesakes or search.candidates:
        return tuple(map(_typed, namesakes))
    wider = Search(anywhere, reader.cluster)
    await wider.run(reader)
    return _suggestions(wider.candidates)


def _unread(lookup: Lookup, read: Unread) -> Unresolved:
    where = f" in {code(lookup.namespace)}" if lookup.namespace else ""
    advice = " Name its namespace." if not lookup.namespace and read.forbidden else ""
    reason = f"Could not look for {code(lookup.name, 253)}{where}: {read.reason}.{advice}"
    return Unresolved(reason, unread=True, is_passing=not read.forbidden)


def _gap_note(gap: Unread | None) -> str:
    return f"The search was incomplete: {gap.reason}." if gap else ""


def _suggestions(candidates: list[Candidate]) -> tuple[str, ...]:
    return tuple(_typed(candidate.target) for candidate in candidates)


def _typed(target: Target) -> str:
    return f"{target.name if target.kind == 'Pod' else target.ref} {target.namespace}"
