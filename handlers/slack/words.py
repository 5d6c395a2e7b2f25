"""Words that are no command: a pod's name, a namespace, a question, or none of these."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from bot.cluster.reader import Reader
from bot.lookup.answers import answer_for
from bot.lookup.in_text import Unsearched
from bot.lookup.model import Lookup, Unresolved
from bot.lookup.namespaces import has_pods, means_namespace
from bot.lookup.search import exactly_named
from bot.lookup.text_patterns import text_of
from bot.pagerduty import PagerDutyError
from bot.questions.answering import answer_question
from bot.questions.model import Question
from bot.questions.subject import named_anywhere, workload_in_view
from bot.questions.understand import understand
from bot.questions.unmatched import answer_unmatched
from bot.requests.handoff import list_stuck
from bot.requests.query import Query, send_answers
from bot.service import Service
from bot.slack.asker import Asker
from bot.slack.client import SlackError
from handlers.arguments import MOST_CHARACTERS, BadRequest, parse_lookup, plain
from handlers.slack.message_target import named_in

_AS_IN_KUBECTL = re.compile(r"^\W*kubectl |(?:^|\s)--?[a-z]|\b\d+/\d+\s+[A-Z]|^\w{2,}/\S*(?: \S+)?$")


def question_in(text: str) -> Question:
    return understand(plain(text)) if len(text) <= MOST_CHARACTERS else Question()


async def answer_words(service: Service, asker: Asker, text: str) -> str:
    """Returns the outcome, for the log."""
    words, lookup = _Words(service, asker, text), None
    try:
        lookup = parse_lookup(text)
    except BadRequest:
        # A slip in a command is told as one. Only a sentence is not.
        if not words.question.topics and (not asker.thread_ts or _AS_IN_KUBECTL.search(text)):
            raise
    return (await words.as_name(lookup) if lookup else None) or await words.as_question()


@dataclass(frozen=True)
class _Words:
    service: Service
    asker: Asker
    text: str

    @cached_property
    def question(self) -> Question:
        return question_in(self.text)

    async def as_name(self, lookup: Lookup) -> str | None:
        """Returns None, having said nothing, where the words are better taken as a question."""
        service, asker = self.service, self.asker
        reader = service.reader(lookup.cluster, asker.channel)
        if not await self._may_be_name(reader, lookup):
            return None
        readers = [reader] if lookup.cluster else service.readers(asker.channel)
        if not (lookup.namespace or lookup.kind) and await means_namespace(readers, lookup.name):
            return await list_stuck(service, asker, lookup.name, lookup.cluster)
        answers = await answer_for(reader, lookup, service.catalog)
        if isinstance(answers, Unresolved) and not await self._was_meant_as_name(reader, lookup, answers):
            return None
        return await send_answers(service, Query(asker, lookup), reader.access, answers)

    async def as_question(self) -> str:
        workload = await workload_in_view(self.service, self.asker)
        if self.question.topics and (about := workload or await self._named_nearby()):
            return await answer_question(self.service, self.asker, self.question, about)
        return await answer_unmatched(self.service, self.asker, plain(self.text), workload)

    async def _may_be_name(self, reader: Reader, lookup: Lookup) -> bool:
        """In a conversation, "ok" is not the start of `okta-proxy`. A workload called `history` keeps its name."""
        is_talk = self.asker.thread_ts and (self.question.topics or self.question.is_small_talk)
        if not is_talk or await self._is_placed(reader, lookup):
            return True
        if "?" in self.text:
            return False
        for reading in (lookup, *lookup.alternatives):
            found = await exactly_named(reader, reading.name, reading.namespace)
            if any(reading.kind in ("", target.kind) for target in found):
                return True
        return not (self.question.is_small_talk or self.asker.in_thread or self.asker.is_in_dm)

    async def _is_placed(self, reader: Reader, lookup: Lookup) -> bool:
        """The question's word is not the name's, as in `kubectl logs POD` or, with such a namespace, `POD logging`."""
        if _AS_IN_KUBECTL.search(self.text) and not understand(f"{lookup.name} {lookup.namespace}").topics:
            return True
        readings = (lookup, *lookup.alternatives)
        namespaces = [reading.namespace for reading in readings if not understand(reading.name).topics]
        return any([await has_pods(reader, namespace) for namespace in namespaces])

    async def _was_meant_as_name(self, reader: Reader, lookup: Lookup, outcome: Unresolved) -> bool:
        """One hyphen proves nothing: "post-mortem" has it too."""
        if outcome.is_ambiguous:
            return True
        if self.question.topics:
            is_in_namespace = not self.asker.thread_ts and await has_pods(reader, lookup.namespace)
            return is_in_namespace or await self._is_placed(reader, lookup)
        has_marks = lookup.namespace or outcome.suggestions or re.search(r"\d|-.*-", lookup.name)
        if ("-" in lookup.name and has_marks) or (lookup.kind and "/" in self.text) or _AS_IN_KUBECTL.search(self.text):
            return True
        return not (self.asker.thread_ts and await workload_in_view(self.service, self.asker))

    async def _named_nearby(self) -> Lookup | None:
        """With no incident in view, the question itself must name a workload, or else the thread's first message."""
        service, asker, lookups = self.service, self.asker, list[Lookup]()
        with suppress(Unsearched, PagerDutyError, SlackError):
            if self.question.names:
                lookups = await named_in(service, asker.channel, plain(self.text))
            if not lookups and asker.in_thread:
                root, *_ = await service.slack.thread(asker.channel, asker.thread_ts) or [{}]
                lookups = await named_in(service, asker.channel, text_of(root))
        if not lookups and (found := await named_anywhere(service.reader("", asker.channel), self.question.names)):
            return Lookup(found.name, found.namespace, found.kind, found.cluster)
        return lookups[0] if len(lookups) == 1 else None
