"""What a container is waiting for, and where that address came from."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import re2

from knowledge.checks.dependencies.waiting import Waiting
from knowledge.investigation.case import Case
from knowledge.investigation.corrections import corrected
from knowledge.investigation.fixes import advice
from knowledge.investigation.topics import servers_meant, servers_named, words_of
from knowledge.logs.scan import UNREACHABLE
from knowledge.logs.symptom import Symptom
from knowledge.model import Cause, Evidence, Fix
from knowledge.objects.environment import Variable
from knowledge.objects.services import service_at_ip
from knowledge.prose import code
from knowledge.shell.addresses import (
    Address,
    address,
    addresses_in_command,
    addresses_in_environment,
    addresses_in_text,
    is_client,
    is_never_dialled,
    is_probe,
    ports_named_in,
)
from knowledge.shell.locate import Correction
from knowledge.shell.progress import does_work, optional_steps, printed_by

_MOST_ADDRESSES = 6
_NETWORK_WORDS = re2.compile(r"(?i)time[d ]*out|connect|reach|unavailable|not (?:ready|up|available)|g[ai]v\w+ up")
_INTERPRETERS = ("python", "node", "ruby", "perl", "php")
_NETWORK_PARTS = ("dnsPolicy", "dnsConfig", "hostAliases", "hostNetwork")


def _word(text: str) -> re.Pattern[str]:
    return re.compile(rf"(?:(?<![\w.-])|(?<=:-)){re.escape(text)}(?![\w-]|\.\w)", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Wait(Waiting):
    """A wait for an address."""

    address: Address
    is_named_by_log: bool = False
    is_guess: bool = False
    """The run failed with no error in its log, and this is only an address that its command dials."""

    @property
    def does_not_resolve(self) -> bool:
        return self.lead is not None and self.lead.cause is Cause.DNS

    @property
    def opening(self) -> str:
        if self.what:
            return super().opening
        verb = "waits for" if self.case.is_running else "cannot reach"
        return f"{self.case.subject} {verb} {code(self.address)}"

    def variable_with(self, text: str) -> Variable | None:
        """The variable that holds this host or port: one that the command uses, then one whose name fits."""
        word, variables = _word(text), self.case.environment.variables.values()
        holders = [variable for variable in variables if word.search(variable.written or "")]
        script = self.case.script_text
        used = [variable for variable in holders if re.search(rf"\$[{{(]?{re.escape(variable.name)}\b", script)]
        used = used or [variable for variable in holders if re.search(rf"[\"'.]{re.escape(variable.name)}\b", script)]
        if not used and _word(text).search(script):
            return None
        names = ("PORT",) if text.isdigit() else ("HOST", "URL", "URI", "ADDR", "SERVER", "DSN", "ENDPOINT")
        holders = [variable for variable in holders if not is_never_dialled(variable.name)] or holders
        return max(
            used or holders, key=lambda variable: any(part in variable.name.upper() for part in names), default=None
        )

    @cached_property
    def variables(self) -> list[Variable]:
        found = (self.variable_with(str(part)) for part in (self.address.host, self.address.port) if part)
        return list({item.name: item for item in found if item}.values())

    @property
    def origin(self) -> list[Evidence]:
        if self.variables:
            return [variable.evidence(self.case.pod) for variable in self.variables]
        host = _word(self.address.host)
        if file := next((file for file in self.case.named_files if host.search(file.text or "")), None):
            return [
                Evidence(
                    f"The address is written in {code(file.path)}, from ConfigMap {code(file.mount.holder)}",
                    file.source,
                )
            ]
        if host.search(" ".join(self.case.container.argv)):
            return [self.case.fact("The address is written in the container's command")]
        secret = [variable for variable in self.case.environment.variables.values() if variable.kind == "Secret"]
        return [
            variable.evidence(self.case.pod)
            for variable in secret
            if re.search("URL|URI|HOST|DSN", variable.name.upper())
        ][:2]

    def corrected(self, wrong: str, right: str) -> Fix:
        """Puts `right`, which comes from the cluster, where the pod's own objects have `wrong`."""
        return corrected(self.case, Correction(self.address, wrong, right))

    def with_port(self, port: int) -> Fix:
        host, wrong, declared = self.address.host, str(self.address.port), self.case.declared_text
        if _word(wrong).search(declared) or host not in declared:
            return self.corrected(wrong, str(port))
        if re.search(rf"(?://|@){re.escape(host)}(?:[/?\s]|$)", declared):
            return self.corrected(host, f"{host}:{port}")
        return advice("set-address", f"Have it dial port `{port}`: with none given, its client uses `{wrong}`.")

    def depends_on(self, cause: Cause, *, is_shared: bool) -> tuple[str, ...]:
        parts = [f"env:{variable.name}" for variable in self.variables]
        if not is_shared:
            parts += ["command", "args"] if not self.variables else []
            parts += _NETWORK_PARTS if cause is Cause.DNS else []
        return tuple(parts)


