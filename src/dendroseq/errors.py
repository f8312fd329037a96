"""The errors that users are expected to meet. Each is one line: what, where, and the remedy."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import NoReturn

ERROR_PREFIX = "dendroseq: error: "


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


@contextmanager
def in_one_line() -> Iterator[None]:
    """Ends the program with one line, and no traceback, on an error that the user can fix."""
    try:
        yield
    except DendroseqError as error:
        _exit(str(error), error.status)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _exit(f"{place}{error.strerror or error}; put that right, and the same command resumes", 1)
    except MemoryError:
        _exit("out of memory; give the job more, or set tree: false with a cut such as 97%", 1)
    except KeyboardInterrupt:
        sys.exit(130)


def _exit(message: str, status: int) -> NoReturn:
    print(ERROR_PREFIX + " ".join(message.splitlines()), file=sys.stderr, flush=True)
    raise SystemExit(status) from None
