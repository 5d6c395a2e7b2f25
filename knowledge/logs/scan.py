"""Reads a log for its symptoms, and sets aside the errors that the program survived."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate, takewhile

import re2

from knowledge.logs.catalog import Catalog, Match, Tag
from knowledge.logs.line_kinds import Line, LineKind, read_line, shape, timeless
from knowledge.logs.messages import is_telling, message_in, shares_a_word
from knowledge.logs.normalise import LINE_CHARACTERS
from knowledge.logs.records import details, read_lines, split_lines
from knowledge.logs.symptom import SetAside, Symptom
from knowledge.model import Cause, Specificity, Want

UNREACHABLE = (Cause.DEPENDENCY, Cause.DNS)
_ENDED_BY_CONNECTING = (*UNREACHABLE, Cause.TLS, Cause.CREDENTIALS)
# Progress after an error, counted so that one line that reports progress is worth several that merely follow.
_PROGRESS_POINTS = {LineKind.PROGRESS: 6, LineKind.CONNECTED: 6, LineKind.PLAIN: 1}
_SOME_PROGRESS = 6
_MUCH_PROGRESS = 24
_PROGRESS_KINDS = (LineKind.PROGRESS, LineKind.CONNECTED)
_REPORTS_TO_GO_ON = 3
_RECORDS_JOINED = 50
_LOOP_TURNS = 3
_STEP_REACH = 200
# Python tries these and recovers, as `mkdir -p` does from a missing parent; what it raises next is the failure.
_TRIED_FIRST = ("FileNotFoundError", "KeyError", "ModuleNotFoundError")
_TIDYING_OR_PROBING = re2.compile(r"(?:^(?:rm|rmdir|unlink): |/sys/fs/cgroup/).*No such file")
_FETCHING = re2.compile(r"(?i)fetch|download|://")
_MOUNTING = re2.compile(r"^u?mount: ")
_AFTER_NO_MOUNT = (Cause.CONFIG, Cause.PERMISSION, Cause.PRIVILEGE, Cause.MOUNT, Cause.NODE, Cause.DISK)


@dataclass(frozen=True)
class Reading:
    raw: tuple[str, ...] = ()
    lines: tuple[Line, ...] = ()
    symptoms: tuple[Symptom, ...] = ()
    """Every line that a signature matched, with those that are set aside."""
    errors: tuple[int, ...] = ()
    """The lines of the final failing stretch that read as errors, recognised or not."""
    want: Want | None = None
    """The read that it came from. A container that never ran has none."""


def read_log(text: str, catalog: Catalog, source: str, *, running: bool) -> Reading:
    raw = split_lines(text)
    scan = _Scan(read_lines(raw), catalog, running)
    symptoms = [scan.symptom(places, source) for places in scan.repeats.values()]
    if all(symptom.set_aside for symptom in symptoms) and (step := scan.last_step(source)):
        symptoms.append(step)
    return Reading(raw, scan.lines, tuple(symptoms), scan.final_errors())


def _best_match(catalog: Catalog, text: str, *, running: bool) -> Match | None:
    matches = (hit for hit in catalog.match(text) if not hit.signature.step)
    return next((hit for hit in matches if running or hit.signature.cause is not Cause.NEVER_EXITS), None)


def _message(lines: tuple[Line, ...], index: int) -> str:
    return " ".join(message_in(lines[place].record).text for place in (index, *details(lines, index)))


class _Scan:
    def __init__(self, lines: tuple[Line, ...], catalog: Catalog, running: bool) -> None:
        self.lines, self.catalog, self.running = lines, catalog, running
        # A cache of a method would make a cycle, which keeps the log until the next garbage collection.
        self.match = cache(partial(_best_match, catalog, running=running))
        self.matches = {index: found for index in range(len(lines)) if (found := self._match_at(index))}
        self._match_whole_records()
        self.repeats: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for index, found in sorted(self.matches.items()):
            self.repeats[found.signature.id, *(found.captures.get(name, "") for name in ("host", "port"))].append(index)
        self.records = list(accumulate(int(not line.continues) for line in lines))
        self.innermost_causes = {self.records[index]: index for index in sorted(self.matches) if lines[index].is_cause}
        self.message = cache(partial(_message, lines))
        self.reports = [0, *accumulate(self._reports_progress(index) for index in range(len(lines)))]
        errors = [index for index in range(len(lines)) if self._is_error(index)]
        self.last_error = None if running else self._last_real_error(errors)
        self.failures = [index for index in errors if index == self.last_error or not self._is_dismissed(index)]
        self.progress = [0, *accumulate(self._progress_points())]
        self.known_errors = [index for index in self.failures if index in self.matches and not lines[index].is_mild]
        self.connections = [
            i for i, line in enumerate(lines) if line.kind is LineKind.CONNECTED and i not in self.matches
        ]

    def _match_at(self, index: int) -> Match | None:
        line = self.lines[index]
        is_source_code = index > 0 and self.lines[index - 1].text.lstrip().startswith('File "') and line.continues
        if line.kind is LineKind.NOISE or is_source_code:
            return None
        # Flattening a JSON record drops the keys, which a pattern may need.
        return self.match(line.text) or (self.match(line.record[:LINE_CHARACTERS]) if line.record[:1] == "{" else None)

    def _match_whole_records(self) -> None:
        """An error and its details may say together what neither does alone."""
        for head in [index for index, line in enumerate(self.lines) if line.is_failure][-_RECORDS_JOINED:]:
            places = [head, *details(self.lines, head)]
            whole = self.match(" ".join(self.lines[place].text.strip() for place in places))
            parts = (self.matches[place].signature.specificity for place in places if place in self.matches)
            if whole and whole.signature.specificity > max(parts, default=-1):
                self.matches[head] = whole

    def _last_real_error(self, errors: list[int]) -> int | None:
        """The error that a failed run ended on. No later line dismisses it, and a bare "failed" does not replace it."""
        real = [index for index in errors if self._is_real(index)][-_RECORDS_JOINED:]
        if not real:
            return None
        for index in reversed(real):
            if index in self.matches or self._tells(index):
                return index if self._reaches(index, real[-1]) else real[-1]
        return real[-1]

    def _is_real(self, index: int) -> bool:
        line = self.lines[index]
        is_wait = line.kind is LineKind.WAITING and not self.matches[index].signature.specificity
        return not line.is_mild and not is_wait and (line.is_fatal or not line.says_it_goes_on)

    def _reaches(self, index: int, later: int) -> bool:
        return self.reports[later] <= self.reports[index + 1]

    def _tells(self, index: int) -> bool:
        return is_telling(self.message(index))

    def _reports_progress(self, index: int) -> bool:
        return self.lines[index].kind in _PROGRESS_KINDS and index not in self.matches

    def last_step(self, source: str) -> Symptom | None:
        """Returns the step that the program was in the middle of, where no signature knows why it got no further."""
        if self.running:
            places, shown = self._turn_of_loop(), None
        elif self.failures:
            shown = self.failures[-1] if self.last_error is None else self.last_error
            places = self._around(shown)
        else:
            return None
        for index in places:
            for match in self.catalog.match(self.lines[index].text):
                # A wait is the only step that a loop can be stuck in, and the only one that explains no error.
                if match.signature.step and (match.signature.cause is Cause.DEPENDENCY) == self.running:
                    line = index if shown is None else shown
                    return Symptom(match, self.lines[line].text, source, line, line)
        return None

    def _around(self, error: int) -> list[int]:
        """An error's stack frames, the unfinished work just before it, and then the error itself."""
        below = range(error + 1, min(len(self.lines), error + _STEP_REACH))
        above = takewhile(lambda index: not self.lines[index].says_it_goes_on, reversed(range(error)[-_STEP_REACH:]))
        near = [
            *takewhile(lambda index: self.lines[index].kind in (LineKind.NOISE, LineKind.DETAIL), below),
            *takewhile(lambda index: self._progress_between(index, error) < _SOME_PROGRESS, above),
        ]
        return [index for index in (*near, error) if not (self.lines[index].is_done or index in self.matches)]

    def _turn_of_loop(self) -> list[int]:
        """The log's last lines, latest first, as far as they repeat earlier ones."""
        start = max(0, len(self.lines) - _STEP_REACH)
        texts = [shape(line.text) for line in self.lines[start:]]
        repeated = takewhile(lambda place: texts[place] in texts[:place], reversed(range(len(texts))))
        return [start + place for place in repeated]

    def _is_error(self, index: int) -> bool:
        if index in self.matches:
            return self.matches[index].signature.cause is not Cause.NEVER_EXITS
        return self.lines[index].is_failure

    def _progress_points(self) -> list[int]:
        points = [0 if i in self.matches else _PROGRESS_POINTS.get(line.kind, 0) for i, line in enumerate(self.lines)]
        if self.running and self.matches:
            # What a retry loop prints on every turn is no progress.
            seen: set[bytes] = set()
            last_error = max(self.matches)
            for index in range(max(0, last_error - 100), min(len(points), last_error + 100)):
                if points[index]:
                    text = timeless(self.lines[index].text)
                    if index < last_error:
                        seen.add(text)
                    elif text in seen:
                        points[index] = 0
        return points

    def _is_dismissed(self, index: int) -> bool:
        line, following = self.lines[index], self.lines[index + 1 : index + 2]
        if line.says_it_goes_on and not line.is_fatal:
            return line.is_mild or bool(following)
        return any(
            after.says_it_goes_on and after.kind is not LineKind.ERROR and not after.is_frame for after in following
        )

    def _progress_between(self, start: int, end: int) -> int:
        return self.progress[end] - self.progress[start + 1] if end > start else 0

    def symptom(self, places: list[int], source: str) -> Symptom:
        if self.last_error in places:
            places = places[: places.index(self.last_error) + 1]
        last = places[-1]
        match, text = self.matches[last], self.lines[last].text
        if match.signature.cause is Cause.NEVER_EXITS:
            return Symptom(match, text, source, last, last, not self.failures or self.failures[-1] < last)
        reason = self._why_set_aside(places)
        first = next(place for place in places if place == last or self._progress_between(place, last) < _MUCH_PROGRESS)
        standing = not reason and not self._is_dismissed(last) and not self._was_outlived(places)
        return Symptom(match, text, source, first, last, standing, set_aside=reason)

    def _why_set_aside(self, places: list[int]) -> SetAside | None:
        last = places[-1]
        if last == self.last_error:
            # Only a line that reports the very thing done can set the last error aside.
            return SetAside.CONNECTED if self._connected_after(last) and not self.lines[last].is_fatal else None
        if survival := self._survival(last):
            return survival
        reasons = {
            SetAside.HANDLED: self._was_handled(last),
            SetAside.INCIDENTAL: self._was_incidental(last),
            SetAside.POLLED: self._is_poll(places),
            SetAside.WRAPS_ANOTHER: self._wraps_another(last),
            SetAside.ONLY_A_WARNING: self._is_only_a_warning(places),
            SetAside.ENDED_ON_ANOTHER: self._ended_on_another(last),
        }
        return next((reason for reason, holds in reasons.items() if holds), None)

    def _survival(self, index: int) -> SetAside | None:
        line, signature = self.lines[index], self.matches[index].signature
        if self._is_dismissed(index):
            return SetAside.WENT_ON
        if self._connected_after(index):
            return SetAside.CONNECTED
        is_wait = line.kind is LineKind.WAITING
        if is_wait and not signature.specificity and not self.running and self._moved_on_from(index):
            return SetAside.MOVED_ON
        # What a failed run prints after its last error is no progress.
        horizon = len(self.lines) if self.running or line.is_mild or is_wait else self.failures[-1]
        return SetAside.PROGRESSED if self._progress_between(index, horizon) >= _MUCH_PROGRESS else None

    def _connected_after(self, index: int) -> bool:
        connected = bisect_right(self.connections, index) < len(self.connections)
        is_curable = index in self.matches and self.matches[index].signature.cause in _ENDED_BY_CONNECTING
        return connected and is_curable and self._progress_between(index, len(self.lines)) > 0

    def _wraps_another(self, index: int) -> bool:
        """The innermost `Caused by` under it is recognised at least as well."""
        inner = self.innermost_causes.get(self.records[index], index)
        own, other = self.matches[index].signature, self.matches[inner].signature
        return inner > index and other.specificity >= own.specificity and other.cause is not own.cause

    def _is_only_a_warning(self, places: list[int]) -> bool:
        """A warning explains a failed run only where the run gave up on that very thing, or says nothing else."""
        index, ending = places[-1], self.last_error
        line, signature = self.lines[index], self.matches[index].signature
        if self.running or not (line.is_mild or line.says_it_goes_on):
            return False
        was_retried = len(places) > 1 or line.says_it_waits
        if ending is not None and ending > index:
            if not self._reaches(index, ending):
                return True
            place = bisect_right(self.known_errors, index)
            errors = {*self.known_errors[place : place + 1], ending}
            return not any(self._refers_to(error, index, was_retried=was_retried) for error in errors)
        if ending is not None and not self._is_dismissed(ending) and not self._connected_after(ending):
            return not line.says_it_waits or self._progress_between(ending, index) < _MUCH_PROGRESS
        # A signature of one tool's own wording knows at which level that tool reports its failure.
        return line.is_mild and not was_retried and signature.specificity < Specificity.TOOL

    def _refers_to(self, error: int, warning: int, *, was_retried: bool) -> bool:
        """The error may be no more than the verdict on that warning."""
        known, line, cause = self.matches.get(error), self.lines[warning], self.matches[warning].signature.cause
        # Package managers warn of each failed fetch, and then report that they found no such package.
        is_fetch = cause in _ENDED_BY_CONNECTING and (line.says_it_waits or _FETCHING.search(line.text))
        if known and known.signature.cause is Cause.DOWNLOAD and is_fetch:
            return True
        if known and known.signature.specificity:
            return known.signature.cause is cause
        # An error at the level of ordinary output is a child's, which the program passed on.
        is_relayed = line.kind is LineKind.ERROR and not line.is_warning and warning == error - 1
        gave_up = was_retried and self.lines[error].says_it_gives_up
        is_bare = not known and not self._tells(error)
        is_vague = bool(known) or self.lines[error].says_it_gives_up
        return (
            is_bare or gave_up or (is_relayed and is_vague) or shares_a_word(self.message(error), self.message(warning))
        )

    def _gives_up(self, index: int) -> bool:
        return self.lines[index].says_it_gives_up or not self._tells(index)

    def _ended_on_another(self, index: int) -> bool:
        """The program reported progress after it, and then died of something that no signature knows."""
        ending = self.last_error
        if ending is None or ending <= index or ending in self.matches or self._gives_up(ending):
            return False
        return self.reports[ending] - self.reports[index] >= (1 if self.lines[ending].is_fatal else _REPORTS_TO_GO_ON)

    def _was_handled(self, index: int) -> bool:
        if not self.lines[index].text.startswith(_TRIED_FIRST):
            return False
        is_chained = any(line.text.startswith("During handling") for line in self.lines[index + 1 : index + 3])
        return is_chained and any(place > index and hit.signature.specificity for place, hit in self.matches.items())

    def _is_poll(self, places: list[int]) -> bool:
        """A 404 on every turn of a wait loop says that a service is not ready, not that a download fails."""
        last = places[-1]
        if len(places) == 1 or Tag.NOT_FOUND not in self.matches[last].tags:
            return False
        if "status" not in self.matches[last].captures or self._survival(places[-2]):
            return False
        return any(
            hit.signature.cause is Cause.DEPENDENCY and not hit.signature.specificity and not self._survival(place)
            for place in range(places[-2], last)
            if (hit := self.matches.get(place))
        )

    def _was_incidental(self, index: int) -> bool:
        """A step that scripts let fail, followed by an error that does not come of it."""
        text, later = self.lines[index].text, self.failures[bisect_right(self.failures, index) :]
        if _TIDYING_OR_PROBING.search(text):
            return any(not self.lines[place].is_mild for place in later)
        if not _MOUNTING.search(text):
            return False
        signatures = (self.matches[place].signature for place in later if place in self.matches)
        return any(signature.specificity and signature.cause not in _AFTER_NO_MOUNT for signature in signatures)

    def _moved_on_from(self, index: int) -> bool:
        """It did something else, and failed at that."""
        return self.failures[-1] not in self.matches and self._progress_between(index, self.failures[-1]) > 0

    def _was_outlived(self, places: list[int]) -> bool:
        index = places[-1]
        later = self.failures[bisect_right(self.failures, index) :]
        if self._progress_between(index, later[-1] if later else len(self.lines)) >= _SOME_PROGRESS:
            return True
        if self.lines[index].is_mild and any(not self.lines[place].is_mild for place in later):
            return True
        return self.matches[index].signature.cause in UNREACHABLE and self._retries_got_further(places)

    def _retries_got_further(self, places: list[int]) -> bool:
        """A name that did not resolve, or a port that was closed, only on a loop's first turns."""
        index, cause = places[-1], self.matches[places[-1]].signature.cause
        retried = len(places) > 1 or any(line.kind is LineKind.WAITING for line in self.lines[index : index + 3])
        for others in self.repeats.values():
            other = self.matches[others[-1]].signature
            if len(others) - bisect_right(others, index) >= _LOOP_TURNS and self.running:
                return True
            is_new = others[0] > index and other.cause is not cause and other.specificity >= Specificity.OPERATION
            if retried and is_new and other.cause is not Cause.NEVER_EXITS:
                return True
        return False

    def final_errors(self) -> tuple[int, ...]:
        if not self.failures:
            return ()
        end = len(self.lines) if self.running else self.last_error or self.failures[-1]
        final = (index for index in self.failures if self._progress_between(index, end) < _MUCH_PROGRESS)
        return tuple(index for index in final if self.last_error is None or not self.lines[index].is_mild)


def shows_progress(whole: str, recent: str) -> bool:
    """Whether the recent end of a log says anything new, other than that it waits or fails."""
    lines, fresh = split_lines(whole), split_lines(recent)
    before = {timeless(line) for line in lines[: max(0, len(lines) - len(fresh))][-200:]}
    news = {
        timeless(line) for line in fresh[-200:] if read_line(line).kind not in (LineKind.ERROR, LineKind.WAITING)
    } - before
    return len(news) > 1 or (bool(news) and len(fresh) == 1)
