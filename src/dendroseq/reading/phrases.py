"""Counts and lists as they appear in messages."""

from collections.abc import Sequence

SHOWN = 3
WIDTH = 60


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: str) -> str:
    """A user's text on one short line, with invisible characters spelled out."""
    return repr(text if len(text) <= WIDTH else f"{text[:WIDTH]}...")


def examples(texts: Sequence[str], shown: int = SHOWN) -> str:
    more = f" and {len(texts) - shown:,} more" if len(texts) > shown else ""
    return ", ".join(map(quoted, texts[:shown])) + more
