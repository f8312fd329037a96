"""The errors that users are expected to meet. Each is one line: what, where, and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class DendroseqError(ValueError):
    """A problem that the user can fix."""

    status = 1


class InputError(DendroseqError):
    """The data can't be used as it is."""


class SettingsError(DendroseqError):
    """A key or a value is wrong."""

    status = 2


def nearest(word: str, choices: Iterable[str]) -> str:
    """The valid choice that `word` most resembles."""
    by_folded = {choice.lower(): choice for choice in choices}
    return by_folded[get_close_matches(word.lower(), by_folded, n=1, cutoff=0)[0]]
