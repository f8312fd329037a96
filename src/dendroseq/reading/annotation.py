"""What `color_by` and `label_by` say about each record."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Annotation:
    """Per record, in input order; empty where a record has no value, None where not asked for."""

    groups: list[str] | None  # from `color_by`
    labels: list[str] | None  # from `label_by`
    remarks: list[str]  # such as ids that matched nothing
