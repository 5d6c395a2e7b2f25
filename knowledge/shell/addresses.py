"""What a container dials, read from its commands, its environment or a line of its log."""

import ipaddress
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import re2

from knowledge.shell.command import Command

_HOST = r"[a-z0-9](?:[a-z0-9_.-]{0,251}[a-z0-9])?"
_URL = re2.compile(rf"(?i)\b([a-z][a-z0-9+]*)://(?:[^\s/@]*@)?({_HOST})\.?(?::(\d{{1,5}}))?(?:[/?,;\s\"')]|$)")
_HOST_PORT = re2.compile(rf"(?i)(?:^|[\s=,\"'(@])({_HOST}):(\d{{2,5}})(?:[/,:\s\"').]|$)")
_PAIR = re2.compile(rf"""(?i)/dev/tcp/({_HOST})/(\d+)|\(["']({_HOST})["'], *(\d{{2,5}})[),]""")
_KEYWORD = re2.compile(r"(?:^|\s)(host|port)=(\S+)")
# The kubelet sets one for each Service in the namespace.
_SERVICE_LINK = re2.compile(r"\$[{(]?(\w+)_SERVICE_HOST\b")
# A proxy's address, and those that the program itself answers on.
_NOT_DIALLED = re.compile(r"(?i)PROXY|LISTEN|BIND|ADVERTISE|ALLOWED|TRUSTED|CORS|(?:ROOT|PUBLIC|EXTERNAL|SITE)_?URL")
_HOST_NAME = re.compile(r"(?:HOST(?:NAME)?|SERVER|ADDR(?:ESS)?)$")
_MAY_HOLD_ADDRESS = re.compile(r"[:(]|host=|/dev/tcp/")
_MOST_VARIABLES = 500
_IS_HOST = re.compile(rf"{_HOST}\.?", re.IGNORECASE)
_SOURCE_FILE = re.compile(r"\.(?:go|py|java|js|ts|rb|rs|cc?|cpp|php|sh|sql|ya?ml|cs|scala|kt)$")

# fmt: off
_SCHEME_PORTS = {
    "http": 80, "https": 443, "postgres": 5432, "postgresql": 5432, "mysql": 3306, "mariadb": 3306, "redis": 6379,
    "rediss": 6379, "mongodb": 27017, "amqp": 5672, "amqps": 5671, "nats": 4222, "tcp": None, "grpc": None,
}
_CLIENT_PORTS = {
    "psql": 5432, "pg_isready": 5432, "pg_dump": 5432, "pg_restore": 5432, "createdb": 5432, "mysql": 3306,
    "mysqladmin": 3306, "mariadb": 3306, "mariadb-admin": 3306, "redis-cli": 6379, "valkey-cli": 6379,
    "mongo": 27017, "mongosh": 27017,
}
# fmt: on
_NETCATS = ("nc", "ncat", "netcat", "telnet")
_LOOKUPS = ("nslookup", "dig", "host", "getent", "ping")
_FETCHERS = ("curl", "wget")
_TAKE_A_VALUE = {"-w", "-i", "-q", "-s", "-W", "-c", "-t", "-o", "-O", "-H", "-X", "-T", "-m", "-u", "-d", "-P"}
_PROBES = (*_NETCATS, *_LOOKUPS, "pg_isready", "mysqladmin", "mariadb-admin", "dockerize", "wait4x")
_CLIENTS = frozenset((*_PROBES, *_FETCHERS, *_CLIENT_PORTS))
_NEVER_DIAL = ("echo", "printf", "chown", "sed", "cat", "grep", "awk", "date", "sleep", "install", "test", "[", "[[")


@dataclass(frozen=True)
class Address:
    host: str
    port: int | None = None
    lookup_only: bool = False
    """Only its name is looked up."""
    is_waited_for: bool = False
    """It is polled in a loop, or by a program that does nothing else."""

    def __str__(self) -> str:
        return f"{self.host}:{self.port}" if self.port else self.host

    @property
    def is_ip(self) -> bool:
        try:
            ipaddress.ip_address(self.host)
        except ValueError:
            return False
        return True

    @property
    def is_loopback(self) -> bool:
        return self.host in ("localhost", "::1", "0.0.0.0") or (self.is_ip and self.host.startswith("127."))


def address(host: str, port: object = None, *, lookup_only: bool = False, waited: bool = False) -> Address | None:
    host = host.strip("[]").lower()
    if host != "::1" and (not _IS_HOST.fullmatch(host) or host.isdigit()):
        return None
    digits = str(port)
    number = int(digits) if digits.isascii() and digits.isdigit() and len(digits) <= 5 else None
    return Address(host.rstrip("."), number, lookup_only, waited)


def addresses_in_text(text: str, *, waited: bool = False) -> list[Address]:
    found = [
        address(host, port or _SCHEME_PORTS.get(scheme.lower().partition("+")[0]), waited=waited)
        for scheme, host, port in _URL.findall(text)
        if port or scheme.lower().partition("+")[0] in _SCHEME_PORTS
    ]
    found += [address(a or c, b or d, waited=waited) for a, b, c, d in _PAIR.findall(text)]
    found += [
        address(host, port, waited=waited)
        for host, port in _HOST_PORT.findall(text.replace(",", " , "))
        if not _SOURCE_FILE.search(host) and host[-3:-2] != "T"  # a stack frame, or a timestamp
    ]
    return list(dict.fromkeys(filter(None, found)))


