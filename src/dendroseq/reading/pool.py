"""Collect sequence records from any source, keeping each spelling only once."""

from array import array
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from dendroseq.reading.letters import clean, fault
from dendroseq.reading.roster import Roster, blame

MAX_LETTERS = 4_000_000_000

Entry = tuple[str, str, str, Mapping[str, str], str]
"""Id, description, letters as given, further columns, and why the record is left out, if known."""

NO_FIELDS: Mapping[str, str] = {}


@dataclass(eq=False)
class Pool:
    roster: Roster = field(default_factory=Roster)
    spellings: dict[bytes, int] = field(default_factory=dict)  # letters as given -> their number
    cleaned: list[bytes] = field(default_factory=list)  # per spelling
    spelled: "array[int]" = field(default_factory=lambda: array("q"))  # per record: its spelling
    rejected: dict[str, list[int]] = field(default_factory=dict)  # reason -> records
    letters: int = 0

    def add(self, source: str, sample: str, entries: Iterable[Entry]) -> int:
        """Takes in one file's records, and returns how many there were."""
        before = len(self.spelled)
        for name, description, letters, fields, reason in entries:
            given = letters.encode(errors="replace")
            try:
                self.roster.add(name, description, sample, fields)
                spelling = self.spellings.get(given)
                self.spelled.append(self._new(given) if spelling is None else spelling)
            except ValueError as problem:
                raise blame(source, len(self.spelled) - before + 1, name, problem) from None
            if reason:
                self.rejected.setdefault(reason, []).append(len(self.spelled) - 1)
        return len(self.spelled) - before

    def _new(self, given: bytes) -> int:
        cleaned = clean(given)
        if problem := fault(cleaned):
            raise ValueError(problem)
        self.letters += len(cleaned)
        if self.letters > MAX_LETTERS:
            raise ValueError(f"is past the limit of {MAX_LETTERS:,} letters; split the input")
        self.spellings[given] = len(self.cleaned)
        self.cleaned.append(cleaned)
        return len(self.cleaned) - 1
