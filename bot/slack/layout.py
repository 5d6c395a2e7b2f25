"""Blocks, and fitting them into one message.

A message is a list of parts, each able to draw itself with fewer items. `fit` shrinks them in order of rank until the
whole is within Slack's limits, and says what it left out. Text arguments are mrkdwn from `bot.slack.text`.
"""

import hashlib
import json
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from bot.slack.text import label, length
from knowledge.model import Json
from knowledge.prose import count, listing

MAX_BLOCKS = 50
MAX_SECTION = 3000
MAX_ACTIONS = 25
MAX_LABEL = 75
MAX_VALUE = 2000
MAX_FALLBACK = 4000
# Slack has an undocumented cap on a whole message, met from about 11,000 characters.
BUDGET = 8000
ESSENTIAL = 100


@dataclass(frozen=True)
class Part:
    """`draw(n)` gives the blocks for its `n` most useful items. The lowest rank gives way first.

    No part goes below its `least` until every part is down to its own.
    """

    draw: Callable[[int], list[Json]]
    items: int
    noun: str
    rank: int = 0
    least: int = 0


@dataclass(frozen=True)
class Message:
    """`text` is the notification's text."""

    text: str
    blocks: list[Json]
    parts: tuple[Part, ...] = field(compare=False, repr=False)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps([self.text, self.blocks]).encode()).hexdigest()[:16]

    def shorter(self) -> "Message":
        """Returns the message at about half its size, for a retry after `msg_blocks_too_long`."""
        return fit(self.text, self.parts, budget=size(self.blocks) // 2)


def size(blocks: Sequence[Json]) -> int:
    return length(json.dumps(blocks, ensure_ascii=False))


def mrkdwn(text: str) -> Json:
    if not 0 < length(text) <= MAX_SECTION:
        raise ValueError(f"a text of {length(text)} characters does not fit a block: clip it, or use sections()")
    # Without verbatim, Slack turns bare URLs and @names in cluster text into links and mentions.
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def section(text: str, accessory: Json | None = None) -> Json:
    # Without expand, Slack may fold the cause or a command behind "see more".
    return {"type": "section", "text": mrkdwn(text), "expand": True} | ({"accessory": accessory} if accessory else {})


def sections(lines: Iterable[str]) -> list[Json]:
    """Returns as few sections as hold these lines, none of them split."""
    return [section("\n".join(group)) for group in pack(lines, MAX_SECTION)]


def context(text: str) -> Json:
    return {"type": "context", "elements": [mrkdwn(text)]}


def button(title: str, action_id: str, value: str = "", style: str = "") -> Json:
    """The title is raw text, and not mrkdwn."""
    if length(value) > MAX_VALUE:
        raise ValueError(f"the value of button {action_id} is over {MAX_VALUE} characters")
    text = {"type": "plain_text", "text": label(title, MAX_LABEL), "emoji": False}
    optional = {key: given for key, given in (("value", value), ("style", style)) if given}
    return {"type": "button", "text": text, "action_id": action_id, **optional}


def actions(*elements: Json) -> Json:
    if not 0 < len(elements) <= MAX_ACTIONS:
        raise ValueError(f"an actions block holds 1 to {MAX_ACTIONS} elements, not {len(elements)}")
    return {"type": "actions", "elements": list(elements)}


def pack(lines: Iterable[str], limit: int) -> list[list[str]]:
    """Returns groups of lines, each within `limit` once joined."""
    groups: list[list[str]] = []
    room = 0
    for line in lines:
        if not groups or length(line) > room:
            groups.append([])
            room = limit
        groups[-1].append(line)
        room -= length(line) + 1
    return groups


def whole(*blocks: Json, noun: str = "section", rank: int = ESSENTIAL) -> Part:
    """Returns blocks that are shown together or not at all."""
    items = 1 if blocks else 0
    return Part(lambda shown: list(blocks) if shown else [], items, noun, rank, items if rank >= ESSENTIAL else 0)


def listed(title: str, lines: Sequence[str], noun: str, rank: int = 0, least: int = 0) -> Part:
    """Returns a titled list that loses its last lines first."""
    heading = [title] if title else []
    return Part(lambda shown: sections([*heading, *lines[:shown]]) if shown else [], len(lines), noun, rank, least)


def fit(text: str, parts: Sequence[Part], budget: int = BUDGET) -> Message:
    if not 0 < length(text) <= MAX_FALLBACK:
        raise ValueError(f"a notification text holds 1 to {MAX_FALLBACK} characters, not {length(text)}")
    shown = [part.items for part in parts]

    def too_big(blocks: list[Json]) -> bool:
        return len(blocks) > MAX_BLOCKS or size(blocks) > budget

    def too_big_with(index: int, items: int) -> bool:
        return too_big(_draw(parts, [*shown[:index], items, *shown[index + 1 :]]))

    if not too_big(everything := _draw(parts, shown)):
        return Message(text, everything, tuple(parts))
    order = sorted(range(len(parts)), key=lambda index: (parts[index].rank, -index))
    for index, floor in [*((index, parts[index].least) for index in order), *((index, 0) for index in order)]:
        if not too_big_with(index, shown[index]):
            break
        if floor < shown[index]:
            fitting = bisect_left(range(floor + 1, shown[index]), True, key=lambda items: too_big_with(index, items))
            shown[index] = floor + fitting
    return Message(text, _draw(parts, shown), tuple(parts))


def combined(first: Message, second: Message) -> Message:
    """Joins two messages into one."""
    return fit(first.text, [*first.parts, *second.parts])


def notice(text: str) -> Message:
    """Returns a short message of one section."""
    return fit(text, [whole(section(text))])


def _draw(parts: Sequence[Part], shown: Sequence[int]) -> list[Json]:
    blocks: list[Json] = []
    lost: Counter[str] = Counter()
    for part, items in zip(parts, shown, strict=True):
        blocks += part.draw(items)
        lost[part.noun] += part.items - items
    if missing := [count(number, noun) for noun, number in lost.items() if number]:
        blocks.append(context(f"Left out to fit Slack's limits: {listing(missing, most=10)}."))
    return blocks