def is_probe(command: Command) -> bool:
    """It only asks whether something answers."""
    return command.program in _PROBES or "/dev/tcp/" in command.text


def is_client(command: Command) -> bool:
    return is_probe(command) or command.program in _CLIENTS


def names_a_client(text: str) -> bool:
    """A guess at `is_client`, for a script that has not been read yet."""
    return not _CLIENTS.isdisjoint(re.findall(r"[\w-]+", text))


def host_operand(command: Command) -> str:
    """The word that a client takes for a bare host name, as it stands."""
    operands = list(_operands(command))
    if command.program in _NETCATS:
        return operands[-2] if len(operands) > 1 else ""
    if command.program in _LOOKUPS:
        return next((word for word in operands if word not in ("hosts", "ahosts", "ahostsv4")), "")
    return _option(command, "h", "host") if command.program in _CLIENT_PORTS else ""


def addresses_in_command(command: Command, values: Mapping[str, str]) -> list[Address]:
    program = command.program
    if program in _NEVER_DIAL and "/dev/tcp/" not in command.text:
        return []
    waited = command.in_loop or is_probe(command) or "wait" in program
    operands = list(_operands(command))
    if found := addresses_in_text(command.text, waited=waited):
        return found
    single = None
    if (link := _SERVICE_LINK.search(command.text)) and link[1] != "KUBERNETES" and is_client(command):
        return list(filter(None, [address(link[1].replace("_", "-"), waited=waited)]))
    if program in _NETCATS and len(operands) > 1 and not any(_is_listen_flag(word) for word in command.words):
        single = address(operands[-2], operands[-1], waited=True)
    elif program in _LOOKUPS:
        single = address(host_operand(command), lookup_only=True, waited=True)
    elif program in _FETCHERS and operands:
        single = address(operands[-1].partition("/")[0], 80, waited=waited)
    elif program in _CLIENT_PORTS or "wait" in program:
        single = _client_address(command, values, waited)
    return [single] if single else []


def _is_listen_flag(word: str) -> bool:
    return word == "--listen" or (word[:1] == "-" and word[1:2] != "-" and "l" in word)


def _operands(command: Command) -> Iterator[str]:
    takes_value = _TAKE_A_VALUE - ({"-s", "-q", "-i", "-c"} if command.program in _FETCHERS else {"-u", "-d"})
    for previous, word in zip(command.words, command.words[1:], strict=False):
        is_value = (
            previous in takes_value or previous.endswith((">", "<")) or (previous[:1], previous[-1:]) == ("-", "w")
        )
        if word and not is_value and word[0] not in "-+@" and not set("<>") & set(word):
            yield word


def _client_address(command: Command, values: Mapping[str, str], waited: bool) -> Address | None:
    is_postgres = _CLIENT_PORTS.get(command.program) == _SCHEME_PORTS["postgres"]
    port_flag = "P" if command.program.startswith(("mysql", "mariadb")) else "p"
    keywords = dict(_KEYWORD.findall(command.text))
    defaults = {"host": values.get("PGHOST", ""), "port": values.get("PGPORT", "")} if is_postgres else {}
    host = _option(command, "h", "host") or (defaults | keywords).get("host", "")
    port = _option(command, port_flag, "port") or (defaults | keywords).get("port")
    return address(host, port or _CLIENT_PORTS.get(command.program), waited=waited)


def _option(command: Command, short: str, long: str) -> str:
    for word, following in zip(command.words, (*command.words[1:], ""), strict=True):
        if word == f"--{long}" or re.fullmatch(rf"-[qvw]?{short}", word):
            return following
        for prefix in (f"--{long}=", f"-{short}"):
            if word.startswith(prefix):
                return word.removeprefix(prefix)
    return ""


def is_never_dialled(variable: str) -> bool:
    return bool(_NOT_DIALLED.search(variable))


def addresses_in_environment(values: Mapping[str, str]) -> list[Address]:
    """Of thousands, the last are read: a container's own `env` follows what it imports."""
    possible = [
        (name, value)
        for name, value in values.items()
        if len(value) <= 2000 and (_HOST_NAME.search(name) or _MAY_HOLD_ADDRESS.search(value))
    ]
    found: list[Address | None] = []
    for name, value in possible[-_MOST_VARIABLES:]:
        if is_never_dialled(name):
            continue
        if (keywords := dict(_KEYWORD.findall(value))) and "host" in keywords:
            found.append(address(keywords["host"], keywords.get("port")))
        stem = _HOST_NAME.sub("", name)
        found += addresses_in_text(value) or ([address(value, values.get(stem + "PORT"))] if stem != name else [])
    return list(dict.fromkeys(each for each in found if each and each.host != "0.0.0.0"))


def ports_named_in(text: str) -> set[int]:
    """The usual ports of the kinds of server that a message names."""
    lowered = text.lower()
    return {port for kind, port in _SCHEME_PORTS.items() if port and not kind.startswith("http") and kind in lowered}
