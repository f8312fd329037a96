"""Sampling dates, as people write them, to ISO 8601."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

DATE_COLUMNS = (
    *("date", "collection_date", "collection date", "collection-date", "sample_date"),
    *("sampling_date", "sample date", "date_collected", "collection_date_start"),
)
_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%d.%m.%Y", "%Y%m%d")
_DAY_OR_MONTH_FIRST = re.compile(r"(\d\d?)[/-](\d\d?)[/-](\d{4})")
_PARTIAL = re.compile(r"(\d{4}(-(0[1-9]|1[0-2]))?)(-XX|-00)*", re.IGNORECASE)
_TIME = re.compile(r"[T ]\d\d?:\d\d.*")
FULL = len("2020-01-31")


def iso_dates(texts: Sequence[str]) -> list[str] | None:
    """A year or a month alone stays one, and what is no date becomes empty.

    None if dates such as 03/04/2020 don't show whether the day or the month comes first.
    """
    plain = {text: _TIME.sub("", text) for text in set(texts)}
    open_ones = [found for text in plain.values() if (found := _DAY_OR_MONTH_FIRST.fullmatch(text))]
    day_first, month_first = (any(int(found[k]) > 12 for found in open_ones) for k in (1, 2))
    if day_first == month_first and any(int(found[1]) != int(found[2]) for found in open_ones):
        return None
    order = r"\3-\2-\1" if day_first else r"\3-\1-\2"
    dates = {text: _iso(_DAY_OR_MONTH_FIRST.sub(order, date)) for text, date in plain.items()}
    return [dates[text] for text in texts]


def _iso(text: str) -> str:
    if found := _PARTIAL.fullmatch(text):
        return found[1]
    for pattern in _FORMATS:
        with suppress(ValueError):
            return datetime.strptime(text, pattern).date().isoformat()
    return ""
