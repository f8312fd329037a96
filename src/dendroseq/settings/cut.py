"""A place to cut a tree, as the user wrote it."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from dendroseq.settings import values


@dataclass(frozen=True)
class Cut:
    """`name` heads the cut's column and names its folder."""

    name: str

    @classmethod
    def parse(cls, value: Any) -> "Cut":
        cut = cls("".join(values.text(value).lower().split()))
        try:
            if cut.kind == "count":
                values.whole(1)(cut.name.removeprefix("k="))
            elif cut.kind != "auto" and cut.height < 0:
                raise ValueError
        except ValueError:
            raise ValueError(
                "should be a distance (12), an identity up to 100% (97%), "
                "a count of 1 or more (k=5), or auto"
            ) from None
        return cut

    @property
    def kind(self) -> Literal["auto", "count", "identity", "distance"]:
        if self.name == "auto":
            return "auto"
        if self.name.startswith("k="):
            return "count"
        return "identity" if self.name.endswith("%") else "distance"

    @property
    def count(self) -> int:
        """The number of clusters that a `count` cut asks for."""
        return int(float(self.name.removeprefix("k=")))

    @property
    def height(self) -> Fraction:
        """The largest distance within an `identity` or `distance` cut."""
        number = values.fraction(self.name.removesuffix("%"))
        return 1 - number / 100 if self.kind == "identity" else number

    def __str__(self) -> str:
        return self.name
