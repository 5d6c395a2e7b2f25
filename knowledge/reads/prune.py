"""The door into a Snapshot: whatever the source, a read is cut down to its shape and redacted before it is clipped.

`admit` hides what a read shows to be secret by itself. `scrub` then hides what all the reads together have taught.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any, Protocol

from knowledge.model import Found, Json, Read, Unread, Want
from knowledge.reads.kept_fields import ENV_SOURCE, KEPT_ANNOTATIONS, SHAPES, Leaf, Shape
from knowledge.reads.kinds import LOG
from knowledge.reads.secrets import Clues, Secrets
from knowledge.redact import REDACTED, printable, redact, redact_argv
from knowledge.redact.known import spellings
from knowledge.redact.names import names_something_public
from knowledge.redact.values import is_secret_value

LOG_LINES = 2000
LOG_CHARACTERS = 256 * 1024
VALUE_CHARACTERS = 32 * 1024
_MARGIN = 16 * 1024
CLIPPED = "\n[clipped]"
# A word that a cut goes through is dropped, since half of a secret could not be recognised later.
_CUT_WORD = re.compile(r"\S{0,200}")
# Argo CD's mark holds only names, but reads as a setting and its value where the first is one such as `vault-token`.
_TRACKING_ID = re.compile(r"[a-z0-9._-]+:[a-z0-9.-]*/[A-Z][A-Za-z0-9]*:[a-z0-9-]*/[a-z0-9.-]+")


class _Redactor(Protocol):
    names: set[str]

    def text(self, text: str, /) -> str: ...
    def argv(self, argv: tuple[str, ...], /) -> Sequence[str]: ...
    def setting(self, name: str, value: str, /) -> str: ...


class Forms:
    """A pod, its replicas and their templates repeat the same texts, so one snapshot searches each of them once."""

    def __init__(self) -> None:
        self.text, self.argv, self.is_secret = cache(_redacted_text), cache(_redacted_argv), cache(is_secret_value)


def _redacted_text(text: str) -> tuple[str, set[str]]:
    found = set[str]()
    return _clipped(redact(text, found)), found


def _redacted_argv(argv: tuple[str, ...]) -> tuple[list[str], set[str]]:
    found = set[str]()
    return list(map(_clipped, redact_argv(argv, found))), found


class _ByForm:
    def __init__(self, clues: Clues, forms: Forms) -> None:
        self.clues, self.names, self._forms = clues, clues.names, forms
        self.found: set[str] = set()

    def text(self, text: str) -> str:
        kept, found = self._forms.text(text[: VALUE_CHARACTERS + _MARGIN])
        self.found |= found
        self.clues.texts.add(kept)
        return kept

    def argv(self, argv: tuple[str, ...]) -> list[str]:
        kept, found = self._forms.argv(argv)
        self.found |= found
        self.clues.texts.update(kept)
        return kept

    def setting(self, name: str, value: str) -> str:
        if self._forms.is_secret(name, value):
            self.clues.values |= spellings(value[:VALUE_CHARACTERS], is_certain=True)
            if "\n" in value:  # a whole file, whose own forms say which of its words are secret
                self.found |= self._forms.text(value[:VALUE_CHARACTERS])[1]
            return REDACTED
        kept = self.text(value)
        if names_something_public(name):
            self.clues.public[kept] = name
        return kept


class _ByValue:
    def __init__(self, secrets: Secrets) -> None:
        self.names: set[str] = set()
        self.text = cache(lambda text: _clipped(secrets.hide(text)))

    def argv(self, argv: tuple[str, ...]) -> list[str]:
        return list(map(self.text, argv))

    def setting(self, _: str, value: str) -> str:
        return self.text(value)


# Gives what to keep of a value, or None.
_Pruner = Callable[[Any, _Redactor], Any]


@dataclass(frozen=True)
class Admitted:
    read: Read
    clues: Clues


def admit(want: Want, read: Read, forms: Forms) -> Admitted:
    redactor = _ByForm(clues := Clues(), forms)
    if isinstance(read, Unread):
        read = Unread(redactor.text(read.reason), read.forbidden)
    elif isinstance(read, Found) and want.kind == LOG:
        # The margin keeps a credential that straddles the cut whole until it has been seen.
        read = Found(text=_tail(redact(_tail(read.text, LOG_CHARACTERS + _MARGIN, 2 * LOG_LINES), redactor.found)))
        clues.texts.add(read.text)
    elif isinstance(read, Found):
        items = read.items
        if want.kind == "ConfigMap" and not want.name:
            # They are listed only for their names, and the rest belongs to other workloads.
            items = tuple({"metadata": item.get("metadata")} for item in items)
        read = Found(tuple(_object(want.kind, item, redactor) for item in items))
        # Objects that were not asked for by name or label belong to other workloads, and so do their variables.
        if want.name or want.labels:
            clues.note_objects(read)
    clues.values.update(*(spellings(value, is_certain=False) for value in redactor.found))
    return Admitted(read, clues)


def scrub(want: Want, admitted: Admitted, secrets: Secrets) -> Read:
    read = admitted.read
    if not secrets.are_in(admitted.clues):
        return read
    if isinstance(read, Unread):
        return Unread(secrets.hide(read.reason), read.forbidden)
    if not isinstance(read, Found) or want.kind == LOG:
        return Found(text=_tail(secrets.hide(read.text))) if isinstance(read, Found) else read
    redactor = _ByValue(secrets)
    items = tuple(_object(want.kind, item, redactor) for item in read.items)
    for item in items if want.kind == "ConfigMap" else ():
        secrets.hide_keys(item)
    return Found(items)


def admit_object(kind: str, raw: Json) -> Json:
    return _object(kind, raw, _ByForm(Clues(), Forms()))


def _object(kind: str, raw: Json, redactor: _Redactor) -> Json:
    kept: Json = (_BY_KIND[kind](raw, redactor) if kind in _BY_KIND else None) or {}
    return {"kind": kind, "metadata": {}} | kept


def _tail(log: str, characters: int = LOG_CHARACTERS, lines: int = LOG_LINES) -> str:
    if len(log) > characters:
        log = _CUT_WORD.sub("", log[-characters:], count=1)
    return "\n".join(log.split("\n")[-lines - 1 :])


def _mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _sequence(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _pruner(shape: Shape) -> _Pruner:
    """A shape is turned into functions once, since a storm sends every field of every pod through them."""
    if isinstance(shape, dict):
        return _fields(shape)
    if isinstance(shape, list):
        return _items(_pruner(shape[0]))
    if isinstance(shape, Leaf):
        return _LEAVES[shape]
    return _name if shape is str else lambda value, _: value if type(value) is shape else None


def _fields(shape: dict[str, Shape]) -> _Pruner:
    pruners = {key: _pruner(inner) for key, inner in shape.items()}

    def prune(value: object, redactor: _Redactor) -> Json | None:
        if not isinstance(value, dict):
            return None
        fields = {}
        for key, inner in value.items():
            if key in pruners and (kept := pruners[key](inner, redactor)) is not None:
                fields[key] = kept
        return fields

    return prune


def _items(prune: _Pruner) -> _Pruner:
    return lambda value, redactor: [kept for item in _sequence(value) if (kept := prune(item, redactor)) is not None]


def _name(value: object, redactor: _Redactor) -> str | None:
    if name := value if type(value) is str and value.isprintable() else _string(value):
        redactor.names.add(name)
    return name


def _string(value: object) -> str | None:
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, date):  # YAML reads an unquoted timestamp as one
        return value.isoformat()
    return str(value) if isinstance(value, int | float) else None


def _text(value: object, redactor: _Redactor) -> str | None:
    return None if (text := _string(value)) is None else redactor.text(text)


def _url(value: object, redactor: _Redactor) -> str | None:
    """A token can stand where a user's name does, and a password can hold any character, so all before `@` goes."""
    if not isinstance(value, str):
        return None
    scheme = found[0] if (found := re.match(r"[A-Za-z][\w+.-]{0,20}://", value)) else ""
    address = re.split(r"[?#]", value.removeprefix(scheme).rpartition("@")[2], maxsplit=1)[0]
    return _text(scheme + address, redactor)


