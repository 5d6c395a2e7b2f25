"""Tells from the name of a variable, key or flag whether it holds a secret."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from knowledge.redact.characters import printable

# Every secret's name holds one of these.
STEMS = "pass|pw|secret|token|cred|auth|salt|cookie|key|pat|psk"
_ENDING = 40
_LONGEST_NAME = 253
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_HAS_STEM = re.compile(STEMS)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_PASSWORD_ENDINGS = ("password", "passwords", "passwd", "passphrase", "passcode", "pwd", "pass")
_NO_PASSWORDS = word_set("bypass compass surpass encompass overpass trespass multipass askpass oldpwd chpasswd")
_KEY_KINDS = word_set(
    "api app access private secret account signing encryption license licence master client auth shared ssh unseal"
    " recovery root admin hmac fernet session storage subscription deploy crypto aes jwt gossip"
)
_OPEN_KEY_KINDS = word_set("public pub sort partition cache foreign hash shard label topology lock object config")
# `JWT_SECRET` holds the secret itself, where `TLS_SECRET` may hold the name of a Secret.
_SECRET_KINDS = _KEY_KINDS - {"ssh", "storage", "admin", "root"} | word_set("oauth oidc webhook cookie token consumer")
# A pod refers to each of these by the name of its Secret.
_NAMED_KINDS = word_set("pull tls ssl cert certs certificate ca existing ingress target source")
_SWITCHES = word_set("no skip ask use allow enable disable has is prompt show max min num")
_PROXIES = word_set("proxy fastcgi uwsgi grpc first second")
_ADDRESSES = word_set("host hostname hosts port addr address server endpoint url uri domain service svc")
_ACCOUNTS = word_set("user username login db database schema")
# After the secret word, each of these says that the value is about a secret, and is not one.
_ABOUT = _ADDRESSES | word_set(
    "file files filename path paths dir directory folder location mount volume name names namespace ref arn id ids"
    " ttl expiry expires expiration expire lifetime age timeout interval duration seconds minutes hours days period"
    " enabled enable disabled required optional length len size min max count limit retries attempts rounds policy"
    " type kind mode method provider backend store engine manager source format encoding algorithm encryption encoder"
    " version prefix suffix header field param pattern regex issuer audience scope scopes region project role"
    " stdin env var command cmd helper script authentication auth check validation rotation reset accessor policies"
    " renewable error exception failed failure status username label annotation selector class plugin strategy"
    " profile column table"
    " sh bash py js ts rb go java php sql yaml yml json toml xml conf cfg ini properties tpl tmpl hcl crt"
)


class Holds(Enum):
    PASSWORD = auto()
    TOKEN = auto()
    SECRET_OR_ITS_NAME = auto()
    LIKELY_NO_SECRET = auto()
    """As `TLS_SECRET` and `TOKEN_URL_EU`, whose value is hidden only where it looks generated."""


@dataclass(frozen=True)
class SecretName:
    holds: Holds
    is_last_word: bool
    """The name ends with its secret word, as `DB_PASSWORD` does and `token-service` does not."""


def is_secret_name(name: str) -> bool:
    return (secret := secret_name(name)) is not None and secret.holds is not Holds.LIKELY_NO_SECRET


def secret_name(name: str) -> SecretName | None:
    return _secret_name(name) if len(name) <= _LONGEST_NAME and _HAS_STEM.search(name.lower()) else None


def names_an_address(name: str) -> bool:
    return _last_word(name).endswith(("host", "port")) or _last_word(name) in ("hostname", "addr", "address", "server")


def names_something_public(name: str) -> bool:
    """A host, a user or a database is evidence, even where a Secret supplies it."""
    return _ends_like_something_public(name[-_ENDING:]) and not is_secret_name(name)


@lru_cache(maxsize=4096)
def _ends_like_something_public(name: str) -> bool:
    last = _last_word(name)
    return last in _ABOUT - {"url", "uri"} or last.endswith((*_ACCOUNTS, "host", "port"))


def _last_word(name: str) -> str:
    return "".join(_WORD.findall(name[-_ENDING:])[-1:]).lower()


@lru_cache(maxsize=4096)
def _secret_name(name: str) -> SecretName | None:
    words = [word.lower() for word in _WORD.findall(printable(name))]
    # A name that begins with a date or a serial number is a migration's.
    if name == "PWD" or not words or words[0] in _SWITCHES or name[:4].isdigit():
        return None
    if words == ["pass"]:  # also a verdict and a count
        return SecretName(Holds.PASSWORD, is_last_word=False)
    is_about = False
    for place in reversed(range(len(words))):
        word, before, is_last = words[place], words[place - 1] if place else "", place == len(words) - 1
        if word == "id" and before == "secret" and is_last:  # half of Vault's AppRole login
            return SecretName(Holds.SECRET_OR_ITS_NAME, is_last)
        if holds := _holds(word, before, is_last, name.isupper()):
            return SecretName(Holds.LIKELY_NO_SECRET if is_about else holds, is_last)
        if word in _ABOUT and is_last:
            return None
        is_about |= word in _ABOUT
    return None


def _holds(word: str, before: str, is_last: bool, is_upper: bool) -> Holds | None:
    if word == "pass" and before in _PROXIES:
        return None
    if (word.endswith(_PASSWORD_ENDINGS) and word not in _NO_PASSWORDS) or word in ("pw", "rootpw", "bindpw"):
        return Holds.PASSWORD
    if word.endswith(("secret", "secrets", "credential", "credentials", "creds")):
        kind = word.removesuffix("s").removesuffix("secret") or before
        if kind in _NAMED_KINDS:
            return Holds.LIKELY_NO_SECRET
        return Holds.TOKEN if kind in _SECRET_KINDS and word.endswith("secret") else Holds.SECRET_OR_ITS_NAME
    if word.endswith("key"):
        kind = word.removesuffix("key") or before
        is_any_key = word == "key" and is_upper and is_last and bool(kind) and kind not in _OPEN_KEY_KINDS
        return Holds.TOKEN if kind in _KEY_KINDS else Holds.SECRET_OR_ITS_NAME if is_any_key else None
    is_last_word_only = is_last and word in ("salt", "cookie", "setcookie")
    if word.endswith(("token", "tokens")) or word in ("pat", "psk") or is_last_word_only:
        return Holds.TOKEN
    return Holds.TOKEN if word == "auth" and is_last and before not in ("password", "token") else None
