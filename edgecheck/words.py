"""The wording of messages, and other people's text made safe to show."""

import re
from collections.abc import Iterable

# Control codes, line separators, direction overrides, and surrogates, which no encoding can write.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")


def printable(text: str) -> str:
    """The text on one line, with whatever could steer a terminal spelled out, as in `\\x1b`."""
    return _UNPRINTABLE.sub(lambda found: " " if found[0] in "\t\r\n" else ascii(found[0])[1:-1], text)


def quoted(value: object) -> str:
    """A user's value, fit to stand in a one-line message."""
    text = str(value)
    return f'"{printable(text[:40])}{"..." if len(text) > 40 else ""}"'


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def signed(gap: int) -> str:
    return f"{gap:+,}" if gap else "0"


def ordinal(number: int) -> str:
    """Such as "third" or "21st"."""
    if 1 <= number <= len(_ORDINALS):
        return _ORDINALS[number - 1]
    return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def listed(items: Iterable[object], most: int = 12) -> str:
    """Such as "1, 2 and 3". Past `most` items, the rest are only counted."""
    words = list(map(str, items))
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