def _clipped(text: str) -> str:
    if len(text.removesuffix(CLIPPED)) <= VALUE_CHARACTERS:
        return text
    return _CUT_WORD.sub("", text[:VALUE_CHARACTERS][::-1], count=1)[::-1] + CLIPPED


def _strings(value: object) -> dict[str, str]:
    return {printable(str(k)): text for k, v in _mapping(value).items() if (text := _string(v)) is not None}


def _variable(value: object, redactor: _Redactor) -> Json | None:
    variable: Json | None = _VARIABLE(value, redactor)
    if variable is not None and (text := _string(_mapping(value).get("value"))) is not None:
        variable["value"] = redactor.setting(variable.get("name", ""), text)
    return variable


_LEAVES: dict[Leaf, _Pruner] = {
    Leaf.TEXT: _text,
    Leaf.URL: _url,
    Leaf.ARGV: lambda value, redactor: list(redactor.argv(tuple(_WORDS(value, redactor)))),
    Leaf.PORT: lambda value, _: value if type(value) is int else _string(value),
    Leaf.STRINGS: lambda value, _: _strings(value),
    Leaf.ANNOTATIONS: lambda value, redactor: {
        key: (text if _TRACKING_ID.fullmatch(text) else redactor.text(text))[:300]
        for key, text in _strings(
            {k: v for k, v in _mapping(value).items() if str(k).startswith(KEPT_ANNOTATIONS)}
        ).items()
    },
    Leaf.DATA: lambda value, redactor: {key: redactor.setting(key, text) for key, text in _strings(value).items()},
    Leaf.KEYS: lambda value, _: dict.fromkeys(_strings(value), ""),
    Leaf.ENV: _variable,
}
_WORDS: _Pruner = _items(lambda value, _: _string(value))
_VARIABLE = _pruner({"name": str, "valueFrom": ENV_SOURCE})
_BY_KIND = {kind: _pruner(shape) for kind, shape in SHAPES.items()}
