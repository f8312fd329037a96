"""A strip: a few rows of cells whose state stays in registers while the columns stream past.

This is the only code that depends on the costs and the alphabet. It goes straight to LLVM, which
takes milliseconds, and the rest of the kernel calls it by its address.
"""

from functools import cache
from typing import NamedTuple

from llvmlite import ir

from dendroseq.compiling import ENTRY, assemble, intrinsic
from dendroseq.pairwise.kernel.cell import cell
from dendroseq.pairwise.kernel.vectors import (
    BYTES,
    COLUMNS,
    I64,
    LETTERS,
    REGISTERS,
    WIDTH,
    WORDS,
    Bits,
    fold,
    load,
    look_up,
    shuffle,
    store,
)

SIGNATURE = ir.FunctionType(ir.VoidType(), [I64] * 5)


class Strip(NamedTuple):
    rows: int
    address: int


@cache
def compile_strip(mismatch: int, gap: int, pages: int) -> Strip:
    """`pages` is how many tables of 16 letters the alphabet needs."""
    # As many rows as fit the registers, with a share left for intermediate values.
    rows = max(2, min(20, REGISTERS - 2) // (2 * gap + pages))
    if gap == 2 and REGISTERS == 16:  # two rows spill already, and eight are a third quicker
        rows = 8

    def source() -> str:
        module = ir.Module()
        _emit(ir.Function(module, SIGNATURE, ENTRY), rows, mismatch, gap, pages)
        return str(module)

    return Strip(rows, assemble(f"strip{mismatch, gap, pages}", source))


@intrinsic("void(int64, int64, int64, int64, int64, int64)")
def run_strip(
    builder: ir.IRBuilder,
    address: ir.Value,
    table: ir.Value,
    letters: ir.Value,
    edge: ir.Value,
    columns: ir.Value,
    free_rows: ir.Value,
) -> None:
    """Moves `edge`, the differences along the top of the strip, to its bottom.

    `table` says which letters match each row, and `letters` holds each column. Down the left
    side the score stays level for `free_rows` rows and then rises by a gap a row.
    """
    strip = builder.inttoptr(address, SIGNATURE.as_pointer())
    builder.call(strip, [table, letters, edge, columns, free_rows])


def _emit(function: ir.Function, rows: int, mismatch: int, gap: int, pages: int) -> None:
    builder = ir.IRBuilder(function.append_basic_block())
    table, letters, edge, columns, free_rows = function.args
    planes = 2 * gap
    # Without three-input logic, the cell needs no negation if the upper planes down its side are
    # held as their complements: eight gates at unit costs.
    negated = [WIDTH < 64 and k >= gap for k in range(planes)]
    tables = [load(builder, BYTES, table, I64(page)) for page in range(rows * pages)]

    def column(j: ir.Value, state: list[ir.Value]) -> list[ir.Value]:
        indexes = _page_indexes(builder, load(builder, LETTERS, letters, j), pages)
        slots = [builder.add(builder.mul(j, I64(planes)), I64(k)) for k in range(planes)]
        above = [Bits(builder, load(builder, WORDS, edge, slot)) for slot in slots]
        rights = []
        for row in range(rows):
            match = look_up(builder, tables[row * pages], indexes[0])
            for page in range(1, pages):
                match |= look_up(builder, tables[row * pages + page], indexes[page])
            left = [Bits(builder, state[row * planes + k], negated[k]) for k in range(planes)]
            above, right = cell(match, above, left, mismatch)
            rights += [(~plane if negated[k] else plane).value for k, plane in enumerate(right)]
        for slot, plane in zip(slots, above, strict=True):
            store(builder, plane.value, edge, slot)
        return rights

    left_side = []
    for row in range(rows):
        is_set = builder.icmp_signed(">=" if negated[gap] else "<", I64(row), free_rows)
        level = builder.select(is_set, WORDS(-1), WORDS(0))
        left_side += [WORDS(0)] * gap + [level] * gap
    fold(builder, columns, left_side, column)
    builder.ret_void()


def _page_indexes(builder: ir.IRBuilder, letters: ir.Value, pages: int) -> list[ir.Value]:
    """The column's letters beside every 8 rows, made negative where they are on the other page."""
    index = shuffle(builder, letters, letters, [byte % COLUMNS for byte in range(WIDTH)])
    if pages == 1:
        return [index]
    return [builder.add(index, BYTES(128 - 16)), builder.sub(index, BYTES(16))]
