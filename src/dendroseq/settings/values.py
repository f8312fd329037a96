"""Turn a value as typed (in YAML, after `--config`, as a flag, in Python) into its type.

Each parser raises ValueError with the rest of a sentence that starts with the key and value.
"""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from dendroseq.errors import nearest

LARGEST = 10**18  # fits 64 bits
BOOLEANS = {"yes": "true", "on": "true", "1": "true", "no": "false", "off": "false", "0": "false"}

type Parser[T] = Callable[[Any], T]


def text(value: Any) -> str:
    if isinstance(value, dict | list | tuple):
        raise ValueError("should be a single value")
    return str(value)


def names(value: Any) -> str:
    """One or several, with commas between them."""
    return ",".join(map(text, value)) if isinstance(value, list | tuple) else text(value)


def path(value: Any) -> str:
    return os.path.expanduser(text(value))  # noqa: PTH111


def paths(value: Any) -> tuple[str, ...]:
    return tuple(map(path, value)) if isinstance(value, list | tuple) else (path(value),)


def boolean(value: Any) -> bool:
    return choice("true", "false", aliases=BOOLEANS)(value) == "true"


def whole(low: int, high: int | None = None, words: tuple[str, ...] = ()) -> Parser[Any]:
    """A whole number in a range, or one of some words."""

    def parse(value: Any) -> int | str:
        word = text(value).strip().lower()
        if word in words:
            return word
        digits = word.removesuffix(".0")
        if digits.isdecimal() and low <= float(digits) <= (high or LARGEST):
            return int(digits)
        numbers = f"from {low} to {high}" if high else f"of {low} or more"
        raise ValueError("should be " + " or ".join([*words, f"a whole number {numbers}"]))

    return parse


def fraction(value: Any) -> Fraction:
    """A number of 0 or more, exactly as written."""
    digits = text(value).strip()
    # Three digits of exponent can overflow a float, and nine keep Fraction busy for hours.
    if not re.fullmatch(r"\+?(\d{1,30}\.?\d{0,30}|\.\d{1,30})([eE][-+]?\d\d?)?", digits):
        raise ValueError("should be a number of 0 or more, of ordinary size")
    return Fraction(digits)


def number(value: Any) -> float:
    return float(fraction(value))


def share(value: Any) -> str:
    """A share in %, from `5%` or `0.05`."""
    written = text(value).strip()
    percent = fraction(written.removesuffix("%")) * (1 if written.endswith("%") else 100)
    if percent > 100:
        raise ValueError("should be a share up to 100%, such as 5% or 0.05")
    return f"{float(percent):g}%"


def choice(*names: str, aliases: dict[str, str] | None = None) -> Parser[str]:
    meanings = {name: name for name in names} | (aliases or {})

    def parse(value: Any) -> str:
        word = text(value).strip().lower()
        if word in meanings:
            return meanings[word]
        listed = f" (choices: {', '.join(names)})" if len(names) < 10 else ""
        raise ValueError(f"is unknown; did you mean '{nearest(word, meanings)}'?{listed}")

    return parse


def several[T](parse_one: Parser[T], at_least_one: bool = True) -> Parser[tuple[T, ...]]:
    """A list, a single value, or values with commas between them. Repeats count once."""

    def parse(value: Any) -> tuple[T, ...]:
        if isinstance(value, str):
            value = [item for item in value.strip("[] ").split(",") if item.strip()]
        items = list(value) if isinstance(value, Iterable) else [value]
        if at_least_one and not items:
            raise ValueError("needs at least one value")
        parsed = []
        for item in items:
            try:
                parsed.append(parse_one(item))
            except ValueError as error:
                blame = f"has '{str(item).strip()}', which " if len(items) > 1 else ""
                raise ValueError(f"{blame}{error}") from None
        return tuple(dict.fromkeys(parsed))

    return parse


@dataclass(frozen=True)
class Cut:
    """A place to cut a tree, as the user wrote it. `name` heads its column and names its folder."""

    name: str

    @classmethod
    def parse(cls, value: Any) -> Cut:
        cut = cls("".join(text(value).lower().split()))
        try:
            if cut.form == "count":
                whole(1)(cut.name.removeprefix("k="))
            elif cut.form != "auto" and cut.height < 0:
                raise ValueError
        except ValueError:
            raise ValueError(
                "should be a distance (12), an identity up to 100% (97%), "
                "a count of 1 or more (k=5), or auto"
            ) from None
        return cut

    @property
    def form(self) -> Literal["auto", "count", "identity", "distance"]:
        if self.name == "auto":
            return "auto"
        if self.name.startswith("k="):
            return "count"
        return "identity" if self.name.endswith("%") else "distance"

    @property
    def is_threshold(self) -> bool:
        """Whether its height is known without the tree."""
        return self.form in ("distance", "identity")

    @property
    def count(self) -> int:
        """The number of clusters that a `count` cut asks for."""
        return int(float(self.name.removeprefix("k=")))

    @property
    def height(self) -> Fraction:
        """The largest distance within an `identity` or `distance` cut."""
        given = fraction(self.name.removesuffix("%"))
        return 1 - given / 100 if self.form == "identity" else given

    def equals(self, other: Cut) -> bool:
        """Whether it is the same place, as 2 and 2.0 are."""
        if self.form == other.form and self.is_threshold:
            return self.height == other.height
        return self == other

    def __str__(self) -> str:
        return self.name
