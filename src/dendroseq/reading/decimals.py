"""Numbers in the cells of a table, with a decimal point or a decimal comma."""

import re
from collections.abc import Sequence

import numpy as np

from dendroseq.reading.tables import Table
from dendroseq.words import quoted

# Wider than what can be read: a column of 1,234.5 must be refused, not taken for text.
_NUMBER_LIKE = re.compile(
    r"\(?[-+\u2212]?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?[-)%]?|[-+]?(?i:inf(inity)?)"
)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def looks_like_number(cell: str) -> bool:
    return bool(_NUMBER_LIKE.fullmatch(cell))


def has_decimal_commas(table: Table) -> bool:
    cells = [(row, cell) for row in table.top for cell in row.cells[:100]]
    commas = [(row, cell) for row, cell in cells if "," in cell and looks_like_number(cell)]
    points = sum("." in cell and looks_like_number(cell) for _, cell in cells)
    if table.separator == ";":  # what spreadsheets write where the comma is decimal
        return len(commas) >= points
    if commas and not points and all(_THOUSANDS.fullmatch(cell) for _, cell in commas):
        row, cell = commas[0]
        raise table.error(
            row,
            f"the comma in {quoted(cell)} may mark decimals or thousands; "
            "use a decimal point, and nothing between thousands",
        )
    return len(commas) > points


def parse(cells: Sequence[str], decimal_commas: bool) -> np.ndarray:
    """A float per cell; NaN where it holds no number."""
    if decimal_commas:
        cells = [cell.replace(".", "?").replace(",", ".") for cell in cells]
    try:
        return np.array(cells, np.float64)
    except ValueError:
        return np.array([_number(cell) if cell else np.nan for cell in cells], np.float64)


def advice(decimal_commas: bool) -> str:
    return f"write a plain number such as -1234{',' if decimal_commas else '.'}5"


def _number(cell: str) -> float:
    try:
        return float(cell.replace("\u2212", "-"))
    except ValueError:
        return np.nan
