"""Counts, lists and amounts as they appear in messages and figures."""

from collections.abc import Sequence
from decimal import ROUND_CEILING, Context

SHOWN = 3
WIDTH = 60
LONGEST_LABEL = 100
LINKAGE_TITLES = {
    "min": "Single linkage (min)",
    "max": "Complete linkage (max)",
    "mean": "Average linkage (mean, UPGMA)",
    "divisive": "Divisive clustering (DIANA)",
    "directional": "Directional error collapsing",
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: str) -> str:
    """A user's text on one short line, with invisible characters spelled out."""
    return repr(text if len(text) <= WIDTH else f"{text[:WIDTH]}...")


def some_of(shown: Sequence[str], count: int) -> str:
    """The first few of so many."""
    return ", ".join(shown) + f" and {count - len(shown):,} more" * (count > len(shown))


def examples(texts: Sequence[str], shown: int = SHOWN) -> str:
    return some_of([quoted(text) for text in texts[:shown]], len(texts))


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def cut_between(low: float, high: float) -> str:
    """`low`, rounded up to few digits but still below `high`. As a cut, it includes `low` alone."""
    for digits in range(4, 18):
        # Just under `low`, or a float's last bit could raise 0.03 to 0.03001.
        rounded = Context(digits, ROUND_CEILING).create_decimal_from_float(low * (1 - 1e-13))
        if rounded < high:
            break
    return f"{rounded.normalize():f}"


def size_in_words(size: float) -> str:
    for unit, factor in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6)):
        if size >= factor:
            return f"{size / factor:,.{int(size < 100 * factor)}f} {unit}"
    return f"{size / 1e3:.0f} kB"


def time_in_words(seconds: float) -> str:
    for unit, factor in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * factor:
            return f"{seconds / factor:,.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"


def drawable(text: str) -> str:
    """Users' text, fit to draw. Ids often differ at their ends, so the middle gives way."""
    if not text.isprintable():
        text = "".join(letter if letter.isprintable() else " " for letter in text)
    half = LONGEST_LABEL // 2
    return text if len(text) <= LONGEST_LABEL else f"{text[: half - 3]}...{text[-half:]}"


def lower_first(text: str) -> str:
    return text[:1].lower() + text[1:]