def waits_of(case: Case, lead: Symptom | None) -> list[Wait]:
    if not case.may_have_waited:
        return []
    if lead and (lead.from_kubelet or (lead.cause not in UNREACHABLE and not lead.is_hint)):
        return []
    values = case.environment.values
    optional = [
        command
        for command in optional_steps(case.commands)
        if not lead and (is_probe(command) or command.after == "||")
    ]
    steps = [command for command in (case.commands if lead else case.ahead) if command not in optional]
    commanded = [found for command in steps for found in addresses_in_command(command, values)]
    commanded = commanded or _read_by_program(case)
    configured = addresses_in_environment(values)
    if lead and (logged := _logged(lead, [*commanded, *configured])):
        named = _resolved_from(case, logged, commanded or configured)
        return [Wait(case=case, address=candidate, lead=lead, is_named_by_log=True) for candidate in named or [logged]]
    if not commanded:
        configured = _about(configured, values, lead.text if lead else "", case.container.name)
    if lead and lead.cause in UNREACHABLE:
        suspects = _suspects(lead, commanded or case.addresses_announced or configured)
    elif case.log.errors and not lead and not case.is_running:
        suspects = commanded if _gave_up(case) else []
    else:
        waits_by_name = "wait" in case.container.name and not commanded
        suspects = (
            configured
            if waits_by_name
            else [candidate for candidate in commanded if candidate.is_waited_for or not case.log.raw]
        )
    # The runtime can lose the end of a long log, and the error with it.
    is_guess = not (suspects or lead or case.is_running or case.log.errors)
    suspects = [candidate for candidate in commanded if not candidate.is_loopback] if is_guess else suspects
    distinct = {(candidate.host, candidate.port): candidate for candidate in suspects}
    # An address that is only in its settings, or is one of several, may not be the one that it is stuck on.
    is_certain = len(distinct) == 1 and suspects[0] in commanded
    return [
        Wait(case=case, address=suspect, lead=lead, is_guess=is_guess, is_certain=is_certain)
        for suspect in list(distinct.values())[:_MOST_ADDRESSES]
    ]


def _about(configured: list[Address], values: Mapping[str, str], *topics: str) -> list[Address]:
    """An application's settings name many servers, itself among them. Its words, or its name, tell which it awaits."""
    meant = next(filter(None, (servers_meant(words_of(topic)) for topic in topics)), set[str]())
    by_name = addresses_in_environment(
        {name: value for name, value in values.items() if meant and meant & servers_meant(words_of(name))}
    )
    fitting = [
        found for found in configured if found in by_name or meant & servers_named(words_of(found.host), [found.port])
    ]
    others = [found for found in configured if not found.is_loopback]
    return fitting or (others if others or meant else configured)


def _resolved_from(case: Case, logged: Address, declared: list[Address]) -> list[Address]:
    """Many clients print only the IP address that a name led to."""
    if not logged.is_ip or logged.is_loopback or any(candidate.host == logged.host for candidate in declared):
        return []
    names = list(
        dict.fromkeys(
            candidate for candidate in declared if not candidate.is_ip and logged.port in (None, candidate.port)
        )
    )
    if names and (owner := service_at_ip(case.snapshot, case.namespace, logged.host)):
        return [candidate for candidate in names if candidate.host.partition(".")[0] == owner.name][:1]
    return names if len(names) == 1 and not names[0].is_loopback else []


def _read_by_program(case: Case) -> list[Address]:
    """The addresses in a program that is given inline or mounted, and in the variables that it names."""
    sources = [" ".join(command.words[1:]) for command in case.commands if command.program.startswith(_INTERPRETERS)]
    text = "\n".join([*sources, *(file.text or "" for file in case.scripts if sources or file.key.endswith(".py"))])
    words, values = set(re.findall(r"\w+", text.lower())), case.environment.values
    possible = (name for name in values if words.issuperset(re.findall(r"\w+", name.lower())))
    named = {name: values[name] for name in possible if _word(name).search(text)}
    found = [*addresses_in_text(text), *addresses_in_environment(named)]
    polls = bool(re.search(r"\b(?:while|for)\b", text)) and "sleep" in text
    return [replace(item, is_waited_for=polls) for item in found]


def _gave_up(case: Case) -> bool:
    """Its unknown last error is about the network, or is what the script prints when a probe has failed."""
    reading = case.log
    said = reading.raw[reading.errors[-1]].strip()
    place = next((place for place, command in enumerate(case.commands) if printed_by(command) == said), 0)
    steps = [
        command for command in case.commands[:place] if does_work(command) and command.program not in ("[", "test")
    ]
    return bool(_NETWORK_WORDS.search(said)) or any(map(is_client, steps[-1:]))


def _logged(lead: Symptom, declared: list[Address]) -> Address | None:
    if lead.cause not in UNREACHABLE:
        return None
    found = address(lead.captured("host"), lead.captured("port"))
    # A resolver's own address shows up in a failed lookup.
    written = [candidate for candidate in addresses_in_text(lead.text) if candidate.port != 53 and candidate.port != 0]
    if found is None or (found.is_ip and not found.is_loopback):
        found = next((candidate for candidate in written if not candidate.is_ip), found or next(iter(written), None))
    if found is None or f'{found.host} "' in lead.text:  # the word before a name that is no name
        return None
    same = [
        candidate
        for candidate in declared
        if candidate.host == found.host or (candidate.is_loopback and found.is_loopback)
    ]
    if twin := next(
        (candidate for candidate in same if found.port in (None, candidate.port) or candidate.port is None), None
    ):
        return replace(twin, port=found.port or twin.port)
    # "waiting for database" names no host, unless the pod's own settings say that it is one.
    return None if lead.is_hint and found.port is None else found


def _suspects(lead: Symptom, declared: list[Address]) -> list[Address]:
    """An error without an address often names the kind of server, whose usual port tells it from the others."""
    port = lead.captured("port")
    fitting = [candidate for candidate in declared if not port or str(candidate.port) == port or candidate.port is None]
    return [candidate for candidate in fitting if candidate.port in ports_named_in(lead.text)] or fitting
